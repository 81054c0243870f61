package tasks

import (
	"fmt"
	"slices"
	"strings"

	"github.com/go-json-experiment/json/jsontext"

	"worthit/internal/table"
)

// isCanonical reports whether a row is the JSON of a task that has columns.
func isCanonical(row *table.Row) bool {
	found := 0
	for _, v := range row.Values() {
		switch {
		case v.Name == "columns" && v.Kind == table.Object, v.Name == "answer" && v.Kind == table.List,
			(v.Name == "id" || v.Name == "question") && v.Kind == table.String:
			found++
		case !slices.Contains(ownNames, v.Name):
			return false
		}
	}
	return found == 4
}

// rawFields returns the fields of a row. For a canonical row, they are those of the row that it was made from,
// after the task's own fields that these do not repeat.
func rawFields(row *table.Row) (own, stored []table.Value) {
	if !isCanonical(row) {
		return row.Values(), nil
	}
	stored = row.Get("columns").Items()
	return slices.DeleteFunc(slices.Clone(row.Values()), func(v table.Value) bool {
		return v.Name == "columns" || hasInput(stored, v.Name) || slices.ContainsFunc(stored, func(c table.Value) bool { return table.SameName(c.Name, v.Name) })
	}), stored
}

// hasInput reports whether an object of inputs has a member of this name, which [Task.Column] would find.
func hasInput(fields []table.Value, name string) bool {
	return slices.ContainsFunc(fields, func(v table.Value) bool {
		return strings.HasPrefix(v.Text(), "{") && isOneOf(v.Name, inputNames...) && v.Spelled().Get(name).Kind != table.Missing
	})
}

// keepColumns returns the row's fields, less those that the task holds unchanged.
func (r *reader) keepColumns(row *table.Row, s *shape, t *Task) Columns {
	own, stored := rawFields(row)
	kept := make(Columns, 0, 16)
	for _, v := range own {
		// The order of several variables makes the question, so they all stay.
		needed := r.sends(v.Name) && (r.promptOnly && len(r.variables) > 1 || t.own(v.Name) != columnOf(v).Text)
		if needed || !holds(s, t, v) || hasInput(own, v.Name) {
			kept = append(kept, columnOf(v))
		}
	}
	kept = append(kept, columnsOf(stored)...)
	for _, name := range r.variables {
		// A variable that the row lacks is empty, and not what we made up for the task.
		if _, ok := kept.find(name); !ok && isOneOf(name, ownNames...) && row.Get(name).Kind == table.Missing {
			kept = append(kept, Column{Name: name})
		}
	}
	if len(kept) == 0 {
		return nil
	}
	return r.distinct(slices.Clone(kept))
}

// distinct numbers the later columns of one name, as in "Notes (2)", since a JSON object has each name once.
func (r *reader) distinct(columns Columns) Columns {
	clear(r.copies)
	for i, c := range columns {
		for r.copies[columns[i].Name] > 0 {
			r.copies[c.Name]++
			columns[i].Name = fmt.Sprintf("%s (%d)", c.Name, r.copies[c.Name])
		}
		r.copies[columns[i].Name] = 1
	}
	return columns
}

// holds reports whether the task has a field's value under the same name.
func holds(s *shape, t *Task, v table.Value) bool {
	at := placeIn(v.Name, ownNames)
	if at == 0 {
		return v.Name == "" && v.Blank()
	}
	switch name := ownNames[at-1]; {
	case name == "answer" && (s.lettered || t.Answer == nil):
		return false // it is about to become a letter
	case name == "answer" && v.Kind == table.List:
		return slices.Equal(t.Answer, v.Texts())
	case name == "tags" && v.Kind == table.List:
		return slices.Equal(t.Tags, v.Texts())
	case name == "history" && v.Kind == table.List:
		return len(t.History) > 0 && len(t.History) == len(v.Items())
	case name == "files" && v.Kind == table.List:
		return len(t.Files) > 0
	case name == "tools" && v.Kind == table.List:
		return len(t.Tools) > 0
	case name == "id" && t.ID == "", name == "question" && s.bare:
		return false // the whole file decides these
	default:
		own := t.own(name)
		return own == v.Text() || own == clean(v.Text())
	}
}

// dropHeldLetters removes the column "answer" where it turned out to be the option's letter already.
func (r *reader) dropHeldLetters() {
	for _, p := range r.picks {
		t := &r.tasks[p.task]
		t.Columns = slices.DeleteFunc(t.Columns, func(c Column) bool { return isOneOf(c.Name, "answer") && c.Text == t.own("answer") })
		if len(t.Columns) == 0 {
			t.Columns = nil
		}
	}
}

func columnsOf(fields []table.Value) Columns {
	columns := make(Columns, len(fields))
	for i, v := range fields {
		columns[i] = columnOf(v)
	}
	return columns
}

func columnOf(v table.Value) Column {
	switch v.Kind {
	case table.Null:
		return Column{v.Name, "null", true}
	case table.List, table.Object:
		// An object with a name twice is kept as text, since a strict writer of JSON would refuse it.
		text := compact(v.Text())
		return Column{v.Name, text, !strings.Contains(text, "{") || jsontext.Value(text).IsValid()}
	default:
		return Column{v.Name, v.Text(), v.Kind != table.String}
	}
}

// compact writes valid JSON in the one way that reads back the same from any writer: with no spaces, and no escapes
// that are not needed.
func compact(text string) string {
	if !strings.ContainsAny(text, " \t\n\r\\") {
		return text
	}
	value := jsontext.Value(text)
	if value.Format(lenient) != nil {
		return text
	}
	return string(value)
}

// paths lists the names of columns, with the members of an object after it.
func paths(columns Columns) (names []string) {
	for _, c := range columns {
		names = append(names, c.Name)
		if strings.HasPrefix(c.Text, "{") {
			for _, member := range c.parts() {
				names = append(names, c.Name+"."+member.Name)
			}
		}
	}
	return names
}
