package experiment

import (
	"fmt"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
)

// An OtherExperiment is a resume that was refused, since its settings are not those of the ledger.
type OtherExperiment struct {
	Ledger  string
	Differs []string

	// Reusable is how many attempts a new run would take from the ledger, with Flags in place of --out and --resume.
	Reusable int
	Flags    []string
}

func (o *OtherExperiment) Error() string {
	return fmt.Sprintf("%s is of another experiment:\n  %s\nhint: repeat its settings, or start a new ledger with another --out",
		o.Ledger, strings.Join(o.Differs, "\n  "))
}

// offerReuse tries a new run that reuses the refused ledger, as asked. What a resume takes from its ledger is spelled out.
func (e *Experiment) offerReuse(refused *OtherExperiment, asked Spec) error {
	stored, out := e.stored(), nextPath(e.Out)
	flags := []string{"--reuse", e.Out, "--out", out}
	if asked.Plan.Repeats == 0 && stored.Repeats != defaultRepeats {
		asked.Plan.Repeats, flags = stored.Repeats, append(flags, "--repeats", strconv.Itoa(stored.Repeats))
	}
	if asked.Efforts == nil && e.keptEfforts != nil {
		asked.Efforts, flags = e.keptEfforts, append(flags, "--efforts", strings.Join(e.keptEfforts, ","))
	}
	if asked.Plan.Ceiling == 0 && stored.Pilot != nil {
		asked.Plan.Ceiling, flags = Auto, append(flags, "--ceiling", "auto")
	}
	if asked.MaxCost == 0 && stored.MaxCostUSD > 0 {
		flags = append(flags, "--max-cost", strconv.FormatFloat(stored.MaxCostUSD, 'f', -1, 64))
	}
	asked.Reuse, asked.Out, asked.Resume, asked.DryRun, asked.piped = []string{e.Out}, out, false, true, e.spec.piped
	asked.Notify, asked.TaskOptions.Notify = func(string) {}, nil
	if trial, err := Prepare(asked); err == nil { // else there is nothing to offer, and the refusal says enough
		refused.Reusable, refused.Flags = trial.reuse.total(), flags
		return trial.Close()
	}
	return nil
}

// nextPath names a ledger beside the one at path that does not exist yet.
func nextPath(path string) string {
	ext := filepath.Ext(path)
	for n := 2; ; n++ {
		if next := fmt.Sprintf("%s-%d%s", strings.TrimSuffix(path, ext), n, ext); !slices.ContainsFunc([]string{next, pilotPath(next)}, exists) {
			return next
		}
	}
}
