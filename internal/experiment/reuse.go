package experiment

import (
	"cmp"
	"errors"
	"fmt"
	"iter"
	"os"
	"path/filepath"
	"slices"
	"time"

	"worthit/internal/cmdline"
	"worthit/internal/ledger"
	"worthit/internal/plain"
	"worthit/internal/provider"
	"worthit/internal/review"
	"worthit/runner"
	"worthit/tasks"
)

// reuse is what a run is about to take from the ledgers of --reuse.
type reuse struct {
	sources []*review.Source
	tasks   []tasks.Task   // of all shards
	index   map[string]int // into tasks, by id
	match   *review.Match  // nil with nothing left to copy, and until the ceiling is known
	byArm   []int          // the attempts that this shard takes
	look    string         // why taking them is a second look, or ""
}

func (r *reuse) total() (n int) {
	for _, count := range r.byArm {
		n += count
	}
	return n
}

// paid returns the earlier attempt that will stand for one of the run's, or none.
func (r *reuse) paid(key runner.Key) review.Paid {
	if r.match == nil {
		return review.Paid{}
	}
	return r.match.For(r.index[key.Task], key)
}

// Close releases the earlier ledgers, whose figures may be large.
func (r *reuse) Close() error {
	var errs []error
	for _, source := range r.sources {
		errs = append(errs, source.Close())
	}
	r.sources, r.match, r.index, r.byArm = nil, nil, nil, nil
	return errors.Join(errs...)
}

// openSources reads the ledgers of --reuse, unless they are open.
func (e *Experiment) openSources() error {
	if len(e.reuse.sources) > 0 {
		return nil
	}
	began := e.stored().Reuse
	uncopied := began != nil && e.past.Run.Copied() < began.Attempts
	if uncopied && len(e.spec.Reuse) == 0 && slices.ContainsFunc(began.Ledgers, exists) {
		return fmt.Errorf("%s was stopped while it took attempts from %s, and would pay for the rest\nhint: give --reuse again",
			e.Out, plain.Clip(plain.List(began.Ledgers), 200))
	}
	for _, path := range e.spec.Reuse {
		switch {
		case SameFile(path, e.Out), e.spec.Resume && SameFile(path, pilotPath(e.Out)):
			return fmt.Errorf("--reuse %s is only read, and this run would write to it\nhint: name a new ledger with --out, or drop --reuse and add --resume", path)
		case began != nil && !uncopied && !exists(path): // all that it gave has been copied
			continue
		}
		source, err := review.OpenSource(path, e.spec.Secrets(), e.spec.Judge.Model != "")
		if err != nil {
			return fmt.Errorf("--reuse: %w", err)
		}
		e.reuse.sources = append(e.reuse.sources, source)
	}
	return nil
}

// SameFile reports whether two paths name one file, which need not exist yet.
func SameFile(a, b string) bool {
	infoA, errA := os.Stat(a)
	infoB, errB := os.Stat(b)
	if errA == nil && errB == nil {
		return os.SameFile(infoA, infoB)
	}
	absA, errA := filepath.Abs(a)
	absB, errB := filepath.Abs(b)
	return errA == nil && errB == nil && absA == absB
}

// earlierArms are the sources' arms on one model at one place, each with the settings of its run.
func (e *Experiment) earlierArms(route provider.Route) iter.Seq2[*ledger.Settings, ledger.Arm] {
	return func(yield func(*ledger.Settings, ledger.Arm) bool) {
		for _, source := range e.reuse.sources {
			for _, arm := range cmp.Or(source.Settings, new(ledger.Settings)).Arms {
				same := arm.Model == route.Model && arm.Provider == route.Provider && arm.BaseURL == e.spec.Secrets().RedactKeys(route.BaseURL)
				if same && !yield(source.Settings, arm) {
					return
				}
			}
		}
	}
}

// earlierFloor is the lowest effort that the server took in an earlier run which had to look for one, or "".
func (e *Experiment) earlierFloor(route provider.Route) string {
	for _, arm := range e.earlierArms(route) {
		if arm.Floor {
			return arm.Effort
		}
	}
	return ""
}

