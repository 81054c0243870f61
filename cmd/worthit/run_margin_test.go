package main

import (
	"fmt"
	"strings"
	"sync/atomic"
	"testing"

	"worthit/internal/testkit/fakeapi"
)

// In a race under fakeapi.Stumble, none is soon dropped. Low and high tie, and at this margin run to the end.
const race = "--stop-early --margin 1 --efforts none,low,high --repeats 2 --retries 0 "

// reportsAlike checks that a report of the ledger, with no flag, is that of the run.
func (r *runRig) reportsAlike(run *result) {
	r.t.Helper()
	got := r.worthit("report", "run.jsonl", "--format", "json").exits(0)
	for _, key := range []string{"complete", "trusted", "spent_usd", "arms", "comparisons", "pick", "early_stop", "tasks"} {
		wantSame(r.t, key, got.json(key).Raw, run.json(key).Raw)
	}
}

func TestAMarginStopsARunOfArmsThatAreAlike(t *testing.T) {
	t.Parallel()
	r := newRunRig(t, 100, fakeapi.Solve)
	got := r.run("--stop-early --margin 10 --concurrency 1").exits(0).has("complete", "true").has("pick.arm", "none").
		has("comparisons.0.verdict", "no_difference_detected").has("comparisons.0.gain_under", "0.1").has("run.blocks", "60")
	r.called(120)
	r.reportsAlike(got)
	r.worthit("report", "run.jsonl").exits(0).prints("under 10 points")

	// The stop showed nothing about a smaller margin, and a wider one asks less.
	r.worthit("report", "run.jsonl", "--format", "json", "--margin", "5").exits(0).has("pick.arm", "null").has("comparisons.0.gain_under", "0.1")
	r.worthit("report", "run.jsonl", "--format", "json", "--margin", "20").exits(0).has("pick.arm", "none")

	whole := r.read("run.jsonl")
	sameCounts(r.run("--stop-early --resume").exits(0).has("pick.margin", "0.1"), got)
	r.run("--stop-early --resume --margin 7").exits(2).says("--margin was 10, and is now 7")
	r.run("--stop-early --resume --against high").exits(2).says("--against was unset")
	wantSame(t, "the ledger", r.read("run.jsonl"), whole)
}

func TestAnEarlyStopKeepsItsBaseline(t *testing.T) {
	t.Parallel()
	r := newRunRig(t, 100, fakeapi.Solve)
	got := r.run("--stop-early --margin 10 --against high --require none:within=20").exits(0).has("comparisons.0.arm", "none")
	r.reportsAlike(got)
	r.worthit("report", "run.jsonl", "--format", "json", "--require", "none:within=20").exits(0).has("gates.0.result", "pass")
	sameCounts(r.run("--stop-early --resume --require none:within=20").exits(0), got)
}

func TestARaceDropsAnArmAndPicksAmongTheRest(t *testing.T) {
	t.Parallel()
	r := newRunRig(t, 60, fakeapi.Stumble)
	got := r.run(race+"--max-cost 1").exits(0).has("complete", "true").has("trusted", "true").has("early_stop.ended_run", "false").
		has("pick.ruled_out", `["none"]`).has("comparisons.#.verdict", `["better","better"]`).has("run.blocks", "120")
	blocks, calls := int(got.json("arms.0.dropped.after_blocks").Int()), r.efforts()
	if blocks == 0 || blocks > 50 || calls["none"] < blocks || calls["none"] == 120 || strings.Contains(got.stderr, "to carry on") {
		t.Fatalf("dropped after %d blocks, with the calls %v: %v", blocks, calls, got)
	}
	got.has("arms.#.attempts", fmt.Sprintf("[%d,120,120]", blocks)).has("early_stop.saved_attempts", fmt.Sprint(120-calls["none"]))
	hasAbout(got, "spent_usd", float64(calls["none"])*noneUSD+240*highUSD)
	r.reportsAlike(got)

	r.worthit("report", "run.jsonl", "--format", "json", "--against", "high", "--margin", "10").exits(0).has("pick.arm", "low").
		has("comparisons.#.stopped_early", "[true,false]").has("comparisons.#.blocks", fmt.Sprintf("[%d,120]", blocks))
	r.worthit("report", "run.jsonl", "--format", "json", "--require", "none:accuracy=1").exits(4)
	csv := r.worthit("report", "run.jsonl", "--format", "csv").exits(0).stdout
	wantSame(t, "rows of the dropped arm", strings.Count(csv, ",none,"), calls["none"])
	wantSame(t, "those that count", strings.Count(csv, ",none,correct,true,")+strings.Count(csv, ",none,wrong,true,"), blocks)
	for _, flags := range []string{"--format junit", "--format markdown", "--format html", "--details", "--misses"} {
		if out := r.worthit(append([]string{"report", "run.jsonl"}, strings.Fields(flags)...)...).exits(0).stdout; strings.Contains(out, "NaN%") {
			t.Errorf("%s has a NaN", flags)
		}
	}

	// As the baseline of a later run, the dropped arm is compared on its own blocks and cuts no other short.
	later := newRunRig(t, 60, fakeapi.Stumble)
	later.run("--efforts none,low,high --repeats 2 --baseline", r.path("run.jsonl")).exits(0).
		has("comparisons.#.blocks", fmt.Sprintf("[%d,120,120]", blocks)).has("comparisons.#.difference", "[0,0,0]")
}

