package grading

import (
	"math/bits"
	"strings"
)

// A letterSet has a bit for each of the options A to Z.
type letterSet uint32

func letterBit(c byte) letterSet { return 1 << ((c | 0x20) - 'a') }

// A choiceTruth is an option letter, or several that must all be given.
type choiceTruth struct {
	want     letterSet
	question *question
}

func newChoiceTruth(s string, q *question) (*choiceTruth, bool) {
	if len(s) > 24 {
		return nil, false
	}
	t := &choiceTruth{question: q}
	if bare := strings.Trim(s, "()[]"); len(bare) == 1 && isLetter(bare[0]) {
		t.want = letterBit(bare[0])
		return t, bare[0] < 'a' || bare != s || len(q.options()) > 0
	}
	if s == strings.ToUpper(s) {
		t.want = t.letters(s)
	}
	return t, t.want != 0 && t.want < 1<<len(q.options())
}

// optionWithText returns the option whose text is the answer s, so that a
// reply may give its letter.
func optionWithText(s string, q *question) (*choiceTruth, bool) {
	options := q.options()
	if len(s) == 1 && isLetter(s[0]) {
		return nil, false
	}
	c, text := optionLabel(s)
	for i, option := range options {
		if strings.EqualFold(option, s) || c|0x20 == byte('a'+i) && strings.EqualFold(option, text) {
			return &choiceTruth{1 << i, q}, true
		}
	}
	return nil, false
}

func (t *choiceTruth) kind() string { return "option" }

// letters reads text that is nothing but letters: "B", "(b)", "A and C", "ACD".
func (t *choiceTruth) letters(s string) (set letterSet) {
	for _, w := range words(s) {
		raw := s[w.start:w.end]
		switch {
		case len(raw) == 1 && isLetter(raw[0]):
			set |= letterBit(raw[0])
		case oneOf(w.text, "and option options choice 和 与 及 选 项 { }"):
		case len(raw) <= 8 && lettersAt(raw) == len(raw) && raw == strings.ToUpper(raw):
			var run letterSet
			for i := range len(raw) {
				run |= letterBit(raw[i])
			}
			if bits.OnesCount32(uint32(run)) < len(raw) || run >= 1<<len(t.question.options()) {
				return 0
			}
			set |= run
		default:
			return 0
		}
	}
	return set
}

// withText returns the options whose text is s.
func (t *choiceTruth) withText(s string) (set letterSet) {
	for i, option := range t.question.options() {
		if option != "" && s != "" && readTruth(option, &question{}).whole(s) == equal {
			set |= 1 << i
		}
	}
	return set
}

func (t *choiceTruth) judge(got letterSet) match {
	if got == 0 {
		return absent
	}
	return matchIf(got == t.want)
}

func (t *choiceTruth) whole(s string) match {
	if got := t.letters(s); got != 0 {
		return t.judge(got)
	}
	return t.judge(t.withText(s))
}

// optionLabel splits "B) Mars", "(B) Mars" or "B. Mars" into letter and text.
func optionLabel(s string) (letter byte, text string) {
	s, _ = cutAny(s, "option ", "choice ", "选项", "选")
	s = strings.TrimLeft(s, "([ ")
	if s == "" || !isLetter(s[0]) {
		return 0, ""
	}
	text, ok := cutAny(s[1:], ")", "]", ".", ":", " - ", " (")
	if !ok && !unspaced(firstRune(strings.TrimSpace(s[1:]))) || s[1] == '.' && isLetter(byteAt(s, 2)) && byteAt(s, 3) == '.' {
		return 0, ""
	}
	if strings.HasPrefix(s[1:], " (") {
		text = strings.Replace(text, ")", "", 1)
	}
	return s[0], strings.TrimLeft(text, ":. ")
}

