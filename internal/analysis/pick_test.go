package analysis_test

import (
	"encoding/json"
	"math"
	"math/rand/v2"
	"os"
	"slices"
	"strings"
	"testing"

	"github.com/tidwall/gjson"

	"worthit/internal/analysis"
	"worthit/internal/ledger"
	"worthit/internal/testkit/fakerun"
	"worthit/runner"
)

func margin(points float64) analysis.Question { return analysis.Question{Margin: points / 100} }

func costs(usd float64) func(*runner.Attempt) {
	return func(a *runner.Attempt) { a.Requests[0].CostUSD = &usd }
}

func unpriced(a *runner.Attempt) { a.Requests[0].CostUSD, a.Requests[0].PricedBy = nil, "" }

func TestPickVectors(t *testing.T) {
	var cases []struct {
		Name       string
		Repeats    int
		Passes     [][]int
		Cost, L, U []float64
		Margin     float64
		Named      *int
		RuledOut   []int `json:"ruled_out"`
	}
	text, err := os.ReadFile("testdata/pick.json")
	if err != nil || json.Unmarshal(text, &cases) != nil || len(cases) == 0 {
		t.Fatal("no vectors: ", err)
	}
	for _, c := range cases {
		results := make([]string, len(c.Passes[0]))
		for _, passes := range c.Passes {
			for task, n := range passes {
				results[task] += strings.Repeat("+", n) + strings.Repeat("-", c.Repeats-n) + " "
			}
		}
		run := fakerun.Of(results...).Ask(analysis.Question{Margin: c.Margin})
		names := run.Settings.ArmNames()
		for i, name := range names {
			run.Each(name, costs(c.Cost[i]))
		}
		p := run.Summary(t).Pick
		if (p.Arm == nil) != (c.Named == nil) || p.Arm != nil && *p.Arm != names[*c.Named] || len(p.Standings) != len(names) {
			t.Errorf("%s: %+v", c.Name, p)
		}
		for _, arm := range p.Standings {
			i := slices.Index(names, arm.Arm)
			if math.Abs(arm.Lead[0]-c.L[i])+math.Abs(arm.Lead[1]-c.U[i]) > 1e-9 || slices.Contains(p.RuledOut, arm.Arm) != slices.Contains(c.RuledOut, i) {
				t.Errorf("%s: %+v", c.Name, arm)
			}
		}
		if c.Named == nil && math.Abs(*p.SmallestMargin+slices.Max(c.L)) > 1e-9 {
			t.Errorf("%s: the smallest margin is %v", c.Name, *p.SmallestMargin)
		}
	}
}

// ladder has an arm far behind, one at the margin, and two that tie.
func ladder() *fakerun.Run {
	return many(5, "--- --- +++ +++", 25, "--- +++ +++ +++", 70, "+++ +++ +++ +++")
}

func TestPickGoesByCostAndThenByOrder(t *testing.T) {
	expect(t, ladder().Summary(t), `
		pick.arm "c"
		pick.margin 0.05
		pick.undecided ["b"]
		pick.ruled_out ["a"]
		pick.smallest_margin null
		pick.plan null`)
	expect(t, ladder().Each("d", costs(0.015)).Judged("big").Summary(t), `
		pick.arm "d"
		pick.standings.#.arm ["a","d","b","c"]
		pick.undecided []`)
	expect(t, ladder().Each("", costs(0)).Summary(t), `pick.arm "c"`)
	expect(t, ladder().Ask(margin(15)).Summary(t), `pick.arm "b"`)
	expect(t, ladder().Ask(analysis.Question{Against: "d"}).Summary(t), `pick.arm "c"`)
}

func TestPickNeedsThreeArmsOrAMargin(t *testing.T) {
	expect(t, many(60, "+++ +++").Summary(t), "pick null")
	expect(t, many(60, "+++ +++").Ask(margin(5)).Summary(t), `pick.arm "a"`)
	expect(t, many(60, "+++").Ask(margin(5)).Summary(t), "pick.arm null\npick.reason \"one_arm\"")
}

func TestPickNamesNoneWithoutCostsOrTrust(t *testing.T) {
	expect(t, ladder().Each("b", unpriced).Summary(t), `
		pick.arm null
		pick.reason "unknown_cost"
		pick.standings.#.arm ["a","c","d","b"]
		pick.standings.#.status ["ruled_out","within_margin","within_margin","undecided"]
		pick.smallest_margin null`)
	silent := func(blocks int) *analysis.Summary {
		return ladder().Each("d", func(a *runner.Attempt) {
			if a.Block < blocks {
				unpriced(a)
				a.Requests[0].Usage = nil
			}
		}).Summary(t)
	}
	expect(t, silent(15), `pick.arm "c"`)
	expect(t, silent(16), `pick.reason "unknown_cost"`)
	expect(t, many(100, "+++ +++ +++", 1, "+++ +++ ++.").Summary(t), `
		pick.arm null
		pick.reason "untrusted"
		pick.standings []`)
}

