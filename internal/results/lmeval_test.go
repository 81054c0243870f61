package results

import (
	"fmt"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"

	"worthit/runner"
)

// lmEvalLogs lists the files whose names start so, the earliest first.
func lmEvalLogs(t testing.TB, start string) []string {
	t.Helper()
	paths, err := filepath.Glob("testdata/lm-eval/" + start + "*")
	if err != nil || len(paths) == 0 {
		t.Fatal(start, err)
	}
	return paths
}

// editedLMEval copies the first run to a new folder, with each file edited, and returns the path of its samples.
func editedLMEval(t *testing.T, samples, summary func(string) string) (path string) {
	t.Helper()
	dir := t.TempDir()
	for i, edit := range []func(string) string{summary, samples} {
		if from := lmEvalLogs(t, []string{"results", "samples_products"}[i])[0]; edit != nil {
			path = writeLog(t, filepath.Join(dir, filepath.Base(from)), edit(string(logBytes(t, from))))
		}
	}
	return path
}

const lowEffortGrades = "correct wrong correct correct wrong correct"

func TestLMEvalTakesOneFilter(t *testing.T) {
	paths := lmEvalLogs(t, "samples_products")
	sink := mustReadLog(t, paths[0], "")
	wantLogGrades(t, sink.records, lowEffortGrades)
	sink.wantNotes(t, Note{Remark, `going by "exact_match,last-number"; --scorer chooses among "exact_match,last-number", "exact_match,strict"`})
	got := sink.records[1]
	want := Record{
		Arm: got.Arm, Task: "products/1", Repeat: 1, Digest: got.Digest, Question: "What is 22 times 17?", Truth: []string{"374"},
		Outcome: runner.Wrong, Extracted: "384", Reply: "Answer: 384",
	}
	if diff := cmp.Diff(want, got); diff != "" || len(got.Digest) != 64 {
		t.Error(got.Digest, diff)
	}
	for i, effort := range []string{"low", "high"} {
		if arm := mustReadLog(t, paths[i], "").records[0].Arm; arm.Model != "scripted" || arm.Traits[0] != (Trait{"reasoning_effort", effort}) {
			t.Errorf("%+v", arm)
		}
	}
	for _, name := range []string{"strict", "exact_match,strict"} {
		sink = mustReadLog(t, paths[0], name)
		wantLogGrades(t, sink.records, "wrong wrong wrong wrong wrong wrong")
		sink.wantNotes(t)
	}
	wantLogError(t, paths[0], "acc", `it has "exact_match,last-number", "exact_match,strict"`)
}

func TestLMEvalMultipleChoice(t *testing.T) {
	sink := mustReadLog(t, lmEvalLogs(t, "samples_choices")[0], "acc_norm")
	sink.wantNotes(t)
	wantLogTotals(t, sink.records, logTotals{Outcomes: map[runner.Outcome]int{runner.Correct: 1, runner.Wrong: 5}, Tasks: 6})
	r := sink.records[0]
	if r.Question != "What is 21 times 17?\n357\n3570\nnone" || !slices.Equal(r.Truth, []string{"357"}) || !strings.HasPrefix(r.Reply, "357: log-likelihood -0.") {
		t.Errorf("%+v", r)
	}
}

func TestLMEvalRowsOfOlderVersions(t *testing.T) {
	named := regexp.MustCompile(`"filter": "[^"]*", "metrics": \[[^]]*\], `)
	older := func(s string) string { return named.ReplaceAllString(s, "") }
	inList := func(s string) string {
		return "[\n" + strings.ReplaceAll(strings.TrimSpace(older(s)), "\n", ",\n") + "]"
	}
	for _, edit := range []func(string) string{older, inList} {
		path := editedLMEval(t, edit, strings.Clone)
		wantLogGrades(t, mustReadLog(t, path, "").records, lowEffortGrades)
		wantLogGrades(t, mustReadLog(t, path, "strict").records, "wrong wrong wrong wrong wrong wrong")
	}
	wantLogGrades(t, mustReadLog(t, editedLMEval(t, older, nil), "").records, lowEffortGrades)

	summary := lmEvalSummary{}
	summary.Config.ModelArgs, summary.Config.GenKwargs = []byte(`"pretrained=org/m,token=hf_0123456789abcdefghij,dtype=float16"`), []byte(`"temperature=0.7"`)
	var arm Arm
	summary.describeArm(&arm)
	if diff := cmp.Diff(Arm{Model: "org/m", Traits: []Trait{{"temperature", "0.7"}, {"dtype", "float16"}}}, arm); diff != "" {
		t.Error(diff)
	}
}

