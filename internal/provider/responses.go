package provider

import (
	"cmp"
	"encoding/json"
	"strings"

	openai "github.com/sashabaranov/go-openai"
	"github.com/tidwall/gjson"
)

// toolOutput differs from go-openai's type in never omitting an empty output.
type toolOutput struct {
	Type   string `json:"type"`
	CallID string `json:"call_id"`
	Output string `json:"output"`
}

func responsesRequest(messages []Message) openai.CreateResponseRequest {
	items := make([]any, 0, len(messages))
	for _, m := range messages {
		switch {
		case m.whole != "":
			eachElement(gjson.Parse(m.whole), func(item gjson.Result) {
				items = append(items, json.RawMessage(item.Raw))
			})
		case m.Role == "tool":
			items = append(items, toolOutput{"function_call_output", m.ToolCallID, m.Content})
		default:
			items = append(items, openai.ResponseInputMessage{Type: "message", Role: m.Role, Content: m.Content})
		}
	}
	return openai.CreateResponseRequest{Input: items}
}

func (c *Client) decodeResponse(body gjson.Result) (Reply, *Error) {
	reply := Reply{Finish: Stop}
	var output, usage, problem gjson.Result
	var status, reason string
	eachMember(body, func(name string, value gjson.Result) {
		switch name {
		case "model":
			reply.Model = value.Str
		case "status":
			status = value.Str
		case "incomplete_details":
			reason = value.Get("reason").Str
		case "output":
			output = value
		case "usage":
			usage = value
		case "error":
			problem = value
		}
	})
	encrypted := readOutput(&reply, output)
	c.account(&reply, usage)
	// OpenAI sends an encrypted item even when it counts no reasoning.
	reply.Thought = encrypted && (reply.Usage == nil || reply.Usage.Reasoning == nil)

	switch {
	case isProblem(problem):
		return reply, c.classify(0, parseComplaint(problem))
	case status == "incomplete" && finishOf(reason) == Refused:
		reply.Finish = Refused
	case status == "incomplete":
		reply.Finish = Length
	case !output.IsArray():
		return reply, c.noReply(body)
	case status != "completed" && status != "":
		return reply, &Error{Kind: Transient, Message: "the response has the status " + status}
	}
	return reply, nil
}

// readOutput reads a response's items, and reports whether any is encrypted reasoning.
func readOutput(reply *Reply, output gjson.Result) (encrypted bool) {
	var texts, thoughts []string
	eachElement(output, func(item gjson.Result) {
		switch item.Get("type").Str {
		case "message":
			content := item.Get("content")
			text, _ := readContent(content)
			if refusal := content.Get(`#(type=="refusal").refusal`); refusal.Exists() {
				reply.Finish, text = Refused, cmp.Or(text, refusal.Str)
			}
			if text != "" {
				texts = append(texts, text)
			}
		case "reasoning":
			if text := cmp.Or(joinTexts(item.Get("content")), joinTexts(item.Get("summary"))); text != "" {
				thoughts = append(thoughts, text)
			}
			encrypted = encrypted || item.Get("encrypted_content").Str != ""
		case "function_call":
			reply.ToolCalls = append(reply.ToolCalls, ToolCall{item.Get("call_id").Str, item.Get("name").Str, item.Get("arguments").String()})
		}
	})
	reply.Text, reply.Reasoning = strings.Join(texts, "\n"), strings.Join(thoughts, "\n")
	reply.Message.whole = output.Raw
	return encrypted
}

// responseStream collects the events of a response. The last one repeats it whole.
type responseStream struct {
	clock *firstToken
	items []string
	final string
}

func (s *responseStream) add(event gjson.Result) bool {
	switch kind := event.Get("type").Str; kind {
	case "response.output_text.delta", "response.refusal.delta":
		s.clock.text(event.Get("delta").Str)
	case "response.function_call_arguments.delta":
		s.clock.mark()
	case "response.output_item.done":
		if item := event.Get("item"); item.IsObject() {
			s.items = append(s.items, item.Raw)
		}
	case "response.completed", "response.incomplete", "response.failed", "response.done":
		response := parseObject(event.Get("response").Raw)
		if response.get("status") == "" && kind != "response.done" {
			response.set("status", quote(strings.TrimPrefix(kind, "response.")))
		}
		if !gjson.Get(response.get("output"), "0").Exists() { // some gateways do not repeat the items
			response.set("output", array(s.items))
		}
		s.final = response.String()
	case "error", "response.error", "":
		if kind != "" || isProblem(event.Get("error")) {
			s.final = `{"error":` + event.Raw + `}`
		}
	}
	return s.final != ""
}

func (s *responseStream) result(ending) (string, bool) { return s.final, s.final != "" }
