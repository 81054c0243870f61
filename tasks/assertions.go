package tasks

import (
	"regexp"
	"strings"
	"sync"

	"worthit/internal/table"
)

// An assertion is a truth as promptfoo writes it, such as icontains:Lima.
type assertion struct {
	kind   string
	values []string
}

var assertionText = sync.OnceValue(func() *regexp.Regexp {
	return regexp.MustCompile(`(?s)^((?:not-)?(?:equals|i?contains(?:-[a-z]+)?|regex|starts-with|is-[a-z-]+|llm-rubric|model-graded-[a-z]+|factuality|answer-relevance|context-[a-z]+|g-eval|grade|similar|levenshtein|rouge-n|bleu|javascript|python|fn|eval|file|cost|latency))(?:\([\d.]+\))?(?::(.*))?$`)
})

// parseAssertion does not take a plain word, such as "python", for an assertion.
func parseAssertion(text string) (a assertion, ok bool) {
	if !strings.ContainsAny(text, ":-") {
		return a, false
	}
	m := assertionText().FindStringSubmatch(text)
	if m == nil || !strings.Contains(text, ":") && !isOneOf(text, "is-json", "contains-json", "is-sql", "is-xml", "is-refusal") {
		return a, false
	}
	if strings.HasSuffix(m[1], "-any") {
		return assertion{m[1], strings.Split(m[2], ",")}, true
	}
	return assertion{m[1], []string{m[2]}}, true
}

func isAssertions(column string) bool {
	return isOneOf(column, "assert", "assertions") || strings.HasPrefix(column, "__") && strings.HasPrefix(strings.ToLower(column), "__expected")
}

// isAssertion reports whether a value is an assertion as an object, such as {"type": "icontains", "value": "Lima"}.
func isAssertion(v table.Value) bool {
	if v.Get("value").Kind == table.Missing {
		return false
	}
	kind := v.Get("type").Text()
	return kind == "equals" || strings.Contains(kind, "contains") || kind == "llm-rubric"
}

// readAssertions turns a row's one assertion into a grader of ours, and its rubrics into the task's.
func (r *reader) readAssertions(row *table.Row, s *shape) {
	var found []assertion
	for _, v := range row.Values() {
		if !isAssertions(v.Name) && v.Name != s.truth.Name || v.Blank() || r.answer.chosen() && !r.answer.named(v.Name) {
			continue
		}
		s.use(v.Name)
		if a, ok := parseAssertion(trim(v.Text())); ok {
			found = append(found, a)
			continue
		}
		for _, item := range oneOrMany(unpack(v)) {
			if item.Get("type").Blank() {
				found = append(found, assertion{values: v.Texts()})
				break
			}
			found = append(found, assertion{item.Get("type").Text(), item.Get("value").Texts()})
		}
	}
	s.truths = []string{}
	for _, a := range found {
		for i, value := range a.values {
			if strings.Contains(value, "{{") {
				a.values[i] = Prompt{{Content: value}}.Fill(Task{Columns: columnsOf(row.Values())})[0].Content
			}
		}
		grader, known := assertionGraders[a.kind]
		switch {
		case a.kind == "llm-rubric" || a.kind == "grade":
			s.rubric = strings.Join(cleanAll(append([]string{s.rubric}, a.values...)), "\n")
			if !r.OwnGrader {
				r.needsGrader = true
				row.Failf("the assertion %s needs a judge\nhint: add --judge MODEL", table.Quote(a.kind))
			}
		case known && len(s.truths) == 0:
			row.Remark("%s holds assertions, and each is graded by the nearest grader", table.Quote(s.truth.Name))
			s.grader, s.truths = grader, append(s.truths, a.values...)
		case r.OwnGrader:
			r.warn(row, "the assertion %s is left to your grader, which gets it among the task's columns", table.Quote(a.kind))
		case known:
			r.needsGrader = true
			row.Failf("the row has several assertions, and a task has one grader\nhint: keep one, or check them with --grader-cmd")
		default:
			r.needsGrader = true
			row.Failf("no grader matches the assertion %s\nhint: check it with --grader-cmd, or use equals, contains or regex", table.Quote(a.kind))
		}
	}
}

var assertionGraders = map[string]string{
	"": "", "equals": "", "regex": "regex", "contains": "contains", "icontains": "contains", "contains-any": "contains", "icontains-any": "contains",
}