// endsOptionList reports whether a reply's last line is an option that follows
// the one before it. A reply that goes through the options has chosen none.
func endsOptionList(reply, last string) bool {
	letter, _ := optionLabel(strings.TrimLeft(last, "*"))
	if letter == 0 {
		return false
	}
	above := reply[:strings.LastIndex(reply, last)]
	previous, _ := optionLabel(strings.TrimLeft(lastLine(above[:strings.LastIndexByte(above, '\n')+1]), "*"))
	return previous == letter-1
}

// labelled compares a line that gives one option's letter and goes on. The
// letter decides, unless the rest names another option.
func (t *choiceTruth) labelled(s string) finding {
	letter, text := optionLabel(s)
	if letter == 0 || text == "" || t.letters(s) != 0 {
		return finding{}
	}
	got := letterBit(letter)
	if options, i := t.question.options(), int((letter|0x20)-'a'); i < len(options) && hasPrefixFold(text, options[i]) && t.withText(text)&^got == 0 {
		text = strings.TrimLeft(text[len(options[i]):], ", ")
	} else if named := t.withText(text); named != 0 && named&got == 0 {
		return finding{differs, "the letter and the text name different options"}
	}
	cs := clauses(text)
	if len(cs) > 0 && (hasPrefixFold(text, "is ") || unspaced(firstRune(text))) && denies(cs[0].of(text), t.question) {
		return finding{}
	}
	for _, c := range cs {
		part := strings.TrimLeft(c.of(text), "( ")
		if c.link == explains || c.link == opens && c.start > 0 && !hasClass(part, guess) {
			break
		}
		other, _ := optionLabel(c.of(text))
		joined := hasClass(part, alternative|guess) || containsAny(" "+part, " and ", "和")
		if (other != 0 || joined || t.letters(part) != 0) && !denies(part, t.question) {
			rival, _ := cutAny(part, "or ", "and ", "或")
			got |= t.named(part) | t.withText(rival)
		}
	}
	if got != t.want && got&t.want == t.want {
		return finding{differs, hedged}
	}
	if got != t.want {
		return finding{differs, "different option"}
	}
	return finding{equal, "same option"}
}

// named returns the option letters in a sentence. A bare capital counts only
// beside a word that points to it, so that "vitamin C" and "I" do not.
func (t *choiceTruth) named(s string) (set letterSet) {
	ws := words(s)
	limit := letterSet(1) << 26
	if n := len(t.question.options()); n > 0 {
		limit = 1 << n
	}
	for i, w := range ws {
		if w.end-w.start != 1 || !w.capital || letterBit(s[w.start]) >= limit {
			continue
		}
		var before, after word
		if i > 0 {
			before = ws[i-1]
		}
		if i+1 < len(ws) && ws[i+1].start-w.end < 2 {
			after = ws[i+1]
		}
		pointed := i == 0 || strings.HasPrefix(s[before.end:], ":") || before.class&(copula|alternative|guess|conclusion) != 0 ||
			oneOf(before.text, "option options choice answer choose pick select say think with probably 选 项 择 案") ||
			set != 0 && (before.text == "and" || before.text == "和" || before.text == "/" || strings.Contains(s[before.end:w.start], ","))
		pronoun := (w.text == "a" || w.text == "i") && byteAt(s, w.end) == ' ' && lettersAt(after.text) > 0 &&
			after.class&alternative == 0 && after.text != "is" && after.text != "and" && before.text != "option"
		bracketed := byteAt(s, w.end) == ')' && (byteAt(s, w.start-1) != '(' || !isAlnum(byteAt(s, w.start-2)))
		if bracketed || after.text == "选" || pointed && !pronoun && byteAt(s, w.end) != '-' {
			set |= letterBit(s[w.start])
		}
	}
	return set
}

func (t *choiceTruth) within(s string) match {
	if got := t.named(s); got != 0 {
		return t.judge(got)
	}
	var got letterSet
	asked := &question{text: t.question.withoutOptions()}
	for i, option := range t.question.options() {
		if option != "" && readTruth(option, asked).within(s) == equal {
			got |= 1 << i
		}
	}
	return t.judge(got)
}
