package report_test

import (
	"math/rand/v2"
	"regexp"
	"slices"
	"strings"
	"testing"

	"worthit/internal/analysis"
	"worthit/internal/report"
	"worthit/internal/testkit/fakerun"
	"worthit/runner"
	"worthit/tasks"
)

// pieceOfAdvice matches the start of each one, with the arm that it names.
var pieceOfAdvice = regexp.MustCompile(`\b(?:[Uu]se|[Kk]eep) ([abc])\b|(?:Keep|Undo|Do not keep|before you keep) the change|[Cc]hoose (?:no arm|neither) yet|Decide nothing|Read the misses`)

func wantAdvice(t *testing.T, s *analysis.Summary, wants ...string) {
	t.Helper()
	text := opening(s)
	if wantAll(t, text, wants...); len(pieceOfAdvice.FindAllString(text, -1)) != 1 {
		t.Errorf("want one piece of advice in: %s", text)
	}
}

func pricedAt(run *fakerun.Run, arm string, usd float64) *fakerun.Run {
	return run.Each(arm, func(a *runner.Attempt) { a.Requests[0].CostUSD = &usd })
}

// ladder has a at 50% for a cent, b at 95% for two and c at 100% for three.
func ladder(q analysis.Question) *fakerun.Run {
	return fakerun.Of(slices.Concat(times(100, "+++ +++ +++"), times(90, "--- +++ +++"), times(10, "--- --- +++"))...).Ask(q)
}

func TestValueOverrulesThePick(t *testing.T) {
	wantAdvice(t, ladder(analysis.Question{Margin: 0.1}).Summary(t), "use b: the cheapest shown")
	wantAdvice(t, ladder(analysis.Question{Margin: 0.1, Value: 0.001, Volume: 1_000_000}).Summary(t),
		"keep a: at $0.0010 a correct answer, no switch is shown to pay.", "is b, but it loses an estimated $9,550 a month against a.")
	wantAdvice(t, ladder(analysis.Question{Margin: 0.6, Value: 1}).Summary(t), "use c: at $1.00 a correct answer, it gains an estimated $0.48 per request over a")
	wantAdvice(t, ladder(analysis.Question{Margin: 0.1, Value: 1}).Summary(t), "use b:", "c gained most; --against b tests whether that is luck.")
	wantAdvice(t, ladder(analysis.Question{Margin: 0.01, Value: 0.03}).Summary(t), "use b: at $0.030", "is c, but it loses")
}

func TestAnOverruledPickIsMarkedSo(t *testing.T) {
	r := of(t, ladder(analysis.Question{Margin: 0.1, Value: 0.001}))
	for _, format := range []string{"text", "markdown", "html"} {
		if text := render(t, format, r); !strings.Contains(text, "overruled") || strings.Contains(text, `<circle class="chosen"`) {
			t.Errorf("%s shows b as the arm to use", format)
		}
	}
}

func TestGatesOverruleEverything(t *testing.T) {
	rich := analysis.Question{Margin: 0.5, Value: 1}
	for rules, want := range map[string]string{
		"cost-ratio=1.5":             "Keep a for now: b fails the gate cost-ratio=1.5.",
		"accuracy=80":                "Use b: a fails the gate accuracy=80.",
		"accuracy=80 cost-ratio=1.5": "Choose neither yet: b fails the gate cost-ratio=1.5, and a fails the gate accuracy=80.",
	} {
		wantAdvice(t, gain().Ask(rich).Summary(t, strings.Fields(rules)...), want)
	}
	wantAdvice(t, pricedAt(fakerun.Of(times(30, "++- +-+")...), "b", 0.001).Summary(t, "within=1"), "Keep a for now: the gate within=1 is inconclusive for b.")
	for rule, want := range map[string]string{
		"accuracy=99":    "use c: your gates allow it, and it is shown to be within 10 points",
		"cost-ratio=1.5": "keep a for now: b fails the gate cost-ratio=1.5.",
		"p95=1ms":        "choose no arm yet",
	} {
		wantAdvice(t, ladder(analysis.Question{Margin: 0.1}).Summary(t, rule), want, "is b, but it fails the gate "+rule)
	}
}

func TestAdviceNeverContradictsTheFigures(t *testing.T) {
	random := rand.New(rand.NewPCG(3, 4))
	for range 200 {
		chances, results := make([]float64, 2+random.IntN(2)), make([]string, 40)
		for i := range chances {
			chances[i] = []float64{0.5, 0.8, 0.95}[random.IntN(3)]
		}
		for i := range results {
			for _, chance := range chances {
				results[i] += " " + map[bool]string{true: "++", false: "--"}[random.Float64() < chance]
			}
		}
		run := fakerun.Of(results...).Ask(analysis.Question{Margin: []float64{0, 0.3}[random.IntN(2)], Value: []float64{0, 0.001, 1}[random.IntN(3)]})
		rules := [][]string{nil, {"better"}, {"accuracy=70"}, {"within=5", "cost-ratio=2.5"}}[random.IntN(4)]
		s := pricedAt(run, "b", []float64{0.001, 0.02}[random.IntN(2)]).Summary(t, rules...)
		found := pieceOfAdvice.FindAllStringSubmatch(opening(s), -1)
		if len(found) != 1 {
			t.Fatalf("%d pieces of advice in: %s", len(found), opening(s))
		}
		arm := found[0][1]
		if slices.ContainsFunc(s.Gates, func(g analysis.Gate) bool { return g.Arm == arm && g.Result != analysis.Pass }) {
			t.Errorf("a gate of %s did not pass: %s", arm, opening(s))
		}
		if p := s.Pick; p != nil && p.Arm != nil && (report.PickMark(s) == "the pick") != (arm == *p.Arm) {
			t.Errorf("%s is marked %q, after: %s", *p.Arm, report.PickMark(s), opening(s))
		}
		for _, c := range s.Comparisons {
			if p := c.Payoff; rules == nil && p != nil && (*p.Verdict == analysis.Loses && arm == c.Arm || *p.Verdict == analysis.Pays && arm == c.Baseline) {
				t.Errorf("%s %s: %s", c.Arm, *p.Verdict, opening(s))
			}
		}
	}
}

