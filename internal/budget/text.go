package budget

import (
	"cmp"
	"fmt"
	"io"
	"slices"
	"strconv"
	"strings"

	"worthit/internal/plain"
)

// The text shows this much; the JSON has everything.
const (
	mostWindows = 12
	mostReplays = 8
)

// WriteText prints the report for a terminal, the prescription first.
func (r *Report) WriteText(w io.Writer) error {
	t := &text{Report: r, shown: r.Windows}
	if len(r.Windows) > mostWindows {
		t.shown = slices.Clone(r.Windows[len(r.Windows)-mostWindows:])
		if p := r.Prescription; p != nil && p.Window < t.shown[0].Number {
			t.shown[0] = r.Windows[p.Window-1]
		}
	}
	t.prescription()
	t.findings("Warnings", r.Warnings)
	t.effects()
	t.findings("Findings", r.Findings)
	t.windows()
	t.comparisons()
	t.replays()
	_, err := io.WriteString(w, strings.Join(t.blocks, "\n"))
	return err
}

// text is a report on its way to being blocks of lines, a blank line apart.
type text struct {
	*Report
	shown  []*Window
	blocks []string
}

func (t *text) add(block string) { t.blocks = append(t.blocks, block) }

func (t *text) paragraph(format string, args ...any) {
	t.add(plain.Wrap(fmt.Sprintf(format, args...), "", ""))
}

func (t *text) shows(window int) bool {
	return window == 0 || slices.ContainsFunc(t.shown, func(w *Window) bool { return w.Number == window })
}

// opening adds sentences that each start a line, below what was measured.
func (t *text) opening(aim string, sentences ...string) {
	runs, block := 0, ""
	for _, w := range t.Windows {
		runs += w.Count
	}
	if t.Simulated {
		block = "SIMULATED: figures from the demo model say nothing about a real one.\n"
	}
	for _, sentence := range append([]string{"Measured " + plain.Count(runs, wordsFor(t.Windows...).run) + " to place " + aim + "."}, sentences...) {
		block += plain.Wrap(sentence, "", "")
	}
	t.add(block)
}

// howSure says what a prescription from w rests on. Of n + 1 like runs, each is as likely as any to be the largest.
func howSure(w *Window) string {
	text := fmt.Sprintf("This rests on the largest of %s that %s. The next such %s has a 1 in %s chance of being larger",
		plain.Count(w.Closers, w.words().run), w.words().succeeded, w.words().run, plain.Int(w.Closers+1))
	if w.Censored {
		return text + ", and those that were killed may have needed more."
	}
	return text + "."
}

func (t *text) prescription() {
	meaning := "A window is a stretch of " + wordsFor(t.Windows...).run + "s with the same ceiling and nudge, as listed below."
	if p := t.Prescription; p != nil {
		if w := t.Windows[p.Window-1]; w.noTools {
			t.opening("a token ceiling", "Set the ceiling at "+plain.Int(p.Ceiling)+" tokens.", howSure(w))
		} else {
			t.opening("a token ceiling and an earlier nudge to wrap up",
				"Nudge at "+plain.Int(p.NudgeAt)+" tokens, and set the ceiling at "+plain.Int(p.Ceiling)+".", howSure(w))
		}
		t.add("  " + p.Flags + "\n")
		t.paragraph("%s %s", meaning, p.Message)
		return
	}
	t.opening("a token ceiling", "No ceiling can be advised yet. "+t.NextRun.Message)
	if t.NextRun.Command != "" {
		t.add("  " + plain.Text(t.NextRun.Command) + "\n")
	}
	t.paragraph("%s", meaning)
}

func (t *text) findings(title string, findings []Finding) {
	var list strings.Builder
	for _, f := range findings {
		if t.shows(f.Window) {
			list.WriteString(plain.Wrap(f.Message+" ["+f.Code+"]", "  - ", "    "))
		}
	}
	if list.Len() > 0 {
		t.add(title + "\n" + list.String())
	}
}

func (t *text) effects() {
	var list strings.Builder
	for _, w := range t.shown {
		if w.Effect != nil {
			list.WriteString(plain.Wrap(w.Effect.Message, "  - ", "    "))
		}
	}
	if list.Len() > 0 {
		t.add("What each ceiling did\n" + list.String())
	}
}

func (t *text) windows() {
	legend := "Windows\n"
	if len(t.shown) < len(t.Windows) {
		legend = fmt.Sprintf("Windows (%d of %s; --format json has the rest, with their findings)\n", len(t.shown), plain.Int(len(t.Windows)))
	}
	var rows [][]string
	for _, w := range t.shown {
		about := ""
		if w.Arm != "" {
			about = ", arm " + plain.Clip(w.Arm, 20)
		}
		if w.Meter != "" {
			about += ", " + w.Meter + " tokens"
		}
		rows = append(rows, []string{strconv.Itoa(w.Number), plain.Tail(w.Source, 68-plain.Width(about)) + about})
	}
	t.add(legend + plain.Table("  ", "rl", rows))

	say := wordsFor(t.shown...)
	// As many windows side by side as fit.
	for rest := t.shown; len(rest) > 0; {
		n := 1
		for n < len(rest) && fits(windowTable(rest[:n+1], say)) {
			n++
		}
		t.add(windowTable(rest[:n], say))
		rest = rest[n:]
	}
	t.add(plain.Wrap(fmt.Sprintf("The median need is over all %[1]ss, and allows for those that were cut short. "+
		"The tokens per %[2]s include those of %[1]ss that failed.", say.run, say.result), "  ", "  "))
}

