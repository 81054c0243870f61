package demo

import (
	"context"
	"fmt"
	"io"
	"net/http"
	"slices"
	"strings"
	"testing"

	"github.com/tidwall/gjson"

	"worthit/grading"
	"worthit/runner"
	"worthit/tasks"
)

// codingTools are like those of real agents. The last two have harmless names, and need more than a path.
const codingTools = `[
	{"type":"function","function":{"name":"bash","parameters":{"properties":{"command":{"type":"string"}},"required":["command"]}}},
	{"type":"function","function":{"name":"write","strict":false,"parameters":{"properties":{"path":{},"content":{}},"required":["path"]}}},
	{"type":"custom","custom":{"name":"apply_patch"}},
	{"type":"function","function":{"name":"list","parameters":{"properties":{"command":{}}}}},
	{"type":"function","function":{"name":"read_file","parameters":{"properties":{"path":{},"then":{}},"required":["path","then"]}}},
	{"type":"function","function":{"name":"Read","parameters":{"properties":{"file_path":{},"limit":{}},"required":["file_path"]}}},
	{"type":"function","function":{"name":"ls","parameters":{"properties":{"path":{}}}}}]`

const (
	fixCalls  = `[{"name":"write","arguments":{"path":"a.py","content":"x"}},{"name":"bash","arguments":{"command":"make"}}]`
	looked    = `ls{"path":"."} Read{"file_path":"a.py"}`
	wrote     = ` write{"path":"a.py","content":"x"}`
	made      = ` bash{"command":"make"}`
	lookAgain = ` Read{"file_path":"a.py"}`
	nudgeText = "Wrap up."
)

// serveAgent starts the model for one task whose question names every tool, and files outside the folder.
func serveAgent(t *testing.T, calls string, checked bool) *Server {
	t.Helper()
	task := tasks.Task{ID: "bug", Question: "Use bash, write, list and read_file on a.py, /etc/app.conf and ../b.py with command=oops.", Answer: []string{"7"}}
	if calls != "" {
		task.Columns = tasks.Columns{{Name: CallsColumn, Text: calls}}
	}
	plan := runner.Plan{Tasks: []tasks.Task{task}, Arms: []runner.Arm{{Name: "arm", Agent: "agent", Notice: runner.Notice{Mode: runner.Nudge, Text: nudgeText}}}}
	if checked {
		plan.Check = func(context.Context, tasks.Task, string, string) (grading.Verdict, error) {
			return grading.Verdict{}, nil
		}
	}
	s, err := Start(Config{Plan: plan})
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(s.Close)
	return s
}

func askAsAgent(t *testing.T, s *Server, route string, repeat, turn int, body string) string {
	t.Helper()
	method, path, _ := strings.Cut(route, " ")
	request, _ := http.NewRequestWithContext(t.Context(), method, s.url+path, strings.NewReader(body))
	request.Header.Set(turnHeader, fmt.Sprintf("task=bug&arm=arm&repeat=%d&turn=%d", repeat, turn))
	response, err := http.DefaultClient.Do(request)
	if err != nil {
		t.Fatal(err)
	}
	defer func() { _ = response.Body.Close() }()
	data, _ := io.ReadAll(response.Body)
	if response.StatusCode != http.StatusOK {
		t.Fatalf("%s: %s", response.Status, data)
	}
	return string(data)
}

const (
	chatRoute = "POST /chat/completions"
	opening   = `{"role":"developer","content":[{"type":"text","text":"Be good.","cache_control":{"type":"ephemeral"}}]},` +
		`{"role":"user","name":"me","content":[{"type":"text","text":"Fix it."}]}`
)

// A habit is how an agent carries on a conversation.
type habit struct {
	fields     string // more of the request's
	nudgeAfter int    // the turn whose result ends in the nudge
	forgets    bool   // it sends no history
}

// converse returns the calls that an attempt makes, and its last words.
func converse(t *testing.T, s *Server, repeat int, h habit) (calls, last string) {
	t.Helper()
	messages := opening
	for turn := 1; turn < 10; turn++ {
		body := `{"model":"any","store":false,"stream_options":null,"max_tokens":null,"metadata":{"a":[1]},` + h.fields + `"tools":` + codingTools + `,"messages":[` + messages + `]}`
		m := gjson.Get(askAsAgent(t, s, chatRoute, repeat, turn, body), "choices.0.message")
		call := m.Get("tool_calls.0")
		if !call.Exists() {
			return strings.TrimSpace(calls), m.Get("content").Str
		}
		calls += " " + call.Get("function.name").Str + call.Get("function.arguments").Str
		parts := `{"type":"text","text":"ok"}`
		if turn == h.nudgeAfter {
			parts += `,{"type":"text","text":"` + nudgeText + `"}`
		}
		if !h.forgets {
			messages += `,{"role":"assistant","content":null,"tool_calls":[` + call.Raw + `]},{"role":"tool","tool_call_id":` + call.Get("id").Raw + `,"content":[` + parts + `]}`
		}
	}
	t.Fatal("the work does not end:", calls)
	return "", ""
}

