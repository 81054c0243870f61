package experiment

import (
	"cmp"
	"context"
	"slices"

	"worthit/internal/analysis"
	"worthit/internal/review"
	"worthit/internal/tokens"
	"worthit/prices"
	"worthit/runner"
)

// estimateJudge counts a call for each attempt that has no verdict of this judge: the run's, its pilot's and its baseline's.
// A second opinion is asked only on some of them.
func (e *Experiment) estimateJudge(ctx context.Context, due func(runner.Key) bool) (*analysis.DryRunJudge, error) {
	const assumedReply = 150
	own, err := e.unjudged(ctx, due)
	ofPilot := func(string) int { return 0 }
	if err == nil && e.pilotRun != nil {
		ofPilot, err = e.pilotRun.unjudged(ctx, anyAttempt)
	}
	if err != nil {
		return nil, err
	}
	settings, cost := e.judge.Settings, 0.0
	j := &analysis.DryRunJudge{Model: settings.Model, Output: cmp.Or(assumedOutput[settings.Effort], assumedOutput["low"])}
	rates, err := ratesOf(e.spec.Plan.Prices, settings.Arm)
	earlier := e.unjudgedInBaseline()
	for _, task := range e.plan.Tasks {
		input := assumedReply
		for _, m := range e.judge.Messages(task, "") {
			input += tokens.Count(m.Content) + tokensPerMessage
		}
		each, calls := rates.cost(prices.Usage{Input: input, Output: j.Output}), earlier+own(task.ID)+ofPilot(task.ID)
		j.AtMost = j.AtMost || !e.judge.ByRubric(task)
		j.PassUSD += each * float64(len(e.plan.Arms))
		j.Calls, j.Input, cost = j.Calls+calls, j.Input+calls*input, cost+float64(calls)*each
	}
	if err == nil {
		j.CostUSD = &cost
	}
	return j, nil
}

// unjudged returns a count of the attempts at a task that are still to be made, and of the stored and reused ones that this judge has not graded.
func (e *Experiment) unjudged(ctx context.Context, due func(runner.Key) bool) (func(task string) int, error) {
	changed := e.stored().Judge.Identity() != e.judge.Settings.Identity()
	reused, err := e.unjudgedReused(ctx)
	return func(task string) (n int) {
		if reused != nil {
			n = int(reused[e.reuse.index[task]].Load())
		}
		for _, arm := range e.plan.Arms {
			for repeat := 1; repeat <= e.plan.Repeats; repeat++ {
				switch key := (runner.Key{Task: task, Repeat: repeat, Arm: arm.Name}); {
				case e.reuse.paid(key).Source != nil:
				case e.pending(key):
					if due(key) {
						n++
					}
				default:
					if row := e.past.Run.Row(key); changed || row.Outcome() == runner.Ungraded {
						n++
					}
				}
			}
		}
		return n
	}, err
}

// unjudgedInBaseline is the attempts at each task that the baseline has, unless this judge has seen them as it would now.
// A run that is under way has had them judged.
func (e *Experiment) unjudgedInBaseline() int {
	now := e.judge.Settings.Identity()
	if e.spec.Review.Baseline == "" || e.stored().Judge.Identity() == now {
		return 0
	}
	old := review.LastSettings(e.spec.Review.Baseline)
	if old == nil || old.Judge.Identity() == now && slices.Equal(old.Variables(), e.Settings.Variables()) {
		return 0
	}
	return len(old.Arms) * old.Repeats
}
