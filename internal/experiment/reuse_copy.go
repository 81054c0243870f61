package experiment

import (
	"cmp"
	"context"
	"slices"
	"sync/atomic"

	"golang.org/x/sync/errgroup"

	"worthit/internal/judge"
	"worthit/internal/ledger"
	"worthit/internal/review"
	"worthit/runner"
	"worthit/tasks"
)

// copyReused writes the attempts that are taken, and leaves the session as if it were resuming a ledger that had them.
// Each is written once, with today's verdict, so a run that is killed here takes only the rest when it is resumed.
func (s *session) copyReused(ctx context.Context) error {
	if s.reuse.total() == 0 {
		return s.reuse.Close()
	}
	err := s.eachReused(ctx, s.interrupted, func(ctx context.Context, key runner.Key, paid review.Paid) error {
		a, err := s.gradeReused(ctx, key, paid, s.plan, s.write)
		if err != nil {
			return err
		}
		return s.write(ledger.Record{Attempt: a})
	})
	if err = cmp.Or(err, s.reuse.Close(), s.closePast()); err != nil {
		return err
	}
	s.sequence = nil
	if err := s.readPast(); err != nil {
		return err
	}
	for i := range s.plan.Arms {
		arm := &s.plan.Arms[i]
		arm.Accepted = arm.Accepted || s.past.Answered(i)
	}
	return nil
}

// eachReused calls use, several at once, for each attempt that is taken, until it is stopped.
func (e *Experiment) eachReused(parent context.Context, stopped func() bool, use func(context.Context, runner.Key, review.Paid) error) error {
	group, ctx := errgroup.WithContext(parent)
	keys := make(chan runner.Key, judge.AtOnce)
	for range judge.AtOnce {
		group.Go(func() error {
			for key := range keys {
				if err := use(ctx, key, e.reuse.paid(key)); err != nil {
					return err
				}
			}
			return nil
		})
	}
	for key := range e.plan.Schedule() {
		if ctx.Err() != nil || stopped() {
			break
		}
		if e.reuse.paid(key).Source != nil {
			select {
			case keys <- key:
			case <-ctx.Done():
			}
		}
	}
	close(keys)
	return cmp.Or(group.Wait(), parent.Err())
}

// gradeReused reads an earlier attempt as this run's, and grades it as plan says. keep gets each verdict
// that the judge gave it before and would be asked for again, under the attempt's new key.
func (e *Experiment) gradeReused(ctx context.Context, key runner.Key, paid review.Paid, plan runner.Plan, keep func(ledger.Record) error) (*runner.Attempt, error) {
	a, was, err := paid.Read(plan.Prices)
	if err != nil {
		return nil, err
	}
	task, oldKey := e.reuse.tasks[e.reuse.index[key.Task]], a.Key
	a.Key = key
	if a.Redacted && !a.Checked && slices.Contains([]runner.Outcome{runner.Correct, runner.Wrong, runner.NoAnswer}, a.Outcome) &&
		!e.gradesAlike(paid.Source.Settings, was, task) {
		a.Outcome = runner.Ungraded // which grading makes an error, to be asked again
	}
	var failed error
	if e.judge != nil {
		judge := *e.judge
		judge.Earlier = func(digestAt func(runner.Key) string) (*ledger.Verdict, error) {
			var call *ledger.Request
			if call, failed = paid.Source.Verdict(digestAt(oldKey), plan.Prices); call == nil {
				return nil, failed
			}
			call.Key, call.Verdict.Of, call.HeldUSD, call.Reused = key, digestAt(key), 0, true
			failed = keep(ledger.Record{Request: call})
			return call.Verdict, failed
		}
		plan.AttemptGrader = judge.Grade
	}
	plan.Grade(ctx, task, a)
	return a, cmp.Or(failed, ctx.Err())
}

// gradesAlike reports whether a verdict that an earlier run gave on a task is the one that it would get today.
func (e *Experiment) gradesAlike(old *ledger.Settings, was, is tasks.Task) bool {
	secrets := e.spec.Secrets()
	now, is := e.Settings.Redacted(secrets), *ledger.Record{Task: &is}.Redacted(secrets).Task
	return slices.Equal(was.Answer, is.Answer) && was.Grader == is.Grader && was.Tolerance == is.Tolerance && was.Rubric == is.Rubric &&
		old.GraderCmd == now.GraderCmd && !now.GraderEdited(old) && old.Judge.Identity() == now.Judge.Identity() &&
		old.StrictPrefix == now.StrictPrefix && old.ReplyField == now.ReplyField
}

// unjudgedReused counts, for each task of all shards, the attempts that are taken and that the judge has yet to see.
// It is for a dry run, whose judge asks nothing.
func (e *Experiment) unjudgedReused(ctx context.Context) ([]atomic.Int32, error) {
	if e.reuse.total() == 0 {
		return nil, nil
	}
	counts := make([]atomic.Int32, len(e.reuse.tasks))
	return counts, e.eachReused(ctx, func() bool { return false }, func(ctx context.Context, key runner.Key, paid review.Paid) error {
		a, err := e.gradeReused(ctx, key, paid, e.plan, func(ledger.Record) error { return nil })
		if err == nil && a.Outcome == runner.Ungraded {
			counts[e.reuse.index[key.Task]].Add(1)
		}
		return err
	})
}
