// Package stat holds the tests, intervals and planning formulas for two arms
// that ran the same tasks.
//
// Everything here is a pure function. Tests are two-sided, differences are arm
// minus baseline as a share of attempts, and an alpha lies strictly between 0
// and 1. No result is NaN or infinite: without data a p-value is 1 and an
// interval is the whole range, and where that makes no sense it is nil, or a
// second result says that there is no answer.
package stat

import (
	"math"

	"gonum.org/v1/gonum/mathext"
)

// Interval is a lower and an upper bound.
type Interval [2]float64

// Pair is one task: the passes of the baseline (A) and of the arm (B), each out
// of Repeats. Tasks may differ in Repeats; one with none is ignored.
type Pair struct{ A, B, Repeats int }

// Plus adds up two tasks, for the methods that take a unit of like tasks as one.
func (p Pair) Plus(q Pair) Pair { return Pair{p.A + q.A, p.B + q.B, p.Repeats + q.Repeats} }

// totals are the sums over tasks that most methods start from.
type totals struct {
	tasks    float64
	attempts float64 // in one arm
	gain     float64 // the arm's passes minus the baseline's
	variance float64 // of gain, if the arms do not differ on any task
}

func sum(pairs []Pair) totals {
	var s totals
	for _, p := range pairs {
		if p.Repeats == 0 {
			continue
		}
		r, passes := float64(p.Repeats), float64(p.A+p.B)
		s.tasks++
		s.attempts += r
		s.gain += float64(p.B - p.A)
		s.variance += passes * (2*r - passes) / (2*r - 1)
	}
	return s
}

// normalQuantile is the z that leaves alpha in the two tails together.
func normalQuantile(alpha float64) float64 {
	return math.Sqrt2 * math.Erfinv(1-alpha)
}

// studentQuantile is the t that leaves alpha in the two tails together.
func studentQuantile(alpha, degrees float64) float64 {
	x := mathext.InvRegIncBeta(degrees/2, 0.5, alpha)
	return math.Sqrt(degrees * (1 - x) / x)
}

// finite is i if both its ends are numbers, and otherwise nil.
func (i Interval) finite() *Interval {
	if width := i[1] - i[0]; math.IsNaN(width) || math.IsInf(width, 0) {
		return nil
	}
	return &i
}

// clip limits i to the values that a difference of two shares can take.
func (i Interval) clip() Interval {
	return Interval{max(i[0], -1), min(i[1], 1)}
}

// Hull is the smallest interval that holds both.
func (i Interval) Hull(j Interval) Interval { return Interval{min(i[0], j[0]), max(i[1], j[1])} }
