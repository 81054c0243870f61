package budget

import (
	"strings"
	"testing"

	"worthit/internal/ledger"
	"worthit/prices"
	"worthit/runner"
)

func agentRun(model string) ledger.Settings {
	return ledger.Settings{Arms: []ledger.Arm{{Arm: runner.Arm{Name: "a", Model: model, Agent: "my-agent"}}}}
}

// withTitle adds a side request of 7 tokens after the last turn.
func withTitle(a runner.Attempt) runner.Attempt {
	a.Spent += 7
	a.Requests = append(a.Requests, runner.Request{Turn: len(a.Requests) + 1, Side: true, Status: runner.Answered, Usage: &prices.Usage{Output: 7}})
	return a
}

func TestAnAgentsSideRequestIsSpentButIsNoWrapUp(t *testing.T) {
	r := measured(t, record(t, agentRun("m"), withTitle(try("a", runner.Correct, 893, 100)), try("a", runner.Wrong, 50)))
	r.has("windows.0.largest_closer", "1000")
	r.has("prescription.flags", `"--notice nudge --ceiling 1250 --reserve 200"`)
}

func TestAnAgentOfOneTurnGetsNoNudge(t *testing.T) {
	r := measured(t, record(t, agentRun("m"), withTitle(try("a", runner.Correct, 993))))
	r.has("prescription.flags", `"--ceiling 1550"`)
	r.says("This agent never took a second turn")
}

func TestAnAgentWithNoProxy(t *testing.T) {
	printed := try("a", runner.Correct, 1000)
	r := measured(t, record(t, agentRun(""), printed))
	r.has("prescription.flags", `"--ceiling 1550"`)
	r.says("the flag needs --model too")

	silent := try("a", runner.Correct, 0)
	silent.Requests[0].Usage = nil
	r = measured(t, record(t, agentRun(""), printed, silent))
	r.has("next_run.command", "")
	r.says(printUsage)
	if _, err := Measure([]string{record(t, agentRun(""), silent)}, func(string) {}); err == nil || !strings.HasSuffix(err.Error(), printUsage) {
		t.Error(err)
	}
}
