// Package grading decides whether a model's reply gives the true answer.
//
// A short answer is graded in three steps. The text that the reply offers as
// its answer is extracted. It is normalised, which removes its formatting:
// Markdown, LaTeX layout, full-width forms. It is then compared as the kind of
// thing that the truth is (a number, a formula, an option letter, a yes or no, a
// date or plain text). Hedges, denials and whatever is in doubt are rejected.
//
// Of the packages under internal, each imports only those after it:
// structured, extract, compare, number and lex.
//
// Grading takes time linear in the length of the reply, and all functions are safe for concurrent use.
package grading

import (
	"errors"
	"fmt"
	"slices"
	"strings"

	"worthit/grading/internal/compare"
	"worthit/grading/internal/extract"
	"worthit/grading/internal/structured"
	"worthit/internal/plain"
)

// Case is one reply to grade, with what is known of its task.
type Case struct {
	Reply string
	// Question is optional. It supplies the options of a multiple-choice task,
	// the unit that was asked for, and the words that a reply only repeats.
	Question string
	// Answer holds the accepted answers, of which one must match. The set grader reads them as the members of one set.
	Answer []string
	// Prefix is the user's own mark for the answer line, and may be empty.
	// "Answer:", "答案：" and their like in seven more languages are always recognised.
	Prefix string
	// StrictPrefix makes a reply without a prefix a NoAnswer.
	StrictPrefix bool
	// Grader is "" for a short answer, or one of exact, contains, regex, set, json, call and tolerance.
	Grader string
	// Tolerance is absolute ("0.01") or relative to the truth ("1%"). It implies the tolerance grader.
	Tolerance string

	// Labels are all that a task of this kind may be answered with, as [Labels] finds them. They may be nil.
	Labels []string
	// PrefixNotAsked says that the model was not asked for an answer line, so the answer may stand anywhere in the reply.
	PrefixNotAsked bool
	// ReplyField is the part of a JSON reply to grade, such as "label" or "result.items.0", or "" for the whole reply.
	ReplyField string
	// Calls are the tools that the reply called. Only the call grader reads them.
	Calls []Call
}

// A Call is a model's request to run a tool. Arguments is as the model wrote it.
type Call struct{ Name, Arguments string }

// A Field is one part of a JSON truth, and whether the reply has it correct.
type Field struct {
	Name    string
	Correct bool
}

// Fields grades each field of the truth. It is nil unless the truth is an object that is graded as JSON.
// Nested objects give dotted names, an array is one field, and of several truths the best match counts.
func Fields(c Case) (fields []Field) {
	if c.grader() != "json" {
		return nil
	}
	r, _, _ := c.grade()
	for _, f := range r.Fields {
		if f.Name != "" {
			fields = append(fields, Field{f.Name, f.Fault == ""})
		}
	}
	return fields
}

// Verdict is the outcome of grading a Case.
type Verdict struct {
	Correct bool
	// NoAnswer means that nothing follows the prefix, or that there is no
	// prefix and the last line offers nothing of the truth's kind or only copies the question.
	NoAnswer bool
	// Extracted is the text that was graded, cut to about 200 bytes.
	Extracted string
	// Reason says in a few words why the reply was accepted or rejected.
	Reason string
	// PrefixMissing means that the visible reply has no prefix in any case or
	// emphasis. "The answer is" and \boxed{} are read, but are not prefixes.
	// It is false where none is expected: with PrefixNotAsked, ReplyField or the call grader.
	PrefixMissing bool
	// Score is from 0 to 1, and counts only if Scored. The json grader gives its share of right fields.
	Score  float64
	Scored bool
	// Label is the one of Case.Labels that the reply gave, or "".
	Label string
}

const maxExtracted = 200

// Grade grades one reply. A Case that Check refuses is never Correct.
func Grade(c Case) Verdict {
	r, prefixed, err := c.grade()
	if err != nil {
		return Verdict{Reason: plain.Cause(err)}
	}
	v := Verdict{
		Correct:  r.Match == compare.Equal,
		NoAnswer: r.Match == compare.Absent && (!prefixed || r.Text == ""),
		// The copy keeps a stored verdict from holding on to the whole reply.
		Extracted:     strings.Clone(strings.ToValidUTF8(plain.Cut(r.Text, maxExtracted), "\uFFFD")),
		Reason:        r.Reason,
		PrefixMissing: !prefixed && c.expectsPrefix(),
		Score:         r.Score(),
		Scored:        c.grader() == "json",
	}
	if len(c.Labels) > 0 && r.Match != compare.Absent {
		if name := compare.Read(c.Answer, c.Question, c.Labels).Label(r); slices.Contains(c.Labels, name) {
			v.Label = name
		}
	}
	return v
}

