package results

import (
	"bufio"
	"bytes"
	"compress/gzip"
	"errors"
	"fmt"
	"io"
	"os"
	"slices"

	"github.com/go-json-experiment/json/jsontext"
	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"
)

// headSize is how much of a file is searched for the keys that say what it is.
const headSize = 4 << 20

// A File is an open file of results.
type File struct {
	Path string
	// Raw is its bytes as they are on disk. It serves as the io.ReaderAt of a zip archive.
	Raw *io.SectionReader
	// Head is the start of [File.Text], up to 4 MiB.
	Head []byte

	file *os.File
}

// Open opens the file at path. Close it.
func Open(path string) (*File, error) { return open(path, headSize) }

func open(path string, head int64) (*File, error) {
	info, err := os.Stat(path)
	if err != nil {
		return nil, err
	}
	if !info.Mode().IsRegular() {
		return nil, fmt.Errorf("%s: it is not a regular file", path)
	}
	file, err := os.Open(path)
	if err != nil {
		return nil, err
	}
	f := &File{Path: path, Raw: io.NewSectionReader(file, 0, info.Size()), file: file}
	if err := f.readHead(head); err != nil {
		return nil, errors.Join(err, f.Close())
	}
	return f, nil
}

func (f *File) readHead(size int64) error {
	text, err := f.Text()
	if err == nil {
		f.Head, _ = io.ReadAll(io.LimitReader(text, size)) // the reader of the whole file meets the same error, and reports it
	}
	return err
}

// Close releases the file.
func (f *File) Close() error { return f.file.Close() }

// Text reads the file from its start, each time that it is called. It unpacks gzip, drops a byte-order mark, and
// turns UTF-16 behind one into UTF-8.
func (f *File) Text() (io.Reader, error) {
	buffered := bufio.NewReaderSize(io.NewSectionReader(f.Raw, 0, f.Raw.Size()), 64<<10)
	var r io.Reader = buffered
	if magic, _ := buffered.Peek(2); string(magic) == "\x1f\x8b" {
		unpacked, err := gzip.NewReader(r)
		if err != nil {
			return nil, fmt.Errorf("%s: the gzip file is damaged or cut short (%w)\nhint: download or pack it again", f.Path, err)
		}
		r = unpacked
	}
	return transform.NewReader(r, unicode.BOMOverride(transform.Nop)), nil
}

// HasKeys reports whether the file starts with a JSON object that has all these keys within [File.Head].
// A key is a JSON pointer, such as "/eval/task" or "/results/results/0/success".
func (f *File) HasKeys(pointers ...string) bool {
	missing := slices.Clone(pointers)
	d := newLogDecoder(bytes.NewReader(f.Head))
	if first, err := d.ReadToken(); err != nil || first.Kind() != '{' {
		return false
	}
	for len(missing) > 0 && d.StackDepth() > 0 {
		if _, err := d.ReadToken(); err != nil {
			return false
		}
		if kind, read := d.StackIndex(d.StackDepth()); kind != '{' || read%2 == 0 {
			continue // it was no key
		}
		at := d.StackPointer()
		missing = slices.DeleteFunc(missing, func(p string) bool { return p == string(at) })
		if !slices.ContainsFunc(missing, func(p string) bool { return at.Contains(jsontext.Pointer(p)) }) && d.SkipValue() != nil {
			break
		}
	}
	return len(missing) == 0
}
