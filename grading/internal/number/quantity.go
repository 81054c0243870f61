package number

import (
	"cmp"
	"strings"

	"worthit/grading/internal/lex"
)

// A Quantity is a number as an answer gives it.
type Quantity struct {
	Value    Value
	Unscaled Value  // the value before any scale word
	Scale    string // "million"
	Written  string // the number as it was spelt
	Unit     string // canonical; "" if none was given
	Percent  bool
}

// quantityAt reads the number that starts s, with its sign, currency, scale
// word and percent sign. It leaves any other unit in rest.
func quantityAt(s string) (q Quantity, rest string, ok bool) {
	rest, q.Unit = cutCurrency(s)
	negative := false
	if after, ok := lex.CutAny(rest, "negative ", "minus ", "负", "零下"); ok {
		rest, negative = after, true
	} else if after, unit := cutCurrency(strings.TrimPrefix(rest, "-")); unit != "" {
		rest, q.Unit, negative = after, unit, true
	}
	rest, q.Percent = lex.CutAny(rest, "百分之")
	start := rest
	if q.Value, rest, ok = amountAt(rest, q.Percent); !ok {
		return q, s, false
	}
	q.Written, q.Unscaled = strings.TrimSpace(start[:len(start)-len(rest)]), q.Value
	for range 2 {
		word, after := nextWord(rest)
		n, scaled := scales[strings.TrimSuffix(word, "s")]
		if letter := lex.ByteAt(rest, 0); len(word) == 1 && (letter == 'k' || q.Unit != "" && letter != ' ' || letter == 'M') {
			n, scaled = scaleLetters[word]
		}
		if !scaled {
			break
		}
		q.Value, q.Scale, rest = q.Value.Times(Integer(n)), word, after
	}
	if i := strings.IndexAny(q.Written, "万亿"); i > 0 && i+len("万") == len(q.Written) {
		q.Scale = q.Written[i:]
		q.Unscaled, _, _ = amountAt(q.Written[:i], false)
	}
	if after, ok := lex.CutAny(strings.TrimLeft(rest, " "), "%", "percent", "per cent", "pct"); ok {
		rest, q.Percent = after, true
	}
	if negative {
		q.Value, q.Unscaled = q.Value.negated(), q.Unscaled.negated()
	}
	return q, rest, true
}

var scaleLetters = map[string]int64{"k": 1e3, "m": 1e6, "b": 1e9}

func cutCurrency(s string) (rest, unit string) {
	rest, ok := lex.CutAny(s, "US$", "$", "€", "£", "¥", "₹", "USD", "EUR", "GBP", "RMB", "CNY", "人民币")
	if !ok {
		return s, ""
	}
	return strings.TrimLeft(rest, " "), KnownUnit(s[:len(s)-len(rest)])
}

// amountAt reads a number in Chinese numerals, in words or as arithmetic.
func amountAt(s string, percent bool) (v Value, rest string, ok bool) {
	if strings.ContainsFunc(s[:min(len(s), 48)], lex.Unspaced) {
		if v, rest, ok := chineseAmount(s, percent); ok {
			return v, rest, true
		}
	}
	if lex.LettersAt(s) > 0 && functionAt(s) == "" {
		return englishNumber(s)
	}
	// Two whole numbers and a hyphen are a range, a score or a code.
	if n := lex.DigitsAt(s); n > 0 && lex.ByteAt(s, n) == '-' && lex.IsDigit(lex.ByteAt(s, n+1)) {
		return v, s, false
	}
	if v, rest, ok = Evaluate(s, 0); !ok {
		return v, s, false
	}
	v, rest = andFraction(v, rest)
	return v, rest, true
}

// chineseAmount reads a numeral, a fraction (三分之一) or money (叁元伍角).
func chineseAmount(s string, percent bool) (v Value, rest string, ok bool) {
	if after, negative := strings.CutPrefix(s, "-"); negative && !strings.HasPrefix(after, "-") {
		v, rest, ok = chineseAmount(after, percent)
		return v.negated(), rest, ok
	}
	number := func(s string) (Value, string, bool) {
		if v, rest, ok := ChineseNumber(s); ok {
			return v, rest, true
		}
		v, n := DecimalAt(s)
		return v, s[n:], n > 0
	}
	if after, ok := lex.CutAny(s, "一半"); ok {
		return Integer(1).Over(Integer(2)), after, true
	}
	if after, ok := lex.CutAny(s, "百"); ok && percent {
		return Integer(100), after, true
	}
	if v, rest, ok = number(s); !ok {
		return v, s, false
	}
	if after, ok := lex.CutAny(rest, "分之"); ok {
		top, rest, ok := number(after)
		return top.Over(v), rest, ok
	}
	if after, ok := lex.CutAny(rest, "元", "圆", "块"); ok {
		for i, coins := range [][]string{{"角", "毛"}, {"分"}} {
			if n, more, ok := number(strings.TrimPrefix(after, "零")); ok {
				if more, ok = lex.CutAny(more, coins...); ok {
					v, rest, after = v.plus(n.Over(Integer(int64(10+90*i)))), more, more
				}
			}
		}
		return v, rest, true
	}
	return v, rest, strings.ContainsFunc(s[:len(s)-len(rest)], lex.Unspaced)
}

// ReadQuantity reads text that is a number, its unit and nothing more.
func ReadQuantity(s string) (Quantity, bool) {
	for ok := true; ok; s = strings.TrimLeft(s, " ") {
		s, ok = lex.CutAny(s, "approximately", "approx.", "about", "around", "roughly", "exactly", "≈", "~", "=", "大约", "约为", "约", "共", "第")
	}
	if n := len(s); n > 2 && s[0] == '[' && s[n-1] == ']' {
		s = s[1 : n-1]
	}
	if n, ok := ordinals[strings.ToLower(s)]; ok {
		return Quantity{Value: Integer(n), Unscaled: Integer(n), Written: s}, true
	}
	q, rest, ok := quantityAt(s)
	if !ok {
		return q, false
	}
	unit, ok := readUnit(rest)
	q.Unit = cmp.Or(q.Unit, unit)
	return q, ok
}

// WithDecimalPoint respells 3,14 and 1.234,56, which cannot be read otherwise.
func WithDecimalPoint(s string) string {
	if amount, ok := strings.CutSuffix(s, "€"); ok && !strings.Contains(amount, "€") {
		return WithDecimalPoint(strings.TrimSpace(amount)) + " €"
	}
	whole, fraction, comma := strings.Cut(s, ",")
	groups := strings.Count(whole, ".")
	if !comma && groups < 2 || comma && (fraction == "" || lex.DigitsAt(fraction) < len(fraction) || groups == 0 && len(fraction) > 2) {
		return s
	}
	whole = strings.ReplaceAll(whole, ".", ",")
	if _, n := DecimalAt(whole); n == 0 || n < len(whole) {
		return s
	}
	return whole + "." + fraction + "0"
}
