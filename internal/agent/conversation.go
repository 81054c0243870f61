package agent

import (
	"cmp"
	"hash/maphash"
	"slices"
	"strings"
	"sync/atomic"

	"worthit/internal/model"
	"worthit/internal/provider"
	"worthit/internal/provider/wire"
)

// maxConversations bounds those that an attempt remembers, besides the main one.
const maxConversations = 64

// Conversations tell an attempt's main conversation from titles, summaries and
// subagents, among the requests that name the arm's model.
//
// The main one is the first that offers tools. Another with tools takes over once
// it has come to an answer, as after a compaction, unless it began while the main
// one was at work: a subagent may go on in the background. For an agent that never
// offers tools, it is one that opens with the prompt, or goes on for a second turn.
type Conversations struct {
	Prompt    string
	UsesTools *atomic.Bool // whether any attempt of this agent has offered some

	all  []*Conversation
	main *Conversation
}

// A Conversation is the requests that carry on from one opening.
type Conversation struct {
	opening uint64
	tools   bool
	goesOn  bool // it has had a second turn
	Ousted  bool // it was taken for the main one by mistake
	helper  bool // it began while the main one was at work
	works   bool // it has called a tool, and come to no answer since

	ending ending // of its last turn

	// Of the last reply.
	replyID  string
	callIDs  []string
	answered bool // it called no tool
	Tokens   int  // with all that came before it

	told        bool // its system prompt has had a notice
	systemStays bool // as in its first request
	notices     map[mark]string
	unanswered  string // the notice in a request that left its history to the server
}

// A mark names an entry in every request that repeats it: the nth with this call's ID, or with this text.
type mark struct {
	id   string
	text uint64
	nth  int
}

var seed = maphash.MakeSeed()

// A Turn is a request in its conversation.
type Turn struct {
	*Conversation
	Main    bool
	Ousts   bool         // the turns that were taken for the main conversation so far were not of it
	Results []wire.Entry // what the agent has added since the model last spoke; none on a first turn

	request *provider.Foreign
	last    int // the entry that a new notice follows, or -1
}

// Place finds the conversation of a request.
func (cs *Conversations) Place(r *provider.Foreign) Turn {
	t := Turn{request: r, last: -1}
	var opening strings.Builder
	spoken := r.Previous != ""
	for i, entry := range r.Entries {
		switch {
		case entry.Role == wire.Assistant:
			spoken, t.Results, t.last = true, nil, -1
		case !spoken:
			opening.WriteString(entry.Text())
		default:
			// A result stays in the history, where a remark that the agent adds after it may not.
			if t.Results = append(t.Results, entry); entry.Role == wire.Tool || t.last < 0 || r.Entries[t.last].Role != wire.Tool {
				t.last = i
			}
		}
	}
	key := maphash.String(seed, opening.String())
	if t.Conversation = cs.find(r, key, spoken); t.Conversation == nil {
		t.Conversation = &Conversation{opening: key, tools: r.Tools, systemStays: r.SystemStays, helper: cs.main != nil && cs.main.works}
		cs.all = append(cs.all[max(0, len(cs.all)-maxConversations):], t.Conversation)
		t.Results, t.last = nil, -1 // any earlier turns are examples, or what a compaction kept
	} else if spoken {
		t.goesOn, t.tools = true, t.tools || r.Tools
	}
	if r.Tools {
		cs.UsesTools.Store(true)
	}
	if was := cs.main; was != t.Conversation && cs.leads(t.Conversation, r) {
		if t.Ousts = was != nil && !was.tools; t.Ousts {
			was.Ousted = true
		}
		cs.main, t.Ousted = t.Conversation, false
	}
	// A request that repeats the history without its tools asks for a summary or a title.
	t.Main = t.Conversation == cs.main && (r.Tools || !t.tools || t.last >= 0 && r.Entries[len(r.Entries)-1].Role == wire.Tool)
	t.Main = t.Main && !t.goesBack()
	return t
}

// goesBack reports whether the turn leaves out the calls of the last reply, and
// asks something new in their place, as Claude Code does for a summary.
func (t Turn) goesBack() bool {
	var now ending
	if r := t.request; t.last >= 0 && r.Previous == "" {
		remark := r.Remark
		if last := r.Entries[len(r.Entries)-1]; last.Role == wire.User {
			remark = last.Text()
		}
		now = ending{strings.Clone(r.Entries[t.last].CallID), t.last, maphash.String(seed, remark), remark != ""}
	}
	if was := t.ending; len(t.callIDs) > 0 && now.callID != "" && now.callID == was.callID && now.at == was.at && now.remarks && now.remark != was.remark {
		return true
	}
	t.ending = now
	return false
}

