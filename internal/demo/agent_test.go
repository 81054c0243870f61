package demo

import (
	"encoding/json"
	"io/fs"
	"os"
	"os/exec"
	"slices"
	"strings"
	"testing"
	"testing/fstest"

	gocmp "github.com/google/go-cmp/cmp"
	"go.yaml.in/yaml/v3"

	"worthit/internal/secret"
	"worthit/internal/tokens"
	"worthit/internal/tools"
	"worthit/runner"
	"worthit/tasks"
)

func trailTools(t testing.TB) []runner.Tool {
	files, ok := tasks.Workspace("trail")
	if !ok {
		t.Fatal("no trail workspace")
	}
	return tools.Workspace(files)
}

func TestFollowsTheTrail(t *testing.T) {
	set := load(t, "trail")
	attempts := run(t, runner.Plan{Tasks: set, Arms: []runner.Arm{{Name: "arm", Tools: trailTools(t)}}})
	for _, a := range attempts {
		seen := set[slices.IndexFunc(set, func(task tasks.Task) bool { return task.ID == a.Task })].Question
		for i, round := range a.Rounds {
			var args struct{ Path string }
			if err := json.Unmarshal([]byte(round.Calls[0].Arguments), &args); err != nil || !strings.Contains(seen, args.Path) {
				t.Fatalf("%s: %v does not follow from %q", a.Task, round.Calls[0], seen)
			}
			seen = round.Calls[0].Result
			if grown := a.Requests[i+1].Usage.Input - a.Requests[i].Usage.Input; grown <= tokens.Count(seen) {
				t.Fatalf("%s: the input grew by %d tokens after %q", a.Task, grown, seen)
			}
		}
		if a.Extracted == "" || !strings.Contains(seen, a.Extracted) {
			t.Errorf("%s: the answer %q is not in %q", a.Task, a.Extracted, seen)
		}
	}
	if accuracy := mean(attempts, "arm", is(runner.Correct)); accuracy < 0.85 {
		t.Errorf("accuracy %.2f", accuracy)
	}
}

func TestKnowsOnlyWhatTheFilesSay(t *testing.T) {
	task := tasks.Task{ID: "t", Question: "Start at a.txt. What is the door code?", Answer: []string{"4711"}}
	for last, want := range map[string]runner.Outcome{
		"The code is 4711.": runner.Correct,
		"Door code: 47110":  runner.Wrong,
		"Nothing here.":     runner.NoAnswer,
		"See gone.txt.":     runner.NoAnswer,
		"Back to a.txt.":    runner.NoAnswer,
	} {
		var files fs.FS = fstest.MapFS{"a.txt": {Data: []byte("Go to sub/b.md.")}, "sub/b.md": {Data: []byte(last)}}
		for _, a := range run(t, runner.Plan{Tasks: []tasks.Task{task}, Arms: []runner.Arm{{Name: "arm", Tools: tools.Workspace(files)}}}) {
			if a.Outcome != want {
				t.Errorf("%q: %s, with %q", last, a.Outcome, a.Reply)
			}
		}
	}
}

func TestNudgeRaisesSubmissions(t *testing.T) {
	workspace := trailTools(t)
	plan := runner.Plan{Tasks: load(t, "trail"), Repeats: 6, Ceiling: 550, Reserve: 250, Arms: []runner.Arm{
		{Name: "control", Tools: workspace},
		{Name: "nudge", Tools: workspace, Notice: runner.Notice{Mode: runner.Nudge, Text: "{left} tokens left; see notes.txt."}},
	}}
	attempts := run(t, plan)
	control, nudged := mean(attempts, "control", is(runner.CutOff)), mean(attempts, "nudge", is(runner.CutOff))
	if control < 0.3 || control > 0.7 || nudged >= control || nudged == 0 {
		t.Errorf("cut off: %.2f of control, %.2f with a nudge", control, nudged)
	}
	for _, a := range attempts {
		if a.Spent > plan.Ceiling || strings.Contains(transcript([]runner.Attempt{a})[0], `"notes.txt"`) {
			t.Fatalf("past the ceiling, or took the notice for a result: %+v", a)
		}
	}
	plan.Arms[0].Stream, plan.Arms[1].Stream = true, true
	if diff := gocmp.Diff(transcript(attempts), transcript(run(t, plan))); diff != "" {
		t.Errorf("streaming changes the attempts:\n%s", diff)
	}
}

func TestArguments(t *testing.T) {
	const schema = `{"properties": {"env": {"enum": ["dev", "prod"]}, "n": {"type": "integer"}, "id": {"type": "string"},
		"force": {"type": "boolean"}, "note": {"type": "string"}}, "required": ["env", "force"]}`
	for question, want := range map[string]string{
		"Run job.":                         `{"env":"dev","force":false}`,
		"Run job on prod with n=3, id=12.": `{"env":"prod","force":false,"id":"12","n":3}`,
	} {
		if got := arguments(json.RawMessage(schema), question); got != want {
			t.Errorf("%s: got %s", question, got)
		}
	}
}

func exampleArm(t *testing.T, name string) runner.Arm {
	const dir = "../../examples/digest"
	var config struct {
		Tools []struct {
			Name, Description, Success, Failure string
			Command                             []string
			Parameters                          map[string]any
		}
	}
	data, err := os.ReadFile(dir + "/config.yaml")
	if err != nil || yaml.Unmarshal(data, &config) != nil {
		t.Fatal("cannot read the example's config", err)
	}
	arm := runner.Arm{Name: name}
	for _, c := range config.Tools {
		schema, _ := json.Marshal(c.Parameters)
		tool, err := tools.Command{
			Name: c.Name, Description: c.Description, Argv: c.Command, Parameters: schema, Success: c.Success, Failure: c.Failure, Dir: dir,
		}.Tool(name == "digest", secret.Set{})
		if err != nil {
			t.Fatal(err)
		}
		arm.Tools = append(arm.Tools, tool)
	}
	return arm
}

func TestDigestExampleWinsAndLoses(t *testing.T) {
	if _, err := exec.LookPath("sh"); err != nil {
		t.Skip("the example's commands need sh")
	}
	set := load(t, "../../examples/digest/tasks.jsonl")
	attempts := run(t, runner.Plan{Tasks: set, Repeats: 1, Arms: []runner.Arm{exampleArm(t, "raw"), exampleArm(t, "digest")}})
	input := func(a runner.Attempt) (total int) {
		for _, r := range a.Requests {
			total += r.Usage.Input
		}
		return total
	}
	for pair := range slices.Chunk(attempts, 2) {
		digest, raw := pair[0], pair[1]
		kind, _, _ := strings.Cut(raw.Task, "_")
		t.Logf("%-18s raw %5d, digest %5d", raw.Task, input(raw), input(digest))
		if raw.Outcome != runner.Correct || (digest.Outcome == runner.Correct) == (kind == "buried") {
			t.Errorf("%s: raw is %s, digest %s", raw.Task, raw.Outcome, digest.Outcome)
		}
		if kind == "quiet" && input(digest) <= input(raw) || kind != "quiet" && input(digest) > input(raw)/2 {
			t.Errorf("%s: input is %d raw, %d as a digest", raw.Task, input(raw), input(digest))
		}
		// Only a noisy result that was already sent once is long enough to be cached.
		if cached := raw.Requests[len(raw.Requests)-1].Usage.Cached; (cached > 0) != (len(raw.Rounds) > 1) {
			t.Errorf("%s: %d cached tokens after %d rounds", raw.Task, cached, len(raw.Rounds))
		}
	}
}
