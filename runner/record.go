package runner

import (
	"cmp"
	"time"

	"worthit/internal/meter"
	"worthit/prices"
)

// A Key names an attempt: one task in one arm, once.
type Key struct {
	Task   string `json:"task"`
	Repeat int    `json:"repeat"` // from 1
	Arm    string `json:"arm"`
	Block  int    `json:"block"` // the place of this task and repeat in the schedule, from 0
}

// An Outcome is how an attempt ended.
type Outcome string

// Correct and Wrong are submissions. Ungraded is no result yet. All the others
// are non-submitters, and count as failures.
const (
	Correct   Outcome = "correct"
	Wrong     Outcome = "wrong"
	NoAnswer  Outcome = "no_answer"  // the reply offers no answer
	CutOff    Outcome = "cut_off"    // by the ceiling or the provider; never graded
	Refused   Outcome = "refused"    // by the model or a content filter
	TurnLimit Outcome = "turn_limit" // still calling tools at the last turn
	Timeout   Outcome = "timeout"
	Error     Outcome = "error"    // retries used up, or a fault of this attempt alone
	Ungraded  Outcome = "ungraded" // the grader failed
)

// An Attempt is the whole record of one task in one arm, once.
type Attempt struct {
	Key
	Outcome       Outcome `json:"outcome"`
	Extracted     string  `json:"extracted,omitempty"`
	Reason        string  `json:"reason,omitempty"`
	PrefixMissing bool    `json:"prefix_missing,omitzero"`

	Score  *float64        `json:"score,omitzero"`   // from 0 to 1; nil if the grader gave none
	Label  string          `json:"label,omitempty"`  // the one of Plan.Labels that the reply gave
	Fields map[string]bool `json:"fields,omitempty"` // whether each field of a JSON truth is right; none is for a non-submitter

	// BadScore says that the grader gave a score that is no number from 0 to 1. Its
	// verdict stands, since a grader may have printed such a key before scores were read.
	BadScore bool `json:"bad_score,omitzero"`

	// ModelFault says that an Error is the model's own doing, such as a tool call
	// that cannot be parsed. Like a wrong answer it is final. Any other Error is
	// the plumbing's, says nothing of the model, and is worth another try.
	ModelFault bool `json:"model_fault,omitzero"`

	// Redacted says that a secret was taken out of the answer or the truth after
	// grading, so that the stored text cannot be graded again.
	Redacted bool `json:"redacted,omitzero"`

	Checked  bool `json:"checked,omitzero"`  // the verdict is that of Plan.Check
	Bypassed bool `json:"bypassed,omitzero"` // the agent never asked the arm's model through the proxy

	// LatencyMS covers answered requests and tools, or an agent's run, never queueing, failed
	// tries or backoff. After a timeout it is the limit.
	LatencyMS    float64 `json:"latency_ms"`
	FirstTokenMS float64 `json:"first_token_ms,omitzero"` // to the first visible token; streams only

	Thought bool `json:"thought,omitzero"`  // some reply showed reasoning
	Spent   int  `json:"spent,omitzero"`    // tokens, as the ceiling counts them
	AtLimit bool `json:"at_limit,omitzero"` // cut off by the ceiling, and not by the provider

	// CrossedAt is Spent at the first tool turn that left no more than
	// Plan.Reserve, in any arm, or 0. Nudged says whether the model was told.
	CrossedAt int  `json:"crossed_at,omitzero"`
	Nudged    bool `json:"nudged,omitzero"`

	Reused *Origin `json:"reused,omitempty"` // set if an earlier run made the attempt, and paid for it

	Requests  []Request   `json:"requests"` // every try, in order
	Rounds    []ToolRound `json:"rounds,omitempty"`
	Reasoning string      `json:"reasoning,omitempty"` // of the last reply, where the server shows it
	Reply     string      `json:"reply"`               // the last reply, in full
}

// An Origin says where an attempt was first made. It stays the same however often the attempt is reused.
type Origin struct {
	Started time.Time `json:"started"` // when that run began
	Run     uint32    `json:"run"`     // a hash that tells that run from others, and is never 0
	Attempt uint32    `json:"attempt"` // a hash of the attempt's key there
}

