package demo

import (
	"cmp"
	"encoding/base64"
	"fmt"
	"net/http"
	"sort"
	"strings"
	"time"

	"github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"
	jsonv1 "github.com/go-json-experiment/json/v1"
	"github.com/sashabaranov/go-openai"

	"worthit/grading"
	"worthit/internal/media"
	"worthit/internal/tokens"
)

const (
	modelName = "demo"

	framing = 4 // tokens around a message, a tool call or a tool's definition

	// The prompt cache works in blocks, from a least length, as OpenAI's does.
	cacheBlock   = 128
	cacheMinimum = 1024
)

// jsonOptions are the rules of encoding/json, for which the tags of go-openai's types are written.
var jsonOptions = jsonv1.DefaultOptionsV1()

type request struct {
	Messages            []message            `json:"messages"`
	Tools               []tool               `json:"tools"`
	ToolChoice          jsontext.Value       `json:"tool_choice"`
	Effort              string               `json:"reasoning_effort"`
	MaxCompletionTokens int                  `json:"max_completion_tokens"`
	MaxTokens           int                  `json:"max_tokens"`
	Stream              bool                 `json:"stream"`
	StreamOptions       openai.StreamOptions `json:"stream_options"`
	ResponseFormat      *responseFormat      `json:"response_format"`
}

type responseFormat struct {
	Type       string `json:"type"`
	JSONSchema struct {
		Schema jsontext.Value `json:"schema"`
	} `json:"json_schema"`
}

// schema returns what the reply must fit, or nil if it is text.
func (f *responseFormat) schema() jsontext.Value {
	switch {
	case f == nil || f.Type == "text":
		return nil
	case f.JSONSchema.Schema == nil:
		return jsontext.Value(`{"properties":{"answer":{}}}`)
	}
	return f.JSONSchema.Schema
}

type message struct {
	Role             string            `json:"role"`
	Content          content           `json:"content"`
	ReasoningContent string            `json:"reasoning_content"`
	ToolCalls        []openai.ToolCall `json:"tool_calls"`
	ToolCallID       string            `json:"tool_call_id"`
}

// A content is a message's text. Of its images and PDFs the model only counts the tokens.
type content struct {
	text       string
	fileTokens int
}

// UnmarshalJSON reads a string or a list of parts.
func (c *content) UnmarshalJSON(data []byte) error {
	if jsontext.Value(data).Kind() != '[' {
		return json.Unmarshal(data, &c.text, jsonOptions)
	}
	var parts []struct {
		Text  string `json:"text"`
		Image struct {
			URL string `json:"url"`
		} `json:"image_url"`
		File struct {
			Data string `json:"file_data"`
		} `json:"file"`
	}
	if err := json.Unmarshal(data, &parts, jsonOptions); err != nil {
		return err
	}
	for _, part := range parts {
		if c.text != "" && part.Text != "" {
			c.text += "\n\n"
		}
		c.text += part.Text
		if head, encoded, ok := strings.Cut(cmp.Or(part.Image.URL, part.File.Data), ";base64,"); ok {
			file, err := base64.StdEncoding.DecodeString(encoded)
			if err != nil {
				return err
			}
			c.fileTokens += media.Tokens(modelName, strings.TrimPrefix(head, "data:"), file)
		}
	}
	return nil
}

type tool struct {
	Function struct {
		Name        string         `json:"name"`
		Description string         `json:"description"`
		Parameters  jsontext.Value `json:"parameters"`
	} `json:"function"`
}

// count returns the request's tokens, and how many of them the attempt's last
// request left in the cache. Attempts share no cache, since what they found
// there would depend on their order. The count is an estimate: the real messages
// and tools in the o200k vocabulary, with a few tokens of framing for each.
func (r *request) count() (input, cached int) {
	input = framing
	if f := r.ResponseFormat; f != nil {
		input += tokens.Count(string(f.JSONSchema.Schema))
	}
	for _, t := range r.Tools {
		f := t.Function
		input += framing + tokens.Count(f.Name) + tokens.Count(f.Description) + tokens.Count(string(f.Parameters))
	}
	for _, m := range r.Messages {
		if len(m.ToolCalls) > 0 && input >= cacheMinimum {
			cached = input - input%cacheBlock
		}
		input += framing + tokens.Count(m.Content.text) + m.Content.fileTokens + tokens.Count(m.ReasoningContent)
		for _, call := range m.ToolCalls {
			input += callTokens(call.Function.Name) + tokens.Count(call.Function.Arguments)
		}
	}
	return input, cached
}

func callTokens(name string) int { return framing + tokens.Count(name) }

