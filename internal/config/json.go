package config

import (
	"bytes"
	"encoding/json"

	"go.yaml.in/yaml/v3"
)

// json writes a value for a request. Decoding it whole would sort the keys of a
// schema, whose order a model follows, turn a date into a time, round a long
// number, and refuse the token ids of a logit_bias.
func (p parser) json(node *yaml.Node, key string) ([]byte, error) {
	var parts [][]byte
	add := func(prefix []byte, item *yaml.Node) error {
		text, err := p.json(item, key)
		parts = append(parts, append(prefix, text...))
		return err
	}
	enclose := func(open, end byte) []byte {
		return append(append([]byte{open}, bytes.Join(parts, []byte(","))...), end)
	}
	switch {
	case node.Kind == yaml.MappingNode:
		err := p.members(node, func(name string, item *yaml.Node) error { return add(append(quote(name), ':'), item) })
		return enclose('{', '}'), err
	case node.Kind == yaml.SequenceNode:
		err := p.list(node, key, func(item *yaml.Node) error { return add(nil, item) })
		return enclose('[', ']'), err
	case node.Tag == "!!null":
		return []byte("null"), nil
	case node.Tag != "!!bool" && node.Tag != "!!int" && node.Tag != "!!float":
		return quote(node.Value), nil
	case json.Valid([]byte(node.Value)):
		return []byte(node.Value), nil
	}
	var value any // such as True, .5 or 0x10
	if node.Decode(&value) == nil {
		if text, err := json.Marshal(value); err == nil {
			return text, nil
		}
	}
	return nil, p.errorf(node, "%s holds %s, which JSON cannot\nhint: put quotes around it if it is text", key, node.Value)
}

func quote(text string) []byte {
	quoted, _ := json.Marshal(text) // a string always has a JSON form
	return quoted
}
