package analysis

import (
	"cmp"
	"fmt"
	"math"
	"slices"
	"strings"

	"worthit/internal/ledger"
	"worthit/internal/plain"
	"worthit/runner"
	"worthit/tasks"
)

// UnknownTokens stands for a count that an imported attempt lacks, where it has others.
const UnknownTokens = -1

// PricedByFile is the source of a cost that came with imported results.
const PricedByFile runner.PriceSource = "imported"

// FlatTable is in [Import.Tools] for results that name no tool.
const FlatTable = "table"

// An Import describes results that worthit did not make.
type Import struct {
	Tools []string `json:"tools"`

	Files     []string     `json:"-"`
	Notes     []ImportNote `json:"-"`
	Legend    []string     `json:"-"` // what the numbers in the arms' names stand for
	FullMarks bool         `json:"-"` // some attempts are correct or wrong by their score alone
	Greedy    bool         `json:"-"` // every arm is known to be at temperature 0
	Reused    bool         `json:"-"` // it is our own CSV, of a run that took attempts from another
	Held      bool         `json:"-"` // it is our own CSV, of a report for which [Summary.HoldsGates] was true

	Arms        []ImportedArm `json:"-"`
	Benchmarks  []string      `json:"-"` // whose names start the ids of tasks, before a slash
	BlankScores int           `json:"-"` // answers in a table that have a grade and no score

	digests []uint64 // of each task's content; 0 for none
}

// An ImportedArm is what the files say of an arm beyond its attempts.
type ImportedArm struct {
	Scorer  string // "" if they name none
	Lacking int    // attempts that its logs planned, and do not hold
}

// An ImportNote is what the reader of a file had to say of it.
type ImportNote struct {
	File, Text string
	Fatal      bool
}

// BeginImport starts a run of imported results, whose settings hold only the arms and the numbers of tasks and repeats.
func (r *Run) BeginImport(about *Import, settings *ledger.Settings) error {
	r.Begin(about.Files[0])
	r.Import = about
	return r.Add(ledger.Record{Settings: settings})
}

// AddImportedTask takes the next task. digest stands for its content, and is 0 if the file has none.
func (r *Run) AddImportedTask(t tasks.Task, ref Ref, digest uint64) error {
	if err := r.addTask(r.Parts[0], t, ref); err != nil {
		return err
	}
	task := r.Tasks[len(r.Tasks)-1]
	task.Rows, task.shortAnswer, r.Import.digests = task.Rows[:cap(task.Rows)], false, append(r.Import.digests, digest)
	if t.Question == "" { // so that it is not taken for the same question as the others
		task.fingerprint.question = hash("id", t.ID)
	}
	return nil
}

// AddImportedAttempt takes an attempt at a task, with one request, and NaN for a latency that is unknown.
// hasReplies says that its file holds replies, so that an empty one means something.
func (r *Run) AddImportedAttempt(t *Task, arm int, a *runner.Attempt, ref Ref, hasReplies bool) {
	row, q := &t.Rows[(a.Repeat-1)*len(r.Settings().Arms)+arm], &a.Requests[0]
	*row = NewRow(a)
	row.Ref, row.marks = ref, row.marks&^onlyReasoned // another tool may have graded more than the reply
	if !hasReplies || q.Usage != nil && q.Usage.Output == UnknownTokens {
		row.marks &^= blank
	}
	if u := q.Usage; u != nil {
		row.Input, row.Cached, row.Output, row.firstInput = int32(u.Input), int32(u.Cached), int32(u.Output), 0
	}
	r.Spend.Add(*q)
}

// Tokens are the attempt's counts, each nil when it is unknown.
func (r *Row) Tokens() (input, cached, output *int) {
	known := func(n int32) *int {
		if n == UnknownTokens || !r.Metered() {
			return nil
		}
		return new(int(n))
	}
	return known(r.Input), known(r.Cached), known(r.Output)
}

// Latency is in milliseconds, and nil for an imported attempt that has none.
func (r *Row) Latency() *float64 {
	if math.IsNaN(r.LatencyMS) {
		return nil
	}
	return &r.LatencyMS
}

