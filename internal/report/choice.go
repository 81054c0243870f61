package report

import (
	"fmt"
	"slices"
	"strings"

	"worthit/internal/analysis"
	"worthit/internal/plain"
	"worthit/runner"
)

// choiceSections follow the opening in every format: the arms by cost with the pick, and what each is worth in dollars.
// Every attempt was correct for two arms, unless the user gave a margin, a volume or a value.
func choiceSections(s *analysis.Summary) []section {
	if s.Run.Blocks == 0 || s.Run.PilotOnly {
		return nil
	}
	return filled([]section{pickSection(s), payoffSection(s)})
}

// picked is the arm that the pick names, or nil.
func picked(s *analysis.Summary) *analysis.Arm {
	if s.Pick == nil {
		return nil
	}
	return armNamed(s, s.Pick.Arm)
}

func armNamed(s *analysis.Summary, armName *string) *analysis.Arm {
	if i := slices.IndexFunc(s.Arms, func(a *analysis.Arm) bool { return armName != nil && a.Name == *armName }); i >= 0 {
		return s.Arms[i]
	}
	return nil
}

// ownArms leaves out the arms of a --baseline ledger.
func ownArms(s *analysis.Summary) []*analysis.Arm {
	return slices.DeleteFunc(slices.Clone(s.Arms), func(a *analysis.Arm) bool {
		return s.Baseline != nil && slices.ContainsFunc(s.Comparisons, func(c *analysis.Comparison) bool { return s.Arms[c.BaselineIndex] == a })
	})
}

// byCost orders arms with the cheapest first, and unknown costs last.
func byCost(arms []*analysis.Arm) []*analysis.Arm {
	return slices.SortedStableFunc(slices.Values(arms), analysis.CompareCost)
}

func withinWords(s *analysis.Summary) string {
	return "shown to be within " + pointsWords(s.Pick.Margin) + " of the best"
}

func pickClaim(s *analysis.Summary) string { return "the cheapest " + withinWords(s) + pickScope(s) }

func pickScope(s *analysis.Summary) string {
	by := ""
	if byScore(s) {
		by = " by score"
	}
	return by + onThese + basis(s) + ", with 95% confidence"
}

// pickFinding names the arm to choose, or says why none can be named. The run must be trusted.
// Unless it is to advise, it states what was shown and leaves the advice to another finding.
func pickFinding(s *analysis.Summary, advise bool) (f Finding) {
	p, arms := s.Pick, ownArms(s)
	words, arm := phrases(arms), picked(s)
	var within []string
	for _, standing := range p.Standings {
		if standing.Status == analysis.WithinMargin {
			within = append(within, words[standing.Figures])
		}
	}
	switch {
	case arm != nil && advise:
		f.Headline, f.Tone = lower(use("Use", inFull(arms, arm)))+": "+pickClaim(s), good
		f.Detail = sentences(pickFigures(s, arm, words), undecidedWords(s, words), mostGainWords(s, arm, words))
	case arm != nil:
		f.Headline, f.Detail = spelled(words[arm], arm)+" is "+pickClaim(s), undecidedWords(s, words)
	case p.Reason == analysis.RestsOnErrors:
		f.Headline, f.Tone = "no arm is named, since the choice rests on errors", caution
		f.Detail = faultCure(s)
	case p.Reason == analysis.StoppedEarly:
		f.Headline, f.Tone = "no arm is named, since the run stopped early on accuracy", caution
		f.Detail = "To choose by score, start a fresh run without --stop-early."
	case len(within) > 0:
		count := plain.Int(len(within)) + either(len(within) == 1, " is ", " are ")
		f.Headline = count + withinWords(s) + onThese + basis(s) + ", with 95% confidence: " + few(within, 3)
		f.Detail = "No arm can be named the cheapest, since a cost is unknown: " + unknownCostCure(s, "give --prices FILE, or choose by latency") + "."
	default:
		nearest := nearestWords(s, words, advise)
		f.Headline, f.Detail = "no arm is yet "+withinWords(s)+onThese+basis(s), sentences(nearest, settleWords(p))
		if advise {
			f.advice = nearest
		}
	}
	f.Headline = "Of " + whatArmsAre(arms) + ", " + f.Headline + "."
	return f
}

