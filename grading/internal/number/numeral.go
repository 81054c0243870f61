package number

import (
	"math/big"
	"strconv"
	"strings"
	"unicode/utf8"

	"worthit/grading/internal/lex"
)

// DecimalAt reads the unsigned number in digits that starts s, with any digit
// grouping and exponent, and returns its length, or 0.
func DecimalAt(s string) (v Value, n int) {
	n = lex.DigitsAt(s)
	digits := s[:n]
	if n > 0 && n <= 3 && s[0] != '0' && strings.IndexByte(", _'", lex.ByteAt(s, n)) >= 0 {
		end, sep := n, s[n]
		for i := n; lex.ByteAt(s, i) == sep; {
			size := lex.DigitsAt(s[i+1:])
			if i += 1 + size; size == 3 {
				end = i
			} else if size != 2 || sep != ',' || end > n { // Indian grouping has twos first
				break
			}
		}
		if sep != ' ' || lex.ByteAt(s, end) != '/' {
			digits, n = strings.ReplaceAll(s[:end], string(sep), ""), end
		}
	}
	if lex.ByteAt(s, n) == '.' && lex.DigitsAt(s[n+1:]) > 0 {
		size := 1 + lex.DigitsAt(s[n+1:])
		digits, n = digits+s[n:n+size], n+size
	}
	if n == 0 {
		return Value{}, 0
	}
	if small, err := strconv.ParseInt(digits[:min(len(digits), 20)], 10, 64); err == nil && len(digits) < 19 {
		v = Integer(small)
	} else if len(digits) > maxBits/4 {
		v = undefined()
	} else {
		r, _ := new(big.Rat).SetString(digits)
		v = exactly(r)
	}
	if lex.ByteAt(s, n)|0x20 == 'e' {
		from := n + 1
		if c := lex.ByteAt(s, from); c == '-' || c == '+' {
			from++
		}
		if size := lex.DigitsAt(s[from:]); size > 0 {
			exponent, _ := strconv.ParseInt(s[n+1:from+size], 10, 64) // power refuses one that is out of range
			v, n = v.Times(Integer(10).power(Integer(exponent))), from+size
		}
	}
	return v, n
}

var (
	cardinals = map[string]int64{
		"zero": 0, "one": 1, "two": 2, "three": 3, "four": 4, "five": 5, "six": 6, "seven": 7, "eight": 8, "nine": 9, "ten": 10,
		"eleven": 11, "twelve": 12, "thirteen": 13, "fourteen": 14, "fifteen": 15, "sixteen": 16, "seventeen": 17, "eighteen": 18,
		"nineteen": 19, "twenty": 20, "thirty": 30, "forty": 40, "fifty": 50, "sixty": 60, "seventy": 70, "eighty": 80,
		"ninety": 90,
	}
	ordinals = map[string]int64{
		"first": 1, "second": 2, "third": 3, "fourth": 4, "fifth": 5, "sixth": 6, "seventh": 7, "eighth": 8, "ninth": 9,
		"tenth": 10, "eleventh": 11, "twelfth": 12, "twentieth": 20, "hundredth": 100, "thousandth": 1000,
	}
	scales = map[string]int64{
		"dozen": 12, "hundred": 100, "thousand": 1000, "lakh": 1e5, "million": 1e6, "mn": 1e6, "crore": 1e7, "billion": 1e9,
		"bn": 1e9, "trillion": 1e12,
	}
)

// nextWord returns the word at the start of s, in lower case, after a space or hyphen.
func nextWord(s string) (word, rest string) {
	if c := lex.ByteAt(s, 0); c == ' ' || c == '-' {
		s = s[1:]
	}
	n := lex.LettersAt(s)
	return strings.ToLower(s[:n]), s[n:]
}

// denominator reads "half", "quarters" or "thirds".
func denominator(word string) (int64, bool) {
	switch word = strings.TrimSuffix(word, "s"); word {
	case "half", "halve":
		return 2, true
	case "quarter":
		return 4, true
	}
	n, ok := ordinals[word]
	return n, ok && n > 2
}

// englishNumber reads a number in words: "twenty-one", "two and a half",
// "three point five", "one hundred and five".
func englishNumber(s string) (v Value, rest string, ok bool) {
	n, rest, ok := englishInteger(s)
	word, after := nextWord(rest)
	if !ok {
		if word == "half" {
			return Integer(1).Over(Integer(2)), after, true
		}
		return Value{}, s, false
	}
	v = Integer(n)
	if d, ok := denominator(word); ok && (n == 1 || strings.HasSuffix(word, "s")) {
		return v.Over(Integer(d)), after, true
	}
	if word == "point" {
		if fraction, more := decimals(after, nextWord, cardinals); more != after {
			v, rest = v.plus(fraction), more
		}
	}
	v, rest = andFraction(v, rest)
	return v, rest, true
}

// andFraction adds the "and a half" that may follow a whole number.
func andFraction(v Value, s string) (Value, string) {
	if rest, ok := lex.CutAny(s, " and "); ok {
		if n := lex.DigitsAt(rest); n > 0 && lex.ByteAt(rest, n) == '/' {
			if fraction, rest, ok := Evaluate(rest, 0); ok {
				return v.plus(fraction), rest
			}
		}
		n, rest, _ := englishInteger(rest)
		word, rest := nextWord(rest)
		if d, ok := denominator(word); ok && n > 0 {
			return v.plus(Integer(n).Over(Integer(d))), rest
		}
	}
	return v, s
}

