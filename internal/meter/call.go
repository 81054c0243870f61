package meter

import (
	"context"
	"errors"
	"fmt"
	"net/http"
	"strings"
	"time"

	"worthit/internal/media"
	"worthit/internal/model"
	"worthit/prices"
)

const (
	// framing bounds the tokens that a chat template puts around a message or a tool.
	framing = 64

	// schemaFraming bounds the instructions that a provider adds to explain a schema.
	schemaFraming = 512

	// An address that has never answered is more likely mistyped than busy.
	firstContactRetries = 3
)

// A Call is one request to get answered, and how its caller follows it.
type Call struct {
	model.Request
	Carried int    // output tokens of earlier turns, which this one sends back as input
	Clock   *Clock // is charged for the answered try

	// Malformed says that the last turn, which this one sends back, has a tool
	// call whose arguments are not JSON. Some servers reject such a history.
	Malformed bool

	// Hold is called before each try, and may block. The try cannot use more
	// than most. release is called once the try has been reported, or given up.
	// An error abandons the call.
	Hold func(ctx context.Context, most prices.Usage) (release func(), err error)

	// Report receives each try as it ends.
	Report func(Try)

	// FailedBefore reports whether the call failed in an earlier run too, so
	// that its failing again is little sign that the endpoint is down.
	FailedBefore func() bool

	sent time.Time // of the latest try
}

// Call gets a request answered, retrying the faults that can pass. Ending ctx
// drops a try in flight; ending waiting only keeps the next one from starting.
//
// Its error is a [*model.Error] that fails this call alone, a [Timeout], a
// [*Fatal], or [ErrAbandoned].
func (c *Client) Call(ctx, waiting context.Context, call Call) (model.Reply, error) {
	answersBefore := c.endpoint.answers.Load()
	for try := 0; ; try++ {
		reply, err := c.try(ctx, waiting, &call)
		// A request that had only the last of its attempt's time shows nothing of the server.
		limit, timedOut := errors.AsType[Timeout](err)
		if timedOut && 2*time.Since(call.sent) >= time.Duration(limit) && c.endpoint.hung(c.arm, call.sent, call.FailedBefore()) {
			return reply, &Fatal{Err: fmt.Errorf("the endpoint has stopped answering: in every arm, request after request got %w\n"+
				"hint: resume once it is back; if the model is only slow, start a new ledger with a longer --timeout", limit)}
		}
		fault, failed := errors.AsType[*model.Error](err)
		if !failed {
			return reply, err
		}
		if err := c.afterFault(fault, &call, try, answersBefore); err != nil {
			return reply, err
		}
		// After a 429, or a stated wait, the endpoint holds back every call.
		if fault.Kind != model.RateLimited && fault.RetryAfter == 0 && sleep(waiting, backoff(try)) != nil {
			return reply, ErrAbandoned
		}
	}
}

// try waits until it may send, sends one request and reports it.
func (c *Client) try(ctx, waiting context.Context, call *Call) (model.Reply, error) {
	release, err := call.Hold(waiting, c.most(call))
	if err != nil {
		return model.Reply{}, ErrAbandoned
	}
	defer release()
	if c.endpoint.enter(waiting, c.meter.limiter(ctx)) != nil {
		return model.Reply{}, ErrAbandoned
	}
	if !c.confirmed(call.Turn) {
		c.unconfirmed.RLock()
		defer c.unconfirmed.RUnlock()
	}
	timed, cancel := call.Clock.Start(ctx)
	defer cancel()
	call.sent = time.Now()
	reply, err := c.model.Complete(timed, call.Request)
	took := time.Since(call.sent)
	Redact(c.meter.config.Secrets, &reply, err)
	c.endpoint.leave(call.sent, err)
	if err != nil && errors.Is(err, timed.Err()) {
		err = call.Clock.Ended(ctx)
	}
	call.Report(c.measure(call, took, reply, err))
	if err == nil {
		call.Clock.Used += took
		if c.answeredTurn.Load() < int64(call.Turn) {
			c.answeredTurn.Store(int64(call.Turn))
		}
	}
	return reply, err
}

// most bounds a call's usage. No token is shorter than a byte, and the
// assistant's own turns return as the tokens that they were.
func (c *Client) most(call *Call) prices.Usage {
	input := c.overhead + toolBytes(call.Tools) + call.Carried + 2*framing
	if call.Relay != nil {
		input += len(call.Relay.Body) + schemaFraming // a provider explains the tools too
	}
	for _, m := range call.Messages {
		input += len(m.Content) + framing
		for _, file := range m.Files {
			input += media.Most(c.setup.Model, file.Type, file.Data) + len(file.Name) + framing
		}
	}
	output, _ := c.model.Cap(call.MaxTokens)
	return prices.Usage{Input: input, Output: output * c.replies(call)}
}

func (c *Client) replies(call *Call) int {
	if call.Relay != nil {
		return max(c.setup.Replies(), call.Relay.Replies)
	}
	return c.setup.Replies()
}

// confirmed reports whether the server has answered a request of this arm like
// the one for turn: an opening one, or one that carries a tool turn.
func (c *Client) confirmed(turn int) bool {
	return c.setup.Accepted || c.answeredTurn.Load() >= int64(min(turn, 2))
}

// afterFault is nil if the call is to be tried again, and else the error that
// ends it. answersBefore is the endpoint's count of answers when the call began.
func (c *Client) afterFault(fault *model.Error, call *Call, try int, answersBefore int64) error {
	kind := fault.Kind
	if kind == model.BadKey && fault.Status == http.StatusForbidden {
		kind = model.BadRequest // a firewall may forbid one task's text
	}
	cannotParse := fault.Status == http.StatusInternalServerError && strings.Contains(strings.ToLower(fault.Message), "json")
	if call.Malformed && (fault.Kind == model.BadRequest || cannotParse) {
		fault.Kind, kind = model.Garbled, model.Garbled
	}
	switch kind {
	case model.Filtered, model.Overflow, model.TooLarge, model.Garbled, model.CutOff, model.Oversized, model.Failed:
		return fault
	case model.NoCredit:
		return &Fatal{Err: fault}
	case model.BadRequest:
		// Once the arm's settings are confirmed, this task is the likelier cause.
		// A rejection arrives sooner than an answer, so the lock waits for the
		// requests in flight, one of which may confirm them.
		if !c.confirmed(call.Turn) {
			c.unconfirmed.Lock()
			defer c.unconfirmed.Unlock()
			if !c.confirmed(call.Turn) {
				return &Fatal{Err: fault, Setup: true}
			}
		}
	case model.Transient, model.RateLimited, model.Unreachable:
		if err := c.endpoint.waitTooLong(fault); err != nil {
			return &Fatal{Err: err}
		}
		answers := c.endpoint.answers.Load()
		unreachable := fault.Kind == model.Unreachable && answers == answersBefore
		if try < c.meter.config.Retries && (!unreachable || answers > 0 || try < firstContactRetries) {
			return nil
		}
		if unreachable {
			return &Fatal{Err: fault}
		}
	default:
		return &Fatal{Err: fault, Setup: c.answeredTurn.Load() == 0}
	}
	if c.endpoint.answers.Load() == answersBefore && !call.FailedBefore() && c.endpoint.down(call.Task) {
		return &Fatal{Err: fmt.Errorf("the endpoint keeps failing: %w", fault)}
	}
	return fault
}
