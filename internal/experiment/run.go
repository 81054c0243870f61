package experiment

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"

	"worthit/internal/analysis"
	"worthit/internal/demo"
	"worthit/internal/ledger"
	"worthit/internal/model"
	"worthit/runner"
)

// Control lets the caller stop a run and follow it.
type Control struct {
	Stop     <-chan struct{} // closed to start nothing new
	Progress func(Progress)  // called after each request and attempt, never concurrently
	Notify   func(string)    // takes over from Spec.Notify, so that remarks can clear a progress bar
}

// Progress is how far a run, or its pilot, has come.
type Progress struct {
	Pilot       bool
	Done, Total int // attempts of this session
	Spend       analysis.Spend
	Fault       *runner.Request // the request just ended, if it failed
}

// An Ending is how a run ended.
type Ending struct {
	Ledger      string // what there is to report on; "" if not even the settings were written
	Pilot       bool   // that is the pilot's ledger, and the experiment never began
	Interrupted bool
	Err         error // why it stopped short, with hints; nil if it did not
	Resumable   bool  // the same command with --resume has more to do
}

// Run spends the money and writes the ledger, which must have been claimed.
// Cancelling ctx abandons the attempts in flight.
func (e *Experiment) Run(ctx context.Context, control Control) Ending {
	e.spec.Notify = control.Notify
	if e.needsPilot() {
		if end := e.runPilot(ctx, control); end.Err != nil || end.Interrupted {
			end.Resumable = end.Resumable || end.Interrupted
			return end
		}
	}
	return e.record(ctx, control, false)
}

// A session is one process's share of a run.
type session struct {
	*Experiment
	control   Control
	progress  Progress
	cap       *spendCap          // nil without --max-cost
	sequence  *analysis.Sequence // nil without --stop-early
	watch     analysis.Watch
	abandon   context.CancelFunc // ends the attempts in flight
	answered  []bool             // by arm: the server has taken its settings
	decided   bool
	unsettled bool // some attempt ended in an error, or ungraded
}

var errDecided = errors.New("the early stop has decided")

// record runs what the ledger lacks.
func (e *Experiment) record(ctx context.Context, control Control, pilot bool) Ending {
	end := Ending{Pilot: pilot}
	err := e.writeOpening(ctx)
	opened := err == nil
	if opened || e.past != nil {
		end.Ledger = e.Out
	}
	if opened && e.decided() {
		return end
	}
	s := &session{Experiment: e, control: control, progress: Progress{Pilot: pilot}, answered: make([]bool, len(e.plan.Arms))}
	if opened {
		err = s.run(ctx)
	}
	select {
	case <-control.Stop:
		end.Interrupted = true
	default:
	}
	stop := ledger.Stop{Reason: ledger.Done}
	switch {
	case s.decided:
		stop = ledger.Stop{Reason: ledger.Decided, Blocks: s.sequence.Blocks}
	case err != nil && !errors.Is(err, context.Canceled):
		end.Resumable, end.Err = s.explain(err)
		stop.Reason = ledger.Failed
		stop.Message, _, _ = strings.Cut(end.Err.Error(), "\n")
	case s.progress.Done < s.progress.Total || err != nil:
		stop, end.Resumable = ledger.Stop{Reason: ledger.Interrupted, Message: "the run was interrupted"}, true
	default:
		end.Resumable = s.unsettled
	}
	if opened { // else the line would speak for an earlier session
		end.Err = cmp.Or(end.Err, e.writer.Append(ledger.Record{Stop: &stop}))
	}
	return end
}

func (s *session) run(ctx context.Context) error {
	if err := s.startFromPast(); err != nil {
		return err
	}
	if p := &s.plan; s.Settings.Simulated {
		server, err := demo.Start(demo.Config{Tasks: p.Tasks, Arms: p.Arms, Seed: p.Seed, Prefix: p.Prefix, Pace: s.demoPace(), Concurrency: p.Concurrency})
		if err != nil {
			return err
		}
		defer server.Close()
		ctx = model.WithSource(ctx, server)
	}
	ctx, s.abandon = context.WithCancel(ctx)
	defer s.abandon()
	hooks := runner.Hooks{Admit: s.admit, Request: s.request, Attempt: s.attempt, FailedBefore: s.failedBefore, Stop: s.control.Stop}
	if s.cap != nil {
		hooks.Hold = s.cap.hold
	}
	s.control.Progress(s.progress)
	return runner.Run(ctx, s.plan, hooks)
}

// demoPace speeds the simulated model up for a run larger than the default
// one, so that rehearsing any task file takes about as long.
func (e *Experiment) demoPace() float64 {
	const waves = 16 * 2 * defaultRepeats / 8
	attempts := len(e.plan.Tasks) * len(e.plan.Arms) * e.plan.Repeats
	return min(1, float64(waves*e.plan.Concurrency)/float64(attempts))
}

