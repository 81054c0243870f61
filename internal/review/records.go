package review

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"reflect"
	"slices"
	"sync"
	"sync/atomic"

	"golang.org/x/sync/errgroup"

	"worthit/internal/analysis"
	"worthit/internal/judge"
	"worthit/internal/ledger"
	"worthit/internal/results"
	"worthit/internal/secret"
	"worthit/prices"
	"worthit/runner"
	"worthit/tasks"
)

// Records are the ledgers of one run: their figures in memory, and their text
// still on disk. Regrading and repricing change the view, never the files.
type Records struct {
	Run analysis.Run

	readers    []*ledger.Reader
	imported   *results.Set                // in place of the readers, for results from elsewhere
	shards     Shards                      // those read to their end
	ignore     []string                    // the keys of the settings in which they may differ
	secrets    secret.Set                  // kept out of the figures, and out of the text that a report shows
	rates      *prices.Table               // win over the stored costs; may be nil
	tasks      map[analysis.Ref]tasks.Task // those that were corrected
	verdicts   map[analysis.Ref]verdict    // those that regrading changed
	known      *judge.Verdicts             // takes those of the ledgers; may be nil
	prose      map[string]bool             // the tasks that have an answer, and began under a rubric
	askedField string                      // the run's own --reply-field
	kept       atomic.Int64                // the redacted attempts that regrading had to leave as they were
}

// A verdict is all that grading sets in an attempt.
type verdict struct {
	outcome                  runner.Outcome
	extracted, reason, label string
	prefixMissing, badScore  bool
	score                    *float64
	fields                   map[string]bool
}

func verdictOf(a *runner.Attempt) verdict {
	return verdict{a.Outcome, a.Extracted, a.Reason, a.Label, a.PrefixMissing, a.BadScore, a.Score, a.Fields}
}

func (v *verdict) applyTo(a *runner.Attempt) {
	a.Outcome, a.Extracted, a.Reason, a.Label = v.outcome, v.extracted, v.reason, v.label
	a.PrefixMissing, a.BadScore, a.Score, a.Fields = v.prefixMissing, v.badScore, v.score, v.fields
}

// Open reads a ledger that may have been cut at any byte, as a run that resumes
// it must. It has no settings if its first line is not whole. Its judge's verdicts are added to known, unless that is nil.
func Open(path string, rates *prices.Table, known *judge.Verdicts) (*Records, *ledger.Torn, error) {
	r := &Records{rates: rates, known: known, tasks: map[analysis.Ref]tasks.Task{}, prose: map[string]bool{}}
	l, err := r.read(path)
	if err != nil {
		return nil, nil, errors.Join(err, r.Close())
	}
	return r, l.Torn, nil
}

// load reads one ledger, or the shards of one run, whose settings with a key in ignore may differ.
func (o Options) load(paths []string, ignore ...string) (*Records, error) {
	if imported, err := Imported(paths...); err != nil {
		return nil, err
	} else if imported {
		return o.loadImported(paths)
	}
	r := &Records{rates: o.Prices, secrets: o.Secrets, ignore: ignore, known: o.Judging.Known, tasks: map[analysis.Ref]tasks.Task{}, prose: map[string]bool{}}
	for _, path := range paths {
		l, err := r.read(path)
		if err == nil && l.Settings == nil {
			err = fmt.Errorf("%s holds no run: it ends before its first line does", path)
		}
		if err == nil {
			err = r.shards.checkLatest(l, ignore...)
		}
		if err != nil {
			return nil, errors.Join(err, r.Close())
		}
		if first := r.shards[0]; ledger.OtherWorkspace(first.Settings, l.Settings) && o.Notify != nil {
			o.Notify(fmt.Sprintf("%s began on other files in --workspace than %s, perhaps because the run's own commands write there", path, first.Path))
		}
		if l.Torn != nil && o.Notify != nil {
			o.Notify(fmt.Sprintf("%s:%d: the last line is torn, and is set aside", path, l.Torn.Line))
		}
	}
	return r, nil
}

func (r *Records) read(path string) (*ledger.Outline, error) {
	reader, err := ledger.Open(path)
	if err != nil {
		return nil, err
	}
	r.readers = append(r.readers, reader)
	r.Run.Begin(path)
	if r.known != nil {
		for _, call := range ledger.ReadJournal(path) {
			r.known.Add(call.Verdict)
		}
	}
	pilotKilled, revised, isProse := false, 0, judge.Prose(nil)
	err = reader.Scan(func(record ledger.Record) error {
		if s := record.Settings; s != nil {
			if err := r.shards.checkShard(s, r.ignore...); err != nil {
				return err
			}
			r.secrets = r.secrets.WithEnvironment(keyVarsOf(s))
			pilotKilled = pilotKilled || s.Pilot != nil && s.Pilot.Killed
			revised, isProse, r.askedField = s.Revised, judge.Prose(s.Judge), s.ReplyField
		}
		if q := record.Request; q != nil && r.known != nil {
			r.known.Add(q.Verdict)
		}
		if t := record.Task; t != nil && revised > 0 && r.Run.Task(t.ID) != nil {
			ref := &r.Run.Task(t.ID).Ref
			ref.Offset, ref.Size, ref.Part, revised = record.Span.Offset, record.Span.Size, int32(len(r.readers)-1), revised-1
			return nil
		}
		if t := record.Task; t != nil && len(t.Answer) > 0 && isProse(*t) {
			r.prose[t.ID] = true
		}
		r.reprice(record)
		return r.Run.Add(record.Redacted(r.secrets))
	})
	if reader.Killed || pilotKilled { // what was in flight makes the spend a lower bound
		r.Run.Spend.Add(runner.Request{Status: runner.Lost})
	}
	r.shards = append(r.shards, &reader.Outline)
	return &reader.Outline, err
}

