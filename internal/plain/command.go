package plain

import (
	"fmt"
	"strings"
	"unicode"
)

// Command quotes args so that a POSIX shell reads them back unchanged.
func Command(args ...string) string {
	special := func(r rune) bool {
		return !unicode.IsLetter(r) && !unicode.IsDigit(r) && !strings.ContainsRune("-_./:=,@%+", r)
	}
	quoted := make([]string, len(args))
	for i, arg := range args {
		quoted[i] = arg
		if arg == "" || strings.ContainsFunc(arg, special) {
			quoted[i] = quote(arg)
		}
	}
	return strings.Join(quoted, " ")
}

// quote has printf make the characters that cannot be shown, so that a command
// is the same after Text.
func quote(arg string) string {
	var b strings.Builder
	for _, r := range arg {
		switch {
		case r == '\'':
			b.WriteString(`'\''`)
		case unsafe(r):
			b.WriteString(`'"$(printf '`)
			for _, octet := range []byte(string(r)) {
				fmt.Fprintf(&b, `\%03o`, octet)
			}
			b.WriteString(`')"'`)
		default:
			b.WriteRune(r)
		}
	}
	return "'" + b.String() + "'"
}

// WrapCommand breaks a Command between flags, with backslashes, so that it fits
// Columns wherever its arguments allow and can still be pasted.
func WrapCommand(command, indent string) string {
	command = Text(command)
	var groups []string
	quoted, start := false, 0
	for i := 0; i < len(command); i++ {
		switch c := command[i]; {
		case c == '\'':
			quoted = !quoted
		case c == '\\' && !quoted:
			i++
		case c == ' ' && !quoted:
			// A flag stays with its value, unless the two are too long for a line.
			rest, _, _ := strings.Cut(command[i+1:], " ")
			if strings.HasPrefix(rest, "--") || Width(command[start:i]+rest) > Columns-len(indent)-5 {
				groups, start = append(groups, command[start:i]), i+1
			}
		}
	}
	return fill(append(groups, command[start:]), Columns-len(` \`), indent, " \\\n", indent+"  ")
}
