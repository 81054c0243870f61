package experiment

import (
	"fmt"
	"slices"
	"strings"

	"worthit/internal/gradercmd"
	"worthit/internal/plain"
	"worthit/runner"
)

// maxAgentFailures is how many attempts of an arm in a row may fail with no reply from a model.
const maxAgentFailures = 3

// checkAgentRuns stops a run whose agent fails at once, or goes past the proxy, attempt after
// attempt, and one whose check has never run.
func (s *session) checkAgentRuns(a *runner.Attempt, arm runner.Arm) error {
	if !hasAgent(arm) {
		return nil
	}
	if a.Checked && s.checksNotRun >= 0 {
		if s.checksNotRun++; !gradercmd.FoundNoProgram(a.Reason) {
			s.checksNotRun = -1
		} else if s.checksNotRun == maxAgentFailures && s.past == nil {
			return &setupError{fmt.Sprintf("the first %d checks could not run a program: %s", maxAgentFailures, plain.Line(a.Reason)),
				"mend --check and start a new ledger; if that program is the agent's to write, resume"}
		}
	}
	answered := slices.ContainsFunc(a.Requests, func(r runner.Request) bool { return r.Status == runner.Answered })
	switch {
	case !a.Bypassed && (answered || !strings.HasPrefix(a.Reason, runner.ErrAgentFailed.Error())):
		delete(s.agentFailures, a.Arm)
		return nil
	case s.failedBefore(a.Key) && s.past.Answered(s.Settings.ArmIndex(a.Arm)): // a resume begins with the tasks that it fails on
		return nil
	}
	if s.agentFailures[a.Arm]++; s.agentFailures[a.Arm] < maxAgentFailures {
		return nil
	}
	cause := fmt.Sprintf("%d attempts in a row of arm %s ended so: %s", maxAgentFailures, a.Arm, a.Reason)
	if a.Bypassed {
		return &setupError{"agent_bypassed: " + cause, bypassCure}
	}
	return fmt.Errorf("%s\nhint: put that right and resume; if the command or its script has to change, start a new ledger", cause)
}

// bypassCure says how to lead an agent through the proxy.
const bypassCure = "have the agent read OPENAI_BASE_URL or ANTHROPIC_BASE_URL, or pass it {base_url}, and pass it {model}; see docs/agents.md"
