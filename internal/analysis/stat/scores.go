package stat

import (
	"math"
	"math/bits"
	"slices"
)

// Full is the highest score. Scores are whole numbers, so that sums and ties are exact, and Full is a multiple of
// 100,000 and of each number up to 16, so that five decimals and the usual fractions are too. It fits 32 bits.
const Full = 3_603_600_000

// hundredths rounds a score, or a sum of them, for the exact tests, whose work grows with the number of steps.
func hundredths(score int) int { return int(math.Round(float64(score) / (Full / 100))) }

// exactRepeats is the most repeats of a task whose splits between the arms are listed: 924 of them.
const exactRepeats = 6

// Scores gathers, task by task, what the test and the interval on scores need.
// With no score between 0 and [Full] they are [Stratified] and [Difference]. The zero value is ready to use.
type Scores struct {
	Partial bool // some score is between 0 and Full

	totals     // in whole scores
	sum    int // the gain

	// The rest is for the test, and of the scores in hundredths.
	hundredths  int     // the gain
	spread      float64 // its variance
	step, width int     // what the scores of a task all differ by, and the span of the sums that an arm could get
	repeats     int     // the most of any task that varies
	varying     [][]int // each task's scores in order, for as long as the test may be exact
	joined      []int
}

// Add takes one task's scores in the baseline and in the arm, which are as many.
func (s *Scores) Add(a, b []int) {
	r := len(a)
	if r == 0 {
		return
	}
	s.joined = append(append(s.joined[:0], a...), b...)
	slices.Sort(s.joined)
	s.variance += splitVariance(s.joined, Full)
	for i, x := range s.joined {
		s.joined[i] = hundredths(x)
		s.Partial, s.step = s.Partial || x%Full != 0, gcd(s.step, s.joined[i]-s.joined[0])
	}
	for i := range r {
		s.sum, s.hundredths = s.sum+b[i]-a[i], s.hundredths+hundredths(b[i])-hundredths(a[i])
		s.width += s.joined[r+i] - s.joined[i]
	}
	s.tasks, s.attempts, s.gain = s.tasks+1, s.attempts+float64(r), float64(s.sum)/Full
	if s.joined[0] == s.joined[2*r-1] {
		return
	}
	s.spread += splitVariance(s.joined, 100)
	if s.repeats = max(s.repeats, r); s.exact() {
		s.varying = append(s.varying, slices.Clone(s.joined))
	}
}

// splitVariance is that of the gain over all splits of a task's scores between the arms, in whole scores.
func splitVariance(scores []int, full float64) float64 {
	var total, squares float64
	for _, score := range scores {
		x := float64(score-scores[0]) / full // so that equal scores give exactly 0
		total, squares = total+x, squares+x*x
	}
	n := float64(len(scores))
	return (n*squares - total*total) / (n - 1)
}

// exact never turns true again as tasks are added.
func (s *Scores) exact() bool {
	return s.width <= exactLimit*s.step && (s.repeats <= exactRepeats || !s.Partial)
}

// Mean is the difference in mean score, from -1 to 1.
func (s *Scores) Mean() float64 { return float64(s.sum) / (Full * max(1, s.attempts)) }

// P is that of the permutation test, task by task. It detects any difference between
// the arms' distributions, so with partial scores it does not show alone that the means differ.
func (s *Scores) P() float64 {
	switch {
	case s.step == 0:
		return 1
	case !s.exact():
		return normalTails(float64(s.hundredths)/100, float64(s.step)/100, s.spread)
	}
	d := distribution{1}
	for _, scores := range s.varying {
		d = d.add(splits(scores, s.step))
	}
	return d.tails(s.hundredths / s.step)
}

// splits is the distribution of the sum of half of the sorted scores, in steps above its least.
func splits(scores []int, step int) distribution {
	r := len(scores) / 2
	least, most := 0, 0
	for i := range r {
		least, most = least+scores[i], most+scores[r+i]
	}
	if r > exactRepeats { // so the scores are 0 or 100, and so is the step
		return rarerSplits(r, (most-least)/100)
	}
	kernel, chance := make(distribution, (most-least)/step+1), math.Exp(-logChoose(2*r, r))
	for half := range uint(1) << (2 * r) {
		if bits.OnesCount(half) == r {
			total := 0
			for i, x := range scores {
				total += x * int(half>>i&1)
			}
			kernel[(total-least)/step] += chance
		}
	}
	return kernel
}

// Interval is for the difference in mean score on these tasks. Where scores are partial
// it is widened for a rare collapse from full marks to none that the run happened not to see.
func (s *Scores) Interval(alpha float64) Interval {
	i := s.difference(alpha)
	if !s.Partial {
		return i
	}
	unseen := 1 - math.Pow(alpha/2, 1/s.attempts)
	return Interval{min(i[0], s.Mean()-unseen), max(i[1], s.Mean()+unseen)}.clip()
}

// ScoreSignFlip is [SignFlip] for units whose A and B are sums of scores. Where a unit differs by
// too many steps to convolve, all are rounded to coarser ones, which leaves the test valid.
func ScoreSignFlip(units []Pair) float64 {
	step, largest := 0, 0
	for _, p := range units {
		gap := abs(hundredths(p.B - p.A))
		step, largest = gcd(step, gap), max(largest, gap)
	}
	size := max(1, float64(step), float64(largest)/exactLimit)
	steps := make([]Pair, len(units))
	for i, p := range units {
		steps[i].B = int(math.Round(float64(hundredths(p.B-p.A)) / size))
	}
	return SignFlip(steps)
}
