package experiment

import (
	"cmp"
	"context"
	"errors"
	"math"
	"slices"
	"sync"

	"worthit/internal/analysis"
	"worthit/internal/demo"
	"worthit/internal/ledger"
	"worthit/internal/model"
	"worthit/internal/plain"
	"worthit/internal/review"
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
	end := e.recordWithFallbacks(ctx, control, false)
	if e.pilotRun != nil {
		end.Err = cmp.Or(end.Err, e.pilotRun.keepLedger())
	}
	return end
}

// A session is one process's share of a run.
type session struct {
	*Experiment
	control  Control
	progress Progress
	cap      *spendCap          // nil without --max-cost
	sequence *analysis.Sequence // nil without --stop-early
	abandon  context.CancelFunc // ends the attempts in flight
	judging  *JudgeCalls        // nil without a judge
	counting sync.Mutex         // guards progress, which the judge's requests add to at any time

	watch     analysis.Watch
	answered  []bool           // by arm: the server has taken its settings
	heard     map[string]bool  // by arm: a request has been answered
	ungraded  int              // replies in a row that the grader failed on
	timeouts  []runner.Attempt // since their endpoint last answered
	unsettled []int            // by arm: the first block with a plumbing error or an ungraded reply
	unstarted []int            // by arm: the attempts of progress.Total that have not been admitted

	toolFailures map[string]int // by arm: attempts in a row whose tool could not run
	agents       agentWatch
}

func (s *session) interrupted() bool {
	select {
	case <-s.control.Stop:
		return true
	default:
		return false
	}
}

// record runs what the ledger lacks.
func (e *Experiment) record(ctx context.Context, control Control, pilot bool) Ending {
	end := Ending{Pilot: pilot}
	s := &session{
		Experiment: e, control: control, progress: Progress{Pilot: pilot},
		answered: make([]bool, len(e.plan.Arms)), heard: map[string]bool{}, agents: agentWatch{failures: map[string]int{}},
		unsettled: slices.Repeat([]int{math.MaxInt}, len(e.plan.Arms)),
	}
	ctx, s.abandon = context.WithCancel(ctx)
	defer s.abandon()
	if end.Err = s.startSpending(); end.Err != nil {
		return end
	}
	if s.judging != nil {
		defer s.judging.Close()
	}
	opened, err := s.open(ctx)
	if opened || e.past != nil {
		end.Ledger = e.Out
	}
	if !opened && err == nil {
		return end
	}
	if err == nil {
		err = s.run(ctx)
	}
	end.Interrupted = s.interrupted()
	stop := ledger.Stop{Reason: ledger.Done}
	switch {
	case s.decided():
		stop, end.Resumable = ledger.Stop{Reason: ledger.Decided, Blocks: s.sequence.Blocks}, s.leftUnsettled()
	case err != nil && !errors.Is(err, context.Canceled):
		end.Resumable, end.Err = s.explain(err)
		stop.Reason, stop.Message = ledger.Failed, plain.Cause(end.Err)
	case s.progress.Done < s.progress.Total || err != nil:
		stop, end.Resumable = ledger.Stop{Reason: ledger.Interrupted, Message: "the run was interrupted"}, true
	default:
		end.Resumable = s.leftUnsettled()
	}
	if opened { // else the line would speak for an earlier session
		stop.Workspace, stop.Dropped = e.workspaceLeft(), s.dropped()
		end.Err = cmp.Or(end.Err, e.writer.Append(ledger.Record{Stop: &stop}))
		end.Err = cmp.Or(end.Err, e.keepLedger())
		end.Ledger = e.Out
	}
	return end
}

// open brings the ledger to where attempts can follow, and reports whether it
// has begun a session there. It begins none on an early stop that still stands.
func (s *session) open(ctx context.Context) (opened bool, err error) {
	if err := s.keepLedger(); err != nil { // a pilot may have run since it was claimed
		return false, err
	}
	graded, err := s.mend(ctx)
	if err == nil && s.stoppedAt() > 0 {
		s.sequence, err = s.review().Sequence(ctx, s.Out)
		if s.stopStands() && !graded {
			return false, err
		}
	}
	if err = cmp.Or(err, ctx.Err()); err != nil {
		return false, err
	}
	if err := s.writeOpening(); err != nil {
		return false, err
	}
	if err := s.copyReused(ctx); err != nil {
		return true, err
	}
	switch {
	case s.spec.StopEarly && s.sequence == nil:
		s.sequence, err = s.review().Sequence(ctx, s.Out)
	case s.judging != nil && !s.progress.Pilot:
		err = s.review().JudgeBaseline(ctx, s.Out)
	}
	return true, err
}

// review has a baseline's replies judged as the run's own are: into its ledger, and under its cap.
func (s *session) review() review.Options {
	o := *s.spec.Review
	if s.judging != nil {
		o.Judging = review.Judging{Ask: s.judging.Ask, Known: s.verdicts}
	}
	return o
}

func (s *session) run(ctx context.Context) error {
	if err := s.startFromPast(); err != nil {
		return err
	}
	if p := &s.plan; s.Settings.Simulated {
		config := demo.Config{Plan: *p, Pace: s.demoPace(), Concurrency: p.Concurrency}
		if judge := s.Settings.Judge; judge != nil {
			config.Rubric = judge.Rubric
		}
		server, err := demo.Start(config)
		if err != nil {
			return err
		}
		defer func() {
			if server.Close(); server.Remark() != "" && !s.progress.Pilot {
				s.control.Notify("warning: " + server.Remark())
			}
		}()
		ctx = model.WithSource(ctx, server)
	}
	if s.judging != nil {
		s.judging.followAttempts()
	}
	s.control.Progress(s.progress)
	if s.sequence != nil {
		return s.runUntilDecided(ctx)
	}
	return s.runAttempts(ctx, anyAttempt)
}

