package experiment

import (
	"cmp"

	"worthit/internal/analysis"
	"worthit/prices"
	"worthit/runner"
)

// An armSpend is what the spend cap knows of an arm's costs.
type armSpend struct {
	rates   armRates
	markup  float64 // the most that a bill has been over the rate, as from a gateway or a substitute model
	bounded bool    // a ceiling limits each request, and that worst case has held so far
	tested  bool    // this session has had a reply, to set against that worst case

	fileTokens tokenCounts // used only under the cap's queue token

	unpricedTiers []string // service tiers that served it in an earlier run, and have no rate

	priced    bool    // some request has been
	peak      float64 // the costliest request
	need      float64 // the most that an attempt has had spent and reserved at once
	uncharged int     // requests that may have been billed when there was no reservation to charge

	open, finished int // attempts
}

// recall starts from what the ledger knows of the arm with that index.
func (a *armSpend) recall(past *analysis.Run, index, arms int) {
	a.recallBills(past.Billed[index])
	for _, task := range past.Tasks {
		for i := index; i < len(task.Rows); i += arms {
			if row := &task.Rows[i]; row.Turns > 0 && row.Cost() != nil {
				a.finished, a.need = a.finished+1, max(a.need, *row.Cost()+a.peak)
			}
		}
	}
}

func (a *armSpend) recallBills(billed analysis.Billed) {
	a.priced, a.peak, a.uncharged = billed.Priced, billed.Peak, billed.Uncharged
	a.unpricedTiers = billed.UnpricedTiers
	a.rates.add(billed.Tiers...)
}

// learn takes in a priced request, for which held was reserved.
func (a *armSpend) learn(r runner.Request, held float64) {
	a.peak, a.priced = max(a.peak, *r.CostUSD), true
	a.bounded = a.bounded && *r.CostUSD <= held
	if u := r.Usage; u != nil && r.AskedModel == "" {
		a.rates.add(u.ServiceTier)
		if listed := a.worst(u.Input, u.Output); listed > 0 {
			a.markup = max(a.markup, *r.CostUSD/listed)
		}
	}
}

// costUnknown reports whether nothing yet says what a request may cost.
func (a *armSpend) costUnknown() bool { return !a.priced && !a.bounded }

// hasRoom reports whether one more attempt of the arm may be in flight.
func (a *armSpend) hasRoom(tools bool) bool {
	switch {
	case a.bounded && !a.tested: // the ceiling may be ignored, or the rate too low
		return a.open == 0
	case a.bounded && !tools:
		return true
	}
	// An attempt's cost is a guess. The next costs more than all of the n before it
	// with a chance of 1 in n+1, so on average less than half an attempt in flight does.
	return a.open < max(1, a.finished/2)
}

// guess is what a request is taken to cost when no ceiling bounds it.
func (a *armSpend) guess() float64 { return 2 * a.peak }

// reservation is for a request that uses no more than most, and has so many tokens of files.
// One file may cost far more than every request before it, and that is known in advance.
func (a *armSpend) reservation(most prices.Usage, files int) float64 {
	if !a.bounded {
		return max(a.guess(), a.peak+a.markup*a.worst(files, 0))
	}
	return a.markup * a.worst(most.Input, most.Output)
}

// reservationBeside is for an agent's request at these rates, of which earlier ones tell little:
// one to another model, or one of several at once. It goes by the request's cap, if it has one.
func (a *armSpend) reservationBeside(rates armRates, most prices.Usage) float64 {
	worst := (&armSpend{rates: rates}).worst(most.Input, cmp.Or(most.Output, assumedOutput["max"]))
	if most.Output == 0 {
		return max(a.guess(), worst)
	}
	return worst
}

// worst is the most that so many tokens cost at the arm's rates. Cache writes
// and reasoning may have rates of their own.
func (a *armSpend) worst(input, output int) float64 {
	written := prices.Usage{Input: input, CacheWrite: input, Output: output, Reasoning: &output}
	if a.rates.hourCache {
		written.CacheWriteHour = input
	}
	return max(a.rates.cost(prices.Usage{Input: input, Output: output}), a.rates.cost(written))
}
