package report

import (
	"bufio"
	"cmp"
	"encoding/csv"
	"slices"
	"strconv"
	"strings"

	"worthit/internal/analysis"
	"worthit/internal/plain"
	"worthit/runner"
	"worthit/tasks"
)

var csvHeader = []string{
	"task", "repeat", "arm", "outcome", "counted", "correct", "truth", "extracted", "reason", "prefix_missing",
	"latency_ms", "turns", "input_tokens", "cached_tokens", "output_tokens", "reasoning_tokens", "cost_usd",
	"nudged", "model", "tags", "simulated", "reply",
}

// writeCSV has a row for each attempt. A figure that is unknown is an empty cell.
func writeCSV(w *bufio.Writer, r Report) error {
	out := csv.NewWriter(w)
	extras, err := extraColumns(r)
	if err != nil {
		return err
	}
	header := slices.Clone(csvHeader)
	for _, column := range extras {
		header = append(header, column.name)
	}
	_ = out.Write(header) // out.Error reports a failure
	err = r.eachAttempt(r.Summary.Tasks, (*analysis.Row).Ran, func(task tasks.Task, a *runner.Attempt, row *analysis.Row, arm string) error {
		ownFlag := func(is bool) string { return either(isImported(r.Summary, arm), "", strconv.FormatBool(is)) }
		cells := slices.Concat([]string{
			inertCell(task.ID), strconv.Itoa(a.Repeat), inertCell(arm), string(a.Outcome),
			strconv.FormatBool(row.Counted), strconv.FormatBool(row.Correct()),
			inertCell(strings.Join(task.Answer, " | ")), inertCell(a.Extracted), inertCell(a.Reason), ownFlag(a.PrefixMissing),
		}, figureCells(r.Summary, row), []string{
			ownFlag(a.Nudged), inertCell(servedBy(a)),
			inertCell(strings.Join(task.Tags, " | ")), strconv.FormatBool(r.Summary.Simulated), inertCell(replyText(a)),
		})
		for _, column := range extras {
			cells = append(cells, column.cell(task, a, row))
		}
		return out.Write(cells)
	})
	out.Flush()
	return cmp.Or(err, out.Error())
}

// An extraColumn comes last, and only in the runs that need it.
type extraColumn struct {
	name string
	cell cellOf
}

// A cellOf is given the task, since an attempt of a baseline may name it by another.
type cellOf func(task tasks.Task, a *runner.Attempt, row *analysis.Row) string

// extraColumns include those without which a report on the CSV file would come to other results than this one.
func extraColumns(r Report) (columns []extraColumn, err error) {
	s := r.Summary
	add := func(needed bool, name string, cell cellOf) {
		if needed {
			columns = append(columns, extraColumn{name, cell})
		}
	}
	groups := map[string]string{} // by task: the group of its unit's first task, or else that task's id
	for id, leader := range s.UnitLeaders() {
		task, err := r.Source.Task(leader.Ref)
		if err != nil {
			return nil, err
		}
		groups[id] = inertCell(cmp.Or(task.Group, task.ID))
	}
	add(s.Run.Scored, "score", scoreCell)
	add(s.Run.Judge != "", "judge", func(tasks.Task, *runner.Attempt, *analysis.Row) string { return inertCell(s.Run.Judge) })
	add(len(groups) > 0, "group", func(task tasks.Task, _ *runner.Attempt, _ *analysis.Row) string { return groups[task.ID] })
	add(slices.ContainsFunc(s.Arms, func(a *analysis.Arm) bool { return a.ModelFaults > 0 }), "model_fault",
		func(_ tasks.Task, _ *runner.Attempt, row *analysis.Row) string {
			return strconv.FormatBool(row.Outcome() == runner.Error && !row.PlumbingError())
		})
	add(s.EarlyStop != nil, "stopped_early", func(tasks.Task, *runner.Attempt, *analysis.Row) string { return "true" })
	add(s.Reused != nil, "reused", func(_ tasks.Task, a *runner.Attempt, _ *analysis.Row) string {
		return strconv.FormatBool(a.Reused != nil)
	})
	add(s.HoldsGates(), "gates_held", func(tasks.Task, *runner.Attempt, *analysis.Row) string { return "true" })
	var codes []string // of the fatal warnings, but for those that the rows themselves give again
	for _, w := range s.Warnings {
		if w.Fatal && !slices.Contains([]string{"rests_on_errors", "many_errors"}, w.Code) && !slices.Contains(codes, w.Code) {
			codes = append(codes, w.Code)
		}
	}
	add(codes != nil, "untrusted", func(tasks.Task, *runner.Attempt, *analysis.Row) string { return strings.Join(codes, " | ") })
	judged, err := judgedColumns(r)
	return append(columns, judged...), err
}

func scoreCell(_ tasks.Task, a *runner.Attempt, row *analysis.Row) string {
	switch {
	case row.Outcome() == runner.Ungraded:
		return ""
	case row.Submitted() && a.Score != nil:
		return strconv.FormatFloat(*a.Score, 'f', -1, 64)
	}
	return strconv.FormatFloat(row.Score(), 'f', -1, 64)
}

// replyText is the last reply, and on lines of their own the tool calls that ended the attempt.
func replyText(a *runner.Attempt) string {
	text := a.Reply
	for _, call := range analysis.FinalCalls(a) {
		if text != "" {
			text += "\n"
		}
		text += call.Name + " " + call.Arguments
	}
	return text
}

func figureCells(s *analysis.Summary, row *analysis.Row) []string {
	cells := make([]string, 7)
	if ms := row.Latency(); ms != nil {
		cells[0] = strconv.FormatFloat(*ms, 'f', -1, 64)
	}
	if s.Run.Imported == nil {
		cells[1] = strconv.Itoa(row.MainTurns())
	}
	input, cached, output := row.Tokens()
	for i, n := range [...]*int{input, cached, output, row.Reasoning()} {
		if n != nil {
			cells[2+i] = strconv.Itoa(*n)
		}
	}
	if cost := row.Cost(); cost != nil {
		cells[6] = strconv.FormatFloat(*cost, 'g', 12, 64)
	}
	return cells
}

// servedBy is the model name in the attempt's last reply.
func servedBy(a *runner.Attempt) string {
	model := ""
	for _, q := range a.Requests {
		model = cmp.Or(q.Model, model)
	}
	return model
}

// inertCell puts an apostrophe before text that a spreadsheet would run as a
// formula.
func inertCell(s string) string {
	s = plain.Text(s)
	if plain.StartsAsFormula(s) {
		return "'" + s
	}
	return s
}
