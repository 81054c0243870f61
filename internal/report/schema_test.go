package report_test

import (
	"os"
	"reflect"
	"strings"
	"testing"

	"github.com/santhosh-tekuri/jsonschema/v6"
	"github.com/tidwall/gjson"

	"worthit/internal/analysis"
)

const schemaPath = "../../docs/report.schema.json"

func TestJSONFollowsTheSchema(t *testing.T) {
	schema, err := jsonschema.NewCompiler().Compile(schemaPath)
	if err != nil {
		t.Fatal(err)
	}
	for _, e := range examples(t) {
		document, err := jsonschema.UnmarshalJSON(strings.NewReader(render(t, "json", e.Report)))
		if err == nil {
			err = schema.Validate(document)
		}
		if err != nil {
			t.Errorf("%s: %v", e.name, err)
		}
	}
}

// The schema allows keys to be added, so validating cannot show that it is whole.
func TestTheSchemaDescribesEveryKeyAndNoOther(t *testing.T) {
	text, err := os.ReadFile(schemaPath)
	if err != nil {
		t.Fatal(err)
	}
	root := gjson.ParseBytes(text)
	resolve := func(schema gjson.Result) gjson.Result {
		if name, ok := strings.CutPrefix(schema.Get("$ref").Str, "#/$defs/"); ok {
			return root.Get("$defs." + name)
		}
		return schema
	}
	// unseen holds the described keys, by their place in the file, that no example has had.
	unseen, seen := map[int]string{}, map[int]bool{}
	var walk func(path string, value, schema gjson.Result)
	walk = func(path string, value, schema gjson.Result) {
		schema = resolve(schema)
		if value.IsArray() {
			for _, item := range value.Array() {
				walk(path, item, schema.Get("items"))
			}
		}
		if !value.IsObject() || schema.Get("additionalProperties").Exists() {
			return
		}
		schema.Get("properties").ForEach(func(key, property gjson.Result) bool {
			unseen[property.Index] = path + "." + key.Str
			seen[property.Index] = seen[property.Index] || value.Get(key.Str).Exists()
			return true
		})
		for key, field := range value.Map() {
			property := schema.Get("properties." + key)
			if resolve(property).Get("description").Str == "" {
				t.Errorf("%s.%s is not described", path, key)
			}
			walk(path+"."+key, field, property)
		}
	}
	for _, e := range examples(t) {
		walk("", gjson.Parse(render(t, "json", e.Report)), root)
	}
	for place, path := range unseen {
		if !seen[place] {
			t.Errorf("%s is described, but no example has it", path)
		}
	}
	for _, key := range keysOf(reflect.TypeFor[analysis.Summary]()) {
		if !strings.Contains(string(text), `"`+key+`": {`) {
			t.Errorf("%s is not described", key)
		}
	}
}

// keysOf finds also the keys that are left out when empty.
func keysOf(t reflect.Type) (keys []string) {
	switch t.Kind() {
	case reflect.Pointer, reflect.Slice:
		return keysOf(t.Elem())
	case reflect.Struct:
		for field := range t.Fields() {
			if key, _, _ := strings.Cut(field.Tag.Get("json"), ","); key != "" && key != "-" {
				keys = append(append(keys, key), keysOf(field.Type)...)
			}
		}
	}
	return keys
}
