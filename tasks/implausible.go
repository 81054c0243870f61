package tasks

import (
	"fmt"
	"slices"
	"strconv"
	"strings"
	"unicode"

	"worthit/internal/plain"
	"worthit/internal/table"
)

// truthCounts count the tasks of the short-answer grader by the kind of their truth.
type truthCounts struct {
	all                         int
	letters, indexes, prose     tally
	bare, bareLabels, ownPoints tally
	joined, stops               tally
	labels, questions           int  // rows whose truth is a label, and rows with a question mark, whatever the grader
	askedForAll                 bool // a question asks for a list, of which one item would pass
	essay                       bool // a truth is too long for anyone to match it word for word
}

// A tally counts rows, and keeps the first as an example.
type tally struct {
	rows, line int
	truth      string
}

func (t *tally) add(row *table.Row, truth string) {
	if t.rows++; t.rows == 1 {
		t.line, t.truth = row.Line, truth
	}
}

const (
	proseWords = 8
	essayWords = 25
	maxLabels  = 200
)

// noteTruth looks for a truth that a model which knows the answer would still not give.
func (r *reader) noteTruth(row *table.Row, s *shape, t *Task) {
	if len(t.Answer) > 0 && !r.OwnGrader && !s.canonical {
		r.noteObject(row, s, t)
	}
	if len(t.Answer) == 0 || t.Grader != "" || t.Tolerance != "" {
		return
	}
	c, truth := &r.truths, t.Answer[0]
	c.all++
	number, whole := wholeNumber(truth)
	isIndex := whole && -1 <= number && number < 10
	if _, ok := parseAssertion(truth); ok && !r.OwnGrader && s.truths == nil && !s.canonical {
		r.warn(row, "the truth %s looks like another tool's assertion, and is compared as plain text; to have it read as one, call the column \"__expected\"", table.Quote(truth))
	}
	if len(r.variables) > 0 && (isIndex && (s.lettered || s.hasOptions()) || r.promptOnly && isPointer(truth) && s.hasUnlabelledOptions()) {
		c.ownPoints.add(row, truth)
	}
	if s.lettered {
		return
	}
	if len(t.Answer) == 1 && !s.canonical && scalar(s.truth) && strings.HasSuffix(s.truth.Name, "s") && strings.ContainsAny(truth, ";|") {
		c.joined.add(row, truth)
	}
	if slices.ContainsFunc(stopMarks, func(mark string) bool { return strings.HasSuffix(truth, mark) && strings.Trim(truth, "#") != "" }) {
		c.stops.add(row, truth)
	}
	shortest := shortestOf(t.Answer)
	if words := countWords(shortest, essayWords); words >= proseWords && isProse(shortest, t.Question) {
		c.prose.add(row, shortest)
		c.essay = c.essay || words == essayWords
	}
	switch {
	case r.promptOnly: // the prompt may say what the letters and numbers stand for
	case !whole && isPointer(truth) && !t.mentions("letter", "字母") && !t.names("A", "B") && !t.names("a", "b") && !t.names("B", "C"):
		c.letters.add(row, truth)
	case whole && (s.bare && s.truthRole.index || isIndex && (s.truthRole.index || s.hasUnusedList())) &&
		!t.mentions("how many", "多少") && !t.names("0", "1") && !t.names("1", "2"):
		c.indexes.add(row, truth)
	case s.bare && !whole && s.truthRole.label && len(t.Answer) == 1 && countWords(truth, proseWords) < proseWords && t.History == nil && row.Get("instruction").Blank():
		c.bareLabels.add(row, truth)
	case s.bare && t.History == nil && row.Get("instruction").Blank() && !strings.ContainsAny(t.Question, "?？"):
		c.bare.add(row, truth)
	case !whole && s.truthRole.label && t.History == nil && r.roleOf(lastName(s.question.Name)).inputs && row.Get("instruction").Blank() &&
		!strings.ContainsAny(t.Question, "?？:：") && !t.mentions(strings.ToLower(truth)):
		c.bare.add(row, truth)
	}
}

// stopMarks end each truth in a file for fine-tuning. A model that was not tuned on it does not write them.
var stopMarks = []string{" END", "\nEND", "###", "</s>", "<|endoftext|>", "<|im_end|>"}

// noteObject warns of a truth that is an object, where a right reply would not be compared with it as one, or would not be one.
func (r *reader) noteObject(row *table.Row, s *shape, t *Task) {
	if !strings.HasPrefix(t.Answer[0], "{") || !row.Get("grader").Blank() {
		return
	}
	asked := len(r.variables) > 0 || r.promptOnly || t.mentions("json")
	members := oneOrMany(unpack(s.truth))[0].Items()
	switch {
	case len(members) == 0:
	case t.Grader == "" && asked && s.truths == nil:
		r.warn(row, "the truth %s is a Python dict, and is compared as plain text; to have it compared field by field, write it as JSON", table.Quote(t.Answer[0]))
	case t.Grader == "json" && !asked && !r.Instructed && !t.mentions("{") && slices.ContainsFunc(members, func(m table.Value) bool { return !t.mentions(strings.ToLower(m.Name)) }):
		r.warn(row, "the truth %s is an object, and the question does not ask for one; ask for it with --schema or in a --prompt file, or name the field that is the truth with --answer-field", table.Quote(t.Answer[0]))
	}
}

func wholeNumber(truth string) (n int, ok bool) {
	if truth == "" || len(truth) > 8 || strings.Trim(truth, "-.0123456789") != "" {
		return 0, false
	}
	n, err := strconv.Atoi(strings.TrimSuffix(truth, ".0"))
	return n, err == nil
}

