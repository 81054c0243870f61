package analysis

import (
	"cmp"
	"slices"

	"worthit/internal/analysis/stat"
)

// A Result is how a rule came out.
type Result string

// Inconclusive is no pass: the run is too small to tell.
const (
	Pass         Result = "pass"
	Fail         Result = "fail"
	Inconclusive Result = "inconclusive"
)

// A Gate is one rule applied to one arm.
type Gate struct {
	Rule   string   `json:"rule"`
	Arm    string   `json:"arm"`
	Result Result   `json:"result"`
	Value  *float64 `json:"value"` // in the rule's own unit; milliseconds for p95

	Kind       string      `json:"-"` // the rule's name
	Limit      float64     `json:"-"`
	Cause      Cause       `json:"-"`
	Figures    *Arm        `json:"-"` // the arm that was measured, or whose cost is in doubt
	Comparison *Comparison `json:"-"` // for a rule on a comparison
	Judged     bool        `json:"-"` // the value rests on a judge's verdicts

	WithoutFaults *Gate  `json:"-"` // set when the result is another without the blocks that hold a fault
	WithFaults    Result `json:"-"` // the result with them, before the run was found untrusted
	statistical   bool
}

// Gated reports whether some rule came out as result.
func (s *Summary) Gated(result Result) bool {
	return slices.ContainsFunc(s.Gates, func(g Gate) bool { return g.Result == result })
}

// gate applies the rules. Those on a single arm measure the arms of whole,
// which differs from s when s holds only the tasks that a baseline has too.
func (s *Summary) gate(rules []Rule, whole *Summary) {
	for _, r := range rules {
		add := func(arm *Arm, c *Comparison, g Gate) {
			g.Rule, g.Kind, g.Limit, g.statistical = r.text, r.kind.name, r.limit, r.kind.statistical
			g.Arm, g.Figures, g.Comparison = arm.Name, cmp.Or(g.Figures, arm), c
			g.Judged = r.kind.graded && s.Run.Judge != ""
			switch {
			case g.Cause == NoScores && whole.badScores > 0:
				g.Cause = BadScores
			case g.Value == nil:
			case !g.statistical:
				if whole.sampled || whole.droppedInFirstRound(arm) || c != nil && whole.droppedInFirstRound(s.Arms[c.BaselineIndex]) {
					g.Result, g.Cause = Inconclusive, Sampled
				}
			case !c.Stopped:
			case s.Run.Metric == Score:
				g.Result, g.Cause = Inconclusive, StoppedOnPasses
			case side(c.tally, r.difference(), len(s.Comparisons)+s.armsLeftOut) == 0:
				g.Result, g.Cause = Inconclusive, Undecided
			}
			s.Gates = append(s.Gates, g)
		}
		for _, arm := range whole.Arms {
			if r.kind.arm != nil && r.covers(arm.Name) {
				add(arm, nil, r.kind.arm(arm, r.limit))
			}
		}
		for _, c := range s.Comparisons {
			switch {
			case r.kind.comparison == nil || !r.covers(c.Arm):
			case c.Difference == nil:
				add(s.Arms[c.ArmIndex], c, unknown(NoBlock))
			default:
				add(s.Arms[c.ArmIndex], c, r.kind.comparison(s, c, r.limit))
			}
		}
	}
}

// holdGates keeps the gates from passing on a run that cannot bear them out.
func (s *Summary) holdGates() {
	for i := range s.Gates {
		switch g := &s.Gates[i]; {
		case !s.Trusted && g.Result != Fail:
			g.Result, g.Cause = Fail, Untrusted
		case s.Trusted && g.statistical && s.settings.Extended:
			g.Result, g.Cause = Inconclusive, cmp.Or(LookedAgain.when(s.Reused != nil), Extended)
		case s.unpaired && g.Result == Pass:
			g.Result, g.Cause = Inconclusive, Unpaired
		case s.held && g.Result == Pass:
			g.Result, g.Cause = Inconclusive, SavedAsCSV
		}
	}
}