// foundNoMessages reports whether an earlier run went on with chat where the Messages API would be tried first.
func (e *Experiment) foundNoMessages(route provider.Route) bool {
	for settings, arm := range e.earlierArms(route) {
		if route.Indirect && route.Endpoint == "" && arm.API == provider.Chat && !e.mayHaveTyped(*settings, "--api") {
			return true
		}
	}
	return false
}

// planReuse finds the attempts to take, and tells the user. Under a ceiling that is yet to be measured there are none.
func (e *Experiment) planReuse() error {
	if e.Settings.Reuse = e.stored().Reuse; len(e.spec.Reuse) == 0 {
		return nil
	}
	if err := e.openSources(); err != nil || len(e.reuse.sources) == 0 {
		return err
	}
	e.vouchForWorkspace()
	match := e.matchSources
	if e.needsPilot() {
		match = e.takeCeiling
	}
	if err := match(); err != nil || e.needsPilot() {
		return err
	}
	e.storeReuse()
	if err := e.checkLook(); err != nil {
		return err
	}
	return e.remarkOnReuse()
}

// vouchForWorkspace gives today's digest to a source from before digests were stored, if it named
// the same folder and no file there has been written since it began.
func (e *Experiment) vouchForWorkspace() {
	for _, source := range e.reuse.sources {
		old := source.Settings
		if e.folder == nil || old == nil || old.Workspace != "" || !slices.Contains(old.Flags, "--workspace") && !slices.Contains(old.Flags, "--config") {
			continue
		}
		was, is := cmdline.Flags(old.Flags), cmdline.Flags(e.spec.Flags)
		survey, err := e.folder.Survey(old.Started.Add(time.Second)) // it is stored in whole seconds
		if err == nil && len(survey.Newer) == 0 && was.Value("--workspace") == is.Value("--workspace") && was.Value("--config") == is.Value("--config") {
			old.Workspace = e.Settings.Workspace
		}
	}
}

func (e *Experiment) matchSources() (err error) {
	r := e.reuse
	r.match, err = review.MatchSources(r.sources, review.Wanted{Settings: &e.Settings, Tasks: r.tasks, Prose: e.plan.Prose, Secrets: e.spec.Secrets(), Past: e.past})
	if err != nil {
		return fmt.Errorf("--reuse: %w", err)
	}
	r.index, r.byArm = make(map[string]int, len(e.plan.Tasks)), make([]int, len(e.plan.Arms))
	for i, task := range e.plan.Tasks {
		at := e.spec.Shard.Position(i)
		r.index[task.ID] = at
		for repeat := 1; repeat <= e.plan.Repeats; repeat++ {
			for j, arm := range e.plan.Arms {
				if r.match.For(at, runner.Key{Repeat: repeat, Arm: arm.Name}).Source != nil {
					r.byArm[j]++
				}
			}
		}
	}
	return nil
}

// takeCeiling goes on with the ceiling that an earlier pilot measured, if the baseline is asked as it was then.
// A new pilot would come to another number, under which nothing could be reused.
func (e *Experiment) takeCeiling() (err error) {
	why := "no earlier run measured one"
	for _, source := range e.reuse.sources {
		old := source.Settings
		if old == nil || old.Pilot == nil {
			continue
		}
		e.plan.Ceiling, e.plan.Reserve = old.Ceiling, cmp.Or(e.spec.Plan.Reserve, old.Reserve)
		e.storePlan(e.plan.Tasks[0])
		if err := e.matchSources(); err != nil {
			return err
		}
		if e.reuse.byArm[0] > 0 {
			e.Settings.Pilot = &ledger.Pilot{Ledger: old.Pilot.Ledger}
			e.spec.Notify(fmt.Sprintf("keeping the ceiling of %s that was measured for %s", plain.Count(old.Ceiling, "token"), source.Path))
			return nil
		}
		if why, err = e.reuse.match.Why(0); err != nil {
			return fmt.Errorf("--reuse: %w", err)
		}
		e.plan.Ceiling, e.plan.Reserve, e.reuse.match, e.reuse.byArm = 0, e.spec.Plan.Reserve, nil, nil
		e.storePlan(e.plan.Tasks[0])
	}
	e.spec.Notify("warning: a pilot measures the ceiling anew, and attempts under any other cannot be reused: " + why)
	return nil
}
