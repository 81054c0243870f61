package meter

import (
	"context"
	"errors"
	"fmt"
	"math/rand/v2"
	"sync"
	"sync/atomic"
	"time"

	"golang.org/x/time/rate"

	"worthit/internal/model"
)

const (
	maxBackoff    = 30 * time.Second
	maxRetryAfter = 2 * time.Minute // a longer wait stops the run, to be resumed later
	maxThrottled  = 5 * time.Minute // so does this long with 429s and no answer

	// An endpoint is down once so many tasks in a row have used up their
	// retries with no answer in between; half as many if it never answered.
	downAfterTasks = 6
)

// DownAfterTimeouts is how many requests in a row time out before their endpoint is taken to be down.
const DownAfterTimeouts = 8

// An endpoint paces the requests to one server and watches its health, for all
// the arms that use it. A 429 halves the requests allowed in flight and pauses
// them all; answers widen the window again.
type endpoint struct {
	slots   chan struct{} // holds a token for each request in flight, and the parked ones
	answers atomic.Int64
	retries int // the pause after a 429 doubles no more often
	clients int // that use it

	mu        sync.Mutex
	window    float64 // requests allowed in flight
	parked    int     // tokens kept in slots to narrow it to the window
	resume    time.Time
	slowed    time.Time        // of the last halving
	throttled time.Time        // of the first 429 since the last answer
	answered  time.Time        // when the newest request that has an answer was sent
	streak    int              // halvings since the last answer
	failing   map[string]bool  // tasks, since the last answer
	timeouts  float64          // likewise
	timedOut  map[*Client]bool // those that had them
}

func newEndpoint(concurrency, retries int) *endpoint {
	return &endpoint{
		slots: make(chan struct{}, concurrency), retries: retries, window: float64(concurrency),
		failing: map[string]bool{}, timedOut: map[*Client]bool{},
	}
}

// enter waits until a request may be sent. Unless it fails, leave must follow.
func (e *endpoint) enter(ctx context.Context, rpm *rate.Limiter) error {
	for ctx.Err() == nil {
		if err := sleep(ctx, e.pause()); err != nil {
			return err
		}
		select {
		case e.slots <- struct{}{}:
		case <-ctx.Done():
			return ctx.Err()
		}
		if awaitTurn(ctx, rpm) == nil && e.pause() <= 0 {
			return nil
		}
		e.mu.Lock()
		e.release()
		e.mu.Unlock()
	}
	return ctx.Err()
}

func (e *endpoint) pause() time.Duration {
	e.mu.Lock()
	defer e.mu.Unlock()
	return time.Until(e.resume)
}

// leave learns from how a request that began at start has ended.
func (e *endpoint) leave(start time.Time, err error) {
	e.mu.Lock()
	defer e.mu.Unlock()
	defer e.release()
	if err == nil {
		e.answers.Add(1)
		if start.After(e.answered) {
			e.answered = start
		}
		e.window = min(e.window+0.25, float64(cap(e.slots)))
		e.streak, e.timeouts = 0, 0
		clear(e.failing)
		clear(e.timedOut)
		return
	}
	fault, ok := errors.AsType[*model.Error](err)
	// A wait that comes with a lasting fault, as for a prompt larger than the
	// day's allowance, is about that request alone.
	if !ok || !fault.Kind.Retryable() {
		return
	}
	now, wait := time.Now(), fault.RetryAfter
	// Requests that were in flight together hit one limit, and slow the run once.
	if fault.Kind == model.RateLimited && start.After(e.slowed) {
		if e.streak == 0 {
			e.throttled = now
		}
		if wait == 0 {
			wait = backoff(min(e.streak, e.retries))
		}
		e.window, e.slowed = max(1, e.window/2), now
		e.streak++
	}
	if until := now.Add(wait); until.After(e.resume) {
		e.resume = until
	}
}

// release gives up the caller's token, and parks or frees tokens until the
// slots match the window. e.mu is held.
func (e *endpoint) release() {
	for e.parked++; e.parked > cap(e.slots)-int(e.window); e.parked-- {
		<-e.slots
	}
}

// waitTooLong explains why waiting out this fault would take too long, if it would.
func (e *endpoint) waitTooLong(fault *model.Error) error {
	if fault.RetryAfter > maxRetryAfter {
		return fmt.Errorf("the server asks for a wait of %v, and the limit is %v: %w",
			fault.RetryAfter.Round(time.Second), maxRetryAfter, fault)
	}
	e.mu.Lock()
	defer e.mu.Unlock()
	if e.streak > 0 && time.Since(e.throttled) > maxThrottled {
		return fmt.Errorf("rate limited for %v with no answer: %w", maxThrottled, fault)
	}
	return nil
}

// down notes that a task has used up its retries with no answer to anyone in
// that time, and reports whether the endpoint should be given up.
func (e *endpoint) down(task string) bool {
	e.mu.Lock()
	defer e.mu.Unlock()
	e.failing[task] = true
	if e.answers.Load() == 0 {
		return len(e.failing) >= downAfterTasks/2
	}
	return len(e.failing) >= downAfterTasks
}

// hung notes that a request timed out, and reports whether the endpoint should
// be given up. A slow model or a hard task is the likelier cause if a request
// sent after it was answered, or while some arm has not timed out too.
//
// A call that failed in an earlier run counts a quarter. A resume begins with
// those, so a few hard tasks in a row would otherwise stop every one.
func (e *endpoint) hung(c *Client, sent time.Time, failedBefore bool) bool {
	e.mu.Lock()
	defer e.mu.Unlock()
	if e.answered.After(sent) {
		return false
	}
	if failedBefore {
		e.timeouts += 0.25
	} else {
		e.timeouts++
	}
	e.timedOut[c] = true
	return e.timeouts >= DownAfterTimeouts && len(e.timedOut) == e.clients
}

// backoff is the wait after a number of earlier failures: up to half a second,
// doubling, and jittered so that failed requests do not return together.
func backoff(failures int) time.Duration {
	full := min(maxBackoff, 500*time.Millisecond<<min(failures, 10))
	return full/2 + rand.N(full/2)
}

func sleep(ctx context.Context, d time.Duration) error {
	if d <= 0 {
		return nil
	}
	select {
	case <-time.After(d):
		return nil
	case <-ctx.Done():
		return ctx.Err()
	}
}
