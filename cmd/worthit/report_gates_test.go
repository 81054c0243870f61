package main

import (
	"slices"
	"strings"
	"testing"

	"worthit/internal/testkit/fakeapi"
)

// gatedRun is a sandbox with 12 sums, and the arguments that run them against
// script. The server prices each request at a cent for 10 tokens of output.
func gatedRun(t *testing.T, script fakeapi.Script) (*sandbox, *fakeapi.Server, []string) {
	server := fakeapi.New(t, func(r *fakeapi.Request) fakeapi.Reply {
		reply := script(r)
		if reply.Input > 0 {
			reply.CostUSD = new(float64(reply.Output) / 1000)
		}
		return reply
	})
	box := newSandbox(t)
	box.write("tasks.jsonl", fakeapi.Tasks(12))
	return box, server, []string{"run", "--model", "m", "--base-url", server.URL, "--retries", "0"}
}

// Without thinking, half the sums are solved for $0.12 a pass; with it, all for $0.60.
func TestEveryGateOnRunAndReport(t *testing.T) {
	t.Parallel()
	for _, c := range []struct {
		efforts, rules, results string
		code                    int
	}{
		{"none,high", "not-worse better within=5 accuracy=50 high:accuracy=100 cost-ratio=5 pass-cost=0.60 p95=1h",
			"pass pass pass pass pass pass pass pass pass pass pass", 0},
		{"high,none", "not-worse", "fail", 1},
		{"low,high", "better", "fail", 1},
		{"high,none", "within=5", "fail", 1},
		{"none,high", "accuracy=51", "fail pass", 1},
		{"none,high", "none:accuracy=51", "fail", 1},
		{"none,high", "cost-ratio=4.9", "fail", 1},
		{"none,high", "pass-cost=0.59", "pass fail", 1},
		{"none,high", "p95=1ns", "fail fail", 1},
		{"low,high", "not-worse within=5", "pass inconclusive", 4},
		{"low,high", "within=5 better", "inconclusive fail", 1},
	} {
		t.Run(c.efforts+" "+c.rules, func(t *testing.T) {
			t.Parallel()
			box, _, run := gatedRun(t, fakeapi.Stumble)
			flags := []string{"--format", "json"}
			for rule := range strings.FieldsSeq(c.rules) {
				flags = append(flags, "--require", rule)
			}
			want := `["` + strings.ReplaceAll(c.results, " ", `","`) + `"]`
			run = append(run, "--efforts", c.efforts, "--out", "run.jsonl", "--save", "gates.xml", "--save", "gates.md")
			for _, command := range [][]string{run, {"report", "run.jsonl"}} {
				box.worthit(slices.Concat(command, flags)...).exits(c.code).has("gates.#.result", want).says("gate: ", flags[3])
			}

			junit, results := box.read("gates.xml"), strings.Fields(c.results)
			if strings.Count(junit, "<testcase ") != len(results) || strings.Count(junit, "<failure ") != len(results)-strings.Count(c.results, "pass") {
				t.Error(junit)
			}
			if markdown := box.read("gates.md"); !strings.Contains(markdown, "- "+strings.ToUpper(results[0])+" "+flags[3]) {
				t.Error(markdown)
			}
		})
	}
}

func TestGatesThatCannotPass(t *testing.T) {
	t.Parallel()
	failing := func(status int, code string, tasks ...int) fakeapi.Script {
		return func(r *fakeapi.Request) fakeapi.Reply {
			if slices.Contains(tasks, r.Task()) {
				return fakeapi.Fail(status, code, "it went wrong")
			}
			return fakeapi.Stumble(r)
		}
	}
	for name, c := range map[string]struct {
		script        fakeapi.Script
		rule, warning string
		code          int
	}{
		"incomplete": {failing(429, "insufficient_quota", 7), "high:accuracy=0", "incomplete", 3},
		"errors":     {failing(500, "server_error", 7), "high:accuracy=0", "many_errors", 3},
		"no usage": {func(r *fakeapi.Request) fakeapi.Reply {
			reply := fakeapi.Stumble(r)
			if r.Task() == 7 {
				reply.Input = 0
			}
			return reply
		}, "high:pass-cost=100", "usage_missing", 1},
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			box, _, run := gatedRun(t, c.script)
			for _, command := range [][]string{append(run, "--out", "run.jsonl"), {"report", "run.jsonl"}} {
				box.worthit(append(command, "--format", "json", "--require", c.rule)...).
					exits(c.code).has("gates.#.result", `["fail"]`).says("warning: " + c.warning)
			}
		})
	}
}

func TestThePastedCommandStartsAFreshLedger(t *testing.T) {
	t.Parallel()
	box, server, run := gatedRun(t, fakeapi.Solve)
	const system = "It's \"$HOME\",\tand\na second line"
	box.write("rates.csv", "model,input,cached_input,output\nm,0,0,1000\n")
	run = append(run, "--out", "first.jsonl", "--system", system, "--prices", "rates.csv", "--max-cost", "500", "--require", "better", "--details")
	text := box.worthit(run...).exits(1).stdout
	ledger := box.read("first.jsonl")

	_, command, _ := strings.Cut(text, "\n    worthit run")
	command, _, _ = strings.Cut(command, "\n  To detect")
	box.start("sh", "-c", "worthit run"+command+" --format json").wait().exits(0).
		has("run.repeats", "9").has("spent_usd", "6.48").has("warnings", "[]").has("comparisons.0.next.plans.#.difference", "[0.05]")
	if !strings.Contains(text, "$6.48") || !strings.Contains(command, "--max-cost 9.72") {
		t.Errorf("the plan did not name the cost, and cap it with room to spare:\n%s", text)
	}
	requests := server.Requests()
	if len(requests) != 12*2*(3+9) || requests[len(requests)-1].System != requests[0].System || box.read("first.jsonl") != ledger {
		t.Errorf("%d requests, the last with the system message %q", len(requests), requests[len(requests)-1].System)
	}
}

func TestWarningsAreSaidOncePerStream(t *testing.T) {
	t.Parallel()
	box, _, run := gatedRun(t, fakeapi.Stumble)
	box.worthit(append(run, "--out", "run.jsonl")...).exits(0)
	box.worthit(append(run, "--out", "earlier.jsonl")...).exits(0)
	const report = "worthit report run.jsonl --baseline earlier.jsonl"
	apart, together := box.start("sh", "-c", report).wait(), box.start("sh", "-c", report+" 2>&1").wait()
	for _, stream := range []string{apart.stdout, apart.stderr, together.stdout} {
		if strings.Count(stream, "not_interleaved") != 1 {
			t.Error(stream)
		}
	}
}
