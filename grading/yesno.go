package grading

import "strings"

const yesNoKind = "yes or no"

// A yesNoTruth is yes or no, in any of their spellings, true and false included.
type yesNoTruth bool

var polarities = table(`yes=y true=y 是=y 是的=y 对=y 对的=y 正确=y 真=y
	no=n false=n 否=n 不是=n 不=n 不对=n 错=n 错的=n 错误=n 不正确=n 假=n`)

// looserPolarities stand for yes or no in a reply, but as a truth are just words.
var looserPolarities = table(`yeah=y yep=y correct=y 能=y 可以=y 会=y 有=y 正确的=y
	nope=n incorrect=n nottrue=n 不能=n 不可以=n 不会=n 没有=n 不是的=n 错误的=n`)

func newYesNoTruth(s string) (yesNoTruth, bool) {
	if len(s) > len("不正确") {
		return false, false
	}
	p, ok := polarities()[strings.ToLower(s)]
	return p == "y", ok
}

func (t yesNoTruth) kind() string { return yesNoKind }

func (t yesNoTruth) whole(s string) match {
	ws := words(s)
	if len(ws) > 2 && len(ws) < 6 && (ws[1].text == "it" || ws[1].text == "they") && !hasClass(s, alternative|guess) {
		ws = ws[:1] // "No it isn't"
	}
	k := key(ws)
	p := polarities()[k] + looserPolarities()[k]
	if p == "" {
		return absent
	}
	return matchIf((p == "y") == bool(t))
}

func (t yesNoTruth) within(s string) match {
	ws := words(s)
	for len(ws) > 1 && ws[0].class&(conclusion|contrast) != 0 {
		ws = ws[1:]
	}
	if len(ws) == 0 {
		return absent
	}
	// "No it is not" answers; "no idea" and "yes and no" do not.
	if m := t.whole(ws[0].text); m != absent && !unspaced(firstRune(ws[0].text)) {
		switch {
		case len(ws) > 1 && (ws[1].text == "and" || ws[1].text == "/" || ws[1].class&alternative != 0):
			return differs
		case len(ws) == 1, ws[1].class&function != 0, byteAt(s, ws[0].end) == ',':
			return m
		}
	}
	if value, ok := afterCopula(s); ok {
		return t.whole(value)
	}
	if last := len(ws) - 1; last > 0 && (ws[last-1].class&function != 0 || ws[last-1].text == "=") && !hasClass(s, alternative) && ws[last-1].text != "and" {
		return t.whole(ws[last].text) // "I would say yes"
	}
	return absent
}
