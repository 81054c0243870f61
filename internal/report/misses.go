package report

import (
	"cmp"
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/go-json-experiment/json/jsontext"

	"worthit/internal/analysis"
	"worthit/internal/plain"
	"worthit/runner"
	"worthit/tasks"
)

// The most columns that the list of misses shows of a text of the task, of a reply in words, and of JSON.
const (
	taskColumns  = 250
	replyColumns = 130
	jsonColumns  = 400
)

// misses lists every attempt that was not correct, task by task, with the most missed first.
func (t terminal) misses(r Report) error {
	t.paint("\nMisses\n", "1")
	if r.Summary.CountAttempts((*analysis.Row).Missed) == 0 {
		t.paint(indent + "Every attempt was correct.\n")
	}
	entries := slices.Clone(r.Summary.Tasks)
	slices.SortStableFunc(entries, func(a, b *analysis.Task) int {
		return cmp.Compare(analysis.Count(b.Rows, (*analysis.Row).Missed), analysis.Count(a.Rows, (*analysis.Row).Missed))
	})
	var last *string // the id of the task whose misses are being listed
	return r.eachAttempt(entries, (*analysis.Row).Missed, func(task tasks.Task, a *runner.Attempt, row *analysis.Row, arm string) error {
		if last == nil || *last != task.ID {
			last = &task.ID
			t.missedTask(task, r.Summary.Run.Rubric)
		}
		reason, output, _ := strings.Cut(strings.TrimSpace(plain.Text(a.Reason)), "\n")
		if output != "" {
			reason = strings.TrimSuffix(reason, ":")
		}
		t.paint(plain.Wrap(fmt.Sprintf("%s, round %d: %s%s", shortOf(r.Summary, arm), a.Repeat, outcomeWords(a.Outcome), aside(reason)), indent, indent+indent), toneCodes[bad])
		t.quote(output)
		if r.Summary.Scored(row) {
			t.field("    score      ", twoPlaces(row.Score()))
		}
		if row.Submitted() {
			t.fieldIf("    wrong in   ", plain.Clip(wrongFields(a), taskColumns))
		}
		if r.Summary.Run.Imported == nil {
			t.missedReply(task, a)
		} else { // what a file leaves out is not known to be empty
			t.fieldIf("    extracted  ", clipWords(a.Extracted, replyColumns))
			t.fieldIf("    reply ends ", tailWords(a.Reply, replyColumns))
		}
		return nil
	})
}

// quotedLines is the most lines of a check's output that the list of misses shows.
const quotedLines = 20

// quote writes the last lines of a program's output, each with its own indent.
func (t terminal) quote(output string) {
	const margin = "    | "
	lines := slices.Collect(strings.Lines(output))
	if over := len(lines) - quotedLines; over > 1 {
		lines = slices.Replace(lines, 0, over, "… "+plain.Count(over, "line")+" before these")
	}
	for _, line := range lines {
		lead := margin + line[:min(len(line)-len(strings.TrimLeft(line, " ")), plain.Columns/4)]
		if line = strings.TrimSpace(line); plain.Width(lead+line) <= plain.Columns {
			t.paint(strings.TrimRight(lead+plain.Cut(line, 1000), " ") + "\n")
		} else {
			t.paint(plain.Wrap(plain.Clip(line, taskColumns), lead, lead+indent))
		}
	}
}

func (t terminal) missedTask(task tasks.Task, rubric string) {
	t.paint("\n"+plain.Clip(task.ID, plain.Columns)+"\n", "1")
	t.fieldIf("  question     ", plain.Clip(task.Question, taskColumns))
	t.fieldIf("  files        ", plain.Clip(strings.Join(fileNames(task), ", "), taskColumns))
	var truths []string
	columns := taskColumns
	for _, answer := range task.Answer {
		text, isJSON := spacedJSON(answer)
		if truths = append(truths, text); isJSON {
			columns = jsonColumns
		}
	}
	t.fieldIf("  truth        ", clipWords(strings.Join(truths, " | "), columns))
	t.fieldIf("  rubric       ", plain.Clip(cmp.Or(task.Rubric, rubric), taskColumns))
}

// missedReply shows the answer that was graded, and the end of the reply where that adds something.
func (t terminal) missedReply(task tasks.Task, a *runner.Attempt) {
	reply, replyIsJSON := spacedJSON(replyText(a))
	answer, answerIsJSON := spacedJSON(a.Extracted)
	switch {
	case answerIsJSON: // a reply around it would end in the same JSON
		t.field("    extracted  ", clipWords(answer, jsonColumns))
		return
	case replyIsJSON && strings.HasPrefix(strings.TrimSpace(a.Extracted), reply[:1]): // the answer is this JSON, cut short
	case len(task.Answer) > 0 || a.Extracted != "":
		t.field("    extracted  ", clipWords(answer, replyColumns))
	}
	switch {
	case replyIsJSON, reply == "":
		t.field("    reply      ", clipWords(reply, jsonColumns))
	case plain.Line(reply) != plain.Line(answer):
		t.field("    reply ends ", tailWords(reply, replyColumns))
	}
}

// spacedJSON puts a space after each comma and colon of a JSON object or list, so that lines can break there.
// It leaves any other text as it is.
func spacedJSON(text string) (_ string, isJSON bool) {
	value := jsontext.Value(text)
	if kind := value.Kind(); kind != '{' && kind != '[' || value.Compact(jsontext.SpaceAfterComma(true), jsontext.SpaceAfterColon(true)) != nil {
		return text, false
	}
	return string(value), true
}

// longestWord is the most bytes that a cut gives up in order to fall between two words.
const longestWord = 30

// clipWords is plain.Clip, ending with a whole word.
func clipWords(text string, columns int) string {
	clipped := plain.Clip(text, columns)
	if i := strings.LastIndexByte(clipped, ' '); i >= 0 && len(clipped)-i <= longestWord && clipped != plain.Line(text) {
		return clipped[:i] + " …"
	}
	return clipped
}

// tailWords is plain.Tail, starting with a whole word.
func tailWords(text string, columns int) string {
	clipped := plain.Tail(text, columns)
	if i := strings.IndexByte(clipped, ' '); i >= 0 && i <= longestWord && clipped != plain.Line(text) {
		return "…" + clipped[i:]
	}
	return clipped
}

func fileNames(task tasks.Task) (names []string) {
	for _, f := range task.Files {
		names = append(names, f.Name)
	}
	return names
}

func wrongFields(a *runner.Attempt) string {
	names := slices.DeleteFunc(slices.Sorted(maps.Keys(a.Fields)), func(name string) bool { return a.Fields[name] })
	return strings.Join(names, ", ")
}
