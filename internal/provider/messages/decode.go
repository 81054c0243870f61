package messages

import (
	"cmp"
	"math"
	"slices"
	"strings"

	"github.com/tidwall/gjson"

	"worthit/internal/model"
	"worthit/internal/provider/wire"
	"worthit/prices"
)

// Decode implements [wire.Wire].
func (a api) Decode(body gjson.Result, _ int) (model.Reply, error) {
	var reply model.Reply
	var content, usage, problem gjson.Result
	var reason string
	wire.EachMember(body, func(name string, value gjson.Result) {
		switch name {
		case "model":
			reply.Model = value.Str
		case "content":
			content = value
		case "stop_reason":
			reason = value.Str
		case "usage":
			usage = value
		case "error":
			problem = value
		}
	})
	reply.Finish = wire.FinishOf(reason)
	readContent(&reply, content)
	a.quirks.Account(&reply, usage, "") // for the cost that a gateway reports
	reply.Usage = readUsage(usage, reply.Text != "" || reply.Thought || reply.ToolCalls != nil)

	switch {
	case wire.IsProblem(problem):
		return reply, wire.Problem{Body: problem}
	case reason == "pause_turn":
		reply.Paused = true
		return reply, &model.Error{Kind: model.Failed, Message: "the server paused the turn to go on with tools of its own, which worthit does not continue"}
	case reply.Finish == model.Length || reply.Finish == model.Refused:
	case !content.IsArray():
		return reply, wire.ErrNoReply
	case slices.ContainsFunc(reply.ToolCalls, func(call model.ToolCall) bool { return !isObject(call.Arguments) }):
		// The API would reject the turn when it came back.
		return reply, &model.Error{Kind: model.Garbled, Message: "the input of a tool call is not a JSON object"}
	}
	return reply, nil
}

func isObject(text string) bool { return strings.HasPrefix(text, "{") && wire.Valid([]byte(text)) }

// readContent reads a reply's blocks. Newer models withhold the text of their
// thinking, so a signature alone shows that they thought.
func readContent(reply *model.Reply, content gjson.Result) {
	var text, thinking strings.Builder
	var blocks []string
	wire.EachElement(content, func(block gjson.Result) {
		switch block.Get("type").Str {
		case "text":
			if block.Get("text").Str == "" {
				return // the API rejects an empty one when the turn comes back
			}
			text.WriteString(block.Get("text").Str)
		case "thinking":
			words := block.Get("thinking").Str
			thinking.WriteString(words)
			reply.Thought = reply.Thought || !wire.Blank(words) || block.Get("signature").Str != ""
		case "redacted_thinking":
			reply.Thought = true
		case "tool_use":
			input := block.Get("input")
			reply.ToolCalls = append(reply.ToolCalls, model.ToolCall{ID: block.Get("id").Str, Name: block.Get("name").Str, Arguments: cmp.Or(input.String(), "{}")})
		}
		blocks = append(blocks, block.Raw)
	})
	reply.Text, reply.Reasoning = text.String(), thinking.String()
	if blocks != nil {
		reply.Raw = "[" + strings.Join(blocks, ",") + "]"
	}
}

// readUsage returns the billable tokens, or nil if the report cannot be true.
// Unlike OpenAI's, this API's input count leaves out what the cache read and wrote.
func readUsage(usage gjson.Result, wrote bool) *prices.Usage {
	valid := usage.Get("input_tokens").Type == gjson.Number && usage.Get("output_tokens").Type == gjson.Number
	count := func(path string) int {
		v := usage.Get(path)
		if v.Type != gjson.Null && (v.Type != gjson.Number || v.Num < 0 || v.Num > 5e8 || v.Num != math.Trunc(v.Num)) {
			valid = false
		}
		return int(v.Num)
	}
	u := &prices.Usage{Cached: count("cache_read_input_tokens"), CacheWrite: count("cache_creation_input_tokens"), Output: count("output_tokens")}
	u.Input = count("input_tokens") + u.Cached + u.CacheWrite
	u.CacheWriteHour, u.ServiceTier = min(count("cache_creation.ephemeral_1h_input_tokens"), u.CacheWrite), usage.Get("service_tier").Str
	if speed := usage.Get("speed").Str; speed != "" && speed != "standard" {
		u.ServiceTier = speed + "_mode" // it costs more, though the tier that it names is the standard one
	}
	if path := "output_tokens_details.thinking_tokens"; usage.Get(path).Type != gjson.Null {
		u.Reasoning = new(min(count(path), u.Output)) // Anthropic calls this count approximate
	}
	if !valid || u.Output == 0 && (wrote || u.Input == 0) {
		return nil
	}
	return u
}