func (s *shape) hasOptions() bool {
	return s.marked || s.optionParts() != nil || slices.ContainsFunc(s.parts, func(p part) bool { return p.choices })
}

func (s *shape) hasUnlabelledOptions() bool {
	return slices.ContainsFunc(s.parts, func(p part) bool {
		list := p.Unpack()
		return p.choices && list.Kind == table.List && !slices.ContainsFunc(list.Items(), isObject) && len(lettered(strings.Join(list.Texts(), "\n"))) < 2
	})
}

func (s *shape) hasUnusedList() bool {
	return slices.ContainsFunc(s.parts, func(p part) bool {
		return !p.used && !p.describes && !p.explains && len(p.Unpack().Items()) > 1
	})
}

// isProse tells sentences from formulas, and from words that are only copied out of the question.
func isProse(truth, question string) bool {
	if countWords(strings.Join(slices.DeleteFunc(strings.Fields(truth), func(word string) bool {
		return strings.ContainsAny(word, `\^_=`) || len(word) < 2 || !strings.ContainsFunc(word, unicode.IsLetter)
	}), " "), proseWords) < proseWords-2 {
		return false
	}
	question = strings.ToLower(question)
	return slices.ContainsFunc(strings.FieldsFunc(strings.ToLower(truth), isBreak), func(word string) bool { return !strings.Contains(question, word) })
}

func isBreak(r rune) bool { return !unicode.IsLetter(r) && !unicode.IsDigit(r) }

func (t *Task) texts() []string {
	texts := []string{t.Question}
	for _, m := range t.History {
		texts = append(texts, m.Content)
	}
	return texts
}

// mentions reports whether the model is sent any of these phrases.
func (t *Task) mentions(phrases ...string) bool {
	text := strings.ToLower(strings.Join(t.texts(), "\n"))
	return slices.ContainsFunc(phrases, func(phrase string) bool { return strings.Contains(text, phrase) })
}

// names reports whether the model is sent both labels, each as a word of its own.
func (t *Task) names(first, second string) bool {
	words := strings.FieldsFunc(strings.Join(t.texts(), "\n"), func(r rune) bool { return r > unicode.MaxLatin1 || isBreak(r) })
	return slices.Contains(words, first) && slices.Contains(words, second)
}

// listLabels tells the model which labels there are, where the file has only texts and their labels. It comes after
// the ids are made, so that a new label leaves them as they are.
func (r *reader) listLabels() {
	c := &r.truths
	if c.bareLabels.rows == 0 {
		return
	}
	var labels []string
	for i := 0; c.bareLabels.rows == len(r.tasks) && i < len(r.tasks) && len(labels) <= maxLabels; i++ {
		if at, found := slices.BinarySearch(labels, r.tasks[i].Answer[0]); !found {
			labels = slices.Insert(labels, at, r.tasks[i].Answer[0])
		}
	}
	if len(labels) < 2 || len(labels) > maxLabels {
		c.bare = tally{c.bare.rows + c.bareLabels.rows, c.bareLabels.line, c.bareLabels.truth}
		return
	}
	separator := ", "
	if slices.ContainsFunc(labels, func(label string) bool { return strings.Contains(label, ",") }) {
		separator = "; "
	}
	list := strings.Join(labels, separator)
	for i := range r.tasks {
		if t := &r.tasks[i]; t.Chinese() {
			t.Question += "\n\n请从这些标签中选一个：" + list
		} else {
			t.Question += "\n\nAnswer with one of these labels: " + list
		}
	}
	if r.Notify != nil {
		r.Notify(fmt.Sprintf("%s: the rows do not say what to do, so each question lists the file's %s; to word it yourself, use --prompt", r.file, plain.Count(len(labels), "label")))
	}
}

func (r *reader) truthWarnings() (warnings []string) {
	c := r.truths
	add := func(t tally, format string) {
		warnings = append(warnings, fmt.Sprintf("%s:%d: "+format, r.file, t.line, table.Quote(t.truth)))
	}
	most := func(t tally) bool { return 2*t.rows > c.all }
	switch {
	case r.OwnGrader:
	case most(c.letters) && c.all > 1:
		add(c.letters, "truths such as %s look like the letters of options, but the model is shown none; put the options in a column \"choices\", or list them in a --prompt file")
	case most(c.indexes):
		add(c.indexes, "truths such as %s look like indexes, but the model is not told what they stand for; put the options in a column \"choices\", or say it in a --prompt file")
	case most(c.ownPoints) && r.promptOnly:
		add(c.ownPoints, "truths such as %s point at options, and under a prompt they stay as written; the prompt must ask for that number or letter")
	case most(c.ownPoints):
		add(c.ownPoints, "truths such as %s become the letters of their options, so the prompt must ask for the letter or the option's text")
	case most(c.stops):
		add(c.stops, "truths such as %s end in a stop mark for fine-tuning, which a correct reply will not have; remove the marks")
	case 4*c.joined.rows > c.all:
		add(c.joined, `truths such as %s look like several answers, but are read as one; write them as a list: ["first", "second"]`)
	case c.essay || 4*c.prose.rows > c.all:
		add(c.prose, "truths such as %s are prose, which a correct reply will not match word for word; grade them with --judge MODEL, or give short answers")
	}
	if most(c.bare) && warnings == nil && !r.Instructed {
		add(c.bare, "the rows do not say what to do, so a model is unlikely to reply %s; say it with --system, or with --prompt, in a file that also holds: "+strings.ReplaceAll(strings.Join(r.sentVariables(), " "), "%", "%%"))
	}
	return warnings
}

// sentVariables are those with which a prompt would send the columns that make the question.
func (r *reader) sentVariables() (variables []string) {
	for _, name := range r.sent {
		variables = append(variables, braces(name))
	}
	return variables
}
