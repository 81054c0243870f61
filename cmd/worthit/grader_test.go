package main

import (
	"os/exec"
	"strings"
	"testing"

	"github.com/tidwall/gjson"

	"worthit/internal/testkit/fakeapi"
)

func needShell(t *testing.T) {
	if _, err := exec.LookPath("sh"); err != nil {
		t.Skip("the graders are shell scripts")
	}
}

func TestAGraderBesideTheConfigGetsTheColumnsAndTheRounds(t *testing.T) {
	t.Parallel()
	needShell(t)
	r := newRunRig(t, 0, usesTools(fakeapi.Call{Name: "calc", Arguments: `{"expression":"1+100"}`}))
	r.write("tasks.jsonl", `{"question":"What is 1 + 100?","customer":"Acme","limits":{"words":20}}`)
	r.write("ws/notes.txt", "Nothing.")
	r.write("evals/grade.sh", `cat >seen.json; echo '{"correct": true, "score": 0.75}'`)
	r.write("evals/c.yaml", "grader_cmd: sh grade.sh\n")
	r.run("--config evals/c.yaml --workspace ws --efforts none --repeats 1").exits(0).has("arms.0.mean_score", "0.75")
	for path, want := range map[string]string{
		"task.customer": `"Acme"`, "task.limits.words": "20", "answer": "[]",
		"rounds.0.calls.0.[name,result]": `["calc","101"]`,
	} {
		wantSame(t, path, gjson.Get(r.read("seen.json"), path).Raw, want)
	}
	wantSame(t, "the system message of a task with no answer", r.server.Requests()[0].System, "")
}

func TestAChangedColumnIsGradedAgainWithNoCall(t *testing.T) {
	t.Parallel()
	needShell(t)
	r := newRunRig(t, 0, fakeapi.Solve)
	r.write("grade.sh", `if grep -q lenient; then echo '{"correct": true}'; else echo '{"correct": false}'; fi`)
	for mode, want := range map[string]string{"harsh": "[0,0]", "lenient": "[1,1]"} {
		r.write("tasks.jsonl", `{"question":"What is 1 + 100?","mode":"`+mode+`"}`)
		r.run("--repeats 1 --resume --grader-cmd", "sh grade.sh").exits(0).has("arms.#.correct", want)
		r.worthit("report", "run.jsonl", "--regrade", "--grader-cmd", "sh grade.sh", "--format", "json").exits(0).has("arms.#.correct", want)
	}
	r.called(2)
}

func TestScoresDecideOnlyWhenAskedTo(t *testing.T) {
	t.Parallel()
	needShell(t)
	r := newRunRig(t, 12, saying(func(q *fakeapi.Request) string { return "At effort " + q.Effort + ". " + fakeapi.Solve(q).Text }))
	r.write("grade.sh", `if grep -q 'effort high'; then s=0.9; else s=0.2; fi; echo "{\"correct\": false, \"score\": $s}"`)
	byPasses := r.run("--repeats 2 --grader-cmd", "sh grade.sh").exits(0)
	byPasses.has("arms.#.mean_score", "[0.2,0.9]").has("comparisons.0.score.verdict", "better")
	if byPasses.json("comparisons.0.verdict").Str == "better" {
		t.Error("the score decided without --metric score")
	}
	r.worthit("report", "run.jsonl", "--require", "better").exits(1)
	r.worthit("report", "run.jsonl", "--require", "better", "--metric", "score", "--format", "json").exits(0).has("comparisons.0.verdict", "better")
	for _, flags := range []string{"--metric score", "--require score=0.5", "--metric score --judge referee"} {
		r.run("--out other.jsonl " + flags).exits(2).says("no grader would give one")
	}
	r.called(48)
}

func TestAJSONTruthInACellIsScoredByItsFields(t *testing.T) {
	t.Parallel()
	r := newRunRig(t, 0, saying(func(*fakeapi.Request) string { return `Answer: {"vendor": "Acme", "total": 24}` }))
	r.write("tasks.csv", "question,answer\nGive the vendor and the total as JSON.,\"{\"\"vendor\"\": \"\"Acme\"\", \"\"total\"\": 42}\"\n")
	r.run("--tasks tasks.csv --repeats 1 --metric score").exits(0).has("arms.0.[correct,mean_score,fields.vendor,fields.total]", "[0,0.5,1,0]")
}

