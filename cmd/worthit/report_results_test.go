package main

import (
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/santhosh-tekuri/jsonschema/v6"

	"worthit/internal/testkit/fakeapi"
)

// resultsTable has 40 tasks in the arms old and new. cells gives the rest of a row.
func resultsTable(header string, cells func(task int, arm string) string) string {
	text := "task,arm," + header + "\n"
	for task := range 40 {
		for _, arm := range []string{"old", "new"} {
			if rest := cells(task, arm); rest != "absent" {
				text += fmt.Sprintf("t%d,%s,%s\n", task, arm, rest)
			}
		}
	}
	return text
}

// newGains is a grade by which old gets 10 of 40, and new gets 30.
func newGains(task int, arm string) string { return fmt.Sprint(task < 10 || arm == "new" && task < 30) }

func (s *sandbox) reportJSON(args string) *result {
	s.t.Helper()
	return s.worthit(append([]string{"report", "--format", "json"}, strings.Fields(args)...)...)
}

func TestResultsWithGradesAloneLeaveTheRestUnknown(t *testing.T) {
	t.Parallel()
	s := newSandbox(t)
	s.write("r.csv", resultsTable("correct", newGains))
	r := s.reportJSON("r.csv --require better --volume 2M --value 0.5").exits(0).
		has("arms.#.name", `["old","new"]`).has("arms.#.correct", "[10,30]").has("run.units", "40").has("run.imported.tools", `["table"]`).
		has("comparisons.0.verdict", "better").has("warnings.#.code", `["imported"]`).has("spent_usd", "null").has("run.seed", "null")
	hasAbout(r, "comparisons.0.stratified_p", 2.0/(1<<20)) // 20 tasks differ, all one way
	for _, key := range []string{"cost_usd", "monthly_usd", "latency_ms", "input_tokens", "output_tokens", "reasoning_tokens", "mean_turns",
		"requests", "requests_without_usage", "failed_tries", "prefix_missing", "showed_reasoning"} {
		r.has("arms.#."+key, "[null,null]")
	}
	schema, err := jsonschema.NewCompiler().Compile("../../docs/report.schema.json")
	if err != nil {
		t.Fatal(err)
	}
	if document, err := jsonschema.UnmarshalJSON(strings.NewReader(r.stdout)); err != nil || schema.Validate(document) != nil {
		t.Error(err, schema.Validate(document))
	}
	for _, rule := range []string{"p95=1h", "round-cost=100", "cost-ratio=100", "score=0.1"} {
		s.reportJSON("r.csv --require "+rule).exits(1).has("gates.0.value", "null")
	}
	s.reportJSON("r.csv --against new --require not-worse").exits(1).has("comparisons.0.verdict", "worse")
	s.worthit("report", "r.csv", "--format", "csv").exits(0).prints("\nt0,1,old,correct,true,true,,,,,,,,,,,,,,,false,\n")
}

func TestNoFormatSaysOfResultsWhatOnlyARunKnows(t *testing.T) {
	t.Parallel()
	s := newSandbox(t)
	s.write("tie.csv", resultsTable("correct,reply", func(task int, arm string) string {
		return fmt.Sprintf("%v,<b>reply %d of %s</b>", task%4 == len(arm) || arm == "old" && task%7 == 0, task, arm)
	}))
	s.write("errors.csv", resultsTable("outcome", func(task int, arm string) string {
		if arm == "old" && task < 12 {
			return []string{"error", "timeout", "cut_off"}[task%3]
		}
		return "correct"
	})+"t0,third,correct\nt1,third,ungraded\nt2,third,wrong\n")
	for _, file := range []string{"tie.csv", "errors.csv"} {
		for _, flags := range []string{"", "--details", "--misses", "--margin 5 --volume 1k --value 1", "--format markdown", "--format junit", "--format html"} {
			r := s.worthit(append([]string{"report", file}, strings.Fields(flags)...)...)
			text := strings.Join(strings.Fields(r.stdout), " ")
			if flags == "--format html" { // less its script, and the policy's hashes
				_, text, _ = strings.Cut(text[:strings.LastIndex(text, "<script>")], "<body")
			}
			for _, claim := range []string{"oncurrency", "Spent", "worthit run", "--resume", "--timeout", "--ceiling", "hinking", "Your agent", "NaN", "0.0 ms", "$0 ", "0001", "ledger", "<b>reply"} {
				if strings.Contains(text, claim) && (claim != "<b>reply" || flags == "--format html") {
					t.Errorf("%s %s says %q: %v", file, flags, claim, r)
				}
			}
			if !strings.Contains(text, "not interleaved") {
				t.Errorf("%s %s lacks the warning: %v", file, flags, r)
			}
		}
	}
	s.worthit("report", "tie.csv", "--format", "html").exits(0).prints("reply 1 of new")
	s.worthit("report", "tie.csv", "--misses").exits(0).prints("reply ends <b>reply 1 of new</b>")
}

