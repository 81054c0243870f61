// Package report renders a summary as text, Markdown, HTML, JSON, JUnit XML or
// CSV. It computes nothing, so the formats cannot disagree.
//
// The formats that people read share one wording: [lead] and [sections] make a
// document of plain strings, and each format lays it out and escapes it in its
// own way. Ids, questions and replies may hold anything, and always stay text.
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
	SwitchCure func(provider string) string // what to try when that provider ignores the thinking switch
	Colour     bool                         // text only
	Misses     bool                         // text only: list every attempt that did not pass, in place of the figures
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
	b := bufio.NewWriterSize(w, 64<<10)
	return cmp.Or(f.render(b, r), b.Flush())
}

// A section is a titled run of parts.
type section struct {
	title string
	parts []part
	vital bool // part of the decision, so never folded away
}

func (s section) empty() bool { return len(s.parts) == 0 }

// A part has one of text, command and rows.
type part struct {
	text    string
	command string     // to paste into a shell
	rows    [][]string // the first is the header, unless it is nil
	align   string     // of the columns, as for plain.Table
	tones   []tone     // of the rows, or of the text; may be short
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

func paragraph(text string, t tone) part { return part{text: text, tones: []tone{t}} }

func (p part) tone(i int) tone {
	if i < len(p.tones) {
		return p.tones[i]
	}
	return neutral
}
