package report

import (
	"bufio"
	"bytes"
	"encoding/json"
	"fmt"
	"strings"
	"testing"
	"time"

	"worthit/internal/analysis"
	"worthit/internal/ledger"
	"worthit/prices"
	"worthit/runner"
	"worthit/tasks"
)

// A pageRun is a made-up run. It is its own Source, and makes each record anew
// when asked, so that a large one needs neither disk nor memory.
type pageRun struct {
	arms           []string
	tasks, repeats int
	outcome        func(task, repeat, arm int) runner.Outcome // "" for never run; nil for pageLuck
	editSettings   func(*ledger.Settings)
	editTask       func(i int, t *tasks.Task)
	editAttempt    func(arm int, a *runner.Attempt)
	drops          []ledger.Drop
	rules          []string
	metric         analysis.Metric
	question       analysis.Question
	baseline       bool // compare it with itself, as an earlier run
	newTasks       int  // which that run lacks
}

// pageLuck passes more often in each later arm.
func pageLuck(task, repeat, arm int) runner.Outcome {
	draw := uint64(task*7919+repeat*104729+arm*1299709) * 0x9e3779b97f4a7c15
	switch n := int((draw ^ draw>>29) * 0xbf58476d1ce4e5b9 >> 33 % 100); {
	case n < 60+8*arm:
		return runner.Correct
	case n < 95:
		return runner.Wrong
	}
	return runner.CutOff
}

// pageScored reads outcomes from a string for each task: its arms apart, and a
// letter for each repeat.
func pageScored(scores ...string) pageRun {
	letters := map[byte]runner.Outcome{'c': runner.Correct, 'w': runner.Wrong, 'x': runner.CutOff, '?': runner.Ungraded}
	return pageRun{
		arms: []string{"none", "high"}, tasks: len(scores), repeats: strings.Index(scores[0], " "),
		outcome: func(task, repeat, arm int) runner.Outcome {
			return letters[strings.Fields(scores[task])[arm][repeat-1]]
		},
	}
}

func (p pageRun) Task(ref analysis.Ref) (tasks.Task, error) {
	i := int(ref.Offset)
	t := tasks.Task{
		ID: fmt.Sprint("task_", i), Question: fmt.Sprintf("What is twice %d?", i),
		Answer: []string{fmt.Sprint(2 * i)}, Tags: []string{[]string{"even", "odd"}[i%2]},
	}
	if p.editTask != nil {
		p.editTask(i, &t)
	}
	return t, nil
}

func (p pageRun) Attempt(ref analysis.Ref) (*runner.Attempt, error) {
	n := int(ref.Offset)
	block, arm, outcome := n/len(p.arms), n%len(p.arms), p.outcome
	task, repeat := block/p.repeats, block%p.repeats+1
	if outcome == nil {
		outcome = pageLuck
	}
	t, _ := p.Task(analysis.Ref{Offset: int64(task)})
	output := (100 + n*37%90) * (1 + arm)
	a := &runner.Attempt{
		Key:     runner.Key{Task: t.ID, Repeat: repeat, Arm: p.arms[arm], Block: block},
		Outcome: outcome(task, repeat, arm), Extracted: fmt.Sprint("guess", n), Reason: "by the script",
		LatencyMS: float64(4 * output), Spent: output, Reply: fmt.Sprintf("reply %d.", n),
		Requests: []runner.Request{{
			Turn: 1, Status: runner.Answered, Usage: &prices.Usage{Input: 50, Output: output},
			CostUSD: new(float64(output) / 1e5), PricedBy: runner.PricedByTable,
		}},
	}
	if p.editAttempt != nil {
		p.editAttempt(arm, a)
	}
	return a, nil
}

