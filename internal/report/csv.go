package report

import (
	"bufio"
	"cmp"
	"encoding/csv"
	"slices"
	"strconv"
	"strings"
	"unicode/utf8"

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
	// These columns come last, and only in the runs that have them.
	extra := func(score, judge string) (cells []string) {
		if r.Summary.Run.Scored {
			cells = append(cells, score)
		}
		if r.Summary.Run.Judge != "" {
			cells = append(cells, judge)
		}
		return cells
	}
	_ = out.Write(slices.Concat(csvHeader, extra("score", "judge"))) // out.Error reports a failure
	err := r.eachAttempt((*analysis.Row).Ran, func(task tasks.Task, a *runner.Attempt, row *analysis.Row, arm string) error {
		return out.Write(slices.Concat([]string{
			inertCell(task.ID), strconv.Itoa(a.Repeat), inertCell(arm), string(a.Outcome),
			strconv.FormatBool(row.Counted), strconv.FormatBool(row.Correct()),
			inertCell(strings.Join(task.Answer, " | ")), inertCell(a.Extracted), inertCell(a.Reason), strconv.FormatBool(a.PrefixMissing),
		}, figureCells(row), []string{
			strconv.FormatBool(a.Nudged), inertCell(servedBy(a)),
			inertCell(strings.Join(task.Tags, " | ")), strconv.FormatBool(r.Summary.Simulated), inertCell(replyText(a)),
		}, extra(scoreCell(row), inertCell(r.Summary.Run.Judge))))
	})
	out.Flush()
	return cmp.Or(err, out.Error())
}

func scoreCell(row *analysis.Row) string {
	if row.Outcome() == runner.Ungraded {
		return ""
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

func figureCells(row *analysis.Row) []string {
	cells := []string{strconv.FormatFloat(row.LatencyMS, 'f', -1, 64), strconv.Itoa(row.MainTurns()), "", "", "", "", ""}
	if row.Metered() {
		cells[2], cells[3], cells[4] = strconv.Itoa(int(row.Input)), strconv.Itoa(int(row.Cached)), strconv.Itoa(int(row.Output))
	}
	if n := row.Reasoning(); n != nil {
		cells[5] = strconv.Itoa(*n)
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
// formula. A plain negative number is none.
func inertCell(s string) string {
	s = plain.Text(s)
	start := strings.TrimSpace(s)
	digits, negative := strings.CutPrefix(start, "-")
	if negative && digits != "" && strings.Trim(digits, "0123456789.") == "" {
		return s
	}
	if first, _ := utf8.DecodeRuneInString(start); strings.ContainsRune("=+-@＝＋－＠", first) {
		return "'" + s
	}
	return s
}
