package main

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"worthit/grading"
	"worthit/internal/plain"
	"worthit/internal/table"
	"worthit/runner"
	"worthit/tasks"
)

// A replyRow is one row of the file that `grade` reads.
type replyRow struct {
	grading.Case
	task         tasks.Task // as a judge sees it
	arm          string
	pair, repeat string // say which rows of two arms answer one task; either may be ""
	label        *bool
	inRun        *bool // the grade that a saved attempt got

	verdict  grading.Verdict
	ungraded bool
}

// readReplies reads the rows, which need no answer if they are to be judged.
func readReplies(path string, defaults grading.Case, judged bool, notify func(string)) (rows []replyRow, err error) {
	options := table.Options{Need: [][]string{{"reply", "calls"}, {"answer"}}, Hint: "each row needs a reply and an answer", Notify: notify}
	if judged {
		options.Need, options.Hint = options.Need[:1], "each row needs a reply"
	}
	err = table.ReadFile(path, options, func(row *table.Row) error {
		if isSavedAttempt(row) && slices.Contains(neverGraded, runner.Outcome(row.Get("outcome").Text())) {
			row.Remark("skipped this attempt and any like it, which ended before there was a reply to grade")
			return nil
		}
		rows = append(rows, readReply(row, defaults, judged))
		return nil
	})
	if err == nil && judged {
		remarkForJudge(rows, notify)
	}
	// A file of replies has each task many times, which alone does not make its truth a label.
	labels := grading.Labels(func(yield func(grading.Case) bool) {
		seen := map[string]bool{}
		for _, row := range rows {
			task := cmp.Or(row.Question, row.pair, row.task.ID)
			if len(row.Answer) > 0 && !seen[task] && !yield(row.Case) {
				return
			}
			seen[task] = true
		}
	})
	for i := range rows {
		rows[i].Labels = labels
	}
	return rows, err
}

// isSavedAttempt reports whether a row is from the CSV report of a run with a judge.
func isSavedAttempt(row *table.Row) bool {
	return !row.Get("judge").Blank() && !row.Get("outcome").Blank()
}

// A run counts these outcomes as wrong without asking its grader.
var neverGraded = []runner.Outcome{runner.CutOff, runner.Refused, runner.TurnLimit, runner.Timeout, runner.Error}

// remarkForJudge names what would make a check of the judge mislead.
func remarkForJudge(rows []replyRow, notify func(string)) {
	unasked, relabelled := 0, false
	for _, row := range rows {
		if strings.TrimSpace(row.Question) == "" {
			unasked++
		}
		relabelled = relabelled || row.label == nil || row.inRun == nil || *row.label != *row.inRun
	}
	if unasked > 0 {
		notify(fmt.Sprintf("warning: there is no question in %s of %s, so the judge cannot see what was asked; add the column question",
			plain.Int(unasked), plain.Count(len(rows), "row")))
	}
	if len(rows) > 0 && !relabelled {
		notify("the column correct has the run's own grade in every row; unless those are your labels too, this compares one grader with another")
	}
}

func readReply(row *table.Row, c grading.Case, judged bool) replyRow {
	saved := isSavedAttempt(row)
	text := func(cell string) string { // the CSV report puts an apostrophe before what looks like a formula
		if rest, quoted := strings.CutPrefix(cell, "'"); saved && quoted && plain.StartsAsFormula(rest) {
			return rest
		}
		return cell
	}
	reply, answer := row.Get("reply"), row.Get("answer")
	c.Reply, c.Question, c.Answer = text(reply.Text()), text(row.Get("question").Text()), answer.Texts()
	c.Grader, c.Tolerance = row.Get("grader").Text(), text(row.Get("tolerance").Text())
	if prefix := row.Get("prefix"); !prefix.Blank() {
		c.Prefix = prefix.Text()
	}
	if c.Grader == "call" {
		if items := answer.Unpack().Items(); !answer.Blank() && (len(items) == 0 || items[0].Kind != table.String || answer.Unpack().Kind == table.Object) {
			c.Answer = []string{answer.Text()} // a list of calls is one truth
		}
		c.Calls = readCalls(row.Get("calls").Unpack())
		for _, call := range slices.Backward(c.Calls) {
			if saved { // its reply ends with a line for each call
				c.Reply = strings.TrimSuffix(strings.TrimSuffix(c.Reply, call.Name+" "+call.Arguments), "\n")
			}
		}
	}
	switch {
	case reply.Kind == table.Missing && c.Calls == nil:
		row.Failf("the row has no reply")
	case len(c.Answer) > 0:
		row.Fail(grading.Check(c))
	case !judged:
		row.Failf("the row has no answer")
	}
	r := replyRow{Case: c, task: tasks.Task{
		ID: cmp.Or(row.Get("id").Text(), fmt.Sprint(row.Number)), Question: c.Question, Answer: c.Answer, Grader: c.Grader, Tolerance: c.Tolerance,
	}}
	if v := row.Get("correct"); !v.Blank() {
		label, err := v.Bool()
		r.label = &label
		row.Fail(err)
	}
	if saved {
		r.inRun = new(runner.Outcome(row.Get("outcome").Text()) == runner.Correct)
	}
	if judged {
		r.arm, r.pair, r.repeat = row.Get("arm").Text(), row.Get("task", "block").Text(), row.Get("repeat").Text()
		r.task.Rubric = text(strings.Join(row.Get("rubric").Texts(), "\n"))
		for _, v := range slices.Concat(row.Get("rubric_columns").Unpack().Items(), row.Values()) {
			r.task.Columns = append(r.task.Columns, tasks.Column{Name: v.Name, Text: v.Text()})
		}
	}
	return r
}

// readCalls reads a list of {"name", "arguments"}. It returns nil for anything but a list.
func readCalls(list table.Value) (calls []grading.Call) {
	if list.Kind != table.List {
		return nil
	}
	calls = []grading.Call{}
	for _, item := range list.Items() {
		calls = append(calls, grading.Call{Name: item.Get("name").Text(), Arguments: item.Get("arguments").Text()})
	}
	return calls
}

// blocksOf names, for each row, the task and repeat that it answers, so that the arms' replies can be paired.
// A row says so in its task, or else by an id that another arm has too, or else by its question.
func blocksOf(rows []replyRow) []string {
	armOfID, idsPair := map[string]string{}, false
	for _, row := range rows {
		arm, seen := armOfID[row.task.ID]
		armOfID[row.task.ID], idsPair = row.arm, idsPair || seen && arm != row.arm
	}
	blocks, before := make([]string, len(rows)), map[[3]string]int{}
	for i, row := range rows {
		task := cmp.Or(row.pair, row.Question)
		if row.pair == "" && idsPair {
			task = row.task.ID
		}
		if key := [3]string{task, row.repeat, row.arm}; task != "" {
			blocks[i] = fmt.Sprintf("%q %q %d", task, row.repeat, before[key])
			before[key]++
		}
	}
	return blocks
}