func TestFiguresThatSomeResultsLack(t *testing.T) {
	t.Parallel()
	s := newSandbox(t)
	s.write("r.csv", resultsTable("correct,latency_ms,cost_usd,input_tokens,output_tokens,model", func(task int, arm string) string {
		if arm == "new" && task == 0 {
			return "1,,,1000,100,lab:big"
		}
		return "1,250,0.01,1000,100," + map[string]string{"old": "small", "new": "lab:big"}[arm]
	}))
	s.reportJSON("r.csv --require p95=1s --require round-cost=1").exits(1).has("gates.#.result", `["pass","fail","pass","fail"]`).
		has("arms.#.cost_usd", "[0.4,null]").has("arms.#.latency_ms.min", "[250,250]").has("arms.#.cached_tokens", "[null,null]").says("given a rate for lab:big")
	s.write("prices.csv", "model,input,output\nbig,2,10\n")
	s.reportJSON("r.csv --prices prices.csv").exits(0).has("arms.#.cost_usd", "[0.4,0.12]").has("arms.#.priced_by", `[["imported"],["prices_file"]]`)

	s.write("costs.csv", strings.Replace(resultsTable("correct,cost_usd", func(int, string) string { return "1,0.01" }), "t0,new,1,0.01", "t0,new,1,", 1))
	s.reportJSON("costs.csv --require round-cost=1").exits(1).has("gates.#.result", `["pass","fail"]`).has("arms.#.cost_at_least", "[false,true]")

	s.write("output.csv", resultsTable("correct,output_tokens,model", func(int, string) string { return "1,100,big" }))
	s.reportJSON("output.csv --prices prices.csv").exits(0).has("arms.#.cost_usd", "[null,null]").
		has("arms.#.input_tokens", "[null,null]").has("arms.#.output_tokens", "[4000,4000]")
}

func TestNoVerdictRestsOnImportedErrors(t *testing.T) {
	t.Parallel()
	s := newSandbox(t)
	s.write("r.csv", resultsTable("outcome", func(task int, arm string) string {
		return map[bool]string{true: "error", false: "correct"}[arm == "old" && task < 10]
	}))
	s.reportJSON("r.csv --require better").exits(3).has("arms.0.outcomes.error", "10").has("arms.#.submitted", "[30,40]").
		has(warningAt("rests_on_errors"), "true").has("gates.0.result", "fail")
}

