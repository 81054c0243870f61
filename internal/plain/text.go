// Package plain lays out text for a terminal: it escapes what users and
// servers wrote, wraps and aligns by display width, and formats numbers.
package plain

import (
	"fmt"
	"slices"
	"strings"
	"unicode"
	"unicode/utf8"

	"github.com/agnivade/levenshtein"
	"github.com/mattn/go-runewidth"
)

// Columns is the width that every text output fits.
const Columns = 80

// widths ignores the locale, so that a report is the same on every machine.
var widths = &runewidth.Condition{StrictEmojiNeutral: true}

// Width is the number of terminal columns that s takes.
func Width(s string) int { return widths.StringWidth(s) }

// Text spells out every character that could drive a terminal or reorder a
// line. Newlines stay, and a tab becomes a space.
func Text(s string) string {
	if !slices.ContainsFunc([]byte(s), func(c byte) bool { return (c < ' ' || c > '~') && c != '\n' }) {
		return s // printable ASCII, the usual case
	}
	var b strings.Builder
	for _, r := range strings.ReplaceAll(s, "\r\n", "\n") {
		switch {
		case !unsafe(r):
			b.WriteRune(r)
		case r == '\t':
			b.WriteByte(' ')
		case unicode.IsControl(r):
			fmt.Fprintf(&b, `\x%02x`, r)
		default:
			fmt.Fprintf(&b, `\u%04x`, r)
		}
	}
	return b.String()
}

// StartsAsFormula reports whether a spreadsheet would run a cell as a formula. A plain negative number is none.
func StartsAsFormula(cell string) bool {
	start := strings.TrimSpace(cell)
	if digits, negative := strings.CutPrefix(start, "-"); negative && digits != "" && strings.Trim(digits, "0123456789.") == "" {
		return false
	}
	first, _ := utf8.DecodeRuneInString(start)
	return strings.ContainsRune("=+-@＝＋－＠", first)
}

// unsafe reports whether Text changes r.
func unsafe(r rune) bool {
	return r != '\n' && unicode.IsControl(r) || r > unicode.MaxLatin1 && unicode.In(r, unicode.Bidi_Control, unicode.Zl, unicode.Zp)
}

// Line is Text on one line, with each run of white space made one space.
func Line(s string) string { return strings.Join(strings.Fields(Text(s)), " ") }

// Cut keeps at most the first n bytes of s, in whole characters, and adds an
// ellipsis if it left anything out. Unlike Clip, it changes nothing else.
func Cut(s string, n int) string {
	if len(s) <= n {
		return s
	}
	return s[:RuneStart(s, n)] + "…"
}

// CutChars is Cut for at most n characters, after the space around s has been trimmed.
func CutChars(s string, n int) string {
	s = strings.TrimSpace(s)
	if runes := []rune(s); len(runes) > n {
		return string(runes[:n]) + "…"
	}
	return s
}

// Cause is the first line of an error, without the hints that follow it.
func Cause(err error) string {
	cause, _, _ := strings.Cut(err.Error(), "\n")
	return cause
}

// CutMiddle splits s into a head and a tail of at most n bytes together, in
// whole characters, and the middle, which is empty if s fits in n bytes.
func CutMiddle(s string, n int) (head, middle, tail string) {
	if len(s) <= n {
		return s, "", ""
	}
	from, to := RuneStart(s, n/2), len(s)-n/2
	for to < len(s) && !utf8.RuneStart(s[to]) {
		to++
	}
	return s[:from], s[from:to], s[to:]
}

// RuneStart moves i back to the start of the character that it points into.
func RuneStart(s string, i int) int {
	for n := 1; n < utf8.UTFMax && i > 0 && i < len(s) && !utf8.RuneStart(s[i]); n++ {
		i--
	}
	return max(0, i)
}

// columnBytes bounds the size of clipped text, which its width does not: any
// number of combining marks take no column.
const columnBytes = 16

// Clip is Line cut to width columns, with an ellipsis where the end was.
func Clip(s string, width int) string {
	return widths.Truncate(Cut(Line(s), columnBytes*width), width, "…")
}

