package report_test

import (
	"flag"
	"os"
	"regexp"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"

	"worthit/internal/analysis"
	"worthit/internal/plain"
	"worthit/internal/testkit/fakerun"
	"worthit/runner"
	"worthit/tasks"
)

var update = flag.Bool("update", false, "rewrite golden files instead of comparing with them")

func golden(t *testing.T, path, got string) {
	t.Helper()
	if *update {
		if err := os.WriteFile(path, []byte(got), 0o666); err != nil {
			t.Fatal(err)
		}
	}
	want, err := os.ReadFile(path)
	if err != nil {
		t.Fatal(err)
	}
	if diff := cmp.Diff(string(want), got); diff != "" {
		t.Errorf("%s differs; if every sentence is still true, rerun with -update\n%s", path, diff)
	}
}

func fits(t *testing.T, text string) {
	t.Helper()
	for line := range strings.SplitSeq(text, "\n") {
		if plain.Width(line) > plain.Columns {
			t.Errorf("%d columns: %s", plain.Width(line), line)
		}
	}
}

func TestTextOfEdgeCases(t *testing.T) {
	var short, details strings.Builder
	for _, e := range examples(t) {
		short.WriteString("==== " + e.name + "\n" + render(t, "text", e.Report) + "\n")
		details.WriteString("==== " + e.name + "\n" + long(t, e.Report) + "\n")
	}
	fits(t, short.String()+details.String())
	golden(t, "testdata/edges.txt", short.String())
	golden(t, "testdata/edges_details.txt", details.String())
}

func TestOneLongAttemptDoesNotPassForASlowArm(t *testing.T) {
	run := fakerun.Of(times(30, "+++ +++")...)
	if text := long(t, of(t, run)); strings.Contains(text, "A few long") {
		t.Error(text)
	}
	run.Attempts[0].LatencyMS = 300_000
	if text := flat(long(t, of(t, run))); !strings.Contains(text, "s less") || !strings.Contains(text, "a typical request takes 1.0 s longer") ||
		!strings.Contains(text, "A few long attempts decide the time per round: a typical one takes 1.88x as long.") {
		t.Error(text)
	}
}

func TestColourAddsNothingButColour(t *testing.T) {
	styles := regexp.MustCompile("\x1b\\[[0-9;]+m")
	for _, e := range examples(t) {
		bare := render(t, "text", e.Report)
		e.Colour = true
		coloured := render(t, "text", e.Report)
		if strings.Contains(bare, "\x1b") || coloured == bare || styles.ReplaceAllString(coloured, "") != bare {
			t.Errorf("%s:\n%q", e.name, coloured)
		}
	}
}

func TestTheLongReportListsTheLargestChangesEachWay(t *testing.T) {
	text := long(t, of(t, fakerun.Of(times(100, "+-- +++", "+++ ++-")...)))
	if helped, hurt := strings.Count(text, "  helped\n"), strings.Count(text, "  hurt\n"); helped != 10 || hurt != 10 {
		t.Errorf("of 200 tasks, %d helped and %d hurt are listed, want 10 of each", helped, hurt)
	}
}

func TestManyArmsWithLongNamesFit(t *testing.T) {
	var names []string
	for _, last := range "甲乙丙丁戊己庚" {
		names = append(names, strings.Repeat("很长的名字", 20)+string(last))
	}
	r := of(t, fakerun.Of(times(8, "-- ++ +- ++ ++ -+ ++")...).Name(names...), "better")
	text := long(t, r)
	fits(t, text+render(t, "text", r))
	if got := strings.Count(text, "100% (16/16)"); got != 4 || !strings.Contains(text, "名字庚") {
		t.Errorf("some arm is missing or cannot be told apart:\n%s", text)
	}
}

func TestAGeneratedIDComesWithItsQuestion(t *testing.T) {
	run := fakerun.Of("+ -").Each("", func(a *runner.Attempt) { a.Task = "t_ab5mmnia" })
	run.Tasks[0].ID, run.Tasks[0].Question = "t_ab5mmnia", "Which\nday"+strings.Repeat(" is it", 40)
	text := render(t, "text", of(t, run)) + long(t, of(t, run))
	if fits(t, text); !regexp.MustCompile(`worse on 1: t_ab5mmnia Which day(?s:.*)t_ab5mmnia Which day is it.* 1/1 +0/1 +did worse`).MatchString(text) {
		t.Error(text)
	}
}

func TestAPilotAloneHasNoFigures(t *testing.T) {
	run := fakerun.Of("+", "-")
	r := of(t, run)
	r.Summary = analysis.Summarise(run.Collect(t), analysis.Options{Pilot: true})
	if text := render(t, "text", r); !strings.Contains(text, "pilot_only: ") || strings.Contains(text, "50%") || strings.Contains(text, "--misses") {
		t.Error(text)
	}
}

