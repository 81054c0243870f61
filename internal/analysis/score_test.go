package analysis_test

import (
	"encoding/json"
	"fmt"
	"math"
	"os"
	"slices"
	"strings"
	"sync"
	"testing"
	"unsafe"

	"worthit/internal/analysis"
	"worthit/internal/ledger"
	"worthit/internal/testkit/fakerun"
	"worthit/runner"
	"worthit/tasks"
)

// each is n tasks with these scores.
func each(n int, scores ...float64) [][]float64 { return slices.Repeat([][]float64{scores}, n) }

// raised has no pass in either arm, and b scores 40 points more.
func raised() *fakerun.Run {
	return fakerun.OfScores(each(20, 0.3, 0.4, 0.5), each(20, 0.7, 0.8, 0.9))
}

func TestScoreVerdictsMatchTheVectors(t *testing.T) {
	var cases []struct {
		Name, Verdict string
		A, B          [][]float64
		P             float64
		Interval      [2]float64
	}
	text, err := os.ReadFile("stat/testdata/scores.json")
	if err != nil || json.Unmarshal(text, &cases) != nil || len(cases) == 0 {
		t.Fatal("no vectors: ", err)
	}
	for _, c := range cases {
		t.Run(c.Name, func(t *testing.T) {
			expect(t, fakerun.OfScores(c.A, c.B).Summary(t), fmt.Sprintf(`
				comparisons.0.score.p %v
				comparisons.0.score.interval [%v,%v]
				comparisons.0.score.verdict %[4]q
				comparisons.0.verdict %[4]q`, c.P, c.Interval[0], c.Interval[1], strings.Replace(c.Verdict, "none", "no_difference_detected", 1)))
		})
	}
}

func TestWhatAnAttemptScores(t *testing.T) {
	run := fakerun.Of("+-+-nc ++----")
	for i, score := range map[int]float64{0: 0.904, 1: 0.25, 4: 0.9} {
		run.Attempts[i].Score = &score
	}
	expect(t, run.Summary(t), fmt.Sprintf("arms.#.mean_score [%v,%v]", (0.904+0.25+1)/6, 2.0/6))
	expect(t, fakerun.Of("+- ++").Summary(t), `
		arms.#.mean_score [null,null]
		comparisons.0.score null`)
}

func TestAJudgeThatPassesWhatItScoresLow(t *testing.T) {
	for score, want := range map[float64]string{0.1: `["judge_contradicts"]`, 0.5: "[]"} {
		run := fakerun.Of("++ ++", "+- -+").Judged("j").Each("a", func(a *runner.Attempt) { a.Score = &score })
		expect(t, run.Summary(t), "warnings.#.code "+want)
	}
}

func TestOneBadScoreSpoilsThemAll(t *testing.T) {
	spoilt := func() *fakerun.Run {
		run := raised()
		run.Attempts[0].Score, run.Attempts[0].BadScore = nil, true
		return run
	}
	expect(t, spoilt().By(analysis.Accuracy).Summary(t, "not-worse", "b:score=0.1"), `
		trusted true
		warnings.#.code ["bad_scores"]
		arms.#.mean_score [null,null]
		comparisons.0.score null
		gates.#.result ["pass","fail"]`)
	for _, s := range []*analysis.Summary{
		spoilt().Summary(t, "not-worse"), spoilt().Against(t, raised(), "not-worse"), raised().Against(t, spoilt(), "not-worse"),
	} {
		expect(t, s, `
			trusted false
			warnings.#(fatal==true)#.code ["bad_scores"]
			arms.0.mean_score null
			comparisons.0.score null
			gates.0.result "fail"`)
	}

	run := spoilt().Collect(t)
	run.Tasks[0].Rows[0].Grade(raised().Attempts[0])
	expect(t, analysis.Summarise(run, analysis.Options{Metric: analysis.Score}), `
		warnings []
		comparisons.0.verdict "better"`)
}

func TestTheMetricDecides(t *testing.T) {
	rules := []string{"better", "not-worse", "within=5", "b:score=0.8", "b:score=0.81", "b:accuracy=1"}
	expect(t, raised().Summary(t, rules...), `
		run.metric "score"
		comparisons.0.verdict "better"
		comparisons.0.likely_on_similar_tasks true
		comparisons.0.accuracy_verdict "no_difference_detected"
		comparisons.0.difference 0
		comparisons.0.next null
		tasks.0.helped ["b"]
		gates.#.result ["pass","pass","pass","pass","fail","fail"]
		gates.#.value [40,40,40,0.8,0.8,0]`)
	expect(t, raised().By(analysis.Accuracy).Summary(t, rules...), `
		run.metric "accuracy"
		comparisons.0.verdict "no_difference_detected"
		comparisons.0.score.verdict "better"
		gates.#.result ["fail","pass","inconclusive","pass","fail","fail"]`)
	expect(t, many(9, "- +").By(analysis.Score).Summary(t, "better"), `
		run.metric "accuracy"
		warnings.#.code ["no_scores"]
		gates.0.result "pass"`)
	expect(t, fakerun.OfScores(each(20, 0.3, 0.4, 0.5)).Against(t, fakerun.OfScores(each(20, 0.7, 0.8, 0.9)), "not-worse", "within=5"), `
		comparisons.0.verdict "worse"
		comparisons.0.score.difference -0.4
		gates.#.result ["fail","fail"]`)
}

