// Package prices turns token counts into dollars.
//
// A [Table] maps model names to a [Rate]. [Embedded] is the dated table that ships with the program, and [Load]
// reads a user's own. A model that a table does not list has no rate: it is never free, and never priced as a model
// with a similar name.
package prices

import (
	"cmp"
	"slices"
	"strings"
)

// Usage counts the tokens of one request.
type Usage struct {
	// Input counts the whole prompt, Cached and CacheWrite included.
	Input      int `json:"input"`
	Cached     int `json:"cached"`
	CacheWrite int `json:"cache_write"`
	// CacheWriteHour is the part of CacheWrite that is kept for an hour, at a higher rate.
	CacheWriteHour int `json:"cache_write_1h,omitzero"`
	// Output counts all that the model wrote, Reasoning included.
	Output int `json:"output"`
	// Reasoning is nil when the provider gave no count.
	Reasoning *int `json:"reasoning"`
	// ServiceTier is the tier that served the request, as the response names it, or "" if it names none. If a
	// request asks for a tier such as flex and its response names none, it is "unconfirmed_flex".
	ServiceTier string `json:"service_tier,omitempty"`
}

// A Rate is what one model costs, in USD per million tokens.
type Rate struct {
	Provider    string  `json:"provider,omitempty"`
	Model       string  `json:"model"`
	Input       float64 `json:"input"`
	CachedInput float64 `json:"cached_input"`
	// CacheWrite is zero where writing to the prompt cache costs the same as other input.
	CacheWrite float64 `json:"cache_write,omitzero"`
	// CacheWriteHour is for writes that are kept for an hour. Zero stands for twice Input, which Anthropic charges.
	CacheWriteHour float64 `json:"cache_write_1h,omitzero"`
	Output         float64 `json:"output"`
	// Reasoning is zero where reasoning costs the same as other output, as it nearly always does.
	Reasoning float64 `json:"reasoning_output,omitzero"`
	// LongContext holds the rates for long prompts, by rising threshold.
	LongContext []Tier `json:"long_context,omitempty"`

	// ServiceTier is "" in a model's standard rate, whose ServiceTiers holds its rates at the others, such as flex.
	ServiceTier  string `json:"service_tier,omitempty"`
	ServiceTiers []Rate `json:"service_tiers,omitempty"`

	// Efforts lists the reasoning efforts that the model takes, lowest first; it is empty when they are unknown.
	// Three entries are not efforts: "toggle" (a field of its own turns thinking on and off), "between_tools" (the
	// least thinking that the model allows) and "always_on".
	Efforts []string `json:"efforts,omitempty"`
	// Retired is the day on which the vendor withdrew the model, or "" while it is served.
	Retired string `json:"retired,omitempty"`
	// Source says where the figures come from, and Date when they were published there.
	Source string `json:"source,omitempty"`
	Date   string `json:"date,omitempty"`
	// Note holds what else a buyer should know, such as an announced change.
	Note string `json:"note,omitempty"`
}

// A Tier reprices a whole request whose prompt has more than Above tokens. Its other fields are those of [Rate].
type Tier struct {
	Above       int     `json:"above"`
	Input       float64 `json:"input"`
	CachedInput float64 `json:"cached_input"`
	CacheWrite  float64 `json:"cache_write,omitzero"`
	Output      float64 `json:"output"`
	Reasoning   float64 `json:"reasoning_output,omitzero"`

	CacheWriteHour float64 `json:"cache_write_1h,omitzero"`
}

// UnconfirmedPrefix starts the name of a tier that a request asked for, when its response names none. The server may have
// honoured the request or ignored it.
const UnconfirmedPrefix = "unconfirmed_"

// IsStandardTier reports whether a service tier is the standard one, under any provider's name for it, or "".
func IsStandardTier(serviceTier string) bool {
	return slices.Contains([]string{"", "default", "standard", "standard_only", "auto", "on_demand"}, strings.ToLower(serviceTier))
}

// At returns the model's rate at a service tier, given the one that [Table.Lookup] found. A tier that it does not list has no rate.
func (r Rate) At(serviceTier string) (Rate, bool) {
	if strings.EqualFold(serviceTier, r.ServiceTier) || IsStandardTier(serviceTier) && r.ServiceTier == "" {
		return r, true
	}
	i := slices.IndexFunc(r.ServiceTiers, func(at Rate) bool { return strings.EqualFold(at.ServiceTier, serviceTier) })
	switch {
	case i >= 0:
		return r.ServiceTiers[i], true
	case strings.EqualFold(serviceTier, "fast"): // OpenAI's other name for it
		return r.At("priority")
	}
	return Rate{}, false
}

// Cost returns the price of one request in USD. Do not pass it a sum of requests: the prompt's length picks the tier.
// Each token is billed once, and counts that contradict each other are clamped to their totals.
// It does not look at u.ServiceTier: choose the rate with [Rate.At] first.
func (r Rate) Cost(u Usage) float64 {
	tier := r.baseTier()
	for _, long := range r.LongContext {
		if u.Input > long.Above {
			tier = long
		}
	}

	input, output := max(u.Input, 0), max(u.Output, 0)
	cached := min(max(u.Cached, 0), input)
	written := min(max(u.CacheWrite, 0), input-cached)
	hour := min(max(u.CacheWriteHour, 0), written)
	var brief, reasoning int
	if tier.CacheWrite > 0 {
		brief = written - hour
	}
	if tier.Reasoning > 0 && u.Reasoning != nil {
		reasoning = min(max(*u.Reasoning, 0), output)
	}
	return (float64(input-cached-brief-hour)*tier.Input +
		float64(cached)*tier.CachedInput +
		float64(brief)*tier.CacheWrite +
		float64(hour)*cmp.Or(tier.CacheWriteHour, 2*tier.Input) +
		float64(output-reasoning)*tier.Output +
		float64(reasoning)*tier.Reasoning) / perMillion
}

const perMillion = 1e6

func (r Rate) baseTier() Tier {
	return Tier{Input: r.Input, CachedInput: r.CachedInput, CacheWrite: r.CacheWrite, CacheWriteHour: r.CacheWriteHour, Output: r.Output, Reasoning: r.Reasoning}
}

func (r *Rate) setBaseTier(t Tier) {
	r.Input, r.CachedInput, r.CacheWrite, r.Output, r.Reasoning = t.Input, t.CachedInput, t.CacheWrite, t.Output, t.Reasoning
	r.CacheWriteHour = t.CacheWriteHour
}
