package experiment

import (
	"cmp"
	"context"
	"fmt"
	"maps"
	"math"
	"path/filepath"
	"slices"
	"strings"

	"github.com/montanaflynn/stats"

	"worthit/internal/ledger"
	"worthit/internal/plain"
	"worthit/internal/review"
	"worthit/runner"
)

// pilotPath is the ledger of the pilot for the run at path.
func pilotPath(path string) string {
	ext := filepath.Ext(path)
	return strings.TrimSuffix(path, ext) + ".pilot" + ext
}

// runPilot runs the baseline once with no ceiling and no notice, into a ledger
// of its own, and sets the ceiling to the median spend so that it binds.
func (e *Experiment) runPilot(ctx context.Context, control Control) Ending {
	pilot := e.pilotRun
	pilot.spec.Notify = e.spec.Notify
	e.spec.Notify("measuring the ceiling with one uncapped round, in " + pilot.Out)
	end := pilot.recordWithFallbacks(ctx, control, true)
	if end.Err == nil && !end.Interrupted {
		if end.Err = e.measureCeiling(pilot.Out); end.Err == nil {
			end.Err = e.planReuse()
		}
	}
	return end
}

func (e *Experiment) pilot() (*Experiment, error) {
	arm := e.plan.Arms[0]
	arm.Name, arm.Notice = "pilot", runner.Notice{}
	p := &Experiment{Out: pilotPath(e.Out), Settings: e.Settings, spec: e.spec, plan: e.plan, folder: e.folder, judge: e.judge, verdicts: e.verdicts}
	p.keyEnv = map[string]string{arm.Name: e.keyEnv[e.plan.Arms[0].Name]}
	p.reuse = &reuse{tasks: e.reuse.tasks}
	p.closers = append(p.closers, p.reuse)
	p.defaults = defaults{baseline: e.defaults.baseline, parent: e}
	if slices.Contains(e.defaults.apis, e.plan.Arms[0].Name) {
		p.defaults.apis = []string{arm.Name}
	}
	p.plan.Arms, p.plan.Repeats = []runner.Arm{arm}, 1
	p.spec.Plan.Ceiling, p.spec.StopEarly = 0, false
	p.Settings.Arms = []ledger.Arm{{Gateway: e.Settings.Arms[0].Gateway, Local: e.Settings.Arms[0].Local, Headers: e.Settings.Arms[0].Headers, AgentDigest: e.Settings.Arms[0].AgentDigest}}
	p.storePlan(p.plan.Tasks[0])
	for _, step := range []func() error{p.openPast, p.keepCap, p.checkResume, p.planReuse, p.Claim} {
		if err := step(); err != nil {
			return p, err
		}
	}
	e.spec.MaxCost = p.spec.MaxCost // until the pilot has ended, only its ledger holds the cap
	return p, nil
}

func (e *Experiment) measureCeiling(path string) error {
	pilot := &ledger.Pilot{Ledger: path}
	spent, lastTurn := map[string]float64{}, map[string]float64{} // by task, so that the last record wins
	scanned, err := review.Scan(path, func(r ledger.Record) error {
		if r.Request != nil && r.Request.Status != runner.Rejected {
			pilot.Requests = append(pilot.Requests, *r.Request)
		}
		// An attempt that broke off says nothing of what its task needs.
		if a := r.Attempt; a != nil && a.Outcome != runner.Error && a.Outcome != runner.Timeout && len(a.Requests) > 0 {
			main := slices.DeleteFunc(slices.Clone(a.Requests), func(q runner.Request) bool { return q.Side })
			if len(main) == 0 {
				main = a.Requests
			}
			if last := main[len(main)-1].Usage; last != nil {
				spent[a.Task], lastTurn[a.Task] = float64(a.Spent), float64(last.Output)
				if e.plan.MeterInput {
					lastTurn[a.Task] += float64(last.Input)
				}
			}
		}
		return nil
	})
	if err != nil {
		return err
	}
	if 2*len(spent) <= len(e.plan.Tasks) {
		return fmt.Errorf("only %d of the pilot's %s came to an end, too few to measure a ceiling\nhint: resume to try the errors again, or give --ceiling N",
			len(spent), plain.Count(len(e.plan.Tasks), "attempt"))
	}
	pilot.Killed = scanned.Killed
	for i := range pilot.Requests {
		pilot.Requests[i].Reprice(e.spec.Plan.Prices, e.plan.Arms[0].Model)
	}
	e.plan.Ceiling, e.plan.Reserve, e.Settings.Pilot = tokensAtMedian(spent, 1), cmp.Or(e.spec.Plan.Reserve, tokensAtMedian(lastTurn, 2)), pilot
	e.storePlan(e.plan.Tasks[0])
	e.spec.Notify(fmt.Sprintf("the ceiling is %s, the pilot's median: a stress test, not a setting for production", plain.Count(e.plan.Ceiling, "token")))
	return nil
}

// tokensAtMedian is so many times the median of values, in whole tokens and at least one.
func tokensAtMedian(values map[string]float64, times float64) int {
	m, _ := stats.Median(slices.Collect(maps.Values(values))) // never empty
	return max(1, int(math.Round(times*m)))
}
