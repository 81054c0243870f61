package config

import (
	"bytes"
	"cmp"
	"fmt"
	"iter"
	"slices"
	"strings"

	"github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"
	"go.yaml.in/yaml/v3"
)

// A parser reads the YAML nodes of one file. It keeps the first error and goes
// on, so its results count only if err is nil at the end.
type parser struct {
	path string
	err  error
}

func (p *parser) at(node *yaml.Node) string { return fmt.Sprintf("%s:%d", p.path, node.Line) }

func (p *parser) fail(node *yaml.Node, format string, args ...any) {
	p.err = cmp.Or(p.err, Setting{at: p.at(node)}.Errorf(format, args...))
}

// mapping yields keys of our own, in which _ and - are the same.
func (p *parser) mapping(node *yaml.Node, what string) iter.Seq2[string, *yaml.Node] {
	return func(yield func(string, *yaml.Node) bool) {
		if node.Kind != yaml.MappingNode {
			p.fail(node, "%s must be a mapping of keys to values", what)
			return
		}
		seen := map[string]bool{}
		for _, m := range members(node) {
			if seen[hyphened(m.key)] {
				p.fail(m.value, "%s is set twice", m.key)
			}
			seen[hyphened(m.key)] = true
			if !yield(m.key, m.value) {
				return
			}
		}
	}
}

func hyphened(key string) string { return strings.ReplaceAll(key, "_", "-") }

type member struct {
	key   string
	value *yaml.Node
}

// members returns a mapping's keys as they are written. Those merged in with <<
// come last, and only where the mapping does not set them itself.
func members(node *yaml.Node) (all []member) {
	seen := map[string]bool{}
	for queue := []*yaml.Node{node}; len(queue) > 0; queue = queue[1:] {
		content := target(queue[0]).Content
		for i := 0; i+1 < len(content); i += 2 {
			key, value := target(content[i]), *target(content[i+1])
			value.Line = content[i].Line // errors point at the key, and not at an anchor or the next line
			switch {
			case key.Tag == "!!merge" && value.Kind == yaml.SequenceNode:
				queue = append(queue, value.Content...)
			case key.Tag == "!!merge":
				queue = append(queue, &value)
			case !seen[key.Value]:
				seen[key.Value] = true
				all = append(all, member{key.Value, &value})
			}
		}
	}
	return all
}

func listOf[T any](p *parser, node *yaml.Node, key string, read func(*yaml.Node) T) (items []T) {
	if node.Kind != yaml.SequenceNode {
		p.fail(node, "%s must be a list", key)
	}
	for _, item := range node.Content {
		items = append(items, read(target(item)))
	}
	return items
}

func (p *parser) scalars(node *yaml.Node, key string) []string {
	return listOf(p, node, key, func(item *yaml.Node) string { return p.scalar(item, key) })
}

// scalar is the value as written, so that 010 and 1.50 reach their flag unchanged.
func (p *parser) scalar(node *yaml.Node, key string) string {
	if node.Kind != yaml.ScalarNode {
		p.fail(node, "%s takes plain values\nhint: put quotes around text that starts with { or [, or has a colon", key)
	} else if node.Tag == "!!null" {
		p.fail(node, "%s has no value", key)
	}
	return node.Value
}

func target(node *yaml.Node) *yaml.Node { return cmp.Or(node.Alias, node) }

// json writes a value for a request. Decoding it whole would sort the keys of a
// schema, whose order a model follows, turn a date into a time, round a long
// number, and refuse the token ids of a logit_bias.
func (p *parser) json(node *yaml.Node, key string) []byte {
	var text bytes.Buffer
	// A resumed run compares this text with what was stored, so the escapes must stay as they are.
	out := jsontext.NewEncoder(&text, jsontext.EscapeForHTML(true), jsontext.EscapeForJS(true))
	p.writeJSON(out, node, key)
	return bytes.TrimSpace(text.Bytes())
}

func (p *parser) writeJSON(out *jsontext.Encoder, node *yaml.Node, key string) {
	write := func(token jsontext.Token) { p.err = cmp.Or(p.err, out.WriteToken(token)) }
	var value any
	switch {
	case node.Kind == yaml.MappingNode:
		write(jsontext.BeginObject)
		for _, m := range members(node) {
			write(jsontext.String(m.key))
			p.writeJSON(out, m.value, key)
		}
		write(jsontext.EndObject)
	case node.Kind == yaml.SequenceNode:
		write(jsontext.BeginArray)
		for _, item := range node.Content {
			p.writeJSON(out, target(item), key)
		}
		write(jsontext.EndArray)
	case node.Tag == "!!null":
		write(jsontext.Null)
	case node.Tag != "!!bool" && node.Tag != "!!int" && node.Tag != "!!float":
		write(jsontext.String(node.Value))
	case out.WriteValue(jsontext.Value(node.Value)) == nil: // a JSON literal as it stands
	case node.Decode(&value) == nil && json.MarshalEncode(out, value) == nil: // such as True, .5 or 0x10
	default:
		p.fail(node, "%s holds %s, which JSON cannot\nhint: put quotes around it if it is text", key, node.Value)
	}
}

// cures are for the YAML library's errors that do not name their usual cause.
var cures = [][2]string{
	{"cannot start any token", "indent with spaces and not tabs, remove any ``` fence, and put quotes around text that starts with @, ` or %"},
	{"mapping values are not allowed", "put quotes around text that holds a colon, and a plain space after each key's colon"},
	{"unknown escape", "inside double quotes a backslash escapes; use single quotes for a pattern or a Windows path"},
	{"control characters", "save the file as UTF-8"},
}

// syntax puts the YAML library's "line N: cause" in our form.
func (p *parser) syntax(err error) error {
	text := strings.TrimPrefix(err.Error(), "yaml: ")
	text, _, _ = strings.Cut(strings.TrimSpace(strings.TrimPrefix(text, "unmarshal errors:")), "\n")
	if i := slices.IndexFunc(cures, func(c [2]string) bool { return strings.Contains(text, c[0]) }); i >= 0 {
		text += "\nhint: " + cures[i][1]
	}
	if rest, ok := strings.CutPrefix(text, "line "); ok {
		return fmt.Errorf("%s:%s", p.path, rest)
	}
	return fmt.Errorf("%s: %s", p.path, text)
}
