package analysis_test

import (
	"slices"
	"strings"
	"testing"

	"worthit/internal/analysis"
	"worthit/internal/plain"
	"worthit/internal/report"
	"worthit/internal/testkit/fakerun"
	"worthit/prices"
	"worthit/runner"
)

func TestAnAgentsSideRequestsAreInputButNoTurns(t *testing.T) {
	run := fakerun.Of("+- +-")
	for i := range run.Settings.Arms {
		run.Settings.Arms[i].Agent = "my-agent"
	}
	run.Each("a", func(a *runner.Attempt) {
		a.Requests = append(a.Requests, runner.Request{Turn: 1, Side: true, Status: runner.Answered, Usage: &prices.Usage{Input: 30, Output: 1}})
	})
	run.Each("b", func(a *runner.Attempt) { a.Requests[0].Side = true }) // none was told to be the main one
	s := analysis.Summarise(run.Collect(t), analysis.Options{})
	expect(t, s, `
		arms.#.mean_turns [1,1]
		arms.#.mean_input_tokens [130,100]
		arms.0.mean_first_input_tokens 100`)

	var text strings.Builder
	page := report.Formats[slices.IndexFunc(report.Formats, func(f report.Format) bool { return f.Name == "markdown" })]
	if err := page.Write(&text, reportOf(s)); err != nil {
		t.Fatal(err)
	}
	if got := plain.Line(text.String()); strings.Contains(got, "overhead") || !strings.Contains(got, "All turns include its side requests") {
		t.Error(&text)
	}
}
