// Package plain lays out text for a terminal: it disarms what users and
// servers wrote, wraps and aligns by display width, and formats numbers.
package plain

import (
	"fmt"
	"slices"
	"strings"
	"unicode"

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
	var b strings.Builder
	for _, r := range strings.ReplaceAll(s, "\r\n", "\n") {
		switch {
		case r == '\n':
			b.WriteRune(r)
		case r == '\t':
			b.WriteByte(' ')
		case unicode.IsControl(r):
			fmt.Fprintf(&b, `\x%02x`, r)
		case unicode.In(r, unicode.Bidi_Control, unicode.Zl, unicode.Zp):
			fmt.Fprintf(&b, `\u%04x`, r)
		default:
			b.WriteRune(r)
		}
	}
	return b.String()
}

// Line is Text on one line, with each run of white space made one space.
func Line(s string) string { return strings.Join(strings.Fields(Text(s)), " ") }

// Clip is Line cut to width columns, with an ellipsis where the end was.
func Clip(s string, width int) string { return widths.Truncate(Line(s), width, "…") }

// Tail is Line cut to width columns, with an ellipsis where the start was.
func Tail(s string, width int) string {
	s = Line(s)
	if over := Width(s) - width; over > 0 {
		return widths.TruncateLeft(s, over+1, "…")
	}
	return s
}

// Wrap fills Line(s) to Columns. The first line starts with first and the
// others with rest; the result ends in a newline.
func Wrap(s, first, rest string) string {
	var b strings.Builder
	b.WriteString(first)
	used, empty := Width(first), true
	room := Columns - Width(rest)
	for _, word := range words(Text(s)) {
		// Chinese has no spaces, so a "word" may need several lines.
		for piece := range strings.SplitSeq(widths.Wrap(word, room), "\n") {
			w := Width(piece)
			if !empty && used+1+w > Columns {
				b.WriteString("\n" + rest)
				used, empty = Width(rest), true
			}
			if !empty {
				b.WriteByte(' ')
				used++
			}
			b.WriteString(piece)
			used, empty = used+w, false
		}
	}
	return b.String() + "\n"
}

// words splits s at white space, but keeps a unit of time with its number.
func words(s string) []string {
	var list []string
	for word := range strings.FieldsSeq(s) {
		unit := slices.Contains([]string{"ms", "s", "min", "h"}, strings.TrimRight(word, ".,;:)"))
		if last := len(list) - 1; unit && last >= 0 && strings.Trim(list[last], "0123456789.") == "" {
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
	var width []int
	for _, row := range rows {
		for i, cell := range row {
			if i == len(width) {
				width = append(width, 0)
			}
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

// Command quotes args so that a POSIX shell reads them back unchanged.
func Command(args ...string) string {
	special := func(r rune) bool {
		return !unicode.IsLetter(r) && !unicode.IsDigit(r) && !strings.ContainsRune("-_./:=,@%+", r)
	}
	quoted := make([]string, len(args))
	for i, arg := range args {
		quoted[i] = arg
		if arg == "" || strings.ContainsFunc(arg, special) {
			quoted[i] = "'" + strings.ReplaceAll(arg, "'", `'\''`) + "'"
		}
	}
	return strings.Join(quoted, " ")
}

// WrapCommand breaks a Command between flags, with backslashes, so that it fits
// Columns wherever its arguments allow and can still be pasted.
func WrapCommand(command, indent string) string {
	command = Text(command)
	var groups []string
	quoted, start := false, 0
	for i := 0; i < len(command); i++ {
		switch c := command[i]; {
		case c == '\'':
			quoted = !quoted
		case c == '\\' && !quoted:
			i++
		case c == ' ' && !quoted:
			// A flag stays with its value, unless the two are too long for a line.
			rest, _, _ := strings.Cut(command[i+1:], " ")
			if strings.HasPrefix(rest, "--") || Width(command[start:i]+rest) > Columns-len(indent)-5 {
				groups, start = append(groups, command[start:i]), i+1
			}
		}
	}
	out, used := indent, len(indent)
	for i, group := range append(groups, command[start:]) {
		if i > 0 && used+1+Width(group)+2 > Columns {
			out, used = out+" \\\n"+indent+" ", len(indent)+1
		}
		if i > 0 {
			out, used = out+" ", used+1
		}
		out, used = out+group, used+Width(group)
	}
	return out + "\n"
}
