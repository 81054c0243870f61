package experiment

import (
	"cmp"
	"errors"
	"fmt"
	"path"
	"path/filepath"
	"slices"
	"strconv"
	"strings"

	"worthit/internal/plain"
	"worthit/internal/proc"
	"worthit/internal/provider"
	"worthit/internal/secret"
)

// A facet is one way in which arms differ. It returns a name for each arm's value.
type facet func(arms []ArmSpec) []string

// NameArms names each arm that has no name after what sets it apart, as in "gpt-5/triage/high".
// The model, the prompt and the effort are named wherever they differ, and more only where it takes more.
func NameArms(arms []ArmSpec) {
	facets := []facet{
		shortest(func(a ArmSpec) []string { return []string{path.Base(a.Model), a.Model} }),
		shortest(func(a ArmSpec) []string { return fileNames(a.PromptFile, "plain") }),
		named(func(a ArmSpec) string { return cmp.Or(a.Effort, unsetEffort) }),
		ownWords(func(a ArmSpec) []string { return strings.Fields(cmp.Or(a.Agent, "model")) }),
		ownWords(func(a ArmSpec) []string { return a.Env }),
		named(func(a ArmSpec) string { return cmp.Or(string(a.Notice.Mode), "control") }),
		shortest(func(a ArmSpec) []string { return fileNames(a.SchemaFile, "free") }),
		named(func(a ArmSpec) string { return cmp.Or(a.Provider, "default") }),
		named(func(a ArmSpec) string {
			if a.Temperature == nil {
				return "default"
			}
			return "t" + strconv.FormatFloat(*a.Temperature, 'g', -1, 64)
		}),
	}
	const always = 3
	names := make([]string, len(arms))
	for i, values := range facets {
		longer := slices.Clone(names)
		parts := values(arms)
		for j, part := range parts {
			longer[j] = strings.TrimPrefix(names[j]+"/"+part, "/")
		}
		if distinct(parts) > 1 && (i < always || distinct(longer) > distinct(names)) {
			names = longer
		}
	}
	for i := range arms {
		if arms[i].Name != "" {
			continue
		}
		taken := func(name string) bool {
			return slices.ContainsFunc(arms, func(a ArmSpec) bool { return a.Name == name })
		}
		name := names[i]
		if name == "" || taken(name) || slices.Contains(names[i+1:], name) {
			name = strings.TrimPrefix(fmt.Sprintf("%s/arm%d", name, i+1), "/")
		}
		for taken(name) {
			name += "+"
		}
		arms[i].Name = name
	}
}

func named(name func(ArmSpec) string) facet {
	return shortest(func(a ArmSpec) []string { return []string{name(a)} })
}

// ownWords names each arm after the first of its words that some other arm lacks, or "plain" if it has none.
func ownWords(words func(ArmSpec) []string) facet {
	return func(arms []ArmSpec) []string {
		return shortest(func(a ArmSpec) []string {
			own := slices.DeleteFunc(slices.Clone(words(a)), func(word string) bool {
				return secret.Set{}.WithKeysIn(strings.Join(words(a), " ")).HasKey(word) ||
					!slices.ContainsFunc(arms, func(other ArmSpec) bool { return !slices.Contains(words(other), word) })
			})
			if len(own) == 0 {
				return []string{"plain", "plain"}
			}
			for i, word := range own {
				if own[i] = path.Base(strings.Trim(word, `-'"`)); proc.NamesScript(own[i]) {
					own[i] = strings.TrimSuffix(own[i], path.Ext(own[i]))
				}
			}
			return []string{plain.Clip(own[0], 30), plain.Clip(strings.Join(own, "-"), 40)}
		})(arms)
	}
}

// shortest picks the first of the forms of a name that tells as many arms apart as the last does.
func shortest(forms func(ArmSpec) []string) facet {
	return func(arms []ArmSpec) []string {
		byForm := make([][]string, len(forms(arms[0])))
		for _, arm := range arms {
			for i, form := range forms(arm) {
				byForm[i] = append(byForm[i], form)
			}
		}
		want := distinct(byForm[len(byForm)-1])
		return byForm[slices.IndexFunc(byForm, func(names []string) bool { return distinct(names) == want })]
	}
}

// fileNames are the forms of a file's name, shortest first. None has more of its path
// than it must, since a run may be resumed from another folder.
func fileNames(file, ifNone string) []string {
	if file == "" {
		return slices.Repeat([]string{ifNone}, 5)
	}
	base, whole := filepath.Base(file), filepath.ToSlash(filepath.Clean(file))
	stem := cmp.Or(strings.TrimSuffix(base, filepath.Ext(base)), base)
	folder, _ := filepath.Abs(filepath.Dir(file)) // without one, the last form still tells files apart
	return []string{stem, base, filepath.Base(folder), filepath.Base(folder) + "/" + base, whole}
}

func distinct(names []string) int { return len(slices.Compact(slices.Sorted(slices.Values(names)))) }

// multiply makes an arm of each model with each prompt at each effort, for each agent. With no
// effort given none is sent, so that the arms differ in what the user named alone.
func (s *Spec) multiply() (arms []ArmSpec, err error) {
	if len(s.Notices) > 0 {
		return nil, errors.New("with --notice the arms differ in the notice alone\nhint: give one model, one prompt and one agent, or list the arms in a --config")
	}
	orOne := func(values []string, one string) []string {
		if len(values) == 0 {
			return []string{one}
		}
		return values
	}
	for _, model := range orOne(s.Models, s.Base.Model) {
		if model == provider.Demo && len(s.Models) > 1 && s.Base.BaseURL == "" {
			return nil, errors.New("the demo model is simulated, and cannot be compared with another\nhint: rehearse with --model demo alone")
		}
		for _, prompt := range orOne(s.Prompts, "") {
			for _, effort := range orOne(s.Efforts, "") {
				arm := s.Base
				arm.Model, arm.PromptFile, arm.Effort, arm.Inherits = model, prompt, effort, arm.InheritsFrom(s.Base)
				for _, arm.Agent = range orOne(s.Agents, s.Base.Agent) {
					arms = append(arms, arm)
				}
			}
		}
	}
	NameArms(arms)
	return arms, nil
}
