package analysis_test

import (
	"flag"
	"fmt"
	"hash/fnv"
	"math"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"

	"worthit/internal/analysis"
	"worthit/internal/ledger"
	"worthit/internal/testkit/fakerun"
	"worthit/runner"
)

var full = flag.Bool("full", false, "simulate at the size of docs/reference/simulations.md, and print its tables")

// A suite is each task's chance of a pass, arm by arm.
type suite [][]float64

// mixed has half its tasks always solved, a tenth never, and the rest anywhere
// from 10% to 90%.
func mixed(r *rand.Rand, tasks int) []float64 {
	chances := make([]float64, tasks)
	for i := range chances {
		switch x := r.Float64(); {
		case x < 0.5:
			chances[i] = 1
		case x >= 0.6:
			chances[i] = 0.1 + 0.8*r.Float64()
		}
	}
	return chances
}

func even(tasks int, chance float64) []float64 { return slices.Repeat([]float64{chance}, tasks) }

func mean(xs []float64) (m float64) {
	for _, x := range xs {
		m += x / float64(len(xs))
	}
	return m
}

// drop lowers the mean by delta, by taking the same share of every task's passes.
func drop(chances []float64, delta float64) []float64 {
	kept, lower := max(0, 1-delta/mean(chances)), make([]float64, len(chances))
	for i, chance := range chances {
		lower[i] = chance * kept
	}
	return lower
}

// A scenario draws a suite of so many tasks.
type scenario struct {
	name string
	draw func(r *rand.Rand, tasks int) suite
}

var (
	noEffect = scenario{"no effect, mixed suite", func(r *rand.Rand, n int) suite { a := mixed(r, n); return suite{a, a} }}
	coins    = scenario{"no effect, every task at 50%", func(_ *rand.Rand, n int) suite { return suite{even(n, 0.5), even(n, 0.5)} }}
	cancel   = scenario{"a quarter move ±60 points, and cancel", func(r *rand.Rand, n int) suite {
		a := mixed(r, n)
		b := slices.Clone(a)
		for i := 0; i+1 < n/4; i += 2 {
			a[i], b[i], a[i+1], b[i+1] = 0.2, 0.8, 0.8, 0.2
		}
		return suite{a, b}
	}}
	fourArms = scenario{"no effect, four arms at 50%", func(_ *rand.Rand, n int) suite { return slices.Repeat(suite{even(n, 0.5)}, 4) }}
	quarter  = scenario{"a quarter go from 50% to 100%", func(r *rand.Rand, n int) suite {
		a := mixed(r, n)
		b := slices.Clone(a)
		for i := range n / 4 {
			a[i], b[i] = 0.5, 1
		}
		return suite{a, b}
	}}
	tenDown = scenario{"a drop of 10 points", func(r *rand.Rand, n int) suite { a := mixed(r, n); return suite{a, drop(a, 0.1)} }}
	offTop  = scenario{"a drop of 5 points from 100%", func(_ *rand.Rand, n int) suite { return suite{even(n, 1), even(n, 0.95)} }}
)

// play draws the records of a run.
func (s suite) play(r *rand.Rand, repeats int) *fakerun.Run {
	results := make([]string, len(s[0]))
	for task := range results {
		var b strings.Builder
		for _, chances := range s {
			for range repeats {
				if r.Float64() < chances[task] {
					b.WriteByte('+')
				} else {
					b.WriteByte('-')
				}
			}
			b.WriteByte(' ')
		}
		results[task] = b.String()
	}
	return fakerun.Of(results...)
}

// stopEarly shuffles each round, and ends the run where the live test would.
func stopEarly(t *testing.T, r *rand.Rand, run *fakerun.Run) *fakerun.Run {
	run.Settings.StopEarly = true
	tasks, arms := run.Settings.Tasks, len(run.Settings.Arms)
	rounds := make([][]int, run.Settings.Repeats)
	for i := range rounds {
		rounds[i] = r.Perm(tasks)
	}
	schedule := make([]*runner.Attempt, len(run.Attempts))
	for _, a := range run.Attempts {
		a.Block = (a.Repeat-1)*tasks + rounds[a.Repeat-1][a.Block%tasks]
		schedule[a.Block*arms+int(a.Arm[0]-'a')] = a
	}
	sequence := run.Sequence(t)
	for i, a := range schedule {
		if sequence.Add(a.Task, i%arms, analysis.NewRow(a)) {
			run.Attempts, run.Stop = schedule[:i+1], &ledger.Stop{Reason: ledger.Decided, Blocks: sequence.Blocks}
			break
		}
	}
	return run
}

