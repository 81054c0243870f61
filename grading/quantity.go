package grading

import (
	"strings"
)

// A quantity is a number as an answer gives it.
type quantity struct {
	value    value
	unscaled value  // the value before any scale word
	scale    string // "million"
	written  string // the number as it was spelt
	unit     string // canonical; "" if none was given
	percent  bool
}

// quantityAt reads the number that starts s, with its sign, currency, scale
// word and percent sign. It leaves any other unit in rest.
func quantityAt(s string) (q quantity, rest string, ok bool) {
	rest, q.unit = cutCurrency(s)
	negative := false
	if after, ok := cutAny(rest, "negative ", "minus ", "负", "零下"); ok {
		rest, negative = after, true
	} else if after, unit := cutCurrency(strings.TrimPrefix(rest, "-")); unit != "" {
		rest, q.unit, negative = after, unit, true
	}
	rest, q.percent = cutAny(rest, "百分之")
	start := rest
	if q.value, rest, ok = amountAt(rest, q.percent); !ok {
		return q, s, false
	}
	q.written, q.unscaled = strings.TrimSpace(start[:len(start)-len(rest)]), q.value
	for range 2 {
		word, after := nextWord(rest)
		n, scaled := lookUp(scales(), strings.TrimSuffix(word, "s"))
		if letter := byteAt(rest, 0); len(word) == 1 && (letter == 'k' || q.unit != "" && letter != ' ' || letter == 'M') {
			n, scaled = lookUp(scaleLetters(), word)
		}
		if !scaled {
			break
		}
		q.value, q.scale, rest = q.value.times(integer(n)), word, after
	}
	if i := strings.IndexAny(q.written, "万亿"); i > 0 && i+len("万") == len(q.written) {
		q.scale = q.written[i:]
		q.unscaled, _, _ = amountAt(q.written[:i], false)
	}
	if after, ok := cutAny(strings.TrimLeft(rest, " "), "%", "percent", "per cent", "pct"); ok {
		rest, q.percent = after, true
	}
	if negative {
		q.value, q.unscaled = q.value.negated(), q.unscaled.negated()
	}
	return q, rest, true
}

var scaleLetters = table(`k=1000 m=1000000 b=1000000000`)

func cutCurrency(s string) (rest, unit string) {
	rest, ok := cutAny(s, "US$", "$", "€", "£", "¥", "₹", "USD", "EUR", "GBP", "RMB", "CNY", "人民币")
	if !ok {
		return s, ""
	}
	return strings.TrimLeft(rest, " "), knownUnit(s[:len(s)-len(rest)])
}

// amountAt reads a number in Chinese numerals, in words or as arithmetic.
func amountAt(s string, percent bool) (v value, rest string, ok bool) {
	if s == "" {
		return v, s, false
	}
	if strings.ContainsFunc(s[:min(len(s), 48)], unspaced) {
		if v, rest, ok := chineseAmount(s, percent); ok {
			return v, rest, true
		}
	}
	if isLetter(s[0]) && functionAt(s) == "" {
		return englishNumber(s)
	}
	// Two whole numbers and a hyphen are a range, a score or a code.
	if n := digitsAt(s); n > 0 && byteAt(s, n) == '-' && isDigit(byteAt(s, n+1)) {
		return v, s, false
	}
	if v, rest, ok = evaluate(s, 0); !ok {
		return v, s, false
	}
	v, rest = andFraction(v, rest)
	return v, rest, true
}

// chineseAmount reads a numeral, a fraction (三分之一) or money (叁元伍角).
func chineseAmount(s string, percent bool) (v value, rest string, ok bool) {
	if after, negative := strings.CutPrefix(s, "-"); negative && !strings.HasPrefix(after, "-") {
		v, rest, ok = chineseAmount(after, percent)
		return v.negated(), rest, ok
	}
	number := func(s string) (value, string, bool) {
		if r, rest, ok := chineseNumber(s); ok {
			return exactly(r), rest, true
		}
		v, n := decimalAt(s)
		return v, s[n:], n > 0
	}
	if after, ok := cutAny(s, "一半"); ok {
		return integer(1).over(integer(2)), after, true
	}
	if after, ok := cutAny(s, "百"); ok && percent {
		return integer(100), after, true
	}
	if v, rest, ok = number(s); !ok {
		return v, s, false
	}
	if after, ok := cutAny(rest, "分之"); ok {
		top, rest, ok := number(after)
		return top.over(v), rest, ok
	}
	if after, ok := cutAny(rest, "元", "圆", "块"); ok {
		for i, coins := range [][]string{{"角", "毛"}, {"分"}} {
			if n, more, ok := number(strings.TrimPrefix(after, "零")); ok {
				if more, ok = cutAny(more, coins...); ok {
					v, rest, after = v.plus(n.over(integer(int64(10+90*i)))), more, more
				}
			}
		}
		return v, rest, true
	}
	return v, rest, strings.ContainsFunc(s[:len(s)-len(rest)], unspaced)
}

// readQuantity reads text that is a number, its unit and nothing more.
func readQuantity(s string) (quantity, bool) {
	for ok := true; ok; s = strings.TrimLeft(s, " ") {
		s, ok = cutAny(s, "approximately", "approx.", "about", "around", "roughly", "exactly", "≈", "~", "=", "大约", "约为", "约", "共", "第")
	}
	if n := len(s); n > 2 && s[0] == '[' && s[n-1] == ']' {
		s = s[1 : n-1]
	}
	if n, ok := lookUp(ordinals(), strings.ToLower(s)); ok {
		return quantity{value: integer(n), unscaled: integer(n), written: s}, true
	}
	q, rest, ok := quantityAt(s)
	if !ok {
		return q, false
	}
	unit, ok := readUnit(rest)
	if q.unit == "" {
		q.unit = unit
	}
	return q, ok
}
