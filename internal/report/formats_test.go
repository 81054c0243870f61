package report_test

import (
	"encoding/csv"
	"encoding/xml"
	"fmt"
	"os"
	"strings"
	"testing"

	"worthit/internal/report"
	"worthit/internal/testkit/fakerun"
	"worthit/runner"
)

func TestMarkdown(t *testing.T) {
	golden(t, "testdata/report.md", render(t, "markdown", of(t, fakerun.Of("+-- +++", "+++ ++-").Name("none", "high"), "not-worse", "high:p95=1s")))
}

func TestMarkdownFitsAComment(t *testing.T) {
	for _, size := range []struct{ tasks, arms int }{{1000, 2}, {25, 26}, {2, 100}} {
		long := func(i int) string { return strings.Repeat("<&*", 20) + fmt.Sprint(i) }
		run := fakerun.Of(times(size.tasks, strings.Repeat("+- ", size.arms-1)+"--")...)
		names := make([]string, size.arms)
		for i := range names {
			names[i] = long(i)
		}
		run.Name(names...).Each("", func(a *runner.Attempt) { a.Task = long(0) + a.Task })
		for i := range run.Tasks {
			run.Tasks[i].ID, run.Tasks[i].Tags = long(0)+run.Tasks[i].ID, []string{long(i)}
		}
		run.Settings.Flags = []string{"--system", strings.Repeat("long ", 13_000)}
		text := render(t, "markdown", of(t, run, "p95=1h", "accuracy=1"))
		if len(text) >= 60_000 || !strings.HasPrefix(text, "### ") || strings.Count(text, "<details>") != strings.Count(text, "</details>") {
			t.Errorf("%v: %d bytes: %.200s", size, len(text), text)
		}
		if !strings.Contains(text, "- FAIL accuracy=1") {
			t.Errorf("%v: the one gate that fails is missing", size)
		}
		if size.arms > 2 && !strings.Contains(text, "did not fit") {
			t.Errorf("%v: nothing says that parts were left out", size)
		}
	}
}

type junit struct {
	Suite struct {
		Name     string `xml:"name,attr"`
		Tests    int    `xml:"tests,attr"`
		Failures int    `xml:"failures,attr"`
		Cases    []struct {
			Name    string `xml:"name,attr"`
			Class   string `xml:"classname,attr"`
			Failure struct {
				Type string `xml:"type,attr"`
			} `xml:"failure"`
		} `xml:"testcase"`
	} `xml:"testsuite"`
}

func TestJUnit(t *testing.T) {
	for want, r := range map[string]report.Report{
		"{worthit 4 2 [{not-worse worthit.b {}} {within=1 worthit.b {inconclusive}} {accuracy=90 worthit.a {fail}} {accuracy=90 worthit.b {}}]}": of(
			t, fakerun.Of("+- ++"), "not-worse", "within=1", "accuracy=90"),
		"{worthit 1 0 [{the run is complete and can be trusted worthit {}}]}":     of(t, fakerun.Of("+ -")),
		"{worthit 1 1 [{the run is complete and can be trusted worthit {fail}}]}": of(t, fakerun.Of("+ .")),
	} {
		var got junit
		if err := xml.Unmarshal([]byte(render(t, "junit", r)), &got); err != nil || fmt.Sprint(got.Suite) != want {
			t.Errorf("%v:\ngot  %v\nwant %s", err, got.Suite, want)
		}
	}
}

func TestCSV(t *testing.T) {
	run := fakerun.Of("+- c.")
	run.Tasks[0].Answer, run.Tasks[0].Tags = []string{"-12", "minus 12"}, []string{"x", "y"}
	run.Attempts[0].Extracted, run.Attempts[0].Reason = "-12", "equal"
	run.Attempts[1].Reply, run.Attempts[1].Requests[0].Usage.Reasoning = "=1+1, \"so\"\n2", nil
	run.Attempts[2].Requests[0].Usage, run.Attempts[2].Requests[0].CostUSD = nil, nil
	text := render(t, "csv", of(t, run))
	golden(t, "testdata/attempts.csv", text)

	rows, err := csv.NewReader(strings.NewReader(text)).ReadAll()
	if err != nil || len(rows) != 1+len(run.Attempts) {
		t.Fatalf("%d rows: %v", len(rows), err)
	}
	manual, err := os.ReadFile("../../docs/reference/report.md")
	if err != nil {
		t.Fatal(err)
	}
	for _, column := range rows[0] {
		if !strings.Contains(string(manual), "`"+column+"`") {
			t.Errorf("docs/reference/report.md lacks the column %s", column)
		}
	}
}

func TestEveryFormatSaysSimulated(t *testing.T) {
	run := fakerun.Of("+ -")
	for _, format := range report.Formats {
		run.Settings.Simulated = false
		genuine := render(t, format.Name, of(t, run))
		run.Settings.Simulated = true
		if text := render(t, format.Name, of(t, run)); text == genuine || !strings.Contains(strings.ToLower(text), "simulated") {
			t.Errorf("%s does not", format.Name)
		}
	}
}

func TestEveryFormatHasTheScoreAndTheJudge(t *testing.T) {
	run := fakerun.OfScores([][]float64{{0.37}}, [][]float64{{0.5}}).Judged("big-model")
	for _, format := range report.Formats {
		text := render(t, format.Name, of(t, run))
		want := map[string][]string{
			"json": {`"mean_score": 0.37`, `"metric": "score"`, `"judge": "big-model"`, `"judge_usd": 0.002`},
			"csv":  {",reply,score,judge,question,rubric,answer\n", ",0.37,big-model,"},
		}[format.Name]
		if want == nil {
			want = []string{"0.370", "mean score", "(as judged)", "big-model, cost", "0.0020 of that"}
			text = strings.Join(strings.Fields(text), " ")
		}
		for _, words := range want {
			if !strings.Contains(text, words) {
				t.Errorf("%s lacks %q", format.Name, words)
			}
		}
	}
}
