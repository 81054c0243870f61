package analysis

import (
	"math"
	"slices"

	"worthit/internal/analysis/stat"
)

// pairs lists the tested passes of each task that has a complete block.
func (s *Summary) pairs(c *Comparison) []stat.Pair {
	pairs := make([]stat.Pair, 0, s.Run.Tasks)
	for _, t := range s.Tasks {
		if t.Repeats > 0 {
			a, repeats := s.tested(t, c.BaselineIndex)
			b, _ := s.tested(t, c.ArmIndex)
			pairs = append(pairs, stat.Pair{A: a, B: b, Repeats: repeats})
		}
	}
	return pairs
}

// compare is one of a family of comparisons, all but for its verdict.
func (s *Summary) compare(base, arm, family int) *Comparison {
	a, b := s.Arms[base], s.Arms[arm]
	c := &Comparison{
		Baseline: a.Name, Arm: b.Name, BaselineIndex: base, ArmIndex: arm,
		PValues: PValues{1, 1, 1, 1},
	}
	if s.Run.Blocks == 0 {
		return c
	}
	pairs := s.pairs(c)
	var n, passA, passB int
	for _, p := range pairs {
		n, passA, passB = n+p.Repeats, passA+p.A, passB+p.B
	}
	sentA, sentB := s.submissions(base), s.submissions(arm)
	c.PValues = PValues{
		Fisher:     stat.Fisher(passA, n-passA, passB, n-passB),
		Stratified: stat.Stratified(pairs),
		SignFlip:   stat.SignFlip(pairs),
		Submitted:  stat.Fisher(sentA, n-sentA, sentB, n-sentB),
	}
	c.Difference = ratio(float64(passB-passA), float64(n))
	shared := s.alpha / float64(family)
	c.Interval, c.GateInterval = new(stat.Difference(pairs, s.alpha)), stat.Difference(pairs, shared)
	c.WideInterval, c.Detectable = new(stat.WideDifference(pairs, s.alpha)), new(stat.Detectable(pairs, shared))
	if s.EarlyStop != nil {
		// Only an anytime-valid interval survives having chosen when to stop.
		c.GateInterval = s.tally(c).Interval(stopThreshold(family))
		c.Interval, c.WideInterval = new(c.GateInterval), nil
	}

	tasks := float64(s.Run.PassTasks)
	c.ExtraTasks, c.ExtraTasksInterval = scale(c.Difference, tasks, 1), &stat.Interval{c.Interval[0] * tasks, c.Interval[1] * tasks}
	if a.Latency != nil && b.Latency != nil {
		c.ExtraSeconds = new((b.Latency.Mean - a.Latency.Mean) * tasks / 1000)
	}
	c.ExtraCost, c.InputChange = sum(b.PassCost, scale(a.PassCost, -1, 1)), change(a.MeanInput, b.MeanInput)
	s.compareCost(c, pairs)
	s.compareLatency(c)
	s.prove(c, pairs)
	return c
}

// submissions counts an arm's tested attempts that gave an answer.
func (s *Summary) submissions(arm int) int {
	n := 0
	for _, t := range s.Tasks {
		for row := range t.counted(arm) {
			n += countIf(row.Submitted())
			if s.Run.FirstOnly {
				break
			}
		}
	}
	return n
}

func (s *Summary) tally(c *Comparison) stat.Tally {
	var tally stat.Tally
	for _, t := range s.Tasks {
		for _, block := range t.Blocks() {
			if block[0].Counted {
				score(&tally, block[c.BaselineIndex].Correct(), block[c.ArmIndex].Correct())
			}
		}
	}
	return tally
}

// compareCost needs both costs to be known.
func (s *Summary) compareCost(c *Comparison, pairs []stat.Pair) {
	a, b := s.Arms[c.BaselineIndex], s.Arms[c.ArmIndex]
	if c.ExtraCost == nil {
		return
	}
	x, y := s.taskCosts(c.BaselineIndex), s.taskCosts(c.ArmIndex)
	if *a.Cost > 0 {
		c.CostRatio = estimate(*b.Cost / *a.Cost)(stat.CostRatio(x, y, alpha))
	}
	if c.Interval[0] > 0 && *c.Difference > 0 {
		c.CostPerExtra = estimate(*c.ExtraCost / *c.ExtraTasks)(stat.CostPerExtra(x, y, pairs, *c.Interval, alpha))
	}
}

