package table

import (
	"fmt"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"
)

// first returns the field "v" of a file's first row.
func first(t *testing.T, text string) Value {
	t.Helper()
	var v Value
	err := Read("f", strings.NewReader(text), Options{Need: [][]string{{"v"}}}, func(row *Row) error {
		if row.Number == 1 {
			v = row.Get("v")
		}
		return nil
	})
	if err != nil {
		t.Fatal(err)
	}
	return v
}

func cell(t *testing.T, text string) Value { return first(t, "n\tv\n1\t"+text) }

func TestValuesArriveAsWritten(t *testing.T) {
	for text, kind := range map[string]Kind{
		"0": Number, "1.50": Number, "12345678901234567890": Number, "-1E3": Number, "false": Bool, `[1, "a"]`: List, `{"a": 1.0}`: Object,
	} {
		if v := first(t, `{"v": `+text+` }`); v.Kind != kind || v.Text() != text || v.Blank() {
			t.Errorf("%s: got %+v", text, v)
		}
	}
	for _, text := range []string{`{"v": null}`, `{"v": " "}`, `{"w": 1}`, "v,w\n,1"} {
		if v := first(t, text); !v.Blank() || v.Texts() != nil {
			t.Errorf("%s: got %+v, want a blank", text, v)
		}
	}
}

func TestTexts(t *testing.T) {
	for text, want := range map[string][]string{
		`plain`:           {"plain"},
		`["a", "b"]`:      {"a", "b"},
		`['a', "it's"]`:   {"a", "it's"},
		`['a' 'b\'s, c']`: {"a", "b's, c"},
		`[1, 2]`:          {"[1, 2]"},
		`[0, 1)`:          {"[0, 1)"},
		`['a', 2]`:        {"['a', 2]"},
	} {
		if got := cell(t, text).Texts(); !cmp.Equal(got, want) {
			t.Errorf("%s: got %q, want %q", text, got, want)
		}
	}
	if got, want := first(t, `{"v": "[\"a\"]"}`).Texts(), []string{`["a"]`}; !cmp.Equal(got, want) {
		t.Errorf("a JSON string was unpacked: %q", got)
	}
}

func TestNumbers(t *testing.T) {
	show := func(n any, err error) string {
		if err != nil {
			return err.Error()
		}
		return fmt.Sprint(n)
	}
	for _, c := range []struct{ text, float, whole string }{
		{"12.0", "12", "12"},
		{"$1.25", "1.25", "not a whole number"},
		{"1.25E+02", "125", "125"},
		{"１２", "12", "12"},
		{"0,125", "0.125", "not a whole number"},
		{"1,234.5", "1234.5", "not a whole number"},
		{"1.234,5", "1234.5", "not a whole number"},
		{"12\u00a0345", "12345", "12345"},
		{"-1,234,567", "-1.234567e+06", "-1234567"},
		{"1,500", "write 1500 or 1.5", "1500"},
		{"1.000", "1", "write 1000 or 1"},
		{"1e30", "1e+30", "too large"},
		{"1,2,3", "not a number", "not a number"},
		{"NaN", "not a number", "not a number"},
		{"inf", "not a number", "not a number"},
		{"0x1p4", "not a number", "not a number"},
		{"", "not a number", "not a number"},
	} {
		v := cell(t, c.text)
		for _, pair := range [][2]string{{show(v.Float()), c.float}, {show(v.Int()), c.whole}} {
			if got, want := pair[0], pair[1]; got != want && !strings.HasSuffix(got, " "+want) {
				t.Errorf("%q: got %q, want %q", c.text, got, want)
			}
		}
	}
	if n, err := first(t, "v;w\n1.500;2\n3;0,5").Float(); err == nil {
		t.Errorf("1.500 among decimal commas was read as %g", n)
	}
}

func TestBool(t *testing.T) {
	for text, want := range map[string]bool{"TRUE": true, "yes": true, "1": true, "False": false, "0": false} {
		if got, err := cell(t, text).Bool(); err != nil || got != want {
			t.Errorf("%s: got %v, %v", text, got, err)
		}
	}
	if _, err := cell(t, "maybe").Bool(); err == nil {
		t.Error("maybe passed for true or false")
	}
}
