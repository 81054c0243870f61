package model

import (
	"encoding/json"
	"net/http"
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

	Effort  string // "" sends no thinking field at all
	Numbers []Number
	Tools   []Tool

	// Extra is merged into each request, object by object; null removes a
	// default field. It may not contradict another setting. A token cap in it
	// names the field to use, and the lower of it and a request's cap is sent.
	Extra map[string]json.RawMessage
}

// A Number is a setting that every API takes in a field of one name.
type Number struct {
	Field string
	Value *float64 // from 0 up; nil sends none
}

// A Tool is a function that the model may call.
type Tool struct {
	Name, Description string
	Parameters        json.RawMessage // a JSON schema
}
