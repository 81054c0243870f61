// Package review is the only reader of ledgers. It joins shards, prices and
// grades again, compares with a baseline, and makes the summary. It changes no
// file, calls a model only through the judge that it is given, and runs nothing that a ledger names.
package review

import (
	"context"
	"errors"
	"fmt"

	"worthit/internal/analysis"
	"worthit/internal/ledger"
	"worthit/internal/plain"
	"worthit/internal/secret"
	"worthit/prices"
	"worthit/runner"
	"worthit/tasks"
)

// Options say how to make a summary from ledgers.
type Options struct {
	analysis.Question

	Prices   *prices.Table // price the stored requests again; may be nil
	Rules    []analysis.Rule
	Baseline string     // an earlier ledger to compare with
	Secrets  secret.Set // to keep out of the report, with the keys in the variables that a ledger names
	Metric   analysis.Metric
	// MetricGiven says that the user chose Metric. Otherwise a run that went by score still does.
	MetricGiven bool
	Scorer      string // which of the grades in results from elsewhere to go by; "" for their main one

	Regrade      bool
	Fixed        []tasks.Task         // corrected tasks for the regrading
	Grader       runner.AttemptGrader // nil for the built-in graders, or the judge
	Prefix       string               // "" keeps the run's
	StrictPrefix *bool                // nil keeps the run's
	ReplyField   string               // "" keeps the run's
	Judging      Judging

	Notify func(string)
}

// A Result is a summary, with its ledgers still open to read text from. Close it.
type Result struct {
	Summary      *analysis.Summary
	run, earlier *Records
}

// Close releases the ledgers.
func (r *Result) Close() error {
	if r.earlier == nil {
		return r.run.Close()
	}
	return errors.Join(r.run.Close(), r.earlier.Close())
}

// Task reads a task of the summary.
func (r *Result) Task(ref analysis.Ref) (tasks.Task, error) {
	task, err := r.run.task(ref)
	task.Files = locate(task.Files, r.run.Run.Parts[ref.Part])
	return *ledger.Record{Task: &task}.Redacted(r.run.secrets).Task, err
}

// Attempt reads an attempt of the summary, as it is now graded and priced.
func (r *Result) Attempt(ref analysis.Ref) (*runner.Attempt, error) {
	records := r.run
	if own := int32(len(r.run.Run.Parts)); ref.Part >= own {
		records, ref.Part = r.earlier, ref.Part-own
	}
	a, err := records.attempt(ref)
	if err != nil {
		return nil, err
	}
	return ledger.Record{Attempt: a}.Redacted(records.secrets).Attempt, nil
}

func (o Options) analysis() analysis.Options {
	return analysis.Options{Question: o.Question, Rules: o.Rules, Metric: o.Metric}
}

// MetricFor is what the run with these settings is to go by.
func (o Options) MetricFor(s *ledger.Settings) analysis.Metric {
	if s.ByScore && !o.MetricGiven {
		return analysis.Score
	}
	return o.Metric
}

// Check finds, before a run of these arms spends anything, what would keep it
// from being reviewed.
func (o Options) Check(arms []ledger.Arm) error {
	if o.Baseline == "" {
		return o.analysis().Check(arms, nil)
	}
	earlier, err := Options{}.load([]string{o.Baseline})
	if err != nil {
		return fmt.Errorf("--baseline: %w", err)
	}
	return errors.Join(o.analysis().Check(arms, earlier.Run.Settings().Arms), earlier.Close())
}

// Ledgers summarises one ledger, the shards of one run, or files of results from elsewhere.
func (o Options) Ledgers(ctx context.Context, paths []string) (*Result, error) {
	return o.summarise(ctx, paths, o.analysis(), o.Regrade || o.Baseline != "")
}

// Run summarises what a run has just written, which today's grader has graded.
func (o Options) Run(ctx context.Context, path string, pilot bool) (*Result, error) {
	options := o.analysis()
	if options.ShardOnly = true; pilot {
		o.Baseline, options = "", analysis.Options{Pilot: true}
	}
	return o.summarise(ctx, []string{path}, options, false)
}

