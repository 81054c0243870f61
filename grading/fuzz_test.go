package grading

import (
	"testing"
	"unicode/utf8"
)

var methods = []string{"", "exact", "contains", "regex", "set", "json", "call", "tolerance"}

func FuzzGrade(f *testing.F) {
	for i, c := range writtenCases(f) {
		if i%4 == 0 {
			f.Add(c.Reply, c.Answer[0], c.Question, c.Prefix)
		}
	}
	f.Fuzz(func(t *testing.T, reply, answer, question, prefix string) {
		for _, method := range methods {
			c := Case{Reply: reply, Question: question, Answer: []string{answer}, Prefix: prefix, Grader: method}
			if c.PrefixNotAsked = len(reply)%2 == 1; c.PrefixNotAsked {
				c.Labels, c.Calls = []string{answer, prefix, "other"}, []Call{{prefix, reply}}
			}
			if method == "tolerance" {
				c.Tolerance = "1%"
			}
			v := Grade(c)
			if v.Correct && (v.NoAnswer || Check(c) != nil) || v.Reason == "" || len(v.Extracted) > 3*maxExtracted || !utf8.ValidString(v.Extracted) {
				t.Fatalf("method %q: %+v", method, v)
			}
		}
	})
}
