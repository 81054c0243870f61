package lex

import (
	_ "embed"
	"strings"
	"unicode"

	"golang.org/x/text/unicode/norm"
)

//go:embed spellings.txt
var spellingTables string

var (
	plainForms, plainLetters    = strings.NewReplacer(Spellings("form")...), strings.NewReplacer(Spellings("letter")...)
	matrixAsTuples, latexLayout = strings.NewReplacer(Spellings("matrix")...), strings.NewReplacer(Spellings("layout")...)
	latexSymbols                = Spellings("latex")
)

// Spellings returns each spelling of a table, followed by its plain form.
func Spellings(table string) (pairs []string) {
	read := func(s string) string { return strings.ReplaceAll(strings.Trim(s, "␀"), "␣", " ") }
	for line := range strings.Lines(spellingTables) {
		if rest, ok := strings.CutPrefix(line, table+" "); ok {
			for _, spelling := range strings.Fields(rest)[1:] {
				pairs = append(pairs, read(spelling), read(FirstField(rest)))
			}
		}
	}
	return pairs
}

// Normalise removes the formatting of an answer, and keeps case, signs and
// brackets. Truths and replies both pass through it.
func Normalise(s string) string {
	s = StripLaTeX(stripMarkdown(FoldForms(s)))
	return Unwrap(strings.ReplaceAll(strings.Join(strings.Fields(s), " "), " : ", ":"))
}

var (
	superscript  = Pattern(`[⁰¹²³⁴-⁹⁻⁺ⁿ]+`)
	wideGrouping = Pattern(`(\pN)，(\pN{3}(?:\PN|$))`)
)

// FoldForms gives full-width and typographic characters their ASCII form.
func FoldForms(s string) string {
	if isASCII(s) {
		return s
	}
	if strings.ContainsFunc(s, func(r rune) bool { return r == '，' || unicode.Is(unicode.No, r) }) {
		// Compatibility folding alone would turn 10² into 102. Matches that overlap take a second pass.
		s = wideGrouping().ReplaceAllString(wideGrouping().ReplaceAllString(superscript().ReplaceAllString(s, "^{$0}"), "$1,$2"), "$1,$2")
	}
	worded := strings.ContainsFunc(s, func(r rune) bool { return unicode.IsLetter(r) || unicode.IsDigit(r) })
	s = strings.Map(func(r rune) rune {
		emoji := r >= 0x1F1E6 && r <= 0x1FAFF || strings.ContainsRune("✅✔✓⚠", r)
		if unicode.In(r, unicode.Cf, unicode.Variation_Selector) || emoji && worded {
			return -1
		}
		return r
	}, plainForms.Replace(s))
	return strings.ReplaceAll(norm.NFKC.String(s), "⁄", "/")
}

var (
	// markup matches the mark of a heading, struck-out text, special tokens such as <|begin_of_box|>, and pairs of emphasis tags.
	markup      = Pattern(`^#+ |~~.*?~~|<\|.*?\|>|<(?:b|strong|em|code)>(.*?)</\w+>`)
	pythonPower = Pattern(`(\w)\*\*(\d)`)
)

// stripMarkdown removes emphasis, code marks and struck-out text.
func stripMarkdown(s string) string {
	if strings.ContainsAny(s, "#~<") {
		s = markup().ReplaceAllString(s, "$1")
	}
	if strings.Count(s, "**") == 1 {
		s = pythonPower().ReplaceAllString(s, "$1^$2")
	}
	return strings.ReplaceAll(strings.ReplaceAll(s, "**", ""), "`", "")
}

// Unwrap removes final punctuation, and quotes or emphasis around the whole.
// A final "!" is taken for punctuation, so "5!" alone is 5 and no factorial.
func Unwrap(s string) string {
	for {
		t := strings.TrimSpace(strings.TrimRight(s, ".,;! "))
		if n := len(t); n > 2 && t[0] == t[n-1] && strings.ContainsAny(t[:1], `"'*_`) && !strings.Contains(strings.Trim(t, t[:1]), t[:1]) && (t[:2] != "__" || !IsLetter(t[2])) {
			t = t[1 : n-1]
		}
		if t == s || t == "" {
			return s
		}
		s = t
	}
}
