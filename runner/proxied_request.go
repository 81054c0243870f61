package runner

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"net/http"
	"slices"
	"time"

	"worthit/internal/agent"
	"worthit/internal/meter"
	"worthit/internal/model"
	"worthit/internal/provider/wire"
	"worthit/prices"
)

// An agentRequest is one request of an agent's on its way through the proxy.
type agentRequest struct {
	request  model.Request
	turn     agent.Turn // has no conversation for another model than the arm's
	number   int        // in the order of admission, from 1
	tools    bool       // it offers some
	asked    string     // that other model
	reserved int        // tokens of the ceiling
	carried  int        // tokens of the conversation that the server keeps, and the request does not repeat
	clamped  bool       // its cap is all that was left of the ceiling
	refused  bool       // by Hooks.Hold, as under a spend cap
}

// main reports whether it is of the main conversation, by all that is known now. p.mu is held.
func (q *agentRequest) main() bool { return q.turn.Main && !q.turn.Demoted }

// serve gets one request of the agent's answered.
func (p *proxied) serve(r *agent.Request) {
	relay := &model.Relay{Body: r.Body, Header: r.Header, Query: r.Query, Free: r.Free, Replies: r.Replies, To: r.To, Redact: p.secrets.RedactOutput, Sending: func() {}}
	route, err := p.shared.route(r.API, cmp.Or(r.Model, p.arm.Model))
	switch {
	case err != nil:
		p.mu.Lock()
		p.refusal = err.Error()
		p.mu.Unlock()
		agent.Refuse(r.To, http.StatusNotFound, err.Error())
		return
	case r.Free != "":
		_, err = route.model.Complete(p.running, model.Request{Relay: relay})
	default:
		err = p.pass(r, route, relay)
	}
	switch {
	case p.running.Err() != nil && !relay.Held.Started:
		agent.Refuse(r.To, http.StatusBadRequest, "the attempt is over: "+context.Cause(p.running).Error())
	case p.running.Err() != nil:
	case relay.Held.Status != 0:
		relay.Finish()
	case err != nil:
		agent.Refuse(r.To, http.StatusBadGateway, p.secrets.RedactError(err.Error()))
	}
}

// pass makes the metered call, and ends the attempt if its result must.
func (p *proxied) pass(r *agent.Request, route *route, relay *model.Relay) error {
	waiting, cancel := context.WithCancel(p.running)
	defer cancel()
	defer context.AfterFunc(r.Gone, cancel)()
	used := p.watch.Change(1, 0, 0)
	defer p.watch.Change(-1, 0, 0)
	q, err := p.admit(waiting, r, route, relay)
	if err != nil {
		return err
	}
	relay.Sending = func() { p.watch.Change(0, 1, 0) }
	call := meter.Call{
		Request: q.request, Carried: q.carried, Clock: &meter.Clock{Limit: p.plan.Timeout, Used: used}, FailedBefore: p.failedBefore,
		Hold: func(ctx context.Context, most prices.Usage) (func(), error) {
			release, err := p.hold(ctx, most)
			q.refused = err != nil && ctx.Err() == nil
			return release, err
		},
		Report: func(try meter.Try) { p.note(q, try) },
	}
	reply, err := route.client.Call(p.flying, model.WithAsked(waiting, q.asked), call)
	p.settle(q, &reply, err)
	return err
}

// admit waits until the ceiling has room for the request, and gives it its cap and its notices.
func (p *proxied) admit(ctx context.Context, r *agent.Request, route *route, relay *model.Relay) (*agentRequest, error) {
	defer context.AfterFunc(ctx, func() {
		p.mu.Lock()
		defer p.mu.Unlock()
		p.freed.Broadcast()
	})()
	p.mu.Lock()
	defer p.mu.Unlock()
	q := &agentRequest{request: model.Request{Relay: relay, MaxTokens: r.Cap, Task: p.task.ID, Repeat: p.record.Repeat}}
	if !p.shared.isOwn(r.Model) {
		q.asked = p.secrets.RedactKeys(r.Model)
	} else {
		p.reached, q.request.MaxTokens = true, cmp.Or(route.room(r.Cap), p.arm.MaxTokens)
	}
	if len(p.asked) < 5 && !slices.Contains(p.asked, r.Model) {
		p.asked = append(p.asked, r.Model)
	}
	relay.OwnCap = q.asked != "" || p.plan.Ceiling == 0 && q.request.MaxTokens == r.Cap
	if err := p.reserve(ctx, q, route); err != nil {
		return nil, err
	}
	if q.reserved > 0 && p.arm.Effort == "" {
		q.request.MaxTokens = max(q.request.MaxTokens, r.Least)
	}
	p.admitted++
	q.number, q.tools = p.admitted, r.Tools
	if q.asked == "" {
		if err := p.notify(q, r); err != nil {
			p.reserved -= q.reserved
			return nil, err
		}
	}
	q.request.Turn = p.turns + 1
	return q, nil
}

