package experiment

import (
	"context"
	"errors"
	"fmt"
	"io"
	"slices"
	"time"

	"worthit/internal/analysis"
	"worthit/internal/gradercmd"
	"worthit/internal/ledger"
	"worthit/internal/plain"
	"worthit/internal/review"
	"worthit/runner"
)

// openPast reads the ledger that is to be resumed, under its lock.
func (e *Experiment) openPast() (err error) {
	if e.spec.Resume && e.Out == "" {
		return errors.New("--resume needs the ledger to carry on from\nhint: add --out FILE")
	}
	if !e.spec.Resume || !exists(e.Out) {
		return nil
	}
	if !e.spec.DryRun {
		if e.writer, err = e.acquire(e.Out, true); err != nil {
			return err
		}
	}
	return e.readPast()
}

func (e *Experiment) readPast() error {
	past, torn, err := review.Open(e.Out, e.spec.Plan.Prices, e.verdicts)
	if err != nil {
		return err
	}
	e.closers, e.torn = append(e.closers, past), torn
	if past.Run.Settings() != nil {
		e.past = past
	}
	return nil
}

// closePast lets go of what was read of the ledger, before it is read again.
func (e *Experiment) closePast() error {
	past := e.past
	if past == nil {
		return nil
	}
	e.past, e.closers = nil, slices.DeleteFunc(e.closers, func(c io.Closer) bool { return c == io.Closer(past) })
	return past.Close()
}

// stored is the settings of the ledger being resumed, or none.
func (e *Experiment) stored() ledger.Settings {
	if e.past == nil {
		return ledger.Settings{}
	}
	return *e.past.Run.Settings()
}

// began is a time by which the run that is being resumed had begun. Its start is stored in whole seconds.
func (e *Experiment) began() time.Time { return e.stored().Started.Add(time.Second) }

// keepCap takes the spend cap from the ledger when the user gives none.
func (e *Experiment) keepCap() error {
	switch stored := e.stored(); {
	case e.spec.MaxCost > 0:
	case stored.MaxCostUSD > 0:
		e.spec.MaxCost, e.Settings.MaxCostUSD, e.Settings.Capped = stored.MaxCostUSD, stored.MaxCostUSD, true
		e.spec.Notify("keeping the ledger's --max-cost of " + plain.USD(stored.MaxCostUSD) + "; give another to change it")
	case stored.Capped:
		e.spec.Notify("warning: this run began under a --max-cost that its ledger does not hold, and goes on with no cap; give --max-cost to keep one")
	}
	return nil
}

// checkResume refuses to add to a ledger attempts that would not be like its own.
func (e *Experiment) checkResume() error {
	if e.past == nil {
		return nil
	}
	old, now, part := e.stored(), &e.Settings, e.past.Run.Parts[0]
	secrets := e.spec.Secrets()
	newer := e.resumeWorkspace()
	differs := append(ledger.Differences(old.Redacted(secrets), now.Redacted(secrets)), newer...)
	if old.Digest != now.Digest {
		differs[0] += e.firstChangedTask()
	}
	if old.Seed != now.Seed {
		differs = append(differs, fmt.Sprintf("--seed was %d, and is now %d", old.Seed, now.Seed))
	}
	if old.Shard != now.Shard {
		differs = append(differs, fmt.Sprintf("--shard was %v, and is now %v", old.Shard, now.Shard))
	}
	if old.Repeats > now.Repeats || old.Repeats < now.Repeats && e.past.Run.StoppedAt() > 0 {
		differs = append(differs, fmt.Sprintf("--repeats was %d, and is now %d", old.Repeats, now.Repeats))
	}
	if e.needsPilot() && old.Ceiling == 0 {
		differs = append(differs, "--ceiling was unset, and is now auto")
	}
	if len(differs) > 0 {
		return &OtherExperiment{Ledger: e.Out, Differs: differs}
	}
	for _, t := range e.plan.Tasks {
		if stored := e.past.Run.Task(t.ID); stored != nil && !stored.SameGroup(t) {
			e.spec.Notify("the ledger keeps the groups that its run began with; report --regrade --tasks FILE applies those of the file")
			break
		}
	}
	for i, arm := range now.Arms {
		if was := old.Arms[i].BaseURL; was != arm.BaseURL {
			e.spec.Notify(fmt.Sprintf("arm %s began at %s and goes on at %s", arm.Name, was, arm.BaseURL))
		} else if old.Arms[i].Stream == arm.Stream {
			e.plan.Arms[i].Accepted = e.past.Answered(i)
		}
	}
	seen := old.SeenAt(part.Finished)
	now.Started, now.Extended = old.Started, old.Extended || seen > 0 && now.Repeats > seen && now.Repeats > old.Repeats
	return nil
}

