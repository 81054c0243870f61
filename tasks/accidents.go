package tasks

import (
	"regexp"
	"strings"
	"sync"

	"worthit/internal/plain"
	"worthit/internal/table"
)

var (
	roundedNumber = sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(`^\d[.,]\d{4,5}E\+[1-9]\d$`) })
	ambiguousDate = sync.OnceValue(func() *regexp.Regexp {
		return regexp.MustCompile(`^(0?\d|1[0-2])[/.-](0?\d|1[0-2])[/.-](?:19|20)\d\d$`)
	})
)

// remarkOnAccidents points at what editors, spreadsheets and typing do to a task. It changes nothing, since each of
// these can also be meant.
func remarkOnAccidents(row *table.Row, t *Task) {
	remarkOnCharacters(row, t.Question)
	for _, answer := range t.Answer {
		remarkOnCharacters(row, answer)
		if roundedNumber().MatchString(answer) {
			row.Remark("the answer %s looks like a long number that a spreadsheet rounded; format the column as text", answer)
		}
		if m := ambiguousDate().FindStringSubmatch(answer); m != nil && strings.TrimLeft(m[1], "0") != strings.TrimLeft(m[2], "0") {
			row.Remark("the answer %s could have the day or the month first; write a date as YYYY-MM-DD", answer)
		}
	}
	if row.Number > 1000 || t.Tolerance != "" {
		return // fields are typed by hand only in short files
	}
	for _, name := range row.Names() {
		if lower := strings.ToLower(name); strings.HasPrefix(lower, "tol") && lower != "tolerance" {
			if _, near := plain.Nearest(lower, []string{"tolerance"}); near || lower == "tol" {
				row.Remark(`the field %s is not used; did you mean "tolerance"?`, table.Quote(name))
			}
		}
	}
}

func remarkOnCharacters(row *table.Row, text string) {
	// The usual cause is LaTeX in JSON, where \frac and \boxed start with a form feed and a backspace.
	if i := strings.IndexFunc(text, func(r rune) bool { return r < ' ' && r != '\n' && r != '\t' && r != '\r' }); i >= 0 {
		row.Remark(`this task holds the control character %U, which is kept; in JSON, write a backslash as \\`, text[i])
	}
	if strings.Contains(text, "\u00a0") {
		row.Remark("this task holds no-break spaces (U+00A0), which are kept")
	}
}
