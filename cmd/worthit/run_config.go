package main

import (
	"cmp"
	"slices"
	"strings"

	"worthit/internal/config"
	"worthit/internal/experiment"
	"worthit/tasks"
)

// These methods make runOptions the [config.Flags] that a --config file sets.

func (o *runOptions) Spec() *experiment.Spec { return &o.spec }

func (o *runOptions) Typed() (names []string) {
	for _, f := range o.flags {
		if o.has(f.name) {
			names = append(names, f.name)
		}
	}
	return names
}

func (o *runOptions) SetArm(arm *experiment.ArmSpec, setting config.Setting, dir string) error {
	fs := armKeys(arm)
	if fs.lookup(setting.Key) == nil && o.lookup(setting.Key) != nil && setting.Key != "efforts" {
		return setting.Errorf("all arms share %s\nhint: set it at the top of the file", setting.Written)
	}
	return fs.Set(setting, dir)
}

func (o *runOptions) SetJudge(setting config.Setting) error {
	fs, judge := newFlagSet(), &o.spec.Judge
	addEndpointFlags(fs, judge)
	fs.add("model", "NAME", "", parseNonEmpty(&judge.Model))
	fs.add("effort", "EFFORT", "", parseNonEmpty(&judge.Effort))
	if fs.lookup(setting.Key) == nil && o.lookup(setting.Key) != nil {
		return setting.Errorf("the judge has no %s of its own\nhint: its keys are model, effort, provider, base_url, api_key_env, header, api, stream and extra", setting.Written)
	}
	return fs.Set(setting, "")
}

func (fs *flagSet) Set(setting config.Setting, dir string) error {
	f := fs.lookup(setting.Key)
	if f == nil {
		hint := fs.unknown(setting.Key, "", "the keys are the flags that `worthit run --help-all` lists")
		if setting.Key == "api-key" {
			hint = "keep the key in a variable, and name that with api_key_env"
		}
		return setting.Errorf("unknown key %q\nhint: %s", setting.Written, hint)
	}
	if f.list {
		setting.Values, setting.List = []string{strings.Join(setting.Values, ",")}, false
	}
	if f.name == "agent" && setting.List { // which could be meant as one command's words
		return setting.Errorf("agent is one command line, as you would type it\nhint: to compare agents, give each of the arms its own")
	}
	if setting.List && !f.many {
		return setting.Errorf("%s takes one value", setting.Written)
	}
	for _, value := range setting.Values {
		if f.path {
			value = config.Locate(value, dir, f.name == "tasks" && slices.Contains(tasks.Sets(), value))
		}
		if err := f.parse(value); err != nil {
			return setting.Errorf("%s: %w", setting.Written, err)
		}
	}
	return nil
}

// armKeys are what one arm may set for itself.
func armKeys(arm *experiment.ArmSpec) *flagSet {
	fs := newFlagSet()
	addEndpointFlags(fs, arm)
	addPromptFlags(fs, arm)
	addToolOutputFlag(fs, arm)
	addEnvFlag(fs, arm)
	fs.add("agent", "COMMAND", "", parseNonEmpty(&arm.Agent))
	fs.add("name", "NAME", "", parseNonEmpty(&arm.Name))
	fs.add("model", "NAME", "", parseNonEmpty(&arm.Model))
	fs.add("effort", "EFFORT", "", parseNonEmpty(&arm.Effort))
	fs.add("prompt", "FILE", "", parseNonEmpty(&arm.PromptFile)).path = true
	fs.add("notice-text", "TEXT", "", parseNonEmpty(&arm.Notice.Text))
	fs.add("tools", "LIST", "", parseList(appendTo(&arm.ToolNames))).many = true
	fs.add("notice", "MODE", "", func(s string) (err error) {
		if s == "control" || s == "none" {
			arm.Name = cmp.Or(arm.Name, "control")
		} else {
			arm.Notice.Mode, err = experiment.ParseNotice(s)
		}
		return err
	})
	return fs
}
