package wire

import (
	"regexp"
	"strings"
	"sync"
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

// A server that drops gpt-oss's special tokens without parsing them leaves the
// names of its channels in the text: "analysisWe add them.assistantfinal4".
const analysisChannel, finalChannel = "analysis", "assistantfinal"

// SplitChannels takes such a text apart, and reports whether it is one. A reply
// that was cut, or that ends in a tool call, has no final channel.
func SplitChannels(text string) (reasoning, final string, leaked bool) {
	rest, opened := strings.CutPrefix(strings.TrimSpace(text), analysisChannel)
	if strings.Contains(rest, finalChannel) { // far quicker than LastIndex, on a reply that has none
		i := strings.LastIndex(rest, finalChannel)
		// The chat template may have written the first name. Then a name that stands apart is only talked about.
		if opened || i == 0 || !strings.ContainsRune(" `'\"", rune(rest[i-1])) {
			return rest[:i], rest[i+len(finalChannel):], true
		}
	}
	// A name such as analysisResult could be an answer, so it takes a sentence.
	if opened && startsSentence().MatchString(rest) {
		return rest, "", true
	}
	return "", text, false
}

var startsSentence = sync.OnceValue(func() *regexp.Regexp {
	return regexp.MustCompile(`^(We|I|The|User|Need|Let|Let's|First|This|They|Okay),? [a-z]`)
})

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
	for _, end := range [...]string{thinkClose, finalChannel} {
		if _, after, found := strings.Cut(text, end); found && !f.closed {
			text, f.Elapsed, f.thinking, f.closed = after, 0, false, true
		}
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
	f.pending = text[max(0, len(text)-len(finalChannel)):]
}
