package review

import (
	"errors"
	"fmt"
	"os"
	"slices"

	"worthit/internal/analysis"
	"worthit/internal/results"
)

func selfBaseline(path string) error {
	return fmt.Errorf("--baseline %s is this run's own ledger, or a copy of it, so it can show no change\nhint: name the ledger of an earlier run", path)
}

// CheckOut refuses a baseline that is the ledger which a run is about to resume,
// or a copy of it.
func (o Options) CheckOut(path string) error {
	if _, err := os.Stat(path); o.Baseline == "" || errors.Is(err, os.ErrNotExist) || results.IsImport(o.Baseline) {
		return nil
	}
	run, _, err := Open(path, nil, nil)
	if err != nil {
		return err
	}
	earlier, _, err := Open(o.Baseline, nil, nil)
	if err != nil {
		return errors.Join(err, run.Close())
	}
	return errors.Join(run.checkBaseline(earlier), run.Close(), earlier.Close())
}

// checkBaseline refuses earlier records that are these, under any name.
func (r *Records) checkBaseline(earlier *Records) error {
	base := earlier.Run.Parts[0]
	if r.imported != nil || earlier.imported != nil {
		return r.checkImportedBaseline(base.Path)
	}
	baseInfo, _ := os.Stat(base.Path) // nil is the same as nothing
	for _, part := range r.Run.Parts {
		info, _ := os.Stat(part.Path)
		if os.SameFile(info, baseInfo) || sameStart(part, base) && sameAttempts(&r.Run, &earlier.Run, otherGrader(part, base)) {
			return selfBaseline(base.Path)
		}
	}
	return nil
}

func otherGrader(a, b *analysis.Part) bool {
	return a.Settings.GraderCmd != b.Settings.GraderCmd || a.Settings.GraderEdited(b.Settings) ||
		a.Settings.Judge.Identity() != b.Settings.Judge.Identity() || a.Settings.Version != b.Settings.Version
}

func sameStart(a, b *analysis.Part) bool {
	return a.Settings != nil && b.Settings != nil && a.Settings.Started.Equal(b.Settings.Started) &&
		slices.Equal(a.Settings.ArmNames(), b.Settings.ArmNames())
}

// sameAttempts reports whether two runs share some attempts, and agree on every
// one that a resume would keep. Two real runs never agree on each latency to the microsecond.
func sameAttempts(run, earlier *analysis.Run, regraded bool) bool {
	shared := false
	for _, old := range earlier.Tasks {
		task := run.Task(old.ID)
		for i := 0; task != nil && i < min(len(task.Rows), len(old.Rows)); i++ {
			if a, b := &task.Rows[i], &old.Rows[i]; a.Graded() && b.Graded() {
				if a.LatencyMS != b.LatencyMS || run.IsReused(task, i) != earlier.IsReused(old, i) || a.Outcome() != b.Outcome() && !regraded {
					return false
				}
				shared = true
			}
		}
	}
	return shared
}
