package main

import (
	"fmt"
	"math/rand/v2"
	"net/http"
	"net/http/httptest"
	"strings"
	"sync/atomic"
	"testing"
	"time"

	"worthit/internal/testkit/fakeapi"
)

func TestRunOutlastsFaults(t *testing.T) {
	t.Parallel()
	clean := newRunRig(t, 30, fakeapi.Stumble).run("").exits(0)
	inSeconds := busy(429)
	inSeconds.Header = http.Header{"Retry-After": {"0.01"}}
	faults := []fakeapi.Reply{
		busy(408), busy(409), busy(429), inSeconds, busy(500), busy(502), busy(503), busy(529),
		fakeapi.Fail(504, "", "no wait is named"),
		fakeapi.Fail(200, "server_error", "an error in a 200"),
		{Fault: fakeapi.Drop},
		{Fault: fakeapi.Tear, Text: "Answer: 0", Input: 100, Output: 10},
	}
	for _, stream := range []string{"--stream=false", "--stream"} {
		t.Run(stream, func(t *testing.T) {
			t.Parallel()
			var failed atomic.Int64
			r := newRunRig(t, 30, func(q *fakeapi.Request) fakeapi.Reply {
				if rand.New(rand.NewPCG(1, uint64(q.N))).Float64() < 0.3 {
					return faults[int(failed.Add(1))%len(faults)]
				}
				return fakeapi.Stumble(q)
			})
			got := r.run("--retries 50 --concurrency 32 " + stream).exits(0)
			sameCounts(got, clean)
			hasAbout(got, "spent_usd", 90*(noneUSD+highUSD))
			got.has("spent_at_least", "true")
			r.called(180 + int(failed.Load()))
			if tries := got.json("arms.0.failed_tries").Int() + got.json("arms.1.failed_tries").Int(); tries != failed.Load() || tries < 60 {
				t.Errorf("%d failed tries are reported, of %d", tries, failed.Load())
			}
		})
	}
}

func TestRunWaitsAsAWholeForRetryAfter(t *testing.T) {
	t.Parallel()
	const wait = 400 * time.Millisecond
	for _, status := range []int{429, 503} {
		both, heard := make(chan struct{}), make(chan struct{})
		r := newRunRig(t, 3, func(q *fakeapi.Request) fakeapi.Reply {
			switch q.N {
			case 1:
				q.Await(both)
				return busy(status).RetryAfter(wait)
			case 2:
				close(both)
				q.Await(heard)
			}
			return fakeapi.Solve(q)
		})
		p := r.start("worthit", r.args("--repeats 1 --concurrency 2")...)
		r.until("the refusal to be recorded", func() bool { return len(r.lines("request")) > 0 })
		close(heard)
		p.wait().exits(0).says("the server asks for a wait of")
		all := r.server.Requests()
		if after := all[2].Arrived.Sub(all[1].Arrived); after < wait {
			t.Errorf("after a %d, a request came in %v", status, after)
		}
	}
}

func TestRunSlowsDownUnderRateLimitsAndSpeedsUpAgain(t *testing.T) {
	t.Parallel()
	limited, narrow, wide := make(chan struct{}), make(chan struct{}), make(chan struct{})
	r := newRunRig(t, 10, func(q *fakeapi.Request) fakeapi.Reply {
		switch q.N {
		case 8:
			close(limited)
		case 48:
			close(wide) // which takes 8 in flight
		}
		switch {
		case q.N <= 8:
			q.Await(limited)
			return busy(429)
		case q.N <= 40:
			q.Await(narrow)
		default:
			q.Await(wide)
		}
		return fakeapi.Stumble(q)
	})
	p := r.start("worthit", r.args("--concurrency 8")...)
	r.until("four retries", func() bool { return len(r.server.Requests()) >= 12 })
	time.Sleep(100 * time.Millisecond) // for a fifth, if there were to be one
	r.called(12)
	close(narrow)
	p.wait().exits(0).has("arms.#.correct", "[15,30]")
}

