package model

import (
	"encoding/json"
	"net/http"
	"strconv"
	"strings"
)

// A Setup is what stays the same across the requests of one caller, such as an arm.
type Setup struct {
	Name, Model string

	Provider string // "" is the plain OpenAI dialect
	BaseURL  string // "" is the provider's own
	API      string // "" is the provider's usual one
	Stream   bool
	APIKey   string
	Header   http.Header
	Accepted bool // the server took this setup in an earlier run
	Beside   bool // it is of a model that an agent asks beside its arm's own

	Effort string // "" sends no thinking field at all
	Fields []Field
	Tools  []Tool

	// Schema asks for a reply that is JSON of this schema, and may be nil. It
	// may be wrapped as OpenAI's {"name", "description", "schema", "strict"}.
	Schema json.RawMessage

	// Extra is merged into each request, object by object; null removes a
	// default field. It may not contradict another setting. A token cap in it
	// names the field to use, and the lower of it and a request's cap is sent.
	Extra map[string]json.RawMessage
}

// Replies is how many replies each request asks for and pays for. Only the first is read.
func (s *Setup) Replies() int {
	most := 1.0
	for _, name := range []string{"n", "best_of"} {
		if s.Extra[name] == nil {
			continue
		}
		// Some servers take a number in quotes. They refuse anything else.
		if n, _ := strconv.ParseFloat(strings.Trim(string(s.Extra[name]), `" `), 64); n > most {
			most = n
		}
	}
	return int(min(most, 1<<10))
}

// ServiceTier is the tier that each request asks for, or "".
func (s *Setup) ServiceTier() string {
	tier, _ := strconv.Unquote(strings.TrimSpace(string(s.Extra["service_tier"]))) // the server refuses what is no string
	return strings.ToLower(tier)
}

// A Field is a setting that every API takes under one name. Its value is sent
// as JSON, unless it is the zero value; a pointer can send a 0.
type Field struct {
	Name  string
	Value any
}

// A Tool is a function that the model may call.
type Tool struct {
	Name, Description string
	Parameters        json.RawMessage // a JSON schema
}