// A ToolRound is a reply that called tools, with what went back. In a task of
// the call grader nothing does, and the one round holds the calls of the reply.
type ToolRound struct {
	Text   string     `json:"text,omitempty"`
	Calls  []ToolCall `json:"calls"`
	Notice string     `json:"notice,omitempty"` // appended to the last result
}

// A ToolCall is one use of a tool.
type ToolCall struct {
	Name      string `json:"name"`
	Arguments string `json:"arguments"`
	Result    string `json:"result"`
}

// AgentMessage is the Name of a [ToolCall] that stands for a message of an agent's own to the model, which is its Result.
const AgentMessage = "(message)"

// A Status is what became of a request.
type Status string

// A failed request is Rejected when it cannot have been billed, and else Lost.
const (
	Answered Status = "answered"
	Rejected Status = "rejected" // never sent, or refused with a status that says the model never ran
	Lost     Status = "lost"     // sent, but no whole reply arrived
)

// A PriceSource says where a request's cost came from.
type PriceSource string

// The sources, each winning over the next.
const (
	PricedByUser     PriceSource = "prices_file" // Plan.Prices
	PricedByProvider PriceSource = "provider"    // the cost in the response
	PricedByTable    PriceSource = "table"       // the embedded rates
	PricedByAgent    PriceSource = "agent"       // what an agent with no proxy printed
)

// A Request is one try at one turn.
type Request struct {
	Turn         int     `json:"turn"` // from 1
	Status       Status  `json:"status"`
	Error        string  `json:"error,omitempty"`
	RetryAfterMS float64 `json:"retry_after_ms,omitzero"` // the wait that the server asked for
	Model        string  `json:"model,omitempty"`         // the name that the server returned
	MaxTokens    int     `json:"max_tokens,omitzero"`     // the cap that was sent
	OverCap      bool    `json:"over_cap,omitzero"`       // the server evidently ignored that cap
	LatencyMS    float64 `json:"latency_ms"`

	Side       bool   `json:"side,omitzero"`   // an agent's request outside its main conversation, whose next turn is Turn
	AskedModel string `json:"asked,omitempty"` // the model that it asked for, where that is not the arm's

	Usage *prices.Usage `json:"usage"` // nil when the server reported none

	CostUSD        *float64    `json:"cost_usd"` // nil when unknown; zero means free
	PricedBy       PriceSource `json:"priced_by,omitempty"`
	CacheSavingUSD float64     `json:"cache_saving_usd,omitzero"` // what prompt caching took off the cost
	AnyTier        bool        `json:"any_tier,omitzero"`         // a rate that names no service tier priced one that is not the standard
}

// Reprice prices the request from rates, by the model that the server returned
// or else by the requested one, at the service tier in its usage. Without usage
// or a rate for the model it changes nothing. If rates has the model's standard rate and
// other tiers, but not that one, the cost becomes unknown, unless the provider reported it.
func (r *Request) Reprice(rates *prices.Table, requested string) {
	cost, listed := meter.Price(rates, r.Usage, r.Model, cmp.Or(r.AskedModel, requested))
	if listed && r.Usage != nil && r.PricedBy != PricedByProvider {
		r.CostUSD, r.PricedBy, r.CacheSavingUSD, r.AnyTier = nil, "", 0, false
	}
	r.setPrice(cost, PricedByUser)
}

func (r *Request) setPrice(cost *meter.Cost, source PriceSource) {
	if cost != nil {
		r.CostUSD, r.PricedBy, r.CacheSavingUSD, r.AnyTier = &cost.USD, source, cost.CacheSavingUSD, cost.AnyTier
	}
}

// newRequest is the record of a try.
func newRequest(turn int, try meter.Try) Request {
	r := Request{
		Turn: turn, Status: Answered, RetryAfterMS: millis(try.RetryAfter), Model: try.Model,
		MaxTokens: try.MaxTokens, OverCap: try.OverCap, LatencyMS: millis(try.Took), Usage: try.Usage,
	}
	if try.Err != nil {
		r.Status, r.Error = Lost, try.Err.Error()
	}
	if try.Rejected {
		r.Status, r.CostUSD = Rejected, new(0.0)
	}
	r.setPrice(try.Cost, PriceSource(try.PricedBy))
	return r
}

func millis(d time.Duration) float64 { return float64(d.Microseconds()) / 1000 }
