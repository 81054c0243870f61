package grading

import (
	"slices"
	"strings"
)

// A figure is a number in a sentence.
type figure struct {
	quantity
	stated  bool // it follows "is" or "="
	limited bool // it is a bound, an operand, or one of a range or list
}

// within compares a sentence's one number. Among several it takes the one
// that is stated as a result, or else the one that is not in the question.
func (t *numberTruth) within(s string) match {
	if t.isYearOf(s) {
		return equal
	}
	all := figures(s)
	if len(all) == 0 {
		return absent
	}
	last := all[len(all)-1]
	fresh := slices.DeleteFunc(slices.Clone(all), func(f figure) bool { return len(all) > 1 && t.question.has(foldWord(f.written)) })
	stated := slices.DeleteFunc(slices.Clone(all), func(f figure) bool { return !f.stated })
	switch {
	case hasClass(s, alternative) && len(all) > 1:
	case len(all) == 2 && t.question.asksWhichIs(s):
		all = all[:1]
	case last.stated && endsInWorking(s):
		all = all[len(all)-1:]
	case len(fresh) == 1 && (len(stated) == 0 || fresh[0].stated):
		all = fresh
	case len(stated) == 1:
		all = stated
	case len(fresh) > 0:
		all = fresh
	}
	for _, f := range all {
		if f.limited || !t.matches(f.quantity) {
			return differs
		}
	}
	return equal
}

// endsInWorking reports whether s ends in an equation that is not one of
// several, as in "x = 3, y = 4".
func endsInWorking(s string) bool {
	parts := splitTop(s, ", ", " and ")
	signs := strings.Count(parts[len(parts)-1], "=")
	return signs > 1 || signs == 1 && strings.Count(s, "=") == 1
}

// isYearOf reports whether s gives a date in the year that was asked for.
func (t *numberTruth) isYearOf(s string) bool {
	if len(t.written) != 4 || !mayHoldDate(s) || !t.question.says("year", "when", "年") || hasClass(s, alternative|bound) {
		return false
	}
	dates := dateRules().respelt.FindAllString(respellDates(s, t.question), 2)
	return len(dates) == 1 && strings.HasPrefix(dates[0], t.written+"-")
}

// figures finds the numbers in a sentence. Those in words count only where
// there are none in digits.
func figures(s string) []figure {
	var inDigits, inWords []figure
	ws := words(s)
	end, unread := 0, 0
	for i, w := range ws {
		start := wordStart(s, w)
		if unread > 4 || len(inDigits)+len(inWords) > maxClauses {
			return []figure{{limited: true}} // too much to tell which is meant
		}
		if start < end {
			continue
		}
		if inWord(lastRune(s[:start])) && start < w.start {
			start = w.start // the hyphen of "COVID-19"
		}
		q, rest, ok := quantityAt(s[start:])
		if !ok {
			q, rest, ok = quantityAt(s[w.start:])
		}
		if !ok && (hasDigit(w.text) || strings.ContainsAny(w.text, "√∛π") || functionAt(w.text) != "") {
			unread++
		}
		if !ok && digitsAt(w.text) == 0 {
			continue
		}
		var before word
		for j := i - 1; j >= 0; j-- {
			if before = ws[j]; !oneOf(before.text, "about approximately around roughly exactly 约 大") {
				break
			}
		}
		end = max(len(s)-len(rest), w.end)
		f := figure{quantity: q, limited: !ok}
		f.stated = before.class&copula != 0 || before.text == "=" || before.text == "≈" || strings.HasPrefix(s[before.end:], ": ")
		f.limited = f.limited || before.class&bound != 0 || before.text == "most" || strings.ContainsAny(before.text, `<>≤≥±^_/*×+√\{`) ||
			before.text == "to" && (len(inDigits) > 0 && !containsAny(s[:start], "equal to", "comes to") || strings.HasSuffix(s[:before.start], "up ")) ||
			byteAt(s, w.start-1) == '-' && start == w.start || len(before.text) == 1 && strings.HasPrefix(s[before.end:], " - ") || joinsAnother(rest) || qualified(rest)
		if _, part := cutAny(rest, "的一半", "的平方", "的倒数"); part || before.text == "of" && i > 1 && isOperation(ws[i-2].text) {
			f.limited = true
		}
		if unit, ok := unitAt(rest); !ok {
			f.limited = true
		} else if f.unit == "" {
			f.unit = unit
		}
		switch {
		case hasDigit(q.written) || !ok:
			inDigits = append(inDigits, f)
		case q.written == "一" && len(rest) > len("个"): // the article
		case f.stated, q.written == strings.TrimSpace(s), unspaced(firstRune(q.written)) && oneOf(before.text, "有 共 剩"),
			lettersAt(q.written) > 0 && (!strings.EqualFold(q.written, "one") || oneOf(before.text, "only has have just")):
			inWords = append(inWords, f)
		}
	}
	if len(inDigits) > 0 {
		return inDigits
	}
	return inWords
}

// isOperation reports whether "<word> of 64" is something other than 64.
func isOperation(word string) bool {
	_, part := denominator(word)
	return part || oneOf(word, "root square cube multiple factor reciprocal power log")
}

// qualified reports whether the words after a number, and any unit, make it a
// bound or another number.
func qualified(rest string) bool {
	return containsAny(" "+clip(rest, 24), " at least", " at most", " below zero", " BC", " B.C", " repeating", " recurring") ||
		containsAny(clip(rest, 15), "以上", "以下") || strings.HasPrefix(strings.TrimLeft(rest, "个岁年天米斤倍"), "半")
}

// joinsAnother reports whether the text after a number makes it one of several.
func joinsAnother(rest string) bool {
	rest = strings.TrimLeft(rest, " ")
	if _, ok := cutAny(rest, "or ", "或", "+", "±", "^", "多", "and up", "and above"); ok {
		return true
	}
	after, ok := cutAny(rest, "to", "and", "through", "-", "~", "—", ",", ":", ".", "/", "到", "至", "和")
	if !ok {
		return false
	}
	_, _, another := quantityAt(strings.TrimLeft(after, " "))
	return another
}

// unitAt returns the known unit at the start of the text after a number. It
// fails where letters or words there change the number.
func unitAt(rest string) (unit string, ok bool) {
	ws := words(rest[:min(len(rest), 40)])
	for n := min(len(ws), 4); n > 0; n-- {
		unit, ok := readUnit(rest[:ws[n-1].end])
		if ok && startsWithKnownUnit(unit) && (unit != "inch" || ws[0].text != "in") {
			return unit, true
		}
	}
	if len(ws) == 0 {
		return "", true
	}
	_, ordinal := cutAny(rest, "st", "nd", "rd", "th")
	_, changed := cutAny(strings.TrimLeft(rest, " "), "squared", "cubed", "factorial", "plus", "minus", "thirds", "quarters", "halves", "_")
	return "", !changed && (ordinal || !isLetter(rest[0])) && ws[0].text != "‰"
}
