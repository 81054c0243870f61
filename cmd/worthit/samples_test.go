package main

import (
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"
)

// The simulated ledgers in sample_output/, with the flags that make each. The
// others are of a real model, and cannot be made again by a test.
var sampleRuns = []struct{ ledger, flags string }{
	{"demo.jsonl", "--model demo"},
	{"notice.jsonl", "--model demo --tasks trail --notice nudge"},
	{"digest.jsonl", "--config examples/digest/config.yaml"},
	{"choice.jsonl", "--model demo --tasks examples/triage/tickets.xlsx --efforts none,low,high " +
		"--prompt examples/triage/triage.txt --prompt examples/triage/short.txt --prompt examples/triage/rules.txt"},
}

// The reports there, with the command that makes each.
var sampleReports = []struct{ file, command string }{
	{"prompts.txt", "report sample_output/prompts.jsonl"},
	{"prompts.json", "report sample_output/prompts.jsonl --format json"},
	{"prompts.md", "report sample_output/prompts.jsonl --format markdown"},
	{"prompts.html", "report sample_output/prompts.jsonl --format html"},
	{"upfront.txt", "report sample_output/upfront.jsonl"},
	{"upfront.html", "report sample_output/upfront.jsonl --format html"},
	{"demo.txt", "report sample_output/demo.jsonl --require better"},
	{"demo.details.txt", "report sample_output/demo.jsonl --require better --details"},
	{"choice.txt", "report sample_output/choice.jsonl --margin 10 --volume 2M --value 0.50"},
	{"demo.html", "report sample_output/demo.jsonl --format html"},
	{"notice.txt", "report sample_output/notice.jsonl"},
	{"digest.txt", "report sample_output/digest.jsonl"},
	{"budget.txt", "budget sample_output/notice.pilot.jsonl sample_output/notice.jsonl"},
}

func writeSample(t *testing.T, name, content string) {
	t.Helper()
	if err := os.WriteFile(filepath.Join(repoRoot, "sample_output", name), []byte(content), 0o666); err != nil {
		t.Fatal(err)
	}
}

// TestSamples keeps sample_output/ current. With -update it rewrites the
// reports, and runs again each ledger that has been deleted.
func TestSamples(t *testing.T) {
	t.Parallel()
	s := newCheckout(t)
	for _, run := range sampleRuns {
		path, args := "sample_output/"+run.ledger, strings.Fields("run --format json "+run.flags)
		if _, err := os.Stat(s.path(path)); err != nil && *update {
			s.worthit(append(args, "--out", path)...).exits(0)
			made, _ := filepath.Glob(s.path(strings.TrimSuffix(path, "jsonl") + "*jsonl")) // with its pilot
			for _, file := range made {
				writeSample(t, filepath.Base(file), s.read("sample_output/"+filepath.Base(file)))
			}
		}
		const draws = "arms.#.[name,outcomes,input_tokens,output_tokens]"
		stored := s.worthit("report", path, "--format", "json").exits(0)
		s.worthit(slices.Concat(args, []string{"--concurrency", "96"})...).exits(0).has(draws, valueAt(stored.stdout, draws))
	}
	for _, report := range sampleReports {
		got := s.worthit(strings.Fields(report.command)...).exits(0).stdout
		if *update {
			writeSample(t, report.file, got)
		}
		if diff := cmp.Diff(readRepo(t, "sample_output/"+report.file), got); diff != "" {
			t.Errorf("sample_output/%s is out of date; run go test ./cmd/worthit -run Samples -update\n%.2000s", report.file, diff)
		}
		simulated := slices.ContainsFunc(sampleRuns, func(run struct{ ledger, flags string }) bool { return strings.Contains(report.command, run.ledger) })
		if says := strings.Contains(got, "SIMULATED") || strings.Contains(got, `"simulated": true`); says != simulated {
			t.Errorf("sample_output/%s says that it is simulated: %v", report.file, says)
		}
	}
	// The real runs' stored grades are those that today's grader gives.
	for _, ledger := range []string{"prompts.jsonl", "upfront.jsonl", "upfront.pilot.jsonl"} {
		s.worthit("report", "sample_output/"+ledger, "--regrade", "--format", "json").exits(0).has("regrade.changes", "[]")
	}
}
