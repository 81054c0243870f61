package tasks

import (
	"fmt"
	"slices"
	"strconv"
	"strings"

	"worthit/internal/table"
)

// The ways in which a truth can name an option.
const (
	byLabel = iota
	byText
	byIndexFrom0
	byIndexFrom1
	ways
)

// A reading holds, for each way, the option that a truth names in that way, or -1.
type reading [ways]int

func noReadings() reading { return reading{-1, -1, -1, -1} }

// A pick is the truth of one multiple-choice task, before it is known how the file names options.
type pick struct {
	task, line int
	truths     []reading
}

// readings finds the options that a truth could name. A quoted truth that is an option's text is not an index.
func readings(truth string, options []option, quoted bool) reading {
	found := noReadings()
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
	var unfit [ways]bool
	for _, p := range r.picks {
		for _, truth := range p.truths {
			for way, option := range truth {
				unfit[way] = unfit[way] || option < 0
			}
		}
	}
	if !slices.Contains(unfit[:], false) {
		unfit = [ways]bool{} // the file mixes ways, so each row is resolved alone
	}

	for _, p := range r.picks {
		t := &r.tasks[p.task]
		for i, truth := range p.truths {
			chosen, ok := truth.only(unfit)
			if !ok {
				return fmt.Errorf("%s:%d: the answer %s is ambiguous, and no other row settles it: it could be %s\nhint: give the option's letter",
					r.name, p.line, table.Quote(t.Answer[i]), truth.describe(unfit))
			}
			t.Answer[i] = letters[chosen : chosen+1] // the grader finds its text in the question
		}
	}
	return nil
}

// only returns the option on which all the fitting ways agree.
func (r reading) only(unfit [ways]bool) (option int, ok bool) {
	option = -1
	for way, o := range r {
		if o < 0 || unfit[way] {
			continue
		}
		if option >= 0 && o != option {
			return 0, false
		}
		option = o
	}
	return option, option >= 0
}

func (r reading) describe(unfit [ways]bool) string {
	var parts []string
	for way, how := range [ways]string{"by its letter", "by its text", "counting from 0", "counting from 1"} {
		if r[way] >= 0 && !unfit[way] {
			parts = append(parts, fmt.Sprintf("option %c (%s)", letters[r[way]], how))
		}
	}
	return strings.Join(parts, " or ")
}
