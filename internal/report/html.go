package report

import (
	"bufio"
	"bytes"
	"crypto/sha256"
	_ "embed" // the page's template, style and script
	"encoding/base64"
	"fmt"
	"html/template"
	"strings"
	"sync"

	"worthit/internal/analysis"
	"worthit/internal/plain"
)

// pageLimit keeps the page, in bytes, under 10 MB with room for the notes on
// what it left out.
const pageLimit = 9_900_000

var (
	//go:embed page/page.html
	pageMarkup string
	//go:embed page/page.css
	pageStyle string
	//go:embed page/page.js
	pageScript string
)

var pageTemplate = sync.OnceValue(func() *template.Template {
	style, script := unixLines(pageStyle), unixLines(pageScript)
	policy := fmt.Sprintf("default-src 'none'; style-src %s; script-src %s; img-src data:; "+
		"base-uri 'none'; form-action 'none'; require-trusted-types-for 'script'", policyHash(style), policyHash(script))
	return template.Must(template.New("page").Funcs(template.FuncMap{
		"line":       pageLine,
		"text":       plain.Text,
		"unindented": func(label string) string { return strings.TrimPrefix(label, "- ") }, // a dash marks a part of the row above
		"style":      func() template.CSS { return template.CSS(style) },
		"script":     func() template.JS { return template.JS(script) },
		"policy":     func() template.HTMLAttr { return template.HTMLAttr(`content="` + policy + `"`) },
	}).Parse(unixLines(pageMarkup)))
})

// unixLines undoes a checkout's CRLF, as a browser does before it checks a hash.
func unixLines(s string) string { return strings.ReplaceAll(s, "\r\n", "\n") }

func policyHash(source string) string {
	sum := sha256.Sum256([]byte(source))
	return "'sha256-" + base64.StdEncoding.EncodeToString(sum[:]) + "'"
}

// A page is what the template lays out. All but the grid needs no script.
type page struct {
	Title, Started, About string
	Simulated             string   // the label, if it applies
	Cautions              []string // a few words each
	Findings              []Finding
	Vital, Details        []section
	Cards                 []armCard
	Figures               []figure

	Passes  section // stands in for the grid where scripts are off
	LeftOut []string
	Grid    template.JS // a gridData
}

// An armCard is the three figures that a decision weighs.
type armCard struct {
	Name, Colour, Accuracy, Correct, Cost, Latency string
	Baseline                                       bool
}

func writeHTML(w *bufio.Writer, r Report) error {
	p := newPage(r)
	var frame bytes.Buffer
	if err := pageTemplate().Execute(&frame, p); err != nil {
		return err
	}
	g, err := newGrid(r, pageLimit-frame.Len())
	if err != nil {
		return err
	}
	p.Grid, p.LeftOut = template.JS(scriptJSON(g.data)), g.leftOut()
	return pageTemplate().Execute(w, p)
}

func newPage(r Report) *page {
	s := r.Summary
	p := &page{About: pageLine(about(s)), Started: s.Run.Started.UTC().Format("2 January 2006, 15:04 UTC")}
	for _, f := range Lead(s) {
		if !s.Trusted && f.Tone == good {
			f.Tone = neutral
		}
		p.Findings = append(p.Findings, f)
	}
	p.Title = pageLine(p.Findings[0].Headline)
	if s.Simulated {
		p.Simulated, p.Title = simulatedLabel, "Simulated: "+p.Title
	}
	if !s.Trusted {
		p.Cautions = append(p.Cautions, "Not to be trusted")
	}
	if !s.Complete {
		p.Cautions = append(p.Cautions, "Incomplete")
	}
	if s.Gated(analysis.Fail) {
		p.Cautions = append(p.Cautions, "A gate failed")
	} else if s.Gated(analysis.Inconclusive) {
		p.Cautions = append(p.Cautions, "A gate is inconclusive")
	}
	for _, sec := range sections(r) {
		switch {
		case sec.vital:
			p.Vital = append(p.Vital, sec)
		case sec.Title == tasksTitle:
			p.Passes = sec
		default:
			p.Details = append(p.Details, sec)
		}
	}
	if s.Run.Blocks > 0 {
		p.Cards, p.Figures = armCards(s), figures(s)
	}
	return p
}

func armCards(s *analysis.Summary) []armCard {
	cards := make([]armCard, len(s.Arms))
	for i, a := range s.Arms {
		cards[i] = armCard{
			Name: pageName(a.Name), Colour: armColour(i), Accuracy: plain.Percent(*a.Accuracy),
			Correct: outOf(a.Correct, a.Attempts), Cost: dollars(a.PassCost, a.CostAtLeast),
			Latency: plain.Maybe(medianLatency(a), plain.Millis),
		}
	}
	for _, c := range s.Comparisons {
		cards[c.BaselineIndex].Baseline = s.Baseline == nil // or else its name says so
	}
	return cards
}

// pageLine and pageName bound bytes as well as columns, since some characters
// have no width.
func pageLine(s string) string { return plain.Line(withoutMiddle(s, 4000)) }
func pageName(s string) string { return plain.Line(withoutMiddle(name(s), 200)) }

// armColour is the class that colours an arm throughout the page.
func armColour(arm int) string {
	if arm == 0 {
		return "arm0"
	}
	return fmt.Sprintf("arm%d", 1+(arm-1)%5)
}