func (p pageRun) collect(t testing.TB) *analysis.Run {
	t.Helper()
	settings := &ledger.Settings{
		Format: ledger.Format, Started: time.Date(2026, 3, 1, 9, 30, 0, 0, time.UTC), Source: "tasks.jsonl",
		Tasks: p.tasks, Repeats: p.repeats, Concurrency: 8,
	}
	for _, name := range p.arms {
		settings.Arms = append(settings.Arms, ledger.Arm{Arm: runner.Arm{Name: name, Model: "model"}})
	}
	if p.editSettings != nil {
		p.editSettings(settings)
	}
	var run analysis.Run
	add := func(record ledger.Record) {
		if err := run.Add(record); err != nil {
			t.Fatal(err)
		}
	}
	run.Begin("run.jsonl")
	add(ledger.Record{Settings: settings})
	for i := range int64(p.tasks) {
		task, _ := p.Task(analysis.Ref{Offset: i})
		add(ledger.Record{Task: &task, Span: ledger.Span{Offset: i, Size: int32(100 + len(task.Question))}})
	}
	for n := range int64(p.tasks * p.repeats * len(p.arms)) {
		if a, _ := p.Attempt(analysis.Ref{Offset: n}); a.Outcome != "" {
			add(ledger.Record{Request: &ledger.Request{Key: a.Key, Request: a.Requests[0]}})
			add(ledger.Record{Attempt: a, Span: ledger.Span{Offset: n, Size: int32(400 + len(a.Reply))}})
		}
	}
	add(ledger.Record{Stop: &ledger.Stop{Reason: ledger.Done, Dropped: p.drops}})
	return &run
}

func (p pageRun) report(t testing.TB) Report {
	t.Helper()
	options := analysis.Options{Metric: p.metric, Question: p.question}
	for _, text := range p.rules {
		rule, err := analysis.ParseRule(text)
		if err != nil {
			t.Fatal(err)
		}
		options.Rules = append(options.Rules, rule)
	}
	if !p.baseline {
		return Report{Summary: analysis.Summarise(p.collect(t), options), Source: p, SwitchCure: func(_, _ string) string { return "the cure" }}
	}
	earlier := p
	earlier.tasks -= p.newTasks
	s, err := analysis.Against(p.collect(t), earlier.collect(t), options)
	if err != nil {
		t.Fatal(err)
	}
	return Report{Summary: s, Source: p, SwitchCure: func(_, _ string) string { return "the cure" }}
}

func renderPage(t testing.TB, r Report) string {
	t.Helper()
	var out bytes.Buffer
	w := bufio.NewWriter(&out)
	if err := writeHTML(w, r); err != nil {
		t.Fatal(err)
	}
	if err := w.Flush(); err != nil {
		t.Fatal(err)
	}
	return out.String()
}

// splitPage is what can be read without a script, and the data for the script.
func splitPage(t testing.TB, page string) (body string, data gridData) {
	t.Helper()
	_, body, _ = strings.Cut(page, "<body>")
	body, rest, _ := strings.Cut(body, `<script id="data" type="application/json">`)
	encoded, _, _ := strings.Cut(rest, "</script>")
	if err := json.Unmarshal([]byte(encoded), &data); err != nil {
		t.Fatal(err)
	}
	return body, data
}

// pageMarkupText would end an element, an attribute, a comment, a string or a
// template action, and would run or fetch something if it were ever parsed.
const pageMarkupText = `"'></script></title></svg></noscript><!--<script>ran=1</script><img src=x onerror="ran=1">{{.}}${ran=1}&lt;`

// hostilePageRun has pageMarkupText wherever a user's or a model's text can be.
func hostilePageRun() pageRun {
	const x = pageMarkupText
	p := pageScored("ww cc", "cx ww", "cc cc")
	p.arms = []string{`<img src=x onerror="ran=1">`, "</title></svg><b>" + x}
	p.editSettings = func(s *ledger.Settings) {
		s.Source, s.Flags, s.Ceiling, s.Arms[0].Model = x, []string{"--system", x}, 500, x
		s.Arms[1].Notice = runner.Notice{Mode: runner.Nudge, Text: x}
	}
	p.editTask = func(i int, t *tasks.Task) {
		t.ID, t.Question, t.Answer = []string{x, "__proto__", "a&task=b#c %"}[i], x, []string{x, x}
		t.Tags, t.Grader, t.History = []string{x, "constructor"}, x, []tasks.Message{{Role: x, Content: x}}
	}
	p.editAttempt = func(_ int, a *runner.Attempt) {
		a.Extracted, a.Reason, a.Reasoning, a.Reply = x, x, x, x+"\n\t\x1b[2J\u202e\x00\xff"
		a.Rounds = []runner.ToolRound{{Text: x, Notice: x, Calls: []runner.ToolCall{{Name: x, Arguments: x, Result: x}}}}
	}
	return p
}

