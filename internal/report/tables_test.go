package report_test

import (
	"strings"
	"testing"

	"worthit/internal/analysis"
	"worthit/internal/report"
	"worthit/prices"
)

func TestEstimateWithoutARate(t *testing.T) {
	var b strings.Builder
	if err := report.WriteEstimate(&b, &analysis.DryRun{Tasks: 1, Repeats: 3, Calls: 6, Input: 1200, Tools: true}); err != nil {
		t.Fatal(err)
	}
	fits(t, b.String())
	const want = "With 1 task and 3 rounds, the run would make at least 6 calls with at least 1,200 input tokens, for an unknown cost"
	if got := strings.Join(strings.Fields(b.String()), " "); !strings.Contains(got, want) {
		t.Error(got)
	}
}

func TestRatesFitAndStayText(t *testing.T) {
	text := strings.Repeat("长\x1b[2J", 40)
	rate := prices.Rate{Model: text, Input: 1.25, CachedInput: 0.125, Output: 10, Note: text, Source: text}
	for _, rates := range [][]prices.Rate{{rate}, {rate, {Model: "free"}}} {
		var b strings.Builder
		if err := report.WriteRates(&b, rates); err != nil {
			t.Fatal(err)
		}
		fits(t, b.String())
		if got := strings.Join(strings.Fields(b.String()), " "); strings.Contains(got, "\x1b") || !strings.Contains(got, " 1.25 0.125 10 undated") {
			t.Error(got)
		}
	}
}
