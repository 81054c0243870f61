package report

import (
	"cmp"
	"fmt"
	"math"
	"slices"
	"strconv"
	"strings"

	"worthit/internal/analysis"
	"worthit/internal/cmdline"
	"worthit/internal/plain"
)

// roomyArms is the most arms that leave room on one screen for every part of the short report.
const roomyArms = 5

// shortSections is the body of the short report. Its length grows with the arms, gates and warnings, and not with the tasks.
func shortSections(r Report) []section {
	s := r.Summary
	all := []section{gatesSection(s), warningsSection(r, false), regradeSection(r, listed)}
	if !hasFigures(r) {
		return filled(all)
	}
	all = append(append(all, choiceSections(s)...), legendSection(s))
	if len(s.Arms) > 2 {
		all = append(all, armRowsSection(s))
	} else {
		all = append(all, armColumnsSection(s))
		for _, c := range s.Comparisons {
			all = append(all, section{Title: comparisonTitle(s, c), Parts: []part{{Rows: mainRows(s, c), align: "l"}}})
		}
	}
	roomy := len(s.Arms) <= roomyArms
	if roomy || s.Run.Value == nil {
		all = append(all, changedSection(r))
	}
	if roomy { // otherwise the opening says how large a run it would take
		all = append(all, nextSection(s, false))
	}
	return filled(all)
}

// armColumnsSection has the main figures of one arm or two.
func armColumnsSection(s *analysis.Summary) section {
	t := resultsTable(s, false)
	t.row("latency, median", typicalLatency)
	if s.Run.Tools {
		t.row("input tokens, mean", meanInput)
	}
	t.row("output tokens, mean", meanOutput)
	t.row("cost per round", passCost)
	t.monthly(s)
	parts := []part{t.part}
	if anyNonSubmitter(s) {
		parts = append(parts, paragraph(nonSubmitterNote+".", quiet))
	}
	return section{Title: armsTitle(s), Parts: slices.Concat(parts, fullMarksNote(s), ceilingNote(s))}
}

const nonSubmitterNote = "Non-submitters gave no answer and count as wrong"

func anyNonSubmitter(s *analysis.Summary) bool {
	return slices.ContainsFunc(s.Arms, func(a *analysis.Arm) bool { return a.NonSubmitters > 0 })
}

func meanInput(a *analysis.Arm) string  { return plain.Maybe(a.MeanInput, plain.Round) }
func meanOutput(a *analysis.Arm) string { return plain.Maybe(a.MeanOutput, plain.Round) }

// ceilingNote says that the figures are those of attempts under a ceiling, if they are.
func ceilingNote(s *analysis.Summary) []part {
	if s.Run.Ceiling == nil {
		return nil
	}
	text := "attempt could spend " + plain.Count(*s.Run.Ceiling, either(s.Run.Meter == "total", "token", "output token"))
	if s.Run.CeilingMeasured {
		return []part{paragraph("A stress test: each "+text+", a pilot's median.", neutral)}
	}
	return []part{paragraph("Each "+text+".", neutral)}
}

// armRowsSection has the main figures of three arms or more, less those that the choice has.
func armRowsSection(s *analysis.Summary) section {
	arms := byCost(s.Arms)
	if s.Baseline != nil { // each earlier arm stays above its match
		arms = s.Arms
	}
	t := newArmRows(arms)
	if s.Baseline != nil || byScore(s) {
		t.column("accuracy", func(a *analysis.Arm) string { return plain.Percent(*a.Accuracy) })
	}
	if s.Run.Scored && (s.Baseline != nil || !byScore(s)) {
		t.column("mean\nscore", func(a *analysis.Arm) string { return meanWords(*a.MeanScore) })
	}
	header := "correct in\neach round"
	if len(s.Run.ByRepeat) == 1 {
		header = "correct"
	}
	rounds := len(t.Rows[0])
	t.column(header, func(a *analysis.Arm) string { return counts(a.ByRepeat) })
	t.column("non-\nsubmitters", func(a *analysis.Arm) string { return plain.Int(a.NonSubmitters) })
	if s.Baseline != nil {
		t.column("median\nlatency", typicalLatency)
	}
	t.column("output\ntokens", meanOutput)
	t.column("cost per\nround", passCost)
	if s.Baseline != nil && s.Run.Volume != nil {
		t.column("cost a\nmonth", monthlyCost)
	}
	t.column("Fisher's\np", func(a *analysis.Arm) string {
		if c := comparisonOf(s, a); c != nil {
			return plain.P(cmp.Or(c.Adjusted, &c.PValues).Stratified)
		}
		return ""
	})
	if t.width() > plain.Columns && t.withHeaderLines().widths()[rounds] > len("each round") {
		for i, a := range arms {
			t.Rows[1+i][rounds] = countsRange(a.ByRepeat)
		}
	}
	t.lesser = []string{"output\ntokens", "median\nlatency", header}
	title := "Arms, with each p against " + shortOf(s, s.Comparisons[0].Baseline)
	if s.Baseline != nil {
		title = "Arms, with each p against the earlier run"
	}
	note := nonSubmitterNote
	switch {
	case s.Ended():
		note += ". After an early stop, p decides nothing"
	case s.EarlyStop != nil:
		note += ". With a dropped arm, p decides nothing"
	case byScore(s):
		note += ". Each p is for accuracy, which does not decide"
	case len(s.Comparisons) > 1:
		note += "; p allows for " + plain.Count(len(s.Comparisons), "comparison")
	}
	return section{Title: title, Parts: slices.Concat([]part{t.part, paragraph(note+".", quiet)}, fullMarksNote(s), ceilingNote(s)), spare: len(arms) > roomyArms && s.Baseline == nil && s.Run.Ceiling == nil}
}