// A rate is the share of trials in which something happened.
type rate struct{ hits, trials float64 }

func (r *rate) add(hit bool) {
	r.trials++
	if hit {
		r.hits++
	}
}

func (r rate) share() float64 { return r.hits / r.trials }

func (r rate) String() string { return fmt.Sprintf("%.1f", 100*r.share()) }

// atMost and atLeast allow three standard errors of the simulation.
func (r rate) atMost(t *testing.T, what string, limit float64) {
	t.Helper()
	if !(r.share() <= limit+3*math.Sqrt(limit*(1-limit)/r.trials)) {
		t.Errorf("%s: %v%% of %v trials, want at most %v%%", what, r, r.trials, 100*limit)
	}
}

func (r rate) atLeast(t *testing.T, what string, limit float64) {
	t.Helper()
	if !(r.share() >= limit-3*math.Sqrt(limit*(1-limit)/r.trials)) {
		t.Errorf("%s: %v%% of %v trials, want at least %v%%", what, r, r.trials, 100*limit)
	}
}

// simulate makes a row of a table with a cell for each size of suite, each
// from a seed of its own. The quick version has the smallest suite alone.
func simulate(t *testing.T, name string, cell func(t *testing.T, r *rand.Rand, tasks, trials int) string) {
	sizes, trials := []int{16}, 200
	if *full {
		sizes, trials = []int{16, 50, 200}, 5000
	}
	t.Run(name, func(t *testing.T) {
		seed, row := fnv.New64(), "| "+name+" |"
		fmt.Fprint(seed, t.Name())
		for _, tasks := range sizes {
			row += " " + cell(t, rand.New(rand.NewPCG(seed.Sum64(), uint64(tasks))), tasks, trials) + " |"
		}
		if *full {
			fmt.Println(row)
		}
	})
}

func differs(c *analysis.Comparison) bool { return !c.Is(analysis.NoDifference) }

func TestSimulatedFalseVerdicts(t *testing.T) {
	for _, s := range []scenario{noEffect, coins, cancel, fourArms} {
		simulate(t, s.name, func(t *testing.T, r *rand.Rand, tasks, trials int) string {
			var fixed, stopping rate
			for range trials {
				run := s.draw(r, tasks).play(r, 3)
				fixed.add(slices.ContainsFunc(run.Summary(t).Comparisons, differs))
				stopping.add(slices.ContainsFunc(stopEarly(t, r, run).Summary(t).Comparisons, differs))
			}
			fixed.atMost(t, "false verdicts", 0.05)
			stopping.atMost(t, "false verdicts with early stopping", 0.05)
			return fmt.Sprint(fixed, " / ", stopping)
		})
	}
}

func TestSimulatedCoverage(t *testing.T) {
	for _, s := range []scenario{noEffect, coins, quarter, tenDown, offTop} {
		simulate(t, s.name, func(t *testing.T, r *rand.Rand, tasks, trials int) string {
			var fixed, stopping, accuracy rate
			holds := func(i [2]float64, truth float64) bool { return i[0] <= truth+1e-9 && truth-1e-9 <= i[1] }
			for range trials {
				suite := s.draw(r, tasks)
				run, truth := suite.play(r, 3), mean(suite[1])-mean(suite[0])
				summary := run.Summary(t)
				fixed.add(holds(*summary.Comparisons[0].Interval, truth))
				accuracy.add(holds(*summary.Arms[1].AccuracyInterval, mean(suite[1])))
				stopping.add(holds(*stopEarly(t, r, run).Summary(t).Comparisons[0].Interval, truth))
			}
			fixed.atLeast(t, "coverage of the difference", 0.95)
			stopping.atLeast(t, "coverage with early stopping", 0.95)
			accuracy.atLeast(t, "coverage of the accuracy", 0.95)
			return fmt.Sprint(fixed, " / ", stopping, " / ", accuracy)
		})
	}
}