// runAttempts makes the pending attempts that are wanted.
func (s *session) runAttempts(ctx context.Context, wanted func(runner.Key) bool) error {
	hooks := runner.Hooks{Request: s.request, Attempt: s.attempt, FailedBefore: s.failedBefore, Stop: s.control.Stop}
	hooks.Admit = func(ctx context.Context, key runner.Key) (bool, error) {
		admitted := wanted(key) && s.pending(key) && s.start(key)
		if !admitted || s.cap == nil {
			return admitted, nil
		}
		return true, s.cap.admit(ctx, key)
	}
	if s.cap != nil {
		hooks.Hold = s.cap.hold
	}
	ctx, done := s.watchDefaults(ctx, &hooks)
	defer done()
	plan := s.plan
	if s.judge != nil {
		judge := *s.judge
		judge.Before = s.keepUnjudged
		plan.AttemptGrader = judge.Grade
	}
	err := runner.Run(ctx, plan, hooks)
	return cmp.Or(s.reopenTimeouts(err), err)
}

// demoPace speeds the simulated model up for a run larger than the default
// one, so that its delays add up to about the same. The work on each attempt comes on top.
func (e *Experiment) demoPace() float64 {
	const waves = 16 * 2 * defaultRepeats / 8
	attempts := len(e.plan.Tasks) * len(e.plan.Arms) * e.plan.Repeats
	return min(1, float64(waves*e.plan.Concurrency)/float64(attempts))
}

// soFar is what the ledger holds, or else what the pilot spent.
func (s *session) soFar() *analysis.Run {
	if s.past != nil {
		return &s.past.Run
	}
	past := &analysis.Run{Billed: make([]analysis.Billed, len(s.plan.Arms))}
	if pilot := s.Settings.Pilot; pilot != nil {
		past.AddPilot(pilot)
	}
	return past
}

// startSpending starts the cap and the judge, which may be asked about stored replies before any attempt is made.
func (s *session) startSpending() (err error) {
	past := s.soFar()
	if s.progress.Spend = past.Spend; s.spec.MaxCost > 0 {
		s.cap = newSpendCap(s.spec.MaxCost, &s.plan, s.Settings.Judge, past)
	}
	if s.judge == nil {
		return nil
	}
	s.judging, err = startJudge(s.plan, s.Settings.Judge, s.cap, s.control.Stop, func(line *ledger.Request) error {
		s.counting.Lock()
		defer s.counting.Unlock()
		s.progress.Spend.Add(line.Request)
		return s.write(ledger.Record{Request: line})
	})
	s.judge.Ask = s.judging.Ask
	return err
}

// keepUnjudged records a reply that waits for the judge, so that a run which is killed meanwhile does not pay for it again.
// One with a secret in it is left out, since it could not be graded from what would be stored.
func (s *session) keepUnjudged(a *runner.Attempt) error {
	if ledger.HasSecret(a, s.judge.Secrets) {
		return nil
	}
	waiting := *a
	waiting.Outcome, waiting.Reason = runner.Ungraded, ""
	return s.write(ledger.Record{Attempt: &waiting})
}

// startFromPast starts the policies from what has been seen so far, and fails if that alone ends the run.
func (s *session) startFromPast() error {
	arms, past := s.plan.Arms, s.soFar()
	each := len(s.plan.Tasks) * s.plan.Repeats
	s.progress.Total, s.unstarted, s.watch = each*len(arms), slices.Repeat([]int{each}, len(arms)), past.Watch
	graded := false
	for _, task := range past.Tasks {
		for i, row := range task.Rows {
			if row.Ran() && !row.PlumbingError() {
				s.progress.Total--
				s.unstarted[i%len(arms)]--
			}
			if graded = graded || row.Graded(); row.Outcome() == runner.Ungraded {
				s.ungraded++
				s.unsettle(i%len(arms), row.Block())
			}
		}
	}
	if graded {
		s.ungraded = 0
	}
	if s.discountDropped(); s.decided() {
		return errDecided
	}
	for _, arm := range arms {
		if err := s.checkArm(arm); err != nil {
			return err
		}
	}
	return s.checkGrader()
}

func (s *session) request(key runner.Key, r runner.Request) error {
	s.counting.Lock()
	defer s.counting.Unlock()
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
	} else {
		s.heard[key.Arm] = true
		s.timeouts = slices.DeleteFunc(s.timeouts, func(a runner.Attempt) bool { return samePlace(s.arm(a.Arm), s.arm(key.Arm)) })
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
	s.counting.Lock()
	defer s.counting.Unlock()
	if err := s.write(ledger.Record{Attempt: &a}); err != nil {
		return err
	}
	s.progress.Done++
	s.control.Progress(s.progress)
	if s.cap != nil {
		s.cap.finish(&a)
	}
	row, index := analysis.NewRow(&a), s.Settings.ArmIndex(a.Arm)
	if row.PlumbingError() || a.Outcome == runner.Ungraded {
		s.unsettle(index, a.Block)
	}
	if err := s.check(&a, &row, index); err != nil {
		return err
	}
	return s.weigh(a.Task, index, row)
}

// unsettle notes an attempt that a resume would make or grade again.
func (s *session) unsettle(arm, block int) { s.unsettled[arm] = min(s.unsettled[arm], block) }

func (e *Experiment) arm(name string) runner.Arm { return e.plan.Arms[e.Settings.ArmIndex(name)] }
