package analysis

import (
	"math"
	"slices"

	"worthit/internal/analysis/stat"
)

// pairs lists the tested passes of each analysed task.
func (s *Summary) pairs(c *Comparison) []stat.Pair {
	pairs := make([]stat.Pair, len(s.Analysed))
	for i, t := range s.Analysed {
		pairs[i] = s.tested(t, c.BaselineIndex, c.ArmIndex, (*Row).Correct)
	}
	return pairs
}

// compare works out one of a family of comparisons. Its verdict is left to decide, which needs them all.
func (s *Summary) compare(base, arm, family int) *Comparison {
	a, b := s.Arms[base], s.Arms[arm]
	if s.ranApart(a, b) {
		return s.compareShared(base, arm, family)
	}
	c := &Comparison{
		Baseline: a.Name, Arm: b.Name, BaselineIndex: base, ArmIndex: arm, Blocks: s.Run.Blocks, Stopped: s.Ended(),
		PValues: PValues{1, 1, 1, 1},
	}
	if s.Run.Blocks == 0 {
		return c
	}
	pairs, passed, submitted := s.pairs(c), s.pooled(c, (*Row).Correct), s.pooled(c, (*Row).Submitted)
	units := s.unitPairs(c, pairs)
	c.PValues = PValues{Fisher: fisher(passed), Stratified: stat.Stratified(pairs), SignFlip: stat.SignFlip(units), Submitted: fisher(submitted)}
	c.Difference = ratio(float64(passed.B-passed.A), float64(passed.Repeats))
	shared := s.alpha / float64(family+s.armsLeftOut)
	c.Effect = Effect{Difference: *c.Difference, Interval: stat.Difference(pairs, s.alpha), GateInterval: stat.Difference(pairs, shared)}
	c.WideInterval, c.Detectable = new(stat.WideDifference(units, s.alpha)), new(stat.Detectable(pairs, shared))
	if c.Stopped {
		// The data chose when to stop, so only an anytime-valid interval still holds.
		c.tally = s.tally(base, arm)
		c.Effect.GateInterval = c.tally.Interval(stopThreshold(family))
		c.Effect.Interval, c.WideInterval = c.Effect.GateInterval, nil
	}
	if c.Interval = new(c.Effect.Interval); s.Run.Scored {
		c.Score = s.compareScores(c, family)
	}

	tasks := float64(s.Run.PassTasks)
	c.ExtraTasks, c.ExtraTasksInterval = scale(c.Difference, tasks, 1), &stat.Interval{c.Interval[0] * tasks, c.Interval[1] * tasks}
	if a.Latency != nil && b.Latency != nil {
		c.ExtraSeconds = new((b.Latency.Mean - a.Latency.Mean) * tasks / 1000)
		s.compareLatency(c)
	}
	c.ExtraCost, c.InputChange = sum(b.comparedPass, scale(a.comparedPass, -1, 1)), change(a.MeanInput, b.MeanInput)
	s.compareCost(c)
	if s.Run.Metric == Accuracy {
		s.prove(c, pairs)
	}
	return c
}

// pooled counts the tested attempts that match, as if all were of one task.
func (s *Summary) pooled(c *Comparison, match func(*Row) bool) (all stat.Pair) {
	for _, t := range s.Analysed {
		all = all.Plus(s.tested(t, c.BaselineIndex, c.ArmIndex, match))
	}
	return all
}

func fisher(p stat.Pair) float64 { return stat.Fisher(p.A, p.Repeats-p.A, p.B, p.Repeats-p.B) }

// tally counts the tested blocks that two arms share.
func (s *Summary) tally(base, arm int) stat.Tally {
	var tally stat.Tally
	for _, t := range s.Tasks {
		for _, block := range t.counted() {
			if !block[base].Counted || !block[arm].Counted {
				continue
			}
			score(&tally, block[base].Correct(), block[arm].Correct())
			if s.Run.FirstOnly {
				break
			}
		}
	}
	return tally
}

// compareCost needs both costs to be known.
func (s *Summary) compareCost(c *Comparison) {
	a, b := s.Arms[c.BaselineIndex], s.Arms[c.ArmIndex]
	if c.ExtraCost == nil {
		return
	}
	if *a.Cost > 0 {
		c.CostRatio = estimate(*b.spend.compared() / *a.spend.compared(), stat.CostRatio(s.unitCosts(c.BaselineIndex), s.unitCosts(c.ArmIndex), alpha))
	}
	if c.Interval[0] <= 0 || *c.Difference <= 0 {
		return
	}
	extras := gather(slices.Chunk(s.Analysed, 1), func(extras []float64, t *Task) []float64 {
		if s.Run.FirstOnly {
			return append(extras, s.taskCost(t, c.ArmIndex)-s.taskCost(t, c.BaselineIndex))
		}
		for _, block := range t.counted() {
			extras = append(extras, s.comparedCost(block, c.ArmIndex)-s.comparedCost(block, c.BaselineIndex))
		}
		return extras
	})
	c.CostPerExtra = estimate(*c.ExtraCost / *c.ExtraTasks, stat.CostPerExtra(extras, *c.Interval, alpha))
}

