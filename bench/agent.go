//go:build unix

package main

import (
	"bufio"
	"bytes"
	"errors"
	"fmt"
	"io"
	"net/http"
	"os"
	"strconv"
	"strings"
	"time"
)

// An api is what the agent and the server need to know of one wire.
type api struct {
	name, path, model string

	request string // takes the model, the tools and the history
	tool    string // takes a name
	round   string // a tool call and its result: takes an ID and a text

	opening, token, closing string // events of a stream
}

// token marks the events that hold text.
const token = " word"

const toolSchema = `{"type":"object","properties":{"path":{"type":"string"}},"required":["path"]}`

var apis = []api{{
	name: "chat", path: "/chat/completions", model: model,
	request: `{"model":%q,"stream":true,"stream_options":{"include_usage":true},"tools":[%s],"messages":[{"role":"user","content":"Fix the bug."}%s]}`,
	tool:    `{"type":"function","function":{"name":%q,"description":"Work on a file.","parameters":` + toolSchema + `}}`,
	round: `,{"role":"assistant","content":null,"tool_calls":[{"id":%[1]q,"type":"function","function":{"name":"read","arguments":"{\"path\":\"a.py\"}"}}]}` +
		`,{"role":"tool","tool_call_id":%[1]q,"content":%[2]q}`,
	opening: chunk(`[{"index":0,"delta":{"role":"assistant"},"finish_reason":null}]`),
	token:   chunk(`[{"index":0,"delta":{"content":"` + token + `"},"finish_reason":null}]`),
	closing: chunk(`[{"index":0,"delta":{},"finish_reason":"stop"}]`) + chunk(`[],"usage":{"prompt_tokens":900,"completion_tokens":20,"total_tokens":920}`) + "data: [DONE]\n\n",
}, {
	name: "responses", path: "/responses", model: model,
	request: `{"model":%q,"stream":true,"store":false,"tools":[%s],"input":[{"role":"user","content":"Fix the bug."}%s]}`,
	tool:    `{"type":"function","name":%q,"description":"Work on a file.","parameters":` + toolSchema + `}`,
	round: `,{"type":"function_call","call_id":%[1]q,"name":"read","arguments":"{\"path\":\"a.py\"}"}` +
		`,{"type":"function_call_output","call_id":%[1]q,"output":%[2]q}`,
	opening: event("response.created", `,"response":{"id":"resp_1","status":"in_progress"}`),
	token:   event("response.output_text.delta", `,"item_id":"msg_1","output_index":0,"content_index":0,"delta":"`+token+`"`),
	closing: event("response.completed", `,"response":{"id":"resp_1","model":"`+model+`","status":"completed","output":[{"type":"message",`+
		`"role":"assistant","content":[{"type":"output_text","text":"Done."}]}],"usage":{"input_tokens":900,"output_tokens":20,"total_tokens":920}}`),
}, {
	name: "messages", path: "/messages", model: "claude-sonnet-4-5",
	request: `{"model":%q,"stream":true,"max_tokens":8192,"tools":[%s],"messages":[{"role":"user","content":"Fix the bug."}%s]}`,
	tool:    `{"name":%q,"description":"Work on a file.","input_schema":` + toolSchema + `}`,
	round: `,{"role":"assistant","content":[{"type":"tool_use","id":%[1]q,"name":"read","input":{"path":"a.py"}}]}` +
		`,{"role":"user","content":[{"type":"tool_result","tool_use_id":%[1]q,"content":%[2]q}]}`,
	opening: event("message_start", `,"message":{"id":"msg_1","type":"message","role":"assistant","model":"claude-sonnet-4-5","content":[],"usage":{"input_tokens":900,"output_tokens":1}}`) +
		event("content_block_start", `,"index":0,"content_block":{"type":"text","text":""}`),
	token: event("content_block_delta", `,"index":0,"delta":{"type":"text_delta","text":"`+token+`"}`),
	closing: event("content_block_stop", `,"index":0`) + event("message_delta", `,"delta":{"stop_reason":"end_turn"},"usage":{"output_tokens":20}`) +
		event("message_stop", ""),
}}

func chunk(choices string) string {
	return `data: {"id":"chatcmpl-1","object":"chat.completion.chunk","created":1,"model":"` + model + `","choices":` + choices + "}\n\n"
}

func event(kind, fields string) string {
	return "event: " + kind + "\ndata: {\"type\":\"" + kind + `"` + fields + "}\n\n"
}

