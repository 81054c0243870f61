package grading

import (
	"encoding/json"
	"errors"
	"io/fs"
	"os"
	"strings"
	"testing"
)

// A row is a labelled reply.
type row struct {
	ID, Question, Reply, Prefix, Kind string
	Grader, Tolerance                 string
	Answer                            []string
	Correct                           bool
}

func (r row) grade() Verdict {
	return Grade(Case{Reply: r.Reply, Question: r.Question, Answer: r.Answer, Prefix: r.Prefix, Grader: r.Grader, Tolerance: r.Tolerance})
}

func readRows(t testing.TB, path string) (rows []row) {
	t.Helper()
	data, err := os.ReadFile(path)
	if errors.Is(err, fs.ErrNotExist) && !strings.HasPrefix(path, "testdata") {
		t.Skipf("%s is not shipped with the project", path)
	}
	if err != nil {
		t.Fatal(err)
	}
	for line := range strings.Lines(string(data)) {
		var r row
		if err := json.Unmarshal([]byte(line), &r); err != nil {
			t.Fatal(err)
		}
		rows = append(rows, r)
	}
	return rows
}

const publicReplies = "../../shared/grading/replies.jsonl"

func TestEdgeCases(t *testing.T) {
	rows := readRows(t, "testdata/edge-cases.jsonl")
	if len(rows) != 78 {
		t.Errorf("read %d cases, want 78", len(rows))
	}
	for _, r := range rows {
		if v := r.grade(); v.Correct != r.Correct {
			t.Errorf("%s: %q against %q: got %+v", r.ID, r.Reply, r.Answer, v)
		}
	}
}

func TestPublicReplies(t *testing.T) {
	rows := readRows(t, publicReplies)
	var agreed, falseAccepts, numeric, numericAgreed int
	for _, r := range rows {
		isNumeric := r.Kind == "number" || r.Kind == "math"
		if isNumeric {
			numeric++
		}
		switch v := r.grade(); {
		case v.Correct == r.Correct:
			agreed++
			if isNumeric {
				numericAgreed++
			}
		case v.Correct:
			falseAccepts++
		}
	}
	t.Logf("agreed on %d of %d, with %d false accepts; on numbers and maths, %d of %d", agreed, len(rows), falseAccepts, numericAgreed, numeric)
	if agreed*1000 < len(rows)*965 || falseAccepts > 6 || numericAgreed*1000 < numeric*985 {
		t.Error("want 96.5% agreement, at most 6 false accepts, and 98.5% on numbers and maths")
	}
}
