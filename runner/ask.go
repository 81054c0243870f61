package runner

import (
	"context"
	"errors"
	"time"

	"worthit/internal/meter"
	"worthit/internal/model"
	"worthit/prices"
)

// ask gets one turn answered. A fault of this attempt alone is an ending, and
// one that every attempt would meet stops the run.
func (a *attempt) ask(ctx context.Context, turn int) (model.Reply, error) {
	request := model.Request{Messages: a.history, Tools: a.tools, MaxTokens: a.arm.MaxTokens, Task: a.task.ID, Repeat: a.record.Repeat, Turn: turn}
	if a.plan.Ceiling > 0 {
		request.MaxTokens = a.plan.Ceiling - a.record.Spent
	}
	// An attempt that has paid for nothing yet stops waiting when the run halts.
	waiting := ctx
	if turn == 1 {
		waiting = a.starting
	}
	earlier := a.clock.Used
	reply, err := a.client.Call(ctx, waiting, meter.Call{
		Request: request, Carried: a.output, Malformed: a.malformed, Clock: &a.clock, Hold: a.hold,
		Report: func(try meter.Try) { a.addRequest(newRequest(turn, try)) }, FailedBefore: a.failedBefore,
	})
	if fatal, ok := errors.AsType[*meter.Fatal](err); ok {
		a.stop(fatal)
	} else if fault, ok := errors.AsType[*model.Error](err); ok && fault.Kind == model.Filtered {
		err = &ending{Refused, fault.Error()}
	} else if ok && fault.Kind == model.CutOff {
		reply, err = model.Reply{Finish: model.Length, Usage: reply.Usage}, nil
	} else if ok {
		// A prompt that is too long at the first turn never reached the model. Later, its own turns made it so.
		a.record.ModelFault = fault.Kind == model.Garbled || fault.Kind == model.Overflow && turn > 1
		err = &ending{Error, fault.Error()}
	}
	if reply.FirstToken > 0 && a.record.FirstTokenMS == 0 {
		a.record.FirstTokenMS = millis(earlier + reply.FirstToken)
	}
	return reply, err
}

// stop ends the run on a fault that every attempt would meet.
func (a *attempt) stop(fatal *meter.Fatal) {
	a.fail(context.Background(), &EndpointError{a.arm.Name, fatal.Err})
	grace := faultGrace
	if fatal.Setup {
		grace = setupGrace
	}
	time.AfterFunc(grace, a.abort)
}

func (a *attempt) hold(ctx context.Context, most prices.Usage) (release func(), err error) {
	if a.hooks.Hold == nil {
		return func() {}, nil
	}
	if release, err = a.hooks.Hold(ctx, a.record.Key, most); err != nil {
		a.fail(ctx, err)
	}
	return release, err
}

func (a *attempt) addRequest(r Request) {
	a.record.Requests = append(a.record.Requests, r)
	if a.hooks.Request != nil {
		a.report(func() error { return a.hooks.Request(a.record.Key, r) })
	}
}

func (a *attempt) failedBefore() bool {
	return a.hooks.FailedBefore != nil && a.hooks.FailedBefore(a.record.Key)
}
