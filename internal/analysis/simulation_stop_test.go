package analysis_test

import (
	"fmt"
	"hash/fnv"
	"math"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"

	"github.com/montanaflynn/stats"

	"worthit/internal/analysis"
)

// A stopCase is one scenario. The main ones stand under "Stopping early" in docs/reference/simulations.md.
type stopCase struct {
	name   string
	margin float64 // in points; 0 for none
	rule   string  // "within=5", or ""
	draw   func(r *rand.Rand, tasks int) suite

	tasks, trials int     // of the quick version, which leaves the case out if trials is 0
	saves         float64 // the least median share of the calls that is saved at that size
}

// dearerBaseline ends the name of a case whose first arm costs most. In the others each arm costs more than the last.
const dearerBaseline = ", the baseline dearer"

// stopRates are the results of many runs.
type stopRates struct {
	saved, excess []float64 // excess is a stopped estimate less the truth, in points

	// Each of these is a claim of the report's that was false.
	verdict, under, pick, drop, gate, interval rate
	named, passed                              rate
}

func (c stopCase) measure(t *testing.T, r *rand.Rand, tasks, trials int) (all stopRates) {
	const inFlight, tiny = 8, 1e-9
	for range trials {
		chances := c.draw(r, tasks)
		run := chances.play(r, 3).Ask(margin(c.margin))
		if strings.HasSuffix(c.name, dearerBaseline) {
			run.Each("a", costs(1))
		}
		run.StopEarly(t, r, inFlight, strings.Fields(c.rule)...)
		s := run.Summary(t, strings.Fields(c.rule)...)
		if !s.Complete || !s.Trusted {
			t.Fatalf("a run without a fault has the warnings %v", s.Warnings)
		}
		all.saved = append(all.saved, 1-float64(len(run.Attempts))/float64(3*tasks*len(chances)))
		var truth []float64
		for _, arm := range chances {
			truth = append(truth, mean(arm))
		}
		gain := func(c *analysis.Comparison) float64 { return truth[c.ArmIndex] - truth[c.BaselineIndex] }
		some := func(wrong func(*analysis.Comparison) bool) bool { return slices.ContainsFunc(s.Comparisons, wrong) }
		all.verdict.add(some(func(c *analysis.Comparison) bool {
			return c.Is(analysis.Better) && gain(c) < tiny || c.Is(analysis.Worse) && gain(c) > -tiny
		}))
		all.under.add(some(func(c *analysis.Comparison) bool { return c.GainUnder != nil && gain(c) > *c.GainUnder-tiny }))
		for _, c := range s.Comparisons {
			all.interval.add(gain(c) < c.Interval[0]-tiny || gain(c) > c.Interval[1]+tiny)
		}
		if first := s.Comparisons[0]; first.Stopped {
			all.excess = append(all.excess, 100*(*first.Difference-gain(first)))
		}
		for _, g := range s.Gates {
			within := gain(g.Comparison) > -g.Limit/100+tiny
			all.gate.add(g.Result == analysis.Pass && !within || g.Result == analysis.Fail && within)
			all.passed.add(g.Result == analysis.Pass)
		}
		if s.Pick != nil {
			behind := func(arm string) float64 { return slices.Max(truth) - truth[run.Settings.ArmIndex(arm)] }
			all.named.add(s.Pick.Arm != nil)
			all.pick.add(s.Pick.Arm != nil && behind(*s.Pick.Arm) > s.Pick.Margin-tiny)
			all.drop.add(slices.ContainsFunc(s.Arms, func(a *analysis.Arm) bool { return a.Dropped != nil && behind(a.Name) < s.Pick.Margin+tiny }))
		}
	}
	return all
}

func simulateStops(t *testing.T, cases []stopCase) {
	for _, c := range cases {
		t.Run(fmt.Sprint(c.name, " ", c.margin, c.rule), func(t *testing.T) {
			seed := fnv.New64()
			fmt.Fprint(seed, t.Name())
			sizes, trials := []int{c.tasks}, c.trials
			if *full {
				sizes, trials = []int{50, 200, 500}, 1000
				if len(c.draw(rand.New(rand.NewPCG(1, 1)), 1)) > 3 {
					sizes = sizes[:2]
				}
			}
			if trials == 0 {
				t.Skip("it needs many runs to tell, so only -full makes them")
			}
			for _, tasks := range sizes {
				got := c.measure(t, rand.New(rand.NewPCG(seed.Sum64(), uint64(tasks))), tasks, trials)
				saved, _ := stats.Median(got.saved)
				if slack := 0.25 / math.Sqrt(float64(trials)); tasks == c.tasks && saved < c.saves-slack {
					t.Errorf("at %d tasks a median of %.1f%% of the calls is saved, want %v%%", tasks, 100*saved, 100*c.saves)
				}
				line := fmt.Sprintf("%d tasks: saved %.1f, named %v, passed %v, estimate %+.1f in %d stops; false:",
					tasks, 100*saved, got.named, got.passed, mean(got.excess), len(got.excess))
				for i, wrong := range []rate{got.verdict, got.under, got.pick, got.drop, got.gate, got.interval} {
					if what := strings.Fields("verdict under pick drop gate interval")[i]; wrong.trials > 0 {
						// The quick version allows no standard errors: three of those would hide a doubled rate.
						if wrong.atMost(t, "false "+what, 0.05); !*full && wrong.share() > 0.05 {
							t.Errorf("false %s: %v%% of %v trials, want at most 5%%", what, wrong, wrong.trials)
						}
						line += fmt.Sprint(" ", what, " ", wrong)
					}
				}
				t.Log(line)
			}
		})
	}
}