// faultCure says what to do about the faults that a pick rests on. A resume makes only the errors again.
func faultCure(s *analysis.Summary) string {
	var faults, cures []string
	note := func(match func(*analysis.Row) bool, fault, cure string) {
		if s.CountAttempts(match) > 0 {
			faults, cures = append(faults, fault), append(cures, cure)
		}
	}
	note((*analysis.Row).PlumbingError, "errors", "--resume tries the errors again.")
	note(timedOut, "timeouts", "For the timeouts, start a fresh run with a longer --timeout.")
	note((*analysis.Row).Empty, "empty replies", "For the empty replies, check the server and start a fresh run.")
	if s.Run.Imported != nil {
		cures = []string{capital(importCure) + "."}
	}
	return "It changes without the " + plain.List(faults) + ". " + strings.Join(cures, " ")
}

func timedOut(r *analysis.Row) bool { return r.Outcome() == runner.Timeout }

// pickFigures sets the pick beside the arm that did best.
func pickFigures(s *analysis.Summary, arm *analysis.Arm, words map[*analysis.Arm]string) string {
	leader := s.Leader()
	if s.Quality(leader) <= s.Quality(arm) {
		return sentences("It got "+result(s, qualities(s, arm)[0])+", and no other arm did better in this run.", ownPrice(s, arm))
	}
	q := qualities(s, arm, leader)
	return sentences(fmt.Sprintf("It got %s, against %s for %s, which did best.", result(s, q[0]), q[1], words[leader]), price(s, pair{arm: arm, base: leader}, "Its"))
}

func undecidedWords(s *analysis.Summary, words map[*analysis.Arm]string) string {
	var cheaper []string
	for _, arm := range s.Pick.Undecided {
		cheaper = append(cheaper, words[armNamed(s, &arm)])
	}
	if cheaper == nil {
		return ""
	}
	return "Cheaper, but still undecided: " + few(cheaper, 3) + "."
}

// mostGainWords points to another arm than the pick if it did better in dollars, which the margin takes no account of.
func mostGainWords(s *analysis.Summary, pick *analysis.Arm, words map[*analysis.Arm]string) string {
	richest := s.Richest()
	if richest == nil || richest == pick || unmet(s, richest) != nil {
		return ""
	}
	text := fmt.Sprintf("%s, %s gained most", capital(atValue(s)), words[richest])
	if base := s.Comparisons[0].Baseline; base == pick.Name || base == richest.Name { // the table has tested these two
		return text + ", but that may be luck."
	}
	return text + "; --against " + plain.Command(whole(pick.Name)) + " tests whether that is luck."
}

func nearestWords(s *analysis.Summary, words map[*analysis.Arm]string, advise bool) string {
	arm := armNamed(s, s.Pick.Nearest)
	switch {
	case arm == nil:
		return "The run is too small to choose from."
	case !advise:
		return fmt.Sprintf("The nearest is %s, within %s.", words[arm], plain.Points(*s.Pick.SmallestMargin))
	}
	return fmt.Sprintf("%s if you must choose now: it is within %s of the best, with 95%% confidence.", use("Use", inFull(ownArms(s), arm)), plain.Points(*s.Pick.SmallestMargin))
}

func settleWords(p *analysis.Pick) string {
	var ways []string
	if p.Plan != nil {
		ways = append(ways, plain.Count(p.Plan.Repeats, "round"))
	}
	if p.TasksNeeded != nil {
		ways = append(ways, "about "+plain.Count(*p.TasksNeeded, "task"))
	}
	if ways == nil {
		return ""
	}
	return "A fresh run of " + strings.Join(ways, " or of ") + " should settle it."
}

func pickSection(s *analysis.Summary) section {
	p := s.Pick
	if p == nil {
		return section{}
	}
	sec := section{Title: "The choice"}
	if arms := ownArms(s); len(arms) > 2 {
		sec.Parts = []part{pickTable(s)}
		if !slices.ContainsFunc(arms, func(a *analysis.Arm) bool { return a.Cost == nil }) {
			sec.Title += ", cheapest first"
		}
	}
	if dropped := droppedWords(s); dropped != "" {
		sec.Parts = append(sec.Parts, paragraph(dropped, quiet))
	}
	switch {
	case p.Reason == analysis.OneArm:
		sec.Parts = append(sec.Parts, paragraph("With one arm there is nothing for --margin to choose between.", quiet))
	case p.Reason == analysis.NotTrusted:
		sec.Parts = append(sec.Parts, paragraph("No arm is named, since the run is not to be trusted.", bad))
	case len(s.Comparisons) > 1: // the opening has the pick
	case !strings.Contains(advice(s, s.Comparisons[0]), withinWords(s)):
		f := pickFinding(s, false)
		sec.Parts = append(sec.Parts, paragraph(f.Headline+" "+f.Detail, neutral))
	case len(p.Undecided) > 0:
		sec.Parts = append(sec.Parts, paragraph(undecidedWords(s, phrases(ownArms(s))), neutral))
	}
	return sec
}

