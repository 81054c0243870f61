package grading

import (
	"slices"
	"strings"
)

// prose compares what the line's deciding sentence states.
func (l line) prose(t truth) finding {
	found := finding{absent, "no " + t.kind() + " in the answer"}
	for _, s := range l.deciding(t) {
		text := l.text[s[0].start:s[len(s)-1].end]
		if value, ok := afterCopula(text); ok && len(s) == 1 && hasPrefixFold(value, "not ") && t.whole(value) == equal {
			return finding{equal, "same " + t.kind() + ", in a sentence"} // "not guilty"
		}
		if declines(text) {
			return finding{absent, declined}
		}
		if t.kind() == textKind && l.namesFirst(s) {
			s = s[:1]
		}
		stated := asserted(l.text, s, l.question)
		m := absent
		if stated != "" && !strings.HasSuffix(text, "?") {
			m = t.within(stated)
		}
		switch {
		case m == equal:
			if doubt := l.doubt(t, l.guessesAfter(s)); doubt != "" {
				return finding{differs, doubt}
			}
			return finding{equal, "same " + t.kind() + ", in a sentence"}
		case m == differs:
			return finding{differs, "different " + t.kind()}
		case denies(text, l.question):
			found.reason = "only denies an answer"
		}
	}
	return found
}

// deciding returns the few sentences that may hold the answer, best first: the
// last conclusion, the clause that best restates the question, and then the
// first sentences after a prefix or the last ones without.
func (l line) deciding(t truth) [][]clause {
	all := sentences(l.text, l.clauses)
	if len(l.clauses) == 1 {
		return all
	}
	var best [][]clause
	for _, s := range slices.Backward(all[1:]) {
		if s[0].link == concludes {
			best = append(best, s)
			break
		}
	}
	if !l.marked {
		var restating []clause
		most := 0
		for _, s := range all {
			for i, c := range s {
				if i > 0 && c.link != contrasts {
					continue
				}
				if n := l.question.restatedIn(c.of(l.text)); n > 0 && n >= most {
					restating, most = s[i:], n
				}
			}
		}
		if restating != nil && (t.kind() == textKind || most > 1) {
			best = append(best, restating)
		}
		if t.kind() != textKind {
			slices.Reverse(all)
		}
	}
	return append(best, all[:min(len(all), 3)]...)
}

// namesFirst reports whether a sentence gives a name and then only describes
// it: "Marlowe, a rival of Shakespeare".
func (l line) namesFirst(sentence []clause) bool {
	if len(sentence) < 2 || sentence[1].link != continues && sentence[1].link != defines {
		return false
	}
	_, describes := cutAny(sentence[1].of(l.text), "a", "an", "who")
	describes = describes && sentence[1].link == continues || l.marked && sentence[1].link == defines
	return (describes || l.marked && !hasClass(l.text[sentence[1].start:sentence[len(sentence)-1].end], copula)) &&
		!slices.ContainsFunc(words(sentence[0].of(l.text)), func(w word) bool { return !w.capital || w.class != 0 || l.question.has(w.text) })
}

// guessesAfter returns the clauses that hedge a sentence from outside what it
// asserts: "It is 12, but it could be 13."
func (l line) guessesAfter(sentence []clause) (guesses []clause) {
	for _, c := range l.clauses {
		if c.start > sentence[0].start && (c.link == contrasts || c.start > sentence[len(sentence)-1].start) && hasClass(c.of(l.text), guess) {
			guesses = append(guesses, c)
		}
	}
	return guesses
}

// afterCopula returns what follows the last "is" or colon of a sentence.
func afterCopula(sentence string) (value string, ok bool) {
	ws := words(sentence)
	for i := len(ws) - 1; i >= 0; i-- {
		if gap := sentence[ws[i].end:]; ws[i].class&copula != 0 || strings.HasPrefix(gap, ": ") {
			if hasClass(sentence[:ws[i].start], alternative) {
				break
			}
			return unwrap(strings.TrimLeft(gap, ": ")), true
		}
	}
	return "", false
}
