package ledger

import (
	"fmt"
	"math"
	"slices"
	"time"

	"github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"

	"worthit/internal/plain"
)

// Differences lists what keeps two ledgers' attempts from being of one
// experiment. Pace, spend and addresses are free to differ.
func Differences(old, now *Settings) []string {
	var list []string
	differ := func(what, was, is string) {
		if was != is {
			list = append(list, fmt.Sprintf("%s was %s, and is now %s", what, plain.Clip(was, 200), plain.Clip(is, 200)))
		}
	}
	if old.Digest != now.Digest {
		list = append(list, fmt.Sprintf("the tasks differ (%d from %s, and now %d from %s)", old.Tasks, old.Source, now.Tasks, now.Source))
	}
	if was, is := old.ArmNames(), now.ArmNames(); !slices.Equal(was, is) {
		return append(list, fmt.Sprintf("the arms were %s, and are now %s", plain.List(was), plain.List(is)))
	}
	for i, a := range old.Arms {
		b, of := now.Arms[i], " of arm "+a.Name
		differ("the model"+of, show(a.Model), show(b.Model))
		differ("the provider"+of, show(a.Provider), show(b.Provider))
		differ("the API"+of, show(a.API), show(b.API))
		differ("the effort"+of, show(a.Effort), show(b.Effort))
		differ("the temperature"+of, show(a.Temperature), show(b.Temperature))
		differ("the notice"+of, show(a.Notice), show(b.Notice))
		differ("the token cap"+of, limit(a.MaxTokens), limit(b.MaxTokens))
		differ("extra"+of, show(a.Extra), show(b.Extra))
		differ("--system"+of, show(a.System), show(b.System))
		if show(a.Tools) != show(b.Tools) {
			list = append(list, "the tools"+of+" differ")
		}
	}
	differ("--prefix", show(old.Prefix), show(now.Prefix))
	differ("--strict-prefix", show(old.StrictPrefix), show(now.StrictPrefix))
	if (old.GraderCmd == "") != (now.GraderCmd == "") {
		differ("--grader-cmd", show(old.GraderCmd), show(now.GraderCmd))
	}
	differ("--ceiling", limit(old.Ceiling), limit(now.Ceiling))
	differ("--meter total", show(old.MeterInput), show(now.MeterInput))
	differ("--reserve", limit(old.Reserve), limit(now.Reserve))
	differ("--max-turns", show(old.MaxTurns), show(now.MaxTurns))
	differ("--timeout", duration(old.TimeoutMS), duration(now.TimeoutMS))
	differ("--stop-early", show(old.StopEarly), show(now.StopEarly))
	if len(list) == 0 { // else it is an echo of one of those
		for i, a := range old.Arms {
			differ("the system prompt of arm "+a.Name, show(a.Prompt), show(now.Arms[i].Prompt))
		}
	}
	return list
}

// limit shows a number of tokens for which zero means none.
func limit(tokens int) string {
	if tokens == 0 {
		return "unset"
	}
	return show(tokens)
}

// duration is exact, and as the flag takes it.
func duration(ms float64) string { return time.Duration(math.Round(ms * 1e6)).String() }

// show is a setting in its ledger form, so that two compare as they are stored.
func show[T any](setting T) string {
	text, err := json.Marshal(setting, json.Deterministic(true), jsontext.AllowInvalidUTF8(true))
	if err != nil {
		return fmt.Sprint(setting)
	}
	if slices.Contains([]string{`""`, "null", "{}", "[]", "false"}, string(text)) {
		return "unset"
	}
	return string(text)
}
