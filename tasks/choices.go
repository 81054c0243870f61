package tasks

import (
	"fmt"
	"slices"
	"strconv"
	"strings"

	"worthit/internal/table"
)

const letters = "ABCDEFGHIJKLMNOPQRSTUVWXYZ"

// An option is one choice of a multiple-choice task. Its label is the file's own, if it has one.
type option struct{ label, text string }

// readChoices adds a row's options to its question, and notes which of them the truth could name.
func (r *reader) readChoices(row *table.Row, s *shape, t *Task) {
	options, truth := s.options, s.truth
	if options == nil {
		options = readOptions(row, s.choices)
	}
	if len(options) == 0 && !r.FirstReleaseRules {
		r.requireAllListed(row, s, t)
	}
	if len(options) > len(letters) {
		row.Failf("there are %d options, and only %d letters to give them\nhint: list them in the question instead", len(options), len(letters))
	}
	if len(options) == 0 || row.Err() != nil {
		return
	}
	if s.marked && len(t.Answer) > 0 {
		r.markRead(row, s, t)
		return
	}
	stem := t.Question
	t.Question, s.lettered = withOptions(*t, options), true
	if t.Tolerance != "" || !slices.Contains([]string{"", "exact", "set"}, t.Grader) {
		if s.guess != nil && len(t.Answer) > 0 && namedOptions(t.Answer[0], options, false) == noOption {
			row.Failf("the answer %s is none of the %d options", table.Quote(t.Answer[0]), len(options))
		}
		return // the truth is the grader's to read
	}
	quoted := truth.Kind == table.String && !truth.Cell()
	if len(t.Answer) == 1 && !r.FirstReleaseRules && t.Grader != "exact" && namedOptions(t.Answer[0], options, quoted) == noOption {
		labels := splitLabels(t.Answer[0])
		if labels != nil && !isRanking(labels, len(options), stem) && !slices.ContainsFunc(labels, func(l string) bool { return namedOptions(l, options, false) == noOption }) {
			t.Answer, quoted = labels, false
		}
	}
	for i, answer := range t.Answer {
		found := namedOptions(answer, options, quoted)
		if s.fromZero {
			found[byIndexFrom1] = -1
		}
		if found == noOption {
			row.Failf("the answer %s is none of the %d options\nhint: give the option's letter, its text or its index, or a list of those", table.Quote(answer), len(options))
		}
		r.picks = append(r.picks, pick{task: len(r.tasks), truth: &t.Answer[i], file: row.File(), line: row.Line, options: found})
	}
}

func readOptions(row *table.Row, v table.Value) []option {
	if v.Blank() {
		return optionColumns(row)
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
				return notOptions(row, v)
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
			return notOptions(row, v)
		}
		for _, text := range cleanAll(strings.Split(v.Text(), "\n|;"[at:at+1])) {
			options = append(options, option{text: text})
		}
	}
	for len(options) > 2 && trim(options[len(options)-1].text) == "" {
		options = options[:len(options)-1] // they pad the row to the width of the others
	}
	for i := range options {
		if options[i].text = clean(options[i].text); options[i].text == "" {
			row.Failf("option %d of %s has no text", i+1, table.Quote(v.Name))
		}
	}
	stripLabels(options)
	return options
}

// notOptions refuses a field of choices that cannot be read, and returns no options. In other tools' files, "options"
// may hold settings.
func notOptions(row *table.Row, v table.Value) []option {
	if strings.EqualFold(v.Name, "options") && isObject(v.Unpack()) {
		row.Remark("%s is not a list of choices, so it is not sent", table.Quote(v.Name))
	} else {
		row.Failf("%s is not a list of options\nhint: write it as [\"first\", \"second\"], or as first|second", table.Quote(v.Name))
	}
	return nil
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
	stripped := make([]option, len(options))
	for i, o := range options {
		rest, ok := strings.CutPrefix(strings.TrimLeft(o.text, "(（"), letters[i:i+1])
		if !ok || strings.IndexAny(rest, ".):．、）：") != 0 {
			return
		}
		stripped[i] = option{letters[i : i+1], strings.TrimSpace(string([]rune(rest)[1:]))}
		if stripped[i].text == "" {
			return
		}
	}
	copy(options, stripped)
}

