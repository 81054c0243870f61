package tasks

import (
	"fmt"
	"regexp"
	"slices"
	"strings"
	"sync"

	"worthit/internal/table"
)

// Members of the object around the rows that every task would need.
var (
	outerInstructions = []string{"task_prefix", "instruction", "instructions", "system", "system_prompt", "prompt"}
	outerTemplates    = []string{"prompts", "template", "prompt_template"}
)

// warnOfHeading points at an instruction or a passage that stands once, above the rows or in the object around them.
func (r *reader) warnOfHeading(row *table.Row) {
	const unseen = "the model will not see %s, which stands outside the rows; if the model should see it, "
	note := func(name, text string) {
		switch {
		case r.promptOnly:
		case isOneOf(name, outerTemplates...), isOneOf(name, "prompt") && (strings.Contains(text, "{{") || isURL(text)):
			r.warn(row, unseen+"put each prompt's text in a --prompt file", table.Quote(name))
		case isPhrase(text) && (isOneOf(name, outerInstructions...) || isOneOf(name, contextNames...) || r.roleOf(name).context):
			r.warn(row, unseen+"give its text to --system or put it in a --prompt file", table.Quote(name))
		}
	}
	for _, v := range row.Around() {
		switch {
		case v.Blank(), holdsRow(v, row):
		case isOneOf(v.Name, "default_test") && (!v.Get("assert").Blank() || !v.Get("vars").Blank()):
			r.warn(row, "the assertions and variables in %s stand outside the rows, and are not used; copy those that matter into each row", table.Quote(v.Name))
		default:
			note(v.Name, v.Text())
		}
	}
	for line := range strings.Lines(row.Heading()) {
		if name, text, ok := strings.Cut(line, ": "); ok && row.Around() == nil {
			note(name, text)
		}
	}
}

// holdsRow reports whether a member of the object around the rows is the rows themselves, given the first.
func holdsRow(v table.Value, first *table.Row) bool {
	items := v.Items()
	return len(items) > 0 && isObject(items[0]) && slices.ContainsFunc(items[0].Items(), func(field table.Value) bool {
		own, _ := first.Only(field.Name)
		return !own.Blank() && own.Text() == field.Text()
	})
}

var asksForAll = sync.OnceValue(func() *regexp.Regexp {
	return regexp.MustCompile(`(?i)(?:^|[.:!?\n]\s*|please |can you )(?:(?:list|enumerate|extract) |` +
		`(?:name|find|give|identify|select|return|choose|pick|(?:who|what|which) (?:are|were))(?: me)? (?:all|every|each|both)\b)|all that apply|列出|列举|找出所有`)
})

// noteAsking compares what a row asks with its truth.
func (r *reader) noteAsking(row *table.Row, s *shape, t *Task) {
	if s.truthRole.label {
		r.truths.labels++
	}
	if len(r.prompts) > 0 && strings.ContainsAny(t.Question, "?？") {
		r.truths.questions++
	}
	if len(t.Answer) < 2 || t.Grader != "" || t.Tolerance != "" || s.lettered || r.OwnGrader || r.truths.askedForAll || areForms(t.Answer) {
		return
	}
	texts := t.texts()
	for _, m := range slices.Concat(r.prompts...) {
		texts = append(texts, m.Content)
	}
	if r.truths.askedForAll = slices.ContainsFunc(texts, asksForAll().MatchString); r.truths.askedForAll {
		r.warn(row, `the question asks for a list, but any one of %s passes; to require them all, give the row "grader": "set", or "exact" if one is enough`, table.QuoteAll(t.Answer))
	}
}

func shortestOf(truths []string) string {
	return slices.MinFunc(truths, func(a, b string) int { return len(a) - len(b) })
}

// areForms reports whether truths are surely forms of one answer: each holds the shortest, or is a whole list itself.
func areForms(truths []string) bool {
	shortest := strings.ToLower(shortestOf(truths))
	return !isNumber(shortest) && !slices.ContainsFunc(truths, func(truth string) bool { return !strings.Contains(strings.ToLower(truth), shortest) }) ||
		!slices.ContainsFunc(truths, func(truth string) bool { return !strings.Contains(truth, ", ") && !strings.Contains(truth, " and ") })
}

// promptWarnings points at a prompt that sends only texts, where nothing else says what to do with them.
func (r *reader) promptWarnings() []string {
	for _, p := range r.prompts {
		names := p.Variables()
		if r.Instructed || names == nil || p.hasOwnWords() {
			continue
		}
		has := func(is func(name string, role *role) bool) bool {
			return slices.ContainsFunc(names, func(name string) bool { return is(lastName(name), r.roleOf(lastName(name))) })
		}
		mostAsk := 2*r.truths.questions > len(r.tasks)
		asks := has(func(name string, role *role) bool {
			return role.question > 0 && (!role.inputs || mostAsk) || role.choices || isOneOf(name, outerInstructions...) || isOneOf(name, "task")
		})
		isText := has(func(_ string, role *role) bool { return role.text })
		if !asks && (2*r.truths.labels > len(r.tasks) || isText && !mostAsk) {
			return []string{fmt.Sprintf("%s: a prompt holds only variables, such as %s, so nothing says what to do; "+
				"write your instruction and any labels in it, or give them to --system", r.file, braces(names[0]))}
		}
	}
	return nil
}

// hasOwnWords reports whether a prompt has words other than the names of its variables, as in "Body: {{body}}".
func (p Prompt) hasOwnWords() bool {
	names := wordsOf(strings.Join(p.Variables(), " "))
	return slices.ContainsFunc(p, func(m Message) bool {
		return slices.ContainsFunc(wordsOf(m.Content), func(word string) bool { return !slices.Contains(names, word) })
	})
}
