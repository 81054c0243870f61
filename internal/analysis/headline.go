package analysis

import (
	"cmp"
	"slices"
)

// CostPerThousand is what 1,000 of the arm's attempts cost, or nil when that is unknown.
func (a *Arm) CostPerThousand() *float64 { return scale(a.Cost, 1000, float64(a.Attempts)) }

// ExtraMillis is how much longer the arm's median attempt takes than base's, or nil when that is unknown.
// Medians within 5% of each other count as the same.
func (a *Arm) ExtraMillis(base *Arm) *float64 {
	if a.Latency == nil || base.Latency == nil {
		return nil
	}
	if slow, quick := max(a.Latency.P50, base.Latency.P50), min(a.Latency.P50, base.Latency.P50); slow <= 1.05*quick {
		return new(0.0)
	}
	return new(a.Latency.P50 - base.Latency.P50)
}

// Cheaper is the arm of a comparison that clearly cost less: the interval of the cost ratio, if there is one,
// leaves out 1. It is nil when neither did, or when a cost is unknown.
func (s *Summary) Cheaper(c *Comparison) *Arm {
	switch r := c.CostRatio; {
	case c.ExtraCost == nil || *c.ExtraCost == 0, r != nil && r.Interval != nil && r.Interval[0] <= 1 && r.Interval[1] >= 1:
		return nil
	case *c.ExtraCost < 0:
		return s.Arms[c.ArmIndex]
	}
	return s.Arms[c.BaselineIndex]
}

// SeemsCheaper reports whether the arm's known cost is below another's only because some requests have no usage.
func (a *Arm) SeemsCheaper(than *Arm) bool {
	return a.comparedPass != nil && than.comparedPass != nil && *a.PassCost < *than.PassCost && *a.comparedPass > *than.comparedPass
}

// EvenAt is what a correct answer must be worth for the more accurate arm of a comparison to repay its extra cost,
// going by the means. It is nil unless that arm is the dearer one, and after an early stop, which inflates the gain.
func (s *Summary) EvenAt(c *Comparison) *float64 {
	if c.ExtraCost == nil || s.EarlyStop != nil || s.Run.Metric == Score || *c.ExtraCost**c.ExtraTasks <= 0 {
		return nil
	}
	return scale(c.ExtraCost, 1, *c.ExtraTasks)
}

// Quality is an arm's accuracy, or its mean score where that decides.
func (s *Summary) Quality(a *Arm) float64 {
	if s.Run.Metric == Score {
		return *a.MeanScore
	}
	return *a.Accuracy
}

// Leader is the arm that did best in this run among those that the pick has not ruled out, and the cheapest
// of several. It is nil when there is none.
func (s *Summary) Leader() (leader *Arm) {
	for _, arm := range s.Pick.Standings {
		if arm.Status != RuledOut && (leader == nil || s.Quality(arm.Figures) > s.Quality(leader)) {
			leader = arm.Figures
		}
	}
	return leader
}

// Richest is the arm with the highest net gain in this run, or nil if any arm's is unknown.
func (s *Summary) Richest() (richest *Arm) {
	most := 0.0
	for _, c := range s.Comparisons {
		switch {
		case c.Payoff == nil || c.Payoff.Net == nil:
			return nil
		case c.Payoff.Net.Value > most:
			richest, most = s.Arms[c.ArmIndex], c.Payoff.Net.Value
		case richest == nil:
			richest = s.Arms[c.BaselineIndex]
		}
	}
	return richest
}

// Changed lists the tasks on which c's arm did better than its baseline, and those on which it did worse,
// each with the largest difference first.
func (s *Summary) Changed(c *Comparison) (better, worse []*Task) {
	gains := map[*Task]int{}
	for _, t := range s.Analysed {
		if gain := t.Gain(c); gain > 0 {
			better, gains[t] = append(better, t), gain
		} else if gain < 0 {
			worse, gains[t] = append(worse, t), -gain
		}
	}
	for _, list := range [][]*Task{better, worse} {
		slices.SortStableFunc(list, func(a, b *Task) int { return gains[b] - gains[a] })
	}
	return better, worse
}

// CompareCost orders arms as a pick does: cheapest first, with unknown costs last.
func CompareCost(a, b *Arm) int { return cmp.Compare(costOrder(a), costOrder(b)) }
