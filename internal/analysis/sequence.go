package analysis

import (
	"cmp"
	"math"
	"slices"

	"worthit/internal/analysis/stat"
	"worthit/internal/ledger"
)

// A Sequence decides when a run may stop early, and which arms it may stop calling before that. It reads the
// anytime-valid test over the schedule's gap-free prefix: taking blocks in the order that they were launched, and not
// as they finish, keeps quick answers from deciding.
//
// It stops only on a result that the summary of that prefix will stand by.
type Sequence struct {
	Blocks  int // in the prefix; it stands still once Decided is set
	Decided bool

	tasks, planned int     // planned is in blocks
	margin         float64 // 0 for none
	firstRound     int     // the blocks that the gates need before any arm is dropped
	least          int     // blocks before it may stop
	arms           []watchedArm
	waiting        map[int]*openBlock
	withErrors     *Sequence // the same with the errors that a resume makes again; may be nil

	// compared gives the rows that pairs index, for a block of the run, or nil if it lacks some.
	compared func(task string, repeat int, block []Row) []Row
	pairs    []watchedPair
	leads    [][]evidence // by arm, against each arm before it; nil unless arms may be dropped for being behind
	copies   copyCounts
	taken    map[string][]Row // each task's compared blocks so far
}

type watchedArm struct {
	name    string
	faults  int
	spend   Spend
	least   int // blocks before it may be dropped
	dropped int // after so many blocks, or 0
}

type openBlock struct {
	task string
	rows []Row
}

// A watchedPair is one comparison.
type watchedPair struct {
	base, arm int       // into the compared rows
	own       []int     // those of the two that are the run's, into Sequence.arms; the baseline is first
	gates     []float64 // the differences that the evidence must rule out
	evidence
}

// Evidence is the tally of two arms, with and without the blocks that hold a fault. Nothing is shown unless both show it.
type evidence struct{ all, sound stat.Tally }

func (e *evidence) add(base, arm *Row, sound bool) {
	if base.PastDrop() || arm.PastDrop() {
		return
	}
	if score(&e.all, base.Correct(), arm.Correct()); sound {
		score(&e.sound, base.Correct(), arm.Correct())
	}
}

func (e evidence) reversed() evidence { return evidence{e.all.Reversed(), e.sound.Reversed()} }

func (e evidence) above(difference, threshold float64) bool {
	return e.all.Above(difference, threshold) && e.sound.Above(difference, threshold)
}

func (e evidence) below(difference, threshold float64) bool {
	return e.reversed().above(-difference, threshold)
}

func (e evidence) rulesOut(difference float64, family int) bool {
	shown := side(e.all, difference, family)
	return shown != 0 && shown == side(e.sound, difference, family)
}

// NewSequence starts the test from what run holds, but for the errors that a
// resume makes again. With earlier, which may be nil, the comparisons are those of [Against].
func NewSequence(run, earlier *Run, rules []Rule) (*Sequence, error) {
	var m *merger
	if earlier != nil {
		var err error
		if m, err = newMerger(run, earlier); err != nil {
			return nil, err
		}
		earlier.counted(Options{ShardOnly: true})
	}
	q := replay(run, m, rules, func(row *Row) bool { return !row.PlumbingError() })
	if q.margin > 0 && !q.Decided && run.hasFaults() {
		q.withErrors = replay(run, m, rules, (*Row).Ran)
	}
	return q, nil
}

// replay is the sequence that has taken the rows of run that are kept. m is nil without an earlier run.
func replay(run *Run, m *merger, rules []Rule, kept func(*Row) bool) *Sequence {
	set := run.Settings()
	q := &Sequence{
		tasks: set.Tasks, planned: set.Tasks * set.Repeats, margin: set.StopMargin,
		waiting: map[int]*openBlock{}, taken: map[string][]Row{},
	}
	for i, least := range run.recordedDrops() {
		q.arms = append(q.arms, watchedArm{name: set.Arms[i].Name, least: least})
	}
	if m != nil {
		q.watchEarlier(m)
	} else {
		q.watchArms(max(0, set.ArmIndex(set.StopAgainst)))
	}
	for i := range q.pairs {
		p := &q.pairs[i]
		for _, r := range rules {
			if r.kind.statistical && r.covers(q.arms[p.own[len(p.own)-1]].name) {
				p.gates = append(p.gates, r.difference())
			}
		}
	}
	if slices.ContainsFunc(rules, func(r Rule) bool { return !r.kind.statistical }) {
		q.firstRound = set.Tasks // a floor or a limit is about every task
	}
	q.least = max(q.firstRound, run.StoppedAt())
	for _, task := range run.Tasks {
		for i := range task.Rows {
			if row := &task.Rows[i]; kept(row) {
				q.Add(task.ID, i%len(q.arms), *row)
			}
		}
	}
	return q
}

// watchArms compares the run's arms with one of them. With a margin, three or more are also compared with each other.
func (q *Sequence) watchArms(base int) {
	q.compared = func(_ string, _ int, block []Row) []Row { return block }
	q.copies = make(copyCounts, len(q.arms))
	for arm := range q.arms {
		if arm != base {
			q.pairs = append(q.pairs, watchedPair{base: base, arm: arm, own: []int{base, arm}})
		}
		if q.margin > 0 && len(q.arms) > 2 {
			q.leads = append(q.leads, make([]evidence, arm))
		}
	}
}

