package analysis

import (
	"cmp"
	"math"
	"slices"

	"github.com/montanaflynn/stats"

	"worthit/internal/analysis/stat"
	"worthit/runner"
)

// A tally is what an arm's figures need beyond its own counts.
type tally struct {
	input, cached, output, reasoning, turns int
	reasoningUnknown                        bool
	noInput, noCached, noOutput             bool // in some imported attempt that has other counts
	untimed                                 int
	cacheSaving                             float64
	sources                                 uint8
	firstInput, firsts                      int // the input of first requests, and their number

	latency, firstToken, outputs, spent, wrapUps []float64
}

func (s *Summary) measureArm(i int) {
	room := func() []float64 { return make([]float64, 0, s.Run.Blocks) }
	arm, t := s.Arms[i], &tally{latency: room(), outputs: room()}
	arm.Outcomes, arm.ByRepeat = map[runner.Outcome]int{}, make([]int, len(s.Run.ByRepeat))
	if s.Run.Ceiling != nil {
		arm.Budget = &Budget{}
	}
	tasks := 0
	for _, task := range s.Tasks {
		before := arm.Attempts
		for repeat, row := range task.rows(i) {
			arm.add(row, repeat, s.Run.Metric)
			t.add(row)
			arm.uncosted = arm.uncosted || s.Run.Imported != nil && row.Turns > 0 && row.priced == 0
			if s.faultless {
				arm.spend.USD -= row.lostCost
			}
			if arm.Budget != nil {
				arm.Budget.add(row, t)
			}
		}
		tasks += countIf(arm.Attempts > before)
	}
	level := s.alpha
	if arm.Dropped != nil {
		level = stopAlpha
		s.describeDrop(i)
	}
	if arm.Attempts == 0 {
		return
	}
	arm.Accuracy = ratio(float64(arm.Correct), float64(arm.Attempts))
	draws := arm.Attempts
	if s.Run.FirstOnly {
		draws = tasks
	}
	arm.AccuracyInterval = new(stat.Wilson(float64(arm.Correct*draws)/float64(arm.Attempts), draws, level))
	if s.Run.Scored { // scores vary no more than passes with the same mean, so Wilson's interval serves
		arm.MeanScore = ratio(float64(arm.score), float64(stat.Full*arm.Attempts))
		arm.ScoreInterval = new(stat.Wilson(*arm.MeanScore*float64(draws), draws, level))
	}
	arm.SubmittedShare, arm.NonSubmitters = float64(arm.Submitted)/float64(arm.Attempts), arm.Attempts-arm.Submitted
	arm.SubmitterAccuracy = ratio(float64(arm.Correct), float64(arm.Submitted))
	if s.Run.Imported == nil {
		arm.MeanTurns = ratio(float64(t.turns), float64(arm.Attempts))
	}
	if arm.untimed = t.untimed; !tooMany(t.untimed, t.untimed+len(t.latency)) {
		arm.Latency, arm.FirstToken = spreadOf(t.latency), spreadOf(t.firstToken)
	}
	arm.setTokens(t)
	if spend := &arm.spend; arm.uncosted && tooMany(spend.Unmetered, arm.Attempts) { // so low a bound would read as a saving
		spend.Unpriced, spend.Unmetered = spend.Unpriced+spend.Unmetered, 0
	}
	arm.setCost(t, s.Run.PassTasks)
	if arm.Budget != nil {
		arm.Budget.Spent = spreadOf(t.spent)
		if wrapUps := spreadOf(t.wrapUps); wrapUps != nil {
			arm.Budget.WrapUp = &wrapUps.P50
		}
	}
}

func (a *Arm) add(row *Row, repeat int, m Metric) {
	a.Attempts++
	a.Outcomes[row.Outcome()]++
	a.Correct += countIf(row.Correct())
	a.ByRepeat[repeat-1] += countIf(row.Correct())
	a.Submitted += countIf(row.Submitted())
	a.PrefixMissing += countIf(row.PrefixMissing)
	a.Thought += countIf(row.is(thought))
	a.ModelFaults += countIf(row.is(modelFault))
	a.thoughtOutput += int(row.Output) * countIf(row.is(thought))
	a.score, a.credit = a.score+int(row.score), a.credit+m.credit(row)
	if row.redrawn() && m.credit(row) > 0 {
		a.redrawn, a.redrawnCredit = a.redrawn+1, a.redrawnCredit+m.credit(row)
	}
	a.looped += countIf(row.is(looped))
	a.onlyReasoned += countIf(row.is(onlyReasoned))
	a.Requests += int(row.Turns + row.lost)
	a.WithoutUsage += int(row.withoutUsage)
	a.FailedTries += int(row.lost + row.rejected)
	a.spend.addSpend(row.spend())
}

