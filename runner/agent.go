package runner

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"time"

	"worthit/internal/agent"
	"worthit/internal/meter"
	"worthit/internal/plain"
	"worthit/prices"
	"worthit/tasks"
)

// ErrAgentFailed starts the reason of an attempt whose agent ended with a failure.
var ErrAgentFailed = errors.New("the agent failed")

// AgentInput is what the agent of arm reads for task: the prompt as one text, without the notice that the proxy adds.
func (p *Plan) AgentInput(arm Arm, task tasks.Task) string {
	arm.Notice = Notice{}
	messages := p.Prompt(arm, task)
	parts, turns := make([]string, len(messages)), 0
	for _, m := range messages {
		if m.Role != "system" {
			turns++
		}
	}
	for i, m := range messages {
		if parts[i] = m.Content; turns > 1 && m.Role != "system" {
			parts[i] = m.Role + ": " + m.Content
		}
	}
	return strings.Join(parts, "\n\n")
}

// question is the last of the user's messages in the prompt.
func (a *attempt) question() (text string) {
	for _, m := range a.plan.Prompt(*a.arm, a.task) {
		if m.Role == "user" {
			text = m.Content
		}
	}
	return a.secrets.RedactKeys(text)
}

// runAgent makes the attempt by running the arm's agent, and then the plan's check.
func (a *attempt) runAgent(ctx context.Context, arm *agentArm) (err error) {
	if a.starting.Err() != nil {
		return meter.ErrAbandoned
	}
	folder, err := agent.NewFolder()
	if err != nil {
		a.fail(ctx, err)
		return err
	}
	defer func() {
		if err := folder.Remove(); err != nil {
			a.fail(context.Background(), err)
		}
	}()
	if err := a.fill(folder.Path()); err != nil {
		a.fail(ctx, fmt.Errorf("task %q: %w\nhint: put its files back as they were, and resume", a.task.ID, err))
		return err
	}
	start := agent.Start{Folder: folder, Prompt: a.secrets.RedactKeys(a.plan.AgentInput(*a.arm, a.task)), Model: a.arm.Model, Secrets: a.secrets}
	if a.arm.Model == "" {
		err = a.runAlone(ctx, arm.program, start)
	} else {
		err = a.runProxied(ctx, arm, start)
	}
	if err != nil || a.plan.Check == nil {
		return err
	}
	verdict, err := a.plan.Check(ctx, a.task, folder.Path(), a.record.Reply)
	if err != nil {
		if err = fmt.Errorf("the check cannot run: %w", err); ctx.Err() == nil {
			a.fail(ctx, err)
			return &ending{Error, err.Error()} // so that what the agent did is in the record
		}
		return err
	}
	a.record.Checked = true
	a.record.take(verdict)
	return nil
}

// fill gives a fresh folder the plan's files and the task's own.
func (a *attempt) fill(folder string) error {
	if a.plan.FillFolder != nil {
		if err := a.plan.FillFolder(a.task, folder); err != nil {
			return err
		}
	}
	if len(a.task.Files) == 0 {
		return nil
	}
	root, err := os.OpenRoot(folder)
	if err != nil {
		return err
	}
	defer func() { _ = root.Close() }()
	for _, file := range a.task.Files {
		data, err := file.Read()
		name := filepath.FromSlash(file.Name)
		if err := cmp.Or(err, root.MkdirAll(filepath.Dir(name), 0o755), root.WriteFile(name, data, 0o644)); err != nil {
			return err
		}
	}
	return nil
}

// runAlone runs an agent with no proxy. All of it counts as one request, with the cost that it prints.
func (a *attempt) runAlone(ctx context.Context, program agent.Program, start agent.Start) error {
	release, err := a.hold(a.starting, prices.Usage{})
	if err != nil {
		return meter.ErrAbandoned
	}
	defer release()
	if a.meter.Pace(a.starting) != nil {
		return meter.ErrAbandoned
	}
	timed, cancel := a.clock.Start(ctx)
	defer cancel()
	began := time.Now()
	exit, err := program.Run(timed, start)
	if err != nil && timed.Err() == nil {
		return a.cannotStart(ctx, err)
	}
	a.clock.Used = exit.At.Sub(began)
	out := agent.ReadOutput(exit.Stdout)
	request := Request{Turn: 1, Status: Answered, LatencyMS: millis(a.clock.Used), Usage: out.Usage, CostUSD: out.CostUSD}
	if out.CostUSD != nil {
		request.PricedBy = PricedByAgent
	}
	a.record.Reply = out.Reply
	a.count(out.Usage)
	a.record.Thought = out.Usage != nil && out.Usage.Reasoning != nil && *out.Usage.Reasoning > 0
	switch {
	case err != nil:
		err = a.clock.Ended(ctx)
	case !exit.Status.OK(): // which may be its provider's doing, for all that we can see
		err = &ending{Error, a.failure(exit)}
	}
	if err != nil {
		request.Status, request.Error = Lost, err.Error()
	}
	a.addRequest(request)
	return err
}

func (a *attempt) cannotStart(ctx context.Context, err error) error {
	a.fail(ctx, fmt.Errorf("the agent of arm %s cannot start: %w", a.arm.Name, err))
	return err
}

// failure is the reason of an attempt whose agent ended badly.
func (a *attempt) failure(exit agent.Exit) string {
	return fmt.Sprintf("%v (%v)%s", ErrAgentFailed, exit.Status, a.outputEnd(exit))
}

// outputEnd quotes the end of what the agent wrote, if it wrote anything.
func (a *attempt) outputEnd(exit agent.Exit) string {
	stream, text := "standard error", exit.Stderr
	if strings.TrimSpace(text) == "" {
		stream, text = "output", exit.Stdout
	}
	if text = plain.Line(a.secrets.RedactError(text[max(0, len(text)-16<<10):])); text == "" {
		return ""
	}
	return "; its " + stream + " ends: " + plain.Tail(text, 400)
}