// An ending is the last result in a request, and what the agent said after it.
type ending struct {
	callID  string
	at      int // among the entries
	remark  uint64
	remarks bool
}

func (cs *Conversations) find(r *provider.Foreign, opening uint64, spoken bool) *Conversation {
	for _, same := range []func(*Conversation) bool{
		func(c *Conversation) bool { return r.Previous != "" && c.replyID == r.Previous },
		func(c *Conversation) bool { return r.Previous == "" && c.opening == opening && c.tools == r.Tools },
		func(c *Conversation) bool { // the agent has dropped or rewritten the opening
			return slices.ContainsFunc(r.Entries, func(e wire.Entry) bool { return e.CallID != "" && slices.Contains(c.callIDs, e.CallID) })
		},
		func(c *Conversation) bool { return spoken && c.opening == opening },
	} {
		if cs.main != nil && same(cs.main) {
			return cs.main
		}
		if i := slices.IndexFunc(cs.all, same); i >= 0 {
			return cs.all[i]
		}
	}
	return nil
}

// leads reports whether c takes over as the main conversation.
func (cs *Conversations) leads(c *Conversation, r *provider.Foreign) bool {
	switch main := cs.main; {
	case c.tools:
		return main == nil || !main.tools || main.answered && !c.helper
	case cs.UsesTools.Load(), main != nil && main.goesOn:
		return false
	}
	prompt := strings.Join(strings.Fields(cs.Prompt), " ")
	return c.goesOn || slices.ContainsFunc(r.Entries, func(e wire.Entry) bool {
		return strings.Contains(strings.Join(strings.Fields(e.Text()), " "), prompt)
	})
}

// TakesNotice reports whether the turn ends in something of the agent's that has no notice yet.
func (t Turn) TakesNotice() bool {
	return t.Main && t.last >= 0 && (t.request.Previous != "" || t.notices == nil || t.notices[t.marks()[t.last]] == "")
}

// Additions are the notices that the turn's request must carry: system, unless it
// is "", at the end of the system prompt; each earlier one at its old place, since
// the agent never saw it; and notice, unless it is "", at the end.
func (t Turn) Additions(system, notice string) (additions []wire.Addition) {
	r := t.request
	if system != "" && t.Main {
		t.told = true
	}
	if t.told && (r.Previous == "" || !t.systemStays) {
		additions = append(additions, wire.Addition{Place: r.System, Text: system})
	}
	switch {
	case r.Previous != "" && t.last >= 0 && notice+t.unanswered != "": // the server keeps the turn once it has answered it
		t.unanswered = cmp.Or(notice, t.unanswered)
		return append(additions, wire.Addition{Place: r.Entries[t.last].End(), Text: t.unanswered})
	case r.Previous != "", t.notices == nil && notice == "":
		return additions
	}
	marks := t.marks()
	if notice != "" {
		if t.notices == nil {
			t.notices = map[mark]string{}
		}
		t.notices[marks[t.last]] = notice
	}
	for i, m := range marks {
		if text := t.notices[m]; text != "" {
			additions = append(additions, wire.Addition{Place: r.Entries[i].End(), Text: text})
		}
	}
	return additions
}

func (t Turn) marks() []mark {
	marks, seen := make([]mark, len(t.request.Entries)), map[mark]int{}
	for i, entry := range t.request.Entries {
		if entry.Role == wire.Assistant {
			continue
		}
		m := mark{id: entry.CallID}
		if m.id == "" {
			m.text = maphash.String(seed, entry.Text())
		}
		seen[m]++
		m.nth = seen[m]
		marks[i] = m
	}
	return marks
}

// Answer notes the model's reply to the turn.
func (t Turn) Answer(reply *model.Reply) {
	t.replyID, t.callIDs, t.unanswered = strings.Clone(reply.ID), nil, ""
	t.answered = len(reply.ToolCalls) == 0 && reply.Finish == model.Stop && !reply.Paused
	t.works = len(reply.ToolCalls) > 0 || t.works && !t.answered
	for _, call := range reply.ToolCalls {
		t.callIDs = append(t.callIDs, strings.Clone(call.ID))
	}
	if u := reply.Usage; u != nil {
		t.Tokens = u.Input + u.Output
	}
}
