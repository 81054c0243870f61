package report

import (
	"fmt"
	"slices"

	"worthit/internal/analysis"
	"worthit/internal/plain"
)

func comparisonTitle(s *analysis.Summary, c *analysis.Comparison) string {
	return short(s.Arms[c.ArmIndex]) + " against " + short(s.Arms[c.BaselineIndex])
}

// testRow is the row of one test of accuracy.
func testRow(c *analysis.Comparison, label string, p func(analysis.PValues) float64, remark string) []string {
	text := plain.PValue(p(c.PValues))
	if c.Adjusted != nil {
		text += ", Holm " + plain.P(p(*c.Adjusted))
	}
	if c.Stopped {
		remark = "stopped early: decides nothing"
	}
	return []string{label, text + " (" + remark + ")"}
}

// mainRows are the difference that decides and Fisher's tests, below an empty header.
func mainRows(s *analysis.Summary, c *analysis.Comparison) [][]string {
	rows, label := [][]string{nil}, "difference"
	if c.Score != nil {
		label = "accuracy"
	}
	if byScore(s) {
		rows = append(rows, scoreRows(s, c)...)
	}
	interval := levelOf(s, c) + " " + span(*c.Interval, 100) + onThese
	rows = append(rows, []string{label, points(100**c.Difference, interval)},
		testRow(c, "Fisher, by task", func(p analysis.PValues) float64 { return p.Stratified }, role(s, analysis.Accuracy, c.AccuracyVerdict)),
		testRow(c, "Fisher, pooled", func(p analysis.PValues) float64 { return p.Fisher }, "non-submitters count as wrong in both"))
	if s.Run.Ceiling != nil || s.Run.Notices {
		rows = append(rows, testRow(c, "Fisher, submitted", func(p analysis.PValues) float64 { return p.Submitted }, "on how often an answer was given"))
	}
	return rows
}

// testsSection has all the figures of a comparison.
func testsSection(s *analysis.Summary, c *analysis.Comparison) section {
	sec := section{Title: comparisonTitle(s, c)}
	if len(s.Comparisons) > 1 { // the opening speaks of them together
		f := verdict(s, c, "")
		sec.Parts = append(sec.Parts, paragraph(f.Headline+" "+f.Detail, f.Tone))
	}
	sec.Parts = append(sec.Parts, part{Rows: slices.Concat(mainRows(s, c), furtherTests(s, c), tradeRows(s, c)), align: "l"})
	if c.Verdict != nil && c.TimeMisleads() {
		sec.Parts = append(sec.Parts, paragraph("A few long attempts decide the time per round: a typical one takes "+
			plain.Times(c.LatencyRatio.Value)+" as long.", neutral))
	}
	if len(s.Comparisons) > 1 && c.Payoff != nil && c.Payoff.BreakEven != nil {
		sec.Parts = append(sec.Parts, paragraph(breakEvenWords(s, c), neutral))
	}
	return sec
}

func furtherTests(s *analysis.Summary, c *analysis.Comparison) (rows [][]string) {
	if byScore(s) {
		return nil
	}
	rows = append(rows, testRow(c, "sign-flip", func(p analysis.PValues) float64 { return p.SignFlip }, "for tasks like these"))
	switch {
	case c.Stopped:
	case *c.Detectable >= 1:
		rows = append(rows, []string{"could detect", "no difference reliably: the run is too small"})
	default:
		rows = append(rows, []string{"could detect", plain.Points(*c.Detectable) + " or more, four times in five"})
	}
	return append(rows, scoreRows(s, c)...)
}

// tradeRows say what an arm gains in one round, and what it costs.
func tradeRows(s *analysis.Summary, c *analysis.Comparison) [][]string {
	extra := plain.Maybe(c.ExtraCost, func(usd float64) string { return moreOr(usd, "less", "the same", plain.USD) })
	if c.ExtraCost != nil && (s.Arms[c.ArmIndex].CostAtLeast || s.Arms[c.BaselineIndex].CostAtLeast) {
		extra = "about " + extra
	}
	rows := [][]string{
		{"correct per round", fmt.Sprintf("%s of %s (%s %s)", moreOr(*c.ExtraTasks, "fewer", "as many", plain.Decimal),
			plain.Count(s.Run.PassTasks, "task"), levelOf(s, c), span(*c.ExtraTasksInterval, 1))},
		{"time per round", plain.Maybe(c.ExtraSeconds, func(seconds float64) string {
			return moreOr(1000*seconds, "less", "the same", plain.Millis) + ", for all tasks one after another"
		})},
		{"cost per round", extra},
	}
	estimate := func(label string, e *analysis.Estimate, format func(float64) string, scope string) {
		if e == nil {
			return
		}
		text := format(e.Value)
		if e.Interval != nil {
			text += fmt.Sprintf(" (95%% interval %s to %s%s)", format(e.Interval[0]), format(e.Interval[1]), scope)
		}
		rows = append(rows, []string{label, text})
	}
	estimate("cost", c.CostRatio, plain.Times, onLikeThese)
	estimate("latency", c.LatencyRatio, plain.Times, onLikeThese)
	if extra := c.CostPerExtra; extra != nil && extra.Value <= 0 {
		return append(rows, []string{"one more correct", "free: better and no dearer"})
	}
	estimate("one more correct", c.CostPerExtra, plain.USD, onThese)
	return rows
}