func TestAGainIsHeldAgainstTheMarginOfTheReport(t *testing.T) {
	if text := opening(futile(t).Ask(analysis.Question{Margin: 0.02}).Summary(t)); strings.Contains(text, "your margin") || !strings.Contains(text, "under 10 points") {
		t.Error(text)
	}
}

func TestAdviceOnAChange(t *testing.T) {
	earlier := func() *fakerun.Run { return fakerun.Of(times(8, "+++")...) }
	dip := func(more ...string) *fakerun.Run {
		return fakerun.Of(slices.Concat(times(7, "+++"), []string{"++-"}, more)...)
	}
	wantAdvice(t, dip().Against(t, earlier()), "No difference detected: ", "Keep the change if you can accept a loss of up to ")
	slow := pricedAt(dip(), "", 0.1).Each("", func(a *runner.Attempt) { a.LatencyMS *= 3 })
	wantAdvice(t, slow.Against(t, earlier()), "Undo the change unless you need it for another reason: it measured no better, dearer and slower.")

	s := dip("---", "---", "---").Against(t, earlier(), "accuracy=90", "not-worse")
	wantAdvice(t, s, "No difference detected on the 8 shared tasks: 96%", "Do not keep the change yet: this run fails the gate accuracy=90.")
	for _, format := range []string{"text", "junit"} {
		wantAll(t, flat(render(t, format, report.Report{Summary: s})), "69.7% (23/33), on all 11 tasks of this run", ", on the 8 shared tasks;")
	}
	longer := fakerun.Of(times(8, "+++-")...).Against(t, earlier(), "accuracy=90")
	wantAll(t, flat(render(t, "text", report.Report{Summary: longer})), "detected in the rounds that both runs have", "75% (24/32), in every round of this run")

	mixed := fakerun.Of(times(10, "-- ++ ++")...).Against(t, fakerun.Of(times(10, "++ -- ++")...))
	wantAdvice(t, mixed, "Find the cause before you keep the change.")
}

func TestVolumeAloneGivesDollars(t *testing.T) {
	q := analysis.Question{Volume: 1000}
	text := func(run *fakerun.Run) string { return flat(render(t, "text", of(t, run))) }
	wantAll(t, text(gain().Ask(q)), "In dollars A month of 1,000 requests costs $10.00 with a, and $20.00 with b.")
	wantAll(t, text(ladder(q)), "costs from $10.00 with a to $30.00 with c. With --value")
	for _, run := range []*fakerun.Run{futile(t), fakerun.Of("+ + +", "+ + +", ". . .")} {
		if got := text(run.Ask(q)); strings.Contains(got, "--value") || !strings.Contains(got, "A month of 1,000 requests costs ") {
			t.Error(got)
		}
	}
}

func TestTheOpeningExplainsItsNames(t *testing.T) {
	for want, mode := range map[string]runner.NoticeMode{
		"A nudge to wrap up raised": runner.Nudge, "An upfront note of the token limit raised": runner.Upfront,
		"A placebo asking for brevity raised": runner.Placebo, "A countdown of the tokens left raised": runner.Countdown,
	} {
		run := gain().Name("control", string(mode))
		run.Settings.Arms[1].Notice = runner.Notice{Mode: mode, Text: "."}
		wantAll(t, opening(run.Summary(t)), want)
	}
	for name, want := range map[string]string{"rules/high": "use the rules prompt at high effort:", "mine": "use mine:"} {
		run := ladder(analysis.Question{Margin: 0.1}).Name("short/low", name, "short/high")
		arms := run.Settings.Arms
		arms[0].Effort, arms[1].Effort, arms[2].Effort = "low", "high", "high"
		arms[1].Template = tasks.Prompt{{Role: "user", Content: "?"}}
		wantAll(t, opening(run.Summary(t)), want)
	}
}

func TestTheShortReportExplainsItsWords(t *testing.T) {
	for _, e := range examples(t) {
		text := flat(render(t, "text", e.Report))
		if strings.Contains(text, " block") && !strings.Contains(text, "A block is one task") {
			t.Errorf("%s does not explain a block: %s", e.name, text)
		}
	}
	wantAll(t, render(t, "text", of(t, fakerun.Of("+n ++"))), "Non-submitters gave no answer")
}

func TestThePageOfOneRoundNeitherHelpsNorHurts(t *testing.T) {
	page := render(t, "html", of(t, fakerun.Of("- +", "+ -", "+ +"), "better"))
	wantAll(t, page, ">Did better<", ">Did worse<", `"flag":"did worse"`, "on which b did worse")
	if found := regexp.MustCompile(`Helped|Hurt|"flag":"h`).FindString(page); found != "" {
		t.Error(found)
	}
}
