package tasks

import (
	"slices"
	"strings"
	"unicode"
	"unicode/utf8"

	"worthit/internal/table"
)

// The names that fields go by. Of those that a row has, the first counts.
var (
	idNames       = []string{"id", "task_id", "question_id", "unique_id", "编号"}
	questionNames = []string{"question", "prompt", "input", "problem", "query", "messages", "inputs", "instruction", "问题", "题目", "q"}
	answerNames   = []string{
		"answer", "answers", "target", "targets", "ideal", "expected", "expected_answer", "expected_output", "correct_answer",
		"final_answer", "answer_key", "ground_truth", "truth", "gold", "reference", "答案", "label", "solution", "output", "a",
	}
	contextNames = []string{"instruction", "context", "passage"}
	choiceNames  = []string{"choices", "options", "选项"}
	tagNames     = []string{"tags", "tag", "category", "subject", "标签"}

	// A row that has one of these beside the field that was read may have been misread.
	otherQuestionNames = []string{"prompt", "input", "problem", "messages"}
	otherAnswerNames   = []string{"target", "ideal", "expected", "expected_answer", "correct_answer", "ground_truth"}
)

// A field says where in a row to find the question or the answer.
type field struct {
	role  string // question or answer
	names []string
	path  []string // the parts of a name that the user gave
}

func newField(role, chosen string, usual []string) field {
	if chosen == "" {
		return field{role: role, names: usual}
	}
	path := strings.Split(chosen, ".")
	return field{role: role, names: []string{chosen, path[0]}, path: path}
}

func (f field) chosen() bool { return f.path != nil }

func (f field) get(row *table.Row) table.Value {
	v := row.Get(f.names...)
	if f.chosen() && row.Get(f.names[0]).Kind == table.Missing { // no field has the whole dotted name
		for _, name := range f.path[1:] {
			v = unpack(v).Get(name)
		}
	}
	return v
}

// named reports whether the user chose this field, or a part of it.
func (f field) named(name string) bool { return f.chosen() && isOneOf(name, f.names...) }

// pathTo returns the name by which a flag reaches a value that was found for the field.
func (f field) pathTo(v table.Value) string {
	if f.chosen() {
		return f.names[0]
	}
	return v.Name
}

// failAbsent reports a value that was not found, or found blank.
func (r *reader) failAbsent(row *table.Row, f field, v table.Value) {
	fail := row.Failf
	if len(r.tasks) == 0 && len(row.Values()) > 0 && row.Values()[0].Cell() {
		fail = func(format string, args ...any) { r.stop(row, format, args...) } // every row has these columns
	}
	switch {
	case v.Kind != table.Missing && f.role == "answer":
		r.needsGrader = true
		row.Failf("no answer: %s is empty\nhint: fill it in, or remove the row; under --check, --grader-cmd or a --judge with a rubric, none is needed", table.Quote(v.Name))
	case v.Kind != table.Missing:
		row.Failf("no %s: %s is empty", f.role, table.Quote(v.Name))
	case len(row.Names()) == 0:
		row.Failf("no %s: the row is empty", f.role)
	case f.chosen():
		fail("no %s: there is no field %s, only %s", f.role, table.Quote(f.names[0]), table.QuoteAll(paths(columnsOf(row.Values()))))
	case f.role == "question":
		fail("no question among the fields %s\nhint: name it with --question-field, or send several with --prompt", table.QuoteAll(paths(columnsOf(row.Values()))))
	default:
		r.needsGrader = true
		fail("no answer among the fields %s\nhint: call the field \"answer\", or name it with --answer-field; under --check, --grader-cmd or a --judge with a rubric, none is needed", table.QuoteAll(row.Names()))
	}
}

// remarkOnUnread says which field was read when the row has another that could have been meant.
func (f field) remarkOnUnread(row *table.Row, read table.Value, others []string, format string) {
	if f.chosen() {
		return
	}
	for _, name := range others {
		if other := row.Get(name); !other.Blank() && other.Text() != read.Text() && !strings.HasPrefix(read.Name, other.Name+".") {
			row.Remark(format, table.Quote(read.Name), table.Quote(other.Name))
			return
		}
	}
}

// guessColumns names the columns of a file with no header, where their content leaves no doubt.
func guessColumns(rows [][]string) []string {
	all := func(holds func(cells []string) bool) bool {
		return !slices.ContainsFunc(rows, func(cells []string) bool { return !holds(cells) })
	}
	if !slices.ContainsFunc(rows[0], func(cell string) bool { return !couldNameColumn(cell) }) {
		return nil // a header whose names we do not know
	}
	switch width := len(rows[0]); {
	case width == 2 && !all(startsWithID):
		return []string{"question", "answer"}
	case width == 3 && all(startsWithID):
		return []string{"id", "question", "answer"}
	case width == 6 && all(func(cells []string) bool { return slices.Contains([]string{"A", "B", "C", "D"}, cells[5]) }):
		return []string{"question", "A", "B", "C", "D", "answer"} // MMLU
	}
	return nil
}

// couldNameColumn reports whether a cell is a word or two, with no digit and no punctuation.
func couldNameColumn(cell string) bool {
	letters := !strings.ContainsFunc(cell, func(r rune) bool { return !unicode.IsLetter(r) && !strings.ContainsRune(" _-", r) })
	limit := 24
	if strings.ContainsFunc(cell, func(r rune) bool { return unicode.Is(unicode.Han, r) }) {
		limit = 5
	}
	return letters && strings.Count(cell, " ") < 2 && utf8.RuneCountInString(cell) <= limit
}

// startsWithID reports whether the first cell is one plain word or number, and the second a phrase.
func startsWithID(cells []string) bool {
	notPlain := func(r rune) bool {
		return r > unicode.MaxASCII || (!unicode.IsLetter(r) && !unicode.IsDigit(r) && !strings.ContainsRune("_-./", r))
	}
	return !strings.ContainsFunc(cells[0], notPlain) && strings.ContainsFunc(cells[1], notPlain)
}