func TestParseMetric(t *testing.T) {
	for text, want := range map[string]analysis.Metric{"": analysis.Accuracy, "accuracy": analysis.Accuracy, "score": analysis.Score} {
		if got, err := analysis.ParseMetric(text); got != want || err != nil {
			t.Errorf("%q: %v, %v", text, got, err)
		}
	}
	if _, err := analysis.ParseMetric("f1"); err == nil || !strings.Contains(err.Error(), "hint: ") {
		t.Error(err)
	}
}

func TestScoreVerdictsAreGuarded(t *testing.T) {
	t.Run("by the other comparisons", func(t *testing.T) {
		a, b := each(20, 0.4), each(20, 0.6) // the interval reaches 16.8 points for one comparison, and 21.3 for three
		expect(t, fakerun.OfScores(a, b).Summary(t), `comparisons.0.verdict "better"`)
		expect(t, fakerun.OfScores(a, b, a, a).Summary(t), fmt.Sprintf(`
			comparisons.0.verdict "no_difference_detected"
			comparisons.0.borderline true
			comparisons.0.score.adjusted_p %v`, 3/math.Pow(2, 19)))
	})
	t.Run("against errors", func(t *testing.T) {
		run := fakerun.OfScores(each(200, 0.9, 0.9), each(200, 0.9, 0.9)).Each("b", func(a *runner.Attempt) {
			if a.Block < 16 {
				a.Outcome, a.Score = runner.Error, nil
			}
		})
		expect(t, run.Summary(t), `
			comparisons.0.verdict "worse"
			warnings.#.code ["rests_on_errors"]`)
		expect(t, run.By(analysis.Accuracy).Summary(t), `
			trusted true
			comparisons.0.score.verdict null`)
	})
	t.Run("against second draws", func(t *testing.T) {
		hard, easy := each(20, 0.1, 0.1), each(20, 0.9, 0.9)
		run := fakerun.OfScores(slices.Concat(hard, easy), slices.Concat(easy, easy)).Each("b", func(a *runner.Attempt) {
			if a.Block%40 < 20 {
				a.Requests = append(a.Requests, runner.Request{Turn: 1, Status: runner.Lost, LatencyMS: 5000, CostUSD: new(0.0)})
			}
		})
		expect(t, run.Summary(t), `
			warnings.0.code "replies_lost"
			trusted false`)
	})
	t.Run("against copies", func(t *testing.T) {
		run := fakerun.OfScores(each(4, 0.2, 0.2, 0.2), each(4, 0.8, 0.8, 0.8))
		expect(t, run.Summary(t), `comparisons.0.verdict "better"`)
		expect(t, run.Each("", func(a *runner.Attempt) { a.Reply = "the same" }).Summary(t), `
			run.first_repeat_only true
			comparisons.0.score.p 0.125
			comparisons.0.verdict "no_difference_detected"`)
	})
	t.Run("by groups", func(t *testing.T) {
		run := raised()
		for i := range run.Tasks {
			run.Tasks[i].Group = fmt.Sprint(i % 4)
		}
		expect(t, run.Summary(t), `
			comparisons.0.verdict "better"
			comparisons.0.score.sign_flip_p 0.125
			comparisons.0.likely_on_similar_tasks false`)
	})
	t.Run("against an early stop", func(t *testing.T) {
		run := raised()
		run.Settings.StopEarly, run.Stop = true, &ledger.Stop{Reason: ledger.Decided, Blocks: 40}
		expect(t, run.Summary(t, "better", "not-worse", "within=5"), `
			comparisons.0.verdict null
			comparisons.0.score.[p,interval,verdict] [null,null,null]
			gates.#.result ["inconclusive","inconclusive","inconclusive"]`)
	})
	t.Run("against an ignored switch", func(t *testing.T) {
		run := raised().Each("", func(a *runner.Attempt) { a.Thought = true })
		run.Settings.Arms[0].Effort = "none"
		expect(t, run.Summary(t), `comparisons.0.[verdict,accuracy_verdict,score.verdict] [null,null,null]`)
	})
	t.Run("against a missing shard", func(t *testing.T) {
		run := raised()
		run.Settings.Tasks, run.Settings.Shard = 40, ledger.Shard{Index: 1, Count: 2}
		expect(t, run.Summary(t, "better"), `gates.0.result "fail"`)
	})
}

