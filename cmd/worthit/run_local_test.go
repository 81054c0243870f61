package main

import (
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/tidwall/gjson"

	"worthit/internal/testkit/fakeapi"
	"worthit/internal/testkit/realserver"
)

const onLlama = "--provider llamacpp --model small "

// thinksIfAsked is a model with llama.cpp's thinking switch.
func thinksIfAsked(r *fakeapi.Request) fakeapi.Reply {
	if r.Get("chat_template_kwargs.enable_thinking").Bool() {
		r.Effort = "high"
	}
	return fakeapi.Solve(r)
}

func TestAServerThatQueuesGetsOneRequestAtATime(t *testing.T) {
	t.Parallel()
	rig := newRunRig(t, 4, thinksIfAsked)
	r := rig.run(onLlama).exits(0).says("one request at a time", "runs on your own server").
		has("run.concurrency", "1").has(warningAt("queued"), "(missing)").has("spent_usd", "null")
	if rig.server.Peak() != 1 || strings.Contains(r.stderr, "show no reasoning") {
		t.Errorf("%d in flight: %v", rig.server.Peak(), r)
	}
	rig.run(onLlama+"--concurrency 4 --out four.jsonl").exits(0).has("run.concurrency", "4").has(warningAt("queued"), "false")
	rig.run(onLlama+"--out four.jsonl --resume --repeats 4").exits(0).has("run.concurrency", "1").has(warningAt("queued"), "false")
	rig.run("--out hosted.jsonl").exits(0).has("run.concurrency", "8").has(warningAt("queued"), "(missing)")
}

// One long reply lifts an arm's mean far above its twin's, and is no sign of thinking.
func TestALocalModelThatCannotThinkGetsNoVerdict(t *testing.T) {
	t.Parallel()
	longWhenOn := func(long func(task int) bool) fakeapi.Script {
		return func(r *fakeapi.Request) fakeapi.Reply {
			reply := fakeapi.Solve(r)
			if r.Get("chat_template_kwargs.enable_thinking").Bool() && long(r.Task()) {
				reply.Output = 600
			}
			return reply
		}
	}
	newRunRig(t, 8, longWhenOn(func(task int) bool { return task == 1 })).run(onLlama).exits(3).
		says("the first three replies of arm high show no reasoning").has(warningAt("thinking_not_on"), "true").has("comparisons.0.verdict", "null")
	newRunRig(t, 8, longWhenOn(func(int) bool { return true })).run(onLlama).exits(0).has(warningAt("thinking_not_on"), "(missing)")
}

func TestALoopIsNotToldToTakeMoreRoom(t *testing.T) {
	t.Parallel()
	var loop strings.Builder
	for i := range 200 {
		fmt.Fprintf(&loop, "%d. A, B, L, N, A, N, B, A\n", i)
	}
	for text, want := range map[string]string{
		strings.Repeat(" + 2500", 400):               "repeating itself",
		"0." + strings.Repeat("142857", 400):         "repeating itself",
		loop.String():                                "repeating itself",
		strings.Repeat("我再算一遍。", 300):                "repeating itself",
		readRepo(t, "docs/reference/simulations.md"): "set a higher one",
		"no no no no no no no no no no":              "set a higher one",
	} {
		newRunRig(t, 1, func(*fakeapi.Request) fakeapi.Reply {
			return fakeapi.Reply{Text: text, Input: 10, Output: 2000, Finish: "length"}
		}).run(onLlama + "--efforts unset").exits(0).says(want)
	}
}

