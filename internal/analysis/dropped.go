package analysis

import (
	"cmp"
	"slices"

	"worthit/internal/analysis/stat"
)

// EarlyStop is what the anytime-valid test saved, by ending the run or by dropping arms.
type EarlyStop struct {
	Ended         bool     `json:"ended_run"` // else it only dropped arms, and the others went on
	Margin        *float64 `json:"margin"`    // that it went by, whatever the report's is
	SavedAttempts int      `json:"saved_attempts"`
	SavedShare    float64  `json:"saved_share"`
	SavedUSD      *float64 `json:"saved_usd"` // at the mean cost so far, which after a drop is each arm's own
}

// A Drop says how far an arm ran before the early stop gave up calling it.
type Drop struct {
	Blocks   int   `json:"after_blocks"`     // of the schedule
	ByRepeat []int `json:"blocks_by_repeat"` // that count for the arm, as in Facts
}

// Ended reports whether the early stop ended the run, and did not merely drop arms.
func (s *Summary) Ended() bool { return s.EarlyStop != nil && s.EarlyStop.Ended }

// PastDrop reports whether the attempt's arm had been dropped before its block. It never ran, or was in flight.
func (r *Row) PastDrop() bool { return r.is(pastDrop) }

// Recall fills in what q leaves open with what the run's early stop went by.
// The baseline is left alone unless the arms are compared with each other.
func (r *Run) Recall(q Question, eachOther bool) Question {
	if q.Margin = cmp.Or(q.Margin, r.Settings().StopMargin); eachOther {
		q.Against = cmp.Or(q.Against, r.Settings().StopAgainst)
	}
	return q
}

// recordedDrops gives for each arm the blocks after which the ledger says that it was dropped, or 0.
func (r *Run) recordedDrops() []int {
	blocks := make([]int, len(r.Settings().Arms))
	if stop := r.Parts[0].Stop; stop != nil {
		for _, drop := range stop.Dropped {
			if arm := r.Settings().ArmIndex(drop.Arm); arm >= 0 {
				blocks[arm] = max(0, drop.Blocks)
			}
		}
	}
	return blocks
}

// drops is recordedDrops, but works them out again for a run that was killed before it could record them.
func (r *Run) drops(rules []Rule) []int {
	if r.Parts[0].Stop == nil && r.Settings().StopMargin > 0 {
		return replay(r, nil, rules, (*Row).Ran).DroppedWithErrors()
	}
	return r.recordedDrops()
}

// markDropped marks the arms that were dropped, and their rows from then on.
func (s *Summary) markDropped(drops []int) {
	if slices.Max(drops) == 0 {
		return
	}
	s.EarlyStop = cmp.Or(s.EarlyStop, &EarlyStop{})
	for i, blocks := range drops {
		if blocks > 0 {
			s.Arms[i].Dropped = &Drop{Blocks: blocks}
		}
	}
	for _, t := range s.Tasks {
		for i := 0; i < len(t.Rows); i += len(drops) {
			block, place := t.Rows[i:i+len(drops)], 0
			for arm := range block {
				place = max(place, block[arm].Block()) // a row that never ran does not know it
			}
			for arm, blocks := range drops {
				block[arm].markIf(blocks > 0 && (place >= blocks || i/len(drops)*s.settings.Tasks >= blocks), pastDrop)
			}
		}
	}
}

// lacksAnArm reports whether some arm has no analysed attempt, as when none of a dropped arm's blocks is complete.
func (s *Summary) lacksAnArm() bool {
	for arm := range s.Arms {
		if !slices.ContainsFunc(s.Tasks, func(t *Task) bool { return t.Attempts(arm) > 0 }) {
			return true
		}
	}
	return false
}

// describeDrop cuts a dropped arm's repeats down to those that it ran in.
func (s *Summary) describeDrop(i int) {
	arm, blocks := s.Arms[i], make([]int, len(s.Run.ByRepeat))
	last := 0
	for _, t := range s.Analysed {
		for repeat := range t.rows(i) {
			blocks[repeat-1]++
			last = max(last, repeat)
		}
	}
	arm.Dropped.ByRepeat, arm.ByRepeat = blocks[:last], arm.ByRepeat[:last]
}

// droppedInFirstRound reports whether an arm was dropped before it had tried every task.
func (s *Summary) droppedInFirstRound(arm *Arm) bool {
	return arm.Dropped != nil && arm.Dropped.Blocks < s.settings.Tasks
}

// shared is a summary of two arms alone, on the blocks that count in both. It has their figures, and no comparison.
func (s *Summary) shared(a, b int) *Summary {
	v := &Summary{Run: s.Run, settings: s.settings, alpha: s.alpha, faultless: s.faultless, armsLeftOut: s.armsLeftOut, Tasks: make([]*Task, len(s.Tasks))}
	if s.Ended() || s.Arms[a].Dropped != nil || s.Arms[b].Dropped != nil {
		v.EarlyStop, v.alpha = &EarlyStop{Ended: true}, stopAlpha
	}
	for i, t := range s.Tasks {
		both := *t
		both.Rows = nil
		for _, block := range t.Blocks() {
			if block[a].Counted && block[b].Counted {
				both.Rows = append(both.Rows, block[a], block[b])
			}
		}
		v.Tasks[i] = &both
	}
	v.Arms = []*Arm{{Name: s.Arms[a].Name}, {Name: s.Arms[b].Name}}
	v.count(func(*Row) bool { return true })
	v.Run.PassTasks = s.Run.PassTasks
	v.findUnits()
	v.measureArm(0)
	v.measureArm(1)
	return v
}

