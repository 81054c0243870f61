package experiment

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"sync"

	"worthit/internal/analysis"
	"worthit/internal/demo"
	"worthit/internal/judge"
	"worthit/internal/ledger"
	"worthit/internal/model"
	"worthit/internal/plain"
	"worthit/internal/provider"
	"worthit/prices"
	"worthit/runner"
)

// JudgeCalls makes a judge's calls under the spend cap, and hands each to be recorded.
// After a fault that every call would meet it makes no more. It is safe for concurrent use.
type JudgeCalls struct {
	settings *ledger.Judge
	caller   *runner.Caller
	demo     *demo.Server // nil for a real judge
	cap      *spendCap    // nil without --max-cost
	record   func(*ledger.Request) error

	mu   sync.Mutex
	stop <-chan struct{} // closed to start nothing new; may be nil
	err  error
}

// StartJudge opens a judge for replies that are already paid for, under the spec's own
// cap and limits. record is called concurrently. Close the result.
func (s *Spec) StartJudge(settings *ledger.Judge, stop <-chan struct{}, record func(*ledger.Request) error) (*JudgeCalls, error) {
	plan := s.Plan
	plan.Concurrency, plan.Secrets = judge.AtOnce, s.Secrets().Keys()
	if dialect, _ := provider.Lookup(settings.Provider); dialect.Queues {
		plan.Concurrency = 1
	}
	var limit *spendCap
	if s.MaxCost > 0 {
		limit = newSpendCap(s.MaxCost, &plan, settings, new(analysis.Run))
	}
	return startJudge(plan, settings, limit, stop, record)
}

func startJudge(plan runner.Plan, settings *ledger.Judge, limit *spendCap, stop <-chan struct{}, record func(*ledger.Request) error) (_ *JudgeCalls, err error) {
	j := &JudgeCalls{settings: settings, cap: limit, stop: stop, record: record}
	ctx := context.Background()
	if settings.Provider == provider.Demo {
		if j.demo, err = demo.Start(demo.Config{Judge: true, Concurrency: plan.Concurrency}); err != nil {
			return nil, err
		}
		ctx = model.WithSource(ctx, j.demo)
	}
	if j.caller, err = runner.NewCaller(ctx, plan, settings.Arm); err != nil {
		j.Close()
		return nil, fmt.Errorf("--judge: %w", err)
	}
	return j, nil
}

// Close ends the judge's connections.
func (j *JudgeCalls) Close() {
	if j.caller != nil {
		j.caller.Close()
	}
	if j.demo != nil {
		j.demo.Close()
	}
}

// Err is the fault that ended the judging, with its hints, or nil. It may be asked of a nil judge.
func (j *JudgeCalls) Err() error {
	if j == nil {
		return nil
	}
	j.mu.Lock()
	defer j.mu.Unlock()
	return j.err
}

// fail keeps the first fault that no other call would escape. One that comes of ctx having ended is none.
func (j *JudgeCalls) fail(ctx context.Context, err error) error {
	j.mu.Lock()
	defer j.mu.Unlock()
	if ctx.Err() == nil {
		j.err = cmp.Or(j.err, err)
	}
	return err
}

// followAttempts makes the judge grade every reply from now on, even once the run starts nothing new.
func (j *JudgeCalls) followAttempts() {
	j.mu.Lock()
	defer j.mu.Unlock()
	j.stop = nil
}

var errNotJudged = errors.New("the judging had been stopped")

func (j *JudgeCalls) stopped() bool {
	j.mu.Lock()
	defer j.mu.Unlock()
	select {
	case <-j.stop:
		return true
	default:
		return j.err != nil
	}
}

// Ask is a [judge.Ask].
func (j *JudgeCalls) Ask(ctx context.Context, q judge.Question) (reply string, err error) {
	if j.stopped() {
		return "", errNotJudged
	}
	// To the cap, each question is an attempt of an arm of its own.
	asked := runner.Attempt{Key: runner.Key{Task: q.Key.Arm + "\x00" + q.Key.Task, Repeat: q.Key.Repeat, Arm: judgeArm}}
	var hooks runner.Hooks
	if j.cap != nil {
		if err := j.cap.admit(ctx, asked.Key); err != nil {
			return "", withoutHints(j.fail(ctx, err))
		}
		defer func() { j.cap.finish(&asked) }()
		hooks.Hold = func(ctx context.Context, _ runner.Key, most prices.Usage) (func(), error) {
			if j.stopped() { // while it waited
				return nil, errNotJudged
			}
			release, err := j.cap.hold(ctx, asked.Key, most)
			return release, j.fail(ctx, err)
		}
	}
	var answered *ledger.Request // is recorded once its verdict has been read
	hooks.Request = func(key runner.Key, r runner.Request) (err error) {
		r.AskedModel = j.settings.Model
		line := &ledger.Request{Key: key, Request: r, By: ledger.ByJudge}
		if asked.Requests = append(asked.Requests, r); j.cap != nil {
			line.HeldUSD, err = j.cap.charge(asked.Key, r)
		}
		if r.Status == runner.Answered {
			answered, _ = line, j.fail(context.Background(), err) // the verdict is paid for, and stands
			return nil
		}
		return j.fail(context.Background(), cmp.Or(j.record(line), err))
	}
	reply, err = j.caller.Ask(ctx, q.Key, q.Turn, q.Messages, hooks)
	if answered != nil {
		answered.Verdict = q.Read(reply)
		err = cmp.Or(err, j.fail(context.Background(), j.record(answered)))
	}
	if fatal, ok := errors.AsType[*runner.EndpointError](err); ok {
		_ = j.fail(ctx, fmt.Errorf("the judge %s: %s\nhint: %s", j.settings.Model, fatal.Err.Error(), judgeCure(fatal.Err)))
		err = fatal.Err
	}
	return reply, withoutHints(err)
}

// withoutHints is an error without its hints, as the reason why a reply is ungraded.
func withoutHints(err error) error {
	if err == nil {
		return nil
	}
	return errors.New(plain.Cause(err))
}

func judgeCure(err error) string {
	const kept = "; the replies are kept, and are judged when you try again"
	fault, _ := errors.AsType[*model.Error](err)
	switch {
	case fault == nil:
	case fault.Kind == model.BadKey:
		return "check the judge's key" + kept
	case fault.Kind == model.UnknownModel:
		return "check the spelling of --judge, and that this endpoint serves it; in a --config, judge may have an endpoint of its own" + kept
	case fault.Kind == model.NoCredit:
		return "add credit, or wait for the quota to renew" + kept
	}
	return "mend the judge's settings, or choose another --judge" + kept
}
