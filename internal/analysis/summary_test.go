package analysis_test

import (
	"strings"
	"testing"

	"worthit/internal/analysis"
	"worthit/internal/ledger"
	"worthit/internal/testkit/fakerun"
	"worthit/prices"
	"worthit/runner"
)

// The p-values and intervals in this file were worked out by a separate program.
func TestFiguresOfAPlainRun(t *testing.T) {
	expect(t, fakerun.Of("--- +++", "+-- +++", "+++ +++", "++- +-+").Summary(t), `
		format 1
		complete true
		trusted true
		spent_usd 0.36
		warnings []
		arms.#.attempts [12,12]
		arms.#.correct [6,11]
		arms.#.accuracy [0.5,0.916667]
		arms.#.correct_by_repeat [[3,2,1],[4,3,4]]
		arms.#.input_tokens [1200,1200]
		arms.#.output_tokens [120,240]
		arms.#.cost_usd [0.12,0.24]
		arms.#.cost_per_pass_usd [0.04,0.08]
		arms.#.cost_per_correct_usd [0.02,0.021818]
		comparisons.0.difference 0.416667
		comparisons.0.extra_tasks_per_pass 1.666667
		comparisons.0.extra_seconds_per_pass 4
		comparisons.0.extra_cost_per_pass_usd 0.04
		comparisons.0.cost_ratio.value 2
		comparisons.0.latency_ratio.value 2
		comparisons.0.fisher_p 0.068650
		comparisons.0.stratified_p 0.064
		comparisons.0.sign_flip_p 0.5
		comparisons.0.verdict "no_difference_detected"
		comparisons.0.cost_per_extra_task_usd null
		tasks.0 {"id":"t1","repeats":3,"correct":{"a":0,"b":3},"helped":["b"]}`)
}

func TestVerdicts(t *testing.T) {
	expect(t, many(6, "--- +++", 10, "+++ +++").Summary(t), `
		comparisons.0.verdict "better"
		comparisons.0.likely_on_similar_tasks true
		comparisons.0.sign_flip_p 0.03125
		comparisons.0.cost_per_extra_task_usd.value 0.026667
		comparisons.0.next null`)
	expect(t, many(2, "+++ ---", 14, "+++ +++").Summary(t), `
		comparisons.0.verdict "worse"
		comparisons.0.stratified_p 0.005
		comparisons.0.likely_on_similar_tasks false
		tasks.0.hurt ["b"]`)
}

func TestNonSubmittersAreFailures(t *testing.T) {
	s := many(1, "++++++ ncrlte", 7, "++++++ ++++++").Summary(t)
	expect(t, s, `
		trusted true
		arms.1.attempts 48
		arms.1.submitted 42
		arms.1.accuracy 0.875
		arms.1.accuracy_among_submitters 1
		arms.1.outcomes {"correct":42,"cut_off":1,"error":1,"no_answer":1,"refused":1,"timeout":1,"turn_limit":1}
		arms.1.cost_usd 0.96
		comparisons.0.fisher_p 0.026474
		comparisons.0.submitted_fisher_p 0.026474
		tasks.0.proven ["b"]`)
	// Left out of the table, they would have left no trace.
	expect(t, many(7, "++++++ ++++++").Summary(t), `comparisons.0.fisher_p 1`)
}

func TestIncompleteBlocksAreLeftOut(t *testing.T) {
	run := fakerun.Of("+++ +-.", "+-+ u++", "+.. ...")
	run.Stop = nil
	expect(t, run.Summary(t), `
		complete false
		trusted false
		run.blocks 4
		run.blocks_left_out 5
		run.tasks 2
		run.planned_tasks 3
		run.blocks_by_repeat [1,2,1]
		arms.#.attempts [4,4]
		arms.#.correct [3,3]
		arms.#.cost_usd [0.04,0.08]
		arms.#.cost_per_pass_usd [0.02,0.04]
		spent_usd 0.17
		tasks.#.repeats [2,2,0]
		warnings.#.code ["ungraded","incomplete"]`)
}

func TestNoCompleteBlock(t *testing.T) {
	expect(t, fakerun.Of("+ .", ". +").Summary(t), `
		comparisons.0.verdict null
		comparisons.0.difference null
		comparisons.0.interval null
		arms.0.accuracy null
		arms.0.cost_usd null
		arms.0.latency_ms null
		spent_usd 0.03`)
}

