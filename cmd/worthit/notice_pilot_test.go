package main

import (
	"fmt"
	"os"
	"strings"
	"testing"
	"time"

	"worthit/internal/testkit/fakeapi"
)

// growing spends 100 tokens times the task's number on a call, and a tenth of
// that on the answer. Over five tasks the medians are 330 in all, and 30 last.
func growing(r *fakeapi.Request) fakeapi.Reply {
	reply := capped(spending(100*r.Task(), 10*r.Task()))(r)
	reply.CostUSD = new(0.25)
	return reply
}

func TestPilotSetsTheCeiling(t *testing.T) {
	t.Parallel()
	for flags, want := range map[string]string{
		"--notice nudge":                 "[330,60,true]",
		"--notice nudge --reserve 7":     "[330,7,true]",
		"--notice nudge --meter total":   "[630,460,true]",
		"--notice nudge --limit 4":       "[275,50,true]",
		"--efforts unset --ceiling auto": "[330,60,true]",
	} {
		t.Run(flags, func(t *testing.T) {
			t.Parallel()
			newAgentRig(t, 5, growing).run(strings.Fields(flags)...).exits(0).
				says("run.pilot.jsonl", "a stress test").has("run.[ceiling,reserve,ceiling_measured]", want)
		})
	}
}

func TestPilotIsPaidForAndNotCounted(t *testing.T) {
	t.Parallel()
	rig := newAgentRig(t, 5, growing)
	// Tasks 1 to 3 fit in two requests each, and 4 and 5 are cut in their first.
	rig.run("--notice", "upfront", "--efforts", "low").exits(0).
		has("arms.#.[name,attempts,correct,requests,cost_usd]", `[["control",5,3,8,2],["upfront",5,3,8,2]]`).has("spent_usd", "6.5")
	for _, r := range rig.server.Requests()[:10] {
		wantSame(t, "a request of the pilot", fmt.Sprint(r.MaxTokens, " ", r.Effort, " ", r.System), "0 low "+answerLineRequest)
	}
	rig.worthit("report", "run.pilot.jsonl", "--format", "json").exits(0).has("arms.#.[name,attempts,correct]", `[["pilot",5,5]]`).has("spent_usd", "2.5")

	// The run's ledger stands alone, and its effort and ceiling need not be given again.
	if err := os.Remove(rig.path("run.pilot.jsonl")); err != nil {
		t.Fatal(err)
	}
	if text := rig.worthit("report", "run.jsonl").exits(0).stdout; !strings.Contains(strings.Join(strings.Fields(text), " "), "stress test") {
		t.Errorf("no label in:\n%s", text)
	}
	rig.run("--notice", "upfront", "--resume", "--repeats", "2").exits(0).has("run.ceiling", "330").has("spent_usd", "10.5")
	wantSame(t, "requests", len(rig.server.Requests()), 10+16+16)
}

func TestPilotCountsTowardTheSpendCap(t *testing.T) {
	t.Parallel()
	// The pilot costs $2.50 and the arms $4.00, so the arms alone would fit in $5.
	rig := newAgentRig(t, 5, growing)
	for _, c := range []struct {
		limit  float64
		ledger string
	}{{1.5, "run.pilot.jsonl"}, {5, "run.jsonl"}} {
		r := rig.run("--notice", "upfront", "--resume", "--max-cost", fmt.Sprint(c.limit)).exits(3).
			says("the spend cap is reached", "--resume").has("run.ledgers.0", c.ledger)
		paid := 0.25 * float64(len(rig.server.Requests()))
		if wantSame(t, "spent", r.json("spent_usd").Float(), paid); paid > c.limit {
			t.Errorf("$%v was paid under a cap of $%v", paid, c.limit)
		}
	}
	r := rig.run("--notice", "upfront", "--resume", "--max-cost", "10").exits(0).has("run.ceiling", "330")
	wantSame(t, "spent", r.json("spent_usd").Float(), 0.25*float64(len(rig.server.Requests())))
}

func TestKilledPilotResumes(t *testing.T) {
	t.Parallel()
	reached := make(chan struct{})
	rig := newAgentRig(t, 5, func(r *fakeapi.Request) fakeapi.Reply {
		if r.N == 7 { // the fourth attempt's first
			close(reached)
			r.Await(nil)
		}
		return growing(r)
	})
	p := rig.start("worthit", rig.args("--notice", "nudge")...)
	select {
	case <-reached:
	case <-time.After(2 * time.Minute):
		t.Fatalf("the pilot stopped short: %s", p.stderr.String())
	}
	if err := p.cmd.Process.Kill(); err != nil {
		t.Fatal(err)
	}
	p.wait()

	rig.run("--notice", "nudge").exits(2).says("--resume")
	rig.run("--notice", "nudge", "--resume", "--limit", "4").exits(2).says("run.pilot.jsonl is of another experiment")
	rig.run("--notice", "nudge", "--resume").exits(0).has("run.[ceiling,reserve]", "[330,60]").has("spent_usd", "6.5")
	wantSame(t, "requests, with the one that was lost", len(rig.server.Requests()), 1+10+16)
}

