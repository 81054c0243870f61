package stat

import (
	"math"
	"slices"
	"sort"
)

// Leads bounds each arm's lead over the best of the others. It needs two arms or more, and calls
// difference once for each pair, for the interval of arm b less arm a.
func Leads(arms int, difference func(a, b int) Interval) []Interval {
	leads := slices.Repeat([]Interval{{1, 1}}, arms)
	for b := range arms {
		for a := range b {
			d := difference(a, b)
			leads[b] = Interval{min(leads[b][0], d[0]), min(leads[b][1], d[1])}
			leads[a] = Interval{min(leads[a][0], 0-d[1]), min(leads[a][1], 0-d[0])} // -x would give -0
		}
	}
	return leads
}

// AttemptsWithin is the attempts in each arm after which two arms that tie, with the noise of these tasks,
// have an interval that reaches less than margin from zero. It is 0 without tasks.
func (s *Scores) AttemptsWithin(margin, alpha float64) int {
	if s.attempts == 0 {
		return 0
	}
	return sort.Search(math.MaxInt32, func(n int) bool {
		times := float64(n) / s.attempts
		tie := Scores{Partial: s.Partial, totals: totals{tasks: times * s.tasks, attempts: float64(n), variance: times * s.variance}}
		return n > 0 && tie.Interval(alpha)[1] < margin
	})
}
