package report

import (
	"bufio"
	"fmt"
	"html"
	"regexp"
	"slices"
	"strings"
	"unicode"

	"worthit/internal/plain"
)

// markdownLimit keeps the report, in bytes, under what a pull-request comment may hold.
const markdownLimit = 59_000

func writeMarkdown(w *bufio.Writer, r Report) error {
	s := r.Summary
	var blocks []string
	if s.Simulated {
		blocks = append(blocks, "> "+escapeMarkdown(simulatedLabel))
	}
	// The lists that come first are cut short, so that none can crowd out the next.
	findings, dropped := worstFirst(Lead(s), func(f Finding) tone { return f.Tone })
	for _, f := range findings {
		blocks = append(blocks, strings.TrimSpace("### "+escapeMarkdown(f.Headline)+"\n\n"+escapeMarkdown(f.Detail)))
	}
	blocks = append(blocks, escapeMarkdown(about(s)))
	// The short report is open, and the long one folded below it.
	for _, sec := range shortSections(r) {
		if sec.vital {
			var cut int
			sec.Parts, cut = worstFirst(sec.Parts, func(p part) tone { return p.Tone(0) })
			dropped += cut
		}
		blocks = append(blocks, markdownSection(sec, false))
	}
	for _, sec := range sections(r) {
		if !sec.vital {
			blocks = append(blocks, markdownSection(sec, true))
		}
	}
	size := 0
	for _, block := range blocks {
		if size+len(block)+2 > markdownLimit {
			dropped++
			continue
		}
		size += len(block) + 2
		fmt.Fprint(w, block, "\n\n")
	}
	if dropped > 0 {
		fmt.Fprintf(w, "%s did not fit in a comment. The JSON and HTML reports have everything.\n", plain.Count(dropped, "part"))
	}
	return nil
}

// worstFirst cuts a long list down, keeping bad news before good, and counts what it cut.
func worstFirst[T any](items []T, toneOf func(T) tone) ([]T, int) {
	if len(items) <= listed {
		return items, 0
	}
	order := []tone{bad, caution, good, neutral}
	slices.SortStableFunc(items, func(a, b T) int { return slices.Index(order, toneOf(a)) - slices.Index(order, toneOf(b)) })
	return items[:listed], len(items) - listed
}

func markdownSection(sec section, folded bool) string {
	var parts []string
	for _, p := range sec.Parts {
		switch {
		case p.Rows != nil:
			parts = append(parts, markdownTable(p))
		case p.Command != "":
			fence := "```"
			for strings.Contains(p.Command, fence) {
				fence += "`"
			}
			parts = append(parts, fence+"sh\n"+plain.Text(p.Command)+"\n"+fence)
		default:
			parts = append(parts, escapeMarkdown(p.Text))
		}
	}
	if sec.vital {
		return "**" + escapeMarkdown(sec.Title) + "**\n\n- " + strings.Join(parts, "\n- ")
	}
	if !folded {
		return "**" + escapeMarkdown(sec.Title) + "**\n\n" + strings.Join(parts, "\n\n")
	}
	return "<details><summary>" + html.EscapeString(unlink(plain.Line(sec.Title))) + "</summary>\n\n" + strings.Join(parts, "\n\n") + "\n\n</details>"
}

func markdownTable(p part) string {
	columns := len(p.Rows[len(p.Rows)-1])
	var lines []string
	for _, row := range p.Rows {
		cells := make([]string, columns) // a nil header stays blank
		for j, cell := range row {
			cells[j] = escapeMarkdown(cell)
		}
		lines = append(lines, "| "+strings.Join(cells, " | ")+" |")
	}
	rule := "|"
	for j := range columns {
		rule += either(p.Right(j), "--:|", ":--|")
	}
	return strings.Join(slices.Insert(lines, 1, rule), "\n")
}

// linkable matches the start of what GitHub would turn into a mention, a
// reference, a link or an emoji even after it has been escaped.
var linkable = regexp.MustCompile(`(?i)^(?:[@#]\S|://|:[\w+-]{1,64}:)`)

// unlink breaks all that with a zero-width space.
func unlink(s string) string {
	var b strings.Builder
	for i, r := range s {
		b.WriteRune(r)
		after := func(word string) bool { return strings.EqualFold(s[max(0, i-len(word)):i], word) }
		if r == '.' && after("www") || r == '-' && after("gh") && i+1 < len(s) && unicode.IsDigit(rune(s[i+1])) ||
			strings.ContainsRune("@#:", r) && linkable.MatchString(s[i:]) {
			b.WriteRune('\u200b')
		}
	}
	return b.String()
}

// escapeMarkdown makes s one line of inert text.
func escapeMarkdown(s string) string {
	runes := []rune(unlink(plain.Line(s)))
	word := func(i int) bool {
		return i >= 0 && i < len(runes) && (unicode.IsLetter(runes[i]) || unicode.IsDigit(runes[i]))
	}
	var b strings.Builder
	leading := true // only digits so far, so a list or a rule could still start
	for i, r := range runes {
		marker := leading && strings.ContainsRune("-+=.)", r) && !word(i+1)
		leading = leading && unicode.IsDigit(r)
		switch {
		case r == '<' || r == '>' || r == '&':
			b.WriteString(html.EscapeString(string(r)))
			continue
		case r == '_' && word(i-1) && word(i+1): // inside a word it is no emphasis
		case marker || strings.ContainsRune("\\`*_[]|~$#", r):
			b.WriteByte('\\')
		}
		b.WriteRune(r)
	}
	return b.String()
}
