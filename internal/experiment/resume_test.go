package experiment

import (
	"context"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"worthit/internal/review"
	"worthit/internal/testkit/fakeapi"
	"worthit/runner"
)

// smallSpec is two sums in two arms, once, resumed from or into a new folder.
func smallSpec(t *testing.T) (Spec, *fakeapi.Server) {
	dir, server := t.TempDir(), fakeapi.New(t, fakeapi.Stumble)
	spec := Spec{
		Tasks: filepath.Join(dir, "tasks.jsonl"), Out: filepath.Join(dir, "run.jsonl"), Resume: true,
		Base:   ArmSpec{Arm: runner.Arm{Model: "gpt-5.4-mini", BaseURL: server.URL}},
		Plan:   runner.Plan{Repeats: 1, Concurrency: 1, MaxTurns: 1, Timeout: time.Minute},
		Getenv: func(string) string { return "" }, Notify: func(string) {},
	}
	writeFile(t, spec.Tasks, fakeapi.Tasks(2))
	return spec, server
}

func writeFile(t *testing.T, path, text string) {
	t.Helper()
	if err := os.WriteFile(path, []byte(text), 0o666); err != nil {
		t.Fatal(err)
	}
}

func readFile(t *testing.T, path string) string {
	t.Helper()
	text, err := os.ReadFile(path)
	if err != nil && !errors.Is(err, os.ErrNotExist) {
		t.Fatal(err)
	}
	return string(text)
}

func runSpec(ctx context.Context, spec Spec) (Ending, error) {
	e, err := Prepare(spec)
	if err != nil {
		return Ending{}, err
	}
	if err := e.Claim(); err != nil {
		return Ending{}, errors.Join(err, e.Close())
	}
	end := e.Run(ctx, Control{Progress: func(Progress) {}, Notify: spec.Notify})
	return end, errors.Join(end.Err, e.Close())
}

// finish runs the spec, and sums up its report.
func finish(ctx context.Context, spec Spec) (counts string, spent float64, err error) {
	end, err := runSpec(ctx, spec)
	if err != nil {
		return "", 0, err
	}
	result, err := review.Options{Notify: spec.Notify}.Run(ctx, end.Ledger, end.Pilot)
	if err != nil {
		return "", 0, err
	}
	s := result.Summary
	return fmt.Sprint(s.Trusted, s.Arms[0].Outcomes, s.Arms[1].Outcomes), *s.SpentUSD, result.Close()
}

func TestLedgerCutAtEveryByteResumes(t *testing.T) {
	const want = "true map[correct:1 wrong:1] map[correct:2]"
	spec, _ := smallSpec(t)
	if got, _, err := finish(t.Context(), spec); got != want {
		t.Fatalf("the clean run gives %s, %v", got, err)
	}
	whole := readFile(t, spec.Out)

	const lanes = 4
	for lane := range lanes {
		t.Run(fmt.Sprint(lane), func(t *testing.T) {
			t.Parallel()
			spec, server := smallSpec(t)
			for cut := lane; cut <= len(whole); cut += lanes {
				// A line that lacks only its line break is whole.
				kept := whole[:strings.LastIndex(whole[:min(cut+1, len(whole))], "\n")+1]
				torn := ""
				if cut > len(kept) {
					torn = whole[len(kept):cut] + "\n"
				}
				writeFile(t, spec.Out, whole[:cut])
				writeFile(t, spec.Out+".torn", "")
				before := len(server.Requests())

				got, spent, err := finish(t.Context(), spec)
				if got != want {
					t.Fatalf("cut at %d: %s, %v", cut, got, err)
				}
				if calls, missing := len(server.Requests())-before, 4-strings.Count(kept, `{"type":"attempt"`); calls != missing {
					t.Fatalf("cut at %d: %d calls for %d missing attempts", cut, calls, missing)
				}
				// A request whose attempt was cut off the ledger is paid for twice.
				if twice := strings.Count(kept, `{"type":"request"`) > strings.Count(kept, `{"type":"attempt"`); spent < 839e-6 || (spent > 841e-6) != twice {
					t.Fatalf("cut at %d: spent %v", cut, spent)
				}
				if !strings.HasPrefix(readFile(t, spec.Out), kept) || readFile(t, spec.Out+".torn") != torn {
					t.Fatalf("cut at %d: some of the old ledger is gone", cut)
				}
			}
		})
	}
}

func TestClaimRefusesALedgerThatAppearedAfterPrepare(t *testing.T) {
	spec, _ := smallSpec(t)
	late, err := Prepare(spec)
	if err != nil {
		t.Fatal(err)
	}
	if _, err := runSpec(t.Context(), spec); err != nil {
		t.Fatal(err)
	}
	before := readFile(t, spec.Out)
	if err := errors.Join(late.Claim(), late.Close()); err == nil || !strings.Contains(err.Error(), "another run") || readFile(t, spec.Out) != before {
		t.Errorf("the claim gave %v", err)
	}
}

func TestRunsThatStartTogetherGetLedgersOfTheirOwn(t *testing.T) {
	spec, server := smallSpec(t)
	spec.Out, spec.Resume = "", false
	t.Chdir(t.TempDir())
	const runs = 16
	errs := make(chan error)
	for range runs {
		go func() {
			_, err := runSpec(t.Context(), spec)
			errs <- err
		}()
	}
	for range runs {
		if err := <-errs; err != nil {
			t.Error(err)
		}
	}
	if ledgers, _ := filepath.Glob("results/*.jsonl"); len(ledgers) != runs || len(server.Requests()) != 4*runs {
		t.Errorf("ledgers: %v", ledgers)
	}
}

// Settings that name a grader promise that it has seen every reply.
func TestCancelledRegradingLeavesTheLedgerAsItWas(t *testing.T) {
	program, err := os.Executable() // it only has to exist
	if err != nil {
		t.Fatal(err)
	}
	spec, _ := smallSpec(t)
	if _, err := runSpec(t.Context(), spec); err != nil {
		t.Fatal(err)
	}
	before := strings.Replace(readFile(t, spec.Out), `"format":1`, `"format":1,"grader_cmd":"old"`, 1)
	writeFile(t, spec.Out, before)
	spec.GraderCmd = "'" + program + "' -test.list=none"
	ctx, cancel := context.WithCancel(t.Context())
	cancel()
	if end, err := runSpec(ctx, spec); err != nil || !end.Resumable || readFile(t, spec.Out) != before {
		t.Errorf("%+v, %v\n%s", end, err, readFile(t, spec.Out))
	}
}
