// Package table reads files of rows as people really have them: JSONL, a JSON array (bare or inside one wrapping
// object), a JSON object of rows, YAML of the same shapes, CSV or TSV, in UTF-8 or UTF-16; an xlsx workbook; or
// Parquet. Any of them may be gzipped. The content decides the format, so standard input works as well as a file.
//
// [Read] hands each row to a function, which looks fields up by name and returns an error for a row that it cannot
// use. Reading goes on past a bad row, and the first several are reported together as "file:line: cause". Every line
// is a row, blank, a comment, reported as bad, or named to [Options.Notify]: none is dropped in silence.
package table

import (
	"cmp"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"worthit/internal/plain"
)

const (
	maxFileBytes = 1 << 30
	maxRowBytes  = 16 << 20
	maxCells     = 50_000_000 // in a sheet or a Parquet file, where a few bytes can stand for very many

	shownErrors = 8   // bad rows that an error spells out
	maxErrors   = 100 // bad rows after which reading stops
)

// Options describe the rows that a caller expects.
type Options struct {
	// Need lists the fields that a row cannot do without, each with the names that it may have, as in
	// {{"question", "prompt"}, {"answer"}}. They find the header below a title, and the rows inside a wrapping object.
	// A header that lacks one is an error; a single row that lacks one is for the caller to refuse.
	Need [][]string
	// Hint tells the user what to do about a header that lacks a needed field. It must be set if Need is.
	Hint string
	// Headerless names the columns of a CSV file or a sheet that has no header, given its first rows, which are all of one
	// width. Where it is nil or returns nil, such a file is an error.
	Headerless func(rows [][]string) []string
	// Notify receives remarks on what was skipped or assumed, as "file:line: remark". One on a value that is lost
	// starts with "warning: ". It may be nil.
	Notify func(string)
}

// ReadFile is [Read] on the file at path, or on standard input for "-".
func ReadFile(path string, o Options, each func(*Row) error) error { return Read(path, nil, o, each) }

// Read calls each for every row of r, in order. The name is for messages, where "-" appears as "stdin".
// If r is nil, Read opens the file of that name.
//
// An error from each is passed to [Row.Fail].
// Read fails if any row is bad or there is no row at all, so act on the rows only once it has returned nil.
// The *Row is reused by the next call, but its Values stay valid.
func Read(name string, r io.Reader, o Options, each func(*Row) error) error {
	if name == "-" {
		name, r = "stdin", cmp.Or[io.Reader](r, os.Stdin)
	}
	if r == nil {
		opened, err := os.Open(name)
		if err != nil {
			return fileError(name, err)
		}
		defer func() { _ = opened.Close() }()
		r = opened
	}
	data, err := readData(r)
	if err != nil {
		return fileError(name, err)
	}
	f := &file{Options: o, name: name, each: each, line: 1, remarks: map[string]bool{}}
	f.row.file = f
	switch what, cure := otherFormat(data); {
	case what != "":
		err = fmt.Errorf("%s: this is %s\nhint: %s", name, what, cure)
	case strings.HasPrefix(data, zipMagic):
		err = f.parseWorkbook(data)
	case isParquet(data):
		err = f.parseParquet(data)
	default:
		err = f.parseText(data)
	}
	if err != nil {
		return err
	}
	return f.err()
}

// guarded runs a library's reader, which may panic on a damaged file, and returns the panic as an error.
func guarded(read func() error) (err error) {
	defer func() {
		if cause := recover(); cause != nil {
			err = fmt.Errorf("%v", cause)
		}
	}()
	return read()
}

// ReadPipe holds what comes from a pipe, or from standard input for "-", so that it can be read more than once.
// It stops just past the limit on a file's size, which [Read] then names.
func ReadPipe(path string) ([]byte, error) {
	name, pipe := "stdin", os.Stdin
	if path != "-" {
		opened, err := os.Open(path)
		if err != nil {
			return nil, fileError(path, err)
		}
		defer func() { _ = opened.Close() }()
		name, pipe = path, opened
	}
	data, err := io.ReadAll(io.LimitReader(pipe, maxFileBytes+1))
	if err != nil {
		return nil, fileError(name, err)
	}
	return data, nil
}

// fileError words an error of the operating system as "path: cause".
func fileError(path string, err error) error {
	if pathErr, ok := errors.AsType[*fs.PathError](err); ok {
		err = pathErr.Err
	}
	return fmt.Errorf("%s: %w", path, err)
}

// A file is the state of one Read. Values are slices of text, so that a row costs no allocation.
type file struct {
	Options
	name string
	text string // valid UTF-8 with \n line ends
	pos  int    // offset of the first unread byte
	each func(*Row) error
	row  Row

	heading string
	around  []Value

	line, lineStart int // line is the number of the line that holds offset lineStart

	// lineOf, if set, gives the line of an offset for a format whose lines are not those of text.
	lineOf   func(offset int) int
	fromYAML bool // text is a YAML document that was rewritten as JSON

	bad      int
	messages []string
	remarks  map[string]bool
}

// rowNumbers is lineOf for the binary formats, in which a row's number serves as its offset.
func rowNumbers(row int) int { return row }

