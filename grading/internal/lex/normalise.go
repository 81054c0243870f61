package lex

import (
	"strings"
	"unicode"

	"golang.org/x/text/unicode/norm"

	"worthit/internal/plain"
)

// Normalise removes the formatting of an answer, and keeps case, signs and
// brackets. Truths and replies both pass through it.
func Normalise(s string) string {
	if runAt(s, IsAlnum) == len(s) {
		return s
	}
	s = StripLaTeX(stripMarkdown(FoldForms(s)))
	return Unwrap(strings.ReplaceAll(strings.Join(strings.Fields(s), " "), " : ", ":"))
}

// plainForms covers the characters that Unicode's own folding leaves, or folds wrongly for us.
var plainForms = map[rune]string{
	'−': "-", '–': "-", '‐': "-", '‑': "-", '‒': "-", '⁻': "-", '﹣': "-", '‘': "'", '’': "'", 'ʼ': "'", '′': "'",
	'“': `"`, '”': `"`, '„': `"`, '«': `"`, '»': `"`, '「': `"`, '」': `"`, '『': `"`, '』': `"`, '《': `"`, '》': `"`,
	'，': ", ", '、': ", ", '。': ". ", '；': "; ", '（': " (", '【': "[", '】': "]", '♯': "#", 'º': "°", '˚': "°",
}

// FoldForms gives full-width and typographic characters their ASCII form.
func FoldForms(s string) string {
	if strings.IndexFunc(s, func(r rune) bool { return r > unicode.MaxASCII }) < 0 {
		return s
	}
	var b strings.Builder
	raised := false
	worded := strings.ContainsFunc(s, func(r rune) bool { return unicode.IsLetter(r) || unicode.IsDigit(r) })
	for i, r := range s {
		if strings.ContainsRune("⁰¹²³⁴⁵⁶⁷⁸⁹⁻⁺ⁿ", r) != raised {
			// Compatibility folding alone would turn 10² into 102.
			if raised = !raised; raised {
				b.WriteString("^{")
			} else {
				b.WriteByte('}')
			}
		}
		switch {
		case r == '，' && unicode.IsDigit(LastRune(s[:i])) && DigitsAt(norm.NFKC.String(plain.Cut(s[i+len("，"):], 12))) == 3:
			b.WriteByte(',')
		case plainForms[r] != "":
			b.WriteString(plainForms[r])
		case '¼' <= r && r <= '¾', '⅐' <= r && r <= '⅞':
			b.WriteString(" " + string(r)) // 3½ is not 31/2
		case unicode.In(r, unicode.Cf, unicode.Variation_Selector), isEmoji(r) && worded:
		default:
			b.WriteRune(r)
		}
	}
	if raised {
		b.WriteByte('}')
	}
	return strings.ReplaceAll(norm.NFKC.String(b.String()), "⁄", "/")
}

func isEmoji(r rune) bool {
	return r >= 0x1F1E6 && r <= 0x1FAFF || r == '✅' || r == '✔' || r == '✓'
}

var emphasisTags = []string{"<b>", "</b>", "<strong>", "</strong>", "<em>", "</em>", "<code>", "</code>"}

// stripMarkdown removes emphasis, code marks and struck-out text.
func stripMarkdown(s string) string {
	if !strings.ContainsAny(s, "*`~<#") {
		return s
	}
	if rest := strings.TrimLeft(s, "#"); strings.HasPrefix(rest, " ") {
		s = rest
	}
	var b strings.Builder
	bold := false
	for i := 0; i < len(s); i++ {
		switch rest := s[i:]; {
		case strings.HasPrefix(rest, "**"):
			if !bold && IsAlnum(ByteAt(s, i-1)) && IsDigit(ByteAt(s, i+2)) && !strings.Contains(rest[2:], "**") {
				b.WriteByte('^') // Python's power
			} else {
				bold = !bold
			}
			i++
		case strings.HasPrefix(rest, "~~") && strings.Contains(rest[2:], "~~"):
			i += strings.Index(rest[2:], "~~") + 3
		case s[i] == '`':
		case strings.HasPrefix(rest, "<|") && strings.Contains(rest, "|>"):
			i += strings.Index(rest, "|>") + 1 // a special token, such as <|begin_of_box|>
		case s[i] == '<' && StartsWith(rest, emphasisTags...) && strings.Contains(rest, "</") && !strings.HasPrefix(s, "</"):
			i += strings.IndexByte(rest, '>')
		default:
			b.WriteByte(s[i])
		}
	}
	return b.String()
}

// Unwrap removes final punctuation, and quotes or emphasis around the whole.
func Unwrap(s string) string {
	for {
		t := strings.TrimSpace(strings.TrimRight(s, ".,;! "))
		if n := len(t); n > 2 && t[0] == t[n-1] && strings.ContainsAny(t[:1], `"'*_`) && !strings.Contains(t[1:n-1], t[:1]) {
			t = t[1 : n-1]
		}
		if strings.HasPrefix(t, "__") && strings.HasSuffix(t, "__") && !IsLetter(ByteAt(t, 2)) {
			t = strings.Trim(t, "_")
		}
		if t == s || t == "" {
			return s
		}
		s = t
	}
}
