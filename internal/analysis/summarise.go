package analysis

import (
	"slices"

	"worthit/internal/analysis/stat"
	"worthit/internal/ledger"
	"worthit/runner"
)

// reportFormat is the version of the JSON report.
const reportFormat = 1

// A run that may stop early spends stopAlpha on that, and has the rest left.
const (
	alpha     = 0.05
	stopAlpha = 0.01
)

// Options steer a summary.
type Options struct {
	Question
	Rules     []Rule
	Metric    Metric
	ShardOnly bool // the run is one shard, and the others are not expected
	Pilot     bool // the run is the pilot of an experiment that never began
}

// Summarise compares each arm of the run with the first, or with the one that o names.
func Summarise(r *Run, o Options) *Summary {
	o.Question = r.Recall(o.Question, true)
	pairs := o.pairs(r.Settings().Arms)
	var sound *Summary
	if r.hasFaults() { // first, since the rows keep the marks of the last summary made
		sound = r.counted(o).withoutFaults().measure(pairs).choose(o.Question)
		sound.gate(o.Rules, sound)
	}
	s := r.counted(o).measure(pairs).choose(o.Question)
	s.gate(o.Rules, s)
	s.checkAgainstSound(sound)
	s.checkRedrawn()
	s.finish(r, o)
	s.checkSharedArms(r)
	s.holdGates()
	s.markSmallGains(sound)
	s.holdChoice(sound)
	return s
}

// counted is an outline that knows which blocks are to be analysed.
func (r *Run) counted(o Options) *Summary {
	r.inOrder()
	s := r.outline(r.Settings().Arms, r.Tasks)
	s.chooseMetric(o.Metric, r.Import)
	planned := r.Settings().Tasks
	if shard := r.Settings().Shard; o.ShardOnly && shard.Count > 0 {
		planned, s.Run.Shard = (planned-shard.Index)/shard.Count+1, shard.String()
	}
	blocks := planned * r.Settings().Repeats
	if r.Import != nil {
		blocks = r.begunBlocks()
	}
	if r.StoppedAt() > 0 {
		s.EarlyStop, s.alpha, blocks = &EarlyStop{Ended: true}, stopAlpha, r.StoppedAt()
	}
	s.markDropped(r.drops(o.Rules))
	s.count(func(row *Row) bool { return row.settled() && (!s.Ended() || int(row.block) < blocks) })
	s.Run.Planned, s.Run.LeftOut = planned, blocks-s.Run.Blocks
	s.Complete, s.sampled = s.Run.LeftOut == 0, s.Ended() && blocks < planned
	if s.Ended() {
		s.Run.PassTasks = planned
	}
	return s
}

func againstFirst(arms int) (pairs [][2]int) {
	for arm := 1; arm < arms; arm++ {
		pairs = append(pairs, [2]int{0, arm})
	}
	return pairs
}

// finish adds the warnings and the advice.
func (s *Summary) finish(r *Run, o Options) {
	s.markDominated()
	if r.Import != nil {
		s.checkImport(r)
	} else {
		s.check(r)
	}
	if s.Run.PilotOnly = o.Pilot; o.Pilot {
		s.warn(Warning{Code: "pilot_only", Fatal: true})
	}
	s.checkScores()
	s.advise()
	s.creditEarlyStop()
}

// outline is a summary of tasks in arms that has no figures yet but the spend.
func (r *Run) outline(arms []ledger.Arm, tasks []*Task) *Summary {
	set := *r.Settings()
	s := &Summary{
		Format: reportFormat, Trusted: true, Simulated: set.Simulated, Tasks: tasks, settings: &set, alpha: alpha,
		Run: Facts{
			Started: set.Started, Source: set.Source, Repeats: set.Repeats, Seed: set.Seed,
			Concurrency: set.Concurrency, Meter: "output", CeilingMeasured: set.Pilot != nil, Flags: set.Flags,
		},
	}
	for _, part := range r.Parts {
		s.Run.Ledgers = append(s.Run.Ledgers, part.Path)
		set.Extended = set.Extended || part.Settings.Extended
		if taken := part.Settings.Reuse; taken != nil {
			s.armsLeftOut, s.tasksLeftOut = max(s.armsLeftOut, taken.ArmsLeftOut), max(s.tasksLeftOut, taken.TasksLeftOut)
		}
	}
	if s.parts, s.Run.Imported = len(r.Parts), r.Import; r.Import != nil {
		s.Run.Ledgers = r.Import.Files
	}
	if set.StopEarly {
		s.alpha -= stopAlpha
	}
	if set.Pilot != nil {
		s.Run.PilotUSD, _ = r.pilot.Total()
	}
	if set.MeterInput {
		s.Run.Meter = "total"
	}
	short := shortNames(arms)
	for i, a := range arms {
		arm := &Arm{Name: a.Name, Short: short[i], Agent: a.Agent, Env: a.Env, Model: a.Model, Provider: a.Provider, Effort: a.Effort, Notice: a.Notice, Settings: &a}
		if a.Overhead > 0 {
			arm.Overhead = &a.Overhead
		}
		s.Arms = append(s.Arms, arm)
		s.Run.Tools = s.Run.Tools || len(a.Tools) > 0 && !a.ToolsNotRun || a.BehindProxy()
		s.Run.Notices = s.Run.Notices || a.Notice != runner.Notice{}
	}
	if set.Ceiling > 0 {
		s.Run.Ceiling = &set.Ceiling
		if s.Run.Tools && set.Reserve > 0 {
			s.Run.Reserve, s.Run.NudgeAt = &set.Reserve, max(0, set.Ceiling-set.Reserve)
		}
	}
	s.SpentUSD, s.SpentAtLeast = r.Spend.Total()
	s.noteJudge(r)
	s.noteReused(r)
	s.Run.Prefix = s.asksForLine()
	return s
}

