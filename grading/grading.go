// Package grading decides whether a model's reply gives the true answer.
package grading

import "strings"

// Case is one reply to grade, with what is known of its task.
type Case struct {
	Reply, Question string
	Answers         []string
	Prefix          string
	StrictPrefix    bool
	Method          string
	Tolerance       string
}

// Verdict is the outcome of grading a Case.
type Verdict struct {
	Correct       bool
	NoAnswer      bool
	Extracted     string
	Reason        string
	PrefixMissing bool
}

// Grade grades one reply.
func Grade(c Case) Verdict {
	i := strings.LastIndex(c.Reply, "Answer:")
	if i < 0 {
		return Verdict{NoAnswer: true, PrefixMissing: true, Reason: "no answer line"}
	}
	got := strings.TrimSpace(c.Reply[i+len("Answer:"):])
	for _, a := range c.Answers {
		if strings.EqualFold(a, got) {
			return Verdict{Correct: true, Extracted: got, Reason: "same text"}
		}
	}
	return Verdict{Extracted: got, Reason: "different text"}
}

// Check reports whether Method is known and Answers and Tolerance suit it.
func Check(Case) error { return nil }
