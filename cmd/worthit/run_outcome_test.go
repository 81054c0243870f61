package main

import (
	"slices"
	"testing"
	"time"

	"worthit/internal/testkit/fakeapi"
)

func TestRunCountsNonSubmittersAsFailures(t *testing.T) {
	t.Parallel()
	r := newRunRig(t, 10, func(q *fakeapi.Request) fakeapi.Reply {
		reply := fakeapi.Solve(q)
		if q.Effort == "high" {
			switch q.Task() {
			case 1, 2:
				reply.Finish = "length" // with the right answer in its text
			case 3:
				return busy(500)
			case 4:
				reply.Finish = "content_filter"
			case 5:
				reply.Text = "Answer:"
			}
		}
		return reply
	})
	got := r.run("--repeats 1 --retries 2").exits(3).
		has("complete", "true").has("arms.#.attempts", "[10,10]").has("arms.#.submitted", "[10,5]").has("arms.#.accuracy", "[1,0.5]").
		has("arms.1.outcomes", `{"correct":5,"cut_off":2,"error":1,"no_answer":1,"refused":1}`).
		has("comparisons.0.difference", "-0.5").
		has(warningAt("many_errors"), "true").has(warningAt("cut_off"), "false")
	// Among submitters alone it would be 10 of 10 against 5 of 5, and p would be 1.
	hasAbout(got, "comparisons.0.fisher_p", 2*252.0/15504) // 2·C(10,5)/C(20,5)
	hasAbout(got, "arms.1.cost_usd", 9*highUSD)            // all but the one that was rejected
	r.called(22)                                           // only the 500 was tried again
}

func TestRunTimeoutEntersAtItsLimit(t *testing.T) {
	t.Parallel()
	for name, stall := range map[string]fakeapi.Script{
		"silence":     hang,
		"keep-alives": func(*fakeapi.Request) fakeapi.Reply { return fakeapi.Reply{Fault: fakeapi.KeepAlive} },
	} {
		for _, stream := range []string{"--stream=false", "--stream"} {
			t.Run(name+stream, func(t *testing.T) {
				t.Parallel()
				r := newRunRig(t, 3, stall)
				r.run("--efforts high --repeats 1 --timeout 250ms "+stream).exits(3).
					has("arms.0.outcomes", `{"timeout":3}`).has("arms.0.latency_ms.p50", "250").has("arms.0.latency_ms.p95", "250").
					has("arms.0.cost_usd", "null").has(warningAt("many_errors"), "true")
				r.run("--efforts high --timeout 250ms --resume " + stream).exits(3)
				if tries := len(r.lines("request")); tries != 3 {
					t.Errorf("%d tries, and a timeout is never tried again", tries)
				}
			})
		}
	}
}

func TestRunLatencyLeavesOutFailedTriesAndWaits(t *testing.T) {
	t.Parallel()
	r := newRunRig(t, 1, func(q *fakeapi.Request) fakeapi.Reply {
		switch q.N {
		case 1:
			return busy(429).RetryAfter(100 * time.Millisecond)
		case 2:
			return fakeapi.Reply{Fault: fakeapi.Drop, Delay: 20 * time.Millisecond}
		}
		return fakeapi.Solve(q)
	})
	got := r.run("--efforts none --repeats 1").exits(0).has("arms.0.failed_tries", "2").has("spent_at_least", "true")
	attempt := r.lines("attempt")[0]
	if statuses := attempt.Get("requests.#.status").Raw; statuses != `["rejected","lost","answered"]` {
		t.Errorf("the requests were %s", statuses)
	}
	hasAbout(got, "arms.0.latency_ms.p50", attempt.Get("requests.2.latency_ms").Num)
}

