package grading

import (
	"slices"
	"strings"
)

// A match is how a piece of text stands to the truth.
type match int

const (
	absent  match = iota // it offers nothing of the truth's kind
	differs              // it offers something else
	equal
)

func matchIf(same bool) match {
	if same {
		return equal
	}
	return differs
}

const hedged = "offers more than one answer"

// A finding is a match and the reason for it.
type finding struct {
	match  match
	reason string
}

// A truth is an accepted answer, read as one kind of thing.
type truth interface {
	// kind names that kind, for reasons.
	kind() string
	// whole compares text that is a value and nothing more.
	whole(text string) match
	// within compares the value that a sentence states.
	within(sentence string) match
}

func readTruths(answers []string, q *question) []truth {
	truths := make([]truth, 0, len(answers))
	for _, a := range answers {
		if a = normalise(strings.TrimSpace(a)); a != "" {
			t := readTruth(a, q)
			if name, ok := t.(*textTruth); ok {
				name.surname = slices.ContainsFunc(answers, func(full string) bool { return strings.HasSuffix(full, " "+a) })
			}
			truths = append(truths, t)
			if t, ok := optionWithText(a, q); ok {
				truths = append(truths, t)
			}
		}
	}
	if len(truths) == 0 { // the answers are all markup, and match only as they are
		truths = append(truths, newTextTruth("", q))
	}
	return truths
}

// readTruth picks the narrowest kind that a normalised answer belongs to.
func readTruth(s string, q *question) truth {
	if t, ok := newChoiceTruth(s, q); ok {
		return t
	}
	if t, ok := newYesNoTruth(s); ok {
		return t
	}
	if t, ok := newDateTruth(s, q); ok {
		return t
	}
	if t, ok := newNumberTruth(s, q); ok {
		return t
	}
	if t, ok := newFormulaTruth(s, q); ok {
		return t
	}
	return newTextTruth(s, q)
}

// maxClauses bounds how many clauses of a line are read.
const maxClauses = 24

// A line is a normalised answer line under comparison.
type line struct {
	text     string
	clauses  []clause
	truths   []truth
	question *question
	marked   bool // the reply called it the answer
}

// compare returns the best finding over all truths.
func compare(truths []truth, text string, q *question, marked bool) finding {
	l := line{text, clauses(text), truths, q, marked}
	if len(l.clauses) == 0 {
		l.clauses = []clause{{end: len(text)}}
	}
	var best finding
	for i, t := range truths {
		f := l.compare(t)
		if i == 0 || f.match > best.match {
			best = f
		}
		if f.match == equal {
			break
		}
	}
	return best
}

// compare reads the line as a value with remarks after it, or else as prose.
func (l line) compare(t truth) finding {
	if c, ok := t.(*choiceTruth); ok {
		if f := c.labelled(l.text); f.match != absent {
			return f
		}
	}
	for n := len(l.clauses); n > 0; n = min(n-1, maxClauses) {
		end := l.clauses[n-1].end
		if n == len(l.clauses) {
			end = len(l.text)
		}
		if n < len(l.clauses) && strings.HasSuffix(l.text[:end], "?") {
			continue // asked, not said
		}
		switch t.whole(unwrap(l.text[:end])) {
		case equal:
			if doubt := l.doubt(t, l.clauses[n:]); doubt != "" {
				return finding{differs, doubt}
			}
			return finding{equal, "same " + t.kind()}
		case differs:
			if l.marked || n == len(l.clauses) {
				return finding{differs, "different " + t.kind()}
			}
		}
	}
	return l.prose(t)
}

// doubt says how the clauses after a right value spoil it, if they do.
func (l line) doubt(t truth, rest []clause) string {
	for i, c := range rest[:min(len(rest), maxClauses)] {
		text := strings.Trim(c.of(l.text), "()")
		ws := words(text)
		if len(ws) == 0 {
			continue
		}
		adjoins := i == 0 || i == 1 && rest[0].link == aside
		// "30 if it is April, otherwise 31" offers its rival after the condition.
		offered := (adjoins || i == 1 && rest[0].link == explains && ws[0].text == "otherwise") && ws[0].class&alternative != 0
		guessed := slices.ContainsFunc(ws, func(w word) bool { return w.class&guess != 0 })
		switch {
		case containsAny(text, "also possible", "also acceptable", "also correct") && l.isRival(t, firstField(strings.TrimPrefix(text, "but ")), true):
			return hedged
		case i < 2 && c.link != explains && l.isConditional(t, text, rest[i+1:]):
			return hedged
		case offered || guessed && c.link != explains:
			for len(ws) > 0 && ws[0].class&(alternative|guess|contrast|function) != 0 && ws[0].text != "a" {
				ws = ws[1:]
			}
			if len(ws) > 0 && l.isRival(t, text[wordStart(text, ws[0]):], offered || len(ws) < 3) {
				return hedged
			}
		case adjoins && ws[len(ws)-1].class&negation != 0 && len(ws) < 4 && !hasClass(text, explanation) && t.kind() != yesNoKind:
			return "denies its own answer"
		case i == 0 && c.link == aside && digitsAt(text) == len(text) && t.whole(text) == differs:
			return hedged
		case adjoins && (c.link == continues || c.link == resumes) && l.isListed(t, text):
			return "lists more than one answer"
		}
	}
	return ""
}

// isConditional reports whether a clause gives another answer for another
// case, as in "10 (11 if zero counts)".
func (l line) isConditional(t truth, text string, rest []clause) bool {
	value, _, conditional := strings.Cut(text, " if ")
	return (conditional || len(rest) > 0 && hasPrefixFold(rest[0].of(l.text), "if ")) && t.whole(value) == differs
}

// wordStart returns where a word begins, with any bracket or sign before it.
func wordStart(s string, w word) int {
	return len(strings.TrimRight(s[:w.start], "([-."))
}

// isRival reports whether text offers another answer. Text of no known kind
// does so only if it is surely meant as one.
func (l line) isRival(t truth, text string, surely bool) bool {
	for _, accepted := range l.truths {
		if accepted.whole(text) == equal {
			return false
		}
	}
	if n, ok := t.(*numberTruth); ok && n.restates(l.text, text) {
		return false
	}
	m := t.within(text)
	return m == differs && (surely || t.kind() != textKind) || m == absent && surely
}

// isListed reports whether text, after a comma, is a further item.
func (l line) isListed(t truth, text string) bool {
	text, _ = cutAny(text, "and ", "和")
	if tt, ok := t.(*textTruth); ok {
		return !tt.describedBy(text) && l.isRival(t, text, true)
	}
	return t.whole(text) == differs && l.isRival(t, text, true)
}
