package stat

import (
	"math"

	"github.com/montanaflynn/stats"
)

// power80 is (z + 0.84)², the factor in a plan for 80% power: 7.85 at an alpha of 0.05.
func power80(alpha float64) float64 {
	z := normalQuantile(alpha) + normalQuantile(0.4)
	return math.Ceil(100*z*z) / 100
}

// coinNoise is the variance of a pair of attempts on a task solved half the
// time, which is the most that it can be.
const coinNoise = 0.5

// noiseWith is the variance of a pair of attempts once a difference of delta is
// added to the run. A difference brings noise of its own, up to delta where it
// falls on tasks that always passed, and a plan without that falls short.
func (s totals) noiseWith(delta float64) float64 {
	seen := s.variance / s.attempts
	return max(seen, min(seen+delta, coinNoise))
}

// Detectable is the smallest difference in accuracy that a run like this one
// detects four times in five. It is 1 when the run is too small for any.
func Detectable(pairs []Pair, alpha float64) float64 {
	s := sum(pairs)
	// This solves the formula of RepeatsNeeded for delta, on either branch of noiseWith.
	k := power80(alpha)
	half := 1 + k/2
	growing := half + math.Sqrt(half*half+k*s.variance)
	capped := 1 + math.Sqrt(1+k*s.attempts*s.noiseWith(1))
	if delta := min(growing, capped) / s.attempts; s.attempts > 0 && delta <= 0.99 {
		return delta
	}
	return 1
}

// RepeatsNeeded is the repeats of these tasks that a fresh run needs to detect
// a difference of delta. It is 0 without tasks, or unless delta is above 0.
func RepeatsNeeded(pairs []Pair, delta, alpha float64) int {
	s := sum(pairs)
	if s.attempts == 0 || delta <= 0 {
		return 0
	}
	attempts := power80(alpha)*s.noiseWith(delta)/(delta*delta) + 2/delta
	return roundUp(attempts / s.tasks)
}

// TasksNeeded is the number of tasks like these, each run repeats times, that
// it takes to detect a difference of delta. Repeats shrink only the noise
// within a task, so the pilot must tell that apart from the spread between
// tasks: it reports false unless there are two tasks and one was repeated.
func TasksNeeded(pairs []Pair, delta float64, repeats int, alpha float64) (int, bool) {
	var differences []float64
	var within, repeated, inverseRepeats float64
	for _, p := range pairs {
		if p.Repeats == 0 {
			continue
		}
		a, b, r := float64(p.A), float64(p.B), float64(p.Repeats)
		differences = append(differences, (b-a)/r)
		inverseRepeats += 1 / r
		if p.Repeats > 1 {
			within += (a*(r-a) + b*(r-b)) / (r * (r - 1))
			repeated++
		}
	}
	if len(differences) < 2 || repeated == 0 || delta <= 0 || repeats < 1 {
		return 0, false
	}
	within /= repeated
	tasks, r := float64(len(differences)), float64(repeats)
	observed, _ := stats.SampleVariance(differences) // there are two or more
	between := max(0, observed-within*inverseRepeats/tasks)
	variance := max(between+within/r, delta/r)
	return roundUp(power80(alpha)*variance/(delta*delta) + 2/(r*delta) + 4), true
}

// roundUp does not let rounding error push a whole number to the next.
func roundUp(x float64) int {
	return int(min(math.Ceil(x-1e-9), math.MaxInt32))
}