// withOptions returns the question with its lettered options, unless it spells them out already.
func withOptions(t Task, options []option) string {
	heading, listed := "\nOptions:", true
	if t.Chinese() {
		heading = "\n选项："
	}
	parts := append(make([]string, 0, 32), t.Question, heading)
	for i, o := range options {
		letter := letters[i : i+1]
		parts = append(parts, "\n(", letter, ") ", o.text)
		listed = listed && (strings.Contains(t.Question, letter+") "+o.text) || strings.Contains(t.Question, letter+". "+o.text))
	}
	if listed {
		return t.Question
	}
	return strings.Join(parts, "")
}

// The ways in which a truth can name an option.
const (
	byLabel = iota
	byText
	byIndexFrom0
	byIndexFrom1
	ways
)

var noOption = [ways]int{-1, -1, -1, -1}

var wayNames = [ways]string{"by its letter", "by its text", "counting from 0", "counting from 1"}

// A pick is one truth of a multiple-choice task, before it is known how the file names options.
type pick struct {
	task    int
	truth   *string // in the task's Answer
	file    string
	line    int
	options [ways]int // the option that the truth names in each way, or -1
}

// namedOptions finds the options that a truth could name. A quoted truth that is an option's text is not an index.
func namedOptions(truth string, options []option, quoted bool) [ways]int {
	found := noOption
	label := strings.Trim(truth, "()（）.")
	labelled := options[0].label != ""
	for i, o := range options {
		if !labelled {
			o.label = letters[i : i+1]
		}
		if strings.EqualFold(label, o.label) || truth == "("+o.label+") "+o.text || truth == o.label+") "+o.text || truth == o.label+". "+o.text {
			found[byLabel] = i
		}
	}
	if labelled && found[byLabel] >= 0 {
		return found
	}
	if found[byText] = slices.IndexFunc(options, func(o option) bool { return o.text == truth }); found[byText] < 0 {
		found[byText] = slices.IndexFunc(options, func(o option) bool { return strings.EqualFold(o.text, truth) })
	}
	if index, err := strconv.Atoi(strings.TrimSuffix(truth, ".0")); err == nil && (!quoted || found[byText] < 0) {
		if 0 <= index && index < len(options) {
			found[byIndexFrom0] = index
		}
		if 1 <= index && index <= len(options) {
			found[byIndexFrom1] = index - 1
		}
	}
	return found
}

// resolveChoices rewrites each multiple-choice truth as its option's letter. One row rarely shows whether 2 is the second option,
// the third, or the option "2", but a file does: only the ways that fit every row are used.
func (r *reader) resolveChoices() error {
	var fitting []int
	for way := range ways {
		if !slices.ContainsFunc(r.picks, func(p pick) bool { return p.options[way] < 0 }) {
			fitting = append(fitting, way)
		}
	}
	if fitting == nil {
		fitting = []int{byLabel, byText, byIndexFrom0, byIndexFrom1} // the file mixes ways, so each row is resolved alone
	}

	for _, p := range r.picks {
		usable := slices.DeleteFunc(slices.Clone(fitting), func(way int) bool { return p.options[way] < 0 })
		chosen := p.options[usable[0]]
		if slices.ContainsFunc(usable, func(way int) bool { return p.options[way] != chosen }) {
			var readings []string
			for _, way := range usable {
				readings = append(readings, fmt.Sprintf("option %c (%s)", letters[p.options[way]], wayNames[way]))
			}
			return fmt.Errorf("%s:%d: the answer %s is ambiguous, and no other row settles it: it could be %s\nhint: give the option's letter",
				p.file, p.line, table.Quote(*p.truth), strings.Join(readings, " or "))
		}
		*p.truth = letters[chosen : chosen+1] // the grader finds its text in the question
	}
	for _, p := range r.picks {
		if !r.FirstReleaseRules {
			r.requireAll(&r.tasks[p.task], p.line)
		}
	}
	return nil
}
