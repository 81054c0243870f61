package main

import (
	"slices"
	"strings"
	"testing"

	"worthit/internal/testkit/fakeapi"
)

func TestGradeShowsAJudgeWhatTheRunDidFromItsCSV(t *testing.T) {
	t.Parallel()
	r := newEssayRig(t, withJudge(saying(func(q *fakeapi.Request) string {
		return "- " + strings.TrimPrefix(essay(q), "<think>Private musing.</think>")
	}), likesThorough))
	r.write("tasks.jsonl", `{"id":"a","question":"=tides?","reason":"the moon","rubric":"- Has no formula."}
{"id":"b","question":[{"role":"user","content":"Hi."},{"role":"assistant","content":"Yes?"},{"role":"user","content":"Explain rain."}],"reason":"clouds"}
{"id":"c","question":"How much wind?","reason":"pressure","answer":["1/2","-3"],"tolerance":"0.1"}
{"id":"d","question":"Which winds?","reason":"pressure","answer":["north | west","south"],"grader":"set"}
`)
	r.write("rubric.txt", "Mentions {{reason}}.\n") // the report has a column of this name too
	r.run(judgedRun + "--save replies.csv").exits(0)
	r.worthit("grade", "replies.csv", "--judge", judgeModel, "--base-url", r.server.URL, "--rubric", "rubric.txt").exits(0)
	var shown []string
	for _, q := range r.judged(8, 16) {
		shown = append(shown, q.Question)
	}
	slices.Sort(shown[:8])
	slices.Sort(shown[8:])
	wantSame(t, "what the judge was shown", strings.Join(shown[8:], "\n"), strings.Join(shown[:8], "\n"))
}