// TestRealWeights serves a real model as the README does. It checks what must
// hold whatever the model answers, and no accuracy.
func TestRealWeights(t *testing.T) {
	if os.Getenv("WORTHIT_TEST_WEIGHTS") != "1" {
		t.Skip("it may download a model; set WORTHIT_TEST_WEIGHTS=1 to run it")
	}
	s := newCheckout(t)
	address := realserver.Serve(t, "/health", func(port string) *exec.Cmd {
		cmd := exec.Command("sh", filepath.Join(s.dir, "examples/local/serve.sh"), "--port", port, "--threads", "1")
		cmd.Dir = s.dir
		return cmd
	})
	const ceiling, attempts = 48, 8 // in each arm
	r := s.worthit(strings.Fields(fmt.Sprintf("run --config examples/local/prompts.yaml --base-url http://%s/v1 --tasks examples/local/easy.jsonl "+
		"--limit 4 --repeats 2 --ceiling %d --out run.jsonl --format json --save report.txt", address, ceiling))...).exits(0).
		has("simulated", "false").has("complete", "true").has("spent_usd", "null").has("arms.#.attempts", fmt.Sprintf("[%d,%[1]d]", attempts))

	output, correct := map[string]int64{}, map[string]int64{}
	for _, a := range (&runRig{sandbox: s}).lines("attempt") {
		arm, outcome, request := a.Get("arm").Str, a.Get("outcome").Str, a.Get("requests.0")
		in, out := request.Get("usage.input").Int(), request.Get("usage.output").Int()
		if in < 30 || in > 200 || out < 1 || out > ceiling || request.Get("model").Str != "smollm2" || a.Get("latency_ms").Num <= 0 {
			t.Errorf("the usage is not believable: %s", a.Raw)
		}
		// Only a lone end-of-turn token has no text, and only the ceiling cuts a reply.
		if (a.Get("reply").Str == "") != (out == 1) || outcome == "cut_off" && out != ceiling ||
			!slices.Contains([]string{"correct", "wrong", "no_answer", "cut_off"}, outcome) {
			t.Errorf("the reply does not fit its usage: %s", a.Raw)
		}
		if output[arm] += out; outcome == "correct" {
			correct[arm]++
		}
	}
	r.json("arms").ForEach(func(_, arm gjson.Result) bool {
		name := arm.Get("name").Str
		wantSame(t, name+"'s tokens and correct answers", arm.Get("[output_tokens,correct]").Raw, fmt.Sprintf("[%d,%d]", output[name], correct[name]))
		if want := fmt.Sprintf("(%d/%d)", correct[name], attempts); !strings.Contains(s.read("report.txt"), want) {
			t.Errorf("the text report lacks %s", want)
		}
		return true
	})
	wantSame(t, "the report from the ledger", s.worthit("report", "run.jsonl").exits(0).stdout, s.read("report.txt"))
	if strings.Contains(s.read("report.txt"), "SIMULATED") {
		t.Error("a real run is marked simulated")
	}

	run := "run --provider llamacpp --model smollm2 --efforts unset --temperature 0 --repeats 1 --format json --base-url http://" + address + "/v1 "
	t.Run("own prompt", func(t *testing.T) { checkRealTriage(t, run) })
	t.Run("judge", func(t *testing.T) { checkRealJudge(t, run) })
}

// checkRealTriage holds the model to a schema, so that every reply has a label to grade.
func checkRealTriage(t *testing.T, run string) {
	s := newCheckout(t)
	s.worthit(strings.Fields(run+"--tasks examples/triage/tickets.xlsx --prompt examples/triage/triage.txt "+
		"--schema examples/triage/schema.json --reply-field label --limit 3 --ceiling 48 --out run.jsonl")...).exits(0).has("arms.0.attempts", "3")
	truths := map[string]string{"T-101": "billing", "T-102": "bug", "T-103": "account"}
	for _, a := range (&runRig{sandbox: s}).lines("attempt") {
		label := gjson.Get(a.Get("reply").Str, "label").Str
		if label == "" || (a.Get("outcome").Str == "correct") != (label == truths[a.Get("task").Str]) {
			t.Errorf("the grade does not fit the reply's label: %s", a.Raw)
		}
	}
}

// checkRealJudge has the model judge its own replies. Each outcome must be the verdict that the ledger holds.
func checkRealJudge(t *testing.T, run string) {
	s := newCheckout(t)
	s.worthit(strings.Fields(run+"--tasks examples/prose/tasks.jsonl --prompt examples/prose/reply.txt "+
		"--judge smollm2 --rubric examples/prose/rubric.txt --limit 2 --ceiling 200 --out run.jsonl")...).exits(0).has("arms.0.attempts", "2")
	rig, verdicts := &runRig{sandbox: s}, map[string]bool{}
	for _, r := range rig.lines("request") {
		if verdict := r.Get("verdict"); verdict.Exists() {
			if verdicts[r.Get("task").Str] = verdict.Get("correct").Bool(); r.Get("by").Str != "judge" || r.Get("usage.output").Int() == 0 {
				t.Errorf("the judge's call is not metered as its own: %s", r.Raw)
			}
		}
	}
	if len(verdicts) == 0 {
		t.Error("the judge gave no verdict")
	}
	last := map[string]gjson.Result{} // a reply is first recorded as ungraded
	for _, a := range rig.lines("attempt") {
		last[a.Get("task").Str] = a
	}
	for task, a := range last {
		if (a.Get("outcome").Str == "correct") != verdicts[task] {
			t.Errorf("the outcome is not the judge's: %s", a.Raw)
		}
	}
}
