package report

import (
	"fmt"
	"math"
	"slices"

	"worthit/internal/analysis"
	"worthit/internal/plain"
)

const resembleNote = "These figures hold only if your tasks resemble your traffic."

// worth is whether a comparison's arm pays, or empty if that was not worked out.
func worth(c *analysis.Comparison) analysis.Worth {
	if c.Payoff == nil || c.Payoff.Verdict == nil {
		return ""
	}
	return *c.Payoff.Verdict
}

// valued is the thing that --value gives the worth of.
func valued(s *analysis.Summary) string {
	if byScore(s) {
		return "a full score"
	}
	return "a correct answer"
}

func atValue(s *analysis.Summary) string { return "at " + money(*s.Run.Value) + " " + valued(s) }

// netOf is a comparison's net gain and what it is counted over: a month if the user gave a volume.
func netOf(s *analysis.Summary, c *analysis.Comparison) (net *analysis.Estimate, per string) {
	if s.Run.Volume != nil {
		return c.MonthlyNet, "a month"
	}
	return c.Payoff.Net, "per " + unit(s)
}

func netSize(s *analysis.Summary, c *analysis.Comparison) string {
	net, per := netOf(s, c)
	return money(math.Abs(net.Value)) + " " + per
}

var refusals = map[analysis.Reason]string{
	analysis.NotTrusted:   "the run is not to be trusted",
	analysis.TooFewTasks:  "it takes at least two different tasks",
	analysis.StoppedEarly: "the run stopped early, which tends to overstate a gain; start a fresh run without --stop-early",
}

// refusal says why no sum in dollars is given.
func refusal(s *analysis.Summary, reason analysis.Reason) string {
	if reason == analysis.UnknownCost {
		return "a cost is unknown; " + unknownCostCure(s, "--prices FILE gives the rates")
	}
	return refusals[reason]
}

func payoffSection(s *analysis.Summary) section {
	if s.Run.Volume == nil && s.Run.Value == nil {
		return section{}
	}
	sec := section{Title: "In dollars"}
	say := func(text string, t tone) {
		if !slices.ContainsFunc(sec.Parts, func(p part) bool { return p.Text == text }) {
			sec.Parts = append(sec.Parts, paragraph(text, t))
		}
	}
	worked := slices.DeleteFunc(slices.Clone(s.Comparisons), func(c *analysis.Comparison) bool { return c.Payoff.Reason != "" })
	if s.Run.Volume != nil && (s.Run.Value == nil || len(worked) == 0) {
		say(monthWords(s), neutral)
	}
	switch {
	case len(worked) == 0:
	case len(s.Comparisons) == 1:
		if s.Run.Value != nil {
			say(netWords(s, worked[0]), neutral)
		}
		say(breakEvenWords(s, worked[0]), neutral)
	case s.Run.Value != nil:
		against := pairOf(s, worked[0]).baseWords
		_, per := netOf(s, worked[0])
		sec.Title, sec.Parts = "In dollars "+per+" against "+against+", "+atValue(s), []part{netTable(s, worked)}
	}
	for _, c := range s.Comparisons {
		if c.Payoff.Reason != "" && s.Run.Value != nil {
			say("No net gain is given"+either(len(worked) > 0, " for some arms", "")+", since "+refusal(s, c.Payoff.Reason)+".", caution)
		}
	}
	if len(s.Comparisons) == 0 && s.Run.Value != nil {
		say("No net gain is given, since it takes two arms.", caution)
	}
	if len(worked) > 0 || s.Run.Volume != nil && slices.ContainsFunc(s.Arms, func(a *analysis.Arm) bool { return a.MonthlyCost != nil }) {
		if s.Run.Value == nil && len(worked) > 1 {
			say("With --value, the report also says what each arm gains.", neutral)
		}
		say(familyNote(s, worked)+resembleNote+cacheNote(s), quiet)
	}
	return sec
}

// monthWords is what a month costs: in both arms of two, and in the cheapest and the dearest of more.
func monthWords(s *analysis.Summary) string {
	arms := slices.DeleteFunc(byCost(s.Arms), func(a *analysis.Arm) bool { return a.MonthlyCost == nil })
	if len(arms) == 0 {
		return "No monthly cost is given, since " + refusal(s, analysis.UnknownCost) + "."
	}
	cost := func(a *analysis.Arm) string {
		switch len(s.Arms) {
		case 1:
			return monthlyCost(a)
		case 2:
			if len(s.Comparisons) == 1 {
				return monthlyCost(a) + " " + with(s) + pairOf(s, s.Comparisons[0]).words(a)
			}
		}
		return monthlyCost(a) + " with " + phrases(s.Arms)[a]
	}
	text := "A month of " + plain.Count(*s.Run.Volume, unit(s)) + " costs "
	switch len(arms) {
	case 1:
		text += cost(arms[0])
	case 2:
		text += cost(arms[0]) + ", and " + cost(arms[1])
	default:
		text += "from " + cost(arms[0]) + " to " + cost(arms[len(arms)-1])
	}
	if unknown := len(s.Arms) - len(arms); unknown > 0 {
		text += "; the cost of " + plain.Count(unknown, "arm") + " is unknown"
	}
	return text + "."
}

