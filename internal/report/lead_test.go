package report_test

import (
	"fmt"
	"math"
	"math/rand/v2"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"testing"

	"worthit/internal/analysis"
	"worthit/internal/report"
	"worthit/internal/testkit/fakerun"
	"worthit/runner"
	"worthit/tasks"
)

func opening(s *analysis.Summary) string {
	var text string
	for _, f := range report.Lead(s) {
		text += f.Headline + " " + f.Detail + " "
	}
	return flat(text)
}

func wantAll(t *testing.T, text string, wants ...string) {
	t.Helper()
	for _, want := range wants {
		if !strings.Contains(text, want) {
			t.Errorf("no %q in: %s", want, text)
		}
	}
}

// gain is a run in which b gets 90% correct and a 60%.
func gain() *fakerun.Run {
	return fakerun.Of(slices.Concat(times(12, "+++ +++"), times(6, "--- +++"), times(2, "--- ---"))...)
}

func TestArmsAreNamedByWhatDiffers(t *testing.T) {
	for want, change := range map[string]func(a, b *runner.Arm){
		"Thinking raised":                                                 func(a, b *runner.Arm) { a.Effort, b.Effort = "none", "high" },
		"Turning thinking off raised":                                     func(a, b *runner.Arm) { a.Effort, b.Effort = "high", "none" },
		"Compared with low effort, high effort raised":                    func(a, b *runner.Arm) { a.Effort, b.Effort = "low", "high" },
		"Compared with no thinking, the default effort raised":            func(a, _ *runner.Arm) { a.Effort = "none" },
		"Compared with low effort, a thinking budget of 2,048 raised":     func(a, b *runner.Arm) { a.Effort, b.Effort = "low", "2048" },
		"Compared with m, big raised":                                     func(_, b *runner.Arm) { b.Model, b.Provider = "big", "other" },
		"Compared with the a prompt, the b prompt raised":                 func(_, b *runner.Arm) { b.Template = tasks.Prompt{{Role: "user", Content: "?"}} },
		"The b notice raised":                                             func(_, b *runner.Arm) { b.Notice = runner.Notice{Mode: runner.Upfront, Text: "."} },
		"Compared with the a notice, using no budget notice raised":       func(a, _ *runner.Arm) { a.Notice = runner.Notice{Mode: runner.Upfront, Text: "."} },
		"Compared with the default temperature, temperature 0.2 raised":   func(_, b *runner.Arm) { b.Temperature = new(0.2) },
		"Compared with a, b (which differs in model and prompt) raised":   func(_, b *runner.Arm) { b.Model, b.System = "big", "Be brief." },
		"Compared with a, b (which differs in agent) raised":              func(a, b *runner.Arm) { a.Agent, b.Agent = "./old", "./new" },
		"Compared with a, b (which differs in environment) raised":        func(_, b *runner.Arm) { b.Env = []string{"FAST=1"} },
		"Compared with a, b (which differs in effort and other settings)": func(_, b *runner.Arm) { b.Effort, b.Stream = "high", true },
	} {
		run := gain()
		run.Settings.NoArmCheck = true
		change(&run.Settings.Arms[0].Arm, &run.Settings.Arms[1].Arm)
		for i, arm := range run.Settings.Arms {
			run.Each(arm.Name, func(a *runner.Attempt) { a.Thought = run.Settings.Arms[i].Effort != "none" })
		}
		got := report.Lead(run.Summary(t))[0].Headline
		if !strings.HasPrefix(got, want) || !strings.HasSuffix(got, " accuracy from 60% to 90%, which is unlikely to be luck.") {
			t.Errorf("got %q, want it to start with %q", got, want)
		}
	}
}

func TestTheOpeningSaysWhatToDo(t *testing.T) {
	costing := func(run *fakerun.Run, arm string, usd *float64) *fakerun.Run {
		return run.Each(arm, func(a *runner.Attempt) {
			if a.Requests[0].CostUSD = usd; usd == nil {
				a.Requests[0].PricedBy = ""
			}
		})
	}
	loss := func() *fakerun.Run { return fakerun.Of(slices.Concat(times(12, "+++ +++"), times(8, "+++ ---"))...) }
	tie := func() *fakerun.Run { return fakerun.Of(times(30, "++- +-+")...) }
	for want, run := range map[string]*fakerun.Run{
		"1.0 s longer, and 1,000 cost $20.00 instead of $10.00. Use b if a correct answer on these tasks is worth over about $0.033": gain(),
		"Use b, which also costs no more.":                                     costing(gain(), "b", new(0.01)),
		"Use b, which also costs less.":                                        costing(gain(), "b", new(0.001)),
		"one arm's cost is unknown. Use b, unless cost or speed":               costing(gain(), "b", nil),
		"Keep a, which also costs less.":                                       loss(),
		"Keep a if a correct answer on these tasks is worth over about $0.020": costing(loss(), "b", new(0.002)),
		"Keep a, which costs less, unless a gain that large would matter.":     tie(),
		"Use b, which costs less, if you can accept a loss that large.":        costing(tie(), "b", new(0.001)),
		"Keep a for now: nothing here shows that a switch is better.":          costing(tie(), "b", nil),
		"Use a: that is the cheapest shown to be within 50 points":             gain().Ask(analysis.Question{Margin: 0.5}),
		"1,000 a month cost $20.00 instead of $10.00. Use b: at $1.00 a correct answer, that gains an estimated $290 a month.": gain().
			Ask(analysis.Question{Volume: 1000, Value: 1}),
		"Keep a: at $0.0010 a correct answer, a switch loses an estimated $0.0097 per request.": gain().Ask(analysis.Question{Value: 0.001}),
		"Use b if you must choose now: at $0.040 a correct answer it looks to pay, but":         gain().Ask(analysis.Question{Value: 0.04}),
		"Read the misses before you decide":                                                     fakerun.Of(times(30, "-- --")...),
	} {
		wantAll(t, opening(run.Summary(t)), want)
	}
}

