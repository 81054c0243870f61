package experiment

import (
	"cmp"
	"errors"
	"fmt"
	"net/http"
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

func (e *Experiment) thinkingCure(arm runner.Arm) string {
	return e.switchCure(arm) + "\nhint: then start a new ledger; --no-arm-check goes on regardless"
}

func (e *Experiment) switchCure(arm runner.Arm) string {
	return cmp.Or(e.helpful(provider.SwitchCure(arm.Provider), arm), otherModel)
}

// SwitchCure says, for a report, what to try when a model thought at the effort none.
func SwitchCure(provider, model string) string {
	const anywhere = "http://127.0.0.1/v1" // requests are only compared, and never sent
	return new(Experiment).switchCure(runner.Arm{Provider: provider, Model: model, BaseURL: anywhere, Effort: "none"})
}

const otherModel = "choose another model"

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
	hints := []string{s.helpful(fault.Hint, arm)}
	if api, ok := strings.CutPrefix(hints[0], "pass --api "); ok && len(s.spec.Arms) == 0 {
		hints[0] += ":\n  " + s.commandWith("--api", api)
	}
	streamCure := ""
	if strings.Contains(strings.ReplaceAll(strings.ToLower(fault.Message), "upstream", ""), "stream") {
		streamCure = s.helpful("the server may answer only in a stream: pass --stream", arm)
	}
	switch fault.Kind {
	case model.BadKey:
		if resumable = true; arm.APIKey != "" { // else the fault's own hint says that none was sent
			hints = append(hints, "check the key in "+s.keyEnv[arm.Name])
		}
	case model.BadEffort:
		switch {
		case streamCure != "":
			hints = append(hints, streamCure)
		case fault.NoEffort:
			hints = append(hints, arm.Model+" has no thinking to turn on and off here: choose another --model, or measure this one as it is with --efforts "+unsetEffort)
		default:
			hints = append(hints, s.whole().effortCure(s.wholeArm(arm), s.offeredEfforts(fault)))
		}
	case model.UnknownModel:
		hints = append(hints, s.modelCure(arm))
	case model.BadRequest:
		hints = append(hints, streamCure, "--dry-run shows what is sent")
	case model.NoCredit:
		hints, resumable = append(hints, "add credit, or wait for the quota to renew"), true
	default:
		resumable = true
	}
	if !resumable || fault.Status == http.StatusForbidden {
		hints = append(hints, s.apiCure(arm, fault))
	}
	for _, hint := range hints {
		if hint != "" {
			err = fmt.Errorf("%w\nhint: %s", err, hint)
		}
	}
	return resumable, err
}

// apiCure is for an address that does not serve the Messages API, or may not.
func (e *Experiment) apiCure(arm runner.Arm, fault *model.Error) string {
	if fault.Field != "" || fault.Kind != model.BadRequest && fault.Kind != model.BadKey {
		return ""
	}
	doubted := slices.Contains(e.defaults.apis, arm.Name)
	cure := "have it forward " + strings.TrimSuffix(arm.BaseURL, "/") + "/messages to Anthropic, or leave out --base-url"
	needs := arm.Model + " thinks only through the Messages API"
	switch {
	case !e.needsMessages(arm):
		if doubted {
			return "if this address serves only chat completions, pass --api chat"
		}
	case e.knownToFail(arm, provider.Messages) && strings.Contains(fault.Hint, "--api "+provider.Messages):
		return needs + ", which this address does not serve: " + cure
	case doubted, arm.API == provider.Messages && slices.Contains(noEndpoint, fault.Status):
		return needs + ". If this address does not serve that, " + cure + "; --api chat works only on a gateway that rewrites requests itself"
	}
	return ""
}

// wholeArm returns the arm that a pilot's stands for, and any other as it is.
func (e *Experiment) wholeArm(arm runner.Arm) runner.Arm {
	if parent := e.defaults.parent; parent != nil {
		return parent.plan.Arms[0]
	}
	return arm
}

// effortCure names the efforts to rerun with: the same, with the rejected one
// replaced by the nearest that the server says it takes.
func (e *Experiment) effortCure(rejected runner.Arm, taken []string) string {
	if len(taken) == 0 {
		taken = provider.Efforts(rejected.Provider, rejected.Model)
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
	taken = slices.DeleteFunc(slices.Clone(taken), func(s string) bool {
		return slices.Contains(efforts, s) || slices.Contains(e.defaults.rejected, s) || !e.isNew(withEffort(rejected, s))
	})
	if len(taken) == 0 {
		return "no other effort that " + rejected.Model + " is known to take would change the request: " + otherModel + ", or drop this arm"
	}
	distance := func(s string) int {
		d := rank(s) - rank(rejected.Effort)
		return max(d, -d)
	}
	nearest := slices.MinFunc(taken, func(a, b string) int { return distance(a) - distance(b) })
	if len(e.spec.Arms) > 0 {
		return fmt.Sprintf("give arm %s another effort in the config, such as %s", rejected.Name, nearest)
	}
	efforts[slices.Index(efforts, rejected.Effort)] = nearest
	if len(efforts) == 2 && efforts[1] == "high" && rank(nearest) > rank("high") {
		slices.Reverse(efforts) // the baseline is the arm that thinks less
	}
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
	case successor == "" || len(e.spec.Arms) > 0 || len(e.spec.Models) > 1:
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
	for _, path := range e.spec.Reuse {
		flags = append(flags, "--reuse", path)
	}
	return flags.String()
}
