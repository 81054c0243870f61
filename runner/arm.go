package runner

import (
	"context"
	"encoding/json"
	"errors"
	"net/http"
	"slices"

	"worthit/internal/model"
	"worthit/tasks"
)

// An Arm is one set of settings. Its JSON form leaves out APIKey, Header and Accepted.
//
// A setting is declared here alone. The command stores each field that has a
// JSON key, and compares it on a resume. A flag tag makes it a flag of `run`
// and a key of config files.
type Arm struct {
	Name  string `json:"name"`
	Model string `json:"model"`

	Provider string      `json:"provider"`           // such as "openai"; empty for the plain OpenAI dialect
	BaseURL  string      `json:"base_url,omitempty"` // empty for the provider's own
	API      string      `json:"api,omitempty"`      // "chat", "responses" or "messages"; empty for chat, or messages at Anthropic's own address
	Stream   bool        `json:"stream,omitzero"`
	APIKey   string      `json:"-"`
	Header   http.Header `json:"-"`

	Effort      string   `json:"effort,omitempty"` // empty for the provider's default
	System      string   `json:"system,omitempty" flag:"system TEXT" help:"your own system prompt, as it is written; any request for an answer line follows it"`
	Temperature *float64 `json:"temperature,omitempty" flag:"temperature X" max:"100" help:"the sampling temperature (default the provider's)"`
	MaxTokens   int      `json:"max_tokens,omitzero"` // each request's cap when there is no ceiling
	Notice      Notice   `json:"notice,omitzero"`
	Tools       []Tool   `json:"tools,omitempty"`

	// Template is the user's own prompt, sent in place of the task's question. Schema asks for JSON of that shape.
	// With either, no answer line is asked for unless the plan has a Prefix.
	Template tasks.Prompt    `json:"template,omitempty"`
	Schema   json.RawMessage `json:"schema,omitempty"`

	// Agent is a command that makes each attempt in place of the turn loop, with
	// the variables in Env, each as NAME=VALUE, or a NAME to pass on. With a Model its requests go
	// through a proxy, which meters them and adds the arm's settings. docs/reference/agents.md has the rest.
	Agent string   `json:"agent,omitempty"`
	Env   []string `json:"env,omitempty"`

	Extra map[string]json.RawMessage `json:"extra,omitempty"` // further fields of each request

	// Accepted says that the endpoint took these settings in an earlier run, so
	// that a rejection from the start is blamed on its task and not on them.
	Accepted bool `json:"-"`
}

// setup is what the model is told of the arm.
func (a *Arm) setup() model.Setup {
	s := model.Setup{
		Name: a.Name, Model: a.Model, Provider: a.Provider, BaseURL: a.BaseURL, API: a.API, Stream: a.Stream,
		APIKey: a.APIKey, Header: a.Header, Effort: a.Effort, Schema: a.Schema, Extra: a.Extra, Accepted: a.Accepted,
		Fields: []model.Field{{Name: "temperature", Value: a.Temperature}},
	}
	for _, t := range a.Tools {
		if t.Call != nil {
			s.Tools = append(s.Tools, model.Tool{Name: t.Name, Description: t.Description, Parameters: t.Parameters})
		}
	}
	return s
}

// RunsTools reports whether the arm has a tool that can be run.
func (a *Arm) RunsTools() bool {
	return slices.ContainsFunc(a.Tools, func(t Tool) bool { return t.Call != nil })
}

// BehindProxy reports whether the arm is an agent with a Model, whose requests go through the proxy.
func (a *Arm) BehindProxy() bool { return a.Agent != "" && a.Model != "" }

// TakesTurns reports whether an attempt may take several requests, so that a notice can come between two.
func (a *Arm) TakesTurns() bool { return a.RunsTools() || a.BehindProxy() }

// A Notice is what an arm is told about the ceiling. The zero value tells nothing.
type Notice struct {
	Mode NoticeMode `json:"mode"`
	Text string     `json:"text"` // {ceiling} and {left} stand for those numbers of tokens
}

// A NoticeMode says when a notice is given.
type NoticeMode string

// The first two end the system message. The others are appended, after a blank
// line, to the last result of a tool turn, before that is first sent.
const (
	Upfront   NoticeMode = "upfront"   // states the ceiling
	Placebo   NoticeMode = "placebo"   // asks for brevity, with no number
	Countdown NoticeMode = "countdown" // after every tool turn
	Nudge     NoticeMode = "nudge"     // once, when no more than Plan.Reserve is left
)

// endsSystem reports whether the notice is given at the end of the system message.
func (m NoticeMode) endsSystem() bool { return m == Upfront || m == Placebo }

// A Tool is a function that the model may call during an attempt.
type Tool struct {
	Name        string          `json:"name"`
	Description string          `json:"description"`
	Parameters  json.RawMessage `json:"parameters,omitempty"` // a JSON schema

	// Revision tells apart tools that look alike to the model but behave differently.
	Revision string `json:"revision,omitempty"`

	// Call gets the model's arguments, which are valid JSON, and must be safe
	// for concurrent use. An error reaches the model as "error: ...", unless it
	// wraps [ErrToolUnavailable]. A tool with no Call is offered only in tasks of
	// the call grader, which run no tool.
	Call func(ctx context.Context, arguments string) (string, error) `json:"-"`
}

// ErrToolUnavailable marks a tool's failure that no arguments could have
// avoided, as when its program cannot start. The attempt ends as an [Error].
var ErrToolUnavailable = errors.New("the tool could not run")