func TestRunStopsAtOnce(t *testing.T) {
	t.Parallel()
	const key = "sk-test-0123456789"
	for name, c := range map[string]struct {
		reply     fakeapi.Reply
		cure      string
		resumable bool
	}{
		"a bad key":        {fakeapi.Fail(401, "invalid_api_key", "Incorrect API key provided: "+key), "check the key in MY_KEY", true},
		"forbidden":        {fakeapi.Fail(403, "", "Not for you"), "check the key in MY_KEY", true},
		"no credit":        {fakeapi.Fail(429, "insufficient_quota", "You exceeded your current quota"), "add credit", true},
		"a long wait":      {fakeapi.Fail(429, "", "Slow down").RetryAfter(time.Hour), "a wait of 1h0m0s, and the limit is 2m0s", true},
		"an unknown model": {fakeapi.Fail(404, "model_not_found", "There is no such thing"), "--model", false},
		"no effort at all": {fakeapi.Fail(400, "", "Unrecognized request argument supplied: reasoning_effort"), "--efforts unset", false},
		"no thinking":      {fakeapi.Fail(400, "", "llama3 does not support thinking"), "--efforts unset", false},
		"a parameter":      {fakeapi.Fail(400, "", "Unsupported parameter: top_k"), "--dry-run", false},
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			var cured atomic.Bool
			r := newRunRig(t, 4, func(q *fakeapi.Request) fakeapi.Reply {
				if cured.Load() {
					return fakeapi.Stumble(q)
				}
				return c.reply
			}, "MY_KEY="+key)
			got := r.run("--concurrency 1 --api-key-env MY_KEY").exits(3).says(strings.TrimSuffix(c.reply.Message, key), c.cure).
				has("arms.#.attempts", "[0,0]").has("spent_usd", "0").has("comparisons.0.verdict", "null")
			r.called(1)
			if strings.Contains(got.stdout+got.stderr+r.read("run.jsonl"), key) {
				t.Errorf("the key got out: %v", got)
			}
			if offered := strings.Contains(got.stderr, "to carry on"); offered != c.resumable {
				t.Fatalf("resuming is offered: %v", got)
			}
			if cured.Store(true); c.resumable {
				r.worthit(printedCommand(got)...).exits(0).has("arms.#.correct", "[6,12]")
			}
		})
	}
}

func TestRunSendsNoVendorsKeyToABaseURL(t *testing.T) {
	t.Parallel()
	r := newRunRig(t, 1, func(*fakeapi.Request) fakeapi.Reply { return fakeapi.Fail(401, "", "Who are you?") }, "OPENAI_API_KEY=sk-test-0123456789")
	got := r.run("--concurrency 1").exits(3).says("--api-key-env")
	if sent := r.server.Requests()[0].Header.Get("Authorization"); sent != "" || strings.Count(got.stderr, "no key was sent") != 1 {
		t.Errorf("Authorization was %q: %v", sent, got)
	}
}

// A key may be revoked while replies that are paid for are on their way.
func TestRunKeepsRepliesInFlightAtALateFault(t *testing.T) {
	t.Parallel()
	r := newRunRig(t, 4, func(q *fakeapi.Request) fakeapi.Reply {
		reply := fakeapi.Solve(q)
		switch q.N {
		case 1:
			reply.Delay = 1500 * time.Millisecond // past the second that a wrong setup gets
		case 3:
			return fakeapi.Fail(401, "invalid_api_key", "Revoked")
		}
		return reply
	})
	r.run("--efforts none --concurrency 2").exits(3).says("Revoked")
	if kept := len(r.lines("attempt")); kept != len(r.server.Requests())-1 {
		t.Errorf("%d replies were kept of %d", kept, len(r.server.Requests())-1)
	}
}

func TestRunOffersToResumeWhenAModelGoesAway(t *testing.T) {
	t.Parallel()
	r := newRunRig(t, 4, func(q *fakeapi.Request) fakeapi.Reply {
		if q.N == 5 {
			return fakeapi.Fail(404, "model_not_found", "Not loaded")
		}
		return fakeapi.Stumble(q)
	})
	r.worthit(printedCommand(r.run("--concurrency 1").exits(3).says("Not loaded"))...).exits(0)
	r.called(25)
}

func TestRunGivesUpOnAnEndpointThatIsDown(t *testing.T) {
	t.Parallel()
	t.Run("nothing listens", func(t *testing.T) {
		t.Parallel()
		r := newRunRig(t, 4, fakeapi.Solve)
		got := r.run("--concurrency 1 --retries 1 --base-url "+closedPort(t)).exits(3).says("cannot reach", "server is running")
		if tries := len(r.lines("request")); tries != 2 || strings.Count(got.stderr, "is running") != 1 {
			t.Errorf("after %d tries: %v", tries, got)
		}
		r.run("--resume").exits(0).says("goes on at " + r.server.URL)
	})
	for answers, tasks := range map[int]int{0: 3, 2: 6} {
		t.Run(fmt.Sprint("after ", answers, " answers"), func(t *testing.T) {
			t.Parallel()
			r := newRunRig(t, 20, func(q *fakeapi.Request) fakeapi.Reply {
				if q.N > answers {
					return busy(503)
				}
				return fakeapi.Solve(q)
			})
			r.run("--efforts none --concurrency 1 --retries 1").exits(3).says("the endpoint keeps failing: HTTP 503: try again", "--resume")
			r.called(answers + 2*tasks)
		})
	}
}

