package stat

import (
	"math"
	"slices"

	"github.com/montanaflynn/stats"
)

// CostRatio is the jackknife interval for the arm's total cost over the
// baseline's. The baseline's cost per task is x and the arm's is y, failed
// attempts included. It reports false unless each paid for two tasks or more.
func CostRatio(x, y []float64, alpha float64) (Interval, bool) {
	if len(x) < 2 || len(x) != len(y) {
		return Interval{}, false
	}
	totalX, _ := stats.Sum(x) // the library fails only on too few values
	totalY, _ := stats.Sum(y)
	leftOut := make([]float64, len(x))
	for i := range x {
		if totalX <= x[i] || totalY <= y[i] {
			return Interval{}, false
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
// each task's mean log latency in the arm minus that in the baseline. It
// reports false with fewer than two tasks, or if a difference is not finite.
func LatencyRatio(meanLogDiffs []float64, alpha float64) (ratio float64, i Interval, ok bool) {
	if len(meanLogDiffs) < 2 {
		return 0, Interval{}, false
	}
	mean, reach := meanInterval(meanLogDiffs, alpha)
	if i, ok = (Interval{math.Exp(mean - reach), math.Exp(mean + reach)}).finite(); !ok {
		return 0, Interval{}, false
	}
	return math.Exp(mean), i, true
}

// CostPerExtra is the interval for the cost of one extra solved task, given
// the costs per task as for CostRatio, those tasks' pairs and their Difference.
// An end below zero is a saving. It reports false with fewer than two tasks, or
// unless the difference is wholly above zero.
func CostPerExtra(x, y []float64, pairs []Pair, difference Interval, alpha float64) (Interval, bool) {
	s := sum(pairs)
	if difference[0] <= 0 || s.tasks < 2 || len(x) != len(pairs) || len(y) != len(pairs) {
		return Interval{}, false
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