func thinkingPageRun() pageRun {
	p := pageScored("ww cc", "cc cc")
	p.editSettings = func(s *ledger.Settings) { s.Arms[0].Effort, s.Arms[1].Effort = "none", "high" }
	return p
}

// noticedPageRun gives its second arm a notice. That arm's attempt at the first task is cut off in its second turn.
func noticedPageRun(mode runner.NoticeMode) pageRun {
	p := pageScored("c x", "c c")
	p.editSettings = func(s *ledger.Settings) {
		s.Ceiling, s.Reserve = 400, 100
		s.Arms[1].Notice, s.Arms[1].Tools = runner.Notice{Mode: mode, Text: "You have {ceiling} tokens."}, []runner.Tool{{Name: "read"}}
		s.Arms[1].Prompt = "Answer the question.\n\nYou have 400 tokens."
	}
	p.editAttempt = func(_ int, a *runner.Attempt) {
		if a.Outcome != runner.CutOff {
			return
		}
		a.Reply, a.Rounds = "", []runner.ToolRound{{Calls: []runner.ToolCall{{Name: "read", Arguments: "{}", Result: "text"}}}}
		if mode == runner.Nudge {
			a.Nudged, a.Rounds[0].Notice = true, "Wrap up."
		}
		a.Requests = []runner.Request{
			{Turn: 1, Status: runner.Answered, MaxTokens: 400, LatencyMS: 30, Usage: &prices.Usage{Input: 50, Output: 320}},
			{Turn: 2, Status: runner.Answered, MaxTokens: 80, LatencyMS: 10, Usage: &prices.Usage{Input: 390, Output: 80, Reasoning: new(80)}},
		}
	}
	return p
}

// pricedPageRun has 100 tasks. Each arm answers so many of them correctly, and a request costs its price, if that is not negative.
func pricedPageRun(names []string, correct []int, price []float64) pageRun {
	return pageRun{
		arms: names, tasks: 100, repeats: 2,
		outcome: func(task, _, arm int) runner.Outcome {
			return map[bool]runner.Outcome{true: runner.Correct, false: runner.Wrong}[task < correct[arm]]
		},
		editAttempt: func(arm int, a *runner.Attempt) {
			if a.Requests[0].CostUSD = &price[arm]; price[arm] < 0 {
				a.Requests[0].CostUSD = nil
			}
		},
	}
}

// ninePageRun has four arms near the top, and costs that span three powers of ten.
func ninePageRun() pageRun {
	p := pricedPageRun(
		strings.Fields("nano/none nano/low nano/high mini/none mini/low mini/high large/none large/low large/high"),
		[]int{48, 66, 74, 62, 86, 91, 72, 90, 92}, []float64{2e-5, 1e-4, 4e-4, 1.2e-4, 6e-4, 2.2e-3, 7e-4, 3e-3, 1.4e-2})
	p.question = analysis.Question{Margin: 0.08, Volume: 2_000_000, Value: 0.5}
	return p
}

