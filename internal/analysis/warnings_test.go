package analysis_test

import (
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"

	"worthit/internal/analysis"
	"worthit/internal/ledger"
	"worthit/internal/testkit/fakerun"
	"worthit/runner"
)

// codes lists the warnings, with ! after those that are fatal.
func codes(t *testing.T, s *analysis.Summary) string {
	var words []string
	for _, w := range s.Warnings {
		if message := reportOf(s).Message(w); message == "" || strings.Contains(message, "%!") {
			t.Errorf("%s has a broken message: %q", w.Code, message)
		}
		words = append(words, w.Code+map[bool]string{true: "!"}[w.Fatal])
	}
	all := strings.Join(words, " ")
	if s.Trusted == strings.Contains(all, "!") {
		t.Errorf("trusted is %v with the warnings %s", s.Trusted, all)
	}
	return all
}

func TestWarnings(t *testing.T) {
	type run = fakerun.Run
	think := func(a *runner.Attempt) { a.Thought = true }
	efforts := func(r *run) *run {
		r.Settings.Arms[0].Effort, r.Settings.Arms[1].Effort = "none", "high"
		return r
	}
	sameOutput := func(a *runner.Attempt) { a.Requests[0].Usage.Output = 10 }
	notice := func(r *run, mode runner.NoticeMode, cut int) {
		r.Settings.Ceiling, r.Settings.Arms[1].Notice.Mode = 600, mode
		for _, a := range r.Attempts[:cut] {
			a.Outcome, a.AtLimit = runner.CutOff, true
		}
	}
	for _, c := range []struct {
		want   string
		change func(*run)
	}{
		{"", func(r *run) { efforts(r).Each("b", think).Each("b", sameOutput) }},
		{"", func(r *run) { efforts(r) }}, // its reasoning is hidden, and shows in the output
		{"thinking_not_off!", func(r *run) { efforts(r).Each("", think) }},
		{"thinking_not_off", func(r *run) { efforts(r).Each("", think).Settings.NoArmCheck = true }},
		{"thinking_not_on!", func(r *run) { efforts(r).Each("b", sameOutput) }},
		{"thinking_not_on", func(r *run) { efforts(r).Each("b", sameOutput).Settings.NoArmCheck = true }},
		{"incomplete!", func(r *run) { r.Attempts = r.Attempts[1:] }},
		{"ungraded! incomplete!", func(r *run) { r.Attempts[0].Outcome = runner.Ungraded }},
		{"shard_missing! incomplete!", func(r *run) { r.Settings.Tasks, r.Settings.Shard = 20, ledger.Shard{Index: 1, Count: 2} }},
		{"", func(r *run) { r.Attempts[0].Outcome = runner.Error }}, // 5% exactly
		{"many_errors!", func(r *run) { r.Attempts[0].Outcome, r.Attempts[1].Outcome = runner.Error, runner.Timeout }},
		{"cut_off", func(r *run) { r.Attempts[0].Outcome = runner.CutOff }},
		{"ceiling_ignored!", func(r *run) { r.Settings.Ceiling, r.Attempts[0].Requests[0].OverCap = 5, true }},
		{"usage_missing", func(r *run) { r.Attempts[0].Requests[0].Usage = nil }},
		{"usage_missing!", func(r *run) { notice(r, runner.Upfront, 1); r.Attempts[0].Requests[0].Usage = nil }},
		{"ceiling_cut_nobody", func(r *run) { notice(r, runner.Upfront, 0) }},
		{"ceiling_cut_nearly_all", func(r *run) { notice(r, runner.Upfront, 36) }},
		{"never_nudged", func(r *run) { notice(r, runner.Nudge, 35) }},
		{"extended_after_look", func(r *run) { r.Settings.Extended = true }},
		{"model_changed", func(r *run) { r.Attempts[5].Requests[0].Model = "m-2" }},
		{"lowest_effort", func(r *run) { r.Settings.Arms[0].Floor = true }},
		{"list_price", func(r *run) { r.Settings.Arms[0].Gateway = true }},
	} {
		r := many(10, "+- ++")
		c.change(r)
		s := r.Summary(t)
		if got := codes(t, s); got != c.want {
			t.Errorf("got %q, want %q", got, c.want)
		}
		if withheld := s.Comparisons[0].Verdict == nil; withheld != (strings.HasPrefix(c.want, "thinking") && !s.Trusted) {
			t.Errorf("%s: the verdict is %v", c.want, s.Comparisons[0].Verdict)
		}
		if strings.HasPrefix(c.want, "ceiling") && s.Comparisons[0].Next != nil {
			t.Errorf("%s: more of the same run is advised", c.want)
		}
	}
}

// raisedCodes finds the code of every warning that the package's source raises.
func raisedCodes(t *testing.T) (codes []string) {
	files, _ := filepath.Glob("*.go") // the pattern is sound
	for _, file := range slices.DeleteFunc(files, func(name string) bool { return strings.HasSuffix(name, "_test.go") }) {
		for _, match := range regexp.MustCompile(`\bWarning\{\s*(?:Code: +"(\w+)")?`).FindAllStringSubmatch(read(t, file), -1) {
			if match[1] == "" {
				t.Errorf("%s has a Warning that does not start with its code, in quotes", file)
			}
			codes = append(codes, match[1])
		}
	}
	if len(codes) == 0 {
		t.Error("no warning was found in the source")
	}
	return codes
}

func read(t *testing.T, path string) string {
	text, err := os.ReadFile(path)
	if err != nil {
		t.Fatal(err)
	}
	return string(text)
}

func TestTheManualListsEveryWarning(t *testing.T) {
	manual := read(t, "../../docs/reference/report.md")
	for _, code := range raisedCodes(t) {
		if !strings.Contains(manual, "`"+code+"`") {
			t.Errorf("docs/reference/report.md lacks %s", code)
		}
	}
}

func TestEveryWarningHasAWording(t *testing.T) {
	run := fakerun.Of("+ +")
	run.Settings.Ceiling = 600
	s := run.Summary(t)
	for _, code := range raisedCodes(t) {
		w := analysis.Warning{Code: code, Arm: s.Arms[0], Other: s.Arms[1], Earlier: &analysis.Warning{Code: "incomplete"}}
		if reportOf(s).Message(w) == "" {
			t.Errorf("report.Message has no wording for %s", code)
		}
	}
}

func TestAMeasuredCeilingIsNotToldToBeMeasured(t *testing.T) {
	run := fakerun.Of("+ +")
	run.Settings.Ceiling, run.Settings.Pilot, run.Settings.Arms[1].Notice.Mode = 600, &ledger.Pilot{}, runner.Upfront
	if got := firstMessage(run.Summary(t)); !strings.HasSuffix(got, "give a --ceiling below 600") {
		t.Error(got)
	}
}

func TestAGradersFaultIsNamed(t *testing.T) {
	run := fakerun.Of("+ u").Each("b", func(a *runner.Attempt) { a.Reason = "exit status 1" })
	if got := firstMessage(run.Summary(t)); !strings.Contains(got, "1 attempt (exit status 1);") {
		t.Error(got)
	}
}

func TestAProvidersCutIsNotCuredByAHigherCeiling(t *testing.T) {
	run := fakerun.Of("+ c")
	for ceiling, cure := range map[int]string{0: "set a higher one with --ceiling", 600: "check the server's"} {
		run.Settings.Ceiling = ceiling
		if got := firstMessage(run.Summary(t)); !strings.Contains(got, cure) {
			t.Errorf("under a ceiling of %d the warning is %q, which lacks %q", ceiling, got, cure)
		}
	}
}
