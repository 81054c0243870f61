package report

import (
	"fmt"
	"strings"

	"worthit/internal/analysis"
	"worthit/internal/plain"
)

func byScore(s *analysis.Summary) bool { return s.Run.Metric == analysis.Score }

// basis says what a verdict goes by, unless that is what the user asked for, as the rules or a command graded it.
func basis(s *analysis.Summary) string {
	var words []string
	if !byScore(s) && s.Run.Wanted == analysis.Score {
		words = append(words, "by accuracy, for lack of scores")
	}
	if s.Run.Judge != "" {
		words = append(words, "as judged")
	}
	if words == nil {
		return ""
	}
	return " (" + strings.Join(words, ", ") + ")"
}

// measure is what decides, for a sentence.
func measure(s *analysis.Summary) string {
	if byScore(s) {
		return "the mean score"
	}
	return "accuracy"
}

// meanWords shows a mean score. Only full marks are 1.000, and only none are 0.000.
func meanWords(mean float64) string {
	switch {
	case mean > 0 && mean < 0.0005:
		return "<0.001"
	case mean < 1 && mean >= 0.9995:
		return ">0.999"
	}
	return fmt.Sprintf("%.3f", mean)
}

func scoreRange(a *analysis.Arm) string {
	return fmt.Sprintf("%.3f to %.3f", a.ScoreInterval[0], a.ScoreInterval[1])
}

// byAccuracy is the verdict on accuracy, for a report in which the score decides.
func byAccuracy(s *analysis.Summary, c *analysis.Comparison) string {
	if !byScore(s) || c.AccuracyVerdict == nil || s.Trusted && len(s.Comparisons) == 1 && accuracyDisagrees(s) != "" {
		return ""
	}
	return "By accuracy, " + clause(shortOf(s, c.Arm), c.AccuracyVerdict) + "."
}

// onlyByAccuracy reports whether accuracy gives a verdict that the scores, which decide, do not.
func onlyByAccuracy(s *analysis.Summary, c *analysis.Comparison, v analysis.Verdict) bool {
	return byScore(s) && sound(c) && !c.Is(v) && c.AccuracyVerdict != nil && *c.AccuracyVerdict == v
}

// accuracyDisagrees names the differences in accuracy that advice by score would pass over. It is empty if there are none.
func accuracyDisagrees(s *analysis.Summary) string {
	var clauses []string
	for _, v := range []analysis.Verdict{analysis.Better, analysis.Worse} {
		var arms []string
		var p pair
		for _, c := range s.Comparisons {
			if onlyByAccuracy(s, c, v) {
				p = pairOf(s, c)
				arms = append(arms, p.armWords)
			}
		}
		if arms == nil {
			continue
		}
		words := few(arms, 3) + " did " + string(v) + " than " + p.baseWords
		if len(arms) == 1 {
			words += " (" + plain.Percent(*p.arm.Accuracy) + " against " + plain.Percent(*p.base.Accuracy) + ")"
		}
		clauses = append(clauses, words)
	}
	if clauses == nil {
		return ""
	}
	return "That goes by scores. By accuracy, " + strings.Join(clauses, ", and ") + ", which is unlikely to be luck."
}

// possibleDrop is how far below zero an interval reaches. The plans' formula for what a run could miss is for accuracy.
func possibleDrop(c *analysis.Comparison) string {
	return "the interval allows a drop of up to " + plain.Points(max(0, -c.Effect.GateInterval[0]))
}

// scoreRows are the lines on scores in a comparison's table of tests.
func scoreRows(s *analysis.Summary, c *analysis.Comparison) [][]string {
	t := c.Score
	if t == nil {
		return nil
	}
	if t.P == nil {
		return [][]string{{"mean score", plain.Signed(100*t.Difference) + " points (stopped early: decides nothing)"}}
	}
	p := plain.PValue(*t.P)
	if t.AdjustedP != nil {
		p += ", Holm " + plain.P(*t.AdjustedP)
	}
	remark := role(s, analysis.Score, t.Verdict)
	if t.Overruled && t.Verdict != nil {
		remark = "not enough: the interval holds zero"
	}
	rows := [][]string{
		{"mean score", points(100*t.Difference, level(s)+" "+span(*t.Interval, 100)+onThese)},
		{"scores, by task", p + " (" + remark + ")"},
	}
	if byScore(s) {
		rows = append(rows, []string{"tasks like these", level(s) + " " + span(*t.WideInterval, 100) + ", sign-flip " + plain.PValue(*t.SignFlip)})
	}
	return rows
}

// role says that a test decides, or else what its own verdict is.
func role(s *analysis.Summary, m analysis.Metric, v *analysis.Verdict) string {
	switch {
	case v == nil:
		return "no verdict"
	case s.Run.Metric == m:
		return "decides the verdict"
	case *v == analysis.NoDifference:
		return "detects no difference"
	}
	return string(*v) + ", but does not decide"
}

// taskResult is a task's figure in an arm, by the metric that decides.
func taskResult(s *analysis.Summary, t *analysis.Task, arm int) string {
	if byScore(s) {
		return ifAny(t.MeanScore(arm), twoPlaces)
	}
	return outOf(t.Correct(arm), t.Attempts(arm))
}

func twoPlaces(score float64) string {
	if score > 0 && score < 0.005 || score >= 0.995 && score < 1 { // it would look like no marks, or full marks
		return meanWords(score)
	}
	return fmt.Sprintf("%.2f", score)
}
