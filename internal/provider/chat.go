package provider

import (
	"cmp"
	"slices"
	"strconv"
	"strings"

	openai "github.com/sashabaranov/go-openai"
	"github.com/tidwall/gjson"
)

func chatRequest(messages []Message) openai.ChatCompletionRequest {
	turns := make([]openai.ChatCompletionMessage, len(messages))
	for i, m := range messages {
		if m.whole == "" {
			turns[i] = openai.ChatCompletionMessage{Role: m.Role, Content: m.Content, ToolCallID: m.ToolCallID}
		}
	}
	return openai.ChatCompletionRequest{Messages: turns}
}

// losesFields reports whether go-openai cannot encode m: it has no room for
// reasoning details or signatures, and it omits empty content.
func losesFields(m Message) bool { return m.whole != "" || m.Content == "" }

// restoreMessages puts back what go-openai left out of the encoded messages.
func restoreMessages(encoded gjson.Result, messages []Message) string {
	turns := make([]string, 0, len(messages))
	eachElement(encoded, func(turn gjson.Result) {
		switch m := messages[len(turns)]; {
		case m.whole != "":
			turn.Raw = m.whole
		case m.Content == "":
			turn.Raw = append(parseObject(turn.Raw), member{"content", `""`}).String()
		}
		turns = append(turns, turn.Raw)
	})
	return array(turns)
}

func (c *Client) decodeChat(body gjson.Result) (Reply, *Error) {
	var reply Reply
	var choice, message, usage, problem gjson.Result
	var finish string
	eachMember(body, func(name string, value gjson.Result) {
		switch name {
		case "model":
			reply.Model = value.Str
		case "choices":
			choice = value.Get("0")
		case "usage":
			usage = value
		case "error":
			problem = value
		}
	})
	eachMember(choice, func(name string, value gjson.Result) {
		switch {
		case name == "message":
			message = value
		case name == "finish_reason":
			finish = strings.ToLower(value.Str)
		case name == "usage" && !usage.IsObject():
			usage = value
		case name == "error" && isProblem(value):
			problem = value
		}
	})
	reply.Finish = finishOf(finish)
	readMessage(&reply, message)
	c.account(&reply, usage)

	switch {
	case isProblem(problem):
		return reply, c.classify(0, parseComplaint(problem))
	case slices.Contains([]string{"error", "abort", "aborted", "network_error", "insufficient_system_resource"}, finish):
		return reply, &Error{Kind: Transient, Message: "the server gave up on the reply, with the finish reason " + finish}
	case !message.IsObject() && reply.Finish == Stop:
		return reply, c.noReply(body)
	}
	return reply, nil
}

func finishOf(reason string) Finish {
	switch reason {
	case "length", "max_tokens", "max_output_tokens", "model_length", "model_context_window_exceeded":
		return Length
	case "refusal", "safety", "recitation", "prohibited_content", "sensitive":
		return Refused
	}
	if strings.HasPrefix(reason, "content_filter") { // Gemini appends the filter's name
		return Refused
	}
	return Stop
}

func readMessage(reply *Reply, message gjson.Result) {
	var refusal, inline, detailed string
	hasRole, hasIDs := false, true
	eachMember(message, func(name string, value gjson.Result) {
		switch name {
		case "role":
			hasRole = value.Str != ""
		case "content":
			reply.Text, inline = readContent(value)
		case "refusal":
			refusal = value.Str
		case "reasoning_content", "reasoning": // vLLM may send the same text as both
			reply.Reasoning = cmp.Or(reply.Reasoning, value.Str)
		case "reasoning_details":
			var text strings.Builder
			eachElement(value, func(detail gjson.Result) {
				text.WriteString(cmp.Or(detail.Get("text").Str, detail.Get("summary").Str))
			})
			detailed = text.String()
		case "tool_calls":
			eachElement(value, func(call gjson.Result) {
				function := call.Get("function")
				id := call.Get("id").String()
				hasIDs = hasIDs && id != ""
				reply.ToolCalls = append(reply.ToolCalls, ToolCall{id, function.Get("name").Str, function.Get("arguments").String()})
			})
		}
	})
	reply.Reasoning = cmp.Or(reply.Reasoning, detailed, inline)
	if !blank(refusal) {
		reply.Finish, reply.Text = Refused, cmp.Or(reply.Text, refusal)
	}
	reply.Message.whole = message.Raw
	if !hasRole || !hasIDs {
		reply.Message.whole = mendMessage(message, reply.ToolCalls)
	}
}

// mendMessage adds what a server may leave out of its turn and yet demands
// when it comes back: the role, and an ID for each call.
func mendMessage(message gjson.Result, calls []ToolCall) string {
	turn := parseObject(message.Raw)
	turn.set("role", `"assistant"`)
	var mended []string
	eachElement(gjson.Parse(turn.get("tool_calls")), func(raw gjson.Result) {
		i, call := len(mended), parseObject(raw.Raw)
		if i < len(calls) && calls[i].ID == "" {
			calls[i].ID = "call_" + strconv.Itoa(i+1)
			call.set("id", quote(calls[i].ID))
		}
		mended = append(mended, call.String())
	})
	if len(mended) > 0 {
		turn.set("tool_calls", array(mended))
	}
	return turn.String()
}

// readContent reads a string, or an array of text and thinking parts.
func readContent(content gjson.Result) (text, thinking string) {
	if !content.IsArray() {
		return content.Str, ""
	}
	var texts, thoughts strings.Builder
	eachElement(content, func(part gjson.Result) {
		switch part.Get("type").Str {
		case "thinking", "reasoning":
			inner := part.Get("thinking")
			thoughts.WriteString(cmp.Or(inner.Str, joinTexts(inner), part.Get("text").Str))
		default:
			texts.WriteString(cmp.Or(part.Str, part.Get("text").Str))
		}
	})
	return texts.String(), thoughts.String()
}

// joinTexts joins the text of an array of parts.
func joinTexts(parts gjson.Result) string {
	var b strings.Builder
	eachElement(parts, func(part gjson.Result) { b.WriteString(part.Get("text").Str) })
	return b.String()
}
