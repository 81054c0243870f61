package budget

import (
	"cmp"
	"fmt"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"time"

	"worthit/internal/cmdline"
	"worthit/internal/ledger"
	"worthit/internal/plain"
	"worthit/internal/review"
	"worthit/runner"
)

// origin is what only a ledger can tell about a window. It is zero for a history.
type origin struct {
	fromLedger bool
	path       string
	started    time.Time
	simulated  bool
	unfinished bool
	noTools    bool   // so there is no tool turn for a nudge to follow
	ofAgent    bool   // the user's own
	unproxied  bool   // an agent with no model, whose requests no ceiling of ours can reach
	workload   string // equal where two windows' token counts can be compared
	notice     runner.NoticeMode
	lastTurns  []int // the tokens of each closer's last turn, where it took several
	leftOut    omissions
	pilot      string // the ledger of the uncapped round before this run
	rerun      string // the command for the same work with no ceiling
}

// printUsage is the cure where [origin.lacksPrintedUsage] is true.
const printUsage = `with no proxy an agent's tokens are known only if it prints {"reply": ..., "usage": ...}; have it do so, or run it with its --model`

func (o *origin) lacksPrintedUsage() bool { return o.unproxied && o.leftOut[noUsage] > 0 }

// An omission is why an attempt is not a measurement.
type omission string

const (
	failed   omission = "ended in an error"
	timedOut omission = "timed out"
	ungraded omission = "ungraded"
	noUsage  omission = "without usage"
)

type omissions map[omission]int

func (o omissions) String() string {
	var parts []string
	for _, why := range slices.Sorted(maps.Keys(o)) {
		parts = append(parts, plain.Int(o[why])+" "+string(why))
	}
	return plain.List(parts)
}

// An attempt is what is kept of an attempt's record.
type attempt struct {
	run
	omitted  omission
	lastTurn int  // 0 when it took only one
	wentOn   bool // past its first turn
}

// read adds a ledger's attempts to the windows of its run, one for each arm.
// Any other file is read as a history.
func (in *input) read(path string) error {
	var settings *ledger.Settings
	attempts := map[runner.Key]attempt{}
	l, err := review.Scan(path, func(r ledger.Record) error {
		switch {
		case r.Settings != nil:
			// Resuming changes neither the arms nor the ceiling.
			settings = cmp.Or(settings, r.Settings)
		case r.Attempt != nil:
			if settings == nil || settings.ArmIndex(r.Attempt.Arm) < 0 {
				return fmt.Errorf("the settings have no arm %q", plain.Clip(r.Attempt.Arm, 40))
			}
			key := r.Attempt.Key
			key.Block = 0
			attempts[key] = convert(r.Attempt, settings.MeterInput)
		}
		return nil
	})
	switch {
	case l == nil: // the history reader also explains a file that cannot be opened
		return in.readHistory(path)
	case err != nil:
		return err
	case settings == nil:
		return fmt.Errorf("%s: the file is empty, or ends within its first line", path)
	case l.Torn != nil:
		in.notify(fmt.Sprintf("%s:%d: skipped a last line that was not written whole", path, l.Torn.Line))
	}

	shards := in.runs.Add(l)
	windows := in.windowsOf[shards[0]]
	if len(shards) == 1 {
		for _, arm := range settings.Arms {
			windows = append(windows, newWindow(path, settings, arm))
		}
		in.windowsOf[l], in.windows = windows, append(in.windows, windows...)
	}
	for _, w := range windows {
		w.unfinished = w.unfinished || !l.Finished
		if len(shards) > 1 {
			w.Source = w.path + " and " + plain.Count(len(shards)-1, "other shard")
		}
	}
	in.place++
	for key, a := range attempts { // no figure depends on the order within a window
		w := windows[settings.ArmIndex(key.Arm)]
		w.noTools = w.noTools && !a.wentOn // an agent's tools show only in its turns
		if a.omitted != "" {
			w.LeftOut++
			w.leftOut[a.omitted]++
			continue
		}
		a.place = in.place
		w.runs = append(w.runs, a.run)
		if a.closed > 0 && a.lastTurn > 0 {
			w.lastTurns = append(w.lastTurns, a.lastTurn)
		}
	}
	return nil
}

