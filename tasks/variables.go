package tasks

import (
	"fmt"
	"slices"
	"strings"

	"worthit/internal/plain"
	"worthit/internal/table"
)

// A filling counts what the rows have for one variable.
type filling struct {
	present, empty int
	emptyAt        int // the first line where it is empty
	isTruth        int // the rows in which it is the same text as the truth
}

// A variableValue is what one row has for a variable.
type variableValue struct {
	name, text string // the name as the file writes it
	column     int
}

// sends reports whether a prompt sends the field of this name or path, a part of it, or an object around it.
func (r *reader) sends(path string) bool {
	return slices.ContainsFunc(r.variables, func(name string) bool {
		wrapper, inner, _ := strings.Cut(path, ".")
		return overlaps(name, path) || inner != "" && isOneOf(wrapper, inputNames...) && overlaps(name, inner)
	})
}

// overlaps reports whether one path is the other, or leads into it.
func overlaps(a, b string) bool {
	for a != "" && b != "" {
		var x, y string
		x, a, _ = strings.Cut(a, ".")
		y, b, _ = strings.Cut(b, ".")
		if !table.SameName(x, y) {
			return false
		} else if a == "" || b == "" {
			return true
		}
	}
	return false
}

// readVariables returns the row's value for each of the variables.
func (r *reader) readVariables(row *table.Row) []variableValue {
	if len(r.variables) == 0 {
		return nil
	}
	columns := columnsOf(slices.Concat(rawFields(row)))
	if len(r.tasks) < 100 {
		for _, name := range paths(columns) {
			if name != "" && !slices.Contains(r.columnNames, name) && len(r.columnNames) < 1000 {
				r.columnNames = append(r.columnNames, name)
			}
		}
	}
	values := make([]variableValue, len(r.variables))
	for i, name := range r.variables {
		row.Get(name) // refuses a column that occurs twice
		column, ok := columns.find(name)
		if column.JSON && column.Text == "null" {
			column.Text = ""
		}
		root, _, _ := strings.Cut(name, ".")
		at := slices.IndexFunc(columns, func(c Column) bool { return isOneOf(c.Name, name, root) })
		if values[i] = (variableValue{column.Name, clean(column.Text), at}); strings.Contains(name, ".") {
			values[i].name = strings.ToLower(name)
		}
		f := &r.filled[i]
		if ok {
			f.present++
		}
		if values[i].text == "" {
			if f.empty++; f.emptyAt == 0 {
				f.emptyAt = row.Line
			}
		}
	}
	if r.answer.chosen() && r.sends(r.AnswerField) {
		r.refuseSentTruth(row, r.AnswerField, "")
	}
	return values
}

// promptQuestion stands for what a prompt sends of a task, whatever the prompt's wording and order.
func (r *reader) promptQuestion(row *table.Row, values []variableValue, files []File) string {
	values = slices.Clone(values)
	slices.SortFunc(values, func(a, b variableValue) int {
		if a.column != b.column {
			return a.column - b.column
		}
		return strings.Compare(a.name, b.name)
	})
	values = slices.Compact(values) // {{Body}} and {{body}}
	var lines []string
	for _, v := range values {
		if v.text != "" && len(values) == 1 {
			return v.text
		} else if v.text != "" {
			lines = append(lines, v.name+": "+v.text)
		}
	}
	switch {
	case lines != nil:
		return clean(strings.Join(lines, "\n"))
	case files != nil:
		return clean(strings.Join(fileNames(files), "\n"))
	case len(values) == 0 && row.Get("files").Kind == table.Missing && len(r.tasks) == 0:
		r.stop(row, "the prompt has no variable, so every task would be the same request\nhint: put a column in double braces; the columns are %s", table.QuoteAll(row.Names()))
	case len(values) == 0:
		row.Failf("the prompt has no variable and this task has no files, so nothing of it would be sent")
	default:
		r.warn(row, "every column that the prompt sends is empty in this row, which is still a task; remove it if it is a total or a note")
	}
	return "(empty)"
}

func (r *reader) refuseSentTruth(row *table.Row, name, other string) {
	hint := "take it out of the prompt or, if another column is the truth, name that with --answer-field"
	if other != "" {
		hint = "take it out of the prompt, or use " + answerFlag(other)
	}
	r.stop(row, "the prompt sends %s, which is the truth\nhint: %s", table.Quote(name), hint)
}

// checkVariables refuses a variable that no row fills.
func (r *reader) checkVariables() error {
	for i, name := range r.variables {
		switch f := r.filled[i]; {
		case f.present == 0:
			return unknownVariable(r.file, name, r.columnNames)
		case f.empty == len(r.tasks):
			return fmt.Errorf("%s: %s is empty in every row\nhint: fill the column in, or take it out of the prompt", r.file, braces(name))
		case f.isTruth == len(r.tasks) && (roleOf(lastName(name)).truth != noTruth || isOneOf(name, "answer")):
			return fmt.Errorf("%s: the prompt sends %s, which is the truth\nhint: take it out of the prompt", r.file, table.Quote(name))
		}
	}
	return nil
}

func unknownVariable(file, name string, columns []string) error {
	hint := "the columns are " + table.QuoteAll(columns)
	lower := make([]string, len(columns))
	for i, column := range columns {
		lower[i] = strings.ToLower(column)
	}
	if near, ok := plain.Nearest(strings.ToLower(name), lower); strings.ContainsAny(name, "|([") || strings.ContainsAny(name[:min(1, len(name))], "#/^>!%&") || name == "else" {
		hint = "there is no template logic: double braces hold only a column's name, and " + hint
	} else if ok {
		hint = "did you mean " + braces(columns[slices.Index(lower, near)]) + "? The columns are " + table.QuoteAll(columns)
	}
	return fmt.Errorf("%s: the prompt has %s, but no column has that name\nhint: %s", file, braces(name), hint)
}

func braces(name string) string { return "{{" + plain.Clip(name, 80) + "}}" }
