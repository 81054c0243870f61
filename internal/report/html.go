package report

import (
	"bufio"
	"bytes"
	"crypto/sha256"
	"embed"
	"encoding/base64"
	"fmt"
	"html/template"
	"strings"
	"sync"

	"github.com/go-json-experiment/json"

	"worthit/internal/analysis"
	"worthit/internal/plain"
)

// pageLimit keeps the page, in bytes, under 10 MB with room for the notes on
// what it left out.
const pageLimit = 9_900_000

//go:embed page
var pageFiles embed.FS

var pageTemplate = sync.OnceValue(func() *template.Template {
	style, script := pageFile("page.css")+pageFile("tasks.css"), ""
	for _, name := range []string{"data.js", "grid.js", "task.js", "address.js", "start.js"} {
		script += pageFile(name)
	}
	// The page may use only its own script and style, known by their hashes, and its own images. It can send no request.
	policy := fmt.Sprintf("default-src 'none'; style-src %s; script-src %s; img-src data:; "+
		"base-uri 'none'; form-action 'none'; require-trusted-types-for 'script'", policyHash(style), policyHash(script))
	return template.Must(template.New("page").Funcs(template.FuncMap{
		"line":       pageLine,
		"name":       pageName,
		"colour":     armColour,
		"about":      about,
		"settings":   armSettings,
		"whole":      wholeRunWords,
		"coverage":   coverage,
		"links":      gateLinks,
		"count":      plain.Count,
		"frontier":   newFrontier,
		"sentences":  func(text string) []string { return strings.FieldsFunc(text, func(r rune) bool { return r == '\n' }) },
		"monthly":    monthlyCost,
		"figures":    figures,
		"matrix":     newMatrix,
		"mean":       meanWords,
		"outOf":      outOf,
		"cost":       thousandCost,
		"unit":       unit,
		"latency":    typicalLatency,
		"percent":    plain.Percent,
		"text":       plain.Text,
		"simulated":  func() string { return simulatedLabel },
		"unindented": func(label string) string { return strings.TrimPrefix(label, "- ") }, // a dash marks a part of the row above
		"style":      func() template.CSS { return template.CSS(style) },
		"script":     func() template.JS { return template.JS(script) },
		"policy":     func() template.HTMLAttr { return template.HTMLAttr(`content="` + policy + `"`) },
	}).Parse(pageFile("page.html")))
})

// pageFile undoes a checkout's CRLF, as a browser does before it checks a hash.
func pageFile(name string) string {
	text, _ := pageFiles.ReadFile("page/" + name) // it is embedded
	return strings.ReplaceAll(string(text), "\r\n", "\n")
}

func policyHash(source string) string {
	sum := sha256.Sum256([]byte(source))
	return "'sha256-" + base64.StdEncoding.EncodeToString(sum[:]) + "'"
}

// A page is what the template lays out. All but the grid needs no script.
type page struct {
	*analysis.Summary
	Findings               []Finding
	Choice, Vital, Details []section
	Passes                 section // stands in for the grid where scripts are off
	LeftOut                []string
}

// gridElement opens the template's empty element for the gridData. No text of
// the run can look like it, since the template escapes "<".
const gridElement = `<script id="data" type="application/json">`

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
	frame.Reset()
	p.LeftOut = g.leftOut()
	if err := pageTemplate().Execute(&frame, p); err != nil {
		return err
	}
	// The data is most of the page, and the template would hold several copies of it.
	before, after, _ := strings.Cut(frame.String(), gridElement)
	fmt.Fprint(w, before, gridElement)
	err = json.MarshalWrite(w, &g.data, scriptOptions)
	fmt.Fprint(w, after)
	return err
}

func newPage(r Report) *page {
	p := &page{Summary: r.Summary, Findings: Lead(r.Summary), Choice: choiceSections(r.Summary)}
	for _, sec := range sections(r) {
		switch {
		case sec.vital:
			p.Vital = append(p.Vital, sec)
		case sec.Title == tasksTitle(r.Summary):
			p.Passes = sec
		default:
			p.Details = append(p.Details, sec)
		}
	}
	if sec := promptsSection(r.Summary); len(sec.Parts) > 0 {
		p.Details = append(p.Details, sec)
	}
	return p
}

// promptsSection shows the prompts, schemas and notices, each once, with the arms that send it.
func promptsSection(s *analysis.Summary) section {
	type sent struct{ what, text string }
	var all []sent
	arms := map[sent][]string{}
	for _, a := range s.Arms {
		var messages []string
		for _, m := range a.Settings.Template {
			messages = append(messages, m.Role+": "+m.Content)
		}
		for _, one := range []sent{
			{"system prompt", a.Settings.System}, {"prompt", strings.Join(messages, "\n\n")},
			{"schema", string(a.Settings.Schema)}, {"notice", a.Notice.Text}, {"agent", a.Settings.Agent},
		} {
			if one.text != "" && arms[one] == nil {
				all = append(all, one)
			}
			arms[one] = append(arms[one], short(a))
		}
	}
	sec := section{Title: "What the arms were told"}
	for _, one := range all[:min(len(all), listed)] {
		sec.Parts = append(sec.Parts, paragraph("The "+one.what+" of "+plain.List(arms[one])+":", neutral), part{Command: withoutMiddle(one.text, leastShare)})
	}
	if len(all) > listed {
		sec.Parts = append(sec.Parts, paragraph("The ledger has the other "+plain.Int(len(all)-listed)+".", quiet))
	}
	return sec
}

// Heading is that of a column, if it has one. A phone shows it with each figure of the choice.
func (p part) Heading(column int) string {
	if column >= len(p.Rows[0]) {
		return ""
	}
	return pageName(p.Rows[0][column])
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
	return fmt.Sprintf("arm%d", 1+(arm-1)%8)
}
