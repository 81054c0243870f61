package analysis

import "worthit/internal/analysis/stat"

const latencyNoiseMS = 100 // what a new connection or a busy machine may add

// copyCounts follow, for each arm, how many repeats copy an earlier reply to
// their task in text and output tokens. Copies are no new evidence.
type copyCounts []struct {
	repeats, copies int
	telling         int // copies that two fresh draws would hardly give
	quickBare       int // other copies, which came in under half the time
	instant         int // copies that came far sooner than a model would answer
	quickFresh      int // repeats that are no copies, and came in under half the time all the same
	instantFresh    int // those that came as soon as instant copies do
}

// add takes a task's next block. earlier holds the rows of those before it.
func (c copyCounts) add(block, earlier []Row) {
	for arm := range c {
		row, copied := &block[arm], false
		var first *Row
		if row.Turns == 0 || row.PastDrop() {
			continue // with no reply it says nothing either way
		}
		// A cache serves one of the first replies, so later ones need no look.
		for i := arm; i < min(len(earlier), 8*len(c)); i += len(c) {
			if first == nil && earlier[i].Turns > 0 {
				first = &earlier[i]
			}
			if original := &earlier[i]; original.Turns > 0 && row.copies(original) {
				// Over many repeats, a model with few wordings matches some early reply by chance.
				// So from the fourth on, a copy must come quickly, or also equal the reply just before it.
				quick := row.quicker(original)
				if copied = true; quick || len(earlier) < 3*len(c) || row.copies(&earlier[len(earlier)-len(c)+arm]) {
					c[arm].copies++
					c[arm].telling += countIf(!row.bare())
					c[arm].quickBare += countIf(quick && row.bare())
					c[arm].instant += countIf(row.farQuicker(original))
				}
				break
			}
		}
		c[arm].repeats += countIf(first != nil)
		c[arm].quickFresh += countIf(first != nil && !copied && row.quicker(first))
		c[arm].instantFresh += countIf(first != nil && !copied && row.farQuicker(first))
	}
}

func (r *Row) farQuicker(first *Row) bool {
	return !r.is(unseen) && 4*r.LatencyMS+latencyNoiseMS < first.LatencyMS
}

// tooMany reports whether only first repeats can be relied on: over a tenth of
// some arm's repeats are instant copies, over a third are telling ones, or nearly
// all of every arm's are copies. A model that answers with a bare label repeats
// itself by chance, so there a copy tells only if it came in under half the time.
func (c copyCounts) tooMany() bool {
	repeats, all := 0, true
	for _, arm := range c {
		repeats, all = repeats+arm.repeats, all && !tooMany(arm.repeats-arm.copies, arm.repeats)
	}
	return all && repeats > 0 || c.beyondChance()
}

// beyondChance reports whether some arm has more copies than fresh draws would give.
func (c copyCounts) beyondChance() bool {
	for _, arm := range c {
		// After a cold start, or with a cached prompt, every repeat is quick, and speed is no sign of a copy.
		alike := func(fresh, copies int) bool {
			return fresh >= 2 && 2*fresh*arm.copies > copies*(arm.repeats-arm.copies)
		}
		if alike(arm.quickFresh, arm.quickBare) {
			arm.quickBare = 0
		}
		if alike(arm.instantFresh, arm.instant) {
			arm.instant = 0
		}
		if 10*arm.instant > arm.repeats || 3*(arm.telling+arm.quickBare) > arm.repeats {
			return true
		}
	}
	return false
}

func (s *Summary) checkCopies() {
	if s.Run.FirstOnly {
		s.warn(Warning{Code: "repeats_identical", Cause: SameAnswers.when(!s.countCopies().beyondChance())})
	}
}

func (s *Summary) repeatsAreCopies() bool {
	return s.countCopies().tooMany() && s.firstRepeatIsTypical(Accuracy) && (!s.Run.Scored || s.firstRepeatIsTypical(Score))
}

func (s *Summary) countCopies() copyCounts {
	counts := make(copyCounts, len(s.Arms))
	var earlier []Row
	for _, t := range s.Tasks {
		earlier = earlier[:0]
		for _, block := range t.counted() {
			counts.add(block, earlier)
			earlier = append(earlier, block...)
		}
	}
	return counts
}

// firstRepeatIsTypical reports whether it can stand for the rest. It cannot if
// an arm's later repeats do better or worse than chance explains, as when
// a server began to fail after one round.
func (s *Summary) firstRepeatIsTypical(m Metric) bool {
	for arm := range s.Arms {
		net, squares := 0, 0.0
		for _, t := range s.Tasks {
			for _, first := range t.rows(arm) {
				d := t.credit(m, arm) - t.Attempts(arm)*m.credit(first)
				net, squares = net+d, squares+float64(d)*float64(d)
				break
			}
		}
		if tooMany(max(net, -net), stat.Full*s.Run.Blocks) && float64(net)*float64(net) > 9*squares { // three standard errors
			return false
		}
	}
	return true
}
