package ledger

import (
	"bytes"
	stdencoding "encoding"
	"encoding/binary"
	"reflect"
	"slices"
	"strconv"
	"strings"
	"sync"
	"unicode/utf8"

	"github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"
)

// Decoding is most of a report's work. Nearly every line is exactly as encode
// wrote it: no spaces, and its members in the order of its type's fields. Such a
// line is read here with no look-up of names, in under half the library's time.
// Every other line, and so every damaged one, is left to the library.
// FuzzQuickAgreesWithLibrary checks that the two give the same value.

// A quick reads lines into values of type T.
type quick[T any] []member

func newQuick[T any]() quick[T] { return membersOf(reflect.TypeFor[T]()) }

var cursors = sync.Pool{New: func() any { return new(cursor) }}

// read returns nil unless the line is as encode writes it.
func (q quick[T]) read(line []byte) *T {
	line = bytes.TrimRight(line, "\r\n")
	if hasControl(line) || !utf8.Valid(line) {
		return nil
	}
	c, value := cursors.Get().(*cursor), new(T)
	defer cursors.Put(c)
	c.rest = line
	ok := c.skip(`{"type":`) && c.unquote() && c.members(q, reflect.ValueOf(value).Elem(), true) && len(c.rest) == 0
	if c.rest = nil; !ok {
		return nil
	}
	return value
}

// hasControl reports whether a byte is below a space, which JSON allows in no string. It tests eight at a time.
func hasControl(b []byte) bool {
	const each = 0x0101010101010101
	var found uint64
	for ; len(b) >= 8; b = b[8:] {
		word := binary.LittleEndian.Uint64(b)
		found |= (word - ' '*each) &^ word
	}
	return found&(0x80*each) != 0 || slices.ContainsFunc(b, func(c byte) bool { return c < ' ' })
}

// A valueReader reads one value into v, which is zero. It returns false to leave the line to the library.
type valueReader func(c *cursor, v reflect.Value) bool

type member struct {
	opening string // "name":
	index   []int
	read    valueReader
}

// membersOf lists the fields whose tags give a name, and no option that changes how they are read.
func membersOf(t reflect.Type) (members []member) {
	for _, f := range reflect.VisibleFields(t) {
		name, option, _ := strings.Cut(f.Tag.Get("json"), ",")
		if name != "" && name != "-" && (option == "" || option == "omitempty" || option == "omitzero") {
			members = append(members, member{`"` + name + `":`, f.Index, readerOf(f.Type)})
		}
	}
	return members
}

func readerOf(t reflect.Type) valueReader {
	switch reflect.New(t).Interface().(type) {
	case json.Unmarshaler, json.UnmarshalerFrom, stdencoding.TextUnmarshaler, *[]byte:
		return (*cursor).byLibrary
	}
	switch t.Kind() {
	case reflect.String:
		return (*cursor).text
	case reflect.Int:
		return (*cursor).integer
	case reflect.Float64:
		return (*cursor).float
	case reflect.Bool:
		return (*cursor).boolean
	case reflect.Struct:
		members := membersOf(t)
		return func(c *cursor, v reflect.Value) bool { return c.skip("{") && c.members(members, v, false) }
	case reflect.Slice:
		element := readerOf(t.Elem())
		return func(c *cursor, v reflect.Value) bool { return c.elements(element, v) }
	case reflect.Pointer:
		target := readerOf(t.Elem())
		return func(c *cursor, v reflect.Value) bool {
			if c.skip("null") {
				return true
			}
			v.Set(reflect.New(t.Elem()))
			return target(c, v.Elem())
		}
	}
	return (*cursor).byLibrary
}

// A cursor is the unread end of a line.
type cursor struct {
	rest     []byte
	unquoted []byte // the last string
}

// skip passes over prefix, if it comes next.
func (c *cursor) skip(prefix string) bool {
	n := len(prefix)
	if len(c.rest) < n || c.rest[n-1] != prefix[n-1] || string(c.rest[:n]) != prefix { // one byte rules out most
		return false
	}
	c.rest = c.rest[n:]
	return true
}