func (t *tally) add(row *Row) {
	t.turns += row.MainTurns()
	t.sources |= row.sources
	if row.timed() && row.Latency() == nil {
		t.untimed++
	} else if row.timed() {
		t.latency = append(t.latency, row.LatencyMS)
	}
	if row.firstTokenMS > 0 {
		t.firstToken = append(t.firstToken, float64(row.firstTokenMS))
	}
	if !row.hasUsage() {
		return
	}
	t.noInput, t.noCached, t.noOutput = t.noInput || row.Input < 0, t.noCached || row.Cached < 0, t.noOutput || row.Output < 0
	t.input += int(row.Input)
	t.cached += int(row.Cached)
	t.output += int(row.Output)
	t.reasoning += int(row.reasoning)
	t.reasoningUnknown = t.reasoningUnknown || row.is(reasoningUnknown)
	t.cacheSaving += float64(row.cacheSaving)
	t.outputs = append(t.outputs, float64(row.Output))
	t.firstInput, t.firsts = t.firstInput+int(row.firstInput), t.firsts+countIf(row.firstInput > 0)
}

func (b *Budget) add(row *Row, t *tally) {
	if row.Turns > 0 && !row.is(answeredWithoutUsage) {
		t.spent = append(t.spent, float64(row.Spent))
	}
	finished := row.Graded()
	b.AtCeiling += countIf(row.is(atLimit))
	b.Crossed += countIf(row.CrossedAt > 0)
	b.Nudged += countIf(row.Nudged)
	b.Honoured += countIf(row.Nudged && finished)
	b.NeverNudged += countIf(row.is(atLimit) && !row.Nudged)
	if row.CrossedAt > 0 && finished {
		t.wrapUps = append(t.wrapUps, float64(row.Spent-row.CrossedAt))
	}
}

// setTokens takes means over the attempts that reported usage, so that one
// which did not is not taken for a zero.
func (a *Arm) setTokens(t *tally) {
	n := float64(len(t.outputs))
	if n == 0 {
		return
	}
	if !t.noInput {
		a.Input, a.MeanInput = new(t.input), ratio(float64(t.input), n)
	}
	if !t.noCached {
		a.Cached = new(t.cached)
	}
	if !t.noOutput {
		a.Output, a.MeanOutput, a.OutputSpread = new(t.output), ratio(float64(t.output), n), spreadOf(t.outputs)
	}
	if !t.reasoningUnknown {
		a.Reasoning, a.MeanReasoned = new(t.reasoning), ratio(float64(t.reasoning), n)
	}
	a.FirstInput = ratio(float64(t.firstInput), float64(t.firsts))
}

func (a *Arm) setCost(t *tally, tasks int) {
	a.Cost, a.CostAtLeast = a.spend.Total()
	a.PassCost = scale(a.Cost, float64(tasks), float64(a.Attempts))
	a.comparedPass = scale(a.spend.compared(), float64(tasks), float64(a.Attempts))
	a.CostPerCorrect = scale(a.Cost, 1, float64(a.Correct))
	if t.cacheSaving > 0 {
		a.UncachedCost = sum(a.Cost, &t.cacheSaving)
		a.UncachedPass = scale(a.UncachedCost, float64(tasks), float64(a.Attempts))
	}
	for i, source := range priceSources {
		if t.sources&(1<<i) != 0 {
			a.PricedBy = append(a.PricedBy, source)
		}
	}
}

// markDominated names, with three arms or more, the cheapest arm that makes
// each one pointless: cheaper, and no worse on the same blocks.
func (s *Summary) markDominated() {
	if len(s.Arms) < 3 {
		return
	}
	for _, a := range s.Arms {
		lowest := cmp.Or(a.comparedPass, a.PassCost) // a lower bound can show that an arm is dearer
		for _, b := range s.Arms {
			if a.Attempts == b.Attempts && lowest != nil && costOrder(b) < *lowest && b.credit >= a.credit {
				lowest, a.DominatedBy = b.comparedPass, b.Name
			}
		}
	}
}

// spreadOf sorts values, and is nil when there are none.
func spreadOf(values []float64) *Spread {
	if len(values) == 0 {
		return nil
	}
	slices.Sort(values) // makes the library's own sorting of each copy cheap
	round := func(x float64, _ error) float64 { return math.Round(x*1000) / 1000 }
	at := func(percent float64) float64 { return round(stats.Percentile(values, percent)) }
	return &Spread{
		Min: round(stats.Min(values)), P25: at(25), P50: at(50), P75: at(75), P95: at(95),
		Max: round(stats.Max(values)), Mean: round(stats.Mean(values)),
	}
}

// countIf is 1 if the condition holds, and otherwise 0.
func countIf(condition bool) int {
	if condition {
		return 1
	}
	return 0
}
