package tools

import (
	"bufio"
	"bytes"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path"
	"path/filepath"
	"slices"
	"strings"
	"syscall"
)

// A view is a workspace as one call sees it. Its open method is the only way
// to a file, so that list, read and search agree on what exists.
type view struct {
	files  fs.FS
	dir    string // where files is on disk, or ""
	hide   Hidden
	hidden []fs.FileInfo // of hide.Paths, compared by identity, which no link or spelling changes
}

// A node is an open file or folder.
type node struct {
	fs.File
	info fs.FileInfo
	text *bufio.Reader // nil for a folder
}

func (n node) close() { _ = n.Close() } // nothing was written

// binary reports whether a file's first bytes hold a zero, as text does not.
func (n node) binary() bool {
	start, _ := n.text.Peek(n.text.Size())
	return bytes.IndexByte(start, 0) >= 0
}

// find opens the path that a model gave, and returns its clean name. Its errors
// are worded for the model.
func (v view) find(given string) (name string, n node, err error) {
	const maxPath = 1024
	if len(given) > maxPath {
		return "", n, fmt.Errorf("the path is longer than %d bytes", maxPath)
	}
	if name = path.Clean(filepath.ToSlash(given)); !fs.ValidPath(name) || !filepath.IsLocal(name) {
		return "", n, fmt.Errorf(`%q is outside the workspace; give a path relative to its top, which is "."`, given)
	}
	n, err = v.open(name)
	return name, n, err
}

// open opens a regular file or a folder. What is hidden does not exist.
func (v view) open(name string) (n node, err error) {
	// Merely opening a device can act on it.
	info, err := fs.Stat(v.files, name)
	if err != nil {
		return node{}, explain(name, err)
	}
	if !info.IsDir() && !info.Mode().IsRegular() {
		return node{}, fmt.Errorf("%q is not a regular file", name)
	}
	if n.File, err = v.files.Open(name); err != nil {
		return node{}, explain(name, err)
	}
	if err := v.admit(name, &n); err != nil {
		n.close()
		return node{}, explain(name, err)
	}
	return n, nil
}

// admit checks the open file, since its name may by now lead to a different one.
func (v view) admit(name string, n *node) (err error) {
	if n.info, err = n.Stat(); err != nil || n.info.IsDir() {
		return err
	}
	same := func(hidden fs.FileInfo) bool { return os.SameFile(hidden, n.info) }
	if !n.info.Mode().IsRegular() || slices.ContainsFunc(v.hidden, same) || v.hasHiddenExtension(name) {
		return fs.ErrNotExist
	}
	n.text = bufio.NewReader(n.File)
	start, _ := n.text.Peek(64)
	if v.hide.Opening != "" && bytes.HasPrefix(bytes.TrimLeft(start, "\ufeff \t\r\n"), []byte(v.hide.Opening)) {
		return fs.ErrNotExist
	}
	return nil
}

// hasHiddenExtension goes by the name, and by that of the file that it links to.
func (v view) hasHiddenExtension(name string) bool {
	if v.hide.Extension == "" {
		return false
	}
	target, _ := filepath.EvalSymlinks(filepath.Join(v.dir, name))
	return strings.EqualFold(path.Ext(name), v.hide.Extension) || strings.EqualFold(path.Ext(target), v.hide.Extension)
}

// explain words a file error for the model, with no path from outside.
func explain(name string, err error) error {
	if errors.Is(err, fs.ErrNotExist) {
		return fmt.Errorf("%q does not exist; list shows what does", name)
	}
	return cannotOpen(name, err)
}

func cannotOpen(name string, err error) error {
	for errors.Unwrap(err) != nil {
		err = errors.Unwrap(err)
	}
	return fmt.Errorf("cannot open %q: %w", name, err)
}

// rootFS is os.Root.FS, except that opening never waits: a file may be swapped
// for a FIFO after it was looked at.
type rootFS struct{ *os.Root }

func (r rootFS) Open(name string) (fs.File, error) {
	return r.OpenFile(name, os.O_RDONLY|syscall.O_NONBLOCK, 0)
}

// statAll returns those of the files that exist now.
func statAll(paths []string) []fs.FileInfo {
	var infos []fs.FileInfo
	for _, p := range paths {
		if info, err := os.Stat(p); err == nil {
			infos = append(infos, info)
		}
	}
	return infos
}
