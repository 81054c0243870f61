package report

import (
	"fmt"
	"slices"
	"strings"

	"worthit/internal/analysis"
	"worthit/internal/analysis/stat"
	"worthit/internal/plain"
	"worthit/runner"
)

// A figure is one picture: strips along a shared axis. The words of
// its strips give every number that it draws.
type figure struct {
	ID, Title, Caption string
	Strips             []strip
	Ticks              []tick
	Marks              []mark
	Key                []swatch
}

// A strip is one arm's line of a figure. With nothing known it draws nothing.
type strip struct {
	Name, Colour, Value string
	Range               *extent // an interval, or the whiskers of Box
	Box                 *extent
	Median, Dot, Ring   *place
	Bars                []bar
}

type extent struct{ From, To place }

func (e extent) Width() place { return e.To - e.From }

type bar struct {
	extent
	Class string
}

type swatch struct{ Class, Label string }

// A mark is a line across every strip, which the key explains.
type mark struct {
	swatch
	At place
}

func figures(s *analysis.Summary) []figure {
	var all []figure
	if len(s.Comparisons) > 0 && (!byScore(s) || !slices.ContainsFunc(s.Comparisons, func(c *analysis.Comparison) bool { return c.Stopped })) { // else the score has no interval
		all = append(all, differenceFigure(s))
	}
	all = append(all, outcomesFigure(s))
	if s.Run.Ceiling != nil {
		all = append(all, spendFigure(s))
	}
	latency := figure{ID: "latency", Title: "Latency of an attempt"}
	latency.drawSpreads(s, func(a *analysis.Arm) *analysis.Spread { return a.Latency }, 0, plain.Millis, axis.millis)
	tokens := figure{ID: "tokens", Title: "Output tokens of an attempt"}
	tokens.drawSpreads(s, func(a *analysis.Arm) *analysis.Spread { return a.OutputSpread }, 0, plain.Round, axis.tokens)
	// Imported results often lack one or both, and a picture of nothing says nothing.
	if s.Run.Imported == nil || slices.ContainsFunc(s.Arms, func(a *analysis.Arm) bool { return a.Latency != nil }) {
		all = append(all, latency)
	}
	if s.Run.Imported == nil || slices.ContainsFunc(s.Arms, func(a *analysis.Arm) bool { return a.OutputSpread != nil }) {
		all = append(all, tokens)
	}
	return all
}

func armStrip(s *analysis.Summary, arm int, value string) strip {
	return strip{Name: pageName(short(s.Arms[arm])), Colour: armColour(arm), Value: value}
}

func differenceFigure(s *analysis.Summary) figure {
	var low, high float64
	var levels []string
	for _, c := range s.Comparisons {
		if !slices.Contains(levels, levelOf(s, c)) {
			levels = append(levels, levelOf(s, c))
		}
		low, high = min(low, c.Effect.Interval[0], c.Effect.Difference), max(high, c.Effect.Interval[1], c.Effect.Difference)
	}
	margin := max((high-low)/10, 0.001) // so that zero has two sides
	x := newAxis(max(-1, min(low, -margin)), min(1, max(high, margin)), 0.001)
	f := figure{
		ID: "difference", Title: "Difference in " + strings.ToLower(qualityOf(s).name), Ticks: x.ticks(axis.points),
		Marks:   []mark{{swatch{"zero", "no difference"}, x.at(0)}},
		Caption: fmt.Sprintf("In points, with the %s. Right of zero is better.", strings.Join(levels, " or the ")+onThese),
	}
	for _, c := range s.Comparisons {
		e := c.Effect
		row := armStrip(s, c.ArmIndex, points(100*e.Difference, span(e.Interval, 100)))
		if len(levels) > 1 {
			row.Value += ", " + levelOf(s, c)
		}
		row.Name += " against " + pageName(shortOf(s, c.Baseline))
		row.Range, row.Dot = &extent{x.at(e.Interval[0]), x.at(e.Interval[1])}, new(x.at(e.Difference))
		f.Strips = append(f.Strips, row)
	}
	return f
}

func medianLatency(a *analysis.Arm) *float64 {
	if a.Latency == nil {
		return nil
	}
	return &a.Latency.P50
}

