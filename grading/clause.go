package grading

import (
	"strings"
	"unicode"
)

// A clause is a stretch of an answer line, with the way it joins the one before.
type clause struct {
	link       link
	start, end int
}

type link int

const (
	opens     link = iota // the line or a sentence
	continues             // after a comma
	defines               // after a colon or dash
	aside                 // in brackets
	resumes               // after the brackets
	rival                 // "or"
	explains              // "because", "which"
	contrasts             // "but"
	concludes             // "so"
)

// clauses splits normalised text at punctuation and conjunctions. Brackets
// are not split inside. Each clause keeps its conjunction.
func clauses(s string) []clause {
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
	ws := words(s)
	for i := 0; i < len(s); i++ {
		for len(ws) > 0 && ws[0].start < i {
			ws = ws[1:]
		}
		spaced := byteAt(s, i+1) == ' '
		switch c := s[i]; {
		case nesting(c) > 0:
			n := closing(s[i:])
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
		case c == ';', c == ',' && (spaced || isLetter(byteAt(s, i+1)) || byteAt(s, i+1) > unicode.MaxASCII):
			cut(i, i+1, continues)
		case c == ':' && !isDigit(byteAt(s, i-1)) && (spaced || unspaced(lastRune(s[:i]))), c == ':' && spaced && lettersAt(s[i+2:]) > 1,
			c == '-' && spaced && byteAt(s, i-1) == ' ' && lettersAt(s[i+2:]) > 1:
			cut(i, i+1, defines)
		case strings.HasPrefix(s[i:], "—") && !isDigit(byteAt(s, i+len("—"))):
			cut(i, i+len("—"), defines)
			i += len("—") - 1
		case len(ws) > 0 && ws[0].start == i:
			if l, ok := conjunction(ws[0]); ok && byteAt(s, ws[0].end) != '-' && !strings.HasSuffix(s[:i], "nything ") {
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
	last := lastRune(before)
	return (spaced || unspaced(last)) && !strings.ContainsRune("=+*/,×∪是为", last) && !strings.HasSuffix(before, " -") &&
		!is(before[strings.LastIndexByte(before, ' ')+1:], copula|alternative)
}

func conjunction(w word) (link, bool) {
	switch {
	case w.class&alternative != 0:
		return rival, true
	case w.class&explanation != 0:
		return explains, true
	case w.class&contrast != 0:
		return contrasts, true
	case w.class&conclusion != 0 && w.text != "故":
		return concludes, true
	}
	return opens, false
}

// abbreviation reports whether a full stop after s would end an initial or a
// title rather than a sentence.
func abbreviation(s string) bool {
	last := s[strings.LastIndexAny(s, " .")+1:]
	switch last {
	case "St", "Mt", "Dr", "Mr", "Mrs", "Jr", "vs", "approx":
		return true
	}
	return len(last) == 1 && isLetter(last[0]) && len(s) > 1 && s[len(s)-2] == '.'
}

func (c clause) of(s string) string { return strings.TrimSpace(s[c.start:c.end]) }

// sentences groups clauses. A conclusion counts as a sentence of its own.
func sentences(s string, cs []clause) (groups [][]clause) {
	from := 0
	for i := 1; i <= len(cs); i++ {
		if i == len(cs) || cs[i].link == opens || cs[i].link == concludes ||
			cs[i].link != rival && strings.ContainsAny(s[cs[i-1].end:cs[i].start], ".!") {
			groups = append(groups, cs[from:i])
			from = i
		}
	}
	return groups
}

// asserted returns what a sentence states as true: its text without
// explanations, concessions and denied clauses. Asides are kept only where
// they name an option, or a rival.
func asserted(s string, sentence []clause, q *question) string {
	var b strings.Builder
	explaining, skipped := false, false
	for i, c := range sentence {
		text := c.of(s)
		switch c.link {
		case explains:
			// "Since it is odd, x" and "y, which is odd, is x" come back to the point.
			explaining = i > 0 && !hasPrefixFold(text, "which")
		case contrasts:
			explaining = b.Len() > 0
		}
		remark := c.link == aside && len(text) > len("(A)") && !hasClass(text, alternative|guess)
		if explaining || remark || c.link == explains || denies(text, q) || c.link == rival && skipped {
			skipped = true
			continue
		}
		switch {
		case b.Len() == 0:
		case skipped && c.link != resumes:
			b.WriteString(", ")
		default:
			b.WriteString(s[sentence[i-1].end:c.start])
		}
		b.WriteString(s[c.start:c.end])
		skipped = false
	}
	return strings.TrimSpace(b.String())
}

// denies reports whether a clause holds a negation that is not just the
// question's own ("which will not be used").
func denies(clause string, q *question) bool {
	ws := words(clause)
	for i, w := range ws {
		if w.class&negation == 0 && w.text != "≠" {
			continue
		}
		if i+1 == len(ws) || !q.says(strings.ToLower(clause[w.start:ws[i+1].end])) {
			return true
		}
	}
	return containsAny(clause, "nything but", "!=", "might think")
}
