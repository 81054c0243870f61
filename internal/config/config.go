// Package config reads a --config file: YAML whose keys are the flags of `run`,
// plus `arms` and `tools`. It knows the file's shape and leaves the meaning of
// each key to the flag of that name.
package config

import (
	"errors"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"strings"

	"go.yaml.in/yaml/v3"

	"worthit/internal/table"
	"worthit/internal/tools"
)

// version is the newest format of the file. One that names none is of format 1.
const version = 1

// A File is a config file, read but not yet applied.
type File struct {
	Dir      string // paths in the file start here
	Settings Settings
	Arms     []Settings
	Tools    []tools.Command
}

// A Setting is a key with its values, as they would be typed after the flag.
type Setting struct {
	Key     string // with hyphens
	Written string // the key as the file has it, with hyphens or underscores
	Values  []string
	List    bool // it was written as a list or a mapping

	at string
}

// Settings are the keys of the file's top level or of one arm, in order.
type Settings []Setting

// Has reports whether the key, spelled with hyphens, is among them.
func (s Settings) Has(key string) bool {
	return slices.ContainsFunc(s, func(setting Setting) bool { return setting.Key == key })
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
	text, err := table.Decode(path, string(data))
	if err != nil {
		return nil, err
	}
	p, f := parser{path}, &File{Dir: filepath.Dir(path)}
	decoder := yaml.NewDecoder(strings.NewReader(text))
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
	// The version goes first, since a newer file may differ in any other key.
	top := doc.Content[0]
	if err := p.mapping(top, "the config", p.checkVersion); err != nil {
		return nil, err
	}
	return f, p.mapping(top, "the config", func(key string, value *yaml.Node) error {
		switch key {
		case "version":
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

func (p parser) checkVersion(key string, value *yaml.Node) error {
	if key != "version" {
		return nil
	}
	switch n, err := strconv.Atoi(value.Value); {
	case err != nil || n < 1:
		return p.errorf(value, "version is the number of this file's format, and %q is not one\nhint: write version: %d", value.Value, version)
	case n > version:
		return p.errorf(value, "version %d is newer than this build supports (%d)\nhint: upgrade worthit", n, version)
	}
	return nil
}

func (p parser) arm(node *yaml.Node) (settings Settings, err error) {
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
	s := Setting{Key: hyphened(key), Written: key, List: node.Kind != yaml.ScalarNode, at: p.at(node)}
	add := func(prefix string, item *yaml.Node) error {
		text, err := p.scalar(item, key)
		s.Values = append(s.Values, prefix+text)
		return err
	}
	var err error
	switch separator := map[string]string{"header": ": ", "notice-text": "="}[s.Key]; {
	case node.Kind == yaml.SequenceNode:
		err = p.list(node, key, func(item *yaml.Node) error { return add("", item) })
	case node.Kind == yaml.MappingNode && key == "extra":
		var text []byte
		text, err = p.json(node, key)
		s.Values = []string{string(text)}
	case node.Kind == yaml.MappingNode && separator != "":
		err = p.members(node, func(name string, item *yaml.Node) error { return add(name+separator, item) })
	default:
		err = add("", node)
	}
	return s, err
}

// mapping visits keys of our own, in which _ and - are the same.
func (p parser) mapping(node *yaml.Node, what string, visit func(key string, value *yaml.Node) error) error {
	if node.Kind != yaml.MappingNode {
		return p.errorf(node, "%s must be a mapping of keys to values", what)
	}
	seen := map[string]bool{}
	return p.members(node, func(key string, value *yaml.Node) error {
		if seen[hyphened(key)] {
			return p.errorf(value, "%s is set twice", key)
		}
		seen[hyphened(key)] = true
		return visit(key, value)
	})
}

func hyphened(key string) string { return strings.ReplaceAll(key, "_", "-") }

// members visits a mapping's keys as they are written. Those merged in with <<
// come last, and only where the mapping does not set them itself.
func (p parser) members(node *yaml.Node, visit func(key string, value *yaml.Node) error) error {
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
				if err := visit(key.Value, &value); err != nil {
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

// cures are for the YAML library's errors that do not name their usual cause.
var cures = [][2]string{
	{"cannot start any token", "indent with spaces and not tabs, remove any ``` fence, and put quotes around text that starts with @, ` or %"},
	{"mapping values are not allowed", "put quotes around text that holds a colon, and a plain space after each key's colon"},
	{"unknown escape", "inside double quotes a backslash escapes; use single quotes for a pattern or a Windows path"},
	{"control characters", "save the file as UTF-8"},
}

// syntax puts the YAML library's "line N: cause" in our form.
func (p parser) syntax(err error) error {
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
