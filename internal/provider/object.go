package provider

import (
	"fmt"
	"slices"
	"strings"

	"github.com/go-json-experiment/json/jsontext"
	"github.com/tidwall/gjson"
)

// An object is a JSON object that keeps its order, and its values as written.
type object []member

type member struct{ name, value string } // value is JSON

// parseObject splits valid JSON into its members. Anything but an object has none.
func parseObject(text string) object {
	var o object
	eachMember(gjson.Parse(text), func(name string, value gjson.Result) {
		o.set(name, value.Raw)
	})
	return o
}

func (o object) index(name string) int {
	return slices.IndexFunc(o, func(m member) bool { return m.name == name })
}

// get returns the value of a member, or "".
func (o object) get(name string) string {
	if i := o.index(name); i >= 0 {
		return o[i].value
	}
	return ""
}

func (o *object) set(name, value string) {
	if i := o.index(name); i >= 0 {
		(*o)[i].value = value
		return
	}
	*o = append(*o, member{name, value})
}

func (o *object) remove(name string) {
	*o = slices.DeleteFunc(*o, func(m member) bool { return m.name == name })
}

// merge adds the members of other, and merges objects that both have. Where
// they disagree it fails, and the error is the dotted name of the member.
func (o *object) merge(other object) error {
	for _, m := range other {
		switch old := o.get(m.name); {
		case old == "" || old == m.value:
			o.set(m.name, m.value)
		case old[0] == '{' && m.value[0] == '{':
			inner := parseObject(old)
			if err := inner.merge(parseObject(m.value)); err != nil {
				return fmt.Errorf("%s.%w", m.name, err)
			}
			o.set(m.name, inner.String())
		default:
			return fmt.Errorf("%s", m.name)
		}
	}
	return nil
}

// appendTo appends each member with a comma before it.
func (o object) appendTo(b []byte) []byte {
	for _, m := range o {
		b = append(append(appendQuoted(append(b, ','), m.name), ':'), m.value...)
	}
	return b
}

func (o object) String() string {
	if len(o) == 0 {
		return "{}"
	}
	b := o.appendTo(nil)
	b[0] = '{'
	return string(append(b, '}'))
}

func array(values []string) string { return "[" + strings.Join(values, ",") + "]" }

func quote(s string) string { return string(appendQuoted(nil, s)) }

func appendQuoted(b []byte, s string) []byte {
	b, _ = jsontext.AppendQuote(b, s) // its one error is invalid UTF-8, which it also replaces
	return b
}

// validJSON guards gjson, which reads a torn body without complaint.
func validJSON(b []byte) bool {
	return jsontext.Value(b).IsValid(jsontext.AllowInvalidUTF8(true), jsontext.AllowDuplicateNames(true))
}

// eachMember visits the members of an object in one pass.
func eachMember(v gjson.Result, visit func(name string, value gjson.Result)) {
	if v.IsObject() {
		v.ForEach(func(name, value gjson.Result) bool {
			visit(name.Str, value)
			return true
		})
	}
}

// eachElement visits the elements of an array in one pass.
func eachElement(v gjson.Result, visit func(gjson.Result)) {
	if v.IsArray() {
		v.ForEach(func(_, value gjson.Result) bool {
			visit(value)
			return true
		})
	}
}
