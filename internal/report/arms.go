package report

import (
	"cmp"
	"fmt"
	"math"
	"slices"
	"strings"

	"worthit/internal/analysis"
	"worthit/internal/plain"
	"worthit/runner"
)

// An armTable has a column for each arm and a row for each figure.
type armTable struct {
	part
	arms []*analysis.Arm
}

func newArmTable(s *analysis.Summary) *armTable {
	t := &armTable{part{align: "lr"}, s.Arms}
	t.row("", short)
	return t
}

func (t *armTable) row(label string, cell func(*analysis.Arm) string) {
	row := []string{label}
	for _, a := range t.arms {
		row = append(row, cell(a))
	}
	t.Rows = append(t.Rows, row)
}

// rowIf adds a row that applies only when it does to some arm.
func (t *armTable) rowIf(applies func(*analysis.Arm) bool, label string, cell func(*analysis.Arm) string) {
	if slices.ContainsFunc(t.arms, applies) {
		t.row(label, cell)
	}
}

// resultsTable has what each arm got correct, and the attempts that gave no answer.
func resultsTable(s *analysis.Summary, long bool) *armTable {
	t := newArmTable(s)
	var models []string
	for _, a := range s.Arms {
		if !slices.Contains(models, a.Model) {
			models = append(models, a.Model)
		}
	}
	if len(models) > 1 {
		shortened := plain.ShortNames(models, analysis.NameColumns)
		t.rowIf(func(a *analysis.Arm) bool { return !namedForModel(a) }, "model", func(a *analysis.Arm) string { return shortened[slices.Index(models, a.Model)] })
	}
	t.row("accuracy", func(a *analysis.Arm) string { return counted(*a.Accuracy, a.Correct, a.Attempts) })
	if long {
		t.row(level(s)+", these tasks", func(a *analysis.Arm) string { return shares(*a.AccuracyInterval) })
	}
	if s.Run.Scored {
		t.row("mean score", func(a *analysis.Arm) string { return meanWords(*a.MeanScore) })
	}
	if blocks := s.Run.ByRepeat; len(blocks) > 1 {
		t.row("correct in each round", func(a *analysis.Arm) string { return counts(a.ByRepeat) })
		if slices.Min(blocks) < slices.Max(blocks) || droppedWords(s) != "" {
			t.row("- out of", func(a *analysis.Arm) string {
				if a.Dropped != nil {
					return counts(a.Dropped.ByRepeat)
				}
				return counts(blocks)
			})
		}
	}
	if s.Run.Notices && long {
		t.row("submitted", func(a *analysis.Arm) string { return counted(a.SubmittedShare, a.Submitted, a.Attempts) })
	}
	t.row("non-submitters", func(a *analysis.Arm) string { return plain.Int(a.NonSubmitters) })
	for _, outcome := range analysis.Outcomes[2:] {
		t.rowIf(func(a *analysis.Arm) bool { return a.Outcomes[outcome] > 0 },
			"- "+outcomeWords(outcome), func(a *analysis.Arm) string { return plain.Int(a.Outcomes[outcome]) })
	}
	return t
}

func armsSection(s *analysis.Summary) section {
	t := resultsTable(s, true)
	t.rowIf(func(a *analysis.Arm) bool { return s.Run.Prefix || a.PrefixMissing > 0 },
		"prefix missing", func(a *analysis.Arm) string { return plain.Int(a.PrefixMissing) })
	t.row("latency, median / p95", func(a *analysis.Arm) string { return percentiles(a.Latency) })
	t.rowIf(func(a *analysis.Arm) bool { return a.FirstToken != nil },
		"first token, median / p95", func(a *analysis.Arm) string { return percentiles(a.FirstToken) })
	t.row("output tokens, mean", meanOutput)
	t.row("- reasoning", func(a *analysis.Arm) string { return plain.Maybe(a.MeanReasoned, plain.Round) })
	t.row("cost per round", passCost)
	t.rowIf(func(a *analysis.Arm) bool { return a.UncachedPass != nil }, "- with no prompt cache", func(a *analysis.Arm) string {
		return dollars(cmp.Or(a.UncachedPass, a.PassCost), a.CostAtLeast)
	})
	t.row("cost per 1,000 "+unit(s)+"s", thousandCost)
	t.monthly(s)
	t.row("cost per correct answer", func(a *analysis.Arm) string {
		if a.Correct == 0 {
			return "0 correct"
		}
		return dollars(a.CostPerCorrect, a.CostAtLeast)
	})
	sec := section{Title: armsTitle(s), Parts: append([]part{t.part}, fullMarksNote(s)...)}
	for _, a := range s.Arms {
		if a.DominatedBy != "" {
			sec.Parts = append(sec.Parts, paragraph(fmt.Sprintf("In this run %s was dearer than %s, and no better in %s%s.", asNoun(short(a)), asNoun(shortOf(s, a.DominatedBy)), measure(s), basis(s)), neutral))
		}
	}
	return sec
}

func passCost(a *analysis.Arm) string { return dollars(a.PassCost, a.CostAtLeast) }

func thousandCost(a *analysis.Arm) string { return costOf(a, a.CostPerThousand()) }

func monthlyCost(a *analysis.Arm) string { return costOf(a, a.MonthlyCost) }

func (t *armTable) monthly(s *analysis.Summary) {
	if s.Run.Volume != nil {
		t.row("cost a month, for "+plain.Int(*s.Run.Volume), monthlyCost)
		t.rowIf(func(a *analysis.Arm) bool { return a.UncachedMonthly != nil }, "- with no prompt cache", func(a *analysis.Arm) string {
			return costOf(a, cmp.Or(a.UncachedMonthly, a.MonthlyCost))
		})
	}
}

