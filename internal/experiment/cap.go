package experiment

import (
	"cmp"
	"context"
	"fmt"
	"slices"
	"sync"

	"worthit/internal/analysis"
	"worthit/internal/ledger"
	"worthit/internal/meter"
	"worthit/internal/model"
	"worthit/internal/plain"
	"worthit/internal/provider"
	"worthit/prices"
	"worthit/runner"
	"worthit/tasks"
)

// maxUnpriced is how many requests of an arm may be lost, one in each resume,
// before any has had a price.
const maxUnpriced = 3

// A spendCap keeps a run under --max-cost. It reserves money before each
// request, and makes requests wait while the rest is reserved. With tools an
// attempt takes many requests, so it starts one only if all can be paid for.
type spendCap struct {
	limit float64
	tools bool
	files map[string][]tasks.File // of the tasks that have any
	queue chan struct{}           // its token is held by the one request that may reserve next

	mu      sync.Mutex
	changed *sync.Cond
	spent   float64
	open    map[runner.Key]*openAttempt // admitted and not finished
	arms    map[string]*armSpend
}

type openAttempt struct {
	spent float64
	holds []float64 // for each request in flight, even if nothing could be reserved for it; an agent may have several
}

func (a *openAttempt) held() (usd float64) {
	for _, hold := range a.holds {
		usd += hold
	}
	return usd
}

// judgeArm is the name under which the cap knows the judge.
const judgeArm = "(judge)"

// newSpendCap starts from what past has spent. The judge may be nil.
func newSpendCap(limit float64, plan *runner.Plan, judge *ledger.Judge, past *analysis.Run) *spendCap {
	c := &spendCap{
		limit: limit, spent: past.Spend.USD + past.Held, queue: make(chan struct{}, 1),
		open: map[runner.Key]*openAttempt{}, arms: map[string]*armSpend{}, files: map[string][]tasks.File{},
	}
	c.changed = sync.NewCond(&c.mu)
	for _, task := range plan.Tasks {
		if len(task.Files) > 0 {
			c.files[task.ID] = task.Files
		}
	}
	for i, arm := range plan.Arms {
		rates, _ := ratesOf(plan.Prices, arm) // Prepare has refused an arm without one
		dialect, _ := provider.Lookup(arm.Provider)
		a := &armSpend{rates: rates, markup: 1, fileTokens: tokenCounts{}, bounded: plan.Ceiling > 0 && !dialect.CapExcludesReasoning}
		a.recall(past, i, len(plan.Arms))
		c.arms[arm.Name], c.tools = a, c.tools || arm.TakesTurns()
	}
	if judge != nil {
		rates, _ := ratesOf(plan.Prices, judge.Arm)
		c.arms[judgeArm] = &armSpend{rates: rates, markup: 1}
		c.arms[judgeArm].recallBills(past.JudgeBilled)
	}
	return c
}

