package main

import (
	"fmt"
	"strings"
	"testing"
)

// A defaultCommand is what `worthit run --model NAME` sends.
type defaultCommand struct {
	url, baseline string
	off, on       string // the fields of the two arms, after the model
}

// sentWith checks the command's dry run, with any further flags.
func (c defaultCommand) sentWith(t *testing.T, model string, flags ...string) {
	t.Helper()
	r := newSandbox(t).worthit(append([]string{"run", "--dry-run", "--format", "json", "--model", model}, flags...)...).exits(0).
		has("arms.#.url", fmt.Sprintf("[%q,%[1]q]", c.url)).has("arms.0.name", c.baseline).
		has("arms.#.settings", fmt.Sprintf(`[{"model":%q,%s},{"model":%[1]q,%[3]s}]`, model, c.off, c.on))
	if warned := strings.Contains(r.stderr, `not "off"`); warned != (c.baseline != "none") {
		t.Errorf("the baseline is %s: %v", c.baseline, r)
	}
}

const (
	openAIURL    = "https://api.openai.com/v1/chat/completions"
	responsesURL = "https://api.openai.com/v1/responses"
	geminiURL    = "https://generativelanguage.googleapis.com/v1beta/openai/chat/completions"
	xaiURL       = "https://api.x.ai/v1/chat/completions"
	moonshotURL  = "https://api.moonshot.ai/v1/chat/completions"
	dashscopeURL = "https://dashscope-intl.aliyuncs.com/compatible-mode/v1/chat/completions"

	thinkingDisabled = `"thinking":{"type":"disabled"}`
	claudeAtHigh     = `,"output_config":{"effort":"high"}`
	claudeAdaptive   = `"thinking":{"type":"adaptive"}`
)

func byLevel(url, lowest, more string) defaultCommand {
	return defaultCommand{url, lowest, `"reasoning_effort":"` + lowest + `"` + more, `"reasoning_effort":"high"` + more}
}

func byMessages(baseline, off, on string) defaultCommand {
	const longCall = `,"max_tokens":32000,"stream":true`
	return defaultCommand{"https://api.anthropic.com/v1/messages", baseline, off + longCall, on + longCall}
}

var claudeAlways = byMessages("low", claudeAdaptive+`,"output_config":{"effort":"low"}`, claudeAdaptive+claudeAtHigh)

// popularModels are our pick of each vendor's current line, since no count of use was at hand. None was
// called. Each was checked against these pages in December 2026, as stored copies and often only in part:
//
//   - gpt-6.2-astra, gpt-6.2-sol, gpt-6.1-terra: OpenAI's list of models.
//   - gpt-5.6-luna: OpenAI's page for the model.
//   - gpt-6-luna: LiteLLM's and Oxen's documentation, and not OpenAI's.
//   - claude-fable-5-2, claude-opus-5-5, claude-haiku-5-5: Anthropic's "Thinking configuration".
//   - claude-sonnet-5-5: Anthropic's "What's new in Claude Sonnet 5.5".
//   - claude-sonnet-5, claude-haiku-4-5: Anthropic's "Troubleshooting thinking", and others' copies of its
//     table of models.
//   - gemini-3.5-flash-lite: Google Cloud's page for the model, and a copy of Google's "OpenAI compatibility".
//   - gemini-3.8-flash: that copy for the field. Its levels are from third parties, such as llm-gemini.
//   - gemini-4-argon: others' quotations from Google's page, and not the page itself.
//   - grok-4.3: xAI's "Reasoning".
//   - grok-4.7: the catalogue behind our price table, and not xAI's page.
//   - deepseek-flash: DeepSeek's "Thinking Mode".
//   - kimi-k3: the synaps-engine crate, which cites Moonshot's page, and not the page itself.
//   - qwen3.8-max: Alibaba's "Deep thinking".
//   - openai/gpt-oss-120b: Groq's "Reasoning", partly in others' copies.
var popularModels = map[string]defaultCommand{
	"gpt-6.2-astra": byLevel(openAIURL, "low", ""),
	"gpt-6.2-sol":   byLevel(openAIURL, "low", ""),
	"gpt-6.1-terra": byLevel(openAIURL, "none", ""),
	"gpt-6-luna":    byLevel(openAIURL, "none", ""),
	"gpt-5.6-luna":  byLevel(openAIURL, "none", ""),

	"claude-fable-5-2":  claudeAlways,
	"claude-opus-5-5":   claudeAlways,
	"claude-sonnet-5-5": byMessages("none", `"thinking":{"type":"between_tools"}`+claudeAtHigh, claudeAdaptive+claudeAtHigh),
	"claude-sonnet-5":   byMessages("none", thinkingDisabled+claudeAtHigh, claudeAdaptive+claudeAtHigh),
	"claude-haiku-5-5":  byMessages("none", thinkingDisabled+claudeAtHigh, claudeAdaptive+claudeAtHigh),
	"claude-haiku-4-5":  byMessages("none", thinkingDisabled, `"thinking":{"type":"enabled","budget_tokens":16384}`),

	"gemini-4-argon":        byLevel(geminiURL, "low", ""),
	"gemini-3.8-flash":      byLevel(geminiURL, "low", ""),
	"gemini-3.5-flash-lite": byLevel(geminiURL, "minimal", ""),

	"grok-4.7": byLevel(xaiURL, "low", ""),
	"grok-4.3": byLevel(xaiURL, "none", ""),

	"deepseek-flash": {
		"https://api.deepseek.com/chat/completions", "none",
		thinkingDisabled + `,"max_tokens":65536`, `"thinking":{"type":"enabled"},"reasoning_effort":"high","max_tokens":65536`,
	},
	"kimi-k3":     byLevel(moonshotURL, "low", ""),
	"qwen3.8-max": {dashscopeURL, "none", `"enable_thinking":false`, `"enable_thinking":true`},

	// Groq's default cap is 1,024 tokens, which its own page calls too low for reasoning.
	"openai/gpt-oss-120b": byLevel("https://api.groq.com/openai/v1/chat/completions", "low", `,"max_completion_tokens":6000`),
}

