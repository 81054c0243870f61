package review

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"

	"github.com/go-json-experiment/json/jsontext"

	"worthit/internal/analysis"
	"worthit/internal/judge"
	"worthit/internal/ledger"
	"worthit/internal/plain"
	"worthit/internal/secret"
	"worthit/runner"
	"worthit/tasks"
)

// settleGrading puts into the run's settings, in memory, how it is now graded.
func (o Options) settleGrading(r *Records) (err error) {
	s := r.Run.Settings()
	s.ReplyField = cmp.Or(o.ReplyField, s.ReplyField)
	if s.Judge, err = o.Judging.settings(s); err != nil {
		return err
	}
	if s.Check != "" && (o.Grader != nil || s.Judge != nil || s.ReplyField != "") {
		return errors.New("this run was graded by --check, in folders that are gone, so no other grader can be applied\nhint: start a new run with that grader")
	}
	if o.Grader != nil {
		s.Judge = nil
	}
	plan := planOf(s)
	plan.Prose = judge.Prose(s.Judge)
	switch {
	case s.Judge != nil && s.Judge.Rubric != "": // a pass then says nothing of the label
		s.Labels = nil
	case o.Fixed != nil:
		s.Labels = plan.FindLabels(slices.Values(o.Fixed))
	case s.Labels == nil: // as in a ledger from before they were stored
		s.Labels = plan.FindLabels(r.allTasks)
	}
	if s.Judge != nil {
		if err := (&judge.Judge{Settings: s.Judge}).Check(r.allTasks); err != nil {
			return err
		}
	}
	for _, part := range r.Run.Parts {
		part.Settings.ReplyField, part.Settings.Judge, part.Settings.Labels = s.ReplyField, s.Judge, s.Labels
	}
	return nil
}

// allTasks yields the stored tasks, up to one that cannot be read, which grading then reports.
func (r *Records) allTasks(yield func(tasks.Task) bool) {
	for _, stored := range r.Run.Tasks {
		if task, err := r.task(stored.Ref); err != nil || !yield(task) {
			return
		}
	}
}

// planOf is as much of a run's plan as says what its arms were asked for.
func planOf(s *ledger.Settings) runner.Plan {
	plan := runner.Plan{Prefix: s.Prefix, ReplyField: s.ReplyField}
	for _, arm := range s.Arms {
		plan.Arms = append(plan.Arms, arm.Arm)
	}
	return plan
}

// Prose is a [runner.Plan.Prose] for these records under today's judge, which may be nil.
// A stored task is asked as it always was, whatever rubric it has now.
func (r *Records) Prose(today *ledger.Judge) func(tasks.Task) bool {
	fresh := judge.Prose(today)
	return func(t tasks.Task) bool {
		if r.Run.Task(t.ID) == nil {
			return fresh(t)
		}
		return len(t.Answer) == 0 || r.prose[t.ID]
	}
}

// gradeEarlier grades the earlier replies by today's tasks and grader.
func (o Options) gradeEarlier(ctx context.Context, r *Result) error {
	if r.run.imported != nil || r.earlier.imported != nil { // each keeps its own grades
		return nil
	}
	// A label that was wrong in both runs must still match once it is put right.
	if err := o.applyFixes(r.earlier, func(string) {}); err != nil {
		return err
	}
	if err := pairByColumns(r.run, r.earlier); err != nil {
		return err
	}
	matched := map[*analysis.Row]bool{}
	for today, old := range analysis.MatchTasks(&r.run.Run, &r.earlier.Run) {
		task, err := r.run.task(today.Ref)
		if err != nil {
			return err
		}
		r.earlier.correct(old, task)
		for i := range old.Rows {
			matched[&old.Rows[i]] = true
		}
	}
	o.Prefix = "" // each run is read for the prefix, or the field, that it asked for
	if r.earlier.askedField != r.run.askedField {
		o.ReplyField = ""
	}
	_, err := o.regrade(ctx, r.earlier, r.run.Run.Settings(), func(row *analysis.Row) bool { return matched[row] })
	return err
}