// Visible returns a reply without its think block, which is never graded.
func Visible(reply string) string { return extract.Visible(reply) }

// grader is the one that the case names, or else the one that all its truths imply.
func (c Case) grader() string {
	if c.Grader != "" || c.Tolerance != "" || len(c.Answer) == 0 {
		return c.Grader
	}
	name := structured.Implied(c.Answer[0])
	if slices.ContainsFunc(c.Answer[1:], func(a string) bool { return structured.Implied(a) != name }) {
		return ""
	}
	return name
}

func (c Case) expectsPrefix() bool {
	return !c.PrefixNotAsked && c.ReplyField == "" && c.Grader != "call"
}

// Check reports whether Grader is known and Answer and Tolerance suit it. It ignores Reply.
func Check(c Case) error {
	if c.Grader == "" && c.Tolerance == "" {
		return checkAnswers(c.Answer) // any text will do, so it need not be read
	}
	c.Reply = ""
	_, _, err := c.grade()
	return err
}

func checkAnswers(answers []string) error {
	if !slices.ContainsFunc(answers, func(a string) bool { return strings.TrimSpace(a) != "" }) {
		return errors.New("no answer to compare with\nhint: give at least one accepted answer")
	}
	return nil
}

var graderNames = []string{"exact", "contains", "regex", "set", "json", "call", "tolerance"}

// grade hands the visible reply, or its field, to the case's grader.
func (c Case) grade() (r compare.Result, prefixed bool, err error) {
	reply, lacking := extract.Visible(c.Reply), ""
	switch blank := strings.TrimSpace(reply) == ""; {
	case c.Grader == "call" && len(c.Calls) > 0:
	case blank && len(reply) < len(c.Reply):
		lacking = "nothing outside the think block"
	case blank:
		lacking = "empty reply"
	case c.ReplyField != "" && c.Grader != "call":
		reply, lacking = extract.Field(reply, c.Prefix, c.ReplyField, c.grader() == "json")
		reply = "Answer: " + reply // the field is the answer, as if it had been announced
	}
	if r, prefixed, err = c.compare(reply); lacking == "" && c.StrictPrefix && !prefixed && c.expectsPrefix() {
		r, _, _ = c.compare("")
		lacking = "no prefix"
	}
	if lacking != "" {
		r = compare.Result{Reason: lacking, Fields: r.Fields}
	}
	return r, prefixed, err
}

func (c Case) compare(reply string) (r compare.Result, prefixed bool, err error) {
	var truths *compare.Truths
	switch err = checkAnswers(c.Answer); {
	case err != nil:
	case c.Grader == "" && c.Tolerance == "":
		if name := c.grader(); name != "" {
			return structured.Grade(name, c.Answer, c.Question, reply, c.Prefix)
		}
		truths = compare.Read(c.Answer, c.Question, c.Labels)
	case c.Grader == "" || c.Grader == "tolerance":
		truths, err = compare.ReadWithTolerance(c.Answer, c.Question, c.Tolerance)
	case !slices.Contains(graderNames, c.Grader):
		hint := "use " + strings.Join(graderNames, ", ") + ", or leave it out for a short answer"
		if name, ok := plain.Nearest(c.Grader, graderNames); ok {
			hint = fmt.Sprintf("did you mean %q?", name)
		}
		err = fmt.Errorf("unknown grader %q\nhint: %s", plain.Cut(c.Grader, 40), hint)
	case c.Tolerance != "":
		err = fmt.Errorf("grader %q takes no tolerance\nhint: remove either the grader or the tolerance", c.Grader)
	case c.Grader == "call":
		r, err = structured.GradeCalls(c.Answer, c.Calls)
		return r, false, err
	default:
		return structured.Grade(c.Grader, c.Answer, c.Question, reply, c.Prefix)
	}
	if err == nil {
		r, prefixed = extract.Short(reply, c.Prefix, c.PrefixNotAsked, truths)
	}
	return r, prefixed, err
}