func (r *Records) reprice(record ledger.Record) {
	if r.rates == nil {
		return
	}
	model := func(arm string) string {
		if s := r.Run.Settings(); s != nil && s.ArmIndex(arm) >= 0 {
			return s.Arms[s.ArmIndex(arm)].Model
		}
		return ""
	}
	switch {
	case record.Settings != nil && record.Settings.Pilot != nil:
		for i := range record.Settings.Pilot.Requests {
			record.Settings.Pilot.Requests[i].Reprice(r.rates, record.Settings.Arms[0].Model)
		}
	case record.Request != nil:
		record.Request.Reprice(r.rates, model(record.Request.Arm))
	case record.Attempt != nil:
		for i := range record.Attempt.Requests {
			record.Attempt.Requests[i].Reprice(r.rates, model(record.Attempt.Arm))
		}
	}
}

// Answered reports whether an attempt of the arm with that index has been answered
// and has not ended in an error.
func (r *Records) Answered(arm int) bool {
	arms := len(r.Run.Settings().Arms)
	for _, task := range r.Run.Tasks {
		for i := arm; i < len(task.Rows); i += arms {
			if row := &task.Rows[i]; row.Turns > 0 && row.Outcome() != runner.Error {
				return true
			}
		}
	}
	return false
}

// Close releases the files.
func (r *Records) Close() error {
	var errs []error
	for _, reader := range r.readers {
		errs = append(errs, reader.Close())
	}
	if r.imported != nil {
		errs = append(errs, r.imported.Close())
	}
	r.readers, r.imported = nil, nil
	return errors.Join(errs...)
}

var errChanged = errors.New("the ledger changed while it was being read")

func (r *Records) task(ref analysis.Ref) (tasks.Task, error) {
	if t, ok := r.tasks[ref]; ok {
		return t, nil
	}
	if r.imported != nil {
		return r.imported.Task(ref)
	}
	record, err := r.readers[ref.Part].At(ref.Span())
	if err != nil || record.Task == nil {
		return tasks.Task{}, errors.Join(errChanged, err)
	}
	return *record.Task, nil
}

func (r *Records) attempt(ref analysis.Ref) (*runner.Attempt, error) {
	if r.imported != nil {
		return r.imported.Attempt(ref)
	}
	record, err := r.readers[ref.Part].At(ref.Span())
	if err != nil || record.Attempt == nil {
		return nil, errors.Join(errChanged, err)
	}
	r.reprice(record)
	a := record.Attempt
	if v, ok := r.verdicts[ref]; ok {
		v.applyTo(a)
	}
	return a, nil
}

// locate says where a task's files may be: beside its task file, as seen from here or else from
// the ledger's folder. Whatever is there is read only if it has the stored hash.
func locate(files []tasks.File, part *analysis.Part) []tasks.File {
	files = slices.Clone(files)
	source, ledgerDir := filepath.Dir(part.Settings.Source), filepath.Dir(part.Path)
	for i, file := range files {
		for _, dir := range []string{file.Dir, source, filepath.Join(ledgerDir, source), filepath.Join(ledgerDir, "..", source), ledgerDir} {
			if info, err := os.Stat(filepath.Join(dir, file.Name)); dir != "" && err == nil && info.Mode().IsRegular() && info.Size() == file.Size {
				files[i].Dir = dir
				break
			}
		}
	}
	return files
}

// correct replaces a stored task with a corrected one.
func (r *Records) correct(stored *analysis.Task, task tasks.Task) {
	r.tasks[stored.Ref] = task
	stored.Describe(task)
}

// graders is how many stored replies are graded at once. A grader's command
// may itself wait for a model.
const graders = 8

// Grade grades again, as plan says, the stored attempts that are due. changed
// is called, one at a time, for each whose verdict is now another.
func (r *Records) Grade(parent context.Context, plan *runner.Plan, due func(*analysis.Row) bool,
	changed func(ref analysis.Ref, was runner.Outcome, a *runner.Attempt) error,
) error {
	group, ctx := errgroup.WithContext(parent)
	group.SetLimit(graders)
	var mu sync.Mutex
	for _, stored := range r.Run.Tasks {
		for i := range stored.Rows {
			row := &stored.Rows[i]
			if row.Outcome() == "" || !due(row) || ctx.Err() != nil {
				continue
			}
			group.Go(func() error {
				task, err := r.task(stored.Ref)
				if err != nil {
					return err
				}
				a, err := r.attempt(row.Ref)
				if err != nil {
					return err
				}
				if a.Redacted && row.Graded() {
					r.kept.Add(1)
				}
				before := verdictOf(a)
				if plan.Grade(ctx, task, a); ctx.Err() != nil || reflect.DeepEqual(verdictOf(a), before) {
					return ctx.Err()
				}
				row.Grade(a)
				mu.Lock()
				defer mu.Unlock()
				return changed(row.Ref, before.outcome, a)
			})
		}
	}
	return cmp.Or(group.Wait(), parent.Err()) // after a cancellation, some attempts were skipped
}
