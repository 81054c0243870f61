package report

import (
	"bufio"
	"cmp"
	"fmt"
	"slices"
	"strings"

	"worthit/internal/plain"
)

const indent = "  "

// A terminal writes the text report.
type terminal struct {
	*bufio.Writer
	colour bool
	brief  bool // --details has more
}

var toneCodes = map[tone]string{good: "32", bad: "31", caution: "33", quiet: "2"}

// screenLines is the most that the short report should take.
const screenLines = 55

func writeText(w *bufio.Writer, r Report) error {
	switch {
	case r.Details:
		return writeSections(w, r, longSections(r))
	case r.Misses:
		return writeSections(w, r, shortSections(r))
	}
	return writeSections(w, r, onOneScreen(r, shortSections(r)))
}

// onOneScreen leaves out spare sections, from the last, until the report fits. If it cannot fit, it keeps them all.
func onOneScreen(r Report, all []section) []section {
	fits := func(body []section) bool {
		var text strings.Builder
		w := bufio.NewWriter(&text)
		return cmp.Or(writeSections(w, r, body), w.Flush()) == nil && strings.Count(text.String(), "\n") <= screenLines
	}
	body := slices.Clone(all)
	for i, sec := range slices.Backward(all) {
		if sec.spare && !fits(body) {
			body = slices.Delete(body, i, i+1)
		}
	}
	if len(body) < len(all) && fits(body) {
		return body
	}
	return all
}

func writeSections(w *bufio.Writer, r Report, body []section) error {
	t, s := terminal{w, r.Colour, !r.Details}, r.Summary
	if s.Simulated {
		t.paint(plain.Wrap(simulatedLabel, "", ""), toneCodes[caution])
	}
	for _, f := range Lead(s) {
		t.paint(plain.Wrap(f.Headline, "", ""), "1", toneCodes[f.Tone])
		for sentence := range strings.Lines(f.Detail) {
			t.paint(plain.Wrap(sentence, "", ""))
		}
		fmt.Fprintln(t)
	}
	t.paint(plain.Wrap(about(s), "", ""), toneCodes[quiet])
	for _, sec := range body {
		t.section(sec)
	}
	if r.Misses {
		return t.misses(r)
	}
	if sec := moreSection(r); len(sec.Parts) > 0 {
		t.section(sec)
	}
	return nil
}

// paint writes whole lines in the given ANSI styles, if there is colour.
func (t terminal) paint(lines string, styles ...string) {
	style := strings.Trim(strings.Join(styles, ";"), ";")
	for line := range strings.Lines(lines) {
		if t.colour && style != "" && line != "\n" {
			line = "\x1b[" + style + "m" + strings.TrimSuffix(line, "\n") + "\x1b[0m\n"
		}
		fmt.Fprint(t, line)
	}
}

func (t terminal) section(sec section) {
	t.paint("\n"+plain.Wrap(sec.Title, "", ""), "1")
	for _, p := range sec.Parts {
		switch {
		case p.Rows != nil:
			t.table(p)
		case p.Command != "":
			t.paint(plain.WrapCommand(p.Command, indent+indent))
		case sec.vital || sec.hanging: // a list, whose items need to stand apart
			t.paint(plain.Wrap(p.Text, indent, indent+indent), toneCodes[p.Tone(0)])
		default:
			t.paint(plain.Wrap(p.Text, indent, indent), toneCodes[p.Tone(0)])
		}
	}
}

// withHeaderLines gives a header a second row if any of its cells has two lines.
func (p part) withHeaderLines() part {
	if !p.tallHeader {
		return p
	}
	top, bottom := make([]string, len(p.Rows[0])), slices.Clone(p.Rows[0])
	for j, cell := range p.Rows[0] {
		if first, second, ok := strings.Cut(cell, "\n"); ok {
			top[j], bottom[j] = first, second
		}
	}
	p.Rows, p.tones = slices.Concat([][]string{top, bottom}, p.Rows[1:]), slices.Concat([]tone{neutral}, p.tones)
	return p
}

func (p part) widths() []int {
	widths := make([]int, len(p.Rows[0]))
	for _, row := range p.Rows {
		for j, cell := range row {
			widths[j] = max(widths[j], plain.Width(plain.Line(cell)))
		}
	}
	return widths
}

// width is what a table takes in a terminal if it is not split.
func (p part) width() (total int) {
	for _, w := range p.withHeaderLines().widths() {
		total += 2 + w
	}
	return total
}

// narrowed is a table without as many of its lesser columns as it takes to fit a terminal.
func (p part) narrowed() part {
	for _, header := range p.lesser {
		if j := slices.Index(p.Rows[0], header); j >= 0 && p.width() > plain.Columns {
			p.Rows, p.align = slices.Clone(p.Rows), p.align[:j]+p.align[j+1:]
			for i, row := range p.Rows {
				p.Rows[i] = slices.Concat(row[:j], row[j+1:])
			}
		}
	}
	return p
}

// table writes the columns that fit beside the first, and the rest below.
func (t terminal) table(p part) {
	if p.Rows[0] == nil {
		p.Rows, p.tones = p.Rows[1:], p.tones[min(1, len(p.tones)):]
	}
	if t.brief {
		p = p.narrowed()
	}
	p = p.withHeaderLines()
	widths := p.widths()
	room := plain.Columns - len(indent) - widths[0]
	for from := 1; from < len(widths); {
		to, used := from+1, 2+widths[from]
		for ; to < len(widths) && used+2+widths[to] <= room; to++ {
			used += 2 + widths[to]
		}
		align, chunk := p.align[:1]+p.align[min(from, len(p.align)-1):], make([][]string, len(p.Rows))
		for i, row := range p.Rows {
			chunk[i] = []string{row[0]}
			for _, cell := range row[from:to] {
				chunk[i] = append(chunk[i], plain.Clip(cell, room-2))
			}
		}
		if from > 1 {
			fmt.Fprintln(t)
		}
		for i, line := range slices.Collect(strings.Lines(plain.Table(indent, align, chunk))) {
			t.paint(line, toneCodes[p.Tone(i)])
		}
		from = to
	}
}

func (t terminal) fieldIf(label, text string) {
	if text != "" {
		t.field(label, text)
	}
}

func (t terminal) field(label, text string) {
	t.paint(plain.Wrap(cmp.Or(text, "(nothing)"), label, strings.Repeat(" ", len(label))))
}
