package report

import (
	"slices"
	"strings"

	"worthit/internal/analysis"
	"worthit/runner"
)

// noticePhrase says what a notice tells the model, unless the user gave its arm a name of their own.
func noticePhrase(a *analysis.Arm) string {
	if a.Name != string(a.Notice.Mode) {
		if a.Notice.Mode == "" {
			return noNotice
		}
		return named(a, "notice")
	}
	return map[runner.NoticeMode]string{
		runner.Upfront:   "an upfront note of the token limit",
		runner.Placebo:   "a placebo asking for brevity",
		runner.Countdown: "a countdown of the tokens left",
		runner.Nudge:     "a nudge to wrap up",
	}[a.Notice.Mode]
}

// toolsPhrase explains an arm that is named after its tool_output, with which a command's revision starts.
func toolsPhrase(a *analysis.Arm) string {
	phrase, known := map[string]string{"raw": "raw output", "digest": "a summary of each tool's output"}[a.Name]
	if known && slices.ContainsFunc(a.Settings.Tools, func(t runner.Tool) bool { return strings.HasPrefix(t.Revision, a.Name+"-") }) {
		return phrase
	}
	return namedOr(a, "tools", len(a.Settings.Tools) > 0)
}

// inFull spells out an arm that is named after its settings: "the rules prompt at high effort" for rules/high.
// Any other arm has its usual phrase, with its name whole.
func inFull(arms []*analysis.Arm, a *analysis.Arm) string {
	usual, found := spelled(phrases(arms)[a], a), differences(arms)
	if len(found) < 2 {
		return usual
	}
	rest, ok := "/"+a.Name+"/", true
	cut := func(part string) {
		before, after, has := strings.Cut(rest, "/"+part+"/")
		rest, ok = before+"/"+after, ok && has
	}
	var model, prompt, effort string
	for _, d := range found { // the prompt comes last, so its name is what the others leave
		switch d.word {
		case "model":
			cut(a.Model)
			model = whole(a.Model)
		case "effort":
			cut(a.Effort)
			effort = either(strings.HasSuffix(effortPhrase(a), "effort"), " at ", " with ") + effortPhrase(a)
		case "prompt":
			left := strings.Trim(rest, "/")
			prompt, rest, ok = named(&analysis.Arm{Name: left}, "prompt"), "/", ok && left != "" && name(left) == left
		default:
			ok = false
		}
	}
	switch {
	case !ok || rest != "/":
		return usual
	case model != "" && prompt != "":
		return prompt + " on " + model + effort
	}
	return model + prompt + effort
}

// lower continues a sentence with words of our own.
func lower(s string) string { return strings.ToLower(s[:1]) + s[1:] }