func englishInteger(s string) (n int64, rest string, ok bool) {
	var total, group int64
	room := int64(100) // the next word must be worth less than this
	lastScale := int64(1 << 62)
	for rest = s; ; ok = true {
		word, after := nextWord(rest)
		if total > 0 && group == 0 {
			word, after = nextWord(strings.TrimPrefix(rest, ","))
		}
		if word == "and" && room == 100 && ok {
			word, after = nextWord(after)
			if _, isNumber := cardinals[word]; !isNumber {
				break
			}
		}
		following, _ := nextWord(after)
		_, scaled := scales[following]
		_, divided := denominator(following)
		if small, found := cardinals[word]; found && small < room {
			group, room = group+small, 0
			if small >= 20 {
				room = 10
			}
		} else if word == "a" && !ok && (scaled || divided) {
			group, room = 1, 0
		} else if scale, found := scales[word]; found && group > 0 && scale <= 100 && group < 100 {
			group, room = group*scale, 100
		} else if found && group > 0 && scale > 100 && scale < lastScale {
			total, group, room, lastScale = total+group*scale, 0, 100, scale
		} else {
			break
		}
		rest = after
	}
	return total + group, rest, ok
}

var chineseNumerals = map[string]int64{
	"零": 0, "〇": 0, "一": 1, "壹": 1, "二": 2, "两": 2, "兩": 2, "贰": 2, "貳": 2, "三": 3, "叁": 3, "參": 3, "四": 4,
	"肆": 4, "五": 5, "伍": 5, "六": 6, "陆": 6, "陸": 6, "七": 7, "柒": 7, "八": 8, "捌": 8, "九": 9, "玖": 9, "十": 10,
	"拾": 10, "百": 100, "佰": 100, "千": 1000, "仟": 1000, "万": 10000, "萬": 10000, "亿": 100000000,
	"億": 100000000,
}

// nextChar is nextWord for Chinese.
func nextChar(s string) (char, rest string) {
	_, n := utf8.DecodeRuneInString(s)
	return s[:n], s[n:]
}

func startsWithNumeral(s string) bool {
	_, ok := chineseNumerals[string(lex.FirstRune(s))]
	return ok
}

// decimals reads the digits in words after "point" or 点.
func decimals(s string, next func(string) (word, rest string), digits map[string]int64) (Value, string) {
	for fraction, place := Integer(0), Integer(1); ; {
		word, rest := next(s)
		n, ok := digits[word]
		if !ok || n > 9 {
			return fraction, s
		}
		place = place.Over(Integer(10))
		fraction, s = fraction.plus(place.Times(Integer(n))), rest
	}
}

// ChineseNumber reads a number with Chinese numerals in it: 二十四, 壹仟贰佰,
// 二〇二六, 三点一四, 3万5千, and 一万二 for 12,000.
func ChineseNumber(s string) (v Value, rest string, ok bool) {
	total, section, digit := Integer(0), Integer(0), Integer(0)
	pending, digits, lastUnit := false, 0, int64(0)
	rest = s
	for range 40 {
		if v, n := DecimalAt(rest); n > 0 && !pending {
			digit, pending, digits, rest = v, true, n, rest[n:]
			if startsWithNumeral(strings.TrimPrefix(rest, " ")) {
				rest = strings.TrimPrefix(rest, " ")
			}
			continue
		}
		if after, point := strings.CutPrefix(rest, "点"); point && ok {
			fraction, more := decimals(after, nextChar, chineseNumerals)
			if more == after {
				break
			}
			digit, rest, pending, lastUnit = digit.plus(fraction), more, true, 0
			continue
		}
		char, after := nextChar(rest)
		n, found := chineseNumerals[char]
		arabic := len(rest) < len(s) && (lex.IsDigit(s[len(s)-len(rest)-1]) || s[len(s)-len(rest)-1] == ' ')
		if !found || arabic && n < 10 || !ok && !pending && n > 10 ||
			n == 1000 && (arabic || lex.FirstRune(after) != '米') && strings.ContainsRune("克米瓦卡焦帕", lex.FirstRune(after)) {
			break
		}
		switch {
		case n == 0 && !pending && lastUnit > 0:
			lastUnit = 1
		case n < 10 && pending && (lastUnit > 0 || !strings.ContainsAny(s, "零〇") && utf8.RuneCountInString(s) < 4):
			return v, s, false // 三四 is "three or four"
		case n < 10:
			digit, pending, digits = digit.Times(Integer(10)).plus(Integer(n)), true, 1
		case n < 10000:
			if !pending {
				digit = Integer(1)
			}
			section = section.plus(digit.Times(Integer(n)))
		case n == 10000:
			total, section = total.plus(section.plus(digit).Times(Integer(n))), Integer(0)
		default:
			total, section = total.plus(section).plus(digit).Times(Integer(n)), Integer(0)
		}
		if n >= 10 {
			digit, pending, lastUnit = Integer(0), false, n
		}
		rest, ok = after, true
	}
	if pending && digits == 1 && lastUnit >= 100 {
		digit = digit.Times(Integer(lastUnit / 10))
	}
	v = total.plus(section).plus(digit)
	return v, rest, ok && v.exact != nil
}
