package results

import (
	"cmp"
	"fmt"
	"path"
	"path/filepath"
	"slices"
	"strings"

	"worthit/internal/plain"
)

// valueColumns is the most that a trait's value may take of an arm's name.
const valueColumns = 20

// nameArms gives each arm a short name that no other has: its own, or else its model, what differs among
// the arms of that model, and its file, as far as each is needed. The legend spells out the values that became numbers.
func nameArms(arms []*arm) (legend []string) {
	models := distinct(arms, func(a *arm) string { return a.first().Model })
	shortModels := distinct(arms, func(a *arm) string { return path.Base(a.first().Model) })
	for _, a := range arms {
		switch model := a.first().Model; {
		case a.first().Name != "":
			a.name = a.first().Name
		case model == "" || len(models) == 1 && len(arms) > 1:
		case len(shortModels) == len(models):
			a.name = path.Base(model)
		default:
			a.name = model
		}
	}
	var traits []string
	for _, a := range arms {
		for _, t := range a.first().Traits {
			if !slices.Contains(traits, t.Name) {
				traits = append(traits, t.Name)
			}
		}
	}
	for _, trait := range traits {
		legend = append(legend, addTrait(arms, trait)...)
	}
	extend(arms, fileLabels(arms))
	for i, a := range arms {
		a.name = cmp.Or(a.name, plain.Line(path.Base(cmp.Or(a.first().Model, stem(a.first().path)))))
		for taken := true; taken; {
			if taken = slices.ContainsFunc(arms[:i], func(other *arm) bool { return other.name == a.name }); taken {
				a.name += fmt.Sprintf("#%d", i+1)
			}
		}
	}
	return legend
}

func addTrait(arms []*arm, trait string) (legend []string) {
	valueOf := func(a *arm) string {
		traits := a.first().Traits
		if i := slices.IndexFunc(traits, func(t Trait) bool { return t.Name == trait }); i >= 0 {
			return traits[i].Value
		}
		return ""
	}
	values := distinct(arms, valueOf)
	long := slices.ContainsFunc(values, func(v string) bool { return plain.Width(v) > valueColumns || plain.Line(v) != v })
	number := func(value string) string { return fmt.Sprintf("%s%d", trait, 1+slices.Index(values, value)) }
	label := func(a *arm) string {
		if long {
			return number(valueOf(a))
		}
		return trait + "=" + cmp.Or(valueOf(a), "unset")
	}
	if extended := extend(arms, label); long {
		for _, value := range distinct(extended, valueOf) {
			legend = append(legend, number(value)+": "+cmp.Or(value, "unset"))
		}
	}
	return legend
}

// extend adds a label to the names that several arms have, where it tells some of them apart. It returns those arms.
func extend(arms []*arm, label func(*arm) string) (extended []*arm) {
	for _, a := range arms {
		if slices.ContainsFunc(arms, func(other *arm) bool { return other.name == a.name && label(other) != label(a) }) {
			extended = append(extended, a)
		}
	}
	for _, a := range extended {
		if a.name != "" {
			a.name += "/"
		}
		a.name += label(a)
	}
	return extended
}

// fileLabels names arms by their files, or by their folders where files have one name.
func fileLabels(arms []*arm) func(*arm) string {
	whole := func(a *arm) string { return filepath.ToSlash(a.first().path) }
	for _, label := range []func(*arm) string{
		func(a *arm) string { return stem(a.first().path) },
		func(a *arm) string { return filepath.Base(filepath.Dir(a.first().path)) },
	} {
		if labels := distinct(arms, label); len(labels) == len(distinct(arms, whole)) && !slices.Contains(labels, ".") {
			return label
		}
	}
	return whole
}

func stem(file string) string {
	name := strings.TrimSuffix(filepath.Base(file), ".gz")
	return cmp.Or(strings.TrimSuffix(name, filepath.Ext(name)), name)
}

// distinct lists the arms' values, each once, in order.
func distinct(arms []*arm, of func(*arm) string) (values []string) {
	for _, a := range arms {
		if value := of(a); !slices.Contains(values, value) {
			values = append(values, value)
		}
	}
	return values
}
