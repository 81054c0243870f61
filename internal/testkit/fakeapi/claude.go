package fakeapi

import (
	"cmp"
	"fmt"
	"io"
	"maps"
	"net/http"
	"net/http/httptest"
	"slices"
	"strings"
	"testing"

	"github.com/tidwall/gjson"
)

// A Claude is the types of thinking that a model takes.
type Claude []string

// The generations of Claude, as Anthropic's page "Thinking configuration" lists them.
var (
	ClaudeByBudget     = Claude{"disabled", "enabled"}             // 4.5 and older
	ClaudeEitherWay    = Claude{"disabled", "enabled", "adaptive"} // 4.6
	ClaudeAdaptive     = Claude{"disabled", "adaptive"}            // 4.7 to 5, and Haiku 5.5
	ClaudeBetweenTools = Claude{"between_tools", "adaptive"}       // Sonnet 5.5
	ClaudeAlways       = Claude{"adaptive"}                        // Opus 5.5 and Fable
)

// NewClaude starts a server with both of Anthropic's APIs, which rejects what
// Anthropic does before the script is asked. A request that asks for thinking
// reaches the script with the Effort "high". A reply's Input includes Cached, as on chat.
func NewClaude(t testing.TB, model Claude, script Script) *Server {
	s := &Server{script: func(r *Request) Reply {
		if r.Get("thinking.type").Str == "adaptive" {
			return Fail(http.StatusBadRequest, "invalid_request_error", "Adaptive thinking is not available via the OpenAI compatibility endpoint.")
		}
		r.Effort = effortOf(r)
		return script(r)
	}}
	mux := http.NewServeMux()
	mux.HandleFunc("/", s.serve)
	mux.HandleFunc("POST /v1/messages", func(w http.ResponseWriter, in *http.Request) {
		body, _ := io.ReadAll(in.Body) // a part of one is rejected
		r := parseMessages(in, string(body))
		s.mu.Lock()
		s.requests = append(s.requests, r)
		r.N = len(s.requests)
		s.mu.Unlock()
		if fault := cmp.Or(model.checkThinking(r), model.checkTurns(r)); fault != "" {
			Fail(http.StatusBadRequest, "invalid_request_error", fault).writeMessage(w, r)
			return
		}
		script(r).writeMessage(w, r)
	})
	server := httptest.NewServer(mux)
	t.Cleanup(server.Close)
	s.URL = server.URL + "/v1"
	return s
}

// OnMessages reports whether the request came through the Messages API.
func (r *Request) OnMessages() bool { return r.Header.Get("Anthropic-Version") != "" }

func effortOf(r *Request) string {
	if kind := r.Get("thinking.type").Str; kind == "enabled" || kind == "adaptive" {
		return "high"
	}
	return "none"
}

func parseMessages(in *http.Request, body string) *Request {
	r := parse(in, body)
	r.Effort, r.System = effortOf(r), r.Get("system").Str
	for _, m := range r.Get("messages").Array() {
		if holdsResults(m) {
			r.Turn++
		}
	}
	return r
}

func (c Claude) checkThinking(r *Request) (fault string) {
	kind, budget, effort := r.Get("thinking.type").Str, int(r.Get("thinking.budget_tokens").Int()), r.Get("output_config.effort").Str
	switch {
	case !r.OnMessages():
		return "anthropic-version: header is required"
	case r.MaxTokens < 1:
		return "max_tokens: Field required"
	case kind == "disabled" && slices.Contains(c, "between_tools"):
		return `To turn thinking off on this model, send "thinking": {"type": "between_tools"} instead of {"type": "disabled"}.`
	case kind == "adaptive" && !slices.Contains(c, kind):
		return "adaptive thinking is not supported on this model"
	case kind != "" && !slices.Contains(c, kind):
		return `"thinking.type.` + kind + `" is not supported for this model. Use "thinking.type.adaptive" and "output_config.effort" to control thinking behavior.`
	case kind == "enabled" && budget < 1024:
		return "thinking.enabled.budget_tokens: Input should be greater than or equal to 1024"
	case kind == "enabled" && budget >= r.MaxTokens:
		return "`max_tokens` must be greater than `thinking.budget_tokens`"
	case kind != "enabled" && kind != "adaptive" && r.Get(`context_management.edits.#(type%"clear_thinking*")`).Exists():
		return "`clear_thinking_20251015` strategy requires `thinking` to be enabled or adaptive"
	case effort != "" && !slices.Contains([]string{"low", "medium", "high", "xhigh", "max"}, effort):
		return "output_config.effort: Input should be 'low', 'medium', 'high', 'xhigh' or 'max'"
	}
	return ""
}

