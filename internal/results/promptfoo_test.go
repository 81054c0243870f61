package results

import (
	"fmt"
	"math/rand/v2"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"

	"worthit/runner"
)

const promptfooTraps = "testdata/promptfoo-traps.json.gz"

// firstRound is the first repeat of each test, in the order of the tests.
func firstRound(records []Record) []Record {
	return slices.DeleteFunc(slices.Clone(records), func(r Record) bool { return r.Repeat != 1 })
}

func TestPromptfooTellsErrorsFromFailedAssertions(t *testing.T) {
	for _, path := range []string{promptfooTraps, "testdata/promptfoo-traps.jsonl.gz"} {
		sink := mustReadLog(t, path, "")
		low, high := sink.arms()[0], sink.arms()[1]
		// One test twice, a rubric, a latency limit, no assertion, a provider's error, a cut-off reply, a judge's error.
		wantLogGrades(t, firstRound(low), "correct correct wrong correct correct error cut_off error")
		wantLogGrades(t, firstRound(high), "correct correct correct wrong:0.5 correct error cut_off error")
		// promptfoo's own totals for this arm. Its judge's 2,014 tokens are not in them.
		wantLogTotals(t, low, logTotals{
			Outcomes: map[runner.Outcome]int{runner.Correct: 8, runner.Wrong: 2, runner.CutOff: 2, runner.Error: 4},
			Tasks:    8, Timed: 14, Priced: 16, Metered: 14, Input: 700, Cached: 280, Output: 420, Reasoning: 280, USD: 0.000952,
		})
		sink.wantNotes(t, Note{Caution, "4 of 32 attempts had no assertion"}, Note{Caution, "2 of 32 attempts failed only on latency"},
			Note{Caution, "4 of 32 attempts failed only because promptfoo's judge did"})
		if a, b := firstRound(low)[0], firstRound(low)[1]; b.Task != a.Task+"-2" || a.Question != "What is 21 times 17?" || a.Reply != "Answer: 357" {
			t.Errorf("a test that is given twice: %+v and %+v", a, b)
		}
	}
}

func TestPromptfooProvidersWithOneIDDifferByTheirConfig(t *testing.T) {
	for i, arm := range mustReadLog(t, promptfooTraps, "").arms() {
		if want := (Trait{"reasoning_effort", []string{"low", "high"}[i]}); !slices.Contains(arm[0].Arm.Traits, want) {
			t.Errorf("arm %d is %+v", i, arm[0].Arm)
		}
	}
}

func TestPromptfooScorerChoosesAssertions(t *testing.T) {
	sink := mustReadLog(t, promptfooTraps, "contains")
	wantLogGrades(t, firstRound(sink.arms()[1]), "correct correct correct error cut_off")
	sink.wantNotes(t, Note{Remark, `left out 12 attempts whose test has no assertion "contains"`})
	wantLogError(t, promptfooTraps, "equals", `it has "contains", "llm-rubric", "latency"`)

	row := promptfooLine(0, `"success": true, "testCase": {"assert": [{"type": "assert-set", "assert": [{"type": "javascript", "metric": "tone"}]}]},
		"gradingResult": {"componentResults": [{"pass": true, "score": 0.25, "assertion": {"metric": "tone", "weight": 0}},
		{"pass": true, "score": 1, "assertion": {"metric": "tone"}}, {"pass": true, "score": 1, "assertion": {"metric": "other"}}]}`)
	wantLogGrades(t, mustReadLog(t, writeLog(t, "r.jsonl", row), "tone").records, "wrong:0.62")
}

func TestPromptfooCacheAndMissingPrices(t *testing.T) {
	sink := mustReadLog(t, "testdata/promptfoo-cached.json.gz", "")
	want := logTotals{
		Outcomes: map[runner.Outcome]int{runner.Correct: 2, runner.Wrong: 1},
		Tasks:    3, Timed: 1, Priced: 1, Metered: 1, Input: 50, Cached: 20, Output: 30, Reasoning: 20, USD: 0.000068,
	}
	wantLogTotals(t, sink.arms()[0], want)
	want.Priced, want.USD = 0, 0
	wantLogTotals(t, sink.arms()[1], want)
	sink.wantNotes(t, Note{Caution, "4 of 6 attempts came from promptfoo's cache"})
}

// keyedGrades is each attempt's grade by its arm, task and repeat.
func keyedGrades(records []Record) map[string]string {
	grades := map[string]string{}
	for _, r := range records {
		grades[fmt.Sprint(r.Arm.Order, r.Task, r.Repeat)] = gradesOfLog([]Record{r})
	}
	return grades
}

var repeatFields = regexp.MustCompile(`"repeat(GroupId|Index)": ?[^,]+,`)

