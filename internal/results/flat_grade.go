package results

import (
	"errors"
	"fmt"
	"math"
	"strconv"
	"strings"

	"worthit/internal/table"
	"worthit/runner"
)

// outcomeWords are what a table may call each outcome. An attempt that merely came to an end has "", and its grade decides.
var outcomeWords = map[string]runner.Outcome{
	"correct": runner.Correct, "right": runner.Correct, "pass": runner.Correct, "passed": runner.Correct,
	"wrong": runner.Wrong, "incorrect": runner.Wrong, "fail": runner.Wrong, "failed": runner.Wrong,
	"no_answer": runner.NoAnswer, "cut_off": runner.CutOff, "truncated": runner.CutOff,
	"refused": runner.Refused, "refusal": runner.Refused, "turn_limit": runner.TurnLimit,
	"timeout": runner.Timeout, "timed_out": runner.Timeout, "error": runner.Error, "ungraded": runner.Ungraded,
	"": "", "ok": "", "success": "", "done": "", "completed": "", "answered": "",
}

var underscores = strings.NewReplacer(" ", "_", "-", "_")

func outcomeOf(text string) (outcome runner.Outcome, known bool) {
	if outcome, known = outcomeWords[text]; !known {
		outcome, known = outcomeWords[underscores.Replace(strings.ToLower(text))]
	}
	return outcome, known
}

// grade sets a record's outcome and score from the three columns that may say them, which must agree.
func (f *flatReader) grade(row *table.Row, r *Record) error {
	outcome, known := outcomeOf(f.known(outcomeColumn))
	if !known {
		return fmt.Errorf("the outcome %s is unknown\nhint: write correct, wrong, no_answer, cut_off, refused, turn_limit, timeout, error or ungraded",
			table.Quote(f.cells[outcomeColumn]))
	}
	if f.scorer != "" && (outcome == runner.Correct || outcome == runner.Wrong) { // that is another scorer's word
		outcome = ""
	}
	if f.known(correctColumn) != "" {
		said, err := gradeOf(f.values[correctColumn])
		switch {
		case err != nil:
			return fmt.Errorf("%w\nhint: write true or false, 1 or 0, or pass or fail; partial credit goes in a column named score", err)
		case outcome == "":
			outcome = said
		case (said == runner.Correct) != (outcome == runner.Correct):
			return fmt.Errorf("%s is %s, but the outcome is %s", table.Quote(f.values[correctColumn].Name), table.Quote(f.cells[correctColumn]), table.Quote(f.cells[outcomeColumn]))
		}
	}
	if r.Outcome = outcome; f.known(scoreColumn) != "" {
		return f.score(row, r)
	}
	if said := f.known(outcomeColumn); outcome == "" && said != "" && f.scorer == "" {
		return fmt.Errorf("the outcome %s says only that the attempt came to an end\nhint: say whether it was right in a column named correct, "+
			"or write correct or wrong as the outcome", table.Quote(said))
	}
	if outcome == "" {
		return errors.New("this row has no grade\nhint: fill it in, or say why in a column named outcome: error counts as a failure, and ungraded is left out")
	}
	return nil
}

// gradeOf reads a cell that says whether an attempt was correct, or what kept it from a grade.
func gradeOf(v table.Value) (runner.Outcome, error) {
	correct, err := v.Bool()
	if err != nil {
		if outcome, _ := outcomeOf(strings.TrimSpace(v.Text())); outcome != "" {
			return outcome, nil
		}
		x, notNumber := v.Float()
		if notNumber != nil || x != 0 && x != 1 {
			return "", err
		}
		correct = x == 1
	}
	if correct {
		return runner.Correct, nil
	}
	return runner.Wrong, nil
}

// score reads the row's score, which decides the outcome unless another column has.
//
// Full marks are 1, as for every grader. The highest score in a file is no measure of them, since nobody may have
// reached them, so a score past 1 cannot say what is correct.
func (f *flatReader) score(row *table.Row, r *Record) error {
	v := f.values[scoreColumn]
	score, err := f.number(row, scoreColumn)
	if err != nil {
		digits, isPercent := strings.CutSuffix(f.cells[scoreColumn], "%")
		percent, notNumber := strconv.ParseFloat(strings.Replace(strings.TrimSpace(digits), ",", ".", 1), 64)
		if !isPercent || notNumber != nil || math.IsNaN(percent) {
			return f.scoreInWords(r, err)
		}
		score = percent / 100
	}
	if math.Abs(score-1) < 1e-9 { // a sum of parts may miss it in the last digit
		score = 1
	}
	switch inRange := score >= 0 && score <= 1; {
	case !inRange && r.Outcome == "":
		return fmt.Errorf("%s is %s, and a score goes from 0 to 1\nhint: divide the scores by full marks, or add a column named correct", table.Quote(v.Name), table.Quote(f.cells[scoreColumn]))
	case !inRange:
		r.BadScore = r.Outcome == runner.Correct || r.Outcome == runner.Wrong
		return nil
	case r.Outcome == "":
		if r.Outcome, f.sink.fullMarks = runner.Wrong, true; score == 1 {
			r.Outcome = runner.Correct
		}
	}
	r.Score = &score
	return nil
}

// scoreInWords takes a score such as "pass" or "true" as a grade with no score.
func (f *flatReader) scoreInWords(r *Record, notNumber error) error {
	said, err := gradeOf(f.values[scoreColumn])
	if err != nil {
		return notNumber
	}
	if r.Outcome == "" {
		r.Outcome = said
	}
	return nil
}
