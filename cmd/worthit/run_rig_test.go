package main

import (
	"fmt"
	"math"
	"os"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/mattn/go-shellwords"
	"github.com/tidwall/gjson"

	"worthit/internal/testkit/fakeapi"
)

// A runRig is a sandbox with sums in tasks.jsonl, and a server to ask them of.
type runRig struct {
	*sandbox
	server *fakeapi.Server
}

func newRunRig(t *testing.T, tasks int, script fakeapi.Script, env ...string) *runRig {
	r := &runRig{newSandbox(t, env...), fakeapi.New(t, script)}
	r.write("tasks.jsonl", fakeapi.Tasks(tasks))
	return r
}

// What fakeapi.Solve costs at the rates of the rig's model.
const noneUSD, highUSD = 120e-6, 300e-6

// args is a run into run.jsonl. Flags are words, and win over the rig's own.
func (r *runRig) args(flags string, more ...string) []string {
	own := "run --model gpt-5.4-mini --out run.jsonl --format json --base-url " + r.server.URL
	return slices.Concat(strings.Fields(own+" "+flags), more)
}

func (r *runRig) run(flags string, more ...string) *result {
	r.t.Helper()
	return r.worthit(r.args(flags, more...)...)
}

// called checks how many requests have reached the server.
func (r *runRig) called(want int) {
	r.t.Helper()
	if got := len(r.server.Requests()); got != want {
		r.t.Errorf("the server has had %d requests, want %d", got, want)
	}
}

// lines are the whole lines of one type in run.jsonl, which may be growing or missing.
func (r *runRig) lines(kind string) (lines []gjson.Result) {
	text, _ := os.ReadFile(r.path("run.jsonl"))
	for line := range strings.Lines(string(text)) {
		if strings.HasSuffix(line, "\n") && gjson.Get(line, "type").Str == kind {
			lines = append(lines, gjson.Parse(line))
		}
	}
	return lines
}

// until waits for something that a running process is about to do.
func (r *runRig) until(what string, done func() bool) {
	r.t.Helper()
	for deadline := time.Now().Add(time.Minute); !done(); time.Sleep(2 * time.Millisecond) {
		if time.Now().After(deadline) {
			r.t.Fatalf("still waiting for %s", what)
		}
	}
}

// printedCommand is the arguments of the last command that standard error offers.
func printedCommand(r *result) []string {
	r.t.Helper()
	i := strings.LastIndex(r.stderr, "\n  worthit ")
	if i < 0 {
		r.t.Fatalf("no command is offered: %v", r)
	}
	line, _, _ := strings.Cut(r.stderr[i+1:], "\n")
	words, err := shellwords.Parse(line)
	if err != nil {
		r.t.Fatal(err)
	}
	return words[1:]
}

// sameCounts checks that two reports agree in every count and test.
func sameCounts(got, want *result) {
	got.t.Helper()
	for _, path := range []string{
		"complete", "arms.#.name", "arms.#.attempts", "arms.#.outcomes", "arms.#.correct_by_repeat", "tasks.#.id", "tasks.#.correct",
		"comparisons.#.fisher_p", "comparisons.#.stratified_p", "comparisons.#.sign_flip_p", "comparisons.#.interval", "comparisons.#.verdict",
	} {
		if !want.json(path).Exists() {
			got.t.Fatalf("the report has no %s", path)
		}
		got.has(path, valueAt(want.stdout, path))
	}
}

// hasAbout checks a number of the report to nine digits.
func hasAbout(r *result, path string, want float64) {
	r.t.Helper()
	if got := r.json(path); got.Type != gjson.Number || math.Abs(got.Num-want) > 1e-9*math.Abs(want) {
		r.t.Errorf("%s is %s, want %v: %s", path, got.Raw, want, r.stderr)
	}
}

// warningAt is the path to whether a warning is fatal: "true", "false" or "(missing)".
func warningAt(code string) string { return fmt.Sprintf(`warnings.#(code==%q).fatal`, code) }

// busy is a fault that can pass, and asks for no backoff to speak of.
func busy(status int) fakeapi.Reply {
	return fakeapi.Fail(status, "", "try again").RetryAfter(time.Millisecond)
}

// hang answers only once the client has hung up.
func hang(q *fakeapi.Request) fakeapi.Reply {
	q.Await(nil)
	return fakeapi.Reply{Fault: fakeapi.Drop}
}