func TestFields(t *testing.T) {
	run := fakerun.Of("+n ++", "-. ++").Fields(strings.Split("abcdefghi", "")...) // more than a byte of them
	run.Attempts[0].Fields = map[string]bool{"a": true, "extra": false}
	run.Attempts[4].Fields["i"] = false
	expect(t, run.Summary(t), `
		arms.0.fields.[a,b,c,i,extra] [0.6666667,0,0.5,0,0]
		arms.1.fields.[a,i,extra] [1,1]`)
}

func TestConfusion(t *testing.T) {
	run := fakerun.Of("+-n", "+--", "---", "+++", "--+").Label("card_arrival", "(other)", "Refund", "refund")
	run.Tasks[3].Answer = []string{"no label", "refund"}
	run.Tasks[4].Answer = []string{"Card arrival"}
	run.Attempts[4].Label, run.Attempts[5].Label = "", "(other)" // wrong, though it gave the truth
	expect(t, run.Summary(t), `arms.0.confusion `+
		`{"(other)":{"((other))":2,"(other)":1},"Refund":{"refund":3},"card_arrival":{"(no answer)":1,"(other)":3,"card_arrival":2}}`)
}

func TestNewFiguresFollowRegrading(t *testing.T) {
	fake := many(50, "- -").Label("x", "y").Fields("f", "g")
	run := fake.Collect(t)
	var graders sync.WaitGroup
	for _, task := range run.Tasks {
		task.Describe(tasks.Task{Question: task.ID, Answer: []string{"y"}})
		graders.Go(func() { task.Rows[0].Grade(&runner.Attempt{Outcome: runner.Correct}) })
		graders.Go(func() {
			task.Rows[1].Grade(&runner.Attempt{Outcome: runner.Wrong, Score: new(0.2), Label: "x", Fields: map[string]bool{"h": true}})
		})
	}
	graders.Wait()
	expect(t, analysis.Summarise(run, analysis.Options{}), `
		arms.#.mean_score [1,0.2]
		arms.#.fields [{"h":1}]
		arms.#.confusion [{"y":{"y":50}},{"y":{"x":50}}]`)
}

func TestAReplyOfToolCallsIsAReply(t *testing.T) {
	run := many(10, "--- +++").Each("", func(a *runner.Attempt) {
		a.Rounds = []runner.ToolRound{{Calls: []runner.ToolCall{{Name: "f", Arguments: a.Reply}}}}
		if a.Reply = ""; a.Arm == "b" {
			a.Reasoning = "I will call f."
		} else {
			a.Requests[0].Usage.Output = 0
		}
	})
	expect(t, run.Summary(t), `
		comparisons.0.verdict "better"
		warnings []`)
}

func TestThinkingIsMeasuredAgainstTheSamePrompt(t *testing.T) {
	// The long prompt's replies are three times the short one's, and thinking doubles either.
	run := many(5, "+ + + +").Each("", func(a *runner.Attempt) {
		a.Requests[0].Usage.Output = map[string]int{"a": 30, "b": 60, "c": 10, "d": 20}[a.Arm]
	})
	for i := range run.Settings.Arms {
		arm := &run.Settings.Arms[i]
		arm.Effort, arm.Template = []string{"none", "high"}[i%2], tasks.Prompt{{Role: "user", Content: []string{"long", "short"}[i/2]}}
	}
	expect(t, run.Summary(t), `warnings []`)
	run.Each("d", func(a *runner.Attempt) { a.Requests[0].Usage.Output = 10 })
	if message := firstMessage(run.Summary(t)); !strings.Contains(message, "arm d has thinking on") || !strings.Contains(message, "more than c ") {
		t.Error(message)
	}
}

func TestARowStaysSmall(t *testing.T) {
	if size := unsafe.Sizeof(analysis.Row{}); size > 120 {
		t.Errorf("a row has %d bytes, and a run may have millions", size)
	}
}

func BenchmarkScoresOfAMillionAttempts(b *testing.B) {
	const size = 1_000_000 / 6
	run := fakerun.OfScores(each(size, 0.31, 0.4, 0.5), each(size, 0.7, 0.8, 0.9)).Collect(b)
	for b.Loop() {
		analysis.Summarise(run, analysis.Options{Metric: analysis.Score})
	}
}
