// Package analysis turns a run's records into one [Summary], which every report
// format renders. It does no I/O, and leaves all wording to the report.
//
// A [Run] collects the records, keeping a small row for each attempt and none
// of its text. [Summarise] and [Against] compute the rest. Non-submitters count
// as failures throughout, and only complete blocks are analysed.
package analysis

import (
	"errors"
	"fmt"
	"slices"
	"strings"

	"worthit/internal/ledger"
	"worthit/runner"
	"worthit/tasks"
)

// A Run collects the records of one ledger, or of the shards of one run.
type Run struct {
	Parts  []*Part
	Tasks  []*Task
	Spend  Spend    // of every request, analysed or not, and the pilot's
	Held   float64  // what the spend cap charged for requests without a price
	Billed []Billed // by arm
	Watch  Watch
	Import *Import // nil unless the results are from elsewhere

	Judge       Spend // the judge's part of Spend, which is in no arm's cost
	JudgeBilled Billed
	verdicts    int // that the judge gave for it

	concurrency int    // the highest of any resume or shard
	graderFault string // the grader's error on the latest ungraded attempt

	reused reused

	pilot  Spend
	byID   taskIndex
	tags   map[string][]string // each list of tags, once
	served map[string][]string // the names that the server gave each requested model

	spareTasks []Task
	spareRows  []Row
}

// A Part is one ledger of a run.
type Part struct {
	Path     string
	Settings *ledger.Settings // the latest; nil in a ledger cut before its first line ended
	Stop     *ledger.Stop     // since those settings; nil if the run was killed
	Finished bool             // at some time, so that its result has been seen

	// Regrading is set while a reply has been graded again and no settings have
	// followed. They name the grader once it has seen every reply.
	Regrading bool

	Tasks int

	listsRequests bool // in lines of their own
}

// A Ref says where the text of a task or an attempt is.
type Ref struct {
	Offset int64
	Size   int32
	Part   int32
}

// Span is the place within Run.Parts[r.Part].
func (r Ref) Span() ledger.Span { return ledger.Span{Offset: r.Offset, Size: r.Size} }

// Begin starts the records of another ledger.
func (r *Run) Begin(path string) { r.Parts = append(r.Parts, &Part{Path: path}) }

// Settings are those of the first ledger.
func (r *Run) Settings() *ledger.Settings { return r.Parts[0].Settings }

// Task finds a task by its id, or is nil.
func (r *Run) Task(id string) *Task {
	task, _ := r.byID.find(id)
	return task
}

// Add takes the next record of the ledger last begun.
func (r *Run) Add(record ledger.Record) error {
	part := r.Parts[len(r.Parts)-1]
	ref := Ref{record.Span.Offset, record.Span.Size, int32(len(r.Parts) - 1)}
	switch {
	case record.Settings != nil:
		return r.addSettings(part, record.Settings)
	case part.Settings == nil:
		return errors.New("this line comes before the settings")
	case record.Task != nil:
		return r.addTask(part, *record.Task, ref)
	case record.Request != nil && record.Request.By == ledger.ByJudge:
		r.AddJudging(record.Request)
		return nil
	case record.Request != nil:
		part.listsRequests = true
		return r.addRequest(record.Request)
	case record.Attempt != nil:
		return r.addAttempt(part, record.Attempt, ref)
	}
	part.Stop = record.Stop
	part.Finished = part.Finished || part.Stop.Reason == ledger.Done || part.Stop.Reason == ledger.Decided
	return nil
}

func (r *Run) addSettings(part *Part, s *ledger.Settings) error {
	if first := r.Settings(); first == nil {
		r.Billed = make([]Billed, len(s.Arms))
		r.tags, r.served = map[string][]string{}, map[string][]string{}
	} else if s.Digest != first.Digest || s.Tasks != first.Tasks || !slices.Equal(s.ArmNames(), first.ArmNames()) {
		return errors.New("these settings are of another experiment")
	}
	if old := part.Settings; old != nil && (s.Shard != old.Shard || s.Repeats < old.Repeats) {
		return errors.New("these settings are of another run\nhint: give ledgers as separate files, not joined into one")
	}
	part.Settings, part.Stop, part.Regrading = s, nil, false
	r.concurrency = max(r.concurrency, s.Concurrency)
	if s.Pilot != nil {
		r.AddPilot(s.Pilot)
	}
	return nil
}

// AddPilot counts a pilot's requests as spend.
func (r *Run) AddPilot(pilot *ledger.Pilot) {
	for _, q := range pilot.Requests {
		if q.By == ledger.ByJudge {
			r.AddJudging(&q)
			continue
		}
		r.pilot.Add(q.Request)
		r.charge(&q, &r.Billed[0]) // the pilot is the first arm with no ceiling
	}
}

// AddJudging counts a request of the judge's as spend. [Run.Add] does so for those in a ledger.
// Calls must not overlap, though they may run beside [Row.Grade].
func (r *Run) AddJudging(q *ledger.Request) {
	r.verdicts += countIf(q.Verdict != nil)
	if q.Reused {
		r.reused.judge.Add(q.Request)
		return
	}
	r.Judge.Add(q.Request)
	r.charge(q, &r.JudgeBilled)
}

