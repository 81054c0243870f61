package experiment

import (
	"context"
	"errors"
	"math"
	"slices"

	"worthit/internal/analysis"
	"worthit/internal/ledger"
	"worthit/runner"
)

var errDecided = errors.New("the early stop has decided")

// keepQuestion takes the metric, and the margin and the baseline of an early stop, from the ledger when the user gives none.
// It warns of a question that the stop may leave unanswered.
func (e *Experiment) keepQuestion() error {
	if o := e.spec.Review; e.past != nil {
		o.Question, o.Metric = e.past.Run.Recall(o.Question, o.Baseline == ""), o.MetricFor(e.past.Run.Settings())
	}
	if e.spec.StopEarly && e.spec.Review.Value > 0 {
		e.spec.Notify("warning: a run that stops early tends to overstate a gain, so it gets no net gain from --value; " +
			"leave out --stop-early to be sure of one")
	}
	return nil
}

// storeQuestion writes into the settings the metric, and what the early stop goes by. A resume may not change the latter,
// since trying margins until one stops the run would be a look that no error rate allows for.
func (e *Experiment) storeQuestion() {
	s, o := &e.Settings, e.spec.Review
	s.ByScore = o.Metric == analysis.Score
	if s.StopMargin, s.StopAgainst = 0, ""; e.spec.StopEarly {
		if s.StopMargin = o.Margin; o.Against != e.plan.Arms[0].Name {
			s.StopAgainst = o.Against
		}
	}
}

// due tells which pending attempts a resume is expected to make. Those past an early stop or a drop are not,
// unless the stop holds errors or there are new gates.
func (e *Experiment) due(ctx context.Context) (func(runner.Key) bool, error) {
	if e.stoppedAt() == 0 && e.stored().StopMargin == 0 {
		return anyAttempt, nil
	}
	sequence, err := e.spec.Review.Sequence(ctx, e.Out)
	if err != nil {
		return nil, err
	}
	dropped := sequence.DroppedWithErrors()
	return func(key runner.Key) bool {
		row, drop := e.past.Run.Row(key), dropped[e.Settings.ArmIndex(key.Arm)]
		return !sequence.Decided && (drop == 0 || row.Ran() && row.Block() < drop)
	}, nil
}

func anyAttempt(runner.Key) bool { return true }

// stoppedAt is the blocks after which the ledger's run stopped early, or 0.
func (e *Experiment) stoppedAt() int {
	if e.past == nil {
		return 0
	}
	return e.past.Run.StoppedAt()
}

func (s *session) decided() bool { return s.sequence != nil && s.sequence.Decided }

// stopStands reports whether the sequence has come to the early stop that the ledger holds.
func (s *session) stopStands() bool {
	return s.decided() && s.sequence.Blocks == s.stoppedAt() && slices.Equal(s.dropped(), s.past.Run.Parts[0].Stop.Dropped)
}

func (s *session) dropped() []ledger.Drop {
	if s.sequence == nil {
		return nil
	}
	return s.sequence.Dropped()
}

// counts reports whether an arm's attempt in a block can still count for anything.
func (s *session) counts(arm, block int) bool {
	return s.sequence == nil || s.sequence.Needs(arm, block)
}

func (s *session) isDropped(arm int) bool { return !s.counts(arm, math.MaxInt) }

// leftUnsettled reports whether a resume has errors to make good, or replies to grade.
func (s *session) leftUnsettled() bool {
	for arm, block := range s.unsettled {
		if block < math.MaxInt && s.counts(arm, block) {
			return true
		}
	}
	return false
}

// runUntilDecided makes the attempts that the sequence needs. An early stop or a drop usually stands once the
// errors before it are made good, so nothing past it is paid for until then.
func (s *session) runUntilDecided(ctx context.Context) error {
	dropped := s.sequence.DroppedWithErrors()
	end := max(s.stoppedAt(), slices.Max(dropped))
	first := func(key runner.Key) bool {
		drop := dropped[s.Settings.ArmIndex(key.Arm)]
		return key.Block < end && (drop == 0 || key.Block < drop)
	}
	if end > 0 {
		if err := s.runAttempts(ctx, first); err != nil {
			return err
		}
	}
	return s.runAttempts(ctx, func(key runner.Key) bool { return !first(key) })
}

// start counts a pending attempt as begun, unless its arm has been dropped.
func (s *session) start(key runner.Key) bool {
	s.counting.Lock()
	defer s.counting.Unlock()
	arm := s.Settings.ArmIndex(key.Arm)
	if !s.counts(arm, key.Block) {
		return false
	}
	s.unstarted[arm]--
	return true
}

// weigh gives the sequence an attempt. s.counting is held.
func (s *session) weigh(task string, arm int, row analysis.Row) error {
	if s.sequence != nil && s.sequence.Add(task, arm, row) {
		return errDecided
	}
	if s.discountDropped() {
		s.control.Progress(s.progress)
	}
	return s.checkRemainingArms(s.plan.Arms[arm])
}

// discountDropped takes the attempts that dropped arms will not make out of the total, and reports whether there were any.
func (s *session) discountDropped() bool {
	before := s.progress.Total
	for arm, n := range s.unstarted {
		if s.isDropped(arm) {
			s.progress.Total, s.unstarted[arm] = s.progress.Total-n, 0
		}
	}
	return s.progress.Total < before
}