// members reads to the end of an object, of which a member has been read if begun is set.
func (c *cursor) members(members []member, v reflect.Value, begun bool) bool {
	for ; !c.skip("}"); begun = true {
		if begun && !c.skip(",") {
			return false
		}
		for len(members) > 0 && !c.skip(members[0].opening) {
			members = members[1:]
		}
		if len(members) == 0 || !members[0].read(c, v.FieldByIndex(members[0].index)) {
			return false
		}
		members = members[1:]
	}
	return true
}

func (c *cursor) elements(read valueReader, v reflect.Value) bool {
	if c.skip("[]") {
		v.Set(reflect.MakeSlice(v.Type(), 0, 0))
		return true
	}
	for n, before := 0, "["; c.skip(before); n, before = n+1, "," {
		v.Grow(1)
		v.SetLen(n + 1)
		if !read(c, v.Index(n)) {
			return false
		}
	}
	return v.Len() > 0 && c.skip("]")
}

func (c *cursor) text(v reflect.Value) bool {
	if !c.unquote() {
		return false
	}
	v.SetString(string(c.unquoted))
	return true
}

// escaped has the byte that each letter stands for after a backslash. encode needs \u only for rare control characters.
var escaped = [256]byte{'"': '"', '\\': '\\', 'n': '\n', 'r': '\r', 't': '\t', 'b': '\b', 'f': '\f'}

func (c *cursor) unquote() bool {
	if !c.skip(`"`) {
		return false
	}
	text, rest := c.unquoted[:0], c.rest
	for end := bytes.IndexByte(rest, '"'); end >= 0; {
		i := bytes.IndexByte(rest[:end], '\\')
		if i < 0 {
			text = append(text, rest[:end]...)
			c.unquoted, c.rest = text, rest[end+1:]
			return true
		}
		letter := escaped[rest[i+1]]
		if letter == 0 {
			break
		}
		text, rest = append(append(text, rest[:i]...), letter), rest[i+2:]
		if end -= i + 2; end < 0 { // that quote was escaped
			end = bytes.IndexByte(rest, '"')
		}
	}
	return false
}

// digits passes over a run of digits, and returns it.
func (c *cursor) digits() []byte {
	n := 0
	for n < len(c.rest) && '0' <= c.rest[n] && c.rest[n] <= '9' {
		n++
	}
	run := c.rest[:n]
	c.rest = c.rest[n:]
	return run
}

// whole passes over the part of a number that comes before its point.
func (c *cursor) whole() bool {
	c.skip("-")
	run := c.digits()
	return len(run) == 1 || len(run) > 1 && run[0] != '0'
}

// since is what has been read since the rest of the line was from.
func (c *cursor) since(from []byte) []byte { return from[:len(from)-len(c.rest)] }

func (c *cursor) integer(v reflect.Value) bool {
	from := c.rest
	ok := c.whole()
	n, err := strconv.Atoi(string(c.since(from)))
	v.SetInt(int64(n))
	return ok && err == nil
}

func (c *cursor) float(v reflect.Value) bool {
	from := c.rest
	ok := c.whole() && (!c.skip(".") || len(c.digits()) > 0) && (!c.skip("e-") || len(c.digits()) > 0)
	x, err := strconv.ParseFloat(string(c.since(from)), 64)
	v.SetFloat(x)
	return ok && err == nil
}

func (c *cursor) boolean(v reflect.Value) bool {
	v.SetBool(c.skip("true"))
	return v.Bool() || c.skip("false")
}

// byLibrary reads a value of any other type, such as a map.
func (c *cursor) byLibrary(v reflect.Value) bool {
	decoder := jsontext.NewDecoder(bytes.NewBuffer(c.rest), encoding)
	err := json.UnmarshalDecode(decoder, v.Addr().Interface())
	c.rest = c.rest[decoder.InputOffset():]
	return err == nil
}