func TestLMEvalTotalsAreChecked(t *testing.T) {
	read := func(samples, summary func(string) string) *logSink {
		return mustReadLog(t, editedLMEval(t, samples, summary), "last-number")
	}
	cut := read(func(s string) string { return strings.Join(strings.SplitAfter(s, "\n")[:3], "") + `{"doc_id": 3, "do` }, strings.Clone)
	wantLogGrades(t, cut.records, "correct wrong correct")
	cut.wantNotes(t, Note{Caution, "breaks off"}, Note{Caution, "it holds 3 tasks, and lm-eval's own summary counts 6"})
	read(func(s string) string { return strings.Replace(s, `"exact_match": 1.0`, `"exact_match": 0.0`, 1) }, strings.Clone).
		wantNotes(t, Note{Caution, "is 50%, and it has 66.7%"})
	read(strings.Clone, nil).wantNotes(t, Note{Remark, ".json is beside it, so the model is unknown"})
	read(strings.Clone, func(s string) string { return s[:len(s)/2] }).wantNotes(t, Note{Caution, "cut short"})

	renamed := mustReadLog(t, writeLog(t, "low.jsonl", logBytes(t, lmEvalLogs(t, "samples_products")[0])), "last-number")
	wantLogGrades(t, renamed.records, lowEffortGrades)
	renamed.wantNotes(t, Note{Remark, "its name is not lm-eval's"})
}

func TestLMEvalSummaryInPlaceOfSamples(t *testing.T) {
	summary := lmEvalLogs(t, "results")[0]
	wantLogError(t, summary, "", filepath.Base(lmEvalLogs(t, "samples_products")[0]))
	wantLogError(t, writeLog(t, "results.json", logBytes(t, summary)), "", "--log_samples")
}

func lmEvalLines(metrics ...string) (text string) {
	for i, m := range metrics {
		text += fmt.Sprintf(`{"doc_id": %d, "doc": {"x": NaN}, "filtered_resps": [], "filter": "none", %s}`+"\n", i, m)
	}
	return text
}

func TestLMEvalMetrics(t *testing.T) {
	for want, metrics := range map[string][]string{
		"correct wrong":      {`"acc": true`, `"acc": false`},
		"correct wrong:0.25": {`"f1": 1.0`, `"f1": 0.25`},
		"correct wrong:0.5":  {`"inst": [true, true]`, `"inst": [true, false]`},
		"wrong correct":      {`"perplexity": 0.5, "f1": [1, 1], "acc": 0`, `"perplexity": -3, "f1": [0, 0], "acc": 1`},
	} {
		wantLogGrades(t, mustReadLog(t, writeLog(t, "s.jsonl", lmEvalLines(metrics...)), "").records, want)
	}
	for _, value := range []string{`[0, 1]`, `["gold", "guess"]`, `37.5`, `NaN`, `[]`} {
		path := writeLog(t, "s.jsonl", lmEvalLines(`"m": 1`, `"m": `+value))
		wantLogError(t, path, "", "for doc_id 1, which is no grade from 0 to 1")
	}
	wantLogError(t, writeLog(t, "s.jsonl", lmEvalLines(`"acc": 1, "bleu": 20`)), "bleu", `--scorer chooses among "acc,none"`)
	lower := regexp.MustCompile(`"exact_match": true`)
	wantLogError(t, editedLMEval(t, strings.Clone, func(s string) string { return lower.ReplaceAllString(s, `"exact_match": false`) }), "", "lower is better")
}

func FuzzLMEval(f *testing.F) {
	first := func(start string) []byte {
		line, _, _ := strings.Cut(string(logBytes(f, lmEvalLogs(f, start)[0])), "\n")
		return []byte(line)
	}
	fuzzLog(f, lmEvalReader, first("samples_products"), first("samples_choices"), []byte(lmEvalLines(`"m": [true, false]`, `"m": 0.5`)))
}
