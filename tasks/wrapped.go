package tasks

import (
	"regexp"
	"slices"
	"strings"
	"sync"

	"worthit/internal/table"
)

// openTruth takes the accepted answers out of what wraps them: an object, a worked solution or an assertion.
func (r *reader) openTruth(row *table.Row, s *shape) {
	if s.truths != nil || s.truth.Kind == table.Missing || !row.Get("grader").Blank() {
		return
	}
	if isAssertions(s.truth.Name) {
		r.readAssertions(row, s)
		return
	}
	whole := unpack(s.truth)
	if whole.Kind == table.String {
		r.openSolution(row, s, trim(whole.Text()))
		return
	}
	items := []table.Value{whole}
	if whole.Kind == table.List {
		if !strings.Contains(whole.Text(), "{") {
			return
		}
		items = whole.Items()
	}
	if len(items) > 0 && isAssertion(items[0]) {
		r.readAssertions(row, s)
		return
	}
	truths := []string{}
	for _, item := range items {
		inner, ok := r.unwrap(s, item)
		if !ok {
			return
		}
		for _, text := range cleanAll(inner) {
			if !slices.Contains(truths, text) {
				truths = append(truths, text)
			}
		}
	}
	s.truths = truths
}

// unpack returns the list or object that a spreadsheet's cell spells, and any other value as it is.
func unpack(v table.Value) table.Value {
	if v.Cell() {
		return v.Spelled()
	}
	return v
}

var statedAnswer = sync.OnceValue(func() *regexp.Regexp {
	return regexp.MustCompile(`(?:[Tt]he (?:final )?answer is:?|\n(?:Final [Aa]|A)nswer:) +(\S+?)\.?$`)
})

// openSolution takes the result out of a worked solution.
func (r *reader) openSolution(row *table.Row, s *shape, text string) {
	if strings.HasPrefix(strings.TrimLeft(text, "$ "), boxed) || strings.Contains(text, "####") {
		return
	}
	if inner, ok := lastBox(text); ok {
		row.Remark(boxedRemark, table.Quote(s.truth.Name))
		s.truths = []string{inner}
	} else if !r.OwnGrader && strings.Contains(text, "nswer") {
		if m := statedAnswer().FindStringSubmatch(text); m != nil {
			row.Remark("the truth is read from the end of %s, after %s", table.Quote(s.truth.Name), table.Quote(trim(m[0][:strings.LastIndex(m[0], m[1])])))
			s.truths = m[1:]
		}
	}
}

// unwrap returns the answers in an object that only wraps them. Any other object is a truth for the json grader.
func (r *reader) unwrap(s *shape, v table.Value) (truths []string, ok bool) {
	if !isObject(v) {
		return nil, false
	}
	members := v.Items()
	asksForJSON := r.promptOnly || strings.Contains(strings.ToLower(s.question.Text()), "json")
	switch {
	case v.Get("answer_start").Kind != table.Missing, v.Get("text").Kind == table.String && v.Get("start").Kind == table.Number && isOneOf(s.truth.Name, "answers") && !asksForJSON:
		return v.Get("text").Texts(), true
	case len(members) == 2 && v.Get("role").Text() == "assistant" && v.Get("content").Kind == table.String:
		return v.Get("content").Texts(), true
	case v.Get("aliases").Kind == table.List && v.Get("value").Kind == table.String:
		return append(v.Get("value").Texts(), v.Get("aliases").Texts()...), true
	case v.Get("spans").Kind == table.List && v.Get("types").Kind == table.List:
		return v.Get("spans").Texts(), true
	case v.Get("spans").Kind == table.List && v.Get("number").Kind == table.String:
		var date []string
		for _, piece := range v.Get("date").Items() {
			date = append(date, piece.Text())
		}
		if truths = v.Get("spans").Texts(); len(truths) > 1 {
			s.grader = "set"
		}
		return append(truths, v.Get("number").Text(), strings.Join(cleanAll(date), " ")), true
	case len(members) != 1 || isObject(members[0]) || slices.ContainsFunc(members[0].Items(), func(v table.Value) bool { return !scalar(v) }):
		return nil, false
	}
	tier := r.roleOf(members[0].Name).truth
	wraps := tier != noTruth && tier <= outputTruth || isOneOf(members[0].Name, "text", "value", "result", "response")
	return members[0].Texts(), isOneOf(s.truth.Name, "outputs", "reference_outputs", "expectations") || !asksForJSON && wraps
}
