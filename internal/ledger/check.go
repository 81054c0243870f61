package ledger

import (
	"errors"
	"fmt"

	"worthit/runner"
)

// These checks find damage that leaves a line valid JSON, and would otherwise
// turn into a wrong figure.

func (s *Settings) check() error {
	switch {
	case s.Format < 1:
		return errors.New("the settings name no format")
	case len(s.Arms) == 0 || s.Tasks < 1 || s.Repeats < 1:
		return errors.New("the settings need arms, tasks and repeats")
	case float64(s.Tasks)*float64(s.Repeats)*float64(len(s.Arms)) > MaxAttempts:
		return errors.New("the run is over the limit of 10 million attempts")
	case s.Shard != Shard{} && (s.Shard.Index < 1 || s.Shard.Index > s.Shard.Count || s.Shard.Count > s.Tasks):
		return fmt.Errorf("there is no shard %v", s.Shard)
	}
	names := make(map[string]bool, len(s.Arms))
	for _, arm := range s.Arms {
		if names[arm.Name] {
			return fmt.Errorf("two arms are named %q", arm.Name)
		}
		names[arm.Name] = true
	}
	return nil
}

func checkRequest(r *runner.Request) error {
	switch {
	case r.Status != runner.Answered && r.Status != runner.Rejected && r.Status != runner.Lost:
		return fmt.Errorf("unknown status of a request %q", r.Status)
	case r.CostUSD != nil && *r.CostUSD < 0, r.Usage != nil && min(r.Usage.Input, r.Usage.Cached, r.Usage.Output) < 0:
		return errors.New("a request has a negative cost or token count")
	}
	return nil
}

func checkAttempt(a *runner.Attempt) error {
	switch a.Outcome {
	case runner.Correct, runner.Wrong, runner.NoAnswer, runner.CutOff, runner.Refused,
		runner.TurnLimit, runner.Timeout, runner.Error, runner.Ungraded:
	default:
		return fmt.Errorf("unknown outcome %q", a.Outcome)
	}
	if a.LatencyMS < 0 {
		return errors.New("an attempt has a negative latency")
	}
	for i := range a.Requests {
		if err := checkRequest(&a.Requests[i]); err != nil {
			return err
		}
	}
	return nil
}

func (s *Stop) check() error {
	switch s.Reason {
	case Done, Interrupted, Failed:
		return nil
	case Decided:
		if s.Blocks < 1 {
			return errors.New("an early stop names no blocks")
		}
		return nil
	}
	return fmt.Errorf("unknown reason to stop %q", s.Reason)
}
