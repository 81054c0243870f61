package provider

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"worthit/prices"
)

// vendorOf returns the provider that goes by this name for a model.
func vendorOf(model string) (Dialect, bool) {
	name := strings.ToLower(model)
	// Open weights and Ollama's tags, as in qwen3:8b, name no vendor's API.
	if strings.HasPrefix(name, "gpt-oss") || strings.Contains(name, ":") && !containsAny(name, "/", "ft:") {
		return Dialect{}, false
	}
	for _, d := range dialects {
		if slices.ContainsFunc(d.families, func(family string) bool {
			return strings.HasPrefix(name, family) && strings.Contains(name, "/") == strings.Contains(family, "/")
		}) {
			return d, true
		}
	}
	switch {
	case name == "deepseek":
		return dialect("aibuilder"), true
	case strings.Contains(name, "/") && name == model: // capitals mark a repository's name, as vLLM serves it
		return dialect("openrouter"), true
	}
	return Dialect{}, false
}

// ChooseAPI returns the API for all the arms on one model: the provider's own
// where it has one, and Responses where OpenAI serves the model, the effort, or
// tools together with reasoning, only there. It goes by the model's name, so an
// Azure deployment that is named otherwise may need --api.
func ChooseAPI(provider, model string, efforts []string, tools bool) string {
	if d := dialect(provider); !d.quirks.OpenAIModels {
		return cmp.Or(d.nativeAPI, d.usualAPI())
	}
	name := strings.ToLower(model)
	if vendor, _ := vendorOf(name); vendor.Name == "openai" && containsAny(name+"-", "-pro-", "codex") || slices.Contains(efforts, "max") {
		return Responses
	}
	var major, minor int
	_, _ = fmt.Sscanf(name, "gpt-%d.%d", &major, &minor) // what is missing stays 0
	thinks := len(efforts) == 0 || slices.ContainsFunc(efforts, func(effort string) bool { return effort != "none" })
	if tools && thinks && (major == 5 && minor >= 4 || major > 5 && major != 35) { // Azure writes 3.5 as 35
		return Responses
	}
	return Chat
}

// A retirement says what became of a model that its vendor has withdrawn.
type retirement struct {
	model     string
	successor string // a current model that takes none
	servedAs  string // the model that now answers to the name
	date      string // where the price table has no row to give it
}

var retirements = []retirement{
	{model: "gpt-5", successor: "gpt-6-sol"},
	{model: "gpt-5-mini", successor: "gpt-5.4-mini"},
	{model: "gpt-5-nano", successor: "gpt-5.4-nano"},
	{model: "o3", successor: "gpt-6-sol"},
	{model: "grok-4-fast", successor: "grok-4.3", servedAs: "grok-4.3"},
	{model: "gemini-2.5-flash", successor: "gemini-2.5-flash-lite", servedAs: "gemini-3.5-flash-lite"},
	{model: "gemini-2.5-pro", successor: "gemini-2.5-flash-lite", servedAs: "gemini-3.8-flash"},
	{model: "deepseek-chat", successor: "deepseek-flash", date: "2026-07-24"},
	{model: "deepseek-reasoner", successor: "deepseek-flash", date: "2026-07-24"},
}

// listed returns what our tables hold on a model, under any of its names.
// vendorPrefix is what OpenRouter writes before the name.
func listed(model string) (rate prices.Rate, retired retirement, vendorPrefix string) {
	cut := strings.LastIndex(model, "/") + 1
	rate, _ = prices.Embedded().Lookup(model)
	name := cmp.Or(rate.Model, model[cut:])
	if i := slices.IndexFunc(retirements, func(r retirement) bool { return r.model == name }); i >= 0 {
		retired = retirements[i]
	}
	return rate, retired, model[:cut]
}

// alwaysThinking lists the families that cannot stop thinking, with the levels
// that all their members take. It covers the names that the price table lacks.
var alwaysThinking = []struct{ models, efforts string }{
	{`^gpt-5-pro`, "high"},
	{`^gpt-[\d.]+(-\w+)?-pro\b`, "medium high xhigh"},
	{`^gemini-3(\.[0-6])?-flash|^gemini-(3[.\d]*-flash-lite|flash-lite-latest)`, "minimal low medium high"},
	{`^gemini-([3-9]|\w+-latest)|^o[134]\b|^gpt-oss|^grok-(4\.[5-9]\b|[5-9])`, "low medium high"},
	{`^claude-(fable|mythos)|^gpt-[\d.]+-(astra|cyber)|^gpt-6\.\d+-sol`, "low medium high xhigh max"},
	{`^kimi-k[3-9]`, "low high max"},
	{`^kimi-k2(\.7-code|-thinking)|^grok-4\.20(-beta|-latest|-\d+)*-reasoning`, "always_on"},
}

// Efforts returns those that the model is known to take at this provider, from
// the lowest. It is nil for an unknown model, and empty for one that always thinks.
func Efforts(provider, model string) []string {
	d := dialect(provider)
	rate, retired, prefix := listed(model)
	if retired.servedAs != "" {
		rate, _, _ = listed(retired.servedAs)
	}
	known := rate.Efforts
	for _, family := range alwaysThinking {
		if len(known) == 0 && matches(family.models, model[len(prefix):]) {
			known = strings.Fields(family.efforts)
		}
	}
	if len(known) == 0 {
		return nil
	}
	toggles := slices.Contains(known, "toggle")
	stops := toggles || slices.Contains(known, betweenTools) && d.switchFor(model, d.usualAPI()).claude
	return slices.DeleteFunc(Levels(), func(level string) bool {
		return !slices.Contains(known, level) && (level != "none" || !stops) && (level != "high" || !toggles)
	})
}

// LowestEffort returns "none", unless our tables know that the model cannot
// stop thinking at this provider. Then it returns the lowest effort that the
// model takes, or "" for one that always thinks and has no levels.
func LowestEffort(provider, model string) string {
	d := dialect(provider)
	rate, _, _ := listed(model)
	switch efforts := Efforts(provider, model); {
	case efforts == nil || d.Local || d.Name == "generic" || slices.Contains(d.takesNone, rate.Model):
		return "none"
	case len(efforts) == 0:
		return ""
	default:
		return efforts[0]
	}
}

// Successor returns the date on which a model was retired, and a current one
// at the same provider that takes the effort none. Both are "" for a model
// that we do not list as retired, and the second if we know of no such model.
func Successor(provider, model string) (retiredOn, successor string) {
	d := dialect(provider)
	rate, retired, prefix := listed(model)
	retiredOn = cmp.Or(rate.Retired, retired.date)
	switch {
	case retiredOn == "" || d.Local:
		return "", ""
	case d.DefaultModel == model || retired.successor == "":
		return retiredOn, ""
	}
	return retiredOn, cmp.Or(d.DefaultModel, prefix+retired.successor)
}