func counted(share float64, n, total int) string {
	return plain.Percent(share) + " (" + outOf(n, total) + ")"
}

// counts lists a count for each round, or gives their range when there are many.
func counts(byRepeat []int) string {
	if len(byRepeat) <= 8 {
		return strings.Trim(fmt.Sprint(byRepeat), "[]")
	}
	return countsRange(byRepeat)
}

func countsRange(byRepeat []int) string {
	least, most := slices.Min(byRepeat), slices.Max(byRepeat)
	if least == most {
		return plain.Int(least)
	}
	return plain.Int(least) + " to " + plain.Int(most)
}

func outcomeWords(o runner.Outcome) string { return strings.ReplaceAll(string(o), "_", " ") }

func percentiles(s *analysis.Spread) string {
	return plain.Maybe(s, func(s analysis.Spread) string { return plain.Millis(s.P50) + " / " + plain.Millis(s.P95) })
}

func ceilingSection(s *analysis.Summary) section {
	r := s.Run
	if r.Ceiling == nil {
		return section{}
	}
	counts := "output tokens, reasoning included"
	if r.Meter == "total" {
		counts = "tokens, input and output"
	}
	text := fmt.Sprintf("Each attempt could spend %s %s.", plain.Int(*r.Ceiling), counts)
	if r.CeilingMeasured {
		text += " That is the median of an uncapped pilot, chosen so that it binds: this is a stress test, " +
			"and `worthit budget` gives the ceiling to run in production."
	}
	if r.PilotUSD != nil && (*r.PilotUSD > 0 || s.Reused == nil) { // a reused ceiling had no pilot in this run
		text += " The pilot cost " + plain.USD(*r.PilotUSD) + ", which counts in the spend and not in the result."
	}
	t := newArmTable(s)
	count := func(label string, n func(*analysis.Budget) int) {
		t.row(label, func(a *analysis.Arm) string { return plain.Int(n(a.Budget)) })
	}
	count("cut by the ceiling", func(b *analysis.Budget) int { return b.AtCeiling })
	if r.Reserve != nil {
		text += fmt.Sprintf(" The nudge's threshold was %s left.", plain.Count(*r.Reserve, "token"))
		count("- never nudged", func(b *analysis.Budget) int { return b.NeverNudged })
		count("crossed the threshold", func(b *analysis.Budget) int { return b.Crossed })
		count("nudges sent", func(b *analysis.Budget) int { return b.Nudged })
		count("nudges honoured", func(b *analysis.Budget) int { return b.Honoured })
		t.row("wrap-up tokens, median", func(a *analysis.Arm) string { return ifAny(a.Budget.WrapUp, plain.Round) })
	}
	t.row("turns, mean", meanTurns)
	t.row("submitters correct*", func(a *analysis.Arm) string { return ifAny(a.SubmitterAccuracy, plain.Percent) })
	sec := section{Title: "Under the ceiling", Parts: []part{
		paragraph(text, neutral), t.part, paragraph("* Description only: the ceiling picks different submitters in each arm.", quiet),
	}}
	for _, a := range s.Arms {
		if a.Notice.Mode != "" {
			told := strings.ReplaceAll(a.Notice.Text, "{ceiling}", fmt.Sprint(*r.Ceiling))
			sec.Parts = append(sec.Parts, paragraph(fmt.Sprintf(`%s is told: "%s"`, short(a), plain.Clip(told, 600)), neutral))
		}
	}
	return sec
}

// ifAny shows a figure of some of the attempts, which is nil when there are none.
func ifAny(x *float64, format func(float64) string) string {
	if x == nil {
		return "none"
	}
	return format(*x)
}

func meanTurns(a *analysis.Arm) string { return fmt.Sprintf("%.1f", *a.MeanTurns) }

// contextSection shows what tools cost, since every turn pays again for all
// that came before it.
func contextSection(s *analysis.Summary) section {
	if !s.Run.Tools {
		return section{}
	}
	t := newArmTable(s)
	if s.Run.Ceiling == nil {
		t.row("turns, mean", meanTurns)
	}
	note := "An agent's own instructions and tools are part of its first request. All turns include its side requests."
	if slices.ContainsFunc(s.Arms, func(a *analysis.Arm) bool { return a.Overhead != nil || a.Settings.Agent == "" }) {
		t.row("overhead per request*", func(a *analysis.Arm) string { return plain.Maybe(a.Overhead, plain.Int) })
		if note = "* The system message and the tools' descriptions: an estimate, by o200k."; s.Simulated {
			note += " The demo model counts its real requests the same way, so these are all estimates."
		}
	}
	t.row("first request, mean", func(a *analysis.Arm) string { return plain.Maybe(a.FirstInput, plain.Round) })
	inputs := func(label string, input func(arm int) *float64, change func(*analysis.Comparison) *float64) {
		row := []string{label}
		for i := range s.Arms {
			row = append(row, plain.Maybe(input(i), plain.Round))
		}
		for _, c := range s.Comparisons {
			if share := change(c); share != nil {
				row[1+c.ArmIndex] += " (" + strings.TrimSuffix(plain.Signed(math.Round(100**share)), ".0") + "%)"
			}
		}
		t.Rows = append(t.Rows, row)
	}
	inputs("all turns, mean", func(arm int) *float64 { return s.Arms[arm].MeanInput }, func(c *analysis.Comparison) *float64 { return c.InputChange })
	shown, more := largest(s, func(t *analysis.Task, c *analysis.Comparison) float64 { return *cmp.Or(t.InputChange(c), new(0.0)) })
	for _, task := range shown {
		inputs("- "+name(task.ID), task.Input, task.InputChange)
	}
	return section{Title: "Input tokens of an attempt", Parts: []part{t.part, paragraph(note+more, quiet)}}
}
