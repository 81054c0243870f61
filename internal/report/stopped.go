package report

import (
	"fmt"
	"slices"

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

// fewAttempts is the number of attempts in each arm below which the mean cost may well have missed the costly ones.
const fewAttempts = 50

// fewAttemptsWords warns that a run stopped too soon to measure costs well, or is empty if it did not.
func fewAttemptsWords(s *analysis.Summary) string {
	if !s.Ended() || s.Run.Blocks >= fewAttempts || !slices.ContainsFunc(s.Arms, func(a *analysis.Arm) bool { return a.Cost != nil }) {
		return ""
	}
	return "The costs, and so which is cheapest, rest on only " + plain.Count(s.Run.Blocks, "attempt") + " per arm."
}

// tighterWords explains a pick between two arms whose interval still allows it to lose the margin, or is empty.
func tighterWords(s *analysis.Summary) string {
	arm := picked(s)
	if arm == nil || len(s.Comparisons) != 1 {
		return ""
	}
	c := s.Comparisons[0]
	worst := -c.Effect.Interval[0]
	if arm == s.Arms[c.BaselineIndex] {
		worst = c.Effect.Interval[1]
	}
	if worst <= s.Pick.Margin {
		return ""
	}
	return "The interval reaches past your margin because it must hold at both ends, and the choice needs only one."
}

// cutShortWords says that a drop ended a comparison before it was decided, or is empty if none did.
func cutShortWords(c *analysis.Comparison, p pair) string {
	if p.arm.Dropped == nil && p.base.Dropped == nil {
		return ""
	}
	text := "These figures are from the " + plain.Count(c.Blocks, "attempt") + " that both made"
	if c.GainUnder != nil {
		return text + "."
	}
	first := p.base
	if p.base.Dropped == nil || p.arm.Dropped != nil && p.arm.Dropped.Blocks < p.base.Dropped.Blocks {
		first = p.arm
	}
	return text + ": " + p.words(first) + " was dropped before this comparison was decided."
}

// gainUnderWords says that the early stop showed any gain to be under its margin. The comparison must have a GainUnder.
func gainUnderWords(c *analysis.Comparison, p pair) string {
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
			arms = append(arms, fmt.Sprintf("%s after %s", short(a), plain.Int(a.Dropped.Blocks)))
		}
	}
	if arms == nil {
		return ""
	}
	return "Dropped, and measured only on the attempts made until then: " + plain.List(arms) + "."
}

// levelOf names a comparison's interval. One that stopped early has another level than the others of its run.
func levelOf(s *analysis.Summary, c *analysis.Comparison) string {
	switch {
	case c.GainUnder != nil:
		return "95% bounds" // each is one-sided
	case c.Stopped:
		return "99% interval"
	}
	return level(s)
}
