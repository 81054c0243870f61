package analysis

import (
	"encoding/json"

	"worthit/runner"
	"worthit/tasks"
)

// A DryRun is what a run would send and cost, worked out with no call.
type DryRun struct {
	Simulated bool        `json:"simulated"`
	Tasks     int         `json:"tasks"`
	Repeats   int         `json:"repeats"`
	Arms      []DryRunArm `json:"arms"` // the pilot first, if there will be one
	Calls     int         `json:"calls"`
	Input     int         `json:"input_tokens"` // by o200k
	CostUSD   *float64    `json:"cost_usd"`     // nil when a model has no rate

	Reused int `json:"reused_attempts,omitzero"` // from earlier ledgers; the figures above leave them out

	Judge *DryRunJudge `json:"judge,omitempty"` // its figures are part of those above

	Agents bool   `json:"agents,omitzero"` // so a call is one run of an agent, and its cost is unknown
	Check  string `json:"check,omitempty"`

	Tools      bool     `json:"tools"` // so the figures cover first turns only, and are floors
	MaxCostUSD *float64 `json:"max_cost_usd"`
	RepeatsFit *int     `json:"repeats_that_fit"`
}

// A DryRunArm covers the attempts that an arm has yet to make.
type DryRunArm struct {
	Name     string          `json:"name"`
	Agent    string          `json:"agent,omitempty"`
	Env      []string        `json:"env,omitempty"`
	URL      string          `json:"url"`
	Settings json.RawMessage `json:"settings"` // the request, less its messages and tools
	System   string          `json:"system"`
	Tools    []string        `json:"tools,omitempty"`
	Notice   runner.Notice   `json:"notice,omitzero"`
	Calls    int             `json:"calls"`
	Reused   int             `json:"reused_attempts,omitzero"`
	Input    int             `json:"input_tokens"`
	Output   int             `json:"assumed_output_tokens"` // of each call
	CostUSD  *float64        `json:"cost_usd"`
	PassUSD  float64         `json:"-"` // the cost of one attempt at every task

	// The first request of the first task: whole, with a note in place of each file's content, and in its parts.
	Task     string          `json:"task"`
	Request  json.RawMessage `json:"request"`
	Messages []tasks.Message `json:"-"`
	Files    []tasks.File    `json:"-"`
	Offered  []tasks.Tool    `json:"-"`
}

// A DryRunJudge covers the replies that the judge has yet to grade.
type DryRunJudge struct {
	Model   string   `json:"model"`
	Calls   int      `json:"calls"`
	AtMost  bool     `json:"at_most"` // it is asked only about the replies that the rules reject
	Input   int      `json:"input_tokens"`
	Output  int      `json:"assumed_output_tokens"` // of each call
	CostUSD *float64 `json:"cost_usd"`
	PassUSD float64  `json:"-"` // the cost of judging one attempt at every task in every arm
}
