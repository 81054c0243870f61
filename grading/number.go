package grading

import (
	"errors"
	"fmt"
	"math/cmplx"
	"strings"
	"unicode"
)

// A numberTruth is a quantity, compared by value.
type numberTruth struct {
	quantity
	margin   *value // nil unless the task has a tolerance
	question *question
}

func newNumberTruth(s string, q *question) (*numberTruth, bool) {
	if s[0] == '0' && isDigit(byteAt(s, 1)) {
		return nil, false // the zeros of a code count
	}
	if n := digitsAt(s); n > 1 && s[n-1:] == "0s" || len(s) > maxAnswer || s[0] == '[' {
		return nil, false // a decade, or a list of one
	}
	got, ok := readQuantity(s)
	if !ok || !got.value.defined() {
		return nil, false
	}
	// "12 Angry Men", "One Direction" and "三国" only start like numbers.
	if got.unit != "" && !startsWithKnownUnit(got.unit) &&
		(!hasDigit(got.written) || strings.ContainsFunc(s, unicode.IsUpper)) {
		return nil, false
	}
	return &numberTruth{quantity: got, question: q}, true
}

func tolerantTruths(c Case, q *question) ([]truth, error) {
	if c.Tolerance == "" {
		return nil, errors.New("grader \"tolerance\" needs a tolerance\nhint: add one such as 0.01 (absolute) or \"1%\" (relative)")
	}
	text, relative := strings.CutSuffix(strings.TrimSpace(strings.TrimPrefix(c.Tolerance, "±")), "%")
	text = strings.TrimSpace(text)
	margin, n := decimalAt(text)
	if n == 0 || n < len(text) || !margin.defined() {
		return nil, fmt.Errorf("tolerance %q is not a number of 0 or more\nhint: write 0.01 (absolute) or \"1%%\" (relative)", clip(c.Tolerance, 40))
	}
	var truths []truth
	for _, a := range c.Answer {
		got, ok := readQuantity(normalise(clip(strings.TrimSpace(a), maxAnswer)))
		if !ok || !got.value.defined() {
			return nil, fmt.Errorf("answer %q is not a number\nhint: a tolerance needs a numeric answer; correct it or remove the tolerance", clip(a, 40))
		}
		m := margin
		if relative {
			m = got.value.abs().times(margin).over(integer(100))
		}
		truths = append(truths, &numberTruth{got, &m, q})
	}
	return truths, nil
}

func (t *numberTruth) kind() string {
	if t.margin != nil {
		return "number, given the tolerance"
	}
	return "number"
}

func (t *numberTruth) is(v value) bool {
	if t.margin != nil {
		return v.within(*t.margin, t.value)
	}
	return v.equals(t.value)
}

// matches compares a quantity's value and unit with the truth's.
func (t *numberTruth) matches(got quantity) bool {
	if !t.sameValue(got) || !sameUnit(t.unit, got.unit) || got.percent && t.unit != "" && !t.percent || t.percent && got.unit != "" && knownUnit(got.unit) != "" && !got.percent {
		return false
	}
	if t.unit == "" && got.unit != "" && t.question.asksOtherUnit(got.unit) {
		return false
	}
	if got.written == t.written || t.margin != nil {
		return true
	}
	// Version 3.10 is not version 3.1.
	if strings.Trim(got.written, "0") == strings.Trim(t.written, "0") && got.unit == "" && got.percent == t.percent &&
		t.question.says("version", "release", "pin ", "pin?", "pin,", "zip", "postcode", "digit code", "版本", "编号") {
		return false
	}
	// Working out or respelling a number may be the task itself.
	transformed := strings.ContainsAny(got.written[1:], `+-*/^\×÷!`) || !hasDigit(t.written)
	return !transformed || !t.question.poses(got.written)
}

