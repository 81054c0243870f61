package agent

import (
	"encoding/json"
	"regexp"
	"strings"
	"sync"
	"testing"

	"worthit/internal/model"
	"worthit/internal/provider"
	"worthit/internal/provider/wire"
)

// A step is a request's fields, less its model and with ' for ". What is between < and > is not the agent's, and
// must be added: <S> and <N> are the system notice and another, after a blank line. A step that starts with + is a side request.
type step struct {
	fields string
	notice bool   // one is due, if the turn takes it
	calls  string // the ID of the reply's tool call, or "" for an answer, or "-" for no reply
}

var nextAttempt step

func play(t *testing.T, api, system string, steps []step) {
	t.Helper()
	cs := Conversations{Question: "Fix it", SideForms: new(sync.Map)}
	for i, s := range steps {
		if s == nextAttempt {
			cs = Conversations{Question: cs.Question, SideForms: cs.SideForms}
			continue
		}
		fields, side := strings.CutPrefix(s.fields, "+")
		want := strings.ReplaceAll(`{'model':'m',`+strings.ReplaceAll(fields, "TOOLS", "'tools':[{}]")+`}`, "'", `"`)
		body := regexp.MustCompile("<.*?>").ReplaceAllString(want, "")
		request, err := provider.ReadForeign(api, body)
		if err != nil {
			t.Fatalf("step %d: %v: %s", i, err, body)
		}
		turn, notice := cs.Place(&request), ""
		if s.notice && turn.TakesNotice() {
			notice = "N"
		}
		want = strings.NewReplacer("<S>", `\n\nS`, "<N>", `\n\nN`, "<", "", ">", "").Replace(want)
		if got := wire.Add(body, turn.Additions(system, notice)); got != want || turn.Main == side {
			t.Errorf("step %d is main: %v, and sends\n%s, want\n%s", i, turn.Main, got, want)
		}
		reply := model.Reply{Finish: model.Stop, ID: "r" + s.calls, Text: "What has been done so far"}
		if s.calls != "" {
			reply.ToolCalls = []model.ToolCall{{ID: s.calls}}
		}
		if s.calls != "-" {
			turn.Answer(&reply)
		}
		if s.calls != "-" && !request.Tools {
			cs.NoteToolless(&reply)
		}
	}
}

