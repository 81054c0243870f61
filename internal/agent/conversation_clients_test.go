package agent

import (
	"fmt"
	"strings"
	"sync"
	"testing"

	"worthit/internal/model"
	"worthit/internal/provider"
)

// The requests have the forms that Claude Code 2.1 sends.
func TestMainConversationOfARealAgent(t *testing.T) {
	type step struct {
		opening, results, remark string // results are the IDs of the calls so far
		calls                    string // the reply's, or "" for an answer
		main                     bool
	}
	for name, steps := range map[string][]step{
		"a subagent goes on while the main one waits": {
			{"task", "", "", "a", true}, {"subtask", "", "", "x", false}, {"task", "a", "", "", true},
			{"subtask", "x", "", "y", false}, {"task", "a", "one is done", "", true}, {"subtask", "x y", "", "", false},
		},
		"a summary is asked for with the tools, and without the last round": {
			{"task", "", "", "a", true}, {"task", "a", "", "b", true}, {"task", "a", "Summarise.", "", false},
			{"summary", "b", "", "c", true}, {"summary", "b c", "", "", true},
		},
		"a reply is thrown away, and asked for again": {
			{"task", "", "", "a", true}, {"task", "a", "It is noon.", "b", true}, {"task", "a", "It is noon.", "c", true},
		},
		"a server gives every call the same ID": {
			{"task", "", "", "a", true}, {"task", "a", "It is noon.", "a", true}, {"task", "a a", "It is one.", "", true},
		},
	} {
		cs := Conversations{Question: "task", SideForms: new(sync.Map)}
		for i, s := range steps {
			turns := fmt.Sprintf(`{"role":"user","content":%q}`, s.opening)
			for id := range strings.FieldsSeq(s.results) {
				turns += fmt.Sprintf(`,{"role":"assistant","content":[]},{"role":"user","content":[{"type":"tool_result","tool_use_id":%q,"content":"ok"}]}`, id)
			}
			if s.remark != "" {
				turns = strings.TrimSuffix(turns, "]}") + fmt.Sprintf(`,{"type":"text","text":%q}]}`, s.remark)
			}
			request, err := provider.ReadForeign(provider.Messages, `{"model":"m","tools":[{"name":"Bash"}],"messages":[`+turns+`]}`)
			if err != nil {
				t.Fatal(err)
			}
			turn, reply := cs.Place(&request), &model.Reply{Finish: model.Stop}
			if turn.Main != s.main {
				t.Errorf("%s: request %d is of the main conversation: %v", name, i+1, turn.Main)
			}
			if s.calls != "" {
				reply.ToolCalls = []model.ToolCall{{ID: s.calls}}
			}
			turn.Answer(reply)
		}
	}
}
