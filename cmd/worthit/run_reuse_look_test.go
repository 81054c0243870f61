package main

import (
	"fmt"
	"os"
	"regexp"
	"strings"
	"testing"
	"time"

	"worthit/internal/testkit/fakeapi"
)

func TestReuseOfASweepsWinnerKeepsItsAdjustment(t *testing.T) {
	t.Parallel()
	// Only high solves the even tasks, so p is 1/32 for 12 tasks, and twice that among two comparisons.
	r := newRunRig(t, 12, func(q *fakeapi.Request) fakeapi.Reply {
		if q.Effort != "high" && q.Task()%2 == 0 {
			return saying(func(*fakeapi.Request) string { return "Answer: 0" })(q)
		}
		return fakeapi.Solve(q)
	})
	const one, winner = "--repeats 1 --no-arm-check ", reuseOld + "--efforts none,high "
	sweep := r.pays(36, one+intoOld+"--efforts none,low,high --require high:better").exits(1)
	r.pays(24, one+"--require better").exits(0)
	got := r.pays(0, one+winner+"--require better --require not-worse").exits(4).says("leaves out 1 arm").
		has("gates.#.result", `["inconclusive","pass"]`).has(warningAt("extended_after_look"), "(missing)")
	wantIn(t, reusedMessages(got), "first seen beside 1 other arm")
	r.write("winner.jsonl", r.read("run.jsonl"))
	r.pays(0, one+"--reuse winner.jsonl --out chain.jsonl --require better").exits(4)
	sameCounts(r.pays(0, one+"--reuse chain.jsonl --reuse old.jsonl --efforts none,low,high --require high:better").exits(1), sweep)
	interval := regexp.MustCompile(`within=5 for high: .*?\)`)
	within := func(ledger string) string {
		return interval.FindString(strings.Join(strings.Fields(r.worthit("report", ledger, "--require", "high:within=5").stdout), " "))
	}
	if was := within("old.jsonl"); was == "" || was != within("chain.jsonl") {
		t.Errorf("the interval of within was %q, and is now %q", was, within("chain.jsonl"))
	}

	// To try the arms one after another against the same baseline is a sweep too.
	r.pays(24, one+"--efforts none,low --out first.jsonl --require better").exits(1)
	r.pays(12, one+"--efforts none,high --reuse first.jsonl --out second.jsonl --require better").exits(4).says("leaves out 1 arm")
	r.pays(12, one+"--efforts none,medium --reuse second.jsonl --out third.jsonl").says("leaves out 2 arms")

	// A gain that stands among all the arms still passes, and so does a run with a task less.
	r.write("tasks.jsonl", fakeapi.Tasks(20))
	r.pays(24, one+reuseOld+"--efforts none,low,high --out more.jsonl")
	r.write("tasks.jsonl", fakeapi.Tasks(19))
	wantIn(t, reusedMessages(r.pays(0, one+"--reuse more.jsonl --require better").exits(0)), "leaves out or changes 1 task")
}

func TestReuseOfATrialPaysForNoGateThatCannotPass(t *testing.T) {
	t.Parallel()
	r := newRunRig(t, 20, fakeapi.Stumble)
	r.pays(10, intoOld+"--limit 5 --repeats 1")
	for _, flags := range []string{"", "--dry-run"} {
		r.pays(0, reuseOld+"--require better "+flags).exits(2).says("--require better could not pass", "saves only 10 of the 120 attempts")
	}
	if got := r.pays(0, intoOld+"--resume --repeats 3 --require better").exits(2); strings.Contains(got.stderr, "--reuse") {
		t.Errorf("reuse is offered for a gate that could not pass: %s", got.stderr)
	}
	r.pays(0, intoOld+"--resume --repeats 3").exits(2).says("takes over 10 attempts", "it is a second look")
	r.pays(0, intoOld+"--resume").exits(2).says("keeps the ledger's --repeats 1")
	r.pays(110, reuseOld+"--require accuracy=10").exits(0).says("this is a second look")
	r.pays(30, reuseOld+"--repeats 1 --require better").exits(0)
}

