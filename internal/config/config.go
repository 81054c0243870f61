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
	"time"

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
	Judge    Settings // where it is a mapping, and not just a model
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

func parse(path string, data []byte) (*File, error) {
	text, err := table.Decode(path, string(data))
	if err != nil {
		return nil, err
	}
	p, f := &parser{path: path}, &File{Dir: filepath.Dir(path)}
	decoder := yaml.NewDecoder(strings.NewReader(text))
	var doc, second yaml.Node
	if err := decoder.Decode(&doc); errors.Is(err, io.EOF) {
		return nil, fmt.Errorf("%s: the file is empty", path)
	} else if err != nil {
		return nil, p.syntax(err)
	}
	if err := decoder.Decode(&second); err == nil && second.Content[0].Tag != "!!null" {
		p.fail(&second, "a second document starts here, and a config has only one")
		return nil, p.err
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
	for key, value := range p.mapping(top, "the config") {
		if key == "version" {
			p.checkVersion(value)
		}
	}
	for key, value := range p.mapping(top, "the config") {
		switch {
		case key == "version":
		case key == "arms":
			f.Arms = listOf(p, value, key, p.arm)
		case key == "judge" && value.Kind == yaml.MappingNode:
			for key, value := range p.mapping(value, key) {
				f.Judge = append(f.Judge, p.setting(key, value))
			}
			if !f.Judge.Has("model") {
				p.fail(value, "the judge needs a model")
			}
		case key == "tools":
			f.Tools = listOf(p, value, key, p.tool)
		default:
			f.Settings = append(f.Settings, p.setting(key, value))
		}
	}
	return f, p.err
}

func (p *parser) checkVersion(value *yaml.Node) {
	switch n, err := strconv.Atoi(value.Value); {
	case err != nil || n < 1:
		p.fail(value, "version is the number of this file's format, and %q is not one\nhint: write version: %d", value.Value, version)
	case n > version:
		p.fail(value, "version %d is newer than this build supports (%d)\nhint: upgrade worthit", n, version)
	}
}

func (p *parser) arm(node *yaml.Node) (settings Settings) {
	for key, value := range p.mapping(node, "an arm") {
		settings = append(settings, p.setting(key, value))
	}
	if len(settings) == 0 {
		p.fail(node, "an arm needs a name")
	}
	return settings
}

// setting turns a value into what its flag takes: a list into one value for
// each item, `extra` into JSON, and the mappings of `header`, `notice-text` and `env`
// into "Name: value", "mode=text" and "NAME=value".
func (p *parser) setting(key string, node *yaml.Node) Setting {
	s := Setting{Key: hyphened(key), Written: key, List: node.Kind != yaml.ScalarNode, at: p.at(node)}
	switch separator := map[string]string{"header": ": ", "notice-text": "=", "env": "="}[s.Key]; {
	case node.Kind == yaml.SequenceNode:
		s.Values = p.scalars(node, key)
	case node.Kind == yaml.MappingNode && key == "extra":
		s.Values = []string{string(p.json(node, key))}
	case node.Kind == yaml.MappingNode && separator != "":
		for _, m := range members(node) {
			s.Values = append(s.Values, m.key+separator+p.scalar(m.value, key))
		}
	default:
		s.Values = []string{p.scalar(node, key)}
	}
	return s
}

func (p *parser) tool(node *yaml.Node) tools.Command {
	c := tools.Command{Dir: filepath.Dir(p.path)}
	texts := map[string]*string{"name": &c.Name, "description": &c.Description, "success": &c.Success, "failure": &c.Failure}
	for key, value := range p.mapping(node, "a tool") {
		var err error
		switch {
		case texts[key] != nil:
			*texts[key] = p.scalar(value, key)
		case key == "command" && value.Kind != yaml.SequenceNode:
			p.fail(value, "command must be a list, since no shell splits it\nhint: write command: [program, argument]")
		case key == "command":
			c.Argv = p.scalars(value, key)
		case key == "parameters":
			c.Parameters = p.json(value, key)
		case key == "timeout":
			if c.Timeout, err = time.ParseDuration(value.Value); err != nil || c.Timeout <= 0 {
				p.fail(value, "timeout must be a duration such as 30s, not %q", value.Value)
			}
		case hyphened(key) == "max-output":
			if c.MaxOutput, err = strconv.Atoi(value.Value); err != nil || c.MaxOutput <= 0 {
				p.fail(value, "max_output must be a number of bytes, not %q", value.Value)
			}
		default:
			p.fail(value, "unknown key %q in a tool\n"+
				"hint: the keys are name, description, command, parameters, timeout, max_output, success and failure", key)
		}
	}
	if c.Name == "" {
		p.fail(node, "a tool needs a name")
	}
	return c
}