func TestConversations(t *testing.T) {
	const (
		user, said = "{'role':'user','content':'Fix it'}", "{'role':'assistant'}"
		a, b       = said + ",{'role':'tool','tool_call_id':'a','content':'x<N>'}", said + ",{'role':'tool','tool_call_id':'b','content':'y'}"
	)
	chat := func(messages ...string) string { return "TOOLS,'messages':[" + strings.Join(messages, ",") + "]" }
	bare := func(messages ...string) string { return strings.TrimPrefix(chat(messages...), "TOOLS,") }
	sub := "{'role':'user','content':'Find the tests'}"
	for name, c := range map[string]struct {
		api, system string
		steps       []step
	}{
		"a subagent gets no notice, even with the same call IDs": {provider.Chat, "", []step{
			{chat(user), true, "a"}, {"+" + chat(sub), true, "a"}, {"+" + chat(sub, strings.ReplaceAll(a, "<N>", "")), true, ""}, {chat(user, a), true, "b"},
		}},
		"a request that is sent again gets no second notice": {provider.Chat, "", []step{{chat(user), false, "a"}, {chat(user, a), true, "-"}, {chat(user, a), true, ""}}},
		"a notice follows its result when the history is cut": {provider.Chat, "", []step{
			{chat(user), false, "a"}, {chat(user, a), true, "b"}, {chat("{'role':'user','content':'Summary'}", a, b), false, "c"},
		}},
		"a summary keeps the old notices, and the next conversation takes over": {provider.Chat, "", []step{
			{chat(user), false, "a"}, {chat(user, a), true, "b"}, {"+" + bare(user, a, b, sub), true, "-"}, {chat(user, a, b, sub), false, ""}, {chat(sub), true, "c"},
		}},
		"a remark that the agent adds last does not hold the notice": {provider.Chat, "", []step{{chat(user), false, "a"}, {chat(user, a, sub), true, "b"}, {chat(user, a, b, sub), false, ""}}},
		"an agent with no tools": {provider.Chat, "S", []step{
			{"+" + bare(sub), true, ""}, {bare("<{'role':'system','content':'S'},>" + user), true, ""}, {"+" + bare(sub), true, ""},
			{bare("<{'role':'system','content':'S'},>"+user, said, "{'role':'user','content':[{'type':'text','text':'exit 1<N>'}]}"), true, ""},
			{bare("<{'role':'system','content':'S'},>"+user, said, "{'role':'user','content':'exit 1<N>'}", said, "{'role':'user','content':'exit 1'}"), false, ""},
		}},
		"a title after the first turn": {provider.Chat, "S", []step{{chat("{'role':'developer','content':'Be good<S>'}", user), false, "a"}, {"+" + bare(user), false, ""}}},
		"a title that comes first is known from then on, and a task may need no tools": {provider.Chat, "S", []step{
			{bare("{'role':'system','content':'Title<S>'}", user), false, ""}, {chat("{'role':'system','content':'Work<S>'}", user), false, ""}, nextAttempt,
			{"+" + bare("{'role':'system','content':'Title'}", user), false, ""}, {bare("{'role':'system','content':'Work<S>'}", user), false, ""},
		}},
		"a forced call is the form of a reply": {provider.Chat, "", []step{
			{"'tool_choice':{'function':{'name':'route'}}," + chat("{'role':'user','content':'Route: Fix it'}"), false, "z"}, {chat(user), false, "a"}, {chat(user, a), true, ""},
		}},
		"a subagent with the same question": {provider.Chat, "", []step{
			{chat(user), false, "a"}, {"+" + chat("{'role':'system'}", user), true, "b"}, {"+" + chat("{'role':'system'}", user, b), true, ""}, {chat(user, a), true, ""},
		}},
		"a summary from a request of its own": {provider.Chat, "", []step{
			{chat(user), false, "z"}, {"+" + bare(sub), true, ""}, {chat("{'role':'user','content':'Go on. What has been done so far'}"), true, "a"},
			{chat("{'role':'user','content':'Go on. What has been done so far'}", a), true, ""},
		}},
		"one message that grows": {provider.Chat, "", []step{
			{bare(user), true, ""}, {bare("{'role':'user','content':'Fix it. What has been done so far. 1<N>'}"), true, ""},
			{bare("{'role':'user','content':'Fix it. What has been done so far. 1 What has been done so far. 2<N>'}"), false, ""},
		}},
		"messages": {provider.Messages, "S", []step{
			{chat(user) + "<,'system':'S'>", false, "a"},
			{"'system':[{'type':'text','text':'s<S>','cache_control':{}}]," + chat(user, said, "{'role':'user','content':[{'type':'tool_result','tool_use_id':'z'},"+
				"{'type':'tool_result','tool_use_id':'a','content':[{'type':'image'}<,{'type':'text','text':'N'}>]},{'type':'text','text':'t'}]}"), true, "b"},
			{"'system':'s<S>'," + chat(user, said, "{'role':'user','content':[{'type':'tool_result','tool_use_id':'a'<,'content':'N'>}]}"), false, ""},
		}},
		"responses": {provider.Responses, "S", []step{
			{"TOOLS,'instructions':'i<S>','input':'Fix it'", false, "a"},
			{"TOOLS,'instructions':'i<S>','input':[" + user + ",{'type':'shell_call'},{'type':'shell_call_output','call_id':'a','output':[]}<,{'role':'user','content':'N'}>]", true, ""},
		}},
		"responses that the server keeps": {provider.Responses, "S", []step{
			{"TOOLS,'input':[{'role':'system','content':'s<S>'}," + user + "]", false, "a"},
			{"TOOLS,'previous_response_id':'ra','input':[{'type':'function_call_output','call_id':'a','output':'x<N>'}]", true, "-"},
			{"TOOLS,'previous_response_id':'ra','input':[{'type':'function_call_output','call_id':'a','output':'x<N>'}]", false, "a"},
			{"TOOLS,'previous_response_id':'ra','input':[{'type':'function_call_output','call_id':'a','output':'x'}]", false, ""},
		}},
	} {
		t.Run(name, func(t *testing.T) { play(t, c.api, c.system, c.steps) })
	}
}

func FuzzNoticesKeepARequestValid(f *testing.F) {
	for _, fields := range []string{
		`"system":[],"messages":[{"role":"user"},{"role":"assistant"},{"role":"tool","content":null},{"role":"user","content":[{"type":"tool_result","content":{}}]}]`,
		`"instructions":7,"input":[ {"role":"user","content":[ ]} , {"type":"x_call"} , {"type":"x_output","output":{}} ]`,
		`"messages":[1],"input":"","previous_response_id":"r"`,
	} {
		f.Add(` {"model":"m","tools":[1],`+fields+"} \n", "a \"notice\"\n")
	}
	f.Fuzz(func(t *testing.T, body, notice string) {
		for _, api := range provider.APIs() {
			request, err := provider.ReadForeign(api, body)
			if err != nil {
				continue
			}
			cs := Conversations{SideForms: new(sync.Map)}
			cs.Place(&request).Answer(&model.Reply{ID: request.Previous})
			turn, last := cs.Place(&request), ""
			if turn.TakesNotice() {
				last = notice
			}
			if got := wire.Add(body, turn.Additions(notice, last)); !json.Valid([]byte(got)) || len(got) < len(body)-len("null")*2 {
				t.Errorf("%s: %s became %s", api, body, got)
			}
		}
	})
}
