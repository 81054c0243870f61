// Package ledger is the append-only record of a run: typed JSON lines that hold
// all that a report needs, and no key or header value.
//
// A ledger opens with a settings line and the tasks. A request line follows
// every try, an attempt line every outcome, and a stop line says why the run
// ended. Resuming appends new settings and goes on; the last line about an
// attempt wins. docs/reference/ledger-format.md gives the fields.
package ledger

import (
	"fmt"
	"slices"
	"time"

	"worthit/runner"
	"worthit/tasks"
)

// Format is the version that this build writes, and the newest that it reads.
const Format = 1

// MaxAttempts is the most that one run may hold.
const MaxAttempts = 10_000_000

// Settings describe a run. They are data to show and compare, never to run or
// to connect to.
type Settings struct {
	Format    int       `json:"format"`
	Version   string    `json:"version"` // of the build that wrote the line
	Started   time.Time `json:"started"`
	Simulated bool      `json:"simulated"`
	Flags     []string  `json:"flags,omitempty"` // to run the same experiment in a new ledger, less --repeats

	Source  string `json:"source"` // the task file or embedded set
	Tasks   int    `json:"tasks"`  // in the whole run, over all shards
	Digest  string `json:"digest"` // of those tasks
	Shard   Shard  `json:"shard,omitzero"`
	Repeats int    `json:"repeats"`
	Seed    uint64 `json:"seed"`
	Arms    []Arm  `json:"arms"`

	// The flags by which the tasks were read, for reading a corrected file alike.
	QuestionField string `json:"question_field,omitempty"`
	AnswerField   string `json:"answer_field,omitempty"`

	Workspace string   `json:"workspace,omitempty"` // a digest of what the model could see of --workspace
	KeyVars   []string `json:"key_vars,omitempty"`  // the variables that held a key, where their names do not say so

	Prefix       string `json:"prefix,omitempty"`
	StrictPrefix bool   `json:"strict_prefix,omitzero"`
	GraderCmd    string `json:"grader_cmd,omitempty"`
	GraderDigest string `json:"grader_digest,omitempty"` // of the scripts that GraderCmd names

	Check       string `json:"check,omitempty"`
	CheckDigest string `json:"check_digest,omitempty"` // of its words for each task, and of the scripts that they name
	Folders     string `json:"folders,omitempty"`      // a digest of what agents start with

	// These let a later run tell which attempts it may take over.
	AgentFiles  map[string]AgentFiles `json:"agent_files,omitempty"`  // by task
	ToolsDigest string                `json:"tools_digest,omitempty"` // of the scripts that command tools name

	Reuse *Reuse `json:"reuse,omitempty"`

	ReplyField string   `json:"reply_field,omitempty"`
	Labels     []string `json:"labels,omitempty"` // that the tasks are answered with, if they are a small set
	Judge      *Judge   `json:"judge,omitempty"`

	// Revised is how many of the task lines that follow take the place of earlier
	// ones, from which they differ in the rubric or the columns that a grader reads.
	Revised int `json:"revised_tasks,omitzero"`

	Ceiling     int     `json:"ceiling,omitzero"`
	MeterInput  bool    `json:"meter_input,omitzero"`
	Reserve     int     `json:"reserve,omitzero"`
	Pilot       *Pilot  `json:"pilot,omitempty"` // set when the ceiling was measured
	MaxTurns    int     `json:"max_turns"`
	TimeoutMS   float64 `json:"timeout_ms"`
	Concurrency int     `json:"concurrency"`
	RPM         float64 `json:"rpm,omitzero"`

	StopEarly  bool `json:"stop_early,omitzero"`
	NoArmCheck bool `json:"no_arm_check,omitzero"`
	Extended   bool `json:"extended,omitzero"` // repeats were added after the run had finished
	Capped     bool `json:"capped,omitzero"`   // by --max-cost

	// What the early stop goes by, if the user gave it. A report and a resume keep it.
	StopMargin  float64 `json:"stop_margin,omitzero"`   // as a share
	StopAgainst string  `json:"stop_against,omitempty"` // the baseline, unless that is the first arm

	ByScore bool `json:"by_score,omitzero"` // --metric score, which a report and a resume keep unless they are given another

	MaxCostUSD float64 `json:"max_cost_usd,omitzero"` // the cap, which a resume keeps unless it is given another
}

// GraderEdited reports whether the grader's script is known to differ from that of old.
func (s *Settings) GraderEdited(old *Settings) bool {
	return digestsDiffer(s.GraderDigest, old.GraderDigest)
}

// ArmNames lists the arms in order.
func (s *Settings) ArmNames() []string {
	names := make([]string, len(s.Arms))
	for i, arm := range s.Arms {
		names[i] = arm.Name
	}
	return names
}

