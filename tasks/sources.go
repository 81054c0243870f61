package tasks

import (
	"slices"
	"strings"

	"worthit/internal/table"
)

// Sources say which fields of a file its tasks were read from.
type Sources struct {
	IDs, Answers []string // the names of the fields; there are several where rows differ
	MadeUpIDs    int      // the tasks that had no id

	// HasQuestionField and HasAnswerField say that some row has the field that [Options] names.
	HasQuestionField, HasAnswerField bool
}

func (r *reader) noteChosenFields(row *table.Row) {
	has := func(f field) bool { return f.chosen() && f.get(row).Kind != table.Missing }
	s := &r.sources
	s.HasQuestionField, s.HasAnswerField = s.HasQuestionField || has(r.question), s.HasAnswerField || has(r.answer)
}

// mostSources keeps a file whose every row has a name of its own from taking long.
const mostSources = 3

func noteSource(names *[]string, name string) {
	if name != "" && len(*names) < mostSources && !slices.Contains(*names, name) {
		*names = append(*names, strings.Clone(name)) // as a slice of the file, it would keep all of that in memory
	}
}