func (r *Run) charge(q *ledger.Request, to *Billed) {
	r.Spend.Add(q.Request)
	r.Held += stillHeld(q)
	to.add(q)
}

func (r *Run) addTask(part *Part, t tasks.Task, ref Ref) error {
	if r.Task(t.ID) != nil {
		return fmt.Errorf("task %q is listed twice\nhint: give ledgers as separate files, not joined into one", t.ID)
	}
	if part.Settings.Shard.Position(part.Tasks) >= part.Settings.Tasks {
		return fmt.Errorf("task %q is one more than the settings announce", t.ID)
	}
	if key := strings.Join(t.Tags, "\x00"); slices.Equal(r.tags[key], t.Tags) {
		t.Tags = r.tags[key]
	} else {
		r.tags[key] = t.Tags
	}
	task := &takeFrom(&r.spareTasks, 1, part.Settings.Tasks-len(r.Tasks))[0]
	task.ID, task.Ref = t.ID, ref
	task.Rows = r.newRows(part)[:0] // set aside now, so that they lie in the order that they are read in
	task.Describe(t)
	part.Tasks++
	r.Tasks = append(r.Tasks, task)
	r.byID.add(task)
	return nil
}

func (r *Run) addRequest(q *ledger.Request) error {
	arm := r.Settings().ArmIndex(q.Arm)
	if arm < 0 {
		return fmt.Errorf("the run has no arm %q", q.Arm)
	}
	r.charge(q, &r.Billed[arm])
	return nil
}

func (r *Run) addAttempt(part *Part, a *runner.Attempt, ref Ref) error {
	arm := r.Settings().ArmIndex(a.Arm)
	if arm < 0 {
		return fmt.Errorf("the run has no arm %q", a.Arm)
	}
	task, arms := r.Task(a.Task), part.Settings.Arms
	if task == nil {
		return fmt.Errorf("the ledger has no task %q", a.Task)
	}
	if a.Repeat < 1 || a.Repeat > part.Settings.Repeats {
		return fmt.Errorf("the run has no repeat %d", a.Repeat)
	}
	if n := part.Settings.Repeats * len(arms); n > len(task.Rows) {
		if n > cap(task.Rows) { // a resume has added repeats
			task.Rows = append(r.newRows(part)[:0], task.Rows...)
		}
		task.Rows = task.Rows[:n]
	}
	row := &task.Rows[(a.Repeat-1)*len(arms)+arm]
	again := row.Graded() || row.Outcome() == runner.Ungraded // the same reply, with another verdict
	// Under a judge, every reply is first recorded as ungraded.
	part.Regrading = part.Regrading || row.Graded() || again && part.Settings.Judge == nil
	r.noteOrigin(task, (a.Repeat-1)*len(arms)+arm, a)
	if !part.listsRequests && !row.Ran() && a.Reused == nil { // the lines were cut out, which does not make the attempt free
		for _, q := range requestsOf(a) {
			r.Spend.Add(q)
		}
	}
	r.Spend.Unmetered += countIf(a.Bypassed && a.Reused == nil)
	lostBefore := row.lostMS
	*row = NewRow(a)
	row.Ref, row.lostMS = ref, max(row.lostMS, lostBefore)
	if a.Outcome == runner.Ungraded && a.Reason != "" {
		r.graderFault = a.Reason
	}
	if !again {
		r.Watch.Add(arms[arm].Effort, a)
	}
	for _, q := range a.Requests {
		names := r.served[arms[arm].Model]
		if q.Status == runner.Answered && q.AskedModel == "" && q.Model != "" && len(names) < 5 && !slices.Contains(names, q.Model) {
			r.served[arms[arm].Model] = append(names, q.Model)
		}
	}
	return nil
}

func (r *Run) newRows(part *Part) []Row {
	n := part.Settings.Repeats * len(part.Settings.Arms)
	return takeFrom(&r.spareRows, n, n*part.Settings.Tasks)
}

// takeFrom takes n values from spare, which it refills for up to expected more.
// The garbage collector handles a few large allocations faster than a million small ones.
func takeFrom[T any](spare *[]T, n, expected int) []T {
	if len(*spare) < n {
		*spare = make([]T, n*max(1, min(expected, 4096)/n))
	}
	taken := (*spare)[:n:n]
	*spare = (*spare)[n:]
	return taken
}

// Row is the last record of an attempt. Its Outcome is empty if there is none.
func (r *Run) Row(key runner.Key) Row {
	if task := r.Task(key.Task); task != nil {
		arm := r.Settings().ArmIndex(key.Arm)
		if i := (key.Repeat-1)*len(r.Settings().Arms) + arm; arm >= 0 && i < len(task.Rows) {
			return task.Rows[i]
		}
	}
	return Row{}
}

// inOrder puts the tasks of several shards back in the order of the task file.
func (r *Run) inOrder() {
	if len(r.Parts) == 1 {
		return
	}
	seen, placed := make([]int, len(r.Parts)), make([]*Task, r.Settings().Tasks)
	for _, t := range r.Tasks {
		part := t.Ref.Part
		placed[r.Parts[part].Settings.Shard.Position(seen[part])] = t
		seen[part]++
	}
	r.Tasks = slices.DeleteFunc(placed, func(t *Task) bool { return t == nil })
}
