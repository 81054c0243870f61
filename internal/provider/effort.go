package provider

import (
	"fmt"
	"slices"
	"strings"
)

var levels = []string{"none", "minimal", "low", "medium", "high", "xhigh", "max"}

// Levels returns the efforts that providers share, from lowest to highest.
func Levels() []string { return slices.Clone(levels) }

// minBudget is the smallest thinking budget that Anthropic takes.
const minBudget = 1024

// A thinkingSwitch says how an effort goes on the wire, as JSON objects to
// merge into the body.
type thinkingSwitch struct {
	models []string // parts of the names that it applies to; none is every model

	off   string // for none; "" sends none as a level
	on    string // for every other effort
	level string // carries the effort as $effort; "" where there is only on and off

	noHigh  bool     // the model has no level "high", which then means on
	budget  bool     // the level is a number of tokens, in thinking.budget_tokens
	floor   string   // an effort that is a thinking type of its own
	honours []string // where set, the server ignores other levels without a word

	unproven bool // the server may ignore the level, which then is high
}

func (d Dialect) switchFor(model, api string) thinkingSwitch {
	name := strings.ToLower(model)
	s := thinkingSwitch{level: effortLevel}
	if api == Chat || d.switchAnyAPI {
		for _, candidate := range d.switches {
			if len(candidate.models) == 0 || containsAny(name, candidate.models...) {
				s = candidate
				break
			}
		}
	}
	if api == Responses && s.level == effortLevel {
		s.level = `{"reasoning":{"effort":$effort}}`
	}
	return s
}

// render returns the body fields for an effort, and its thinking budget if it
// has one. An effort that the server will see is the server's to judge. One
// that it will not see is checked here, or "off" would turn thinking on.
func (s thinkingSwitch) render(effort string) (fields object, budget int, err error) {
	switch {
	case effort == "":
		return nil, 0, nil
	case effort == "none" && s.off != "":
		return parseObject(s.off), 0, nil
	case effort == s.floor:
		return parseObject(`{"thinking":{"type":` + quote(effort) + `}}`), 0, nil
	case s.level == "" && !slices.Contains(levels, effort):
		return nil, 0, fmt.Errorf("unknown effort %q\nhint: for this model, none turns thinking off and high turns it on", effort)
	}
	fields = parseObject(s.on)
	if s.level != "" && (effort != "high" || !s.noHigh) {
		fields = append(fields, parseObject(strings.ReplaceAll(s.level, "$effort", quote(effort)))...)
	}
	if s.budget {
		budget = [...]int{0, minBudget, 2048, 8192, 16384, 24576, 30720}[slices.Index(levels, effort)]
	}
	return fields, budget, nil
}

// caveat says how an effort will not be taken at its word, or is "".
func (s thinkingSwitch) caveat(model, effort string) string {
	switch {
	case effort == "":
	case s.honours != nil && !slices.Contains(s.honours, effort):
		return fmt.Sprintf("%s is documented to ignore the effort %q; it takes %s", model, effort, strings.Join(s.honours, ", "))
	case s.unproven && effort != "none" && effort != "high" && effort != s.floor:
		return fmt.Sprintf("the OpenAI-compatible API of %s may ignore the effort %q; check that the arms differ in output tokens", model, effort)
	case s.level == "" && !s.budget && effort != "none" && effort != "high":
		return fmt.Sprintf("thinking is only on or off for %s here, so the effort %q means on, like high", model, effort)
	}
	return ""
}

func containsAny(s string, parts ...string) bool {
	return slices.ContainsFunc(parts, func(part string) bool { return strings.Contains(s, part) })
}