// A quality is how the pictures show the metric that decides.
type quality struct {
	name  string
	of    func(*analysis.Arm) (value float64, interval stat.Interval, words string)
	label func(axis, float64) string
}

func qualityOf(s *analysis.Summary) quality {
	if byScore(s) {
		return quality{"Mean score", func(a *analysis.Arm) (float64, stat.Interval, string) {
			return *a.MeanScore, *a.ScoreInterval, meanWords(*a.MeanScore) + " (" + scoreRange(a) + ")"
		}, func(a axis, x float64) string { return a.exact(x, 1) }}
	}
	return quality{"Accuracy", func(a *analysis.Arm) (float64, stat.Interval, string) {
		return *a.Accuracy, *a.AccuracyInterval, plain.Percent(*a.Accuracy) + " (" + shares(*a.AccuracyInterval) + ")"
	}, axis.percent}
}

func outcomesFigure(s *analysis.Summary) figure {
	f := figure{
		ID: "outcomes", Title: "Outcomes", Caption: "Non-submitters count as wrong.",
		Key: []swatch{{"correct", "correct"}, {"wrong", "wrong"}, {"unsubmitted", "non-submitter"}},
	}
	for i, a := range s.Arms {
		var counts []string
		for _, outcome := range analysis.Outcomes {
			if n := a.Outcomes[outcome]; n > 0 {
				counts = append(counts, outcomeWords(outcome)+" "+plain.Int(n))
			}
		}
		row, from := armStrip(s, i, strings.Join(counts, ", ")), place(0)
		for kind, upTo := range []int{a.Correct, a.Submitted, a.Attempts} {
			if to := 100 * place(upTo) / place(a.Attempts); to > from {
				row.Bars, from = append(row.Bars, bar{extent{from, to}, f.Key[kind].Class}), to
			}
		}
		f.Strips = append(f.Strips, row)
	}
	return f
}

func spendFigure(s *analysis.Summary) figure {
	f, ceiling := figure{ID: "spend", Title: "Tokens spent against the ceiling"}, *s.Run.Ceiling
	x := f.drawSpreads(s, func(a *analysis.Arm) *analysis.Spread { return a.Budget.Spent }, float64(ceiling), plain.Round, axis.tokens)
	add := func(class string, tokens int) {
		f.Marks = append(f.Marks, mark{swatch{class, class + " at " + plain.Int(tokens)}, x.at(float64(tokens))})
	}
	if s.Run.Reserve != nil && slices.ContainsFunc(s.Arms, func(a *analysis.Arm) bool { return a.Notice.Mode == runner.Nudge }) {
		add("nudge", s.Run.NudgeAt)
	}
	add("ceiling", ceiling)
	return f
}

// drawSpreads draws a box for each arm, on an axis that reaches at least to
// reach. One far outlier, such as a timeout, is left off, so that it does not squash the boxes.
func (f *figure) drawSpreads(s *analysis.Summary, of func(*analysis.Arm) *analysis.Spread, reach float64,
	words func(float64) string, label func(axis, float64) string,
) axis {
	var most float64
	for _, a := range s.Arms {
		if d := of(a); d != nil {
			reach, most = max(reach, d.P95), max(most, d.Max)
		}
	}
	if most <= 2*reach {
		reach = max(reach, most)
	}
	x := newAxis(0, reach, 1)
	for i, a := range s.Arms {
		row := armStrip(s, i, plain.Unknown)
		if d := of(a); d != nil {
			row.Value = fmt.Sprintf("median %s, p95 %s, max %s", words(d.P50), words(d.P95), words(d.Max))
			row.Range, row.Box, row.Median = &extent{x.at(d.Min), x.at(d.P95)}, &extent{x.at(d.P25), x.at(d.P75)}, new(x.at(d.P50))
			if d.Max <= x.end() {
				row.Ring = new(x.at(d.Max))
			}
			f.Ticks = x.ticks(label)
			f.Caption = "Box: quartiles and median. Line: min to p95. Ring: max, if it fits."
		}
		f.Strips = append(f.Strips, row)
	}
	return x
}
