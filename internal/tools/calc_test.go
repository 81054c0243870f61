package tools

import (
	"strings"
	"testing"
)

var sums = map[string]string{
	"1 + 2 * 3":                 "7",
	"(1 + 2) * 3":               "9",
	"10 - 4 - 3":                "3",
	"0.1 + 0.2":                 "0.3",
	"7 / 2":                     "3.5",
	"1/3":                       "1/3 (about 0.333333333333333)",
	"1/3*3":                     "1",
	"2 * 3^2":                   "18",
	"2^3^2":                     "512",
	"-2**2":                     "-4",
	"(-2)^-3":                   "-0.125",
	"2^64 + 1":                  "18446744073709551617",
	"(-1)^(10^100 + 1)":         "-1",
	"0^(10^100)":                "0",
	"-1 % 7":                    "6",
	"7.5 % 2":                   "1.5",
	"010 + .5 + 2.":             "12.5",
	"1.5e3 × 2 ÷ 4 − 1E-2":      "749.99",
	"1/0":                       "division by zero",
	"1 % (2-2)":                 "division by zero",
	"0^-1":                      "division by zero",
	"2^0.5":                     "a power must be a whole number",
	"10^10^10":                  "a number has more than",
	"1e999999999":               "a number has more than",
	"9^999 * 9^999":             "a number has more than",
	"1,000 + 1":                 `expected an operator at ",000 + 1"`,
	"0x10":                      `expected an operator at "x10"`,
	"sqrt(4)":                   `expected a number at "sqrt(4)"`,
	"(1 + 2":                    `expected ")" at the end`,
	"15%":                       "expected a number at the end",
	strings.Repeat("(", 100000): "the expression is longer than",
}

func TestCalc(t *testing.T) {
	for expression, want := range sums {
		got, err := calc(t.Context(), calcArgs{expression})
		if err == nil && got != want || err != nil && !strings.HasPrefix(err.Error(), want) {
			t.Errorf("%.40s: got %q, %v; want %s", expression, got, err, want)
		}
	}
}

// Any result is bounded, and reads back as the same number.
func FuzzCalc(f *testing.F) {
	for expression := range sums {
		f.Add(expression[:min(len(expression), maxExpression)])
	}
	f.Fuzz(func(t *testing.T, expression string) {
		result, err := calc(t.Context(), calcArgs{expression})
		if len(result) > maxResult {
			t.Fatalf("a result of %d bytes", len(result))
		}
		exact, _, _ := strings.Cut(result, " (about")
		if err != nil || len(exact) > 1000 {
			return
		}
		if again, err := calc(t.Context(), calcArgs{exact}); err != nil || again != result {
			t.Fatalf("%q reads back as %q, %v", result, again, err)
		}
	})
}
