package budget

import (
	"cmp"
	"fmt"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"worthit/internal/ledger"
	"worthit/internal/plain"
	"worthit/runner"
)

// origin is what only a ledger can tell about a window.
type origin struct {
	path       string
	started    time.Time
	simulated  bool
	unfinished bool
	noTools    bool   // so there is no tool round for a nudge to follow
	workload   string // equal where two windows' token counts can be compared
	notice     runner.NoticeMode
	lastTurns  []int // the tokens of each closer's last turn, where it took several
	leftOut    omissions
	pilot      string   // the ledger of the uncapped round before this run
	rerun      []string // the command for the same work with no ceiling
}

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
	lastTurn int // 0 when it took only one
}

// A shardSet is the windows of one sharded run, which its other shards add to.
type shardSet struct {
	path, key string
	count     int
	seen      []int
	windows   []*Window
}

// readLedger adds a window for each arm of a run.
func (in *input) readLedger(reader *ledger.Reader) error {
	var settings *ledger.Settings
	finished := false
	attempts := map[runner.Key]attempt{}
	torn, err := reader.Scan(func(r ledger.Record) error {
		switch {
		case r.Settings != nil:
			// Resuming changes neither the arms nor the ceiling.
			settings, finished = cmp.Or(settings, r.Settings), false
		case r.Stop != nil:
			finished = r.Stop.Reason == ledger.Done || r.Stop.Reason == ledger.Decided
		case r.Attempt != nil:
			if settings == nil || armIndex(settings, r.Attempt.Arm) < 0 {
				return fmt.Errorf("the settings have no arm %q", plain.Clip(r.Attempt.Arm, 40))
			}
			key := r.Attempt.Key
			key.Block = 0
			attempts[key] = convert(r.Attempt, settings.MeterInput)
		}
		return nil
	})
	switch {
	case err != nil:
		return err
	case settings == nil:
		return fmt.Errorf("%s: the file is empty, or ends within its first line", reader.Path)
	case torn != nil:
		in.notify(fmt.Sprintf("%s:%d: skipped a last line that was not written whole", reader.Path, torn.Line))
	}

	windows := in.windowsOf(reader.Path, settings)
	for _, w := range windows {
		w.origin.unfinished = w.origin.unfinished || !finished
	}
	in.place++
	for key, a := range attempts { // no figure depends on the order within a window
		w := windows[armIndex(settings, key.Arm)]
		if a.omitted != "" {
			w.LeftOut++
			w.origin.leftOut[a.omitted]++
			continue
		}
		a.place = in.place
		w.runs = append(w.runs, a.run)
		if a.closed > 0 && a.lastTurn > 0 {
			w.origin.lastTurns = append(w.origin.lastTurns, a.lastTurn)
		}
	}
	return nil
}

func armIndex(s *ledger.Settings, name string) int {
	return slices.IndexFunc(s.Arms, func(a ledger.Arm) bool { return a.Name == name })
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
		switch {
		case request.Status != runner.Answered:
		case request.Usage == nil:
			return attempt{omitted: noUsage}
		case request.Turn > 1 && meterInput:
			a.lastTurn = request.Usage.Output + request.Usage.Input
		case request.Turn > 1:
			a.lastTurn = request.Usage.Output
		}
	}
	// Every arm records where it crossed the threshold, but only one was told.
	if record.Nudged {
		a.nudgedAt = record.CrossedAt
	}
	return a
}

// windowsOf returns a window for each arm: new, or those of an earlier shard.
func (in *input) windowsOf(path string, s *ledger.Settings) []*Window {
	var windows []*Window
	key := fmt.Sprint(s.Digest, " ", s.Shard.Count, s.Ceiling, s.Reserve)
	for _, arm := range s.Arms {
		w := newWindow(path, s, arm)
		windows = append(windows, w)
		key += fmt.Sprintf("%q", []string{arm.Name, w.origin.workload, string(arm.Notice.Mode), arm.Notice.Text})
	}
	if s.Shard.Count > 1 {
		for _, set := range in.shardSets {
			if set.key == key && !slices.Contains(set.seen, s.Shard.Index) {
				set.seen = append(set.seen, s.Shard.Index)
				for _, w := range set.windows {
					w.Source = set.path + " and " + plain.Count(len(set.seen)-1, "other shard")
				}
				return set.windows
			}
		}
		in.shardSets = append(in.shardSets, &shardSet{path, key, s.Shard.Count, []int{s.Shard.Index}, windows})
	}
	in.windows = append(in.windows, windows...)
	return windows
}

func newWindow(path string, s *ledger.Settings, arm ledger.Arm) *Window {
	w := &Window{Source: path, Arm: arm.Name, Meter: "output", Ceiling: positive(s.Ceiling)}
	if s.MeterInput {
		w.Meter = "total"
	}
	if arm.Notice.Mode == runner.Nudge {
		w.Nudge = positive(s.Ceiling - s.Reserve)
	}
	work := []string{filepath.Base(s.Source), w.Meter, arm.Model, arm.Effort, arm.System}
	for _, tool := range arm.Tools {
		work = append(work, tool.Name, tool.Revision)
	}
	for _, field := range slices.Sorted(maps.Keys(arm.Extra)) {
		work = append(work, field, string(arm.Extra[field]))
	}
	w.origin = &origin{
		path: path, started: s.Started, simulated: s.Simulated, workload: fmt.Sprintf("%q", work),
		noTools: len(arm.Tools) == 0, notice: arm.Notice.Mode, leftOut: omissions{}, rerun: uncapped(s),
	}
	if s.Pilot != nil {
		w.origin.pilot = findPilot(path, s.Pilot.Ledger)
	}
	return w
}

// findPilot returns where the pilot of the ledger at path is now, or "". It was
// written beside that ledger, perhaps from another folder or machine.
func findPilot(path, recorded string) string {
	beside := filepath.Join(filepath.Dir(path), filepath.Base(recorded))
	if _, err := os.Stat(beside); err != nil {
		return ""
	}
	return beside
}

// uncapped returns the command that runs the same work with no ceiling, or nil
// where flags cannot be trusted to do that.
func uncapped(s *ledger.Settings) []string {
	if len(s.Flags) == 0 {
		return nil
	}
	command := []string{"worthit", "run"}
	notice, efforts := false, false
	for i := 0; i < len(s.Flags); i++ {
		name, _, joined := strings.Cut(s.Flags[i], "=")
		notice, efforts = notice || name == "--notice", efforts || name == "--efforts"
		switch {
		case name == "--config": // may set a ceiling of its own
			return nil
		case strings.HasPrefix(name, "--notice"), name == "--ceiling", name == "--reserve", name == "--shard":
			if !joined {
				i++
			}
		default:
			command = append(command, s.Flags[i])
		}
	}
	if notice && !efforts { // without the notice, the default efforts are others
		return append(command, "--efforts", "unset")
	}
	return command
}
