package main

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"os"
	"slices"
	"strings"

	"worthit/internal/gradercmd"
	"worthit/internal/ledger"
	"worthit/internal/provider"
	"worthit/internal/results"
	"worthit/internal/review"
	"worthit/internal/secret"
	"worthit/tasks"
)

const reportHelp = `Report on a ledger again, with no key and no network unless you give --judge.
Several ledgers must be the shards of one run. A ledger is never changed.

It also reads the logs of promptfoo, Inspect and lm-eval, and any table with the
columns task, arm, and correct or score. Their first arm is the baseline.

Usage: worthit report FILE... [flags]

Examples:
  worthit report run.jsonl --misses
  worthit report run.jsonl --save report.html --save attempts.csv
  worthit report run.jsonl --volume 2M --value 0.50
  worthit report run.jsonl --regrade --tasks fixed.jsonl
  worthit report run.jsonl --judge gpt-5.4 --rubric rubric.txt
  worthit report pr.jsonl --baseline main.jsonl --require not-worse
  worthit report old.eval new.eval
`

func (a *app) report(args []string) error {
	var out output
	var fixed, graderCmd string
	taskOptions := tasks.Options{Notify: a.notify}
	options := &out.review
	fs := newFlagSet()
	fs.shortHelp = reportShortHelp
	out.addFlags(fs)
	fs.add("misses", "", "list each miss with its truth, extracted answer and the end of its reply", parseSwitch(&out.misses))
	fs.add("scorer", "NAME", "in another tool's results, the scorer, metric or filter to go by; in a table, the column", parseNonEmpty(&options.Scorer))
	fs.group = "Grading again"
	fs.add("regrade", "", "grade the stored replies again, and list what changed", parseSwitch(&options.Regrade))
	fs.add("tasks", "FILE", "take corrected truths and graders from FILE", parseNonEmpty(&fixed))
	addTaskFlags(fs, &taskOptions)
	fs.add("grader-cmd", "COMMAND", "grade with your own program; one named in a ledger is never run", parseNonEmpty(&graderCmd))
	fs.add("prefix", "TEXT", "look for this prefix (default the run's)", parseNonEmpty(&options.Prefix))
	fs.add("strict-prefix", "", "a reply without the prefix is no answer (default as in the run)", func(s string) error {
		options.StrictPrefix = new(false)
		return parseSwitch(options.StrictPrefix)(s)
	})
	addReplyFieldFlag(fs, &options.ReplyField)
	var judged laterJudge
	judged.addFlags(fs)
	ledgers, err := a.parse(fs, args, reportHelp)
	out.typed = fs.given
	options.Regrade = options.Regrade || judged.spec.Judge.Model != "" || options.ReplyField != ""
	grading := fixed != "" || graderCmd != "" || options.Prefix != "" || options.StrictPrefix != nil
	switch {
	case err != nil:
		return err
	case len(ledgers) == 0:
		return errors.New("report needs a ledger, or a file of results\nhint: `worthit run` writes ledgers under results/")
	case grading && !options.Regrade && options.Baseline == "":
		return errors.New("--tasks, --grader-cmd and the prefix flags are for grading again\nhint: add --regrade")
	case out.misses && out.format != "text":
		return errors.New("--misses is part of the text report\nhint: --format csv and html have every attempt")
	}
	for _, path := range ledgers {
		if info, err := os.Stat(path); err == nil && !info.Mode().IsRegular() {
			return fmt.Errorf("%s is not a regular file\nhint: for a folder, name the files in it; for a pipe, save it to a file first", path)
		}
	}
	switch imported, err := review.Imported(ledgers...); {
	case err != nil:
		return err
	case imported && (options.Regrade || grading || judged.spec.Rubric != ""):
		return review.ErrKeepsGrades
	case options.Scorer != "" && !imported && !results.IsImport(options.Baseline):
		return errors.New("--scorer chooses among the grades in another tool's results, and a ledger has only one\nhint: --regrade grades its replies again")
	}
	if err := out.check(append([]string{fixed, judged.spec.Rubric}, ledgers...)...); err != nil {
		return err
	}
	if graderCmd != "" || judged.spec.Judge.Model != "" {
		judged.spec.KeyVars = review.KeyVars(append([]string{options.Baseline}, ledgers...)...)
		a.secrets = provider.Secrets(judged.spec.KeyVars...).WithKeysIn(graderCmd)
	}
	judged.spec.GraderCmd, judged.spec.Plan.Prices = graderCmd, options.Prices
	if err := cmp.Or(judged.route(a), out.gradeWith(graderCmd, "", a.secrets)); err != nil {
		return err
	}
	if fixed != "" {
		taskOptions.OwnGrader = graderCmd != "" || judged.settings != nil
		if options.Fixed, err = loadFixed(fixed, review.FirstSettings(ledgers[0]), taskOptions); err != nil {
			return err
		}
	}
	options.Notify, options.Secrets = a.notify, a.secrets
	if judged.settings != nil {
		return a.reportJudged(ledgers, &judged, &out)
	}
	result, err := options.Ledgers(context.Background(), ledgers)
	if err != nil {
		return err
	}
	return a.present(result, &out)
}

// reportJudged has the stored replies judged. The calls go to a journal beside the first ledger, so that none is paid for twice.
func (a *app) reportJudged(ledgers []string, judged *laterJudge, out *output) (err error) {
	journal, err := ledger.OpenJournal(slices.Min(ledgers))
	if err != nil {
		return err
	}
	defer func() { err = cmp.Or(err, journal.Close()) }()
	interrupts := watchInterrupts(a.notify, nil, false)
	defer interrupts.close()
	if err := judged.start(interrupts.stop, journal.Append); err != nil {
		return err
	}
	defer judged.calls.Close()
	out.review.Judging = review.Judging{
		Judge: judged.settings, Ask: judged.calls.Ask,
		Calls: func() []*ledger.Request { return slices.Concat(journal.Earlier, judged.made) },
	}
	result, err := out.review.Ledgers(interrupts.abandon, ledgers)
	if len(judged.made) > 0 {
		a.notify("the judge's calls are kept in " + slices.Min(ledgers) + ledger.JournalSuffix + ", and the same --judge uses them again")
	}
	if err == nil {
		err = a.present(result, out)
	}
	return a.afterJudging(err, judged, interrupts)
}

// afterJudging is the outcome of a command that has spent on a judge.
func (a *app) afterJudging(outcome error, judged *laterJudge, interrupts *interrupts) error {
	if err := judged.calls.Err(); err != nil {
		a.complain(errors.New(strings.Replace(err.Error(), "hint: resume with", "hint: try again with", 1)))
		outcome = statusUntrusted
	}
	if interrupts.happened() {
		return statusInterrupted
	}
	return outcome
}

// gradeWith has stored replies graded by the user's command, if there is one,
// with a minute for each reply.
func (o *output) gradeWith(command, dir string, secrets secret.Set) error {
	if command == "" {
		return nil
	}
	grader, err := gradercmd.New(command, dir, 0, secrets)
	if err == nil {
		o.review.Grader = grader.Grade
	}
	return err
}
