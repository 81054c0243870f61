package agent

import (
	"cmp"
	"crypto/sha256"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"worthit/internal/proc"
)

// The limits of a folder that is copied for every attempt.
const (
	maxFiles = 100_000
	maxBytes = 2 << 30
)

// headSize is how much of a file is shown to the function that may hide it.
const headSize = 1 << 20

// A Source is the files of a folder as they were when the run began. Every attempt starts from a copy.
type Source struct {
	Digest string   // of the files' names and contents, wherever the folder is
	Hidden []string // the names that are left out of a copy

	dir     string
	entries []entry
}

type entry struct {
	name string
	info fs.FileInfo
	link string
	held []byte // its content when the run began, if it may change without harm
}

// OpenSource lists dir. It leaves out the files and folders for which hide, given the start of a file, is true.
func OpenSource(dir string, hide func(info fs.FileInfo, head []byte) bool) (s *Source, err error) {
	s = &Source{}
	if s.dir, err = filepath.Abs(dir); err == nil {
		s.dir, err = filepath.EvalSymlinks(s.dir)
	}
	if err == nil {
		err = s.list(hide)
	}
	if err != nil {
		return nil, err
	}
	hash, head := sha256.New(), make([]byte, headSize)
	s.entries = slices.DeleteFunc(s.entries, func(e entry) bool {
		if err != nil || !e.info.Mode().IsRegular() || e.info.Size() == 0 { // a run's own output may be among the empty ones
			return false
		}
		var hidden bool
		if hidden, err = s.read(e, head, hide, hash); hidden {
			s.Hidden = append(s.Hidden, e.name)
		}
		return hidden
	})
	err = cmp.Or(err, s.settleRepositories())
	s.Digest = fmt.Sprintf("%.8x", hash.Sum(nil))
	return s, err
}

// list reads no file, so that a folder over the limits is refused quickly.
func (s *Source) list(hide func(fs.FileInfo, []byte) bool) error {
	var size int64
	return filepath.WalkDir(s.dir, func(path string, found fs.DirEntry, err error) error {
		if err != nil {
			return err
		}
		e := entry{}
		e.name, _ = filepath.Rel(s.dir, path) // it is below the folder
		switch e.info, err = found.Info(); {
		case err != nil:
			return err
		case path == s.dir && !found.IsDir():
			return fmt.Errorf("%s is not a folder", path)
		case path == s.dir:
			return nil
		case hide(e.info, nil):
			if s.Hidden = append(s.Hidden, e.name); found.IsDir() {
				return fs.SkipDir
			}
			return nil
		case found.Type() == fs.ModeSymlink:
			e.link, err = s.linkInCopy(path)
		case !found.IsDir() && !found.Type().IsRegular(): // a socket or a pipe
			return nil
		}
		if s.entries, size = append(s.entries, e), size+e.info.Size(); len(s.entries) > maxFiles || size > maxBytes {
			return errors.New("the folder is over the limit of 100,000 files or 2 GiB, and would be copied for every attempt\n" +
				"hint: keep dependencies and build output outside it")
		}
		return err
	})
}

// linkInCopy makes a link into the folder relative, so that an agent cannot write to the original through it.
func (s *Source) linkInCopy(path string) (string, error) {
	target, err := os.Readlink(path)
	if inside, relErr := filepath.Rel(s.dir, target); err == nil && relErr == nil && filepath.IsLocal(inside) {
		return filepath.Rel(filepath.Dir(path), target)
	}
	return target, err
}

func (s *Source) read(e entry, head []byte, hide func(fs.FileInfo, []byte) bool, digest io.Writer) (hidden bool, err error) {
	file, err := os.Open(filepath.Join(s.dir, e.name))
	if err != nil {
		return false, err
	}
	defer func() { _ = file.Close() }()
	n, err := io.ReadFull(file, head[:min(int64(len(head)), e.info.Size())])
	if hidden = err == nil && hide(e.info, head[:n]); err != nil || hidden || !e.counted() {
		return hidden, err
	}
	fmt.Fprintf(digest, "%q %d\n%s", filepath.ToSlash(e.name), e.info.Size(), head[:n])
	_, err = io.Copy(digest, file)
	return false, err
}

// counted reports whether the entry is part of the digest.
func (e entry) counted() bool {
	return !slices.ContainsFunc(strings.Split(e.name, string(filepath.Separator)), proc.VariesByCheckout)
}

// Has reports whether a copy has a file of this name. The source may be nil.
func (s *Source) Has(name string) bool {
	return s != nil && slices.ContainsFunc(s.entries, func(e entry) bool { return e.name == filepath.Clean(name) })
}

// Newer names the files that count in the digest, and were written after a time.
func (s *Source) Newer(since time.Time) (names []string) {
	for _, e := range s.entries {
		if e.info.Mode().IsRegular() && e.info.Size() > 0 && e.counted() && e.info.ModTime().After(since) {
			names = append(names, e.name)
		}
	}
	return names
}

// CopyTo copies the files into an empty folder. It fails if one has changed, since the attempts would then not be alike.
func (s *Source) CopyTo(folder string) error {
	for _, e := range s.entries {
		var err error
		switch to := filepath.Join(folder, e.name); {
		case e.info.IsDir():
			err = os.Mkdir(to, 0o755)
		case e.link != "":
			err = os.Symlink(e.link, to)
		default:
			err = s.copyFile(e, to)
		}
		if err != nil && (e.counted() || e.inRepository() || !errors.Is(err, fs.ErrNotExist)) {
			return err
		}
	}
	return nil
}

func (s *Source) copyFile(e entry, to string) error {
	if e.info.Size() == 0 || e.held != nil {
		return os.WriteFile(to, e.held, e.info.Mode().Perm()|0o200)
	}
	from, err := os.Open(filepath.Join(s.dir, e.name))
	if err != nil {
		return err
	}
	defer func() { _ = from.Close() }()
	if now, err := from.Stat(); err != nil || e.counted() && (now.Size() != e.info.Size() || !now.ModTime().Equal(e.info.ModTime())) {
		return cmp.Or(err, fmt.Errorf("%s has changed since the run began", from.Name()))
	}
	copied, err := os.OpenFile(to, os.O_WRONLY|os.O_CREATE|os.O_EXCL, e.info.Mode().Perm()|0o200)
	if err != nil {
		return err
	}
	_, err = io.Copy(copied, from)
	// The copy keeps its time, since build tools such as make compare times.
	return cmp.Or(err, copied.Close(), os.Chtimes(to, e.info.ModTime(), e.info.ModTime()))
}
