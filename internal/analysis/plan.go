package analysis

import (
	"math"
	"slices"

	"worthit/internal/analysis/stat"
	"worthit/internal/ledger"
)

// Next says what to run when a comparison detected nothing.
type Next struct {
	Plans []Plan `json:"plans"` // none if this run was already large enough, or repeats cannot help

	// MoreTasks is set when no number of repeats would show a 10-point
	// difference on tasks like these, and TasksNeeded is then the tasks that would.
	MoreTasks   bool `json:"more_tasks"`
	TasksNeeded *int `json:"tasks_needed"`
	UnitsNeeded *int `json:"units_needed,omitempty"` // that they make, when this run has fewer units than tasks
	AllPass     bool `json:"all_pass"`               // both arms solved everything, so only harder tasks can tell them apart
	NonePass    bool `json:"none_pass"`              // neither solved anything, which is more often the labels or the format
}

// A Plan is a fresh run that would detect a difference four times in five.
type Plan struct {
	Difference float64  `json:"difference"`
	Repeats    int      `json:"repeats"`
	CostUSD    *float64 `json:"cost_usd"`
	Seconds    *float64 `json:"seconds"` // at this run's concurrency and --rpm
	MaxCostUSD *float64 `json:"-"`       // the cap to give it, in whole cents
}

func (s *Summary) advise() {
	if s.Run.Metric == Score { // the plans are worked out for passes
		return
	}
	// Repeating a run whose ceiling cut nobody, or nearly all, shows nothing new: the ceiling must change first.
	if !s.Trusted || s.Run.Shard != "" || s.EarlyStop != nil || s.warned("ceiling_cut_nearly_all", "ceiling_cut_nobody") {
		return
	}
	for _, c := range s.Comparisons {
		if !c.Is(NoDifference) || s.Arms[c.ArmIndex].neverNudged() {
			continue
		}
		pairs, level := s.pairs(c), s.alpha/float64(len(s.Comparisons))
		passes := s.Arms[c.BaselineIndex].Correct + s.Arms[c.ArmIndex].Correct
		c.Next = &Next{AllPass: passes == 2*s.Run.Blocks, NonePass: passes == 0}
		if s.Run.FirstOnly || s.Run.Repeats == 1 && s.drawsNothing() {
			// Each unit is one draw, so the attempts needed are the units needed.
			if times := (stat.AttemptsNeeded(pairs, 0.10, level)-1)/s.Run.Units + 1; times > 1 {
				s.needTasks(c.Next, times*s.Run.Tasks)
			}
			continue
		}
		const endless = 1_000_000
		if floor, ok := stat.TasksNeeded(s.pairsByUnit(c), 0.10, endless, level); ok && floor > s.Run.Tasks {
			needed, _ := stat.TasksNeeded(s.pairsByUnit(c), 0.10, s.Run.Repeats, level)
			s.needTasks(c.Next, needed)
		}
		for _, difference := range []float64{0.10, 0.05} {
			repeats := stat.RepeatsNeeded(pairs, difference, level)
			if repeats > s.Run.Repeats && repeats*s.Run.Tasks*len(s.Arms) <= ledger.MaxAttempts {
				c.Next.Plans = append(c.Next.Plans, s.plan(difference, repeats))
			}
		}
	}
}

// drawsNothing reports whether every arm is at temperature 0, where repeats would be copies.
func (s *Summary) drawsNothing() bool {
	if s.Run.Imported != nil {
		return s.Run.Imported.Greedy
	}
	return !slices.ContainsFunc(s.settings.Arms, func(a ledger.Arm) bool { return a.Temperature == nil || *a.Temperature > 0 })
}

func (s *Summary) needTasks(next *Next, tasks int) {
	next.MoreTasks, next.TasksNeeded = true, &tasks
	if s.Run.Units < s.Run.Tasks {
		next.UnitsNeeded = new((tasks*s.Run.Units-1)/s.Run.Tasks + 1)
	}
}

func (s *Summary) plan(difference float64, repeats int) Plan {
	millis, requests := new(0.0), 0.0 // of one block
	for _, arm := range s.Arms {
		if arm.MeanTurns != nil {
			requests += *arm.MeanTurns
		}
		if arm.Latency == nil {
			millis = nil
		} else {
			millis = sum(millis, &arm.Latency.Mean)
		}
	}
	p := Plan{
		Difference: difference, Repeats: repeats, CostUSD: scale(s.roundCost(), float64(repeats), 1),
		Seconds: scale(millis, float64(repeats*s.Run.Tasks), 1000*float64(s.Run.Concurrency)),
	}
	if rpm := s.settings.RPM; rpm > 0 && p.Seconds != nil {
		*p.Seconds = max(*p.Seconds, roundSum(60*requests*float64(repeats*s.Run.Tasks)/rpm))
	}
	if s.Run.CeilingMeasured { // a fresh run measures it again
		p.CostUSD = sum(p.CostUSD, s.Run.PilotUSD)
	}
	if p.CostUSD != nil && *p.CostUSD > 0 && !s.Simulated && s.settings.Capped {
		// This run had a cap, so the next gets one too: half as much again as it should cost.
		p.MaxCostUSD = new(math.Ceil(roundSum(150**p.CostUSD)) / 100)
	}
	return p
}
