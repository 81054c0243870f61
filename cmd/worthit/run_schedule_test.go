package main

import (
	"fmt"
	"slices"
	"strings"
	"testing"
	"time"

	"worthit/internal/testkit/fakeapi"
)

func TestRunRequestsDifferInEffortAlone(t *testing.T) {
	t.Parallel()
	r := newRunRig(t, 3, fakeapi.Stumble)
	r.run("--efforts none,low,high --repeats 2 --temperature 0 --seed 987654 --ceiling 500 --system Brief.").exits(0)
	r.called(18)
	first := map[int]string{}
	for _, q := range r.server.Requests() {
		rest := fmt.Sprint(strings.Replace(q.Body, `"reasoning_effort":"`+q.Effort+`"`, "", 1), q.Header.Get("Authorization"), len(q.Header))
		if first[q.Task()] == "" {
			first[q.Task()] = rest
		}
		if rest != first[q.Task()] {
			t.Errorf("two requests for one task differ:\n%s\n%s", first[q.Task()], rest)
		}
		if q.Effort == "" || q.Get("temperature").Raw != "0" || q.MaxTokens != 500 || strings.Contains(q.Body, "987654") ||
			!strings.HasPrefix(q.System, "Brief.\n\n") || !strings.Contains(q.System, `"Answer:"`) || q.Header.Get("X-Worthit-Demo") != "" {
			t.Errorf("request: %s %v", q.Body, q.Header)
		}
	}
}

func TestRunSendsBlocksInRounds(t *testing.T) {
	t.Parallel()
	const tasks, arms, repeats = 8, 3, 3
	order := func(seed string) (sent []string) {
		r := newRunRig(t, tasks, fakeapi.Stumble)
		r.run("--efforts none,low,high --concurrency 1 --seed " + seed).exits(0)
		for _, q := range r.server.Requests() {
			sent = append(sent, fmt.Sprint(q.Task(), q.Effort))
		}
		return sent
	}
	sent := order("1")
	if len(sent) != tasks*arms*repeats || !slices.Equal(sent, order("1")) || slices.Equal(sent, order("2")) {
		t.Fatalf("the seed does not fix the order: %v", sent)
	}
	rounds, leaders := map[string]bool{}, map[string]bool{}
	for round := range slices.Chunk(sent, tasks*arms) {
		var asked []string
		for block := range slices.Chunk(round, arms) {
			task := block[0][:1]
			if !slices.Equal(slices.Sorted(slices.Values(block)), []string{task + "high", task + "low", task + "none"}) {
				t.Errorf("%v is no block", block)
			}
			asked, leaders[block[0][1:]] = append(asked, task), true
		}
		rounds[fmt.Sprint(asked)] = true
		if slices.Sort(asked); len(slices.Compact(asked)) != tasks {
			t.Errorf("%v is no round", round)
		}
	}
	if len(rounds) != repeats || len(leaders) != arms {
		t.Errorf("not shuffled: the rounds are %v, and blocks are led by %v", rounds, leaders)
	}
}

func TestRunSlowAttemptHoldsUpNoOther(t *testing.T) {
	t.Parallel()
	last := make(chan struct{})
	r := newRunRig(t, 4, func(q *fakeapi.Request) fakeapi.Reply {
		switch q.N {
		case 1:
			q.Await(last) // which is two rounds later
		case 24:
			close(last)
		}
		return fakeapi.Stumble(q)
	})
	r.run("--concurrency 2").exits(0).has("arms.#.correct", "[6,12]")
}

func TestRunFillsItsSlotsOnReusedConnections(t *testing.T) {
	t.Parallel()
	for _, concurrency := range []int{1, 5, 1000} {
		full := make(chan struct{})
		r := newRunRig(t, max(10, concurrency), func(q *fakeapi.Request) fakeapi.Reply {
			if q.N == concurrency {
				close(full)
			}
			q.Await(full)
			return fakeapi.Stumble(q)
		})
		r.run(fmt.Sprint("--repeats 1 --concurrency ", concurrency)).exits(0).has("arms.#.failed_tries", "[0,0]")
		connections := map[string]bool{}
		for _, q := range r.server.Requests() {
			connections[q.Remote] = true
		}
		// On a busy machine net/http now and then gives up a connection.
		if r.server.Peak() != concurrency || len(connections) > concurrency+max(3, concurrency/4) {
			t.Errorf("--concurrency %d: %d requests at once, on %d connections", concurrency, r.server.Peak(), len(connections))
		}
	}
}

func TestRunKeepsToRPM(t *testing.T) {
	t.Parallel()
	r := newRunRig(t, 3, fakeapi.Stumble)
	start := time.Now()
	r.run("--repeats 1 --rpm 300").exits(0)
	r.called(6)
	for i, q := range r.server.Requests() {
		if after := q.Arrived.Sub(start); after < time.Duration(i)*200*time.Millisecond {
			t.Errorf("request %d came %v after the start", q.N, after)
		}
	}
}
