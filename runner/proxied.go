package runner

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"
	"sync"
	"time"

	"worthit/internal/agent"
	"worthit/internal/meter"
	"worthit/internal/model"
	"worthit/internal/plain"
	"worthit/internal/provider/wire"
)

// keptResult is how much of a tool's arguments or result, or of a reply on the way, is stored.
const keptResult = 16 << 10

// A proxied is the state of an attempt whose agent is behind the proxy.
type proxied struct {
	*attempt
	shared  *agentArm
	access  *agent.Access
	watch   *agent.Clock
	flying  context.Context         // ends the requests at the server
	running context.Context         // ends the agent, and the requests that are still waiting
	end     context.CancelCauseFunc // of running, with how the attempt ends

	mu            sync.Mutex // guards the record, and all below
	freed         *sync.Cond // of reserved
	reserved      int        // tokens of the ceiling that requests in flight may use
	conversations agent.Conversations
	turns         int          // answered in the main conversation
	last          *model.Reply // of the main conversation, until its round is stored
	asked         []string     // the models that requests have named
	reached       bool         // one of them was the arm's
	admitted      int          // requests so far
	lastFault     openFault    // of any request
	workFault     openFault    // of one that the agent needed for its work
	refusal       string       // why we did not pass the last request on
}

// An openFault is a request's fault that no later request has made good.
type openFault struct {
	*model.Error
	after int  // requests had been admitted by then
	tools bool // its request offered some
}

var errExited = errors.New("the agent has ended")

// runProxied runs an agent, and serves its requests until it ends or must be ended.
func (a *attempt) runProxied(ctx context.Context, arm *agentArm, start agent.Start) error {
	p := &proxied{attempt: a, shared: arm, conversations: agent.Conversations{Question: a.question(), SideForms: &arm.sideForms}}
	p.freed = sync.NewCond(&p.mu)
	var drop context.CancelFunc
	p.flying, drop = context.WithCancel(ctx)
	defer drop()
	p.running, p.end = context.WithCancelCause(ctx)
	p.watch = agent.StartClock(a.plan.Timeout, func() { p.end(meter.Timeout(a.plan.Timeout)) })
	p.access = a.proxy.Open(p.serve)
	start.Access = p.access

	exit, err := arm.program.Run(p.running, start)
	couldNotStart := err != nil && p.running.Err() == nil
	a.clock.Used = p.watch.Stop(exit.At)
	p.end(errExited)
	// Replies on their way are paid for, and their usage comes last.
	defer time.AfterFunc(faultGrace, drop).Stop()
	p.refusal = cmp.Or(p.access.Close(), p.refusal)
	if couldNotStart {
		return a.cannotStart(ctx, err)
	}
	if p.last != nil {
		a.unfinished = unfinished(p.last.Finish)
	}
	if p.last != nil && (len(p.last.ToolCalls) > 0 || err != nil) {
		p.storeRound(nil, "")
	}
	a.record.Reply = agent.ReadOutput(exit.Stdout).Reply
	return p.outcome(ctx, exit)
}

// outcome is nil if the agent came to an end of its own that can be graded.
func (p *proxied) outcome(ctx context.Context, exit agent.Exit) error {
	cause := context.Cause(p.running)
	_, timedOut := errors.AsType[meter.Timeout](cause)
	if timedOut {
		p.clock.Used = p.plan.Timeout
	}
	switch exited := errors.Is(cause, errExited); {
	case ctx.Err() != nil:
		return meter.ErrAbandoned
	case !p.reached && (timedOut || exited && exit.Status.OK()):
		p.record.Bypassed = true
		return &ending{Error, p.bypass() + p.outputEnd(exit)}
	case !exited:
		return cause
	case p.record.AtLimit: // by a reply that the agent did not wait for
		return p.cutOff()
	}
	failure := p.failedRequest(exit)
	switch {
	case !exit.Status.OK() && cmp.Or(failure, p.unfinished) != nil, p.unfinished != nil && p.plan.Check == nil:
		return cmp.Or(failure, p.unfinished)
	case !exit.Status.OK():
		p.record.ModelFault = p.reached
		return &ending{Error, p.failure(exit) + p.refused()}
	case failure != nil && !slices.ContainsFunc(p.record.Requests, func(r Request) bool { return r.Status == Answered }):
		return failure
	case failure == nil && p.turns == 0 && p.arm.Notice.Mode.endsSystem():
		p.record.Bypassed = true
		return &ending{Error, "no answered request offered tools or held the task's question, so there was no main conversation to give the notice"}
	}
	p.unfinished = cmp.Or(failure, p.unfinished) // some agents exit with 0 after a failed request, and some have got by without it
	return nil
}

// failedRequest is the ending that a failed request gives the attempt, or nil if none may have kept the agent from its work.
func (p *proxied) failedRequest(exit agent.Exit) error {
	fault := p.workFault.Error
	if last := p.lastFault.Error; fault == nil && last != nil && (!exit.Status.OK() || last.Kind.Retryable()) {
		fault = last
	}
	switch {
	case fault == nil:
		return nil
	case fault.Kind == model.Filtered:
		return &ending{Refused, fault.Error()}
	}
	p.record.ModelFault = fault.Kind == model.Garbled || fault.Kind == model.Overflow && p.turns > 0
	return &ending{Error, fmt.Sprintf("%v after its request did: %v", ErrAgentFailed, fault)}
}

// bypass says what came through the proxy, in place of a request to the arm's model.
func (p *proxied) bypass() string {
	if len(p.asked) > 0 {
		return fmt.Sprintf("the agent asked for %s, and never for %s", plain.Clip(plain.List(p.asked), 200), p.arm.Model) + p.refused()
	}
	return "no request of the agent's came through the proxy" + p.refused()
}

func (p *proxied) refused() string {
	if p.refusal == "" {
		return ""
	}
	return "; the proxy refused a request: " + plain.Line(p.refusal)
}

// storeRound enters the last reply in the record, with what the agent sent back. p.mu is held, or the access closed.
func (p *proxied) storeRound(results []wire.Entry, notice string) {
	round := ToolRound{Text: p.keep(p.last.Text), Notice: notice}
	results = slices.Clone(results)
	for _, call := range p.last.ToolCalls {
		stored := ToolCall{Name: p.keep(call.Name), Arguments: p.keep(call.Arguments)}
		if i := slices.IndexFunc(results, func(e wire.Entry) bool { return e.Role == wire.Tool && e.CallID == call.ID }); i >= 0 {
			stored.Result = p.keep(results[i].Text())
			results = slices.Delete(results, i, i+1)
		}
		round.Calls = append(round.Calls, stored)
	}
	for _, entry := range results {
		round.Calls = append(round.Calls, ToolCall{Name: AgentMessage, Result: p.keep(entry.Text())})
	}
	p.record.Rounds, p.last = append(p.record.Rounds, round), nil
}

// keep is a text as it is stored. Shortening comes second, since it could cut a key in two.
func (p *proxied) keep(text string) string {
	head, middle, tail := plain.CutMiddle(p.secrets.RedactKeys(p.access.Redact(text)), keptResult)
	if middle == "" {
		return strings.Clone(head + tail) // or it would hold on to the whole request
	}
	return fmt.Sprintf("%s\n[%d bytes clipped]\n%s", head, len(middle), tail)
}
