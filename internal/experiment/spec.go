// Package experiment holds the policies around a run: which arms to make, the
// pilot, resuming, the spend cap, the arm check and the early stop.
//
// [Prepare] checks a [Spec] and changes no file. [Experiment.Run] then spends
// the money and writes the ledger, from which package review makes the summary.
package experiment

import (
	"worthit/internal/ledger"
	"worthit/internal/review"
	"worthit/internal/secret"
	"worthit/internal/tools"
	"worthit/runner"
	"worthit/tasks"
)

// Auto is the Ceiling of a Spec's plan whose pilot round is to measure one.
const Auto = -1

// What a Spec gets where it is silent and no ledger is being resumed.
const (
	defaultRepeats     = 3
	defaultSeed        = 1
	defaultReserve     = 500
	defaultConcurrency = 8
	defaultMaxTurns    = 20
)

// A Spec is the run that the user asked for. A nil pointer, or a zero where
// zero makes no sense, is a setting that they left open.
type Spec struct {
	// Plan holds the limits and the grading. Its tasks, seed, arms and grader
	// are made from the fields below.
	Plan runner.Plan

	Tasks       string // a file, an embedded set, or "-"
	TaskOptions tasks.Options
	Limit       int
	Shard       ledger.Shard
	Seed        *uint64
	GraderCmd   string
	GraderDir   string  // where else to look for the files that GraderCmd names
	Judge       ArmSpec // it has no Model if there is no judge
	Rubric      string  // a file

	// The arms are Arms if there are any, else control and Notices, else each of
	// Agents with each of Models with each of Prompts at each of Efforts.
	Base        ArmSpec // what they share, with the first agent, model and prompt
	Arms        []ArmSpec
	Agents      []string // commands
	Models      []string
	Prompts     []string // files
	Notices     []runner.NoticeMode
	Efforts     []string
	NoticeTexts []string // rewordings, as MODE=TEXT
	NoArmCheck  bool

	Check     string // the command that grades an agent's folder
	Here      string // what {here} stands for; "" for the current folder
	Workspace string
	Hidden    []string // files that the workspace must not show, beyond the tasks and ledgers
	Commands  []tools.Command
	KeyVars   []string // variables that a command must not see, beyond the providers' own

	MaxCost   float64
	StopEarly bool
	Review    *review.Options // the gates and the baseline that an early stop waits for

	Out    string
	Resume bool
	Reuse  []string // earlier ledgers to take attempts from
	DryRun bool     // needs no key, and takes no hold of the ledger

	Flags   []string // as in ledger.Settings
	Version string
	Getenv  func(string) string
	Notify  func(string) // receives remarks for the user

	rubricText string // of Rubric, once it has been read
	piped      []byte // the tasks on standard input, once a resume has read them
}

// An ArmSpec is an arm as the user gave it, before its route, key, tools and
// the wording of its notice are filled in.
type ArmSpec struct {
	runner.Arm
	KeyEnv                 string
	PromptFile, SchemaFile string
	ToolNames              []string // nil for all that there are
	Digest                 bool     // of the commands' output, in place of the output itself

	// Inherits is set when the arm goes where its model's name leads, with a key
	// or a header that all arms share.
	Inherits bool
}

// Multiplies reports whether several agents, models or prompts make the arms.
func (s *Spec) Multiplies() bool { return len(s.Agents) > 1 || len(s.Models) > 1 || len(s.Prompts) > 1 }

// InheritsFrom reports whether the arm goes where its model's name leads, with the
// key or a header of base. Such arms must all turn out to go to one place.
func (a *ArmSpec) InheritsFrom(base ArmSpec) bool {
	return a.Provider == "" && a.BaseURL == "" && (base.KeyEnv != "" && a.KeyEnv == base.KeyEnv || len(base.Header) > 0 ||
		len(secret.Fields(base.Extra).Credentials()) > 0)
}

// Inputs are the files that the run reads its tasks, prompts, schemas, rubric and earlier attempts from. Some may be "".
func (s *Spec) Inputs() []string {
	files := append([]string{s.Tasks, s.Rubric}, s.Reuse...)
	for _, arm := range s.givenArms() {
		files = append(files, arm.PromptFile, arm.SchemaFile)
	}
	return files
}
