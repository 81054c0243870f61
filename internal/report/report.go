// Package report renders a summary as text, Markdown, HTML, JSON, JUnit XML or
// CSV. It words and lays out figures and computes none, so the formats cannot disagree.
//
// The formats that people read share one wording: [Lead], [choiceSections] and
// [sections] make a document of plain strings, and each format lays it out and
// escapes it in its own way. Ids, questions and replies may hold anything, and always stay text.
package report

import (
	"bufio"
	"cmp"
	"io"

	"worthit/internal/analysis"
	"worthit/runner"
	"worthit/tasks"
)

// A Source reads the text that a summary refers to.
type Source interface {
	Task(analysis.Ref) (tasks.Task, error)
	Attempt(analysis.Ref) (*runner.Attempt, error)
}

// A Report is a summary to be rendered.
type Report struct {
	Summary    *analysis.Summary
	Source     Source
	SwitchCure func(provider, model string) string // what to try when that provider ignores the thinking switch
	Prices     string                              // the file of rates that the user gave, if any
	Scorer     string                              // likewise, the grade to go by in results from elsewhere
	Colour     bool                                // text only
	Details    bool                                // the long report, where a format has a short one
	Misses     bool                                // text only: list every attempt that was not correct, in place of the figures

	GradingFlags []string // the names of those that had the replies graded again
}

// A visitor takes an attempt and its task, as the ledger has them, with its figures and its arm's name.
type visitor func(task tasks.Task, a *runner.Attempt, row *analysis.Row, arm string) error

// eachAttempt reads the attempts at these tasks that match, task by task, until the first error.
func (r Report) eachAttempt(entries []*analysis.Task, match func(*analysis.Row) bool, visit visitor) error {
	arms := r.Summary.Arms
	for _, entry := range entries {
		if analysis.Count(entry.Rows, match) == 0 {
			continue
		}
		task, err := r.Source.Task(entry.Ref)
		for i := 0; i < len(entry.Rows) && err == nil; i++ {
			if row := &entry.Rows[i]; match(row) {
				var a *runner.Attempt
				if a, err = r.Source.Attempt(row.Ref); err == nil {
					err = visit(task, a, row, arms[i%len(arms)].Name)
				}
			}
		}
		if err != nil {
			return err
		}
	}
	return nil
}

// A Format is one way to render a report.
type Format struct {
	Name, Extension string
	render          func(*bufio.Writer, Report) error
}

// Formats lists every format. The first is the default.
var Formats = []Format{
	{"text", ".txt", writeText},
	{"json", ".json", writeJSONReport},
	{"markdown", ".md", writeMarkdown},
	{"html", ".html", writeHTML},
	{"junit", ".xml", writeJUnit},
	{"csv", ".csv", writeCSV},
}

// Write renders r to w.
func (f Format) Write(w io.Writer, r Report) error {
	r.Misses = r.Misses && f.Name == "text"
	b := bufio.NewWriterSize(w, 64<<10)
	return cmp.Or(f.render(b, r), b.Flush())
}

// A section is a title and its parts. The page's template reads the exported fields.
type section struct {
	Title string
	Parts []part
	vital bool // part of the decision, so never folded away

	spare   bool // the short text report leaves it to --details, if that makes it fit a screen
	hanging bool // its paragraphs are a list, which a terminal indents after the first line
}

// A part has one of Text, Command and Rows.
type part struct {
	Text    string
	Command string     // to paste into a shell
	Rows    [][]string // the first is the header, unless it is nil
	align   string     // of the columns, as for plain.Table
	tones   []tone     // of the rows, or of the text; may be short

	lesser     []string // the headers of columns that the short text report leaves out, in turn, until a row fits
	tallHeader bool     // a terminal breaks the header's cells at their newlines
}

// A tone only ever adds colour to what the words already say.
type tone int

const (
	neutral tone = iota
	good
	bad
	caution
	quiet
)

// String is the tone's class on the page.
func (t tone) String() string { return [...]string{"neutral", "good", "bad", "caution", "quiet"}[t] }

func paragraph(text string, t tone) part { return part{Text: text, tones: []tone{t}} }

// Right reports whether a column is aligned to the right.
func (p part) Right(column int) bool { return p.align[min(column, len(p.align)-1)] == 'r' }

// Tone is that of row i, or at 0 that of the text.
func (p part) Tone(i int) tone {
	if i < len(p.tones) {
		return p.tones[i]
	}
	return neutral
}
