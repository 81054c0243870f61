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

	// Reusable is how many attempts a new run would take, with Flags and Kept in place of --out, --resume and --reuse.
	Reusable   int
	Flags      []string
	Kept       []string // what a resume would have taken from the ledger
	SecondLook bool     // that run would be one
}

func (o *OtherExperiment) Error() string {
	return fmt.Sprintf("%s is of another experiment:\n  %s\nhint: repeat its settings, or start a new ledger with another --out",
		o.Ledger, strings.Join(o.Differs, "\n  "))
}

// offerReuse tries a new run that reuses the refused ledger, as asked. What a resume takes from its ledger is spelled out.
func (e *Experiment) offerReuse(refused *OtherExperiment, asked Spec) error {
	stored, out := e.stored(), nextPath(e.Out)
	var flags []string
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
	if asked.Seed == nil && stored.Seed != defaultSeed {
		asked.Seed, flags = &stored.Seed, append(flags, "--seed", strconv.FormatUint(stored.Seed, 10))
	}
	typed, kept := asked.Review, e.spec.Review
	if typed.Metric != kept.Metric {
		flags = append(flags, "--metric", "score")
	}
	if typed.Margin != kept.Margin {
		flags = append(flags, "--margin", fmt.Sprintf("%.10g", 100*kept.Margin))
	}
	if typed.Against != kept.Against {
		flags = append(flags, "--against", kept.Against)
	}
	asked.Review, asked.Reuse = kept, append([]string{e.Out}, slices.DeleteFunc(slices.Clone(asked.Reuse), func(path string) bool { return !exists(path) })...)
	asked.Out, asked.Resume, asked.DryRun, asked.piped = out, false, true, e.spec.piped
	asked.Notify, asked.TaskOptions.Notify = func(string) {}, nil
	if trial, err := Prepare(asked); err == nil { // else there is nothing to offer, and the refusal says enough
		for _, path := range asked.Reuse {
			refused.Flags = append(refused.Flags, "--reuse", path)
		}
		refused.Flags = append(refused.Flags, "--out", out)
		refused.Reusable, refused.Kept, refused.SecondLook = trial.reuse.total(), flags, trial.Settings.Extended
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
