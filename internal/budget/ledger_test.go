package budget

import (
	"errors"
	"os"
	"path/filepath"
	"strconv"
	"strings"
	"testing"
	"time"

	"worthit/internal/ledger"
	"worthit/prices"
	"worthit/runner"
)

var (
	oneTool = []runner.Tool{{Name: "read"}}
	control = ledger.Arm{Arm: runner.Arm{Name: "control", Model: "m", Tools: oneTool}}
	nudged  = ledger.Arm{Arm: runner.Arm{Name: "nudge", Model: "m", Tools: oneTool, Notice: runner.Notice{Mode: runner.Nudge}}}
)

// try is an attempt whose turns each wrote that many tokens and read 1,000.
func try(arm string, outcome runner.Outcome, turns ...int) runner.Attempt {
	a := runner.Attempt{Key: runner.Key{Arm: arm, Repeat: 1}, Outcome: outcome}
	for i, n := range turns {
		a.Spent += n
		a.Requests = append(a.Requests, runner.Request{Turn: i + 1, Status: runner.Answered, Usage: &prices.Usage{Input: 1000, Output: n}})
	}
	return a
}

func killed(a runner.Attempt) runner.Attempt {
	a.AtLimit = true
	return a
}

func crossed(a runner.Attempt, at int) runner.Attempt {
	a.CrossedAt, a.Nudged = at, a.Arm == nudged.Name
	return a
}

// record writes a finished run. An attempt that names no task gets its own.
func record(t *testing.T, s ledger.Settings, attempts ...runner.Attempt) string {
	t.Helper()
	s.Format, s.Repeats, s.Tasks = ledger.Format, 1, 100
	records := []ledger.Record{{Settings: &s}}
	for i, a := range attempts {
		if a.Task == "" {
			a.Task = strconv.Itoa(i)
		}
		records = append(records, ledger.Record{Attempt: &a})
	}
	records = append(records, ledger.Record{Stop: &ledger.Stop{Reason: ledger.Done}})
	path := filepath.Join(t.TempDir(), "run.jsonl")
	w, err := ledger.Acquire(path, false)
	if err != nil {
		t.Fatal(err)
	}
	if err := errors.Join(w.Append(records...), w.Close()); err != nil {
		t.Fatal(err)
	}
	return path
}

func TestNoticeRunWithItsPilot(t *testing.T) {
	pilot := record(t, ledger.Settings{Arms: []ledger.Arm{control}, Simulated: true},
		try("control", runner.Correct, 500, 60), try("control", runner.Correct, 900, 100), try("control", runner.Wrong, 2000))
	run := record(t, ledger.Settings{
		Arms: []ledger.Arm{control, nudged}, Ceiling: 600, Reserve: 100, Simulated: true, Pilot: &ledger.Pilot{Ledger: "old/run.pilot.jsonl"},
	},
		crossed(try("control", runner.Correct, 510, 80), 510), crossed(killed(try("control", runner.CutOff, 520, 80)), 520),
		crossed(try("nudge", runner.Correct, 510, 30), 510), crossed(killed(try("nudge", runner.CutOff, 520, 80)), 520))
	if err := os.Link(pilot, filepath.Join(filepath.Dir(run), "run.pilot.jsonl")); err != nil {
		t.Fatal(err)
	}

	r := measured(t, run)
	r.has("windows.#.[arm,ceiling,nudge,count,killed,nudged,honoured,wrap_up]",
		`[["control",600,null,2,1,0,0,null],["nudge",600,500,2,1,2,1,30]]`)
	r.has("[prescription,simulated,comparisons]", "[null,true,[]]")
	r.says("SIMULATED")
	r.says("pilot that had no ceiling")

	r = measured(t, pilot, run)
	r.has("prescription.[nudge_at,ceiling,wrap_up_assumed]", "[1050,1110,false]")
	r.notes("findings", "killed_without_nudge:2 nudge_below_median:3 all_kills_nudged:3")

	measured(t, pilot).has("prescription.[nudge_at,ceiling,wrap_up_assumed]", "[1050,1210,true]")
}

func TestFaultsAreNotMeasurements(t *testing.T) {
	blind := try("control", runner.Correct, 5, 5)
	blind.Requests[0].Usage = nil
	retried := try("control", runner.Correct, 100)
	retried.Requests = append([]runner.Request{{Turn: 1, Status: runner.Lost}}, retried.Requests...)
	failedFirst := try("control", runner.Error)
	failedFirst.Task, retried.Task = "again", "again"
	r := measured(t, record(t, ledger.Settings{Arms: []ledger.Arm{control}}, failedFirst, retried, blind,
		try("control", runner.Error), try("control", runner.Timeout, 7), try("control", runner.Ungraded, 7),
		try("control", runner.CutOff, 300), try("control", runner.TurnLimit, 400)))
	r.has("windows.0.[count,left_out,killed,stopped,censored,floor,tokens_per_close,censored_median]", "[3,4,0,2,false,100,800,null]")
	r.has("windows.0.ceilings.#.accuracy", "[0.2]")
	r.has("prescription", "null")
	r.notes("warnings", "left_out:1 other_limit:1")
	r.says("1 ended in an error, 1 timed out, 1 ungraded and 1 without usage")

	for want, attempts := range map[string][]runner.Attempt{
		"1 without usage":                  {blind},
		"no attempt to measure":            nil,
		`:2: the settings have no arm "x"`: {try("x", runner.Correct, 1)},
	} {
		_, err := Measure([]string{record(t, ledger.Settings{Arms: []ledger.Arm{control}}, attempts...)}, func(string) {})
		if err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("got %v, want %q", err, want)
		}
	}
}

