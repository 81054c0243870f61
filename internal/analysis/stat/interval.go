package stat

import (
	"math"
	"slices"

	"github.com/montanaflynn/stats"
)

// Wilson is the continuity-corrected Wilson interval for x passes out of n.
// For tasks like these, give it the number of tasks and the passes per repeat,
// which need not be whole.
func Wilson(x float64, n int, alpha float64) Interval {
	z, size := normalQuantile(alpha), float64(n)
	bound := func(y, sign float64) float64 {
		return (y + z*z/2 + sign*z*math.Sqrt(y*(1-y/size)+z*z/4)) / (size + z*z)
	}
	i := Interval{0, 1}
	if x > 0.5 {
		i[0] = bound(x-0.5, -1)
	}
	if x < size-0.5 {
		i[1] = bound(x+0.5, 1)
	}
	return i
}

// Difference is the interval for the difference in accuracy on these tasks.
//
// It inverts the continuity-corrected stratified score test. That alone
// collapses when nearly every attempt passes, so it is widened to hold the
// Wilson interval of the net gain. Its coverage rests on simulation, not proof.
func Difference(pairs []Pair, alpha float64) Interval {
	s, z := sum(pairs), normalQuantile(alpha)
	degrees := 2*s.attempts - s.tasks
	if z*z >= degrees {
		return Interval{-1, 1}
	}
	k := z * z / degrees
	residual := max(0, s.variance-s.gain*s.gain/degrees)
	reach := (1 + math.Sqrt(k+(1-k)*z*z*residual)) / (1 - k)

	least := Wilson(math.Abs(s.gain), int(s.attempts), alpha)
	switch {
	case s.gain < 0:
		least = Interval{-least[1], -least[0]}
	case s.gain == 0:
		least[0] = -least[1]
	}
	return Interval{
		min((s.gain-reach)/s.attempts, least[0]),
		max((s.gain+reach)/s.attempts, least[1]),
	}.clip()
}

// WideDifference is the interval for the difference in accuracy on tasks like
// these: a t interval over the tasks and two phantoms, one wholly won and one
// wholly lost. Where repeats differ, tasks weigh as they do in Difference.
func WideDifference(pairs []Pair, alpha float64) Interval {
	s := sum(pairs)
	if s.tasks < 2 {
		return Interval{-1, 1}
	}
	repeats, n := s.attempts/s.tasks, s.tasks+2
	squares := 2.0
	for _, p := range pairs {
		d := float64(p.B-p.A) / repeats
		squares += d * d
	}
	mean := s.gain / (repeats * n)
	reach := studentQuantile(alpha, s.tasks-1) * math.Sqrt(max(0, squares/n-mean*mean)/n)
	return Interval{mean - reach, mean + reach}.clip()
}

// CostRatio is the jackknife interval for the arm's total cost over the
// baseline's. The baseline's cost per task is x and the arm's is y, failed
// attempts included. It is nil unless each paid for two tasks or more.
func CostRatio(x, y []float64, alpha float64) *Interval {
	if len(x) < 2 || len(x) != len(y) {
		return nil
	}
	totalX, _ := stats.Sum(x) // the library fails only on too few values
	totalY, _ := stats.Sum(y)
	leftOut := make([]float64, len(x))
	for i := range x {
		if totalX <= x[i] || totalY <= y[i] {
			return nil
		}
		leftOut[i] = math.Log((totalY - y[i]) / (totalX - x[i]))
	}
	tasks := float64(len(x))
	variance, _ := stats.PopulationVariance(leftOut)
	factor := math.Exp(studentQuantile(alpha, tasks-1) * math.Sqrt(variance*(tasks-1)))
	ratio := totalY / totalX
	return Interval{ratio / factor, ratio * factor}.finite()
}

// LatencyRatio is the ratio of geometric mean latencies and its interval, from
// each task's mean log latency in the arm minus that in the baseline. With
// fewer than two tasks, or a difference that is not finite, the interval is nil
// and the ratio means nothing.
func LatencyRatio(meanLogDiffs []float64, alpha float64) (float64, *Interval) {
	if len(meanLogDiffs) < 2 {
		return 0, nil
	}
	mean, reach := meanInterval(meanLogDiffs, alpha)
	return math.Exp(mean), Interval{math.Exp(mean - reach), math.Exp(mean + reach)}.finite()
}

// CostPerExtra is the interval for the cost of one extra solved task, given
// the costs per task as for CostRatio, those tasks' pairs and their Difference.
// An end below zero is a saving. It is nil with fewer than two tasks, or
// unless the difference is wholly above zero.
func CostPerExtra(x, y []float64, pairs []Pair, difference Interval, alpha float64) *Interval {
	s := sum(pairs)
	if difference[0] <= 0 || s.tasks < 2 || len(x) != len(pairs) || len(y) != len(pairs) {
		return nil
	}
	repeats := s.attempts / s.tasks
	extra := make([]float64, 0, len(pairs))
	for i, p := range pairs {
		if p.Repeats > 0 {
			extra = append(extra, (y[i]-x[i])/repeats)
		}
	}
	mean, reach := meanInterval(extra, alpha)
	ends := []float64{
		(mean - reach) / difference[0], (mean - reach) / difference[1],
		(mean + reach) / difference[0], (mean + reach) / difference[1],
	}
	return Interval{slices.Min(ends), slices.Max(ends)}.finite()
}

// meanInterval returns the mean of two values or more, and how far its t
// interval reaches to either side.
func meanInterval(xs []float64, alpha float64) (mean, reach float64) {
	n := float64(len(xs))
	mean, _ = stats.Mean(xs)
	variance, _ := stats.SampleVariance(xs)
	return mean, studentQuantile(alpha, n-1) * math.Sqrt(variance/n)
}
