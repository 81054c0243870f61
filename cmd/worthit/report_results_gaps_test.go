package main

import (
	"fmt"
	"strings"
	"testing"
)

// byArm gives the cells of a [resultsTable] whose tasks are all alike.
func byArm(before, after string) func(int, string) string {
	return func(_ int, arm string) string { return map[string]string{"old": before, "new": after}[arm] }
}

// inspectLog planned 40 samples, and holds the first so many. Its last unscored ones have no score.
func inspectLog(task, model, scorer string, held, unscored int) string {
	var samples []string
	for i := range held {
		score := fmt.Sprintf(`{%q:{"value":"C"}}`, scorer)
		if i >= held-unscored {
			score = "{}"
		}
		samples = append(samples, fmt.Sprintf(`{"id":%d,"epoch":1,"input":"sum %[1]d","target":"%[1]d","scores":%s}`, i, score))
	}
	return fmt.Sprintf(`{"version":2,"status":"success","eval":{"run_id":"r","task":%q,"task_id":"t","model":%q},"plan":{},"results":{"total_samples":40},"samples":[%s]}`,
		task, model, strings.Join(samples, ","))
}

func TestLogsThatLackWhatTheyPlanned(t *testing.T) {
	t.Parallel()
	s := newSandbox(t)
	s.write("whole.json", inspectLog("sums", "big", "match", 40, 0))
	for _, c := range []struct{ held, unscored, code int }{{38, 0, 0}, {37, 0, 4}, {20, 0, 4}, {19, 0, 3}, {40, 2, 0}, {40, 3, 4}, {40, 21, 3}, {39, 1, 0}, {38, 1, 4}} {
		s.write("part.json", inspectLog("sums", "small", "match", c.held, c.unscored))
		s.write("twin.json", inspectLog("sums", "tiny", "match", c.held, c.unscored))
		for _, files := range []string{"part.json", "whole.json part.json", "part.json twin.json", "part.json --baseline whole.json", "whole.json --baseline part.json"} {
			s.reportJSON(files + " --require accuracy=90").exits(c.code).says(fmt.Sprintf("%d of 40 blocks", 40-c.held+c.unscored))
		}
	}
}

func TestLogsOfOneDatasetUnderTwoNames(t *testing.T) {
	t.Parallel()
	s := newSandbox(t)
	s.write("plain.json", inspectLog("lab/sums", "big", "match", 40, 0))
	s.write("steps.json", inspectLog("sums_in_steps", "big", "includes", 40, 0))
	for _, files := range []string{"plain.json steps.json", "steps.json --baseline plain.json"} {
		s.reportJSON(files).exits(0).has("arms.#.attempts", "[40,40]").says("the scorers may make the difference")
	}
	s.write("other.json", strings.ReplaceAll(s.read("steps.json"), `"sum `, `"product `))
	s.reportJSON("plain.json other.json").exits(0).has("arms.#.attempts", "[80]")
	s.reportJSON("other.json --baseline plain.json").exits(3).has("baseline.matched_tasks", "0")
}

func TestResultsKeepTheirExactScores(t *testing.T) {
	t.Parallel()
	s := newSandbox(t)
	s.write("r.csv", resultsTable("score", byArm("0.796", "0.80001")))
	s.reportJSON("r.csv --require score=0.8 --save again.csv").exits(1).has("gates.#.result", `["fail","pass"]`).has("comparisons.0.score.difference", "0.00401")
	s.reportJSON("again.csv").has("arms.#.mean_score", "[0.796,0.80001]")
	s.write("r.csv", resultsTable("score", byArm("0.1234567", "0.7654321")))
	s.reportJSON("r.csv --require old:score=0.1234567 --require new:score=0.7654321").exits(0)

	s.write("r.csv", resultsTable("correct,score", byArm("1,0.9", "1,")))
	s.reportJSON("r.csv --require score=0.7").exits(1).has("arms.#.mean_score", "[null,null]").has(warningAt("bad_scores"), "false")
	s.write("scored.csv", resultsTable("score", byArm("0.9", "0.9")))
	s.write("graded.csv", resultsTable("correct", newGains))
	s.reportJSON("scored.csv --baseline graded.csv --metric score").exits(3).says("blank or not a number")
}

