// Package chat is the wire of OpenAI's chat completions, which most providers speak.
package chat

import (
	"cmp"
	"strconv"

	"github.com/go-json-experiment/json/jsontext"
	openai "github.com/sashabaranov/go-openai"
	"github.com/tidwall/sjson"

	"worthit/internal/model"
	"worthit/internal/provider/wire"
)

type api struct {
	wire.Bearer
	quirks wire.Quirks
}

// New returns the wire for a provider with these quirks.
func New(quirks wire.Quirks) wire.Wire { return api{quirks: quirks} }

// Facts implements [wire.Wire].
func (a api) Facts() wire.Facts {
	return wire.Facts{
		Path: "chat/completions", Messages: "messages", Effort: `{"reasoning_effort":$effort}`,
		Schema:        `{"response_format":{"type":"json_schema","json_schema":{$members}}}`,
		CapField:      cmp.Or(a.quirks.ChatCapField, "max_completion_tokens"),
		OtherAPISigns: []string{"function tools with reasoning_effort", "v1/responses"}, OtherAPIHint: "pass --api responses",
	}
}

// Collect implements [wire.Wire].
func (api) Collect(clock *wire.FirstToken, most int) wire.Collector {
	return &stream{clock: clock, message: pieces{most: most}}
}

// A request has the few fields that we set. go-openai's has no room for some of
// our messages, always sends "stream", and takes several times as long to encode.
type request struct {
	Model         string                `json:"model"`
	Tools         []openai.Tool         `json:"tools,omitempty"`
	StreamOptions *openai.StreamOptions `json:"stream_options,omitempty"`
	Messages      []any                 `json:"messages"`
	Stream        bool                  `json:"stream,omitempty"`
}

// A textMessage is sent with its content even when that is empty, as servers demand.
type textMessage struct {
	Role       string `json:"role"`
	Content    string `json:"content"`
	ToolCallID string `json:"tool_call_id,omitempty"`
}

// A partsMessage has room for a PDF, which go-openai's parts have not.
type partsMessage struct {
	Role    string `json:"role"`
	Content []part `json:"content"`
}

type part struct {
	openai.ChatMessagePart
	File *file `json:"file,omitempty"`
}

type file struct {
	Name string `json:"filename"`
	Data string `json:"file_data"`
}

func textPart(text string) part {
	return part{ChatMessagePart: openai.ChatMessagePart{Type: openai.ChatMessagePartTypeText, Text: text}}
}

func imagePart(f model.File) part {
	url := &openai.ChatMessageImageURL{URL: wire.DataURL(f)}
	return part{ChatMessagePart: openai.ChatMessagePart{Type: openai.ChatMessagePartTypeImageURL, ImageURL: url}}
}

func (a api) pdfPart(f model.File) part {
	if a.quirks.PDFAsImage {
		return imagePart(f)
	}
	return part{openai.ChatMessagePart{Type: "file"}, &file{wire.PDFName, wire.DataURL(f)}}
}

// Encode implements [wire.Wire].
func (a api) Encode(setup *model.Setup, messages []model.Message) ([]byte, error) {
	r := request{Model: setup.Model, Stream: setup.Stream}
	if setup.Stream {
		r.StreamOptions = &openai.StreamOptions{IncludeUsage: true}
	}
	for _, m := range messages {
		switch {
		case m.Raw != "":
			r.Messages = append(r.Messages, jsontext.Value(m.Raw))
		case len(m.Files) > 0:
			r.Messages = append(r.Messages, partsMessage{m.Role, wire.Parts(m, imagePart, a.pdfPart, textPart)})
		default:
			r.Messages = append(r.Messages, textMessage{m.Role, m.Content, m.ToolCallID})
		}
	}
	for _, t := range setup.Tools {
		function := openai.FunctionDefinition{Name: t.Name, Description: t.Description, Parameters: t.Parameters}
		r.Tools = append(r.Tools, openai.Tool{Type: openai.ToolTypeFunction, Function: &function})
	}
	body, err := wire.Marshal(&r)
	for i, t := range setup.Tools {
		if t.Description == "" && err == nil { // go-openai omits an empty one
			body, err = sjson.SetBytes(body, "tools."+strconv.Itoa(i)+".function.description", "")
		}
	}
	return body, err
}