func TestTheLastRecordWinsAndBothArePaidFor(t *testing.T) {
	run := fakerun.Of("e +")
	run.Attempts = append(run.Attempts, fakerun.Of("+ .").Attempts...)
	expect(t, run.Summary(t), `
		arms.0.outcomes {"correct":1}
		arms.0.cost_usd 0.01
		spent_usd 0.04`)
}

func TestThePilotIsSpendAndNoResult(t *testing.T) {
	run := fakerun.Of("+ +")
	run.Settings.Pilot = &ledger.Pilot{Requests: []ledger.Request{{Request: runner.Request{Status: runner.Answered, CostUSD: new(0.5)}}}}
	expect(t, run.Summary(t), `
		spent_usd 0.53
		run.pilot_cost_usd 0.5
		run.ceiling_measured true
		arms.#.cost_usd [0.01,0.02]`)
}

func TestFailedRequests(t *testing.T) {
	run := fakerun.Of("++ ++")
	retried := func(a *runner.Attempt, status runner.Status) {
		a.Requests = append([]runner.Request{{Turn: 1, Status: status}}, a.Requests...)
	}
	retried(run.Attempts[0], runner.Rejected)
	retried(run.Attempts[2], runner.Lost)
	expect(t, run.Summary(t), `
		arms.#.requests [2,3]
		arms.#.failed_tries [1,1]
		arms.#.requests_without_usage [0,1]
		arms.#.cost_usd [0.02,0.04]
		arms.#.cost_at_least [false,true]
		spent_at_least true
		warnings.#.code ["usage_missing"]`)
}

func TestUnknownIsNeverZero(t *testing.T) {
	change := func(change func(*runner.Request)) *analysis.Summary {
		return fakerun.Of("+- ++").Each("b", func(a *runner.Attempt) { change(&a.Requests[0]) }).Summary(t)
	}
	expect(t, change(func(q *runner.Request) { q.CostUSD = nil }), `
		spent_usd null
		arms.#.cost_usd [0.02,null]
		arms.1.cost_per_pass_usd null
		arms.1.output_tokens 40
		comparisons.0.extra_cost_per_pass_usd null
		comparisons.0.cost_ratio null
		comparisons.0.next.plans.0.cost_usd null
		warnings.#.code ["no_price"]`)
	expect(t, change(func(q *runner.Request) { q.CostUSD, q.Usage = nil, nil }), `
		arms.#.input_tokens [200,null]
		arms.#.cached_tokens [0,null]
		arms.#.mean_output_tokens [10,null]
		arms.#.cost_usd [0.02,null]
		spent_usd 0.02
		spent_at_least true`)
	expect(t, change(func(q *runner.Request) { q.Usage.Reasoning = nil }), `arms.#.reasoning_tokens [0,null]`)
	expect(t, change(func(q *runner.Request) { q.CostUSD = new(0.0) }), `
		arms.1.cost_usd 0
		comparisons.0.cost_ratio {"value":0,"interval":null}`)

	// One attempt without a price makes the total unknown, and not smaller.
	run := fakerun.Of("++ ++")
	run.Attempts[0].Requests[0].CostUSD = nil
	expect(t, run.Summary(t), `arms.#.cost_usd [null,0.04]`)
}

func TestUncachedCost(t *testing.T) {
	run := fakerun.Of("++ ++", "++ ++")
	q := &run.Attempts[1].Requests[0]
	q.Usage.Cached, q.CacheSavingUSD, q.PricedBy = 80, 0.004, runner.PricedByUser
	expect(t, run.Summary(t), `
		arms.#.cached_tokens [80,0]
		arms.#.uncached_cost_usd [0.044,null]
		arms.#.uncached_cost_per_pass_usd [0.022,null]
		arms.#.priced_by [["prices_file","table"],["table"]]`)
}

func TestLatencyCountsTimeoutsAndNoErrors(t *testing.T) {
	run := fakerun.Of("++++te")
	for i, ms := range []float64{400, 100, 300, 200, 5000, 7} {
		run.Attempts[i].LatencyMS = ms
	}
	run.Attempts[4].Requests = []runner.Request{{Turn: 1, Status: runner.Lost}}
	expect(t, run.Summary(t), `
		arms.0.latency_ms {"min":100,"p25":200,"p50":300,"p75":400,"p95":4080,"max":5000,"mean":1200}
		arms.0.first_token_ms null
		arms.0.mean_output_tokens 10`)
}

