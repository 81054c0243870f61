package wire

import (
	"strings"
	"time"
)

const thinkOpen, thinkClose = "<think>", "</think>"

// Blank reports whether s is only white space.
func Blank(s string) bool { return strings.TrimSpace(s) == "" }

// thinkTags are the marks that models are trained to put around reasoning.
// Tags that a prompt may ask for, such as <thinking>, say nothing of the switch.
var thinkTags = [][2]string{
	{thinkOpen, thinkClose},
	{"[THINK]", "[/THINK]"},
	{"<seed:think>", "</seed:think>"},
	{"<|channel|>analysis<|message|>", "<|end|>"},
}

// HasThinkBlock reports whether text starts with reasoning that the server did
// not split off. The closing tag is missing when the reply was cut, and <think>
// when the chat template wrote it.
func HasThinkBlock(text string) bool {
	text = strings.TrimSpace(text)
	for _, tags := range thinkTags {
		if rest, opened := strings.CutPrefix(text, tags[0]); opened {
			inside, _, _ := strings.Cut(rest, tags[1])
			return !Blank(inside)
		}
	}
	inside, _, closed := strings.Cut(text, thinkClose)
	return closed && !Blank(inside) && !strings.Contains(inside, thinkOpen) // or the reply only talks about the tags
}

// FirstToken times the first piece of a stream that is not reasoning.
type FirstToken struct {
	Started time.Time
	Elapsed time.Duration // 0 until it has come

	pending  string // the end of the text so far, which may be the start of a tag
	thinking bool
	closed   bool
}

// Mark notes a piece that is visible whatever it holds, such as a tool call.
func (f *FirstToken) Mark() {
	if f.Elapsed == 0 {
		f.Elapsed = max(time.Since(f.Started), 1)
	}
}

// Text notes the next piece of the reply's text.
func (f *FirstToken) Text(piece string) {
	if f.closed && f.Elapsed > 0 {
		return
	}
	text := f.pending + piece
	if _, after, found := strings.Cut(text, thinkClose); found && !f.closed {
		text, f.Elapsed, f.thinking, f.closed = after, 0, false, true
	}
	if f.Elapsed == 0 && !f.thinking {
		text = strings.TrimLeft(text, " \t\r\n")
		switch {
		case !f.closed && strings.HasPrefix(text, thinkOpen):
			f.thinking = true
		case !strings.HasPrefix(thinkOpen, text):
			f.Mark()
		}
	}
	f.pending = text[max(0, len(text)-len(thinkClose)):]
}