func TestEffortsDoNotLendEachOtherFigures(t *testing.T) {
	high := ledger.Arm{Arm: runner.Arm{Name: "high", Model: "m", Effort: "high"}}
	open := record(t, ledger.Settings{Arms: []ledger.Arm{high, control}, MeterInput: true},
		try("high", runner.Correct, 5000), try("control", runner.Correct, 50))
	capped := record(t, ledger.Settings{Arms: []ledger.Arm{control}, Ceiling: 100, MeterInput: true},
		killed(try("control", runner.CutOff, 100)))
	r := measured(t, open, capped)
	r.notes("findings", "killed_without_nudge:3")
	r.has("prescription.flags", `"--ceiling 6250 --meter total"`) // these arms have no tools
}

func TestLedgersKnowWhichIsLatest(t *testing.T) {
	on := func(day, tokens int) string {
		started := time.Date(2026, 1, day, 0, 0, 0, 0, time.UTC)
		return record(t, ledger.Settings{Arms: []ledger.Arm{control}, Started: started}, try("control", runner.Correct, tokens))
	}
	measured(t, on(2, 100), on(1, 200)).has("prescription.[window,nudge_at]", "[1,105]")
}

func TestShardsAreOneRun(t *testing.T) {
	shard := func(index int, a runner.Attempt) string {
		return record(t, ledger.Settings{Arms: []ledger.Arm{control}, Ceiling: 100, Shard: ledger.Shard{Index: index, Count: 3}}, a)
	}
	r := measured(t, shard(1, killed(try("control", runner.CutOff, 100))), shard(2, try("control", runner.Correct, 10)))
	r.has("[windows.#.count,prescription]", "[[2],null]")
	r.says("3 shards")
}

func TestRunToMake(t *testing.T) {
	arm := control
	arm.Effort = "low"
	for flags, want := range map[string]string{
		"--model m --notice nudge --efforts low --ceiling=100 --reserve 9 --tasks trail": `"worthit run --model m --efforts low --tasks trail"`,
		"--config arms.yaml":                       "",
		"--model m --notice upfront --ceiling 100": `"worthit run --model m --efforts unset"`,
	} {
		s := ledger.Settings{Arms: []ledger.Arm{arm}, Ceiling: 100, Flags: strings.Fields(flags)}
		measured(t, record(t, s, killed(try("control", runner.CutOff, 100)))).has("next_run.command", want)
	}
}

func TestCrashedRun(t *testing.T) {
	data, err := os.ReadFile(record(t, ledger.Settings{Arms: []ledger.Arm{control}}, try("control", runner.Correct, 10)))
	if err != nil {
		t.Fatal(err)
	}
	r := measured(t, write(t, string(data[:len(data)-5])))
	r.says(":3: skipped a last line")
	r.notes("warnings", "few_closers:1 incomplete:1")
}

func TestWhichRunsLendEachOtherFigures(t *testing.T) {
	for name, c := range map[string]struct {
		change func(*ledger.Settings, *ledger.Arm)
		lends  bool
	}{
		"limits":       {func(s *ledger.Settings, _ *ledger.Arm) { s.MaxTurns, s.TimeoutMS, s.StopEarly = 50, 9e5, true }, true},
		"fewer tasks":  {func(s *ledger.Settings, _ *ledger.Arm) { s.Digest, s.Source = "other", "moved/tasks.jsonl" }, true},
		"grading":      {func(s *ledger.Settings, _ *ledger.Arm) { s.Prefix, s.StrictPrefix, s.GraderCmd = "A:", true, "grade" }, true},
		"notice":       {func(_ *ledger.Settings, a *ledger.Arm) { a.Notice.Mode, a.Prompt = runner.Placebo, "Be brief." }, true},
		"endpoint":     {func(_ *ledger.Settings, a *ledger.Arm) { a.Provider, a.API, a.MaxTokens = "p", "responses", 9 }, true},
		"temperature":  {func(_ *ledger.Settings, a *ledger.Arm) { a.Temperature = new(0.5) }, true},
		"tool wording": {func(_ *ledger.Settings, a *ledger.Arm) { a.Tools = []runner.Tool{{Name: "read", Description: "d"}} }, true},
		"tool":         {func(_ *ledger.Settings, a *ledger.Arm) { a.Tools = []runner.Tool{{Name: "read", Revision: "2"}} }, false},
		"task file":    {func(s *ledger.Settings, _ *ledger.Arm) { s.Source = "other.jsonl" }, false},
		"meter":        {func(s *ledger.Settings, _ *ledger.Arm) { s.MeterInput = true }, false},
		"model":        {func(_ *ledger.Settings, a *ledger.Arm) { a.Model = "other" }, false},
		"system":       {func(_ *ledger.Settings, a *ledger.Arm) { a.System = "Hurry." }, false},
	} {
		open := ledger.Settings{Source: "tasks.jsonl", Arms: []ledger.Arm{control}}
		c.change(&open, &open.Arms[0])
		capped := ledger.Settings{Source: "tasks.jsonl", Arms: []ledger.Arm{control}, Ceiling: 100, Reserve: 10}
		r := measured(t, record(t, open, try("control", runner.Correct, 500)), record(t, capped, killed(try("control", runner.CutOff, 100))))
		if strings.Contains(r.json, "ceiling_below_floor") != c.lends {
			t.Errorf("%s: lends is %v", name, !c.lends)
		}
	}
}
