package analysis

import "slices"

// look applies the rules of the early stop after a block.
func (q *Sequence) look() {
	if q.Blocks < q.firstRound || q.copies.tooMany() {
		return
	}
	if q.leads != nil {
		q.drop(func(arm int) bool { return q.isBehind(arm) && !q.awaited(arm) })
		q.Decided = len(q.stillCalled()) == 1 || q.mayStop((*Sequence).mayEnd) && q.choiceIsSettled()
		return
	}
	q.Decided = q.mayStop((*Sequence).closed)
	if !q.Decided && q.margin > 0 && len(q.pairs) > 1 { // each arm is compared with an earlier run, so none needs another
		open := func(p watchedPair) bool { return q.running(&p) && (!q.closed(&p) || !q.isSound(p.own[0])) }
		if slices.ContainsFunc(q.pairs, open) {
			q.drop(func(arm int) bool {
				return slices.ContainsFunc(q.pairs, func(p watchedPair) bool { return p.own[0] == arm && !open(p) })
			})
		}
	}
}

// stillCalled lists the arms that have not been dropped.
func (q *Sequence) stillCalled() (arms []int) {
	for i := range q.arms {
		if q.arms[i].dropped == 0 {
			arms = append(arms, i)
		}
	}
	return arms
}

// running reports whether both arms of a comparison are still called.
func (q *Sequence) running(p *watchedPair) bool {
	return !slices.ContainsFunc(p.own, func(arm int) bool { return q.arms[arm].dropped > 0 })
}

// isSound reports whether few enough of an arm's attempts have ended in a fault.
func (q *Sequence) isSound(arm int) bool { return !tooMany(q.arms[arm].faults, q.Blocks) }

// mayStop reports whether every running comparison is ready.
func (q *Sequence) mayStop(ready func(*Sequence, *watchedPair) bool) bool {
	for i := range q.pairs {
		if p := &q.pairs[i]; q.running(p) && !ready(q, p) {
			return false
		}
	}
	return q.Blocks >= q.least && !slices.ContainsFunc(q.stillCalled(), func(arm int) bool { return !q.isSound(arm) })
}

// mayEnd reports whether a comparison's gates are decided, and its verdict would not rest on errors.
func (q *Sequence) mayEnd(p *watchedPair) bool {
	family := len(q.pairs)
	return !slices.ContainsFunc(p.gates, func(difference float64) bool { return !p.rulesOut(difference, family) }) &&
		side(p.all, 0, family) == side(p.sound, 0, family)
}

// closed reports whether a comparison has what it waits for: its gates, or with none a verdict or a gain under the margin.
func (q *Sequence) closed(p *watchedPair) bool {
	return q.mayEnd(p) && (len(p.gates) > 0 || p.rulesOut(0, len(q.pairs)) || q.gainUnderMargin(p))
}

// gainUnderMargin reports whether any gain has been shown to be under the margin. Of an arm that is cheaper than its baseline,
// or is compared with an earlier run, the user asks what it loses, so that must be under the margin too.
func (q *Sequence) gainUnderMargin(p *watchedPair) bool {
	threshold := marginThreshold(len(q.pairs))
	if q.margin == 0 || !p.below(q.margin, threshold) {
		return false
	}
	return len(p.own) == 2 && q.cheapest(p.own) == p.own[0] || p.above(-q.margin, threshold)
}

// cheapest is the first of the arms with the lowest cost so far, or the first of all if a cost is unknown.
func (q *Sequence) cheapest(arms []int) int {
	cheapest, lowest := arms[0], 0.0
	for i, arm := range arms {
		switch cost := q.arms[arm].spend.compared(); {
		case cost == nil:
			return arms[0]
		case i == 0 || *cost < lowest:
			cheapest, lowest = arm, *cost
		}
	}
	return cheapest
}

// lead is the evidence on what one arm gains over another.
func (q *Sequence) lead(arm, over int) evidence {
	if arm < over {
		return q.leads[over][arm].reversed()
	}
	return q.leads[arm][over]
}

// isBehind reports whether an arm that is still called has been shown to be ahead of this one by more than the margin.
// Gaining nothing on the baseline is no reason, since the cheapest such arm is the one to choose.
func (q *Sequence) isBehind(arm int) bool {
	return slices.ContainsFunc(q.stillCalled(), func(rival int) bool {
		if rival == arm || !q.isSound(rival) {
			return false
		}
		// The verdict can come a block or two after a small margin, and a report should not lack it.
		lead, family := q.lead(rival, arm), len(q.arms)-1
		return lead.above(q.margin, stopThreshold(family)) && lead.rulesOut(0, family)
	})
}

// awaited reports whether the arm is the baseline of an undecided comparison with an arm that may yet be picked.
// Dropping it would leave that comparison undecided, however large the gain.
func (q *Sequence) awaited(arm int) bool {
	return slices.ContainsFunc(q.pairs, func(p watchedPair) bool {
		return p.base == arm && q.running(&p) && !p.rulesOut(0, len(q.pairs)) && !q.gainUnderMargin(&p) && !q.isBehind(p.arm)
	})
}

// choiceIsSettled reports whether no arm that is still called can gain the margin over the cheapest, which is then the pick.
func (q *Sequence) choiceIsSettled() bool {
	called := q.stillCalled()
	cheapest := q.cheapest(called)
	return !slices.ContainsFunc(called, func(rival int) bool {
		return rival != cheapest && !q.lead(rival, cheapest).below(q.margin, marginThreshold(len(q.arms)-1))
	})
}

// drop stops calling the arms that are out, as judged among those that were called before this look.
// An arm stays while it has many faults, or one of its comparisons may not end.
func (q *Sequence) drop(out func(arm int) bool) {
	if q.Blocks == q.planned {
		return
	}
	leaving := slices.DeleteFunc(q.stillCalled(), func(arm int) bool {
		needed := func(p watchedPair) bool { return slices.Contains(p.own, arm) && q.running(&p) && !q.mayEnd(&p) }
		return q.Blocks < q.arms[arm].least || !q.isSound(arm) || !out(arm) || slices.ContainsFunc(q.pairs, needed)
	})
	for _, arm := range leaving {
		q.arms[arm].dropped = q.Blocks
	}
}
