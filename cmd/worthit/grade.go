package main

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"

	"golang.org/x/sync/errgroup"

	"worthit/grading"
	"worthit/internal/analysis"
	"worthit/internal/judge"
	"worthit/internal/plain"
	"worthit/internal/report"
	"worthit/prices"
	"worthit/runner"
	"worthit/tasks"
)

const gradeHelp = `Grade replies that you already have. Each row of FILE (- for standard input) has
id, reply and answer, and may have question, prefix, grader, tolerance and
rubric. Prints {id, correct, extracted, reason} for each. Where rows carry a
correct label, the agreement with it goes to standard error, and for a judge its
errors in each arm and its tilt between them.

Usage: worthit grade FILE [flags]

Examples:
  echo '{"id":"a","reply":"Answer: 1/4","answer":"0.25"}' | worthit grade -
  worthit grade labelled.csv --judge gpt-5.4 --rubric rubric.txt
`

type graded struct {
	ID            string   `json:"id"`
	Correct       bool     `json:"correct"`
	Extracted     string   `json:"extracted"`
	Reason        string   `json:"reason"`
	NoAnswer      bool     `json:"no_answer"`
	PrefixMissing bool     `json:"prefix_missing"`
	Score         *float64 `json:"score,omitzero"`
	Ungraded      bool     `json:"ungraded,omitzero"` // the judge gave no verdict
}

func (a *app) grade(args []string) error {
	var defaults grading.Case
	var judged laterJudge
	var pricesPath string
	fs := newFlagSet()
	fs.shortHelp = gradeShortHelp
	fs.add("prefix", "TEXT", "the answer prefix of rows that name none", parseNonEmpty(&defaults.Prefix))
	fs.add("strict-prefix", "", "a reply without the prefix is no answer", parseSwitch(&defaults.StrictPrefix))
	addReplyFieldFlag(fs, &defaults.ReplyField)
	judged.addFlags(fs)
	fs.add("prices", "FILE", "your own rates, as CSV or LiteLLM's JSON", parseNonEmpty(&pricesPath)).group = judgeGroup
	files, err := a.parse(fs, args, gradeHelp)
	if err != nil {
		return err
	}
	if len(files) != 1 {
		return errors.New("grade needs one file, or - for standard input")
	}
	if pricesPath != "" {
		judged.spec.Plan.Prices, err = prices.Load(pricesPath)
	}
	if err == nil {
		err = judged.route(a)
	}
	if err != nil {
		return err
	}
	rows, err := readReplies(files[0], defaults, judged.settings != nil, a.notify)
	if err != nil {
		return err
	}
	for i, row := range rows {
		if len(row.Answer) > 0 {
			rows[i].verdict = grading.Grade(row.Case)
		}
	}
	if judged.settings == nil {
		return a.printGrades(rows, nil)
	}
	return a.gradeJudged(rows, &judged, defaults.ReplyField)
}

func (a *app) gradeJudged(rows []replyRow, judged *laterJudge, replyField string) error {
	j := &judge.Judge{Settings: judged.settings, ReplyField: replyField, Secrets: a.secrets, Known: new(judge.Verdicts)}
	if err := j.Check(func(yield func(tasks.Task) bool) {
		_ = slices.ContainsFunc(rows, func(row replyRow) bool { return !yield(row.task) })
	}); err != nil {
		return err
	}
	interrupts := watchInterrupts(a.notify, nil, false)
	defer interrupts.close()
	if err := judged.start(interrupts.stop, nil); err != nil {
		return err
	}
	defer judged.calls.Close()
	j.Ask = judged.calls.Ask
	var group errgroup.Group
	group.SetLimit(judge.AtOnce)
	for i := range rows {
		group.Go(func() error {
			rows[i].judge(interrupts.abandon, j, i+1)
			return nil
		})
	}
	return a.afterJudging(cmp.Or(group.Wait(), a.printGrades(rows, judged)), judged, interrupts)
}

func (r *replyRow) judge(ctx context.Context, j *judge.Judge, number int) {
	if r.StrictPrefix && r.verdict.PrefixMissing {
		return
	}
	attempt := runner.Attempt{Key: runner.Key{Task: r.task.ID, Repeat: number}, Reply: r.Reply, Rounds: make([]runner.ToolRound, 1)}
	for _, call := range r.Calls {
		attempt.Rounds[0].Calls = append(attempt.Rounds[0].Calls, runner.ToolCall{Name: call.Name, Arguments: call.Arguments})
	}
	var err error
	if r.verdict, err = j.Grade(ctx, r.task, &attempt, r.verdict); err != nil {
		r.verdict.Reason, r.ungraded = err.Error(), true
	}
}

// printGrades prints each row's verdict, then how they agree with the labels. judged is nil without a judge.
func (a *app) printGrades(rows []replyRow, judged *laterJudge) error {
	var labelled []analysis.Labelled
	grades, blocks, ungraded := make([]graded, len(rows)), blocksOf(rows), 0
	for i, row := range rows {
		v := row.verdict
		grades[i] = graded{row.task.ID, v.Correct, a.secrets.RedactOutput(v.Extracted), a.secrets.RedactOutput(v.Reason), v.NoAnswer, v.PrefixMissing, nil, row.ungraded}
		if v.Scored {
			grades[i].Score = &v.Score
		}
		if row.ungraded {
			ungraded++
		} else if row.label != nil {
			labelled = append(labelled, analysis.Labelled{Arm: a.secrets.RedactKeys(row.arm), Block: blocks[i], Graded: v.Correct, Label: *row.label})
		}
	}
	err := writeJSONLines(a.stdout, grades)
	a.agreement(labelled)
	if judged == nil {
		return err
	}
	if len(labelled) > 0 {
		err = cmp.Or(err, report.WriteGraderCheck(a.stderr, analysis.CheckGrader(labelled)))
	}
	a.notify(judged.bill())
	if ungraded > 0 {
		a.notify("warning: the judge gave no verdict on " + plain.Count(ungraded, "row") + ", left out of any figure above; each has the reason")
		return cmp.Or[error](err, statusUntrusted)
	}
	return err
}

func (a *app) agreement(rows []analysis.Labelled) {
	var falseAccepts, falseRejects int
	for _, row := range rows {
		switch {
		case row.Graded && !row.Label:
			falseAccepts++
		case row.Label && !row.Graded:
			falseRejects++
		}
	}
	if agreed := len(rows) - falseAccepts - falseRejects; len(rows) > 0 {
		fmt.Fprintf(a.stderr, "agreement: %d of %d (%.1f%%), false accepts: %d, false rejects: %d\n",
			agreed, len(rows), 100*float64(agreed)/float64(len(rows)), falseAccepts, falseRejects)
	}
}
