package analysis_test

import (
	"fmt"
	"math/rand/v2"
	"slices"
	"testing"

	"worthit/internal/analysis"
	"worthit/internal/ledger"
	"worthit/internal/testkit/fakerun"
	"worthit/runner"
)

// stopped plays a run with --stop-early and a margin, one attempt at a time.
func stopped(t *testing.T, run *fakerun.Run, points float64, rules ...string) *fakerun.Run {
	return run.Ask(margin(points)).StopEarly(t, rand.New(rand.NewPCG(1, 2)), 1, rules...)
}

func TestFutilityIsNoVerdict(t *testing.T) {
	// With only ties, the mean of the four bets against a gain of 10 points first reaches 20 after 60 blocks.
	run := stopped(t, many(100, "++ ++"), 10)
	expect(t, run.Summary(t), `
		run.blocks 60
		comparisons.0.verdict "no_difference_detected"
		comparisons.0.gain_under 0.1
		early_stop.saved_attempts 280
		pick.arm "a"`)
	if i := run.Summary(t).Comparisons[0].Interval; i[1] >= 0.1 || i[1] < 0.095 || i[0] != -i[1] {
		t.Errorf("the interval is %v", i)
	}
	expect(t, run.Ask(margin(9)).Summary(t), `pick.arm null`)
}

func TestACheaperArmMustAlsoBeShownNotToLoseTheMargin(t *testing.T) {
	results := func() *fakerun.Run { return many(194, "+++ +++", 6, "+++ ---") }
	dearer, cheaper := stopped(t, results(), 20), stopped(t, results().Each("b", costs(0.001)), 20)
	expect(t, dearer.Summary(t), `pick.arm "a"`)
	expect(t, cheaper.Summary(t), `pick.arm "b"`)
	if dearer.Stop.Blocks >= cheaper.Stop.Blocks {
		t.Errorf("the dearer arm stopped after %d blocks, and the cheaper after %d", dearer.Stop.Blocks, cheaper.Stop.Blocks)
	}
}

func TestNoGainDropsNoArmFromARace(t *testing.T) {
	// The cheapest arm gains nothing on the baseline, and another is far behind.
	run := stopped(t, many(150, "++ ++ ++", 150, "++ ++ --").Each("b", costs(0.001)), 5)
	expect(t, run.Summary(t), `
		early_stop.ended_run true
		arms.0.dropped null
		arms.1.dropped null
		pick.arm "b"
		pick.ruled_out ["c"]
		comparisons.#.gain_under [0.05,null]
		comparisons.#.verdict ["no_difference_detected","worse"]`)
}

func TestARaceEndsWithItsLastSurvivor(t *testing.T) {
	s := stopped(t, many(50, "+ - -", 50, "+ - +").Each("a", costs(1)), 5).Summary(t)
	expect(t, s, `
		complete true
		trusted true
		early_stop.ended_run true
		pick.arm "a"
		pick.ruled_out ["b","c"]`)
	if b, c := s.Arms[1], s.Arms[2]; b.Attempts != b.Dropped.Blocks || b.Attempts >= c.Attempts || c.Attempts != s.Run.Blocks {
		t.Errorf("the arms have %d and %d attempts in %d blocks", b.Attempts, c.Attempts, s.Run.Blocks)
	}
}

func TestABeatenBaselineStaysUntilTheSurvivorsAreComparedWithIt(t *testing.T) {
	for seed := range uint64(12) {
		r := rand.New(rand.NewPCG(seed, 0))
		var chances suite
		for _, chance := range []float64{0.3, 0.8, 0.83} {
			chances = append(chances, slices.Repeat([]float64{chance}, 200))
		}
		s := chances.play(r, 3).Ask(margin(3)).StopEarly(t, r, 8).Summary(t)
		expect(t, s, `comparisons.#.verdict ["better","better"]`)
		if a := s.Arms[0]; a.Dropped == nil || a.Attempts > 100 {
			t.Errorf("seed %d: the baseline ran %d blocks", seed, a.Attempts)
		}
	}
}

func TestWithNoDropTheSavingIsAtTheMeanCostOfAllArms(t *testing.T) {
	// The cheaper arm made one attempt past the stop.
	run := many(20, "- +", 1, "+ .", 19, ". .")
	run.Settings.StopEarly, run.Stop = true, &ledger.Stop{Reason: ledger.Decided, Blocks: 20}
	expect(t, run.Summary(t), "early_stop.saved_attempts 39\nearly_stop.saved_usd 0.585")
}

// dropped is a run whose first arm was dropped after 20 blocks, with one more attempt in flight.
func dropped(first string) *fakerun.Run {
	run := many(20, first+". ++ ++", 1, "+. ++ ++", 19, ".. ++ +-")
	run.Settings.StopEarly, run.Settings.StopMargin = true, 0.05
	run.Stop.Dropped = []ledger.Drop{{Arm: "a", Blocks: 20}}
	for i := range run.Tasks {
		run.Tasks[i].Tags = []string{fmt.Sprint("half", i/20)}
	}
	return run
}

