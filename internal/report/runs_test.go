package report_test

import (
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"time"

	"worthit/internal/analysis"
	"worthit/internal/experiment"
	"worthit/internal/ledger"
	"worthit/internal/report"
	"worthit/internal/results"
	"worthit/internal/testkit/fakerun"
	"worthit/runner"
	"worthit/tasks"
)

func render(t testing.TB, format string, r report.Report) string {
	t.Helper()
	var b strings.Builder
	i := slices.IndexFunc(report.Formats, func(f report.Format) bool { return f.Name == format })
	if err := report.Formats[i].Write(&b, r); err != nil {
		t.Fatal(err)
	}
	return b.String()
}

// imported is the report on a flat table.
func imported(t testing.TB, table string) report.Report {
	path := filepath.Join(t.TempDir(), "results.csv")
	if err := os.WriteFile(path, []byte(table), 0o600); err != nil {
		t.Fatal(err)
	}
	var run analysis.Run
	set, err := results.Loader{}.Load([]string{path}, &run)
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() { _ = set.Close() })
	run.Import.Files = []string{"results.csv"} // so that no output names a temporary folder
	return report.Report{Summary: analysis.Summarise(&run, analysis.Options{}), Source: set}
}

func of(t testing.TB, run *fakerun.Run, rules ...string) report.Report {
	return report.Report{Summary: run.Summary(t, rules...), Source: run, SwitchCure: experiment.SwitchCure}
}

// long is the text report with --details.
func long(t testing.TB, r report.Report) string {
	r.Details = true
	return render(t, "text", r)
}

// flat undoes the wrapping of text.
func flat(text string) string { return strings.Join(strings.Fields(text), " ") }

func times(n int, results ...string) []string { return slices.Repeat(results, n) }

func numbered(prefix string, n int) (names []string) {
	for i := range n {
		names = append(names, fmt.Sprint(prefix, i))
	}
	return names
}

// twoAgents differ in their commands and in a variable.
func twoAgents() *fakerun.Run {
	run := fakerun.Of(times(10, "- +")...).Name("today", "candidate")
	arms := run.Settings.Arms
	arms[0].Agent, arms[1].Agent, arms[1].Env = "python3 a.py", "python3 b.py", []string{"RETRIES=2"}
	return run
}

func edit(run *fakerun.Run, change func(*fakerun.Run)) *fakerun.Run {
	change(run)
	return run
}

// outOfTen has a grader that gave the misses a 1, and the passes a 10.
func outOfTen() *fakerun.Run {
	return fakerun.Of("+- ++").Each("", func(a *runner.Attempt) {
		if a.BadScore = a.Outcome == runner.Correct; !a.BadScore {
			a.Score = new(1.0)
		}
	})
}

// An example is a run that words some part of a report in a way of its own.
type example struct {
	name string
	report.Report
}

