package analysis

import (
	"fmt"
	"slices"

	"worthit/internal/ledger"
	"worthit/internal/plain"
	"worthit/runner"
)

// Baseline says how a run was matched with an earlier ledger.
type Baseline struct {
	Ledger  string `json:"ledger"`
	Matched int    `json:"matched_tasks"`
	Tasks   int    `json:"tasks"` // of this run, with a complete block
}

// matchArms pairs each arm with its index among the earlier ones, or -1. Arms
// match by name, and two only arms match whatever their names.
func matchArms(arms, earlier []ledger.Arm) ([]int, error) {
	if len(arms) == 1 && len(earlier) == 1 {
		return []int{0}, nil
	}
	matches := make([]int, len(arms))
	for i, arm := range arms {
		matches[i] = slices.IndexFunc(earlier, func(old ledger.Arm) bool { return old.Name == arm.Name })
	}
	if slices.Max(matches) < 0 {
		return nil, fmt.Errorf("the baseline has %s, and this run has %s\nhint: give both runs the same arms", armList(earlier), armList(arms))
	}
	return matches, nil
}

func armList(arms []ledger.Arm) string {
	names := plain.List((&ledger.Settings{Arms: arms}).ArmNames())
	if len(arms) == 1 {
		return "the arm " + names
	}
	return "the arms " + names
}

// MatchTasks pairs each task of run with the earlier one that has the same
// question and truth, or with nil.
func MatchTasks(run, earlier *Run) map[*Task]*Task {
	run.inOrder()
	waiting := map[Fingerprint][]*Task{}
	for _, t := range earlier.Tasks {
		waiting[t.fingerprint] = append(waiting[t.fingerprint], t)
	}
	matches := map[*Task]*Task{}
	for _, t := range run.Tasks {
		if same := waiting[t.fingerprint]; len(same) > 0 {
			matches[t], waiting[t.fingerprint] = same[0], same[1:]
		}
	}
	return matches
}

// Against compares each arm of run with the same arm of an earlier run, on the
// tasks and repeats that both have. In the summary, an earlier arm is named
// "baseline/NAME", and its rows' Ref.Part counts on from the run's own parts.
// Rules on a single arm still measure all of run, so that a new task cannot
// slip past an accuracy floor.
func Against(run, earlier *Run, o Options) (*Summary, error) {
	oldArms := earlier.Settings().Arms
	matches, err := matchArms(run.Settings().Arms, oldArms)
	if err != nil {
		return nil, err
	}
	whole, before := Summarise(run, o), Summarise(earlier, Options{ShardOnly: true})

	var arms []ledger.Arm
	var pairs [][2]int
	for i, arm := range run.Settings().Arms {
		if j := matches[i]; j >= 0 {
			old := oldArms[j]
			old.Name = "baseline/" + old.Name
			pairs = append(pairs, [2]int{len(arms), len(arms) + 1})
			arms = append(arms, old)
		}
		arms = append(arms, arm)
	}
	s := run.outline(arms, merge(run, earlier, matches, len(arms)))
	s.Baseline = &Baseline{Ledger: earlier.Parts[0].Path, Tasks: whole.Run.Tasks}
	s.Simulated, s.Complete, s.Trusted = whole.Simulated || before.Simulated, whole.Complete, whole.Trusted
	s.Run.Planned, s.Run.LeftOut, s.Run.Shard = whole.Run.Planned, whole.Run.LeftOut, whole.Run.Shard
	s.Warnings = slices.DeleteFunc(whole.Warnings, func(w Warning) bool { return w.Code == "repeats_identical" })
	s.settings.Extended = s.settings.Extended || before.settings.Extended
	s.alpha = alpha
	s.count(func(row *Row) bool { return row.Counted })
	s.Baseline.Matched = s.Run.Tasks
	s.measure(pairs)
	s.checkBaseline(whole, before, matches)
	s.gate(o.Rules, whole.Arms)
	return s, nil
}

// merge gives each task of run blocks of so many arms, with an earlier arm's row before that of its match.
func merge(run, earlier *Run, matches []int, arms int) []*Task {
	oldTasks := MatchTasks(run, earlier)
	merged := make([]*Task, len(run.Tasks))
	for i, t := range run.Tasks {
		old, rows := oldTasks[t], make([]Row, 0, arms*run.Settings().Repeats)
		for repeat, block := range t.Blocks() {
			for arm, oldArm := range matches {
				if at := (repeat-1)*len(earlier.Settings().Arms) + oldArm; oldArm >= 0 {
					var row Row // empty if the earlier run lacks the task or the repeat
					if old != nil && at < len(old.Rows) {
						row = old.Rows[at]
						row.Ref.Part += int32(len(run.Parts))
					}
					rows = append(rows, row)
				}
				rows = append(rows, block[arm])
			}
		}
		merged[i] = &Task{ID: t.ID, Tags: t.Tags, Ref: t.Ref, Rows: rows}
	}
	return merged
}

func (s *Summary) checkBaseline(whole, before *Summary, matches []int) {
	if s.Run.FirstOnly {
		s.warn(Warning{Code: "repeats_identical"})
	}
	if b := s.Baseline; 2*b.Matched < b.Tasks {
		s.warn(Warning{Code: "baseline_mismatch", Fatal: true, Count: b.Matched, Total: b.Tasks})
	}
	for _, w := range before.Warnings {
		switch {
		case w.Code == "incomplete": // what it lacks is simply not compared
			s.warn(Warning{Code: "baseline_incomplete", Earlier: &w})
		case w.Fatal && w.Code != "ungraded":
			s.warn(Warning{Code: "baseline_untrusted", Fatal: true, Earlier: &w})
		case w.Code == "no_price" && !s.warned(w.Code):
			s.warn(Warning{Code: "no_price", Earlier: &w})
		}
	}
	ungraded := func(r *Row) bool { return r.Outcome() == runner.Ungraded && int(r.Ref.Part) >= len(s.Run.Ledgers) }
	if n := s.CountAttempts(ungraded); n > 0 {
		s.warn(Warning{Code: "baseline_untrusted", Fatal: true, Cause: GraderFailed, Count: n})
	}
	if whole.Simulated != before.Simulated {
		s.warn(Warning{Code: "baseline_untrusted", Fatal: true, Cause: OneSimulated})
	}
	for i, j := range matches {
		if j < 0 {
			s.warn(Warning{Code: "baseline_lacks_arm", Arm: whole.Arms[i]})
		}
	}
	if before.settings.Extended && !whole.settings.Extended {
		s.warn(Warning{Code: "extended_after_look", Cause: InBaseline})
	}
	s.warn(Warning{Code: "not_interleaved"})
}
