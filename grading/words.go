package grading

import (
	"strings"
	"unicode"
	"unicode/utf8"

	"golang.org/x/text/unicode/norm"
)

// A word is a unit of text that counts in a comparison: a run of letters and
// digits, a Chinese word of the lexicon or else one character, or a symbol.
type word struct {
	text       string // in lower case, without accents or apostrophes
	start, end int
	class      class
	capital    bool
}

// words splits normalised text. It drops the punctuation of prose and keeps
// what changes a name: "c++", "o-", "1.2.3", "-5".
func words(s string) []word {
	ws := make([]word, 0, len(s)/5+1)
	for i := 0; i < len(s); {
		r, n := utf8.DecodeRuneInString(s[i:])
		switch {
		case unspaced(r):
			n = chineseWordAt(s[i:], n)
		case inWord(r), (r == '-' || r == '.') && isDigit(byteAt(s, i+1)) && !inWord(lastRune(s[:i])):
			n += wordRest(s[i+n:], r)
		case r == ' ', strings.ContainsRune(`.,;:!?"'()[]-—_·…`, r), r == '*' && isLetter(byteAt(s, i+1)):
			i += n
			continue
		}
		text := foldWord(s[i : i+n])
		ws = append(ws, word{text, i, i + n, lexicon()[text], unicode.IsUpper(r)})
		i += n
	}
	return ws
}

func inWord(r rune) bool {
	if r < utf8.RuneSelf {
		return isAlnum(byte(r))
	}
	return !unspaced(r) && (unicode.IsLetter(r) || unicode.IsDigit(r) || unicode.IsMark(r))
}

// chineseWordAt returns the length of the longest lexicon word that starts s,
// or else of its first character.
func chineseWordAt(s string, char int) int {
	for n := 3 * char; n > char; n -= char {
		if n <= len(s) && lexicon()[s[:n]] != 0 {
			return n
		}
	}
	return char
}

// wordRest returns how much of s continues a word that has reached previous.
func wordRest(s string, previous rune) int {
	for i, r := range s {
		next := firstRune(s[i+1:]) // used only after ASCII punctuation
		switch {
		case inWord(r):
		case r == '\'' && unicode.IsLetter(next) && inWord(next):
		case strings.ContainsRune(".:/-", r) && unicode.IsDigit(previous) && unicode.IsDigit(next):
		case r == ',' && unicode.IsDigit(previous) && digitsAt(s[i+1:]) == 3:
		case (r == '+' || r == '#' || r == '-') && !inWord(next) && !unspaced(next):
		default:
			return i
		}
		previous = r
	}
	return len(s)
}

// foldWord drops case, apostrophes, digit grouping and Latin accents.
func foldWord(s string) string {
	if s == "&" {
		return "and"
	}
	s = strings.ToLower(s)
	if byteAt(s, 0) == 'v' && isDigit(byteAt(s, 1)) && strings.Contains(s, ".") {
		return s[1:] // v1.2.3
	}
	if strings.IndexFunc(s, func(r rune) bool { return r == '\'' || r == ',' || r > unicode.MaxASCII && r < 0x2000 }) < 0 {
		return s
	}
	var b strings.Builder
	latin := false
	for _, r := range norm.NFD.String(s) {
		if !unicode.IsMark(r) {
			latin = unicode.Is(unicode.Latin, r)
		}
		if plain, ok := plainLetters()[string(r)]; ok {
			b.WriteString(plain)
		} else if r != '\'' && r != ',' && (!latin || !unicode.IsMark(r)) {
			b.WriteRune(r)
		}
	}
	return b.String()
}

var plainLetters = table(`ß=ss æ=ae œ=oe ø=o ł=l đ=d ı=i ς=σ`)

// key joins words into a form that ignores the spelling of units, and spacing
// except between numbers.
func key(ws []word) string {
	if len(ws) == 1 {
		return ws[0].text
	}
	var b strings.Builder
	for i, w := range ws {
		if i > 0 && unicode.IsDigit(lastRune(ws[i-1].text)) && unicode.IsDigit(firstRune(w.text)) {
			b.WriteByte(' ')
		}
		counted := func(i int) bool { return i > 0 && isDigit(ws[i-1].text[0]) && knownUnit(ws[i].text) != "" }
		switch {
		case counted(i):
			b.WriteString(strings.ToLower(knownUnit(w.text))) // "2 hours and 30 minutes" is "2 h 30 min"
		case w.text != "and" || !counted(i-1):
			b.WriteString(w.text)
		}
	}
	return b.String()
}