// matchByID pairs tasks where either run is imported, and so may lack the questions. Tasks with
// one id are not paired if their digests or their truths are known and differ.
// A benchmark may have another name in each run, where the digests show that the tasks are the same.
func matchByID(run, earlier *Run) map[*Task]*Task {
	oneTool := run.Import != nil && earlier.Import != nil && slices.Equal(run.Import.Tools, earlier.Import.Tools) // each tool has its own digest
	digest := func(r *Run, t *Task) uint64 {
		if !oneTool {
			return 0
		}
		return r.Import.digests[t.Ref.Offset]
	}
	differ := func(a, b, unknown uint64) bool { return a != b && a != unknown && b != unknown }
	matches, noTruth := map[*Task]*Task{}, hash()
	for _, t := range run.Tasks {
		old := earlier.Task(t.ID)
		if old == nil && oneTool && len(run.Import.Benchmarks) == 1 && len(earlier.Import.Benchmarks) == 1 {
			old = earlier.Task(earlier.Import.Benchmarks[0] + strings.TrimPrefix(t.ID, run.Import.Benchmarks[0]))
		}
		if old != nil && !differ(digest(run, t), digest(earlier, old), 0) && !differ(t.fingerprint.truth, old.fingerprint.truth, noTruth) {
			matches[t] = old
		}
	}
	return matches
}

// begunBlocks counts the blocks with an attempt in some arm. A log does not say which others it planned.
func (r *Run) begunBlocks() (n int) {
	for _, t := range r.Tasks {
		for block := range slices.Chunk(t.Rows, len(r.Settings().Arms)) {
			n += countIf(Count(block, (*Row).Ran) > 0)
		}
	}
	return n
}

// checkImport is [Summary.check] for imported results, of whose settings and requests nothing is known.
func (s *Summary) checkImport(r *Run) {
	for _, note := range r.Import.Notes {
		if i := slices.IndexFunc(s.Warnings, func(w Warning) bool { return w.Code == "import_note" && w.Detail == note.Text && w.Fatal == note.Fatal }); i >= 0 {
			s.Warnings[i].Names = append(s.Warnings[i].Names, note.File) // it is said once for all such files
		} else {
			s.warn(Warning{Code: "import_note", Fatal: note.Fatal, Names: []string{note.File}, Detail: note.Text})
		}
	}
	s.withholdIfNoted()
	s.held = r.Import.Held
	if ungraded := s.CountAttempts(func(r *Row) bool { return r.Outcome() == runner.Ungraded }); ungraded > 0 {
		s.warn(Warning{Code: "ungraded", Count: ungraded})
	}
	s.checkUnpaired()
	s.checkFaults(r)
	s.checkCopies()
	s.checkImportedCosts()
	s.warn(Warning{Code: "imported"})
}

// withholdIfNoted takes away the verdicts if a reader has found that the grades cannot bear one.
func (s *Summary) withholdIfNoted() {
	if slices.ContainsFunc(s.Warnings, func(w Warning) bool { return w.Code == "import_note" && w.Fatal }) {
		for _, c := range s.Comparisons {
			c.withhold()
		}
	}
}

