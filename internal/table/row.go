package table

import (
	"cmp"
	"fmt"
	"slices"
	"strconv"
	"strings"
	"unicode"
	"unicode/utf8"
)

// A Row is one record of a file.
type Row struct {
	// Line is where the row starts, and Number its place among the rows. Both count from 1.
	// In a workbook Line is the sheet's row number, and in Parquet it is the same as Number.
	Line, Number int
	// Key is the row's name in a JSON object or YAML map of rows, and otherwise "".
	Key string

	file     *file
	fields   []Value
	conflict string // a name that Get found twice
	err      error  // the first failure
}

// Get returns the field with the first of names that the row has, blank or not, or else a Missing value.
// Case, spaces, hyphens and underscores in names do not count: "Cached Input" is "cached_input".
// If the row has two different values under that name, [Read] reports it as bad.
func (r *Row) Get(names ...string) Value {
	for _, name := range names {
		found, other := r.find(name)
		if other != "" && r.err == nil {
			r.conflict = other
		}
		if found.Kind != Missing {
			return found
		}
	}
	return Value{}
}

// Only is [Row.Get] for a field that a row can do without. Two different values make ok false, and leave the row good.
func (r *Row) Only(name string) (v Value, ok bool) {
	v, other := r.find(name)
	return v, other == ""
}

// find returns the first field of a name, and the name as written of a later one with another value.
func (r *Row) find(name string) (found Value, other string) {
	for i := range r.fields {
		switch v := &r.fields[i]; {
		case !SameName(v.Name, name):
		case found.Kind == Missing:
			found = *v
		case found.text != v.text:
			other = v.Name
		}
	}
	return found, other
}

// Values returns the row's fields in order. The slice is reused for the next row.
func (r *Row) Values() []Value { return r.fields }

// Names returns the names of the row's fields, as written.
func (r *Row) Names() []string { return namesOf(r.fields) }

// Fail marks the row as bad, unless err is nil. The error may end in "\nhint: cure", and gets the file and line put
// before it. Only a row's first failure is reported, so the caller may read on and need not check after each field.
func (r *Row) Fail(err error) { r.err = cmp.Or(r.err, err) }

// Failf is [Row.Fail] with a formatted error.
func (r *Row) Failf(format string, args ...any) { r.Fail(fmt.Errorf(format, args...)) }

// Err returns the row's first failure, or nil.
func (r *Row) Err() error { return r.err }

// File returns the name that messages give the row's file.
func (r *Row) File() string { return r.file.name }

// Expected guesses how many rows the file has, from the share of its lines that has been read.
// It goes through the whole text, and is 0 for a file that is not text.
func (r *Row) Expected() int { return r.Number * strings.Count(r.file.text, "\n") / max(1, r.Line) }

// Heading returns what the file says outside its rows: the lines above a header, or the plain members of a JSON
// object that wraps the rows, one "name: value" a line.
func (r *Row) Heading() string { return r.file.heading }

// Around returns the members of the object that wraps the rows, if there is one. The rows are one of them.
func (r *Row) Around() []Value { return r.file.around }

// Remark passes a remark on this row to [Options.Notify], unless the row has failed or a remark with the same format
// was made for an earlier row.
func (r *Row) Remark(format string, args ...any) {
	if r.err == nil {
		r.file.remark(r.Line, format, args...)
	}
}

// SameName reports whether two names are of one field. Case, spaces, hyphens and underscores do not count.
func SameName(a, b string) bool {
	if a != "" && b != "" && a[0] != b[0] && a[0]-'a' < 26 && b[0]-'a' < 26 {
		return false // most names differ in their first letter
	}
	for {
		var x, y rune
		x, a = nextLetter(a)
		y, b = nextLetter(b)
		if x != y || x < 0 {
			return x == y
		}
	}
}

// nextLetter returns the first rune of a name that counts, in lower case, or -1.
func nextLetter(name string) (letter rune, rest string) {
	for name != "" {
		if c := name[0]; 'a' <= c && c <= 'z' {
			return rune(c), name[1:]
		}
		r, size := utf8.DecodeRuneInString(name)
		name = name[size:]
		if r != '_' && r != '-' && r != '\ufeff' && !unicode.IsSpace(r) {
			return unicode.ToLower(r), name
		}
	}
	return -1, ""
}

func oneOf(name string, names []string) bool {
	return slices.ContainsFunc(names, func(other string) bool { return SameName(name, other) })
}

// Quote fits text from a file into a message: in quotes, cut short, with no character that a terminal would act on.
func Quote(text string) string {
	if start := fmt.Sprintf("%.40s", text); start != text {
		text = start + "..."
	}
	return strconv.Quote(text)
}

// QuoteAll is [Quote] for a list, of which it shows the first ten.
func QuoteAll(texts []string) string {
	const limit = 10
	var quoted []string
	for _, text := range texts[:min(len(texts), limit)] {
		quoted = append(quoted, Quote(text))
	}
	if len(texts) > limit {
		quoted = append(quoted, "...")
	}
	return strings.Join(quoted, ", ")
}
