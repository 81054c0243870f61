package tasks

import (
	"fmt"
	"slices"
	"strings"

	"worthit/internal/table"
)

const letters = "ABCDEFGHIJKLMNOPQRSTUVWXYZ"

// An option is one choice of a multiple-choice task. Its label is the file's own, if it has one.
type option struct{ label, text string }

// readChoices adds a row's options to its question, and notes which of them the truth could name.
func (r *reader) readChoices(row *table.Row, t *Task, truth table.Value) error {
	options, err := readOptions(row)
	if err != nil || len(options) == 0 {
		return err
	}
	if len(options) > len(letters) {
		return fmt.Errorf("there are %d options, and only %d letters to give them\nhint: list them in the question instead", len(options), len(letters))
	}
	t.Question = withOptions(*t, options)
	if t.Tolerance != "" || !slices.Contains([]string{"", "exact", "set"}, t.Grader) {
		return nil // the truth is the grader's to read
	}
	p := pick{task: len(r.tasks), line: row.Line}
	for _, answer := range t.Answer {
		found := readings(answer, options, truth.Kind == table.String && !truth.Cell())
		if found == noReadings() {
			return fmt.Errorf("the answer %s is none of the %d options\nhint: give the option's letter, its text or its index", table.Quote(answer), len(options))
		}
		p.truths = append(p.truths, found)
	}
	r.picks = append(r.picks, p)
	return nil
}

func readOptions(row *table.Row) ([]option, error) {
	v := row.Get(choiceNames...)
	if v.Blank() {
		return optionColumns(row), nil
	}
	var options []option
	switch whole := v.Unpack(); {
	case whole.Get("text").Kind == table.List: // ARC: {"label": ["A", "B"], "text": ["...", "..."]}
		labels := whole.Get("label").Texts()
		for i, text := range whole.Get("text").Texts() {
			options = append(options, option{text: text})
			if i < len(labels) {
				options[i].label = labels[i]
			}
		}
	case whole.Kind == table.Object: // {"A": "...", "B": "..."}
		for _, item := range whole.Items() {
			if len(item.Name) > 2 || !scalar(item) {
				return nil, notOptions(row, v)
			}
			options = append(options, option{item.Name, item.Text()})
		}
		slices.SortStableFunc(options, func(a, b option) int {
			return strings.Compare(fmt.Sprintf("%2s", a.label), fmt.Sprintf("%2s", b.label))
		})
	case whole.Kind == table.List:
		for _, item := range whole.Items() {
			if isObject(item) {
				options = append(options, option{item.Get("label", "key").Text(), item.Get("text", "value").Text()})
			} else {
				options = append(options, option{text: item.Text()})
			}
		}
	default:
		at := slices.IndexFunc([]string{"\n", "|", ";"}, func(sep string) bool { return strings.Contains(v.Text(), sep) })
		if at < 0 {
			return nil, notOptions(row, v)
		}
		for _, text := range cleanAll(strings.Split(v.Text(), "\n|;"[at:at+1])) {
			options = append(options, option{text: text})
		}
	}
	for i := range options {
		if options[i].text = clean(options[i].text); options[i].text == "" {
			return nil, fmt.Errorf("option %d of %s has no text", i+1, table.Quote(v.Name))
		}
	}
	stripLabels(options)
	return options, nil
}

// notOptions refuses a field of choices that cannot be read. In other tools' files, "options" may hold settings.
func notOptions(row *table.Row, v table.Value) error {
	if strings.EqualFold(v.Name, "options") && isObject(v.Unpack()) {
		row.Remark("%s is not a list of choices, so it is not sent", table.Quote(v.Name))
		return nil
	}
	return fmt.Errorf("%s is not a list of options\nhint: write it as [\"first\", \"second\"], or as first|second", table.Quote(v.Name))
}

// optionColumns reads options that have a field each: A, B and so on, or option_a, or choice_a.
func optionColumns(row *table.Row) []option {
	for _, prefix := range []string{"", "option_", "choice_"} {
		if row.Get(prefix+"b").Blank() || (prefix == "" && row.Get("q").Kind != table.Missing) {
			continue
		}
		var options []option
		for _, letter := range letters {
			if v := row.Get(prefix + string(letter)); !v.Blank() {
				options = append(options, option{string(letter), clean(v.Text())})
			} else if v.Kind == table.Missing {
				break
			}
		}
		if len(options) > 1 {
			row.Remark("the fields %sA, %[1]sB and so on are sent as the question's options", prefix)
			return options
		}
	}
	return nil
}

// stripLabels removes "A. ", "(B) " and the like, if every option starts with its own letter in that way.
func stripLabels(options []option) {
	if len(options) < 2 || len(options) > len(letters) {
		return
	}
	texts := make([]string, len(options))
	for i, o := range options {
		rest, ok := strings.CutPrefix(strings.TrimLeft(o.text, "(（"), letters[i:i+1])
		if !ok || strings.IndexAny(rest, ".):．、）：") != 0 {
			return
		}
		if texts[i] = strings.TrimSpace(string([]rune(rest)[1:])); texts[i] == "" {
			return
		}
	}
	for i, text := range texts {
		options[i] = option{letters[i : i+1], text}
	}
}

// withOptions returns the question with its lettered options, unless it spells them out already.
func withOptions(t Task, options []option) string {
	var b strings.Builder
	b.WriteString(t.Question)
	if t.Chinese() {
		b.WriteString("\n选项：")
	} else {
		b.WriteString("\nOptions:")
	}
	listed := true
	for i, o := range options {
		letter := letters[i : i+1]
		b.WriteString("\n(" + letter + ") " + o.text)
		listed = listed && (strings.Contains(t.Question, letter+") "+o.text) || strings.Contains(t.Question, letter+". "+o.text))
	}
	if listed {
		return t.Question
	}
	return b.String()
}
