package results

import (
	"bytes"
	"errors"
	"fmt"
	"io"
	"strings"

	"github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"
	"golang.org/x/text/transform"

	"worthit/internal/plain"
)

// maxLogRow is the most that one row or sample of a log may take. A log is read a row at a time, so its own size has
// no limit. It is a variable so that tests need no such file.
var maxLogRow int64 = 256 << 20

var errLogRowSize = errors.New("one row or sample is over 256 MB, which is the most that can be read")

// logJSON accepts what JavaScript and Python write and read back, such as half of a surrogate pair in a cut-off reply.
var logJSON = json.JoinOptions(jsontext.AllowInvalidUTF8(true), jsontext.AllowDuplicateNames(true))

// A logDecoder reads a JSON log piece by piece.
type logDecoder struct {
	*jsontext.Decoder
	source io.Reader
	left   int64 // bytes that the piece being read may still take
}

func newLogDecoder(r io.Reader) *logDecoder {
	d := &logDecoder{source: transform.NewReader(r, &nullForNaN{}), left: maxLogRow}
	d.Decoder = jsontext.NewDecoder(d, logJSON)
	return d
}

// Read feeds the decoder.
func (d *logDecoder) Read(p []byte) (int, error) {
	if d.left <= 0 {
		return 0, errLogRowSize
	}
	n, err := d.source.Read(p[:min(int64(len(p)), d.left)])
	d.left -= int64(n)
	return n, err
}

// into decodes the next value.
func (d *logDecoder) into(v any) error {
	d.left = maxLogRow
	return json.UnmarshalDecode(d.Decoder, v)
}

// members calls read with the name of each member of the next value, an object. read takes the member's value.
func (d *logDecoder) members(read func(name string) error) error {
	return d.within('{', '}', func() error {
		name, err := d.ReadToken()
		if err != nil {
			return err
		}
		return read(name.String())
	})
}

// elements calls read for each element of the next value, a list. read takes the element.
func (d *logDecoder) elements(read func() error) error { return d.within('[', ']', read) }

func (d *logDecoder) within(begin, end jsontext.Kind, read func() error) error {
	first, err := d.ReadToken()
	switch {
	case err != nil || first.Kind() == 'n':
		return err
	case first.Kind() != begin:
		return fmt.Errorf("%s should start with %s", plain.Clip(string(d.StackPointer()), 60), begin)
	}
	for d.PeekKind() != end {
		d.left = maxLogRow
		if err := read(); err != nil {
			return err
		}
	}
	_, err = d.ReadToken()
	return err
}

// skip passes over the next value. A list is passed over by its elements, since each may be as large as a row.
func (d *logDecoder) skip() error {
	if d.PeekKind() == '[' {
		return d.elements(d.SkipValue)
	}
	return d.SkipValue()
}

// readLogObject reads a file that is one JSON object. read takes the value of each member.
func readLogObject(f *File, read func(d *logDecoder, name string) error) error {
	text, err := f.Text()
	if err != nil {
		return err
	}
	d := newLogDecoder(text)
	if err := d.members(func(name string) error { return read(d, name) }); err != nil {
		return logError(f, err)
	}
	// Reading to the end also checks a gzip file's checksum.
	if _, err := d.ReadToken(); err == nil {
		return fmt.Errorf("%s: more JSON follows the end of the log\nhint: give each log as a file of its own", f.Path)
	} else if !errors.Is(err, io.EOF) {
		return logError(f, err)
	}
	return nil
}

// readLogRows reads a file that has a JSON object on each line, or a list of them. A last row that breaks off is left
// out, and reported as cut.
func readLogRows[T any](f *File, visit func(*T) error) (cut bool, err error) {
	text, err := f.Text()
	if err != nil {
		return false, err
	}
	d, rows := newLogDecoder(text), 0
	next := func() error {
		var row T
		err := d.into(&row)
		if err == nil {
			err = visit(&row)
		}
		if err == nil {
			rows++
		}
		return err
	}
	for err == nil {
		if d.PeekKind() == '[' {
			err = d.elements(next)
		} else {
			err = next()
		}
	}
	switch {
	case errors.Is(err, io.EOF):
		return false, nil
	case errors.Is(err, io.ErrUnexpectedEOF) && rows > 0:
		return true, nil
	}
	return false, fmt.Errorf("%s: row %d: %w", f.Path, rows+1, inPlainWords(err))
}

var cutRowNote = Note{Caution, "the file breaks off in the middle of a row, which is left out"}

// firstRowHas is HasKeys for a file that readLogRows reads.
func firstRowHas(f *File, pointers ...string) bool {
	return (&File{Head: bytes.TrimLeft(f.Head, "[ \t\r\n")}).HasKeys(pointers...)
}

