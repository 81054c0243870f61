package number

import (
	"math/big"
	"strconv"
	"strings"
	"unicode"
	"unicode/utf8"

	"worthit/grading/internal/lex"
)

// grouped matches digits in threes. Indian grouping has twos first.
var grouped = lex.Pattern(`^[1-9]\d*((,\d\d)*(,\d{3})+|( \d{3})+|(_\d{3})+|('\d{3})+)`)

// DecimalAt reads the unsigned number in digits that starts s, with any digit
// grouping and exponent, and returns its length, or 0. Repeating decimals are not read.
func DecimalAt(s string) (v Value, n int) {
	n = lex.DigitsAt(s)
	digits := s[:n]
	if n > 0 && n <= 3 && lex.DigitsAt(s[min(n+1, len(s)):]) > 1 {
		if found := grouped().FindString(s[:min(len(s), 200)]); found != "" && !lex.IsDigit(lex.ByteAt(s, len(found))) && (s[n] != ' ' || lex.ByteAt(s, len(found)) != '/') {
			digits, n = strings.ReplaceAll(found, s[n:n+1], ""), len(found)
		}
	}
	if lex.ByteAt(s, n) == '.' && lex.DigitsAt(s[n+1:]) > 0 {
		size := 1 + lex.DigitsAt(s[n+1:])
		digits, n = digits+s[n:n+size], n+size
	}
	if n == 0 {
		return Value{}, 0
	}
	if len(digits) > maxBits/4 {
		v = undefined()
	} else {
		r, _ := new(big.Rat).SetString(digits)
		v = exactly(r)
	}
	if rest := strings.TrimLeft(s[min(n+1, len(s)):], "+-"); lex.ByteAt(s, n)|0x20 == 'e' && lex.DigitsAt(rest) > 0 {
		end := len(s) - len(rest) + lex.DigitsAt(rest)
		exponent, _ := strconv.ParseInt(s[n+1:end], 10, 64) // power refuses one that is out of range
		v, n = v.Times(Integer(10).power(Integer(exponent))), end
	}
	return v, n
}

// nextWord returns the word or Chinese character at the start of s, in lower case, after a space or hyphen.
func nextWord(s string) (word, rest string) {
	if c := lex.ByteAt(s, 0); c == ' ' || c == '-' {
		s = s[1:]
	}
	rest = strings.TrimLeftFunc(s, func(r rune) bool { return lex.InWord(r) && !unicode.IsDigit(r) })
	if r, n := utf8.DecodeRuneInString(s); lex.Unspaced(r) {
		rest = s[n:]
	}
	return strings.ToLower(s[:len(s)-len(rest)]), rest
}

// A speller adds up a number as its words are read.
type speller struct {
	parts []Value
	room  int64 // the next digit must be worth less than this
	scale int64 // of the last word, if it was a scale
}

// multiply applies a scale to the smaller parts before it: "two hundred and five thousand".
func (sp *speller) multiply(scale int64) {
	n := len(sp.parts)
	for n > 0 && (n == len(sp.parts) && sp.scale == 0 || real(sp.parts[n-1].Complex()) < float64(scale)) {
		n--
	}
	count := sum(sp.parts[n:])
	if count.Complex() == 0 { // 十二
		count = Integer(1)
	}
	*sp = speller{append(sp.parts[:n], count.Times(Integer(scale))), scale, scale}
}

// SpeltNumber reads a number in English words or Chinese numerals: "one hundred and five",
// "three point five", 二十四, 二〇二六, 3万5千, and 一万二 for 12,000. Digits alone are read too.
func SpeltNumber(s string) (v Value, rest string, ok bool) {
	sp, place := speller{room: 100}, int64(0)
	for rest = s; len(s)-len(rest) < 200; ok = true {
		word, after := nextWord(rest)
		if next, more := nextWord(strings.TrimPrefix(after, ",")); sp.scale >= 100 && (word == "and" || word == "") && lex.Is(next, lex.Cardinal) {
			word, after = next, more
		}
		next, _ := nextWord(after)
		n, known := lex.Value(word, lex.Cardinal|lex.Numeral|lex.Scale)
		digits, size := DecimalAt(strings.TrimPrefix(rest, " "))
		switch numeral := lex.Is(word, lex.Numeral); {
		case size > 0 && (!ok || sp.scale >= 10000 && lex.Unspaced(lex.LastRune(s[:len(s)-len(rest)]))):
			sp, after = speller{parts: append(sp.parts, digits)}, strings.TrimPrefix(rest, " ")[size:]
		case word == "a" && !ok && lex.Is(next, lex.Scale|lex.Fraction):
			sp = speller{parts: []Value{Integer(1)}}
		case ok && place == 0 && lex.Is(word, lex.Point) && lex.Is(next, lex.Cardinal|lex.Numeral):
			place = 1
		case !known, sp.room == 0 && KnownUnit(word+next) != "" && numeral && (next != "米" || lex.HasDigit(s[:1])), n > 10 && !ok && !lex.Is(word, lex.Cardinal): // 3千克
			return sum(sp.parts), rest, ok
		case n >= 10 && !lex.Is(word, lex.Cardinal):
			sp.multiply(n)
		case place > 0 && place < 1e9:
			place *= 10
			sp.parts = append(sp.parts, Integer(n).Over(Integer(place)))
		case numeral && n == 0 && sp.scale > 0:
			sp.scale = 1
		case numeral && sp.scale >= 100 && !lex.Is(next, lex.Numeral):
			sp = speller{parts: append(sp.parts, Integer(n*sp.scale/10))}
		case numeral && sp.room == 0 && len(sp.parts) == 1 && (lex.Is(next, lex.Numeral) || len(s)-len(rest) > len("一")): // a year
			sp.parts[0] = sp.parts[0].Times(Integer(10)).plus(Integer(n))
		case n < sp.room:
			sp = speller{parts: append(sp.parts, Integer(n)), room: min(n/20, 1) * 10}
		default:
			return sum(sp.parts), rest, !numeral // 三四 is "three or four"
		}
		rest = after
	}
	return v, s, false
}

func sum(parts []Value) Value {
	v := Integer(0)
	for _, part := range parts {
		v = v.plus(part)
	}
	return v
}
