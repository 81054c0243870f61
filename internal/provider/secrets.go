package provider

import (
	"net/http"
	"net/url"
	"slices"
	"strings"
	"unicode"
)

// minSecret is the length from which a value is removed from replies. A
// shorter one, such as a local server's dummy key, can be part of an answer.
const minSecret = 8

// secrets are the strings to keep out of everything printed or stored, longest first.
type secrets struct {
	all     []string // for errors
	inReply []string // without those whose removal could change a grade
}

func newSecrets(key string, header http.Header) secrets {
	var s secrets
	add := func(value string, credential bool) {
		if len(value) < minSecret && (!credential || len(value) < 4) {
			return
		}
		forms := []string{value, url.QueryEscape(value), strings.ReplaceAll(value, "/", `\/`)}
		s.all = append(s.all, forms...)
		if len(value) >= minSecret && (credential || !plainWord(value)) {
			s.inReply = append(s.inReply, forms...)
		}
	}
	add(key, true)
	for name, values := range header {
		if name = http.CanonicalHeaderKey(name); name == "Content-Type" || name == "Accept" {
			continue // application/json is no secret, and may be an answer
		}
		credential := containsAny(strings.ToLower(name), "auth", "key", "token", "secret", "cookie", "pass")
		for _, value := range values {
			value = strings.TrimSpace(value)
			add(value, credential)
			if _, token, found := strings.Cut(value, " "); found && credential { // "Bearer TOKEN"
				add(token, true)
			}
		}
	}
	for _, list := range []*[]string{&s.all, &s.inReply} {
		slices.Sort(*list)
		*list = slices.Compact(*list)
		slices.SortStableFunc(*list, func(a, b string) int { return len(b) - len(a) })
	}
	return s
}

// plainWord reports whether a header value is a word like "research", which a
// model may well write without having seen it.
func plainWord(s string) bool {
	return len(s) <= 12 && !strings.ContainsFunc(s[1:], func(r rune) bool { return !unicode.IsLower(r) })
}

// fromReply makes a string of a reply fit to store.
func (s secrets) fromReply(text string) string {
	return redact(strings.ToValidUTF8(text, "\uFFFD"), s.inReply)
}

func redact(text string, secrets []string) string {
	for _, secret := range secrets {
		text = strings.ReplaceAll(text, secret, "[redacted]")
	}
	return text
}
