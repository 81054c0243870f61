package analysis

import (
	"math"

	"worthit/internal/analysis/stat"
	"worthit/runner"
)

// firstReplies is how many replies it takes to see that a thinking switch had no effect.
const firstReplies = 3

// A Watch follows the first replies of the arms that set an effort. The
// zero value is ready to use.
type Watch struct {
	replies, thought map[string]int
}

// Add takes the next attempt to finish, whose arm has the given effort, and
// reports whether that was the last of the arm's first replies.
func (w *Watch) Add(effort string, a *runner.Attempt) bool {
	if effort == "" || w.replies[a.Arm] == firstReplies {
		return false
	}
	if w.replies == nil {
		w.replies, w.thought = map[string]int{}, map[string]int{}
	}
	if row := NewRow(a); row.Turns > 0 {
		w.replies[a.Arm]++
		w.thought[a.Arm] += countIf(a.Thought)
	}
	return w.replies[a.Arm] == firstReplies
}

// NotThinking reports whether none of the arm's first replies showed reasoning.
func (w *Watch) NotThinking(arm string) bool { return w.thought[arm] == 0 }

// StillThinking reports whether the arm's first replies all showed reasoning.
func (w *Watch) StillThinking(arm string) bool { return w.thought[arm] == firstReplies }

// A Sequence runs the anytime-valid test over the schedule's gap-free prefix.
// Taking blocks in the order that they were launched, and not as they finish,
// keeps quick answers from deciding.
type Sequence struct {
	Blocks int // in the prefix

	tallies []stat.Tally // for each arm after the baseline
	waiting map[int]*openBlock
	first   map[string][]Row // each task's first block, until some repeat differs
	varied  bool
	done    bool
}

type openBlock struct {
	task string
	rows []Row
}

// NewSequence starts the test for so many arms.
func NewSequence(arms int) *Sequence {
	return &Sequence{tallies: make([]stat.Tally, arms-1), waiting: map[int]*openBlock{}, first: map[string][]Row{}}
}

// Add takes an attempt in the arm with that index, once and in any order, and
// reports whether every comparison is decided. From then on Blocks stands still.
func (q *Sequence) Add(task string, arm int, row Row) bool {
	if q.done || !row.settled() {
		return q.done
	}
	block := q.waiting[int(row.block)]
	if block == nil {
		block = &openBlock{task: task, rows: make([]Row, len(q.tallies)+1)}
		q.waiting[int(row.block)] = block
	}
	block.rows[arm] = row
	for !q.done {
		next := q.waiting[q.Blocks]
		if next == nil || Count(next.rows, (*Row).settled) < len(next.rows) {
			break
		}
		delete(q.waiting, q.Blocks)
		q.Blocks++
		q.done = q.take(next)
	}
	return q.done
}

func (q *Sequence) take(block *openBlock) bool {
	first, repeated := q.first[block.task]
	if !repeated && !q.varied {
		q.first[block.task] = block.rows
	}
	for i := range first {
		q.varied = q.varied || first[i].Turns > 0 && block.rows[i].Turns > 0 && !block.rows[i].copies(&first[i])
	}
	// While every repeat has been a copy, repeats add no evidence to stop on.
	all := !repeated || q.varied
	for i := range q.tallies {
		score(&q.tallies[i], block.rows[0].Correct(), block.rows[i+1].Correct())
		all = all && decided(q.tallies[i], len(q.tallies))
	}
	return all
}

func score(t *stat.Tally, baseline, arm bool) {
	t.Wins += countIf(arm && !baseline)
	t.Losses += countIf(baseline && !arm)
	t.Ties += countIf(baseline == arm)
}

func stopThreshold(family int) float64 { return float64(family) / stopAlpha }

func decided(t stat.Tally, family int) bool { return t.LogE(0) >= math.Log(stopThreshold(family)) }
