package provider

import (
	"io"
	"net/http"
	"strings"
	"testing"

	"worthit/internal/model"
)

const (
	partA      = `{"model":"m-1","choices":[{"index":0,"delta":{"role":"assistant","content":"4"},"finish_reason":null}],"usage":null}`
	partB      = `{"model":"m-1","choices":[{"index":0,"delta":{"content":"2"}}]}`
	finishPart = `{"choices":[{"index":0,"delta":{},"finish_reason":"stop"}]}`
	counts     = `{"prompt_tokens":9,"completion_tokens":2}`
	usagePart  = `{"choices":[],"usage":` + counts + `}`
)

var wholeStream = events(partA, partB, finishPart, usagePart, "[DONE]")

func streamed(server *recorder) model.Setup {
	cfg := server.config("generic")
	cfg.Stream = true
	return cfg
}

func TestStreamsThatAreWhole(t *testing.T) {
	for name, body := range map[string]string{
		"plain":               wholeStream,
		"many keep-alives":    strings.Repeat(": keep-alive\n\n", 5000) + wholeStream,
		"CRLF and a BOM":      "\uFEFF" + strings.ReplaceAll(wholeStream, "\n", "\r\n"),
		"no blank lines":      strings.ReplaceAll(strings.ReplaceAll(wholeStream, "\n\n", "\n"), "data: ", "data:"),
		"data over two lines": strings.Replace(wholeStream, `"choices":`, "\ndata: \"choices\":", 1),
		"empty events":        "data:\n\nevent: ping\ndata: {}\n\n" + wholeStream,
		"no [DONE]":           events(partA, partB, finishPart, usagePart),
		"no finish reason":    events(partA, partB, usagePart, "[DONE]"),
		"a second choice":     events(partA, `{"choices":[{"index":1,"delta":{"content":"x"}}]}`, partB, finishPart, usagePart, "[DONE]"),
		"Moonshot's usage":    events(partA, partB, `{"choices":[{"delta":{},"finish_reason":"stop","usage":`+counts+`}]}`, "[DONE]"),
		"Groq's usage":        events(partA, partB, finishPart, `{"choices":[],"x_groq":{"usage":`+counts+`}}`, "[DONE]"),
		"not a stream":        `{"model":"m-1","choices":[{"message":{"content":"42"},"finish_reason":"stop"}],"usage":` + counts + `}`,
	} {
		t.Run(name, func(t *testing.T) {
			reply := mustComplete(t, streamed(answer(t, 200, body)), ask)
			if reply.Text != "42" || reply.Model != "m-1" || reply.Finish != model.Stop || reply.Usage == nil || reply.Usage.Output != 2 ||
				(reply.FirstToken > 0) == (name == "not a stream") {
				t.Errorf("%+v", reply)
			}
		})
	}
}

func TestStreamsThatFail(t *testing.T) {
	for name, c := range map[string]struct {
		api, body string
		kind      model.Kind
		says      string
	}{
		"empty":                 {Chat, "", model.Transient, "ended before"},
		"only keep-alives":      {Chat, ": keep-alive\n\n", model.Transient, "ended before"},
		"[DONE] after a break":  {Chat, events(partA, "[DONE]"), model.Transient, "ended before"},
		"a hole":                {Chat, events(partA, `{"choices":[{"del`, finishPart, usagePart, "[DONE]"), model.Transient, "not JSON"},
		"error after a comment": {Chat, ": hi\n\n" + events(partA, `{"error":{"code":500,"message":"Failed to parse input"}}`), model.Transient, "Failed to parse input"},
		"error as a field":      {Chat, `error: {"code":400,"message":"exceeds the available context size"}` + "\n\n", model.Overflow, "context size"},
		"error as a bare line":  {Chat, events(partA) + `{"error":{"message":"gone"}}`, model.Transient, "gone"},
		"error at the top":      {Chat, events(partA, `{"object":"error","message":"engine died","code":500}`), model.Transient, "engine died"},
		"error without events":  {Chat, `{"error":{"message":"slow down","code":429}}`, model.RateLimited, "slow down"},
		"OpenRouter's error":    {Chat, events(partA, `{"error":{"code":"server_error","message":"Provider disconnected"},"choices":[{"delta":{},"finish_reason":"error"}]}`), model.Transient, "Provider disconnected"},
		"Groq's error":          {Chat, events(partA, `{"choices":[],"x_groq":{"error":"over_capacity"}}`, "[DONE]"), model.Transient, "over_capacity"},
		"response ends early":   {Responses, events(`{"type":"response.output_text.delta","delta":"4"}`, "[DONE]"), model.Transient, "ended before"},
		"response fails":        {Responses, events(`{"type":"response.failed","response":{"error":{"code":"rate_limit_exceeded","message":"wait"}}}`), model.RateLimited, "wait"},
		"response error":        {Responses, events(`{"type":"error","error":{"type":"insufficient_quota","message":"pay"}}`), model.NoCredit, "pay"},
		"flat response error":   {Responses, events(`{"type":"error","code":"context_length_exceeded","message":"long"}`), model.Overflow, "long"},
	} {
		t.Run(name, func(t *testing.T) {
			cfg := streamed(answer(t, 200, c.body))
			cfg.API = c.api
			reply, e := mustFail(t, cfg, ask)
			if e.Kind != c.kind || !strings.Contains(e.Message, c.says) || !e.Accepted || reply.Text != "" {
				t.Errorf("%+v, %+v", *e, reply)
			}
		})
	}
}

// Wherever a body is cut, the result is the whole text or a retry, never a part.
func TestCutAtEveryByte(t *testing.T) {
	for _, whole := range []string{wholeStream, strings.Replace(okBody, `"4"`, `"42"`, 1)} {
		for n := range len(whole) + 1 {
			reply, err := canned(t, model.Setup{Stream: whole == wholeStream}, 200, whole[:n]).Complete(t.Context(), ask)
			if e, failed := err.(*model.Error); failed && (e.Kind != model.Transient || !e.Accepted || n == len(whole)) || !failed && reply.Text != "42" { //nolint:errorlint // never wrapped
				t.Fatalf("cut at %d: %+v, %v", n, reply, err)
			}
		}
	}
}

func TestStreamLeftOpen(t *testing.T) {
	server := serve(t, func(w http.ResponseWriter, r *http.Request) {
		_, _ = io.WriteString(w, wholeStream)
		w.(http.Flusher).Flush()
		<-r.Context().Done()
	})
	if reply := mustComplete(t, streamed(server), ask); reply.Text != "42" {
		t.Errorf("%+v", reply)
	}
}