// taskCost is what a task's tested attempts cost in an arm.
func (s *Summary) taskCost(t *Task, arm int) (cost float64) {
	for _, block := range t.counted() {
		cost += s.comparedCost(block, arm)
	}
	if s.Run.FirstOnly {
		cost /= float64(t.Repeats)
	}
	return cost
}

func (s *Summary) unitCosts(arm int) []float64 {
	costs := make([]float64, 0, s.Run.Units)
	for unit := range s.units() {
		var cost float64
		for _, t := range unit {
			cost += s.taskCost(t, arm)
		}
		costs = append(costs, cost)
	}
	return costs
}

func estimate(value float64, interval *stat.Interval) *Estimate {
	value = roundSum(value)
	if interval != nil { // one of no width must not miss its value by a rounding error
		interval = &stat.Interval{min(roundSum(interval[0]), value), max(roundSum(interval[1]), value)}
	}
	return &Estimate{value, interval}
}

func (s *Summary) compareLatency(c *Comparison) {
	meanLog := func(t *Task, arm int) float64 {
		var total, n float64
		for _, block := range t.counted() {
			if row := &block[arm]; row.timed() && row.LatencyMS > 0 {
				total, n = total+math.Log(row.LatencyMS), n+1
			}
		}
		return total / n
	}
	differences := stat.NewSample(s.Run.Units)
	for unit := range s.units() {
		var total, n float64
		for _, t := range unit {
			if d := meanLog(t, c.ArmIndex) - meanLog(t, c.BaselineIndex); !math.IsNaN(d) {
				total, n = total+d, n+1
			}
		}
		differences.Add(total, n)
	}
	if value, interval, ok := stat.LatencyRatio(differences, alpha); ok {
		c.LatencyRatio = &Estimate{value, interval}
	}
}

// prove marks the tasks whose own difference survives Holm's correction.
func (s *Summary) prove(c *Comparison, pairs []stat.Pair) {
	known := map[stat.Pair]float64{}
	p := make([]float64, len(pairs))
	for i, pair := range pairs {
		if _, ok := known[pair]; !ok {
			known[pair] = fisher(pair)
		}
		p[i] = known[pair]
	}
	if !stat.Rejects(slices.Min(p)*float64(len(p)), s.alpha) {
		return // the usual case, which spares a large run the sorting
	}
	p, c.Proven = stat.Holm(p), map[*Task]bool{}
	for i, t := range s.Analysed {
		if stat.Rejects(p[i], s.alpha) {
			c.Proven[t] = true
		}
	}
}

// decide gives each comparison its verdict on accuracy, from the by-task test adjusted for
// the whole family.
func (s *Summary) decide() {
	var pooled, stratified, signFlip, submitted []float64
	for _, c := range s.Comparisons {
		pooled, stratified = append(pooled, c.Fisher), append(stratified, c.Stratified)
		signFlip, submitted = append(signFlip, c.SignFlip), append(submitted, c.Submitted)
	}
	pooled, stratified, signFlip, submitted = s.holm(pooled), s.holm(stratified), s.holm(signFlip), s.holm(submitted)
	for i, c := range s.Comparisons {
		if len(s.Comparisons) > 1 {
			c.Adjusted = &PValues{pooled[i], stratified[i], signFlip[i], submitted[i]}
		}
		if c.Difference == nil {
			continue
		}
		differs := stat.Rejects(stratified[i], s.alpha)
		if c.Stopped {
			differs = side(c.tally, 0, len(s.Comparisons)) != 0
		} else {
			c.Effect.P = &stratified[i]
		}
		if !differs {
			c.CostPerExtra = nil
		}
		c.AccuracyVerdict = verdictOf(differs, *c.Difference)
		c.Verdict = c.AccuracyVerdict
		c.Likely = differs && !c.Stopped && stat.Rejects(signFlip[i], s.alpha)
		c.Borderline = differs == holdsZero(*c.Interval)
	}
}

// holm adjusts a p for each comparison. That of one which stopped early is only descriptive, so it must not lower the others.
func (s *Summary) holm(p []float64) []float64 {
	tested := slices.Clone(p)
	for i, c := range s.Comparisons {
		if c.Stopped {
			tested[i] = 1
		}
	}
	adjusted, described := stat.Holm(tested), stat.Holm(p)
	for i, c := range s.Comparisons {
		if c.Stopped {
			adjusted[i] = described[i]
		}
	}
	return adjusted
}

// Is reports whether the comparison has a verdict, and it is v.
func (c *Comparison) Is(v Verdict) bool { return c.Verdict != nil && *c.Verdict == v }

// TimeMisleads reports whether the total time points one way while the typical
// attempt goes the other by over a tenth, as when one reply loops for minutes.
func (c *Comparison) TimeMisleads() bool {
	if c.ExtraSeconds == nil || c.LatencyRatio == nil {
		return false
	}
	return *c.ExtraSeconds < 0 && c.LatencyRatio.Value > 1.1 || *c.ExtraSeconds > 0 && c.LatencyRatio.Value < 1/1.1
}