func (t *numberTruth) sameValue(got quantity) bool {
	hundred := integer(100)
	switch {
	case t.percent && !got.percent:
		return t.is(got.value) && !strings.Contains(got.written, "/") || t.is(got.value.times(hundred))
	case got.percent && !t.percent:
		// A bare truth is a count of percent or a share, as the question has it.
		q := t.question
		if q.says("what percent", "percentage", "in percent", "as a percent", "many percent", "(%)", "in %", "百分之几", "百分之多少", "百分比", "百分数") && !q.says("decimal", "fraction") {
			return t.is(got.value)
		}
		return t.is(got.value.over(hundred)) || t.is(got.value) && cmplx.Abs(t.value.complex()) > 1 &&
			(q.text == "" || q.says("%", "percent", "rate", "chance", "probab", "likel", "share", "率", "百分"))
	case got.unit == "K" && t.unit == "" && t.question.text != "" && !t.question.says("kelvin", "temperature", "°", "boil", "melt", "freez", "温"):
		return t.is(got.value.times(integer(1000)))
	case got.scale != "" && t.scale == "" && t.question.says("in "+got.scale, "many "+got.scale, "多少"+got.scale, "几"+got.scale):
		return t.is(got.unscaled) || t.is(got.value)
	}
	return t.is(got.value)
}

// poses reports whether an expression is the question's own, which an answer
// cannot just hand back. A question that offers a choice is another matter.
func (q *question) poses(expression string) bool {
	s := squeeze(stripLaTeX(q.normalised()))
	before, after, found := strings.Cut(s, squeeze(strings.ToLower(expression)))
	return found && !isDigit(byteAt(before, len(before)-1)) && !isDigit(byteAt(after, 0)) &&
		!q.says(" or ", "which", "哪") && (len(s) < 80 || q.says("simplif", "expand", "factor", "evaluate", "化简"))
}

func (t *numberTruth) whole(s string) match {
	if strings.EqualFold(s, "none") {
		s = "0"
	}
	s = withDecimalPoint(s)
	m := absent
	for _, side := range results(s) {
		if got, ok := readQuantity(side); ok {
			m = max(m, matchIf(t.matches(got)))
		} else if _, isFormula := readExpression(side); isFormula && hasDigit(side) && !hasWord(side) && strings.ContainsFunc(side, isVariable) {
			m = max(m, differs)
		}
	}
	return m
}

// withDecimalPoint respells 3,14 and 1.234,56, which cannot be read otherwise.
func withDecimalPoint(s string) string {
	if amount, ok := strings.CutSuffix(s, "€"); ok && !strings.Contains(amount, "€") {
		return withDecimalPoint(strings.TrimSpace(amount)) + " €"
	}
	whole, fraction, comma := strings.Cut(s, ",")
	groups := strings.Count(whole, ".")
	if !comma && groups < 2 || comma && (fraction == "" || digitsAt(fraction) < len(fraction) || groups == 0 && len(fraction) > 2) {
		return s
	}
	whole = strings.ReplaceAll(whole, ".", ",")
	if _, n := decimalAt(whole); n == 0 || n < len(whole) {
		return s
	}
	return whole + "." + fraction + "0"
}

// results returns what a line of working arrives at: its last side, and the
// one before if the last only rounds it.
func results(s string) []string {
	if !containsAny(s, "=", "≈") {
		return []string{s}
	}
	if containsAny(s, "<", ">", "!=", "≠", "≤", "≥") || len(splitTop(s, ", ", "; ", ". ", " or ", " and ", "或")) > 1 || hasClass(s, negation|explanation) {
		return nil
	}
	sides := splitTop(s, "=")
	rounded := splitTop(sides[len(sides)-1], "≈")
	return rounded[max(0, len(rounded)-2):]
}

// restates reports whether text gives the line's quantity in another unit, as
// in "2 hours, or 120 minutes".
func (t *numberTruth) restates(line, text string) bool {
	first, _ := readQuantity(clauses(line)[0].of(line))
	second, ok := readQuantity(text)
	a, knownA := units()[first.unit]
	b, knownB := units()[second.unit]
	return ok && knownA && knownB && a.dimension == b.dimension && a.name != b.name && !first.value.equals(second.value)
}
