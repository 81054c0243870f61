package main

import (
	"strings"
	"sync"
	"testing"
	"time"

	"worthit/internal/testkit/fakeapi"
)

func TestEmptyResponsesAreTriedAgain(t *testing.T) {
	t.Parallel()
	for _, finish := range []string{"", "stop"} {
		r := newRunRig(t, 10, spoil(fakeapi.Solve, answers(fakeapi.Reply{Fault: fakeapi.Empty, Finish: finish}), 9, inBaseline(1)).script)
		r.run("--retries 9 --concurrency 60").exits(0).has("arms.#.correct", "[30,30]").has("comparisons.0.verdict", "no_difference_detected")
		r.called(69)
	}
}

// A model may have written these, so they are not drawn again, and a gateway may have, so they decide nothing.
func TestEmptyRepliesOfUnknownCauseDecideNothing(t *testing.T) {
	t.Parallel()
	for name, reply := range map[string]fakeapi.Reply{"no usage": {}, "input tokens alone": {Input: 100}, "cut off with no usage": {Finish: "length"}} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			r := newRunRig(t, 10, spoil(fakeapi.Solve, answers(reply), 9, inBaseline(1)).script)
			for range 2 {
				r.run("--resume --require better").exits(3).has(warningAt("rests_on_errors"), "true").says("an empty reply (9 of 30)")
				r.called(60)
			}
		})
	}
	wroteNothing := answers(fakeapi.Reply{Input: 100, Output: 1})
	newRunRig(t, 10, spoil(fakeapi.Solve, wroteNothing, 9, inBaseline(1)).script).run("--require better").exits(0)
}

func TestTheModelsOwnFailuresAreNotDrawnAgain(t *testing.T) {
	t.Parallel()
	for name, c := range map[string]struct {
		fault     fakeapi.Reply
		arguments string // of the calls that come before the fault
	}{
		"Groq cannot parse a tool call":         {fakeapi.Fail(400, "tool_use_failed", "Failed to call a function."), "{}"},
		"Ollama cannot":                         {fakeapi.Fail(500, "", `error parsing tool call: raw='{"q": "insufficient balance', err=unexpected end of JSON input`), "{}"},
		"llama-server cannot":                   {fakeapi.Fail(500, "", "Failed to parse input at pos 18: <tool_call>"), "{}"},
		"its turns overflow the context":        {fakeapi.Fail(400, "context_length_exceeded", "This model's maximum context length is 8192 tokens."), "{}"},
		"its broken call is rejected on return": {fakeapi.Fail(400, "", "Expecting value: line 1 column 2 (char 1)"), "{"},
		"or crashes the server":                 {fakeapi.Fail(500, "", "JSONDecodeError: Expecting value"), "{"},
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			struck := func(q *fakeapi.Request) bool { return q.Task() <= 3 }
			r := newRunRig(t, 10, usingCalc(c.arguments, spoil(fakeapi.Solve, answers(c.fault), 1000, struck).script))
			r.write("files/notes.txt", "notes")
			for range 3 {
				r.run("--workspace files --efforts none --retries 1 --resume --require accuracy=90").exits(1).
					has("trusted", "true").has("arms.0.correct", "21").has(warningAt("model_errors"), "false")
				r.called(60)
			}
		})
	}
}

// usingCalc calls a tool with these arguments, and leaves the later turns to then.
func usingCalc(arguments string, then fakeapi.Script) fakeapi.Script {
	return func(q *fakeapi.Request) fakeapi.Reply {
		if q.Turn > 1 {
			return then(q)
		}
		reply := fakeapi.Solve(q)
		reply.Text, reply.Calls = "", []fakeapi.Call{{Name: "calc", Arguments: arguments}}
		return reply
	}
}

func TestPlumbingAfterAToolRoundIsNotTheModels(t *testing.T) {
	t.Parallel()
	for name, fault := range map[string]fakeapi.Reply{
		"an account's limit": fakeapi.Fail(413, "rate_limit_exceeded", "Request too large on tokens per minute"),
		"a gateway's fault":  fakeapi.Fail(500, "", "cannot decode the token: XML syntax error on line 1"),
		"an empty reply":     {Input: 100},
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			inHigh := func(q *fakeapi.Request) bool { return q.Effort == "high" && q.Task() <= 3 }
			r := newRunRig(t, 10, usingCalc("{", spoil(fakeapi.Solve, answers(fault), 9, inHigh).script))
			r.write("files/notes.txt", "notes")
			r.run("--workspace files --retries 0").exits(3).has(warningAt("rests_on_errors"), "true").has(warningAt("model_errors"), "(missing)")
		})
	}
}

// losing replaces the first reply of each attempt that it picks, in a run of one repeat.
func losing(first, loss fakeapi.Script, picks func(*fakeapi.Request) bool) fakeapi.Script {
	var lost sync.Map
	return func(q *fakeapi.Request) fakeapi.Reply {
		if !picks(q) {
			return first(q)
		}
		if _, again := lost.LoadOrStore(q.Body, true); again {
			return fakeapi.Solve(q)
		}
		return loss(q)
	}
}