func convert(record *runner.Attempt, meterInput bool) attempt {
	a := attempt{run: run{tokens: record.Spent}}
	switch record.Outcome {
	case runner.Error:
		return attempt{omitted: failed}
	case runner.Timeout:
		return attempt{omitted: timedOut}
	case runner.Ungraded:
		return attempt{omitted: ungraded}
	case runner.Correct:
		a.closed = 1
	case runner.CutOff:
		a.killed, a.stopped = record.AtLimit, !record.AtLimit
	case runner.TurnLimit:
		a.stopped = true
	}
	for _, request := range record.Requests {
		a.wentOn = a.wentOn || request.Turn > 1 && !request.Side
		switch {
		case request.Status != runner.Answered:
		case request.Usage == nil:
			return attempt{omitted: noUsage}
		case request.Side:
		case request.Turn > 1 && meterInput:
			a.lastTurn = request.Usage.Output + request.Usage.Input
		case request.Turn > 1:
			a.lastTurn = request.Usage.Output
		}
	}
	// Every arm records where it crossed the threshold, but only the nudge arm is nudged there.
	if record.Nudged {
		a.nudgedAt = record.CrossedAt
	}
	return a
}

// incidental lists, by key, the settings that may differ between two runs whose
// token counts are compared. A rerun often changes them, and a notice changes the prompt.
var incidental = []string{
	"max_turns", "timeout_ms", "stop_early", "stop_margin", "stop_against", "prefix", "strict_prefix", "grader_cmd", "check", "check_digest", "folders", "arms.agent_digest",
	"arms.provider", "arms.api", "arms.temperature", "arms.max_tokens", "arms.prompt", "arms.headers", "workspace",
}

// workload is equal for arms whose token counts can be compared: those with the
// same task file and settings, less the incidental ones and those being measured.
func workload(s *ledger.Settings, arm ledger.Arm) string {
	arm.Tools = slices.Clone(arm.Tools)
	for i, tool := range arm.Tools { // a tool that is only reworded does the same work
		arm.Tools[i] = runner.Tool{Name: tool.Name, Revision: tool.Revision}
	}
	return filepath.Base(s.Source) + s.Fingerprint(arm, slices.Concat(incidental, []string{"ceiling", "reserve", "arms.notice"})...)
}

func newWindow(path string, s *ledger.Settings, arm ledger.Arm) *Window {
	w := &Window{Source: path, Arm: arm.Name, Meter: "output", Ceiling: positive(s.Ceiling)}
	if s.MeterInput {
		w.Meter = "total"
	}
	if arm.Notice.Mode == runner.Nudge {
		w.Nudge = positive(s.Ceiling - s.Reserve)
	}
	w.origin = origin{
		fromLedger: true, path: path, started: s.Started, simulated: s.Simulated, workload: workload(s, arm),
		noTools: len(arm.Tools) == 0, ofAgent: arm.Agent != "", unproxied: arm.Agent != "" && !arm.BehindProxy(),
		notice: arm.Notice.Mode, leftOut: omissions{}, rerun: uncapped(s.Flags),
	}
	if s.Pilot != nil { // it was written beside this ledger, perhaps from another folder or machine
		beside := filepath.Join(filepath.Dir(path), filepath.Base(s.Pilot.Ledger))
		if _, err := os.Stat(beside); err == nil {
			w.pilot = beside
		}
	}
	return w
}

// uncapped returns the command that runs the same work with no ceiling, or ""
// where flags cannot be trusted to do that.
func uncapped(flags cmdline.Flags) string {
	if len(flags) == 0 || flags.Has("--config") { // a config may set a ceiling of its own
		return ""
	}
	if flags.Has("--notice") && !flags.Has("--efforts") { // without the notice, the default efforts are others
		flags = flags.With("--efforts", "unset")
	}
	return flags.Without("--notice", "--notice-text", "--ceiling", "--reserve", "--shard").String()
}
