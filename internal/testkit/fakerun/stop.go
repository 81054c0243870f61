package fakerun

import (
	"cmp"
	"math"
	"math/rand/v2"
	"slices"
	"testing"

	"worthit/internal/analysis"
	"worthit/internal/ledger"
	"worthit/runner"
)

// StopEarly keeps the attempts that a run with --stop-early would have made, by r's question and the rules.
// Each round is shuffled. So many attempts are in flight at once, and take times that vary as a log-normal with σ = 1.
func (r *Run) StopEarly(t testing.TB, random *rand.Rand, concurrency int, rules ...string) *Run {
	set := &r.Settings
	set.StopEarly, set.StopMargin, set.StopAgainst = true, r.Question.Margin, r.Question.Against
	rounds := make([][]int, set.Repeats)
	for i := range rounds {
		rounds[i] = random.Perm(set.Tasks)
	}
	schedule := make([]*runner.Attempt, len(r.Attempts))
	for _, a := range r.Attempts {
		a.Block = (a.Repeat-1)*set.Tasks + rounds[a.Repeat-1][a.Block%set.Tasks]
		schedule[a.Block*len(set.Arms)+set.ArmIndex(a.Arm)] = a
	}

	type flight struct {
		*runner.Attempt
		ends float64
	}
	var flying []flight // the first to end is first
	sequence, now := r.Sequence(t, rules...), 0.0
	land := func() {
		a := flying[0]
		flying, now = flying[1:], a.ends
		sequence.Add(a.Task, set.ArmIndex(a.Arm), analysis.NewRow(a.Attempt))
	}
	r.Attempts = nil
	for _, a := range schedule {
		if !sequence.Needs(set.ArmIndex(a.Arm), a.Block) {
			continue
		}
		r.Attempts, flying = append(r.Attempts, a), append(flying, flight{a, now + math.Exp(random.NormFloat64())})
		slices.SortFunc(flying, func(a, b flight) int { return cmp.Compare(a.ends, b.ends) })
		if len(flying) == concurrency {
			land()
		}
	}
	for len(flying) > 0 {
		land()
	}
	if r.Stop = (&ledger.Stop{Reason: ledger.Done, Dropped: sequence.Dropped()}); sequence.Decided {
		r.Stop.Reason, r.Stop.Blocks = ledger.Decided, sequence.Blocks
	}
	return r
}