func TestSecondDrawsAfterLostRepliesMakeNoArmBetter(t *testing.T) {
	t.Parallel()
	// Both arms miss the same tasks at first, and a proxy loses just those replies of one.
	hard := func(q *fakeapi.Request) bool { return q.Task()%5 == 0 }
	hardInHigh := func(q *fakeapi.Request) bool { return hard(q) && q.Effort == "high" }
	late := func(status int) fakeapi.Script { // a loss that comes sooner than a reply is no second draw
		reply := busy(status)
		reply.Delay = 500 * time.Millisecond
		return answers(reply)
	}
	start := func(script fakeapi.Script, status int) *runRig {
		return newRunRig(t, 60, losing(script, late(status), hardInHigh))
	}
	const flags = "--repeats 1 --resume --require better "
	start(missing(hard), 504).run(flags).exits(3).has(warningAt("replies_lost"), "true").says("arm high was correct in 12 of 60 attempts only when asked again")

	resumed := start(missing(hard), 504)
	resumed.run(flags + "--retries 0").exits(3)
	resumed.run(flags).exits(3).has("arms.1.correct", "60").has(warningAt("replies_lost"), "true")

	start(fakeapi.Stumble, 504).run(flags).exits(0).has(warningAt("replies_lost"), "false")
	atRandom := func(q *fakeapi.Request) bool { return q.Effort == "high" && q.Task() <= 15 }
	newRunRig(t, 60, losing(missing(inBaseline(5)), late(504), atRandom)).run(flags).exits(0).has(warningAt("replies_lost"), "false")
	start(missing(hard), 429).run(flags).exits(0).has(warningAt("replies_lost"), "(missing)") // no reply was written
}

func solveInASecond(q *fakeapi.Request) fakeapi.Reply {
	reply := fakeapi.Solve(q)
	reply.Delay = time.Second
	return reply
}

func TestALossThatCameAtOnceIsNoSecondDraw(t *testing.T) {
	t.Parallel()
	r := newRunRig(t, 10, spoil(solveInASecond, answers(busy(502)), 5, inBaseline(1)).script)
	r.run("--repeats 1 --concurrency 20").exits(0).has("arms.0.failed_tries", "5").has(warningAt("replies_lost"), "(missing)")
}

func TestTheCostOfLostRepliesDecidesNoGate(t *testing.T) {
	t.Parallel()
	failsLate := func(q *fakeapi.Request) fakeapi.Reply {
		reply := fakeapi.Solve(q).RetryAfter(time.Millisecond)
		reply.Finish, reply.Output = "error", 1000
		return reply
	}
	start := func() *runRig { return newRunRig(t, 20, losing(fakeapi.Solve, failsLate, inBaseline(10))) }
	start().run("--repeats 1 --require cost-ratio=2").exits(3).has(warningAt("rests_on_errors"), "true").
		says("the result changes without the cost of replies that were lost: cost-ratio=2 for high fails")
	start().run("--repeats 1 --require cost-ratio=2.5").exits(0) // which is just what it is without them
}

func TestAServerThatHangsForGoodStopsTheRun(t *testing.T) {
	t.Parallel()
	const flags = "--repeats 2 --timeout 2s --resume"
	server := spoil(fakeapi.Solve, hang, 1000, func(q *fakeapi.Request) bool { return q.N > 40 })
	r := newRunRig(t, 50, server.script)
	r.run(flags).exits(3).says("the endpoint has stopped answering")
	if calls := len(r.server.Requests()); calls > 40+24 {
		t.Errorf("%d requests were made, and only 40 answered", calls)
	}
	server.mend()
	r.run(flags).exits(0).has("arms.#.correct", "[100,100]")
}

func TestAServerThatHangsInTheLastWaveIsDownToo(t *testing.T) {
	t.Parallel()
	// Its last answers arrive after every request has been sent.
	const flags = "--repeats 1 --timeout 3s --concurrency 32 --rpm 3000 --resume"
	server := spoil(solveInASecond, hang, 1000, func(q *fakeapi.Request) bool { return q.N > 16 })
	r := newRunRig(t, 16, server.script)
	r.run(flags).exits(3).says("the endpoint has stopped answering")
	r.run(flags).exits(3).has("arms.#.outcomes.timeout", "[]") // it is still down
	server.mend()
	r.run(flags).exits(0).has("arms.#.correct", "[16,16]")
}

func TestAttemptsThatUseUpTheirTimeOnToolsAreNoHang(t *testing.T) {
	t.Parallel()
	r := newRunRig(t, 16, func(q *fakeapi.Request) fakeapi.Reply {
		reply := fakeapi.Solve(q)
		reply.Text, reply.Calls, reply.Delay = "", []fakeapi.Call{{Name: "calc", Arguments: "{}"}}, 600*time.Millisecond
		return reply
	})
	r.write("files/notes.txt", "notes")
	r.run("--workspace files --repeats 1 --timeout 2800ms --concurrency 32").exits(3).has("arms.#.outcomes.timeout", "[16,16]")
}

func TestHardTasksInARowDoNotStopEveryResume(t *testing.T) {
	t.Parallel()
	var hard sync.Map
	r := newRunRig(t, 8, func(q *fakeapi.Request) fakeapi.Reply {
		if q.N > 2 && q.N <= 10 {
			hard.Store(q.Task(), true)
		}
		if _, ok := hard.Load(q.Task()); ok {
			return hang(q)
		}
		return fakeapi.Solve(q)
	})
	const flags = "--repeats 1 --timeout 700ms --concurrency 1 --resume"
	r.run(flags).exits(3).says("the endpoint has stopped answering")
	got := r.run(flags).exits(3).has("complete", "true").has("arms.#.outcomes.timeout", "[4,4]")
	if strings.Contains(got.stderr, "stopped answering") {
		t.Errorf("a server that answers was given up again: %v", got)
	}
}

func TestTimeoutsInOneArmAreKept(t *testing.T) {
	t.Parallel()
	const flags = "--repeats 1 --timeout 2s --concurrency 40 --resume"
	r := newRunRig(t, 20, spoil(fakeapi.Solve, hang, 1000, inBaseline(1)).script)
	for range 2 {
		r.run(flags).exits(3).has("complete", "true").has("arms.0.outcomes.timeout", "20").has(warningAt("rests_on_errors"), "true")
		r.called(40)
	}
}
