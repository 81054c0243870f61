package analysis

import (
	"cmp"
	"math"
	"slices"

	"worthit/internal/analysis/stat"
	"worthit/internal/ledger"
)

// A contest is the arms that a pick is made among.
type contest struct {
	candidates []int // into Summary.Arms
	margin     float64
	alpha      float64                      // two-sided, of each pair's interval
	difference func(a, b int) stat.Interval // of arm b less arm a; both index Summary.Arms
}

// contestOf sets the candidates against each other. entrants is the number of arms that the run began with.
// Any of all but one could be named wrongly, each by one end of one interval, so they share twice the run's alpha.
func (s *Summary) contestOf(candidates []int, entrants int, margin float64) contest {
	c := contest{candidates: candidates, margin: margin, alpha: 2 * s.alpha / float64(max(1, entrants-1))}
	if s.settings.StopMargin > 0 { // the early stop had its own chance to name a wrong arm
		c.alpha /= 2 // that the two chances stay under 5% together rests on simulation, not proof
	}
	c.difference = func(a, b int) stat.Interval {
		pair := &Comparison{BaselineIndex: a, ArmIndex: b}
		switch {
		case s.Arms[a].Dropped != nil || s.Arms[b].Dropped != nil:
			return s.tally(a, b).Bounds(stopThreshold(entrants - 1))
		case s.Ended() && s.settings.StopMargin > 0: // the bounds that the stop went by
			return s.tally(a, b).Bounds(marginThreshold(entrants - 1))
		case s.Ended(): // the data chose when to stop, so only an anytime-valid interval still holds
			return s.tally(a, b).Interval(stopThreshold(entrants - 1))
		case s.Run.Metric == Score:
			return s.credits(a, b).Interval(c.alpha)
		}
		return stat.Difference(s.pairs(pair), c.alpha)
	}
	return c
}

// credits gathers what the tested attempts of two arms count for, by the metric that decides.
func (s *Summary) credits(a, b int) *stat.Scores {
	var scores stat.Scores
	var x, y []int
	for _, t := range s.Analysed {
		x, y = x[:0], y[:0]
		for _, block := range t.counted() {
			if x, y = append(x, s.Run.Metric.credit(&block[a])), append(y, s.Run.Metric.credit(&block[b])); s.Run.FirstOnly {
				break
			}
		}
		scores.Add(x, y)
	}
	return &scores
}

// choose makes the pick among the run's own arms, if they are three or more or the user gave a margin.
// It reads the marks on the rows, so it must come before the next summary of the run is made.
func (s *Summary) choose(q Question) *Summary {
	var own []int
	for i := range s.Arms {
		if !slices.Contains(s.earlierArms, i) {
			own = append(own, i)
		}
	}
	if len(own) >= 3 || q.Margin > 0 {
		s.Pick = s.pickAmong(s.contestOf(own, len(own), cmp.Or(q.Margin, DefaultMargin)))
	}
	s.price(q)
	return s
}

// pickAmong names the cheapest candidate that is shown to be within the margin of every other.
func (s *Summary) pickAmong(c contest) *Pick {
	p := &Pick{Margin: c.margin}
	switch {
	case len(c.candidates) < 2:
		p.Reason = OneArm
	case s.Run.Blocks == 0:
		p.Reason = TooFewTasks
	case s.EarlyStop != nil && s.Run.Metric == Score:
		p.Reason = StoppedEarly
	}
	if p.Reason != "" {
		return p
	}
	leads := s.leads(c)
	for i, arm := range c.candidates {
		p.Standings = append(p.Standings, Standing{Arm: s.Arms[arm].Name, Figures: s.Arms[arm], Lead: leads[i]})
	}
	slices.SortStableFunc(p.Standings, func(a, b Standing) int { return CompareCost(a.Figures, b.Figures) })
	p.name()
	if p.list(); p.SmallestMargin != nil && !s.faultless {
		s.planPick(p, c)
	}
	return p
}

// costOrder sorts arms by what an attempt costs, with unknown costs last.
func costOrder(a *Arm) float64 {
	if a.comparedPass == nil {
		return math.Inf(1)
	}
	return *a.comparedPass
}

// name gives each arm its status, and names the first that is within the margin.
func (p *Pick) name() {
	p.Arm, p.Reason = nil, NoneQualifies
	for i := range p.Standings {
		switch arm := &p.Standings[i]; {
		case arm.Lead[0] > -p.Margin:
			arm.Status, p.Arm, p.Reason = WithinMargin, cmp.Or(p.Arm, &arm.Arm), ""
		case arm.Lead[1] < -p.Margin:
			arm.Status = RuledOut
		default:
			arm.Status = Open
		}
	}
	if slices.ContainsFunc(p.Standings, func(arm Standing) bool { return costDoubt(arm.Figures) != 0 }) {
		p.Arm, p.Reason = nil, UnknownCost
	}
}

