package analysis

import (
	"iter"

	"github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"

	"worthit/internal/analysis/stat"
	"worthit/tasks"
)

// A Task is one task's results. Its methods, but for Describe, need a summary
// to have been made.
type Task struct {
	ID      string
	Tags    []string
	Ref     Ref
	Rows    []Row // repeat by repeat, arm by arm; empty until it has an attempt
	Repeats int   // complete blocks

	fingerprint Fingerprint
	group       uint64   // a hash, to save memory; 0 for none
	label       labelKey // of the first answer
	shortAnswer bool     // its truth is text, and it has no rubric of its own
	summary     *Summary
}

// Describe takes over what the analysis uses of a task, as after correcting it.
func (t *Task) Describe(task tasks.Task) {
	t.Tags, t.fingerprint, t.group = task.Tags, FingerprintOf(task), groupKey(task)
	t.shortAnswer = len(task.Answer) > 0 && task.Grader != "call" && task.Rubric == ""
	if t.label = (labelKey{}); len(task.Answer) > 0 {
		t.label = labelKeyOf(task.Answer[0])
	}
}

// SameGroup reports whether the task was stored with the group that it has now.
func (t *Task) SameGroup(now tasks.Task) bool { return t.group == groupKey(now) }

// Fingerprint identifies the task's question and truth.
func (t *Task) Fingerprint() Fingerprint { return t.fingerprint }

// Blocks yields each repeat's number, from 1, and its rows, one for each arm.
func (t *Task) Blocks() iter.Seq2[int, []Row] {
	return func(yield func(int, []Row) bool) {
		arms := len(t.summary.Arms)
		for i := 0; i < len(t.Rows); i += arms {
			if !yield(i/arms+1, t.Rows[i:i+arms]) {
				return
			}
		}
	}
}

// counted is Blocks without the incomplete ones. A dropped arm's row in it may not count.
func (t *Task) counted() iter.Seq2[int, []Row] {
	return func(yield func(int, []Row) bool) {
		for repeat, block := range t.Blocks() {
			if BlockCounts(block) && !yield(repeat, block) {
				return
			}
		}
	}
}

// BlockCounts reports whether a block is analysed, in the arms that had not been dropped.
func BlockCounts(block []Row) bool {
	for i := range block {
		if block[i].Counted {
			return true
		}
	}
	return false
}

// rows yields the task's analysed attempts in an arm, with their repeats.
func (t *Task) rows(arm int) iter.Seq2[int, *Row] {
	return func(yield func(int, *Row) bool) {
		arms := len(t.summary.Arms)
		for i := arm; i < len(t.Rows); i += arms {
			if t.Rows[i].Counted && !yield(i/arms+1, &t.Rows[i]) {
				return
			}
		}
	}
}

// Attempts is the task's analysed attempts in an arm: Repeats, unless the arm was dropped.
func (t *Task) Attempts(arm int) (n int) {
	for range t.rows(arm) {
		n++
	}
	return n
}

// Correct is the task's passes in an arm, out of Attempts.
func (t *Task) Correct(arm int) (n int) {
	for _, row := range t.rows(arm) {
		n += countIf(row.Correct())
	}
	return n
}

// credit is what the task's attempts in an arm count for, each out of [stat.Full].
func (t *Task) credit(m Metric, arm int) (n int) {
	for _, row := range t.rows(arm) {
		n += m.credit(row)
	}
	return n
}

// MeanScore is nil when the task has no analysed attempt in the arm.
func (t *Task) MeanScore(arm int) *float64 {
	return ratio(float64(t.credit(Score, arm)), float64(stat.Full*t.Attempts(arm)))
}

// Input is the mean input tokens of an attempt in an arm, over all its turns,
// or nil when they are unknown.
func (t *Task) Input(arm int) *float64 {
	var total, n float64
	for _, row := range t.rows(arm) {
		if row.Input == UnknownTokens {
			return nil
		}
		total, n = total+float64(row.Input), n+float64(countIf(row.hasUsage()))
	}
	return ratio(total, n)
}

// InputChange is the share by which Input in c's arm differs from its baseline's.
func (t *Task) InputChange(c *Comparison) *float64 {
	return change(t.Input(c.BaselineIndex), t.Input(c.ArmIndex))
}

// Gain is what c's arm got more than its baseline, by the metric that decides and with [stat.Full]
// for a pass: above zero the arm helped, below zero it hurt.
func (t *Task) Gain(c *Comparison) (gain int) {
	for _, block := range t.Blocks() {
		if base, arm := &block[c.BaselineIndex], &block[c.ArmIndex]; base.Counted && arm.Counted {
			gain += t.summary.Run.Metric.credit(arm) - t.summary.Run.Metric.credit(base)
		}
	}
	return gain
}

// Extremes is the most that any arm gained on the task, and the most that any lost.
func (t *Task) Extremes() (gain, loss int) {
	for _, c := range t.summary.Comparisons {
		gain, loss = max(gain, t.Gain(c)), max(loss, -t.Gain(c))
	}
	return gain, loss
}

// MarshalJSONTo writes the task's entry in the JSON report. It is made only
// now, so that a large run does not hold them all at once.
func (t *Task) MarshalJSONTo(enc *jsontext.Encoder) error {
	entry := struct {
		ID      string              `json:"id"`
		Repeats int                 `json:"repeats"`
		Correct map[string]int      `json:"correct"`
		Dropped map[string]int      `json:"dropped_attempts,omitempty"`
		Score   map[string]*float64 `json:"mean_score,omitempty"`
		Tags    []string            `json:"tags,omitempty"`
		Helped  []string            `json:"helped,omitempty"`
		Hurt    []string            `json:"hurt,omitempty"`
		Proven  []string            `json:"proven,omitempty"`
		Input   map[string]*float64 `json:"mean_input_tokens,omitempty"`
	}{ID: t.ID, Repeats: t.Repeats, Tags: t.Tags, Correct: map[string]int{}, Dropped: map[string]int{}, Score: map[string]*float64{}, Input: map[string]*float64{}}
	for i, arm := range t.summary.Arms {
		entry.Correct[arm.Name] = t.Correct(i)
		if arm.Dropped != nil {
			entry.Dropped[arm.Name] = t.Attempts(i)
		}
		if t.summary.Run.Scored {
			entry.Score[arm.Name] = t.MeanScore(i)
		}
		if t.summary.Run.Tools {
			entry.Input[arm.Name] = t.Input(i)
		}
	}
	for _, c := range t.summary.Comparisons {
		switch gain := t.Gain(c); {
		case gain > 0:
			entry.Helped = append(entry.Helped, c.Arm)
		case gain < 0:
			entry.Hurt = append(entry.Hurt, c.Arm)
		}
		if c.Proven[t] {
			entry.Proven = append(entry.Proven, c.Arm)
		}
	}
	return json.MarshalEncode(enc, &entry)
}

// ratio is a/b, or nil when b is zero.
func ratio(a, b float64) *float64 {
	if b == 0 {
		return nil
	}
	return new(a / b)
}

// change is the share by which b differs from a, or nil when that is unknown.
func change(a, b *float64) *float64 {
	if a == nil || b == nil {
		return nil
	}
	return ratio(*b-*a, *a)
}
