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

	Imported *Import `json:"-"` // set if the earlier results are from elsewhere

	Whole []*Arm `json:"-"` // this run's arms on all those tasks, as the rules on a single arm measure them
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
	if run.Import != nil || earlier.Import != nil {
		return matchByID(run, earlier)
	}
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
	m, err := newMerger(run, earlier)
	if err != nil {
		return nil, err
	}
	o.Question = run.Recall(o.Question, false)
	before := earlier.alone(Options{ShardOnly: true})
	var sound *Summary
	if run.hasFaults() || earlier.hasFaults() {
		whole := run.counted(o)
		sound = m.counted(whole).withoutFaults().measure(m.pairs).choose(o.Question)
		sound.gate(o.Rules, whole.withoutFaults().measure(nil))
	}
	whole := run.alone(o)
	s := m.counted(whole).measure(m.pairs).choose(o.Question)
	s.Baseline = &Baseline{Ledger: earlier.Parts[0].Path, Matched: s.Run.Tasks, Tasks: whole.Run.Tasks, Whole: whole.Arms, Imported: earlier.Import}
	s.unpaired, s.held = whole.unpaired || before.unpaired, whole.held || before.held
	s.Simulated, s.Complete, s.Trusted = whole.Simulated || before.Simulated, whole.Complete, whole.Trusted
	s.Run.Planned, s.Run.LeftOut, s.Run.Shard = whole.Run.Planned, whole.Run.LeftOut, whole.Run.Shard
	s.settings.Extended = s.settings.Extended || before.settings.Extended
	s.gate(o.Rules, whole)
	s.checkAgainstSound(sound)
	s.checkRedrawn()
	ofBoth := []string{"repeats_identical", "bad_scores", "no_scores", "imported"} // checkBaseline looks for these in the two runs together
	s.Warnings = append(s.Warnings, slices.DeleteFunc(whole.Warnings, func(w Warning) bool { return slices.Contains(ofBoth, w.Code) })...)
	s.checkFewerTasks(m)
	s.checkShared(m)
	s.checkBaseline(whole, before, m.matches)
	s.withholdIfNoted()
	s.holdGates()
	s.markSmallGains(sound)
	s.holdChoice(sound)
	return s, nil
}

// alone summarises one of two runs for its warnings and its arms' figures. Its
// own verdicts are not reported, so they get no second test.
func (r *Run) alone(o Options) *Summary {
	s := r.counted(o).measure(againstFirst(len(r.Settings().Arms)))
	s.finish(r, o)
	return s
}

// A merger sets an earlier run's rows beside those of a run.
type merger struct {
	run, earlier *Run
	matches      []int // of each arm of run
	oldTasks     map[*Task]*Task

	arms  []ledger.Arm // each earlier arm comes before its match
	pairs [][2]int
}

func newMerger(run, earlier *Run) (*merger, error) {
	oldArms := earlier.Settings().Arms
	matches, err := matchArms(run.Settings().Arms, oldArms)
	if err != nil {
		return nil, err
	}
	m := &merger{run: run, earlier: earlier, matches: matches, oldTasks: MatchTasks(run, earlier)}
	for i, arm := range run.Settings().Arms {
		if j := matches[i]; j >= 0 {
			old := oldArms[j]
			old.Name = "baseline/" + old.Name
			m.pairs = append(m.pairs, [2]int{len(m.arms), len(m.arms) + 1})
			m.arms = append(m.arms, old)
		}
		m.arms = append(m.arms, arm)
	}
	return m, nil
}

// appendBlock appends a block of the run, with the earlier rows, in the order of m.arms.
func (m *merger) appendBlock(rows []Row, t *Task, repeat int, block []Row) []Row {
	old := m.oldTasks[t]
	for arm, oldArm := range m.matches {
		if at := (repeat-1)*len(m.earlier.Settings().Arms) + oldArm; oldArm >= 0 {
			var row Row // empty if the earlier run lacks the task or the repeat
			if old != nil && at < len(old.Rows) {
				row = old.Rows[at]
				row.Ref.Part += int32(len(m.run.Parts))
			}
			row.markIf(block[arm].PastDrop(), pastDrop)
			rows = append(rows, row)
		}
		rows = append(rows, block[arm])
	}
	return rows
}

// counted is an outline of the blocks that both runs count. whole is the run's own.
func (m *merger) counted(whole *Summary) *Summary {
	merged := make([]*Task, len(m.run.Tasks))
	for i, t := range m.run.Tasks {
		both := *t
		both.Rows = make([]Row, 0, len(m.arms)*m.run.Settings().Repeats)
		for repeat, block := range t.Blocks() {
			both.Rows = m.appendBlock(both.Rows, t, repeat, block)
		}
		merged[i] = &both
	}
	s := m.run.outline(m.arms, merged)
	for _, pair := range m.pairs {
		s.earlierArms = append(s.earlierArms, pair[0])
	}
	s.chooseMetric(whole.Run.Wanted, m.run.Import, m.earlier.Import)
	s.count(func(row *Row) bool { return row.Counted })
	for _, arm := range whole.Arms {
		if arm.Dropped != nil {
			s.Arms[slices.IndexFunc(s.Arms, func(a *Arm) bool { return a.Name == arm.Name })].Dropped = new(*arm.Dropped)
		}
	}
	if s.EarlyStop, s.alpha = whole.EarlyStop, whole.alpha; s.Ended() {
		s.Run.PassTasks = whole.Run.PassTasks
	}
	return s
}

func (s *Summary) checkBaseline(whole, before *Summary, matches []int) {
	s.checkCopies()
	s.checkScores()
	s.checkScorers(whole.Run.Imported, before.Run.Imported, matches)
	if b := s.Baseline; 2*b.Matched < b.Tasks {
		s.warn(Warning{Code: "baseline_mismatch", Fatal: true, Count: b.Matched, Total: b.Tasks})
	}
	for _, w := range before.Warnings {
		switch {
		case w.Code == "incomplete" && (!w.Imported || !w.Fatal), w.Code == "ungraded" && w.Imported: // what it lacks is simply not compared
			s.warn(Warning{Code: "baseline_incomplete", Earlier: &w})
		case w.Fatal && w.Code != "ungraded":
			s.warn(Warning{Code: "baseline_untrusted", Fatal: true, Earlier: &w})
		case w.Code == "reused" && w.Cause == 0:
			s.warn(Warning{Code: "reused", Cause: InBaseline, Count: w.Count, Total: w.Total, Detail: w.Detail})
		case w.Code == "no_price" && !s.warned(w.Code):
			s.warn(Warning{Code: "no_price", Earlier: &w})
		case w.Code == "import_note":
			s.warn(w)
		}
	}
	ungraded := func(r *Row) bool { return r.Outcome() == runner.Ungraded && int(r.Ref.Part) >= s.parts }
	if n := s.CountAttempts(ungraded); n > 0 && before.Run.Imported == nil {
		s.warn(Warning{Code: "baseline_untrusted", Fatal: true, Cause: GraderFailed, Count: n})
	}
	// The digest covers every task's part of the check, so it tells of an edit only where the tasks are the same.
	imported := whole.Run.Imported != nil || before.Run.Imported != nil
	if now, was := whole.settings, before.settings; !imported && (now.Check != was.Check || now.Digest == was.Digest && now.CheckDigest != was.CheckDigest) {
		s.warn(Warning{Code: "baseline_untrusted", Fatal: true, Cause: OtherCheck})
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
	if imported {
		s.warn(Warning{Code: "imported"})
	} else {
		s.warn(Warning{Code: "not_interleaved"})
	}
}