func examples(t testing.TB) []example {
	type run = fakerun.Run
	free := func(a *runner.Attempt) { a.LatencyMS, a.Requests[0].CostUSD = 0, new(0.0) }
	silent := func(a *runner.Attempt) {
		a.Requests[0].Usage, a.Requests[0].CostUSD, a.Requests[0].PricedBy = nil, nil, ""
	}
	regraded := of(t, fakerun.Of("+- ++"))
	regraded.Summary.Regrade = &analysis.Regrade{Changes: []analysis.Change{{Task: "t1", Repeat: 2, Arm: "b", From: runner.Wrong, To: runner.Correct}}}
	regraded.Summary.Run.Started = time.Date(2026, 1, 2, 3, 4, 0, 0, time.UTC)
	against := func(today, earlier *run) report.Report {
		return report.Report{Summary: today.Against(t, earlier, "not-worse")}
	}
	shard := fakerun.Of("+- ++")
	shard.Settings.Tasks, shard.Settings.Shard = 2, ledger.Shard{Index: 2, Count: 2}
	return []example{
		{"one task, one repeat", of(t, fakerun.Of("- +"), "not-worse")},
		{"one arm", of(t, fakerun.Of("+-+", "+nc"), "accuracy=50")},
		{"all correct, free and instant", of(t, fakerun.Of(times(2, "+++ +++")...).Each("", free), "cost-ratio=1")},
		{"none correct, and no usage", of(t, fakerun.Of("-n --", "-- --").Each("", silent))},
		{"no complete block", of(t, edit(fakerun.Of("+ .", ". ."), func(r *run) { r.Stop = nil }), "better")},
		{"interrupted", of(t, edit(fakerun.Of("+- ++", "-. +.", ".. .."), func(r *run) {
			r.Stop = &ledger.Stop{Reason: ledger.Interrupted, Message: "the run was interrupted"}
		}))},
		{"thinking ignored", of(t, edit(fakerun.Of("++ +-").Name("none", "high"), func(r *run) {
			r.Each("", func(a *runner.Attempt) { a.Thought = true }).Settings.Arms[0].Effort = "none"
		}))},
		{"a gain under the margin", of(t, futile(t))},
		{"a dropped arm", of(t, withADrop(t))},
		{"three arms", of(t, fakerun.Of(append(times(6, "- + -"), times(20, "+ + +")...)...), "within=5")},
		{"tags in Chinese", of(t, edit(fakerun.Of(append(times(3, "------ ++++++", "--+--- +++-++"), times(3, "++++++ ++++++", "++++++ +++++-")...)...).Name("不思考", "思考"), func(r *run) {
			r.Settings.Simulated = true
			for i := range r.Tasks {
				r.Tasks[i].Tags = []string{[]string{"计算", "查询"}[i/6]}
			}
		}))},
		{"stopped early", of(t, edit(fakerun.Of(append(times(22, "-. +."), times(78, ".. ..")...)...), func(r *run) {
			r.Settings.StopEarly, r.Stop = true, &ledger.Stop{Reason: ledger.Decided, Blocks: 22}
		}), "better")},
		{"a nudge", of(t, edit(fakerun.Of("cc +c", "+c ++").Name("control", "nudge"), func(r *run) {
			r.Settings.Ceiling, r.Settings.Reserve, r.Settings.Pilot = 20, 8, &ledger.Pilot{}
			r.Settings.Pilot.Requests = []ledger.Request{{Request: r.Attempts[0].Requests[0]}}
			r.Settings.Arms[1].Notice = runner.Notice{Mode: runner.Nudge, Text: "Only {left} of {ceiling} are left."}
			for i := range r.Settings.Arms {
				r.Settings.Arms[i].Tools, r.Settings.Arms[i].Overhead = []runner.Tool{{Name: "read"}}, 70
			}
			r.Each("", func(a *runner.Attempt) { a.AtLimit, a.FirstTokenMS = a.Outcome == runner.CutOff, 300 })
			r.Each("nudge", func(a *runner.Attempt) { a.CrossedAt, a.Nudged, a.Requests[0].CacheSavingUSD = 13, true, 0.005 })
		}))},
		{"a baseline", against(fakerun.Of("--- ", "--+", "---", "---"), fakerun.Of("++", "++", "++"))},
		{"a baseline of other tasks", against(fakerun.Of("+"), edit(fakerun.Of("+"), func(r *run) { r.Tasks[0].Question = "?" }))},
		{"groups", of(t, edit(fakerun.Of(times(2, "--- +++", "--- ++-", "+++ ---", "++- ---")...), func(r *run) {
			for i := range r.Tasks {
				r.Tasks[i].Group = fmt.Sprint(i / 2)
			}
		}))},
		{"a judge", of(t, fakerun.Of("+- ++", "-- +-").Judged("big"), "not-worse")},
		{"fields, by accuracy", of(t, fakerun.Of(times(4, "--- ++-", "+-n +++")...).Fields("date", "total", "vendor.name"))},
		{"judged scores in three arms", of(t, edit(fakerun.OfScores(
			slices.Repeat([][]float64{{0.2, 0.4, 0.5}, {0.7, 1, 0.6}}, 6), slices.Repeat([][]float64{{0.8, 0.7, 0.9}, {0.9, 1, 0.8}}, 6),
			slices.Repeat([][]float64{{0.3, 0.4, 0.5}, {0.7, 1, 0.6}}, 6)).Judged("big"), func(r *run) {
			for i := range r.Tasks {
				r.Tasks[i].Tags = []string{[]string{"hard", "easy"}[i%2]}
			}
		}), "b:better", "c:not-worse", "c:within=5", "b:score=0.8", "b:accuracy=50")},
		{"scores that differ in spread alone", of(t, fakerun.OfScores(slices.Repeat([][]float64{{0.7, 0.7}}, 8), slices.Repeat([][]float64{{0.75, 0.75}}, 8)))},
		{"scores of one arm", of(t, fakerun.OfScores([][]float64{{0.7, 1}}).Judged("big"))},
		{"scores after an early stop", of(t, edit(fakerun.Of(append(times(22, "-. +."), times(78, ".. ..")...)...).Fields("x", "y").By(analysis.Score), func(r *run) {
			r.Settings.StopEarly, r.Stop = true, &ledger.Stop{Reason: ledger.Decided, Blocks: 22}
		}), "better")},
		{"no scores to go by", of(t, fakerun.Of("+- ++").By(analysis.Score), "b:score=0.5")},
		{"scores out of ten", of(t, outOfTen(), "b:score=0.5")},
		{"scores out of ten that are to decide", of(t, outOfTen().By(analysis.Score))},
		{"the same label in every repeat", of(t, fakerun.Of("++ ++", "-- ++").Label("yes", "no").Each("", func(a *runner.Attempt) { a.Reply = a.Label }))},
		{"a judge that fails", of(t, fakerun.Of("+u ++").Judged("small"))},
		{"77 labels", of(t, fakerun.Of(slices.Concat(times(70, "+++ +++"), times(3, "+-n +++", "+++ --+"), times(1, "--- ---"))...).Label(numbered("intent_", 77)...))},
		{"a choice in dollars", of(t, fakerun.Of(slices.Concat(times(20, "--- +++ +++"), times(40, "+++ +++ +++"))...).
			Ask(analysis.Question{Against: "b", Margin: 0.1, Volume: 2_000_000, Value: 0.5}))},
		{"no choice, and no dollars", of(t, fakerun.Of("+- ++ ++").Ask(analysis.Question{Volume: 1000, Value: 0.5}))},
		{"two arms in dollars", of(t, fakerun.Of(slices.Concat(times(20, "--- +++"), times(40, "+++ +++"))...).
			Ask(analysis.Question{Margin: 0.05, Volume: 2_000_000, Value: 0.5}))},
		{"a value, and an unknown cost", of(t, fakerun.Of(times(60, "+++ +++ +++")...).Each("c", silent).Ask(analysis.Question{Value: 0.5}))},
		{"a baseline of two arms", against(fakerun.Of(times(10, "-- ++")...), fakerun.Of(times(10, "++ ++")...))},
		{"a verdict that rests on errors", of(t, fakerun.Of(times(8, "ee ++", "++ ++")...))},
		{"graded again", regraded},
		{"one shard", report.Report{Summary: analysis.Summarise(shard.Collect(t), analysis.Options{ShardOnly: true})}},
		{"two agents", of(t, twoAgents())},
		{"an imported table with grades alone", imported(t, "task,arm,correct\nt1,a,1\nt1,b,0\nt2,a,1\nt2,b,1\nt3,a,0\n")},
		{"an imported table with scores and costs", imported(t, "task,arm,score,cost_usd,output_tokens\nt1,a,1,0.1,5\nt1,b,0.5,0.2,\nt1,c,0,,7\n")},
	}
}

