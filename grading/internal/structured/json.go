package structured

import (
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"

	"worthit/grading/internal/compare"
	"worthit/grading/internal/extract"
	"worthit/grading/internal/lex"
	"worthit/grading/internal/number"
	"worthit/internal/plain"
)

// gradeJSON accepts JSON that has the fields and values of one of the answers.
func gradeJSON(b extract.Block, answers []string) (best compare.Result, err error) {
	for i, a := range answers {
		want := jsonValue(a)
		if want == nil {
			return best, fmt.Errorf("answer %q is not JSON\nhint: give the required fields and values, such as {\"total\": 42}", plain.Cut(a, 40))
		}
		if r := compareJSON(b, want); i == 0 || r.Match == compare.Equal {
			best = r
		}
	}
	return best, nil
}

func compareJSON(b extract.Block, want jsontext.Value) compare.Result {
	got, text := jsonIn(b, want.Kind())
	if got == nil && b.Prefixed && !strings.ContainsAny(b.Text, "{[") { // "Answer: see above"
		got, text = jsonIn(extract.Block{Text: b.Reply}, want.Kind())
	}
	if got == nil {
		return compare.NoAnswer(b.Text, "no valid JSON in the answer")
	}
	if fault := jsonFault(want, got, "$"); fault != "" {
		return compare.Reject(text, fault)
	}
	return compare.Accept(text, "has the required fields and values")
}

// lenient lets the last of two fields with one name count, and allows broken UTF-8.
var lenient = json.JoinOptions(jsontext.AllowDuplicateNames(true), jsontext.AllowInvalidUTF8(true))

// jsonValue returns s if it is one JSON value, and otherwise nil.
func jsonValue(s string) jsontext.Value {
	if v := jsontext.Value(strings.TrimSpace(s)); v.IsValid(lenient) {
		return v
	}
	return nil
}

// decode returns valid JSON as a T, if it is of T's kind.
func decode[T any](v jsontext.Value) (t T, ok bool) {
	ok = v.Kind() != 'n' && json.Unmarshal(v, &t, lenient) == nil
	return t, ok
}

// jsonIn finds a value of the wanted kind, or nil: the first after a prefix,
// and otherwise the last. Values nested in others, even broken ones, do not count.
func jsonIn(b extract.Block, kind jsontext.Kind) (got jsontext.Value, text string) {
	if kind != '{' && kind != '[' {
		readings := b.Readings()
		text = undecorated(readings[len(readings)-1])
		return jsonValue(b.Near(text)), text
	}
	for s := b.Near(b.Text); got == nil || !b.Prefixed; {
		i := strings.IndexAny(s, "{"+kind.String())
		if i < 0 {
			break
		}
		candidate := s[i:][:jsonLength(s[i:])]
		if v := jsonValue(candidate); v.Kind() == kind {
			got, text = v, candidate
		}
		s = s[i+len(candidate):]
	}
	return got, text
}

// jsonLength returns the length of the bracketed text that starts s, valid or
// not. It ends early at a code fence, or at a bracket that cannot start JSON.
func jsonLength(s string) int {
	if next := lex.ByteAt(strings.TrimLeft(s[1:], " \t\r\n"), 0); s[0] == '{' && next != '"' && next != '}' {
		return 1
	}
	depth, quoted := 0, false
	for i := 0; i < len(s); i++ {
		switch c := s[i]; {
		case quoted && c == '\\':
			i++
		case c == '"', quoted && c == '\n':
			quoted = !quoted
		case quoted:
		case c == '`':
			return i
		default:
			if depth += lex.Nesting(c); depth == 0 {
				return i + 1
			}
		}
	}
	return len(s)
}

// jsonFault names the first place where got lacks what want requires, or
// returns "". Objects may have further fields; arrays must match in order.
func jsonFault(want, got jsontext.Value, path string) string {
	switch want.Kind() {
	case '{':
		fields, _ := decode[map[string]jsontext.Value](want)
		object, ok := decode[map[string]jsontext.Value](got)
		if !ok {
			return path + " is not an object"
		}
		for _, name := range slices.Sorted(maps.Keys(fields)) {
			at := plain.Cut(path+"."+name, 80)
			if object[name] == nil {
				return at + " is missing"
			}
			if fault := jsonFault(fields[name], object[name], at); fault != "" {
				return fault
			}
		}
	case '[':
		items, _ := decode[[]jsontext.Value](want)
		array, ok := decode[[]jsontext.Value](got)
		if !ok || len(array) != len(items) {
			return fmt.Sprintf("%s is not an array of %d", path, len(items))
		}
		for i := range items {
			if fault := jsonFault(items[i], array[i], plain.Cut(fmt.Sprintf("%s[%d]", path, i), 80)); fault != "" {
				return fault
			}
		}
	case '0':
		if got.Kind() != '0' || string(got) != string(want) && !jsonNumber(got).Equals(jsonNumber(want)) {
			return path + " has another value"
		}
	default:
		a, _ := decode[string](want)
		if b, _ := decode[string](got); a != b || got.Kind() != want.Kind() {
			return path + " has another value"
		}
	}
	return ""
}

func jsonNumber(n jsontext.Value) number.Value {
	v, _, _ := number.Evaluate(string(n), 0)
	return v
}