// watchEarlier compares each arm with itself in an earlier run.
func (q *Sequence) watchEarlier(m *merger) {
	q.compared = func(task string, repeat int, block []Row) []Row {
		rows := m.appendBlock(nil, m.run.Task(task), repeat, block)
		if slices.ContainsFunc(m.pairs, func(pair [2]int) bool { return !rows[pair[0]].Counted && !rows[pair[0]].PastDrop() }) {
			return nil
		}
		return rows
	}
	q.copies = make(copyCounts, len(m.arms))
	for _, pair := range m.pairs {
		q.pairs = append(q.pairs, watchedPair{base: pair[0], arm: pair[1], own: []int{m.run.Settings().ArmIndex(m.arms[pair[1]].Name)}})
	}
}

// StoppedAt is the prefix of the schedule that decided an early stop, in blocks, or 0.
func (r *Run) StoppedAt() int {
	if stop := r.Parts[0].Stop; stop != nil && stop.Reason == ledger.Decided {
		return stop.Blocks
	}
	return 0
}

// Needs reports whether an attempt counts, which one past the stop or past its arm's drop does not.
func (q *Sequence) Needs(arm, block int) bool {
	drop := q.arms[arm].dropped
	return (drop == 0 || block < drop) && (!q.Decided || block < q.Blocks)
}

// Dropped lists the arms that have been dropped.
func (q *Sequence) Dropped() (drops []ledger.Drop) {
	for _, arm := range q.arms {
		if arm.dropped > 0 {
			drops = append(drops, ledger.Drop{Arm: arm.name, Blocks: arm.dropped})
		}
	}
	return drops
}

// DroppedWithErrors gives for each arm the blocks after which it was dropped while the ledger's errors stood, or 0.
func (q *Sequence) DroppedWithErrors() (blocks []int) {
	for _, arm := range cmp.Or(q.withErrors, q).arms {
		blocks = append(blocks, arm.dropped)
	}
	return blocks
}

// Add takes an attempt in the arm with that index, once and in any order, and
// reports whether the run is decided.
func (q *Sequence) Add(task string, arm int, row Row) bool {
	if !row.settled() || q.Decided || !q.Needs(arm, row.Block()) {
		return q.Decided
	}
	block := q.waiting[row.Block()]
	if block == nil {
		block = &openBlock{task: task, rows: make([]Row, len(q.arms))}
		q.waiting[row.Block()] = block
	}
	row.marks &^= pastDrop // a summary may have left it
	block.rows[arm] = row
	for !q.Decided && q.nextIsWhole() {
		next := q.waiting[q.Blocks]
		delete(q.waiting, q.Blocks)
		q.take(next)
		q.look()
	}
	return q.Decided
}

// nextIsWhole reports whether the next block has an attempt of each arm that has not been dropped.
func (q *Sequence) nextIsWhole() bool {
	next := q.waiting[q.Blocks]
	for i := 0; next != nil && i < len(q.arms); i++ {
		if q.arms[i].dropped == 0 && !next.rows[i].settled() {
			return false
		}
	}
	return next != nil
}

func (q *Sequence) take(block *openBlock) {
	for i := range q.arms {
		arm, row := &q.arms[i], &block.rows[i]
		if arm.dropped > 0 { // it may have been in flight
			*row = Row{marks: pastDrop}
		}
		arm.faults += countIf(row.faulty())
		arm.spend.addSpend(row.spend())
	}
	rows := q.compared(block.task, q.Blocks/q.tasks+1, block.rows)
	if q.Blocks++; rows == nil {
		return
	}
	q.copies.add(rows, q.taken[block.task])
	q.taken[block.task] = append(q.taken[block.task], rows...)
	sound := Count(rows, func(row *Row) bool { return row.faulty() && !row.PastDrop() }) == 0
	for i := range q.pairs {
		p := &q.pairs[i]
		p.add(&rows[p.base], &rows[p.arm], sound)
	}
	for arm, rivals := range q.leads {
		for rival := range rivals {
			rivals[rival].add(&rows[rival], &rows[arm], sound)
		}
	}
}

func (s *Spend) addSpend(more Spend) {
	s.USD, s.Priced, s.Unpriced, s.Unmetered = s.USD+more.USD, s.Priced+more.Priced, s.Unpriced+more.Unpriced, s.Unmetered+more.Unmetered
}

func score(t *stat.Tally, baseline, arm bool) {
	t.Wins += countIf(arm && !baseline)
	t.Losses += countIf(baseline && !arm)
	t.Ties += countIf(baseline == arm)
}

// stopThreshold is the evidence for a verdict, a gate or a drop, in one of a family of comparisons.
func stopThreshold(family int) float64 { return float64(family) / stopAlpha }

// marginThreshold is the evidence for a gain being under the margin. That is no verdict, so it has a 5% of its own.
func marginThreshold(family int) float64 { return float64(family) / alpha }

// side is 1 if the tally shows the true difference to be above the given one, -1 if below, and else 0.
func side(t stat.Tally, difference float64, family int) int {
	if t.LogE(difference) < math.Log(stopThreshold(family)) {
		return 0
	}
	return cmp.Compare(float64(t.Wins-t.Losses), difference*float64(t.Wins+t.Losses+t.Ties))
}
