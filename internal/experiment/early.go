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
	return nil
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
