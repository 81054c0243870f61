package results

import (
	"bytes"
	"crypto/sha256"
	"fmt"
	"io"
	"os"
	"slices"

	"github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"

	"worthit/internal/ledger"
)

// IsImport reports whether the file at path is for [Load]. It is not if it is a ledger, what is left of one, or
// cannot be opened: the reader of ledgers explains those.
func IsImport(path string) bool {
	const opening = ledger.Opening + `,"format":`
	f, err := open(path, int64(len(opening))) // every run ends here, and should not pay for a long look
	if err != nil {
		return false
	}
	defer func() { _ = f.Close() }()
	if bytes.HasPrefix([]byte(opening), f.Head) || f.readHead(headSize) != nil {
		return false
	}
	// A ledger's own lines have a task, an arm and an outcome, and must never pass for a table.
	line, _, _ := bytes.Cut(bytes.TrimSpace(f.Head), []byte("\n"))
	var first struct {
		Type string `json:"type"`
	}
	_ = json.Unmarshal(line, &first, jsontext.AllowInvalidUTF8(true), jsontext.AllowDuplicateNames(true)) // a torn line gives the fields before the tear
	if !slices.Contains([]string{"settings", "task", "request", "attempt", "stop"}, first.Type) {
		return true
	}
	return f.HasKeys("/arm") && !f.HasKeys("/block") // a row of a table that has a column "type"
}

// readerOf finds the reader of a file.
func readerOf(f *File) (Reader, error) {
	if f.HasKeys("/format", "/trusted", "/arms") {
		return Reader{}, fmt.Errorf("%s: this is a JSON report, which holds no attempts\nhint: give the ledger that it was made from, or the report that --format csv writes", f.Path)
	}
	for _, r := range readers {
		if r.Recognise(f) {
			return r, nil
		}
	}
	return Reader{}, nil
}

// Same reports whether two paths name one file, or files with the same bytes.
func Same(a, b string) bool {
	infoA, errA := os.Stat(a)
	infoB, errB := os.Stat(b)
	if errA != nil || errB != nil || infoA.Size() != infoB.Size() {
		return false
	}
	sum := digestOf(a)
	return os.SameFile(infoA, infoB) || sum != nil && bytes.Equal(sum, digestOf(b))
}

// digestOf is nil for a file that cannot be read.
func digestOf(path string) []byte {
	file, err := os.Open(path)
	if err != nil {
		return nil
	}
	defer func() { _ = file.Close() }()
	hash := sha256.New()
	if _, err := io.Copy(hash, file); err != nil {
		return nil
	}
	return hash.Sum(nil)
}
