package report

import (
	"cmp"
	"fmt"
	"slices"
	"strconv"
	"strings"

	"worthit/internal/analysis"
	"worthit/internal/cmdline"
	"worthit/internal/plain"
)

// listed is the most rows in a list that grows with the run. JSON has them all.
const listed = 20

// sections is the body of the long report, less the choice, with only what applies to this run.
func sections(r Report) []section {
	s := r.Summary
	all := []section{gatesSection(s), warningsSection(r, true), regradeSection(r, 5*listed)}
	if hasFigures(r) {
		all = append(all, legendSection(s), armsSection(s), wholeNamesSection(s))
		for _, c := range s.Comparisons {
			all = append(all, testsSection(s, c))
		}
		all = append(all, standingsSection(s), ceilingSection(s), nextSection(s, true), fieldsSection(s), recallSection(s), confusionsSection(s))
		all = append(all, tasksSection(r), tagsSection(s), contextSection(s))
	}
	return filled(all)
}

// longSections is the body of the report with --details.
func longSections(r Report) []section {
	all := sections(r)
	if !hasFigures(r) {
		return all
	}
	return slices.Insert(all, slices.IndexFunc(all, func(sec section) bool { return !sec.vital }), choiceSections(r.Summary)...)
}

func hasFigures(r Report) bool {
	return r.Summary.Run.Blocks > 0 && !r.Summary.Run.PilotOnly && !r.Misses
}

func filled(all []section) []section {
	return slices.DeleteFunc(all, func(sec section) bool { return len(sec.Parts) == 0 })
}

func regradeSection(r Report, most int) section {
	s := r.Summary
	if s.Regrade == nil {
		return section{}
	}
	changes := s.Regrade.Changes
	kept := "The ledger is as it was."
	if len(changes) > 0 {
		kept = "The ledger keeps the old grades, so give " + cmp.Or(plain.List(r.GradingFlags), "--regrade") + " again in every later report."
	}
	sec := section{Title: "Graded again", Parts: []part{paragraph(plain.Count(len(changes), "outcome")+" changed. "+kept, neutral)}}
	rows := [][]string{{"task", "arm", "round", "was", "is"}}
	for _, c := range changes[:min(len(changes), most)] {
		rows = append(rows, []string{name(c.Task), name(c.Arm), fmt.Sprint(c.Repeat), string(c.From), string(c.To)})
	}
	if len(changes) > 0 {
		sec.Parts = append(sec.Parts, part{Rows: rows, align: "llrl"})
	}
	if rest := len(changes) + 1 - len(rows); rest > 0 {
		sec.Parts = append(sec.Parts, paragraph(fmt.Sprintf("The JSON report lists the other %s.", plain.Int(rest)), quiet))
	}
	return sec
}

// nextSection follows the comparison that would take the largest run, since
// one command runs all the arms. Unless it is long, it has the first step alone.
func nextSection(s *analysis.Summary, long bool) section {
	var next *analysis.Next
	detectable := 0.0
	for _, c := range s.Comparisons {
		if c.Next != nil && (next == nil || *c.Detectable > detectable) {
			next, detectable = c.Next, *c.Detectable
		}
	}
	sec := section{Title: "What to run next"}
	say := func(format string, args ...any) {
		sec.Parts = append(sec.Parts, paragraph(fmt.Sprintf(format, args...), neutral))
	}
	more := func() bool { return long || len(sec.Parts) == 0 }
	plan := func(aim string, p analysis.Plan) {
		if s.Run.Imported != nil {
			say("%s, make a fresh run of %s%s.", aim, plain.Count(p.Repeats, "round"), planPrice(p))
			return
		}
		sec.Title = "What to run next, in a fresh ledger"
		say("%s, run %s%s:", aim, plain.Count(p.Repeats, "round"), planPrice(p))
		sec.Parts = append(sec.Parts, part{Command: nextCommand(s, p)})
	}
	if !long && picked(s) != nil { // the choice is made
		next = nil
	}
	unsettled := s.Pick != nil && s.Pick.Plan != nil
	flags := cmdline.Flags(s.Run.Flags)
	if limit, _ := strconv.Atoi(flags.Value("--limit")); limit > 0 && limit == s.Run.Planned && (unsettled || next != nil && !next.NonePass) {
		sec.Title = "What to run next, in a fresh ledger"
		say("--limit kept this run to %s. Run the rest too before you add rounds:", plain.Count(limit, "task"))
		sec.Parts = append(sec.Parts, part{Command: flags.Without("--limit").String()})
	}
	if unsettled && more() {
		plan("To settle the choice", *s.Pick.Plan)
	}
	if next == nil {
		return sec
	}
	if next.AllPass && more() {
		say("Both arms got everything correct. Harder tasks would say more than rounds.")
	}
	if next.NonePass && more() {
		say("Neither arm got anything correct. Read the misses before paying for more: the labels or the format may be at fault.")
	}
	for _, p := range next.Plans {
		if more() {
			plan(fmt.Sprintf("To detect %.0f points on these tasks", 100*p.Difference), p)
		}
	}
	if next.MoreTasks && more() {
		groups := ""
		if next.UnitsNeeded != nil {
			groups = ", in " + plain.Count(*next.UnitsNeeded, "group") + " of the present size"
		}
		say("To detect 10 points on tasks like these, no number of rounds is enough and more tasks would help: about %s in all%s.",
			plain.Int(*next.TasksNeeded), groups)
	}
	return sec
}

// planPrice is what a fresh run should take, as far as that is known.
func planPrice(p analysis.Plan) string {
	var known []string
	if p.CostUSD != nil {
		known = append(known, money(*p.CostUSD))
	}
	if p.Seconds != nil {
		known = append(known, plain.Millis(1000**p.Seconds))
	}
	switch {
	case known == nil:
		return " (cost unknown)"
	case p.CostUSD == nil:
		known = append(known, "cost unknown")
	}
	return " (about " + strings.Join(known, ", ") + ")"
}

// nextCommand is the command that carries out a plan. It is empty for results from elsewhere.
func nextCommand(s *analysis.Summary, p analysis.Plan) string {
	if s.Run.Imported != nil {
		return ""
	}
	flags := cmdline.Flags(s.Run.Flags).With("--repeats", fmt.Sprint(p.Repeats))
	if p.MaxCostUSD != nil {
		flags = flags.With("--max-cost", fmt.Sprintf("%.2f", *p.MaxCostUSD))
	}
	return flags.String()
}