// HoldsGates reports whether something that the attempts themselves do not show may keep a gate from passing.
func (s *Summary) HoldsGates() bool {
	return s.settings.Extended || s.unpaired || s.held || s.armsLeftOut > 0 ||
		slices.ContainsFunc(s.Warnings, func(w Warning) bool { return w.Cause == SharedAttempts })
}

func unknown(cause Cause) Gate { return Gate{Result: Fail, Cause: cause} }

func measured(value float64, holds bool) Gate {
	if holds {
		return Gate{Result: Pass, Value: &value}
	}
	return Gate{Result: Fail, Value: &value}
}

// atMost allows for the rounding of sums, so that a value on its limit passes.
func atMost(value, limit float64) bool { return value <= limit*(1+1e-10) }

func capped(value, limit float64) Gate { return measured(value, atMost(value, limit)) }

func notWorse(_ *Summary, c *Comparison, _ float64) Gate {
	g := measured(100*c.Effect.Difference, !c.Is(Worse))
	g.Cause = CouldMissDrop.when(g.Result == Pass)
	return g
}

func better(s *Summary, c *Comparison, _ float64) Gate {
	g := measured(100*c.Effect.Difference, c.Is(Better))
	// Keeping the winner of a sweep must not undo Holm's adjustment, which each arm left out raised by at most this p.
	if n, p := s.armsLeftOut, c.Effect.P; g.Result == Pass && n > 0 && (p == nil || !stat.Rejects(*p*float64(1+n), s.alpha)) {
		g.Result, g.Cause = Inconclusive, ArmsLeftOut
	}
	return g
}

func within(_ *Summary, c *Comparison, margin float64) Gate {
	points, interval := 100*c.Effect.Difference, c.Effect.GateInterval
	if c.Stopped { // gate checks that the evidence has ruled out the margin itself
		return measured(points, points > -margin)
	}
	g := measured(points, 100*interval[0] > -margin)
	if g.Result == Fail && 100*interval[1] >= -margin {
		g.Result, g.Cause = Inconclusive, PastMargin
	}
	return g
}

func accuracyAtLeast(a *Arm, percent float64) Gate {
	if a.Accuracy == nil {
		return unknown(NoBlock)
	}
	value := 100 * float64(a.Correct) / float64(a.Attempts)
	return measured(value, atMost(percent, value))
}

func scoreAtLeast(a *Arm, least float64) Gate {
	if a.MeanScore == nil {
		return unknown(cmp.Or(NoBlock.when(a.Attempts == 0), NoScores))
	}
	return measured(*a.MeanScore, least <= *a.MeanScore+1.0/stat.Full) // scores are kept no more exactly
}

// costDoubt is why an arm's cost cannot pass a rule, or zero if it can.
func costDoubt(a *Arm) Cause {
	return cmp.Or(CostUnknown.when(a.Cost == nil || a.uncosted), UsageMissing.when(tooMany(a.spend.Unmetered, a.Requests)))
}

func costRatioAtMost(s *Summary, c *Comparison, limit float64) Gate {
	for _, arm := range []*Arm{s.Arms[c.BaselineIndex], s.Arms[c.ArmIndex]} {
		if doubt := costDoubt(arm); doubt != 0 {
			return Gate{Result: Fail, Cause: doubt, Figures: arm}
		}
	}
	if c.CostRatio == nil {
		return unknown(FreeBaseline)
	}
	return capped(c.CostRatio.Value, limit)
}

func passCostAtMost(a *Arm, limit float64) Gate {
	if doubt := costDoubt(a); doubt != 0 {
		return unknown(doubt)
	}
	return capped(*a.PassCost, limit)
}

func p95AtMost(a *Arm, limit float64) Gate {
	if a.untimed > 0 { // however few they are, they may be the slowest
		return unknown(LatencyUnknown)
	}
	if a.Latency == nil {
		return unknown(NoAnswer)
	}
	return capped(a.Latency.P95, limit)
}
