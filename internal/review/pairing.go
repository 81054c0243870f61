package review

import (
	"fmt"
	"slices"

	"worthit/internal/analysis"
	"worthit/tasks"
)

// pairByColumns makes each earlier task today's, where the two runs' prompts use other columns and the tasks agree in
// all of those. A task's question is made of the columns that its run sends, so these would not match by it.
func pairByColumns(run, earlier *Records) error {
	now, before := run.Run.Settings().Variables(), earlier.Run.Settings().Variables()
	if slices.Equal(now, before) {
		return nil
	}
	all := slices.Concat(now, before)
	key := func(t tasks.Task) analysis.Fingerprint {
		values := make([]string, len(all))
		for i, name := range all {
			values[i], _ = t.Column(name)
		}
		return analysis.FingerprintOf(tasks.Task{Question: fmt.Sprintf("%q", values), Answer: t.Answer, Files: t.Files, Dir: t.Dir, Tools: t.Tools})
	}
	matched := map[*analysis.Task]bool{}
	for today, old := range analysis.MatchTasks(&run.Run, &earlier.Run) {
		matched[today], matched[old] = true, true
	}
	waiting := map[analysis.Fingerprint][]*analysis.Task{}
	err := earlier.eachTask(func(stored *analysis.Task, t tasks.Task) {
		if !matched[stored] {
			waiting[key(t)] = append(waiting[key(t)], stored)
		}
	})
	if err != nil {
		return err
	}
	return run.eachTask(func(stored *analysis.Task, t tasks.Task) {
		if same := waiting[key(t)]; len(same) > 0 && !matched[stored] {
			earlier.correct(same[0], t)
			waiting[key(t)] = same[1:]
		}
	})
}

func (r *Records) eachTask(use func(*analysis.Task, tasks.Task)) error {
	for _, stored := range r.Run.Tasks {
		t, err := r.task(stored.Ref)
		if err != nil {
			return err
		}
		use(stored, t)
	}
	return nil
}
