// Package runner runs tasks in interleaved arms and yields a record of every
// request and attempt.
//
// A [Plan] says what to run and [Run] carries it out. The caller receives the
// records, and may skip or hold back work, through [Hooks]. One turn loop
// serves every experiment: a plain question is the case with no tools.
package runner

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"time"

	"worthit/grading"
	"worthit/prices"
	"worthit/tasks"
)

// A Plan is an experiment: every task, in every arm, Repeats times.
type Plan struct {
	Tasks   []tasks.Task
	Arms    []Arm  // the first is the baseline
	Repeats int    // at least 1
	Seed    uint64 // fixes the order of attempts; never sent to a provider

	// Prefix starts the line that holds the answer. When it is empty, the
	// prompt asks for "Answer:", or for "答案：" on a task in Chinese.
	Prefix       string
	StrictPrefix bool   // a reply without the prefix is NoAnswer
	Grader       Grader // nil for the built-in graders

	// AttemptGrader wins over Grader, and sees more than the reply.
	AttemptGrader AttemptGrader
	ReplyField    string   // the field of a JSON reply to grade, such as "label"; "" for the whole reply
	Labels        []string // the rivals of a truth that is a label, as from [Plan.FindLabels]

	// Prose reports whether a task's whole reply is graded, as by a rubric, so that
	// no answer line is asked for. It may be nil.
	Prose func(tasks.Task) bool

	// These are for arms with an Agent, and may be left out. FillFolder puts in an agent's
	// fresh folder what it starts with. Check grades that folder once the agent has
	// ended, in place of any other grader; its error stops the run.
	Here       string // what {here} stands for; "" for the current folder
	FillFolder func(task tasks.Task, folder string) error
	Check      func(ctx context.Context, task tasks.Task, folder, reply string) (grading.Verdict, error)

	Ceiling    int           // tokens that one attempt may spend; 0 for no limit
	MeterInput bool          // the ceiling counts input tokens as well as output
	Reserve    int           // a nudge is due when no more than this is left
	MaxTurns   int           // answered requests in one attempt; 0 for no limit
	Timeout    time.Duration // for an attempt's answered requests and tools; 0 for no limit

	Concurrency int           // attempts in flight; 0 means 1
	RPM         float64       // requests a minute; 0 for no limit
	Retries     int           // further tries of a request whose fault can pass
	Prices      *prices.Table // rates that win over all others; may be nil

	// Secrets are further keys to keep, like those of the arms, out of the records
	// and out of every prompt and tool result. Replies are graded with them in.
	Secrets []string
}

// A Grader judges a reply, and must be safe for concurrent use. When it fails,
// the reply is kept as Ungraded.
type Grader func(ctx context.Context, task tasks.Task, reply string) (grading.Verdict, error)

// An AttemptGrader is a [Grader] that gets the attempt, which it must not change,
// and the verdict of the built-in graders, which is empty for a task with no answer.
type AttemptGrader func(ctx context.Context, task tasks.Task, a *Attempt, builtIn grading.Verdict) (grading.Verdict, error)

// check finds what would make the records ambiguous, or the run empty or futile.
func (p *Plan) check() error {
	if len(p.Tasks) == 0 || len(p.Arms) == 0 || p.Repeats < 1 {
		return errors.New("a plan needs at least one task, one arm and one repeat")
	}
	if min(p.Ceiling, p.Reserve, p.MaxTurns, p.Concurrency, p.Retries) < 0 || p.Timeout < 0 || p.RPM < 0 {
		return errors.New("a plan's limits cannot be negative")
	}
	ids := make(map[string]bool, len(p.Tasks))
	for _, t := range p.Tasks {
		if ids[t.ID] {
			return fmt.Errorf("two tasks have the id %q", t.ID)
		}
		ids[t.ID] = true
		if p.Grader == nil && p.AttemptGrader == nil && p.Check == nil {
			if err := grading.Check(grading.Case{Question: t.Question, Answer: t.Answer, Grader: t.Grader, Tolerance: t.Tolerance}); err != nil {
				return fmt.Errorf("task %q: %w", t.ID, err)
			}
		}
	}
	names := map[string]bool{}
	for _, a := range p.Arms {
		if a.Name == "" || names[a.Name] {
			return fmt.Errorf("each arm needs a name of its own, and %q is not one", a.Name)
		}
		names[a.Name] = true
		if p.Check != nil && a.Agent == "" {
			return fmt.Errorf("arm %q has no Agent, and so no folder for the Check", a.Name)
		}
		if a.Agent != "" && !a.BehindProxy() && (p.Ceiling > 0 || a.Effort != "" || a.Notice.Mode != "") {
			return fmt.Errorf("the agent of arm %q has no Model, and so no proxy to apply an effort, a notice or a ceiling", a.Name)
		}
		if t := a.Temperature; t != nil && *t < 0 {
			return fmt.Errorf("the temperature %v of arm %q is not a number from 0 up", *t, a.Name)
		}
		if n := a.Notice; n != (Notice{}) && (n.Text == "" || !slices.Contains([]NoticeMode{Upfront, Placebo, Countdown, Nudge}, n.Mode)) {
			return fmt.Errorf("the notice of arm %q needs a Text, and one of the four modes", a.Name)
		}
		for _, t := range a.Tools {
			if t.Call == nil && !slices.ContainsFunc(p.Tasks, gradesCalls) {
				return fmt.Errorf("tool %q of arm %q has no Call", t.Name, a.Name)
			}
		}
	}
	return nil
}
