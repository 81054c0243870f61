package grading

import (
	"strings"
	"unicode"
	"unicode/utf8"
)

func isDigit(c byte) bool  { return '0' <= c && c <= '9' }
func isLetter(c byte) bool { return 'a' <= c|0x20 && c|0x20 <= 'z' }
func isAlnum(c byte) bool  { return isDigit(c) || isLetter(c) }

// unspaced reports whether r is of a script that puts no space between words.
func unspaced(r rune) bool {
	return r >= 0x2E80 && unicode.In(r, unicode.Han, unicode.Hiragana, unicode.Katakana)
}

func firstRune(s string) rune {
	r, _ := utf8.DecodeRuneInString(s)
	return r
}

func lastRune(s string) rune {
	r, _ := utf8.DecodeLastRuneInString(s)
	return r
}

// byteAt returns s[i], or 0 outside s.
func byteAt(s string, i int) byte {
	if i < 0 || i >= len(s) {
		return 0
	}
	return s[i]
}

// digitsAt counts the digits that s starts with.
func digitsAt(s string) (n int) {
	for n < len(s) && isDigit(s[n]) {
		n++
	}
	return n
}

// lettersAt counts the ASCII letters that s starts with.
func lettersAt(s string) (n int) {
	for n < len(s) && isLetter(s[n]) {
		n++
	}
	return n
}

func hasDigit(s string) bool { return strings.ContainsAny(s, "0123456789") }

func hasPrefixFold(s, prefix string) bool {
	return len(s) >= len(prefix) && strings.EqualFold(s[:len(prefix)], prefix)
}

// wholeWord reports whether s[start:end] begins and ends between words.
func wholeWord(s string, start, end int) bool {
	joined := func(i int) bool { return isLetter(byteAt(s, i-1)) && isLetter(byteAt(s, i)) }
	return !joined(start) && !joined(end)
}

// cutAny removes the first of the prefixes that s starts with, in any case,
// unless that would split a word.
func cutAny(s string, prefixes ...string) (rest string, ok bool) {
	for _, p := range prefixes {
		if s != "" && s[0]|0x20 == p[0]|0x20 && hasPrefixFold(s, p) && wholeWord(s, 0, len(p)) {
			return s[len(p):], true
		}
	}
	return s, false
}

// oneOf reports whether word is in a list of words with spaces between.
func oneOf(word, list string) bool {
	for w := range strings.FieldsSeq(list) {
		if w == word {
			return true
		}
	}
	return false
}

func containsAny(s string, parts ...string) bool {
	for _, p := range parts {
		if strings.Contains(s, p) {
			return true
		}
	}
	return false
}

// lowerASCII is strings.ToLower for callers that need offsets to stay put.
func lowerASCII(s string) string {
	b := []byte(s)
	for i, c := range b {
		if isLetter(c) {
			b[i] |= 0x20
		}
	}
	return string(b)
}

// nesting is 1 for an opening bracket and -1 for a closing one. Any kind
// closes any other, as in the interval [0, 1).
func nesting(c byte) int {
	switch c {
	case '(', '[', '{':
		return 1
	case ')', ']', '}':
		return -1
	}
	return 0
}

// closing returns the index of the bracket that closes s[0], or -1.
func closing(s string) int {
	depth := 0
	for i := range len(s) {
		if depth += nesting(s[i]); depth <= 0 {
			if i == 0 {
				break
			}
			return i
		}
	}
	return -1
}

// splitTop splits s at the separators that stand outside brackets, and trims
// the parts.
func splitTop(s string, separators ...string) (parts []string) {
	depth, from := 0, 0
	for i := 0; i < len(s); i++ {
		if depth = max(0, depth+nesting(s[i])); depth > 0 {
			continue
		}
		for _, sep := range separators {
			if s[i] == sep[0] && strings.HasPrefix(s[i:], sep) {
				parts = append(parts, strings.TrimSpace(s[from:i]))
				from = i + len(sep)
				i = from - 1
				break
			}
		}
	}
	return append(parts, strings.TrimSpace(s[from:]))
}
