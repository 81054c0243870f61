// Package wire is the interface of one HTTP API for models, such as chat
// completions, and the parts that its implementations share. A wire only turns
// requests into JSON and JSON into replies: package provider sends and receives.
package wire

import (
	"errors"
	"net/http"

	"github.com/tidwall/gjson"

	"worthit/internal/model"
)

// A Wire is one API, as one provider speaks it.
type Wire interface {
	Facts() Facts

	// Header returns the headers of every request.
	Header(key string, stream bool) http.Header

	// Encode returns a request with the arm's model, tools and streaming, and
	// the messages. The caller adds the arm's other settings.
	Encode(setup *model.Setup, messages []model.Message) ([]byte, error)

	// Decode reads the valid JSON that answered a request with this token cap.
	// Its error is a [Problem], [ErrNoReply] or a [*model.Error], and the reply
	// then still holds the usage.
	Decode(body gjson.Result, maxTokens int) (model.Reply, error)

	// Collect starts a streamed reply, which tells clock of its text. A text
	// that arrives in pieces stops growing once it has so many bytes.
	Collect(clock *FirstToken, most int) Collector

	// Transcript reads the conversation in a request, which is a valid JSON object.
	Transcript(body gjson.Result) Transcript
}

// Facts are what the client must know of a wire.
type Facts struct {
	Path     string // after the base URL
	Messages string // the field that holds the conversation
	System   string // the field that holds the system prompt, where the conversation does not
	Effort   string // an object that carries an effort, written $effort
	Schema   string // an object that carries a schema: alone as $schema, or with its name and strictness as $members
	CapField string
	MinCap   int // the server rejects a lower cap

	DefaultCap  int // where the server requires a cap, the one to send when none is asked for
	StreamAbove int // where set, a request with a higher cap is streamed, or its connection may be dropped

	// A rejection with one of OtherAPISigns in it says that another API would
	// take the request, and OtherAPIHint says which.
	OtherAPISigns []string
	OtherAPIHint  string
}

// Quirks are how a provider departs from the usual. Each wire reads those that concern it.
type Quirks struct {
	OpenAIModels   bool   // OpenAI's rules for the choice of API and the smallest cap hold
	ChatCapField   string // "" is max_completion_tokens
	ReasoningApart bool   // completion_tokens leaves out reasoning_tokens
	FreeModels     bool   // a reported cost of 0 can be true
	NoBearer       bool   // on the Messages API, the key goes in x-api-key alone
	LateSystem     bool   // on the Messages API, the model takes a system message among the turns
	PDFAsImage     bool   // on chat, a PDF goes in an image_url part
}

// A Collector puts a streamed reply together, in the form that Decode reads.
type Collector interface {
	// Add takes the next event, and reports whether it was the last.
	Add(event gjson.Result) (last bool)

	// Result returns the reply so far, and whether it is all there.
	Result(end End) (body string, whole bool)
}

// An End is how a stream stopped.
type End int

// The ways that a stream stops.
const (
	Broken End = iota // in a read error, or in the middle of an event
	Closed            // between events, with no last one
	Done              // with [DONE] or the API's own last event
)

// ErrNoReply is the error for JSON that is not a response of the wire.
var ErrNoReply = errors.New("the response holds no reply")

// A Problem is the server's own error, sent inside a successful response.
type Problem struct{ Body gjson.Result }

func (p Problem) Error() string { return p.Body.Raw }

// IsProblem reports whether the "error" member of a body holds one.
func IsProblem(v gjson.Result) bool {
	if v.IsObject() { // some gateways send an empty one beside a good reply
		return v.Get("message").Str != "" || v.Get("type").Str != "" || v.Get("code").Str != "" ||
			v.Get("code").Num != 0 || v.Get("error").Exists()
	}
	return v.Str != "" || v.Type == gjson.True
}

// Bearer gives a wire the headers of OpenAI's APIs.
type Bearer struct{}

// Header implements [Wire].
func (Bearer) Header(key string, stream bool) http.Header {
	header := http.Header{"Content-Type": {"application/json"}, "Accept": {"application/json"}}
	if stream {
		header["Accept"], header["Cache-Control"], header["Connection"] = []string{"text/event-stream"}, []string{"no-cache"}, []string{"keep-alive"}
	}
	if key != "" {
		header.Set("Authorization", "Bearer "+key)
	}
	return header
}
