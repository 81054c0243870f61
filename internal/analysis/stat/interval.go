package stat

import "math"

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
