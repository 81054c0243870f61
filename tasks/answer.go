package tasks

import (
	"cmp"
	"slices"
	"strings"

	"github.com/go-json-experiment/json/jsontext"

	"worthit/grading"
	"worthit/internal/table"
)

// readAnswer fills in t.Answer, t.Grader and t.Tolerance.
// The reply that ends a chat is the truth of a row that has no other.
func (r *reader) readAnswer(row *table.Row, s *shape, t *Task, reply string) {
	t.Grader = cmp.Or(strings.ToLower(clean(row.Get("grader").Text())), s.grader)
	t.Tolerance = clean(row.Get("tolerance").Text())

	v := s.truth
	if reply != "" && s.truthRole.truth >= markedTruth && !isOneOf(v.Name, answerNames...) && !r.answer.chosen() {
		v = table.Value{} // the chat's own last message is the surer truth
	}
	switch {
	case t.Grader == "call" && !r.FirstReleaseRules:
		t.Tools = readTools(row, s)
		t.Answer = readCalls(row, v, t.Tools)
	case s.truths != nil && reply == "":
		t.Answer = cleanAll(s.truths)
	case reply != "" && v.Kind == table.Missing && !r.answer.chosen():
		row.Remark("there is no answer field, so the assistant's last message is taken as the truth")
		t.Answer = []string{reply}
	case reply != "" && !v.Blank() && clean(v.Text()) != reply:
		row.Failf("the chat ends with the assistant's message, and %s gives another truth\nhint: make the last message the user's", table.Quote(v.Name))
	default:
		t.Answer = r.readTruths(row, t, v)
	}
	switch {
	case len(t.Answer) > 0:
		if !v.Blank() {
			noteSource(&r.sources.Answers, r.answer.pathTo(v))
		}
	case r.OwnGrader && t.Grader != "call" && (v.Kind != table.Missing || !r.answer.chosen() || len(r.tasks) > 0):
		t.Answer = []string{}
		return
	case t.Rubric != "" && !r.OwnGrader && t.Grader != "call":
		r.needsGrader = true
		row.Failf("this task has a rubric and no answer\nhint: add --judge MODEL, and that model will grade by the rubric")
	default:
		r.failAbsent(row, r.answer, v)
	}
	if len(r.variables) == 0 && !s.marked && !s.doubted {
		r.answer.remarkOnUnread(row, v, otherAnswerNames, unreadTruth)
	}
	row.Fail(grading.Check(grading.Case{Question: t.Question, Answer: t.Answer, Grader: t.Grader, Tolerance: t.Tolerance}))
}

var spreadsheetErrors = []string{"#N/A", "#REF!", "#VALUE!", "#DIV/0!", "#NAME?", "#NUM!", "#NULL!"}

func (r *reader) readTruths(row *table.Row, t *Task, v table.Value) []string {
	if v.Blank() {
		return nil
	}
	whole := v.Unpack()
	items := whole.Items()
	if whole.Kind == table.Object {
		items = []table.Value{whole}
	}
	if t.Grader == "" && t.Tolerance == "" && slices.ContainsFunc(items, isObject) {
		if members := whole.Items(); isObject(whole) && len(members) > 0 {
			row.Remark("%s holds an object, so the json grader is used; if the truth is one field of it, name that, as in %s",
				table.Quote(v.Name), answerFlag(r.answer.pathTo(v)+"."+members[0].Name))
		} else {
			row.Remark("%s holds objects, so the json grader is used", table.Quote(v.Name))
		}
		t.Grader = "json"
	}

	switch {
	case t.Grader == "json" && !scalar(whole):
		return jsonTruths(whole, items)
	case v.Cell() && t.Grader == "regex":
		return []string{clean(v.Text())} // ["'] and [] are patterns, not lists
	case slices.ContainsFunc(items, func(item table.Value) bool { return !scalar(item) }) && !v.Cell():
		row.Failf("%s must be text, a number, true or false, or a list of those\nhint: to compare objects or lists, set \"grader\": \"json\"", table.Quote(v.Name))
	case v.Cell() && slices.Contains(spreadsheetErrors, v.Text()):
		row.Failf("the answer is the spreadsheet error %s\nhint: mend the formula; if this really is the truth, write it as a list: [%[1]q]", v.Text())
	}
	truths := v.Texts()
	if whole.Kind == table.String && (t.Grader == "" || t.Grader == "tolerance") {
		truths[0] = finalAnswer(row, v)
	}
	return cleanAll(truths)
}

func isObject(v table.Value) bool { return v.Kind == table.Object }

// jsonTruths returns each accepted document as compact JSON text. A list is a list of accepted documents if every
// item is an object, or the text of a document; any other list is itself the one document.
func jsonTruths(whole table.Value, items []table.Value) []string {
	isDocument := func(v table.Value) bool {
		return isObject(v) || v.Kind == table.String && jsontext.Value(v.Text()).IsValid(jsontext.AllowDuplicateNames(true), jsontext.AllowInvalidUTF8(true))
	}
	if len(items) == 0 || slices.ContainsFunc(items, func(v table.Value) bool { return !isDocument(v) }) {
		items = []table.Value{whole}
	}
	truths := make([]string, len(items))
	for i, item := range items {
		truths[i] = item.Text()
		if document := jsontext.Value(item.Text()); item.Kind != table.String && document.Compact() == nil {
			truths[i] = string(document)
		}
	}
	return cleanAll(truths)
}

// finalAnswer takes the truth out of a worked solution: what follows "####" on the last line (GSM8K), or the last
// \boxed{} of a field named solution (MATH). It returns any other text whole.
func finalAnswer(row *table.Row, v table.Value) string {
	text := trim(v.Text())
	lastLine := text[strings.LastIndexByte(text, '\n')+1:]
	if i := strings.LastIndex(lastLine, "####"); i >= 0 && strings.Trim(lastLine[i:], "# ") != "" {
		return lastLine[i+len("####"):]
	}
	if inner, ok := lastBox(text); ok && strings.EqualFold(v.Name, "solution") {
		row.Remark(boxedRemark, table.Quote(v.Name))
		return inner
	}
	return text
}

const (
	boxed       = `\boxed{`
	boxedRemark = `the truth is read from the last \boxed{} of %s`
)

func lastBox(text string) (inner string, ok bool) {
	start := strings.LastIndex(text, boxed)
	if start < 0 {
		return "", false
	}
	inner, depth := text[start+len(boxed):], 1
	for i := 0; i < len(inner); i++ {
		switch inner[i] {
		case '\\':
			i++
		case '{':
			depth++
		case '}':
			if depth--; depth == 0 {
				return inner[:i], true
			}
		}
	}
	return "", false
}
