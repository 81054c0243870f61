package main

import (
	"regexp"
	"strings"
	"testing"
)

func TestTheDemoFitsOneScreen(t *testing.T) {
	t.Parallel()
	s := newSandbox(t)
	short := s.worthit("run", "--model", "demo", "--out", "run.jsonl").exits(0).stdout
	if lines := strings.Count(short, "\n"); lines > 40 {
		t.Errorf("%d lines:\n%s", lines, short)
	}
	// Its last line is the command for the long report, which opens with the same words.
	_, command, _ := strings.Cut(short, "\n    worthit report")
	long := s.start("sh", "-c", "worthit report"+command).wait().exits(0).stdout
	if opening, _, _ := strings.Cut(short, "\n\n"); !strings.HasPrefix(long, opening) || !strings.Contains(long, "Accuracy by tag") {
		t.Error(long)
	}
}

func TestFiveLinesOfEachSampleDecide(t *testing.T) {
	advice, sure := regexp.MustCompile(`\b([Uu]se|Keep|Give|Leave) \w`), regexp.MustCompile(`unlikely to be luck|95% (interval|confidence)`)
	for file, compared := range map[string]string{
		"demo.txt": "Thinking raised", "prompts.txt": "the stepwise prompt", "upfront.txt": "note of the token limit",
		"notice.txt": "a nudge to wrap up", "digest.txt": "a summary of each tool's output", "choice.txt": "the rules prompt at high effort",
	} {
		top := fiveLines(t, file)
		if !strings.Contains(top, compared) || !advice.MatchString(top) || !sure.MatchString(top) {
			t.Errorf("%s opens with: %s", file, top)
		}
	}
	if top := fiveLines(t, "budget.txt"); !regexp.MustCompile(`Measured 112 attempts .* set the ceiling at .* 1 in 17 chance`).MatchString(top) {
		t.Errorf("budget.txt opens with: %s", top)
	}
}

// fiveLines is the top of a sample, which must end with a whole sentence.
func fiveLines(t *testing.T, file string) string {
	t.Helper()
	top := strings.Join(strings.Split(readRepo(t, "sample_output/"+file), "\n")[:5], " ")
	if !strings.HasSuffix(top, ".") {
		t.Errorf("the fifth line of %s breaks off: %s", file, top)
	}
	return top
}
