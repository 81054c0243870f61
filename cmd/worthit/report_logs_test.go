package main

import (
	"os"
	"path/filepath"
	"strings"
	"testing"
)

// logSandbox holds the logs that real promptfoo, Inspect and lm-eval wrote against a scripted server.
func logSandbox(t *testing.T) *sandbox {
	t.Helper()
	s := newSandbox(t)
	for _, dir := range []string{"../../examples/results", "../../internal/results/testdata"} {
		if err := os.CopyFS(s.path(filepath.Base(dir)), os.DirFS(dir)); err != nil {
			t.Fatal(err)
		}
	}
	return s
}

func (s *sandbox) matching(pattern string) (names []string) {
	s.t.Helper()
	paths, err := filepath.Glob(s.path(pattern))
	if err != nil || len(paths) == 0 {
		s.t.Fatal(pattern, err)
	}
	for _, path := range paths {
		names = append(names, strings.TrimPrefix(path, s.dir+string(filepath.Separator)))
	}
	return names
}

func TestLogsOfPromptfooAndInspectGiveOneReport(t *testing.T) {
	t.Parallel()
	s := logSandbox(t)
	for files, low := range map[string]string{
		"results/promptfoo.json": "low", "results/inspect-low.eval results/inspect-high.eval": "reasoning_effort=low",
	} {
		high := strings.Replace(low, "low", "high", 1)
		r := s.reportJSON(files+" --require better --require accuracy=45 --require round-cost=0.02").exits(0).
			has("arms.#.name", `["`+low+`","`+high+`"]`).has("arms.#.correct", "[20,37]").has("arms.#.attempts", "[40,40]").
			has("arms.1.outcomes.error", "1").has("comparisons.0.verdict", "better").has("warnings.#.code", `["imported"]`)
		hasAbout(r, "spent_usd", 0.00312+0.026432)
		s.reportJSON(files+" --require not-worse --against "+high).exits(1).has("comparisons.0.verdict", "worse")

		for format, shows := range map[string]string{
			"text": "not interleaved", "markdown": "37/40", "html": "What is 42 times 17?", "junit": "<testsuite", "csv": "scripted failure",
		} {
			s.worthit(append(strings.Fields("report "+files), "--format", format)...).exits(0).prints(shows)
		}
		s.write("again.csv", s.worthit(append(strings.Fields("report "+files), "--format", "csv")...).stdout)
		s.reportJSON("again.csv").exits(0).has("arms.#.correct", "[20,37]").has("comparisons.0.stratified_p", r.json("comparisons.0.stratified_p").Raw)
	}
}

func TestLogsOfLMEval(t *testing.T) {
	t.Parallel()
	s := logSandbox(t)
	runs := s.matching("testdata/lm-eval/samples_products*")
	files := strings.Join(runs, " ")
	s.reportJSON(files).exits(0).has("arms.#.name", `["reasoning_effort=low","reasoning_effort=high"]`).has("arms.#.correct", "[4,5]").
		has("arms.#.attempts", "[6,6]").has("arms.#.cost_usd", "[null,null]").says(`going by "exact_match,last-number"`)
	s.reportJSON(files+" --scorer strict").exits(0).has("arms.#.correct", "[0,0]")
	s.reportJSON(s.matching("testdata/lm-eval/results*")[0]).exits(2).says("give its samples instead", filepath.Base(runs[0]))

	// A run's second task joins its arm.
	for _, run := range runs {
		s.write(strings.Replace(run, "products", "more", 1), s.read(run))
	}
	for _, run := range runs {
		s.write(run, s.read(run)+"\n") // so that it is no copy
	}
	s.reportJSON(strings.Join(s.matching("testdata/lm-eval/samples_[mp]*"), " ")).exits(0).has("arms.#.correct", "[8,10]")

	s.write(runs[1], strings.Replace(s.read(runs[1]), `"doc_hash": "`, `"doc_hash": "0`, 1))
	s.reportJSON(files).exits(2).says(`task "products/0" is another question`)
}

func TestLogsThatCannotBeTakenAtTheirWord(t *testing.T) {
	t.Parallel()
	s := logSandbox(t)
	s.worthit("report", "testdata/promptfoo-traps.json.gz").exits(3).says("many_errors", "had no assertion")
	s.reportJSON("testdata/inspect-traps.json.gz --scorer model_graded_qa").exits(3).says("ungraded")
	s.reportJSON("testdata/inspect-unfinished.eval").exits(0).says("it holds 2 of 3 attempts")
	s.write("cut.eval", s.read("results/inspect-low.eval")[:5000])
	s.reportJSON("cut.eval").exits(2).says("cut short")

	for name, scorer := range map[string]string{"a.json": "match", "b.json": "includes"} {
		s.write(name, `{"eval": {"task": "t", "model": "m"}, "status": "success", "samples": [{"id": 1, "scores": {"`+scorer+`": {"value": "C"}}}]}`)
	}
	s.reportJSON("a.json b.json").exits(0).says(`its grades are by "includes", and those of a.json by "match"`)
}