func TestAReportAndAResumeKeepTheMetricOfTheRun(t *testing.T) {
	t.Parallel()
	r := newRunRig(t, 0, saying(func(*fakeapi.Request) string { return `Answer: {"vendor": "Acme", "total": 24}` }))
	r.write("tasks.jsonl", `{"question": "Give the vendor and the total as JSON.", "answer": {"vendor": "Acme", "total": 42}}`)
	r.run("--repeats 1 --metric score").exits(0).has("run.metric", "score")
	r.worthit("report", "run.jsonl", "--format", "json").exits(0).has("run.metric", "score")
	r.run("--repeats 2 --resume").exits(0).has("run.metric", "score")
	r.worthit("report", "run.jsonl", "--format", "json").exits(0).has("run.metric", "score")

	r.worthit("report", "run.jsonl", "--format", "json", "--metric", "accuracy").exits(0).has("run.metric", "accuracy")
	if text := r.worthit("report", "run.jsonl", "--metric", "accuracy").stdout; !strings.Contains(text, "--details --metric accuracy") {
		t.Errorf("the command for the long report would go by score:\n%s", text)
	}
	r.run("--resume --metric accuracy").exits(0).has("run.metric", "accuracy")
	r.worthit("report", "run.jsonl", "--format", "json").exits(0).has("run.metric", "accuracy")
}

const (
	weatherTool = `{"name":"weather","description":"Today's weather.","parameters":{"type":"object","properties":{"city":{"type":"string"}}}}`
	callTruths  = `{"id":"one","question":"Oslo?","grader":"call","answer":{"name":"weather","arguments":{"city":"Oslo"}}TOOLS}
{"id":"two","question":"Lima and Oslo?","grader":"call","answer":[{"name":"weather","arguments":{"city":"Lima"}},{"name":"weather","arguments":{"city":"Oslo"}}]TOOLS}
{"id":"none","question":"Hello.","grader":"call","answer":[]TOOLS}
`
)

// asksTheWeather calls the tool for each city in the question. Without thinking, it always asks about Oslo alone.
func asksTheWeather(q *fakeapi.Request) fakeapi.Reply {
	reply := fakeapi.Solve(q)
	for _, city := range []string{"Oslo", "Lima"} {
		if q.Effort == "high" && strings.Contains(q.Question, city) || q.Effort == "none" && city == "Oslo" {
			reply.Text, reply.Calls = "", append(reply.Calls, fakeapi.Call{Name: "weather", Arguments: `{"city": "` + city + `"}`})
		}
	}
	return reply
}

func TestTheFirstReplysToolCallsAreGraded(t *testing.T) {
	t.Parallel()
	for name, c := range map[string]struct{ column, flags string }{
		"tools of the task":   {`,"tools":[` + weatherTool + `]`, ""},
		"tools of the config": {"", "--config c.yaml"},
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			r := newRunRig(t, 0, asksTheWeather)
			r.write("tasks.jsonl", strings.ReplaceAll(callTruths, "TOOLS", c.column))
			r.write("c.yaml", `{"tools":[`+weatherTool+`]}`)
			got := r.run("--api chat --repeats 1 --resume "+c.flags).exits(0).has("arms.#.correct", "[1,3]").has("arms.#.submitted", "[3,3]").has("run.tools", "false")
			wantSame(t, "the tools", strings.Join(r.distinct("tools.#.function"), ""), "["+weatherTool+"]")
			wantSame(t, "the roles", strings.Join(r.distinct("messages.#.role"), ""), `["user"]`)
			sameCounts(r.worthit("report", "run.jsonl", "--regrade", "--format", "json").exits(0), got)
			sameCounts(r.run("--api chat --resume "+c.flags).exits(0), got)
			r.called(6)
		})
	}
}

func TestACallTaskWithNoSuchToolCostsNothing(t *testing.T) {
	t.Parallel()
	r := newRunRig(t, 0, asksTheWeather)
	r.write("tasks.jsonl", strings.ReplaceAll(callTruths, "TOOLS", ""))
	r.run("").exits(2).says("has no tool to call")
	r.write("c.yaml", "tools: [{name: forecast}]")
	r.run("--config c.yaml").exits(2).says(`calls the unknown tool "weather"`)
	r.called(0)
}
