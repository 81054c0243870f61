package tools

import (
	"crypto/sha256"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"path"
	"time"

	"worthit/internal/proc"
)

// The limits of a survey, which keep it quick on a large tree. A change in a file past
// them, or late in one over maxFileBytes that keeps its size, is not seen on a resume.
const (
	maxSurveyFiles = maxSearchFiles
	maxSurveyBytes = 128 << 20 // a file that no longer fits counts by its size and its start
)

// A Survey is what a model can see of a workspace.
type Survey struct {
	Digest  string   // of the files' names and contents, wherever the folder is
	Private []string // the credential files and outputs of ours that it cannot see
	Newer   []string // the files that count, and were written after the given time
}

// survey reads the files nearest the top first. It leaves out folders and empty
// files, which a run's own output may add.
func (v view) survey(since time.Time) (s Survey, err error) {
	hash := sha256.New()
	files, room := 0, int64(maxSurveyBytes)
	for folders := []string{"."}; len(folders) > 0 && files < maxSurveyFiles; folders = folders[1:] {
		entries, err := fs.ReadDir(v.files, folders[0])
		if unavailable(err) {
			return s, err
		}
		for _, entry := range entries {
			if proc.VariesByCheckout(entry.Name()) || files == maxSurveyFiles {
				continue
			}
			name := path.Join(folders[0], entry.Name())
			n, err := v.openHiding(name)
			switch {
			case errors.Is(err, errPrivate):
				s.Private = append(s.Private, name)
			case err != nil:
			case entry.IsDir(): // a link to one is not followed, so the walk cannot loop
				folders = append(folders, name)
			case !n.info.IsDir() && n.info.Size() > 0:
				if !since.IsZero() && n.info.ModTime().After(since) {
					s.Newer = append(s.Newer, name)
				}
				size := n.info.Size()
				fmt.Fprintf(hash, "%q %d\n", name, size)
				if size > min(room, maxFileBytes) {
					size = min(size, textProbe)
				}
				_, err = io.CopyN(hash, n.text, size)
				files, room = files+1, room-size
			}
			if n.File != nil {
				n.close()
			}
			if unavailable(err) {
				return s, err
			}
		}
	}
	s.Digest = fmt.Sprintf("%.8x", hash.Sum(nil))
	return s, nil
}