func logError(f *File, err error) error { return fmt.Errorf("%s: %w", f.Path, inPlainWords(err)) }

// inPlainWords rewords the JSON library's errors, which speak of Go's types.
func inPlainWords(err error) error {
	where := func(p jsontext.Pointer) string {
		if p == "" {
			return ""
		}
		return " at " + plain.Clip(string(p), 60)
	}
	var syntax *jsontext.SyntacticError
	var meaning *json.SemanticError
	switch {
	case errors.Is(err, errLogRowSize):
		return errLogRowSize
	case errors.Is(err, io.ErrUnexpectedEOF), errors.Is(err, io.EOF):
		return errors.New("the file is cut short: it ends in the middle of its JSON\nhint: copy it again, or wait until the tool has written it")
	case errors.As(err, &syntax):
		return fmt.Errorf("the JSON is damaged%s: %w", where(syntax.JSONPointer), syntax.Err)
	case errors.As(err, &meaning):
		return fmt.Errorf("the value%s is not of the kind that the tool writes there\nhint: give the file as the tool wrote it", where(meaning.JSONPointer))
	}
	return err
}

// nullForNaN turns Python's NaN, Infinity and -Infinity, which JSON lacks, into null.
type nullForNaN struct{ inString, escaped bool }

func (t *nullForNaN) Reset() { *t = nullForNaN{} }

func (t *nullForNaN) Transform(dst, src []byte, atEOF bool) (written, read int, err error) {
	for read < len(src) {
		if len(dst)-written < len("null") {
			return written, read, transform.ErrShortDst
		}
		c := src[read]
		switch {
		case t.escaped:
			t.escaped = false
		case c == '"':
			t.inString = !t.inString
		case t.inString:
			t.escaped = c == '\\'
		case c == 'N' || c == 'I' || c == '-':
			if !atEOF && len(src)-read < len("-Infinity") {
				return written, read, transform.ErrShortSrc
			}
			if n := notFiniteLength(src[read:]); n > 0 {
				written += copy(dst[written:], "null")
				read += n
				continue
			}
		}
		dst[written] = c
		written++
		read++
	}
	return written, read, nil
}

func notFiniteLength(src []byte) int {
	for _, word := range [...]string{"NaN", "Infinity", "-Infinity"} {
		if len(src) >= len(word) && string(src[:len(word)]) == word {
			return len(word)
		}
	}
	return 0
}

// logText is a value that a log holds as text or as any other JSON. Other JSON is kept as its canonical text.
type logText string

func (t *logText) UnmarshalJSON(data []byte) error {
	*t = logText(jsonText(data))
	return nil
}

// jsonText is the text of a JSON string, "" for null, and otherwise the JSON with its keys sorted and no spaces.
func jsonText(v jsontext.Value) string {
	switch v.Kind() {
	case 0, 'n':
		return ""
	case '"':
		text, _ := jsontext.AppendUnquote(nil, bytes.TrimSpace(v)) // its only error is bad UTF-8, which it replaces
		return string(text)
	}
	// Whole numbers stay as they are, since ids go beyond what a float holds.
	v = v.Clone()
	_ = v.Canonicalize(logJSON, jsontext.CanonicalizeRawInts(false)) // a decoder has accepted it
	return strings.ToValidUTF8(string(v), "\uFFFD")
}

// A logObject is a JSON object with its members in order. Any other value gives one with no members.
type logObject []logMember

type logMember struct {
	name  string
	value jsontext.Value
}

func (o *logObject) UnmarshalJSON(data []byte) error {
	*o = objectOf(data)
	return nil
}

func objectOf(v jsontext.Value) (o logObject) {
	d := jsontext.NewDecoder(bytes.NewBuffer(v), logJSON)
	if first, err := d.ReadToken(); err != nil || first.Kind() != '{' {
		return nil
	}
	for d.PeekKind() == '"' {
		token, _ := d.ReadToken() // an error comes again on the value
		name := token.String()
		value, err := d.ReadValue()
		if err != nil {
			break
		}
		o = append(o, logMember{name, value.Clone()})
	}
	return o
}

// get returns a member's value, or nil.
func (o logObject) get(name string) jsontext.Value {
	for _, m := range o {
		if m.name == name {
			return m.value
		}
	}
	return nil
}

// listOf returns the elements of a JSON list, and any other value as a list of one.
func listOf(v jsontext.Value) (list []jsontext.Value) {
	if len(v) > 0 && json.Unmarshal(v, &list, logJSON) != nil {
		return []jsontext.Value{v}
	}
	return list
}
