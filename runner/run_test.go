package runner_test

import (
	"context"
	"errors"
	"fmt"
	"go/ast"
	"go/parser"
	"go/token"
	"path/filepath"
	"slices"
	"strings"
	"sync/atomic"
	"testing"
	"time"

	"worthit/grading"
	"worthit/internal/model"
	"worthit/internal/testkit/fakeapi"
	"worthit/prices"
	"worthit/runner"
	"worthit/tasks"
)

func sums(t *testing.T, n int, script fakeapi.Script) (runner.Plan, *fakeapi.Server) {
	server := fakeapi.New(t, script)
	plan := runner.Plan{Repeats: 1, Arms: []runner.Arm{{Name: "a", Model: "m", BaseURL: server.URL}}}
	for i := 1; i <= n; i++ {
		plan.Tasks = append(plan.Tasks, tasks.Task{ID: fmt.Sprint(i), Question: fmt.Sprintf("What is %d + 100?", i), Answer: []string{fmt.Sprint(i + 100)}})
	}
	return plan, server
}

// collect runs the plan, and returns its attempts.
func collect(ctx context.Context, plan runner.Plan, hooks runner.Hooks) (attempts []runner.Attempt, err error) {
	hooks.Attempt = func(a runner.Attempt) error {
		attempts = append(attempts, a)
		return nil
	}
	err = runner.Run(ctx, plan, hooks)
	return attempts, err
}

func TestBadPlansCallNothing(t *testing.T) {
	for want, spoil := range map[string]func(*runner.Plan){
		"one task":          func(p *runner.Plan) { p.Tasks = nil },
		"one repeat":        func(p *runner.Plan) { p.Repeats = 0 },
		"two tasks":         func(p *runner.Plan) { p.Tasks[1].ID = "1" },
		"a name of its own": func(p *runner.Plan) { p.Arms = append(p.Arms, p.Arms[0]) },
		"negative":          func(p *runner.Plan) { p.Timeout = -time.Second },
		"has no Call":       func(p *runner.Plan) { p.Arms[0].Tools = []runner.Tool{{Name: "t"}} },
		"exatc":             func(p *runner.Plan) { p.Tasks[1].Grader = "exatc" },
		"no answer":         func(p *runner.Plan) { p.Tasks[1].Answer = nil },
		"needs a Text":      func(p *runner.Plan) { p.Arms[0].Notice.Mode = runner.Upfront },
		"four modes":        func(p *runner.Plan) { p.Arms[0].Notice = runner.Notice{Mode: "early", Text: "Be brief."} },
		"nobody":            func(p *runner.Plan) { p.Arms[0].Provider = "nobody" },
		"from 0 up":         func(p *runner.Plan) { p.Arms[0].Temperature = new(-1.0) },
		"no model":          func(p *runner.Plan) { p.Arms[0].Model = "" },
	} {
		plan, server := sums(t, 2, fakeapi.Solve)
		spoil(&plan)
		if err := runner.Run(t.Context(), plan, runner.Hooks{}); err == nil || !strings.Contains(err.Error(), want) || len(server.Requests()) > 0 {
			t.Errorf("want %q, got %v after %d requests", want, err, len(server.Requests()))
		}
	}
}

func TestAdmitSkipsAndHoldBracketsEveryTry(t *testing.T) {
	plan, server := sums(t, 4, func(q *fakeapi.Request) fakeapi.Reply {
		if q.N == 1 {
			return fakeapi.Fail(503, "", "busy").RetryAfter(time.Millisecond)
		}
		return fakeapi.Solve(q)
	})
	plan.Retries, plan.Ceiling = 1, 77
	var events []string // there is one worker
	attempts, err := collect(t.Context(), plan, runner.Hooks{
		Admit: func(_ context.Context, key runner.Key) (bool, error) { return key.Task == "3", nil },
		Hold: func(_ context.Context, _ runner.Key, most prices.Usage) (func(), error) {
			events = append(events, fmt.Sprint("hold ", most.Output))
			return func() { events = append(events, "release") }, nil
		},
		Request: func(_ runner.Key, r runner.Request) error {
			events = append(events, string(r.Status))
			return nil
		},
	})
	if err != nil || len(attempts) != 1 || attempts[0].Extracted != "103" || len(server.Requests()) != 2 {
		t.Errorf("%+v, %v", attempts, err)
	}
	if got := strings.Join(events, ", "); got != "hold 77, rejected, release, hold 77, answered, release" {
		t.Error(got)
	}
}

func TestCancellingReportsRequestsAndNoAttempt(t *testing.T) {
	ctx, cancel := context.WithCancel(t.Context())
	defer cancel()
	plan, _ := sums(t, 3, func(q *fakeapi.Request) fakeapi.Reply {
		cancel()
		q.Await(nil)
		return fakeapi.Reply{Fault: fakeapi.Drop}
	})
	var statuses []runner.Status
	attempts, err := collect(ctx, plan, runner.Hooks{Request: func(_ runner.Key, r runner.Request) error {
		statuses = append(statuses, r.Status)
		return nil
	}})
	if !errors.Is(err, context.Canceled) || len(attempts) > 0 || fmt.Sprint(statuses) != "[lost]" {
		t.Errorf("%v, with attempts %v and requests %v", err, attempts, statuses)
	}
}

func TestStopEndsAWaitAtOnce(t *testing.T) {
	plan, server := sums(t, 3, func(*fakeapi.Request) fakeapi.Reply {
		return fakeapi.Fail(429, "", "later").RetryAfter(2 * time.Minute)
	})
	plan.Retries = 5
	stop := make(chan struct{})
	ctx, cancel := context.WithTimeout(t.Context(), time.Minute)
	defer cancel()
	attempts, err := collect(ctx, plan, runner.Hooks{Stop: stop, Request: func(runner.Key, runner.Request) error {
		close(stop)
		return nil
	}})
	if err != nil || len(attempts) > 0 || len(server.Requests()) != 1 {
		t.Errorf("%v, with attempts %v", err, attempts)
	}
}

