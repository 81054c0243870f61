package lex

import (
	"strings"
	"unicode"
)

// A Clause is a stretch of an answer line, with the way it joins the one before.
type Clause struct {
	Link       link
	Start, End int
}

type link int

// The links, by where the clause starts.
const (
	Opens     link = iota // the line or a sentence
	Continues             // after a comma
	Defines               // after a colon or dash
	Aside                 // in brackets
	Resumes               // after the brackets
	Offers                // "or"
	Explains              // "because", "which"
	Contrasts             // "but"
	Concludes             // "so"
)

// Clauses splits normalised text at punctuation and conjunctions. Brackets
// are not split inside. Each clause keeps its conjunction.
func Clauses(s string) []Clause {
	cs := make([]Clause, 0, 2)
	current := Clause{}
	cut := func(end, next int, l link) {
		if strings.TrimSpace(s[current.Start:end]) != "" {
			current.End = len(strings.TrimRight(s[:end], " "))
			cs = append(cs, current)
		} else if current.Link == Opens && (l == Continues || l == Resumes) {
			l = Opens
		}
		current = Clause{Link: l, Start: next}
	}
	ws := Words(s)
	for i := 0; i < len(s); i++ {
		for len(ws) > 0 && ws[0].Start < i {
			ws = ws[1:]
		}
		spaced := ByteAt(s, i+1) == ' '
		switch c := s[i]; {
		case Nesting(c) > 0:
			n := Closing(s[i:])
			if n < 0 {
				n = len(s) - i - 1
			}
			if c == '(' && opensAside(s[:i]) {
				cut(i, i, Aside)
				cut(i+n+1, i+n+1, Resumes)
			}
			i += n
		case (c == '.' && !abbreviation(s[:i]) || c == '!' || c == '?') && spaced:
			cut(i+strings.Count(s[i:i+1], "?"), i+1, Opens)
		case c == ';', c == ',' && (spaced || IsLetter(ByteAt(s, i+1)) || ByteAt(s, i+1) > unicode.MaxASCII):
			cut(i, i+1, Continues)
		case c == ':' && !IsDigit(ByteAt(s, i-1)) && (spaced || Unspaced(LastRune(s[:i]))), c == ':' && spaced && LettersAt(s[i+2:]) > 1,
			c == '-' && spaced && ByteAt(s, i-1) == ' ' && LettersAt(s[i+2:]) > 1:
			cut(i, i+1, Defines)
		case strings.HasPrefix(s[i:], "—") && !IsDigit(ByteAt(s, i+len("—"))):
			cut(i, i+len("—"), Defines)
			i += len("—") - 1
		case len(ws) > 0 && ws[0].Start == i:
			if l, ok := conjunction(ws[0]); ok && ByteAt(s, ws[0].End) != '-' && !strings.HasSuffix(s[:i], "nything ") {
				cut(i, i, l)
			}
		}
	}
	cut(len(s), len(s), Opens)
	return cs
}

// opensAside reports whether a bracket after s starts a remark, rather than a
// factor or a value.
func opensAside(s string) bool {
	before, spaced := strings.CutSuffix(s, " ")
	last := LastRune(before)
	return (spaced || Unspaced(last)) && !strings.ContainsRune("=+*/,×∪是为", last) && !strings.HasSuffix(before, " -") &&
		!Is(before[strings.LastIndexByte(before, ' ')+1:], Copula|Alternative)
}

func conjunction(w Word) (link, bool) {
	switch {
	case w.Is(Alternative):
		return Offers, true
	case w.Is(Explanation):
		return Explains, true
	case w.Is(Contrast):
		return Contrasts, true
	case w.Is(Conclusion) && w.Text != "故":
		return Concludes, true
	}
	return Opens, false
}

// abbreviation reports whether a full stop after s would end an initial or a
// title rather than a sentence.
func abbreviation(s string) bool {
	last := s[strings.LastIndexAny(s, " .")+1:]
	return OneOf(last, "St Mt Dr Mr Mrs Jr vs approx") || len(last) == 1 && IsLetter(last[0]) && len(s) > 1 && s[len(s)-2] == '.'
}

// Of returns the text of the clause in s.
func (c Clause) Of(s string) string { return strings.TrimSpace(s[c.Start:c.End]) }

// Sentences groups clauses. A conclusion counts as a sentence of its own.
func Sentences(s string, cs []Clause) (groups [][]Clause) {
	from := 0
	for i := 1; i <= len(cs); i++ {
		if i == len(cs) || cs[i].Link == Opens || cs[i].Link == Concludes ||
			cs[i].Link != Offers && strings.ContainsAny(s[cs[i-1].End:cs[i].Start], ".!") {
			groups = append(groups, cs[from:i])
			from = i
		}
	}
	return groups
}

// MaxClauses bounds how many clauses of a line are read.
const MaxClauses = 24