func TestPromptfooRepeatsNeedNoRepeatFields(t *testing.T) {
	path := exampleLogs + "promptfoo.json"
	old := writeLog(t, "old.json", repeatFields.ReplaceAll(logBytes(t, path), nil))
	if diff := cmp.Diff(keyedGrades(mustReadLog(t, path, "").records), keyedGrades(mustReadLog(t, old, "").records)); diff != "" {
		t.Error(diff)
	}
}

func TestPromptfooRowsMayComeInAnyOrder(t *testing.T) {
	data := logBytes(t, "testdata/promptfoo-traps.jsonl.gz")
	// Without the repeat fields, a test that is given twice cannot be told from more repeats.
	for tasks, text := range map[int]string{8: string(data), 7: repeatFields.ReplaceAllString(string(data), "")} {
		records := mustReadLog(t, writeLog(t, "r.jsonl", text), "").records
		want := keyedGrades(records)
		if got := totalsOfLog(records).Tasks; got != tasks || len(want) != 32 {
			t.Errorf("%d tasks and %d attempts, want %d and 32", got, len(want), tasks)
		}
		lines := strings.Split(strings.TrimSpace(text), "\n")
		for seed := range uint64(5) {
			rand.New(rand.NewPCG(seed, 0)).Shuffle(len(lines), func(i, j int) { lines[i], lines[j] = lines[j], lines[i] })
			got := mustReadLog(t, writeLog(t, "r.jsonl", strings.Join(lines, "\n")), "").records
			if diff := cmp.Diff(want, keyedGrades(got)); diff != "" {
				t.Error(diff)
			}
		}
	}
}

func promptfooLine(testIdx int, fields string) string {
	return fmt.Sprintf(`{"promptIdx": 0, "testIdx": %d, %s}`+"\n", testIdx, fields)
}

func TestPromptfooTasksGoByContent(t *testing.T) {
	read := func(testIdx int, test string) string {
		return mustReadLog(t, writeLog(t, "r.jsonl", promptfooLine(testIdx, `"success": true, "testCase": `+test)), "").records[0].Task
	}
	id := read(0, `{"vars": {"a": "x", "b": {"p": 1, "q": 2}}, "assert": [{"type": "equals", "value": "1"}]}`)
	if got := read(7, `{"vars": {"b": {"q": 2, "p": 1}, "a": "x", "__evalId": "e"}, "assert": [{"value": "1", "type": "equals"}]}`); got != id {
		t.Errorf("one test is %q in one file and %q in another", id, got)
	}
	if got := read(0, `{"vars": {"a": "x", "b": {"p": 1, "q": 2}}, "assert": [{"type": "equals", "value": "2"}]}`); got == id {
		t.Errorf("tests with different assertions are both %q", id)
	}

	stripped := promptfooLine(0, `"success": true, "prompt": {"raw": "a"}`) + promptfooLine(1, `"success": true, "prompt": {"raw": "b"}`)
	if r := mustReadLog(t, writeLog(t, "r.jsonl", stripped), "").records; r[0].Task == r[1].Task {
		t.Errorf("two tests whose variables were stripped are taken for repeats: %+v", r)
	}

	// The first arm failed before the variable was read from its file.
	both := `{"promptIdx": 0, "testIdx": 0, "success": false, "testCase": {"vars": {"a": "file://a.txt"}}}
		{"promptIdx": 1, "testIdx": 0, "success": true, "testCase": {"vars": {"a": "text"}}}`
	if r := mustReadLog(t, writeLog(t, "r.jsonl", both), "").records; r[0].Task != r[1].Task || r[0].Digest != r[1].Digest {
		t.Errorf("%+v", r)
	}
}

