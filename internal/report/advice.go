package report

import (
	"fmt"
	"math"
	"slices"
	"strings"

	"worthit/internal/analysis"
	"worthit/internal/plain"
)

// price is the time and the money that the arm of a pair takes, beside its baseline's. start opens the sentence.
func price(s *analysis.Summary, p pair, start string) string {
	time := strings.TrimRight(start, "aA") + either(start == "A", "The", "the") + " time is unknown"
	if extra := p.arm.ExtraMillis(p.base); extra != nil {
		time = start + " typical " + unit(s) + " takes " + longer(*extra)
	}
	many, cost, other := bill(s, p.arm, p.base)
	switch {
	case p.arm.Cost == nil && p.base.Cost == nil && p.arm.Latency == nil && p.base.Latency == nil:
		return "Time and cost are unknown."
	case p.arm.Cost == nil && p.base.Cost == nil:
		return time + ", and the cost is unknown."
	case p.arm.Cost == nil || p.base.Cost == nil:
		return time + ", and one arm's cost is unknown."
	case cost == other:
		return fmt.Sprintf("%s, and %s cost %s either way.", time, many, cost)
	}
	return fmt.Sprintf("%s, and %s cost %s instead of %s.", time, many, cost, other)
}

// ownPrice is the time and the money that an arm takes.
func ownPrice(s *analysis.Summary, a *analysis.Arm) string {
	if a.Latency == nil {
		return ""
	}
	time := "A typical " + unit(s) + " takes " + plain.Millis(a.Latency.P50)
	if a.Cost == nil {
		return time + ", and the cost is unknown."
	}
	many, cost, _ := bill(s, a, a)
	return fmt.Sprintf("%s, and %s cost %s.", time, many, cost)
}

// bill is a number of attempts and what they cost in two arms: a month's if the user gave a volume, or else 1,000.
func bill(s *analysis.Summary, a, b *analysis.Arm) (many, costA, costB string) {
	if s.Run.Volume != nil {
		return plain.Int(*s.Run.Volume) + " a month", monthlyCost(a), monthlyCost(b)
	}
	return "1,000", thousandCost(a), thousandCost(b)
}

func longer(ms float64) string {
	size := plain.Millis(math.Abs(ms))
	if seconds := math.Abs(ms) / 1000; seconds >= 0.2 && seconds < 1 {
		size = fmt.Sprintf("%.1f s", seconds)
	}
	switch {
	case ms == 0:
		return "about as long"
	case ms < 0:
		return size + " less"
	}
	return size + " longer"
}

// advice says what to do about the only comparison of a run. The user's gates come first, then
// what they said of value, then their margin, and then the verdict alone.
func advice(s *analysis.Summary, c *analysis.Comparison) string {
	p := pairOf(s, c)
	switch {
	case !s.Trusted || c.Verdict == nil:
		return ""
	case c.Next != nil && c.Next.NonePass:
		return "Read the misses before you decide: the labels or the format may be at fault."
	case s.Baseline != nil:
		return changeAdvice(s)
	case unmet(s, nil) != nil:
		return gateAdvice(s, c, p)
	case worth(c) == analysis.Pays:
		return fmt.Sprintf("%s: %s, that gains an estimated %s.", use("Use", p.armWords), atValue(s), netSize(s, c))
	case worth(c) == analysis.Loses:
		return fmt.Sprintf("%s: %s, a switch loses an estimated %s.", use("Keep", p.baseWords), atValue(s), netSize(s, c))
	case s.Pick != nil && s.Pick.Arm != nil:
		return fmt.Sprintf("%s: that is %s.", use("Use", p.words(picked(s))), pickClaim(s))
	case worth(c) == analysis.Unclear && c.Payoff.Net.Value > 0:
		return fmt.Sprintf("%s if you must choose now: %s it looks to pay, but the run cannot rule out a loss of money on new tasks.",
			use("Use", p.armWords), atValue(s))
	case worth(c) == analysis.Unclear:
		return fmt.Sprintf("%s for now: %s, nothing here shows that a switch pays.", use("Keep", p.baseWords), atValue(s))
	case c.Is(analysis.NoDifference):
		return tieAdvice(s, c, p)
	}
	return winnerAdvice(s, c, p)
}