func (f *file) parseText(data string) error {
	text, err := Decode(f.name, data)
	if err != nil {
		return err
	}
	f.text = unixLines(text)
	f.dropFence()
	if strings.TrimSpace(f.text[f.pos:]) == "" {
		return fmt.Errorf("%s: the file is empty", f.name)
	}

	ext := filepath.Ext(strings.TrimSuffix(strings.ToLower(f.name), ".gz"))
	namedCSV := ext == ".csv" || ext == ".tsv"
	namedJSON := ext == ".json" || ext == ".jsonl" || ext == ".ndjson"
	namedYAML := ext == ".yaml" || ext == ".yml"
	if f.startsAsYAML() || (namedYAML && f.startsAsFlowYAML()) {
		return f.parseYAML()
	}
	if !namedCSV && f.startsAsJSON() {
		f.parseJSON()
		return nil
	}
	separators := f.separators()
	switch l, ok := f.findLayout(separators); {
	case ok:
		f.parseCSV(l)
	case f.startsAsJSON():
		f.parseJSON()
	case namedYAML || f.hasYAMLRow():
		return f.parseYAML()
	case namedJSON:
		f.parseJSON()
	default:
		f.parseHeaderless(separators)
	}
	return nil
}

// dropFence removes the code fence from a file that was copied out of a chat or a README.
func (f *file) dropFence() {
	const fence = "```"
	body := strings.TrimLeft(f.text, " \t\n")
	first, rest, _ := strings.Cut(body, "\n")
	if !strings.HasPrefix(first, fence) || strings.ContainsAny(first, ",;\t") {
		return
	}
	if inner, ok := strings.CutSuffix(strings.TrimRight(rest, " \t\n"), "\n"+fence); ok {
		f.pos = len(f.text) - len(rest)
		f.text = f.text[:f.pos+len(inner)]
	}
}

// lineAt returns the number of the line that holds an offset, counting from the offset that was last asked for.
func (f *file) lineAt(offset int) int {
	if f.lineOf != nil {
		return f.lineOf(offset)
	}
	if offset < f.lineStart {
		f.line -= strings.Count(f.text[offset:f.lineStart], "\n")
	} else {
		f.line += strings.Count(f.text[f.lineStart:offset], "\n")
	}
	f.lineStart = offset
	return f.line
}

// emit hands over the row of size bytes that starts at an offset, and whose fields are in f.row.
func (f *file) emit(start, size int) {
	f.row.Number++
	f.row.Line = f.lineAt(start)
	f.row.conflict, f.row.err = "", nil
	if size > maxRowBytes {
		f.fail(start, "this row is over the limit of %d MiB", maxRowBytes>>20)
		return
	}
	f.row.Fail(f.each(&f.row))
	switch {
	case f.row.conflict != "":
		f.fail(start, "the field %s occurs twice, with different values\nhint: remove or rename one of them", Quote(f.row.conflict))
	case f.row.err != nil:
		f.fail(start, "%v", f.row.err)
	}
}

// unreadable deals with a cell whose value cannot be had. That makes the row bad if the column is a needed one, and is
// otherwise a warning, given once for the column.
func (f *file) unreadable(offset int, column, cause, cure string) (bad bool) {
	if !slices.ContainsFunc(f.Need, func(names []string) bool { return oneOf(column, names) }) {
		f.tellOfColumn("warning: ", f.lineAt(offset), column, "%s, so it is read as empty there; %s", cause, cure)
		return false
	}
	f.fail(offset, "the column %s %s\nhint: %s", Quote(column), cause, cure)
	return true
}

// fail records a bad row at an offset. A hint is given once, after the first row that needs it.
func (f *file) fail(offset int, format string, args ...any) {
	f.bad++
	if f.bad > shownErrors {
		return
	}
	cause, hint, _ := strings.Cut(fmt.Sprintf(format, args...), "\n")
	f.messages = append(f.messages, fmt.Sprintf("%s:%d: %s", f.name, f.lineAt(offset), cause))
	if hint != "" && !slices.Contains(f.messages, hint) {
		f.messages = append(f.messages, hint)
	}
}

func (f *file) tooManyErrors() bool { return f.bad >= maxErrors }

// err lists the bad rows of a file that has been parsed. It is nil if there are rows and all are good.
func (f *file) err() error {
	lines := f.messages
	switch more := f.bad - shownErrors; {
	case f.bad == 0 && f.row.Number > 0:
		return nil
	case f.bad == 0:
		return fmt.Errorf("%s: the file has no rows", f.name)
	case f.tooManyErrors():
		lines = append(lines, fmt.Sprintf("%s: and at least %d more bad rows", f.name, more))
	case more > 0:
		lines = append(lines, f.name+": and "+plain.Count(more, "more bad row"))
	}
	return errors.New(strings.Join(lines, "\n"))
}

// remark tells the user of an assumption. Each format is used once a file, at the first line that it applies to.
func (f *file) remark(line int, format string, args ...any) { f.tell("", line, format, args...) }

// warn is remark for text that is probably lost.
func (f *file) warn(line int, format string, args ...any) { f.tell("warning: ", line, format, args...) }

func (f *file) tell(prefix string, line int, format string, args ...any) {
	if f.Notify == nil || f.remarks[format] {
		return
	}
	f.remarks[format] = true
	f.Notify(fmt.Sprintf("%s%s:%d: %s", prefix, f.name, line, fmt.Sprintf(format, args...)))
}

// remarkOnColumn is remark once for each column, since the first column that it applies to may not be the one in use.
func (f *file) remarkOnColumn(line int, column, format string, args ...any) {
	f.tellOfColumn("", line, column, format, args...)
}

func (f *file) tellOfColumn(prefix string, line int, column, format string, args ...any) {
	if key := column + "\x00" + format; f.Notify != nil && !f.remarks[key] {
		f.remarks[key] = true
		f.Notify(fmt.Sprintf("%s%s:%d: the column %s %s", prefix, f.name, line, Quote(column), fmt.Sprintf(format, args...)))
	}
}

// lacking returns the needed fields that have no name among names, each by its first name.
func (f *file) lacking(names []string) []string {
	var lacking []string
	for _, need := range f.Need {
		if !slices.ContainsFunc(names, func(name string) bool { return oneOf(name, need) }) {
			lacking = append(lacking, need[0])
		}
	}
	return lacking
}
