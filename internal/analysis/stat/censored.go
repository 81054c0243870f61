package stat

import "slices"

// CensoredMedian is the Kaplan-Meier median of the tokens that attempts need,
// where censored[i] says that attempt i was stopped at tokens[i] and would have
// gone on. With nothing censored it is the lower median.
//
// It reports false when too many were stopped to tell. The median is then only
// known to lie beyond the largest of tokens, which is what it returns.
func CensoredMedian(tokens []int, censored []bool) (int, bool) {
	var finished, stopped []int
	largest := 0
	for i, n := range tokens {
		largest = max(largest, n)
		if censored[i] {
			stopped = append(stopped, n)
		} else {
			finished = append(finished, n)
		}
	}
	slices.Sort(finished)
	slices.Sort(stopped)
	surviving := 1.0
	for i, n := range finished {
		gone, _ := slices.BinarySearch(stopped, n) // stopped before n
		// Taking ties one at a time multiplies out to taking them together.
		surviving *= 1 - 1/float64(len(finished)-i+len(stopped)-gone)
		if surviving <= 0.5+1e-9 {
			return n, true
		}
	}
	return largest, false
}
