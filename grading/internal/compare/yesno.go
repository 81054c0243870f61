package compare

import (
	"strings"

	"worthit/grading/internal/lex"
)

const yesNoKind = "yes or no"

// A yesNoTruth is yes or no, in any of their spellings, true and false included.
type yesNoTruth bool

var polarities = lex.Table(`yes=y true=y 是=y 是的=y 对=y 对的=y 正确=y 真=y
	no=n false=n 否=n 不是=n 不=n 不对=n 错=n 错的=n 错误=n 不正确=n 假=n`)

// looserPolarities stand for yes or no in a reply, but as a truth are just words.
var looserPolarities = lex.Table(`yeah=y yep=y correct=y 能=y 可以=y 会=y 有=y 正确的=y
	nope=n incorrect=n nottrue=n 不能=n 不可以=n 不会=n 没有=n 不是的=n 错误的=n`)

func newYesNoTruth(s string, _ *question) (truth, bool) {
	if len(s) > len("不正确") {
		return nil, false
	}
	p, ok := polarities()[strings.ToLower(s)]
	return yesNoTruth(p == "y"), ok
}

func (t yesNoTruth) kind() string { return yesNoKind }

func (t yesNoTruth) whole(s string) match {
	ws := lex.Words(s)
	if len(ws) > 2 && len(ws) < 6 && (ws[1].Text == "it" || ws[1].Text == "they") && !lex.HasClass(s, lex.Alternative|lex.Guess) {
		ws = ws[:1] // "No it isn't"
	}
	k := key(ws)
	p := polarities()[k] + looserPolarities()[k]
	if p == "" {
		return Absent
	}
	return matchIf((p == "y") == bool(t))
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
