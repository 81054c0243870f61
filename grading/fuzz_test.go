package grading

import (
	"strings"
	"testing"
	"unicode/utf8"
)

var methods = []string{"", "exact", "contains", "regex", "set", "json", "tolerance"}

func FuzzGrade(f *testing.F) {
	for i, c := range writtenCases(f) {
		if i%4 == 0 {
			f.Add(c.Reply, c.Answer[0], c.Question, c.Prefix)
		}
	}
	f.Fuzz(func(t *testing.T, reply, answer, question, prefix string) {
		for _, method := range methods {
			c := Case{Reply: reply, Question: question, Answer: []string{answer}, Prefix: prefix, Grader: method}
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

func FuzzEvaluate(f *testing.F) {
	for _, s := range []string{`\frac{1}{2}+\sqrt[3]{x}`, "10^10^10", "3 1/2", `|x_1|!`, `\log_2 8`, "1,234.5e-3", `\sin^2 2x`} {
		f.Add(s)
	}
	f.Fuzz(func(t *testing.T, s string) {
		for point := range points + 1 {
			v, rest, ok := evaluate(s, point)
			if !strings.HasSuffix(s, rest) || ok && v.defined() && !v.equals(v) {
				t.Fatalf("evaluate(%q, %d) = %v, %q", s, point, v, rest)
			}
		}
	})
}

func FuzzQuantity(f *testing.F) {
	for _, s := range []string{"-$1.2M", "壹仟贰佰元伍角", "三分之一", "one hundred and five", "三点一四万", "27 cm^{3}", "百分之50"} {
		f.Add(s)
	}
	f.Fuzz(func(t *testing.T, s string) {
		if q, rest, ok := quantityAt(s); !strings.HasSuffix(s, rest) || ok && q.written == "" {
			t.Fatalf("quantityAt(%q) = %+v, %q", s, q, rest)
		}
		readQuantity(s)
	})
}
