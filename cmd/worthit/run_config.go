package main

import (
	"cmp"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"worthit/internal/config"
	"worthit/internal/experiment"
	"worthit/tasks"
)

// applyConfig sets, from the --config file, each flag that was not typed, and
// takes the file's arms and tools.
func (o *runOptions) applyConfig(notify func(string)) error {
	if o.config == "" {
		return nil
	}
	file, err := config.Load(o.config)
	if err != nil {
		return err
	}
	for _, setting := range file.Settings {
		if setting.Key == "config" {
			return setting.Errorf("one config cannot include another")
		}
		// Its key and headers were meant for its own endpoint, and not for one typed over it.
		moved := o.has("provider") || o.has("base-url") || o.has("model") && o.spec.Base.Model == "demo"
		endpoint := slices.Contains([]string{"provider", "base-url", "api-key-env", "header"}, setting.Key)
		if o.has(setting.Key) || moved && endpoint && o.leavesEndpoint(file) {
			continue
		}
		if err := o.apply(setting, file.Dir); err != nil {
			return err
		}
	}
	o.spec.Commands, o.spec.Hidden = file.Tools, append(o.spec.Hidden, o.config)
	if len(file.Arms) == 0 {
		return nil
	}
	ownEfforts := slices.ContainsFunc(file.Arms, func(arm []config.Setting) bool { return sets(arm, "effort") })
	switch {
	case o.has("notice") || o.has("efforts") && (len(o.spec.Efforts) > 1 || ownEfforts):
		notify("the arms come from the flags, and not from " + o.config)
		return nil
	case len(o.spec.Notices) > 0 || len(o.spec.Efforts) > 1:
		return file.Arms[0][0].Errorf("arms are given here, and by efforts or notice too\nhint: keep one of them")
	}
	for _, settings := range file.Arms {
		arm, err := o.configArm(settings)
		if err != nil {
			return err
		}
		o.spec.Arms = append(o.spec.Arms, arm)
	}
	return nil
}

// leavesEndpoint reports whether the flags send the run to another vendor than
// the config does. A typed --base-url alone only says where its provider is.
func (o *runOptions) leavesEndpoint(file *config.File) bool {
	i := slices.IndexFunc(file.Settings, func(s config.Setting) bool { return s.Key == "provider" })
	if o.has("provider") {
		return i >= 0 && !slices.Equal(file.Settings[i].Values, []string{o.spec.Base.Provider})
	}
	return !o.has("base-url")
}

func sets(settings []config.Setting, key string) bool {
	return slices.ContainsFunc(settings, func(s config.Setting) bool { return s.Key == key })
}

// configArm is the shared settings with the arm's own laid over them.
func (o *runOptions) configArm(settings []config.Setting) (experiment.ArmSpec, error) {
	arm := o.spec.Base
	arm.Effort = strings.Join(o.spec.Efforts, "")
	if sets(settings, "provider") || sets(settings, "base-url") {
		// An arm that goes elsewhere takes no shared key or header with it.
		arm.Provider, arm.BaseURL, arm.KeyEnv, arm.Header = "", "", "", nil
	}
	fs := newFlagSet()
	addArmFlags(fs, &arm)
	fs.add("name", "NAME", "", word(&arm.Name))
	fs.add("model", "NAME", "", word(&arm.Model))
	fs.add("effort", "EFFORT", "", word(&arm.Effort))
	fs.add("notice-text", "TEXT", "", word(&arm.Notice.Text))
	fs.add("tools", "NAME", "", appendTo(&arm.Tools)).many = true
	fs.add("notice", "MODE", "", func(s string) (err error) {
		if s != "control" && s != "none" {
			arm.Notice.Mode, err = experiment.ParseNotice(s)
		}
		return err
	})
	if sets(settings, "tools") {
		arm.Tools = []string{}
	}
	for _, setting := range settings {
		if err := fs.apply(setting, ""); err != nil {
			return arm, err
		}
	}
	if arm.Notice.Text != "" && arm.Notice.Mode == "" {
		return arm, settings[0].Errorf("this arm has notice_text and no notice")
	}
	if sets(settings, "effort") {
		arm.Name = cmp.Or(arm.Name, arm.Effort)
	}
	if arm.Name = cmp.Or(arm.Name, string(arm.Notice.Mode)); arm.Name == "" {
		return arm, settings[0].Errorf("this arm needs a name")
	}
	return arm, nil
}

// apply gives a setting to the flag of its name. Paths start at dir.
func (fs *flagSet) apply(setting config.Setting, dir string) error {
	f := fs.lookup(setting.Key)
	if f == nil {
		return setting.Errorf("unknown key %q\nhint: %s", setting.Key, fs.unknown(setting.Key, "", "docs/config.md lists the keys"))
	}
	if setting.List && !f.many {
		return setting.Errorf("%s takes one value", setting.Key)
	}
	for _, value := range setting.Values {
		if f.path && value != "" && value != "-" && !filepath.IsAbs(value) {
			beside := filepath.Join(dir, value)
			if _, err := os.Stat(beside); err == nil || f.name != "tasks" || !slices.Contains(tasks.Sets(), value) {
				value = beside
			}
		}
		if err := f.parse(value); err != nil {
			return setting.Errorf("%s: %w", setting.Key, err)
		}
	}
	return nil
}