// A reply is a final text, or tool calls.
type reply struct {
	thought   string // a summary, as hosted models show; it is shorter than reasoning
	reasoning int    // tokens
	body      string
	calls     []grading.Call
	turn      string // numbers the calls

	input, cached, output int
	cut                   bool
}

// bill counts the tokens, and cuts the reply where the request's cap falls.
func (r *reply) bill(req *request) {
	r.input, r.cached = req.count()
	r.output = r.reasoning + tokens.Count(r.body)
	for _, call := range r.calls {
		r.output += callTokens(call.Name) + tokens.Count(call.Arguments)
	}
	limit := cmp.Or(req.MaxCompletionTokens, req.MaxTokens)
	if limit <= 0 || r.output <= limit {
		return
	}
	left := limit - r.reasoning
	r.cut, r.output, r.reasoning = true, limit, min(r.reasoning, limit)
	r.thought, r.body = prefixOf(r.thought, r.reasoning), prefixOf(r.body, left)
	for i, call := range r.calls {
		if left -= callTokens(call.Name); left < 0 {
			r.calls = r.calls[:i]
			break
		}
		r.calls[i].Arguments = prefixOf(call.Arguments, left)
		left -= tokens.Count(call.Arguments)
	}
}

// prefixOf returns as much of s as fits in n tokens.
func prefixOf(s string, n int) string {
	runes := []rune(s)
	return string(runes[:sort.Search(len(runes), func(i int) bool { return tokens.Count(string(runes[:i+1])) > n })])
}

func (r *reply) finish() openai.FinishReason {
	switch {
	case r.cut:
		return openai.FinishReasonLength
	case len(r.calls) > 0:
		return openai.FinishReasonToolCalls
	}
	return openai.FinishReasonStop
}

func (r *reply) id() string { return "chatcmpl-demo-" + r.turn }

func (r *reply) usage() openai.Usage {
	return openai.Usage{
		PromptTokens: r.input, CompletionTokens: r.output, TotalTokens: r.input + r.output,
		PromptTokensDetails:     &openai.PromptTokensDetails{CachedTokens: r.cached},
		CompletionTokensDetails: &openai.CompletionTokensDetails{ReasoningTokens: r.reasoning},
	}
}

func (r *reply) message() openai.ChatCompletionMessage {
	m := openai.ChatCompletionMessage{Role: "assistant", ReasoningContent: r.thought, Content: r.body}
	for i, call := range r.calls {
		id := "call_" + r.turn
		if i > 0 {
			id += fmt.Sprint("_", i)
		}
		m.ToolCalls = append(m.ToolCalls, openai.ToolCall{
			Index: &i, ID: id, Type: openai.ToolTypeFunction, Function: openai.FunctionCall{Name: call.Name, Arguments: call.Arguments},
		})
	}
	return m
}

func (r *reply) send(w http.ResponseWriter) {
	choice := openai.ChatCompletionChoice{Message: r.message(), FinishReason: r.finish()}
	respond(w, http.StatusOK, openai.ChatCompletionResponse{
		ID: r.id(), Object: "chat.completion", Created: time.Now().Unix(), Model: modelName, Usage: r.usage(), Choices: []openai.ChatCompletionChoice{choice},
	})
}

// stream sends two server-sent events, at the two times that a client measures:
// the message at its first token, and the finish at its last. wait returns once
// so many tokens have been made.
func (r *reply) stream(w http.ResponseWriter, withUsage bool, wait func(tokens int)) {
	m, first := r.message(), r.reasoning
	if len(r.calls) > 0 {
		first = r.output
	}
	w.Header().Set("Content-Type", "text/event-stream")
	event := openai.ChatCompletionStreamResponse{ID: r.id(), Object: "chat.completion.chunk", Created: time.Now().Unix(), Model: modelName}
	send := func(made int, choice openai.ChatCompletionStreamChoice) {
		wait(made)
		event.Choices = []openai.ChatCompletionStreamChoice{choice}
		data, _ := json.Marshal(event, jsonOptions) // plain data
		fmt.Fprintf(w, "data: %s\n\n", data)
		_ = http.NewResponseController(w).Flush()
	}
	delta := openai.ChatCompletionStreamChoiceDelta{Role: m.Role, ReasoningContent: m.ReasoningContent, Content: m.Content, ToolCalls: m.ToolCalls}
	send(first, openai.ChatCompletionStreamChoice{Delta: delta})
	if withUsage {
		event.Usage = new(r.usage())
	}
	send(r.output, openai.ChatCompletionStreamChoice{FinishReason: r.finish()})
	fmt.Fprint(w, "data: [DONE]\n\n")
}

func respond(w http.ResponseWriter, status int, body any) {
	w.Header().Set("Content-Type", "application/json")
	w.WriteHeader(status)
	_ = json.MarshalWrite(w, body, jsonOptions) // fails when the client has left
}
