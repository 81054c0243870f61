package grading

import (
	"strings"
	"sync"
	"unicode"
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

// knownUnit returns the canonical name of a unit, or "". Case counts only
// where it tells two units apart.
func knownUnit(s string) string {
	if u, ok := units()[s]; ok || len(s) < 2 {
		return u.name
	}
	s = strings.ToLower(s)
	if u, ok := units()[s]; ok || len(s) < 3 {
		return u.name
	}
	return units()[strings.TrimSuffix(s, "s")].name
}

// startsWithKnownUnit reports whether the first part of what readUnit returned
// is a known unit, or its square or cube.
func startsWithKnownUnit(unit string) bool {
	return knownUnit(strings.TrimRight(firstField(unit), "^23")) != ""
}

// readUnit reads the words after a number. It fails on any that could change
// the number or start a sentence.
func readUnit(s string) (unit string, ok bool) {
	if s == "" {
		return "", true
	}
	if after, ok := cutAny(s, "st", "nd", "rd", "th"); ok {
		s = after
	} else if n := lettersAt(s); n > 0 && knownUnit(s[:n]) == "" {
		return "", false // 2x, 5i, 12B
	}
	s = strings.TrimSpace(strings.TrimSuffix(strings.TrimSuffix(s, "左右"), "整"))
	if strings.ContainsAny(s, ",;:=<>+()[]|?\\±√π‰") || strings.HasPrefix(s, "^") || strings.HasPrefix(s, "_") {
		return "", false
	}
	if _, vague := cutAny(s, "多", "余", "几", "点"); vague && s != "点" || qualified(s) {
		return "", false
	}
	s = strings.ReplaceAll(strings.ReplaceAll(s, "{", ""), "}", "")
	var parts []string
	power, described := "", false
	ws := words(s)
	for i := 0; i < len(ws); i++ {
		w := ws[i]
		raw := s[w.start:w.end]
		if unspaced(firstRune(raw)) {
			raw = chineseUnitAt(s[w.start:], raw)
			for i+1 < len(ws) && ws[i+1].start < w.start+len(raw) {
				i++
			}
		}
		known := knownUnit(raw)
		_, isNumber := cardinals()[w.text]
		_, isFraction := denominator(w.text)
		_, _, isNumeral := chineseNumeralAt(raw)
		switch {
		case w.text == "^" && i+1 < len(ws) && len(parts) > 0:
			i++
			parts[len(parts)-1] += "^" + ws[i].text
		case known == "square", known == "cubic":
			power = map[string]string{"square": "^2", "cubic": "^3"}[known]
		case w.text == "squared" && len(parts) > 0:
			parts[len(parts)-1] += "^2"
		case known != "" && (w.text != "in" || i+1 == len(ws) || ws[i+1].text == "^"):
			if !described {
				parts, power = append(parts, known+power), ""
			}
		case w.class&(copula|negation|alternative|guess|bound|explanation|contrast|conclusion) != 0, w.text == "and", w.text == "to",
			isNumber, isNumeral, isFraction && i == 0 && w.text != "quarter", hasDigit(raw), i >= 6 && !unspaced(firstRune(raw)), i >= 10,
			i == 0 && len(raw) == 1 && unicode.IsLetter(rune(raw[0])) && len(ws) == 1:
			return "", false
		case w.class&function != 0, w.text == "each", w.text == "total", w.text == "left":
			described = true // "2 kg of flour"
		case !described && w.text != "*":
			parts = append(parts, stem(w.text))
		}
	}
	unit = strings.Join(parts, " ")
	return strings.TrimPrefix(strings.ReplaceAll(unit, "deg deg", "deg"), " "), true
}

// chineseUnitAt returns the longest known unit that starts s, or else word.
func chineseUnitAt(s, word string) string {
	for n := 9; n > len(word); n -= 3 {
		if n <= len(s) && knownUnit(s[:n]) != "" {
			return s[:n]
		}
	}
	return word
}

// sameUnit reports whether two units agree. One that is left out agrees with
// any, and one may go on to say what is counted.
func sameUnit(a, b string) bool {
	a, b = simplestUnit(a), simplestUnit(b)
	if len(a) > len(b) {
		a, b = b, a
	}
	more, extends := strings.CutPrefix(b, a+" ")
	return a == "" || a == b || extends && !strings.HasPrefix(more, "/") ||
		(a == "C" || a == "F") && b == "deg" || knownUnit(firstField(b)) == "" && strings.HasSuffix(b, " "+a)
}

func simplestUnit(u string) string {
	switch u {
	case "deg C", "deg F":
		return u[len("deg "):]
	case "mph":
		return "mi / h"
	case "kph":
		return "km / h"
	}
	return u
}

func firstField(s string) string {
	first, _, _ := strings.Cut(s, " ")
	return first
}

// asksOtherRate reports whether the question ends by asking for another rate,
// as in "What is its speed in km/h?".
func (q *question) asksOtherRate(rate string) bool {
	s := q.normalised()
	i := strings.LastIndex(s, " in ")
	if i < 0 {
		return false
	}
	asked, ok := readUnit(strings.TrimRight(s[i+len(" in"):], "?."))
	asked = simplestUnit(asked)
	return ok && strings.Contains(asked, "/") && knownUnit(firstField(asked)) != "" && !sameUnit(asked, rate)
}

// asksOtherUnit reports whether the question asks for a unit of the same
// dimension as this one, and nowhere for this one: hours for "how many minutes".
func (q *question) asksOtherUnit(unit string) bool {
	if unit = simplestUnit(unit); strings.Contains(unit, "/") {
		return q.asksOtherRate(unit)
	}
	given, ok := units()[unit]
	if !ok {
		return false
	}
	other := false
	s := q.normalised()
	for _, lead := range [...]string{"how many ", " in ", "多少", "几"} {
		for rest := s; strings.Contains(rest, lead); {
			_, rest, _ = strings.Cut(rest, lead)
			name := rest[:lettersAt(rest)]
			if name == "" {
				name = chineseUnitAt(rest, "")
			}
			asked, ok := units()[knownUnit(name)]
			if ok && asked.name == given.name {
				return false
			}
			other = other || ok && asked.dimension == given.dimension
		}
	}
	return other
}
