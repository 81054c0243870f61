// Package secret keeps API keys out of what is printed, stored or handed to a program.
package secret

import (
	"net/http"
	"net/url"
	"os"
	"slices"
	"strings"
	"unicode"
)

// MinLength is the length from which a value is removed from ordinary text. A
// shorter one, such as a local server's dummy key, can be part of an answer.
const MinLength = 8

// A Set is the secrets to hide. The zero value hides nothing.
type Set struct {
	names    []string // of the variables that hold a key, in upper case
	inErrors []string // every value, longest first
	inText   []string // without those whose removal could change a grade
}

// OfRequest returns the secrets in the key and the headers of a request.
func OfRequest(key string, header http.Header) Set {
	var s Set
	s.add(key, true)
	for name, values := range header {
		if name = http.CanonicalHeaderKey(name); name == "Content-Type" || name == "Accept" {
			continue // application/json is no secret, and may be an answer
		}
		credential := slices.ContainsFunc([]string{"auth", "key", "token", "secret", "cookie", "pass"},
			func(word string) bool { return strings.Contains(strings.ToLower(name), word) })
		for _, value := range values {
			value = strings.TrimSpace(value)
			s.add(value, credential)
			if _, token, found := strings.Cut(value, " "); found && credential { // "Bearer TOKEN"
				s.add(token, true)
			}
		}
	}
	return s
}

// OfEnvironment returns the values of the variables that are among names, in
// any case, or are named like an API key.
func OfEnvironment(names []string) Set {
	var s Set
	for _, name := range names {
		s.names = append(s.names, strings.ToUpper(name))
	}
	for _, entry := range os.Environ() {
		if name, value, _ := strings.Cut(entry, "="); s.namesKey(name) {
			s.add(strings.TrimSpace(value), true)
		}
	}
	return s
}

// With returns the set with further keys in it.
func (s Set) With(keys ...string) Set {
	for _, key := range keys {
		s.add(key, true)
	}
	return s
}

func (s *Set) add(value string, credential bool) {
	insert := func(list []string) []string {
		list = append(slices.Clip(list), value, url.QueryEscape(value), strings.ReplaceAll(value, "/", `\/`))
		// Longest first, in case one key starts with another.
		slices.SortStableFunc(list, func(a, b string) int { return len(b) - len(a) })
		return slices.Compact(list)
	}
	if len(value) >= MinLength || credential && len(value) >= 4 {
		s.inErrors = insert(s.inErrors)
	}
	if len(value) >= MinLength && (credential || !plainWord(value)) {
		s.inText = insert(s.inText)
	}
}

// plainWord reports whether a header value is a word like "research", which a
// model may well write without having seen it.
func plainWord(s string) bool {
	return len(s) <= 12 && !strings.ContainsFunc(s[1:], func(r rune) bool { return !unicode.IsLower(r) })
}

func (s Set) namesKey(name string) bool {
	upper := strings.ToUpper(name)
	return strings.Contains(upper, "API_KEY") || strings.Contains(upper, "APIKEY") || slices.Contains(s.names, upper)
}

// Environ returns our environment without the variables that hold a secret.
func (s Set) Environ() []string {
	env := []string{} // nil would inherit everything
	for _, entry := range os.Environ() {
		if name, value, _ := strings.Cut(entry, "="); !s.namesKey(name) && s.Redact(value) == value {
			env = append(env, entry)
		}
	}
	return env
}

// Redact returns text as valid UTF-8, without the secrets. It spares what text
// may hold by chance: short values, and a plain word in a header that is no credential.
func (s Set) Redact(text string) string { return redact(text, s.inText) }

// RedactError spares nothing, since a server's error is never graded.
func (s Set) RedactError(message string) string { return redact(message, s.inErrors) }

func redact(text string, secrets []string) string {
	text = strings.ToValidUTF8(text, "\uFFFD")
	for _, secret := range secrets {
		text = strings.ReplaceAll(text, secret, "[redacted]")
	}
	return text
}
