package analysis_test

import (
	"math"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"

	"worthit/internal/analysis"
	"worthit/internal/testkit/fakerun"
	"worthit/runner"
)

// forRandomRuns calls check with seeded two-arm runs that have every outcome,
// gaps, tags, and uneven costs and times.
func forRandomRuns(t *testing.T, check func(*rand.Rand, *fakerun.Run)) {
	for seed := range uint64(200) {
		r := rand.New(rand.NewPCG(seed, 0))
		repeats, results := 1+r.IntN(4), make([]string, 1+r.IntN(20))
		alphabets := []string{"+++--", "+++++++++-", "++++----ncrlteu.", "-", "+"}
		a, b := alphabets[r.IntN(len(alphabets))], alphabets[r.IntN(len(alphabets))]
		for i := range results {
			for _, alphabet := range []string{a, b} {
				for range repeats {
					results[i] += string(alphabet[r.IntN(len(alphabet))])
				}
				results[i] += " "
			}
		}
		run := fakerun.Of(results...).Each("", func(a *runner.Attempt) {
			a.LatencyMS, a.Requests[0].CostUSD = float64(r.IntN(5000)), new(float64(r.IntN(1000))/1e5)
		})
		for i := range run.Tasks {
			run.Tasks[i].Tags = []string{"x", "y", "z"}[r.IntN(4):]
		}
		if check(r, run); t.Failed() {
			t.Fatalf("seed %d: %s", seed, strings.Join(results, "| "))
		}
	}
}

func TestRecordOrderDoesNotMatter(t *testing.T) {
	forRandomRuns(t, func(r *rand.Rand, run *fakerun.Run) {
		want := encode(t, run.Summary(t, everyRule...))
		r.Shuffle(len(run.Attempts), func(i, j int) { run.Attempts[i], run.Attempts[j] = run.Attempts[j], run.Attempts[i] })
		if got := encode(t, run.Summary(t, everyRule...)); got != want {
			t.Errorf("got  %s\nwant %s", got, want)
		}
	})
}

func TestSwappingArmsNegatesTheDifference(t *testing.T) {
	forRandomRuns(t, func(_ *rand.Rand, run *fakerun.Run) {
		c := run.Summary(t).Comparisons[0]
		slices.Reverse(run.Settings.Arms)
		swapped := run.Summary(t).Comparisons[0]
		if c.Difference == nil {
			return
		}
		for _, gap := range []float64{
			*c.Difference + *swapped.Difference, c.Interval[0] + swapped.Interval[1], *c.ExtraCost + *swapped.ExtraCost,
			c.Stratified - swapped.Stratified, c.Fisher - swapped.Fisher, c.SignFlip - swapped.SignFlip, *c.Detectable - *swapped.Detectable,
		} {
			if math.Abs(gap) > 1e-9 || c.Is(analysis.Better) != swapped.Is(analysis.Worse) {
				t.Errorf("%+v\nagainst %+v", c, swapped)
			}
		}
	})
}

func TestFiguresAddUp(t *testing.T) {
	forRandomRuns(t, func(_ *rand.Rand, run *fakerun.Run) {
		s := run.Summary(t)
		if s.Run.Blocks+s.Run.LeftOut != run.Settings.Tasks*run.Settings.Repeats {
			t.Errorf("%d blocks and %d left out", s.Run.Blocks, s.Run.LeftOut)
		}
		if s.Run.Blocks == 0 {
			return
		}
		for i, arm := range s.Arms {
			var outcomes, byTask, byRepeat int
			for _, n := range arm.Outcomes {
				outcomes += n
			}
			for _, task := range s.Tasks {
				byTask += task.Correct(i)
			}
			for _, n := range arm.ByRepeat {
				byRepeat += n
			}
			inside := arm.AccuracyInterval[0] <= *arm.Accuracy && *arm.Accuracy <= arm.AccuracyInterval[1]
			if outcomes != s.Run.Blocks || byTask != arm.Correct || byRepeat != arm.Correct || !inside {
				t.Errorf("%+v", arm)
			}
		}
		c := s.Comparisons[0]
		if math.Abs(*c.Difference-(*s.Arms[1].Accuracy-*s.Arms[0].Accuracy)) > 1e-9 || *c.Difference < c.Interval[0] || *c.Difference > c.Interval[1] {
			t.Errorf("a difference of %v in %v", *c.Difference, c.Interval)
		}
		if cost := *s.Arms[0].Cost + *s.Arms[1].Cost; cost > *s.SpentUSD+1e-9 || s.Complete && cost < *s.SpentUSD-1e-9 {
			t.Errorf("the arms cost %v, and %v was spent", cost, *s.SpentUSD)
		}
	})
}

func TestARunDoesNotDifferFromItself(t *testing.T) {
	forRandomRuns(t, func(_ *rand.Rand, run *fakerun.Run) {
		for _, c := range run.Against(t, run).Comparisons {
			if c.Difference != nil && (*c.Difference != 0 || c.Stratified != 1 || *c.ExtraCost != 0) {
				t.Errorf("%+v", c)
			}
		}
	})
}
