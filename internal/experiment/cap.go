package experiment

import (
	"context"
	"fmt"
	"sync"

	"worthit/internal/analysis"
	"worthit/internal/plain"
	"worthit/internal/provider"
	"worthit/prices"
	"worthit/runner"
)

// A spendCap keeps a run under --max-cost by reserving money before each
// request, and making requests wait while the rest is reserved.
//
// Under a ceiling it reserves the worst case. Without one it reserves twice the
// arm's costliest request so far, and lets one block run at a time until every
// arm has had a request priced.
type spendCap struct {
	limit float64
	queue chan struct{} // its token is held by the one request that may reserve next

	mu      sync.Mutex
	changed *sync.Cond
	spent   float64
	held    map[runner.Key]float64
	arms    map[string]*armSpend
	open    int // attempts admitted and not finished
	block   int // the last one admitted
}

type armSpend struct {
	rate     prices.Rate
	markup   float64 // the most that a bill has been over the rate, as from a gateway or a substitute model
	peak     float64
	measured bool
	bounded  bool // the worst case has held so far
}

// RateOf is the rate in force for a model: from own, which may be nil, or else embedded.
func RateOf(own *prices.Table, model string) (prices.Rate, bool) {
	if rate, ok := own.Lookup(model); ok {
		return rate, true
	}
	return prices.Embedded().Lookup(model)
}

func newSpendCap(limit float64, plan *runner.Plan, past *analysis.Run) *spendCap {
	c := &spendCap{
		limit: limit, spent: past.Spend.USD + past.Held, queue: make(chan struct{}, 1),
		held: map[runner.Key]float64{}, arms: map[string]*armSpend{},
	}
	c.changed = sync.NewCond(&c.mu)
	for i, arm := range plan.Arms {
		rate, _ := RateOf(plan.Prices, arm.Model) // Prepare has refused a model without one
		dialect, _ := provider.Lookup(arm.Provider)
		c.arms[arm.Name] = &armSpend{
			rate: rate, markup: 1, peak: past.Peak[i], measured: past.Peak[i] > 0,
			bounded: plan.Ceiling > 0 && !dialect.CapExcludesReasoning,
		}
	}
	return c
}

// wait blocks until ready holds or ctx ends. c.mu is held.
func (c *spendCap) wait(ctx context.Context, ready func() bool) error {
	defer context.AfterFunc(ctx, func() {
		c.mu.Lock()
		defer c.mu.Unlock()
		c.changed.Broadcast()
	})()
	for ctx.Err() == nil && !ready() {
		c.changed.Wait()
	}
	return ctx.Err()
}

// admit holds back the next block while some arm's cost is unknown.
func (c *spendCap) admit(ctx context.Context, key runner.Key) error {
	c.mu.Lock()
	defer c.mu.Unlock()
	err := c.wait(ctx, func() bool {
		for _, arm := range c.arms {
			if !arm.measured && !arm.bounded {
				return c.open == 0 || key.Block == c.block
			}
		}
		return true
	})
	c.open, c.block = c.open+1, key.Block
	return err
}

// finish notes the end of an admitted attempt. A timeout may be billed, and
// before its arm has had a request priced there is nothing to charge it by.
func (c *spendCap) finish(a *runner.Attempt) error {
	c.mu.Lock()
	defer c.mu.Unlock()
	c.open--
	if arm := c.arms[a.Arm]; a.Outcome == runner.Timeout && !arm.measured && !arm.bounded {
		return fmt.Errorf("arm %s timed out before any of its requests was priced, so --max-cost cannot be kept\n"+
			"hint: start a new ledger with a longer --timeout or a --ceiling, or resume to try one more block", a.Arm)
	}
	c.changed.Broadcast()
	return nil
}

// hold reserves for a request. Requests wait in line, so that a costly arm is not
// overtaken by a cheap one and the blocks that were paid for are whole.
func (c *spendCap) hold(ctx context.Context, key runner.Key, most prices.Usage) (release func(), err error) {
	select {
	case c.queue <- struct{}{}:
		defer func() { <-c.queue }()
	case <-ctx.Done():
		return nil, ctx.Err()
	}
	c.mu.Lock()
	defer c.mu.Unlock()
	arm := c.arms[key.Arm]
	fits := false // decided once: at the very limit, a second sum may round the other way
	settled := func() bool {
		total := c.spent + arm.reservation(most)
		for _, held := range c.held {
			total += held
		}
		fits = c.spent < c.limit && total <= c.limit
		return fits || len(c.held) == 0
	}
	if err := c.wait(ctx, settled); err != nil {
		return nil, err
	}
	if !fits {
		return nil, fmt.Errorf("the spend cap is reached: of --max-cost %s, %s is used and the next request needs %s reserved\n"+
			"hint: resume with a higher --max-cost", plain.USD(c.limit), plain.USD(c.spent), plain.USD(arm.reservation(most)))
	}
	c.held[key] = arm.reservation(most)
	return func() {
		c.mu.Lock()
		defer c.mu.Unlock()
		delete(c.held, key)
		c.changed.Broadcast()
	}, nil
}

func (a *armSpend) reservation(most prices.Usage) float64 {
	if !a.bounded {
		return 2 * a.peak
	}
	return a.markup * a.worst(most.Input, most.Output)
}

// worst is the most that so many tokens cost at the arm's rate. Cache writes
// and reasoning may have rates of their own.
func (a *armSpend) worst(input, output int) float64 {
	return max(a.rate.Cost(prices.Usage{Input: input, Output: output}),
		a.rate.Cost(prices.Usage{Input: input, CacheWrite: input, Output: output, Reasoning: &output}))
}

// charge turns a request's reservation into spend. One without usage may have
// cost all that was held for it, so that is charged, and returned.
func (c *spendCap) charge(key runner.Key, r runner.Request) (assumed float64, err error) {
	c.mu.Lock()
	defer c.mu.Unlock()
	arm, held := c.arms[key.Arm], c.held[key]
	c.held[key] = 0
	switch {
	case r.Status == runner.Rejected:
	case r.CostUSD != nil:
		c.spent += *r.CostUSD
		arm.peak, arm.measured = max(arm.peak, *r.CostUSD), true
		arm.bounded = arm.bounded && *r.CostUSD <= held
		if u := r.Usage; u != nil {
			if listed := arm.worst(u.Input, u.Output); listed > 0 {
				arm.markup = max(arm.markup, *r.CostUSD/listed)
			}
		}
	case r.Status == runner.Answered && !arm.measured && !arm.bounded:
		return 0, &setupError{"usage_missing: the server reports no usage, so --max-cost cannot be kept", usageCure}
	default:
		c.spent += held
		return held, nil
	}
	return 0, nil
}
