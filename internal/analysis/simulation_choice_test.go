package analysis_test

import (
	"cmp"
	"encoding/csv"
	"fmt"
	"hash/fnv"
	"math"
	"math/rand/v2"
	"os"
	"slices"
	"strconv"
	"strings"
	"testing"

	"gonum.org/v1/gonum/stat/distuv"

	"worthit/internal/analysis"
	"worthit/internal/testkit/fakerun"
	"worthit/runner"
)

// simulateChoice prints the figures of one scenario; docs/reference/simulations.md has the main ones. The quick version
// has 200 tasks alone, since a smaller run seldom names an arm and so cannot name a wrong one.
func simulateChoice(t *testing.T, name string, cell func(t *testing.T, r *rand.Rand, tasks, trials int) []rate) {
	sizes, trials := []int{200}, 100
	if *full {
		sizes, trials = []int{16, 50, 200}, 2000
	}
	t.Run(name, func(t *testing.T) {
		seed, columns := fnv.New64(), [][]string{}
		fmt.Fprint(seed, t.Name())
		for _, tasks := range sizes {
			for i, share := range cell(t, rand.New(rand.NewPCG(seed.Sum64(), uint64(tasks))), tasks, trials) {
				if i == len(columns) {
					columns = append(columns, nil)
				}
				columns[i] = append(columns[i], share.String())
			}
		}
		for _, column := range columns {
			name += " | " + strings.Join(column, " / ")
		}
		if *full {
			fmt.Println("|", name, "|")
		}
	})
}

// publishedRows reads a table of public results, less its header.
func publishedRows(t *testing.T, name string) [][]string {
	text, err := os.ReadFile("../../../shared/published/" + name)
	if err != nil {
		t.Skip("no published results beside the repository")
	}
	rows, err := csv.NewReader(strings.NewReader(string(text))).ReadAll()
	if err != nil {
		t.Fatal(err)
	}
	return rows[1:]
}

// fittedModels gives nine real models a chance on each task, the weakest model first. A model's chances follow a
// beta distribution, fitted to the mean and variance of its passes, and a task's is drawn given its three attempts.
func fittedModels(t *testing.T) suite {
	rows, r := publishedRows(t, "task-passes.csv"), rand.New(rand.NewPCG(1, 2))
	models := make(suite, len(rows[0])-1)
	for m := range models {
		var passes, bothPass []float64
		for _, row := range rows {
			x := float64(row[m+1][0] - '0')
			passes, bothPass = append(passes, x), append(bothPass, x*(x-1)/6)
		}
		p := mean(passes) / 3
		weight := p*(1-p)/(mean(bothPass)-p*p) - 1
		for _, x := range passes {
			models[m] = append(models[m], distuv.Beta{Alpha: p*weight + x, Beta: (1-p)*weight + 3 - x, Src: r}.Rand())
		}
	}
	slices.SortFunc(models, func(a, b []float64) int { return cmp.Compare(mean(a), mean(b)) })
	return models
}

// sample draws so many of the suite's tasks, with replacement.
func (s suite) sample(r *rand.Rand, tasks int) suite {
	drawn := make(suite, len(s))
	for range tasks {
		task := r.IntN(len(s[0]))
		for arm := range s {
			drawn[arm] = append(drawn[arm], s[arm][task])
		}
	}
	return drawn
}

// justOutside puts cheaper arms 5.1 points behind the best, which is the hardest case for a margin of 5.
func justOutside(best []float64, cheaper int) suite {
	return append(slices.Repeat(suite{drop(best, 0.051)}, cheaper), best)
}

// pickRates gives the shares of runs that name an arm which is not within 5 points of the best, that name none, and
// in which the cheapest arm within 5 points by the observed means is such an arm. Each arm costs more than the last.
func pickRates(t *testing.T, trials int, draw func() (suite, *fakerun.Run)) []rate {
	var wrong, none, byMeans rate
	for range trials {
		chances, run := draw()
		s := run.Ask(margin(5)).Summary(t)
		var truth, seen []float64
		for i, arm := range s.Arms {
			truth, seen = append(truth, mean(chances[i])), append(seen, *cmp.Or(arm.MeanScore, arm.Accuracy))
		}
		bad := func(arm int) bool { return truth[arm] <= slices.Max(truth)-0.05 }
		wrong.add(s.Pick.Arm != nil && bad(run.Settings.ArmIndex(*s.Pick.Arm)))
		none.add(s.Pick.Arm == nil)
		byMeans.add(bad(slices.IndexFunc(seen, func(x float64) bool { return x > slices.Max(seen)-0.05+1e-9 })))
	}
	wrong.atMost(t, "wrong picks", 0.05)
	if none.share() == 1 && !*full {
		t.Error("no run named an arm")
	}
	return []rate{wrong, none, byMeans}
}

