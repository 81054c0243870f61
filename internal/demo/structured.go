package demo

import (
	"cmp"
	"slices"
	"strconv"
	"strings"

	"github.com/go-json-experiment/json/jsontext"

	"worthit/grading"
)

// writesJSON reports whether the answer goes into a JSON document.
func (t *turn) writesJSON() bool { return t.schema != nil || t.grading.ReplyField != "" }

// places returns the paths in a JSON reply where the answer may go, the likeliest first.
func (t *turn) places() [][]string {
	switch {
	case t.grading.ReplyField != "":
		return [][]string{strings.Split(t.grading.ReplyField, ".")}
	case t.task.Grader == "json":
		return [][]string{nil}
	}
	paths := fieldsOf(readSchema(t.schema).fit(nil, t.roll("filler")))
	listsTruth := func(path []string) bool {
		return slices.ContainsFunc(readSchema(t.schema).at(path).Enum, func(m jsontext.Value) bool { return slices.Contains(t.task.Answer, textOf(m)) })
	}
	if i := slices.IndexFunc(paths, listsTruth); i >= 0 {
		return paths[i : i+1]
	}
	if t.prose {
		isText := func(path []string) bool {
			s := readSchema(t.schema).at(path)
			return s.Enum == nil && textOf(s.Type) == "string"
		}
		return paths[max(0, slices.IndexFunc(paths, isText)):]
	}
	return paths
}

// allowed returns the answers that the schema lists, or nil.
func (t *turn) allowed() (answers []string) {
	if t.schema == nil {
		return nil
	}
	for _, m := range readSchema(t.schema).at(t.places()[0]).Enum {
		answers = append(answers, textOf(m))
	}
	return answers
}

// documents returns a JSON reply for each place that the answer may have.
func (t *turn) documents(answer string) (documents []string) {
	v := quote(answer)
	if t.task.Grader == "json" {
		v = valueOf(answer)
	}
	for _, path := range t.places() {
		document := nest(path, v)
		if t.schema != nil {
			document = readSchema(t.schema).fit(document, t.roll("filler", answer))
		}
		documents = append(documents, string(document))
	}
	return documents
}

// wrongDocuments returns a JSON truth with some fields wrong. There are several, since a schema may put a mistake right.
func (t *turn) wrongDocuments() (documents []string) {
	if t.task.Grader != "json" {
		return nil
	}
	for try := range 8 {
		documents = append(documents, string(t.spoil(valueOf(t.truths()[0]), t.roll("fields", strconv.Itoa(try)))))
	}
	return documents
}

// spoil makes one field wrong, and now and then others. Some fields are harder than the rest, in every task.
func (t *turn) spoil(v jsontext.Value, d dice) jsontext.Value {
	paths, risks := fieldsOf(v), []float64{}
	for _, path := range paths {
		risks = append(risks, d.Float64()*newDice(append([]string{t.seed}, path...)...).between(0.4, 1))
	}
	worst := slices.Max(risks)
	for i, path := range paths {
		if risks[i] >= min(worst, 0.6) {
			v = change(v, path, func(field jsontext.Value) jsontext.Value { return t.mistaken(field, d) })
		}
	}
	return v
}

// mistaken returns another value, of the same type where it can.
func (t *turn) mistaken(v jsontext.Value, d dice) jsontext.Value {
	if list := items(v); len(list) > 0 {
		i := d.IntN(len(list))
		list[i] = t.spoil(list[i], d)
		return array(list)
	}
	switch v.Kind() {
	case 't', 'f':
		return jsontext.Value(strconv.FormatBool(v.Kind() == 'f'))
	case '[':
		return array([]jsontext.Value{quote(t.words.unknown)})
	case '0', '"':
		for _, near := range mistakes(textOf(v), t.task.Question, d) {
			if near != textOf(v) && v.Kind() == '"' {
				return quote(near)
			} else if near != textOf(v) && valueOf(near).Kind() == '0' {
				return valueOf(near)
			}
		}
	}
	return quote(t.words.unknown)
}

// chooseCalls returns the calls of a task for the call grader. A wrong reply has a wrong argument or
// lacks a call, or else it has a call too many.
func (t *turn) chooseCalls(right bool) []grading.Call {
	var calls []grading.Call
	if len(t.task.Answer) > 0 {
		calls = readCalls(valueOf(t.task.Answer[0]))
	}
	if right {
		return calls
	}
	d := t.roll("calls")
	if len(calls) == 0 {
		if len(t.tools) == 0 {
			return nil
		}
		f := t.tools[d.IntN(len(t.tools))].Function
		return []grading.Call{{Name: f.Name, Arguments: string(readSchema(f.Parameters).fitObject(nil, d))}}
	}
	i := d.IntN(len(calls))
	if given := valueOf(calls[i].Arguments); len(members(given)) > 0 && d.chance(0.6) {
		spoiled := slices.Clone(calls)
		spoiled[i].Arguments = string(t.spoil(given, d))
		return spoiled
	}
	return slices.Delete(calls, i, i+1)
}

// readCalls reads a truth: one call, or a list of them. Arguments may be left out, or be JSON in a string.
func readCalls(truth jsontext.Value) (calls []grading.Call) {
	list := items(truth)
	if truth.Kind() == '{' {
		list = []jsontext.Value{truth}
	}
	for _, call := range list {
		arguments := get(call, "arguments")
		if arguments.Kind() == 'n' {
			arguments = nil
		}
		calls = append(calls, grading.Call{Name: textOf(get(call, "name")), Arguments: cmp.Or(textOf(arguments), "{}")})
	}
	return calls
}