// list sorts the arms that were not named by their status, and finds the smallest margin if none is within this one.
func (p *Pick) list() {
	p.Undecided, p.RuledOut, p.SmallestMargin, p.Nearest = nil, nil, nil, nil
	named := slices.IndexFunc(p.Standings, func(arm Standing) bool { return p.Arm != nil && *p.Arm == arm.Arm })
	for _, arm := range p.Standings {
		switch {
		case arm.Status == RuledOut:
			p.RuledOut = append(p.RuledOut, arm.Arm)
		case arm.Status == Open && (named < 0 || CompareCost(arm.Figures, p.Standings[named].Figures) < 0):
			p.Undecided = append(p.Undecided, arm.Arm)
		}
	}
	nearest := slices.MaxFunc(p.Standings, func(a, b Standing) int { return cmp.Compare(a.Lead[0], b.Lead[0]) })
	if nearest.Status != WithinMargin && nearest.Lead[0] > -1 {
		p.SmallestMargin, p.Nearest = new(-nearest.Lead[0]), &nearest.Arm
	}
}

// planPick finds the size of a fresh run whose intervals reach less than the margin. The arm
// that leads such a run is within the margin, even if it ties with the others.
func (s *Summary) planPick(p *Pick, c contest) {
	if s.Ended() || s.Run.Shard != "" {
		return
	}
	c.candidates = slices.DeleteFunc(slices.Clone(c.candidates), func(arm int) bool { return s.Arms[arm].Dropped != nil })
	if len(c.candidates) < 2 {
		return
	}
	leader := slices.MaxFunc(c.candidates, func(a, b int) int { return cmp.Compare(s.Arms[a].credit, s.Arms[b].credit) })
	attempts := 0
	for _, rival := range c.candidates {
		if rival != leader {
			scores := s.credits(rival, leader)
			shownLead := max(0, scores.Interval(c.alpha)[0])
			attempts = max(attempts, scores.AttemptsWithin(c.margin+shownLead, c.alpha))
		}
	}
	tested := s.Run.Repeats
	if s.Run.FirstOnly {
		tested = 1
	}
	p.TasksNeeded = new(max(s.Run.Tasks+1, (attempts-1)/tested+1))
	if s.earlierArms != nil { // a fresh run would still have only the repeats of the earlier one
		return
	}
	repeats := max(s.Run.Repeats+1, (attempts-1)/s.Run.Tasks+1)
	copies := s.Run.FirstOnly || s.Run.Repeats == 1 && s.drawsNothing()
	if !copies && repeats <= ledger.MaxAttempts/(s.Run.Tasks*len(s.Arms)) {
		p.Plan = new(s.plan(c.margin, repeats))
	}
}

// holdChoice keeps the pick and the payoffs to what the run bears out. sound is the
// same summary without the blocks that hold a fault, or nil if there are none.
func (s *Summary) holdChoice(sound *Summary) {
	switch p := s.Pick; {
	case p == nil || p.Reason == OneArm:
	case !s.Trusted:
		s.Pick = &Pick{Margin: p.Margin, Reason: NotTrusted}
	case sound != nil && len(p.Standings) > 0:
		p.keepTo(sound.Pick)
	}
	s.holdPayoffs(sound)
}

// keepTo leaves only what holds in the pick without faults too. Faults count as failures, but only
// the model may decide a result. The run stays trusted, since no gate goes by the pick.
func (p *Pick) keepTo(sound *Pick) {
	differs := p.Reason != sound.Reason || p.Arm != nil && *p.Arm != *sound.Arm
	unknown := p.Reason == UnknownCost
	for i := range p.Standings {
		arm, other := &p.Standings[i], stat.Interval{-1, 1}
		if j := slices.IndexFunc(sound.Standings, func(o Standing) bool { return o.Arm == arm.Arm }); j >= 0 {
			other = sound.Standings[j].Lead
		}
		arm.Lead = arm.Lead.Hull(other)
	}
	if p.name(); differs && !unknown {
		p.Arm, p.Reason, p.Plan, p.TasksNeeded = nil, RestsOnErrors, nil, nil
	}
	if p.list(); p.Reason == RestsOnErrors {
		p.SmallestMargin, p.Nearest = nil, nil
	}
}
