package stat

import (
	"math"
	"sort"

	"gonum.org/v1/gonum/floats"
)

// Tally counts paired attempts for the anytime-valid test, a betting e-process
// after Waudby-Smith and Ramdas. It may be read after every pair, provided that
// pairs are counted in launch order and tasks are shuffled every round.
type Tally struct {
	Wins   int // only the arm passed
	Losses int // only the baseline passed
	Ties   int
}

// LogE is the logarithm of the evidence against the difference being delta.
// If it is delta, the chance that the evidence ever reaches 1/alpha is at most
// alpha.
func (t Tally) LogE(delta float64) float64 {
	return t.logWealth(delta, -0.8, -0.4, -0.2, -0.1, 0.1, 0.2, 0.4, 0.8)
}

// logWealth is the logarithm of the mean wealth of up to eight bets.
func (t Tally) logWealth(delta float64, bets ...float64) float64 {
	var each [8]float64
	for i, bet := range bets {
		stake := bet / (1 + math.Abs(delta))
		each[i] = float64(t.Wins)*math.Log1p(stake*(1-delta)) +
			float64(t.Losses)*math.Log1p(stake*(-1-delta)) +
			float64(t.Ties)*math.Log1p(stake*-delta)
	}
	return floats.LogSumExp(each[:len(bets)]) - math.Log(float64(len(bets)))
}

// Reversed is the tally of the baseline against the arm.
func (t Tally) Reversed() Tally { return Tally{t.Losses, t.Wins, t.Ties} }

// Above reports whether the evidence that the difference is over delta has reached threshold, which is over 1.
// If it is not over delta, the chance that this ever happens is at most 1/threshold.
func (t Tally) Above(delta, threshold float64) bool {
	ahead := float64(t.Wins-t.Losses) > delta*float64(t.Wins+t.Losses+t.Ties) // else no bet has won
	return ahead && t.logWealth(delta, 0.1, 0.2, 0.4, 0.8) >= math.Log(threshold)
}

// Below is [Tally.Above] for the difference being under delta.
func (t Tally) Below(delta, threshold float64) bool { return t.Reversed().Above(-delta, threshold) }

// steps is the number of points of the intervals' grid from 0 to 1.
const steps = 1000

// Bounds are two one-sided bounds on a grid of 0.001: the least difference that the true one has not been shown to be
// above, and the greatest that it has not been shown to be below. Each fails with a chance of at most 1/threshold.
func (t Tally) Bounds(threshold float64) Interval {
	lowest := func(t Tally) int { // the evidence falls as the difference grows
		return sort.Search(2*steps, func(i int) bool { return !t.Above(float64(i-steps)/steps, threshold) }) - steps
	}
	lo, hi := lowest(t), -lowest(t.Reversed())
	return Interval{float64(min(lo, hi)) / steps, float64(max(lo, hi)) / steps} // they cross if no point of the grid is left
}

// Interval is the range of differences, on a grid of 0.001, against which the
// evidence is below threshold. When that range is narrower than the grid, it
// is the grid's step around the observed difference.
func (t Tally) Interval(threshold float64) Interval {
	limit := math.Log(threshold)
	excluded := func(i int) bool { return t.LogE(float64(i)/steps) >= limit }
	lo, hi := -steps, steps
	for lo <= hi && excluded(lo) {
		lo++
	}
	if lo > hi {
		observed := steps * float64(t.Wins-t.Losses) / float64(max(1, t.Wins+t.Losses+t.Ties))
		return Interval{math.Floor(observed) / steps, math.Ceil(observed) / steps}
	}
	for excluded(hi) {
		hi--
	}
	return Interval{float64(lo) / steps, float64(hi) / steps}
}
