// Package grading decides whether a model's reply gives the true answer.
//
// A short answer is graded in three steps. The text that the reply offers as
// its answer is extracted. It is normalised, which removes what only dresses it:
// Markdown, LaTeX layout, full-width forms. It is then compared as the kind of
// thing that the truth is (a number, a formula, an option letter, a yes or no, a
// date or plain text). Hedges, denials and whatever is in doubt are rejected.
//
// Grading takes time linear in the length of the reply, and all functions are
// safe for concurrent use.
package grading

import (
	"errors"
	"fmt"
	"slices"
	"strings"
	"unicode/utf8"
)

// Case is one reply to grade, with what is known of its task.
type Case struct {
	Reply string
	// Question is optional. It supplies the options of a multiple-choice task,
	// the unit that was asked for, and the words that a reply only repeats.
	Question string
	// Answer holds the accepted answers, of which one must match. The set
	// grader reads them as the members of one set.
	Answer []string
	// Prefix is the user's own mark for the answer line, and may be empty.
	// "Answer:" and "答案：" are always recognised.
	Prefix string
	// StrictPrefix makes a reply without a prefix a NoAnswer.
	StrictPrefix bool
	// Grader is "" for a short answer, or one of exact, contains, regex, set,
	// json and tolerance.
	Grader string
	// Tolerance is absolute ("0.01") or relative to the truth ("1%"). It
	// implies the tolerance grader.
	Tolerance string
}

// Verdict is the outcome of grading a Case.
type Verdict struct {
	Correct bool
	// NoAnswer means that nothing follows the prefix, or that there is no
	// prefix and the last line offers nothing of the truth's kind.
	NoAnswer bool
	// Extracted is the text that was graded, cut to about 200 bytes.
	Extracted string
	// Reason says in a few words why the reply was accepted or rejected.
	Reason string
	// PrefixMissing means that the visible reply has no prefix in any case or
	// emphasis. "The answer is" and \boxed{} are read, but are not prefixes.
	PrefixMissing bool
}

const maxExtracted = 200

// Grade grades one reply. A Case that Check refuses is never Correct.
func Grade(c Case) Verdict {
	reply := visible(c.Reply)
	q := &question{text: c.Question}
	m, err := c.method(q)
	if err != nil {
		cause, _, _ := strings.Cut(err.Error(), "\n")
		return Verdict{Reason: cause}
	}
	var v Verdict
	if m.long != nil {
		v = gradeLong(c, reply, m.long)
	} else {
		v = gradeShort(c, reply, m.truths, q)
	}
	switch {
	case strings.TrimSpace(reply) == "" && len(reply) < len(c.Reply):
		return Verdict{NoAnswer: true, PrefixMissing: true, Reason: "nothing outside the think block"}
	case strings.TrimSpace(reply) == "":
		return Verdict{NoAnswer: true, PrefixMissing: true, Reason: "empty reply"}
	case c.StrictPrefix && v.PrefixMissing:
		return Verdict{NoAnswer: true, PrefixMissing: true, Reason: "no prefix"}
	}
	// The copy keeps a stored verdict from holding on to the whole reply.
	v.Extracted = strings.Clone(strings.ToValidUTF8(clip(v.Extracted, maxExtracted), "\uFFFD"))
	return v
}

// Check reports whether Grader is known and Answer and Tolerance suit it.
// It ignores Reply.
func Check(c Case) error {
	if c.Grader == "" && c.Tolerance == "" {
		return checkAnswers(c.Answer) // any text will do, so it need not be read
	}
	_, err := c.method(&question{text: c.Question})
	return err
}

func checkAnswers(answers []string) error {
	if !slices.ContainsFunc(answers, func(a string) bool { return strings.TrimSpace(a) != "" }) {
		return errors.New("no answer to compare with\nhint: give at least one accepted answer")
	}
	return nil
}

// A method is a Case's way of grading, ready for use. One field is set.
type method struct {
	truths []truth
	long   longGrader
}

func (c Case) method(q *question) (m method, err error) {
	if err := checkAnswers(c.Answer); err != nil {
		return m, err
	}
	name := c.Grader
	if name == "" && c.Tolerance != "" {
		name = "tolerance"
	}
	switch name {
	case "":
		m.truths = readTruths(c.Answer, q)
	case "tolerance":
		m.truths, err = tolerantTruths(c, q)
	case "exact":
		m.long = exactGrader(c.Answer)
	case "contains":
		m.long = containsGrader(c.Answer)
	case "regex":
		m.long, err = regexGrader(c.Answer)
	case "set":
		m.long, err = setGrader(c.Answer)
	case "json":
		m.long, err = jsonGrader(c.Answer)
	default:
		return m, fmt.Errorf("unknown grader %q\nhint: %s", clip(name, 40), methodHint(name))
	}
	if c.Tolerance != "" && name != "tolerance" {
		return m, fmt.Errorf("grader %q takes no tolerance\nhint: remove either the grader or the tolerance", name)
	}
	return m, err
}

// clip cuts s to at most n bytes and an ellipsis, between characters.
func clip(s string, n int) string {
	if len(s) <= n {
		return s
	}
	for n > 0 && !utf8.RuneStart(s[n]) {
		n--
	}
	return s[:n] + "…"
}
