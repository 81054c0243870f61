package main

import (
	"errors"
	"fmt"

	"worthit/grading"
	"worthit/internal/table"
)

const gradeHelp = `Grade replies that you already have. Each row of FILE (- for standard input) has
id, reply and answer, and may have question, prefix, grader and tolerance.
Prints {id, correct, extracted, reason} for each. Where rows carry a correct
label, the agreement with it goes to standard error.

Usage: worthit grade FILE [flags]

Example:
  echo '{"id":"a","reply":"Answer: 1/4","answer":"0.25"}' | worthit grade -
`

type graded struct {
	ID            string `json:"id"`
	Correct       bool   `json:"correct"`
	Extracted     string `json:"extracted"`
	Reason        string `json:"reason"`
	NoAnswer      bool   `json:"no_answer"`
	PrefixMissing bool   `json:"prefix_missing"`

	label *bool // which the grader never sees
}

func (a *app) grade(args []string) error {
	var defaults grading.Case
	fs := newFlagSet()
	fs.add("prefix", "TEXT", "the answer prefix of rows that name none", parseNonEmpty(&defaults.Prefix))
	fs.add("strict-prefix", "", "a reply without the prefix is no answer", parseSwitch(&defaults.StrictPrefix))
	files, err := fs.parse(args, a.stdout, gradeHelp)
	if err != nil {
		return err
	}
	if len(files) != 1 {
		return errors.New("grade needs one file, or - for standard input")
	}
	var rows []graded
	options := table.Options{Need: [][]string{{"reply"}, {"answer"}}, Hint: "each row needs a reply and an answer", Notify: a.notify}
	err = table.ReadFile(files[0], options, func(row *table.Row) error {
		g, err := gradeRow(row, defaults)
		rows = append(rows, g)
		return err
	})
	if err != nil {
		return err
	}
	defer a.agreement(rows)
	return writeJSONLines(a.stdout, rows)
}

func gradeRow(row *table.Row, c grading.Case) (graded, error) {
	reply := row.Get("reply")
	if reply.Kind == table.Missing {
		return graded{}, errors.New("the row has no reply")
	}
	c.Reply, c.Question, c.Answer = reply.Text(), row.Get("question").Text(), row.Get("answer").Texts()
	c.Grader, c.Tolerance = row.Get("grader").Text(), row.Get("tolerance").Text()
	if prefix := row.Get("prefix"); !prefix.Blank() {
		c.Prefix = prefix.Text()
	}
	if len(c.Answer) == 0 {
		return graded{}, errors.New("the row has no answer")
	}
	if err := grading.Check(c); err != nil {
		return graded{}, err
	}
	v := grading.Grade(c)
	g := graded{row.Get("id").Text(), v.Correct, v.Extracted, v.Reason, v.NoAnswer, v.PrefixMissing, nil}
	if g.ID == "" {
		g.ID = fmt.Sprint(row.Number)
	}
	if label := row.Get("correct"); !label.Blank() {
		correct, err := label.Bool()
		g.label = &correct
		return g, err
	}
	return g, nil
}

func (a *app) agreement(rows []graded) {
	var labelled, falseAccepts, falseRejects int
	for _, g := range rows {
		if g.label == nil {
			continue
		}
		labelled++
		if g.Correct && !*g.label {
			falseAccepts++
		} else if !g.Correct && *g.label {
			falseRejects++
		}
	}
	if agreed := labelled - falseAccepts - falseRejects; labelled > 0 {
		fmt.Fprintf(a.stderr, "agreement: %d of %d (%.1f%%), false accepts: %d, false rejects: %d\n",
			agreed, labelled, 100*float64(agreed)/float64(labelled), falseAccepts, falseRejects)
	}
}