func TestPickCountsNonSubmittersAndNeverRestsOnErrors(t *testing.T) {
	with := func(result string) *analysis.Summary {
		return many(4, result, 3, "--- +++ +++", 3, "+++ --- ---", 90, "+++ +++ +++").Ask(margin(6)).Summary(t)
	}
	expect(t, with("nnn +++ +++"), "pick.arm \"b\"\npick.undecided [\"a\"]")
	// The cheapest arm's errors would have the user pay for another.
	expect(t, many(12, "e++ +++ +++", 12, "+-+ +++ +-+", 12, "+++ -++ +++", 24, "+-+ +-+ +-+", 140, "+++ +++ +++").Ask(margin(4)).Summary(t), `
		trusted true
		pick.arm null
		pick.reason "rests_on_errors"
		pick.plan null`)
	// The best arm's errors would hide how far the cheapest is behind.
	hidden := func(miss string) *analysis.Summary {
		return many(4, "+++ +++ "+strings.Repeat(miss, 3), 4, "--- --- +++", 92, "+++ +++ +++").Ask(margin(7)).Summary(t, "accuracy=1")
	}
	expect(t, hidden("-"), `pick.arm "a"`)
	expect(t, hidden("e"), "pick.arm null")
	// An error that changes nothing leaves the pick.
	expect(t, many(1, "++e +++ +++", 100, "+++ +++ +++").Summary(t), `pick.arm "a"`)
}

func TestPickByScore(t *testing.T) {
	arm := func(score float64) [][]float64 { return slices.Repeat([][]float64{{score, score, score}}, 60) }
	run := fakerun.OfScores(arm(0.3), arm(0.6), arm(0.61))
	expect(t, run.Summary(t), "pick.arm \"b\"\npick.ruled_out [\"a\"]")
	expect(t, run.By(analysis.Accuracy).Summary(t), `pick.arm "a"`)
}

func TestPickTakesCopiedRepeatsOnce(t *testing.T) {
	expect(t, many(40, "+++ +++ +++").Summary(t), `pick.arm "a"`)
	copied := many(40, "+++ +++ +++").Each("", func(a *runner.Attempt) { a.Reply = strings.Repeat("The same long reply. ", 20) })
	expect(t, copied.Summary(t), `
		run.first_repeat_only true
		pick.reason "none_qualifies"
		pick.plan null
		pick.tasks_needed 92`)
}

func TestWhatWouldSettleAPickDoes(t *testing.T) {
	small := many(10, "+++ +++ +++").Summary(t)
	expect(t, small, `
		pick.reason "none_qualifies"
		pick.undecided ["a","b","c"]
		pick.smallest_margin_arm "a"
		pick.plan.repeats 10
		pick.plan.cost_usd 6
		pick.plan.command "worthit run --model m --repeats 10"
		pick.tasks_needed 31`)
	all := func(tasks, repeats int) *fakerun.Run {
		return many(tasks, strings.Repeat(strings.Repeat("+", repeats)+" ", 3))
	}
	expect(t, all(10, 10).Summary(t), `pick.arm "a"`)
	expect(t, all(10, 9).Summary(t), "pick.arm null")
	expect(t, all(31, 3).Summary(t), `pick.arm "a"`)
	expect(t, all(30, 3).Summary(t), "pick.arm null")
	expect(t, all(10, 3).Ask(analysis.Question{Margin: *small.Pick.SmallestMargin + 1e-9}).Summary(t), `pick.arm "a"`)
	expect(t, all(10, 3).Ask(analysis.Question{Margin: *small.Pick.SmallestMargin - 1e-9}).Summary(t), "pick.arm null")
}

func TestPickLeavesOutTheArmsOfAnEarlierRun(t *testing.T) {
	expect(t, many(60, "+++ +++").Against(t, many(60, "+++ +++")), "pick null")
	earlier := ladder().Each("", costs(0))
	expect(t, ladder().Against(t, earlier), "pick.arm \"c\"\npick.standings.#.arm [\"a\",\"b\",\"c\",\"d\"]")
}

