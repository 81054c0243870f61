package grading

import (
	"slices"
	"strings"
	"unicode"
)

const textKind = "text"

// A textTruth is a name or phrase. Case, accents, spacing, a leading article
// and the punctuation of prose do not count.
type textTruth struct {
	text     string
	keys     []string // with and without any words in brackets
	literal  bool     // an address or identifier, whose punctuation counts
	surname  bool     // another accepted answer has its given name
	question *question
}

const weekdays = "monday mon 星期一 周一,tuesday tue 星期二 周二,wednesday wed 星期三 周三,thursday thu 星期四 周四," +
	"friday fri 星期五 周五,saturday sat 星期六 周六,sunday sun 星期日 星期天 周日"

func newTextTruth(s string, q *question) *textTruth {
	t := &textTruth{text: s, question: q}
	if !strings.ContainsFunc(s, func(r rune) bool { return inWord(r) || unspaced(r) }) {
		return t // only symbols, which all count
	}
	t.keys = []string{key(dropArticle(words(s)))}
	t.literal = !strings.Contains(s, " ") && (containsAny(s, "@", "://") || s[0] == '-' || s[0] == '.' || strings.Contains(s, "_") && !hasDigit(s))
	if k := t.keys[0]; len(k) > len("sun") && strings.Contains(weekdays, k) {
		for day := range strings.SplitSeq(weekdays, ",") {
			if names := strings.Fields(day); slices.Contains(names, k) {
				t.keys = names
			}
		}
	}
	if before, rest, ok := strings.Cut(" "+s, " ("); ok {
		_, after, _ := strings.Cut(rest, ")")
		if short := key(dropArticle(words(before + after))); len(short) > 2 && lettersAt(rest) > 3 {
			t.keys = append(t.keys, short)
		}
	}
	return t
}

func dropArticle(ws []word) []word {
	if len(ws) > 1 && ws[1].start == ws[0].end+1 && (ws[0].text == "the" || (ws[0].text == "a" || ws[0].text == "an") && len(ws[1].text) > 1 && len(ws) < 5) {
		return ws[1:]
	}
	return ws
}

func (t *textTruth) kind() string { return textKind }

// whole never finds that text differs: other words may yet be a sentence.
func (t *textTruth) whole(s string) match {
	if t.keys == nil && squeeze(s) == squeeze(t.text) {
		return equal
	}
	ws := words(s)
	if t.keys != nil && t.mayBeIn(s) && (slices.Contains(t.keys, key(ws)) || slices.Contains(t.keys, key(dropArticle(ws)))) {
		return equal
	}
	return absent
}

func (t *textTruth) mayBeIn(s string) bool {
	return !t.literal || strings.Contains(strings.ToLower(s), strings.ToLower(t.text))
}

func (t *textTruth) within(s string) match {
	if value, ok := afterCopula(s); ok && t.keys == nil {
		return matchIf(t.whole(value) == equal)
	}
	ws := words(s)
	for _, k := range t.keys {
		for i := range ws {
			if n := spells(ws[i:], k); n > 0 && t.mayBeIn(s) && t.standsAlone(s, ws, i, i+n) {
				return equal
			}
		}
	}
	if t.keys != nil && !slices.ContainsFunc(ws, func(w word) bool { return w.class&function == 0 }) {
		return absent
	}
	return differs
}

// spells returns how many of the first words spell k, or 0. The last of them
// may be a possessive.
func spells(ws []word, k string) int {
	for i, w := range ws {
		k = strings.TrimPrefix(k, " ")
		if w.text == k || w.end-w.start > len(w.text) && w.capital && w.text == k+"s" {
			return i + 1
		}
		var ok bool
		if k, ok = strings.CutPrefix(k, w.text); !ok {
			break
		}
	}
	return 0
}

// standsAlone reports whether ws[from:to], which spell the truth, are what s
// offers: not part of a longer name, a list, a comparison or the question.
func (t *textTruth) standsAlone(s string, ws []word, from, to int) bool {
	if to-from == 1 && ws[from].class&function != 0 && (to < len(ws) || from == 0 || ws[from-1].class&copula == 0) {
		return false // "It" or "US" as a mere pronoun
	}
	sentence := strings.Contains(s[:ws[from].start], ": ")
	known := 0
	for i, w := range ws {
		if i >= from && i < to {
			continue
		}
		if w.class&(copula|conclusion) != 0 {
			sentence = true
		} else if w.class&function == 0 && t.question.has(w.text) {
			known++
		}
	}
	if !sentence && known < 2 {
		// A mere phrase may add nothing of its own: "sea lion" is not "lion".
		for i, w := range ws {
			if (i < from || i >= to) && !t.harmless(s, ws, i, from, to) && (len(ws)-(to-from) < 3 || w.capital || i == from-2 && ws[i+1].text == "of") {
				return false
			}
		}
	}
	if t.onlyRepeats(ws, from, to) {
		return false
	}
	return t.clearSide(s, ws, from, to, -1) && t.clearSide(s, ws, from, to, 1)
}

// harmless reports whether ws[i] leaves the meaning of ws[from:to] as it is.
func (t *textTruth) harmless(s string, ws []word, i, from, to int) bool {
	w := ws[i]
	switch {
	case w.class&function != 0:
		return true
	case w.class&(negation|alternative|bound) != 0, oneOf(w.text, "不 非 无 未 没"):
		return false
	case unspaced(firstRune(w.text)):
		pair := s[w.start:ws[min(i+1, len(ws)-1)].end]
		return w.class&title != 0 || i+1 < len(ws) && t.question.says(pair) || i > 0 && t.question.says(s[ws[i-1].start:w.end])
	case w.class&title != 0 && (w.capital && ws[from].capital || i < from && !oneOf(w.text, "sea river king")):
		return true
	case i == from-2 && ws[i+1].text == "of" && isKindOfPlace(w.text):
		return true
	case w.text == "city" && i == to:
		return t.question.says("city", "capital")
	case w.capital && i < from && ws[from].capital && t.question.says("who") && !isCompassWord(w.text):
		return !t.surname // a given name
	}
	return t.question.has(w.text) && (!w.capital || !isCompassWord(w.text))
}

