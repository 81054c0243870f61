package report

import (
	"fmt"
	"strings"

	"worthit/internal/analysis"
	"worthit/internal/plain"
)

// GateLine is a gate's rule, measured value and result.
func GateLine(s *analysis.Summary, g analysis.Gate) string {
	line := fmt.Sprintf("%s %s for %s: %s", strings.ToUpper(string(g.Result)), plain.Clip(g.Rule, 60), gateArm(g), gateValue(g)+gateScope(s, g))
	if note := gateNote(g); note != "" {
		line += "; " + plain.Clip(note, 200)
	}
	return line
}

// LoneGateLine is [GateLine] for a place that may be read without the report, and so without its label for a simulated run.
func LoneGateLine(s *analysis.Summary, g analysis.Gate) string {
	if s.Simulated {
		return GateLine(s, g) + "; SIMULATED, so it says nothing of a real model"
	}
	return GateLine(s, g)
}

// gateScope says what a gate's figure covers, where a baseline shares only part of the run.
func gateScope(s *analysis.Summary, g analysis.Gate) string {
	switch {
	case shared(s) == "" || g.Value == nil:
		return ""
	case g.Comparison != nil:
		return "," + shared(s)
	case s.Baseline.Matched < s.Baseline.Tasks:
		return ", on all " + plain.Count(s.Baseline.Tasks, "task") + " of this run"
	}
	return ", in every round of this run"
}

func gatesSection(s *analysis.Summary) section {
	sec := section{Title: "Gates", vital: true}
	tones := map[analysis.Result]tone{analysis.Pass: good, analysis.Fail: bad, analysis.Inconclusive: caution}
	for _, g := range s.Gates {
		sec.Parts = append(sec.Parts, paragraph(GateLine(s, g), tones[g.Result]))
	}
	return sec
}

// gateValue words what a gate measured.
func gateValue(g analysis.Gate) string {
	switch {
	case g.Value == nil:
		return plain.Unknown
	case g.Judged:
		return gateFigure(g) + ", as judged"
	}
	return gateFigure(g)
}

func gateFigure(g analysis.Gate) string {
	value, arm := *g.Value, g.Figures
	// A value over its limit gets more digits where rounding would show it on the limit.
	capped := func(format func(float64) string, exact string) string {
		if g.Result == analysis.Fail && g.Cause != analysis.Untrusted && format(value) == format(g.Limit) {
			return fmt.Sprintf(exact, value)
		}
		return format(value)
	}
	switch g.Kind {
	case "not-worse", "better", "within":
		return gateEffect(g, g.Comparison.Effect)
	case "score":
		return "a mean score of " + capped(meanWords, "%.6g")
	case "accuracy":
		words := plain.Percent(*arm.Accuracy)
		if value != g.Limit && words == plain.Percent(g.Limit/100) {
			words = fmt.Sprintf("%.6g%%", value)
		}
		return fmt.Sprintf("%s (%d/%d)", words, arm.Correct, arm.Attempts)
	case "cost-ratio":
		return capped(plain.Times, "%.6gx")
	case "round-cost":
		if arm.CostAtLeast {
			return "at least " + capped(plain.USD, "$%.6g") + " a round"
		}
		return capped(plain.USD, "$%.6g") + " a round"
	}
	return capped(plain.Millis, "%.9g ms") // p95
}

func gateEffect(g analysis.Gate, e analysis.Effect) string {
	text, interval := plain.Signed(*g.Value)+" points", " ("+span(e.GateInterval, 100)+onThese+")"
	switch {
	case e.Metric == analysis.Score && e.P == nil:
		return text + " of score, stopped early"
	case e.Metric == analysis.Score: // its verdict needs the interval too
		text += " of score" + interval
	case g.Kind == "within":
		text += interval
	}
	switch {
	case g.Kind == "within":
		return text
	case e.P == nil:
		return text + ", stopped early"
	}
	return text + ", " + plain.PValue(*e.P)
}

func smallestDrop(detectable float64) string {
	if detectable >= 1 {
		return "a run of this size cannot be counted on to detect any drop"
	}
	return "a run of this size reliably detects only a drop of " + plain.Points(detectable) + " or more"
}

// gateNote words a gate's cause, and is empty if it has none.
func gateNote(g analysis.Gate) string {
	if g.WithoutFaults != nil {
		return "this rests on errors: with them it " + resultWords[g.WithFaults] + ", and without them it " + resultWords[g.WithoutFaults.Result]
	}
	if g.Kind == "better" && g.Cause == 0 && g.Comparison.Is(analysis.NoDifference) {
		return "the difference is not significant"
	}
	if g.Cause == analysis.CouldMissDrop {
		if g.Comparison.Effect.Metric == analysis.Score {
			return possibleDrop(g.Comparison)
		}
		return smallestDrop(*g.Comparison.Detectable)
	}
	return map[analysis.Cause]string{
		analysis.Untrusted:       "a run that is incomplete or not to be trusted never passes",
		analysis.Extended:        "rounds were added after a look at the result",
		analysis.LookedAgain:     "this is a second look at reused attempts",
		analysis.ArmsLeftOut:     "the gain is not significant once the arms that were left out are allowed for; confirm in a fresh ledger",
		analysis.SharedAttempts:  "some attempts are the baseline's own, and can show no change",
		analysis.NoScores:        "no grader gave a score",
		analysis.BadScores:       "some scores are not numbers from 0 to 1",
		analysis.StoppedOnPasses: "the run stopped early on its accuracy, so scores get no test; start a fresh run without --stop-early",
		analysis.NoBlock:         "no task has a result in every arm",
		analysis.NoAnswer:        "no attempt was answered",
		analysis.PastMargin:      "the interval reaches past the margin; add tasks or rounds in a fresh run",
		analysis.Undecided:       "the run stopped early before this was decided; resume it with this rule",
		analysis.Sampled:         "the run stopped early before it had tried every task; resume it with this rule",
		analysis.CostUnknown:     "the cost of " + g.Figures.Name + " is unknown",
		analysis.UsageMissing:    "over 5% of the requests of " + g.Figures.Name + " have no usage",
		analysis.LatencyUnknown:  "the results lack the latency of some or all attempts",
		analysis.Unpaired:        "over 5% of the blocks are missing from some arm",
		analysis.SavedAsCSV:      "the CSV lacks what this gate must allow for",
		analysis.FreeBaseline:    "the baseline cost nothing, so there is no ratio",
	}[g.Cause]
}