func TestAnUntrustedRunGivesNoAdvice(t *testing.T) {
	claim := regexp.MustCompile(`\b([Uu]se|Keep|Leave) |unlikely to be luck|likely on tasks|the pick|pays`)
	for _, results := range []string{"--- +++", "+++ ---", "+-+ ++-", "--- +++ +++", "+++ +++ +++"} {
		run := fakerun.Of(append(times(40, results), strings.NewReplacer("+", ".", "-", ".").Replace(results))...)
		text := flat(render(t, "text", of(t, run.Ask(analysis.Question{Margin: 0.2, Volume: 1000, Value: 1}))))
		if !strings.HasPrefix(text, "This run is not to be trusted: it is incomplete. Decide nothing") || claim.MatchString(text) {
			t.Errorf("%q in: %s", claim.FindString(text), text)
		}
	}
}

func TestOneArmIsCalledByItsModel(t *testing.T) {
	for arm, want := range map[[2]string]string{{"unset", ""}: "m got 50% correct", {"low", "low"}: "With low effort, m got 50%", {"mine", ""}: "Arm mine got 50%"} {
		run := fakerun.Of("+-").Name(arm[0])
		run.Settings.Arms[0].Effort = arm[1]
		if got := opening(run.Summary(t)); !strings.HasPrefix(got, want) {
			t.Errorf("got %q, want %q", got, want)
		}
	}
}

func TestWhatCouldHaveBeenMissedIsTheInterval(t *testing.T) {
	random, checked := rand.New(rand.NewPCG(1, 2)), 0
	sentence := regexp.MustCompile(`could have missed a gain of up to ([\d.]+) points? from b, or a loss of up to ([\d.]+) \(95% interval on these tasks\)`)
	for range 60 {
		results := make([]string, 10+random.IntN(60))
		for i := range results {
			results[i] = []string{"++ ++", "+- ++", "++ -+", "-- --", "+- -+"}[random.IntN(5)]
		}
		s := fakerun.Of(results...).Summary(t)
		if c := s.Comparisons[0]; c.Is(analysis.NoDifference) && !c.Borderline {
			found := sentence.FindStringSubmatch(opening(s))
			if found == nil {
				t.Fatal(opening(s))
			}
			up, _ := strconv.ParseFloat(found[1], 64)
			down, _ := strconv.ParseFloat(found[2], 64)
			if checked++; math.Abs(up-100*c.Interval[1]) > 0.051 || math.Abs(down+100*c.Interval[0]) > 0.051 {
				t.Errorf("%s, but the interval is %v", found[0], *c.Interval)
			}
		}
	}
	if checked < 40 {
		t.Errorf("only %d runs detected nothing", checked)
	}
}

func TestOnlyAGainOnManyTasksCarriesOver(t *testing.T) {
	wantAll(t, opening(gain().Summary(t)), "Some gain is likely on tasks like these")
	two := fakerun.Of(times(2, "------ ++++++")...)
	wantAll(t, opening(two.Summary(t)), "unlikely to be luck", "does not show that it carries over")
}

func TestSeveralRequestsAreAnAttempt(t *testing.T) {
	run := gain()
	wantAll(t, opening(run.Summary(t)), "A typical request")
	for i := range run.Settings.Arms {
		run.Settings.Arms[i].Tools = []runner.Tool{{Name: "read"}}
	}
	wantAll(t, opening(run.Summary(t)), "A typical attempt")
}

func TestOneRoundNeitherHelpsNorHurts(t *testing.T) {
	r := of(t, fakerun.Of("- +", "+ -", "+ +"))
	text := render(t, "text", r) + long(t, r) + render(t, "markdown", r)
	if wantAll(t, text, "b did better on 1: t1", "b did worse on 1: t2"); regexp.MustCompile(`(?i)helped|hurt`).MatchString(text) {
		t.Error(text)
	}
}

