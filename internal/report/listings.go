package report

import (
	"bufio"
	"cmp"
	"fmt"
	"io"
	"reflect"
	"slices"
	"strings"

	"worthit/internal/analysis"
	"worthit/internal/plain"
	"worthit/prices"
	"worthit/tasks"
)

// WriteEstimate prints a dry run as text.
func WriteEstimate(w io.Writer, e *analysis.DryRun) error {
	t := terminal{Writer: bufio.NewWriter(w)}
	if e.Simulated {
		t.paint(simulatedLabel + "\n\n")
	}
	if e.Agents {
		t.agentEstimate(e)
		return t.Flush()
	}
	about, calls := "about", plain.Count(e.Calls, "call")
	if e.Tools { // every tool turn adds a call
		about, calls = "at least", "at least "+calls
	}
	cost := "an unknown cost, since a model or its service tier has no rate"
	if e.CostUSD != nil {
		cost = about + " " + plain.USD(*e.CostUSD)
	}
	text := fmt.Sprintf("Dry run: nothing was called. With %s and %s, the run would make %s with %s %s input tokens, for %s.",
		plain.Count(e.Tasks, "task"), plain.Count(e.Repeats, "round"), calls, about, plain.Int(e.Input), cost)
	text += reusedEstimate(e)
	if e.RepeatsFit != nil {
		text += fmt.Sprintf(" Under --max-cost %s, %s should fit.", plain.USD(*e.MaxCostUSD), plain.Count(*e.RepeatsFit, "round"))
	}
	t.paint(plain.Wrap(text, "", ""))

	rows := [][]string{{"", "calls", "input tokens", "output per call", "cost"}}
	for _, a := range e.Arms {
		rows = append(rows, []string{name(a.Name), plain.Int(a.Calls), plain.Int(a.Input), plain.Int(a.Output), plain.Maybe(a.CostUSD, plain.USD)})
	}
	note := "Input is counted with o200k, and is an estimate. Output per call is an assumption by effort, reasoning included: " +
		"measure yours with --limit 5 --repeats 1."
	if j := e.Judge; j != nil {
		rows = append(rows, []string{"(judge)", plain.Int(j.Calls), plain.Int(j.Input), plain.Int(j.Output), plain.Maybe(j.CostUSD, plain.USD)})
		if j.AtMost {
			note += " The judge is counted for every reply, though with no rubric it is asked only about those that the rules reject."
		}
	}
	if e.Tools {
		note += " Only first turns are counted, and every tool turn adds a call."
	}
	t.section(section{Title: "Estimate", Parts: []part{{Rows: rows, align: "lr"}, paragraph(note, neutral)}})

	t.firstRequests(e)
	return t.Flush()
}

// agentEstimate gives no cost, since that depends on what the agent will send.
func (t terminal) agentEstimate(e *analysis.DryRun) {
	attempts := 0
	for _, a := range e.Arms {
		attempts += a.Calls
	}
	t.paint(plain.Wrap(fmt.Sprintf("Dry run: nothing was run or called. With %s and %s, the run would make %s. "+
		"What an agent spends cannot be told from its prompt: measure it with --limit 2 --repeats 1, and cap it with --max-cost.",
		plain.Count(e.Tasks, "task"), plain.Count(e.Repeats, "round"), plain.Count(attempts, "attempt"))+reusedEstimate(e), "", ""))
	t.firstRequests(e)
}

// firstRequests shows what each arm would do with the first task.
func (t terminal) firstRequests(e *analysis.DryRun) {
	for i, a := range e.Arms {
		t.paint("\nArm " + name(a.Name) + ", task " + name(a.Task) + "\n")
		// These are not wrapped, so that they stay JSON and commands.
		for _, line := range sentBy(a, e.Check) {
			if line[1] != "" {
				t.paint(fmt.Sprintf("  %-7s %s\n", line[0], plain.Text(line[1])))
			}
		}
		if same := slices.IndexFunc(e.Arms[:i], func(b analysis.DryRunArm) bool {
			return slices.Equal(a.Messages, b.Messages) && reflect.DeepEqual(a.Offered, b.Offered)
		}); same >= 0 {
			t.field("  with    ", "the same messages as arm "+name(e.Arms[same].Name))
		} else {
			t.request(a.Messages, a.Files, a.Offered)
		}
		if a.Notice.Mode != "" {
			t.field("  notice  ", string(a.Notice.Mode)+": "+a.Notice.Text)
		}
	}
}

