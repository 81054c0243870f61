// Package provider holds all that differs between model APIs, as a table of
// dialects over one client.
//
// [Resolve] turns what the user typed into a [Route]. [New] renders one arm's
// fixed request fields once, and [Client.Complete] makes one try: retries,
// pacing and timeouts belong to the caller. A failed try is an [*Error] whose
// [Kind] says whether to try again, fail the attempt or stop the run.
package provider

import (
	"encoding/json"
	"net/http"
	"time"

	"worthit/prices"
)

// The values of [Config].API.
const (
	Chat      = "chat"
	Responses = "responses"
)

// DemoHeader names the task, arm, repeat and turn of a request to the simulated
// model. It is sent to no other.
const DemoHeader = "X-Worthit-Demo"

// Config is what stays the same across the requests of one arm.
type Config struct {
	Provider string
	BaseURL  string // "" is the provider's own
	Key      string
	API      string // "" is Chat
	Model    string
	Effort   string // "" sends no thinking field at all
	Stream   bool
	Header   http.Header

	Temperature *float64
	// Extra is merged into the body, object by object; null removes a default
	// field. It may not contradict another setting. A token cap in it names
	// the field to use, and the lower of it and a request's cap is sent.
	Extra map[string]json.RawMessage
	Tools []Tool
	HTTP  *http.Client // nil is a new one; its redirect policy is replaced
}

// Tool is a function that the model may call.
type Tool struct {
	Name, Description string
	Parameters        json.RawMessage // a JSON schema
}

// ToolCall is the model's request to run a tool. Arguments is as the model
// wrote it, and need not be valid JSON.
type ToolCall struct{ ID, Name, Arguments string }

// Message is one turn of a conversation. The result of a tool has the role
// "tool" and the ID of its call.
type Message struct {
	Role, Content, ToolCallID string

	// whole is an assistant turn as the server sent it, with its reasoning and
	// signatures: a chat message, or the array of a response's output items.
	whole string
}

// Request is what changes from one call to the next.
type Request struct {
	Messages  []Message
	MaxTokens int         // 0 is no cap
	Header    http.Header // for this request only
}

// Finish is why a reply ended.
type Finish string

// A reply that ends in tool calls has the finish Stop.
const (
	Stop    Finish = "stop"
	Length  Finish = "length"
	Refused Finish = "refused"
)

// Reply is the model's turn. Its strings are valid UTF-8 and hold no key.
type Reply struct {
	Text      string     // with any <think> block that the server left in it
	Model     string     // as the server names it; may be empty
	ToolCalls []ToolCall // only with the finish Stop, so never a truncated call
	Message   Message    // to append to the history as it is
	Reasoning string     // visible reasoning, when it comes apart from Text
	Thought   bool       // any evidence of reasoning: text, a count above 0, a non-empty think block
	Finish    Finish

	Usage   *prices.Usage // nil when missing or not believable
	CostUSD *float64      // nil unless the provider reports it

	// FirstToken is the time to the first text or tool call outside the
	// reasoning. It is 0 unless the reply was streamed and had one.
	FirstToken time.Duration
}
