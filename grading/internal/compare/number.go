package compare

import (
	"errors"
	"fmt"
	"math/cmplx"
	"slices"
	"strings"
	"unicode"

	"worthit/grading/internal/lex"
	"worthit/grading/internal/number"
	"worthit/internal/plain"
)

// A numberTruth is a quantity, compared by value.
type numberTruth struct {
	number.Quantity
	margin   *number.Value // nil unless the task has a tolerance
	question *question
}

func newNumberTruth(s string, q *question) (truth, bool) {
	if s[0] == '0' && lex.IsDigit(lex.ByteAt(s, 1)) {
		return nil, false // the zeros of a code count
	}
	if n := lex.DigitsAt(s); n > 1 && s[n-1:] == "0s" || len(s) > lex.MaxAnswer || s[0] == '[' {
		return nil, false // a decade, or a list of one
	}
	got, ok := number.ReadQuantity(s)
	if !ok || !got.Value.Defined() {
		return nil, false
	}
	// "12 Angry Men", "One Direction" and "三国" only start like numbers.
	if got.Unit != "" && !number.StartsWithKnownUnit(got.Unit) &&
		(!lex.HasDigit(got.Written) || strings.ContainsFunc(s, unicode.IsUpper)) {
		return nil, false
	}
	return &numberTruth{Quantity: got, question: q}, true
}

// ReadWithTolerance is Read for numbers that need only be within a tolerance.
func ReadWithTolerance(answers []string, questionText, tolerance string) (Truths, error) {
	ts := Truths{answers: answers, question: &question{text: questionText}}
	if tolerance == "" {
		return ts, errors.New("grader \"tolerance\" needs a tolerance\nhint: add one such as 0.01 (absolute) or \"1%\" (relative)")
	}
	text, relative := strings.CutSuffix(strings.TrimSpace(strings.TrimPrefix(tolerance, "±")), "%")
	text = strings.TrimSpace(text)
	margin, n := number.DecimalAt(text)
	if n == 0 || n < len(text) || !margin.Defined() {
		return ts, fmt.Errorf("tolerance %q is not a number of 0 or more\nhint: write 0.01 (absolute) or \"1%%\" (relative)", plain.Cut(tolerance, 40))
	}
	for _, a := range answers {
		got, ok := number.ReadQuantity(lex.Normalise(plain.Cut(strings.TrimSpace(a), lex.MaxAnswer)))
		if !ok || !got.Value.Defined() {
			return ts, fmt.Errorf("answer %q is not a number\nhint: a tolerance needs a numeric answer; correct it or remove the tolerance", plain.Cut(a, 40))
		}
		m := margin
		if relative {
			m = got.Value.Abs().Times(margin).Over(number.Integer(100))
		}
		ts.truths = append(ts.truths, &numberTruth{got, &m, ts.question})
	}
	return ts, nil
}

func (t *numberTruth) kind() string {
	if t.margin != nil {
		return "number, given the tolerance"
	}
	return "number"
}

func (t *numberTruth) is(v number.Value) bool {
	if t.margin != nil {
		return v.Within(*t.margin, t.Value)
	}
	return v.Equals(t.Value)
}

// matches compares a quantity's value and unit with the truth's.
func (t *numberTruth) matches(got number.Quantity) bool {
	if !t.sameValue(got) || !number.SameUnit(t.Unit, got.Unit) || got.Percent && t.Unit != "" && !t.Percent || t.Percent && got.Unit != "" && number.KnownUnit(got.Unit) != "" && !got.Percent {
		return false
	}
	if t.Unit == "" && got.Unit != "" && number.AsksOtherUnit(t.question.normalised, got.Unit) {
		return false
	}
	if got.Written == t.Written || t.margin != nil {
		return true
	}
	// Version 3.10 is not version 3.1.
	if strings.Trim(got.Written, "0") == strings.Trim(t.Written, "0") && got.Unit == "" && got.Percent == t.Percent &&
		t.question.says("version", "release", "pin ", "pin?", "pin,", "zip", "postcode", "digit code", "版本", "编号") {
		return false
	}
	// Working out or respelling a number may be the task itself.
	transformed := strings.ContainsAny(got.Written[1:], `+-*/^\×÷!`) || !lex.HasDigit(t.Written)
	return !transformed || !t.question.holdsExpression(got.Written)
}