func simulatePicks(t *testing.T, name string, draw func(r *rand.Rand, tasks int) suite) {
	simulateChoice(t, name, func(t *testing.T, r *rand.Rand, tasks, trials int) []rate {
		return pickRates(t, trials, func() (suite, *fakerun.Run) { s := draw(r, tasks); return s, s.play(r, 3) })
	})
}

func TestSimulatedChoiceOfRealModels(t *testing.T) {
	models := fittedModels(t)
	simulatePicks(t, "Nine real models", models.sample)
	simulatePicks(t, "The top four 1 point apart", func(r *rand.Rand, tasks int) suite {
		s := models.sample(r, tasks)
		s[5], s[6], s[7] = drop(s[8], 0.03), drop(s[8], 0.02), drop(s[8], 0.01)
		return s
	})
	simulatePicks(t, "Eight 5.1 points behind the ninth", func(r *rand.Rand, tasks int) suite { return justOutside(models.sample(r, tasks)[8], 8) })
	simulatePicks(t, "One 5.1 points behind the other", func(r *rand.Rand, tasks int) suite { return justOutside(models.sample(r, tasks)[8], 1) })
}

func TestSimulatedChoiceOfMadeUpArms(t *testing.T) {
	simulatePicks(t, "Mixed suite, eight 5.1 points behind", func(r *rand.Rand, tasks int) suite { return justOutside(mixed(r, tasks), 8) })
	simulateChoice(t, "Mixed suite by score, two 5.1 points behind", func(t *testing.T, r *rand.Rand, tasks, trials int) []rate {
		return pickRates(t, trials, func() (suite, *fakerun.Run) {
			s := justOutside(mixed(r, tasks), 2)
			scores := make([][][]float64, len(s))
			for arm, chances := range s {
				for _, chance := range chances {
					marks := distuv.Binomial{N: 4, P: chance, Src: r} // a rubric of four points
					scores[arm] = append(scores[arm], []float64{marks.Rand() / 4, marks.Rand() / 4, marks.Rand() / 4})
				}
			}
			return s, fakerun.OfScores(scores...)
		})
	})
}

// Three equal arms on 30 tasks mostly give no pick. The run that is then advised should give one.
func TestSimulatedChoiceIsSettledAsAdvised(t *testing.T) {
	settle := func(t *testing.T, draw func(r *rand.Rand, tasks int) []float64) {
		var byRepeats, byTasks rate
		r, trials := rand.New(rand.NewPCG(7, 8)), 40.0
		if *full {
			trials = 1000
		}
		equal := func(tasks int) suite { return slices.Repeat(suite{draw(r, tasks)}, 3) }
		for byTasks.trials < trials {
			s := equal(30)
			if p := s.play(r, 3).Summary(t).Pick; p.Arm == nil {
				byRepeats.add(s.play(r, p.Plan.Repeats).Summary(t).Pick.Arm != nil)
				byTasks.add(equal(*p.TasksNeeded).play(r, 3).Summary(t).Pick.Arm != nil)
			}
		}
		byRepeats.atLeast(t, "named with more repeats", 0.8)
		byTasks.atLeast(t, "named with more tasks", 0.8)
		t.Logf("named with more repeats %v, with more tasks %v", byRepeats, byTasks)
	}
	t.Run("mixed suite", func(t *testing.T) { settle(t, mixed) })
	t.Run("real model", func(t *testing.T) {
		best := fittedModels(t)[8:]
		settle(t, func(r *rand.Rand, tasks int) []float64 { return best.sample(r, tasks)[0] })
	})
}

// A market is a population of tasks for two arms. Each task has some equally likely attempts in each arm.
type market [][2][]pricedAttempt

type pricedAttempt struct{ chance, usd float64 }

