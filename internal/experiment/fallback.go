package experiment

import (
	"cmp"
	"context"
	"crypto/rand"
	"errors"
	"fmt"
	"net/http"
	"os"
	"path/filepath"
	"slices"
	"sync/atomic"

	"worthit/internal/cmdline"
	"worthit/internal/ledger"
	"worthit/internal/model"
	"worthit/internal/provider"
	"worthit/internal/review"
	"worthit/runner"
)

// defaults are the settings that worthit chose and the user did not. A server
// may reject them, and the run then goes on with what the server takes.
type defaults struct {
	baseline bool     // the effort of the first arm
	apis     []string // the arms that try the Messages API at an address which may serve only chat

	// What the server has said so far.
	rejected   []string     // the efforts of the baseline
	offered    []string     // the efforts that it last named
	noMessages []runner.Arm // the arms that found no Messages API

	parent *Experiment // of a pilot, which takes the pilot's changes
}

// A fallback ends a session to change a default that the server has rejected.
type fallback struct {
	arm     runner.Arm // as it was rejected
	lowest  string     // the effort to go on with; "" to go on with chat
	offered []string   // the efforts that the server has named
}

func (f *fallback) Error() string {
	if f.lowest == "" {
		return "no Messages API answers at " + f.arm.BaseURL + ", so the run goes on with chat"
	}
	text := fmt.Sprintf("the server rejects the effort %s for %s, so the baseline is its lowest effort, %s", f.arm.Effort, f.arm.Model, f.lowest)
	if f.lowest != "none" {
		text += `, which is not "off"`
	}
	return text
}

// whole returns the experiment that a pilot is for, and any other as it is.
func (e *Experiment) whole() *Experiment { return cmp.Or(e.defaults.parent, e) }

// noEndpoint are the statuses with which a server says that it has no such path.
var noEndpoint = []int{http.StatusNotFound, http.StatusMethodNotAllowed, http.StatusNotImplemented}

// isDefaultBaseline reports whether worthit chose the effort of this arm as the lowest.
func (e *Experiment) isDefaultBaseline(name string) bool {
	return e.defaults.baseline && name == e.plan.Arms[0].Name
}

// fallbackFor returns what can replace the setting that fault rejects, or nil.
func (e *Experiment) fallbackFor(arm runner.Arm, fault *model.Error) *fallback {
	if slices.Contains(e.defaults.apis, arm.Name) && slices.Contains(noEndpoint, fault.Status) && fault.Kind != model.UnknownModel {
		return &fallback{arm: arm}
	}
	if !e.isDefaultBaseline(arm.Name) || fault.Kind != model.BadEffort || fault.NoEffort {
		return nil
	}
	offered := e.offeredEfforts(fault)
	i := slices.IndexFunc(offered, func(effort string) bool { return effort != arm.Effort && !slices.Contains(e.defaults.rejected, effort) })
	// A baseline that thinks as hard as the other arm is no baseline.
	if i < 0 || rank(offered[i]) >= rank("high") || !e.whole().isNew(withEffort(arm, offered[i])) || !e.whole().canRenameBaseline(offered[i]) {
		return nil
	}
	return &fallback{arm, offered[i], offered}
}

// offeredEfforts returns those that the server names in a rejection, or else in
// the one before it. Gemini lists every level first, and then rejects one with no list.
func (e *Experiment) offeredEfforts(fault *model.Error) []string {
	if len(fault.Efforts) > 0 {
		return fault.Efforts
	}
	return e.defaults.offered
}

// rank orders the efforts by how much they think.
func rank(effort string) int {
	switch {
	case effort == provider.DefaultLevel:
		effort = "high"
	case provider.Budget(effort) > 0:
		effort = "medium"
	}
	return slices.Index(provider.Levels(), effort)
}

// canRenameBaseline reports whether the run could still be reviewed as asked. A
// gate on the arm none cannot be judged on another.
func (e *Experiment) canRenameBaseline(effort string) bool {
	arms := slices.Clone(e.Settings.Arms)
	arms[0].Name, arms[0].Effort = effort, effort
	return e.spec.Review.Check(arms) == nil
}

// A defaultsWatch is the source of a session's models while a default may yet be
// rejected. Left to the runner, a rejection would abandon the attempts in
// flight. Here it fails its own attempt, and the others finish and are kept.
type defaultsWatch struct {
	*Experiment
	source model.Source
	found  atomic.Pointer[fallback]
}

// watchDefaults makes a run under the context and the hooks end with a
// [*fallback] when the server rejects a default. Call done after the run.
func (e *Experiment) watchDefaults(ctx context.Context, hooks *runner.Hooks) (_ context.Context, done func()) {
	pool := provider.NewPool(e.plan.Concurrency)
	w := &defaultsWatch{Experiment: e, source: model.SourceOf(ctx, pool)}
	request := hooks.Request
	hooks.Request = func(key runner.Key, r runner.Request) error {
		err := request(key, r)
		if f := w.found.Load(); err == nil && f != nil {
			return f
		}
		return err
	}
	return model.WithSource(ctx, w), pool.Close
}

// Open implements [model.Source].
func (w *defaultsWatch) Open(setup model.Setup) (model.Model, error) {
	opened, err := w.source.Open(setup)
	mayChange := w.isDefaultBaseline(setup.Name) || slices.Contains(w.defaults.apis, setup.Name)
	// An arm that changes loses its attempts, so one with paid replies stays, even at a new address.
	if err != nil || !mayChange || w.past != nil && w.past.Answered(w.Settings.ArmIndex(setup.Name)) {
		return opened, err
	}
	return &watchedModel{Model: opened, watch: w, arm: w.arm(setup.Name)}, nil
}

