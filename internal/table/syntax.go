package table

import (
	"errors"
	"io"
	"slices"
	"strings"

	"github.com/go-json-experiment/json/jsontext"
)

// failSyntax reports why text[start:end] is not valid JSON, with a hint for the usual typing mistakes.
func (f *file) failSyntax(start, end int) {
	text := strings.TrimRight(f.text[start:end], " \t\n")
	_, err := jsontext.NewDecoder(strings.NewReader(text),
		jsontext.AllowDuplicateNames(true), jsontext.AllowInvalidUTF8(true)).ReadValue()
	syntax, ok := errors.AsType[*jsontext.SyntacticError](err)
	if !ok || errors.Is(err, io.ErrUnexpectedEOF) {
		f.fail(start, "broken JSON: the row ends before it is closed\nhint: look for a missing quote or brace, or a file that was cut short")
		return
	}
	at := min(int(syntax.ByteOffset), len(text))
	cause := syntax.Err.Error()
	if cure := syntaxCure(text[:at], text[at:]); cure != "" {
		cause += "\nhint: " + cure
	}
	line := text[at:lineEnd(text, at)]
	if line == "" {
		f.fail(start+at, "broken JSON: %s", cause)
		return
	}
	f.fail(start+at, "broken JSON at %s: %s", Quote(line), cause)
}

// syntaxCure names the usual cause of a syntax error between before and after.
func syntaxCure(before, after string) string {
	next := func(prefixes ...string) bool {
		return slices.ContainsFunc(prefixes, func(prefix string) bool { return strings.HasPrefix(after, prefix) })
	}
	closes := func(text string) bool { return strings.IndexAny(strings.TrimLeft(text, " \t\n"), "}]") == 0 }
	switch {
	case next(",") && closes(after[1:]), closes(after) && strings.HasSuffix(strings.TrimRight(before, " \t\n"), ","):
		return "remove the comma after the last item"
	case next("'", "“", "”", "‘"):
		return `JSON takes straight double quotes (") only`
	case next(`\`):
		return `write a backslash as \\`
	case next("\n", "\t"):
		return `close the string, or write a line break as \n and a tab as \t`
	case next("True", "False", "None", "NaN", "Infinity"):
		return "JSON has true, false and null, but not Python's True, False, None or NaN"
	case next("//", "/*", "#"):
		return "a comment may stand between rows, after //, but not inside one"
	case next("，", "："):
		return "use the ASCII comma and colon between values"
	case strings.HasSuffix(before, `"`):
		return `write a quote inside a string as \", and put a comma between values`
	}
	return ""
}