// reserve lowers the request's cap to what is left of the ceiling. It waits while
// others in flight may need that, so that no reply is cut short for their sake. p.mu is held.
func (p *proxied) reserve(ctx context.Context, q *agentRequest, route *route) error {
	for p.plan.Ceiling > 0 && ctx.Err() == nil {
		left := p.plan.Ceiling - p.record.Spent
		if left <= 0 {
			p.end(p.cutOff())
			break
		}
		if q.asked != "" {
			break
		}
		want := min(cmp.Or(q.request.MaxTokens, left), left)
		if sent, _ := route.model.Cap(want); sent < want { // the extra fields set a lower cap
			want = sent
		}
		if want <= left-p.reserved {
			q.request.MaxTokens, q.reserved, q.clamped, p.reserved = want, want, want == left, p.reserved+want
			return nil
		}
		p.freed.Wait()
	}
	return ctx.Err()
}

// notify places the request in its conversation, stores the round that it ends, and adds the notices. p.mu is held.
func (p *proxied) notify(q *agentRequest, r *agent.Request) error {
	if q.turn = p.conversations.Place(&r.Foreign); r.Previous != "" {
		q.carried = q.turn.Tokens
	}
	if q.turn.Demotes {
		p.turns, p.last, p.record.Rounds = 0, nil, nil
		for i := range p.record.Requests {
			p.record.Requests[i].Side, p.record.Requests[i].Turn = true, 1
		}
	}
	var system, notice string
	if p.arm.Notice.Mode.endsSystem() {
		system = p.secrets.RedactKeys(p.plan.noticeText(p.arm.Notice, 0))
	}
	if q.turn.Main && p.last != nil {
		if p.plan.MaxTurns > 0 && p.turns >= p.plan.MaxTurns {
			p.end(&ending{TurnLimit, fmt.Sprintf("still asking the model after turn %d", p.turns)})
			return context.Cause(p.running)
		}
		if q.turn.TakesNotice() {
			notice = p.secrets.RedactKeys(p.notice())
		}
		p.storeRound(q.turn.Results, notice)
	}
	q.request.Relay.Body = wire.Add(r.Body, q.turn.Additions(system, notice))
	return nil
}

// note records a try that has ended.
func (p *proxied) note(q *agentRequest, try meter.Try) {
	var lost time.Duration
	if fault, ok := errors.AsType[*model.Error](try.Err); ok && fault.Kind.Retryable() {
		lost = try.Took
	}
	p.watch.Change(0, -1, lost)
	request := newRequest(q.request.Turn, try)
	request.AskedModel, request.Error, request.OverCap = q.asked, p.access.Redact(request.Error), request.OverCap && q.reserved > 0
	p.mu.Lock()
	defer p.mu.Unlock()
	request.Side = !q.main()
	p.addRequest(request)
}

// settle counts a call's result, before the agent gets the end of it.
func (p *proxied) settle(q *agentRequest, reply *model.Reply, err error) {
	p.mu.Lock()
	defer p.mu.Unlock()
	defer p.freed.Broadcast()
	p.reserved -= q.reserved
	fault, failed := errors.AsType[*model.Error](err)
	switch fatal, stops := errors.AsType[*meter.Fatal](err); {
	case stops:
		p.stop(fatal)
		p.end(err)
		return
	case failed && fault.Kind == model.CutOff:
		reply.Finish = model.Length
	case failed:
		p.noteFault(q, fault)
		return
	case errors.Is(err, meter.ErrAbandoned) && !q.refused:
		return // the agent has hung up, or is being ended
	case err != nil:
		p.end(err)
		return
	}
	p.count(reply.Usage)
	if q.asked == "" {
		q.turn.Answer(reply)
		p.record.Thought = p.record.Thought || reply.Thought
	}
	if !q.tools {
		p.conversations.NoteToolless(reply)
	}
	for _, was := range []*openFault{&p.lastFault, &p.workFault} {
		if q.number > was.after && (q.tools || !was.tools) { // a title does not stand for the work that failed
			*was = openFault{}
		}
	}
	if q.main() {
		if p.last != nil { // two were in flight at once
			p.storeRound(nil, "")
		}
		p.turns, p.last = p.turns+1, reply
	}
	p.checkCeiling(q, reply)
}

// noteFault notes a request that has failed for good. p.mu is held.
func (p *proxied) noteFault(q *agentRequest, fault *model.Error) {
	p.lastFault = openFault{fault, p.admitted, q.tools}
	answered := p.last != nil && len(p.last.ToolCalls) == 0
	if q.main() || !answered && (q.tools || q.asked == "" && p.turns == 0) {
		p.workFault = p.lastFault
	}
	if q.main() && fault.Kind == model.Overflow {
		q.turn.Overflow()
	}
}

// checkCeiling ends the attempt as the turn loop would. A reply that the agent's own cap cut short is the agent's to handle.
func (p *proxied) checkCeiling(q *agentRequest, reply *model.Reply) {
	capped := *reply
	if !q.clamped {
		capped.Finish = model.Stop
	}
	switch {
	case p.atCeiling(capped, len(reply.ToolCalls) == 0):
		p.end(p.cutOff())
	case p.plan.Ceiling > 0 && reply.Usage == nil:
		p.end(&ending{Error, noUsage})
	}
}