func isKindOfPlace(w string) bool { return oneOf(w, "city town state island") }

// isCompassWord reports whether a word makes another place of a place's name.
func isCompassWord(w string) bool {
	return oneOf(strings.TrimSuffix(w, "ern"), "north south east west new")
}

// clearSide checks the neighbours of ws[from:to] in one direction.
func (t *textTruth) clearSide(s string, ws []word, from, to, step int) bool {
	edge := from
	if step > 0 {
		edge = to - 1
	}
	i := edge + step
	if i < 0 || i == len(ws) {
		return true
	}
	if step < 0 && ws[i].class&determiner != 0 && i > 0 && ws[i-1].class&(bound|alternative) != 0 {
		i--
	}
	w := ws[i]
	gap := s[min(w.end, ws[edge].end):max(w.start, ws[edge].start)]
	beyond := i + step
	for beyond >= 0 && beyond < len(ws) && ws[beyond].class&determiner != 0 {
		beyond += step
	}
	// other is a new thing on the far side of a joining word.
	other := beyond >= 0 && beyond < len(ws) && ws[beyond].class&function == 0 && !t.question.has(ws[beyond].text)
	switch {
	case w.class&alternative != 0, w.text == "/":
		return false
	case w.text == "的" && step > 0:
		return !other // 李白的朋友
	case oneOf(w.text, "and 和 与 及"):
		return !other && beyond >= 0 && beyond < len(ws) && (!ws[beyond].capital || !t.question.says(" or "))
	case w.class&bound != 0:
		return step > 0 && !unspaced(firstRune(w.text)) || w.text != "than" && t.question.has(w.text)
	case w.text == "of" && step < 0:
		return !other || isKindOfPlace(ws[beyond].text) || !ws[beyond].capital && !isCompassWord(ws[beyond].text) || isCompassWord(ws[beyond].text) && t.question.has(ws[beyond].text)
	case strings.Contains(gap, ","):
		if step > 0 {
			next, _, _ := strings.Cut(s[w.start:], ",")
			return t.describedBy(next) || t.question.has(w.text)
		}
		name := key(ws[from:to])
		return w.class&function != 0 || t.question.has(w.text) || !w.capital && ws[from].capital || isState(name) != isState(w.text) || isCountry(name) != isCountry(w.text)
	case strings.ContainsAny(gap, `:;"(`):
		return true
	case t.harmless(s, ws, i, from, to):
		return true
	}
	// A name ends where the capitals do, and a noun where a verb follows.
	return gap == " " && !w.capital && unicode.IsLetter(firstRune(w.text)) && inWord(firstRune(w.text)) &&
		(ws[edge].capital && (from > 0 || to-from > 1 || strings.HasSuffix(w.text, "s")) || strings.HasSuffix(w.text, "ed"))
}

// onlyRepeats reports whether the truth occurs in the question and is not the
// subject or the value of this sentence.
func (t *textTruth) onlyRepeats(ws []word, from, to int) bool {
	for _, w := range ws[from:to] {
		if !t.question.has(w.text) {
			return false
		}
	}
	for from > 0 && ws[from-1].class&(determiner|title|conclusion) != 0 {
		from--
	}
	if from > 0 {
		return ws[from-1].class&copula == 0 && slices.ContainsFunc(ws[:from], func(w word) bool { return w.class&function == 0 })
	}
	return slices.ContainsFunc(ws[to:], func(w word) bool { return w.class == 0 && !t.question.has(w.text) })
}

// describedBy reports whether s, after a comma, says more about the truth
// instead of naming a further answer.
func (t *textTruth) describedBy(s string) bool {
	ws := dropArticle(words(s))
	if len(ws) == 0 || mayHoldDate(s) && !hasDigit(t.text) {
		return true
	}
	name, own := key(ws), ""
	if t.keys != nil {
		own = t.keys[0]
	}
	switch {
	case isCountry(name):
		return !isCountry(own) || t.question.has(name)
	case isState(name):
		// Paris, Texas is not the capital of France.
		abroad := slices.ContainsFunc(words(t.question.normalised()), func(w word) bool {
			return isCountry(w.text) && !oneOf(w.text, "us usa canada australia")
		})
		return !abroad && (!isState(own) || name == "dc" || name == own)
	}
	if s = strings.TrimSpace(s); len(s) < 4 && len(s) > 1 && lettersAt(s) == len(s) && s == strings.ToUpper(s) {
		return t.text != strings.ToUpper(t.text) // "Austin, TX"
	}
	first := words(s)[0]
	if first.text == "and" || first.class&determiner != 0 && len(ws) < 3 && ws[len(ws)-1].capital {
		return len(ws) > 3
	}
	if unspaced(firstRune(s)) {
		return first.class != 0 || len(ws) > 5
	}
	return first.class&(function|negation|explanation) != 0 || len(ws) > 3 || oneOf(name, "jr inc ltd") ||
		len(ws) > 1 && !first.capital && (strings.HasSuffix(first.text, "ed") || strings.HasSuffix(first.text, "ing"))
}

// squeeze removes spaces.
func squeeze(s string) string { return strings.ReplaceAll(s, " ", "") }
