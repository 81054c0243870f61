package main

import (
	"fmt"
	"strings"
	"testing"

	"worthit/internal/testkit/fakeapi"
)

func TestRunStopsEarlyOnTheSamePrefixHoweverItGetsThere(t *testing.T) {
	t.Parallel()
	const flags = "--stop-early --repeats 10 "
	r := newRunRig(t, 20, fakeapi.Stumble)
	want := r.run(flags+"--concurrency 1").exits(0).has("complete", "true").has("comparisons.0.verdict", "better")
	blocks := int(want.json("run.blocks").Int())
	if blocks > 60 {
		t.Fatalf("it took %d blocks of 200", blocks)
	}
	r.called(2 * blocks)
	want.has("early_stop.saved_attempts", fmt.Sprint(400-2*blocks))
	whole := r.read("run.jsonl")

	// Resumed once it has decided.
	sameCounts(r.run(flags+"--resume").exits(0), want)
	r.run(flags + "--resume --repeats 11").exits(2).says("--repeats was 10")
	r.run("--resume").exits(2).says("--stop-early was true")
	if r.read("run.jsonl") != whole {
		t.Error("the ledger changed")
	}

	// Killed before its stop line.
	unstopped, _, _ := strings.Cut(whole, `{"type":"stop"`)
	r.write("run.jsonl", unstopped)
	sameCounts(r.run(flags+"--resume").exits(0), want)
	r.called(2 * blocks)

	// Killed halfway.
	r.write("run.jsonl", whole[:len(whole)/2])
	sameCounts(r.run(flags+"--resume").exits(0), want)

	t.Run("with a first reply that comes after many", func(t *testing.T) {
		late := make(chan struct{})
		r := newRunRig(t, 20, func(q *fakeapi.Request) fakeapi.Reply {
			switch q.N {
			case 1:
				q.Await(late)
			case 200:
				close(late)
			}
			return fakeapi.Stumble(q)
		})
		got := r.run(flags + "--concurrency 2").exits(0)
		sameCounts(got, want)
		if spent := got.json("spent_usd").Num; spent < 99*(noneUSD+highUSD) {
			t.Errorf("spent_usd is %v, and leaves out what ran past the prefix", spent)
		}
	})
}

func TestRunWithNothingToDecideGoesToItsEnd(t *testing.T) {
	t.Parallel()
	r := newRunRig(t, 20, fakeapi.Solve)
	r.run("--stop-early").exits(0).has("early_stop", "null").has("comparisons.0.verdict", "no_difference_detected")
	r.called(120)
}

func TestRunInShardsEqualsTheWholeRun(t *testing.T) {
	t.Parallel()
	r := newRunRig(t, 11, fakeapi.Stumble)
	want := r.run("").exits(0)
	for i, tasks := range []string{"4", "4", "3"} {
		r.run(fmt.Sprintf("--shard %d/3 --seed %[1]d --out %[1]d.jsonl", i+1)).exits(0).has("run.tasks", tasks).has("complete", "true")
	}
	r.called(2 * 66)
	got := r.worthit("report", "3.jsonl", "1.jsonl", "2.jsonl", "--format", "json").exits(0)
	sameCounts(got, want)
	hasAbout(got, "spent_usd", want.json("spent_usd").Num)
}
