package analysis

import (
	"encoding/binary"
	"hash/crc32"
	"slices"
	"time"

	"worthit/internal/ledger"
	"worthit/runner"
)

// reused is what a run has taken from earlier ones. It is kept beside the rows, so that other runs pay nothing for it.
type reused struct {
	origins map[*Task][]origin // row by row; zero for one that the run made itself
	copied  int                // attempts, even if they have been made again since
	oldest  time.Time
	judge   Spend
}

type origin struct{ run, attempt uint32 }

// Reused counts the attempts that earlier runs made.
type Reused struct {
	Attempts int
	AtLeast  bool // Summary.ReusedUSD is a lower bound
}

// noteOrigin takes in where the attempt that is about to fill a task's i-th row was made.
func (r *Run) noteOrigin(t *Task, i int, a *runner.Attempt) {
	if a.Reused == nil {
		if r.IsReused(t, i) {
			r.reused.origins[t][i] = origin{}
		}
		return
	}
	if r.reused.origins == nil {
		r.reused.origins, r.reused.oldest = map[*Task][]origin{}, a.Reused.Started
	}
	if a.Reused.Started.Before(r.reused.oldest) {
		r.reused.oldest = a.Reused.Started
	}
	origins := r.reused.origins[t]
	origins = append(origins, make([]origin, len(t.Rows)-len(origins))...)
	r.reused.copied += countIf(origins[i].run == 0)
	origins[i], r.reused.origins[t] = origin{a.Reused.Run, a.Reused.Attempt}, origins
	// Their prices and tiers say what the arm costs, but the cap is charged for none of them.
	billed := &r.Billed[i%len(r.Billed)]
	uncharged := billed.Uncharged
	for _, q := range a.Requests {
		billed.add(&ledger.Request{Request: q})
	}
	billed.Uncharged = uncharged
}

func (r *Run) originOf(t *Task, i int) origin {
	if origins := r.reused.origins[t]; i < len(origins) {
		return origins[i]
	}
	return origin{}
}

// IsReused reports whether an earlier run made the attempt in a task's i-th row.
func (r *Run) IsReused(t *Task, i int) bool { return r.originOf(t, i).run != 0 }

// Copied is how many attempts have been taken from earlier ledgers so far.
func (r *Run) Copied() int { return r.reused.copied }

// Began is when the first of the runs that made its attempts began.
func (r *Run) Began() time.Time {
	if r.reused.origins != nil && r.reused.oldest.Before(r.Settings().Started) {
		return r.reused.oldest
	}
	return r.Settings().Started
}

// OwnOrigin is the origin of an attempt that the run made itself, in a task's i-th row.
func (r *Run) OwnOrigin(t *Task, i int) runner.Origin {
	s := r.Parts[t.Ref.Part].Settings // none of what is hashed changes on a resume
	sum := func(text string, numbers ...int64) uint32 {
		data := []byte(text)
		for _, n := range numbers {
			data = binary.BigEndian.AppendUint64(data, uint64(n))
		}
		return crc32.ChecksumIEEE(data)
	}
	return runner.Origin{
		Started: s.Started, Run: sum(s.Digest+s.Arms[0].Name, s.Started.Unix(), int64(s.Seed), int64(len(s.Arms))) | 1, Attempt: sum(t.ID, int64(i)),
	}
}

// A Draw is equal for an attempt and its copies, in any ledgers.
type Draw struct {
	origin
	latencyMS float64 // tells apart two runs that began alike in one second
}

// Draw identifies the attempt in a task's i-th row.
func (r *Run) Draw(t *Task, i int) Draw {
	from := r.originOf(t, i)
	if from.run == 0 {
		own := r.OwnOrigin(t, i)
		from = origin{own.Run, own.Attempt}
	}
	return Draw{from, t.Rows[i].LatencyMS}
}

// noteReused sets apart what earlier runs paid.
func (s *Summary) noteReused(r *Run) {
	if r.reused.origins == nil {
		return
	}
	spend, attempts := r.reused.judge, 0
	for _, t := range r.Tasks {
		for i, from := range r.reused.origins[t] {
			if from.run != 0 {
				spend.addSpend(t.Rows[i].spend())
				attempts++
			}
		}
	}
	if attempts > 0 {
		s.Reused = &Reused{Attempts: attempts}
		s.ReusedUSD, s.Reused.AtLeast = spend.Total()
	}
}