func TestPromptfooOddRows(t *testing.T) {
	const test = `"testCase": {"assert": [{"type": "javascript"}]}, `
	sink := mustReadLog(t, writeLog(t, "r.jsonl",
		promptfooLine(0, test+`"success": true, "score": 7, "response": {"output": {"b": 1, "a": "\ud83d"}}`)+
			promptfooLine(1, test+`"success": false, "score": 0.5, "error": "too short", "gradingResult": {"reason": "too short"}`)+
			promptfooLine(2, test+`"success": false, "error": "API error"`)+
			promptfooLine(3, test+`"success": true, "response": {"tokenUsage": {"prompt": 9, "completion": 9, "completionDetails": {"reasoning": 0}}}`)+
			`{"promptIdx": 0, "testIdx": 4, "succ`), "")
	wantLogGrades(t, sink.records, "correct wrong error correct")
	sink.wantNotes(t, Note{Caution, "breaks off"}, Note{Remark, "not all scores are from 0 to 1"})
	if reply := sink.records[0].Reply; reply != "{\"a\":\"\uFFFD\",\"b\":1}" {
		t.Errorf("a reply that is JSON: %q", reply)
	}
	if u := sink.records[3].Usage; u.Reasoning != nil {
		t.Errorf("a provider that never counts reasoning has %d", *u.Reasoning)
	}

	passed := promptfooLine(0, `"success": true`)
	mustReadLog(t, writeLog(t, "r.jsonl", passed), "").wantNotes(t, Note{Fatal, "no test has an assertion"})
	wantLogError(t, writeLog(t, "r.jsonl", passed+passed), "", "row 2: two results have testIdx 0")
	wantLogError(t, writeLog(t, "r.jsonl", passed+promptfooLine(1, `"success": "yes"`)), "", "row 2: the value at /success is not of the kind")
	wantLogError(t, writeLog(t, "r.jsonl", passed+"<<<<<<< HEAD\n"+passed), "", "row 2: the JSON is damaged")
	wantLogError(t, writeLog(t, "r.json", `{"evalId": "e", "results": {"version": 3, "results": []}}`), "", "holds no results")
	wantLogError(t, writeLog(t, "r.yaml", "evalId: eval-1\nresults:\n"), "", "promptfoo export eval")
	wantLogError(t, writeLog(t, "r.csv", "q,[p] {{q}},Status,Score,Named Scores,Comment\n"), "", "promptfoo export eval")
}

// Two providers have one id, and two tests the same variables, so only the table tells them apart.
const promptfooV2 = `{"version": 2, "results": [{"provider": {"id": "p"}, "success": true}],
	"stats": {"successes": 1, "failures": 2},
	"table": {"head": {"prompts": [{"provider": "p", "display": "Say {{a}}"}, {"provider": "p", "display": "Say {{a}}"}]}, "body": [
	{"test": {"vars": {"a": 1}, "assert": [{"type": "equals", "value": "yes"}]}, "outputs": [
		{"pass": true, "score": 1, "text": "yes", "gradingResult": {"pass": true}, "cost": 0.5, "latencyMs": 3, "tokenUsage": {"cached": 9, "total": 9}},
		{"pass": false, "score": 0, "text": "Expected yes\n---\nno", "gradingResult": {"reason": "Expected yes"}, "latencyMs": 3}]},
	{"test": {"vars": {"a": 1}, "assert": [{"type": "is-json"}]}, "outputs": [null, {"pass": false, "text": "API error"}]}]}}`

func TestPromptfooVersion2(t *testing.T) {
	wantLogError(t, writeLog(t, "r.json", strings.ReplaceAll(promptfooV2, `"test"`, `"other"`)), "", "too old")
	for _, text := range []string{promptfooV2, `{"results": ` + promptfooV2 + `, "config": {}}`} {
		sink := mustReadLog(t, writeLog(t, "r.json", text), "")
		wantLogGrades(t, sink.records, "correct wrong error")
		sink.wantNotes(t, Note{Caution, "1 of 3 attempts came from promptfoo's cache"})
		r := sink.records
		if r[0].Arm == r[1].Arm || r[0].Task != r[1].Task || r[1].Task == r[2].Task || r[1].Reply != "no" || r[2].Reason != "API error" ||
			r[0].LatencyMS != nil || *r[0].CostUSD != 0.5 || r[1].CostUSD != nil || r[0].Arm.Model != "p" {
			t.Errorf("%+v", r)
		}
	}
}

func TestPromptfooTotalsAreChecked(t *testing.T) {
	text := string(logBytes(t, exampleLogs+"promptfoo.json"))
	for want, edit := range map[string][2]string{
		`they have 19 of 40 correct for "low", and it has 20 of 40`: {`"success": true`, `"success": false`},
		"they have 57 of 80 correct, and it has 57 of 81":           {`"failures": 22`, `"failures": 23`},
		`they cost $1.00 for "low", and it has $0.0031`:             {`"cost": 0.000068`, `"cost": 1`},
	} {
		mustReadLog(t, writeLog(t, "r.json", strings.Replace(text, edit[0], edit[1], 1)), "").wantNotes(t, Note{Caution, want})
	}
}

func FuzzPromptfoo(f *testing.F) {
	lines := strings.SplitAfter(string(logBytes(f, "testdata/promptfoo-traps.jsonl.gz")), "\n")
	fuzzLog(f, promptfooReader, []byte(promptfooV2), []byte(lines[0]+lines[len(lines)-2]),
		[]byte(`{"results": {"prompts": [{"provider": "p"}], "results": [`+promptfooLine(0, `"success": true`)+`]}, "config": {"providers": [{"p": {}}]}}`))
}
