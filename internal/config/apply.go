package config

import (
	"cmp"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"worthit/internal/experiment"
	"worthit/internal/plain"
	"worthit/internal/provider"
)

// Flags are those of `run`, which give a file's keys their meaning.
type Flags interface {
	Spec() *experiment.Spec // what they fill in
	Typed() []string        // the names of those on the command line

	// Set gives a setting to the flag of its name. Paths start at dir.
	Set(setting Setting, dir string) error

	// SetArm gives an arm's own setting to the arm, and SetJudge one of the judge's to the judge.
	SetArm(arm *experiment.ArmSpec, setting Setting, dir string) error
	SetJudge(setting Setting) error
}

// Apply sets, from the file at path, each of the flags that was not typed, and
// takes the file's arms and tools. blank are flags that nothing has set.
func Apply(path string, flags, blank Flags) error {
	file, err := Load(path)
	if err != nil {
		return err
	}
	// The whole file is checked first, so that no flag can hide a mistake in it.
	spec, own := flags.Spec(), blank.Spec()
	if err := file.set(blank, nil); err != nil {
		return err
	}
	if own.Arms, err = file.arms(blank); err != nil {
		return err
	}

	typed := func(key string) bool { return slices.Contains(flags.Typed(), key) }
	ownEfforts := slices.ContainsFunc(file.Arms, func(arm Settings) bool { return arm.Has("effort") })
	typedArms := typed("notice") || len(spec.Efforts) > 1 || typed("efforts") && ownEfforts
	typedGrid := spec.Multiplies() // it multiplies with the file's efforts, and replaces its arms
	simulated := spec.Base.Model == provider.Demo && !typed("base-url")
	overruled := flags.Typed()
	elsewhere := changesVendor(own.Base, spec.Base)
	if simulated || elsewhere {
		overruled = append(overruled, endpointKeys...)
		if !simulated && slices.ContainsFunc(endpointKeys, func(key string) bool { return file.Settings.Has(key) && !typed(key) }) {
			spec.Notify("the flags name another provider than " + path + " does, so its address, key and headers are not used")
		}
	}
	if typedArms {
		overruled = append(overruled, "notice", "notice-text")
		if len(own.Efforts) > 1 {
			overruled = append(overruled, "efforts")
		}
		if !typed("notice-text") {
			spec.NoticeTexts = wordingsFor(spec, own)
		}
	}
	if err := file.set(flags, overruled); err != nil {
		return err
	}
	if elsewhere && !typed("extra") {
		dropExtraKeys(&spec.Base)
	}
	spec.Commands, spec.Hidden, spec.Here = file.Tools, append(spec.Hidden, path), file.Dir
	// A command sees no key that is named anywhere, whether or not this run uses it.
	for _, arm := range append(own.Arms, own.Base, own.Judge, spec.Base) {
		spec.KeyVars = append(spec.KeyVars, arm.KeyEnv)
	}

	if !typed("grader-cmd") {
		spec.GraderDir = file.Dir
	}
	if typedArms || typedGrid {
		if len(file.Arms) > 0 {
			spec.Notify("the arms come from the flags, and not from " + path)
		}
		return nil
	}
	if spec.Arms, err = file.arms(flags); err != nil {
		return err
	}
	for i := range spec.Arms {
		arm := &spec.Arms[i]
		if simulated {
			clearEndpoint(arm)
			arm.Model = provider.Demo
		}
		arm.Inherits = arm.InheritsFrom(spec.Base)
	}
	for _, key := range flags.Typed() {
		if names := file.armsThatSet(key, spec.Arms); len(names) > 0 && (!simulated || key != "model") {
			spec.Notify("--" + key + " yields to what " + path + " sets for " + plain.List(names))
		}
	}
	return nil
}

// set gives the flags the file's top-level keys, but for the overruled ones.
func (f *File) set(flags Flags, overruled []string) error {
	for _, setting := range f.Settings {
		if setting.Key == "config" {
			return setting.Errorf("one config cannot include another")
		}
		if slices.Contains(overruled, setting.Key) {
			continue
		}
		if err := flags.Set(setting, f.Dir); err != nil {
			return err
		}
	}
	for _, setting := range f.Judge {
		if slices.Contains(overruled, "judge") {
			break
		}
		if err := flags.SetJudge(setting); err != nil {
			return err
		}
	}
	return nil
}

