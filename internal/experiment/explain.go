package experiment

import (
	"cmp"
	"errors"
	"fmt"
	"slices"
	"strings"

	"worthit/internal/cmdline"
	"worthit/internal/model"
	"worthit/internal/provider"
	"worthit/runner"
)

// A setupError stops a run that resuming as it is could not mend.
type setupError struct{ cause, cure string }

func (e *setupError) Error() string { return e.cause + "\nhint: " + e.cure }

const usageCure = "use a server that reports usage; some do only without --stream"

func thinkingCure(arm runner.Arm) string {
	return provider.SwitchCure(arm.Provider) + "\nhint: then start a new ledger; --no-arm-check goes on regardless"
}

// explain adds the cure to the error that stopped a run, and says whether
// resuming could finish it.
func (s *session) explain(err error) (resumable bool, _ error) {
	if _, ok := errors.AsType[*setupError](err); ok {
		return false, err
	}
	stopped, ok := errors.AsType[*runner.EndpointError](err)
	fault, known := errors.AsType[*model.Error](err)
	if !ok || !known {
		return true, err
	}
	index := slices.IndexFunc(s.plan.Arms, func(a runner.Arm) bool { return a.Name == stopped.Arm })
	arm := s.plan.Arms[index]
	resumable = arm.Accepted || s.answered[index] // then it is the server that has changed
	hints := []string{fault.Hint}
	switch fault.Kind {
	case model.BadKey:
		if resumable = true; arm.APIKey != "" { // else the fault's own hint says that none was sent
			hints = append(hints, "check the key in "+s.keyEnv[arm.Name])
		}
	case model.BadEffort:
		if fault.NoEffort {
			hints = append(hints, arm.Model+" has no thinking to turn on and off here: choose another --model, or measure this one as it is with --efforts "+unsetEffort)
		} else {
			hints = append(hints, s.effortCure(arm, fault.Efforts))
		}
	case model.UnknownModel:
		hints = append(hints, s.modelCure(arm))
	case model.BadRequest:
		hints = append(hints, "--dry-run shows what is sent")
	case model.NoCredit:
		hints, resumable = append(hints, "add credit, or wait for the quota to renew"), true
	default:
		resumable = true
	}
	for _, hint := range hints {
		if hint != "" {
			err = fmt.Errorf("%w\nhint: %s", err, hint)
		}
	}
	return resumable, err
}

// effortCure names the efforts to rerun with: the same, with the rejected one
// replaced by the nearest that the server says it takes.
func (e *Experiment) effortCure(rejected runner.Arm, taken []string) string {
	scale := provider.Levels()
	if len(taken) == 0 {
		if rate, ok := RateOf(nil, rejected.Model); ok {
			taken = slices.DeleteFunc(slices.Clone(rate.Efforts), func(s string) bool { return !slices.Contains(scale, s) })
		}
	}
	if len(taken) == 0 {
		taken = []string{"low", "medium", "high"}
	}
	var efforts []string
	for _, arm := range e.plan.Arms {
		if effort := cmp.Or(arm.Effort, unsetEffort); !slices.Contains(efforts, effort) {
			efforts = append(efforts, effort)
		}
	}
	taken = slices.DeleteFunc(slices.Clone(taken), func(s string) bool { return slices.Contains(efforts, s) })
	if len(taken) == 0 {
		return "choose other --efforts"
	}
	distance := func(s string) int {
		d := slices.Index(scale, s) - slices.Index(scale, rejected.Effort)
		return max(d, -d)
	}
	nearest := slices.MinFunc(taken, func(a, b string) int { return distance(a) - distance(b) })
	if len(e.spec.Arms) > 0 {
		return fmt.Sprintf("give arm %s another effort in the config, such as %s", rejected.Name, nearest)
	}
	efforts[slices.Index(efforts, rejected.Effort)] = nearest
	cure := "rerun with --efforts " + strings.Join(efforts, ",")
	if rejected.Effort == "none" {
		cure += ` (the model cannot stop thinking, so that baseline is not "off")`
	}
	return cure + ":\n  " + e.commandWith("--efforts", strings.Join(efforts, ","))
}

func (e *Experiment) modelCure(arm runner.Arm) string {
	retired, successor := provider.Successor(arm.Provider, arm.Model)
	switch {
	case retired == "":
		return "check the spelling of --model; `worthit prices` lists the models that we know"
	case successor == "" || len(e.spec.Arms) > 0:
		return fmt.Sprintf("%s was retired on %s; `worthit prices` lists current models", arm.Model, retired)
	}
	return fmt.Sprintf("%s was retired on %s; %s is current and takes the effort none:\n  %s",
		arm.Model, retired, successor, e.commandWith("--model", successor))
}

// commandWith is the command for this experiment in a fresh ledger, with one flag changed.
func (e *Experiment) commandWith(flag, value string) string {
	flags := cmdline.Flags(e.spec.Flags).With(flag, value)
	if e.spec.Shard.Count > 0 {
		flags = flags.With("--shard", e.spec.Shard.String())
	}
	if e.spec.Plan.Repeats > 0 {
		flags = flags.With("--repeats", fmt.Sprint(e.spec.Plan.Repeats))
	}
	if e.spec.MaxCost > 0 {
		flags = flags.With("--max-cost", fmt.Sprint(e.spec.MaxCost))
	}
	return flags.String()
}
