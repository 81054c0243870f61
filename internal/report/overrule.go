package report

import (
	"fmt"
	"slices"

	"worthit/internal/analysis"
	"worthit/internal/plain"
)

// unmet is a gate that an arm did not pass, a failed one before an inconclusive one, or nil. With no arm, it is that of any.
func unmet(s *analysis.Summary, a *analysis.Arm) *analysis.Gate {
	for _, result := range []analysis.Result{analysis.Fail, analysis.Inconclusive} {
		if i := slices.IndexFunc(s.Gates, func(g analysis.Gate) bool { return g.Result == result && (a == nil || g.Arm == a.Name) }); i >= 0 {
			return &s.Gates[i]
		}
	}
	return nil
}

// unmetWords says that a gate did not pass. arm is the words for whose it is.
func unmetWords(g *analysis.Gate, arm string) string {
	if g.Result == analysis.Inconclusive {
		return "the gate " + plain.Clip(g.Rule, 60) + " is inconclusive for " + arm
	}
	return arm + " fails the gate " + plain.Clip(g.Rule, 60)
}

// meets reports whether an arm passed the rule of another's gate.
func meets(s *analysis.Summary, a *analysis.Arm, other *analysis.Gate) bool {
	return slices.ContainsFunc(s.Gates, func(g analysis.Gate) bool {
		return g.Arm == a.Name && g.Rule == other.Rule && g.Result == analysis.Pass
	})
}

// replaces reports whether a comparison's arm is to be used in place of a baseline that did not pass a gate.
func replaces(s *analysis.Summary, c *analysis.Comparison, ofBase *analysis.Gate) bool {
	return meets(s, s.Arms[c.ArmIndex], ofBase) || c.Is(analysis.Better)
}

// gateAdvice is the advice on two arms of which one did not pass a gate.
func gateAdvice(s *analysis.Summary, c *analysis.Comparison, p pair) string {
	ofArm, ofBase := unmet(s, p.arm), unmet(s, p.base)
	switch {
	case ofBase == nil:
		return use("Keep", p.baseWords) + " for now: " + unmetWords(ofArm, p.armWords) + "."
	case ofArm != nil:
		return "Choose neither yet: " + unmetWords(ofArm, p.armWords) + ", and " + unmetWords(ofBase, p.baseWords) + "."
	case replaces(s, c, ofBase):
		return use("Use", p.armWords) + ": " + unmetWords(ofBase, p.baseWords) + "."
	}
	return "Choose neither yet: " + unmetWords(ofBase, p.baseWords) + ", and nothing here shows that a switch is better."
}

// comparisonOf is an arm's comparison with its baseline, or nil for the baseline.
func comparisonOf(s *analysis.Summary, a *analysis.Arm) *analysis.Comparison {
	if i := slices.IndexFunc(s.Comparisons, func(c *analysis.Comparison) bool { return s.Arms[c.ArmIndex] == a }); i >= 0 {
		return s.Comparisons[i]
	}
	return nil
}

func worthOf(s *analysis.Summary, a *analysis.Arm) analysis.Worth {
	if c := comparisonOf(s, a); c != nil {
		return worth(c)
	}
	return ""
}

// bestPayer has the largest net gain of the arms that are shown to pay and pass their gates. It is nil if there is none.
func bestPayer(s *analysis.Summary) (best *analysis.Comparison) {
	for _, c := range s.Comparisons {
		if worth(c) == analysis.Pays && unmet(s, s.Arms[c.ArmIndex]) == nil && (best == nil || c.Payoff.Net.Value > best.Payoff.Net.Value) {
			best = c
		}
	}
	return best
}

// paysAsWell reports whether an arm passes its gates and pays, with an interval that reaches that of the best payer.
func paysAsWell(s *analysis.Summary, a *analysis.Arm, best *analysis.Comparison) bool {
	return worthOf(s, a) == analysis.Pays && unmet(s, a) == nil && comparisonOf(s, a).Payoff.Net.Interval[1] >= best.Payoff.Net.Interval[0]
}

// pickOverruled reports whether a gate or --value has the report advise against the pick, which there must be.
func pickOverruled(s *analysis.Summary) bool {
	pick, c := picked(s), s.Comparisons[0]
	switch {
	case s.Baseline != nil: // the advice is then about the change, and names no arm
		return false
	case len(s.Comparisons) > 1:
		arm, _, overruled := overrulingChoice(s, pick)
		return overruled && arm != pick
	case unmet(s, pick) != nil:
		return true
	}
	p := pairOf(s, c)
	if ofBase := unmet(s, p.base); ofBase != nil {
		return !replaces(s, c, ofBase)
	}
	return unmet(s, nil) == nil && worth(c) == either(pick == p.arm, analysis.Loses, analysis.Pays)
}

