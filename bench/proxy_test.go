//go:build unix

package main

import (
	"errors"
	"fmt"
	"io"
	"net/http"
	"net/http/httptest"
	"os"
	"path/filepath"
	"strconv"
	"testing"
	"time"

	"github.com/go-json-experiment/json"

	"worthit/runner"
	"worthit/tasks"
)

// TestMain lets the test binary be the agent.
func TestMain(m *testing.M) {
	switch os.Args[min(1, len(os.Args)-1)] {
	case "agent":
		runAsAgent(os.Args[2])
	case "signal": // it makes a file at its first token
		j := job{API: must(strconv.Atoi(os.Args[2]))}
		j.ask(apis[j.API].body(0, 0), 2, false, func() { check(os.WriteFile(os.Args[3], nil, 0o600)) })
		fmt.Println("Answer: 42")
	default:
		m.Run()
	}
}

// attempt runs this program with args as an agent, behind the proxy and in front of handler.
func attempt(t testing.TB, a *api, handler http.HandlerFunc, args ...string) (made runner.Attempt) {
	t.Helper()
	server := httptest.NewServer(handler)
	defer server.Close()
	plan := runner.Plan{
		Tasks: []tasks.Task{{ID: "t", Question: question(0), Answer: []string{"42"}}}, Repeats: 1, Concurrency: 1, Ceiling: 1e8, Reserve: 1e8,
		Arms: []runner.Arm{{
			Name: "nudged", Model: a.model, BaseURL: server.URL + "/v1", APIKey: realisticKey(), Effort: "none",
			Agent: shellWords(append([]string{must(os.Executable())}, args...)...), Notice: runner.Notice{Mode: runner.Nudge, Text: notice},
		}},
	}
	err := runner.Run(t.Context(), plan, runner.Hooks{Attempt: func(a runner.Attempt) error { made = a; return nil }})
	if err != nil || made.Outcome != runner.Correct {
		t.Fatal(err, made.Outcome, made.Reason)
	}
	return made
}

func TestFirstTokenArrivesBeforeTheLastIsSent(t *testing.T) {
	for i, a := range apis {
		t.Run(a.name, func(t *testing.T) {
			signal := filepath.Join(t.TempDir(), "got")
			attempt(t, &a, func(w http.ResponseWriter, r *http.Request) {
				_, _ = io.Copy(io.Discard, r.Body)
				w.Header().Set("Content-Type", "text/event-stream")
				w.Header().Set(noticeHeader, "false")
				fmt.Fprint(w, a.opening+a.token)
				_ = http.NewResponseController(w).Flush()
				for giveUp := time.Now().Add(time.Minute); ; time.Sleep(5 * time.Millisecond) {
					if _, err := os.Stat(signal); !errors.Is(err, os.ErrNotExist) {
						break
					} else if time.Now().After(giveUp) {
						t.Error("the proxy holds the first token back")
						break
					}
				}
				fmt.Fprint(w, a.token+a.closing)
			}, "signal", strconv.Itoa(i), signal)
		})
	}
}

func do(t testing.TB, j job) runner.Attempt {
	t.Helper()
	j.Proxied, j.Out = true, t.TempDir()
	return attempt(t, &apis[j.API], apis[j.API].serveStream, "agent", string(must(json.Marshal(j))))
}

// The benchmark would flatter the proxy if its requests were not counted, or had no notice.
func TestTheBenchmarksRequestsAreMetered(t *testing.T) {
	for i, a := range apis {
		made := do(t, job{API: i, History: 4000, Requests: 3, Tokens: 5})
		if len(made.Requests) != 5 || made.Spent != 100 || !made.Nudged || made.Requests[4].Side {
			t.Errorf("%s: %+v", a.name, made)
		}
		if size := len(a.body(100_000, 2)); size < 100_000 || size > 102_000 {
			t.Errorf("%s: a history of 100 KB has %d bytes", a.name, size)
		}
	}
}

// BenchmarkProxy times one agent's requests, each with a stream of 20 tokens, and then each event of one
// long stream. The figures include the server, which is in this process, and the times the agent too.
func BenchmarkProxy(b *testing.B) {
	for i, a := range apis {
		for _, kb := range []int{4, 100} {
			b.Run(fmt.Sprintf("%s/%dKB", a.name, kb), func(b *testing.B) {
				b.ReportAllocs()
				do(b, job{API: i, History: kb * 1000, Requests: b.N, Tokens: 20})
			})
		}
		b.Run(a.name+"/event", func(b *testing.B) {
			b.ReportAllocs()
			do(b, job{API: i, History: 4000, Requests: 1, Tokens: b.N})
		})
	}
}
