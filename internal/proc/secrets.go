package proc

import (
	"cmp"
	"os"
	"slices"
	"strings"
)

// minSecret is the length below which a key is taken for a placeholder, such
// as the "x" given to a local server. Hunting for it would hit ordinary text.
const minSecret = 8

// Secrets keeps API keys out of a program's environment and output.
type Secrets struct {
	names, values []string
}

// FindSecrets collects the given values, and those of the environment
// variables that are among names, in any case, or are named like an API key.
func FindSecrets(names, values []string) Secrets {
	s := Secrets{values: slices.Clone(values)}
	for _, name := range names {
		s.names = append(s.names, strings.ToUpper(name))
	}
	for _, entry := range os.Environ() {
		if name, value, _ := strings.Cut(entry, "="); s.namesKey(name) {
			s.values = append(s.values, strings.TrimSpace(value))
		}
	}
	s.values = slices.DeleteFunc(s.values, func(v string) bool { return len(v) < minSecret })
	// Longest first, in case one key starts with another.
	slices.SortFunc(s.values, func(a, b string) int { return cmp.Compare(len(b), len(a)) })
	return s
}

func (s Secrets) namesKey(name string) bool {
	upper := strings.ToUpper(name)
	return strings.Contains(upper, "API_KEY") || strings.Contains(upper, "APIKEY") || slices.Contains(s.names, upper)
}

// Environ returns our environment without the variables that hold a key.
func (s Secrets) Environ() []string {
	env := []string{} // nil would inherit everything
	for _, entry := range os.Environ() {
		if name, value, _ := strings.Cut(entry, "="); !s.namesKey(name) && s.Redact(value) == value {
			env = append(env, entry)
		}
	}
	return env
}

// Redact returns text without the keys.
func (s Secrets) Redact(text string) string {
	for _, v := range s.values {
		text = strings.ReplaceAll(text, v, "[redacted]")
	}
	return text
}