func TestResultsThatAnArmLacks(t *testing.T) {
	t.Parallel()
	s := newSandbox(t)
	for lacking, code := range map[int]int{2: 0, 10: 4, 21: 3} {
		s.write("r.csv", resultsTable("correct", func(task int, arm string) string {
			return map[bool]string{true: "absent", false: "1"}[arm == "new" && task < lacking]
		}))
		s.reportJSON("r.csv --require not-worse").exits(code).has("complete", "false").has("arms.0.attempts", fmt.Sprint(40-lacking)).
			says(fmt.Sprintf("%d of 40 blocks that some arm lacks, such as task t0 in new", lacking))
	}
	s.write("r.csv", resultsTable("correct,repeat", func(task int, arm string) string { return newGains(task, arm) + ",1" })+"t0,old,0,2\n")
	s.reportJSON("r.csv --require better").exits(0).has("arms.#.correct", "[10,30]").says("arm old has 2 rounds, and the figures use only the 1 round")
	s.write("r.csv", s.read("r.csv")+"t0,new,1,2\n") // a task may have more rounds than the others
	s.reportJSON("r.csv").exits(0).has("complete", "true").has("arms.#.attempts", "[41,41]")
}

func TestImportedScores(t *testing.T) {
	t.Parallel()
	s := newSandbox(t)
	s.write("r.csv", resultsTable("score", func(_ int, arm string) string { return map[string]string{"old": "0.2", "new": "0.9"}[arm] }))
	s.reportJSON("r.csv").exits(0).has("arms.#.correct", "[0,0]").has("arms.#.mean_score", "[0.2,0.9]").has("comparisons.0.verdict", "no_difference_detected")
	s.reportJSON("r.csv --metric score --require new:score=0.9").exits(0).has("comparisons.0.verdict", "better")

	s.write("ten.csv", resultsTable("correct,score", func(task int, arm string) string { return newGains(task, arm) + fmt.Sprint(",", task%11) }))
	s.reportJSON("ten.csv").exits(0).has("arms.#.correct", "[10,30]").has("arms.#.mean_score", "[null,null]").has(warningAt("bad_scores"), "false")
	s.reportJSON("ten.csv --metric score").exits(3)
}

func TestOurOwnCSVGivesTheSameResults(t *testing.T) {
	t.Parallel()
	faulty := newRunRig(t, 0, func(q *fakeapi.Request) fakeapi.Reply {
		if q.Task() == 3 {
			return fakeapi.Fail(400, "context_length_exceeded", "too long")
		} else if q.Task() == 5 {
			return busy(503)
		}
		return fakeapi.Stumble(q)
	})
	var grouped strings.Builder
	for i, line := range strings.Split(strings.TrimSpace(fakeapi.Tasks(48)), "\n") {
		fmt.Fprintf(&grouped, `{"group":"-g%d",%s`+"\n", i/3, line[1:])
	}
	faulty.write("tasks.jsonl", grouped.String())
	faulty.run("--repeats 2 --retries 0").has("run.units", "16").has("arms.0.outcomes.error", "4")

	judged, prose := newSandbox(t), func(name string) string {
		path, err := filepath.Abs("../../examples/prose/" + name)
		if err != nil {
			t.Fatal(err)
		}
		return path
	}
	judged.worthit("run", "--model", "demo", "--judge", "demo", "--out", "run.jsonl",
		"--tasks", prose("tasks.jsonl"), "--prompt", prose("reply.txt"), "--rubric", prose("rubric.txt")).exits(0)

	for _, s := range []*sandbox{faulty.sandbox, judged} {
		want := s.reportJSON("run.jsonl --save run.csv")
		got := s.reportJSON("run.csv --save again.csv").exits(want.code)
		sameCounts(got, want)
		sameCounts(s.reportJSON("again.csv"), want)
		for _, path := range []string{
			"simulated", "run.units", "arms.#.cost_usd", "arms.#.mean_score", "arms.#.latency_ms", "arms.#.mean_output_tokens", "arms.#.reasoning_tokens",
			"comparisons.#.score", "comparisons.#.wide_interval", "comparisons.#.cost_ratio", "comparisons.#.latency_ratio",
		} {
			got.has(path, valueAt(want.stdout, path))
		}
	}
}

