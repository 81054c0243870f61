// Package fakerun builds the records of a run by hand, for tests of what reads them.
package fakerun

import (
	"fmt"
	"strconv"
	"strings"
	"testing"

	"worthit/internal/analysis"
	"worthit/internal/ledger"
	"worthit/prices"
	"worthit/runner"
	"worthit/tasks"
)

// A Run is what a ledger would hold. Change it freely before summarising it.
// It is also the source of a report's text.
type Run struct {
	Settings ledger.Settings
	Tasks    []tasks.Task
	Attempts []*runner.Attempt // task by task, arm by arm, repeat by repeat
	Judging  []*ledger.Request // the judge's
	Stop     *ledger.Stop

	Metric   analysis.Metric // of its summaries, as is Question
	Question analysis.Question
}

var letters = map[rune]runner.Outcome{
	'+': runner.Correct, '-': runner.Wrong, 'n': runner.NoAnswer, 'c': runner.CutOff, 'r': runner.Refused,
	'l': runner.TurnLimit, 't': runner.Timeout, 'e': runner.Error, 'u': runner.Ungraded,
}

// Of builds a finished run with the tasks t1, t2 and so on in the arms a, b and
// so on. A task is a word for each arm with a letter for each repeat: + correct,
// - wrong, n no answer, c cut off, r refused, l turn limit, t timeout, e error,
// u ungraded, and a dot for an attempt that never ran. So "+-- +++" is a task
// that a solves once in three repeats and b every time.
//
// An attempt in the n-th arm is one request of 100 tokens in and 10n out, which
// takes n seconds and costs n cents.
func Of(results ...string) *Run {
	first := strings.Fields(results[0])
	r := &Run{
		Settings: ledger.Settings{
			Format: ledger.Format, Source: "tasks.jsonl", Flags: []string{"--model", "m"},
			Tasks: len(results), Repeats: len(first[0]), Concurrency: 4,
		},
		Stop: &ledger.Stop{Reason: ledger.Done},
	}
	for i := range first {
		r.Settings.Arms = append(r.Settings.Arms, ledger.Arm{Arm: runner.Arm{Name: string(rune('a' + i)), Model: "m"}})
	}
	for i, result := range results {
		id := "t" + strconv.Itoa(i+1)
		r.Tasks = append(r.Tasks, tasks.Task{ID: id, Question: "What is " + id + "?", Answer: []string{"42"}})
		for arm, word := range strings.Fields(result) {
			for repeat, letter := range word {
				if letter != '.' {
					key := runner.Key{Task: id, Repeat: repeat + 1, Arm: r.Settings.Arms[arm].Name, Block: repeat*len(results) + i}
					r.Attempts = append(r.Attempts, attempt(key, letters[letter], arm+1))
				}
			}
		}
	}
	return r
}

func attempt(key runner.Key, outcome runner.Outcome, n int) *runner.Attempt {
	a := &runner.Attempt{Key: key, Outcome: outcome, LatencyMS: 1000 * float64(n), Spent: 10 * n, Reply: "Reply " + strconv.Itoa(key.Repeat)}
	a.Requests = []runner.Request{{
		Turn: 1, Status: runner.Answered, Model: "m", LatencyMS: a.LatencyMS,
		Usage:   &prices.Usage{Input: 100, Output: 10 * n, Reasoning: new(0)},
		CostUSD: new(float64(n) / 100), PricedBy: runner.PricedByTable,
	}}
	return a
}

// Each calls change on every attempt of an arm, or of all arms when arm is "".
func (r *Run) Each(arm string, change func(*runner.Attempt)) *Run {
	for _, a := range r.Attempts {
		if arm == "" || a.Arm == arm {
			change(a)
		}
	}
	return r
}

// Judged gives the run a judge, which charges a tenth of a cent for each attempt.
func (r *Run) Judged(model string) *Run {
	r.Settings.Judge = &ledger.Judge{Arm: runner.Arm{Model: model}}
	return r.Each("", func(a *runner.Attempt) {
		q := runner.Request{Turn: 1, Status: runner.Answered, Usage: &prices.Usage{Input: 200, Output: 20}, CostUSD: new(0.001)}
		r.Judging = append(r.Judging, &ledger.Request{Key: a.Key, Request: q, By: ledger.ByJudge, Verdict: &ledger.Verdict{Correct: a.Outcome == runner.Correct}})
	})
}

// Ask has the run's summaries answer q.
func (r *Run) Ask(q analysis.Question) *Run {
	r.Question = q
	return r
}

// Name renames the arms.
func (r *Run) Name(arms ...string) *Run {
	names := map[string]string{}
	for i, name := range arms {
		names[r.Settings.Arms[i].Name], r.Settings.Arms[i].Name = name, name
	}
	return r.Each("", func(a *runner.Attempt) { a.Arm = names[a.Arm] })
}

// Collect feeds the records to the analysis, as reading a ledger does.
func (r *Run) Collect(t testing.TB) *analysis.Run {
	run := &analysis.Run{}
	run.Begin("run.jsonl")
	add := func(record ledger.Record, index int) {
		record.Span.Offset = int64(index)
		if err := run.Add(record); err != nil {
			t.Fatal(err)
		}
	}
	add(ledger.Record{Settings: &r.Settings}, 0)
	for i := range r.Tasks {
		add(ledger.Record{Task: &r.Tasks[i]}, i)
	}
	for i, a := range r.Attempts {
		for _, q := range a.Requests {
			add(ledger.Record{Request: &ledger.Request{Key: a.Key, Request: q}}, 0)
		}
		add(ledger.Record{Attempt: a}, i)
	}
	for _, q := range r.Judging {
		add(ledger.Record{Request: q}, 0)
	}
	if r.Stop != nil {
		add(ledger.Record{Stop: r.Stop}, 0)
	}
	return run
}

// Summary summarises the run under the given rules.
func (r *Run) Summary(t testing.TB, rules ...string) *analysis.Summary {
	return analysis.Summarise(r.Collect(t), r.options(t, rules))
}

// Against compares the run with an earlier one under the given rules.
func (r *Run) Against(t testing.TB, earlier *Run, rules ...string) *analysis.Summary {
	s, err := analysis.Against(r.Collect(t), earlier.Collect(t), r.options(t, rules))
	if err != nil {
		t.Fatal(err)
	}
	return s
}

// Sequence is the early stop of a run with r's settings and tasks, before any attempt.
func (r *Run) Sequence(t testing.TB, rules ...string) *analysis.Sequence {
	q, err := analysis.NewSequence((&Run{Settings: r.Settings, Tasks: r.Tasks}).Collect(t), nil, r.options(t, rules).Rules)
	if err != nil {
		t.Fatal(err)
	}
	return q
}

func (r *Run) options(t testing.TB, rules []string) (o analysis.Options) {
	o.Metric, o.Question = r.Metric, r.Question
	for _, text := range rules {
		rule, err := analysis.ParseRule(text)
		if err != nil {
			t.Fatal(err)
		}
		o.Rules = append(o.Rules, rule)
	}
	return o
}

// Task is the task that a summary of r refers to.
func (r *Run) Task(ref analysis.Ref) (tasks.Task, error) { return r.Tasks[ref.Offset], nil }

// Attempt is the attempt that a summary of r refers to.
func (r *Run) Attempt(ref analysis.Ref) (*runner.Attempt, error) {
	if ref.Part != 0 {
		return nil, fmt.Errorf("part %d is of another run", ref.Part)
	}
	return r.Attempts[ref.Offset], nil
}
