package analysis

import (
	"slices"

	"worthit/internal/analysis/stat"
	"worthit/runner"
)

// hasFaults reports whether any attempt failed in a way that need not be the
// model's, or paid for a reply that was lost.
func (r *Run) hasFaults() bool {
	return slices.ContainsFunc(r.Tasks, func(t *Task) bool {
		return Count(t.Rows, func(row *Row) bool { return row.faulty() || row.PaidForLoss() }) > 0
	})
}

// PaidForLoss reports whether the attempt's cost includes a reply that was lost and asked for again.
func (r *Row) PaidForLoss() bool { return r.lostCost > 0 }

// withoutFaults leaves out the blocks that hold such a failure, and the cost of
// lost replies. A pass is still as many tasks.
func (s *Summary) withoutFaults() *Summary {
	tasks := s.Run.PassTasks
	s.count(func(row *Row) bool { return row.Counted && !row.faulty() })
	s.Run.PassTasks, s.faultless = tasks, true
	return s
}

// checkAgainstSound compares the verdicts and gates with those of sound, the
// same summary without the blocks that hold a fault, or nil if there are none.
// Faults count as failures, but only the model may decide a result.
func (s *Summary) checkAgainstSound(sound *Summary) {
	if sound == nil {
		return
	}
	changed := false
	for i, c := range s.Comparisons {
		other := sound.Comparisons[i]
		if c.Verdict != nil && !other.Is(*c.Verdict) {
			c.WithoutFaults, changed = other, true
		}
		c.withholdUnsound(other)
		if c.Likely = c.Likely && other.Likely; other.Routing == nil {
			c.Routing = nil
		}
	}
	for i := range s.Gates {
		if g, other := &s.Gates[i], sound.Gates[i]; g.Result != other.Result {
			g.WithFaults, g.WithoutFaults, changed = g.Result, &other, true
		}
	}
	if changed {
		s.warn(Warning{Code: "rests_on_errors", Fatal: true, Count: s.Run.Blocks - sound.Run.Blocks, Total: s.Run.Blocks})
	}
}

// redrawn reports whether the attempt lost a reply that the model may have
// written. One that failed in under half of a turn's time, less 5 ms of noise, it had not.
func (r *Row) redrawn() bool {
	return r.lostMS > 0 && 2*float64(r.lostMS)+5 >= r.LatencyMS/float64(max(1, r.Turns))
}

// checkRedrawn warns of an arm with many passes that came after a lost reply. A
// proxy loses the long replies most, and those are often the wrong ones, so asking
// again can raise a score. Leaving such blocks out would raise it too.
//
// It is fatal if they could explain a verdict that the arm won.
func (s *Summary) checkRedrawn() {
	for i, arm := range s.Arms {
		if arm.redrawn < 2 || !tooMany(arm.redrawn, arm.Attempts) {
			continue
		}
		w := Warning{Code: "replies_lost", Arm: arm, Count: arm.redrawn, Total: arm.Attempts}
		for _, c := range s.Comparisons {
			switch {
			case c.Is(Better) && c.ArmIndex == i && s.redrawsExplain(i, c.BaselineIndex, c.Effect.Interval[0]):
				w.Fatal, w.Other = true, s.Arms[c.BaselineIndex]
			case c.Is(Worse) && c.BaselineIndex == i && s.redrawsExplain(i, c.ArmIndex, -c.Effect.Interval[1]):
				w.Fatal, w.Other = true, s.Arms[c.ArmIndex]
			}
		}
		s.warn(w)
	}
}

// redrawsExplain reports whether the winner's surplus of passes on a second draw is
// most of its lead, reaches the least lead that the interval shows, and did not fall
// at random: the loser missed more often in the blocks where the winner lost a reply.
// By score, a miss is an attempt below its arm's mean.
func (s *Summary) redrawsExplain(winner, loser int, leastLead float64) bool {
	if min(s.Arms[winner].Attempts, s.Arms[loser].Attempts) < s.Run.Blocks {
		s, winner, loser = s.shared(winner, loser), 0, 1
	}
	won, lost := s.Arms[winner], s.Arms[loser]
	if surplus := won.redrawnCredit - lost.redrawnCredit; 2*surplus <= won.credit-lost.credit || float64(surplus) < leastLead*float64(stat.Full*won.Attempts) {
		return false
	}
	var blocks, misses, allMisses int
	for _, t := range s.Tasks {
		for _, block := range t.counted() {
			miss := countIf(s.Run.Metric.credit(&block[loser])*lost.Attempts < lost.credit)
			if allMisses += miss; block[winner].redrawn() {
				blocks, misses = blocks+1, misses+miss
			}
		}
	}
	otherBlocks, otherMisses := lost.Attempts-blocks, allMisses-misses
	return misses*otherBlocks > otherMisses*blocks && stat.Rejects(stat.Fisher(misses, blocks-misses, otherMisses, otherBlocks-otherMisses), alpha)
}

// PlumbingErrors is the arm's errors that are not the model's own.
func (a *Arm) PlumbingErrors() int { return a.Outcomes[runner.Error] - a.ModelFaults }
