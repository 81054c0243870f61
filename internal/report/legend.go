package report

import (
	"cmp"
	"slices"
	"strings"

	"worthit/internal/analysis"
	"worthit/internal/plain"
)

// legendColumns is the most that the legend shows of one command or variable. JSON has them whole.
const legendColumns = 200

// armsTitle says which of two arms is which, where the opening calls them by other words than their names.
func armsTitle(s *analysis.Summary) string {
	if len(s.Arms) != 2 || s.Baseline != nil {
		return "Arms"
	}
	var glosses []string
	all := phrases(s.Arms)
	for _, a := range s.Arms {
		if !strings.Contains(all[a], short(a)) {
			glosses = append(glosses, short(a)+" = "+all[a])
		}
	}
	if glosses == nil {
		return "Arms"
	}
	return "Arms (" + strings.Join(glosses, ", ") + ")"
}

// ownVariables are those of an arm's environment that some other arm lacks, or has with another value.
func ownVariables(s *analysis.Summary, a *analysis.Arm) (own []string) {
	for _, entry := range a.Env {
		if slices.ContainsFunc(s.Arms, func(other *analysis.Arm) bool { return !slices.Contains(other.Env, entry) }) {
			own = append(own, plain.Abridge(entry, legendColumns))
		}
	}
	return own
}

// agentLegend gives each arm's command and variables, as the ledger has them, where the arms differ in those.
func agentLegend(s *analysis.Summary) (parts []part) {
	commands := slices.ContainsFunc(s.Arms, func(a *analysis.Arm) bool { return a.Agent != s.Arms[0].Agent })
	unsaid := func(a *analysis.Arm) bool { // an arm with no name of its own is named after its variables
		return slices.ContainsFunc(ownVariables(s, a), func(entry string) bool { return !strings.Contains(short(a), entry) })
	}
	if !commands && !slices.ContainsFunc(s.Arms, unsaid) {
		return nil
	}
	for _, a := range s.Arms {
		text, own := short(a)+" runs", ownVariables(s, a)
		switch {
		case a.Agent == "":
			text += " no agent"
		case commands:
			text += " " + plain.Abridge(a.Agent, legendColumns)
		case own == nil:
			text += " with no variable of its own"
		}
		if own != nil {
			text += " with " + plain.Clip(strings.Join(own, " "), 3*legendColumns)
		}
		parts = append(parts, paragraph(text, neutral))
	}
	return parts
}

// legendSection is a section of its own, so that it stays when a table makes way for warnings.
func legendSection(s *analysis.Summary) section {
	return section{Title: "What differs", Parts: append(agentLegend(s), importLegend(s)...), hanging: true}
}

// wholeNamesSection spells out the names that the tables shorten.
func wholeNamesSection(s *analysis.Summary) section {
	sec := section{Title: "Whole names", hanging: true}
	if armsTitle(s) != "Arms" { // which has them
		return sec
	}
	for _, a := range s.Arms {
		if short(a) != whole(a.Name) {
			sec.Parts = append(sec.Parts, paragraph(short(a)+" = "+whole(a.Name), neutral))
		}
	}
	return sec
}

// modelsWords lists the models of a run, or counts them where the list would be long.
func modelsWords(s *analysis.Summary) string {
	var models []string
	for _, a := range s.Arms {
		if model := cmp.Or(a.Model, "Your agent"); !slices.Contains(models, model) {
			models = append(models, model)
		}
	}
	if i := slices.Index(models, "Your agent"); i > 0 { // it starts the sentence
		models = slices.Insert(slices.Delete(models, i, i+1), 0, "Your agent")
	}
	if list := plain.List(models); len(models) < 3 || plain.Width(list) <= plain.Columns {
		for i, model := range models {
			models[i] = whole(model)
		}
		return plain.List(models)
	}
	if slices.Contains(models, "Your agent") {
		return "Your agent and " + plain.Count(len(models)-1, "model")
	}
	return plain.Count(len(models), "model")
}