// body is a request with a history of about size bytes, in tool results of 1 KB, and then so many short ones.
func (a *api) body(size, more int) []byte {
	code := strings.Repeat("    if name == \"total\":\n        return sum(row[name] for row in rows)\n", 14)
	var history strings.Builder
	for i := 0; history.Len() < size-len(code); i++ {
		fmt.Fprintf(&history, a.round, fmt.Sprint("call_", i), code)
	}
	for i := range more {
		fmt.Fprintf(&history, a.round, fmt.Sprint("later_", i), "ok")
	}
	return fmt.Appendf(nil, a.request, a.model, fmt.Sprintf(a.tool, "read")+","+fmt.Sprintf(a.tool, "edit"), &history)
}

// The agent says in headers what the server is to send, and learns in one whether its request had the notice.
const (
	tokensHeader = "X-Bench-Tokens"
	pacedHeader  = "X-Bench-Paced"
	noticeHeader = "X-Bench-Notice"

	notice = "[Wrap up now.]"

	firstTokenAfter = 20 * time.Millisecond
	tokenEvery      = time.Millisecond
)

// serveStream answers an agent's request.
func (a *api) serveStream(w http.ResponseWriter, r *http.Request) {
	began := time.Now()
	body := bytes.NewBuffer(make([]byte, 0, r.ContentLength+bytes.MinRead))
	_, _ = body.ReadFrom(r.Body) // a broken request has no notice, which the agent reports
	tokens, _ := strconv.Atoi(r.Header.Get(tokensHeader))
	paced := r.Header.Get(pacedHeader) == "true"
	w.Header().Set("Content-Type", "text/event-stream")
	w.Header().Set(noticeHeader, strconv.FormatBool(bytes.Contains(body.Bytes(), []byte(notice))))
	out := bufio.NewWriter(w) // it keeps the first error, and the agent reports a short stream
	_, _ = out.WriteString(a.opening)
	for i := range tokens {
		_, _ = out.WriteString(a.token)
		if paced {
			time.Sleep(firstTokenAfter + time.Duration(i)*tokenEvery - time.Since(began))
			_, _ = out.Flush(), http.NewResponseController(w).Flush()
		}
	}
	_, _ = out.WriteString(a.closing)
	_ = out.Flush()
}

// A job is what one agent does.
type job struct {
	API, History, Requests, Tokens int // API is an index, and History in bytes
	Paced, Proxied                 bool
	Out                            string // the folder for its timings
}

// A timing is the milliseconds from sending a request to its first token, and to its end.
type timing struct{ First, Whole float64 }

const untimed = 2

// work sends the job's requests one after another. The first two are not timed: they
// open the connections, and bring on the nudge that the proxy must put back into all the rest.
func (j job) work() (timings []timing) {
	a := &apis[j.API]
	j.ask(a.body(j.History, 0), 1, false, nil)
	j.ask(a.body(j.History, 1), 1, j.Proxied, nil)
	body := a.body(j.History, 2)
	for range j.Requests {
		var t timing
		began := time.Now()
		j.ask(body, j.Tokens, j.Proxied, func() { t.First = time.Since(began).Seconds() * 1000 })
		t.Whole = time.Since(began).Seconds() * 1000
		timings = append(timings, t)
	}
	return timings
}

// ask reads one stream to its end, and fails unless it is whole.
func (j job) ask(body []byte, tokens int, wantNotice bool, atFirstToken func()) {
	request := must(http.NewRequest(http.MethodPost, os.Getenv("OPENAI_BASE_URL")+apis[j.API].path, bytes.NewReader(body)))
	request.Header = http.Header{
		"Authorization": {"Bearer " + os.Getenv("OPENAI_API_KEY")}, "Content-Type": {"application/json"},
		tokensHeader: {strconv.Itoa(tokens)}, pacedHeader: {strconv.FormatBool(j.Paced)},
	}
	response, err := http.DefaultClient.Do(request)
	check(err)
	if response.StatusCode != http.StatusOK {
		check(fmt.Errorf("%s: %s", response.Status, must(io.ReadAll(response.Body))))
	}
	lines, got := bufio.NewScanner(response.Body), 0
	for lines.Scan() {
		if bytes.Contains(lines.Bytes(), []byte(token)) {
			if got++; got == 1 && atFirstToken != nil {
				atFirstToken()
			}
		}
	}
	check(errors.Join(lines.Err(), response.Body.Close()))
	if noticed := response.Header.Get(noticeHeader); got != tokens || noticed != strconv.FormatBool(wantNotice) {
		check(fmt.Errorf("got %d of %d tokens, and the server saw a notice: %s", got, tokens, noticed))
	}
}
