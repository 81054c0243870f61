package number

import (
	"cmp"
	"slices"
	"strings"

	"worthit/grading/internal/lex"
	"worthit/internal/plain"
)

// A Figure is a number in a sentence.
type Figure struct {
	Quantity
	Stated  bool // it follows "is" or "="
	Limited bool // it is a bound, an operand, or one of a range or list
}

// maxFigures bounds how many numbers of a sentence are read.
const maxFigures = 24

// Figures finds the numbers in a sentence. Those in words count only where
// there are none in digits.
func Figures(s string) []Figure {
	var inDigits, inWords []Figure
	ws := lex.Words(s)
	end, unread := 0, 0
	for i, w := range ws {
		start := lex.WordStart(s, w)
		if unread > 4 || len(inDigits)+len(inWords) > maxFigures {
			return []Figure{{Limited: true}} // too much to tell which is meant
		}
		if start < end {
			continue
		}
		if lex.InWord(lex.LastRune(s[:start])) && start < w.Start {
			start = w.Start // the hyphen of "COVID-19"
		}
		q, rest, ok := quantityAt(s[start:])
		if !ok {
			q, rest, ok = quantityAt(s[w.Start:])
		}
		if !ok && (lex.HasDigit(w.Text) || strings.ContainsAny(w.Text, "√∛π") || functionAt(w.Text) != "") {
			unread++
		}
		if !ok && lex.DigitsAt(w.Text) == 0 {
			continue
		}
		before := wordBefore(ws[:i])
		end = max(len(s)-len(rest), w.End)
		unit, plainUnit := unitAt(rest)
		q.Unit = cmp.Or(q.Unit, unit)
		f := Figure{
			Quantity: q,
			Stated:   before.Is(lex.Copula) || lex.OneOf(before.Text, "= ≈") || strings.HasPrefix(s[before.End:], ": "),
			Limited: !ok || !plainUnit || limitedBy(s, before, len(inDigits) > 0) || joinsAnother(rest) || qualified(rest) ||
				lex.ByteAt(s, w.Start-1) == '-' && start == w.Start || before.Text == "of" && i > 1 && isOperation(ws[i-2].Text),
		}
		switch {
		case lex.HasDigit(q.Written) || !ok:
			inDigits = append(inDigits, f)
		case q.Written == "一" && len(rest) > len("个"): // the article
		case f.Stated, q.Written == strings.TrimSpace(s), lex.Unspaced(lex.FirstRune(q.Written)) && lex.OneOf(before.Text, "有 共 剩"),
			lex.LettersAt(q.Written) > 0 && (!strings.EqualFold(q.Written, "one") || lex.OneOf(before.Text, "only has have just")):
			inWords = append(inWords, f)
		}
	}
	if len(inDigits) > 0 {
		return inDigits
	}
	return inWords
}

// wordBefore returns the last of ws, passing over "about" and the like.
func wordBefore(ws []lex.Word) (before lex.Word) {
	for _, before = range slices.Backward(ws) {
		if !lex.OneOf(before.Text, "about approximately around roughly exactly 约 大") {
			break
		}
	}
	return before
}

// limitedBy reports whether the word before a number in s makes it a
// bound, an operand, or the end of a range that an earlier number opened.
func limitedBy(s string, before lex.Word, earlier bool) bool {
	if before.Text == "to" {
		verb := wordBefore(lex.Words(s[:before.Start])).Text
		return verb == "up" || earlier && !lex.OneOf(lex.Stem(verb), "equal equivalent com amount evaluat simplifi convert correspond")
	}
	return before.Is(lex.Bound) || before.Text == "most" || strings.ContainsAny(before.Text, `<>≤≥±^_/*×+√\{`) ||
		len(before.Text) == 1 && strings.HasPrefix(s[before.End:], " - ")
}

// isOperation reports whether "<word> of 64" is something other than 64.
func isOperation(word string) bool {
	_, part := denominator(word)
	return part || lex.OneOf(word, "root square cube multiple factor reciprocal power log")
}

// qualified reports whether the words after a number, and any unit, make it a
// bound or another number.
func qualified(rest string) bool {
	return lex.ContainsAny(" "+plain.Cut(rest, 24), " at least", " at most", " below zero", " BC", " B.C", " repeating", " recurring") ||
		lex.ContainsAny(plain.Cut(rest, 15), "以上", "以下") || strings.HasPrefix(strings.TrimLeft(rest, "个岁年天米斤倍"), "半")
}

// joinsAnother reports whether the text after a number makes it an operand or one of several.
func joinsAnother(rest string) bool {
	if lex.StartsWith(rest, "的一半", "的平方", "的倒数") || lex.StartsWith(strings.TrimLeft(rest, " "), "or ", "或", "+", "±", "^", "多", "and up", "and above") {
		return true
	}
	after, ok := lex.CutAny(strings.TrimLeft(rest, " "), "to", "and", "through", "-", "~", "—", ",", ":", ".", "/", "到", "至", "和")
	if ok {
		_, _, ok = quantityAt(strings.TrimLeft(after, " "))
	}
	return ok
}

// unitAt returns the known unit at the start of the text after a number. It
// fails where letters or words there change the number.
func unitAt(rest string) (unit string, ok bool) {
	ws := lex.Words(rest[:min(len(rest), 40)])
	for n := min(len(ws), 4); n > 0; n-- {
		unit, ok := readUnit(rest[:ws[n-1].End])
		if ok && StartsWithKnownUnit(unit) && (unit != "inch" || ws[0].Text != "in") {
			return unit, true
		}
	}
	if len(ws) == 0 {
		return "", true
	}
	changed := lex.StartsWith(strings.TrimLeft(rest, " "), "squared", "cubed", "factorial", "plus", "minus", "thirds", "quarters", "halves", "_")
	return "", !changed && (lex.StartsWith(rest, "st", "nd", "rd", "th") || !lex.IsLetter(rest[0])) && ws[0].Text != "‰"
}
