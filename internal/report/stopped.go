package report

import (
	"fmt"

	"worthit/internal/analysis"
	"worthit/internal/plain"
)

// stoppedWords says what the early stop saved and what it does to the figures, or is empty if it did nothing.
func stoppedWords(s *analysis.Summary) string {
	e := s.EarlyStop
	if e == nil {
		return ""
	}
	what, share := "Stopping early", plain.Percent(e.SavedShare)
	if !e.Ended {
		what = "Dropping arms"
	}
	if e.SavedUSD != nil {
		share += ", about " + plain.USD(*e.SavedUSD)
	}
	saved := fmt.Sprintf("%s saved %s (%s).", what, plain.Count(e.SavedAttempts, "attempt"), share)
	for _, c := range s.Comparisons {
		if c.GainUnder != nil { // it stopped because the gain looked small
			return saved + " An estimate from a stopped run tends to be high if a gain is found, and low if not."
		}
	}
	return saved + " A difference from a stopped run tends to be high."
}

// futileWords says that the early stop showed any gain to be under its margin, or is empty if it did not.
func futileWords(c *analysis.Comparison, p pair) string {
	if c.GainUnder == nil {
		return ""
	}
	return fmt.Sprintf("Any gain from %s is under %s on these tasks.", p.armWords, exactPoints(*c.GainUnder))
}

// exactPoints shows a margin as the user gave it.
func exactPoints(share float64) string {
	if text := fmt.Sprintf("%.10g", 100*share); text != "1" {
		return text + " points"
	}
	return "1 point"
}

// droppedWords names the arms that the early stop gave up calling, or is empty if there are none.
func droppedWords(s *analysis.Summary) string {
	var arms []string
	for _, a := range s.Arms {
		if a.Dropped != nil {
			arms = append(arms, fmt.Sprintf("%s after %s", name(a.Name), plain.Int(a.Dropped.Blocks)))
		}
	}
	if arms == nil {
		return ""
	}
	return "Dropped, and measured only on the attempts made until then: " + plain.List(arms) + "."
}

// levelOf names a comparison's interval. One that stopped early has a stricter level than the others of its run.
func levelOf(s *analysis.Summary, c *analysis.Comparison) string {
	switch {
	case c.GainUnder != nil:
		return "99%/95% bounds" // the lower and the upper
	case c.Stopped:
		return "99% interval"
	}
	return plain.Percent(s.Run.Confidence) + " interval"
}
