package experiment

import (
	"cmp"
	"errors"
	"fmt"
	"slices"

	"worthit/internal/analysis"
	"worthit/internal/ledger"
	"worthit/internal/meter"
	"worthit/runner"
)

// maxUngraded is how many replies in a row a grader may fail on before the run stops paying for more.
const maxUngraded = 5

// check follows each attempt, and stops a run that could only waste money from there on.
func (s *session) check(a *runner.Attempt, row *analysis.Row, index int) error {
	arm := s.plan.Arms[index]
	s.answered[index] = s.answered[index] || a.Outcome != runner.Error && a.Outcome != runner.Timeout
	switch {
	case a.Outcome == runner.Timeout:
		s.timeouts = append(s.timeouts, *a)
	case a.Outcome == runner.Ungraded:
		s.ungraded++
	case row.Graded():
		s.ungraded = 0
	}
	if s.watch.Add(arm.Effort, a) && s.Settings.Arms[index].Local && s.watch.NotThinking(arm.Name) && arm.Effort != "none" {
		s.spec.Notify("the first three replies of arm " + arm.Name + " show no reasoning; if " + arm.Model + " cannot think, there will be no verdict")
	}
	return cmp.Or(s.checkArm(arm), s.checkUsage(a), s.checkGrader(), s.checkScore(a), s.checkTools(a), s.checkAgentRuns(a, arm))
}

// checkArm stops a run whose arms would not differ.
func (s *session) checkArm(arm runner.Arm) error {
	if s.spec.NoArmCheck || arm.Effort != "none" || !s.watch.StillThinking(arm.Name) {
		return nil
	}
	return &setupError{fmt.Sprintf("thinking_not_off: the first three replies of arm %s all show reasoning", arm.Name), s.thinkingCure(arm)}
}

// checkUsage stops a run whose ceiling cannot be counted.
func (s *session) checkUsage(a *runner.Attempt) error {
	counted := s.progress.Pilot || s.plan.Ceiling > 0 && slices.ContainsFunc(s.plan.Arms, func(arm runner.Arm) bool {
		return arm.TakesTurns() || arm.Notice.Mode != ""
	})
	if counted && slices.ContainsFunc(a.Requests, func(r runner.Request) bool { return r.Status == runner.Answered && r.Usage == nil }) {
		return &setupError{"usage_missing: the server reports no usage, so a ceiling cannot be counted and the experiment is invalid", usageCure}
	}
	return nil
}

// checkGrader stops a run whose grader does not work.
func (s *session) checkGrader() error {
	switch err := s.judging.Err(); {
	case err != nil:
		return errors.New(err.Error()) // whatever its kind, a resume may name another judge
	case s.ungraded < maxUngraded, s.interrupted():
		return nil
	case s.judging != nil:
		return fmt.Errorf("the judge has given no verdict on %d replies in a row\n"+
			"hint: resume, with another --judge if need be; that grades those replies, and asks the arms for none of them again", s.ungraded)
	}
	return fmt.Errorf("the grader has failed on %d replies in a row\n"+
		"hint: mend --grader-cmd and resume, which grades those replies with no new call", s.ungraded)
}

// checkScore stops a run that is to be decided by scores which cannot be used.
func (s *session) checkScore(a *runner.Attempt) error {
	if !a.BadScore || s.spec.Review.Metric != analysis.Score {
		return nil
	}
	return fmt.Errorf("the grader gave task %q a score that is not a number from 0 to 1\n"+
		"hint: mend --grader-cmd and resume, which grades the replies again with no new call", a.Task)
}

// checkRemainingArms stops a run whose endpoint hangs after one of its arms was dropped. The meter would not,
// since it waits for timeouts in every arm and knows of no drop. Those that were in flight at the last answer show nothing.
func (s *session) checkRemainingArms(arm runner.Arm) error {
	timeouts, dropped := 0, false
	for i := 0; i < len(s.plan.Arms) && len(s.timeouts) > 0; i++ {
		other, before := s.plan.Arms[i], timeouts
		if !samePlace(arm, other) {
			continue
		}
		for _, a := range s.timeouts {
			if a.Arm == other.Name {
				timeouts++
			}
		}
		if dropped = dropped || s.isDropped(i); timeouts == before && !s.isDropped(i) {
			return nil
		}
	}
	if !dropped || timeouts < s.plan.Concurrency+meter.DownAfterTimeouts {
		return nil
	}
	return &runner.EndpointError{Arm: arm.Name, Err: errors.New("the endpoint has stopped answering: " +
		"in every arm that is still called, request after request timed out\nhint: resume once it is back")}
}

// reopenTimeouts follows a run that ended in stopped. If an endpoint failed for
// good, or never answered, the timeouts since its last answer were its doing too.
// They are recorded again as errors, so that a resume makes those attempts again.
func (s *session) reopenTimeouts(stopped error) error {
	failure, failed := errors.AsType[*runner.EndpointError](stopped)
	down := map[string]bool{}
	for _, arm := range s.plan.Arms {
		down[arm.Name] = failed && samePlace(arm, s.arm(failure.Arm)) || s.neverAnswered(arm)
	}
	for _, a := range s.timeouts {
		if down[a.Arm] {
			a.Outcome, a.Reason = runner.Error, "the endpoint had stopped answering: "+a.Reason
			if err := s.write(ledger.Record{Attempt: &a}); err != nil {
				return err
			}
			s.unsettle(s.Settings.ArmIndex(a.Arm), a.Block)
		}
	}
	s.timeouts = slices.DeleteFunc(s.timeouts, func(a runner.Attempt) bool { return down[a.Arm] })
	return nil
}

// neverAnswered reports whether an arm's endpoint gave this session many timeouts,
// some in each of its arms, and no answer.
func (s *session) neverAnswered(arm runner.Arm) bool {
	for i, other := range s.plan.Arms {
		timedOut := slices.ContainsFunc(s.timeouts, func(a runner.Attempt) bool { return a.Arm == other.Name })
		if samePlace(arm, other) && (other.Model == "" || s.heard[other.Name] || !timedOut && !s.isDropped(i)) {
			return false
		}
	}
	return len(s.timeouts) >= meter.DownAfterTimeouts
}
