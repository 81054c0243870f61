// Package secret keeps API keys out of what is stored, printed, sent to a
// provider or handed to a program.
package secret

import (
	"cmp"
	"net/http"
	"net/url"
	"os"
	"regexp"
	"slices"
	"strings"
	"unicode"
	"unicode/utf8"
)

// Mask stands in for a secret.
const Mask = "[redacted]"

// MinLength is the length from which a value is removed from ordinary text. A
// shorter one, such as a local server's dummy key, can be part of an answer.
const MinLength = 8

// A Set is the secrets to hide. The zero value hides nothing.
type Set struct {
	names []string // of the variables that hold a key, in upper case

	// Each list holds the one before it, and has its longest value first.
	keys     []string // credentials
	inText   []string // and what may be one or not: a dummy key such as "anything", a token in any header
	inErrors []string // and short ones, and the values of all other headers
}

// OfEnvironment returns the values of the variables that are among names, in
// any case, or are named like an API key.
func OfEnvironment(names []string) Set { return Set{}.WithEnvironment(names) }

// WithEnvironment returns the set with the secrets of [OfEnvironment] in it.
func (s Set) WithEnvironment(names []string) Set {
	s.names = slices.Clip(s.names)
	for _, name := range names {
		s.names = append(s.names, strings.ToUpper(name))
	}
	for _, entry := range os.Environ() {
		name, value, _ := strings.Cut(entry, "=")
		_, afterKey, _ := strings.Cut(strings.ToUpper(name), "KEY")
		if slices.Contains(s.names, strings.ToUpper(name)) || s.namesKey(name) && !aboutKey.MatchString(afterKey) {
			s = s.With(strings.TrimSpace(value))
		}
	}
	return s
}

// aboutKey ends the name of a variable that says something about a key, as API_KEY_FILE does.
var aboutKey = regexp.MustCompile(`^_(FILE|PATH|URL|HEADER|ENV|VAR|NAME|TYPE|REGION|TTL)$`)

// With returns the set with further keys in it.
func (s Set) With(keys ...string) Set {
	for _, key := range keys {
		s.addKey(key)
		if scheme, token, found := strings.Cut(key, " "); found && plainWord(scheme) { // "Bearer TOKEN"
			s.addKey(token)
		}
	}
	return s
}

// WithKeysIn returns the set with the keys that are written in these commands or addresses.
func (s Set) WithKeysIn(texts ...string) Set {
	for _, text := range texts {
		s = s.With(credentialsInCommand(text)...)
	}
	return s
}

// WithRequest returns the set with the secrets of a request in it: its key, its
// headers, and the credentials among its extra fields.
func (s Set) WithRequest(key string, header http.Header, extra Fields) Set {
	s = s.With(key).With(extra.Credentials()...)
	for name, values := range header {
		if name = http.CanonicalHeaderKey(name); name == "Content-Type" || name == "Accept" {
			continue // an error about application/json is of no use without it
		}
		for _, value := range values {
			value = strings.TrimSpace(value)
			if s = s.With(credentialsIn(name, value)...).With(randomWords(value)...); len(value) >= MinLength {
				s.inErrors = insert(s.inErrors, value)
			}
			if mayBeToken(value) && hasSerial(value) {
				s.inText = insert(s.inText, value)
			}
		}
	}
	return s
}

// RedactHeader returns a header's value without the credentials that it is or holds.
func RedactHeader(name, value string) string { return redact(value, credentialsIn(name, value)) }

func (s *Set) addKey(key string) {
	if len(key) >= MinLength && !plainWord(key) && !dummyKey.MatchString(key) {
		s.keys = insert(s.keys, key)
	}
	if len(key) >= MinLength {
		s.inText = insert(s.inText, key)
	}
	if len(key) >= 4 {
		s.inErrors = insert(s.inErrors, key)
	}
}

// dummyKey is a short number, or what the guides of local servers give for a key.
// Neither is a secret, and a task may hold one by chance.
var dummyKey = regexp.MustCompile(`^(?i:\d{1,12}|lm-studio|(sk-)?(no[-_]?key([-_](required|needed))?|not[-_](required|needed|used)|dummy([-_]key)?))$`)

// insert returns a new list that also has value, as it is and as it is escaped in a URL or in JSON.
func insert(list []string, value string) []string {
	if strings.Contains(Mask, value) {
		return list
	}
	list = slices.Concat(list, []string{value, url.QueryEscape(value), strings.ReplaceAll(value, "/", `\/`)})
	if unescaped, err := url.PathUnescape(value); err == nil && len(unescaped) >= MinLength {
		list = append(list, unescaped)
	}
	// Longest first, in case one key starts with another.
	slices.SortFunc(list, func(a, b string) int { return cmp.Or(len(b)-len(a), strings.Compare(a, b)) })
	return slices.Compact(list)
}

// plainWord reports whether a value is a word like "research", which a model
// may well write without having seen it.
func plainWord(s string) bool {
	return len(s) <= 12 && !strings.ContainsFunc(s[min(1, len(s)):], func(r rune) bool { return !unicode.IsLower(r) })
}

func (s Set) namesKey(name string) bool {
	upper := strings.ToUpper(name)
	return strings.Contains(upper, "API_KEY") || strings.Contains(upper, "APIKEY") || slices.Contains(s.names, upper)
}

// Keys returns the credentials, for [Set.With] to make another set of.
func (s Set) Keys() []string { return slices.Clone(s.keys) }

// Environ returns our environment without the variables that hold a key.
func (s Set) Environ() []string {
	env := []string{} // nil would inherit everything
	for _, entry := range os.Environ() {
		if name, value, _ := strings.Cut(entry, "="); !s.namesKey(name) && !s.HasKey(value) {
			env = append(env, entry)
		}
	}
	return env
}

// Variables names the variables whose value is a key that known lacks.
func (s Set) Variables(known Set) (names []string) {
	for _, entry := range os.Environ() {
		name, value, _ := strings.Cut(entry, "=")
		if value = strings.TrimSpace(value); slices.Contains(s.keys, value) && !slices.Contains(known.keys, value) {
			names = append(names, name)
		}
	}
	slices.Sort(names)
	return names
}

// HasKey reports whether text holds a credential.
func (s Set) HasKey(text string) bool {
	return slices.ContainsFunc(s.keys, func(key string) bool { return strings.Contains(text, key) })
}

// RedactKeys returns text as valid UTF-8, without the credentials. It is for the
// user's own text, and spares those that are short or plain words, which a task may need.
func (s Set) RedactKeys(text string) string { return redact(text, s.keys) }

// RedactOutput also removes long pieces of them. It is for what a tool shows a model.
func (s Set) RedactOutput(text string) string { return redactPieces(redact(text, s.keys), s.keys) }

// Redact also removes what may be a key. It is for what is stored of a model's or a grader's words.
func (s Set) Redact(text string) string { return redactPieces(redact(text, s.inText), s.keys) }

// RedactError spares nothing, since a server's error may quote the request.
func (s Set) RedactError(message string) string {
	return redactPieces(redact(message, s.inErrors), s.keys)
}

func redact(text string, secrets []string) string {
	if !utf8.ValidString(text) { // far quicker than ToValidUTF8 is to find that out
		text = strings.ToValidUTF8(text, "\uFFFD")
	}
	for _, secret := range secrets {
		text = strings.ReplaceAll(text, secret, Mask)
	}
	return text
}
