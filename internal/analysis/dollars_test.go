package analysis_test

import (
	"fmt"
	"slices"
	"strings"
	"testing"

	"worthit/internal/analysis"
	"worthit/internal/testkit/fakerun"
	"worthit/runner"
)

var halfDollar = analysis.Question{Volume: 2_000_000, Value: 0.5}

// gains has b solve 30 points more than a, for a cent more.
func gains() *fakerun.Run { return many(6, "-- ++", 14, "++ ++").Ask(halfDollar) }

// The intervals were worked out apart from this code, with t = 2.093024 and a search for the ends of the break-even.
func TestDollars(t *testing.T) {
	s := gains().Judged("big").Summary(t)
	expect(t, s, `
		run.volume 2000000
		run.value_usd 0.5
		arms.#.monthly_usd [20000,40000]
		comparisons.0.monthly_net_usd.value 280000
		comparisons.0.payoff.net_per_request_usd.interval [0.0063656,0.2463617]
		comparisons.0.payoff.verdict "pays"
		comparisons.0.payoff.break_even.case "pays_above"
		comparisons.0.payoff.break_even.value_usd 0.0333333
		comparisons.0.payoff.break_even.at_least_usd 0.0195037
		comparisons.0.payoff.break_even.at_most_usd 0.3055193`)
	c := s.Comparisons[0]
	for end, monthly := range c.MonthlyNet.Interval {
		if ratio := monthly / c.Payoff.Net.Interval[end]; ratio < 1_999_999 || ratio > 2_000_001 {
			t.Errorf("a month is %v requests", ratio)
		}
	}
	expect(t, gains().Ask(analysis.Question{Value: 0.01}).Summary(t), `
		arms.0.monthly_usd null
		comparisons.0.monthly_net_usd null
		comparisons.0.payoff.net_per_request_usd.value -0.007
		comparisons.0.payoff.verdict "loses"`)
	expect(t, gains().Ask(analysis.Question{Volume: 100}).Summary(t), `
		comparisons.0.monthly_net_usd null
		comparisons.0.payoff.verdict null
		comparisons.0.payoff.break_even.value_usd 0.0333333`)
	expect(t, gains().Ask(analysis.Question{}).Summary(t), "comparisons.0.payoff null")
	expect(t, gains().Each("b", func(a *runner.Attempt) { a.Requests[0].CacheSavingUSD = 0.25 }).Summary(t), "arms.#.uncached_monthly_usd [null,540000]")
}

func TestBreakEvenCases(t *testing.T) {
	for _, c := range []struct {
		result string
		cost   float64
		want   string
	}{
		{"-- ++", 0.02, "pays_above"}, {"++ --", 0.005, "pays_below"},
		{"-- ++", 0.01, "always_pays"}, {"+- -+", 0.005, "always_pays"}, {"++ ++", 0.01, "always_pays"},
		{"++ --", 0.01, "never_pays"}, {"+- -+", 0.02, "never_pays"},
	} {
		b := many(6, c.result, 14, "++ ++").Each("b", costs(c.cost)).Ask(halfDollar).Summary(t).Comparisons[0].Payoff.BreakEven
		if string(b.Case) != c.want || (b.Value != nil) != strings.HasPrefix(c.want, "pays_") {
			t.Errorf("%v: %+v", c, b)
		}
	}
	// A gain that may be none gives no upper end, and a clear one for less money no break-even at all.
	if b := many(1, "-- ++", 19, "++ ++").Ask(halfDollar).Summary(t).Comparisons[0].Payoff.BreakEven; b.AtLeast == nil || b.AtMost != nil {
		t.Errorf("%+v", b)
	}
	expect(t, gains().Each("b", costs(0.005)).Summary(t), "comparisons.0.payoff.break_even.at_least_usd null")
}

func TestDollarsAreRefusedWithAReason(t *testing.T) {
	oneGroup := gains()
	for i := range oneGroup.Tasks {
		oneGroup.Tasks[i].Group = "all"
	}
	for reason, runs := range map[string][]*fakerun.Run{
		"unknown_cost":  {gains().Each("a", unpriced)},
		"too_few_tasks": {many(1, "-- ++"), oneGroup},
		"untrusted":     {many(6, "-- ++", 1, "+. ++"), many(1, "+ .")},
	} {
		for _, run := range runs {
			expect(t, run.Ask(halfDollar).Summary(t), `
				comparisons.0.monthly_net_usd null
				comparisons.0.payoff.break_even null
				comparisons.0.payoff.reason "`+reason+`"`)
		}
	}
	expect(t, gains().Each("a", unpriced).Summary(t), "arms.#.monthly_usd [null,40000]")
}

func TestDollarsCountAGroupOnce(t *testing.T) {
	grouped := many(18, "-- ++", 42, "++ ++").Ask(halfDollar)
	for i := range grouped.Tasks {
		grouped.Tasks[i].Group = fmt.Sprint(i / 3)
	}
	expect(t, grouped.Summary(t), "comparisons.0.payoff.net_per_request_usd.interval [0.0063656,0.2463617]")
}

func TestDollarsByScore(t *testing.T) {
	arm := func(score float64) [][]float64 { return slices.Repeat([][]float64{{score, score}}, 20) }
	expect(t, fakerun.OfScores(arm(0.3), arm(0.7)).Ask(halfDollar).Summary(t), `
		comparisons.0.difference 0
		comparisons.0.payoff.net_per_request_usd.value 0.19
		comparisons.0.payoff.break_even.value_usd 0.025`)
}

func TestPaysAllowsForTheOtherComparisons(t *testing.T) {
	expect(t, many(6, "-- ++ ++ ++", 14, "++ ++ ++ ++").Ask(halfDollar).Summary(t), `
		comparisons.0.payoff.net_per_request_usd.interval [0.0063656,0.2463617]
		comparisons.0.payoff.verdict "unclear"`)
}

func TestNoFaultMakesAnArmPay(t *testing.T) {
	with := func(miss string) *analysis.Summary {
		return many(4, miss+miss+" ++", 8, "-- ++", 88, "++ ++").Ask(analysis.Question{Value: 0.3}).Summary(t)
	}
	expect(t, with("-"), `comparisons.0.payoff.verdict "pays"`)
	expect(t, with("e"), "trusted true\ncomparisons.0.payoff.verdict \"unclear\"")

	// Equal arms at an equal price, but b reported no usage for one request in 25.
	silent := many(1000, "+ +").Ask(analysis.Question{Value: 0.001}).Each("b", func(a *runner.Attempt) {
		if costs(0.01)(a); a.Block%25 == 0 {
			unpriced(a)
			a.Requests[0].Usage = nil
		}
	})
	expect(t, silent.Summary(t), "arms.1.cost_at_least true\ncomparisons.0.payoff.verdict \"unclear\"")
}

func TestDollarsAgainstAnEarlierRun(t *testing.T) {
	expect(t, many(20, "++").Each("", costs(0.02)).Ask(halfDollar).Against(t, many(6, "--", 14, "++")), `
		arms.#.monthly_usd [20000,40000]
		comparisons.0.payoff.net_per_request_usd.interval [0.0063656,0.2463617]`)
}