func TestTheOfferOfReuseKeepsWhatAResumeWould(t *testing.T) {
	t.Parallel()
	r := newRunRig(t, 4, fakeapi.Solve)
	grader := []string{"--grader-cmd", `sh -c 'echo "{\"correct\": false, \"score\": 0.5}"'`}
	r.pays(8, intoOld+"--repeats 1")
	r.pays(4, "--repeats 1 --limit 2 --metric score --seed 7", grader...)
	refused := r.pays(0, reuseOld+"--resume", grader...).exits(2).says("takes over 8 attempts", "--seed 7 --metric score")
	r.worthit(printedCommand(refused)...).exits(0).has("run.seed", "7").has("run.metric", "score").has("spent_usd", "0")

	r.run("--repeats 1 --limit 2 --stop-early --margin 7 --against high --out stop.jsonl")
	refused = r.pays(0, "--stop-early --out stop.jsonl --resume").exits(2).says("--margin 7 --against high")
	r.worthit(printedCommand(refused)...).has(warningAt("extended_after_look"), "(missing)")
}

func TestReuseNamesTheArmsThatAreApartFromTheOneTheyAreComparedWith(t *testing.T) {
	t.Parallel()
	r := newRunRig(t, 2, fakeapi.Solve)
	r.pays(12, intoOld+"--concurrency 2")
	got := r.pays(6, reuseOld+"--efforts none,low,high --against low --concurrency 5").says("old.jsonl ran at --concurrency 2")
	wantIn(t, reusedMessages(got), "none and high were not interleaved with low")
}

func TestReuseWarnsOfWhatItCannotSeeOfAnAgent(t *testing.T) {
	t.Parallel()
	const value = "hunter2"
	r := newRunRig(t, 2, fakeapi.Solve, "MODE="+value)
	r.write("agent/main.sh", "echo Answer: 101")
	run := func(flags string) *result {
		return r.worthit(append(strings.Fields("run --tasks tasks.jsonl --repeats 1 --env MODE "+flags), "--agent", "sh {here}/agent/main.sh")...)
	}
	run(intoOld).exits(0)
	r.write("old.jsonl", regexp.MustCompile(`"started":"\d{4}`).ReplaceAllString(r.read("old.jsonl"), `"started":"2001`))
	r.write("agent/lib.sh", "true")
	if err := os.Chtimes(r.path("agent/lib.sh"), time.Time{}, time.Now().Add(-time.Hour)); err != nil {
		t.Fatal(err)
	}
	run(reuseOld + "--out second.jsonl").says("lib.sh")
	got := run("--reuse second.jsonl --out third.jsonl").exits(0).says("lib.sh", "has no value for MODE")
	if strings.Contains(got.stdout+got.stderr+r.read("third.jsonl"), value) {
		t.Error("the value of a variable that is passed on was written")
	}
}

func TestTheCureForARejectedEffortStillReuses(t *testing.T) {
	t.Parallel()
	r := newRunRig(t, 4, rejects(map[string]string{"high": "`reasoning_effort` must be one of `none` or `default`"}))
	r.pays(4, intoOld+"--repeats 1 --efforts none")
	stopped := r.run(reuseOld + "--repeats 1 --efforts none,high").exits(3)
	before := len(r.server.Requests())
	r.worthit(printedCommand(stopped)...).exits(0).says("reusing 4 of the 8 attempts")
	r.called(before + 4)
}

func TestNoGateThatReuseHeldPassesThroughACSV(t *testing.T) {
	t.Parallel()
	r := newRunRig(t, 8, fakeapi.Solve)
	const one, gate = "--no-arm-check --repeats 1 ", " --require not-worse"
	r.pays(24, one+intoOld+"--efforts none,low,high --save old.csv")
	r.reportJSON("old.csv" + gate).exits(0)
	for name, flags := range map[string]string{
		"look":    "--no-arm-check --repeats 2 --efforts none,low,high",
		"dropped": one + "--efforts none,high",
		"copies":  one + "--efforts none,low,high --baseline old.jsonl",
	} {
		r.run(fmt.Sprintf("%s --reuse old.jsonl --out %s.jsonl --save %[2]s.csv", flags, name)).exits(0)
		r.reportJSON(name + ".csv" + gate).exits(4).says("no gate passes here")
	}
	r.reportJSON("old.csv --baseline look.csv" + gate).exits(4)

	r.pays(8, one+"--efforts high --out a.jsonl --save a.csv")
	r.pays(0, one+"--efforts high --out b.jsonl --save b.csv --reuse a.jsonl")
	r.reportJSON("a.csv b.csv" + gate).exits(4).says("shares 8 of 8 attempts")
	r.pays(8, one+"--efforts high --out c.jsonl --save c.csv")
	r.reportJSON("c.csv b.csv" + gate).exits(0)
}
