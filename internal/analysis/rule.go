package analysis

import (
	"cmp"
	"fmt"
	"math"
	"slices"
	"strconv"
	"strings"
	"time"

	"worthit/internal/ledger"
)

// A Rule is one --require: [ARM:]KIND[=LIMIT].
type Rule struct {
	text  string
	arm   string // "" for every arm
	kind  *ruleKind
	limit float64
}

func (r Rule) String() string { return r.text }

// Statistical reports whether the rule rests on a test, and so cannot pass on a second look.
func (r Rule) Statistical() bool { return r.kind.statistical }

type ruleKind struct {
	name        string
	example     string // of a limit; "" when the rule takes none
	parse       func(string) (float64, bool)
	statistical bool
	graded      bool // it is about how good the replies are

	// One of these is set: a rule is about a comparison, or about an arm alone.
	comparison func(*Summary, *Comparison, float64) Gate
	arm        func(*Arm, float64) Gate
}

var ruleKinds = []*ruleKind{
	{name: "not-worse", statistical: true, graded: true, comparison: notWorse},
	{name: "better", statistical: true, graded: true, comparison: better},
	{name: "within", example: "5", parse: number("", "", 100), statistical: true, graded: true, comparison: within},
	{name: "accuracy", example: "90", parse: number("", "%", 100), graded: true, arm: accuracyAtLeast},
	{name: "score", example: "0.8", parse: number("", "", 1), graded: true, arm: scoreAtLeast},
	{name: "cost-ratio", example: "1.5", parse: number("", "x", math.MaxFloat64), comparison: costRatioAtMost},
	{name: "round-cost", example: "0.25", parse: number("$", "", math.MaxFloat64), arm: passCostAtMost},
	{name: "p95", example: "2s", parse: milliseconds, arm: p95AtMost},
}

// olderNames are still accepted for the rules that have been renamed.
var olderNames = map[string]string{"pass-cost": "round-cost"}

func number(prefix, suffix string, most float64) func(string) (float64, bool) {
	return func(s string) (float64, bool) {
		x, err := strconv.ParseFloat(strings.TrimSuffix(strings.TrimPrefix(s, prefix), suffix), 64)
		return x, err == nil && x >= 0 && x <= most
	}
}

func milliseconds(s string) (float64, bool) {
	d, err := time.ParseDuration(s)
	return float64(d) / float64(time.Millisecond), err == nil && d > 0
}

// ParseRule reads a rule as the user wrote it.
func ParseRule(text string) (Rule, error) {
	r, body := Rule{text: text}, text
	if i := strings.LastIndex(text, ":"); i >= 0 {
		if r.arm, body = text[:i], text[i+1:]; r.arm == "" {
			return r, fmt.Errorf("rule %q names no arm before its colon\nhint: leave the colon out for a rule on every arm", text)
		}
	}
	name, limit, limited := strings.Cut(body, "=")
	i := slices.IndexFunc(ruleKinds, func(k *ruleKind) bool { return k.name == cmp.Or(olderNames[name], name) })
	if i < 0 {
		return r, fmt.Errorf("unknown rule %q\nhint: the rules are not-worse, better, within=POINTS, accuracy=PERCENT, "+
			"score=MEAN, cost-ratio=X, round-cost=USD and p95=DURATION, each with an optional ARM: in front", text)
	}
	r.kind = ruleKinds[i]
	if r.kind.parse == nil {
		if limited {
			return r, fmt.Errorf("rule %q: %s takes no value", text, name)
		}
		return r, nil
	}
	var ok bool
	if r.limit, ok = r.kind.parse(limit); !ok {
		return r, fmt.Errorf("rule %q: %q is no limit for %s\nhint: write it as %s=%s", text, limit, name, name, r.kind.example)
	}
	// As a floor of under one percent, this would let nearly any run through.
	if name == "accuracy" && r.limit > 0 && r.limit < 1 && !strings.HasSuffix(limit, "%") {
		return r, fmt.Errorf("rule %q: accuracy is in percent\nhint: write accuracy=%.6g, or accuracy=%s%% if you mean it", text, 100*r.limit, limit)
	}
	return r, nil
}

// checkRules refuses a rule that would have nothing to measure, since it could
// never fail. earlier holds the arms of the --baseline ledger, if there is one.
func (o Options) checkRules(arms, earlier []ledger.Arm) error {
	base := o.base(arms)
	compared, hint := slices.Concat(arms[:base], arms[base+1:]), "it needs an arm after the first, or --baseline LEDGER"
	if o.Against != "" {
		hint = "--against makes " + o.Against + " the baseline, so the rule needs another arm"
	}
	if earlier != nil {
		matches, err := matchArms(arms, earlier)
		if err != nil {
			return err
		}
		compared, hint = nil, "the baseline has "+armList(earlier)
		for i, j := range matches {
			if j >= 0 {
				compared = append(compared, arms[i])
			}
		}
	}
	for _, r := range o.Rules {
		covers := func(arm ledger.Arm) bool { return r.covers(arm.Name) }
		switch {
		case !slices.ContainsFunc(arms, covers):
			return fmt.Errorf("rule %q: there is no arm %q\nhint: this run has %s", r.text, r.arm, armList(arms))
		case r.kind.comparison != nil && !slices.ContainsFunc(compared, covers):
			return fmt.Errorf("rule %q has nothing to compare\nhint: %s", r.text, hint)
		}
	}
	return nil
}

// difference is the one that a statistical rule turns on: 0, or the margin below it.
func (r Rule) difference() float64 { return -r.limit / 100 }

// OnScores reports whether the rule measures scores, whatever the metric.
func (r Rule) OnScores() bool { return r.kind.name == "score" }

func (r Rule) covers(arm string) bool { return r.arm == "" || r.arm == arm }