func TestMisses(t *testing.T) {
	run := fakerun.Of("++ ++", "+- c+")
	run.Tasks[1].Answer = []string{"42", "四十二"}
	run.Attempts[5].Reply, run.Attempts[5].Extracted, run.Attempts[5].Reason = strings.Repeat("So ", 900)+"\nAnswer: 41", "41", "another number"
	run.Attempts[6].Reply, run.Attempts[6].Reason = "", "the token limit"
	r := of(t, run)
	r.Misses = true
	top, got, _ := strings.Cut(render(t, "text", r), "\nMisses\n")
	if !strings.HasPrefix(top, "No difference detected") || strings.Contains(top, "\nArms\n") {
		t.Errorf("the misses should follow the verdict, with no tables between:\n%s", top)
	}
	golden(t, "testdata/misses.txt", got)

	r = of(t, run.Each("", func(a *runner.Attempt) { a.Outcome = runner.Correct }))
	r.Misses = true
	if got := render(t, "text", r); !strings.HasSuffix(got, "Misses\n  Every attempt was correct.\n") {
		t.Error(got)
	}
}

func TestMissesOfNewKindsOfTask(t *testing.T) {
	run := fakerun.Of("-", "-").Fields("date", "total").Judged("big")
	run.Tasks[0].Answer, run.Tasks[0].Rubric, run.Tasks[0].Files = nil, "It is polite.", []tasks.File{{Name: "a.png"}}
	run.Attempts[1].Reply, run.Attempts[1].Rounds = "", []runner.ToolRound{{Calls: []runner.ToolCall{{Name: "f", Arguments: "{}"}, {Name: "g", Arguments: "{}"}}}}
	r := of(t, run.Each("", func(a *runner.Attempt) { a.Reason = "no" }))
	r.Misses = true
	_, got, _ := strings.Cut(render(t, "text", r), "\nMisses\n")
	golden(t, "testdata/misses_judged.txt", got)
}

func TestNoAttemptShowsAScoreBesideBadOnes(t *testing.T) {
	r := of(t, outOfTen())
	r.Misses = true
	for format, score := range map[string]string{"text": "score  ", "html": "score 1.00", "csv": ",score"} {
		if strings.Contains(render(t, format, r), score) {
			t.Errorf("%s shows a score", format)
		}
	}
}

func TestEveryVerdictOfAJudgeSaysSo(t *testing.T) {
	for _, results := range []string{"--- +++", "+++ ---", "+-+ ++-", "+-+"} {
		r := of(t, fakerun.Of(times(8, results)...).Judged("big"))
		for _, format := range []string{"text", "markdown", "html", "junit"} {
			if text := strings.Join(strings.Fields(render(t, format, r)), " "); !strings.Contains(text, "as judged") {
				t.Errorf("%s of %s:\n%s", format, results, text)
			}
		}
	}
}

func TestPrefixMissingIsShownOnlyWhereAPrefixWasAskedFor(t *testing.T) {
	own := tasks.Prompt{{Role: "user", Content: "{{question}}"}}
	for what, c := range map[string]struct {
		change func(*fakerun.Run)
		shown  bool
	}{
		"a question":              {func(*fakerun.Run) {}, true},
		"a prompt":                {func(r *fakerun.Run) { r.Settings.Arms[0].Template = own }, false},
		"a prompt, with --prefix": {func(r *fakerun.Run) { r.Settings.Arms[0].Template, r.Settings.Prefix = own, "So:" }, true},
		"a schema":                {func(r *fakerun.Run) { r.Settings.Arms[0].Schema = []byte("{}") }, false},
		"a field":                 {func(r *fakerun.Run) { r.Settings.ReplyField = "label" }, false},
		"a call":                  {func(r *fakerun.Run) { r.Tasks[0].Grader = "call" }, false},
		"no answer":               {func(r *fakerun.Run) { r.Tasks[0].Answer = nil }, false},
		"a rubric":                {func(r *fakerun.Run) { r.Judged("big").Settings.Judge.Rubric = "It is polite." }, false},
	} {
		if text := long(t, of(t, edit(fakerun.Of("+-"), c.change))); strings.Contains(text, "prefix missing") != c.shown {
			t.Errorf("with %s:\n%s", what, text)
		}
	}
}

func TestArmsThatDifferInModelAreNotSaidToDifferInThinking(t *testing.T) {
	run := fakerun.Of("++ +-", "++ --").Each("a", func(a *runner.Attempt) { a.Thought = true })
	run.Settings.Arms[1].Model = "other"
	if text := render(t, "text", of(t, run)); strings.Contains(text, "think") {
		t.Error(text)
	}
	run.Settings.Arms[0].Effort, run.Settings.Arms[1].Effort = "none", "none"
	if text := render(t, "text", of(t, run)); !strings.Contains(text, "An arm evidently did not think as its effort says.") {
		t.Error(text)
	}
}