// closedPort is a base URL that refuses connections. Its port is the client's
// end of a connection that stays open, so no other test's server can take it.
func closedPort(t *testing.T) string {
	server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) { w.Header().Set("From", r.RemoteAddr) }))
	t.Cleanup(server.Close)
	response, err := server.Client().Head(server.URL)
	if err != nil {
		t.Fatal(err)
	}
	if err := response.Body.Close(); err != nil {
		t.Fatal(err)
	}
	return "http://" + response.Header.Get("From") + "/v1"
}

func TestRunFailsOneAttemptAlone(t *testing.T) {
	t.Parallel()
	for name, c := range map[string]struct {
		reply           fakeapi.Reply
		outcome, reason string
	}{
		"an overflow":           {fakeapi.Fail(400, "context_length_exceeded", "Too long"), "error", "Too long"},
		"a content filter":      {fakeapi.Fail(400, "content_filter", "Filtered"), "refused", "Filtered"},
		"an unclassified 400":   {fakeapi.Fail(400, "", "Odd"), "error", "Odd"},
		"a firewall":            {fakeapi.Fail(403, "", "Blocked"), "error", "Blocked"},
		"an endless response":   {fakeapi.Reply{Fault: fakeapi.Flood}, "error", "32 MiB"},
		"too large for the day": {fakeapi.Fail(413, "", "Request too large").RetryAfter(time.Hour), "error", "too large"},
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			r := newRunRig(t, 20, func(q *fakeapi.Request) fakeapi.Reply {
				if q.N == 2 {
					return c.reply
				}
				return fakeapi.Solve(q)
			})
			r.run("--efforts none --repeats 1 --concurrency 1").exits(0).has("arms.0.outcomes", `{"correct":19,"`+c.outcome+`":1}`)
			r.called(20)
			if reason := r.lines("attempt")[1].Get("reason").Str; !strings.Contains(reason, c.reason) {
				t.Errorf("the reason is %q", reason)
			}
		})
	}
}

// A rejection comes back before any answer does, even when one task alone is its cause.
func TestRunHearsRepliesInFlightBeforeItBlamesTheSetup(t *testing.T) {
	t.Parallel()
	for _, status := range []int{400, 403} {
		rejected := make(chan struct{})
		r := newRunRig(t, 20, func(q *fakeapi.Request) fakeapi.Reply {
			reply := fakeapi.Solve(q)
			if q.N == 4 {
				close(rejected)
				return fakeapi.Fail(status, "", "Odd")
			} else if q.N < 4 {
				q.Await(rejected)
				reply.Delay = 100 * time.Millisecond
			}
			return reply
		})
		r.run("--efforts none --repeats 1 --concurrency 4").exits(0).has("arms.0.outcomes", `{"correct":19,"error":1}`)
		r.called(20)
	}
}

// Attempts that ended in errors come first on resuming, before anything has
// been answered. They must not be taken for a wrong setup or a dead endpoint.
func TestRunResumesPastTasksThatAlwaysFail(t *testing.T) {
	t.Parallel()
	for _, status := range []int{400, 403, 500} {
		var bad [21]atomic.Bool
		r := newRunRig(t, 20, func(q *fakeapi.Request) fakeapi.Reply {
			if q.N <= 16 && q.N%2 == 0 || bad[q.Task()].Load() {
				bad[q.Task()].Store(true)
				return busy(status)
			}
			if q.N == 17 {
				return fakeapi.Fail(429, "insufficient_quota", "No credit")
			}
			return fakeapi.Solve(q)
		})
		const flags = "--efforts none --repeats 1 --concurrency 1 --retries 0 --resume"
		r.run(flags).exits(3).says("No credit").has("arms.0.outcomes", `{"correct":8,"error":8}`)
		r.run(flags).exits(3).has("complete", "true").has("arms.0.outcomes", `{"correct":12,"error":8}`)
	}
}