// asksForLine reports whether worthit told some arm to end its replies with an answer line.
func (s *Summary) asksForLine() bool {
	if s.settings.Prefix != "" {
		return slices.ContainsFunc(s.Arms, func(a *Arm) bool { return a.Settings.Schema == nil })
	}
	return s.settings.ReplyField == "" && s.Run.Rubric == "" &&
		slices.ContainsFunc(s.Arms, func(a *Arm) bool { return a.Settings.Schema == nil && a.Settings.Template == nil }) &&
		slices.ContainsFunc(s.Tasks, func(t *Task) bool { return t.shortAnswer })
}

// count marks the rows of the blocks that are complete: those whose rows are all usable, but for
// the rows of arms that had been dropped.
func (s *Summary) count(usable func(*Row) bool) {
	s.Run.Blocks, s.Run.Tasks, s.Run.ByRepeat = 0, 0, nil
	for _, t := range s.Tasks {
		t.summary, t.Repeats = s, 0
		for repeat, block := range t.Blocks() {
			counted := false
			for i := range block {
				if row := &block[i]; !row.PastDrop() {
					if counted = usable(row); !counted {
						break
					}
				}
			}
			for i := range block {
				block[i].Counted = counted && !block[i].PastDrop()
			}
			if counted {
				t.Repeats++
				s.Run.ByRepeat = append(s.Run.ByRepeat, make([]int, max(0, repeat-len(s.Run.ByRepeat)))...)
				s.Run.ByRepeat[repeat-1]++
			}
		}
		s.Run.Blocks += t.Repeats
		s.Run.Tasks += min(1, t.Repeats)
	}
	if s.Run.Blocks > 0 && s.lacksAnArm() { // no block is complete in all arms
		s.count(func(*Row) bool { return false })
	}
	s.Run.PassTasks, s.Analysed = s.Run.Tasks, s.Tasks
	if s.Run.Tasks < len(s.Tasks) {
		s.Analysed = slices.DeleteFunc(slices.Clone(s.Tasks), func(t *Task) bool { return t.Repeats == 0 })
	}
}

// measure computes the figures of the arms, and compares those that pairs name.
func (s *Summary) measure(pairs [][2]int) *Summary {
	s.Run.Confidence, s.Run.FirstOnly = 1-s.alpha, s.repeatsAreCopies()
	s.findUnits()
	for i := range s.Arms {
		s.measureArm(i)
	}
	for _, pair := range pairs {
		s.Comparisons = append(s.Comparisons, s.compare(pair[0], pair[1], len(pairs)))
	}
	s.decide()
	s.decideScores()
	s.byTag()
	if !s.faultless {
		s.byField()
		s.byLabel()
	}
	return s
}

// tested counts a task's attempts that match in arms a and b, among the repeats
// that tests and intervals may use.
func (s *Summary) tested(t *Task, a, b int, match func(*Row) bool) (p stat.Pair) {
	for _, block := range t.counted() {
		if !block[a].Counted || !block[b].Counted {
			continue
		}
		p.A, p.B, p.Repeats = p.A+countIf(match(&block[a])), p.B+countIf(match(&block[b])), p.Repeats+1
		if s.Run.FirstOnly {
			break
		}
	}
	return p
}

// roundCost is the cost of one pass in every arm, with its judging.
func (s *Summary) roundCost() *float64 {
	cost := s.judgingCost(s.Run.PassTasks * len(s.Arms))
	for _, arm := range s.Arms {
		cost = sum(cost, arm.PassCost)
	}
	return cost
}

// CountAttempts counts the attempts that match, analysed or not.
func (s *Summary) CountAttempts(match func(*Row) bool) (n int) {
	for _, t := range s.Tasks {
		n += Count(t.Rows, match)
	}
	return n
}

// sum is nil when either term is unknown.
func sum(a, b *float64) *float64 {
	if a == nil || b == nil {
		return nil
	}
	return new(roundSum(*a + *b))
}

// scale is x·by/over, or nil when x is unknown or over is zero.
func scale(x *float64, by, over float64) *float64 {
	if x == nil || over == 0 {
		return nil
	}
	return new(roundSum(*x * by / over))
}
