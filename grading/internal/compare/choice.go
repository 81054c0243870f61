package compare

import (
	"cmp"
	"strings"

	"worthit/grading/internal/lex"
)

// A letterSet has a bit for each of the options A to Z.
type letterSet uint32

func letterBit(c byte) letterSet { return 1 << ((c | 0x20) - 'a') }

// A choiceTruth is an option letter, or several that must all be given.
type choiceTruth struct {
	want     letterSet
	question *question
}

func newChoiceTruth(s string, q *question) (truth, bool) {
	if len(s) > 24 {
		return nil, false
	}
	t := &choiceTruth{question: q}
	if bare := strings.Trim(s, "()[]"); len(bare) == 1 && lex.IsLetter(bare[0]) {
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
	if len(s) == 1 && lex.IsLetter(s[0]) {
		return nil, false
	}
	c, text := OptionLabel(s)
	for i, option := range options {
		if strings.EqualFold(option, s) || c|0x20 == byte('a'+i) && strings.EqualFold(option, text) {
			return &choiceTruth{1 << i, q}, true
		}
	}
	return nil, false
}

func (t *choiceTruth) kind() string { return "option" }

// OptionLabel splits "B) Mars", "(B) Mars" or "B. Mars" into letter and text.
func OptionLabel(s string) (letter byte, text string) {
	s, _ = lex.CutAny(s, "option ", "choice ", "选项", "选")
	s = strings.TrimLeft(s, "([ ")
	if s == "" || !lex.IsLetter(s[0]) {
		return 0, ""
	}
	text, ok := lex.CutAny(s[1:], ")", "]", ".", ":", " - ", " (")
	if !ok && !lex.Unspaced(lex.FirstRune(strings.TrimSpace(s[1:]))) || s[1] == '.' && lex.IsLetter(lex.ByteAt(s, 2)) && lex.ByteAt(s, 3) == '.' {
		return 0, ""
	}
	if strings.HasPrefix(s[1:], " (") {
		text = strings.Replace(text, ")", "", 1)
	}
	return s[0], strings.TrimLeft(text, ":. ")
}

// letters reads text that is nothing but letters: "B", "(b)", "A and C", "ACD".
func (t *choiceTruth) letters(s string) (set letterSet) {
	for _, w := range lex.Words(s) {
		raw := s[w.Start:w.End]
		switch {
		case len(raw) == 1 && lex.IsLetter(raw[0]):
			set |= letterBit(raw[0])
		case lex.OneOf(w.Text, "and option options choice 和 与 及 选 项 { }"):
		case len(raw) <= 8 && lex.LettersAt(raw) == len(raw) && raw == strings.ToUpper(raw):
			for i := range len(raw) {
				if strings.Count(raw, raw[i:i+1]) > 1 || int(raw[i]-'A') >= len(t.question.options()) {
					return 0
				}
				set |= letterBit(raw[i])
			}
		default:
			return 0
		}
	}
	return set
}

// withText returns the options whose text is s.
func (t *choiceTruth) withText(s string) (set letterSet) {
	for i, option := range t.question.options() {
		if option != "" && s != "" && readTruth(option, &question{}).whole(s) == Equal {
			set |= 1 << i
		}
	}
	return set
}

func (t *choiceTruth) compareLetters(got letterSet) match {
	if got == 0 {
		return Absent
	}
	return matchIf(got == t.want)
}

func (t *choiceTruth) whole(s string) match {
	if got := t.letters(s); got != 0 {
		return t.compareLetters(got)
	}
	return t.compareLetters(t.withText(s))
}

// labelled compares a line that gives one option's letter and goes on. The
// letter decides, unless the rest names another option.
func (t *choiceTruth) labelled(s string) Result {
	letter, text := OptionLabel(s)
	if letter == 0 || text == "" || t.letters(s) != 0 {
		return Result{}
	}
	got := letterBit(letter)
	if options, i := t.question.options(), int((letter|0x20)-'a'); i < len(options) && lex.HasPrefixFold(text, options[i]) && t.withText(text)&^got == 0 {
		text = strings.TrimLeft(text[len(options[i]):], ", ")
	} else if named := t.withText(text); named != 0 && named&got == 0 {
		return Reject(s, "the letter and the text name different options")
	}
	cs := splitClauses(text)
	if len(cs) > 0 && (lex.HasPrefixFold(text, "is ") || lex.Unspaced(lex.FirstRune(text))) && denies(cs[0].of(text), t.question) {
		return Result{}
	}
	for _, c := range cs {
		part := strings.TrimLeft(c.of(text), "( ")
		if c.link == explains || c.link == opens && c.start > 0 && !lex.HasClass(part, lex.Guess) {
			break
		}
		other, _ := OptionLabel(c.of(text))
		joined := lex.HasClass(part, lex.Alternative|lex.Guess) || lex.ContainsAny(" "+part, " and ", "和")
		if (other != 0 || joined || t.letters(part) != 0) && !denies(part, t.question) {
			rival, _ := lex.CutAny(part, "or ", "and ", "或")
			got |= t.named(part) | t.withText(rival)
		}
	}
	switch {
	case got == t.want:
		return Accept(s, "same option")
	case got&t.want == t.want:
		return Reject(s, hedged)
	}
	return Reject(s, "different option")
}

// named returns the option letters in a sentence. A bare capital counts only
// beside a word that points to it, so that "vitamin C" and "I" do not.
func (t *choiceTruth) named(s string) (set letterSet) {
	ws := lex.Words(s)
	limit := letterSet(1) << cmp.Or(len(t.question.options()), 26)
	for i, w := range ws {
		if w.End-w.Start != 1 || !w.Capital || letterBit(s[w.Start]) >= limit {
			continue
		}
		var before, after lex.Word
		if i > 0 {
			before = ws[i-1]
		}
		if i+1 < len(ws) && ws[i+1].Start-w.End < 2 {
			after = ws[i+1]
		}
		listed := set != 0 && (lex.OneOf(before.Text, "and 和 /") || strings.Contains(s[before.End:w.Start], ","))
		pointed := i == 0 || listed || strings.HasPrefix(s[before.End:], ":") || introducesOption(before)
		bracketed := lex.ByteAt(s, w.End) == ')' && (lex.ByteAt(s, w.Start-1) != '(' || !lex.IsAlnum(lex.ByteAt(s, w.Start-2)))
		if bracketed || after.Text == "选" || pointed && !isEnglishWord(s, before, w, after) && lex.ByteAt(s, w.End) != '-' {
			set |= letterBit(s[w.Start])
		}
	}
	return set
}

func introducesOption(w lex.Word) bool {
	return w.Is(lex.Copula|lex.Alternative|lex.Guess|lex.Conclusion) || lex.OneOf(w.Text, "option options choice answer choose pick select say think with probably 选 项 择 案")
}

// isEnglishWord reports whether the capital w is the article "A" or the pronoun "I".
func isEnglishWord(s string, before, w, after lex.Word) bool {
	return lex.OneOf(w.Text, "a i") && lex.ByteAt(s, w.End) == ' ' && lex.LettersAt(after.Text) > 0 &&
		!after.Is(lex.Alternative) && !lex.OneOf(after.Text, "is and") && before.Text != "option"
}

func (t *choiceTruth) within(s string) match {
	if got := t.named(s); got != 0 {
		return t.compareLetters(got)
	}
	var got letterSet
	asked := &question{text: t.question.withoutOptions()}
	// If the options could not be cut off, one that is a letter would lead back to them forever.
	asked.optionsRead = asked.text == t.question.text
	for i, option := range t.question.options() {
		if option != "" && readTruth(option, asked).within(s) == Equal {
			got |= 1 << i
		}
	}
	return t.compareLetters(got)
}
