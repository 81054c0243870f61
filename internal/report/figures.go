package report

import (
	"fmt"
	"math"
	"slices"
	"strconv"
	"strings"

	"worthit/internal/analysis"
	"worthit/internal/analysis/stat"
	"worthit/internal/plain"
)

// An interval is about the tasks that were run, or about others drawn in the same way.
const (
	onThese     = " on these tasks"
	onLikeThese = " on tasks like these"
)

func level(s *analysis.Summary) string { return plain.Percent(s.Run.Confidence) + " interval" }

// span is an interval, multiplied by a factor, with signs.
func span(i stat.Interval, factor float64) string {
	return plain.Signed(i[0]*factor) + " to " + plain.Signed(i[1]*factor)
}

func shares(i stat.Interval) string { return fmt.Sprintf("%.1f to %.1f%%", 100*i[0], 100*i[1]) }

func dollars(usd *float64, atLeast bool) string {
	if usd != nil && atLeast {
		return "at least " + plain.USD(*usd)
	}
	return plain.Maybe(usd, plain.USD)
}

func outOf(n, total int) string { return plain.Int(n) + "/" + plain.Int(total) }

func countOf(n, total int, noun string) string {
	return plain.Int(n) + " of " + plain.Count(total, noun)
}

func points(difference float64, interval string) string {
	return plain.Signed(difference) + " points (" + interval + ")"
}

func moreOr(x float64, less, same string, format func(float64) string) string {
	switch {
	case format(math.Abs(x)) == format(0):
		return same
	case x < 0:
		return format(-x) + " " + less
	}
	return format(x) + " more"
}

// inPoints shows a share in points, with the digits that the tables give it.
func inPoints(share float64) string { return strings.TrimSuffix(plain.Decimal(100*share), ".0") }

func pointsWords(share float64) string {
	if inPoints(share) == "1" {
		return "1 point"
	}
	return inPoints(share) + " points"
}

// money is plain.USD, with whole dollars from $100 up.
func money(usd float64) string {
	switch {
	case usd < 0:
		return "-" + money(-usd)
	case usd >= 99.995 && usd < 1e15:
		return "$" + plain.Round(usd)
	}
	return plain.USD(usd)
}

// roughMoney is money, with three digits from $10,000 up: $52.8k, $4.27M.
func roughMoney(usd float64) string {
	size, suffix := math.Abs(usd), ""
	if size < 9999.5 {
		return money(usd)
	}
	for _, next := range []string{"k", "M", "B"} {
		if size >= 999.5 {
			size, suffix = size/1000, next
		}
	}
	return either(usd < 0, "-", "") + "$" + strconv.FormatFloat(size, 'g', 3, 64) + suffix
}

// costOf shows a cost that was worked out from an arm's.
func costOf(a *analysis.Arm, usd *float64) string {
	if usd != nil && a.CostAtLeast {
		return "at least " + money(*usd)
	}
	return plain.Maybe(usd, money)
}

// meanCostWords explains an arm that counts as the dearer although its known cost is the lower, or is empty if there is none.
func meanCostWords(s *analysis.Summary) string {
	for _, a := range s.Arms {
		if slices.ContainsFunc(s.Arms, a.SeemsCheaper) {
			return "To compare costs, a request with no reported usage counts as an average one of its arm."
		}
	}
	return ""
}

// qualities shows the accuracies of arms for a sentence, or their mean scores where those decide.
// Percentages are whole, unless that would hide a difference or a rare outcome.
func qualities(s *analysis.Summary, arms ...*analysis.Arm) []string {
	if len(arms) == 2 {
		arms = s.Paired(arms[0], arms[1])
	}
	words, whole := make([]string, len(arms)), true
	for _, a := range arms {
		x := s.Quality(a)
		gap := math.Abs(x - s.Quality(arms[0]))
		whole = whole && (gap == 0 || gap >= 0.03) && (x == 0 || x == 1 || x >= 0.01 && x <= 0.99)
	}
	for i, a := range arms {
		switch x := s.Quality(a); {
		case byScore(s):
			words[i] = meanWords(x)
		case whole:
			words[i] = fmt.Sprintf("%.0f%%", 100*x)
		default:
			words[i] = plain.Percent(x)
		}
	}
	return words
}

// result puts one of qualities in words: "62% correct".
func result(s *analysis.Summary, quality string) string {
	if byScore(s) {
		return "a mean score of " + quality
	}
	return quality + " correct"
}

// either is a if the condition holds, and else b.
func either[T any](condition bool, a, b T) T {
	if condition {
		return a
	}
	return b
}

// few lists up to most names, and counts the rest.
func few(names []string, most int) string {
	if len(names) > most+1 {
		names = append(names[:most:most], plain.Count(len(names)-most, "other"))
	}
	return plain.List(names)
}
