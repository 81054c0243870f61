package provider

import (
	"strings"
	"time"
)

const thinkOpen, thinkClose = "<think>", "</think>"

func blank(s string) bool { return strings.TrimSpace(s) == "" }

// hasThinkBlock reports whether text starts with reasoning that the server did
// not split off. The opening tag is missing when the chat template wrote it,
// and the closing tag when the reply was cut.
func hasThinkBlock(text string) bool {
	text, opened := strings.CutPrefix(strings.TrimSpace(text), thinkOpen)
	inside, _, closed := strings.Cut(text, thinkClose)
	if !opened && strings.Contains(inside, thinkOpen) {
		return false // a reply that only talks about the tags
	}
	return (opened || closed) && !blank(inside)
}

// firstToken times the first piece of a stream that is not reasoning.
type firstToken struct {
	started time.Time
	elapsed time.Duration

	pending  string // the end of the text so far, which may be the start of a tag
	thinking bool
	closed   bool
}

func (f *firstToken) mark() {
	if f.elapsed == 0 {
		f.elapsed = max(time.Since(f.started), 1)
	}
}

func (f *firstToken) text(piece string) {
	if f.closed && f.elapsed > 0 {
		return
	}
	text := f.pending + piece
	if _, after, found := strings.Cut(text, thinkClose); found && !f.closed {
		text, f.elapsed, f.thinking, f.closed = after, 0, false, true
	}
	if f.elapsed == 0 && !f.thinking {
		text = strings.TrimLeft(text, " \t\r\n")
		switch {
		case !f.closed && strings.HasPrefix(text, thinkOpen):
			f.thinking = true
		case !strings.HasPrefix(thinkOpen, text):
			f.mark()
		}
	}
	f.pending = text[max(0, len(text)-len(thinkClose)):]
}