func TestSimulatedPower(t *testing.T) {
	for _, s := range []scenario{quarter, tenDown, offTop} {
		simulate(t, s.name, func(t *testing.T, r *rand.Rand, tasks, trials int) string {
			var verdict, pooled, stopping rate
			saved := 0.0
			for range trials {
				run := s.draw(r, tasks).play(r, 3)
				c := run.Summary(t).Comparisons[0]
				verdict.add(differs(c))
				pooled.add(c.Fisher <= 0.05)
				stopped := stopEarly(t, r, run).Summary(t)
				stopping.add(differs(stopped.Comparisons[0]))
				if stopped.EarlyStop != nil {
					saved += stopped.EarlyStop.SavedShare / float64(trials)
				}
			}
			if verdict.hits < pooled.hits {
				t.Errorf("the verdict has a power of %v%%, and pooled Fisher %v%%", verdict, pooled)
			}
			return fmt.Sprintf("%v / %v / %v (%.0f)", verdict, pooled, stopping, 100*saved)
		})
	}
}

// baselines are the suites that advice is tried on.
var baselines = []scenario{
	{"mixed suite", func(r *rand.Rand, n int) suite { return suite{mixed(r, n)} }},
	{"every task at 50%", func(_ *rand.Rand, n int) suite { return suite{even(n, 0.5)} }},
	{"every task at 100%", func(_ *rand.Rand, n int) suite { return suite{even(n, 1)} }},
	{"mixed suite, three arms", func(r *rand.Rand, n int) suite { a := mixed(r, n); return suite{a, a} }},
}

// with adds an arm that is delta below the first.
func (s suite) with(delta float64) suite { return append(slices.Clone(s), drop(s[0], delta)) }

func last(s *analysis.Summary) *analysis.Comparison { return s.Comparisons[len(s.Comparisons)-1] }

// A run with no effect names the drop that it could have missed. A drop of just
// that size must then be caught four times in five.
func TestSimulatedDetectableDrop(t *testing.T) {
	for _, s := range baselines {
		simulate(t, s.name, func(t *testing.T, r *rand.Rand, tasks, trials int) string {
			var caught rate
			size := 0.0
			for range trials {
				suite := s.draw(r, tasks)
				delta := *last(suite.with(0).play(r, 3).Summary(t)).Detectable
				caught.add(last(suite.with(delta).play(r, 3).Summary(t)).Is(analysis.Worse))
				size += delta / float64(trials)
			}
			caught.atLeast(t, "power at the detectable drop", 0.8)
			return fmt.Sprintf("%v (%.0f)", caught, 100*size)
		})
	}
}

// A run that misses a real drop says how many repeats would detect it. A fresh
// run of that size must do so four times in five.
func TestSimulatedPlans(t *testing.T) {
	for _, s := range baselines {
		simulate(t, s.name, func(t *testing.T, r *rand.Rand, tasks, trials int) string {
			var cells []string
			for _, delta := range []float64{0.10, 0.05} {
				var caught rate
				for range trials / 5 {
					suite := s.draw(r, tasks).with(delta)
					next := last(suite.play(r, 3).Summary(t)).Next
					if next == nil {
						continue
					}
					if i := slices.IndexFunc(next.Plans, func(p analysis.Plan) bool { return p.Difference == delta }); i >= 0 {
						caught.add(last(suite.play(r, next.Plans[i].Repeats).Summary(t)).Is(analysis.Worse))
					}
				}
				if tasks > 16 && caught.trials < 100 {
					cells = append(cells, "-") // such a run is large enough already
					continue
				}
				caught.atLeast(t, fmt.Sprint("power of the plan for ", delta), 0.8)
				cells = append(cells, caught.String())
			}
			return strings.Join(cells, " / ")
		})
	}
}