// changeAdvice is for a run that is compared with an earlier one. Of several arms, the one with the worst news decides.
func changeAdvice(s *analysis.Summary) string {
	whose := func(arm, alone string) string {
		if len(ownArms(s)) > 1 {
			return asNoun(shortOf(s, arm))
		}
		return alone
	}
	if g := unmet(s, nil); g != nil {
		return "Do not keep the change yet: " + unmetWords(g, whose(g.Arm, "this run")) + "."
	}
	all := slices.DeleteFunc(slices.Clone(s.Comparisons), func(c *analysis.Comparison) bool { return !sound(c) })
	for _, c := range all {
		if worth(c) == analysis.Loses {
			return "Undo the change: " + whose(c.Arm, "it") + " loses money at the value that you gave."
		}
	}
	if all = slices.DeleteFunc(all, func(c *analysis.Comparison) bool { return worth(c) == analysis.Pays }); len(all) == 0 {
		return "Keep the change: it pays at the value that you gave."
	}
	if slices.ContainsFunc(all, func(c *analysis.Comparison) bool {
		return c.Is(analysis.Worse) || c.Is(analysis.NoDifference) && onlyByAccuracy(s, c, analysis.Worse)
	}) {
		return "Find the cause before you keep the change."
	}
	loss, tied := 0.0, false
	for _, c := range all {
		if !c.Is(analysis.NoDifference) {
			continue
		}
		if against := drawbacks(s, c); against != "" {
			return "Undo the change unless you need it for another reason: " + whose(c.Arm, "it") + " measured " + against + "."
		}
		loss, tied = max(loss, -c.Effect.Interval[0]), true
	}
	switch {
	case loss > 0:
		return "Keep the change if you can accept a loss of up to " + pointsWords(loss) + "."
	case tied:
		return "Keep the change, unless its cost or speed is against it."
	}
	return "Keep the change, unless its cost or speed outweighs the gain."
}

// drawbacks lists what a change measured, if nothing speaks for it: "no better, dearer and slower". Otherwise it is empty.
// Being slower counts only beside a lower result or a higher cost, since speed drifts between runs.
func drawbacks(s *analysis.Summary, c *analysis.Comparison) string {
	p, cheaper, gain := pairOf(s, c), s.Cheaper(c), c.Effect.Difference
	extra, found := p.arm.ExtraMillis(p.base), []string{"no better"}
	if gain > 0 || cheaper == p.arm {
		return ""
	}
	if cheaper == p.base {
		found = append(found, "dearer")
	}
	if extra != nil && *extra > 0 && (gain < 0 || cheaper == p.base) {
		found = append(found, "slower")
	}
	if len(found) == 1 {
		return ""
	}
	return plain.List(found)
}

func winnerAdvice(s *analysis.Summary, c *analysis.Comparison, p pair) string {
	winner, loser, take := p.arm, p.base, use("Use", p.armWords)
	if c.Is(analysis.Worse) {
		winner, loser, take = p.base, p.arm, use("Keep", p.baseWords)
	}
	switch even := s.EvenAt(c); {
	case c.ExtraCost == nil || winner.CostAtLeast:
		return take + ", unless cost or speed matters more than the difference."
	case s.Cheaper(c) == winner:
		return take + ", which also costs less."
	case *winner.PassCost <= *loser.PassCost:
		return take + ", which also costs no more."
	case even != nil:
		return fmt.Sprintf("%s if a correct answer on these tasks is worth over about %s.", take, money(*even))
	}
	return take + " if the difference is worth the extra cost to you."
}

// tieAdvice follows the sentence on what the run could have missed.
func tieAdvice(s *analysis.Summary, c *analysis.Comparison, p pair) string {
	switch cheaper, i := s.Cheaper(c), c.Effect.Interval; {
	case onlyByAccuracy(s, c, analysis.Better):
		return use("Use", p.armWords) + " if a reply must be fully correct."
	case onlyByAccuracy(s, c, analysis.Worse):
		return use("Keep", p.baseWords) + " if a reply must be fully correct."
	case c.GainUnder != nil && cheaper == p.arm:
		return fmt.Sprintf("%s, which costs less, if you can accept a loss of up to %s.", use("Use", p.armWords), pointsWords(-i[0]))
	case c.GainUnder != nil && s.Pick != nil && min(*c.GainUnder, i[1]) <= s.Pick.Margin: // the report's margin may not be the run's
		return use("Keep", p.baseWords) + ": any gain is smaller than your margin."
	case c.GainUnder == nil && *c.Detectable >= 1 && !byScore(s):
		return "Decide nothing yet: the run is too small, so add tasks or rounds."
	case cheaper == p.base && i[1] > 0:
		return use("Keep", p.baseWords) + ", which costs less, unless a gain that large would matter."
	case cheaper == p.arm && i[0] < 0:
		return use("Use", p.armWords) + ", which costs less, if you can accept a loss that large."
	case cheaper != nil:
		return use("Use", p.words(cheaper)) + ", which costs less."
	}
	return use("Keep", p.baseWords) + " for now: nothing here shows that a switch is better."
}
