package report

import "worthit/internal/analysis"

// PickMark is how the table and the page mark the pick, which there must be.
func PickMark(s *analysis.Summary) string {
	words, _ := standingWords(s, picked(s))
	return words
}
