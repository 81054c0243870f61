package runner_test

import (
	"context"
	"encoding/json"
	"flag"
	"fmt"
	"io"
	"net/http"
	"net/http/httptest"
	"os"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"

	"worthit/runner"
	"worthit/tasks"
)

var update = flag.Bool("update", false, "rewrite golden files instead of comparing with them")

// What the server answers, by path: a tool call with reasoning and signatures
// that must come back untouched, then a final reply. Each is plain, then streamed.
var wireReplies = map[string][2][2]string{
	"/v1/chat/completions": {{
		`{"choices":[{"message":{"role":"assistant","content":null,"reasoning_details":[{"type":"reasoning.text","text":"hm","signature":"s<1>"}],` +
			`"tool_calls":[{"id":"a","type":"function","function":{"name":"look","arguments":"{}"},"extra_content":{"google":{"thought_signature":"g"}}},` +
			`{"type":"function","function":{"name":"nothing","arguments":""}}]},"finish_reason":"tool_calls"}],` + wireUsage + `}`,
		`data: {"choices":[{"delta":{"reasoning_details":[{"type":"reasoning.text","index":0,"text":"h"}]}}]}` + "\n\n" +
			`data: {"choices":[{"delta":{"reasoning_details":[{"type":"reasoning.text","index":0,"text":"m","signature":"s<1>"}]}}]}` + "\n\n" +
			`data: {"choices":[{"delta":{"tool_calls":[{"index":0,"id":"a","function":{"name":"look","arguments":"{"},"extra_content":{"g":1}}]}}]}` + "\n\n" +
			`data: {"choices":[{"delta":{"tool_calls":[{"index":0,"function":{"arguments":"}"}},{"index":1,"function":{"name":"nothing"}}]}}]}` + "\n\n" +
			`data: {"choices":[{"finish_reason":"tool_calls"}],` + wireUsage + "}\n\ndata: [DONE]\n\n",
	}, {
		`{"choices":[{"message":{"content":"4"},"finish_reason":"stop"}],` + wireUsage + `}`,
		`data: {"choices":[{"delta":{"content":"4"},"finish_reason":"stop"}],` + wireUsage + "}\n\n",
	}},
	"/v1/responses": {
		{wireCalls, `data: {"type":"response.completed","response":` + wireCalls + "}\n\n"},
		{wireFinal, `data: {"type":"response.completed","response":` + wireFinal + "}\n\n"},
	},
}

const (
	wireUsage = `"usage":{"input_tokens":9,"output_tokens":7}`
	wireCalls = `{"status":"completed","output":[{"type":"reasoning","encrypted_content":"s<1>","summary":[]},` +
		`{"type":"function_call","call_id":"a","name":"look","arguments":"{}"},` +
		`{"type":"function_call","call_id":"b","name":"nothing","arguments":""}],` + wireUsage + `}`
	wireFinal = `{"status":"completed","output":[{"type":"message","content":[{"type":"output_text","text":"4"}]}],` + wireUsage + `}`
)

// sent runs one attempt, and returns its requests with their keys sorted.
func sent(t *testing.T, plan runner.Plan, arm runner.Arm, headers bool) string {
	t.Helper()
	var log strings.Builder
	turn := 0
	if len(arm.Tools) == 0 {
		turn = 1
	}
	server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		var body map[string]any
		decoder := json.NewDecoder(r.Body)
		decoder.UseNumber()
		if err := decoder.Decode(&body); err != nil {
			t.Error(err)
		}
		if headers {
			r.Header.Del("Content-Length")
			fmt.Fprintln(&log, r.Method, r.URL, r.Header)
		} else {
			delete(body, "messages")
			delete(body, "input")
		}
		encoder := json.NewEncoder(&log)
		encoder.SetEscapeHTML(false)
		_ = encoder.Encode(body)
		_, _ = io.WriteString(w, wireReplies[r.URL.Path][turn][map[bool]int{true: 1}[arm.Stream]])
		turn++
	}))
	defer server.Close()
	arm.Name, arm.BaseURL = "arm", server.URL+"/v1?api-version=1"
	plan.Arms, plan.Repeats = []runner.Arm{arm}, 1
	plan.Tasks = []tasks.Task{{
		ID: "sum", Question: "Is <2+2> \"4\" & 四?", Answer: []string{"4"},
		History: []tasks.Message{{Role: "user", Content: "Hi"}, {Role: "assistant"}},
	}}
	if err := runner.Run(t.Context(), plan, runner.Hooks{}); err != nil {
		return "error: " + strings.ReplaceAll(err.Error(), "\n", "; ") + "\n"
	}
	return log.String()
}