// sentBy is the labels and values of what an arm sends or runs.
func sentBy(a analysis.DryRunArm, check string) [][2]string {
	if a.Agent == "" {
		return [][2]string{{"POST", a.URL}, {"body", string(a.Settings)}}
	}
	lines := [][2]string{{"agent", a.Agent}, {"env", strings.Join(a.Env, " ")}, {"check", check}}
	if a.URL != "" {
		lines = append(lines, [2]string{"proxy", "passes its requests on with these settings, or the like in its API: " + string(a.Settings)})
	}
	return lines
}

// WriteRequest prints the messages that one task is asked in, with its files and tools.
func WriteRequest(w io.Writer, title string, messages []tasks.Message, task tasks.Task) error {
	t := terminal{Writer: bufio.NewWriter(w)}
	t.paint("\n" + plain.Line(title) + "\n")
	t.request(messages, task.Files, task.Tools)
	return t.Flush()
}

// request prints each text whole, and breaks its lines only where it does itself.
func (t terminal) request(messages []tasks.Message, files []tasks.File, tools []tasks.Tool) {
	verbatim := func(label, text string) {
		label = fmt.Sprintf("  %-7s ", label)
		for line := range strings.Lines(plain.Text(text)) {
			t.paint(strings.TrimRight(label+line, " \n") + "\n")
			label = strings.Repeat(" ", len(label))
		}
	}
	for _, m := range messages {
		verbatim(strings.Replace(m.Role, "assistant", "model", 1), m.Content)
	}
	for _, f := range files {
		verbatim("file", fmt.Sprintf("%s (%s, %s bytes)", plain.Line(f.Name), f.Type, plain.Int(int(f.Size))))
	}
	for _, tool := range tools {
		verbatim("tool", tool.Name+": "+tool.Description+"\n"+string(tool.Parameters))
	}
}

// WriteRates prints a price list, or all that is known of a single rate.
func WriteRates(w io.Writer, rates []prices.Rate) error {
	t := terminal{Writer: bufio.NewWriter(w)}
	number := func(x float64) string { return fmt.Sprintf("%.6g", x) }
	rows := [][]string{{"", "input", "cached", "output", "as of", ""}}
	add := func(label string, r prices.Rate, remark string) {
		rows = append(rows, []string{label, number(r.Input), number(r.CachedInput), number(r.Output), cmp.Or(r.Date, "undated"), remark})
		for _, tier := range r.LongContext {
			rows = append(rows, []string{"- prompts over " + plain.Int(tier.Above), number(tier.Input), number(tier.CachedInput), number(tier.Output), "", ""})
		}
	}
	for _, r := range rates {
		remark := ""
		switch {
		case r.Provider == "demo":
			remark = "simulated"
		case r.ServiceTier != "":
			remark = name(r.ServiceTier) + " tier"
		case r.Retired != "":
			remark = "retired"
		case r.Note != "":
			remark = "has a note"
		}
		add(name(r.Model), r, remark)
		if len(rates) == 1 {
			for _, at := range r.ServiceTiers {
				add(name(at.ServiceTier)+" tier", at, "")
			}
		}
	}
	t.paint("USD per million tokens\n")
	t.table(part{Rows: rows, align: "lrrrl"})
	if len(rates) != 1 {
		t.paint("`worthit prices MODEL` shows a rate's service tiers, source and note.\n")
		return t.Flush()
	}
	r := rates[0]
	detail := func(label, text string) {
		if text != "" && text != "0" {
			t.field(fmt.Sprintf("%-12s", label), text)
		}
	}
	fmt.Fprintln(t)
	detail("provider", r.Provider)
	detail("cache write", number(r.CacheWrite))
	detail("for an hour", number(r.CacheWriteHour))
	detail("reasoning", number(r.Reasoning))
	detail("efforts", strings.Join(r.Efforts, ", "))
	detail("retired", r.Retired)
	detail("note", r.Note)
	detail("source", r.Source)
	return t.Flush()
}
