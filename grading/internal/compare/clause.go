package compare

import (
	"strings"
	"unicode"

	"worthit/grading/internal/lex"
)

// A clause is a stretch of an answer line, with the way it joins the one before.
type clause struct {
	link       link
	start, end int
}

type link int

// The links, by where the clause starts.
const (
	opens     link = iota // the line or a sentence
	continues             // after a comma
	defines               // after a colon or dash
	aside                 // in brackets
	resumes               // after the brackets
	offers                // "or"
	explains              // "because", "which"
	contrasts             // "but"
	concludes             // "so"
)

// splitClauses splits normalised text at punctuation and conjunctions. Brackets
// are not split inside. Each clause keeps its conjunction.
func splitClauses(s string) []clause {
	cs := make([]clause, 0, 2)
	current := clause{}
	cut := func(end, next int, l link) {
		if strings.TrimSpace(s[current.start:end]) != "" {
			current.end = len(strings.TrimRight(s[:end], " "))
			cs = append(cs, current)
		} else if current.link == opens && (l == continues || l == resumes) {
			l = opens
		}
		current = clause{link: l, start: next}
	}
	ws := lex.Words(s)
	for i := 0; i < len(s); i++ {
		for len(ws) > 0 && ws[0].Start < i {
			ws = ws[1:]
		}
		spaced := lex.ByteAt(s, i+1) == ' '
		switch c := s[i]; {
		case lex.Nesting(c) > 0:
			n := lex.Closing(s[i:])
			if n < 0 {
				n = len(s) - i - 1
			}
			if c == '(' && opensAside(s[:i]) {
				cut(i, i, aside)
				cut(i+n+1, i+n+1, resumes)
			}
			i += n
		case (c == '.' && !abbreviation(s[:i]) || c == '!' || c == '?') && spaced:
			cut(i+strings.Count(s[i:i+1], "?"), i+1, opens)
		case c == ';', c == ',' && (spaced || lex.IsLetter(lex.ByteAt(s, i+1)) || lex.ByteAt(s, i+1) > unicode.MaxASCII):
			cut(i, i+1, continues)
		case c == ':' && !lex.IsDigit(lex.ByteAt(s, i-1)) && (spaced || lex.Unspaced(lex.LastRune(s[:i]))), c == ':' && spaced && lex.LettersAt(s[i+2:]) > 1,
			c == '-' && spaced && lex.ByteAt(s, i-1) == ' ' && lex.LettersAt(s[i+2:]) > 1:
			cut(i, i+1, defines)
		case strings.HasPrefix(s[i:], "—") && !lex.IsDigit(lex.ByteAt(s, i+len("—"))):
			cut(i, i+len("—"), defines)
			i += len("—") - 1
		case len(ws) > 0 && ws[0].Start == i:
			if l, ok := conjunction(ws[0]); ok && lex.ByteAt(s, ws[0].End) != '-' && !strings.HasSuffix(s[:i], "nything ") {
				cut(i, i, l)
			}
		}
	}
	cut(len(s), len(s), opens)
	return cs
}

// opensAside reports whether a bracket after s starts a remark, rather than a
// factor or a value.
func opensAside(s string) bool {
	before, spaced := strings.CutSuffix(s, " ")
	last := lex.LastRune(before)
	return (spaced || lex.Unspaced(last)) && !strings.ContainsRune("=+*/,×∪是为", last) && !strings.HasSuffix(before, " -") &&
		!lex.Is(before[strings.LastIndexByte(before, ' ')+1:], lex.Copula|lex.Alternative)
}

func conjunction(w lex.Word) (link, bool) {
	switch {
	case w.Is(lex.Alternative):
		return offers, true
	case w.Is(lex.Explanation):
		return explains, true
	case w.Is(lex.Contrast):
		return contrasts, true
	case w.Is(lex.Conclusion) && w.Text != "故":
		return concludes, true
	}
	return opens, false
}

// abbreviation reports whether a full stop after s would end an initial or a
// title rather than a sentence.
func abbreviation(s string) bool {
	last := s[strings.LastIndexAny(s, " .")+1:]
	return lex.OneOf(last, "St Mt Dr Mr Mrs Jr vs approx") || len(last) == 1 && lex.IsLetter(last[0]) && len(s) > 1 && s[len(s)-2] == '.'
}

// of returns the text of the clause in s.
func (c clause) of(s string) string { return strings.TrimSpace(s[c.start:c.end]) }

// sentences groups clauses. A conclusion counts as a sentence of its own.
func sentences(s string, cs []clause) (groups [][]clause) {
	from := 0
	for i := 1; i <= len(cs); i++ {
		if i == len(cs) || cs[i].link == opens || cs[i].link == concludes ||
			cs[i].link != offers && strings.ContainsAny(s[cs[i-1].end:cs[i].start], ".!") {
			groups = append(groups, cs[from:i])
			from = i
		}
	}
	return groups
}

// maxClauses bounds how many clauses of a line are read.
const maxClauses = 24
