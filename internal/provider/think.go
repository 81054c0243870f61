package provider

import (
	"strings"
	"time"
)

const thinkOpen, thinkClose = "<think>", "</think>"

func blank(s string) bool { return strings.TrimSpace(s) == "" }

// thinkTags are the marks that models are trained to put around reasoning.
// Tags that a prompt may ask for, such as <thinking>, say nothing of the switch.
var thinkTags = [][2]string{
	{thinkOpen, thinkClose},
	{"[THINK]", "[/THINK]"},
	{"<seed:think>", "</seed:think>"},
	{"<|channel|>analysis<|message|>", "<|end|>"},
}

// hasThinkBlock reports whether text starts with reasoning that the server did
// not split off. The closing tag is missing when the reply was cut, and <think>
// when the chat template wrote it.
func hasThinkBlock(text string) bool {
	text = strings.TrimSpace(text)
	for _, tags := range thinkTags {
		if rest, opened := strings.CutPrefix(text, tags[0]); opened {
			inside, _, _ := strings.Cut(rest, tags[1])
			return !blank(inside)
		}
	}
	inside, _, closed := strings.Cut(text, thinkClose)
	return closed && !blank(inside) && !strings.Contains(inside, thinkOpen) // or the reply only talks about the tags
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
