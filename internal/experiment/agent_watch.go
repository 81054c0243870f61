package experiment

import (
	"fmt"
	"slices"
	"strings"

	"worthit/internal/gradercmd"
	"worthit/internal/plain"
	"worthit/runner"
)

// An agentWatch is what a session has seen of its agents.
type agentWatch struct {
	failures map[string]int // by arm: attempts in a row that failed with no reply from a model

	checks, notRun, passed int
	remarked               bool // on side conversations
}

// maxAgentFailures is how many attempts of an arm in a row may fail with no reply from a model.
const maxAgentFailures = 3

// hasAnswer reports whether any request of the attempt was answered.
func hasAnswer(a *runner.Attempt) bool {
	return slices.ContainsFunc(a.Requests, func(r runner.Request) bool { return r.Status == runner.Answered })
}

// checkAgentRuns stops a run whose agent fails at once, or goes past the proxy, attempt after attempt.
func (s *session) checkAgentRuns(a *runner.Attempt, arm runner.Arm) error {
	if !hasAgent(arm) {
		return nil
	}
	s.remarkOnSide(a, arm)
	if err := s.watchCheck(a); err != nil {
		return err
	}
	switch {
	case !a.Bypassed && (hasAnswer(a) || !strings.HasPrefix(a.Reason, runner.ErrAgentFailed.Error())):
		delete(s.agents.failures, a.Arm)
		return nil
	case s.failedBefore(a.Key) && s.past.Answered(s.Settings.ArmIndex(a.Arm)): // a resume begins with the tasks that it fails on
		return nil
	}
	if s.agents.failures[a.Arm]++; s.agents.failures[a.Arm] < maxAgentFailures {
		return nil
	}
	cause := fmt.Sprintf("%d attempts in a row of arm %s ended so: %s", maxAgentFailures, a.Arm, a.Reason)
	if a.Bypassed {
		return &setupError{"agent_bypassed: " + cause, bypassCure}
	}
	return fmt.Errorf("%s\nhint: put that right and resume; if the command or its script has to change, start a new ledger", cause)
}

// watchCheck stops a run whose check has never run a program, and remarks on one that has never passed.
func (s *session) watchCheck(a *runner.Attempt) error {
	const suspect = 10
	w := &s.agents
	if !a.Checked || s.past != nil {
		return nil
	}
	if w.checks++; a.Outcome == runner.Correct {
		w.passed++
	} else if gradercmd.FoundNoProgram(a.Reason) {
		w.notRun++
	}
	switch {
	case w.checks == maxAgentFailures && w.notRun == w.checks:
		return &setupError{fmt.Sprintf("the first %d checks could not run a program: %s", w.checks, plain.Line(a.Reason)),
			"mend --check and start a new ledger; if that program is the agent's to write, resume"}
	case w.checks == suspect && w.passed == 0:
		s.spec.Notify(fmt.Sprintf("warning: the first %d checks have all failed, so make sure that one can pass; the last ends: %s", suspect, plain.Tail(a.Reason, 200)))
	}
	return nil
}

// remarkOnSide says, once, when most of the work in an arm with a notice is done where the notice is not given.
func (s *session) remarkOnSide(a *runner.Attempt, arm runner.Arm) {
	side, all := 0, 0
	for _, r := range a.Requests {
		if r.Usage == nil {
			continue
		}
		if all += r.Usage.Output; r.Side {
			side += r.Usage.Output
		}
	}
	if arm.Notice.Mode != "" && 4*side > 3*all && !s.agents.remarked {
		s.agents.remarked = true
		s.spec.Notify(fmt.Sprintf("warning: on task %q, the agent of arm %s wrote %d of its %d tokens in side conversations, which get no notice; see docs/reference/agents.md",
			a.Task, a.Arm, side, all))
	}
}

// bypassCure says how to lead an agent through the proxy.
const bypassCure = "have the agent read OPENAI_BASE_URL or ANTHROPIC_BASE_URL, or pass it {base_url}, and pass it {model}; see docs/reference/agents.md"