func TestOneWordForOneThing(t *testing.T) {
	// Flags, codes and ledger paths keep their spelling, and gates alone pass.
	allowed := regexp.MustCompile(`pass --|--repeats|repeats_identical|PASS|never passes|it passes|for \w+ passes|repeating`)
	other := regexp.MustCompile(`(?i)\b(pass(es|ed)?|repeats?|solve[sd]?|right)\b`)
	for _, e := range examples(t) {
		for _, text := range []string{render(t, "text", e.Report), long(t, e.Report), render(t, "markdown", e.Report), render(t, "junit", e.Report)} {
			if word := other.FindString(allowed.ReplaceAllString(flat(strings.ReplaceAll(text, `\`, "")), "")); word != "" {
				t.Errorf("%s says %q", e.name, word)
			}
		}
	}
}

// nineArms has three models at three efforts. The cheapest is undecided, and the dearest does best.
func nineArms(tasks int) *fakerun.Run {
	results := make([]string, tasks)
	for i := range results {
		words := []string{"+++", "-+-", "++-", "+++", "+++", "+++", "+++", "+++", "+++"}
		switch {
		case i%20 == 0:
			words[0] = "---"
		case i%50 == 1:
			words[3], words[4], words[5] = "++-", "+-+", "-++"
		}
		results[i] = strings.Join(words, " ")
	}
	var names []string
	run := fakerun.Of(results...)
	for i := range run.Settings.Arms {
		arm := &run.Settings.Arms[i]
		arm.Model, arm.Effort = []string{"gpt-5.4-nano", "gpt-5.4-mini", "gpt-5.4"}[i/3], []string{"low", "medium", "high"}[i%3]
		names = append(names, arm.Model+"/"+arm.Effort)
	}
	return run.Name(names...)
}

func TestNineArmsFitAScreen(t *testing.T) {
	for _, tasks := range []int{16, 200, 1000} {
		for _, q := range []analysis.Question{{}, {Volume: 2_000_000}, {Volume: 2_000_000, Value: 0.5}, {Volume: 2_000_000, Value: 50}} {
			run := nineArms(tasks).Ask(q)
			run.Settings.Simulated = true
			r := of(t, run)
			text := render(t, "text", r)
			if fits(t, text); strings.Count(text, "\n") > 55 {
				t.Errorf("%d lines for %d tasks and %+v:\n%s", strings.Count(text, "\n"), tasks, q, text)
			}
			_, table, _ := strings.Cut(text, "The choice, cheapest first\n")
			for i, line := range strings.Split(table, "\n")[1:10] {
				if arm := r.Summary.Arms[i].Name; strings.Fields(line)[0] != arm || (strings.HasSuffix(line, "the pick") || strings.HasSuffix(line, "overruled")) != (r.Summary.Pick.Arm != nil && *r.Summary.Pick.Arm == arm) {
					t.Errorf("row %d is not that of %s: %s", i, arm, line)
				}
			}
		}
	}
}

func TestThePickIsInEveryFormat(t *testing.T) {
	r := of(t, nineArms(200).Ask(analysis.Question{Volume: 2_000_000, Value: 0.5}))
	for _, format := range []string{"text", "markdown", "junit"} {
		wantAll(t, flat(strings.ReplaceAll(render(t, format, r), `\`, "")),
			"Of 3 models at 3 efforts, use gpt-5.4-mini at low effort: the cheapest shown to be within 5 points of the best on these tasks",
			"Cheaper, but still undecided: gpt-5.4-nano/low.", "$80,000", "your tasks resemble your traffic")
	}
	small := nineArms(16).Summary(t)
	wantAll(t, opening(small), "no arm is yet shown to be within 5 points", fmt.Sprintf("A fresh run of %d rounds", small.Pick.Plan.Repeats))
}

func TestTasksDoNotLengthenTheReport(t *testing.T) {
	for _, n := range []int{8, 100, 2000} {
		for _, results := range [][]string{{"+-- +++", "+++ ++-"}, {"++- +++", "+++ ++-"}} {
			run := fakerun.Of(times(n, results...)...)
			run.Settings.Simulated = true
			text := render(t, "text", of(t, run))
			if lines := strings.Count(text, "\n"); lines > 40 {
				t.Errorf("%d lines for %d tasks:\n%s", lines, 2*n, text)
			}
			wantAll(t, flat(text), "correct in each round", "non-submitters", "latency, median", "output tokens", "cost per round", "Fisher, by task", "Fisher, pooled",
				": t1 (", ": t2 (3→2)")
		}
	}
}

func TestMissesShowJSONOnceAndBreakBetweenItsValues(t *testing.T) {
	const reply = `{"vendor":"Northwind Stationery","date":"2025-03-14","currency":"EUR","total":1234.5,"paid":false,"reference":"INV-2025-000314"}`
	for _, wrapped := range []string{reply, "```json\n" + reply + "\n```"} {
		run := fakerun.Of("-").Each("", func(a *runner.Attempt) { a.Reply, a.Extracted = wrapped, reply })
		run.Tasks[0].Answer = []string{strings.ReplaceAll(reply, "314", "999")}
		r := of(t, run)
		r.Misses = true
		text := flat(render(t, "text", r))
		spaced := strings.NewReplacer(`":`, `": `, `,"`, `, "`).Replace(reply)
		if strings.Count(text, spaced) != 1 || strings.Count(text, "vendor") != 2 || !strings.Contains(text, strings.ReplaceAll(spaced, "314", "999")) {
			t.Error(text)
		}
	}
}