// checkTurns wants each thinking block back as it was sent, and each tool call answered in the next turn.
// The models that take no budget take a system message after the user's turn.
func (c Claude) checkTurns(r *Request) (fault string) {
	turns := r.Get("messages").Array()
	for i, turn := range turns {
		role := turn.Get("role").Str
		lateSystem := role == "system" && !slices.Contains(c, "enabled") && i > 0 && turns[i-1].Get("role").Str == "user"
		if role != "user" && role != "assistant" && !lateSystem {
			return "messages: Unexpected role " + role
		}
		for _, block := range turn.Get(`content.#(type=="thinking")#`).Array() {
			if block.Get("signature").Str != signature(block.Get("thinking").Str) {
				return "Invalid `signature` in `thinking` block"
			}
		}
		calls := turn.Get(`content.#(type=="tool_use")#.id`)
		if len(calls.Array()) > 0 && (i+1 == len(turns) || turns[i+1].Get("content.#.tool_use_id").Raw != calls.Raw) {
			return "`tool_use` ids were found without `tool_result` blocks immediately after"
		}
	}
	return ""
}

func signature(thinking string) string { return fmt.Sprintf("signed:%x", thinking) }

// writeMessage sends the reply through the Messages API. An error with no Status comes in mid-stream.
func (r Reply) writeMessage(w http.ResponseWriter, to *Request) {
	problem := object{"type": "error", "error": object{"type": r.Code, "message": r.Message}}
	message := r.claudeMessage(to)
	maps.Copy(w.Header(), r.Header)
	switch {
	case r.Status != 0:
		w.WriteHeader(r.Status)
		fmt.Fprint(w, encode(problem))
	case !to.Get("stream").Bool():
		fmt.Fprint(w, encode(message))
	default:
		w.Header().Set("Content-Type", "text/event-stream")
		events := messageEvents(gjson.Parse(encode(message)))
		if r.Message != "" {
			events = append(events[:len(events)-2], problem)
		}
		for _, event := range events {
			fmt.Fprintf(w, "event: %s\ndata: %s\n\n", event["type"], encode(event))
		}
	}
}

func (r Reply) claudeMessage(to *Request) object {
	content, reason := []object{}, "end_turn"
	if r.Reasoning != "" {
		content = append(content, object{"type": "thinking", "thinking": r.Reasoning, "signature": signature(r.Reasoning)})
	}
	if r.Text != "" {
		content = append(content, object{"type": "text", "text": r.Text})
	}
	for i, c := range r.Calls {
		reason = "tool_use"
		content = append(content, object{"type": "tool_use", "id": fmt.Sprintf("toolu_%d_%d", to.Turn, i+1), "name": c.Name, "input": gjson.Parse(c.Arguments).Value()})
	}
	return object{
		"id": fmt.Sprint("msg_", to.N), "type": "message", "role": "assistant", "model": cmp.Or(r.Model, to.Model), "content": content, "stop_reason": cmp.Or(r.Finish, reason),
		"usage": object{
			"input_tokens": r.Input - r.Cached, "cache_read_input_tokens": r.Cached, "cache_creation_input_tokens": 0,
			"output_tokens": r.Output, "output_tokens_details": object{"thinking_tokens": r.Reasoned}, "service_tier": "standard",
		},
	}
}

// messageEvents takes a message apart into the events of its stream, with each text in two pieces.
func messageEvents(message gjson.Result) []object {
	usage, _ := message.Get("usage").Value().(object)
	final := object{"output_tokens": usage["output_tokens"], "output_tokens_details": usage["output_tokens_details"]}
	usage["output_tokens"], usage["output_tokens_details"] = 1, nil
	events := []object{{"type": "message_start", "message": object{
		"id": message.Get("id").Str, "type": "message", "role": "assistant", "model": message.Get("model").Str, "content": []object{}, "usage": usage,
	}}, {"type": "ping"}}
	for i, block := range message.Get("content").Array() {
		start, _ := block.Value().(object)
		var deltas []object
		for _, part := range []struct{ member, delta, field string }{
			{"text", "text_delta", "text"}, {"thinking", "thinking_delta", "thinking"},
			{"signature", "signature_delta", "signature"}, {"input", "input_json_delta", "partial_json"},
		} {
			whole := block.Get(part.member)
			if !whole.Exists() {
				continue
			}
			if start[part.member] = ""; whole.IsObject() {
				start[part.member] = object{}
			}
			for _, piece := range strings.SplitAfterN(whole.String(), " ", 2) {
				deltas = append(deltas, object{"type": "content_block_delta", "index": i, "delta": object{"type": part.delta, part.field: piece}})
			}
		}
		events = slices.Concat(events, []object{{"type": "content_block_start", "index": i, "content_block": start}}, deltas, []object{{"type": "content_block_stop", "index": i}})
	}
	return append(events, object{"type": "message_delta", "delta": object{"stop_reason": message.Get("stop_reason").Str}, "usage": final}, object{"type": "message_stop"})
}
