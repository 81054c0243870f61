// Package lex holds what every rule needs to read text: its normal form, its
// lines, clauses and words, and the lexicon of words that the rules know.
package lex

import (
	"strings"
	"unicode"
	"unicode/utf8"

	"golang.org/x/text/unicode/norm"
)

// A Word is a unit of text that counts in a comparison: a run of letters and
// digits, a Chinese word of the lexicon or else one character, or a symbol.
type Word struct {
	Text       string // in lower case, without accents or apostrophes
	Start, End int
	Class      class
	Capital    bool
}

// Is reports whether w has any of the classes c.
func (w Word) Is(c class) bool { return w.Class&c != 0 }

// Words splits normalised text. It drops the punctuation of prose and keeps
// what changes a name: "c++", "o-", "1.2.3", "-5".
func Words(s string) []Word {
	ws := make([]Word, 0, len(s)/5+1)
	for i := 0; i < len(s); {
		r, n := utf8.DecodeRuneInString(s[i:])
		switch {
		case Unspaced(r):
			n = LongestAt(s[i:], n, func(w string) bool { return lexicon()[w] != 0 })
		case InWord(r), (r == '-' || r == '.') && IsDigit(ByteAt(s, i+1)) && !InWord(LastRune(s[:i])):
			n += wordRest(s[i+n:], r)
		case r == ' ', strings.ContainsRune(`.,;:!?"'()[]-—_·…`, r), r == '*' && IsLetter(ByteAt(s, i+1)):
			i += n
			continue
		}
		text := FoldWord(s[i : i+n])
		ws = append(ws, Word{text, i, i + n, lexicon()[text], unicode.IsUpper(r)})
		i += n
	}
	return ws
}

// InWord reports whether r can be part of a word of a script with spaces.
func InWord(r rune) bool {
	if r < utf8.RuneSelf {
		return IsAlnum(byte(r))
	}
	return !Unspaced(r) && (unicode.IsLetter(r) || unicode.IsDigit(r) || unicode.IsMark(r))
}

// LongestAt returns the length of the longest known Chinese word that starts
// s, of up to three characters, or else shortest.
func LongestAt(s string, shortest int, known func(string) bool) int {
	for n := 9; n > shortest; n -= 3 {
		if n <= len(s) && known(s[:n]) {
			return n
		}
	}
	return shortest
}

// wordRest returns how much of s continues a word that has reached previous.
func wordRest(s string, previous rune) int {
	for i, r := range s {
		next := FirstRune(s[i+1:]) // used only after ASCII punctuation
		switch {
		case InWord(r):
		case r == '\'' && unicode.IsLetter(next) && InWord(next):
		case strings.ContainsRune(".:/-", r) && unicode.IsDigit(previous) && unicode.IsDigit(next):
		case r == ',' && unicode.IsDigit(previous) && DigitsAt(s[i+1:]) == 3:
		case (r == '+' || r == '#' || r == '-') && !InWord(next) && !Unspaced(next):
		default:
			return i
		}
		previous = r
	}
	return len(s)
}

// FoldWord drops case, apostrophes, digit grouping and Latin accents.
func FoldWord(s string) string {
	if s == "&" {
		return "and"
	}
	s = strings.ToLower(s)
	if ByteAt(s, 0) == 'v' && IsDigit(ByteAt(s, 1)) && strings.Contains(s, ".") {
		return s[1:] // v1.2.3
	}
	if strings.IndexFunc(s, func(r rune) bool { return r == '\'' || r == ',' || r > unicode.MaxASCII && r < 0x2000 }) < 0 {
		return s
	}
	latin := false
	return plainLetters.Replace(strings.Map(func(r rune) rune {
		if !unicode.IsMark(r) {
			latin = unicode.Is(unicode.Latin, r)
		} else if latin {
			return -1
		}
		return r
	}, norm.NFD.String(s)))
}

var plainLetters = strings.NewReplacer("'", "", ",", "", "ß", "ss", "æ", "ae", "œ", "oe", "ø", "o", "ł", "l", "đ", "d", "ı", "i", "ς", "σ")

// WordStart returns where a word begins, with any bracket or sign before it.
func WordStart(s string, w Word) int {
	return len(strings.TrimRight(s[:w.Start], "([-."))
}

// Stem removes an English ending, so that the forms of a word compare equal.
func Stem(w string) string {
	for _, suffix := range [...]string{"ing", "est", "ed", "er", "es", "s", "e"} {
		if len(w) > len(suffix)+2 && strings.HasSuffix(w, suffix) {
			return w[:len(w)-len(suffix)]
		}
	}
	return w
}
