package report_test

import (
	"fmt"
	"regexp"
	"slices"
	"strings"
	"testing"

	"worthit/internal/analysis"
	"worthit/internal/testkit/fakerun"
	"worthit/runner"
)

const longModel = "llama-v3p3-70b-instruct-tune%d-of-the-support-team"

func nineLongNames(tasks int) *fakerun.Run {
	run, names := nineArms(tasks), make([]string, 9)
	for i := range names {
		names[i] = fmt.Sprintf(longModel, i)
		arm := &run.Settings.Arms[i]
		arm.Model, arm.Effort = "accounts/fireworks/models/"+names[i], ""
	}
	return run.Name(names...)
}

func TestNineLongNamesFitAScreen(t *testing.T) {
	for _, tasks := range []int{16, 200} {
		for _, q := range []analysis.Question{{}, {Volume: 2_000_000}, {Value: 0.5}, {Value: 0.0005}, {Volume: 2_000_000, Value: 0.5}} {
			for _, warned := range []bool{false, true} {
				r := of(t, nineLongNames(tasks).Ask(q))
				s := r.Summary
				for i := 0; warned && i < len(s.Arms); i++ {
					s.Warnings = append(s.Warnings, analysis.Warning{Code: "cut_off", Arm: s.Arms[i], Count: 1 + i})
				}
				text := render(t, "text", r)
				if fits(t, text); strings.Count(text, "\n") > 55 || strings.Contains(text, "accounts/") || strings.Contains(text, "\n\n  ") {
					t.Errorf("%d lines, a second name or a split table for %d tasks and %+v:\n%s", strings.Count(text, "\n"), tasks, q, text)
				}
				advised := regexp.MustCompile(`(?i)\b(?:use|keep) (\S+?):? `).FindStringSubmatch(flat(text))
				if advised == nil || !slices.Contains(nineLongNames(tasks).Settings.ArmNames(), advised[1]) {
					t.Errorf("the advice gives no whole name: %q", advised)
				}
				if wantAll(t, flat(text), "9 models on "); warned {
					wantAll(t, flat(text), "--details has this warning for "+s.Arms[1].Short)
					wantAll(t, flat(long(t, r)), "9 attempts of arm "+s.Arms[8].Short, s.Arms[8].Short+" = "+s.Arms[8].Name)
				} else {
					wantAll(t, text, "Fisher's")
				}
			}
		}
	}
}

func TestAWideRowLeavesAColumnToDetails(t *testing.T) {
	run := fakerun.Of(times(10, "--- +++ ++-", "+++ +++ +++")...).Name("a-name-of-22-columns-a", "a-name-of-22-columns-b", "c")
	run.Each("", func(a *runner.Attempt) { *a.Requests[0].CostUSD /= 1000 })
	r := of(t, run.Ask(analysis.Question{Value: 0.0001}))
	if text := render(t, "text", r); strings.Contains(text, "break-even") || !strings.Contains(text, "net gain") {
		t.Error(text)
	}
	wantAll(t, long(t, r), "break-even")
	wantAll(t, render(t, "markdown", r), "break-even")
}

func TestAShortNameLeadsToTheWholeOne(t *testing.T) {
	run := nineLongNames(16)
	err := analysis.Options{Question: analysis.Question{Against: run.Summary(t).Arms[3].Short}}.Check(run.Settings.Arms, nil)
	wantAll(t, fmt.Sprint(err), "--against "+fmt.Sprintf(longModel, 3))
}

func TestEveryFormatSaysHowAgentsDiffer(t *testing.T) {
	for want, change := range map[string]func(*runner.Arm){
		"GOOD=1":            func(a *runner.Arm) { a.Env = []string{"REGION=x", "GOOD=1"} },
		"python3 a.py good": func(a *runner.Arm) { a.Agent += " good" },
	} {
		run := fakerun.Of(times(10, "- +")...).Name("today", "candidate")
		for i := range run.Settings.Arms {
			run.Settings.Arms[i].Agent, run.Settings.Arms[i].Env = "python3 a.py", []string{"REGION=x"}
		}
		change(&run.Settings.Arms[1].Arm)
		r := of(t, run)
		for _, format := range []string{"text", "markdown", "html", "json"} {
			text := strings.ReplaceAll(render(t, format, r), `\`, "")
			if wantAll(t, text, want); strings.Contains(text, "REGION") != (format == "json") {
				t.Errorf("%s: only JSON should have the variable that the arms share", format)
			}
		}
		wantAll(t, long(t, r), want)
	}
}

func TestMissesKeepTheLinesOfACheck(t *testing.T) {
	r := of(t, fakerun.Of("+ -").Each("b", func(a *runner.Attempt) {
		a.Reason = "the check failed (exit status 1):\nFAIL: pages\n\n    assert  1 == \x1b2\n" + strings.Repeat("long ", 40)
	}))
	r.Misses = true
	text := render(t, "text", r)
	fits(t, text)
	wantAll(t, text, "  b, round 1: wrong (the check failed (exit status 1))\n    | FAIL: pages\n    |\n    |     assert  1 == \\x1b2\n    | long long")
}
