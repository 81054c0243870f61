package tasks

import (
	"crypto/sha256"
	"encoding/hex"
	"fmt"
	"io"
	"os"
	"path/filepath"
)

// maxFileBytes is the most that the files of one task may hold together.
const maxFileBytes = 20 << 20

// A File is an image or a PDF that is sent with a task.
type File struct {
	Name   string `json:"name"` // from the task file's folder, with slashes
	SHA256 string `json:"sha256"`
	Type   string `json:"type"` // such as image/png or application/pdf
	Size   int64  `json:"size"`

	Dir string `json:"-"` // the folder that Name starts from, and cannot lead out of
}

// Read returns the file's content, unless that has changed since the task was read.
func (f File) Read() ([]byte, error) {
	opened, err := os.OpenInRoot(filepath.Clean(f.Dir), filepath.FromSlash(f.Name))
	if err != nil {
		return nil, err
	}
	defer func() { _ = opened.Close() }()
	data, err := io.ReadAll(io.LimitReader(opened, maxFileBytes+1))
	if sum := sha256.Sum256(data); err == nil && hex.EncodeToString(sum[:]) != f.SHA256 {
		return nil, fmt.Errorf("%s has changed since the tasks were read", f.Name)
	}
	return data, err
}
