package wire

import (
	stdjson "encoding/json"

	"github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"
	"github.com/tidwall/gjson"
)

// What a server wrote goes back as it came.
var options = json.JoinOptions(jsontext.AllowInvalidUTF8(true), jsontext.AllowDuplicateNames(true),
	jsontext.PreserveRawStrings(true), json.Deterministic(true))

// Marshal encodes a request with encoding/json, which go-openai's types are
// written for and call themselves.
func Marshal[T any](request T) ([]byte, error) { return stdjson.Marshal(request) }

// JSON encodes strings, and JSON that is known to be valid, which cannot fail.
func JSON[T string | Object | []Object | []jsontext.Value](value T) jsontext.Value {
	text, _ := json.Marshal(value, options)
	return text
}

// Valid guards gjson, which reads a torn body without complaint.
func Valid(b []byte) bool { return jsontext.Value(b).IsValid(options) }

// An Object is a JSON object whose values stay as they were written.
type Object map[string]jsontext.Value

// ObjectOf splits v into its members. Anything but an object has none.
func ObjectOf(v gjson.Result) Object {
	o := Object{}
	EachMember(v, func(name string, value gjson.Result) { o[name] = jsontext.Value(value.Raw) })
	return o
}

// EachMember visits the members of an object in one pass.
func EachMember(v gjson.Result, visit func(name string, value gjson.Result)) {
	if v.IsObject() {
		v.ForEach(func(name, value gjson.Result) bool {
			visit(name.Str, value)
			return true
		})
	}
}

// EachElement visits the elements of an array in one pass.
func EachElement(v gjson.Result, visit func(gjson.Result)) {
	if v.IsArray() {
		v.ForEach(func(_, value gjson.Result) bool {
			visit(value)
			return true
		})
	}
}
