package wire

import (
	"math"

	"github.com/tidwall/gjson"

	"worthit/internal/model"
	"worthit/prices"
)

// A count is a number of tokens as a server reported it.
type count struct {
	n     int
	given bool
}

// report is a usage object of any API, in any dialect.
type report struct {
	input, output, total, reasoning count
	cached, cacheWrite              count
	invalid                         bool

	cost, ticks, upstream gjson.Result
	ownKey                bool
}

func (r *report) count(c *count, value gjson.Result) {
	switch {
	case value.Type == gjson.Null:
	case value.Type != gjson.Number || value.Num < 0 || value.Num > 1e9 || value.Num != math.Trunc(value.Num):
		r.invalid = true
	default:
		// Gateways send a count under several names, the unused ones as 0.
		*c = count{max(c.n, int(value.Num)), true}
	}
}

func (r *report) read(name string, value gjson.Result) {
	switch name {
	case "prompt_tokens", "input_tokens":
		r.count(&r.input, value)
	case "completion_tokens", "output_tokens":
		r.count(&r.output, value)
	case "total_tokens":
		r.count(&r.total, value)
	case "prompt_tokens_details", "input_tokens_details", "completion_tokens_details", "output_tokens_details":
		EachMember(value, r.readDetail)
	case "cost":
		r.cost = value
	case "cost_in_usd_ticks":
		r.ticks = value
	case "is_byok":
		r.ownKey = value.Bool()
	case "cost_details":
		r.upstream = value.Get("upstream_inference_cost")
	default:
		r.readDetail(name, value)
	}
}

func (r *report) readDetail(name string, value gjson.Result) {
	switch name {
	case "reasoning_tokens", "thinking_tokens":
		r.count(&r.reasoning, value)
	case "cached_tokens", "prompt_cache_hit_tokens", "cache_read_input_tokens":
		r.count(&r.cached, value)
	case "cache_write_tokens", "cache_creation_input_tokens":
		r.count(&r.cacheWrite, value)
	}
}

// Account sets the usage and the cost of a reply whose content has been read.
func (q Quirks) Account(reply *model.Reply, usage gjson.Result) {
	var r report
	EachMember(usage, r.read)
	wrote := reply.Text != "" || reply.Reasoning != "" || len(reply.ToolCalls) > 0
	reply.Usage = r.usage(q.ReasoningApart, wrote)

	cost, given := r.cost.Num, r.cost.Type == gjson.Number
	if r.ticks.Type == gjson.Number {
		cost, given = r.ticks.Num/1e10, true
	}
	if r.ownKey { // OpenRouter's cost is then its fee alone
		cost += r.upstream.Num
	}
	if given && cost < 1e6 && (cost > 0 || cost == 0 && q.FreeModels) {
		reply.CostUSD = new(cost)
	}
}

// usage returns the billable tokens, or nil if the report cannot be true.
func (r *report) usage(reasoningApart, wrote bool) *prices.Usage {
	if r.invalid || !r.input.given || !r.output.given && !r.total.given {
		return nil
	}
	// xAI and Gemini bill reasoning that only the total shows.
	output := max(r.output.n, r.total.n-r.input.n)
	if r.reasoning.n > output || reasoningApart && r.total.n == 0 {
		output = r.output.n + r.reasoning.n
	}
	if output == 0 && (wrote || r.input.n == 0) {
		return nil
	}
	u := &prices.Usage{Input: r.input.n, Output: output}
	u.Cached = min(r.cached.n, u.Input)
	u.CacheWrite = min(r.cacheWrite.n, u.Input-u.Cached)
	switch hidden := output - r.output.n; {
	case r.reasoning.n == 0 && hidden > 0 && (r.output.n > 0 || !wrote):
		u.Reasoning = new(hidden)
	case r.reasoning.given:
		u.Reasoning = new(r.reasoning.n)
	}
	return u
}