func TestTheCSVOfAnEarlyStopGetsNoVerdict(t *testing.T) {
	t.Parallel()
	s := newSandbox(t)
	want := s.worthit("run", "--model", "demo", "--stop-early", "--repeats", "10", "--out", "run.jsonl", "--save", "run.csv", "--format", "json").exits(0)
	s.reportJSON("run.csv").exits(3).has("arms.#.correct", valueAt(want.stdout, "arms.#.correct")).has("comparisons.0.verdict", "null").says("stopped early")
}

func TestResultsAndLedgersMeetOnlyAsBaselines(t *testing.T) {
	t.Parallel()
	r := newRunRig(t, 12, fakeapi.Stumble)
	r.run("--save run.csv").exits(0)
	r.reportJSON("run.jsonl run.csv").exits(2).says("run.jsonl is a ledger and run.csv is not", "--baseline")
	r.reportJSON("run.csv missing.csv").exits(2).says("missing.csv")
	r.reportJSON(".").exits(2).says("name the files in it")
	r.reportJSON("run.csv run.csv").exits(2).says("the same file")
	r.reportJSON("run.csv --baseline run.csv").exits(2).says("can show no change")
	r.reportJSON("run.csv --save run.csv").exits(2).says("would overwrite")
	r.reportJSON("run.jsonl --scorer match").exits(2).says("a ledger has only one")
	for _, flags := range []string{"--regrade", "--judge demo", "--reply-field a", "--baseline run.jsonl --tasks tasks.jsonl"} {
		r.reportJSON("run.csv " + flags).exits(2).says("keep their own grades")
	}
	for _, both := range []string{"run.jsonl --baseline run.csv", "run.csv --baseline run.jsonl"} {
		r.reportJSON(both+" --require not-worse").exits(0).has("baseline.matched_tasks", "12").has("comparisons.#.difference", "[0,0]").has(warningAt("imported"), "false")
	}
	r.run("--out next.jsonl --baseline run.csv --require not-worse").exits(0).has("baseline.matched_tasks", "12")
	r.run("--out next.jsonl --baseline run.csv --resume").exits(0)

	// A ledger's attempt lines have a task, an arm and an outcome.
	var attempts strings.Builder
	for _, line := range r.lines("attempt") {
		attempts.WriteString(line.Raw)
	}
	r.write("attempts.csv", attempts.String())
	r.reportJSON("attempts.csv").exits(2).says("not a worthit ledger")
	r.write("renamed.csv", r.read("run.jsonl"))
	r.reportJSON("renamed.csv").exits(0).has("run.imported", "(missing)")
	r.write("report.json", r.reportJSON("run.jsonl").stdout)
	r.reportJSON("report.json").exits(2).says("this is a JSON report")
}

func TestABaselineOfResultsIsPairedByID(t *testing.T) {
	t.Parallel()
	s := newSandbox(t)
	only := func(arm string, truth func(int) int) string {
		return resultsTable("correct,truth", func(task int, a string) string {
			return map[bool]string{true: fmt.Sprint(newGains(task, a), ",", truth(task)), false: "absent"}[a == arm]
		})
	}
	s.write("main.csv", only("new", func(task int) int { return task }))
	s.write("pr.csv", only("old", func(task int) int { return min(task, 35) }))
	s.reportJSON("pr.csv --baseline main.csv --require not-worse").exits(1).has("baseline.matched_tasks", "36").
		has("arms.#.correct", "[30,10]").has("warnings.#.code", `["imported"]`)
	s.worthit("report", "pr.csv", "--baseline", "main.csv", "--format", "csv").exits(0).prints("t29,1,baseline/new,correct", "t29,1,old,wrong")
}

func TestAPublishedRunGivesItsFigures(t *testing.T) {
	t.Parallel()
	published, err := os.ReadFile("../../../shared/published/sonnet4-thinking.csv")
	if err != nil {
		t.Skip("the published run is not here")
	}
	s := newSandbox(t)
	s.write("r.csv", string(published))
	s.worthit("report", "r.csv").exits(0).prints("46.5% and 69.2%", "(64/156)", "(102/156)")
}
