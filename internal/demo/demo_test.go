package demo

import (
	"cmp"
	"errors"
	"fmt"
	"slices"
	"strings"
	"testing"

	gocmp "github.com/google/go-cmp/cmp"

	"worthit/grading"
	"worthit/internal/model"
	"worthit/internal/tokens"
	"worthit/runner"
	"worthit/tasks"
)

func load(t testing.TB, name string) []tasks.Task {
	t.Helper()
	set, err := tasks.Load(name, tasks.Options{})
	if err != nil {
		t.Fatal(err)
	}
	return set
}

func effortArms(names ...string) []runner.Arm {
	var arms []runner.Arm
	for _, name := range names {
		arms = append(arms, runner.Arm{Name: name, Effort: name})
	}
	return arms
}

// try runs a plan on the demo model, and returns the attempts in a fixed order.
func try(t testing.TB, plan runner.Plan, pace float64) ([]runner.Attempt, error) {
	t.Helper()
	server, err := Start(Config{Plan: plan, Pace: pace})
	if err != nil {
		t.Fatal(err)
	}
	defer server.Close()
	plan.Arms = slices.Clone(plan.Arms)
	for i := range plan.Arms {
		plan.Arms[i].Model, plan.Arms[i].Provider = "demo", "demo"
	}
	plan.Repeats, plan.Concurrency, plan.MaxTurns = cmp.Or(plan.Repeats, 3), cmp.Or(plan.Concurrency, 8), 20
	var attempts []runner.Attempt
	err = runner.Run(model.WithSource(t.Context(), server), plan, runner.Hooks{Attempt: func(a runner.Attempt) error {
		attempts = append(attempts, a)
		return nil
	}})
	slices.SortFunc(attempts, func(a, b runner.Attempt) int {
		return cmp.Or(cmp.Compare(a.Task, b.Task), a.Repeat-b.Repeat, cmp.Compare(a.Arm, b.Arm))
	})
	return attempts, err
}

func run(t testing.TB, plan runner.Plan) []runner.Attempt {
	t.Helper()
	attempts, err := try(t, plan, 0)
	if err != nil {
		t.Fatal(err)
	}
	return attempts
}

// mean averages a measure over one arm's attempts.
func mean(attempts []runner.Attempt, arm string, measure func(runner.Attempt) int) float64 {
	var sum, n float64
	for _, a := range attempts {
		if a.Arm == arm {
			sum, n = sum+float64(measure(a)), n+1
		}
	}
	return sum / n
}

func spent(a runner.Attempt) int { return a.Spent }

func is(outcome runner.Outcome) func(runner.Attempt) int {
	return func(a runner.Attempt) int {
		if a.Outcome == outcome {
			return 1
		}
		return 0
	}
}

// transcript is all of some attempts that must not depend on how they were run.
func transcript(attempts []runner.Attempt) []string {
	var lines []string
	for _, a := range attempts {
		line := fmt.Sprintln(a.Task, a.Repeat, a.Arm, a.Outcome, a.Reply, a.Reasoning, a.Rounds)
		for _, r := range a.Requests {
			line += fmt.Sprintln(r.Model, r.Usage.Input, r.Usage.Cached, r.Usage.Output, *r.Usage.Reasoning)
		}
		lines = append(lines, line)
	}
	return lines
}

func TestDrawsDependOnTheSeedAlone(t *testing.T) {
	plan := runner.Plan{Tasks: load(t, "starter"), Arms: effortArms("none", "high"), Seed: 1}
	whole := run(t, plan)

	shard := plan
	shard.Tasks, shard.Arms, shard.Concurrency = plan.Tasks[5:9], effortArms("high", "none"), 1
	shard.Arms[0].Stream, shard.Arms[1].Stream = true, true
	part := slices.DeleteFunc(slices.Clone(whole), func(a runner.Attempt) bool {
		return !slices.ContainsFunc(shard.Tasks, func(task tasks.Task) bool { return task.ID == a.Task })
	})
	if diff := gocmp.Diff(transcript(part), transcript(run(t, shard))); diff != "" {
		t.Errorf("a streamed shard differs:\n%s", diff)
	}
	plan.Seed = 2
	if slices.Equal(transcript(whole), transcript(run(t, plan))) {
		t.Error("the seed changes nothing")
	}
}

func TestThinkingHelpsWhereAScratchpadDoes(t *testing.T) {
	names := []string{"none", "minimal", "low", "medium", "high", "xhigh"}
	for tag, gains := range map[string]bool{"scratchpad": true, "lookup": false} {
		set := slices.DeleteFunc(load(t, "starter"), func(task tasks.Task) bool { return !slices.Contains(task.Tags, tag) })
		attempts := run(t, runner.Plan{Tasks: set, Arms: effortArms(names...), Repeats: 12})
		gain := mean(attempts, "high", is(runner.Correct)) - mean(attempts, "none", is(runner.Correct))
		if gains && !(gain > 0.4) || !gains && !(gain > -0.1 && gain < 0.1) {
			t.Errorf("%s: thinking gains %.2f", tag, gain)
		}
		for i, name := range names[1:] {
			if mean(attempts, name, spent) <= mean(attempts, names[i], spent) {
				t.Errorf("%s: %s spends no more than %s", tag, name, names[i])
			}
		}
		for _, a := range attempts {
			if a.Thought != (a.Arm != "none") {
				t.Fatalf("arm %s: thought is %v", a.Arm, a.Thought)
			}
		}
	}
}

