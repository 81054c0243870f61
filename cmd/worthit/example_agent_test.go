package main

import (
	"os"
	"os/exec"
	"strings"
	"testing"

	"github.com/tidwall/gjson"
)

// newAgentExample is a checkout in which python3 can run the example.
func newAgentExample(t *testing.T) *sandbox {
	t.Helper()
	env := []string{"PYTHONDONTWRITEBYTECODE=1"}
	if _, err := exec.LookPath("python3"); err != nil || os.Getenv("WORTHIT_TEST_CLIENTS") != "" {
		env = append(env, needClient(t, "python3"))
	}
	return newCheckout(t, env...)
}

func TestAgentExampleIsShort(t *testing.T) {
	t.Parallel()
	if lines := strings.Count(readRepo(t, "examples/agent/agent.py"), "\n"); lines > 40 {
		t.Errorf("the agent has %d lines", lines)
	}
}

// Each check fails until the last edit of the task's fix has been made.
func TestAgentExampleChecks(t *testing.T) {
	t.Parallel()
	s := newAgentExample(t)
	for line := range strings.Lines(s.read("examples/agent/tasks.jsonl")) {
		task := gjson.Parse(line)
		dir, tests := "examples/agent/"+task.Get("dir").Str, s.path("examples/agent/tests/"+task.Get("id").Str+".txt")
		check := func() *result {
			return s.start("sh", "-c", `cd "$1" && exec python3 -m doctest "$2"`, "sh", dir, tests).wait()
		}
		for _, edit := range task.Get("demo_calls.#.arguments").Array() {
			if failed := check().exits(1); !strings.Contains(failed.stdout, "Failed example") || strings.Contains(failed.stdout, "ModuleNotFound") {
				t.Errorf("%s does not fail on its bug:\n%s", dir, failed)
			}
			file := dir + "/" + edit.Get("path").Str
			s.write(file, strings.Replace(s.read(file), edit.Get("old").Str, edit.Get("new").Str, 1))
		}
		check().exits(0)
	}
}

func TestAgentExampleRehearsal(t *testing.T) {
	t.Parallel()
	s := newAgentExample(t)
	run := func(args ...string) *result {
		r := s.worthit(append([]string{"run", "--config", "examples/agent/config.yaml", "--repeats", "1", "--format", "json"}, args...)...).exits(0)
		if strings.Contains(r.stderr, "warning") || len(r.json("warnings").Array()) > 0 {
			t.Errorf("it warns:\n%s", r)
		}
		return r.has("simulated", "true")
	}
	efforts := run("--out", "efforts.jsonl")
	if off, on := efforts.json("arms.0.correct").Int(), efforts.json("arms.1.correct").Int(); off == 0 || off >= on {
		t.Errorf("%d are correct with thinking off, and %d with it on", off, on)
	}

	run("--out", "nudge.jsonl", "--notice", "nudge")
	var cut, landed int
	for line := range strings.Lines(s.read("nudge.jsonl")) {
		switch a := gjson.Parse(line); {
		case a.Get("outcome").Str == "cut_off":
			cut++
		case a.Get("outcome").Str == "correct" && a.Get("nudged").Bool():
			landed++
		}
	}
	if cut == 0 || landed == 0 {
		t.Errorf("%d attempts were cut off, and %d correct after a nudge", cut, landed)
	}
	budget := s.worthit("budget", "nudge.pilot.jsonl", "nudge.jsonl", "--format", "json").exits(0).has("simulated", "true")
	if !strings.HasPrefix(budget.json("prescription.flags").Str, "--notice nudge --ceiling ") {
		t.Errorf("no nudge is prescribed:\n%s", budget)
	}
}

func TestAgentRehearsalWithNoCalls(t *testing.T) {
	t.Parallel()
	s := newAgentExample(t)
	s.write("examples/agent/tasks.jsonl", `{"id": "pages", "dir": "bugs/pages", "question": "Fix pages.py."}`)
	s.worthit("run", "--config", "examples/agent/config.yaml", "--repeats", "1", "--format", "json").
		says("warning: the demo model cannot do the work of 1 task", "no column demo_calls").has("arms.#.correct", "[0,0]")
}