// wordingsFor returns the file's rewordings of the notices that were typed.
func wordingsFor(typed, own *experiment.Spec) (texts []string) {
	for _, text := range own.NoticeTexts {
		switch mode, wording := experiment.SplitWording(text, own.Notices); {
		case mode == "": // for the experiment to place or refuse
			texts = append(texts, text)
		case slices.Contains(typed.Notices, mode):
			texts = append(texts, string(mode)+"="+wording)
		}
	}
	return texts
}

func (f *File) armsThatSet(key string, arms []experiment.ArmSpec) (names []string) {
	for i, settings := range f.Arms {
		if settings.Has(key) {
			names = append(names, arms[i].Name)
		}
	}
	return names
}

// arms lays each of the file's arms over the shared settings.
func (f *File) arms(flags Flags) (arms []experiment.ArmSpec, err error) {
	spec := flags.Spec()
	var simple []string // each arm's name by its own effort, notice or model
	for _, settings := range f.Arms {
		if len(spec.Notices) > 0 || len(spec.Efforts) > 1 {
			return nil, settings[0].Errorf("arms are given here, and by efforts or notice too\nhint: keep one of them")
		}
		if spec.Multiplies() {
			return nil, settings[0].Errorf("arms are given here, and by several models, prompts or agents too\nhint: keep one of them")
		}
		var own experiment.ArmSpec
		if err := settings.setArm(flags, &own, f.Dir); err != nil {
			return nil, err
		}
		arm := spec.Base
		arm.Effort = strings.Join(spec.Efforts, "")
		if changesVendor(arm, own) || arm.BaseURL != "" && own.BaseURL != "" && own.BaseURL != arm.BaseURL {
			dropExtraKeys(&arm)
		}
		if own.Provider != "" || own.BaseURL != "" || changesVendor(arm, own) {
			clearEndpoint(&arm)
		}
		if err := settings.setArm(flags, &arm, f.Dir); err != nil {
			return nil, err
		}
		simple = append(simple, cmp.Or(own.Name, own.Effort, string(own.Notice.Mode), own.Model))
		switch {
		case settings.Has("name") && slices.ContainsFunc(arms, func(other experiment.ArmSpec) bool { return other.Name == arm.Name }):
			return nil, settings[0].Errorf("two arms are named %q\nhint: give each a name of its own", arm.Name)
		case arm.Notice.Text != "" && arm.Notice.Mode == "":
			return nil, settings[0].Errorf("this arm has notice_text and no notice")
		}
		arms = append(arms, arm)
	}
	f.name(arms, simple)
	return arms, nil
}

// name gives the arms their simple names where those tell them apart, as ledgers
// already have them. Else each that has no name is named after all that sets it apart.
func (f *File) name(arms []experiment.ArmSpec, simple []string) {
	distinct := len(slices.Compact(slices.Sorted(slices.Values(simple)))) == len(simple) && !slices.Contains(simple, "")
	ownPrompts := slices.ContainsFunc(f.Arms, func(arm Settings) bool { return arm.Has("prompt") })
	for i := range arms {
		if distinct && !ownPrompts {
			arms[i].Name = simple[i]
		} else if !f.Arms[i].Has("name") {
			arms[i].Name = ""
		}
	}
	if len(arms) > 0 {
		experiment.NameArms(arms)
	}
}

func (s Settings) setArm(flags Flags, arm *experiment.ArmSpec, dir string) error {
	if s.Has("tools") {
		arm.ToolNames = []string{} // an empty list means none, and not all
	}
	for _, setting := range s {
		if err := flags.SetArm(arm, setting, dir); err != nil {
			return err
		}
	}
	return nil
}

// Locate finds a path that a config in dir gives. A built-in name stands for
// itself unless there is such a file.
func Locate(path, dir string, builtIn bool) string {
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