// used is all that may have been billed. c.mu is held.
func (c *spendCap) used() float64 {
	used := c.spent
	for _, arm := range c.arms {
		used += float64(arm.uncharged) * arm.guess()
	}
	return used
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

func (c *spendCap) reached(what string, usd float64) error {
	return fmt.Errorf("the spend cap is reached: of --max-cost %s, %s is used and the next %s needs %s reserved\n"+
		"hint: resume with a higher --max-cost", plain.USD(c.limit), plain.USD(c.used()), what, plain.USD(usd))
}

// admit holds an attempt back until enough is known of its cost, and until it
// and all those in flight can be expected to finish.
func (c *spendCap) admit(ctx context.Context, key runner.Key) error {
	c.mu.Lock()
	defer c.mu.Unlock()
	arm := c.arms[key.Arm]
	if len(arm.unpricedTiers) > 0 {
		return capWithoutRate(noTierRate(arm.rates.model, arm.unpricedTiers...))
	}
	if arm.costUnknown() && arm.uncharged >= maxUnpriced {
		return &setupError{
			fmt.Sprintf("%d requests of arm %s may have been billed and none has had a price, so --max-cost cannot be kept", arm.uncharged, key.Arm),
			"start a new ledger, with a --ceiling, which bounds what a lost request can cost",
		}
	}
	fits := false // the judge's calls always do here, since the attempts in flight wait for them
	err := c.wait(ctx, func() bool {
		fits = !c.tools || key.Arm == judgeArm || c.promised()+arm.need <= c.limit
		return len(c.open) == 0 || fits && arm.hasRoom(c.tools)
	})
	if err != nil {
		return err
	}
	if !fits {
		return c.reached("attempt", arm.need)
	}
	c.open[key] = &openAttempt{}
	arm.open++
	return nil
}

// promised is what is used, and what the attempts in flight may yet need. c.mu is held.
func (c *spendCap) promised() float64 {
	total := c.used()
	for key, a := range c.open {
		total += max(a.held(), c.arms[key.Arm].need-a.spent)
	}
	return total
}

// finish notes the end of an admitted attempt.
func (c *spendCap) finish(a *runner.Attempt) {
	c.mu.Lock()
	defer c.mu.Unlock()
	delete(c.open, a.Key)
	arm := c.arms[a.Arm]
	arm.open--
	if hasAnswer(a) {
		arm.finished++
	}
	c.changed.Broadcast()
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
	arm := c.arms[key.Arm]
	files, err := arm.fileTokens.files(arm.rates.model, c.files[key.Task])
	if err != nil {
		return nil, err
	}
	c.mu.Lock()
	defer c.mu.Unlock()
	attempt := c.open[key]
	reservation := func() float64 {
		if len(attempt.holds) > 0 { // an agent's requests do not come gradually, as attempts do
			return max(arm.reservation(most, files), arm.markup*arm.reservationBeside(arm.rates, most))
		}
		return arm.reservation(most, files)
	}
	if asked := model.Asked(ctx); asked != "" {
		rates, err := ratesOf(arm.rates.own, runner.Arm{Model: asked})
		if err != nil {
			return nil, capWithoutRate(fmt.Errorf("the agent of arm %s also asks for another model, and %w", key.Arm, err))
		}
		reservation = func() float64 { return arm.reservationBeside(rates, most) }
	}
	fits := false // decided once: at the very limit, a second sum may round the other way
	settled := func() bool {
		used, reserved, alone := c.used(), reservation(), true
		for _, other := range c.open {
			reserved, alone = reserved+other.held(), alone && len(other.holds) == 0
		}
		fits = used < c.limit && used+reserved <= c.limit && (!arm.costUnknown() || len(attempt.holds) == 0) // one at a time, until one has a price
		return fits || alone
	}
	if err := c.wait(ctx, settled); err != nil {
		return nil, err
	}
	if !fits {
		return nil, c.reached("request", reservation())
	}
	held := reservation()
	attempt.holds = append(attempt.holds, held)
	arm.need = max(arm.need, attempt.spent+attempt.held())
	return func() {
		c.mu.Lock()
		defer c.mu.Unlock()
		i := slices.Index(attempt.holds, held)
		attempt.holds = slices.Delete(attempt.holds, i, i+1)
		c.changed.Broadcast()
	}, nil
}

// charge turns a request's reservation into spend. One without a price may have
// cost all that was held for it, so that is charged, and returned. If there was
// nothing to reserve by, the run cannot go on.
func (c *spendCap) charge(key runner.Key, r runner.Request) (assumed float64, err error) {
	c.mu.Lock()
	defer c.mu.Unlock()
	arm, attempt := c.arms[key.Arm], c.open[key]
	cost, held := 0.0, slices.Max(append([]float64{0}, attempt.holds...)) // of several, it may be any
	switch {
	case r.Status == runner.Rejected:
	case r.CostUSD != nil:
		cost = *r.CostUSD
		arm.learn(r, held)
	case arm.rates.model == "" && r.Status == runner.Answered && arm.costUnknown():
		err = &setupError{"the agent of arm " + key.Arm + " prints no cost, so --max-cost cannot be kept",
			`have it print {"reply": ..., "cost_usd": ...}, or put it behind the proxy with --model`}
	case arm.rates.model == "" && arm.costUnknown(): // it failed, and a few more of those stop the run with its own words
		arm.uncharged++
	case r.Usage != nil && arm.rates.model != "": // no reservation bounds a tier without a rate
		cost, assumed = held, held
		err = capWithoutRate(noTierRate(cmp.Or(r.AskedModel, arm.rates.model), r.Usage.ServiceTier))
	case arm.costUnknown():
		arm.uncharged++
		err = unpriced(key.Arm, r)
	default:
		cost, assumed = held, held
	}
	arm.tested = arm.tested || r.Status == runner.Answered
	c.spent, attempt.spent = c.spent+cost, attempt.spent+cost
	arm.need = max(arm.need, attempt.spent)
	return assumed, err
}

func capWithoutRate(missing error) error {
	return fmt.Errorf("--max-cost cannot be kept, since %w", missing)
}

// unpriced says why an arm's first request, which has no price, stops the run.
func unpriced(arm string, r runner.Request) error {
	switch {
	case r.Error == meter.ErrAbandoned.Error(): // it has stopped already
		return nil
	case r.Status == runner.Answered:
		return &setupError{"usage_missing: the server reports no usage, so --max-cost cannot be kept", usageCure}
	}
	return fmt.Errorf("a request of arm %s may have been billed (%s), and none has had a price to go by, so --max-cost cannot be kept\n"+
		"hint: resume to try one more; in a new ledger, --ceiling bounds what a lost request can cost", arm, r.Error)
}