func TestTheDefaultCommandForPopularModels(t *testing.T) {
	t.Parallel()
	for model, want := range popularModels {
		want.sentWith(t, model)
	}
}

func byResponses(baseline, other string) defaultCommand {
	return defaultCommand{responsesURL, baseline, `"store":false,"reasoning":{"effort":"` + baseline + `"}`, `"store":false,"reasoning":{"effort":"` + other + `"}`}
}

func TestAFamilyThatAlwaysThinksIsNeverSentNone(t *testing.T) {
	t.Parallel()
	for model, want := range map[string]defaultCommand{
		"gemini-3.5-flash":    byLevel(geminiURL, "minimal", ""),
		"gemini-3.7-flash":    byLevel(geminiURL, "low", ""),
		"gemini-flash-latest": byLevel(geminiURL, "low", ""),
		"gemini-9-new":        byLevel(geminiURL, "low", ""),
		"claude-fable-5":      claudeAlways,
		"gpt-5.4-pro":         byResponses("medium", "high"),
		"gpt-5.5-pro":         byResponses("medium", "high"),
	} {
		want.sentWith(t, model)
	}
	newSandbox(t).worthit("run", "--dry-run", "--model", "gpt-5-pro").exits(2).says("there is no baseline", "--efforts high")
}

func TestTheEffortMaxTakesEveryArmToResponses(t *testing.T) {
	t.Parallel()
	byResponses("none", "max").sentWith(t, "gpt-6-luna", "--efforts", "none,max")
}

func TestOpenQwenIsStreamedOnDashScope(t *testing.T) {
	t.Parallel()
	const stream = `"stream_options":{"include_usage":true},"stream":true,`
	for _, model := range []string{"qwen3-32b", "qwen3-235b-a22b", "qwen3-0.6b"} {
		defaultCommand{dashscopeURL, "none", stream + `"enable_thinking":false`, stream + `"enable_thinking":true`}.sentWith(t, model)
	}
}

func TestGroqsCapGivesWayToTheUsers(t *testing.T) {
	t.Parallel()
	const groq = "https://api.groq.com/openai/v1/chat/completions"
	byLevel(groq, "low", `,"max_completion_tokens":30000`).sentWith(t, "openai/gpt-oss-120b", "--extra", `{"max_completion_tokens":30000}`)
	byLevel(groq, "low", `,"max_completion_tokens":2000`).sentWith(t, "openai/gpt-oss-120b", "--ceiling", "2000")
}

func TestAModelWithNoLevelsHasNoBaseline(t *testing.T) {
	t.Parallel()
	s := newSandbox(t)
	for _, model := range []string{"kimi-k2.7-code", "moonshotai/kimi-k2.7-code", "grok-4.20-reasoning", "grok-4.20-0309-reasoning"} {
		s.worthit("run", "--dry-run", "--model", model).exits(2).says("there is no baseline", "--efforts unset")
		s.worthit("run", "--dry-run", "--model", model, "--efforts", "unset").exits(0)
	}
	s.worthit("run", "--dry-run", "--model", "grok-4.20-non-reasoning").exits(0)
}

func TestQwenOnGroqThinksAtTheLevelThatItTakes(t *testing.T) {
	t.Parallel()
	const groq, capped = "https://api.groq.com/openai/v1/chat/completions", `,"max_completion_tokens":6000`
	onOrOff := defaultCommand{groq, "none", `"reasoning_effort":"none"` + capped, `"reasoning_effort":"default"` + capped}
	onOrOff.sentWith(t, "qwen/qwen3.6-27b", "--provider", "groq")
	onOrOff.sentWith(t, "qwen/qwen3.6-27b", "--provider", "groq", "--efforts", "none,default")
	byLevel(groq, "none", capped).sentWith(t, "qwen/qwen3.8-27b")
}