func TestCopiesCountOnce(t *testing.T) {
	run := many(2, "--- +++", 14, "+++ +++").Each("", func(a *runner.Attempt) { a.Reply = a.Task })
	expect(t, run.Summary(t), `
		warnings.#.code ["repeats_identical"]
		run.first_repeat_only true
		arms.#.correct [42,48]
		comparisons.0.stratified_p 0.5
		comparisons.0.verdict "no_difference_detected"
		comparisons.0.next.plans []
		comparisons.0.next.tasks_needed 208`)
	run.Attempts[1].Requests[0].Usage.Output++
	expect(t, run.Summary(t), `run.first_repeat_only true`)
}

func TestFailuresAreNotHiddenAmongCopies(t *testing.T) {
	copied := func(run *fakerun.Run) *analysis.Summary {
		return run.Each("", func(a *runner.Attempt) {
			if a.Reply = a.Task; a.Outcome == runner.Error {
				a.Requests = []runner.Request{{Turn: 1, Status: runner.Rejected}}
			}
		}).Summary(t)
	}
	// The same text and tokens, but cut off; and a server that died after one round.
	for _, results := range []string{"+++ +cc", "+++ +ee", "+++ e++"} {
		expect(t, copied(many(16, results)), `
			run.first_repeat_only false
			comparisons.0.verdict "worse"`)
	}
	// Neither a stray error nor a task that always fails turns copies into evidence.
	expect(t, copied(many(4, "+++ eee", 12, "+++ +++")), `run.first_repeat_only true`)
	s := copied(many(40, "+++ ++e", 360, "+++ +++"))
	if b := s.Arms[1]; !s.Run.FirstOnly || b.AccuracyInterval[0] > *b.Accuracy || b.AccuracyInterval[1] < *b.Accuracy {
		t.Errorf("first repeat only is %v, and the accuracy %v has the interval %v", s.Run.FirstOnly, *b.Accuracy, *b.AccuracyInterval)
	}
}

func TestEqualCostsGiveTheRatioAsItsInterval(t *testing.T) {
	run := many(16, "+++ +++").Each("b", func(a *runner.Attempt) { a.Requests[0].CostUSD = new(0.455) })
	if got := run.Summary(t).Comparisons[0].CostRatio; got.Value != 45.5 || got.Interval[0] != 45.5 || got.Interval[1] != 45.5 {
		t.Errorf("the ratio is %v, with the interval %v", got.Value, *got.Interval)
	}
}

func TestHolmAndDominatedArms(t *testing.T) {
	// Six of six discordant pairs are significant alone, and not as one of two.
	expect(t, many(6, "- + -", 10, "+ + +").Summary(t), `
		comparisons.#.stratified_p [0.03125,1]
		comparisons.#.adjusted.stratified_p [0.0625,1]
		comparisons.#.verdict ["no_difference_detected","no_difference_detected"]
		comparisons.#.borderline [true,false]
		comparisons.0.cost_per_extra_task_usd null
		arms.#.dominated_by ["a"]
		arms.2.dominated_by "a"`)
	expect(t, many(7, "- + +", 9, "+ + +").Summary(t), `
		comparisons.#.verdict ["better","better"]
		arms.#.dominated_by ["b"]`)
}

func TestEarlyStop(t *testing.T) {
	// It stopped 20 blocks into 100 tasks, with another block already done.
	run := many(21, "-. +.", 79, ".. ..")
	run.Settings.StopEarly, run.Stop = true, &ledger.Stop{Reason: ledger.Decided, Blocks: 20}
	expect(t, run.Summary(t, "pass-cost=1.5", "better"), `
		complete true
		trusted true
		run.confidence 0.99
		run.tasks 20
		run.tasks_per_pass 100
		arms.#.correct_by_repeat [[0],[20]]
		arms.#.cost_per_pass_usd [1,2]
		arms.1.accuracy_interval [0.714997,1]
		comparisons.0.verdict "better"
		comparisons.0.extra_tasks_per_pass 100
		comparisons.0.likely_on_similar_tasks false
		early_stop {"ended_run":true,"margin":null,"saved_attempts":358,"saved_share":0.895,"saved_usd":5.37}
		gates.#.result ["inconclusive","inconclusive","pass"]`)

	// A run that might have stopped, and did not, has 4% left for its test.
	run = many(8, "- +", 1, "+ -")
	expect(t, run.Summary(t), `comparisons.0.verdict "better"`)
	run = many(10, "- +", 2, "+ -", 3, "- +", 2, "+ -")
	expect(t, run.Summary(t), `comparisons.0.verdict "better"`)
	run.Settings.StopEarly = true
	expect(t, run.Summary(t), `
		comparisons.0.stratified_p 0.049042
		comparisons.0.verdict "no_difference_detected"
		run.confidence 0.96`)
}