// checkUnpaired warns of attempts that some arm lacks, or has no grade for. Rounds that it never had are harmless.
// Other attempts may be missing because they failed, so many of them keep a gate from passing.
func (s *Summary) checkUnpaired() {
	rounds, shared := make([]int, len(s.Arms)), make([]bool, s.Run.Repeats)
	for round := range shared {
		shared[round] = true
		for arm := range rounds {
			has := slices.ContainsFunc(s.Tasks, func(t *Task) bool { return t.Rows[round*len(s.Arms)+arm].Ran() })
			rounds[arm], shared[round] = rounds[arm]+countIf(has), shared[round] && has
		}
	}
	w, absent, common := Warning{Code: "incomplete"}, make([]int, len(s.Arms)), 0
	for _, is := range shared {
		common += countIf(is)
	}
	if most := slices.Max(rounds); common < most {
		s.warn(Warning{Code: "incomplete", Cause: FewerRounds, Arm: s.Arms[slices.Index(rounds, most)], Count: common, Total: most})
	}
	for _, t := range s.Tasks {
		for repeat, block := range t.Blocks() {
			if !shared[repeat-1] || Count(block, (*Row).Ran) == 0 {
				continue
			}
			for arm := range block {
				absent[arm] += countIf(!block[arm].Ran())
			}
			if w.Total++; Count(block, (*Row).settled) < len(block) {
				if w.Count++; w.Arm == nil {
					w.Arm, w.Detail = s.Arms[slices.IndexFunc(block, func(r Row) bool { return !r.settled() })], t.ID
				}
			}
		}
	}
	unbegun := 0 // blocks that a log planned, beyond those that were just counted
	for i, arm := range s.Run.Imported.Arms {
		if n := arm.Lacking - absent[i]; n > unbegun {
			if unbegun = n; w.Detail == "" {
				w.Arm = s.Arms[i]
			}
		}
	}
	if w.Count, w.Total = w.Count+unbegun, w.Total+unbegun; w.Count > 0 {
		w.Fatal, s.unpaired = 2*w.Count > w.Total, tooMany(w.Count, w.Total)
		s.Complete, s.Run.LeftOut = false, max(s.Run.LeftOut, w.Count)
		s.warn(w)
	}
}

// checkFewerTasks warns of the baseline's tasks that imported results lack. A ledger says that it finished
// the tasks that it meant to ask, and these may lack them because they failed.
func (s *Summary) checkFewerTasks(m *merger) {
	if m.run.Import == nil {
		return
	}
	matched := make(map[*Task]bool, len(m.oldTasks))
	for _, old := range m.oldTasks {
		matched[old] = true
	}
	w := Warning{Code: "incomplete", Cause: FewerTasks, Total: len(m.earlier.Tasks)}
	for _, old := range m.earlier.Tasks {
		if !matched[old] && m.run.Task(old.ID) == nil {
			w.Count, w.Detail = w.Count+1, cmp.Or(w.Detail, old.ID)
		}
	}
	if w.Count > 0 {
		w.Fatal, s.unpaired = 2*w.Count > w.Total, s.unpaired || tooMany(w.Count, w.Total)
		s.warn(w)
	}
}

// checkScorers warns where an arm and its match in the baseline were graded by different scorers.
func (s *Summary) checkScorers(now, was *Import, matches []int) {
	for i, j := range matches {
		if now == nil || was == nil || j < 0 {
			continue
		}
		if a, b := now.Arms[i].Scorer, was.Arms[j].Scorer; a != b && a != "" && b != "" {
			s.warn(Warning{Code: "import_note", Names: was.Files, Detail: fmt.Sprintf(
				"its grades are by %q, and those of this run by %q, so the scorers may make the difference; --scorer chooses one for both", plain.Clip(b, 40), plain.Clip(a, 40))})
			return
		}
	}
}

// checkImportedCosts warns where some attempts have a cost and others have none, or where rates would give them one.
// Where the files say nothing of costs, the figures already say that they are unknown.
func (s *Summary) checkImportedCosts() {
	w, priced := Warning{Code: "no_price"}, 0
	for i, arm := range s.Arms {
		w.Count, w.Total, priced = w.Count+arm.spend.Unpriced+arm.spend.Unmetered, w.Total+arm.Attempts, priced+arm.spend.Priced
		model := s.settings.Arms[i].Model
		if model == "" {
			model = arm.Name
		}
		if arm.spend.Unpriced > 0 && arm.Input != nil && arm.Output != nil && !slices.Contains(w.Names, model) {
			w.Names = append(w.Names, model)
		}
	}
	if w.Count > 0 && (priced > 0 || w.Names != nil) {
		s.warn(w)
	}
}

// UnitLeaders maps each analysed task that shares its unit with others to the first task of that unit.
func (s *Summary) UnitLeaders() map[string]*Task {
	leaders := map[string]*Task{}
	for unit := range s.units() {
		for _, t := range unit {
			if len(unit) > 1 {
				leaders[t.ID] = unit[0]
			}
		}
	}
	return leaders
}
