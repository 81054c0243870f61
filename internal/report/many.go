package report

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"worthit/internal/analysis"
	"worthit/internal/plain"
)

// spelledOut is the most comparisons that get a finding each in the opening. The long report has them all.
const spelledOut = 3

// manyArms is the opening of a run with several comparisons.
func manyArms(s *analysis.Summary) (findings []Finding) {
	doubtful := slices.DeleteFunc(slices.Clone(s.Comparisons), sound)
	for _, c := range doubtful[:min(len(doubtful), spelledOut)] {
		findings = append(findings, verdict(s, c, ""))
	}
	var pick []Finding
	tied := !anyDiffer(s) && (s.Pick == nil || !slices.ContainsFunc(s.Pick.Standings, func(a analysis.Standing) bool { return a.Status == analysis.WithinMargin }))
	if s.Pick != nil && s.Trusted {
		pick = []Finding{pickFinding(s, !tied && s.Baseline == nil)}
	}
	if pick != nil && s.Baseline == nil {
		if f, overruled := overrule(s, favourite(s, tied)); overruled {
			if same := withVerdict(s, analysis.NoDifference); !anyDiffer(s) && len(same) > 0 && (tied || len(s.Arms) <= roomyArms) {
				f.Detail = sentences(f.Detail, tally(s), missedInAny(s, same))
			} else if anyDiffer(s) && len(s.Arms) <= roomyArms {
				f.Detail = sentences(f.Detail, tally(s))
			}
			return append([]Finding{f}, findings...)
		}
	}
	switch {
	case len(doubtful) == len(s.Comparisons):
		return append(findings, pick...)
	case s.Baseline != nil:
		return slices.Concat(findings, againstEarlier(s), pick)
	case tied:
		return slices.Concat(findings, []Finding{noneDiffer(s)}, pick)
	case pick == nil:
		return append(findings, Finding{Headline: tally(s)})
	}
	if len(s.Arms) <= roomyArms || picked(s) == nil {
		pick[0].Detail = sentences(pick[0].Detail, tally(s))
	}
	return append(pick, findings...)
}

// favourite is the arm to advise by the margin and the verdicts alone, or nil.
func favourite(s *analysis.Summary, tied bool) *analysis.Arm {
	if tied {
		return s.Arms[s.Comparisons[0].BaselineIndex]
	}
	return cmp.Or(picked(s), armNamed(s, s.Pick.Nearest))
}

// sound reports whether a comparison has a verdict that rests on no errors.
func sound(c *analysis.Comparison) bool { return c.Verdict != nil && c.WithoutFaults == nil }

func withVerdict(s *analysis.Summary, v analysis.Verdict) []*analysis.Comparison {
	return slices.DeleteFunc(slices.Clone(s.Comparisons), func(c *analysis.Comparison) bool { return !sound(c) || !c.Is(v) })
}

func anyDiffer(s *analysis.Summary) bool {
	return len(withVerdict(s, analysis.Better))+len(withVerdict(s, analysis.Worse)) > 0
}

// tally says in one sentence how the arms fared against their baseline.
func tally(s *analysis.Summary) string {
	var clauses []string
	for _, v := range []analysis.Verdict{analysis.Better, analysis.Worse} {
		var arms []string
		for _, c := range withVerdict(s, v) {
			arms = append(arms, pairOf(s, c).armWords)
		}
		if len(arms) > 2 {
			arms = []string{plain.Count(len(arms), "arm")}
		}
		if len(arms) > 0 {
			clauses = append(clauses, plain.List(arms)+" did "+string(v))
		}
	}
	base := pairOf(s, s.Comparisons[0]).baseWords
	if clauses == nil {
		return "No difference from " + base + " was detected."
	}
	clauses[0] += " than " + base
	text := "On these tasks, " + strings.Join(clauses, ", and ") + basis(s)
	if s.Trusted {
		text += ", which is unlikely to be luck"
	}
	return text + "."
}

// missedInAny is what the run could have missed in any of these comparisons.
func missedInAny(s *analysis.Summary, tied []*analysis.Comparison) string {
	widest, lowest := tied[0].Effect.Interval, levelOf(s, tied[0])
	for _, c := range tied {
		widest = widest.Hull(c.Effect.Interval)
		if levelOf(s, c) != lowest {
			lowest = "95% interval"
		}
	}
	from := map[int]string{1: pairOf(s, tied[0]).armWords, 2: "switching to either"}[len(tied)]
	return couldMiss(s, widest, cmp.Or(from, "any switch"), lowest)
}

func noneDiffer(s *analysis.Summary) Finding {
	tied := withVerdict(s, analysis.NoDifference)
	first := pairOf(s, tied[0])
	arms, others := []*analysis.Arm{first.base}, []string{}
	for _, c := range tied {
		arms = append(arms, s.Arms[c.ArmIndex])
	}
	q := qualities(s, arms...)
	for i, c := range tied {
		others = append(others, pairOf(s, c).armWords+" ("+q[1+i]+")")
	}
	if len(others) > 2 || len(others) == 2 && droppedWords(s) != "" { // figures from different blocks do not compare
		others = []string{"any of " + plain.Count(len(others), "other arm")}
	}
	f := Finding{
		Headline: fmt.Sprintf("No difference detected%s between %s (%s) and %s.", basis(s), first.baseWords, result(s, q[0]), strings.Join(others, " or ")),
		Detail:   missedInAny(s, tied),
	}
	if !slices.ContainsFunc(tied, func(c *analysis.Comparison) bool { return c.GainUnder == nil }) {
		f.Detail = "Any gain from a switch is under " + exactPoints(*tied[0].GainUnder) + onThese + "."
	}
	if s.Trusted {
		f.advice = use("Keep", spelled(first.baseWords, first.base)) + " for now: nothing here shows that a switch is better."
		f.Detail = sentences(f.Detail, f.advice)
	}
	return f
}

// againstEarlier is the opening of several arms that are each compared with an earlier run, with bad news first.
func againstEarlier(s *analysis.Summary) (findings []Finding) {
	changed := slices.Concat(withVerdict(s, analysis.Worse), withVerdict(s, analysis.Better))
	toDo := "" // said once, in the first finding
	if s.Trusted {
		toDo = changeAdvice(s)
	}
	for _, c := range changed[:min(len(changed), spelledOut)] {
		findings = append(findings, verdict(s, c, take(&toDo)))
	}
	if rest := len(changed) - spelledOut; rest > 0 {
		findings = append(findings, Finding{Headline: plain.Count(rest, "more arm") + " changed too, as the table shows."})
	}
	tied := withVerdict(s, analysis.NoDifference)
	if len(tied) == 0 {
		return findings
	}
	var arms []string
	for _, c := range tied {
		arms = append(arms, asNoun(shortOf(s, c.Arm)))
	}
	f := Finding{Headline: "No difference detected" + shared(s) + basis(s) + " between this run and the earlier one for " + few(arms, 3) + ".", Detail: missedInAny(s, tied)}
	f.advice, f.Detail = toDo, sentences(f.Detail, toDo)
	return append(findings, f)
}
