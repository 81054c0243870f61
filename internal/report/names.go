package report

import (
	"cmp"
	"path"
	"reflect"
	"slices"
	"strconv"
	"strings"

	"worthit/internal/analysis"
	"worthit/internal/plain"
	"worthit/runner"
)

// A setting is one way in which arms can differ.
type setting struct {
	word string
	// take returns the setting's value and clears it, so that what is left over can be compared too.
	take func(*runner.Arm) any
	// phrase names an arm by this setting alone. If it is nil, the arm's own name does.
	phrase func(*analysis.Arm) string
}

func take[T any](field *T) (value T) {
	value, *field = *field, value
	return value
}

// Phrases for an arm that lacks what another has.
const (
	noThinking = "no thinking"
	noNotice   = "no budget notice"
	noTools    = "no tools"
	noSchema   = "no schema"
)

var settings = []setting{
	{"model", func(a *runner.Arm) any { return take(&a.Model) }, modelPhrase},
	{"effort", func(a *runner.Arm) any { return take(&a.Effort) }, effortPhrase},
	{"prompt", func(a *runner.Arm) any { return []any{take(&a.System), take(&a.Template)} },
		func(a *analysis.Arm) string { return named(a, "prompt") }},
	{"notice", func(a *runner.Arm) any { return take(&a.Notice) }, noticePhrase},
	{"temperature", func(a *runner.Arm) any { return take(&a.Temperature) }, temperaturePhrase},
	{"tools", func(a *runner.Arm) any { return take(&a.Tools) }, toolsPhrase},
	{"schema", func(a *runner.Arm) any { return take(&a.Schema) },
		func(a *analysis.Arm) string { return namedOr(a, "schema", a.Settings.Schema != nil) }},
	{"agent", func(a *runner.Arm) any { return take(&a.Agent) }, nil},
	{"environment", func(a *runner.Arm) any { return take(&a.Env) }, nil},
	{"server", func(a *runner.Arm) any { return []any{take(&a.Provider), take(&a.BaseURL)} }, nil},
	{"other settings", func(a *runner.Arm) any {
		a.Name, a.API, a.MaxTokens = "", "", 0 // these follow from the model and the effort
		return *a
	}, nil},
}

func namedForModel(a *analysis.Arm) bool { return a.Name == a.Model || a.Name == path.Base(a.Model) }

func modelPhrase(a *analysis.Arm) string {
	if a.Model == "" || namedForModel(a) {
		return short(a)
	}
	return whole(a.Model)
}

func named(a *analysis.Arm, noun string) string {
	if strings.Contains(strings.ToLower(a.Name), noun) { // "prompt_v2" needs no more
		return short(a)
	}
	return "the " + short(a) + " " + noun
}

func namedOr(a *analysis.Arm, noun string, has bool) string {
	if !has {
		return "no " + noun
	}
	return named(a, noun)
}

func effortPhrase(a *analysis.Arm) string {
	if tokens, err := strconv.Atoi(a.Effort); err == nil {
		return "a thinking budget of " + plain.Int(tokens)
	}
	if a.Effort == "none" {
		return noThinking
	}
	return cmp.Or(name(a.Effort), "the default") + " effort"
}

func temperaturePhrase(a *analysis.Arm) string {
	if t := a.Settings.Temperature; t != nil {
		return "temperature " + strconv.FormatFloat(*t, 'f', -1, 64)
	}
	return "the default temperature"
}

// A difference is a setting, and how many values of it the arms have.
type difference struct {
	setting
	values int
}

func differences(arms []*analysis.Arm) (found []difference) {
	left := make([]runner.Arm, len(arms))
	for i, a := range arms {
		left[i] = a.Settings.Arm
	}
	for _, set := range settings {
		var values []any
		for i := range left {
			if v := set.take(&left[i]); !slices.ContainsFunc(values, func(seen any) bool { return reflect.DeepEqual(seen, v) }) {
				values = append(values, v)
			}
		}
		followsModel := set.word == "server" && len(found) > 0 && found[0].word == "model"
		if len(values) > 1 && !followsModel {
			found = append(found, difference{set, len(values)})
		}
	}
	return found
}

// phrases names each arm by what differs between them: "thinking", "low effort", "the short prompt".
// Where that is several things, or does not tell them apart, their own names serve.
func phrases(arms []*analysis.Arm) map[*analysis.Arm]string {
	found, all := differences(arms), map[*analysis.Arm]string{}
	single := len(found) == 1 && found[0].phrase != nil && found[0].values == len(arms)
	if single && len(arms) > 2 && found[0].word == "model" { // their tables have no room to say which arm has which model
		single = false
	}
	for _, a := range arms {
		if all[a] = short(a); single {
			all[a] = found[0].phrase(a)
		}
		if len(arms) <= 2 {
			all[a] = spelled(all[a], a)
		}
		all[a] = asNoun(all[a])
	}
	if single && len(arms) == 2 && found[0].word == "effort" {
		for i, a := range arms {
			if arms[1-i].Effort == "none" && a.Effort != "" { // at its default, a model may not think
				all[a] = "thinking"
			}
		}
	}
	return all
}

