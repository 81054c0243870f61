package meter

import (
	"context"
	"errors"
	"strings"
	"unicode"

	"worthit/internal/model"
	"worthit/internal/plain"
	"worthit/internal/secret"
)

// Redacted returns m with replies and errors that are fit to store and print:
// valid UTF-8 with no secret, and an error on one short line.
func Redacted(m model.Model, secrets secret.Set) model.Model { return redacted{m, secrets} }

type redacted struct {
	model.Model
	secrets secret.Set
}

func (m redacted) Complete(ctx context.Context, r model.Request) (model.Reply, error) {
	reply, err := m.Model.Complete(ctx, r)
	redact := m.secrets.Redact
	reply.Model = strings.Clone(plain.Cut(redact(reply.Model), 256)) // callers keep it longer than the body
	reply.Text, reply.Reasoning = redact(reply.Text), redact(reply.Reasoning)
	for i := range reply.ToolCalls {
		call := &reply.ToolCalls[i]
		call.Name, call.Arguments = redact(call.Name), redact(call.Arguments)
	}
	// Shortening comes second, since it could cut a key in two.
	if fault, ok := errors.AsType[*model.Error](err); ok {
		fault.Message, fault.Hint = oneLine(m.secrets.RedactError(fault.Message)), oneLine(redact(fault.Hint))
	}
	return reply, err
}

// oneLine makes a server's words short, and safe to show on a terminal.
func oneLine(s string) string {
	words := strings.FieldsFunc(plain.Cut(s, 8<<10), func(r rune) bool { return !unicode.IsGraphic(r) || unicode.IsSpace(r) })
	return plain.Cut(strings.Join(words, " "), 600)
}