type watchedModel struct {
	model.Model
	watch    *defaultsWatch
	arm      runner.Arm
	answered atomic.Bool
}

// Complete implements [model.Model].
func (m *watchedModel) Complete(ctx context.Context, r model.Request) (model.Reply, error) {
	reply, err := m.Model.Complete(ctx, r)
	if err == nil {
		m.answered.Store(true)
	} else if fault, ok := errors.AsType[*model.Error](err); ok && !m.answered.Load() {
		if f := m.watch.fallbackFor(m.arm, fault); f != nil {
			m.watch.found.CompareAndSwap(nil, f)
			fault.Kind = model.Failed
		}
	}
	return reply, err
}

// recordWithFallbacks is record, begun again after each default that is rejected.
func (e *Experiment) recordWithFallbacks(ctx context.Context, control Control, pilot bool) Ending {
	for {
		end := e.record(ctx, control, pilot)
		f, ok := errors.AsType[*fallback](end.Err)
		if !ok {
			return end
		}
		if end.Err = e.fallBack(f); end.Err != nil {
			return end
		}
		e.spec.Notify(f.Error())
	}
}

// fallBack changes the arms, and leaves the experiment as if it were resuming a
// ledger that had begun with them.
func (e *Experiment) fallBack(f *fallback) error {
	renamed := e.changeArms(f)
	if parent := e.defaults.parent; parent != nil {
		parent.changeArms(f)
	}
	path, err := filepath.EvalSymlinks(e.Out)
	if err != nil {
		return err
	}
	draft := path + "." + rand.Text() // a run that was killed here may have left one
	if err := e.copyLedger(draft, renamed); err != nil {
		return fmt.Errorf("%w, but its ledger cannot be changed: %w", f, err)
	}
	// Windows replaces no file that is open.
	err = errors.Join(e.writer.Close(), e.closePast())
	e.writer, e.spec.Resume = nil, true
	if err = errors.Join(err, os.Rename(draft, path)); err == nil {
		err = e.openPast()
	}
	if err == nil {
		err = e.checkResume()
	}
	if err != nil {
		return err
	}
	return e.planReuse()
}

// changeArms applies a fallback, and returns the new name of each arm that it changed.
func (e *Experiment) changeArms(f *fallback) (renamed map[string]string) {
	renamed = map[string]string{}
	for i := range e.plan.Arms {
		arm, stored := &e.plan.Arms[i], &e.Settings.Arms[i]
		was := arm.Name
		switch {
		case f.lowest == "" && slices.Contains(e.defaults.apis, was) && samePlace(*arm, f.arm):
			e.defaults.noMessages = append(e.defaults.noMessages, *arm)
			arm.API = provider.Chat
			arm.MaxTokens = e.whole().sharedCap(*arm)
			e.defaults.apis = slices.DeleteFunc(slices.Clone(e.defaults.apis), func(name string) bool { return name == was })
		case f.lowest != "" && i == 0:
			if arm.Name == arm.Effort { // a pilot keeps its name
				arm.Name = f.lowest
			}
			arm.Effort, stored.Floor = f.lowest, f.lowest != "none"
			e.defaults.rejected, e.defaults.offered = append(e.defaults.rejected, f.arm.Effort), f.offered
			e.keyEnv[arm.Name] = e.keyEnv[was]
			if slices.Contains(e.defaults.apis, was) {
				e.defaults.apis = append(e.defaults.apis, arm.Name)
			}
		default:
			continue
		}
		stored.Name, stored.Effort, stored.API, stored.MaxTokens = arm.Name, arm.Effort, arm.API, arm.MaxTokens
		renamed[was] = arm.Name
	}
	return renamed
}

// copyLedger writes the ledger anew at path, with today's arms. The arms that
// changed lose their attempts, and keep the requests that may have been billed.
func (e *Experiment) copyLedger(path string, renamed map[string]string) error {
	info, err := os.Stat(e.Out)
	if err != nil {
		return err
	}
	w, err := e.acquire(path, false)
	if err != nil {
		return err
	}
	_, err = review.Scan(e.Out, func(r ledger.Record) error {
		switch {
		case r.Settings != nil:
			settings := *r.Settings
			settings.Arms, r.Settings = e.Settings.Arms, &settings
		case r.Attempt != nil && renamed[r.Attempt.Arm] != "":
			return nil
		case r.Request != nil && renamed[r.Request.Arm] != "":
			if r.Request.Status == runner.Rejected {
				return nil
			}
			request := *r.Request
			request.Arm, r.Request = renamed[request.Arm], &request
		}
		return w.Append(r)
	})
	if err = errors.Join(err, os.Chmod(path, info.Mode()), w.Close()); err != nil {
		_ = os.Remove(path) // the ledger itself is untouched
	}
	return err
}

// begunWith returns the first settings of the run that is being resumed, or
// none. Until a pilot has ended, only its own ledger has any.
func (e *Experiment) begunWith() ledger.Settings {
	path := e.Out
	if e.past == nil {
		path = pilotPath(e.Out)
	}
	if !e.spec.Resume || !exists(path) {
		return ledger.Settings{}
	}
	return *cmp.Or(review.FirstSettings(path), &ledger.Settings{})
}

// mayHaveTyped reports whether a run began with a setting that the user gave
// then and leaves open now.
func (e *Experiment) mayHaveTyped(begun ledger.Settings, flag string) bool {
	then := cmdline.Flags(begun.Flags)
	return then.Has(flag) || then.Has("--config") && !cmdline.Flags(e.spec.Flags).Has("--config")
}
