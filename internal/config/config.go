// Package config reads a --config file: YAML whose keys are the flags of `run`,
// plus `arms` and `tools`. It knows the file's shape and leaves the meaning of
// each key to the flag of that name.
package config

import (
	"bytes"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"strings"

	"go.yaml.in/yaml/v3"

	"worthit/internal/tools"
)

// version is the newest format of the file, and the one meant when it names none.
const version = "1"

// A File is a config file, read but not yet applied.
type File struct {
	Dir      string // paths in the file start here
	Settings []Setting
	Arms     [][]Setting
	Tools    []tools.Command
}

// A Setting is a key with its values, as they would be typed after the flag.
type Setting struct {
	Key    string // with hyphens, however it was written
	Values []string
	List   bool // it was written as a list or a mapping

	at string
}

// Errorf makes an error that points at the setting's line.
func (s Setting) Errorf(format string, args ...any) error {
	return fmt.Errorf("%s: %w", s.at, fmt.Errorf(format, args...))
}

// Load reads the file at path.
func Load(path string) (*File, error) {
	data, err := os.ReadFile(path)
	if err != nil {
		return nil, err
	}
	return parse(path, data)
}

type parser struct{ path string }

func parse(path string, data []byte) (*File, error) {
	p, f := parser{path}, &File{Dir: filepath.Dir(path)}
	decoder := yaml.NewDecoder(bytes.NewReader(data))
	var doc, second yaml.Node
	if err := decoder.Decode(&doc); errors.Is(err, io.EOF) {
		return nil, fmt.Errorf("%s: the file is empty", path)
	} else if err != nil {
		return nil, p.syntax(err)
	}
	if err := decoder.Decode(&second); err == nil && second.Content[0].Tag != "!!null" {
		return nil, p.errorf(&second, "a second document starts here, and a config has only one")
	} else if err != nil && !errors.Is(err, io.EOF) {
		return nil, p.syntax(err)
	}
	// Decoding it whole finds doubled keys, and anchors that hold themselves.
	var whole any
	if err := doc.Decode(&whole); err != nil {
		return nil, p.syntax(err)
	}
	return f, p.mapping(doc.Content[0], "the config", func(key string, value *yaml.Node) error {
		switch key {
		case "version":
			if value.Value != version {
				return p.errorf(value, "version %q is not one that this build reads (%s)\nhint: upgrade worthit", value.Value, version)
			}
			return nil
		case "arms":
			return p.list(value, key, func(item *yaml.Node) error {
				arm, err := p.arm(item)
				f.Arms = append(f.Arms, arm)
				return err
			})
		case "tools":
			return p.list(value, key, func(item *yaml.Node) error {
				tool, err := p.tool(item)
				tool.Dir = f.Dir
				f.Tools = append(f.Tools, tool)
				return err
			})
		}
		setting, err := p.setting(key, value)
		f.Settings = append(f.Settings, setting)
		return err
	})
}

func (p parser) arm(node *yaml.Node) (settings []Setting, err error) {
	err = p.mapping(node, "an arm", func(key string, value *yaml.Node) error {
		setting, err := p.setting(key, value)
		settings = append(settings, setting)
		return err
	})
	if err == nil && len(settings) == 0 {
		err = p.errorf(node, "an arm needs a name")
	}
	return settings, err
}

// setting turns a value into what its flag takes: a list into one value for
// each item, `extra` into JSON, and the mappings of `header` and `notice-text`
// into "Name: value" and "mode=text".
func (p parser) setting(key string, node *yaml.Node) (Setting, error) {
	s := Setting{Key: key, List: node.Kind != yaml.ScalarNode, at: p.at(node)}
	add := func(prefix string, item *yaml.Node) error {
		text, err := p.scalar(item, key)
		s.Values = append(s.Values, prefix+text)
		return err
	}
	var err error
	switch separator := map[string]string{"header": ": ", "notice-text": "="}[key]; {
	case node.Kind == yaml.SequenceNode:
		err = p.list(node, key, func(item *yaml.Node) error { return add("", item) })
	case node.Kind == yaml.MappingNode && key == "extra":
		var text json.RawMessage
		text, err = p.json(node, key)
		s.Values = []string{string(text)}
	case node.Kind == yaml.MappingNode && separator != "":
		for i := 0; i < len(node.Content) && err == nil; i += 2 {
			err = add(node.Content[i].Value+separator, target(node.Content[i+1]))
		}
	default:
		err = add("", node)
	}
	return s, err
}

// mapping visits each key, spelled with hyphens. Keys merged in with << come
// last, and only where the mapping does not set them itself.
func (p parser) mapping(node *yaml.Node, what string, visit func(key string, value *yaml.Node) error) error {
	if node.Kind != yaml.MappingNode {
		return p.errorf(node, "%s must be a mapping of keys to values", what)
	}
	seen := map[string]bool{}
	for queue := []*yaml.Node{node}; len(queue) > 0; queue = queue[1:] {
		for i := 0; i+1 < len(queue[0].Content); i += 2 {
			key, value := strings.ReplaceAll(queue[0].Content[i].Value, "_", "-"), target(queue[0].Content[i+1])
			switch {
			case key == "<<" && value.Kind == yaml.MappingNode:
				queue = append(queue, value)
			case seen[key] && queue[0] == node:
				return p.errorf(value, "%s is set twice", key)
			case !seen[key]:
				seen[key] = true
				placed := *value // errors point at the key, and not at an anchor or the next line
				placed.Line = queue[0].Content[i].Line
				if err := visit(key, &placed); err != nil {
					return err
				}
			}
		}
	}
	return nil
}

func (p parser) list(node *yaml.Node, key string, visit func(*yaml.Node) error) error {
	if node.Kind != yaml.SequenceNode {
		return p.errorf(node, "%s must be a list", key)
	}
	for _, item := range node.Content {
		if err := visit(target(item)); err != nil {
			return err
		}
	}
	return nil
}

// scalar is the value as written, so that 010 and 1.50 reach their flag unchanged.
func (p parser) scalar(node *yaml.Node, key string) (string, error) {
	switch {
	case node.Kind != yaml.ScalarNode:
		return "", p.errorf(node, "%s takes plain values\nhint: put quotes around text that starts with { or [, or has a colon", key)
	case node.Tag == "!!null":
		return "", p.errorf(node, "%s has no value", key)
	}
	return node.Value, nil
}

func (p parser) json(node *yaml.Node, key string) (json.RawMessage, error) {
	var value any
	err := node.Decode(&value)
	if err == nil {
		var text []byte
		if text, err = json.Marshal(value); err == nil {
			return text, nil
		}
	}
	return nil, p.errorf(node, "%s cannot be written as JSON: %w\nhint: put quotes around keys that are numbers", key, err)
}

func target(node *yaml.Node) *yaml.Node {
	if node.Kind == yaml.AliasNode {
		return node.Alias
	}
	return node
}

func (p parser) at(node *yaml.Node) string { return fmt.Sprintf("%s:%d", p.path, node.Line) }

func (p parser) errorf(node *yaml.Node, format string, args ...any) error {
	return Setting{at: p.at(node)}.Errorf(format, args...)
}

// syntax puts the YAML library's "line N: cause" in our form.
func (p parser) syntax(err error) error {
	text := strings.TrimPrefix(err.Error(), "yaml: ")
	text = strings.TrimSpace(strings.TrimPrefix(text, "unmarshal errors:"))
	if rest, ok := strings.CutPrefix(text, "line "); ok {
		return fmt.Errorf("%s:%s", p.path, rest)
	}
	return fmt.Errorf("%s: %s", p.path, text)
}
