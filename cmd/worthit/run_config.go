package main

import (
	"cmp"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"worthit/internal/config"
	"worthit/internal/experiment"
	"worthit/internal/plain"
	"worthit/internal/provider"
	"worthit/tasks"
)

// endpointKeys say where requests go, and with which credentials.
var endpointKeys = []string{"provider", "base-url", "api-key-env", "header"}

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
	// The whole file is checked first, so that no flag can hide a mistake in it.
	own := newRunOptions()
	if err := own.applySettings(file, nil); err != nil {
		return err
	}
	if own.spec.Arms, err = own.configArms(file); err != nil {
		return err
	}

	ownEfforts := slices.ContainsFunc(file.Arms, func(arm config.Settings) bool { return arm.Has("effort") })
	typedArms := o.has("notice") || len(o.spec.Efforts) > 1 || o.has("efforts") && ownEfforts
	rehearsal := o.spec.Base.Model == "demo" && !o.has("base-url")
	var moot []string // keys that the flags overrule, though they are not typed
	if rehearsal || leaves(own.spec.Base, o.spec.Base) {
		moot = append(moot, endpointKeys...)
		if !rehearsal && slices.ContainsFunc(endpointKeys, func(key string) bool { return file.Settings.Has(key) && !o.has(key) }) {
			notify("the flags name another provider than " + o.config + " does, so its address, key and headers are not used")
		}
	}
	if typedArms {
		moot = append(moot, "notice", "notice-text")
		if len(own.spec.Efforts) > 1 {
			moot = append(moot, "efforts")
		}
		o.keepWordings(own)
	}
	if err := o.applySettings(file, moot); err != nil {
		return err
	}
	o.spec.Commands, o.spec.Hidden = file.Tools, append(o.spec.Hidden, o.config)
	// A command sees no key that is named anywhere, whether or not this run uses it.
	for i := range o.spec.Commands {
		for _, arm := range append(own.spec.Arms, own.spec.Base, o.spec.Base) {
			o.spec.Commands[i].KeyVars = append(o.spec.Commands[i].KeyVars, arm.KeyEnv)
		}
	}

	if typedArms {
		if len(file.Arms) > 0 {
			notify("the arms come from the flags, and not from " + o.config)
		}
		return nil
	}
	if o.spec.Arms, err = o.configArms(file); err != nil {
		return err
	}
	if rehearsal {
		for i := range o.spec.Arms {
			detach(&o.spec.Arms[i])
			o.spec.Arms[i].Model = "demo"
		}
	}
	o.noteOwnValues(file, rehearsal, notify)
	return nil
}

// applySettings takes the file's top-level keys, but for those typed or moot.
func (o *runOptions) applySettings(file *config.File, moot []string) error {
	for _, setting := range file.Settings {
		switch {
		case setting.Key == "config":
			return setting.Errorf("one config cannot include another")
		case o.has(setting.Key), slices.Contains(moot, setting.Key):
		default:
			if err := o.apply(setting, file.Dir); err != nil {
				return err
			}
		}
	}
	return nil
}

// keepWordings takes the config's rewordings of the notices that were typed.
func (o *runOptions) keepWordings(own *runOptions) {
	if o.has("notice-text") {
		return
	}
	for _, text := range own.noticeTexts {
		switch mode, wording := splitWording(text, own.spec.Notices); {
		case mode == "": // for rewordNotices to place or refuse
			o.noticeTexts = append(o.noticeTexts, text)
		case slices.Contains(o.spec.Notices, mode):
			o.noticeTexts = append(o.noticeTexts, string(mode)+"="+wording)
		}
	}
}

// noteOwnValues says where a typed flag does not reach.
func (o *runOptions) noteOwnValues(file *config.File, rehearsal bool, notify func(string)) {
	for _, f := range o.flags {
		if !o.has(f.name) || rehearsal && f.name == "model" {
			continue
		}
		var names []string
		for i, arm := range file.Arms {
			if arm.Has(f.name) {
				names = append(names, o.spec.Arms[i].Name)
			}
		}
		if len(names) > 0 {
			notify("--" + f.name + " yields to what " + o.config + " sets for " + plain.List(names))
		}
	}
}

// leaves reports whether the model, provider and address in over, laid on those
// of under, lead to another vendor. An address that is no vendor's own only
// says where the provider is, and a provider for such an address how it speaks.
func leaves(under, over experiment.ArmSpec) bool {
	if over.Provider == "" && over.BaseURL == "" {
		over.Provider, over.BaseURL, over.KeyEnv = under.Provider, under.BaseURL, under.KeyEnv
	}
	over.Model = cmp.Or(over.Model, under.Model)
	from, to := vendor(under), vendor(over)
	if from == "" || from == "demo" || to == "generic" || from == "generic" && over.BaseURL == "" {
		return false
	}
	return from != to
}

