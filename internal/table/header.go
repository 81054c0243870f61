package table

import (
	"slices"
	"strings"
	"unicode/utf8"
)

// sampleRecords is how many records are searched for the header, or shown to Options.Headerless.
const sampleRecords = 50

// A record is a line of a CSV file or a row of a sheet, without the blank cells at its end.
type record struct {
	cells      []string
	start, end int // the offsets of this record and of the next
}

// A header names the columns of a CSV file or a sheet.
type header struct {
	columns []string
	start   int // offset of the header, or of the first row if the file has none
	body    int // offset of the first row
}

// findHeader returns the first of records that names every needed field.
func (f *file) findHeader(records []record) (found header, ok bool) {
	for _, r := range records {
		if len(f.lacking(r.cells)) == 0 {
			return header{r.cells, r.start, r.end}, true
		}
	}
	return header{}, false
}

// skipTitle keeps what stands above the header as the file's heading.
func (f *file) skipTitle(title string, h header) {
	f.heading = title
	f.remark(f.lineAt(h.start), "this is the header; skipped what stands above it: %s", Quote(title))
}

// guessHeader lets the caller name the columns of the rows from offset body on, or reports what the header lacks.
func (f *file) guessHeader(s sample, body int) (guessed header, ok bool) {
	if s.rows == nil {
		return header{}, false
	}
	first := s.rows[0]
	if f.Headerless != nil && !f.namesAField(first) {
		if columns := f.Headerless(s.rows); columns != nil {
			f.remark(f.lineAt(s.start), "there is no header, so the columns are read as %s", strings.Join(columns, ", "))
			return header{columns, body, body}, true
		}
	}
	f.fail(s.start, "no column is named %s; this line has %s\nhint: %s",
		strings.Join(f.lacking(first), " or "), QuoteAll(first), f.Hint)
	return header{}, false
}

// namesAField tells an incomplete header from a row. A single letter may well be an answer, so it does not count.
func (f *file) namesAField(cells []string) bool {
	names := slices.DeleteFunc(slices.Clone(cells), func(cell string) bool { return utf8.RuneCountInString(cell) < 2 })
	return len(f.lacking(names)) < len(f.Need)
}

// skipRepeat reports whether the cells at an offset repeat the header, and says so if they do.
func (f *file) skipRepeat(h header, cells []string, offset int) bool {
	repeat := h.start != h.body && slices.EqualFunc(cells, h.columns, SameName)
	if repeat {
		f.remark(f.lineAt(offset), "skipped the repeats of the header, from this one on")
	}
	return repeat
}

// A sample holds those of a file's first records that have one width.
type sample struct {
	rows  [][]string
	start int // offset of rows[0]
}

// commonWidth returns the largest sample of two or more columns, or else the first record.
func commonWidth(records []record) (best sample) {
	byWidth := map[int]sample{}
	for _, r := range records {
		same, ok := byWidth[len(r.cells)]
		if !ok {
			same.start = r.start
		}
		same.rows = append(same.rows, r.cells)
		byWidth[len(r.cells)] = same
		if same.beats(best) {
			best = same
		}
	}
	return best
}

// beats reports whether s is more likely than other to be the table.
func (s sample) beats(other sample) bool {
	if s.rows == nil || other.rows == nil {
		return s.rows != nil
	}
	return len(s.rows[0]) > 1 && (len(other.rows[0]) < 2 || len(s.rows) > len(other.rows))
}

// trimBlank drops the blank cells that end a record.
func trimBlank(cells []string) []string {
	for len(cells) > 0 && strings.TrimSpace(cells[len(cells)-1]) == "" {
		cells = cells[:len(cells)-1]
	}
	return cells
}

// setCells gives the row one field for each column. Those that cells does not reach are blank.
func (r *Row) setCells(columns, cells []string, decimalComma func() bool) {
	r.fields = r.fields[:0]
	for i, name := range columns {
		v := Value{Name: name, Kind: String, decimalComma: decimalComma}
		if i < len(cells) {
			v.text = cells[i]
		}
		r.fields = append(r.fields, v)
	}
}