func TestAResumedRaceCallsNoDroppedArm(t *testing.T) {
	t.Parallel()
	var refused atomic.Bool
	r := newRunRig(t, 60, func(q *fakeapi.Request) fakeapi.Reply {
		switch {
		case q.N == 200:
			return fakeapi.Reply{Status: 401, Text: "bad key"}
		case q.Effort == "low" && q.Task()%2 == 1 && refused.CompareAndSwap(false, true):
			return busy(503)
		}
		return fakeapi.Stumble(q)
	})
	stopped := r.run(race+"--concurrency 1").exits(3).has("complete", "false")
	blocks, cut := stopped.json("arms.0.dropped.after_blocks").Raw, r.read("run.jsonl")
	killed, _, _ := strings.Cut(cut, `{"type":"stop"`)
	for _, ledger := range []string{cut, killed} {
		r.write("run.jsonl", ledger)
		r.worthit("report", "run.jsonl", "--format", "json").exits(3).has("arms.0.dropped.after_blocks", blocks)
		before, all := r.efforts()["none"], len(r.server.Requests())
		left := r.run(race + "--resume --dry-run").exits(0).json("calls").Int()
		r.run(race+"--resume").exits(0).has("trusted", "true").has("arms.1.correct", "120").has("arms.2.correct", "120")
		wantSame(t, "calls of the dropped arm", r.efforts()["none"], before)
		r.called(all + int(left))
	}
}

func TestAGateThatComesLaterBringsADroppedArmBack(t *testing.T) {
	t.Parallel()
	r := newRunRig(t, 60, fakeapi.Stumble)
	r.run(race).exits(0)
	r.run(race+"--resume --require none:accuracy=50").exits(0).has("arms.0.attempts", "60").has("gates.0.value", "50")
}

func TestErrorsDropNoArm(t *testing.T) {
	t.Parallel()
	errors := spoil(fakeapi.Solve, answers(busy(503)), 1000, inBaseline(2))
	r := newRunRig(t, 60, errors.script)
	r.run(race).exits(3).has("early_stop", "null")
	errors.mend()
	r.run(race+"--resume").exits(0).has("arms.#.correct", "[120,120,120]")
}

func TestARaceNoticesAnEndpointThatHangsAfterADrop(t *testing.T) {
	t.Parallel()
	down := spoil(fakeapi.Stumble, hang, 1000, func(q *fakeapi.Request) bool { return q.N > 200 })
	r := newRunRig(t, 60, down.script)
	const flags = race + "--timeout 2s "
	r.run(flags).exits(3).says("has stopped answering")
	down.mend()
	r.run(flags+"--resume").exits(0).has("arms.1.correct", "120").has("arms.2.correct", "120")
}

func TestAClosedComparisonWithAnEarlierRunEndsItsArm(t *testing.T) {
	t.Parallel()
	old := newRunRig(t, 100, fakeapi.Stumble)
	old.run("").exits(0)
	r := newRunRig(t, 100, fakeapi.Solve)
	got := r.run("--stop-early --margin 5 --concurrency 1 --baseline", old.path("run.jsonl")).exits(0).
		has("comparisons.#.verdict", `["better","no_difference_detected"]`).has("comparisons.1.gain_under", "0.05")
	calls := r.efforts()
	got.has("comparisons.#.blocks", fmt.Sprintf("[%d,%d]", got.json("arms.1.dropped.after_blocks").Int(), calls["high"]))
	if calls["none"] >= calls["high"] || calls["high"] == 300 {
		t.Errorf("the calls were %v", calls)
	}
	r.worthit("report", "run.jsonl").exits(0)
}
