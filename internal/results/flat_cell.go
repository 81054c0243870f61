package results

import (
	"cmp"
	"fmt"
	"slices"
	"strconv"
	"strings"

	"golang.org/x/text/unicode/norm"

	"worthit/internal/analysis"
	"worthit/internal/plain"
	"worthit/internal/table"
	"worthit/prices"
)

func (f *flatReader) name(row *table.Row, c column) string {
	if f.cells[c] == "" {
		row.Failf("the %s is blank\nhint: every row needs its task and its arm; in a sheet, fill down cells that were merged", columnNames[c][0])
	}
	return norm.NFC.String(unescape(f.cells[c])) // an accent may be saved in two ways, and names are compared
}

// group takes only the usual marks of a missing value for none, since a group may well be called "unknown".
func (f *flatReader) group() string {
	if slices.Contains([]string{"NA", "NaN", "nan", "NULL", "null"}, f.cells[groupColumn]) {
		return ""
	}
	return norm.NFC.String(unescape(f.cells[groupColumn]))
}

func (f *flatReader) text(c column) string { return unescape(f.values[c].Text()) }

// list reads a JSON list, or a cell whose items are set apart as our CSV report does it.
func (f *flatReader) list(c column) []string {
	switch {
	case f.cells[c] == "":
		return nil
	case f.values[c].Kind == table.List:
		return f.values[c].Texts()
	}
	return strings.Split(f.text(c), " | ")
}

// unescape removes the apostrophe that keeps a spreadsheet from running a cell as a formula.
func unescape(text string) string {
	if rest, quoted := strings.CutPrefix(text, "'"); quoted && plain.StartsAsFormula(rest) {
		return rest
	}
	return text
}

// blanks are what pandas, R, SQL and spreadsheets write for a value that is not there.
var blanks = []string{"na", "n/a", "#n/a", "<na>", "nan", "null", "none", "nil", "unknown", "-", "–", "—", `\n`}

// known is a cell's text, or "" if it stands for no value.
func (f *flatReader) known(c column) string {
	if text := f.cells[c]; text != "" && (text[0] >= '0' && text[0] <= '9' || !slices.ContainsFunc(blanks, func(b string) bool { return strings.EqualFold(b, text) })) {
		return text
	}
	return ""
}

// is reports whether a cell says true or false, and says this.
func (f *flatReader) is(c column, want bool) bool {
	if f.cells[c] == "" {
		return false
	}
	value, err := f.values[c].Bool()
	return err == nil && value == want
}

// repeat is one more than the cell, since a table may count from 0, or else 0.
func (f *flatReader) repeat(row *table.Row) (repeat int) {
	if repeat = f.count(row, repeatColumn) + 1; row.Err() != nil {
		return 0
	}
	if repeat > 0 {
		f.numbered = cmp.Or(f.numbered, row.Line)
	} else {
		f.bare = cmp.Or(f.bare, row.Line)
	}
	if f.numbered > 0 && f.bare > 0 && (repeat > 0) == (f.bare < f.numbered) {
		row.Failf("line %d has a repeat, and line %d has none\nhint: give every row its repeat, or none of them", f.numbered, f.bare)
	}
	return repeat
}

// count reads a whole number, which is analysis.UnknownTokens, or -1, if the cell is blank.
func (f *flatReader) count(row *table.Row, c column) int {
	if f.known(c) == "" {
		return analysis.UnknownTokens
	}
	n, err := f.values[c].Int()
	if row.Fail(err); n < 0 {
		row.Fail(f.negative(c))
	}
	return n
}

func (f *flatReader) amount(row *table.Row, c column) *float64 {
	if f.known(c) == "" {
		return nil
	}
	x, err := f.number(row, c)
	if row.Fail(err); x < 0 {
		row.Fail(f.negative(c))
	}
	return &x
}

// number is [table.Value.Float], but that 1.500 is in doubt only if the figures have decimal commas.
// A reply or a truth such as "1,5" says nothing of how they were written.
func (f *flatReader) number(row *table.Row, c column) (float64, error) {
	x, err := f.values[c].Float()
	whole, fraction, _ := strings.Cut(f.cells[c], ".")
	switch {
	case err == nil && fraction == "" && strings.Contains(whole, ","):
		f.commas = cmp.Or(f.commas, row.Line)
	case err != nil && len(whole) <= 3 && len(fraction) == 3 && strings.Trim(whole+fraction, "0123456789") == "" && f.commas == 0:
		f.dotted = cmp.Or(f.dotted, row.Line)
		return strconv.ParseFloat(f.cells[c], 64)
	}
	if dotted := f.dotted; dotted > 0 && f.commas > 0 {
		f.dotted = 0 // it is said once
		return 0, fmt.Errorf("%s is %s, with a decimal comma, so the point in a number on line %d may set thousands apart\n"+
			"hint: write numbers with no mark between thousands, and one decimal mark throughout", table.Quote(f.values[c].Name), table.Quote(f.cells[c]), dotted)
	}
	return x, err
}

func (f *flatReader) negative(c column) error {
	return fmt.Errorf("%s is %s, which is negative\nhint: leave a cell blank where the figure is unknown", table.Quote(f.values[c].Name), table.Quote(f.cells[c]))
}

func (f *flatReader) usage(row *table.Row) *prices.Usage {
	input, cached, output, reasoning := f.count(row, inputColumn), f.count(row, cachedColumn), f.count(row, outputColumn), f.count(row, reasoningColumn)
	if max(input, cached, output, reasoning) < 0 {
		return nil
	}
	u := &prices.Usage{Input: input, Cached: cached, Output: output}
	if reasoning >= 0 {
		u.Reasoning = new(reasoning)
	}
	return u
}
