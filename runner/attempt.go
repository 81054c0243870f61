package runner

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/go-json-experiment/json/jsontext"

	"worthit/internal/meter"
	"worthit/internal/model"
	"worthit/prices"
	"worthit/tasks"
)

// An attempt is the state of one task in one arm.
type attempt struct {
	*run
	arm     *Arm
	client  *meter.Client // nil for an agent with no model
	task    tasks.Task
	record  Attempt
	history []model.Message // only ever appended to, so that prompt caching holds
	tools   []model.Tool    // of a task of the call grader
	clock   meter.Clock     // counts answered requests and tools
	output  int             // tokens so far, which later requests carry as input

	malformed  bool  // the last tool turn has a call whose arguments are not JSON
	unfinished error // how an agent's last reply or request went wrong; it is the outcome unless the attempt is correct
}

// An ending is an error that settles the attempt's outcome.
type ending struct {
	outcome Outcome
	reason  string
}

func (e *ending) Error() string { return e.reason }

// complete runs the attempt, and reports whether it came to an outcome. agent is nil for the turn loop.
func (a *attempt) complete(ctx context.Context, agent *agentArm) bool {
	var err error
	if agent != nil {
		err = a.runAgent(ctx, agent)
	} else {
		err = a.takeTurns(ctx)
	}
	if end, ok := errors.AsType[*ending](err); ok {
		a.record.Outcome, a.record.Reason = end.outcome, end.reason
	} else if _, ok := errors.AsType[meter.Timeout](err); ok {
		a.record.Outcome, a.record.Reason = Timeout, err.Error()
	} else if err != nil {
		return false
	}
	a.record.LatencyMS = millis(a.clock.Used)
	a.plan.Grade(ctx, a.task, &a.record)
	if end, ok := errors.AsType[*ending](a.unfinished); ok && (a.record.Outcome == Wrong || a.record.Outcome == NoAnswer) {
		r := &a.record
		r.Outcome, r.Reason, r.Extracted, r.Label, r.Score, r.Checked = end.outcome, end.reason, "", "", nil, false
		a.plan.Grade(ctx, a.task, r) // which gives it the fields of a non-submitter
	}
	a.record.ModelFault = a.record.ModelFault && a.record.Outcome == Error
	a.redact(ctx)
	return true
}

// takeTurns takes turns until the model gives a final reply, which is nil.
func (a *attempt) takeTurns(ctx context.Context) error {
	opening, err := a.plan.opening(*a.arm, a.task, a.secrets)
	if err != nil {
		a.fail(ctx, err)
		return err
	}
	a.history, a.tools = opening.Messages, opening.Tools
	for turn := 1; ; turn++ {
		reply, err := a.ask(ctx, turn)
		if err != nil {
			return err
		}
		a.take(reply)
		final := len(reply.ToolCalls) == 0 || gradesCalls(a.task) || !a.arm.RunsTools()
		if err := a.limit(reply, final); err != nil {
			return err
		}
		if final {
			return nil
		}
		if turn == a.plan.MaxTurns {
			return &ending{TurnLimit, fmt.Sprintf("still calling tools at turn %d", turn)}
		}
		if err := a.useTools(ctx, reply); err != nil {
			return err
		}
	}
}

// take enters an answered request in the record.
func (a *attempt) take(reply model.Reply) {
	a.record.Reply, a.record.Reasoning = reply.Text, reply.Reasoning
	a.record.Thought = a.record.Thought || reply.Thought
	if gradesCalls(a.task) && len(reply.ToolCalls) > 0 {
		var round ToolRound
		for _, call := range reply.ToolCalls {
			round.Calls = append(round.Calls, ToolCall{Name: call.Name, Arguments: call.Arguments})
		}
		a.record.Rounds = []ToolRound{round}
	}
	a.count(reply.Usage)
}

// count adds a request's usage, which may be nil, to what the attempt has spent.
func (a *attempt) count(u *prices.Usage) {
	if u != nil {
		a.output += u.Output
		a.record.Spent += u.Output
		if a.plan.MeterInput {
			a.record.Spent += u.Input
		}
	}
}

const noUsage = "the server reports no usage, so the ceiling cannot be counted"

// limit ends an attempt whose reply was refused or truncated, or has gone past the ceiling.
func (a *attempt) limit(reply model.Reply, final bool) error {
	switch {
	case a.atCeiling(reply, final):
		return a.cutOff()
	case reply.Finish == model.Length, reply.Finish == model.Refused:
		return unfinished(reply.Finish)
	case a.plan.Ceiling > 0 && reply.Usage == nil && !final:
		return &ending{Error, noUsage}
	}
	return nil
}