func TestFailedPilotSetsNoCeiling(t *testing.T) {
	t.Parallel()
	rig := newAgentRig(t, 5, func(r *fakeapi.Request) fakeapi.Reply {
		if r.N <= 7 && r.Task() > 2 {
			return fakeapi.Fail(400, "context_length_exceeded", "This model's maximum context length is 8 tokens.")
		}
		return growing(r)
	})
	rig.run("--notice", "nudge").exits(3).says("only 2 of the pilot's 5 attempts")
	rig.run("--notice", "nudge", "--resume").exits(0).has("run.ceiling", "330")
}

func TestUncappedRunCannotGainACeiling(t *testing.T) {
	t.Parallel()
	rig := newAgentRig(t, 5, growing)
	rig.run("--efforts", "unset").exits(0)
	before := rig.read("run.jsonl")
	for _, ceiling := range []string{"auto", "330"} {
		rig.run("--efforts", "unset", "--resume", "--repeats", "2", "--ceiling", ceiling).exits(2).says("--ceiling was")
	}
	wantSame(t, "the ledger", rig.read("run.jsonl"), before)
	wantSame(t, "requests", len(rig.server.Requests()), 10)
}

func TestPrescribedFlagsRun(t *testing.T) {
	t.Parallel()
	// The largest closer spends 550, and the median last turn stands in for a wrap-up.
	rig := newAgentRig(t, 5, growing)
	rig.run("--notice", "upfront").exits(0)
	rig.worthit("budget", "run.jsonl", "--format", "json").exits(0).
		has("prescription", "null").has("next_run.command", "worthit budget run.pilot.jsonl run.jsonl")
	rig.write("moved/run.jsonl", rig.read("run.jsonl"))
	if command := rig.worthit("budget", "moved/run.jsonl", "--format", "json").json("next_run.command").Str; !strings.HasPrefix(command, "worthit run") {
		t.Errorf("without its pilot, the next step is %q", command)
	}
	rig.write("moved/run.pilot.jsonl", rig.read("run.pilot.jsonl"))
	rig.worthit("budget", "moved/run.jsonl", "--format", "json").has("next_run.command", "worthit budget moved/run.pilot.jsonl moved/run.jsonl")
	measured := rig.worthit("budget", "run.pilot.jsonl", "run.jsonl", "--format", "json").exits(0).
		has("prescription.[nudge_at,ceiling,wrap_up_assumed,flags]", `[578,638,true,"--notice nudge --ceiling 638 --reserve 60"]`).
		has("windows.#.[ceiling,censored,median_closer]", "[[null,false,330],[330,true,220],[330,true,220]]").
		has("windows.0.ceilings.#.[ceiling,accuracy]", "[[110,0.2],[220,0.4],[330,0.6],[440,0.8],[550,1]]")
	rig.run(append(strings.Fields(measured.json("prescription.flags").Str), "--out", "prescribed.jsonl")...).exits(0).
		has("run.[ceiling,reserve]", "[638,60]").has("arms.#.correct", "[5,5]")

	// Without tools there is nothing for a nudge to follow.
	plain := newAgentRig(t, 5, fakeapi.Solve)
	run := []string{"run", "--model", "gpt-5.4-mini", "--base-url", plain.server.URL, "--format", "json"}
	plain.worthit(append(run, "--out", "uncapped.jsonl")...).exits(0)
	measured = plain.worthit("budget", "uncapped.jsonl", "--format", "json").exits(0).has("prescription.flags", "--ceiling 553")
	plain.worthit(append(run, strings.Fields(measured.json("prescription.flags").Str)...)...).exits(0).has("arms.#.correct", "[15,15]")
}

func TestBudgetNamesTheUncappedRun(t *testing.T) {
	t.Parallel()
	rig := newAgentRig(t, 5, growing)
	rig.run("--notice", "nudge", "--ceiling", "330").exits(0)
	command := rig.worthit("budget", "run.jsonl", "--format", "json").exits(0).
		has(`findings.#(code=="no_uncensored_window").code`, "no_uncensored_window").json("next_run.command").Str
	rig.worthit(append(strings.Fields(command)[1:], "--out", "uncapped.jsonl")...).exits(0)
	rig.worthit("budget", "run.jsonl", "uncapped.jsonl", "--format", "json").exits(0).has("prescription.nudge_at", "578")
}
