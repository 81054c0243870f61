// Package runner runs tasks in interleaved arms and yields a record of every
// request and attempt.
//
// A [Plan] says what to run and [Run] carries it out. The caller receives the
// records, and may skip or hold back work, through [Hooks]. One turn loop
// serves every experiment: a plain question is the case with no tools.
package runner

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"net/http"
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

	Ceiling    int           // tokens that one attempt may spend; 0 for no limit
	MeterInput bool          // the ceiling counts input tokens as well as output
	Reserve    int           // a nudge is due when no more than this is left
	MaxTurns   int           // answered requests in one attempt; 0 for no limit
	Timeout    time.Duration // for an attempt's answered requests and tools; 0 for no limit

	Concurrency int           // attempts in flight; 0 means 1
	RPM         float64       // requests a minute; 0 for no limit
	Retries     int           // further tries of a request whose fault can pass
	Prices      *prices.Table // rates that win over all others; may be nil
}

// An Arm is one set of settings. Its JSON form leaves out APIKey, Header and Accepted.
type Arm struct {
	Name  string `json:"name"`
	Model string `json:"model"`

	Provider string      `json:"provider"`           // such as "openai"; empty for the plain OpenAI dialect
	BaseURL  string      `json:"base_url,omitempty"` // empty for the provider's own
	API      string      `json:"api,omitempty"`      // "chat" (the default) or "responses"
	Stream   bool        `json:"stream,omitzero"`
	APIKey   string      `json:"-"`
	Header   http.Header `json:"-"`

	Effort      string   `json:"effort,omitempty"`      // empty for the provider's default
	System      string   `json:"system,omitempty"`      // stands before the request for an answer line
	Temperature *float64 `json:"temperature,omitempty"` // nil for the provider's default
	MaxTokens   int      `json:"max_tokens,omitzero"`   // each request's cap when there is no ceiling
	Notice      Notice   `json:"notice,omitzero"`
	Tools       []Tool   `json:"tools,omitempty"`

	Extra map[string]json.RawMessage `json:"extra,omitempty"` // further fields of each request

	// Accepted says that the endpoint took these settings in an earlier run, so
	// that a rejection from the start is blamed on its task and not on them.
	Accepted bool `json:"-"`
}

// A Notice is what an arm is told about the ceiling. The zero value tells nothing.
type Notice struct {
	Mode NoticeMode `json:"mode"`
	Text string     `json:"text"` // {ceiling} and {left} stand for those numbers of tokens
}

// A NoticeMode says when a notice is given.
type NoticeMode string

// The first two end the system message. The others are appended, after a blank
// line, to the last result of a tool round, before that is first sent.
const (
	Upfront   NoticeMode = "upfront"   // states the ceiling
	Placebo   NoticeMode = "placebo"   // asks for brevity, with no number
	Countdown NoticeMode = "countdown" // after every tool round
	Nudge     NoticeMode = "nudge"     // once, when no more than Plan.Reserve is left
)

// A Tool is a function that the model may call during an attempt.
type Tool struct {
	Name        string          `json:"name"`
	Description string          `json:"description"`
	Parameters  json.RawMessage `json:"parameters,omitempty"` // a JSON schema

	// Revision tells apart tools that look alike to the model but behave differently.
	Revision string `json:"revision,omitempty"`

	// Call gets the model's arguments, which are valid JSON, and must be safe
	// for concurrent use. An error reaches the model as "error: ...".
	Call func(ctx context.Context, arguments string) (string, error) `json:"-"`
}

// A Grader judges a reply, and must be safe for concurrent use. When it fails,
// the reply is kept as Ungraded.
type Grader func(ctx context.Context, task tasks.Task, reply string) (grading.Verdict, error)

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
		if p.Grader == nil {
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
		if n := a.Notice; n != (Notice{}) && (n.Text == "" || !slices.Contains([]NoticeMode{Upfront, Placebo, Countdown, Nudge}, n.Mode)) {
			return fmt.Errorf("the notice of arm %q needs a Text, and one of the four modes", a.Name)
		}
		for _, t := range a.Tools {
			if t.Call == nil {
				return fmt.Errorf("tool %q of arm %q has no Call", t.Name, a.Name)
			}
		}
	}
	return nil
}