// startFromPast starts the policies from what has been spent and seen so far, and
// fails if that alone ends the run.
func (s *session) startFromPast() error {
	arms := s.plan.Arms
	past := &analysis.Run{Peak: make([]float64, len(arms))}
	if s.past != nil {
		past = &s.past.Run
	} else if pilot := s.Settings.Pilot; pilot != nil {
		past.AddPilot(pilot)
	}
	s.progress.Total, s.progress.Spend, s.watch = len(s.plan.Tasks)*len(arms)*s.plan.Repeats, past.Spend, past.Watch
	if s.spec.MaxCost > 0 {
		s.cap = newSpendCap(s.spec.MaxCost, &s.plan, past)
	}
	if s.spec.StopEarly {
		s.sequence = analysis.NewSequence(len(arms))
	}
	for _, task := range past.Tasks {
		for i, row := range task.Rows {
			if outcome := row.Outcome(); outcome != "" && outcome != runner.Error {
				s.progress.Total--
				s.unsettled = s.unsettled || outcome == runner.Ungraded
				s.decided = s.sequence != nil && s.sequence.Add(task.ID, i%len(arms), row)
			}
		}
	}
	if s.decided {
		return errDecided
	}
	for _, arm := range arms {
		if err := s.checkArm(arm); err != nil {
			return err
		}
	}
	return nil
}

func (s *session) admit(ctx context.Context, key runner.Key) (bool, error) {
	if !s.pending(key) {
		return false, nil
	}
	if s.cap == nil {
		return true, nil
	}
	return true, s.cap.admit(ctx, key)
}

func (s *session) request(key runner.Key, r runner.Request) error {
	line := ledger.Request{Key: key, Request: r}
	var capErr error
	if s.cap != nil {
		line.HeldUSD, capErr = s.cap.charge(key, r)
	}
	err := s.write(ledger.Record{Request: &line})
	s.progress.Spend.Add(r)
	progress := s.progress
	if r.Status != runner.Answered {
		progress.Fault = &r
	}
	s.control.Progress(progress)
	return cmp.Or(err, capErr)
}

// write appends a line. Once none can be kept, as on a full disk, attempts in
// flight would only go on paying for turns that are lost.
func (s *session) write(r ledger.Record) error {
	err := s.writer.Append(r)
	if err != nil {
		s.abandon()
	}
	return err
}

func (s *session) attempt(a runner.Attempt) error {
	if err := s.write(ledger.Record{Attempt: &a}); err != nil {
		return err
	}
	s.progress.Done++
	s.unsettled = s.unsettled || a.Outcome == runner.Error || a.Outcome == runner.Ungraded
	s.control.Progress(s.progress)
	if s.cap != nil {
		if err := s.cap.finish(&a); err != nil {
			return err
		}
	}
	index := slices.IndexFunc(s.plan.Arms, func(arm runner.Arm) bool { return arm.Name == a.Arm })
	arm := s.plan.Arms[index]
	s.answered[index] = s.answered[index] || a.Outcome != runner.Error && a.Outcome != runner.Timeout
	if s.watch.Add(arm.Effort, &a) && s.Settings.Arms[index].Local && s.watch.NotThinking(arm.Name) && arm.Effort != "none" {
		s.spec.Notify("the first three replies of arm " + arm.Name + " show no reasoning; if " + arm.Model + " cannot think, there will be no verdict")
	}
	if err := cmp.Or(s.checkArm(arm), s.checkUsage(&a)); err != nil {
		return err
	}
	if s.sequence != nil && s.sequence.Add(a.Task, index, analysis.NewRow(&a)) {
		s.decided = true
		return errDecided
	}
	return nil
}

// checkArm stops a run whose arms would not differ.
func (s *session) checkArm(arm runner.Arm) error {
	if s.spec.NoArmCheck || arm.Effort != "none" || !s.watch.StillThinking(arm.Name) {
		return nil
	}
	return &setupError{fmt.Sprintf("thinking_not_off: the first three replies of arm %s all show reasoning", arm.Name), thinkingCure(arm)}
}

// checkUsage stops a run whose ceiling cannot be counted.
func (s *session) checkUsage(a *runner.Attempt) error {
	counted := s.progress.Pilot || s.plan.Ceiling > 0 && slices.ContainsFunc(s.plan.Arms, func(arm runner.Arm) bool {
		return len(arm.Tools) > 0 || arm.Notice.Mode != ""
	})
	if counted && slices.ContainsFunc(a.Requests, func(r runner.Request) bool { return r.Status == runner.Answered && r.Usage == nil }) {
		return &setupError{"usage_missing: the server reports no usage, so a ceiling cannot be counted and the experiment is invalid", usageCure}
	}
	return nil
}