// gaining is a baseline that is so many points behind its arm.
func gaining(points float64, draw func(*rand.Rand, int) []float64) func(*rand.Rand, int) suite {
	return func(r *rand.Rand, tasks int) suite {
		better := draw(r, tasks)
		if points < 0 {
			return suite{better, drop(better, -points/100)}
		}
		return suite{drop(better, points/100), better}
	}
}

// tossUps has tasks that are all a toss-up. Their noise brings the rate of false stops near its limit in a short run.
func tossUps(_ *rand.Rand, tasks int) []float64 { return slices.Repeat([]float64{0.6}, tasks) }

// behindTheLast has arms that are so many points behind the last, which costs most.
func behindTheLast(draw func(*rand.Rand, int) []float64, points ...float64) func(*rand.Rand, int) suite {
	return func(r *rand.Rand, tasks int) (s suite) {
		best := draw(r, tasks)
		for _, behind := range points {
			s = append(s, drop(best, behind/100))
		}
		return append(s, best)
	}
}

func TestSimulatedStopsOfRealModels(t *testing.T) {
	models := fittedModels(t)
	anyModel := func(r *rand.Rand, tasks int) []float64 {
		i := r.IntN(len(models))
		return models[i:i+1].sample(r, tasks)[0]
	}
	best := func(r *rand.Rand, tasks int) []float64 { return models[8:].sample(r, tasks)[0] }
	twoModels := func(r *rand.Rand, tasks int) suite {
		pair := r.Perm(len(models))
		s := suite{models[pair[0]], models[pair[1]]}.sample(r, tasks)
		lower := min(mean(s[0]), mean(s[1]))
		return suite{drop(s[0], mean(s[0])-lower), drop(s[1], mean(s[1])-lower)}
	}
	nine := func(r *rand.Rand, tasks int) suite {
		s := models.sample(r, tasks)
		r.Shuffle(len(s), func(i, j int) { s[i], s[j] = s[j], s[i] })
		return s
	}
	simulateStops(t, []stopCase{
		{"equal arms", 10, "", gaining(0, anyModel), 500, 50, 0.9},
		{"equal arms" + dearerBaseline, 10, "", gaining(0, anyModel), 500, 50, 0.9},
		{"a loss of the margin" + dearerBaseline, 10, "", gaining(-10, best), 50, 0, 0},
		{"equal arms", 5, "", gaining(0, anyModel), 200, 50, 0.3},
		{"two models with equal means", 10, "", twoModels, 200, 50, 0.5},
		{"a gain of the margin", 5, "", gaining(5, best), 50, 0, 0},
		{"a gain of the margin", 10, "", gaining(10, best), 50, 0, 0},
		{"a gain of 5 points", 0, "", gaining(5, best), 50, 0, 0},
		{"equal arms", 0, "within=5", gaining(0, anyModel), 50, 0, 0},
		{"a drop of 5 points", 0, "within=5", gaining(-5, best), 50, 0, 0},
		{"nine models", 5, "", nine, 200, 50, 0.5},
		{"nine equal arms", 5, "", behindTheLast(best, make([]float64, 8)...), 50, 0, 0},
		{"eight behind by the margin", 5, "", behindTheLast(best, slices.Repeat([]float64{5}, 8)...), 50, 0, 0},
		{"two behind by the margin", 5, "", behindTheLast(best, 5, 5), 50, 0, 0},
	})
}

func TestSimulatedStopsOfMadeUpArms(t *testing.T) {
	simulateStops(t, []stopCase{
		{"equal arms", 10, "", gaining(0, mixed), 200, 50, 0.7},
		{"a gain of the margin", 20, "", gaining(20, tossUps), 100, 1500, 0},
		{"a loss of the margin" + dearerBaseline, 20, "", gaining(-20, tossUps), 100, 500, 0},
		{"a drop of 10 points", 10, "within=10", gaining(-10, mixed), 50, 500, 0},
		{"two far behind", 10, "", behindTheLast(mixed, 40, 40, 10), 100, 50, 0.3},
	})
}