func TestADroppedArmCountsOnlyOnItsBlocks(t *testing.T) {
	expect(t, dropped("-").Summary(t), `
		complete true
		trusted true
		spent_usd 4.21
		run.blocks 80
		run.confidence 0.96
		arms.#.attempts [20,80,80]
		arms.#.correct [0,80,61]
		arms.#.correct_by_repeat [[0],[40,40],[40,21]]
		arms.#.cost_per_pass_usd [0.4,0.8,1.2]
		arms.0.dropped {"after_blocks":20,"blocks_by_repeat":[20]}
		comparisons.#.blocks [20,20]
		comparisons.#.difference [1,1]
		comparisons.#.extra_cost_per_pass_usd [0.4,0.8]
		comparisons.#.stopped_early [true,true]
		early_stop.saved_attempts 59
		early_stop.saved_usd 0.59
		tags.#.accuracy.a [0]
		tasks.20.correct.a 0
		tasks.20.dropped_attempts.a 0
		pick.arm "b"`)
}

func TestAReportClaimsNoMoreThanADropShowed(t *testing.T) {
	expect(t, dropped("-").Summary(t), `pick.ruled_out ["a","c"]`)
	expect(t, dropped("-").Ask(margin(90)).Summary(t), `pick.undecided ["a"]`)
	// Graded again, the dropped arm is as good as any, and 20 blocks cannot show another to be near it.
	expect(t, dropped("+").Summary(t), `
		pick.arm null
		pick.undecided ["a","b"]`)
	expect(t, dropped("-").Summary(t, "a:accuracy=0", "b:accuracy=90", "b:within=5", "cost-ratio=9"),
		`gates.#.result ["inconclusive","pass","pass","inconclusive","inconclusive"]`)
	// With none of its blocks graded, there is nothing to show.
	expect(t, dropped("u").Summary(t), `run.blocks 0`)
}

func TestGatesHoldAnArmInTheRace(t *testing.T) {
	results := func() *fakerun.Run { return many(50, "++ ++ --", 50, "++ ++ ++") }
	drop := func(rules ...string) int {
		s := stopped(t, results(), 1, rules...).Summary(t, rules...)
		if s.Gated(analysis.Inconclusive) {
			t.Errorf("%v is left undecided", rules)
		}
		return s.Arms[2].Attempts
	}
	if free, floor, near := drop(), drop("accuracy=10"), drop("c:within=70"); free > 50 || floor != 100 || near <= free {
		t.Errorf("the arm ran %d blocks, %d with a floor and %d with a gate", free, floor, near)
	}
	// A margin decides no gate.
	if stop := stopped(t, many(100, "++ ++"), 10, "not-worse").Stop; stop.Reason != ledger.Done {
		t.Errorf("not-worse ended with %+v", stop)
	}
}

func TestNeitherFaultsNorCopiesEndAnArm(t *testing.T) {
	copied := func(a *runner.Attempt) { a.Reply = "The same." }
	for name, run := range map[string]*fakerun.Run{
		"errors in one arm":   many(100, "e + +"),
		"timeouts in one arm": many(100, "t + +"),
		"errors in both":      many(100, "e e"),
		"errors that hide":    many(50, "- e", 50, "+ +"),
		"a tie in copies":     many(10, "++++++++++ ++++++++++").Each("", copied),
		"a loss in copies":    many(2, "---------- ++++++++++ ++++++++++", 2, "++++++++++ ++++++++++ ++++++++++").Each("", copied),
	} {
		if stop := stopped(t, run, 10).Stop; stop.Reason != ledger.Done || stop.Dropped != nil {
			t.Errorf("%s: %+v", name, stop)
		}
	}
}

// However the attempts arrive, the same arms are dropped at the same blocks, and the summary stands by the stop.
func TestARaceDoesNotDependOnTheOrderOfAnswers(t *testing.T) {
	for seed := range uint64(20) {
		var stops []string
		for _, concurrency := range []int{1, 30} {
			r := rand.New(rand.NewPCG(seed, 0))
			run := behindTheLast(mixed, 30, 0, 50, 3)(r, 80).play(r, 3).Each("", func(a *runner.Attempt) {
				if r.IntN(200) == 0 {
					a.Outcome = runner.Timeout
				}
			})
			s := run.Ask(margin(15)).StopEarly(t, r, concurrency).Summary(t)
			stops = append(stops, fmt.Sprint(*run.Stop))
			for _, drop := range run.Stop.Dropped {
				if s.Trusted && !slices.Contains(s.Pick.RuledOut, drop.Arm) {
					t.Errorf("seed %d: %s was dropped, and %v are ruled out", seed, drop.Arm, s.Pick.RuledOut)
				}
			}
			if !s.Complete || s.Ended() && (!s.Trusted || s.Pick.Arm == nil) {
				t.Errorf("seed %d: %v, with the pick %+v and the warnings %v", seed, stops, s.Pick, s.Warnings)
			}
		}
		if stops[0] != stops[1] {
			t.Errorf("seed %d: %v", seed, stops)
		}
	}
}
