package analysis_test

import (
	"testing"

	"worthit/internal/analysis"
	"worthit/internal/testkit/fakerun"
	"worthit/runner"
)

// withoutUsage makes an attempt cost so much, and report no usage in the first few of each 100 blocks.
func withoutUsage(usd float64, few int) func(*runner.Attempt) {
	return func(a *runner.Attempt) {
		if costs(usd)(a); a.Block%100 < few {
			unpriced(a)
			a.Requests[0].Usage = nil
		}
	}
}

func TestMuchMissingUsageLeavesCostsUncompared(t *testing.T) {
	s := many(100, "++ ++").Each("b", withoutUsage(0.015, 60)).Summary(t)
	expect(t, s, `
		arms.#.cost_usd [2,1.2]
		comparisons.0.cost_ratio null
		comparisons.0.extra_cost_per_pass_usd null`)
	if arm := s.Cheaper(s.Comparisons[0]); arm != nil {
		t.Errorf("%s is called cheaper", arm.Name)
	}
}

func TestALittleMissingUsageCostsItsArmsMean(t *testing.T) {
	// Each request of b costs 2% more, but its known total is the lower.
	s := many(99, "++ ++", 1, "++ +-").Each("b", withoutUsage(0.0102, 4)).Ask(analysis.Question{Margin: 0.1, Value: 0.5}).Summary(t)
	expect(t, s, `
		arms.#.cost_usd [2,1.9584]
		pick.arm "a"
		comparisons.0.cost_ratio.value 1.02
		comparisons.0.extra_cost_per_pass_usd 0.02
		comparisons.0.payoff.break_even.case "never_pays"`)
	if arm := s.Cheaper(s.Comparisons[0]); arm != s.Arms[0] {
		t.Errorf("the cheaper arm is %+v", arm)
	}
	expect(t, many(100, "++ ++ ++").Each("b", withoutUsage(0.0102, 4)).Summary(t), `arms.#.dominated_by ["a","a"]`)
}

func TestMissingUsageDoesNotMakeAnArmCheaperForTheEarlyStop(t *testing.T) {
	results := func() *fakerun.Run { return many(194, "+++ +++", 6, "+++ ---") }
	dearer, silent := stopped(t, results(), 20), stopped(t, results().Each("b", func(a *runner.Attempt) {
		if a.Task[len(a.Task)-1] < '8' {
			withoutUsage(0, 100)(a)
		}
	}), 20)
	if dearer.Stop.Blocks != silent.Stop.Blocks {
		t.Errorf("it stopped after %d blocks, and after %d with usage missing", dearer.Stop.Blocks, silent.Stop.Blocks)
	}
}

func TestAnArmThatCostsTheSameIsNotListedAsCheaper(t *testing.T) {
	run := many(90, "+++ +++", 10, "--- +++").Each("", costs(0.01)).Ask(margin(10))
	expect(t, run.Summary(t), `
		pick.arm "b"
		pick.standings.#.status ["undecided","within_margin"]
		pick.undecided []`)
}
