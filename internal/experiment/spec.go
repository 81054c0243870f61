// Package experiment holds the policies around a run: which arms to make, the
// pilot, resuming, the spend cap, the arm check and the early stop.
//
// [Prepare] checks a [Spec] and changes no file. [Experiment.Run] then spends
// the money and writes the ledger, from which package review makes the summary.
package experiment

import (
	"encoding/json"
	"net/http"
	"time"

	"worthit/internal/ledger"
	"worthit/internal/tools"
	"worthit/prices"
	"worthit/runner"
	"worthit/tasks"
)

// Auto is the Ceiling of a Spec whose pilot round is to measure one.
const Auto = -1

// What a Spec gets where it is silent and no ledger is being resumed.
const (
	defaultRepeats = 3
	defaultSeed    = 1
	defaultReserve = 500
)

// A Spec is the run that the user asked for. A nil pointer, or a zero where
// zero makes no sense, is a setting that they left open.
type Spec struct {
	Tasks       string // a file, an embedded set, or "-"
	TaskOptions tasks.Options
	Limit       int
	Shard       ledger.Shard
	Repeats     int
	Seed        *uint64

	// The arms are Arms if there are any, else control and Notices, else Efforts.
	Base       ArmSpec // what they share
	Arms       []ArmSpec
	Notices    []runner.NoticeMode
	Efforts    []string
	NoticeText map[runner.NoticeMode]string
	NoArmCheck bool

	Prefix       string
	StrictPrefix bool
	GraderCmd    string

	Ceiling    int
	MeterInput bool
	Reserve    int
	Workspace  string
	Hidden     []string // files that the workspace must not show, beyond the tasks and ledgers
	Commands   []tools.Command
	MaxTurns   int
	Timeout    time.Duration

	Concurrency int
	RPM         float64
	Retries     int
	MaxCost     float64
	StopEarly   bool
	Prices      *prices.Table

	Out    string
	Resume bool
	DryRun bool // needs no key, and takes no hold of the ledger

	Flags   []string // as in ledger.Settings
	Version string
	Getenv  func(string) string
	Notify  func(string) // receives remarks for the user
}

// An ArmSpec is one arm's settings, or those that all arms share.
type ArmSpec struct {
	Name, Model               string
	Provider, BaseURL, KeyEnv string
	Header                    http.Header
	API                       string
	Stream                    bool

	Effort, System string
	Temperature    *float64
	Notice         runner.Notice // with no Text, the mode's usual wording
	Extra          map[string]json.RawMessage

	Tools  []string // nil for all that there are
	Digest bool     // of the commands' output, in place of the output itself
}