// overrule is the opening of three arms or more where a gate or --value speaks against the favourite, the arm that
// would be advised without them. The favourite may be nil.
func overrule(s *analysis.Summary, favourite *analysis.Arm) (f Finding, overruled bool) {
	arm, toDo, overruled := overrulingChoice(s, favourite)
	if !overruled {
		return f, false
	}
	f = Finding{Headline: "Of " + whatArmsAre(s.Arms) + ", " + lower(toDo) + ".", Detail: passedOver(s, favourite, phrases(s.Arms)), Tone: caution}
	if arm != nil {
		f.Detail, f.Tone = sentences("That choice got "+result(s, qualities(s, arm)[0])+".", f.Detail), good
	}
	return f, true
}

// overrulingChoice is the arm that [overrule] advises, which may be nil, and that advice.
func overrulingChoice(s *analysis.Summary, favourite *analysis.Arm) (arm *analysis.Arm, toDo string, overruled bool) {
	switch best := bestPayer(s); {
	case best != nil && !paysAsWell(s, favourite, best):
		arm = s.Arms[best.ArmIndex]
		toDo = fmt.Sprintf("%s: %s, it gains an estimated %s over %s%s, which is unlikely to be luck", use("Use", inFull(s.Arms, arm)),
			atValue(s), netSize(s, best), pairOf(s, best).baseWords, basis(s))
	case favourite != nil && (unmet(s, favourite) != nil || worthOf(s, favourite) == analysis.Loses):
		arm, toDo = secondChoice(s, favourite, phrases(s.Arms))
	}
	return arm, toDo, toDo != ""
}

// secondChoice is what to use in place of a favourite that loses money or did not pass a gate, when no arm pays.
func secondChoice(s *analysis.Summary, favourite *analysis.Arm, words map[*analysis.Arm]string) (*analysis.Arm, string) {
	base, ofBase := s.Arms[s.Comparisons[0].BaselineIndex], unmet(s, s.Arms[s.Comparisons[0].BaselineIndex])
	passes := func(a *analysis.Arm) bool { return unmet(s, a) == nil }
	if passes(favourite) && ofBase == nil {
		return base, use("Keep", inFull(s.Arms, base)) + ": " + atValue(s) + ", no switch" +
			either(unmet(s, nil) != nil, " that your gates allow", "") + " is shown to pay"
	}
	for _, st := range s.Pick.Standings { // cheapest first
		// A loss against the baseline is no objection where the gates rule the baseline out.
		if a := st.Figures; st.Status == analysis.WithinMargin && passes(a) && (ofBase != nil || worthOf(s, a) != analysis.Loses) {
			return a, use("Use", inFull(s.Arms, a)) + ": your gates allow it, and it is " + withinWords(s) + pickScope(s)
		}
	}
	if ofBase == nil {
		return base, use("Keep", inFull(s.Arms, base)) + " for now: " + unmetWords(unmet(s, favourite), words[favourite])
	}
	for _, a := range byCost(s.Arms) {
		if passes(a) && meets(s, a, ofBase) {
			return a, use("Use", inFull(s.Arms, a)) + " if you must choose now: your gates allow it, and " + unmetWords(ofBase, words[base])
		}
	}
	return nil, "Choose no arm yet: " + unmetWords(ofBase, words[base]) + ", and no other is shown to meet your gates"
}

// passedOver says why the pick, which the table marks as overruled, is not the advice.
func passedOver(s *analysis.Summary, favourite *analysis.Arm, words map[*analysis.Arm]string) string {
	if favourite == nil || favourite != picked(s) {
		return ""
	}
	start := "The pick for a margin of " + pointsWords(s.Pick.Margin) + " is " + words[favourite]
	switch g, c := unmet(s, favourite), comparisonOf(s, favourite); {
	case g != nil:
		return start + ", but " + unmetWords(g, "it") + "."
	case c == nil:
		return start + ", but a margin takes no account of what an answer is worth."
	case worth(c) == analysis.Loses:
		return start + ", but it loses an estimated " + netSize(s, c) + " against " + pairOf(s, c).baseWords + "."
	case worth(c) == analysis.Pays:
		return start + ", but it gains only an estimated " + netSize(s, c) + "."
	}
	return start + ", but it is not shown to pay."
}
