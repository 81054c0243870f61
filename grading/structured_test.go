package grading

import (
	"slices"
	"strings"
	"testing"
)

func TestFieldsAndScore(t *testing.T) {
	truths := []string{`{"total": 9, "to": {"city": "Lima", "zip": "1"}, "tags": ["a"]}`, `{"total": 5, "to": {"city": "Oslo", "zip": "2"}, "tags": ["a"]}`}
	for reply, right := range map[string][4]bool{
		`{"total": 5.0, "to": {"city": "Oslo", "zip": "2"}, "tags": ["a"], "more": 1}`: {true, true, true, true},
		`Here: {"total": 5, "to": {"city": "Oslo"}, "tags": ["a", "b"]}`:               {false, true, false, true},
		`{"total": 9, "to": "Lima"}`: {false, false, false, true},
		"no JSON":                    {},
		"":                           {},
	} {
		c := Case{Reply: reply, Answer: truths, Grader: "json"}
		want, score := []Field{{"tags", right[0]}, {"to.city", right[1]}, {"to.zip", right[2]}, {"total", right[3]}}, 0.0
		for _, r := range right {
			if r {
				score += 0.25
			}
		}
		if v, got := Grade(c), Fields(c); !slices.Equal(got, want) || !v.Scored || v.Score != score || v.Correct != (score == 1) {
			t.Errorf("%q: %v, %+v", reply, got, v)
		}
	}
	list := Case{Reply: "[1]", Answer: []string{"[1]"}, Grader: "json"}
	if v := Grade(list); Fields(list) != nil || v.Score != 1 {
		t.Errorf("an array: %v, %+v", Fields(list), v)
	}
	if v := Grade(Case{Reply: truths[0], Answer: truths, Grader: "json", StrictPrefix: true}); v.Score != 0 || !v.NoAnswer {
		t.Errorf("with no prefix: %+v", v)
	}
}

func TestCalls(t *testing.T) {
	const one = `{"name": "find", "arguments": {"city": "Oslo"}}`
	const two = `[` + one + `, {"name": "find", "arguments": {"city": "Oslo", "days": 2}}]`
	oslo, longer := Call{"find", `{"city":"Oslo"}`}, Call{"find", `{"days":2.0,"city":"Oslo"}`}
	for _, tc := range []struct {
		truth, reply string
		calls        []Call
		reason       string
	}{
		{one, "", []Call{oslo}, "same calls"},
		{one, "Let me look.", []Call{longer}, "same calls"},
		{two, "", []Call{longer, oslo}, "same calls"}, // the first truth fits both calls
		{`{"name": "find", "arguments": "{\"city\": \"Oslo\"}"}`, "", []Call{oslo}, "same calls"},
		{`{"name": "ping"}`, "", []Call{{"ping", ""}}, "same calls"},
		{"[]", "Hello.", nil, "same calls"},
		{"[]", "", nil, "empty reply"},
		{"[]", "", []Call{oslo}, "calls: 1 instead of 0"},
		{one, one, nil, "calls: 0 instead of 1"},
		{one, "", []Call{oslo, oslo}, "calls: 2 instead of 1"},
		{two, "", []Call{oslo, oslo}, "$.days is missing"},
		{one, "", []Call{{"Find", oslo.Arguments}}, `missing a call of "find"`},
		{one, "", []Call{{"find", `{"city":"Oslo"`}}, "the arguments are not a JSON object"},
	} {
		v := Grade(Case{Reply: tc.reply, Calls: tc.calls, Answer: []string{tc.truth}, Grader: "call", StrictPrefix: true})
		if v.Reason != tc.reason || v.Correct != (tc.reason == "same calls") || v.PrefixMissing || len(tc.calls) > 0 && !strings.Contains(v.Extracted, tc.calls[0].Arguments) {
			t.Errorf("%v against %s: %+v", tc.calls, tc.truth, v)
		}
	}
	for _, truth := range []string{"find", "null", `{"arguments": {}}`, `{"name": "find", "args": {"a": 1}}`, `{"name": "find", "arguments": [1]}`, `[1]`} {
		if err := Check(Case{Answer: []string{one, truth}, Grader: "call"}); err == nil || !strings.Contains(err.Error(), "\nhint: ") {
			t.Errorf("%s: got %v", truth, err)
		}
	}
}

func TestReplyField(t *testing.T) {
	const reply = "Sure:\n```json\n" + `{"why": "Answer: 7", "answer": 8, "label": "Refund", "r": {"items": [4.50, "x"], "tags": ["b", "a"], "none": null}}` + "\n```\nDone."
	for _, tc := range []struct{ field, grader, truth, reason string }{
		{"label", "", "refund", "same text"},
		{"label", "", "billing", "different text"},
		{"label", "exact", "Refund", "exactly the truth"},
		{"label", "json", `"Refund"`, "has the required fields and values"},
		{"r.items.0", "", "4.5", "same number"},
		{"r.tags", "set", "a, b", "same set"},
		{"r", "json", `{"tags": ["b", "a"]}`, "has the required fields and values"},
		{"r.items.2", "", "x", `the reply's JSON has no field "r.items.2"`},
		{"r.none", "", "x", `the field "r.none" is empty`},
	} {
		v := Grade(Case{Reply: reply, ReplyField: tc.field, Grader: tc.grader, Answer: []string{tc.truth}, StrictPrefix: true})
		if v.Reason != tc.reason || v.PrefixMissing || v.NoAnswer != strings.HasPrefix(tc.reason, "the ") {
			t.Errorf("%+v: %+v", tc, v)
		}
	}
	if v := Grade(Case{Reply: "Answer: refund", ReplyField: "label", Answer: []string{"refund"}}); v != (Verdict{NoAnswer: true, Reason: "no valid JSON in the reply"}) {
		t.Errorf("with no JSON: %+v", v)
	}
}
