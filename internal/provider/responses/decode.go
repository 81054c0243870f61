package responses

import (
	"cmp"
	"strings"

	"github.com/go-json-experiment/json/jsontext"
	"github.com/tidwall/gjson"

	"worthit/internal/model"
	"worthit/internal/provider/wire"
)

// Decode implements [wire.Wire].
func (a api) Decode(body gjson.Result, maxTokens int) (model.Reply, error) {
	reply := model.Reply{Finish: model.Stop}
	var output, usage, problem gjson.Result
	var status, reason, tier string
	wire.EachMember(body, func(name string, value gjson.Result) {
		switch name {
		case "model":
			reply.Model = value.Str
		case "id":
			reply.ID = value.Str
		case "status":
			status = value.Str
		case "incomplete_details":
			reason = value.Get("reason").Str
		case "output":
			output = value
		case "usage":
			usage = value
		case "service_tier":
			tier = value.Str
		case "error":
			problem = value
		}
	})
	encrypted := readOutput(&reply, output)
	a.quirks.Account(&reply, usage, tier)
	// OpenAI sends an encrypted item even when it counts no reasoning.
	reply.Thought = encrypted && (reply.Usage == nil || reply.Usage.Reasoning == nil)

	switch {
	case wire.IsProblem(problem):
		return reply, wire.Problem{Body: problem}
	case status == "incomplete" && wire.FinishOf(reason) == model.Refused:
		reply.Finish = model.Refused
	case status == "incomplete":
		reply.Finish = model.Length
	case !output.IsArray():
		return reply, wire.ErrNoReply
	case status != "completed" && status != "":
		return reply, &model.Error{Kind: model.Transient, Message: "the response has the status " + status}
	case !a.quirks.OpenAIModels && reply.Finish == model.Stop && maxTokens > 0 && reply.Usage != nil && reply.Usage.Output == maxTokens:
		reply.Finish = model.Length // llama-server and Ollama call a response completed when the cap cut it
	case reply.Finish == model.Stop && (status == "" || !output.Get("0").Exists()):
		reply.Finish = "" // gateways write "completed" whatever happened, so it takes an item to make it a finish reason
	}
	return reply, nil
}

// readOutput reads a response's items, and reports whether any is encrypted reasoning.
func readOutput(reply *model.Reply, output gjson.Result) (encrypted bool) {
	var texts, thoughts []string
	wire.EachElement(output, func(item gjson.Result) {
		switch item.Get("type").Str {
		case "message":
			content := item.Get("content")
			text, _ := wire.ReadContent(content)
			if refusal := content.Get(`#(type=="refusal").refusal`); refusal.Exists() {
				reply.Finish, text = model.Refused, cmp.Or(text, refusal.Str)
			}
			if text != "" {
				texts = append(texts, text)
			}
		case "reasoning":
			if text := cmp.Or(wire.JoinTexts(item.Get("content")), wire.JoinTexts(item.Get("summary"))); text != "" {
				thoughts = append(thoughts, text)
			}
			encrypted = encrypted || item.Get("encrypted_content").Str != ""
		case "function_call":
			reply.ToolCalls = append(reply.ToolCalls, model.ToolCall{ID: item.Get("call_id").Str, Name: item.Get("name").Str, Arguments: item.Get("arguments").String()})
		case "custom_tool_call", "local_shell_call", "shell_call", "apply_patch_call", "computer_call": // only an agent offers these
			reply.ToolCalls = append(reply.ToolCalls, model.ToolCall{
				ID: item.Get("call_id").Str, Name: cmp.Or(item.Get("name").Str, strings.TrimSuffix(item.Get("type").Str, "_call")),
				Arguments: cmp.Or(item.Get("input").Str, item.Get("action").Raw, item.Get("operation").Raw),
			})
		}
	})
	reply.Text, reply.Reasoning = strings.Join(texts, "\n"), strings.Join(thoughts, "\n")
	reply.Raw = output.Raw
	return encrypted
}

// stream collects the events of a response. The last one repeats it whole.
type stream struct {
	clock *wire.FirstToken
	items []jsontext.Value
	final string
}

// Add implements [wire.Collector].
func (s *stream) Add(event gjson.Result) bool {
	switch kind := event.Get("type").Str; kind {
	case "response.output_text.delta", "response.refusal.delta":
		s.clock.Text(event.Get("delta").Str)
	case "response.function_call_arguments.delta":
		s.clock.Mark()
	case "response.output_item.done":
		if item := event.Get("item"); item.IsObject() {
			s.items = append(s.items, jsontext.Value(item.Raw))
		}
	case "response.completed", "response.incomplete", "response.failed", "response.done":
		response := wire.ObjectOf(event.Get("response"))
		if response["status"] == nil && kind != "response.done" {
			response["status"] = wire.JSON(strings.TrimPrefix(kind, "response."))
		}
		if !gjson.GetBytes(response["output"], "0").Exists() { // some gateways do not repeat the items
			response["output"] = wire.JSON(s.items)
		}
		s.final = string(wire.JSON(response))
	case "error", "response.error", "":
		if kind != "" || wire.IsProblem(event.Get("error")) {
			s.final = `{"error":` + event.Raw + `}`
		}
	}
	return s.final != ""
}

// Result implements [wire.Collector].
func (s *stream) Result(wire.End) (string, bool) { return s.final, s.final != "" }