func TestSequenceWaitsForAGapFreePrefix(t *testing.T) {
	run := many(40, "- +")
	sequence := run.Sequence(t)
	add := func(a *runner.Attempt) bool { return sequence.Add(a.Task, int(a.Arm[0]-'a'), analysis.NewRow(a)) }
	for _, a := range run.Attempts[1:] {
		if add(a) {
			t.Fatal("decided with the first block still open")
		}
	}
	// The mean of 1.8ⁿ, 1.4ⁿ and the other bets first reaches 100 at n = 12.
	if !add(run.Attempts[0]) || sequence.Blocks != 12 {
		t.Errorf("stopped after %d blocks, want 12", sequence.Blocks)
	}
}

func TestSequenceDoesNotStopOnCopies(t *testing.T) {
	run := many(4, "---------- ++++++++++").Each("", func(a *runner.Attempt) { a.Reply = "the same" })
	sequence := run.Sequence(t)
	for _, a := range run.Attempts {
		if sequence.Add(a.Task, int(a.Arm[0]-'a'), analysis.NewRow(a)) {
			t.Fatalf("stopped after %d blocks", sequence.Blocks)
		}
	}
}

func TestPlans(t *testing.T) {
	run := many(8, "++- +-+", 8, "+++ +++")
	run.Settings.Flags, run.Settings.Capped = []string{"--model", "m", "--system", "it's short"}, true
	// The variance is 8·1.6/48, so 10 points take (7.85·0.367/0.01 + 20)/16 repeats.
	expect(t, run.Summary(t), `
		comparisons.0.next.plans.#.difference [0.1,0.05]
		comparisons.0.next.plans.#.repeats [20,65]
		comparisons.0.next.plans.0.cost_usd 9.6
		comparisons.0.next.plans.0.seconds 240
		comparisons.0.next.plans.0.command "worthit run --model m --system 'it'\\''s short' --repeats 20 --max-cost 14.40"
		comparisons.0.next.more_tasks false`)
	run.Settings.RPM = 10 // for 640 requests
	expect(t, run.Summary(t), `comparisons.0.next.plans.0.seconds 3840`)
	expect(t, many(3, "--- +++", 3, "+++ ---", 10, "+++ +++").Summary(t), `comparisons.0.next.more_tasks true`)
	expect(t, many(2000, "+ +").Summary(t), `comparisons.0.next {"plans":[],"more_tasks":false,"tasks_needed":null,"all_pass":true,"none_pass":false}`)
}

func TestPlansOfANoticeRun(t *testing.T) {
	run := many(8, "++c +c+", 8, "+++ +++").Each("", func(a *runner.Attempt) { a.AtLimit = a.Outcome == runner.CutOff })
	run.Settings.Ceiling, run.Settings.Arms[1].Notice.Mode = 600, runner.Nudge
	run.Settings.Pilot = &ledger.Pilot{Requests: []ledger.Request{{Request: runner.Request{Status: runner.Answered, CostUSD: new(0.5)}}}}
	expect(t, run.Summary(t), `
		warnings.#.code ["never_nudged"]
		comparisons.0.next null`)
	run.Each("b", func(a *runner.Attempt) { a.Nudged = true })
	expect(t, run.Summary(t), `comparisons.0.next.plans.0.cost_usd 10.1`)
}

