package meter

import (
	"errors"
	"strings"
	"unicode"

	"worthit/internal/model"
	"worthit/internal/plain"
	"worthit/internal/secret"
)

// Redact makes the result of a try fit to store and print: valid UTF-8 with no
// secret, and an error on one short line.
func Redact(secrets secret.Set, reply *model.Reply, err error) {
	redact := secrets.Redact
	reply.Model = strings.Clone(plain.Cut(redact(reply.Model), 256)) // callers keep it longer than the body
	reply.Text, reply.Reasoning = redact(reply.Text), redact(reply.Reasoning)
	for i := range reply.ToolCalls {
		call := &reply.ToolCalls[i]
		call.Name, call.Arguments = redact(call.Name), redact(call.Arguments)
	}
	// Shortening comes second, since it could cut a key in two.
	if fault, ok := errors.AsType[*model.Error](err); ok {
		fault.Message, fault.Hint = oneLine(secrets.RedactError(fault.Message)), oneLine(redact(fault.Hint))
	}
}

// oneLine makes a server's words short, and safe to show on a terminal.
func oneLine(s string) string {
	words := strings.FieldsFunc(plain.Cut(s, 8<<10), func(r rune) bool { return !unicode.IsGraphic(r) || unicode.IsSpace(r) })
	return plain.Cut(strings.Join(words, " "), 600)
}
