package runner

import (
	"cmp"
	"context"
	"fmt"
	"slices"
	"sync"
	"time"

	"golang.org/x/sync/errgroup"

	"worthit/internal/agent"
	"worthit/internal/meter"
	"worthit/internal/model"
	"worthit/internal/provider"
	"worthit/internal/secret"
	"worthit/prices"
)

// Hooks let the caller of Run receive the records and steer the work. Any may
// be nil. When one returns an error, nothing new starts, attempts in flight
// finish, and Run returns that error.
type Hooks struct {
	// Admit is asked about each attempt in schedule order, one at a time. It
	// returns false to skip the attempt, and may block to hold back the rest.
	Admit func(ctx context.Context, key Key) (bool, error)

	// Hold is called, concurrently, before each request, and may block. The
	// request cannot use more than most, whose Output is 0 when it has no cap.
	// release is called once the request has been reported, or given up.
	Hold func(ctx context.Context, key Key, most prices.Usage) (release func(), err error)

	// Request receives each request as it ends, and Attempt each attempt. They
	// are never called at the same time. A cancelled attempt is not reported,
	// but its requests are.
	Request func(Key, Request) error
	Attempt func(Attempt) error

	// FailedBefore reports, concurrently, whether an attempt ended in an Error
	// in an earlier run. Its failing again is little sign that the endpoint is down.
	FailedBefore func(Key) bool

	// Stop, once closed, starts nothing new and lets attempts in flight finish.
	Stop <-chan struct{}
}

// An EndpointError is a fault that retrying cannot cure, such as a bad key or
// an endpoint that stays down. It stops the run.
type EndpointError struct {
	Arm string
	Err error
}

func (e *EndpointError) Error() string { return fmt.Sprintf("arm %s: %v", e.Arm, e.Err) }
func (e *EndpointError) Unwrap() error { return e.Err }

// After an EndpointError, replies on their way are already paid for and get a
// while to arrive. A run that was set up wrongly has no use for them.
const (
	faultGrace = 30 * time.Second
	setupGrace = time.Second
)

// A run is the state that all attempts share.
type run struct {
	plan    *Plan
	hooks   Hooks
	secrets secret.Set
	meter   *meter.Meter
	clients []*meter.Client // by arm
	agents  []*agentArm     // likewise; nil for an arm with none
	proxy   *agent.Proxy    // nil unless an agent has a model

	starting context.Context // ends when nothing new may start
	halt     context.CancelFunc
	abort    context.CancelFunc // ends the attempts in flight too

	reporting sync.Mutex // serialises Hooks.Request and Hooks.Attempt
	failure   sync.Once
	err       error
}

// Run carries out the plan. Attempts take single slots in schedule order, with
// no barrier between blocks or rounds. Cancelling ctx abandons the attempts in
// flight; to let them finish, close Hooks.Stop.
func Run(ctx context.Context, plan Plan, hooks Hooks) error {
	if err := plan.check(); err != nil {
		return err
	}
	plan.Concurrency = max(1, plan.Concurrency)
	providers := provider.NewPool(plan.Concurrency)
	defer providers.Close()
	r := &run{plan: &plan, hooks: hooks, secrets: plan.secrets()}
	r.meter = plan.meter(r.secrets)
	err := r.connect(model.SourceOf(ctx, providers))
	if err == nil && plan.proxies() {
		if r.proxy, err = agent.Listen(); err == nil {
			defer r.proxy.Close()
		}
	}
	if err != nil {
		return err
	}
	flying, abort := context.WithCancel(r.meter.SharePace(ctx))
	defer abort()
	r.abort = abort
	r.starting, r.halt = context.WithCancel(flying)
	go func() {
		select {
		case <-hooks.Stop:
			r.halt()
		case <-r.starting.Done():
		}
	}()

	// Workers outlive their attempts, which spares growing a stack for each.
	jobs := make(chan job)
	var workers errgroup.Group
	for range min(plan.Concurrency, len(plan.Tasks)*len(plan.Arms)*plan.Repeats) {
		workers.Go(func() error {
			for j := range jobs {
				r.work(flying, j)
			}
			return ctx.Err()
		})
	}
	r.feed(jobs)
	cancelled := workers.Wait()
	return cmp.Or(r.err, cancelled)
}

func (p *Plan) meter(secrets secret.Set) *meter.Meter {
	config := meter.Config{Concurrency: p.Concurrency, RPM: p.RPM, Retries: p.Retries, Prices: p.Prices, Secrets: secrets}
	if p.proxies() {
		config.Concurrency *= parallelRequests
	}
	return meter.New(config)
}

// parallelRequests is how many an agent may have at the server, on average over those in flight.
const parallelRequests = 4

func (p *Plan) proxies() bool {
	return slices.ContainsFunc(p.Arms, func(a Arm) bool { return a.BehindProxy() })
}

// connect opens the model of each arm, behind the run's one meter.
func (r *run) connect(source model.Source) error {
	r.clients, r.agents = make([]*meter.Client, len(r.plan.Arms)), make([]*agentArm, len(r.plan.Arms))
	for n, arm := range r.plan.Arms {
		setup := arm.setup()
		for i, tool := range setup.Tools {
			setup.Tools[i] = redactTool(tool, r.secrets)
		}
		if r.secrets.HasKey(string(setup.Schema)) {
			setup.Schema = r.secrets.RedactJSON("", setup.Schema)
		}
		if arm.Agent == "" || arm.BehindProxy() {
			opened, err := source.Open(setup)
			if err != nil {
				return fmt.Errorf("arm %s: %w", arm.Name, err)
			}
			r.clients[n] = r.meter.Client(setup, opened)
		}
		if arm.Agent != "" {
			program, err := agent.Parse(arm.Agent, arm.Env, r.plan.Here)
			if err != nil {
				return fmt.Errorf("arm %s: %w", arm.Name, err)
			}
			r.agents[n] = &agentArm{program: program, setup: setup, source: source, client: r.clients[n], routes: map[[2]string]*route{}}
		}
	}
	return nil
}

// feed hands out the schedule until it ends or the run halts.
func (r *run) feed(jobs chan<- job) {
	defer close(jobs)
	for j := range r.plan.schedule() {
		if r.hooks.Admit != nil {
			admitted, err := r.hooks.Admit(r.starting, j.key)
			if err != nil {
				r.fail(r.starting, err)
				return
			}
			if !admitted {
				continue
			}
		}
		select {
		case jobs <- j:
		case <-r.starting.Done():
			return
		}
	}
}

func (r *run) work(ctx context.Context, j job) {
	select {
	case <-r.hooks.Stop:
		r.halt()
	default:
	}
	a := &attempt{
		run: r, arm: &r.plan.Arms[j.arm], client: r.clients[j.arm], task: r.plan.Tasks[j.task],
		record: Attempt{Key: j.key}, clock: meter.Clock{Limit: r.plan.Timeout},
	}
	if finished := a.complete(ctx, r.agents[j.arm]); finished && r.hooks.Attempt != nil {
		r.report(func() error { return r.hooks.Attempt(a.record) })
	}
}

func (r *run) report(hook func() error) {
	r.reporting.Lock()
	defer r.reporting.Unlock()
	if err := hook(); err != nil {
		r.fail(context.Background(), err)
	}
}

// fail halts the run with its first error. An error that comes of ctx having
// ended is an effect of the halt and not a cause.
func (r *run) fail(ctx context.Context, err error) {
	if ctx.Err() == nil {
		r.failure.Do(func() { r.err = err })
	}
	r.halt()
}
