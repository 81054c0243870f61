package agent

import (
	"hash/maphash"
	"slices"
	"strings"
	"sync"

	"worthit/internal/model"
	"worthit/internal/provider"
	"worthit/internal/provider/wire"
)

// maxConversations bounds those that an attempt remembers, besides the main one.
const maxConversations = 64

// Conversations tell an attempt's main conversation from titles, summaries and
// subagents, among the requests that name the arm's model.
//
// The main one is the first that offers tools. Another with tools takes over when
// it opens with a summary, or once the main one has come to an answer, unless it
// began while that was at work: a subagent may go on in the background. Until some
// request offers tools, it is one that opens with the question, or goes on for a second turn.
type Conversations struct {
	Question string

	// SideForms holds the forms of the requests, such as that for a title, which an
	// attempt of this agent took for its main conversation until a better one came.
	SideForms *sync.Map

	all     []*Conversation
	main    *Conversation
	summary string // a piece of the last reply to a request with no tools
}

// A Conversation is the requests that carry on from one opening.
type Conversation struct {
	opening  uint64 // a hash of what comes before the model first speaks
	setup    uint64 // of the system prompt and the tools
	form     uint64 // of both, less the question
	tools    bool
	goesOn   bool // it has had a second turn
	Demoted  bool // it was taken for the main one by mistake
	subagent bool // it began while the main one was at work
	atWork   bool // it has called a tool, and come to no answer since

	ending ending // of its last turn

	// Of the last reply.
	replyID  string
	callIDs  []string
	said     string // a piece of its text
	answered bool   // it called no tool
	Tokens   int    // with all that came before it

	told        bool // its system prompt has had a notice
	systemStays bool // as in its first request
	notices     map[mark]string
	unanswered  string // the notice in a request that left its history to the server
	latest      string // the last notice, in a conversation that is all one message
}

var seed = maphash.MakeSeed()

// A Turn is a request in its conversation.
type Turn struct {
	*Conversation
	Main    bool
	Demotes bool         // the turns that were taken for the main conversation so far were not of it
	Results []wire.Entry // what the agent has added since the model last spoke; none on a first turn

	request *provider.Foreign
	last    int  // the entry that a new notice follows, or -1
	grown   bool // its one message has the earlier turns in it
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
	fresh := &Conversation{
		opening: maphash.String(seed, opening.String()), setup: maphash.Comparable(seed, [2]string{r.Instructions, r.Offered}),
		tools: r.Tools, systemStays: r.SystemStays, subagent: cs.main != nil && cs.main.atWork,
	}
	switch main, found := cs.main, cs.find(r, fresh, spoken); {
	case found != nil:
		t.Conversation = found
		found.goesOn, found.tools = found.goesOn || spoken, found.tools || r.Tools
	case !spoken && main != nil && !main.tools && main.setup == fresh.setup && holds(opening.String(), main.said) && holds(opening.String(), piece(cs.Question)):
		t.Conversation, t.last, t.grown, main.goesOn = main, len(r.Entries)-1, true, true
	default:
		fresh.form = maphash.Comparable(seed, [2]string{r.Instructions, strings.Replace(opening.String(), strings.TrimSpace(cs.Question), "", 1)})
		t.Conversation, t.Results, t.last = fresh, nil, -1 // any earlier turns are examples, or what a compaction kept
		cs.all = append(cs.all[max(0, len(cs.all)-maxConversations):], fresh)
	}
	if t.Conversation == cs.main && r.Tools && spoken {
		cs.summary = "" // it has gone on as it was
	}
	if was := cs.main; was != t.Conversation && cs.leads(t.Conversation, r, opening.String()) {
		if t.Demotes = was != nil && !was.tools; t.Demotes {
			was.Demoted = true
		}
		if t.Demotes && !was.goesOn && (t.tools || t.goesOn) {
			cs.SideForms.Store(was.form, true)
		}
		cs.main, cs.summary, t.Demoted = t.Conversation, "", false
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

// find returns the conversation that a request has most in common with, or nil.
func (cs *Conversations) find(r *provider.Foreign, like *Conversation, spoken bool) (best *Conversation) {
	most := 1
	for _, c := range append([]*Conversation{cs.main}, cs.all...) {
		if c == nil {
			continue
		}
		opening, setup, score := r.Previous == "" && c.opening == like.opening, c.setup == like.setup, 0
		for _, sign := range []struct {
			seen   bool
			weight int
		}{
			{r.Previous != "" && c.replyID == r.Previous, 8},
			{opening && (spoken || setup), 4},
			// This one holds when the agent has dropped or rewritten the opening.
			{slices.ContainsFunc(r.Entries, func(e wire.Entry) bool { return e.CallID != "" && slices.Contains(c.callIDs, e.CallID) }), 2},
			{setup, 1},
		} {
			if sign.seen {
				score += sign.weight
			}
		}
		if score > most {
			best, most = c, score
		}
	}
	return best
}

// leads reports whether c takes over as the main conversation.
func (cs *Conversations) leads(c *Conversation, r *provider.Foreign, opening string) bool {
	switch main := cs.main; {
	case c.tools:
		return main == nil || !main.tools || main.answered && !c.subagent || !c.goesOn && c.setup == main.setup && holds(opening, cs.summary)
	case main != nil && (main.tools || main.goesOn):
		return false
	}
	_, side := cs.SideForms.Load(c.form)
	return c.goesOn || !side && slices.ContainsFunc(r.Entries, func(e wire.Entry) bool { return holds(e.Text(), piece(cs.Question)) })
}

// piece is a part of a text by which it can be found in another, though its ends are trimmed or its lines broken anew.
func piece(text string) string {
	text = strings.Join(strings.Fields(text), " ")
	return strings.Clone(text[max(0, len(text)/2-40):min(len(text), len(text)/2+40)])
}

func holds(text, piece string) bool {
	return piece != "" && strings.Contains(strings.Join(strings.Fields(text), " "), piece)
}

// NoteToolless notes the reply to a request with no tools, of any model. It may be a summary of the main conversation.
func (cs *Conversations) NoteToolless(reply *model.Reply) {
	const shortest = 20 // a shorter one may be a title, or in any text by chance
	if cs.main != nil && cs.main.atWork && len(reply.Text) >= shortest {
		cs.summary = piece(reply.Text)
	}
}

// Overflow notes that the turn was too long for the model, so that the agent can only start anew.
func (t Turn) Overflow() { t.answered, t.atWork = true, false }

// Answer notes the model's reply to the turn.
func (t Turn) Answer(reply *model.Reply) {
	t.replyID, t.callIDs, t.unanswered = strings.Clone(reply.ID), nil, ""
	if !t.tools {
		t.said = piece(reply.Text)
	}
	t.answered = len(reply.ToolCalls) == 0 && reply.Finish == model.Stop && !reply.Paused
	t.atWork = len(reply.ToolCalls) > 0 || t.atWork && !t.answered
	for _, call := range reply.ToolCalls {
		t.callIDs = append(t.callIDs, strings.Clone(call.ID))
	}
	if u := reply.Usage; u != nil {
		t.Tokens = u.Input + u.Output
	}
}
