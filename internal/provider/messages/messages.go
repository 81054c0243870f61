// Package messages is the wire of Anthropic's Messages API.
package messages

import (
	"net/http"

	"github.com/go-json-experiment/json/jsontext"

	"worthit/internal/model"
	"worthit/internal/provider/wire"
)

// DefaultCap is sent when a request asks for no token cap, since the API
// requires one. Every Claude from 3.7 on takes it.
const DefaultCap = 32000

// longCall is the cap above which Anthropic expects a reply to take over ten
// minutes. A connection that is silent for so long may be dropped.
const longCall = 21333

type api struct{ quirks wire.Quirks }

// New returns the wire for a provider with these quirks.
func New(quirks wire.Quirks) wire.Wire { return api{quirks} }

// Facts implements [wire.Wire].
func (api) Facts() wire.Facts {
	return wire.Facts{
		Path: "messages", Messages: "messages", System: "system", Effort: `{"output_config":{"effort":$effort}}`,
		Schema:   `{"output_config":{"format":{"type":"json_schema","schema":$schema}}}`,
		CapField: "max_tokens", DefaultCap: DefaultCap, StreamAbove: longCall,
	}
}

// Header implements [wire.Wire]. Other servers differ in which header they
// read the key from, so they get it in both.
func (a api) Header(key string, stream bool) http.Header {
	header := wire.Bearer{}.Header(key, stream)
	header.Set("Anthropic-Version", "2023-06-01")
	if key != "" {
		header.Set("X-Api-Key", key)
	}
	if a.quirks.NoBearer {
		header.Del("Authorization")
	}
	return header
}

// Collect implements [wire.Wire].
func (api) Collect(clock *wire.FirstToken, most int) wire.Collector {
	return &stream{clock: clock, most: most, message: wire.Object{}, usage: wire.Object{}, open: map[int64]*block{}}
}

type request struct {
	Model    string `json:"model"`
	System   string `json:"system,omitempty"`
	Messages []turn `json:"messages"`
	Tools    []tool `json:"tools,omitempty"`
	Stream   bool   `json:"stream,omitempty"`
}

type turn struct {
	Role    string         `json:"role"`
	Content jsontext.Value `json:"content"` // a string, or an array of blocks
}

type tool struct {
	Name        string         `json:"name"`
	Description string         `json:"description"`
	InputSchema jsontext.Value `json:"input_schema"`
}

// Encode implements [wire.Wire].
func (a api) Encode(setup *model.Setup, messages []model.Message) ([]byte, error) {
	r := request{Model: setup.Model, Stream: setup.Stream}
	var results []wire.Object
	for i, m := range messages {
		switch {
		case m.Raw != "":
			r.Messages = append(r.Messages, turn{m.Role, jsontext.Value(m.Raw)})
		case m.Role == "tool":
			results = append(results, wire.Object{"type": wire.JSON("tool_result"), "tool_use_id": wire.JSON(m.ToolCallID), "content": wire.JSON(m.Content)})
			if i+1 == len(messages) || messages[i+1].Role != "tool" { // the results of a round must share one turn
				r.Messages, results = append(r.Messages, turn{"user", wire.JSON(results)}), nil
			}
		case len(m.Files) > 0:
			r.Messages = append(r.Messages, turn{m.Role, wire.JSON(wire.Parts(m, fileBlock("image"), fileBlock("document"), textBlock))})
		case wire.Blank(m.Content): // the API rejects a turn with no text
		case wire.IsSystem(m.Role) && a.quirks.LateSystem && mayStay(messages, i):
			r.Messages = append(r.Messages, turn{"system", wire.JSON(m.Content)})
		case wire.IsSystem(m.Role):
			if r.System != "" {
				r.System += "\n\n"
			}
			r.System += m.Content
		default:
			r.Messages = append(r.Messages, turn{m.Role, wire.JSON(m.Content)})
		}
	}
	for _, t := range setup.Tools {
		r.Tools = append(r.Tools, tool{t.Name, t.Description, jsontext.Value(t.Parameters)})
	}
	return wire.Marshal(&r)
}

// mayStay reports whether a system message stands where the API takes one among
// the turns: after the user's, and last or before the assistant's.
func mayStay(messages []model.Message, i int) bool {
	return i > 0 && messages[i-1].Role == "user" && (i+1 == len(messages) || messages[i+1].Role == "assistant")
}

func textBlock(text string) wire.Object {
	return wire.Object{"type": wire.JSON("text"), "text": wire.JSON(text)}
}

func fileBlock(kind string) func(model.File) wire.Object {
	return func(f model.File) wire.Object {
		source := wire.Object{"type": wire.JSON("base64"), "media_type": wire.JSON(f.Type), "data": wire.JSON(wire.FileMark())}
		return wire.Object{"type": wire.JSON(kind), "source": wire.JSON(source)}
	}
}
