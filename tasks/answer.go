package tasks

import (
	"slices"
	"strings"

	"github.com/go-json-experiment/json/jsontext"

	"worthit/grading"
	"worthit/internal/table"
)

// readAnswer fills in t.Answer, t.Grader and t.Tolerance, and returns the field that held the truth.
// The reply that ends a chat is the truth of a row that has no other.
func (r *reader) readAnswer(row *table.Row, t *Task, reply string) table.Value {
	t.Grader = strings.ToLower(clean(row.Get("grader").Text()))
	t.Tolerance = clean(row.Get("tolerance").Text())

	v := r.answer.get(row)
	if !r.answer.chosen() && strings.EqualFold(v.Name, "a") && row.Get("q").Kind == table.Missing {
		v = table.Value{} // the first option of a multiple-choice row
	}
	switch {
	case reply != "" && v.Kind == table.Missing && !r.answer.chosen():
		row.Remark("there is no answer field, so the assistant's last message is taken as the truth")
		t.Answer = []string{reply}
	case reply != "" && !v.Blank() && clean(v.Text()) != reply:
		row.Failf("the chat ends with the assistant's message, and %s gives another truth\nhint: make the last message the user's", table.Quote(v.Name))
	default:
		t.Answer = readTruths(row, t, v)
	}
	if len(t.Answer) == 0 {
		r.answer.failAbsent(row, v, "answer")
	}
	r.answer.remarkOnUnread(row, v, otherAnswerNames, "the truth is read from %s, not %s; to choose, use --answer-field")
	row.Fail(grading.Check(grading.Case{Question: t.Question, Answer: t.Answer, Grader: t.Grader, Tolerance: t.Tolerance}))
	return v
}

var spreadsheetErrors = []string{"#N/A", "#REF!", "#VALUE!", "#DIV/0!", "#NAME?", "#NUM!", "#NULL!"}

func readTruths(row *table.Row, t *Task, v table.Value) []string {
	if v.Blank() {
		return nil
	}
	whole := v.Unpack()
	items := whole.Items()
	if whole.Kind == table.Object {
		items = []table.Value{whole}
	}
	if t.Grader == "" && t.Tolerance == "" && slices.ContainsFunc(items, isObject) {
		row.Remark("%s holds an object, so the json grader is used; if the truth is one field of it, use --answer-field %s",
			table.Quote(v.Name), table.Quote(v.Name+".FIELD"))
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
	const boxed = `\boxed{`
	start := strings.LastIndex(text, boxed)
	if start < 0 || !strings.EqualFold(v.Name, "solution") {
		return text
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
				row.Remark(`the truth is read from the last \boxed{} of %s`, table.Quote(v.Name))
				return inner[:i]
			}
		}
	}
	return text
}
