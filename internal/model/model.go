// Package model is all that a run knows of a model: the [Setup] of an arm,
// the messages that go out, the [Reply] that comes back and the [Error] that
// says why none did. Packages provider and demo supply the models.
package model

import (
	"context"
	"net/http"
	"time"

	"worthit/prices"
)

// A Model answers the requests of one arm. It is safe for concurrent use.
type Model interface {
	// Complete makes one try, and leaves retries, pacing and redaction to
	// package meter. Its error is an [*Error] or the context's. A failed try may
	// have been billed: the reply then holds Usage, CostUSD and Model, as far as
	// they arrived.
	Complete(ctx context.Context, r Request) (Reply, error)

	// Cap returns the token cap that is sent when maxTokens is asked for, or 0
	// for none, and whether it limits reasoning too.
	Cap(maxTokens int) (tokens int, coversReasoning bool)
}

// A Source opens the model of each arm in a run. Opening calls nothing.
type Source interface {
	Open(Setup) (Model, error)
}

type sourceKey struct{}

// WithSource makes a run under ctx take its models from s, and not from the
// providers. The context carries it so that the Go API need not name it.
func WithSource(ctx context.Context, s Source) context.Context {
	return context.WithValue(ctx, sourceKey{}, s)
}

// SourceOf returns the source given to WithSource, or else usual.
func SourceOf(ctx context.Context, usual Source) Source {
	if s, ok := ctx.Value(sourceKey{}).(Source); ok {
		return s
	}
	return usual
}

// A Request is what changes from one call to the next.
type Request struct {
	Messages  []Message
	MaxTokens int         // 0 is no cap
	Header    http.Header // for this request only
	Tools     []Tool      // in place of those of the Setup, unless nil
	Relay     *Relay      // another program's request, in place of Messages and Tools; usually nil

	// These say which turn of which attempt it is. No provider is sent them.
	Task         string
	Repeat, Turn int // from 1
}

// A Message is one turn of a conversation. The result of a tool has the role
// "tool" and the ID of its call.
type Message struct {
	Role, Content, ToolCallID string

	// Raw is an assistant's turn in its wire's own JSON, with reasoning and
	// signatures, to be sent back untouched.
	Raw string

	Files []File // sent as parts of a user's message, beside its text
}

// A File is an image or a PDF.
type File struct {
	Name, Type string // Type is such as image/png or application/pdf
	Data       []byte
}

// A ToolCall is the model's request to run a tool. Arguments is as the model
// wrote it, and need not be valid JSON.
type ToolCall struct{ ID, Name, Arguments string }

// Finish is why a reply ended.
type Finish string

// A reply that ends in tool calls has the finish Stop.
const (
	Stop    Finish = "stop"
	Length  Finish = "length"
	Refused Finish = "refused"
)

// A Reply is the model's turn.
type Reply struct {
	Text      string     // with any <think> block that the server left in it
	Model     string     // as the server names it; may be empty
	ToolCalls []ToolCall // only with the finish Stop, so never a truncated call
	Raw       string     // as in Message
	Reasoning string     // visible reasoning, when it comes apart from Text
	Thought   bool       // any evidence of reasoning: text, a count above 0, a non-empty think block
	Finish    Finish
	ID        string // by which a later request can go on from it, where the API has that
	Paused    bool   // the server stopped in its own tools, and goes on when the turn is sent back

	Usage   *prices.Usage // nil when missing or not believable
	CostUSD *float64      // nil unless the provider reports it

	// FirstToken is the time to the first text or tool call outside the
	// reasoning. It is 0 unless the reply was streamed and had one.
	FirstToken time.Duration
}

// Message returns the reply as a turn to append to the history.
func (r *Reply) Message() Message { return Message{Role: "assistant", Content: r.Text, Raw: r.Raw} }
