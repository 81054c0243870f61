// Package results reads results that worthit did not make, and gives them as the records of a run: a flat table, or
// the logs of another tool. Their grades are kept, and what a file does not say stays unknown.
//
// A [Reader] knows one kind of file. It hands each attempt to a [Sink] as it reads, and leaves the rest to this
// package: naming arms, numbering repeats, and finding duplicates and tasks that differ between files.
package results

import (
	"worthit/prices"
	"worthit/runner"
)

// readers are asked in order. A file that none of them recognises is read as a flat table.
var readers = []Reader{inspectReader, promptfooReader, lmEvalReader}

// A Reader reads the logs of one tool.
type Reader struct {
	// Tool is its name in a report, such as "promptfoo".
	Tool string
	// Recognise goes by the file's content. It may claim a file that Read then refuses with a better message
	// than a flat table would get, such as a tool's summary given in place of its samples.
	Recognise func(*File) bool
	// Read hands the file's attempts to the sink. Its errors start with the file's path.
	Read func(*File, Options, Sink) error
}

// Options are the user's choices about reading.
type Options struct {
	// Scorer is --scorer: which of a log's scorers, metrics or filters to go by. With "", the reader takes the
	// tool's main one. A reader refuses a name that its file lacks, and lists those that it has.
	Scorer string
}

// A Sink takes what a reader finds in one file.
type Sink interface {
	// Add takes one attempt, and copies what it keeps but for the Arm. An error names no file or line, and ends the reading.
	Add(Record) error
	// Note passes on something that the user should know.
	Note(Note)
}

// An Arm is one thing that a file tested. Records are of one arm when they point to the same Arm, so a reader may
// fill it in at any time before Read returns.
//
// Arms of different files are joined if they are alike in all but Order and have no attempt in common, as the logs
// of one model on two benchmarks are. Those with a Name are alike if they have the same.
type Arm struct {
	// Name is set only where the file itself names its arms. Otherwise arms are named by Model, then by the
	// Traits that differ among arms of one model, then by their files.
	Name   string
	Model  string // as the tool names it, or ""
	Traits []Trait
	// Run keeps arms of different files apart where the tool says which run a file belongs to. It is never shown.
	Run string
	// Scorer names the grade that was taken, where the tool has several. Arms that differ in it on one task get a warning.
	Scorer string
	// Order sorts the arms of a file, which otherwise come as their first records do. The first is the baseline.
	Order int
	// Lacking counts the attempts that the file itself planned, and does not hold.
	Lacking int
	// Benchmark is set, before the first record, where the ids of its tasks are this name, a slash and a sample's id,
	// and their digests tell all about them. The same samples under another name are then the same tasks.
	Benchmark string
}

// A Trait is a setting that may tell arms apart, such as {"temperature", "0.7"} or {"prompt", "Solve {{riddle}}"}.
// List those that make the best names first. A value that is too long for a name is replaced by a number.
type Trait struct{ Name, Value string }

// A Record is one attempt: one task in one arm, once. Only Arm, Task and Outcome are needed.
type Record struct {
	Arm  *Arm
	Task string // its id, which pairs it with the same task in other arms and files
	// Repeat counts from 1. With 0, the attempts at a task in an arm are numbered in the order that they are added.
	Repeat int
	Line   int // in the file, for messages; 0 if lines mean nothing there

	// Digest stands for the task's content, in any form that is the same for every arm. Two records of one task
	// with different digests are refused. "" is not checked.
	Digest string
	// These describe the task. Each is taken from the first record that has it, and two groups are refused.
	Question string
	Truth    []string
	Tags     []string
	Group    string // a family of tasks that are alike

	// Outcome is Correct or Wrong by the tool's grade, Error where the tool met an error, and Ungraded where it gave
	// no grade. CutOff, TurnLimit and Timeout are for its limits.
	Outcome runner.Outcome
	// Score is from 0 to 1. Leave it nil where the tool only passes or fails an attempt.
	Score     *float64
	Reason    string // for the grade, or the error's text
	Extracted string // the answer that the tool found in the reply
	Reply     string
	Reasoning string

	// Each of these is nil when it is unknown.
	Usage     *prices.Usage // Input includes cached tokens, and Output reasoning; a count may be analysis.UnknownTokens
	CostUSD   *float64
	LatencyMS *float64

	Model      string // that answered, where it may differ from the arm's
	ModelFault bool   // an Error is the model's own doing, and not the plumbing's
	BadScore   bool   // the file has a score for it that is no number from 0 to 1
}

// A Note is something to tell the user about a file.
type Note struct {
	Level Level
	// Text is a clause in lower case with no full stop, such as "all 8 replies came from promptfoo's cache, so their
	// latency is left out". The file's name is put before it.
	Text string
}

// A Level says how much a note matters.
type Level int

const (
	// Remark goes to standard error. It is for a choice that was made, such as the scorer and which others exist.
	Remark Level = iota
	// Caution is a warning in the report, such as rows that do not add up to the tool's own summary.
	Caution
	// Fatal is a warning that also withholds the verdict and fails the command, as when the grades mean nothing.
	Fatal
)
