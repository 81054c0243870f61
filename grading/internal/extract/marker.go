package extract

import (
	"slices"
	"strings"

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
	own := newOwnPrefix(prefix)
	for i := len(reply) - 1; i >= 0 && last.kind < label; i-- {
		var m marker
		c := reply[i]
		if own.word != "" && (c|0x20 == own.word[0]|0x20) {
			m = own.at(reply, i)
		}
		switch {
		case m.kind != noMarker:
		case c == 'a', c == 'A':
			m = englishMarker(reply, i)
		case c == "答"[0]:
			m = chineseMarker(reply, i)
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
	if last.kind == label && lex.ByteAt(reply, last.start-1) == '"' && lex.ByteAt(reply, last.end) == '"' {
		last.end++ // the prefix is in quotes, as in the prompt
	}
	return last, slices.DeleteFunc(hints, func(h marker) bool { return h.start < last.end })
}

// ownPrefix is the user's prefix, with its colon apart so that emphasis and
// spaces may come between the two.
type ownPrefix struct {
	word  string
	colon bool
}

func newOwnPrefix(prefix string) ownPrefix {
	prefix = strings.TrimSpace(prefix)
	word := strings.Trim(strings.TrimRight(prefix, ":：* "), "*")
	if word == "" {
		return ownPrefix{word: prefix}
	}
	colon := strings.ContainsAny(prefix[strings.Index(prefix, word)+len(word):], ":：")
	if bare := strings.Trim(word, `"`); colon && (strings.EqualFold(bare, "answer") || bare == "答案") {
		return ownPrefix{} // the built-in rules know more of its variants
	}
	return ownPrefix{word, colon}
}

func (p ownPrefix) at(s string, i int) marker {
	end := i + len(p.word)
	// A prefix as short as "A:" would be found all over in another case.
	if !lex.HasPrefixFold(s[i:], p.word) || len(p.word) < 3 && s[i:end] != p.word || !lex.WholeWord(s, i, end) {
		return marker{}
	}
	switch after, colon := colonAt(s, end); {
	case colon && isField(s, i, end):
		return marker{field, i, after}
	case colon, !p.colon:
		return marker{label, i, after}
	}
	return marker{}
}

func isField(s string, start, end int) bool {
	quote := func(c byte) bool { return c == '"' || c == '\'' }
	return quote(s[end-1]) || start > 0 && end < len(s) && quote(s[end]) && (quote(s[start-1]) || s[start-1] == '_' || s[start-1] == ' ')
}

// colonAt looks for a colon at i, with the end of any emphasis on either side.
// Without one, end is i.
func colonAt(s string, i int) (end int, ok bool) {
	rest := s[i:min(i+24, len(s))]
	after, _ := lex.CutAny(rest, "</b>", "</strong>")
	after, ok = lex.CutAny(strings.TrimLeft(after, "*_`\"'}] \t\u00a0"), ":", "：")
	if !ok {
		return i, false
	}
	after, _ = lex.CutAny(after, "</b>", "</strong>")
	if bare := strings.TrimLeft(after, "*_"); strings.HasPrefix(bare, " ") || strings.HasPrefix(bare, "\n") {
		after = bare
	}
	return i + len(rest) - len(after), ok
}

// lineBefore returns the last few bytes of the line that leads up to i.
func lineBefore(s string, i int) string {
	s = s[max(0, i-80):i]
	return s[strings.LastIndexByte(s, '\n')+1:]
}

func englishMarker(s string, i int) marker {
	end := i + len("answer")
	if lex.ByteAt(s, end) == 's' {
		end++
	}
	if !lex.HasPrefixFold(s[i:], "answer") || !lex.WholeWord(s, i, end) {
		return marker{}
	}
	before := strings.ToLower(strings.TrimRight(lineBefore(s, i), " *_"))
	previous := before[strings.LastIndexAny(before, " *_(")+1:]
	rest, _, _ := strings.Cut(s[end:min(end+80, len(s))], "\n")
	if lex.OneOf(previous, "wrong incorrect previous earlier alternative common tempting") {
		return marker{}
	}
	if (strings.HasSuffix(before, "<") || strings.HasSuffix(before, "<final")) && strings.HasPrefix(rest, ">") {
		return marker{label, i, end + 1}
	}
	colon := end
	if n := strings.IndexByte(rest, ')'); n > 0 && strings.HasPrefix(rest, " (") {
		colon += n + 1 // "Answer (in dollars):"
	}
	if after, ok := colonAt(s, colon); ok {
		switch {
		case isField(s, i, end):
			return marker{field, i, after}
		case lex.Is(previous, lex.Determiner):
			return marker{mention, i, after}
		}
		return marker{label, i, after}
	}
	if heading := strings.Trim(before, "#*_ "); (heading == "" || heading == "final") && strings.Trim(rest, "*_ \r") == "" {
		return marker{label, i, end + len(rest)}
	}
	tail := strings.TrimLeft(rest, "* ")
	if n := strings.Index(tail, " is"); n > 0 && strings.HasPrefix(tail, "to ") && !strings.ContainsAny(tail[:n], ".,") {
		tail = tail[n+1:] // "the answer to your question is"
	}
	tail, ok := lex.CutAny(tail, "is", "are", "would be", "should be", "must be", "will be", "=", "- ", "– ", "— ")
	if !ok || lex.OneOf(previous, "this that your") {
		return marker{}
	}
	after, _ := colonAt(s, end+len(rest)-len(tail))
	return marker{phrase, i, after}
}

func chineseMarker(s string, i int) marker {
	rest, ok := lex.CutAny(s[i:], "答案", "答")
	if !ok || strings.HasSuffix(s[:i], "错误") || strings.HasSuffix(s[:i], "解") {
		return marker{}
	}
	end := len(s) - len(rest)
	rest, bracketed := strings.CutPrefix(rest, "】")
	after, colon := colonAt(s, len(s)-len(rest))
	switch {
	case s[i:end] == "答" && colon:
		return marker{phrase, i, after}
	case s[i:end] == "答":
		return marker{}
	case colon && isField(s, i, end):
		return marker{field, i, after}
	case colon, bracketed:
		return marker{label, i, after}
	}
	rest, _ = lex.CutAny(rest, "应该", "应当", "应", "就")
	if rest, ok = lex.CutAny(rest, "是", "为", "选"); !ok {
		return marker{}
	}
	after, _ = colonAt(s, len(s)-len(rest))
	return marker{phrase, i, after}
}
