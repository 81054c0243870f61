package number

import (
	"cmp"
	"strings"
	"sync"
	"unicode"

	"worthit/grading/internal/lex"
)

// unitList has a line for each dimension. Its units are apart by commas, and
// each has its canonical name first. Values are never converted between
// units, since that is often the task.
const unitList = `m meter metre 米, km kilometer kilometre 千米 公里, cm centimeter centimetre 厘米, mm millimeter millimetre 毫米, nm nanometer, μm micrometer, inch in inches 英寸, ft foot feet 英尺, yd yard, mi mile 英里
g gram 克, kg kilogram kilo 千克 公斤, mg milligram 毫克, t ton tonne 吨, pound lb lbs £ gbp 磅 英镑, oz ounce, 斤
s sec second 秒, ms millisecond 毫秒, min minute 分钟, h hr hour 小时 个小时, day 天, week 周, month 个月, year yr 年 岁
l L liter litre 升, ml mL milliliter millilitre 毫升, gal gallon, cup
usd $ us$ dollar 美元, cent ¢, eur € euro 欧元, cny ¥ rmb yuan 元 圆 块 块钱 人民币, inr ₹ rupee
deg ° degree 度, rad radian 弧度
C c celsius centigrade 摄氏度, F f fahrenheit 华氏度, K kelvin
W watt 瓦, kW kw kilowatt 千瓦, mW, MW megawatt
J joule 焦耳, kJ kj kilojoule, kWh kwh 千瓦时, cal calorie, kcal, eV
byte, kB KB kilobyte, MB megabyte, GB gigabyte, TB terabyte, bit, Mb megabit, Gb gigabit
Hz hz hertz, kHz, MHz, GHz
V volt, mV, kV
N newton, kN
Pa pascal, kPa, atm
mph, kph kmh
A amp ampere, mA
Ω ohm
mol mole
/ per 每
square sq 平方
cubic cu 立方`

type unitEntry struct {
	name      string
	dimension int
}

var units = sync.OnceValue(func() map[string]unitEntry {
	m := map[string]unitEntry{}
	for dimension, line := range strings.Split(unitList, "\n") {
		for unit := range strings.SplitSeq(line, ",") {
			names := strings.Fields(unit)
			for _, name := range names {
				m[name] = unitEntry{names[0], dimension}
			}
		}
	}
	return m
})

// KnownUnit returns the canonical name of a unit, or "". Case counts only
// where it tells two units apart.
func KnownUnit(s string) string {
	if u, ok := units()[s]; ok || len(s) < 2 {
		return u.name
	}
	s = strings.ToLower(s)
	if u, ok := units()[s]; ok || len(s) < 3 {
		return u.name
	}
	return units()[strings.TrimSuffix(s, "s")].name
}

// StartsWithKnownUnit reports whether the first part of what readUnit returned
// is a known unit, or its square or cube.
func StartsWithKnownUnit(unit string) bool {
	return KnownUnit(strings.TrimRight(lex.FirstField(unit), "^23")) != ""
}

// readUnit reads the words after a number. It fails on any that could change
// the number or start a sentence.
func readUnit(s string) (unit string, ok bool) {
	if s == "" {
		return "", true
	}
	if after, ok := lex.CutAny(s, "st", "nd", "rd", "th"); ok {
		s = after
	} else if n := lex.LettersAt(s); n > 0 && KnownUnit(s[:n]) == "" {
		return "", false // 2x, 5i, 12B
	}
	s = strings.TrimSpace(strings.TrimSuffix(strings.TrimSuffix(s, "左右"), "整"))
	if strings.ContainsAny(s, ",;:=<>+()[]|?\\±√π‰") || strings.HasPrefix(s, "^") || strings.HasPrefix(s, "_") ||
		lex.StartsWith(s, "多", "余", "几", "点") && s != "点" || qualified(s) {
		return "", false
	}
	s = strings.ReplaceAll(strings.ReplaceAll(s, "{", ""), "}", "")
	var parts []string
	power, described := "", false
	ws := lex.Words(s)
	for i := 0; i < len(ws); i++ {
		w := ws[i]
		raw := s[w.Start:w.End]
		if lex.Unspaced(lex.FirstRune(raw)) {
			raw = s[w.Start:][:lex.LongestAt(s[w.Start:], len(raw), isUnit)]
			for i+1 < len(ws) && ws[i+1].Start < w.Start+len(raw) {
				i++
			}
		}
		known := KnownUnit(raw)
		switch {
		case w.Text == "^" && i+1 < len(ws) && len(parts) > 0:
			i++
			parts[len(parts)-1] += "^" + ws[i].Text
		case known == "square", known == "cubic":
			power = map[string]string{"square": "^2", "cubic": "^3"}[known]
		case w.Text == "squared" && len(parts) > 0:
			parts[len(parts)-1] += "^2"
		case known != "" && (w.Text != "in" || i+1 == len(ws) || ws[i+1].Text == "^"):
			if !described {
				parts, power = append(parts, known+power), ""
			}
		case cannotBeInUnit(raw, ws, i):
			return "", false
		case w.Is(lex.Function), w.Text == "each", w.Text == "total", w.Text == "left":
			described = true // "2 kg of flour"
		case !described && w.Text != "*":
			parts = append(parts, lex.Stem(w.Text))
		}
	}
	return strings.ReplaceAll(strings.Join(parts, " "), "deg deg", "deg"), true
}

