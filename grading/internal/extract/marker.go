package extract

import (
	"cmp"
	"slices"
	"strings"
	"unicode"

	"worthit/grading/internal/lex"
)

// A marker is a place where a reply announces its answer.
type marker struct {
	kind       markerKind
	start, end int
}

type markerKind int

const (
	noMarker markerKind = iota
	box                 // \boxed{
	phrase              // "the answer is"
	mention             // "to check the answer:", a prefix by its spelling alone
	label               // "Answer:", or the user's prefix
	field               // "answer": in JSON
)

// maxHints bounds the phrases and boxes that are tried in one reply.
const maxHints = 4

// findMarkers returns the last prefix in a reply, and the last few weaker
// markers after it, latest first. It passes over JSON fields unless asked.
func findMarkers(reply, prefix string, fields bool) (last marker, hints []marker) {
	own, needsColon := ownPrefix(prefix)
	words := lex.Prefixes()
	for i := len(reply) - 1; i >= 0 && last.kind < label; i-- {
		var m marker
		c := reply[i]
		switch end := i + len(own); {
		// A prefix as short as "A:" would be found all over in another case.
		case own != "" && c|0x20 == own[0]|0x20 && lex.HasPrefixFold(reply[i:], own) && (len(own) > 2 || reply[i:end] == own) && lex.WholeWord(reply, i, end):
			if after, colon := colonAt(reply, end); colon && isField(reply, i, end) {
				m = marker{field, i, after}
			} else if colon || !needsColon {
				m = marker{label, i, after}
			} else {
				m = cueMarker(reply, i, words[c])
			}
		case len(words[c]) > 0 && (c > unicode.MaxASCII || !lex.IsLetter(lex.ByteAt(reply, i-1))):
			m = cueMarker(reply, i, words[c])
		case c == '\\' && lex.StartsWith(reply[i:], `\boxed{`, `\boxed {`, `\fbox{`):
			m = marker{box, i, i + strings.IndexByte(reply[i:], '{') + 1}
		}
		switch {
		case m.kind == noMarker, m.kind == field && !fields:
		case m.kind >= label:
			last = m
		default:
			if m.kind == mention && last.kind == noMarker {
				last = m
			}
			if len(hints) < maxHints {
				hints = append(hints, m)
			}
		}
	}
	return last, slices.DeleteFunc(hints, func(h marker) bool { return h.start < last.end })
}

// ownPrefix splits the user's prefix from its colon, so that emphasis and spaces may come between the two.
func ownPrefix(prefix string) (word string, colon bool) {
	prefix = strings.TrimSpace(prefix)
	word = cmp.Or(strings.Trim(strings.TrimRight(prefix, ":：* "), "*"), prefix)
	if colon = strings.ContainsAny(prefix[strings.Index(prefix, word)+len(word):], ":："); colon && lex.Is(strings.Trim(word, `"`), lex.Prefix) {
		return "", false // the built-in rules know more of its variants
	}
	return word, colon
}

func isField(s string, start, end int) bool {
	quote := func(c byte) bool { return c == '"' || c == '\'' }
	return quote(s[end-1]) || start > 0 && end < len(s) && quote(s[end]) && (quote(s[start-1]) || s[start-1] == '_' || s[start-1] == ' ')
}

var colonMark = lex.Pattern(`^(</b>|</strong>)?[*_\x60"'}\] \t\xa0]*[:：](</b>|</strong>|[*_]+(?:[ \t]|(?m:\r?$)))?`)

// colonAt looks for a colon at i, with the end of any emphasis on either side. Without one, end is i.
func colonAt(s string, i int) (end int, ok bool) {
	if strings.HasPrefix(s[i:], ": ") { // as in nearly every reply
		return i + 1, true
	}
	found := colonMark().FindString(s[i:min(i+24, len(s))])
	return i + len(found), found != ""
}

// lineBefore returns the last few bytes of the line that leads up to i.
func lineBefore(s string, i int) string {
	s = s[max(0, i-80):i]
	return s[strings.LastIndexByte(s, '\n')+1:]
}

// cueMarker reads the marker that starts at s[i] with the longest of some words for "answer".
func cueMarker(s string, i int, words []string) marker {
	end := i
	for _, word := range words {
		if lex.HasPrefixFold(s[i:], word) {
			end = max(end, i+len(word))
		}
	}
	if end == i || lex.InWord(lex.LastRune(s[:end])) && (lex.InWord(lex.FirstRune(s[end:])) || lex.InWord(lex.LastRune(s[:i]))) {
		return marker{}
	}
	before := strings.TrimRight(lineBefore(s, i), " *_")
	var previous lex.Word
	if ws := lex.Words(before[max(0, len(before)-16):]); len(ws) > 0 && !strings.HasSuffix(before, ".") {
		previous = ws[len(ws)-1]
	}
	rest, _, _ := strings.Cut(s[end:min(end+80, len(s))], "\n")
	tail, _ := lex.CutWord(rest, lex.Final)
	if n := strings.IndexByte(tail, ')'); n > 0 && strings.HasPrefix(tail, " (") {
		tail = tail[n+1:] // "Answer (in dollars):"
	}
	after, colon := colonAt(s, end+len(rest)-len(tail))
	switch heading := strings.Trim(before, "#*_ "); {
	case previous.Is(lex.Discarded):
		return marker{}
	case colon && isField(s, i, end):
		return marker{field, i, after}
	case colon && previous.Is(lex.Determiner):
		return marker{mention, i, after}
	case colon:
		return marker{label, i, after}
	case strings.HasPrefix(rest, "】"), strings.HasPrefix(rest, ">") && (strings.HasSuffix(before, "<") || strings.HasSuffix(before, "<final")):
		return marker{label, i, end + len(string(lex.FirstRune(rest)))}
	case (heading == "" || lex.Is(heading, lex.Final)) && strings.Trim(tail, "*_ \r") == "":
		return marker{label, i, end + len(rest)}
	}
	n := verbEnd(rest)
	if n == 0 || lex.OneOf(previous.Text, "this that your") {
		return marker{}
	}
	after, _ = colonAt(s, end+n)
	return marker{phrase, i, after}
}

// verbEnd returns the end of the "is" that ties "answer" to what follows, or 0.
func verbEnd(s string) int {
	if tail, ok := lex.CutAny(strings.TrimLeft(s, "* "), "=", "- ", "– ", "— "); ok {
		return len(s) - len(tail)
	}
	for _, w := range lex.Words(s) {
		switch {
		case strings.ContainsAny(s[:w.Start], `.,"`):
			return 0
		case w.Is(lex.Copula), w.Is(lex.Option) && !w.Is(lex.English):
			return w.End
		case !w.Is(lex.Function) && w.Text != "*" && !strings.HasPrefix(s, " to "): // "the answer to your question is"
			return 0
		}
	}
	return 0
}
