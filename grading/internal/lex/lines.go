package lex

import "strings"

// NextLine returns the first line of s that says something.
func NextLine(s string) (line, rest string) {
	for s != "" {
		line, s, _ = strings.Cut(s, "\n")
		if line = TrimLine(line); !IsFiller(line) {
			return line, s
		}
	}
	return "", ""
}

// LastLine returns the last line of s that is neither filler nor a sign-off.
func LastLine(s string) string {
	for s != "" {
		i := strings.LastIndexByte(s, '\n')
		line := TrimLine(s[i+1:])
		s = s[:max(i, 0)]
		if !IsFiller(line) && !IsSignOff(line) {
			line, _ = CutBullet(line, HasNumberedList(s))
			return line
		}
	}
	return ""
}

// IsSignOff reports whether a line is a closing courtesy.
func IsSignOff(line string) bool {
	return StartsWith(line, "let me know", "hope th", "i hope", "feel free", "tell me if", "would you like", "is there anything", "希望", "如有", "如果你还", "如果您还")
}

// IsFiller reports whether a line is only layout: emphasis, a rule, a code
// fence or the delimiter of a formula.
func IsFiller(line string) bool {
	switch line {
	case "", `\[`, `\]`, `\(`, `\)`, "$$", "**", "__", "---", "***", "...", "…", ".", "。", "**.", `}`, `}$$`, `} \]`:
		return true
	}
	return strings.HasPrefix(line, "```") && strings.IndexFunc(line[3:], func(r rune) bool { return r < 'a' || r > 'z' }) < 0
}

// TrimLine removes white space and the tags that end a model's turn.
func TrimLine(line string) string {
	line = strings.TrimSpace(line)
	for strings.HasSuffix(line, ">") {
		i := strings.LastIndexByte(line, '<')
		if i < 0 || !isEndTag(line[i:]) {
			break
		}
		line = strings.TrimSpace(line[:i])
	}
	return line
}

func isEndTag(tag string) bool {
	return strings.HasPrefix(tag, "<|") || strings.HasPrefix(tag, "<｜") || OneOf(strings.ToLower(tag),
		"<eoa> <eoe> <eos> </s> <end> <end_of_turn> </answer> </final_answer> </final> </output> </response> </result> </solution>")
}

// CutBullet removes a list mark. A number counts as one only in a numbered
// list, for "42. It is the sum" is an answer.
func CutBullet(line string, numbered bool) (item string, ok bool) {
	item, ok = CutAny(line, "- ", "* ", "• ", "+ ")
	if n := DigitsAt(line); numbered && n > 0 && n < 4 {
		item, ok = CutAny(line[n:], ". ", ") ")
	}
	if !ok {
		return line, false
	}
	return strings.TrimSpace(item), true
}

// HasNumberedList reports whether a line of s starts a numbered list.
func HasNumberedList(s string) bool {
	return strings.HasPrefix(s, "1. ") || strings.HasPrefix(s, "1) ") || ContainsAny(s, "\n1. ", "\n1) ")
}

// OptionLabel splits "B) Mars", "(B) Mars" or "B. Mars" into letter and text.
func OptionLabel(s string) (letter byte, text string) {
	s, _ = CutAny(s, "option ", "choice ", "选项", "选")
	s = strings.TrimLeft(s, "([ ")
	if s == "" || !IsLetter(s[0]) {
		return 0, ""
	}
	text, ok := CutAny(s[1:], ")", "]", ".", ":", " - ", " (")
	if !ok && !Unspaced(FirstRune(strings.TrimSpace(s[1:]))) || s[1] == '.' && IsLetter(ByteAt(s, 2)) && ByteAt(s, 3) == '.' {
		return 0, ""
	}
	if strings.HasPrefix(s[1:], " (") {
		text = strings.Replace(text, ")", "", 1)
	}
	return s[0], strings.TrimLeft(text, ":. ")
}