// cannotBeInUnit reports whether ws[i], spelt raw, changes the number before it or starts a sentence.
func cannotBeInUnit(raw string, ws []lex.Word, i int) bool {
	w := ws[i]
	_, isNumber := cardinals[w.Text]
	_, isFraction := denominator(w.Text)
	return w.Is(lex.Copula|lex.Negation|lex.Alternative|lex.Guess|lex.Bound|lex.Explanation|lex.Contrast|lex.Conclusion) || lex.OneOf(w.Text, "and to") ||
		isNumber || startsWithNumeral(raw) || isFraction && i == 0 && w.Text != "quarter" || lex.HasDigit(raw) ||
		i >= 6 && !lex.Unspaced(lex.FirstRune(raw)) || i >= 10 || len(ws) == 1 && len(raw) == 1 && unicode.IsLetter(rune(raw[0]))
}

// isUnit reports whether s names a known unit.
func isUnit(s string) bool { return KnownUnit(s) != "" }

// SameUnit reports whether two units agree. One that is left out agrees with
// any, and one may go on to say what is counted.
func SameUnit(a, b string) bool {
	a, b = simplestUnit(a), simplestUnit(b)
	if len(a) > len(b) {
		a, b = b, a
	}
	more, extends := strings.CutPrefix(b, a+" ")
	return a == "" || a == b || extends && !strings.HasPrefix(more, "/") ||
		(a == "C" || a == "F") && b == "deg" || KnownUnit(lex.FirstField(b)) == "" && strings.HasSuffix(b, " "+a)
}

var unitSynonyms = map[string]string{"deg C": "C", "deg F": "F", "mph": "mi / h", "kph": "km / h"}

func simplestUnit(u string) string { return cmp.Or(unitSynonyms[u], u) }

// asksOtherRate reports whether question s ends by asking for another rate,
// as in "What is its speed in km/h?".
func asksOtherRate(s, rate string) bool {
	i := strings.LastIndex(s, " in ")
	if i < 0 {
		return false
	}
	asked, ok := readUnit(strings.TrimRight(s[i+len(" in"):], "?."))
	asked = simplestUnit(asked)
	return ok && strings.Contains(asked, "/") && KnownUnit(lex.FirstField(asked)) != "" && !SameUnit(asked, rate)
}

// AsksOtherUnit reports whether the lower-case question asks for a unit of the same
// dimension as this one, and nowhere for this one: hours for "how many minutes".
func AsksOtherUnit(question func() string, unit string) bool {
	if unit = simplestUnit(unit); strings.Contains(unit, "/") {
		return asksOtherRate(question(), unit)
	}
	given, ok := units()[unit]
	if !ok {
		return false
	}
	other := false
	for _, lead := range [...]string{"how many ", " in ", "多少", "几"} {
		for rest := question(); strings.Contains(rest, lead); {
			_, rest, _ = strings.Cut(rest, lead)
			name := rest[:lex.LettersAt(rest)]
			if name == "" {
				name = rest[:lex.LongestAt(rest, 0, isUnit)]
			}
			asked, ok := units()[KnownUnit(name)]
			if ok && asked.name == given.name {
				return false
			}
			other = other || ok && asked.dimension == given.dimension
		}
	}
	return other
}

// WithoutUnit removes the unit words after an expression.
func WithoutUnit(s string) string {
	for i := range len(s) {
		if s[i] == ' ' && (lex.LettersAt(s[i+1:]) > 3 || lex.LettersAt(s[i+1:]) > 1 && KnownUnit(s[i+1:][:lex.LettersAt(s[i+1:])]) != "") && functionAt(s[i+1:]) == "" || strings.HasPrefix(s[i:], "°") {
			if _, ok := readUnit(s[i:]); ok {
				return s[:i]
			}
			break
		}
	}
	return s
}

// Restates reports whether text gives an answer's quantity in another unit, as
// in "2 hours, or 120 minutes".
func Restates(answer, text string) bool {
	first, _ := ReadQuantity(answer)
	second, ok := ReadQuantity(text)
	a, knownA := units()[first.Unit]
	b, knownB := units()[second.Unit]
	return ok && knownA && knownB && a.dimension == b.dimension && a.name != b.name && !first.Value.Equals(second.Value)
}