// ArmIndex is the place of the arm with that name, or -1.
func (s *Settings) ArmIndex(name string) int {
	return slices.IndexFunc(s.Arms, func(a Arm) bool { return a.Name == name })
}

// An Arm is an arm's settings, with what was known of it when the run began.
type Arm struct {
	runner.Arm
	Prompt   string `json:"prompt"`                   // the system message for the run's first task
	Overhead int    `json:"overhead_tokens,omitzero"` // of that and the tools, by o200k; runs with tools only
	Gateway  bool   `json:"gateway,omitzero"`         // not the model's vendor, so list prices may not apply
	Local    bool   `json:"local,omitzero"`           // on a server of the user's own, which hides no reasoning
	Floor    bool   `json:"floor,omitzero"`           // the model cannot stop thinking, and this is its lowest effort

	AgentDigest string `json:"agent_digest,omitempty"` // of the scripts that its agent's command names
	ToolsNotRun bool   `json:"tools_not_run,omitzero"` // its tools have no command, and are only offered

	Headers map[string]string `json:"headers,omitzero"` // from HeaderDigests; nil in a ledger from before they were stored
}

// Variables are the columns that the arms' prompts use, in the order that the tasks' questions have them.
func (s *Settings) Variables() []string {
	var all tasks.Prompt
	for _, arm := range s.Arms {
		all = append(all, arm.Template...)
	}
	return all.Variables()
}

// A Judge is the model that grades a run's replies.
type Judge struct {
	runner.Arm        // its model, endpoint and effort
	Rubric     string `json:"rubric,omitempty"` // for every task, before any of its own
}

// ByJudge marks a [Request] of the judge's. Its key is that of the attempt which was judged.
const ByJudge = "judge"

// A Shard is every Count-th task, starting at the Index-th. The zero value is all of them.
type Shard struct {
	Index int `json:"index"` // from 1
	Count int `json:"count"`
}

func (s Shard) String() string {
	if s.Count == 0 {
		return "unset"
	}
	return fmt.Sprintf("%d/%d", s.Index, s.Count)
}

// Position is the place in the whole run of the shard's i-th task, both from 0.
func (s Shard) Position(i int) int { return i*max(1, s.Count) + max(0, s.Index-1) }

// A Pilot is the uncapped round that measured the ceiling.
type Pilot struct {
	Ledger string `json:"ledger"`

	// Requests are its spend, which counts toward this run's. Only the first
	// settings line has them.
	Requests []Request `json:"requests,omitempty"`
	Killed   bool      `json:"killed,omitzero"` // at some time, so that Requests may lack some
}

// A Request is a line about one try. Spend is added up from requests alone, so
// that it includes attempts that were abandoned or replaced.
type Request struct {
	runner.Key
	runner.Request
	HeldUSD float64 `json:"held_usd,omitzero"` // what the spend cap charged for it, when it had no price

	By      string   `json:"by,omitempty"`      // whose call it was; "" for the arm's
	Verdict *Verdict `json:"verdict,omitempty"` // what a judge answered, so that it is never asked again
	Reused  bool     `json:"reused,omitzero"`   // an earlier run paid for that verdict
}

// A Verdict is a judge's answer on one reply.
type Verdict struct {
	Of      string   `json:"of"` // a digest of the judge, the attempt and all that the judge was shown
	Correct bool     `json:"correct"`
	Score   *float64 `json:"score,omitzero"`
	Reason  string   `json:"reason"`
}

// A Stop says why a run ended. A run that was killed has none.
type Stop struct {
	Reason  StopReason `json:"reason"`
	Message string     `json:"message,omitempty"`
	Blocks  int        `json:"blocks,omitzero"` // with Decided, the schedule's prefix that decided it
	Dropped []Drop     `json:"dropped,omitempty"`

	Workspace string `json:"workspace,omitempty"` // its digest at the end, where commands may have written in it
}

// A Drop is an arm that the early stop gave up calling while it went on with others.
type Drop struct {
	Arm    string `json:"arm"`
	Blocks int    `json:"blocks"` // the schedule's prefix that decided it
}

// A StopReason is the kind of a Stop.
type StopReason string

// Done and Decided finish a run. The others leave it to be resumed.
const (
	Done        StopReason = "done"
	Decided     StopReason = "decided" // by the early stop
	Interrupted StopReason = "interrupted"
	Failed      StopReason = "failed" // by the provider, the spend cap or a check
)

// A Record is one line. Exactly one of its pointers is set.
type Record struct {
	Settings *Settings
	Task     *tasks.Task
	Request  *Request
	Attempt  *runner.Attempt
	Stop     *Stop

	Span Span // where it was read from
}

// A Span is the place of a line in its file.
type Span struct {
	Offset int64
	Size   int32
}
