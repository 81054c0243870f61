// Package cmdline edits the flags of a stored `worthit run`, to suggest another run.
package cmdline

import (
	"regexp"
	"slices"
	"strings"

	"worthit/internal/plain"
	"worthit/internal/secret"
)

// Flags are the words after `worthit run`: --name value, --name=value and
// --switch. The methods take names with their dashes, and never change f.
type Flags []string

// A word of this shape is a flag, and any other is the value of the flag before it.
var flagWord = regexp.MustCompile(`^--[a-z][a-z0-9-]*(=|$)`)

// index is the place of the first flag with one of the names, or -1.
func (f Flags) index(names ...string) int {
	return slices.IndexFunc(f, func(word string) bool {
		name, _, _ := strings.Cut(word, "=")
		return slices.Contains(names, name)
	})
}

// Has reports whether the flag is given.
func (f Flags) Has(name string) bool { return f.index(name) >= 0 }

// Value is the word after the flag's first use, or "".
func (f Flags) Value(name string) string {
	if i := slices.Index(f, name); i >= 0 && i+1 < len(f) {
		return f[i+1]
	}
	return ""
}

// With gives the flag this one value, where it first stood or else at the end.
func (f Flags) With(name, value string) Flags {
	place := f.index(name)
	if place < 0 {
		place = len(f)
	}
	return slices.Insert(f.Without(name), place, name, value)
}

// Without drops every use of the named flags, with their values.
func (f Flags) Without(names ...string) Flags {
	f = slices.Clone(f)
	for i := f.index(names...); i >= 0; i = f.index(names...) {
		end := i + 1
		if !strings.Contains(f[i], "=") && end < len(f) && !flagWord.MatchString(f[end]) {
			end++
		}
		f = slices.Delete(f, i, end)
	}
	return f
}

// Redacted has none of the secrets, and none of the credentials in --extra.
func (f Flags) Redacted(secrets secret.Set) Flags {
	f = slices.Clone(f)
	for i, word := range f {
		if i > 0 && f[i-1] == "--extra" {
			word = string(secrets.RedactJSON("", []byte(word)))
		}
		if secrets.HasKey(word) {
			word = secrets.RedactKeys(word)
		}
		f[i] = word
	}
	return f
}

// String is the whole command, quoted for a shell.
func (f Flags) String() string { return plain.Command(append([]string{"worthit", "run"}, f...)...) }
