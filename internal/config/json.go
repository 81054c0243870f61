package config

import (
	"bytes"
	"cmp"

	"github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"
	"go.yaml.in/yaml/v3"
)

// json writes a value for a request. Decoding it whole would sort the keys of a
// schema, whose order a model follows, turn a date into a time, round a long
// number, and refuse the token ids of a logit_bias.
func (p parser) json(node *yaml.Node, key string) ([]byte, error) {
	var text bytes.Buffer
	// A resumed run compares this text with what was stored, so the escapes must stay as they are.
	out := jsontext.NewEncoder(&text, jsontext.EscapeForHTML(true), jsontext.EscapeForJS(true))
	err := p.writeJSON(out, node, key)
	return bytes.TrimSpace(text.Bytes()), err
}

func (p parser) writeJSON(out *jsontext.Encoder, node *yaml.Node, key string) error {
	write := func(item *yaml.Node) error { return p.writeJSON(out, item, key) }
	member := func(name string, item *yaml.Node) error {
		return cmp.Or(out.WriteToken(jsontext.String(name)), write(item))
	}
	var value any
	switch {
	case node.Kind == yaml.MappingNode:
		return cmp.Or(out.WriteToken(jsontext.BeginObject), p.members(node, member), out.WriteToken(jsontext.EndObject))
	case node.Kind == yaml.SequenceNode:
		return cmp.Or(out.WriteToken(jsontext.BeginArray), p.list(node, key, write), out.WriteToken(jsontext.EndArray))
	case node.Tag == "!!null":
		return out.WriteToken(jsontext.Null)
	case node.Tag != "!!bool" && node.Tag != "!!int" && node.Tag != "!!float":
		return out.WriteToken(jsontext.String(node.Value))
	case out.WriteValue(jsontext.Value(node.Value)) == nil:
		return nil
	case node.Decode(&value) == nil && json.MarshalEncode(out, value) == nil: // such as True, .5 or 0x10
		return nil
	}
	return p.errorf(node, "%s holds %s, which JSON cannot\nhint: put quotes around it if it is text", key, node.Value)
}
