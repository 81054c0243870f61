package fakeapi

import (
	"cmp"
	"fmt"
	"io"
	"maps"
	"net/http"
	"net/http/httptest"
	"strings"
	"testing"
)

// NewResponses starts a server with OpenAI's Responses API, which stores nothing.
// A reply whose Finish is "length" is incomplete.
func NewResponses(t testing.TB, script Script) *Server {
	s := &Server{}
	mux := http.NewServeMux()
	mux.HandleFunc("POST /v1/responses", func(w http.ResponseWriter, in *http.Request) {
		body, err := io.ReadAll(in.Body)
		if err != nil {
			return // the client was killed while it was sending
		}
		r := parseResponses(in, string(body))
		s.mu.Lock()
		s.requests = append(s.requests, r)
		r.N = len(s.requests)
		s.mu.Unlock()
		script(r).writeResponse(w, r)
	})
	server := httptest.NewServer(mux)
	t.Cleanup(server.Close)
	s.URL = server.URL + "/v1"
	return s
}

func parseResponses(in *http.Request, body string) *Request {
	r := parse(in, body)
	r.Effort, r.MaxTokens, r.System = r.Get("reasoning.effort").Str, int(r.Get("max_output_tokens").Int()), r.Get("instructions").Str
	calling := false
	for _, item := range r.Get("input").Array() {
		switch kind := item.Get("type").Str; {
		case item.Get("role").Str == "user":
			r.Question, _ = readContent(item.Get("content"))
		case strings.HasSuffix(kind, "_call"):
			calling = true
		case strings.HasSuffix(kind, "_output") && calling:
			r.Turn, calling = r.Turn+1, false
		}
	}
	return r
}

func (r Reply) writeResponse(w http.ResponseWriter, to *Request) {
	if r.Message != "" {
		r.write(w, to) // an error is the same as on chat
		return
	}
	items := r.responseItems(to)
	started := object{"id": fmt.Sprint("resp_", to.N), "object": "response", "model": cmp.Or(r.Model, to.Model), "status": "in_progress", "output": []object{}}
	whole := maps.Clone(started)
	whole["status"], whole["output"], whole["usage"] = "completed", items, object{
		"input_tokens": r.Input, "output_tokens": r.Output, "total_tokens": r.Input + r.Output,
		"input_tokens_details": object{"cached_tokens": r.Cached}, "output_tokens_details": object{"reasoning_tokens": r.Reasoned},
	}
	if r.Finish == "length" {
		whole["status"], whole["incomplete_details"] = "incomplete", object{"reason": "max_output_tokens"}
	}
	if !to.Get("stream").Bool() {
		w.Header().Set("Content-Type", "application/json")
		fmt.Fprint(w, encode(whole))
		return
	}
	events := []object{{"type": "response.created", "response": started}}
	for i, item := range items {
		empty := maps.Clone(item)
		events = append(events, object{"type": "response.output_item.added", "output_index": i, "item": empty})
		place := object{"output_index": i, "item_id": item["id"]}
		switch item["type"] {
		case "message":
			empty["content"] = []object{}
			events = append(events,
				with(place, object{"type": "response.content_part.added", "content_index": 0, "part": object{"type": "output_text", "text": ""}}),
				with(place, object{"type": "response.output_text.delta", "content_index": 0, "delta": r.Text}))
		case "function_call":
			empty["arguments"] = ""
			events = append(events, with(place, object{"type": "response.function_call_arguments.delta", "delta": item["arguments"]}))
		}
		events = append(events, object{"type": "response.output_item.done", "output_index": i, "item": item})
	}
	w.Header().Set("Content-Type", "text/event-stream")
	for i, event := range append(events, object{"type": fmt.Sprint("response.", whole["status"]), "response": whole}) {
		event["sequence_number"] = i
		fmt.Fprintf(w, "event: %s\ndata: %s\n\n", event["type"], encode(event))
	}
}

func (r Reply) responseItems(to *Request) []object {
	items := []object{}
	if r.Reasoning != "" {
		items = append(items, object{
			"type": "reasoning", "id": fmt.Sprint("rs_", to.N), "encrypted_content": signature(r.Reasoning),
			"summary": []object{{"type": "summary_text", "text": r.Reasoning}},
		})
	}
	if r.Text != "" {
		items = append(items, object{
			"type": "message", "id": fmt.Sprint("msg_", to.N), "role": "assistant", "status": "completed",
			"content": []object{{"type": "output_text", "text": r.Text, "annotations": []object{}}},
		})
	}
	for i, c := range r.Calls {
		id := fmt.Sprintf("%d_%d", to.N, i+1)
		items = append(items, object{"type": "function_call", "id": "fc_" + id, "call_id": "call_" + id, "name": c.Name, "arguments": c.Arguments})
	}
	return items
}

func with(base, more object) object {
	maps.Copy(more, base)
	return more
}