func TestResultsWhoseCostsAreInDoubt(t *testing.T) {
	t.Parallel()
	s := newSandbox(t)
	s.write("prices.csv", "model,input,cached_input,output\nold,1.25,0.125,10\nnew,1.25,0.125,10\n")
	s.write("r.csv", resultsTable("correct,input_tokens,cached_tokens,output_tokens,reasoning_tokens", func(task int, arm string) string {
		if arm == "old" {
			return "1,600,500,910,900"
		}
		return []string{"1,100,500,10,900", "1,500,100,900,10"}[task%2] // only the first shows that they are counted apart
	}))
	s.reportJSON("r.csv --prices prices.csv").exits(0).has("arms.#.mean_input_tokens", "[600,600]").has("arms.#.mean_output_tokens", "[910,910]").
		has("arms.0.cost_usd", "0.3715").says("all its reasoning is added")

	lacking := func(n int, outcome string) {
		s.write("r.csv", resultsTable("outcome,Cost (USD),Latency (ms)", func(task int, arm string) string {
			if arm == "new" && task < n {
				return outcome + ",,5"
			}
			return "wrong,0.01,5"
		}))
	}
	lacking(2, "error")
	s.reportJSON("r.csv --require round-cost=1 --require cost-ratio=1.1").exits(0).has("gates.#.value", "[0.4,0.38,1]").has("arms.#.latency_ms.p50", "[5,5]")
	lacking(3, "error")
	s.reportJSON("r.csv --require new:round-cost=1").has("gates.0.result", "fail").has("gates.0.value", "null")
	lacking(36, "wrong")
	s.reportJSON("r.csv").has("arms.#.cost_usd", "[0.4,null]")
	s.worthit("report", "r.csv", "--value", "1").prints("the results need costs")
}

func TestResultsThatMayBeMisreadSaySo(t *testing.T) {
	t.Parallel()
	s := newSandbox(t)
	s.write("r.csv", resultsTable("passed,score,error,notes,rubric", byArm("1,0,,,", "0,0,HTTP 500,,")))
	s.reportJSON("r.csv").says(`the column "passed" is read as correct`, `not read: "notes", "rubric"`, "an error in 40 rows of wrong answers", "a score of 0 in 40 rows")

	s.write("cats.csv", resultsTable("correct,question", func(task int, _ string) string { return fmt.Sprint("1,cat ", task) }))
	s.write("dogs.csv", strings.ReplaceAll(s.read("cats.csv"), "cat", "dog"))
	s.reportJSON("cats.csv dogs.csv").exits(2).says("another question")
	s.reportJSON("cats.csv --baseline dogs.csv").exits(3).has("baseline.matched_tasks", "0")
	s.write("more.csv", resultsTable("correct", newGains))
	s.reportJSON("cats.csv more.csv").says("for more rounds of one arm")
}

func TestTheCSVOfUntrustedLogsStaysUntrusted(t *testing.T) {
	t.Parallel()
	s := newSandbox(t)
	s.write("part.json", inspectLog("sums", "small", "match", 10, 0))
	s.reportJSON("part.json --save part.csv").exits(3)
	s.reportJSON("part.csv").exits(3).has("arms.0.model", "small").says("was not to be trusted (incomplete)")
}

func TestResultsThatLackTasksOfTheirBaseline(t *testing.T) {
	t.Parallel()
	s := newSandbox(t)
	first := func(tasks int) string {
		return resultsTable("correct", func(task int, arm string) string {
			return map[bool]string{true: "true", false: "absent"}[arm == "new" && task < tasks]
		})
	}
	s.write("base.csv", first(40))
	for tasks, code := range map[int]int{38: 0, 37: 4, 20: 4, 19: 3} {
		s.write("new.csv", first(tasks))
		s.reportJSON("new.csv --baseline base.csv --require not-worse --require accuracy=90").exits(code).says(fmt.Sprintf("lack %d of 40 tasks", 40-tasks))
	}
}

func TestTheCSVOfResultsWithGapsPassesNoGate(t *testing.T) {
	t.Parallel()
	s := newSandbox(t)
	s.write("gaps.csv", resultsTable("correct", func(task int, arm string) string {
		if arm == "new" && task >= 30 {
			return "absent"
		}
		return newGains(task, arm)
	}))
	for _, files := range []string{"gaps.csv --save once.csv", "once.csv --save twice.csv", "twice.csv"} {
		s.reportJSON(files+" --require better --require new:accuracy=90").exits(4).has("gates.#.result", `["inconclusive","inconclusive"]`)
	}
}
