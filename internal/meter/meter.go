// Package meter makes every call to a model. It paces and retries the call,
// reserves its cost under a spend cap, prices it, removes secrets from its
// errors, and reports each try as a [Try]. It knows nothing of tasks or
// grades, so that all who call a model can share it.
package meter

import (
	"context"
	"errors"
	"fmt"
	"sync"
	"sync/atomic"
	"time"

	"golang.org/x/time/rate"

	"worthit/internal/model"
	"worthit/internal/secret"
	"worthit/prices"
)

// Config is what holds for all the calls of a run.
type Config struct {
	Concurrency int           // requests in flight to one server; at least 1
	RPM         float64       // requests a minute; 0 for no limit
	Retries     int           // further tries after a fault that can pass
	Prices      *prices.Table // rates that win over all others; may be nil
	Secrets     secret.Set    // of the whole run
}

// A Meter holds what the calls of a run share.
type Meter struct {
	config    Config
	rpm       *rate.Limiter           // nil for no limit
	endpoints map[[2]string]*endpoint // by provider and address
}

// New returns the meter of a run.
func New(config Config) *Meter {
	m := &Meter{config: config, endpoints: map[[2]string]*endpoint{}}
	if config.RPM > 0 {
		m.rpm = rate.NewLimiter(rate.Limit(config.RPM/60), 1)
	}
	return m
}

type paceKey struct{}

// SharePace makes every call under the context count toward m's requests a
// minute, whichever meter makes it, as a judge's does from within an attempt.
func (m *Meter) SharePace(ctx context.Context) context.Context {
	if m.rpm == nil {
		return ctx
	}
	return context.WithValue(ctx, paceKey{}, m.rpm)
}

// Pace waits for the next of the run's requests a minute. Every call does so, and so may work that is not a call.
func (m *Meter) Pace(ctx context.Context) error { return awaitTurn(ctx, m.limiter(ctx)) }

// limiter is the one that [Meter.SharePace] put in the context, or else m's own.
func (m *Meter) limiter(ctx context.Context) *rate.Limiter {
	if shared, ok := ctx.Value(paceKey{}).(*rate.Limiter); ok {
		return shared
	}
	return m.rpm
}

// awaitTurn waits until rpm, which may be nil, allows another request.
func awaitTurn(ctx context.Context, rpm *rate.Limiter) error {
	if rpm != nil {
		_ = sleep(ctx, rpm.Reserve().Delay()) // ctx is checked next
	}
	return ctx.Err()
}

// A Client makes the calls of one arm. It is safe for concurrent use.
type Client struct {
	meter    *Meter
	setup    model.Setup
	model    model.Model
	endpoint *endpoint
	arm      *Client // itself, or the one that it was made beside
	overhead int     // bytes that the tools, the schema and extra fields add to each request

	answeredTurn atomic.Int64 // the highest so far
	unconfirmed  sync.RWMutex // shared by the requests in flight whose settings no answer has confirmed
}

// Client returns a client for the arm's model. Make them all before the first call.
func (m *Meter) Client(setup model.Setup, opened model.Model) *Client {
	place := [2]string{setup.Provider, setup.BaseURL}
	if m.endpoints[place] == nil {
		m.endpoints[place] = newEndpoint(m.config.Concurrency, m.config.Retries)
	}
	c := &Client{meter: m, setup: setup, model: opened, endpoint: m.endpoints[place]}
	c.endpoint.clients++
	c.arm = c
	if c.overhead = toolBytes(setup.Tools); setup.Schema != nil {
		c.overhead += len(setup.Schema) + schemaFraming
	}
	for _, value := range setup.Extra {
		c.overhead += len(value)
	}
	return c
}

// Beside returns a client for another model or API of the same arm, at the same
// address. Unlike [Meter.Client], it may be called at any time.
func (c *Client) Beside(setup model.Setup, opened model.Model) *Client {
	return &Client{meter: c.meter, setup: setup, model: opened, endpoint: c.endpoint, arm: c, overhead: c.overhead}
}

func toolBytes(tools []model.Tool) (n int) {
	for _, t := range tools {
		n += len(t.Name) + len(t.Description) + len(t.Parameters) + framing
	}
	return n
}

// ErrAbandoned ends work that the run gave up. It is no failure of the model's.
var ErrAbandoned = errors.New("the run stopped waiting for it")

// A Fatal is a fault that every call would meet, so the run must stop.
type Fatal struct {
	Err   error
	Setup bool // the run was set up wrongly, so the replies in flight are of no use
}

func (f *Fatal) Error() string { return f.Err.Error() }

// A Clock limits the time of a piece of work that may take several calls.
type Clock struct {
	Limit time.Duration // 0 for none
	Used  time.Duration // in answered requests, and whatever its owner adds
}

// Start returns a context that ends when the time is used up.
func (c *Clock) Start(ctx context.Context) (context.Context, context.CancelFunc) {
	if c.Limit == 0 {
		return context.WithCancel(ctx)
	}
	return context.WithTimeout(ctx, c.Limit-c.Used)
}

// Ended says why a context from Start(ctx) has ended: [ErrAbandoned] or a [Timeout].
func (c *Clock) Ended(ctx context.Context) error {
	if ctx.Err() != nil {
		return ErrAbandoned
	}
	c.Used = c.Limit
	return Timeout(c.Limit)
}

// A Timeout is the limit of a [Clock] that has run out.
type Timeout time.Duration

func (t Timeout) Error() string { return fmt.Sprintf("no answer within %v", time.Duration(t)) }
