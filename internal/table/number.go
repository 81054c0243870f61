package table

import (
	"fmt"
	"math"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"sync"

	"golang.org/x/text/width"
)

var (
	// oneGroup matches 1,500 and 1.500, which are a fraction in one country and a whole number in the next.
	oneGroup = sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(`^[-+]?[1-9]\d{0,2}[.,]\d{3}$`) })
	// grouped captures a whole part whose thousands are set apart, and a fraction behind a different mark.
	grouped = sync.OnceValue(func() *regexp.Regexp {
		return regexp.MustCompile(`^([-+]?[1-9]\d{0,2})(?:((?:,\d{3})+)(\.\d+)?|((?:\.\d{3})+)(,\d+)?|((?:[ '’\x{a0}\x{202f}]\d{3})+)([.,]\d+)?)$`)
	})
)

// hasDecimalComma reports whether any cell in rows is a number with a decimal comma.
func hasDecimalComma(rows splitter) bool {
	number := regexp.MustCompile(`^[-+]?[\d.]+,\d+$`)
	for rows.next() {
		if slices.ContainsFunc(rows.cells, number.MatchString) {
			return true
		}
	}
	return false
}

// Float returns the value as a finite number. It takes what spreadsheets write: a dollar sign, grouped thousands, a
// decimal comma, full-width digits. It refuses 1,500 as ambiguous, and 1.500 too in a file with decimal commas.
// The error names the field.
func (v Value) Float() (float64, error) {
	text := v.digits()
	if oneGroup().MatchString(text) && (strings.Contains(text, ",") || (v.Cell() && v.decimalComma())) {
		return 0, v.ambiguous(text)
	}
	return v.parseNumber(text)
}

// Int is [Value.Float] for a whole number, where 12.0 is 12, 1,500 is 1500, and 1.500 is refused as ambiguous.
func (v Value) Int() (int, error) {
	text := v.digits()
	if v.Kind != Number && strings.Contains(text, ".") && oneGroup().MatchString(text) {
		return 0, v.ambiguous(text)
	}
	n, err := v.parseNumber(text)
	if err != nil {
		return 0, err
	}
	if n != math.Trunc(n) {
		return 0, fmt.Errorf("%s is %s, which is not a whole number", Quote(v.Name), Quote(v.text))
	}
	if math.Abs(n) > min(1<<53, math.MaxInt) {
		return 0, fmt.Errorf("%s is %s, which is too large", Quote(v.Name), Quote(v.text))
	}
	return int(n), nil
}

// Bool takes true, yes, y, t and 1, or false, no, n, f and 0, in any case. The error names the field.
func (v Value) Bool() (bool, error) {
	switch strings.ToLower(width.Fold.String(strings.TrimSpace(v.text))) {
	case "true", "yes", "y", "t", "1", "1.0":
		return true, nil
	case "false", "no", "n", "f", "0", "0.0":
		return false, nil
	}
	return false, fmt.Errorf("%s is %s, which is neither true nor false", Quote(v.Name), Quote(v.text))
}

func (v Value) digits() string {
	return strings.TrimSpace(strings.Trim(width.Fold.String(strings.TrimSpace(v.text)), "$"))
}

func (v Value) ambiguous(text string) error {
	return fmt.Errorf("%s is %s, whose mark could be a decimal point or set thousands apart\nhint: write %s or %s",
		Quote(v.Name), Quote(v.text), strings.NewReplacer(",", "", ".", "").Replace(text),
		strings.TrimSuffix(strings.TrimRight(strings.ReplaceAll(text, ",", "."), "0"), "."))
}

func (v Value) parseNumber(text string) (float64, error) {
	n, err := strconv.ParseFloat(text, 64)
	if err != nil {
		n, err = strconv.ParseFloat(strings.Replace(ungroup(text), ",", ".", 1), 64)
	}
	// ParseFloat also takes Go's hexadecimal and underscores, which in a table are typing errors.
	if err != nil || math.IsNaN(n) || math.IsInf(n, 0) || strings.ContainsAny(text, "xX_") {
		return 0, fmt.Errorf("%s is %s, which is not a number", Quote(v.Name), Quote(v.text))
	}
	return n, nil
}

func ungroup(text string) string {
	m := grouped().FindStringSubmatch(text)
	if m == nil {
		return text
	}
	thousands := strings.FieldsFunc(m[2]+m[4]+m[6], func(r rune) bool { return r < '0' || r > '9' })
	return m[1] + strings.Join(thousands, "") + m[3] + m[5] + m[7]
}