func TestPlaysOnlyTheTasksCallsForAnAgent(t *testing.T) {
	const right, wrong = looked + wrote + made + lookAgain, looked + wrote + lookAgain
	s, solved := serveAgent(t, fixCalls, true), map[string]int{}
	for _, effort := range []string{"none", "high"} {
		for repeat := range 60 {
			h := habit{fields: `"reasoning_effort":"` + effort + `",`, forgets: repeat%2 == 1}
			switch calls, last := converse(t, s, repeat, h); {
			case calls == right && last == english.workDone:
				solved[effort]++
			case calls != wrong || last != english.workLeft:
				t.Fatalf("%s, then %q", calls, last)
			}
		}
	}
	if solved["none"] == 0 || solved["none"] >= solved["high"] || s.Remark() != "" {
		t.Errorf("solved %v; %s", solved, s.Remark())
	}
}

func TestANudgeCanEndTheLooking(t *testing.T) {
	const listed = `ls{"path":"."}`
	s := serveAgent(t, fixCalls, true)
	for after, hurried := range map[int]string{1: listed + wrote + made, 4: looked + wrote + made} {
		var seen []string
		for repeat := range 40 {
			calls, last := converse(t, s, repeat, habit{nudgeAfter: after})
			if seen = append(seen, calls); strings.Contains(calls, made) != (last == english.workDone) || strings.Count(calls, wrote) != 1 {
				t.Errorf("nudged after turn %d: %s, then %q", after, calls, last)
			}
		}
		if !slices.Contains(seen, hurried) || !slices.Contains(seen, looked+wrote+made+lookAgain) {
			t.Errorf("nudged after turn %d: %q", after, seen)
		}
	}
}

func TestSaysWhenItCannotDoAnAgentsWork(t *testing.T) {
	for calls, why := range map[string]string{
		"":                  "it has no column demo_calls",
		"make":              "is not a list of",
		`[{"tool":"bash"}]`: "is not a list of",
		`[{"name":"write"},{"name":"edit"},{"name":"bash"}]`: `the agent offers no tool "edit"`,
	} {
		s := serveAgent(t, calls, true)
		if got, last := converse(t, s, 1, habit{}); got != looked || last != english.workLeft {
			t.Errorf("%s: %s, then %q", calls, got, last)
		}
		if remark := s.Remark(); !strings.Contains(remark, "cannot do the work of 1 task") || !strings.Contains(remark, why) {
			t.Errorf("%s: %s", calls, remark)
		}
	}
}

func TestARequestWithNoToolsGetsText(t *testing.T) {
	s := serveAgent(t, fixCalls, true)
	title := func() {
		if calls, last := converse(t, s, 1, habit{fields: `"tool_choice":"none",`}); calls != "" || last == "" {
			t.Errorf("%s, then %q", calls, last)
		}
	}
	title()
	converse(t, s, 1, habit{})
	if title(); s.Remark() != "" {
		t.Error(s.Remark())
	}
}

func TestAnswersAnAgentWhoseReplyIsGraded(t *testing.T) {
	s := serveAgent(t, "", false)
	if calls, last := converse(t, s, 1, habit{fields: `"reasoning_effort":"xhigh",`}); calls != looked || !strings.HasSuffix(last, "7") || s.Remark() != "" {
		t.Errorf("%s, then %q; %s", calls, last, s.Remark())
	}
}

// OpenAI's own client drops a chunk that does not say what it is.
func TestStreamsAsAgentsExpect(t *testing.T) {
	s := serveAgent(t, fixCalls, true)
	for options, usages := range map[string]int{"": 0, `"stream_options":{"include_usage":true},`: 1} {
		stream := askAsAgent(t, s, chatRoute, 1, 1, `{"stream":true,`+options+`"tools":`+codingTools+`,"messages":[`+opening+`]}`)
		for text, want := range map[string]int{
			`"object":"chat.completion.chunk"`: 2, `"id":"chatcmpl-`: 2, `"name":"ls"`: 1, `"finish_reason":"tool_calls"`: 1, `"prompt_tokens":`: usages, "[DONE]": 1,
		} {
			if got := strings.Count(stream, text); got != want {
				t.Errorf("%s occurs %d times in %s", text, got, stream)
			}
		}
	}
	if models := askAsAgent(t, s, "GET /models", 0, 0, ""); gjson.Get(models, "data.0.id").Str != modelName {
		t.Error(models)
	}
}