// vendor names the provider that an arm means, whatever keys are set, or is "".
func vendor(arm experiment.ArmSpec) string {
	choice := provider.Choice{Model: arm.Model, Provider: arm.Provider, BaseURL: arm.BaseURL, KeyEnv: arm.KeyEnv}
	if arm.Provider != "" || arm.BaseURL != "" {
		choice.Model = "any"
	}
	// A real mistake is reported when the arm is connected.
	route, _ := provider.Resolve(choice, func(name string) string { return map[string]string{arm.KeyEnv: "set"}[name] })
	return cmp.Or(route.Provider, arm.Provider)
}

// detach takes from an arm all that endpointKeys set.
func detach(arm *experiment.ArmSpec) {
	arm.Provider, arm.BaseURL, arm.KeyEnv, arm.Header = "", "", "", nil
}

// configArms lays each of the file's arms over the shared settings.
func (o *runOptions) configArms(file *config.File) (arms []experiment.ArmSpec, err error) {
	for _, settings := range file.Arms {
		if len(o.spec.Notices) > 0 || len(o.spec.Efforts) > 1 {
			return nil, settings[0].Errorf("arms are given here, and by efforts or notice too\nhint: keep one of them")
		}
		var own experiment.ArmSpec
		if err := o.applyArm(&own, settings); err != nil {
			return nil, err
		}
		arm := o.spec.Base
		arm.Effort = strings.Join(o.spec.Efforts, "")
		if own.Provider != "" || own.BaseURL != "" || leaves(arm, own) {
			detach(&arm)
		}
		if err := o.applyArm(&arm, settings); err != nil {
			return nil, err
		}
		switch arm.Name = cmp.Or(own.Name, own.Effort, string(own.Notice.Mode), own.Model); {
		case arm.Name == "":
			return nil, settings[0].Errorf("this arm needs a name")
		case slices.ContainsFunc(arms, func(other experiment.ArmSpec) bool { return other.Name == arm.Name }):
			return nil, settings[0].Errorf("two arms are named %q\nhint: give each a name of its own", arm.Name)
		case arm.Notice.Text != "" && arm.Notice.Mode == "":
			return nil, settings[0].Errorf("this arm has notice_text and no notice")
		}
		arms = append(arms, arm)
	}
	return arms, nil
}

// armKeys are what one arm may set for itself.
func armKeys(arm *experiment.ArmSpec) *flagSet {
	fs := newFlagSet()
	addArmFlags(fs, arm)
	fs.add("name", "NAME", "", word(&arm.Name))
	fs.add("model", "NAME", "", word(&arm.Model))
	fs.add("effort", "EFFORT", "", word(&arm.Effort))
	fs.add("notice-text", "TEXT", "", word(&arm.Notice.Text))
	fs.add("tools", "LIST", "", each(appendTo(&arm.Tools))).many = true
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

func (o *runOptions) applyArm(arm *experiment.ArmSpec, settings config.Settings) error {
	fs := armKeys(arm)
	if settings.Has("tools") {
		arm.Tools = []string{}
	}
	for _, setting := range settings {
		if fs.lookup(setting.Key) == nil && o.lookup(setting.Key) != nil && setting.Key != "efforts" {
			return setting.Errorf("all arms share %s\nhint: set it at the top of the file", setting.Written)
		}
		if err := fs.apply(setting, ""); err != nil {
			return err
		}
	}
	return nil
}

// apply gives a setting to the flag of its name. Paths start at dir.
func (fs *flagSet) apply(setting config.Setting, dir string) error {
	f := fs.lookup(setting.Key)
	if f == nil {
		hint := fs.unknown(setting.Key, "", "the keys are the flags that run --help lists; see docs/config.md")
		if setting.Key == "api-key" {
			hint = "keep the key in a variable, and name that with api_key_env"
		}
		return setting.Errorf("unknown key %q\nhint: %s", setting.Written, hint)
	}
	if setting.List && !f.many {
		return setting.Errorf("%s takes one value", setting.Written)
	}
	for _, value := range setting.Values {
		if f.path {
			value = locate(value, dir, f.name == "tasks" && slices.Contains(tasks.Sets(), value))
		}
		if err := f.parse(value); err != nil {
			return setting.Errorf("%s: %w", setting.Written, err)
		}
	}
	return nil
}

// locate finds a path that a config in dir gives. A built-in name stands for
// itself unless there is such a file.
func locate(path, dir string, builtIn bool) string {
	if rest, ok := strings.CutPrefix(path, "~/"); ok {
		if home, err := os.UserHomeDir(); err == nil {
			return filepath.Join(home, rest)
		}
	}
	if path == "" || path == "-" || filepath.IsAbs(path) {
		return path
	}
	beside := filepath.Join(dir, path)
	if info, err := os.Stat(beside); builtIn && (err != nil || info.IsDir()) {
		return path
	}
	return beside
}
