package analysis_test

import (
	"strings"
	"testing"

	"worthit/internal/analysis"
	"worthit/internal/testkit/fakerun"
	"worthit/runner"
)

func TestBaselineMatchesByQuestionAndTruth(t *testing.T) {
	today, earlier := fakerun.Of("+-+", "+++", "---", "---"), fakerun.Of("++", "--", "++", "++").Name("old")
	// The first two swapped ids, the third has a new truth, and the fourth is as it was.
	earlier.Tasks[0].Question, earlier.Tasks[1].Question = earlier.Tasks[1].Question, earlier.Tasks[0].Question
	earlier.Tasks[2].Answer = []string{"43"}
	expect(t, today.Against(t, earlier, "accuracy=50"), `
		trusted true
		baseline {"ledger":"run.jsonl","matched_tasks":3,"tasks":4}
		warnings.#.code ["not_interleaved"]
		arms.#.name ["baseline/old","a"]
		arms.#.attempts [6,6]
		arms.#.correct_by_repeat [[2,2],[2,1]]
		tasks.#.correct [{"a":1,"baseline/old":0},{"a":2,"baseline/old":2},{"a":0,"baseline/old":0},{"a":0,"baseline/old":2}]
		spent_usd 0.12
		gates.0.measured "41.7% (5/12)"
		gates.0.result "fail"`)
}

func TestBaselineComparesEachArm(t *testing.T) {
	today, earlier := many(8, "++ -- ++").Name("none", "high", "new"), many(8, "++ ++").Name("high", "none")
	expect(t, today.Against(t, earlier, "not-worse"), `
		comparisons.#.baseline ["baseline/none","baseline/high"]
		comparisons.#.verdict ["no_difference_detected","worse"]
		comparisons.#.cost_ratio.value [0.5,2]
		gates.#.result ["pass","fail"]
		warnings.#.code ["baseline_lacks_arm","not_interleaved"]`)
	_, err := analysis.Against(today.Collect(t), fakerun.Of("+ +").Collect(t), analysis.Options{})
	if err == nil || !strings.Contains(err.Error(), "the baseline has the arms a and b") {
		t.Errorf("with no arm in common: %v", err)
	}
}

func TestBaselineWarnings(t *testing.T) {
	changed := func(r *fakerun.Run, change func(*fakerun.Run)) *fakerun.Run { change(r); return r }
	for want, earlier := range map[string]*fakerun.Run{
		"":                     many(5, "++"), // half is enough
		"baseline_mismatch! ":  many(4, "++"),
		"baseline_incomplete ": many(9, "++", 1, "+."),
		"baseline_untrusted! ": many(9, "++", 1, "ee"),
		"baseline_incomplete baseline_untrusted! ": many(9, "++", 1, "+u"),
		"extended_after_look ":                     changed(many(10, "++"), func(r *fakerun.Run) { r.Settings.Extended = true }),
		"no_price ":                                many(10, "++").Each("", func(a *runner.Attempt) { a.Requests[0].CostUSD = nil }),
	} {
		if got := codes(t, many(10, "++").Against(t, earlier)); got != want+"not_interleaved" {
			t.Errorf("got %q, want %q", got, want+"not_interleaved")
		}
	}
	simulated := changed(many(10, "++"), func(r *fakerun.Run) { r.Settings.Simulated = true })
	expect(t, many(10, "++").Against(t, simulated), "trusted false\nsimulated true")

	// Copies in one run alone leave the other's repeats as evidence.
	copies := many(10, "++").Each("", func(a *runner.Attempt) { a.Reply = "" })
	expect(t, copies.Against(t, many(10, "++")), `warnings.#.code ["not_interleaved"]`)
	expect(t, copies.Against(t, copies), `warnings.#.code ["repeats_identical","not_interleaved"]`)
}
