package report_test

import (
	"encoding/csv"
	"encoding/json"
	"encoding/xml"
	"regexp"
	"strconv"
	"strings"
	"testing"
	"unicode"
	"unicode/utf8"

	"github.com/tidwall/gjson"
	"github.com/yuin/goldmark"
	"github.com/yuin/goldmark/extension"
	"github.com/yuin/goldmark/renderer/html"

	"worthit/internal/ledger"
)

var (
	gitHub = goldmark.New(goldmark.WithExtensions(extension.GFM, extension.Footnote), goldmark.WithRendererOptions(html.WithUnsafe()))

	htmlTag  = regexp.MustCompile(`<[^>]*>`)
	htmlCode = regexp.MustCompile(`(?s)<pre>.*?</pre>`)
	// What GitHub makes a mention, a reference or an emoji of, after rendering.
	reference = regexp.MustCompile(`(?i)@\w|#\d|\bgh-\d|:\w{1,64}:`)
)

func markdownToHTML(t testing.TB, markdown string) string {
	var page strings.Builder
	if err := gitHub.Convert([]byte(markdown), &page); err != nil {
		t.Fatal(err)
	}
	return strings.NewReplacer("&#39;", "'", "&#34;", `"`).Replace(page.String()) // which are no references
}

func tagsOf(page string) string { return strings.Join(htmlTag.FindAllString(page, -1), "") }

// everyFormat renders a sound run, and one that the server stopped, which say text everywhere.
func everyFormat(t testing.TB, text string) map[string][2]string {
	outputs := map[string][2]string{}
	for i := range 2 {
		run := saying(text)
		if i == 1 {
			run.Attempts, run.Stop = run.Attempts[:len(run.Attempts)-1], &ledger.Stop{Reason: ledger.Failed, Message: text}
		}
		r := of(t, run, "not-worse", text+"2:accuracy=1")
		r.Misses, r.Summary.Run.Ledgers = i == 0, []string{text}
		for _, format := range []string{"text", "markdown", "json", "junit", "csv"} {
			both := outputs[format]
			both[i] = render(t, format, r)
			outputs[format] = both
		}
	}
	return outputs
}

func FuzzTextStaysText(f *testing.F) {
	for _, text := range []string{
		"<script>alert(1)</script>", "</summary></details><img src=x>", "&lt;b&gt; &#64;x", "**a** _b_ ~~c~~ `d` $e$ a_b_c __f__",
		"[a](http://example.com) ![b](c) <http://example.com> www.example.com a@example.com [^1]", "@team #1 GH-2 :smile:",
		"a | b \\| c \\", "\n\n# a\n- b\n```\n", "1. a", "2) a", "---", "+ a", "===", "> a", "    a", "[x] a", "````",
		"=1+1", " +cmd", "-2+3", "@SUM(A1)", "\t=a", "\r=a", "＝1", "\x1b[2J\x07\x00\u009b\u202e\u2028", "]]>\uffff\xff",
		"答案：" + strings.Repeat("长", 200), "e" + strings.Repeat("\u0301", 3000), "%s %d",
	} {
		f.Add(text)
	}
	harmless := everyFormat(f, "x")["markdown"]
	f.Fuzz(func(t *testing.T, text string) {
		if strings.TrimSpace(text) == "" || text == "m" { // no arm has such a name, and m is the other model
			return
		}
		outputs := everyFormat(t, text)
		for i := range 2 {
			for format, both := range outputs {
				if !utf8.ValidString(both[i]) || strings.ContainsFunc(both[i], drivesTerminal) {
					t.Errorf("%s could drive a terminal: %.300q", format, both[i])
				}
			}
			page := markdownToHTML(t, outputs["markdown"][i])
			if tagsOf(page) != tagsOf(markdownToHTML(t, harmless[i])) {
				t.Errorf("the text became markup:\n%s", page)
			}
			if found := reference.FindString(htmlCode.ReplaceAllString(page, "")); found != "" {
				t.Errorf("the text became the reference %s", found)
			}
			var suite junit
			if err := xml.Unmarshal([]byte(outputs["junit"][i]), &suite); err != nil || len(suite.Suite.Cases) != 2 {
				t.Errorf("JUnit has %d cases: %v", len(suite.Suite.Cases), err)
			}
			document := outputs["json"][i]
			if !json.Valid([]byte(document)) || utf8.ValidString(text) && gjson.Get(document, "tasks.0.id").Str != text+"t1" {
				t.Errorf("JSON lost the id: %s", gjson.Get(document, "tasks.0.id").Raw)
			}
			checkNoFormula(t, outputs["csv"][i])
		}
		// Only a command may be too long for the screen, since it must stay whole.
		before, _, _ := strings.Cut(outputs["text"][1], "Every figure")
		_, misses, _ := strings.Cut(outputs["text"][0], "\nMisses\n")
		fits(t, before+misses)
	})
}

func drivesTerminal(r rune) bool {
	return r != '\n' && unicode.IsControl(r) || unicode.Is(unicode.Bidi_Control, r)
}

func checkNoFormula(t *testing.T, text string) {
	rows, err := csv.NewReader(strings.NewReader(text)).ReadAll()
	if err != nil {
		t.Fatal(err)
	}
	for _, row := range rows {
		for _, cell := range row {
			cell = strings.TrimSpace(cell)
			if _, notNumber := strconv.ParseFloat(cell, 64); notNumber != nil && strings.IndexAny(cell, "=+-@＝＋－＠") == 0 {
				t.Fatalf("a formula: %q", cell)
			}
		}
	}
}