// unfinished is the ending of an attempt whose last reply finished so, or nil.
func unfinished(finish model.Finish) error {
	switch finish {
	case model.Length:
		return &ending{CutOff, "the provider cut the reply short"}
	case model.Refused:
		return &ending{Refused, "the model or a content filter refused"}
	}
	return nil
}

// atCeiling reports whether a reply has used up the ceiling. A final reply may
// use the last token; a tool call may not, since nothing would be left to answer with.
func (a *attempt) atCeiling(reply model.Reply, final bool) bool {
	ceiling, spent := a.plan.Ceiling, a.record.Spent
	// Some servers stop a few tokens short of the cap that they were sent, and OpenAI may count none.
	exhausted := reply.Finish == model.Length && (reply.Usage == nil || reply.Usage.Output == 0 || spent >= ceiling-meter.Slack(ceiling))
	return ceiling > 0 && (spent > ceiling || spent == ceiling && !final || exhausted)
}

func (a *attempt) cutOff() error {
	a.record.AtLimit = true
	return &ending{CutOff, fmt.Sprintf("reached the ceiling of %d tokens", a.plan.Ceiling)}
}

// useTools runs the reply's calls and appends the round to the history.
func (a *attempt) useTools(ctx context.Context, reply model.Reply) error {
	timed, cancel := a.clock.Start(ctx)
	defer cancel()
	round := ToolRound{Text: reply.Text}
	a.history = append(a.history, reply.Message())
	a.malformed = slices.ContainsFunc(reply.ToolCalls, isMalformed)
	start := time.Now()
	for _, call := range reply.ToolCalls {
		result, err := a.callTool(timed, call)
		if err != nil {
			result = "error: " + err.Error()
		}
		result = a.secrets.RedactOutput(result)
		round.Calls = append(round.Calls, ToolCall{call.Name, call.Arguments, result})
		a.history = append(a.history, model.Message{Role: "tool", ToolCallID: call.ID, Content: result})
		if timed.Err() != nil {
			a.record.Rounds = append(a.record.Rounds, round)
			return a.clock.Ended(ctx)
		}
		if errors.Is(err, ErrToolUnavailable) {
			a.record.Rounds = append(a.record.Rounds, round)
			return &ending{Error, call.Name + ": " + err.Error()}
		}
	}
	a.clock.Used += time.Since(start)
	if round.Notice = a.secrets.RedactKeys(a.notice()); round.Notice != "" {
		a.history[len(a.history)-1].Content += "\n\n" + round.Notice
	}
	a.record.Rounds = append(a.record.Rounds, round)
	a.record.Reply, a.record.Reasoning = "", ""
	return nil
}

func (a *attempt) callTool(ctx context.Context, call model.ToolCall) (string, error) {
	i := slices.IndexFunc(a.arm.Tools, func(t Tool) bool { return t.Name == call.Name && t.Call != nil })
	if i < 0 {
		return "", fmt.Errorf("there is no tool named %q", call.Name)
	}
	if isMalformed(call) {
		return "", errors.New("the arguments are not valid JSON")
	}
	if strings.TrimSpace(call.Arguments) == "" {
		call.Arguments = "{}"
	}
	return a.arm.Tools[i].Call(ctx, call.Arguments)
}

// isMalformed reports whether a call's arguments are neither JSON nor left out.
func isMalformed(call model.ToolCall) bool {
	return strings.TrimSpace(call.Arguments) != "" &&
		!jsontext.Value(call.Arguments).IsValid(jsontext.AllowDuplicateNames(true), jsontext.AllowInvalidUTF8(true))
}

// notice is what the model is told after a tool turn. Every arm records where
// it crossed the nudge's threshold, told or not, so that they can be compared.
func (a *attempt) notice() string {
	spent := a.record.Spent
	crossed := a.plan.Ceiling > 0 && a.record.CrossedAt == 0 && spent > 0 && a.plan.Ceiling-spent <= a.plan.Reserve
	if crossed {
		a.record.CrossedAt, a.record.Nudged = spent, a.arm.Notice.Mode == Nudge
	}
	if a.arm.Notice.Mode == Countdown || crossed && a.record.Nudged {
		return a.plan.noticeText(a.arm.Notice, spent)
	}
	return ""
}
