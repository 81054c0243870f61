package report

import (
	"html"
	"strings"
	"testing"

	"github.com/yuin/goldmark"
	"github.com/yuin/goldmark/extension"

	"worthit/internal/plain"
)

// Wherever escaped text stands, a reader sees that text and nothing else.
func FuzzEscapeMarkdown(f *testing.F) {
	for _, s := range []string{"a_b _c_ *d*", "1. a", "- - -", "a|b\\|", "<b>&amp;", "# a #", "www.a.com", "[a]: b", "+1", "1.5"} {
		f.Add(s)
	}
	markdown := goldmark.New(goldmark.WithExtensions(extension.GFM, extension.Footnote))
	f.Fuzz(func(t *testing.T, s string) {
		if plain.Line(s) == "" {
			return
		}
		for before, after := range map[string]string{"": "", "### ": "", "- ": "", "| a |\n|--|\n| ": " |"} {
			render := func(text string) string {
				var page strings.Builder
				if err := markdown.Convert([]byte(before+text+after), &page); err != nil {
					t.Fatal(err)
				}
				return page.String()
			}
			opening, closing, _ := strings.Cut(render("HERE"), "HERE")
			got := strings.TrimSuffix(strings.TrimPrefix(render(escapeMarkdown(s)), opening), closing)
			visible := strings.NewReplacer("\u200b", "").Replace
			if strings.Contains(got, "<") || visible(html.UnescapeString(got)) != visible(plain.Line(s)) {
				t.Errorf("after %q, %q reads as %q", before, s, got)
			}
		}
	})
}