// ranApart reports whether two arms may have run different blocks.
func (s *Summary) ranApart(a, b *Arm) bool {
	return a.Dropped != nil || b.Dropped != nil || min(a.Attempts, b.Attempts) < s.Run.Blocks
}

// Paired gives the figures of two arms on the blocks that both ran, since those from different blocks do not compare.
func (s *Summary) Paired(a, b *Arm) []*Arm {
	if !s.ranApart(a, b) {
		return []*Arm{a, b}
	}
	return s.shared(slices.Index(s.Arms, a), slices.Index(s.Arms, b)).Arms
}

// compareShared compares two arms on the blocks that both ran, which leaves the comparison as it stood at the drop.
func (s *Summary) compareShared(base, arm, family int) *Comparison {
	v := s.shared(base, arm)
	c := v.compare(0, 1, family)
	c.BaselineIndex, c.ArmIndex = base, arm
	if s.Arms[base].comparedPass == nil || s.Arms[arm].comparedPass == nil {
		c.ExtraCost, c.CostRatio, c.CostPerExtra = nil, nil, nil
	}
	for i, t := range v.Tasks {
		if c.Proven[t] {
			delete(c.Proven, t)
			c.Proven[s.Tasks[i]] = true
		}
	}
	return c
}

// leads bounds each candidate's lead over the best of the others. A dropped arm that has been shown to be behind
// another is not the best, so the few blocks that it ran hold no other arm back. One that has not, as after
// grading again, is a rival like any other.
func (s *Summary) leads(c contest) []stat.Interval {
	known := map[[2]int]stat.Interval{}
	leads := stat.Leads(len(c.candidates), func(a, b int) stat.Interval {
		d := c.difference(c.candidates[a], c.candidates[b])
		known[[2]int{b, a}], known[[2]int{a, b}] = d, stat.Interval{0 - d[1], 0 - d[0]}
		return d
	})
	for arm := range leads {
		lowest := leads[arm][1]
		for rival, index := range c.candidates {
			switch lead := known[[2]int{arm, rival}][0]; {
			case rival == arm:
			case s.Arms[index].Dropped != nil && leads[rival][1] < 0:
				lowest = min(lowest, max(0, lead))
			default:
				lowest = min(lowest, lead)
			}
		}
		leads[arm][0] = lowest
	}
	return leads
}

// markSmallGains marks the comparisons that stopped with no verdict and with any gain shown to be under the
// stop's margin. sound is the same summary without the blocks that hold a fault, or nil if there are none.
func (s *Summary) markSmallGains(sound *Summary) {
	margin, threshold := s.settings.StopMargin, marginThreshold(len(s.Comparisons))
	if margin == 0 || s.EarlyStop == nil {
		return
	}
	for i, c := range s.Comparisons {
		e := evidence{c.tally, cmp.Or(sound, s).Comparisons[i].tally}
		if !s.Trusted || !c.Stopped || s.Run.Metric != Accuracy || !c.Is(NoDifference) || !e.below(margin, threshold) {
			continue
		}
		// These are the bounds that the stop and the pick go by. To leave out zero would be a verdict.
		bounds, tasks := e.all.Bounds(threshold).Hull(e.sound.Bounds(threshold)).Hull(stat.Interval{}), float64(s.Run.PassTasks)
		c.GainUnder, c.Interval, c.Effect.Interval = &margin, &bounds, bounds
		c.ExtraTasksInterval = &stat.Interval{bounds[0] * tasks, bounds[1] * tasks}
	}
}

// creditEarlyStop counts the attempts that were planned and that the early stop made needless.
func (s *Summary) creditEarlyStop() {
	e := s.EarlyStop
	if e == nil {
		return
	}
	if s.settings.StopMargin > 0 {
		e.Margin = &s.settings.StopMargin
	}
	planned, usd := s.settings.Tasks*s.settings.Repeats, new(0.0)
	for i, arm := range s.Arms {
		if !e.Ended && arm.Dropped == nil {
			continue
		}
		saved := planned
		for _, t := range s.Tasks {
			for _, block := range t.Blocks() {
				saved -= countIf(block[i].Ran())
			}
		}
		e.SavedAttempts, usd = e.SavedAttempts+saved, sum(usd, scale(arm.PassCost, float64(saved), float64(s.Run.PassTasks)))
	}
	e.SavedShare, e.SavedUSD = float64(e.SavedAttempts)/float64(planned*len(s.Arms)), sum(usd, s.judgingCost(e.SavedAttempts))
	if !slices.ContainsFunc(s.Arms, func(a *Arm) bool { return a.Dropped != nil }) { // all stopped together, so one mean serves
		e.SavedUSD = scale(s.roundCost(), float64(e.SavedAttempts), float64(s.Run.PassTasks*len(s.Arms)))
	}
}