func pickTable(s *analysis.Summary) part {
	table := newArmRows(byCost(ownArms(s)))
	table.column(strings.TrimPrefix(measure(s), "the "), func(a *analysis.Arm) string {
		if byScore(s) {
			return meanWords(*a.MeanScore)
		}
		return plain.Percent(*a.Accuracy)
	})
	table.column("latency", typicalLatency)
	table.column("per 1,000", thousandCost)
	if s.Run.Volume != nil {
		table.column("a month", monthlyCost)
	}
	table.standings(s)
	if s.Run.Volume != nil {
		table.lesser = []string{"per 1,000"}
	}
	return table.part
}

// An armRows has a row for each arm and a column for each figure.
type armRows struct {
	part
	arms []*analysis.Arm
}

func newArmRows(arms []*analysis.Arm) *armRows {
	t := &armRows{part{Rows: make([][]string, 1+len(arms))}, arms}
	t.column("", short)
	t.align = "l"
	return t
}

func (t *armRows) column(header string, cell func(*analysis.Arm) string) {
	t.Rows[0], t.align = append(t.Rows[0], header), t.align+"r"
	t.tallHeader = t.tallHeader || strings.Contains(header, "\n")
	for i, a := range t.arms {
		t.Rows[1+i] = append(t.Rows[1+i], cell(a))
	}
}

// wordsColumn is a column that is aligned to the left.
func (t *armRows) wordsColumn(header string, cell func(*analysis.Arm) string) {
	t.column(header, cell)
	t.align = t.align[:len(t.align)-1] + "l"
}

func standingOf(s *analysis.Summary, a *analysis.Arm) (standing analysis.Standing) {
	if i := slices.IndexFunc(s.Pick.Standings, func(st analysis.Standing) bool { return st.Figures == a }); i >= 0 {
		return s.Pick.Standings[i]
	}
	return standing
}

func (t *armRows) standings(s *analysis.Summary) {
	if len(s.Pick.Standings) == 0 {
		return
	}
	t.tones = []tone{neutral}
	t.wordsColumn("", func(a *analysis.Arm) string {
		words, rowTone := standingWords(s, a)
		t.tones = append(t.tones, rowTone)
		return words
	})
}

// standingWords says what the choice has shown of an arm, or is empty. Only the pick has the tone good, unless it is overruled.
func standingWords(s *analysis.Summary, a *analysis.Arm) (string, tone) {
	switch {
	case s.Pick == nil:
		return "", neutral
	case a == picked(s) && pickOverruled(s):
		return "overruled", caution
	case a == picked(s):
		return "the pick", good
	}
	status := standingOf(s, a).Status
	words := map[analysis.Status]string{analysis.WithinMargin: "qualifies", analysis.Open: "undecided", analysis.RuledOut: "ruled out"}
	return words[status], either(status == analysis.RuledOut, quiet, neutral)
}

// standingsSection has the bounds that the pick goes by.
func standingsSection(s *analysis.Summary) section {
	if s.Pick == nil || len(s.Pick.Standings) == 0 {
		return section{}
	}
	var arms []*analysis.Arm
	for _, arm := range s.Pick.Standings {
		arms = append(arms, arm.Figures)
	}
	table := newArmRows(arms)
	table.column("points", func(a *analysis.Arm) string { return span(standingOf(s, a).Lead, 100) })
	table.standings(s)
	margin := "-" + inPoints(s.Pick.Margin)
	return section{Title: "Each arm against the best of the others", Parts: []part{table.part, paragraph(fmt.Sprintf(
		"An arm qualifies if its whole range is above %s, and is ruled out if it is all below. The ranges are for these tasks.", margin), quiet)}}
}

func typicalLatency(a *analysis.Arm) string {
	return plain.Maybe(medianLatency(a), plain.Millis)
}