func TestNoticeFigures(t *testing.T) {
	run := fakerun.Of("+cc- +-c+").Name("control", "nudge")
	run.Settings.Ceiling, run.Settings.Reserve = 600, 200
	run.Settings.Arms[1].Notice.Mode, run.Settings.Arms[1].Tools = runner.Nudge, []runner.Tool{{Name: "read"}}
	for i, x := range [][2]int{{500, 420}, {600, 450}, {600, 0}, {100, 0}, {460, 410}, {530, 430}, {600, 590}, {200, 0}} {
		a := run.Attempts[i]
		a.Spent, a.CrossedAt, a.AtLimit = x[0], x[1], a.Outcome == runner.CutOff
		a.Nudged = a.Arm == "nudge" && a.CrossedAt > 0
	}
	expect(t, run.Summary(t), `
		warnings []
		run.notices true
		run.reserve 200
		arms.#.submitted [2,3]
		arms.#.accuracy_among_submitters [0.5,0.666667]
		arms.#.budget.cut_by_ceiling [2,1]
		arms.#.budget.crossed [2,3]
		arms.#.budget.nudged [0,3]
		arms.#.budget.honoured [0,2]
		arms.#.budget.wrap_up_tokens [80,75]
		arms.#.budget.cut_off_never_nudged [2,0]
		arms.#.budget.spent_tokens.p50 [550,495]`)
}

func TestCumulativeInput(t *testing.T) {
	run := fakerun.Of("++ ++", "++ +e")
	run.Settings.Arms[0].Tools, run.Settings.Arms[0].Overhead = []runner.Tool{{Name: "build"}}, 70
	turn := func(input int) func(*runner.Attempt) {
		return func(a *runner.Attempt) {
			a.Requests = append(a.Requests, runner.Request{Turn: 2, Status: runner.Answered, Usage: &prices.Usage{Input: input}, CostUSD: new(0.0)})
		}
	}
	run.Each("a", turn(900)).Each("b", turn(150))
	run.Attempts[7].Requests = []runner.Request{{Turn: 1, Status: runner.Rejected}} // which must not pass for a cheap attempt
	expect(t, run.Summary(t), `
		arms.#.mean_input_tokens [1000,250]
		arms.#.mean_first_input_tokens [100,100]
		arms.#.overhead_tokens [70,null]
		arms.#.mean_turns [2,1.5]
		comparisons.0.input_change -0.75
		tasks.1.mean_input_tokens {"a":1000,"b":250}`)
}

func TestRecordsThatDoNotBelong(t *testing.T) {
	base := fakerun.Of("+ +")
	attempt := func(key runner.Key) ledger.Record { return ledger.Record{Attempt: &runner.Attempt{Key: key}} }
	other := base.Settings
	other.Digest = "another"
	for want, record := range map[string]ledger.Record{
		`no arm "z"`:         attempt(runner.Key{Task: "t1", Repeat: 1, Arm: "z"}),
		`no task "t9"`:       attempt(runner.Key{Task: "t9", Repeat: 1, Arm: "a"}),
		"no repeat 2":        attempt(runner.Key{Task: "t1", Repeat: 2, Arm: "a"}),
		"no repeat 0":        attempt(runner.Key{Task: "t1", Arm: "a"}),
		"listed twice":       {Task: &base.Tasks[0]},
		"one more than":      {Task: &fakerun.Of("+", "+").Tasks[1]},
		"another experiment": {Settings: &other},
	} {
		if err := base.Collect(t).Add(record); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("got %v, want an error with %q", err, want)
		}
	}
}

func BenchmarkSummarise(b *testing.B) {
	run := many(30_000, "+ +", 10_000, "- +", 10_000, "+ -").Collect(b)
	for b.Loop() {
		analysis.Summarise(run, analysis.Options{})
	}
}

func TestShardsMergeInTheOrderOfTheTaskFile(t *testing.T) {
	whole, run := fakerun.Of("+ -", "- +", "+ +", "- -", "- +"), &analysis.Run{}
	for _, index := range []int{3, 1, 2} {
		settings := whole.Settings
		settings.Shard = ledger.Shard{Index: index, Count: 3}
		records := []ledger.Record{{Settings: &settings}}
		for i := index - 1; i < len(whole.Tasks); i += 3 {
			records = append(records, ledger.Record{Task: &whole.Tasks[i]},
				ledger.Record{Attempt: whole.Attempts[2*i]}, ledger.Record{Attempt: whole.Attempts[2*i+1]})
		}
		run.Begin("shard.jsonl")
		for _, record := range records {
			if err := run.Add(record); err != nil {
				t.Fatal(err)
			}
		}
	}
	for range 2 { // a comparison with a baseline orders them twice
		expect(t, analysis.Summarise(run, analysis.Options{}), `
			complete true
			tasks.#.id ["t1","t2","t3","t4","t5"]
			tasks.#.correct.b [0,1,1,0,1]`)
	}
}
