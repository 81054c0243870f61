//go:build unix

package main

import (
	"os"
	"slices"
	"strings"
	"syscall"
	"testing"

	"worthit/internal/testkit/fakeapi"
)

// interruptedRun starts a run, and signals it when 4 attempts are done and 2 are
// in flight. Those are answered once release is closed.
func interruptedRun(t *testing.T, signal os.Signal) (r *runRig, p *process, release chan struct{}) {
	release = make(chan struct{})
	r = newRunRig(t, 5, func(q *fakeapi.Request) fakeapi.Reply {
		if q.N > 4 {
			q.Await(release)
		}
		return fakeapi.Stumble(q)
	})
	p = r.start("worthit", r.args("--concurrency 2 --require better")...)
	r.until("two requests in flight", func() bool { return len(r.server.Requests()) == 6 })
	if err := p.cmd.Process.Signal(signal); err != nil {
		t.Fatal(err)
	}
	r.until("the signal to be heard", func() bool { return strings.Contains(p.stderr.String(), "have 30s to finish") })
	return r, p, release
}

func TestRunInterruptedOnceFinishesWhatIsInFlight(t *testing.T) {
	t.Parallel()
	for _, signal := range []os.Signal{os.Interrupt, syscall.SIGTERM} {
		r, p, release := interruptedRun(t, signal)
		close(release)
		got := p.wait().exits(130).says("Slow blocks").has("complete", "false").has("arms.#.attempts", "[3,3]").has("run.blocks_left_out", "12")
		r.called(6)
		r.worthit(printedCommand(got)...).exits(0).has("arms.#.correct", "[9,15]")
		r.called(30)
	}
}

func TestRunInterruptedTwiceQuits(t *testing.T) {
	t.Parallel()
	for _, signal := range []os.Signal{os.Interrupt, syscall.SIGTERM} {
		r, p, release := interruptedRun(t, signal)
		if err := p.cmd.Process.Signal(signal); err != nil {
			t.Fatal(err)
		}
		got := p.wait().exits(130)
		if attempts, requests := len(r.lines("attempt")), len(r.lines("request")); got.stdout != "" || attempts != 4 || requests != 6 {
			t.Errorf("%d attempts and %d requests are recorded: %v", attempts, requests, got)
		}
		close(release)
		// What we cancelled is no failure, and may have been billed.
		r.worthit(printedCommand(got)...).exits(0).has("arms.#.correct", "[9,15]").has("spent_at_least", "true")
		r.called(32)
	}
}

// onSmallDisk runs the command where no file can grow past 16 blocks, which
// are 8 or 16 KiB by the shell.
func (r *runRig) onSmallDisk(flags string) *result {
	return r.start("sh", slices.Concat([]string{"-c", `ulimit -f 16 && exec worthit "$@"`, "sh"}, r.args(flags))...).wait()
}

func TestRunStopsSpendingOnAFullDisk(t *testing.T) {
	t.Parallel()
	r := newRunRig(t, 20, fakeapi.Stumble)
	got := r.onSmallDisk("--concurrency 2").exits(3).says("cannot write the ledger", "make room")
	if kept, calls := len(r.lines("attempt")), len(r.server.Requests()); kept == 0 || calls > kept+2 {
		t.Errorf("%d calls were made and %d kept", calls, kept)
	}
	r.worthit(printedCommand(got)...).exits(0).has("arms.#.correct", "[30,60]")
}

func TestRunTakesNoFurtherTurnOnAFullDisk(t *testing.T) {
	t.Parallel()
	r := newRunRig(t, 1, func(q *fakeapi.Request) fakeapi.Reply {
		reply := fakeapi.Solve(q)
		reply.Calls = []fakeapi.Call{{Name: "calc", Arguments: `{"expression":"1+1"}`}}
		return reply
	})
	r.write("docs/a.txt", "a")
	r.onSmallDisk("--efforts none --repeats 1 --workspace docs --max-turns 200").exits(3).says("cannot write the ledger")
	if kept, calls := len(r.lines("request")), len(r.server.Requests()); kept == 0 || calls > kept+1 {
		t.Errorf("%d calls were made and %d kept", calls, kept)
	}
}
