package config

import (
	"strconv"
	"time"

	"go.yaml.in/yaml/v3"

	"worthit/internal/tools"
)

func (p parser) tool(node *yaml.Node) (c tools.Command, err error) {
	texts := map[string]*string{"name": &c.Name, "description": &c.Description, "success": &c.Success, "failure": &c.Failure}
	err = p.mapping(node, "a tool", func(key string, value *yaml.Node) (err error) {
		switch hyphened(key) {
		case "command":
			if value.Kind != yaml.SequenceNode {
				return p.errorf(value, "command must be a list, since no shell splits it\nhint: write command: [program, argument]")
			}
			return p.list(value, key, func(item *yaml.Node) error {
				arg, err := p.scalar(item, key)
				c.Argv = append(c.Argv, arg)
				return err
			})
		case "parameters":
			c.Parameters, err = p.json(value, key)
		case "timeout":
			if c.Timeout, err = time.ParseDuration(value.Value); err != nil || c.Timeout <= 0 {
				return p.errorf(value, "timeout must be a duration such as 30s, not %q", value.Value)
			}
		case "max-output":
			if c.MaxOutput, err = strconv.Atoi(value.Value); err != nil || c.MaxOutput <= 0 {
				return p.errorf(value, "max_output must be a number of bytes, not %q", value.Value)
			}
		default:
			if texts[key] == nil {
				return p.errorf(value, "unknown key %q in a tool\n"+
					"hint: the keys are name, description, command, parameters, timeout, max_output, success and failure", key)
			}
			*texts[key], err = p.scalar(value, key)
		}
		return err
	})
	if err == nil && (c.Name == "" || len(c.Argv) == 0) {
		err = p.errorf(node, "a tool needs a name and a command")
	}
	return c, err
}