// familyNote explains an arm that is unclear although its own interval leaves out zero, if there is one.
func familyNote(s *analysis.Summary, worked []*analysis.Comparison) string {
	if !slices.ContainsFunc(worked, func(c *analysis.Comparison) bool {
		return worth(c) == analysis.Unclear && (c.Payoff.Net.Interval[0] > 0 || c.Payoff.Net.Interval[1] < 0)
	}) {
		return ""
	}
	return "It takes more than a 95% interval to call one of " + plain.Count(len(s.Comparisons), "comparison") + " clear. "
}

// cacheNote warns that a run's costs may be low, since each round sends the same prompts again.
func cacheNote(s *analysis.Summary) string {
	if !slices.ContainsFunc(s.Arms, func(a *analysis.Arm) bool { return a.UncachedPass != nil }) {
		return ""
	}
	return " They include savings from the prompt cache, which new requests may not get."
}

// switchWords is the subject of a sentence on a comparison's dollars.
func switchWords(s *analysis.Summary, c *analysis.Comparison) string {
	if s.Baseline != nil {
		return "the change"
	}
	return "switching to " + pairOf(s, c).armWords
}

func netWords(s *analysis.Summary, c *analysis.Comparison) string {
	net, per := netOf(s, c)
	end := map[analysis.Worth]string{analysis.Pays: "so it pays", analysis.Loses: "so it loses money", analysis.Unclear: "so it may or may not pay"}[worth(c)]
	return fmt.Sprintf("%s, the net gain from %s is %s %s%s (95%% interval for new tasks: %s to %s), %s.",
		capital(atValue(s)), switchWords(s, c), money(net.Value), per, basis(s), money(net.Interval[0]), money(net.Interval[1]), end)
}

func breakEvenWords(s *analysis.Summary, c *analysis.Comparison) string {
	b, subject := c.Payoff.BreakEven, capital(switchWords(s, c))
	switch b.Case {
	case analysis.AlwaysPays:
		return subject + " looks no worse and no dearer, so it has no break-even value."
	case analysis.NeverPays:
		return subject + " looks no better and no cheaper, so it appears never to pay."
	}
	interval := ""
	switch {
	case b.AtLeast == nil:
	case b.AtMost != nil:
		interval = " (95% interval for new tasks: " + money(*b.AtLeast) + " to " + money(*b.AtMost) + ")"
	case *b.AtLeast > 0:
		interval = " (95% interval for new tasks: at least " + money(*b.AtLeast) + ")"
	default:
		interval = " (on new tasks it could be any amount)"
	}
	side := map[analysis.Trade]string{analysis.PaysAbove: "more", analysis.PaysBelow: "less"}[b.Case]
	return fmt.Sprintf("%s breaks even when %s is worth %s%s, and gains when it is worth %s.", subject, valued(s), money(*b.Value), interval, side)
}

// netTable has the arms of comparisons that have a net gain, cheapest first.
func netTable(s *analysis.Summary, worked []*analysis.Comparison) part {
	var arms []*analysis.Arm
	for _, c := range worked {
		arms = append(arms, s.Arms[c.ArmIndex])
	}
	net := func(a *analysis.Arm) *analysis.Estimate {
		e, _ := netOf(s, comparisonOf(s, a))
		return e
	}
	table := newArmRows(byCost(arms))
	table.column("net gain", func(a *analysis.Arm) string { return roughMoney(net(a).Value) })
	table.column("95% for new tasks", func(a *analysis.Arm) string {
		return roughMoney(net(a).Interval[0]) + " to " + roughMoney(net(a).Interval[1])
	})
	table.wordsColumn("", func(a *analysis.Arm) string { return string(worth(comparisonOf(s, a))) })
	table.wordsColumn("break-even", func(a *analysis.Arm) string {
		switch b := comparisonOf(s, a).Payoff.BreakEven; b.Case {
		case analysis.PaysAbove:
			return "over " + money(*b.Value)
		case analysis.PaysBelow:
			return "under " + money(*b.Value)
		case analysis.AlwaysPays:
			return "always ahead"
		}
		return "never ahead"
	})
	table.lesser = []string{"break-even"}
	return table.part
}