// droppedPageRun gives up on its second arm after the first 20 blocks.
func droppedPageRun() pageRun {
	p := pricedPageRun([]string{"small", "broken", "large"}, nil, []float64{0.001, 0.002, 0.01})
	p.drops = []ledger.Drop{{Arm: "broken", Blocks: 20}}
	p.outcome = func(task, repeat, arm int) runner.Outcome {
		switch {
		case arm != 1:
			return runner.Correct
		case task < 20 && repeat == 1:
			return runner.Wrong
		}
		return ""
	}
	priced := p.editAttempt
	p.editAttempt = func(arm int, a *runner.Attempt) {
		priced(arm, a)
		a.Block = a.Block/p.repeats + (a.Repeat-1)*p.tasks // round by round, as a run goes
	}
	p.editSettings = func(s *ledger.Settings) { s.StopEarly, s.StopMargin = true, 0.05 }
	return p
}

// pageShapes are the runs that a layout is most likely to get wrong.
func pageShapes() map[string]pageRun {
	two := []string{"none", "high"}
	long := strings.Repeat("a_long_name_", 12)
	return map[string]pageRun{
		"plain":    {arms: two, tasks: 16, repeats: 3, rules: []string{"not-worse", "accuracy=99", "within=0.5"}},
		"one_arm":  {arms: two[:1], tasks: 4, repeats: 1},
		"five":     {arms: []string{"none", "minimal", "low", "medium", "high"}, tasks: 12, repeats: 5},
		"baseline": {arms: two, tasks: 6, repeats: 2, baseline: true},
		"nine":     ninePageRun(),
		"dropped":  droppedPageRun(),
		"repeats":  {arms: two, tasks: 2, repeats: 60},
		"perfect":  pageScored("cc cc", "cc cc"),
		"no_block": pageScored("c- -w", "-- --"),
		"ragged":   pageScored("cw cc", "c? cx", "w- --"),
		"labels":   labelledPageRun(intents(77)...),
		"judged":   judgedPageRun(tasks.File{Name: long}),
		"hostile":  hostilePageRun(),
		"no_price": {arms: two, tasks: 4, repeats: 2, editAttempt: func(_ int, a *runner.Attempt) { a.Requests[0].CostUSD = nil }},
		"free":     {arms: two, tasks: 4, repeats: 2, editAttempt: func(_ int, a *runner.Attempt) { a.Requests[0].CostUSD = new(0.0) }},
		"no_usage": {arms: two, tasks: 4, repeats: 2, editAttempt: func(arm int, a *runner.Attempt) {
			if arm == 1 {
				a.Requests[0].CostUSD, a.Requests[0].Usage = nil, nil
			}
		}},
		"errors": {arms: two, tasks: 4, repeats: 2, editAttempt: func(_ int, a *runner.Attempt) {
			*a = runner.Attempt{Key: a.Key, Outcome: runner.Error, Reason: "status 500", Requests: []runner.Request{{Turn: 1, Status: runner.Rejected}}}
		}},
		"budget": {arms: []string{"control", "nudge"}, tasks: 8, repeats: 2, editSettings: func(s *ledger.Settings) {
			s.Simulated, s.Ceiling, s.Reserve = true, 400, 100
			s.Arms[1].Notice, s.Arms[1].Tools = runner.Notice{Mode: runner.Nudge, Text: "Wrap up."}, []runner.Tool{{Name: "read"}}
		}},
		"names": {
			arms: []string{long + "1", "深度思考模式，附带很长很长的中文名字和更多说明", "short"}, tasks: 4, repeats: 3,
			editTask: func(i int, t *tasks.Task) {
				t.ID, t.Question = fmt.Sprint([]string{long, "第一道很长很长的数学应用题"}[i%2], i), strings.Repeat("小明有三个苹果，又买了五个。", 9)
				t.Answer, t.Tags = []string{long}, []string{long + t.Tags[0]}
			},
			editAttempt: func(_ int, a *runner.Attempt) { a.Reply, a.Extracted = long+long, long },
		},
	}
}

// largePageRun has two arms, and replies of 1 KB made of filler.
func largePageRun(tasks, repeats int, filler string) pageRun {
	reply := strings.Repeat(filler, 1024/len(filler))
	return pageRun{
		arms: []string{"none", "high"}, tasks: tasks, repeats: repeats,
		editAttempt: func(_ int, a *runner.Attempt) { a.Reply = reply },
	}
}