// taskCosts is what each task's tested attempts cost in an arm.
func (s *Summary) taskCosts(arm int) []float64 {
	costs := make([]float64, 0, s.Run.Tasks)
	for _, t := range s.Tasks {
		total := 0.0
		for row := range t.counted(arm) {
			total += row.cost
		}
		if s.Run.FirstOnly && t.Repeats > 0 {
			total /= float64(t.Repeats)
		}
		if t.Repeats > 0 {
			costs = append(costs, total)
		}
	}
	return costs
}

func estimate(value float64) func(stat.Interval, bool) *Estimate {
	return func(interval stat.Interval, ok bool) *Estimate {
		// An interval of no width must not miss its value by a rounding error.
		e := &Estimate{Value: roundSum(value)}
		if ok {
			e.Interval = &stat.Interval{min(roundSum(interval[0]), e.Value), max(roundSum(interval[1]), e.Value)}
		}
		return e
	}
}

func (s *Summary) compareLatency(c *Comparison) {
	meanLog := func(t *Task, arm int) float64 {
		var total, n float64
		for row := range t.counted(arm) {
			if row.timed() && row.LatencyMS > 0 {
				total, n = total+math.Log(row.LatencyMS), n+1
			}
		}
		return total / n
	}
	differences := make([]float64, 0, s.Run.Tasks)
	for _, t := range s.Tasks {
		if d := meanLog(t, c.ArmIndex) - meanLog(t, c.BaselineIndex); !math.IsNaN(d) {
			differences = append(differences, d)
		}
	}
	if value, interval, ok := stat.LatencyRatio(differences, alpha); ok {
		c.LatencyRatio = &Estimate{value, &interval}
	}
}

// prove marks the tasks whose own difference survives Holm's correction.
func (s *Summary) prove(c *Comparison, pairs []stat.Pair) {
	known := map[stat.Pair]float64{}
	p := make([]float64, len(pairs))
	for i, pair := range pairs {
		if _, ok := known[pair]; !ok {
			known[pair] = stat.Fisher(pair.A, pair.Repeats-pair.A, pair.B, pair.Repeats-pair.B)
		}
		p[i] = known[pair]
	}
	if !stat.Rejects(slices.Min(p)*float64(len(p)), s.alpha) {
		return // the usual case, which spares a large run the sorting
	}
	p, c.proven = stat.Holm(p), map[*Task]bool{}
	for _, t := range s.Tasks {
		if t.Repeats == 0 {
			continue
		}
		if stat.Rejects(p[0], s.alpha) {
			c.proven[t] = true
		}
		p = p[1:]
	}
}

// decide gives each comparison its verdict, from the by-task test adjusted for
// the whole family.
func (s *Summary) decide() {
	adjust := func(test func(*Comparison) float64) []float64 {
		p := make([]float64, len(s.Comparisons))
		for i, c := range s.Comparisons {
			p[i] = test(c)
		}
		return stat.Holm(p)
	}
	fisher := adjust(func(c *Comparison) float64 { return c.Fisher })
	stratified := adjust(func(c *Comparison) float64 { return c.Stratified })
	signFlip := adjust(func(c *Comparison) float64 { return c.SignFlip })
	submitted := adjust(func(c *Comparison) float64 { return c.Submitted })
	for i, c := range s.Comparisons {
		if len(s.Comparisons) > 1 {
			c.Adjusted = &PValues{fisher[i], stratified[i], signFlip[i], submitted[i]}
		}
		if c.Difference == nil {
			continue
		}
		differs := stat.Rejects(stratified[i], s.alpha)
		if s.EarlyStop != nil {
			differs = decided(s.tally(c), len(s.Comparisons))
		}
		c.Verdict = new(NoDifference)
		if differs {
			*c.Verdict = Better
			if *c.Difference < 0 {
				*c.Verdict = Worse
			}
			c.Likely = s.EarlyStop == nil && stat.Rejects(signFlip[i], s.alpha)
		} else {
			c.CostPerExtra = nil
		}
		c.Borderline = differs == (c.Interval[0] <= 0 && c.Interval[1] >= 0)
	}
}

// Is reports whether the comparison has a verdict, and it is v.
func (c *Comparison) Is(v Verdict) bool { return c.Verdict != nil && *c.Verdict == v }
