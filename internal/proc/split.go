package proc

import (
	"errors"
	"fmt"
	"runtime"
	"strings"

	"github.com/mattn/go-shellwords"
)

// ErrEmpty is in the error of a command line with no word.
var ErrEmpty = errors.New("is empty")

// Split cuts a command line into words, with quotes as in a shell and nothing
// else of one. Its errors start with what, such as "grader command".
func Split(what, commandLine string) ([]string, error) {
	if runtime.GOOS == "windows" {
		commandLine = strings.ReplaceAll(commandLine, `\`, `\\`) // separators, not escapes
	}
	var parser shellwords.Parser
	argv, err := parser.Parse(commandLine)
	switch {
	case err != nil:
		return nil, errors.New(what + " has an open quote or a stray parenthesis\nhint: quote words as in a shell")
	case parser.Position >= 0:
		return nil, errors.New(what + " uses one of | & ; < >, but it runs with no shell\nhint: put the commands in a script, or write sh -c '...'")
	case len(argv) == 0:
		return nil, fmt.Errorf("%s %w", what, ErrEmpty)
	}
	if name, _, ok := strings.Cut(argv[0], "="); ok && !strings.ContainsAny(name, `/\`) {
		return nil, fmt.Errorf("%s sets %s, but it runs with no shell\nhint: export the variable first", what, name)
	}
	return argv, nil
}
