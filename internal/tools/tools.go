// Package tools holds what a model may call during an attempt: a read-only
// workspace with a calculator, and the user's own commands.
//
// Every result is bounded, and says where it was clipped. An error goes to the
// model, so it says how to call the tool instead.
package tools

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"strings"

	"github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"

	"worthit/internal/plain"
	"worthit/runner"
)

const (
	maxResult  = 16 << 10 // bytes of content in one result, unless a command sets its own
	maxExcerpt = 300      // bytes of one quoted line
)

// errUsage marks a call that lacks a required argument.
var errUsage = errors.New("a required argument is missing")

// lenient accepts what models write: a name in another case or given twice, and broken characters.
var lenient = json.JoinOptions(json.MatchCaseInsensitiveNames(true), jsontext.AllowDuplicateNames(true), jsontext.AllowInvalidUTF8(true))

// builtin makes a tool whose arguments decode into A. The example of a good
// call is shown to a model that makes a bad one.
func builtin[A any](name, description, schema, example string, call func(context.Context, A) (string, error)) runner.Tool {
	return runner.Tool{
		Name: name, Description: description, Parameters: []byte(schema),
		Call: func(ctx context.Context, arguments string) (string, error) {
			var args A
			if err := decode(arguments, &args); err != nil {
				return "", fmt.Errorf("%w; call %s like this: %s", err, name, example)
			}
			result, err := call(ctx, args)
			if errors.Is(err, errUsage) {
				err = fmt.Errorf("%w; call %s like this: %s", err, name, example)
			}
			return strings.ToValidUTF8(result, "\uFFFD"), err
		},
	}
}

// decode reads a call's arguments. Some servers send "" for none.
func decode[A any](arguments string, into *A) error {
	arguments = cmp.Or(strings.TrimSpace(arguments), "{}")
	if arguments[0] != '{' || !jsontext.Value(arguments).IsValid(lenient) {
		return errors.New("the arguments are not one JSON object")
	}
	err := json.Unmarshal([]byte(arguments), into, lenient)
	if wrong, ok := errors.AsType[*json.SemanticError](err); ok {
		return fmt.Errorf("argument %q has the wrong type", strings.ToLower(wrong.JSONPointer.LastToken()))
	}
	return err
}

// excerpt returns at most maxExcerpt bytes of a line, from a little before
// the byte at index around, and marks each end that it clipped.
func excerpt(line string, around int) string {
	if len(line) <= maxExcerpt {
		return line
	}
	start := plain.RuneStart(line, min(max(0, around-maxExcerpt/3), len(line)-maxExcerpt))
	end := plain.RuneStart(line, start+maxExcerpt)
	text := line[start:end]
	if start > 0 {
		text = "[clipped] " + text
	}
	if end < len(line) {
		text += " [clipped]"
	}
	return text
}

// count returns "1 line" or "2 lines".
func count(n int, noun string) string {
	if n == 1 {
		return "1 " + noun
	}
	return fmt.Sprintf("%d %ss", n, noun)
}