func stoppedAt(run *fakerun.Run, blocks int) *fakerun.Run {
	run.Settings.StopEarly, run.Stop = true, &ledger.Stop{Reason: ledger.Decided, Blocks: blocks}
	return run
}

// b and c beat a, which stopped the run. The test for a run of a fixed size would go on to tell c from b.
func TestAStoppedRunClaimsOnlyWhatHoldsAtAnyStop(t *testing.T) {
	results := []any{8, "- - +", 40, "- + +"}
	question := analysis.Question{Against: "b", Margin: 0.05, Volume: 1000, Value: 1}
	expect(t, many(results...).Ask(question).Summary(t, "c:better"), `
		comparisons.#.verdict ["worse","better"]
		pick.arm "c"`)
	expect(t, stoppedAt(many(append(results, 50, ". . .")...), 48).Ask(question).Summary(t, "c:better"), `
		comparisons.#.verdict ["worse","no_difference_detected"]
		gates.0.result "inconclusive"
		pick.arm null
		pick.plan null
		arms.#.monthly_usd [10,20,30]
		comparisons.0.monthly_net_usd null
		comparisons.0.payoff.reason "stopped_early"`)
}

func TestAnyRunGivesAChoiceThatAgreesWithItself(t *testing.T) {
	r := rand.New(rand.NewPCG(13, 14))
	var named, priced int
	for range 300 {
		arms, repeats, letters := 1+r.IntN(4), 1+r.IntN(3), strings.Repeat("+", r.IntN(80))+strings.Repeat("-", r.IntN(40))+"net."[:1+r.IntN(4)]
		results := make([]string, 1+r.IntN(30))
		for task := range results {
			for i := range arms * repeats {
				results[task] += string(letters[r.IntN(len(letters))]) + strings.Repeat(" ", (i%repeats+1)/repeats)
			}
		}
		run := fakerun.Of(results...).Ask(analysis.Question{Margin: 0.01 + 0.4*r.Float64(), Volume: 1000, Value: 0.001 + r.Float64()})
		s := run.Each("", func(a *runner.Attempt) { costs(float64(r.IntN(3)) / 100)(a) }).Summary(t)
		encode(t, s) // fails on a figure that is no number
		p := s.Pick
		first := slices.IndexFunc(p.Standings, func(arm analysis.Standing) bool { return arm.Status == analysis.WithinMargin })
		if (p.Arm == nil) == (p.Reason == "") || p.Arm != nil && (!s.Trusted || p.Standings[first].Arm != *p.Arm) {
			t.Fatalf("%q: %+v", results, p)
		}
		if p.Arm != nil {
			named++
		}
		for _, c := range s.Comparisons {
			if c.Payoff.Reason != "" {
				continue
			}
			priced++
			b, want := c.Payoff.BreakEven, 1000*run.Question.Value**c.Difference-*s.Arms[c.ArmIndex].MonthlyCost+*s.Arms[c.BaselineIndex].MonthlyCost
			if !s.Run.FirstOnly && math.Abs(c.MonthlyNet.Value-want) > 1e-6 ||
				b.Value != nil && (b.AtLeast == nil || *b.AtLeast > *b.Value || b.AtMost != nil && *b.AtMost < *b.Value) {
				t.Fatalf("%q: %+v, want %v; %+v", results, c.MonthlyNet, want, b)
			}
		}
	}
	if named < 30 || priced < 30 {
		t.Errorf("only %d picks and %d payoffs were checked", named, priced)
	}
}

func TestAgainstIsTheRunWithThatArmFirst(t *testing.T) {
	r := rand.New(rand.NewPCG(5, 6))
	chances := mixed(r, 30)
	run := suite{drop(chances, 0.2), chances, drop(chances, 0.05)}.play(r, 3).Ask(analysis.Question{Against: "b", Value: 1, Volume: 10})
	rules := []string{"within=10", "a:not-worse", "cost-ratio=1"}
	got := run.Summary(t, rules...)
	expect(t, got, "comparisons.#.baseline [\"b\",\"b\"]\narms.#.name [\"a\",\"b\",\"c\"]")
	arms := run.Settings.Arms
	arms[0], arms[1], run.Question.Against = arms[1], arms[0], ""
	want := run.Summary(t, rules...)
	for _, key := range []string{"comparisons", "gates", "tasks", "pick"} {
		if a, b := gjson.Get(encode(t, got), key).Raw, gjson.Get(encode(t, want), key).Raw; a != b {
			t.Errorf("%s is %s, want %s", key, a, b)
		}
	}
}
