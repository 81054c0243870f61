package analysis_test

import (
	"strings"
	"testing"

	"github.com/tidwall/gjson"

	"worthit/internal/analysis"
	"worthit/internal/ledger"
	"worthit/internal/testkit/fakerun"
	"worthit/runner"
)

func results(s *analysis.Summary) string {
	var words []string
	for _, g := range s.Gates {
		words = append(words, string(g.Result))
	}
	return strings.Join(words, " ")
}

func TestGates(t *testing.T) {
	better, worse := many(8, "--- +++", 8, "+++ +++"), many(8, "+++ ---", 8, "+++ +++")
	level := many(16, "+++ +++") // ±9.2 points
	for _, c := range []struct {
		run        *fakerun.Run
		rule, want string
	}{
		{better, "better", "pass"}, {level, "better", "fail"}, {worse, "better", "fail"},
		{better, "not-worse", "pass"}, {level, "not-worse", "pass"}, {worse, "not-worse", "fail"},
		{level, "within=9.3", "pass"}, {level, "within=9.2", "inconclusive"},
		{worse, "within=5", "fail"}, {worse, "within=50", "inconclusive"}, {better, "within=0", "pass"},
		{better, "accuracy=50", "pass pass"}, {better, "accuracy=50.01%", "fail pass"}, {better, "b:accuracy=100", "pass"},
		{better, "cost-ratio=2", "pass"}, {better, "cost-ratio=1.999x", "fail"},
		{better, "round-cost=0.32", "pass pass"}, {better, "round-cost=0.16", "pass fail"}, {better, "pass-cost=$0.16", "pass fail"},
		{better, "p95=2s", "pass pass"}, {better, "p95=1999ms", "pass fail"}, {better, "a:p95=1s", "pass"},
	} {
		if got := results(c.run.Summary(t, c.rule)); got != c.want {
			t.Errorf("%s: %s, want %s", c.rule, got, c.want)
		}
	}
}

func TestGatesSayWhatTheyMeasured(t *testing.T) {
	expect(t, many(16, "+++ +++").Summary(t, "not-worse", "within=10", "b:p95=1999ms", "b:pass-cost=0.319", "cost-ratio=3", "a:accuracy=90"), `
		gates.0.note "a run of this size reliably detects only a drop of 21 points or more"
		gates.#.measured ["0.0 points, p = 1.000","0.0 points (-9.2 to +9.2 on these tasks)","2000 ms","$0.32 a round","2.00x","100% (48/48)"]
		gates.#.value [0,0,2000,0.32,2,100]`)
	expect(t, fakerun.Of("++-").Summary(t, "accuracy=66.7"), `gates.0.measured "66.6667% (2/3)"`)
}

func TestWithinSharesItsLevelAmongComparisons(t *testing.T) {
	if got := results(many(16, "+++ +++ +++").Summary(t, "within=9.3")); got != "inconclusive inconclusive" {
		t.Error(got)
	}
}

var everyRule = []string{"not-worse", "better", "within=50", "b:accuracy=0", "cost-ratio=9", "b:pass-cost=9", "b:p95=1h"}

func TestWhatNeverPasses(t *testing.T) {
	good := func() *fakerun.Run { return many(10, "-- ++", 10, "++ ++") }
	unmetered := func(n int) *fakerun.Run {
		return good().Each("b", func(a *runner.Attempt) {
			if n--; n >= 0 {
				a.Requests[0].Usage, a.Requests[0].CostUSD = nil, nil
			}
		})
	}
	extended := good()
	extended.Settings.Extended = true
	const none, noCost = "fail fail fail fail fail fail fail", "pass pass pass pass fail fail pass"
	for name, c := range map[string]struct {
		run  *fakerun.Run
		want string
	}{
		"sound":                 {good(), "pass pass pass pass pass pass pass"},
		"incomplete":            {many(10, "-- ++", 1, "++ +."), none},
		"no block":              {fakerun.Of(". +"), none},
		"many errors":           {many(10, "-- ++", 1, "ee ++"), none},
		"no price":              {good().Each("b", func(a *runner.Attempt) { a.Requests[0].CostUSD = nil }), noCost},
		"5% without usage":      {unmetered(2), "pass pass pass pass pass pass pass"},
		"over 5% without usage": {unmetered(3), noCost},
		"free baseline":         {good().Each("a", func(a *runner.Attempt) { a.Requests[0].CostUSD = new(0.0) }), "pass pass pass pass fail pass pass"},
		"extended":              {extended, "inconclusive inconclusive inconclusive pass pass pass pass"},
	} {
		s := c.run.Summary(t, everyRule...)
		if got := results(s); got != c.want {
			t.Errorf("%s: %s, want %s", name, got, c.want)
		}
		for i, worded := range gjson.Get(encode(t, s), "gates").Array() {
			if worded.Get("measured").Str == "" || worded.Get("note").Exists() != (s.Gates[i].Cause != 0) {
				t.Errorf("%s: a gate lacks its wording: %s", name, worded.Raw)
			}
		}
	}
}

func TestBadRules(t *testing.T) {
	arms := []ledger.Arm{{Arm: runner.Arm{Name: "none"}}, {Arm: runner.Arm{Name: "qwen3:8b"}}}
	for text, want := range map[string]string{
		"": "unknown rule", "best": "unknown rule", "better=1": "takes no value", ":better": "names no arm",
		"within": "within=5", "within=-1": "no limit", "within=NaN": "no limit", "accuracy=101": "no limit",
		"accuracy=0.9": "accuracy=90", "cost-ratio=Inf": "no limit", "p95=2": "p95=2s", "p95=0s": "no limit",
		"high:better": `no arm "high"`, "none:better": "nothing to compare",
		"qwen3:8b:better": "", "accuracy=0.9%": "", "none:p95=1m": "",
	} {
		rule, err := analysis.ParseRule(text)
		if err == nil {
			err = analysis.Options{Rules: []analysis.Rule{rule}}.Check(arms, nil)
		}
		if (err == nil) != (want == "") || err != nil && !strings.Contains(err.Error(), want) {
			t.Errorf("%q: got %v, want %q", text, err, want)
		}
	}
}

// A rule that is accepted measures something, and never passes a run with no result.
func FuzzParseRule(f *testing.F) {
	for _, rule := range append(everyRule, "accuracy=0.5", "a:b:p95=1e9h", "pass-cost=$0x1p-2", "within=100") {
		f.Add(rule)
	}
	f.Fuzz(func(t *testing.T, text string) {
		run := fakerun.Of("+- +.", "+- ++")
		rule, err := analysis.ParseRule(text)
		if err != nil || (analysis.Options{Rules: []analysis.Rule{rule}}).Check(run.Settings.Arms, nil) != nil {
			return
		}
		s := run.Summary(t, text)
		if got := results(s); got != "fail" && got != "fail fail" {
			t.Errorf("%q: %s", text, got)
		}
		encode(t, s)
	})
}