func TestUnknownEffortStopsTheRun(t *testing.T) {
	_, err := try(t, runner.Plan{Tasks: load(t, "starter"), Arms: effortArms("hihg")}, 0)
	if _, ok := errors.AsType[*runner.EndpointError](err); !ok || !strings.Contains(err.Error(), "'high', and 'xhigh'") {
		t.Errorf("got %v", err)
	}
}

func TestPrefixAndLanguage(t *testing.T) {
	for _, c := range []struct{ set, prefix, want string }{
		{"starter", "", "\nAnswer:"}, {"starter-zh", "", "。\n\n答案："}, {"starter", "FINAL =", "\nFINAL ="},
	} {
		attempts := run(t, runner.Plan{Tasks: load(t, c.set), Arms: effortArms("high"), Prefix: c.prefix})
		for _, a := range attempts {
			if !a.PrefixMissing && !strings.Contains(a.Reply, c.want) {
				t.Errorf("%s: %q lacks %q", c.set, a.Reply, c.want)
			}
		}
		if accuracy := mean(attempts, "high", is(runner.Correct)); accuracy < 0.8 {
			t.Errorf("%s with prefix %q: accuracy %.2f", c.set, c.prefix, accuracy)
		}
	}
}

func TestDrawsHoldUnderEveryGrader(t *testing.T) {
	set := slices.Concat(load(t, "starter"), load(t, "starter-zh"), []tasks.Task{
		{Answer: []string{"0"}}, {Answer: []string{"yes", "no"}}, {Answer: []string{"B"}}, {Answer: []string{"-1/2"}},
		{Answer: []string{"x"}, Grader: "exact"},
		{Answer: []string{"step"}, Grader: "contains"},
		{Answer: []string{`^(?i)INV-\d{4}(-[a-f]+|x)?\s*$`}, Grader: "regex"},
		{Answer: []string{`red.*blue`}, Grader: "regex"},
		{Answer: []string{"red, green, blue"}, Grader: "set"},
		{Answer: []string{"{\n\"a\": [1, true],\n\"b\": \"c\"}"}, Grader: "json"},
		{Answer: []string{`{"ok": true}`}, Grader: "json"},
		{Answer: []string{"3.14159"}, Tolerance: "10%"},
	})
	for _, task := range set {
		for repeat := range 30 {
			turn := &turn{task: task, words: english, attempt: fmt.Sprint(repeat), grading: new(runner.Plan).GradingCase(runner.Arm{}, task)}
			turn.grading.PrefixNotAsked = repeat%3 == 0
			if task.Chinese() {
				turn.words = chinese
			}
			turn.prefix = turn.words.prefix
			leads := turn.words.leads(repeat%2 == 0)
			if reply := turn.answer(true, leads); !turn.grade(reply).Correct {
				t.Fatalf("%q fails for %q", reply, task.Answer)
			}
			if reply := turn.answer(false, leads); turn.grade(reply).Correct {
				t.Fatalf("%q passes for %q", reply, task.Answer)
			}
		}
	}
}

func TestCapIsNeverExceeded(t *testing.T) {
	for _, whole := range []reply{
		{body: "根据题意可以直接得出结果。\n\n答案：42"},
		{thought: "Let me see what comes next.", reasoning: 9, calls: []grading.Call{{Name: "read", Arguments: `{"path":"notes/a.txt"}`}}},
		{calls: []grading.Call{{Name: "open", Arguments: `{"id":1}`}, {Name: "close", Arguments: `{"id":2}`}}},
	} {
		whole.bill(&request{})
		for limit := 1; limit <= whole.output+1; limit++ {
			r := whole
			r.calls = slices.Clone(whole.calls)
			r.bill(&request{MaxCompletionTokens: limit})
			shown := tokens.Count(r.thought) + tokens.Count(r.body)
			for _, call := range r.calls {
				shown += callTokens(call.Name) + tokens.Count(call.Arguments)
			}
			if r.output > limit || shown > r.output || r.reasoning > r.output || r.cut != (limit < whole.output) || !strings.HasPrefix(whole.body, r.body) {
				t.Errorf("cap %d: %+v", limit, r)
			}
		}
	}
}

func TestNoticeCountsOnlyWhenItIsSent(t *testing.T) {
	upfront := runner.Notice{Mode: runner.Upfront, Text: "Use (at most) {ceiling} tokens."}
	spend := func(n runner.Notice) []runner.Attempt {
		return run(t, runner.Plan{Tasks: load(t, "starter"), Arms: []runner.Arm{{Name: "arm", Notice: n}}, Ceiling: 600})
	}
	control, told := spend(runner.Notice{}), spend(upfront)
	if cut := mean(control, "arm", is(runner.CutOff)); cut < 0.1 || cut > 0.5 || mean(told, "arm", is(runner.CutOff)) >= cut {
		t.Errorf("the ceiling cuts %.2f of control, and no fewer with a notice", cut)
	}
	// With no tools a nudge is never sent.
	if diff := gocmp.Diff(transcript(control), transcript(spend(runner.Notice{Mode: runner.Nudge, Text: "Wrap up."}))); diff != "" {
		t.Errorf("a notice that was never sent had an effect:\n%s", diff)
	}
}

// BenchmarkDefaultRun is the wall time of the first run that a user makes.
func BenchmarkDefaultRun(b *testing.B) {
	for b.Loop() {
		if _, err := try(b, runner.Plan{Tasks: load(b, "starter"), Arms: effortArms("none", "high")}, 1); err != nil {
			b.Fatal(err)
		}
	}
}
