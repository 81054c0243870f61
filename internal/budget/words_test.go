package budget

import (
	"regexp"
	"testing"

	"worthit/runner"
)

func TestTheTextKeepsTheTermsOfTheJSONOut(t *testing.T) {
	r := measured(t, record(t, agentRun("m"), try("a", runner.Correct, 893, 100), try("a", runner.Wrong, 50)))
	r.says("Measured 2 attempts")
	r.says("Tokens per correct answer")
	prose := regexp.MustCompile(`\[\w+\]`).ReplaceAllString(r.text, "") // without the codes
	if term := regexp.MustCompile(`(?i)\b(closers?|a close|rollover|prescri\w+|honoured|censored|runs)\b`).FindString(prose); term != "" {
		t.Errorf("%q is in:\n%s", term, r.text)
	}
}
