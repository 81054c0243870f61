package compare

import (
	"strings"

	"worthit/grading/internal/lex"
)

const yesNoKind = "yes or no"

// A yesNoTruth is yes or no, in any of their spellings, true and false included.
type yesNoTruth bool

// The looser words stand for yes or no in a reply, but as a truth are just words.
const (
	yesWords  = "yes true 是 是的 对 对的 正确 真"
	noWords   = "no false 否 不是 不 不对 错 错的 错误 不正确 假"
	looserYes = yesWords + " yeah yep correct 能 可以 会 有 正确的"
	looserNo  = noWords + " nope incorrect nottrue 不能 不可以 不会 没有 不是的 错误的"
)

func newYesNoTruth(s string, _ *question) (truth, bool) {
	yes := lex.OneOf(strings.ToLower(s), yesWords)
	return yesNoTruth(yes), yes || lex.OneOf(strings.ToLower(s), noWords)
}

func (t yesNoTruth) kind() string { return yesNoKind }

func (t yesNoTruth) whole(s string) match {
	ws := lex.Words(s)
	if len(ws) > 2 && len(ws) < 6 && (ws[1].Text == "it" || ws[1].Text == "they") && !lex.HasClass(s, lex.Alternative|lex.Guess) {
		ws = ws[:1] // "No it isn't"
	}
	if yes := lex.OneOf(key(ws), looserYes); yes || lex.OneOf(key(ws), looserNo) {
		return matchIf(yes == bool(t))
	}
	return Absent
}

func (t yesNoTruth) within(s string) match {
	ws := lex.Words(s)
	for len(ws) > 1 && ws[0].Is(lex.Conclusion|lex.Contrast) {
		ws = ws[1:]
	}
	if len(ws) == 0 {
		return Absent
	}
	// "No it is not" answers; "no idea" and "yes and no" do not.
	if m := t.whole(ws[0].Text); m != Absent && !lex.Unspaced(lex.FirstRune(ws[0].Text)) {
		switch {
		case len(ws) > 1 && (ws[1].Text == "and" || ws[1].Text == "/" || ws[1].Is(lex.Alternative)):
			return Differs
		case len(ws) == 1, ws[1].Is(lex.Function), lex.ByteAt(s, ws[0].End) == ',':
			return m
		}
	}
	if value, ok := afterCopula(s); ok {
		return t.whole(value)
	}
	if last := len(ws) - 1; last > 0 && (ws[last-1].Is(lex.Function) || ws[last-1].Text == "=") && !lex.HasClass(s, lex.Alternative) && ws[last-1].Text != "and" {
		return t.whole(ws[last].Text) // "I would say yes"
	}
	return Absent
}