// Sequence starts the early stop of the run whose ledger is at path, on the
// comparisons and gates that [Options.Run] will report.
func (o Options) Sequence(ctx context.Context, path string) (sequence *analysis.Sequence, err error) {
	err = o.withBaseline(ctx, path, func(both *Result) (err error) {
		var earlier *analysis.Run
		if both.earlier != nil {
			earlier = &both.earlier.Run
		}
		sequence, err = analysis.NewSequence(&both.run.Run, earlier, o.Rules)
		return err
	})
	return sequence, err
}

// JudgeBaseline asks for the verdicts that comparing the run at path with its baseline will need.
func (o Options) JudgeBaseline(ctx context.Context, path string) error {
	if o.Baseline == "" {
		return nil
	}
	return o.withBaseline(ctx, path, func(*Result) error { return nil })
}

// withBaseline gives use the run at path, and its baseline, if there is one, graded as the run is.
func (o Options) withBaseline(ctx context.Context, path string, use func(*Result) error) (err error) {
	o.Judging = o.Judging.started()
	quiet := Options{Secrets: o.Secrets, Judging: o.Judging}
	run, err := quiet.load([]string{path})
	if err != nil {
		return err
	}
	both := &Result{run: run}
	defer func() { err = errors.Join(err, both.Close()) }()
	if o.Baseline != "" {
		if both.earlier, err = quiet.load([]string{o.Baseline}); err != nil {
			return fmt.Errorf("--baseline: %w", err)
		}
		if err := o.gradeEarlier(ctx, both); err != nil {
			return err
		}
	}
	return use(both)
}

func (o Options) summarise(ctx context.Context, paths []string, options analysis.Options, regrade bool) (_ *Result, err error) {
	var ignore []string
	if regrade {
		ignore = []string{graderKey, ledger.JudgeKey}
	}
	o.Judging = o.Judging.started()
	run, err := o.load(paths, ignore...)
	if err != nil {
		return nil, err
	}
	result := &Result{run: run}
	defer func() {
		if err != nil {
			err = errors.Join(err, result.Close())
		}
	}()
	var earlierArms []ledger.Arm
	if o.Baseline != "" {
		if result.earlier, err = o.load([]string{o.Baseline}); err != nil {
			return nil, fmt.Errorf("--baseline: %w", err)
		}
		if err := run.checkBaseline(result.earlier); err != nil {
			return nil, err
		}
		earlierArms = result.earlier.Run.Settings().Arms
	}
	options.Question = run.Run.Recall(options.Question, o.Baseline == "")
	if !options.Pilot {
		options.Metric = o.MetricFor(run.Run.Settings())
	}
	if err := options.Check(run.Run.Settings().Arms, earlierArms); err != nil {
		return nil, err
	}
	var changes []analysis.Change
	if regrade && run.imported == nil {
		if err := o.applyFixes(run, o.Notify); err != nil {
			return nil, err
		}
		if err := o.settleGrading(run); err != nil {
			return nil, err
		}
		if changes, err = o.regrade(ctx, run, run.Run.Settings(), func(*analysis.Row) bool { return true }); err != nil {
			return nil, err
		}
	}
	if result.earlier != nil {
		if err := o.gradeEarlier(ctx, result); err != nil {
			return nil, err
		}
	}
	o.Judging.addSpend(run)
	if result.earlier == nil {
		result.Summary = analysis.Summarise(&run.Run, options)
	} else if result.Summary, err = analysis.Against(&run.Run, &result.earlier.Run, options); err != nil {
		return nil, err
	}
	if kept := run.kept.Load(); o.Regrade && kept > 0 {
		o.Notify("the stored verdict stays for " + plain.Count(int(kept), "attempt") + " whose answer or truth held a key, since that was redacted")
	}
	if o.Regrade {
		result.Summary.Regrade = &analysis.Regrade{Changes: changes}
	}
	return result, nil
}