// asNoun keeps a sentence on the arm none from reading as one on no arm, as "Use none" would.
func asNoun(arm string) string {
	if strings.EqualFold(arm, "none") {
		return "arm " + arm
	}
	return arm
}

// A pair is the two arms of a comparison, with what a sentence calls each.
type pair struct {
	arm, base           *analysis.Arm
	armWords, baseWords string
}

func pairOf(s *analysis.Summary, c *analysis.Comparison) pair {
	p := pair{arm: s.Arms[c.ArmIndex], base: s.Arms[c.BaselineIndex]}
	if s.Baseline == nil {
		all := phrases(s.Arms)
		p.armWords, p.baseWords = all[p.arm], all[p.base]
		return p
	}
	p.armWords, p.baseWords = "this run", "the earlier run"
	if len(s.Comparisons) > 1 {
		p.armWords += " of " + short(p.arm)
	}
	return p
}

func (p pair) words(a *analysis.Arm) string {
	if a == p.arm {
		return p.armWords
	}
	return p.baseWords
}

// lacks reports whether a phrase is that of an arm without something.
func lacks(phrase string) bool {
	return slices.Contains([]string{noThinking, noNotice, noTools, noSchema}, phrase)
}

// use tells the reader to take an arm, in the given verb if the arm has something to take.
func use(verb, phrase string) string {
	switch phrase {
	case noThinking:
		return "Leave thinking off"
	case noNotice:
		return "Give no budget notice"
	}
	return verb + " " + phrase
}

// differIn says what the arms differ in, where their phrases do not: "model and prompt".
func differIn(arms []*analysis.Arm) string {
	var words []string
	for _, d := range differences(arms) {
		words = append(words, d.word)
	}
	return plain.List(words)
}

// whatArmsAre says what three arms or more are: "3 models", "3 models at 3 efforts", or "7 arms (3 models, 3 efforts)".
func whatArmsAre(arms []*analysis.Arm) string {
	all, found := plain.Count(len(arms), "arm"), differences(arms)
	var counts, others []string
	efforts, crossed := "", 1
	for _, d := range found {
		if strings.HasSuffix(d.word, "s") || d.word == "notice" { // having none is one of their values
			return all + " that differ in " + differIn(arms)
		}
		count := plain.Count(d.values, d.word)
		if counts, crossed = append(counts, count), crossed*d.values; d.word == "effort" {
			efforts = " at " + count
		} else {
			others = append(others, count)
		}
	}
	switch {
	case len(found) == 0:
		return all
	case len(found) == 1 && found[0].values == len(arms):
		return counts[0]
	case crossed == len(arms):
		return strings.Join(others, " with ") + efforts
	}
	return all + " (" + strings.Join(counts, ", ") + ")"
}

// unit is what one go at a task is called: a request, unless it can take several.
func unit(s *analysis.Summary) string {
	if s.Run.Tools || s.Run.Imported != nil || slices.ContainsFunc(s.Arms, func(a *analysis.Arm) bool { return a.Settings.Agent != "" || a.MeanTurns != nil && *a.MeanTurns > 1 }) {
		return "attempt"
	}
	return "request"
}

// name bounds a name that the user chose, in bytes too, since some characters have no width.
func name(s string) string { return plain.Cut(plain.Abridge(s, 32), 256) }

// whole is a name that the reader may have to type, so only one of absurd length is cut.
func whole(s string) string { return plain.Cut(plain.Abridge(s, plain.Columns-4), 256) }

// short is an arm's name in every table and sentence, but for a sentence that recommends it.
func short(a *analysis.Arm) string { return name(cmp.Or(a.Short, a.Name)) }

func shortOf(s *analysis.Summary, arm string) string {
	if a := armNamed(s, &arm); a != nil {
		return short(a)
	}
	return name(arm)
}

func gateArm(g analysis.Gate) string {
	if g.Figures != nil && g.Figures.Name == g.Arm {
		return short(g.Figures)
	}
	return name(g.Arm)
}

// spelled is an arm's phrase with its name whole.
func spelled(phrase string, a *analysis.Arm) string {
	if strings.Contains(phrase, whole(a.Name)) {
		return phrase
	}
	return strings.Replace(phrase, short(a), whole(a.Name), 1)
}

// capital starts a sentence with words of our own.
func capital(s string) string { return strings.ToUpper(s[:1]) + s[1:] }