// checkReused names the arms whose attempts were made in other runs than the baseline arm's. Added tasks leave
// each block within one run, and an added arm does not. A few errors that were made again do not count.
func (s *Summary) checkReused(r *Run) {
	if s.Reused == nil {
		return
	}
	w := Warning{Code: "reused", Count: s.Reused.Attempts, Total: s.CountAttempts((*Row).Ran), Detail: r.reused.oldest.Format(time.DateOnly)}
	arms, base := len(s.Arms), 0
	if len(s.Comparisons) > 0 {
		base = s.Comparisons[0].BaselineIndex
	}
	blocks, apart := make([]int, arms), make([]int, arms)
	for _, t := range r.Tasks {
		for i := range t.Rows {
			if arm := i % arms; t.Rows[i].Ran() && t.Rows[i-arm+base].Ran() {
				blocks[arm]++
				apart[arm] += countIf(r.originOf(t, i).run != r.originOf(t, i-arm+base).run)
			}
		}
	}
	for i, arm := range s.Arms {
		if tooMany(apart[i], blocks[i]) {
			w.Names = append(w.Names, arm.Short)
		}
	}
	if arms > 1 {
		w.Other = s.Arms[base]
	}
	s.warn(w)
	if s.armsLeftOut > 0 && arms > 1 {
		s.warn(Warning{Code: "reused", Cause: ArmsLeftOut, Count: s.armsLeftOut})
	}
	if s.tasksLeftOut > 0 {
		s.warn(Warning{Code: "reused", Cause: TasksLeftOut, Count: s.tasksLeftOut})
	}
}

func (r *Run) holdsCopies() bool {
	return r.reused.origins != nil || r.Import != nil && r.Import.Reused
}

// checkShared finds the arms that are compared with copies of their own attempts in the baseline. Such a pair
// agrees whatever has changed, so a gate on it may fail and cannot pass, and it cannot show that there is no difference.
func (s *Summary) checkShared(m *merger) {
	if !m.run.holdsCopies() && !m.earlier.holdsCopies() {
		return
	}
	arms, oldArms := len(m.matches), len(m.earlier.Settings().Arms)
	shared, compared := make([]int, arms), make([]int, arms)
	drawOf := (*Run).Draw
	imported := m.run.Import != nil || m.earlier.Import != nil
	if imported { // our own CSV names no origin, and has each latency to the microsecond
		drawOf = func(_ *Run, t *Task, i int) Draw { return Draw{latencyMS: t.Rows[i].LatencyMS} }
	}
	draws := map[Draw]bool{} // of the earlier task, since a copy may stand in another round or arm
	for t, old := range m.oldTasks {
		clear(draws)
		for i := range old.Rows {
			draws[drawOf(m.earlier, old, i)] = old.Rows[i].Counted
		}
		for i := range t.Rows {
			if arm, at := i%arms, i/arms*oldArms+m.matches[i%arms]; m.matches[arm] >= 0 && at < len(old.Rows) && t.Rows[i].Counted && old.Rows[at].Counted {
				compared[arm]++
				shared[arm] += countIf(draws[drawOf(m.run, t, i)] && (!imported || t.Rows[i].LatencyMS > 0))
			}
		}
	}
	for i, arm := range m.run.Settings().Arms {
		if shared[i] == 0 || imported && !tooMany(shared[i], compared[i]) { // a few latencies may be equal by chance
			continue
		}
		s.holdShared(slices.IndexFunc(s.Arms, func(a *Arm) bool { return a.Name == arm.Name }), shared[i], compared[i])
	}
}

// checkSharedArms is [Summary.checkShared] for our own CSV files of two runs, which are the arms of one report.
func (s *Summary) checkSharedArms(r *Run) {
	if r.Import == nil || !r.Import.Reused {
		return
	}
	for _, c := range s.Comparisons {
		shared, compared, latencies := 0, 0, map[float64]bool{}
		for _, t := range s.Analysed {
			clear(latencies)
			for _, row := range t.rows(c.BaselineIndex) {
				latencies[row.LatencyMS] = row.LatencyMS > 0
			}
			for _, row := range t.rows(c.ArmIndex) {
				shared, compared = shared+countIf(latencies[row.LatencyMS]), compared+1
			}
		}
		if tooMany(shared, compared) {
			s.holdShared(c.ArmIndex, shared, compared)
		}
	}
}

// holdShared warns that an arm shares attempts with its baseline, and takes back what rested on their agreeing.
func (s *Summary) holdShared(arm, shared, compared int) {
	s.warn(Warning{Code: "reused", Cause: SharedAttempts, Arm: s.Arms[arm], Count: shared, Total: compared})
	for j := range s.Gates {
		if g := &s.Gates[j]; g.Comparison != nil && g.Comparison.ArmIndex == arm && (g.Result == Pass || g.Kind == "better" && g.Comparison.Is(NoDifference)) {
			g.Result, g.Cause = Inconclusive, SharedAttempts
		}
	}
	for _, c := range s.Comparisons {
		if c.ArmIndex == arm && c.Is(NoDifference) {
			c.withhold()
		}
	}
}