// TestRequestsOnTheWire pins what each provider is sent, since a change there
// changes what a resumed run measures.
func TestRequestsOnTheWire(t *testing.T) {
	var got strings.Builder
	for _, api := range []string{"chat", "responses"} {
		for _, target := range strings.Fields(`openai:gpt-5.4 azure:mine xai:grok-4.3 deepseek:deepseek-flash gemini:gemini-2.5-flash-lite
			anthropic:claude-sonnet-5 anthropic:claude-haiku-4-5 openrouter:openai/gpt-5.4 moonshot:kimi-k2.6 moonshot:kimi-k3
			dashscope:qwen3.7-plus dashscope:qwen3.8-max dashscope:qwen4 groq:qwen/qwen3-32b groq:openai/gpt-oss-20b vllm:qwen vllm:gpt-oss-20b
			llamacpp:qwen llamacpp:gpt-oss-20b ollama:qwen aibuilder:grok-4-fast generic:m :m`) {
			provider, model, _ := strings.Cut(target, ":")
			for i, effort := range []string{"", "none", "low", "high"} {
				arm := runner.Arm{Provider: provider, Model: model, API: api, Effort: effort}
				fmt.Fprintf(&got, "%s %s %q: %s", api, target, effort, sent(t, runner.Plan{Ceiling: []int{0, 10, 1500, 0}[i]}, arm, false))
			}
		}
		for _, extra := range []string{
			`{"top_p":0.90,"seed":12345678901234567890,"chat_template_kwargs":{"x.y":[1, 2]},"a.b*":null,"0":1,":c":2,"":3,"d|#@\\":4}`,
			`{"stream_options":null,"store":null}`, `{"stream_options":{"x":1},"store":true,"include":[]}`,
			`{"max_completion_tokens":50}`, `{"max_output_tokens":500}`, `{"temperature":0.7}`, `{"temperature":1}`, `{"stream":true}`,
			`{"chat_template_kwargs":{"enable_thinking":false}}`,
		} {
			arm := runner.Arm{Provider: "llamacpp", Model: "m", API: api, Effort: "high", Stream: true, Temperature: new(0.7), MaxTokens: 100}
			if err := json.Unmarshal([]byte(extra), &arm.Extra); err != nil {
				t.Fatal(err)
			}
			fmt.Fprintf(&got, "%s %s: %s", api, extra, sent(t, runner.Plan{}, arm, false))
		}
		for _, stream := range []bool{false, true} {
			says := func(text string) func(context.Context, string) (string, error) {
				return func(context.Context, string) (string, error) { return text, nil }
			}
			fmt.Fprintf(&got, "\n%s, stream=%v, a round of tools:\n%s", api, stream, sent(t, runner.Plan{Ceiling: 600}, runner.Arm{
				Provider: "openai", Model: "gpt-5.4", API: api, Stream: stream, Effort: "high", System: "Be brief.", Temperature: new(0.0),
				APIKey: "sk-test-0123456789", Header: http.Header{"x-team": {"a", "b"}},
				Tools: []runner.Tool{
					{Name: "look", Description: "Look <it> up.", Parameters: json.RawMessage(`{"type": "object", "maximum": 1e400}`), Call: says("four")},
					{Name: "nothing", Call: says("")},
				},
			}, true))
		}
	}

	const golden = "testdata/requests.txt"
	if *update {
		if err := os.WriteFile(golden, []byte(got.String()), 0o666); err != nil {
			t.Fatal(err)
		}
	}
	want, err := os.ReadFile(golden)
	if err != nil {
		t.Fatal(err)
	}
	if diff := cmp.Diff(strings.Split(string(want), "\n"), strings.Split(got.String(), "\n")); diff != "" {
		t.Errorf("the requests have changed (-want +got):\n%s", diff)
	}
}