// Tail is Line cut to width columns, with an ellipsis where the start was.
func Tail(s string, width int) string {
	if s = Line(s); len(s) > columnBytes*width {
		s = "…" + strings.ToValidUTF8(s[len(s)-columnBytes*max(0, width):], "")
	}
	if over := Width(s) - width; over > 0 {
		// Half of a wide character comes back as a space.
		return "…" + strings.TrimLeft(widths.TruncateLeft(s, over+1, ""), " ")
	}
	return s
}

// Abridge is Line cut to width columns, with an ellipsis in the middle. It suits
// names, which often differ only at their ends.
func Abridge(s string, width int) string {
	if s = Line(s); Clip(s, width) == s {
		return s
	}
	return strings.TrimSuffix(Clip(s, width/2), "…") + Tail(s, width-width/2+1)
}

// Wrap fills Line(s) to Columns. The first line starts with first and the
// others with rest; the result ends in a newline.
func Wrap(s, first, rest string) string {
	room := Columns - Width(rest)
	pieces := make([]string, 0, 1+strings.Count(s, " "))
	for _, word := range words(Text(s)) {
		// Chinese has no spaces, so a "word" may need several lines.
		pieces = slices.AppendSeq(pieces, strings.SplitSeq(widths.Wrap(word, room), "\n"))
	}
	return fill(pieces, Columns, first, "\n", rest)
}

// fill joins pieces with spaces, behind first. Where a piece would pass the
// limit, it ends the line with lineBreak and starts the next with rest.
func fill(pieces []string, limit int, first, lineBreak, rest string) string {
	var b strings.Builder
	b.WriteString(first)
	used := Width(first)
	for i, piece := range pieces {
		w := Width(piece)
		if i > 0 && used+1+w > limit {
			b.WriteString(lineBreak + rest)
			used = Width(rest)
		} else if i > 0 {
			b.WriteByte(' ')
			used++
		}
		b.WriteString(piece)
		used += w
	}
	return b.String() + "\n"
}

// words splits s at white space, but keeps a unit of time with its number, and a change such as (0→3) with what changed.
func words(s string) []string {
	var list []string
	for word := range strings.FieldsSeq(s) {
		unit := slices.Contains([]string{"ms", "s", "min", "h"}, strings.TrimRight(word, ".,;:)"))
		change := word[0] == '(' && strings.Contains(word, "→")
		if last := len(list) - 1; last >= 0 && (unit && strings.Trim(list[last], "0123456789.") == "" || change) {
			list[last] += " " + word
		} else {
			list = append(list, word)
		}
	}
	return list
}

// Table aligns rows in columns two spaces apart, behind indent. align has a
// letter for each column, l or r; its last letter serves the remaining ones.
func Table(indent, align string, rows [][]string) string {
	width := map[int]int{} // of each column
	for _, row := range rows {
		for i, cell := range row {
			width[i] = max(width[i], Width(Line(cell)))
		}
	}
	var b strings.Builder
	for _, row := range rows {
		cells := make([]string, len(row))
		for i, cell := range row {
			if align[min(i, len(align)-1)] == 'r' {
				cells[i] = widths.FillLeft(Line(cell), width[i])
			} else {
				cells[i] = widths.FillRight(Line(cell), width[i])
			}
		}
		b.WriteString(strings.TrimRight(indent+strings.Join(cells, "  "), " ") + "\n")
	}
	return b.String()
}

// List joins items as a sentence does: "a, b and c".
func List(items []string) string {
	if len(items) < 2 {
		return strings.Join(items, "")
	}
	return strings.Join(items[:len(items)-1], ", ") + " and " + items[len(items)-1]
}

// Nearest returns the choice that word most likely misspells, ignoring case:
// the one that is fewest edits away, and the first of several. It allows two
// edits, or fewer where two would change over half of either word.
func Nearest(word string, choices []string) (string, bool) {
	const maxEdits = 2
	best, fewest := "", maxEdits+1
	for _, choice := range choices {
		if len(word) > len(choice)+4*maxEdits { // a character has at most four bytes
			continue
		}
		edits := levenshtein.ComputeDistance(strings.ToLower(word), strings.ToLower(choice))
		if edits < fewest && edits <= min(len(word), len(choice))/2 {
			best, fewest = choice, edits
		}
	}
	return best, fewest <= maxEdits
}
