package grading

import (
	"encoding/json"
	"fmt"
	"maps"
	"slices"
	"strings"
)

// jsonGrader accepts JSON that has the fields and values of one of the answers.
func jsonGrader(answers []string) (longGrader, error) {
	var wants []any
	for _, a := range answers {
		want, ok := decodeJSON(a)
		if !ok {
			return nil, fmt.Errorf("answer %q is not JSON\nhint: give the required fields and values, such as {\"total\": 42}", clip(a, 40))
		}
		wants = append(wants, want)
	}
	return func(b block) attempt {
		var first attempt
		for i, want := range wants {
			a := attempt{b.text, finding{absent, "no valid JSON in the answer"}}
			got, text, ok := jsonIn(b, want)
			if !ok && b.prefixed && !strings.ContainsAny(b.text, "{[") { // "Answer: see above"
				got, text, ok = jsonIn(block{text: b.reply}, want)
			}
			if ok {
				a = attempt{text, finding{equal, "has the required fields and values"}}
				if fault := jsonFault(want, got, "$"); fault != "" {
					a.finding = finding{differs, fault}
				}
			}
			if i == 0 || a.match == equal {
				first = a
			}
		}
		return first
	}, nil
}

// decodeJSON reads text that is one JSON value, and keeps its numbers exact.
func decodeJSON(s string) (v any, ok bool) {
	d := json.NewDecoder(strings.NewReader(s))
	d.UseNumber()
	ok = d.Decode(&v) == nil && strings.TrimSpace(s[d.InputOffset():]) == ""
	return v, ok
}

// jsonIn finds a value of the same shape as want: the first after a prefix,
// and otherwise the last. Values nested in others, even broken ones, are not it.
func jsonIn(b block, want any) (got any, text string, ok bool) {
	var opener byte
	switch want.(type) {
	case map[string]any:
		opener = '{'
	case []any:
		opener = '['
	default:
		readings := b.readings()
		text = undecorated(readings[len(readings)-1])
		got, ok = decodeJSON(b.near(text))
		return got, text, ok
	}
	for s := b.near(b.text); !ok || !b.prefixed; {
		i := strings.IndexAny(s, "{"+string(opener))
		if i < 0 {
			break
		}
		candidate := s[i:][:jsonLength(s[i:])]
		if candidate[0] == opener && json.Valid([]byte(candidate)) {
			text, ok = candidate, true
		}
		s = s[i+len(candidate):]
	}
	got, _ = decodeJSON(text)
	return got, text, ok
}

// jsonLength returns the length of the bracketed text that starts s, valid or
// not. It ends early at a code fence, or at a bracket that cannot start JSON.
func jsonLength(s string) int {
	if next := byteAt(strings.TrimLeft(s[1:], " \t\r\n"), 0); s[0] == '{' && next != '"' && next != '}' {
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
			if depth += nesting(c); depth == 0 {
				return i + 1
			}
		}
	}
	return len(s)
}

// jsonFault names the first place where got lacks what want requires, or
// returns "". Objects may have further fields; arrays must match in order.
func jsonFault(want, got any, path string) string {
	switch want := want.(type) {
	case map[string]any:
		object, ok := got.(map[string]any)
		if !ok {
			return path + " is not an object"
		}
		for _, name := range slices.Sorted(maps.Keys(want)) {
			at := clip(path+"."+name, 80)
			member, ok := object[name]
			if !ok {
				return at + " is missing"
			}
			if fault := jsonFault(want[name], member, at); fault != "" {
				return fault
			}
		}
		return ""
	case []any:
		array, ok := got.([]any)
		if !ok || len(array) != len(want) {
			return fmt.Sprintf("%s is not an array of %d", path, len(want))
		}
		for i := range want {
			if fault := jsonFault(want[i], array[i], clip(fmt.Sprintf("%s[%d]", path, i), 80)); fault != "" {
				return fault
			}
		}
		return ""
	case json.Number:
		if n, ok := got.(json.Number); ok && (n == want || jsonNumber(n).equals(jsonNumber(want))) {
			return ""
		}
	default:
		if want == got {
			return ""
		}
	}
	return path + " has another value"
}

func jsonNumber(n json.Number) value {
	digits, negative := strings.CutPrefix(string(n), "-")
	v, _ := decimalAt(digits)
	if negative {
		return v.negated()
	}
	return v
}