// thinkingMarket has the second arm cost about five times the first, and more on the tasks that the first fails.
func thinkingMarket(r *rand.Rand, a, b []float64) (m market) {
	for i := range a {
		size := 0.001 * math.Exp(0.7*r.NormFloat64())
		var task [2][]pricedAttempt
		for range 5 {
			task[0] = append(task[0], pricedAttempt{a[i], size * math.Exp(0.2*r.NormFloat64())})
			task[1] = append(task[1], pricedAttempt{b[i], size * (7 - 4*a[i]) * math.Exp(0.4*r.NormFloat64())})
		}
		m = append(m, task)
	}
	return m
}

// means are the true gain and extra cost of an attempt.
func (m market) means() (gain, extra float64) {
	for _, task := range m {
		for arm, attempts := range task {
			for _, a := range attempts {
				weight := float64(2*arm-1) / float64(len(m)*len(attempts))
				gain, extra = gain+weight*a.chance, extra+weight*a.usd
			}
		}
	}
	return gain, extra
}

// play draws a run of three repeats. With a groupSize over 1, the tasks come in groups of up to so many that are alike.
func (m market) play(r *rand.Rand, tasks, groupSize int) *fakerun.Run {
	run := many(tasks, "--- ---")
	var drawn market
	for group := 0; len(drawn) < tasks; group++ {
		task := m[r.IntN(len(m))]
		for range min(1+r.IntN(groupSize), tasks-len(drawn)) {
			run.Tasks[len(drawn)].Group, drawn = strconv.Itoa(group), append(drawn, task)
		}
	}
	return run.Each("", func(a *runner.Attempt) {
		attempts := drawn[a.Block%tasks][a.Arm[0]-'a']
		attempt := attempts[r.IntN(len(attempts))]
		if costs(attempt.usd)(a); r.Float64() < attempt.chance {
			a.Outcome = runner.Correct
		}
	})
}

// simulateDollars gives the net interval's coverage at the true break-even value, at a quarter of it and at four
// times it, and how often the arm is said to pay at the break-even.
func simulateDollars(t *testing.T, name string, m market, groupSize int) {
	gain, extra := m.means()
	simulateChoice(t, name, func(t *testing.T, r *rand.Rand, tasks, trials int) []rate {
		rates := make([]rate, 4)
		for range trials {
			run := m.play(r, tasks, groupSize).Collect(t)
			for i, times := range []float64{1, 0.25, 4} {
				value := times * extra / gain
				p := analysis.Summarise(run, analysis.Options{Question: analysis.Question{Value: value}}).Comparisons[0].Payoff
				if rates[i].add(within(*p.Net.Interval, value*gain-extra)); times == 1 {
					rates[3].add(*p.Verdict == analysis.Pays)
				}
			}
		}
		rates[0].atLeast(t, "coverage at the break-even", 0.94)
		rates[1].atLeast(t, "coverage at a quarter of it", 0.90)
		rates[2].atLeast(t, "coverage at four times it", 0.94)
		rates[3].atMost(t, "falsely pays", 0.025)
		return rates
	})
}

func TestSimulatedChoiceInDollars(t *testing.T) {
	r := rand.New(rand.NewPCG(9, 10))
	s := quarter.draw(r, 4000)
	madeUp := thinkingMarket(r, s[0], s[1])
	simulateDollars(t, "Mixed suite, made-up costs", madeUp, 1)
	simulateDollars(t, "The same in groups of 1 to 5", madeUp, 5)
}

func TestSimulatedChoiceInDollarsOfRealModels(t *testing.T) {
	models := fittedModels(t)
	simulateDollars(t, "Two real models, made-up costs", thinkingMarket(rand.New(rand.NewPCG(11, 12)), models[4], models[8]), 1)

	var sonnet market
	places := map[string]int{}
	for _, row := range publishedRows(t, "sonnet4-thinking.csv") { // task, arm, repeat, score, output tokens
		if _, ok := places[row[0]]; !ok {
			places[row[0]], sonnet = len(sonnet), append(sonnet, [2][]pricedAttempt{})
		}
		score, err := strconv.ParseFloat(row[3], 64)
		tokens, err2 := strconv.ParseFloat(row[4], 64)
		if err := cmp.Or(err, err2); err != nil {
			t.Fatal(err)
		}
		attempts := &sonnet[places[row[0]]][0]
		if row[1] != "off" {
			attempts = &sonnet[places[row[0]]][1]
		}
		*attempts = append(*attempts, pricedAttempt{math.Floor(score), tokens * 15e-6})
	}
	simulateDollars(t, "Claude Sonnet 4, thinking off and on", sonnet, 1)
}