func TestRunChecksTheArms(t *testing.T) {
	t.Parallel()
	for _, c := range []struct {
		name, flags string
		change      func(*fakeapi.Request, *fakeapi.Reply)
		warning     string // "" for none of the arm checks'
		exit, calls int
	}{
		{name: "sound arms", change: func(*fakeapi.Request, *fakeapi.Reply) {}, calls: 24},
		{name: "an empty think block", calls: 24,
			change: func(_ *fakeapi.Request, r *fakeapi.Reply) { r.Text = "<think>\n\n</think>\n" + r.Text }},
		{name: "reasoning text", warning: "thinking_not_off", exit: 3, calls: 6, change: alwaysThink},
		{name: "reasoning tokens", warning: "thinking_not_off", exit: 3, calls: 6,
			change: func(_ *fakeapi.Request, r *fakeapi.Reply) { r.Reasoned = 5 }},
		{name: "a think block", warning: "thinking_not_off", exit: 3, calls: 6,
			change: func(_ *fakeapi.Request, r *fakeapi.Reply) { r.Text = "<think>Hm.</think>\n" + r.Text }},
		{name: "reasoning, unchecked", flags: "--no-arm-check", warning: "thinking_not_off", calls: 24, change: alwaysThink},
		{name: "no reasoning", warning: "thinking_not_on", exit: 3, calls: 24, change: neverThink},
		{name: "no reasoning, unchecked", flags: "--no-arm-check", warning: "thinking_not_on", calls: 24, change: neverThink},
		{name: "hidden reasoning", calls: 24, change: func(_ *fakeapi.Request, r *fakeapi.Reply) { r.Reasoning, r.Reasoned = "", 0 }},
		{name: "past the cap", flags: "--ceiling 20", warning: "ceiling_ignored", exit: 3, calls: 24, change: func(*fakeapi.Request, *fakeapi.Reply) {}},
		{name: "another model", warning: "model_changed", calls: 24, change: func(q *fakeapi.Request, r *fakeapi.Reply) {
			if q.N > 10 {
				r.Model = "gpt-5.4-mini-2026-03-17"
			}
		}},
		{name: "no usage", warning: "usage_missing", calls: 24, change: func(_ *fakeapi.Request, r *fakeapi.Reply) { r.Input = 0 }},
		{name: "copies", warning: "repeats_identical", calls: 24, change: func(_ *fakeapi.Request, r *fakeapi.Reply) { r.Text = "Answer: 101" }},
	} {
		t.Run(c.name, func(t *testing.T) {
			t.Parallel()
			r := newRunRig(t, 4, func(q *fakeapi.Request) fakeapi.Reply {
				reply := fakeapi.Stumble(q)
				c.change(q, &reply)
				return reply
			})
			got := r.run("--concurrency 1 " + c.flags).exits(c.exit)
			var codes, want []string
			for _, code := range got.json("warnings.#.code").Array() {
				if code.Str != "list_price" && code.Str != "incomplete" {
					codes = append(codes, code.Str)
				}
			}
			if c.warning != "" {
				want = []string{c.warning}
				got.says("warning: " + c.warning)
			}
			if !slices.Equal(codes, want) {
				t.Errorf("the warnings are %v, want %v", codes, want)
			}
			// The third reply with thinking off may open its block.
			if calls := len(r.server.Requests()); calls != c.calls && (c.calls != 6 || calls != 5) {
				t.Errorf("%d requests, want %d", calls, c.calls)
			}
			r.worthit("report", "run.jsonl").exits(c.exit)
		})
	}
}

func alwaysThink(_ *fakeapi.Request, r *fakeapi.Reply) { r.Reasoning = "Hm." }

func neverThink(_ *fakeapi.Request, r *fakeapi.Reply) { r.Reasoning, r.Reasoned, r.Output = "", 0, 10 }

func TestRunStaysStoppedWhileThinkingIsNotOff(t *testing.T) {
	t.Parallel()
	r := newRunRig(t, 4, func(q *fakeapi.Request) fakeapi.Reply {
		reply := fakeapi.Solve(q)
		alwaysThink(q, &reply)
		return reply
	})
	r.run("--concurrency 1").exits(3).says("--provider", "--no-arm-check").has("comparisons.0.verdict", "null")
	paid := len(r.server.Requests())
	r.run("--resume").exits(3).says("error: thinking_not_off")
	r.called(paid)
	r.run("--resume --no-arm-check").exits(0)
	r.called(24)
}
