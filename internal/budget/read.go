package budget

import (
	"errors"
	"fmt"
	"os"
	"slices"

	"worthit/internal/ledger"
	"worthit/internal/review"
)

// Measure reads ledgers and histories, the histories oldest first, and measures
// them. Remarks on what was skipped or assumed go to notify.
func Measure(paths []string, notify func(string)) (*Report, error) {
	if len(paths) == 0 {
		return nil, errors.New("no file to measure\nhint: name a ledger, or a history as CSV or JSONL")
	}
	in := &input{notify: notify, open: map[string]*Window{}, windowsOf: map[*ledger.Outline][]*Window{}}
	var seen []os.FileInfo
	for _, path := range paths {
		if info, err := os.Stat(path); err == nil {
			if slices.ContainsFunc(seen, func(other os.FileInfo) bool { return os.SameFile(info, other) }) {
				notify(path + ": named twice, and counted once")
				continue
			}
			seen = append(seen, info)
		}
		if err := in.read(path); err != nil {
			return nil, err
		}
	}
	if err := in.runs.Check(incidental...); err != nil {
		return nil, err
	}
	for _, shards := range in.runs {
		if count := shards[0].Settings.Shard.Count; count > len(shards) {
			notify(fmt.Sprintf("%s: the run has %d shards, and only %d were named", shards[0].Path, count, len(shards)))
		}
	}
	windows := slices.DeleteFunc(in.windows, func(w *Window) bool { return len(w.runs)+w.LeftOut == 0 })
	if len(windows) == 0 {
		return nil, fmt.Errorf("%s: there is no attempt to measure\nhint: finish the run with --resume", paths[0])
	}
	if !slices.ContainsFunc(windows, func(w *Window) bool { return len(w.runs) > 0 }) {
		w, hint := windows[0], "a budget is measured on graded attempts, from a server that reports usage"
		if w.lacksPrintedUsage() {
			hint = printUsage
		}
		return nil, fmt.Errorf("%s: no attempt has both a known spend and a result (%s)\nhint: %s", w.Source, w.leftOut, hint)
	}
	return measure(windows), nil
}

// input gathers the runs of every file into windows.
type input struct {
	notify    func(string)
	windows   []*Window
	place     int                // of the latest run
	open      map[string]*Window // the histories' latest window for each arm
	runs      review.Runs
	windowsOf map[*ledger.Outline][]*Window // by the first ledger of a run
}