func fits(table string) bool {
	header, _, _ := strings.Cut(table, "\n")
	return plain.Width(header) <= plain.Columns
}

func windowTable(windows []*Window, say words) string {
	var rows [][]string
	row := func(label string, cell func(*Window) string) {
		cells := []string{label}
		for _, w := range windows {
			cells = append(cells, cell(w))
		}
		rows = append(rows, cells)
	}
	row("", func(w *Window) string { return "Window " + strconv.Itoa(w.Number) })
	row("Ceiling", func(w *Window) string { return orNone(w.Ceiling) })
	if slices.ContainsFunc(windows, func(w *Window) bool { return w.Nudge != nil || w.NudgeLabel != "" }) {
		row("Nudge set for", func(w *Window) string { return cmp.Or(plain.Clip(w.NudgeLabel, 12), orNone(w.Nudge)) })
	}
	row(capital(say.run)+"s", func(w *Window) string { return plain.Int(w.Count) })
	row(capital(say.success)+"s", func(w *Window) string { return plain.Int(w.Closers) })
	row("Their fewest tokens", func(w *Window) string { return plain.Maybe(w.Floor, plain.Int) })
	row("Their median tokens", func(w *Window) string { return plain.Maybe(w.MedianCloser, plain.Round) })
	row("Their most tokens", func(w *Window) string { return plain.Maybe(w.LargestCloser, plain.Int) })
	row("Median need", medianNeed)
	row("Killed", func(w *Window) string { return plain.Int(w.Killed) })
	row("Share killed", func(w *Window) string { return plain.Maybe(w.RolloverRate, plain.Percent) })
	if slices.ContainsFunc(windows, func(w *Window) bool { return w.nudgeAt != nil }) {
		row("Nudged", func(w *Window) string { return plain.Int(w.Nudged) })
		row("Heeded the nudge", func(w *Window) string { return plain.Int(w.Honoured) })
		row("Median wrap-up", func(w *Window) string { return plain.Maybe(w.WrapUp, plain.Round) })
	}
	row("Tokens per "+say.result, func(w *Window) string { return plain.Maybe(w.TokensPerClose, plain.Round) })
	return plain.Table("  ", "lr", rows)
}

func capital(word string) string { return strings.ToUpper(word[:1]) + word[1:] }

func orNone(tokens *int) string {
	if tokens == nil {
		return "none"
	}
	return plain.Int(*tokens)
}

func medianNeed(w *Window) string {
	if w.MedianAbove != nil {
		return "> " + plain.Int(*w.MedianAbove)
	}
	return plain.Maybe(w.CensoredMedian, plain.Int)
}

func (t *text) comparisons() {
	share := func(n int, w *Window) string {
		return fmt.Sprintf("%d/%d (%s)", n, w.Count, plain.Percent(float64(n)/float64(w.Count)))
	}
	for _, c := range t.Comparisons {
		if !t.shows(c.ArmWindow) {
			continue
		}
		a, b := t.Windows[c.BaselineWindow-1], t.Windows[c.ArmWindow-1]
		t.add(fmt.Sprintf("Arms: window %d against window %d\n", b.Number, a.Number) + plain.Table("  ", "lr", [][]string{
			{"", plain.Clip(a.Arm, 20), plain.Clip(b.Arm, 20), "Fisher's p"},
			{"Finished some work", share(a.Closers, a), share(b.Closers, b), plain.P(c.ClosedP)},
			{"Killed", share(a.Killed, a), share(b.Killed, b), plain.P(c.KilledP)},
		}))
	}
}

// replays shows a spread of each uncapped window's ceilings, and the cheapest.
func (t *text) replays() {
	for _, w := range t.shown {
		if len(w.Ceilings) == 0 {
			continue
		}
		cheapest := slices.MinFunc(w.Ceilings, func(a, b Replay) int { return cmp.Compare(a.TokensPerClose, b.TokensPerClose) })
		picks := []Replay{cheapest}
		for i := range mostReplays {
			picks = append(picks, w.Ceilings[i*(len(w.Ceilings)-1)/(mostReplays-1)])
		}
		slices.SortFunc(picks, func(a, b Replay) int { return cmp.Compare(a.Ceiling, b.Ceiling) })
		rows := [][]string{{"Ceiling", "Accuracy", "Tokens per " + w.words().result}}
		if !w.fromLedger {
			rows[0][1] = "Successful runs"
		}
		for _, p := range slices.Compact(picks) {
			row := []string{plain.Int(p.Ceiling), plain.Percent(p.Accuracy), plain.Round(p.TokensPerClose)}
			if p == cheapest {
				row = append(row, "cheapest")
			}
			rows = append(rows, row)
		}
		title := fmt.Sprintf("Window %d, had it run under a ceiling with no notice", w.Number)
		if shown := len(rows) - 1; shown < len(w.Ceilings) {
			title += fmt.Sprintf(" (%d of %s ceilings shown)", shown, plain.Int(len(w.Ceilings)))
		}
		t.add(title + "\n" + plain.Table("  ", "rrrl", rows))
	}
}
