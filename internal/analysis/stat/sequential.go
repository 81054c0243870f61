package stat

import (
	"math"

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
	bets := [...]float64{-0.8, -0.4, -0.2, -0.1, 0.1, 0.2, 0.4, 0.8}
	var logWealth [len(bets)]float64
	for i, bet := range bets {
		stake := bet / (1 + math.Abs(delta))
		logWealth[i] = float64(t.Wins)*math.Log1p(stake*(1-delta)) +
			float64(t.Losses)*math.Log1p(stake*(-1-delta)) +
			float64(t.Ties)*math.Log1p(stake*-delta)
	}
	return floats.LogSumExp(logWealth[:]) - math.Log(float64(len(bets)))
}

// Interval is the range of differences, on a grid of 0.001, against which the
// evidence is below threshold. When that range is narrower than the grid, it
// is the grid's step around the observed difference.
func (t Tally) Interval(threshold float64) Interval {
	const steps = 1000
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
