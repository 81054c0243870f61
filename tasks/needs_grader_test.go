package tasks

import (
	"errors"
	"strings"
	"testing"
)

func TestErrNeedsGraderMarksWhatOwnGraderAllows(t *testing.T) {
	for text, want := range map[string]bool{
		`{"question": "Why?"}`:                                         true,
		`{"question": "Why?", "answer": ""}`:                           true,
		`{"question": "Why?", "rubric": "Gives a reason."}`:            true,
		"question,__expected\nWhy?,llm-rubric:Gives a reason.":         true,
		"question,__expected\nWhy?,javascript:output.length > 3":       true,
		"question,__expected1,__expected2\nWhy?,contains:a,contains:b": true,
		`{"question": "Why?", "answer": "So.", "grader": "--judge"}`:   false,
		`{"answer": "So."}`:                                            false,
	} {
		_, err := Read("tasks", strings.NewReader(text), Options{})
		if err == nil || errors.Is(err, ErrNeedsGrader) != want {
			t.Errorf("%s: ErrNeedsGrader should be %v in: %v", text, want, err)
		}
		if _, err := Read("tasks", strings.NewReader(text), Options{OwnGrader: true}); (err == nil) != want {
			t.Errorf("%s with a grader of the user's: %v", text, err)
		}
	}
}
