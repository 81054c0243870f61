package extract

import (
	"strings"

	"worthit/grading/internal/lex"
)

// thinkTags are the opening and closing marks of hidden reasoning.
var thinkTags = [...][2]string{
	{"<think>", "</think>"},
	{"<thinking>", "</thinking>"},
	{"<thought>", "</thought>"},
	{"<reasoning>", "</reasoning>"},
	{"<scratchpad>", "</scratchpad>"},
	{"<seed:think>", "</seed:think>"},
	{"<|begin_of_thought|>", "<|end_of_thought|>"},
	{"<|channel|>analysis<|message|>", "<|channel|>final<|message|>"},
	{"[THINK]", "[/THINK]"},
	{"◁think▷", "◁/think▷"},
}

// Visible removes hidden reasoning from a reply. A block that never closes
// hides the rest. A closing tag alone hides all before it, since some chat
// templates put the opening tag in the prompt.
func Visible(reply string) string {
	if !lex.ContainsAny(reply, "<", "THINK]", "◁") {
		return reply
	}
	var kept strings.Builder
	from, open := 0, -1
	for i := range len(reply) {
		if i < from || reply[i] != '<' && reply[i] != '[' && !strings.HasPrefix(reply[i:], "◁") {
			continue
		}
		for n, tag := range thinkTags {
			switch next := lex.ByteAt(reply, i+1) | 0x20; {
			case next != tag[0][1]|0x20 && next != tag[1][1]|0x20:
			case open < 0 && lex.HasPrefixFold(reply[i:], tag[0]):
				kept.WriteString(reply[from:i])
				open = n
			case (open < 0 || open == n) && lex.HasPrefixFold(reply[i:], tag[1]):
				if open < 0 {
					kept.Reset()
				}
				from, open = i+len(tag[1]), -1
			}
		}
	}
	switch {
	case open >= 0:
		return kept.String()
	case kept.Len() == 0:
		return reply[from:]
	}
	return kept.String() + "\n" + reply[from:]
}