func TestAWrongSetupIsAnEndpointError(t *testing.T) {
	plan, _ := sums(t, 9, func(q *fakeapi.Request) fakeapi.Reply {
		if q.N == 1 {
			q.Await(nil) // the run does not wait for it
		}
		return fakeapi.Fail(401, "", "no")
	})
	plan.Concurrency = 2
	attempts, err := collect(t.Context(), plan, runner.Hooks{})
	if stopped, ok := errors.AsType[*runner.EndpointError](err); !ok || stopped.Arm != "a" || len(attempts) > 0 {
		t.Errorf("%v, with attempts %v", err, attempts)
	}
}

func TestAGraderSeesOnlyFinalRepliesAndLosesNone(t *testing.T) {
	plan, _ := sums(t, 2, func(q *fakeapi.Request) fakeapi.Reply {
		reply := fakeapi.Solve(q)
		if q.Task() == 2 {
			reply.Finish = "length"
		}
		return reply
	})
	var graded atomic.Int64
	plan.Grader = func(context.Context, tasks.Task, string) (grading.Verdict, error) {
		graded.Add(1)
		return grading.Verdict{Correct: true}, errors.New("broken")
	}
	attempts, err := collect(t.Context(), plan, runner.Hooks{})
	if err != nil || len(attempts) != 2 || graded.Load() != 1 {
		t.Fatalf("%v, after grading %d of %v", err, graded.Load(), attempts)
	}
	for _, a := range attempts {
		if want := map[string]runner.Outcome{"1": runner.Ungraded, "2": runner.CutOff}[a.Task]; a.Outcome != want || !strings.HasSuffix(a.Reply, "Answer: 10"+a.Task) {
			t.Errorf("%+v", a)
		}
	}
}

func TestPrompt(t *testing.T) {
	english, chinese := tasks.Task{Question: "Why?"}, tasks.Task{Question: "为什么？"}
	chat := tasks.Task{Question: "And now?", History: []tasks.Message{{Role: "system", Content: "Be kind."}, {Role: "user", Content: "Hi"}, {Role: "assistant", Content: "Hello"}}}
	for _, c := range []struct {
		task                         tasks.Task
		prefix, starts, holds, roles string
	}{
		{english, "", "Mine.\n\nAnswer the question.", `"Answer:"`, "system user"},
		{english, "FINAL:", "Mine.\n\nAnswer the question.", `"FINAL:"`, "system user"},
		{chinese, "", "Mine.\n\n请回答问题", "“答案：”", "system user"},
		{chat, "", "Mine.\n\nBe kind.\n\nAnswer the question.", `"Answer:"`, "system user assistant user"},
	} {
		messages := (&runner.Plan{Prefix: c.prefix}).Prompt(runner.Arm{System: "Mine."}, c.task)
		var roles []string
		for _, m := range messages {
			roles = append(roles, m.Role)
		}
		if system := messages[0].Content; !strings.HasPrefix(system, c.starts) || !strings.Contains(system, c.holds) ||
			strings.Join(roles, " ") != c.roles || messages[len(messages)-1].Content != c.task.Question {
			t.Errorf("%+v", messages)
		}
	}
}

// A caller outside the module could not name an internal type.
func TestNoExportedSignatureNamesAnInternalPackage(t *testing.T) {
	paths, err := filepath.Glob("*.go")
	if err != nil {
		t.Fatal(err)
	}
	for _, path := range slices.DeleteFunc(paths, func(path string) bool { return strings.HasSuffix(path, "_test.go") }) {
		file, err := parser.ParseFile(token.NewFileSet(), path, nil, 0)
		if err != nil {
			t.Fatal(err)
		}
		internal := map[string]bool{}
		for _, spec := range file.Imports {
			name := strings.Trim(spec.Path.Value, `"`)
			internal[filepath.Base(name)] = strings.Contains(name, "/internal/")
		}
		ast.FileExports(file)
		ast.Inspect(file, func(node ast.Node) bool {
			if selector, ok := node.(*ast.SelectorExpr); ok && internal[fmt.Sprint(selector.X)] {
				t.Errorf("%s exports %s.%s", path, selector.X, selector.Sel)
			}
			_, body := node.(*ast.BlockStmt)
			return !body
		})
	}
}

// echo is a source of models that need no server, and say what they were asked.
type echo struct{ setup model.Setup }

func (echo) Open(setup model.Setup) (model.Model, error) { return echo{setup}, nil }
func (echo) Cap(maxTokens int) (int, bool)               { return maxTokens, true }
func (e echo) Complete(_ context.Context, r model.Request) (model.Reply, error) {
	return model.Reply{Text: e.setup.APIKey + "\nAnswer: 10" + r.Task, Finish: model.Stop, Usage: &prices.Usage{Input: 1e6}}, nil
}

func TestAnyModelIsPricedAndRedacted(t *testing.T) {
	plan, server := sums(t, 1, fakeapi.Solve)
	plan.Arms[0].Model, plan.Arms[0].APIKey = "gpt-5.4-mini", "made-up-key"
	attempts, err := collect(model.WithSource(t.Context(), echo{}), plan, runner.Hooks{})
	if err != nil || len(server.Requests()) > 0 {
		t.Fatal(err, server.Requests())
	}
	if a := attempts[0]; a.Outcome != runner.Correct || a.Reply != "[redacted]\nAnswer: 101" || *a.Requests[0].CostUSD != 0.75 {
		t.Errorf("%+v", a)
	}
}