func (t *numberTruth) sameValue(got number.Quantity) bool {
	hundred := number.Integer(100)
	switch {
	case t.Percent && !got.Percent:
		return t.is(got.Value) && !strings.Contains(got.Written, "/") || t.is(got.Value.Times(hundred))
	case got.Percent && !t.Percent:
		// A bare truth is a count of percent or a share, as the question has it.
		q := t.question
		if q.says("what percent", "percentage", "in percent", "as a percent", "many percent", "(%)", "in %", "百分之几", "百分之多少", "百分比", "百分数") && !q.says("decimal", "fraction") {
			return t.is(got.Value)
		}
		return t.is(got.Value.Over(hundred)) || t.is(got.Value) && cmplx.Abs(t.Value.Complex()) > 1 &&
			(q.text == "" || q.says("%", "percent", "rate", "chance", "probab", "likel", "share", "率", "百分"))
	case got.Unit == "K" && t.Unit == "" && t.question.text != "" && !t.question.says("kelvin", "temperature", "°", "boil", "melt", "freez", "温"):
		return t.is(got.Value.Times(number.Integer(1000)))
	case got.Scale != "" && t.Scale == "" && t.question.says("in "+got.Scale, "many "+got.Scale, "多少"+got.Scale, "几"+got.Scale):
		return t.is(got.Unscaled) || t.is(got.Value)
	}
	return t.is(got.Value)
}

func (t *numberTruth) whole(s string) match {
	if strings.EqualFold(s, "none") {
		s = "0"
	}
	s = number.WithDecimalPoint(s)
	m := Absent
	for _, side := range results(s) {
		if got, ok := number.ReadQuantity(side); ok {
			m = max(m, matchIf(t.matches(got)))
		} else if _, isFormula := number.ReadExpression(side); isFormula && lex.HasDigit(side) && !number.HasWord(side) && strings.ContainsFunc(side, number.IsVariable) {
			m = max(m, Differs)
		}
	}
	return m
}

// results returns what a line of working arrives at: its last side, and the
// one before if the last only rounds it.
func results(s string) []string {
	if !lex.ContainsAny(s, "=", "≈") {
		return []string{s}
	}
	if lex.ContainsAny(s, "<", ">", "!=", "≠", "≤", "≥") || len(lex.SplitTop(s, ", ", "; ", ". ", " or ", " and ", "或")) > 1 || lex.HasClass(s, lex.Negation|lex.Explanation) {
		return nil
	}
	sides := lex.SplitTop(s, "=")
	rounded := lex.SplitTop(sides[len(sides)-1], "≈")
	return rounded[max(0, len(rounded)-2):]
}

// timesInDigits respells a count before "in" or at the end, which leaves "twice as many" alone.
var timesInDigits = strings.NewReplacer(" at once", " at once", "once in ", "1 time in ", "once\n", "1 time",
	"twice in ", "2 times in ", "twice\n", "2 times", "thrice in ", "3 times in ", "thrice\n", "3 times")

// within compares a sentence's one number. Among several it takes the one
// that is stated as a result, or else the one that is not in the question.
func (t *numberTruth) within(s string) match {
	if t.isYearOf(s) {
		return Equal
	}
	all := number.Figures(s)
	if len(all) == 0 && t.question.says("how many times", "how often") {
		if counts := slices.DeleteFunc(lex.Words(s), func(w lex.Word) bool { return !lex.OneOf(w.Text, "once twice thrice") }); len(counts) == 1 {
			all = number.Figures(timesInDigits.Replace(strings.ToLower(s) + "\n"))
		}
	}
	if len(all) == 0 {
		return Absent
	}
	last := all[len(all)-1]
	fresh := slices.DeleteFunc(slices.Clone(all), func(f number.Figure) bool { return len(all) > 1 && t.question.has(lex.FoldWord(f.Written)) })
	stated := slices.DeleteFunc(slices.Clone(all), func(f number.Figure) bool { return !f.Stated })
	switch {
	case lex.HasClass(s, lex.Alternative) && len(all) > 1:
	case len(all) == 2 && t.question.asksWhichIs(s):
		all = all[:1]
	case last.Stated && endsInWorking(s):
		all = all[len(all)-1:]
	case len(fresh) == 1 && (len(stated) == 0 || fresh[0].Stated):
		all = fresh
	case len(stated) == 1:
		all = stated
	case len(fresh) > 0:
		all = fresh
	}
	for _, f := range all {
		if f.Limited || !t.matches(f.Quantity) {
			return Differs
		}
	}
	return Equal
}

// endsInWorking reports whether s ends in an equation that is not one of
// several, as in "x = 3, y = 4".
func endsInWorking(s string) bool {
	parts := lex.SplitTop(s, ", ", " and ")
	signs := strings.Count(parts[len(parts)-1], "=")
	return signs > 1 || signs == 1 && strings.Count(s, "=") == 1
}

// isYearOf reports whether s gives a date in the year that was asked for.
func (t *numberTruth) isYearOf(s string) bool {
	if len(t.Written) != 4 || !mayHoldDate(s) || !t.question.says("year", "when", "年") || lex.HasClass(s, lex.Alternative|lex.Bound) {
		return false
	}
	dates := standardForm().FindAllString(respellDates(s, t.question), 2)
	return len(dates) == 1 && strings.HasPrefix(dates[0], t.Written+"-")
}