func (e *Experiment) firstChangedTask() string {
	run := &e.past.Run
	for _, t := range e.plan.Tasks {
		if old := run.Task(t.ID); old == nil {
			return fmt.Sprintf("; the ledger has no task %q", t.ID)
		} else if old.Fingerprint() != analysis.FingerprintOf(t) {
			return fmt.Sprintf("; task %q has another question, file or truth (report --regrade --tasks applies a corrected truth)", t.ID)
		}
	}
	return ""
}

// pending reports whether an attempt has yet to be paid for: it never ran, or
// it ended in an error that says nothing of the model, and no earlier ledger has one to take.
func (e *Experiment) pending(key runner.Key) bool {
	if e.reuse.paid(key).Source != nil {
		return false
	}
	if e.past == nil {
		return true
	}
	row := e.past.Run.Row(key)
	return !row.Ran() || row.PlumbingError()
}

// failedBefore reports whether the ledger holds an error for the attempt.
func (e *Experiment) failedBefore(key runner.Key) bool {
	if e.past == nil {
		return false
	}
	row := e.past.Run.Row(key)
	return row.Outcome() == runner.Error
}

// mend brings a ledger that was cut at any point to whole lines, and to the
// verdicts of today's grader. It reports whether it graded anything.
func (e *Experiment) mend(ctx context.Context) (graded bool, err error) {
	aside, err := e.writer.Repair(e.torn)
	if aside != "" {
		e.spec.Notify(fmt.Sprintf("%s:%d: the last line is torn, and has been set aside in %s", e.Out, e.torn.Line, aside))
	}
	if err != nil || e.past == nil {
		return false, err
	}
	// If the grader has changed, or a change of it was cut short, every reply is
	// graded again, so that no ledger mixes two graders.
	secrets, old := e.spec.Secrets(), e.stored()
	all := secrets.RedactKeys(old.GraderCmd) != secrets.RedactKeys(e.spec.GraderCmd) || e.past.Run.Parts[0].Regrading
	if !all && e.Settings.GraderEdited(&old) {
		all = true
		e.spec.Notify("the grader's script has changed, so every stored reply is graded again")
	}
	plan := e.plan
	if plan.AttemptGrader != nil {
		if e.revised, err = e.past.Revise(plan.Tasks, secrets); err != nil {
			return false, err
		}
	}
	if e.spec.GraderCmd != "" {
		// A short --timeout may be why the grader failed, and cannot be changed.
		grader, err := gradercmd.New(e.spec.GraderCmd, e.spec.GraderDir, 0, secrets)
		if err != nil {
			return false, err
		}
		plan.AttemptGrader = grader.Grade
	}
	if otherJudge := old.Judge.Identity() != e.Settings.Redacted(secrets).Judge.Identity(); otherJudge {
		all = true
		e.spec.Notify("the judge or its rubric has changed, so every stored reply is graded again")
	} else if !all && len(e.revised) > 0 {
		all = true
		e.spec.Notify(fmt.Sprintf("the rubric or the columns of %s are not those in the ledger, so the stored replies are graded again", plain.Count(len(e.revised), "task")))
	}
	graded = all
	// Another build, or other labels, may grade otherwise, and a judge may have been changed in a resume that was killed.
	// That costs nothing to find out, since a judge's verdicts are stored.
	all = all || e.judge != nil || e.spec.GraderCmd == "" && (old.Version != e.Settings.Version || !slices.Equal(old.Labels, e.Settings.Labels))
	due := func(row *analysis.Row) bool { return all || row.Outcome() == runner.Ungraded }
	err = e.past.Grade(ctx, &plan, due, func(_ analysis.Ref, _ runner.Outcome, a *runner.Attempt) error {
		graded = true
		return e.writer.Append(ledger.Record{Attempt: a})
	})
	return graded, err
}

// writeOpening writes the settings, and the tasks that the ledger lacks. It
// follows mend: settings that name a grader promise that it has seen every reply.
func (e *Experiment) writeOpening() error {
	settings := e.Settings
	settings.Revised = len(e.revised)
	records := []ledger.Record{{Settings: &settings}}
	for i := range e.revised {
		records = append(records, ledger.Record{Task: &e.revised[i]})
	}
	e.revised = nil
	for i, t := range e.plan.Tasks {
		if e.past == nil || e.past.Run.Task(t.ID) == nil {
			records = append(records, ledger.Record{Task: &e.plan.Tasks[i]})
		}
		if len(records) >= 100 || i == len(e.plan.Tasks)-1 { // the writer keeps a buffer of that size
			if err := e.writer.Append(records...); err != nil {
				return err
			}
			records = records[:0]
		}
	}
	return nil
}