// taskListLines is the most lines that a list of tasks may take.
const taskListLines = 3

// changedSection lists the tasks that an arm helped or hurt. Of many comparisons, it takes that of the arm that matters most.
func changedSection(r Report) section {
	s := r.Summary
	shown, lines := s.Comparisons, taskListLines
	switch {
	case len(shown) == 0:
		return section{}
	case len(shown) > 2:
		shown, lines = []*analysis.Comparison{mainComparison(s)}, 2
	case len(shown) == 2:
		lines = 2
	}
	sec, proven := section{hanging: true, spare: len(s.Arms) > roomyArms}, false
	for _, c := range shown {
		better, worse := s.Changed(c)
		proven = proven || len(c.Proven) > 0
		for i, tasks := range [][]*analysis.Task{better, worse} {
			if len(tasks) == 0 {
				continue
			}
			verb := []string{"helped", "hurt"}[i]
			if oneRound(s) {
				verb = []string{"did better on", "did worse on"}[i]
			}
			start := fmt.Sprintf("%s %s %s: ", asNoun(shortOf(s, c.Arm)), verb, plain.Int(len(tasks)))
			sec.Parts = append(sec.Parts, paragraph(taskList(r, c, start, tasks, lines), []tone{good, bad}[i]))
		}
	}
	switch sec.Title = "Tasks that changed, in rounds correct (any one may be luck"; {
	case oneRound(s):
		sec.Title = "Tasks that differed (with one attempt at each, any may be luck"
	case byScore(s):
		sec.Title = "Tasks that changed, in mean score (any one may be luck"
	case proven:
		sec.Title += ", unless starred"
	}
	sec.Title += ")"
	return sec
}

// mainComparison is that of the pick, or else the one with the largest difference.
func mainComparison(s *analysis.Summary) *analysis.Comparison {
	if c := comparisonOf(s, picked(s)); c != nil && s.Baseline == nil {
		return c
	}
	size := func(c *analysis.Comparison) float64 { return math.Abs(c.Effect.Difference) }
	return slices.MaxFunc(s.Comparisons, func(a, b *analysis.Comparison) int { return cmp.Compare(size(a), size(b)) })
}

// taskList names as many of the tasks as fit in some lines of a terminal, and at least one.
func taskList(r Report, c *analysis.Comparison, start string, tasks []*analysis.Task, lines int) (text string) {
	var items []string
	for i, t := range tasks {
		from, to := strconv.Itoa(t.Correct(c.BaselineIndex)), strconv.Itoa(t.Correct(c.ArmIndex))
		if byScore(r.Summary) || t.Attempts(c.BaselineIndex) != t.Attempts(c.ArmIndex) {
			from, to = taskResult(r.Summary, t, c.BaselineIndex), taskResult(r.Summary, t, c.ArmIndex)
		}
		item := taskLabel(r.Source, t)
		if byScore(r.Summary) || !oneRound(r.Summary) {
			item += " (" + from + "→" + to + ")" + either(c.Proven[t], "*", "")
		}
		items = append(items, item)
		longer := start + strings.Join(items, ", ")
		if rest := len(tasks) - 1 - i; rest > 0 {
			longer += " and " + plain.Int(rest) + " more"
		}
		if i > 0 && strings.Count(plain.Wrap(longer, indent, indent+indent), "\n") > lines {
			break
		}
		text = longer
	}
	return text
}

// moreSection says how to see what the text report left out.
func moreSection(r Report) section {
	s := r.Summary
	missed := slices.ContainsFunc(s.Arms, func(a *analysis.Arm) bool { return a.Correct < a.Attempts })
	title, flag := "Every figure", "--details"
	switch {
	case !hasFigures(r), r.Details && !missed:
		return section{}
	case r.Details:
		title, flag = "Read the misses", "--misses"
	case missed:
		title += " (or --misses, for the answers that were not correct)"
	}
	if s.Regrade != nil { // the command would need all of this one's grading flags
		return section{Title: title, Parts: []part{paragraph("Add "+flag+" to this command.", neutral)}}
	}
	return section{Title: title, Parts: []part{{Command: plain.Command(slices.Concat([]string{"worthit", "report"}, s.Run.Ledgers, []string{flag}, reportFlags(r))...)}}}
}

// reportFlags are those without which another report on the ledger would open with other words.
func reportFlags(r Report) (flags []string) {
	s := r.Summary
	number := func(x float64) string { return strconv.FormatFloat(x, 'g', 12, 64) }
	if byScore(s) {
		flags = append(flags, "--metric", "score")
	} else if cmdline.Flags(s.Run.Flags).Has("--metric") { // the ledger may say score
		flags = append(flags, "--metric", s.Run.Wanted.String())
	}
	if s.Baseline != nil {
		flags = append(flags, "--baseline", s.Baseline.Ledger)
	} else if len(s.Comparisons) > 0 && s.Comparisons[0].BaselineIndex > 0 {
		flags = append(flags, "--against", s.Comparisons[0].Baseline)
	}
	if p := s.Pick; p != nil && (p.Margin != analysis.DefaultMargin || len(ownArms(s)) < 3) {
		flags = append(flags, "--margin", number(100*p.Margin))
	}
	if s.Run.Volume != nil {
		flags = append(flags, "--volume", strconv.Itoa(*s.Run.Volume))
	}
	if s.Run.Value != nil {
		flags = append(flags, "--value", number(*s.Run.Value))
	}
	if r.Scorer != "" {
		flags = append(flags, "--scorer", r.Scorer)
	}
	if r.Prices != "" {
		flags = append(flags, "--prices", r.Prices)
	}
	return flags
}
