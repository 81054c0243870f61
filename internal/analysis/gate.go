package analysis

import (
	"fmt"
	"slices"

	"worthit/internal/plain"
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
	Rule     string   `json:"rule"`
	Arm      string   `json:"arm"`
	Result   Result   `json:"result"`
	Value    *float64 `json:"value"`    // in the rule's own unit; milliseconds for p95
	Measured string   `json:"measured"` // the value in words
	Note     string   `json:"note,omitempty"`
}

// Gated reports whether some rule came out as result.
func (s *Summary) Gated(result Result) bool {
	return slices.ContainsFunc(s.Gates, func(g Gate) bool { return g.Result == result })
}

// gate applies the rules; those on a single arm measure arms.
func (s *Summary) gate(rules []Rule, arms []*Arm) {
	for _, r := range rules {
		add := func(arm string, g Gate) {
			g.Rule, g.Arm = r.text, arm
			switch {
			case !s.Trusted && g.Result != Fail:
				g.Result, g.Note = Fail, "a run that is incomplete or not to be trusted never passes"
			case s.Trusted && r.kind.statistical && s.settings.Extended:
				g.Result, g.Note = Inconclusive, "repeats were added after a look at the result"
			}
			s.Gates = append(s.Gates, g)
		}
		for _, arm := range arms {
			if r.kind.arm != nil && r.covers(arm.Name) {
				add(arm.Name, r.kind.arm(arm, r.limit))
			}
		}
		for _, c := range s.Comparisons {
			switch {
			case r.kind.comparison == nil || !r.covers(c.Arm):
			case c.Difference == nil:
				add(c.Arm, unknown("no block is complete"))
			default:
				add(c.Arm, r.kind.comparison(s, c, r.limit))
			}
		}
	}
}

func unknown(why string) Gate { return Gate{Result: Fail, Measured: plain.Unknown, Note: why} }

func measured(value float64, words string, holds bool) Gate {
	g := Gate{Result: Fail, Value: &value, Measured: words}
	if holds {
		g.Result = Pass
	}
	return g
}

// atMost forgives the rounding of sums, so that a value on its limit passes.
func atMost(value, limit float64) bool { return value <= limit*(1+1e-10) }

// capped holds a value to a limit. It words the value with the exact verb where
// rounding would show a failure as being on the limit.
func capped(value, limit float64, format func(float64) string, exact string) Gate {
	g := measured(value, format(value), atMost(value, limit))
	if g.Result == Fail && g.Measured == format(limit) {
		g.Measured = fmt.Sprintf(exact, value)
	}
	return g
}

func tested(s *Summary, c *Comparison, holds bool) Gate {
	points, p := 100**c.Difference, c.Stratified
	if c.Adjusted != nil {
		p = c.Adjusted.Stratified
	}
	evidence := plain.PValue(p)
	if s.EarlyStop != nil {
		evidence = "stopped early"
	}
	return measured(points, fmt.Sprintf("%s points, %s", plain.Signed(points), evidence), holds)
}

func notWorse(s *Summary, c *Comparison, _ float64) Gate {
	g := tested(s, c, !c.Is(Worse))
	if g.Result == Pass {
		g.Note = "a run of this size could miss a drop of up to " + plain.Points(*c.Detectable)
	}
	return g
}

func better(s *Summary, c *Comparison, _ float64) Gate { return tested(s, c, c.Is(Better)) }

func within(_ *Summary, c *Comparison, margin float64) Gate {
	points, lo, hi := 100**c.Difference, 100*c.gateInterval[0], 100*c.gateInterval[1]
	g := measured(points, fmt.Sprintf("%s points (%s to %s)", plain.Signed(points), plain.Signed(lo), plain.Signed(hi)), lo > -margin)
	if g.Result == Fail && hi >= -margin {
		g.Result, g.Note = Inconclusive, "the interval reaches past the margin; add tasks or repeats in a fresh run"
	}
	return g
}

func accuracyAtLeast(a *Arm, percent float64) Gate {
	if a.Accuracy == nil {
		return unknown("no block is complete")
	}
	value := 100 * float64(a.Correct) / float64(a.Attempts)
	words := plain.Percent(*a.Accuracy)
	if value != percent && words == plain.Percent(percent/100) {
		words = fmt.Sprintf("%.6g%%", value)
	}
	return measured(value, fmt.Sprintf("%s (%d/%d)", words, a.Correct, a.Attempts), atMost(percent, value))
}

// costDoubt says why an arm's cost cannot pass a rule, if it cannot.
func costDoubt(a *Arm) string {
	switch {
	case a.Cost == nil:
		return "the cost of " + a.Name + " is unknown"
	case tooMany(a.spend.Unmetered, a.Requests):
		return "over 5% of the requests of " + a.Name + " have no usage"
	}
	return ""
}

func costRatioAtMost(s *Summary, c *Comparison, limit float64) Gate {
	for _, arm := range []int{c.BaselineIndex, c.ArmIndex} {
		if doubt := costDoubt(s.Arms[arm]); doubt != "" {
			return unknown(doubt)
		}
	}
	if c.CostRatio == nil {
		return unknown("the baseline cost nothing, so there is no ratio")
	}
	return capped(c.CostRatio.Value, limit, plain.Times, "%.6gx")
}

func passCostAtMost(a *Arm, limit float64) Gate {
	if doubt := costDoubt(a); doubt != "" {
		return unknown(doubt)
	}
	g := capped(*a.PassCost, limit, plain.USD, "$%.6g")
	g.Measured += " a pass"
	if a.CostAtLeast {
		g.Measured = "at least " + g.Measured
	}
	return g
}

func p95AtMost(a *Arm, limit float64) Gate {
	if a.Latency == nil {
		return unknown("no attempt was answered")
	}
	return capped(a.Latency.P95, limit, plain.Millis, "%.9g ms")
}
