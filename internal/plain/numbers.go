package plain

import (
	"fmt"
	"math"
	"strconv"
	"strings"
)

// Unknown stands for a figure that was not measured. It is never zero.
const Unknown = "unknown"

// Maybe formats *v, or is Unknown when v is nil.
func Maybe[T any](v *T, format func(T) string) string {
	if v == nil {
		return Unknown
	}
	return format(*v)
}

// Int groups digits: 12,345.
func Int(n int) string {
	if -1000 < n && n < 1000 {
		return strconv.Itoa(n)
	}
	return fmt.Sprintf("%s,%03d", Int(n/1000), max(n%1000, -(n%1000)))
}

// Round is Int of the nearest whole number.
func Round(x float64) string { return Int(int(math.Round(x))) }

// Count puts n before a noun with a regular plural: "1 task", "2 tasks".
func Count(n int, noun string) string {
	if n != 1 {
		noun += "s"
	}
	return Int(n) + " " + noun
}

// Percent shows a share to one decimal. Only all is 100% and only none is 0%.
func Percent(share float64) string {
	switch {
	case share > 0 && share < 0.0005:
		return "<0.1%"
	case share < 1 && share >= 0.9995:
		return ">99.9%"
	}
	return strings.TrimSuffix(fmt.Sprintf("%.1f", 100*share), ".0") + "%"
}

// Decimal shows x to one decimal, or to as many as it takes not to look like zero.
func Decimal(x float64) string {
	decimals := 1
	if size := math.Abs(x); size < 1e-9 { // rounding error
		x = 0
	} else if size < 0.05 {
		decimals = decimalsFor(size, 1)
	}
	return strconv.FormatFloat(x, 'f', decimals, 64)
}

// decimalsFor is how many decimals show so many significant digits of x, which is above 0.
// It goes by the rounded number, since 0.00999 to two digits is 0.010 and not 0.0100.
func decimalsFor(x float64, digits int) int {
	_, exponent, _ := strings.Cut(strconv.FormatFloat(x, 'e', digits-1, 64), "e")
	power, _ := strconv.Atoi(exponent) // it was just written as a number
	return digits - 1 - power
}

// Signed is Decimal with a sign; zero has none.
func Signed(x float64) string {
	text := Decimal(x)
	if x > 0 && text != "0.0" {
		return "+" + text
	}
	return text
}

// Points shows a difference of shares in percentage points, rounded up.
func Points(share float64) string {
	if tenths := math.Ceil(1000*share - 1e-9); tenths < 50 && tenths != 10 {
		return strconv.FormatFloat(tenths/10, 'f', -1, 64) + " points"
	}
	return Count(int(math.Ceil(100*share-1e-9)), "point")
}

// Times shows a ratio.
func Times(x float64) string {
	switch {
	case x >= 9.995:
		return Round(x) + "x"
	case x > 0 && x < 0.005:
		return Decimal(x) + "x"
	}
	return fmt.Sprintf("%.2fx", x)
}

// USD shows cents, or two significant digits where cents would hide the amount.
func USD(x float64) string {
	if x < 0 {
		return "-" + USD(-x)
	}
	decimals := 2
	if x > 0 && x < 0.1 {
		decimals = min(9, decimalsFor(x, 2))
	}
	return fmt.Sprintf("$%.*f", decimals, x)
}

// Millis shows a duration, given in milliseconds, in the unit that suits it.
func Millis(ms float64) string {
	switch s := ms / 1000; {
	case ms < 9.95:
		return fmt.Sprintf("%.1f ms", ms)
	case ms < 999.5:
		return fmt.Sprintf("%.0f ms", ms)
	case s < 120:
		return fmt.Sprintf("%.1f s", s)
	case s < 7200:
		return fmt.Sprintf("%.0f min", s/60)
	default:
		return fmt.Sprintf("%.1f h", s/3600)
	}
}

// P shows a p-value.
func P(p float64) string {
	switch {
	case p < 0.0001:
		return "<0.0001"
	case p < 0.00995:
		return fmt.Sprintf("%.4f", p)
	}
	return fmt.Sprintf("%.3f", p)
}

// PValue is P in a sentence: "p = 0.031".
func PValue(p float64) string {
	if bound, below := strings.CutPrefix(P(p), "<"); below {
		return "p < " + bound
	}
	return "p = " + P(p)
}
