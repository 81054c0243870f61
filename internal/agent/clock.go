package agent

import (
	"sync"
	"time"
)

// A Clock counts an agent's time, less what it spends on waiting for us: in a
// queue, between tries, or on a try that fails and is made again. It is safe for concurrent use.
type Clock struct {
	limit time.Duration
	timer *time.Timer // nil with no limit

	mu            sync.Mutex
	used          time.Duration // up to since
	since         time.Time
	open, sending int // requests
	stopped       bool
}

// StartClock calls expire once limit is used up. A limit of 0 is none.
func StartClock(limit time.Duration, expire func()) *Clock {
	c := &Clock{limit: limit, since: time.Now()}
	if limit > 0 {
		c.timer = time.AfterFunc(limit, expire)
	}
	return c
}

// Change notes that so many more requests are open, and so many more of them at the server.
// It takes back lost, the time of a failed try, unless another request was at the server too.
func (c *Clock) Change(open, sending int, lost time.Duration) (used time.Duration) {
	c.mu.Lock()
	defer c.mu.Unlock()
	if c.stopped {
		return c.used
	}
	c.advance(time.Now())
	if c.open, c.sending = c.open+open, c.sending+sending; c.sending == 0 {
		c.used = max(0, c.used-lost)
	}
	if c.timer != nil && c.running() {
		c.timer.Reset(c.limit - c.used)
	} else if c.timer != nil {
		c.timer.Stop()
	}
	return c.used
}

// Stop returns the time that was used when the agent ended.
func (c *Clock) Stop(ended time.Time) time.Duration {
	c.mu.Lock()
	defer c.mu.Unlock()
	if c.stopped = true; c.timer != nil {
		c.timer.Stop()
	}
	c.advance(ended)
	return c.used
}

func (c *Clock) running() bool { return c.open == 0 || c.sending > 0 }

func (c *Clock) advance(now time.Time) {
	if c.running() && now.After(c.since) {
		c.used += now.Sub(c.since)
	}
	c.since = now
}
