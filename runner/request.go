package runner

import (
	"context"
	"errors"
	"fmt"
	"net/http"
	"net/url"
	"strconv"
	"time"

	"worthit/internal/provider"
	"worthit/prices"
)

const (
	// framing bounds the tokens that a chat template puts around a message or a tool.
	framing = 64

	// An address that has never answered is more likely mistyped than busy.
	firstContactRetries = 3
)

// ask gets one turn answered, retrying the faults that can pass.
func (a *attempt) ask(ctx context.Context, turn int) (provider.Reply, error) {
	// An attempt that has paid for nothing yet stops waiting when the run halts.
	waiting := ctx
	if turn == 1 {
		waiting = a.starting
	}
	before := a.arm.endpoint.answers.Load()
	for try := 0; ; try++ {
		reply, err := a.try(ctx, waiting, turn)
		fault, failed := errors.AsType[*provider.Error](err)
		if !failed {
			return reply, err
		}
		if err := a.judge(fault, turn, try, before); err != nil {
			return reply, err
		}
		// After a 429, or a stated wait, the endpoint holds back every attempt.
		if fault.Kind != provider.RateLimited && fault.RetryAfter == 0 && sleep(waiting, backoff(try)) != nil {
			return reply, errAbandoned
		}
	}
}

// judge decides what a failed try means: nil to try again, an ending for this
// attempt alone, or errAbandoned once it has stopped the run. before is the
// endpoint's count of answers when the first try began.
func (a *attempt) judge(fault *provider.Error, turn, try int, before int64) error {
	kind := fault.Kind
	if kind == provider.BadKey && fault.Status == http.StatusForbidden {
		kind = provider.BadRequest // a firewall may forbid one task's text
	}
	switch kind {
	case provider.Filtered:
		return &ending{Refused, fault.Error()}
	case provider.Overflow, provider.Oversized, provider.Failed:
		return &ending{Error, fault.Error()}
	case provider.NoCredit:
		return a.stop(fault, faultGrace)
	case provider.BadRequest:
		// Once the arm's settings have been taken, this task is the likelier cause.
		// A rejection outruns an answer, so those on their way are heard first.
		if !a.arm.taken(turn) {
			a.arm.trials.Lock()
			defer a.arm.trials.Unlock()
			if !a.arm.taken(turn) {
				return a.stop(fault, setupGrace)
			}
		}
	case provider.Transient, provider.RateLimited, provider.Unreachable:
		if err := a.arm.endpoint.hopeless(fault); err != nil {
			return a.stop(err, faultGrace)
		}
		answers := a.arm.endpoint.answers.Load()
		unreachable := fault.Kind == provider.Unreachable && answers == before
		if try < a.plan.Retries && (!unreachable || answers > 0 || try < firstContactRetries) {
			return nil
		}
		if unreachable {
			return a.stop(fault, faultGrace)
		}
	default:
		if a.arm.deepest.Load() > 0 { // the setup was sound, so the replies in flight are worth having
			return a.stop(fault, faultGrace)
		}
		return a.stop(fault, setupGrace)
	}
	known := a.hooks.FailedBefore != nil && a.hooks.FailedBefore(a.record.Key)
	if a.arm.endpoint.answers.Load() == before && !known && a.arm.endpoint.down(a.task.ID) {
		return a.stop(fmt.Errorf("the endpoint keeps failing: %w", fault), faultGrace)
	}
	return &ending{Error, fault.Error()}
}

func (a *attempt) stop(cause error, grace time.Duration) error {
	a.fail(context.Background(), &EndpointError{a.arm.Name, cause})
	time.AfterFunc(grace, a.abort)
	return errAbandoned
}

// try waits for its turn, sends one request and reports it.
func (a *attempt) try(ctx, waiting context.Context, turn int) (provider.Reply, error) {
	request := provider.Request{Messages: a.history, MaxTokens: a.arm.MaxTokens, Header: a.demoHeader(turn)}
	if a.plan.Ceiling > 0 {
		request.MaxTokens = a.plan.Ceiling - a.record.Spent
	}
	if a.hooks.Hold != nil {
		release, err := a.hooks.Hold(waiting, a.record.Key, a.most(request))
		if err != nil {
			a.fail(waiting, err)
			return provider.Reply{}, errAbandoned
		}
		defer release()
	}
	if a.arm.endpoint.enter(waiting, a.rpm) != nil {
		return provider.Reply{}, errAbandoned
	}
	if !a.arm.taken(turn) {
		a.arm.trials.RLock()
		defer a.arm.trials.RUnlock()
	}
	timed, cancel := a.withTimeLeft(ctx)
	defer cancel()
	start := time.Now()
	reply, err := a.arm.client.Complete(timed, request)
	took := time.Since(start)
	a.arm.endpoint.leave(start, err)
	if err != nil && errors.Is(err, timed.Err()) {
		err = a.outOfTime(ctx)
	}
	a.note(Request{Turn: turn, MaxTokens: a.arm.client.Cap(request.MaxTokens), LatencyMS: millis(took)}, reply, err)

	if err != nil {
		return reply, err
	}
	if reply.FirstToken > 0 && a.record.FirstTokenMS == 0 {
		a.record.FirstTokenMS = millis(a.elapsed + reply.FirstToken)
	}
	a.elapsed += took
	if a.arm.deepest.Load() < int64(turn) {
		a.arm.deepest.Store(int64(turn))
	}
	return reply, nil
}

// note completes a request's record, and hands it to the attempt and the caller.
func (a *attempt) note(r Request, reply provider.Reply, err error) {
	r.Status, r.Model, r.Usage = Answered, reply.Model, reply.Usage
	if err != nil {
		r.Status, r.Error = Lost, err.Error()
	}
	if fault, ok := errors.AsType[*provider.Error](err); ok {
		r.RetryAfterMS = millis(fault.RetryAfter)
		if !fault.Accepted {
			r.Status, r.Usage, r.CostUSD = Rejected, nil, new(0.0)
		}
	}
	if r.Status != Rejected {
		r.price(a.plan.Prices, reply.CostUSD, a.arm.Model)
	}
	if u := r.Usage; u != nil && r.MaxTokens > 0 {
		capped := u.Output
		if a.arm.dialect.CapExcludesReasoning && u.Reasoning != nil {
			capped -= *u.Reasoning
		}
		r.OverCap = capped > r.MaxTokens+slack(r.MaxTokens)
	}
	a.record.Requests = append(a.record.Requests, r)
	if a.hooks.Request != nil {
		a.report(func() error { return a.hooks.Request(a.record.Key, r) })
	}
}

// most bounds a request's usage. No token is shorter than a byte, and the
// assistant's own turns return as the tokens that they were.
func (a *attempt) most(r provider.Request) prices.Usage {
	input := a.arm.overhead + a.output + 2*framing
	for _, m := range r.Messages {
		input += len(m.Content) + framing
	}
	return prices.Usage{Input: input, Output: a.arm.client.Cap(r.MaxTokens)}
}

// demoHeader tells the simulated model, and no other, which draw to make.
func (a *attempt) demoHeader(turn int) http.Header {
	if a.arm.Provider != "demo" {
		return nil
	}
	return http.Header{provider.DemoHeader: {url.Values{
		"task":   {a.task.ID},
		"arm":    {a.arm.Name},
		"repeat": {strconv.Itoa(a.record.Repeat)},
		"turn":   {strconv.Itoa(turn)},
	}.Encode()}}
}