// saying is a run that has text wherever a user or a server can put it.
func saying(text string) *fakerun.Run {
	run := fakerun.Of("+-- +++", "--- ++-", "+++ +++", "+-- +++").Name(text, text+"2")
	run.Settings.Source, run.Settings.Flags = text, []string{"--system", text}
	run.Settings.Ceiling, run.Settings.Arms[1].Notice = 100, runner.Notice{Mode: runner.Upfront, Text: text}
	run.Settings.Arms[1].Model, run.Settings.Arms[1].Tools = text, []runner.Tool{{Name: text}}
	for i := range run.Tasks {
		task := &run.Tasks[i]
		task.ID, task.Question, task.Answer, task.Tags = text+task.ID, text, []string{text}, []string{text + fmt.Sprint(i/2)}
	}
	run.Label(text, text+"2").Fields(text, text+"2").Judged(text)
	run.Tasks[0].Rubric, run.Tasks[0].Files = text, []tasks.File{{Name: text}}
	run.Attempts[1].Outcome, run.Attempts[1].AtLimit = runner.CutOff, true
	return run.Each("", func(a *runner.Attempt) {
		a.Task, a.Reply, a.Extracted, a.Reason = text+a.Task, text+a.Reply, text, text
		if a.Repeat == 2 {
			a.Requests[0].Model = text
		}
	})
}