// regrade grades again the stored replies that are due, as strictly as today's run was.
func (o Options) regrade(ctx context.Context, r *Records, today *ledger.Settings, due func(*analysis.Row) bool) ([]analysis.Change, error) {
	plan := planOf(r.Run.Settings())
	plan.Prefix, plan.StrictPrefix, plan.Labels, plan.AttemptGrader = cmp.Or(o.Prefix, plan.Prefix), today.StrictPrefix, today.Labels, o.Grader
	plan.ReplyField, plan.Prose = cmp.Or(o.ReplyField, plan.ReplyField), r.Prose(today.Judge)
	if today.Judge != nil {
		j := &judge.Judge{Settings: today.Judge, ReplyField: plan.ReplyField, Secrets: r.secrets, Known: o.Judging.Known, Ask: o.Judging.Ask}
		plan.AttemptGrader = j.Grade
	}
	if o.StrictPrefix != nil {
		plan.StrictPrefix = *o.StrictPrefix
	}
	if plan.AttemptGrader == nil && today.GraderCmd != "" {
		return nil, errors.New("this run was graded by a command, and nothing that a ledger names is ever run\nhint: give the command again with --grader-cmd")
	}
	verdicts := map[analysis.Ref]verdict{}
	var changes []analysis.Change
	err := r.Grade(ctx, &plan, due, func(ref analysis.Ref, was runner.Outcome, a *runner.Attempt) error {
		verdicts[ref] = verdictOf(a)
		if a.Outcome != was {
			changes = append(changes, analysis.Change{Task: a.Task, Repeat: a.Repeat, Arm: a.Arm, From: was, To: a.Outcome})
		}
		return nil
	})
	r.verdicts = verdicts
	for _, part := range r.Run.Parts {
		part.Regrading = false // one grader has now seen all that is compared
	}
	slices.SortFunc(changes, func(a, b analysis.Change) int {
		return cmp.Or(cmp.Compare(a.Task, b.Task), cmp.Compare(a.Arm, b.Arm), cmp.Compare(a.Repeat, b.Repeat))
	})
	return changes, err
}

// applyFixes gives each stored task the truth, grader, tags and group of the fixed one
// with its question. An id alone is no match: the replies answer the question.
func (o Options) applyFixes(r *Records, notify func(string)) error {
	if o.Fixed == nil {
		return nil
	}
	question := func(t tasks.Task) analysis.Fingerprint {
		return analysis.FingerprintOf(tasks.Task{Question: t.Question, History: t.History, Files: t.Files, Tools: t.Tools})
	}
	byQuestion := map[analysis.Fingerprint][]tasks.Task{}
	for _, t := range o.Fixed {
		byQuestion[question(t)] = append(byQuestion[question(t)], t)
	}
	var unmatched []string
	for _, stored := range r.Run.Tasks {
		old, err := r.task(stored.Ref)
		if err != nil {
			return err
		}
		same := byQuestion[question(old)]
		if len(same) > 1 {
			same = slices.DeleteFunc(slices.Clone(same), func(t tasks.Task) bool { return t.ID != old.ID })
		}
		if len(same) != 1 {
			unmatched = append(unmatched, stored.ID)
			continue
		}
		fixed := same[0]
		fixed.ID, fixed.Dir = old.ID, old.Dir
		r.correct(stored, fixed)
	}
	if len(unmatched) > 0 {
		notify(fmt.Sprintf("--tasks does not have the question of %s, so the stored truth stays for: %s",
			plain.Count(len(unmatched), "task"), plain.Clip(plain.List(unmatched), 200)))
	}
	return nil
}

// Revise takes over the rubric and the columns of today's tasks, which a grader may
// read and the digest of the tasks leaves out. It returns the stored tasks that this changes.
func (r *Records) Revise(today []tasks.Task, secrets secret.Set) (revised []tasks.Task, err error) {
	for _, t := range today {
		stored := r.Run.Task(t.ID)
		if stored == nil {
			continue
		}
		old, err := r.task(stored.Ref)
		if err != nil {
			return nil, err
		}
		now := ledger.Record{Task: &t}.Redacted(secrets).Task
		if old.Rubric != now.Rubric || !sameColumns(old.Columns, now.Columns) {
			old.Rubric, old.Columns = t.Rubric, t.Columns
			r.correct(stored, old)
			revised = append(revised, old)
		}
	}
	return revised, nil
}

// sameColumns leaves aside how their JSON is spaced and escaped, which the ledger changes.
func sameColumns(a, b tasks.Columns) bool {
	return slices.EqualFunc(a, b, func(a, b tasks.Column) bool {
		if a == b || a.Name != b.Name || !a.JSON || !b.JSON {
			return a == b
		}
		x, y := jsontext.Value(a.Text), jsontext.Value(b.Text)
		return x.Format() == nil && y.Format() == nil && string(x) == string(y)
	})
}
