// Package responses is the wire of OpenAI's Responses API.
package responses

import (
	"github.com/go-json-experiment/json/jsontext"
	openai "github.com/sashabaranov/go-openai"
	"github.com/tidwall/gjson"

	"worthit/internal/model"
	"worthit/internal/provider/wire"
)

type api struct {
	wire.Bearer
	quirks wire.Quirks
}

// New returns the wire for a provider with these quirks.
func New(quirks wire.Quirks) wire.Wire {
	quirks.ReasoningApart = false // output_tokens always includes reasoning
	return api{quirks: quirks}
}

// Facts implements [wire.Wire].
func (a api) Facts() wire.Facts {
	facts := wire.Facts{
		Path: "responses", Messages: "input", Effort: `{"reasoning":{"effort":$effort}}`, CapField: "max_output_tokens",
		Schema: `{"text":{"format":{"type":"json_schema",$members}}}`,
	}
	if a.quirks.OpenAIModels {
		facts.MinCap = 16
	}
	return facts
}

// Collect implements [wire.Wire].
func (api) Collect(clock *wire.FirstToken, _ int) wire.Collector { return &stream{clock: clock} }

// Encode implements [wire.Wire].
func (api) Encode(setup *model.Setup, messages []model.Message) ([]byte, error) {
	var items []any
	for _, m := range messages {
		switch {
		case m.Raw != "":
			wire.EachElement(gjson.Parse(m.Raw), func(item gjson.Result) { items = append(items, jsontext.Value(item.Raw)) })
		case m.Role == "tool":
			items = append(items, openai.ResponseFunctionCallOutput{Type: "function_call_output", CallID: m.ToolCallID, Output: m.Content})
		case len(m.Files) > 0:
			items = append(items, openai.ResponseInputMessage{Type: "message", Role: m.Role, Content: wire.Parts(m, imagePart, pdfPart, textPart)})
		default:
			items = append(items, openai.ResponseInputMessage{Type: "message", Role: m.Role, Content: m.Content})
		}
	}
	r := openai.CreateResponseRequest{Model: setup.Model, Input: items, Stream: setup.Stream, Store: new(false)}
	for _, t := range setup.Tools {
		// Unlike chat, this API is strict by default, which makes every parameter required.
		tool := openai.NewResponseFunctionTool(openai.FunctionDefinition{Name: t.Name, Parameters: t.Parameters})
		tool.Parameters["description"], tool.Parameters["strict"] = t.Description, false
		r.Tools = append(r.Tools, tool)
	}
	if r.Tools != nil { // only then is there a later turn to send reasoning back in
		r.Include = []openai.ResponseInclude{"reasoning.encrypted_content"}
	}
	return wire.Marshal(&r)
}

func textPart(text string) any { return openai.ResponseInputText{Type: "input_text", Text: text} }

// imagePart names the default detail, which older copies of the API's schema require.
func imagePart(f model.File) any {
	return openai.ResponseInputImage{Type: "input_image", Detail: "auto", ImageURL: wire.DataURL(f)}
}

func pdfPart(f model.File) any {
	return openai.ResponseInputFile{Type: "input_file", Filename: wire.PDFName, FileData: wire.DataURL(f)}
}
