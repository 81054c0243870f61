package table

import (
	"fmt"
	"math"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"sync"

	"github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"
	"golang.org/x/text/width"
)

// A Kind is the type of a [Value].
type Kind uint8

// The kinds. Every cell of a CSV file or a sheet is a String.
const (
	Missing Kind = iota
	Null
	String
	Number
	Bool
	List
	Object
)

// A Value is one field of a row, or a part of one, as it was written.
type Value struct {
	// Name is the field's name as written. The items of a list carry the list's name.
	Name string
	Kind Kind

	text string
	// stored is the number behind the text that a sheet shows, and otherwise "".
	stored string
	// decimalComma reports whether any cell of the CSV file has a decimal comma. It is nil for a value that is no cell.
	decimalComma func() bool
}

// Text returns a string's content, "" for a Missing or Null value, and for the rest their JSON as written: 1.50 and
// a 20-digit number are not rounded.
func (v Value) Text() string { return v.text }

// Blank reports whether the value is Missing, Null or only white space. Neither 0 nor false is blank.
func (v Value) Blank() bool { return strings.TrimSpace(v.text) == "" }

// Cell reports whether the value comes from CSV or a sheet, where a number and a string look alike.
func (v Value) Cell() bool { return v.decimalComma != nil }

// Items returns the items of a List or the members of an Object, and nil for other kinds.
func (v Value) Items() (items []Value) {
	if v.Kind == List || v.Kind == Object {
		_, _ = eachItem(v.text, func(item Value, _, _ int) { // the text is known to be valid
			if v.Kind == List {
				item.Name = v.Name
			}
			items = append(items, item)
		})
	}
	return items
}

// namesOf returns the Name of each of values.
func namesOf(values []Value) []string {
	names := make([]string, len(values))
	for i, v := range values {
		names[i] = v.Name
	}
	return names
}

// Get is [Row.Get] on the members of an Object. It returns a Missing value for other kinds.
func (v Value) Get(names ...string) Value {
	if v.Kind != Object {
		return Value{}
	}
	members := Row{fields: v.Items()}
	return members.Get(names...)
}

// Texts returns the text of each item of a List, or else the one text of a value that is not blank.
// A CSV cell that spells a list of strings counts as that list.
func (v Value) Texts() []string {
	if v.Blank() {
		return nil
	}
	list := v.Unpack()
	if list.Kind != List {
		return []string{v.text}
	}
	texts, ok := plainStrings(list.text)
	if ok {
		return texts
	}
	for _, item := range list.Items() {
		if v.Cell() && item.Kind != String {
			return []string{v.text}
		}
		texts = append(texts, item.text)
	}
	return texts
}

// plainStrings splits a valid list that holds only strings with no escapes. Most lists are such, and the decoder takes
// several times as long over them.
func plainStrings(list string) (texts []string, ok bool) {
	for rest := list[1:]; ; {
		if rest = strings.TrimLeft(rest, ", \n"); rest[0] != '"' {
			break
		}
		var text string
		if text, rest, _ = strings.Cut(rest[1:], `"`); strings.Contains(text, `\`) {
			break
		}
		if texts = append(texts, text); rest == "]" {
			return texts, true
		}
	}
	return nil, false
}

// Unpack returns the List or Object that a CSV cell spells, in JSON or as Python prints a list of strings.
// It returns any other value as it is.
func (v Value) Unpack() Value {
	text := strings.TrimSpace(v.text)
	if !v.Cell() || text == "" || (text[0] != '[' && text[0] != '{') {
		return v
	}
	if length, err := eachItem(text, func(Value, int, int) {}); err == nil && length == len(text) {
		return jsonValue(v.Name, text)
	}
	if list, ok := pythonList(text); ok {
		return Value{Name: v.Name, Kind: List, text: list}
	}
	return v
}

var pythonString = sync.OnceValue(func() *regexp.Regexp {
	return regexp.MustCompile(`'(?:[^'\\]|\\[\\'nt])*'|"(?:[^"\\]|\\[\\'nt])*"`)
})

// pythonList rewrites ['a', "it's"], which pandas saves for a list, as JSON. NumPy leaves the commas out.
func pythonList(text string) (list string, ok bool) {
	items := pythonString().FindAllString(text, -1)
	rest := strings.NewReplacer(",", "", " ", "", "\n", "").Replace(pythonString().ReplaceAllString(text, ""))
	if len(items) == 0 || rest != "[]" || !strings.HasSuffix(text, "]") {
		return "", false
	}
	unescape := strings.NewReplacer(`\\`, `\`, `\'`, `'`, `\n`, "\n", `\t`, "\t")
	for i, item := range items {
		items[i] = unescape.Replace(item[1 : len(item)-1])
	}
	// The list can become a task's truth, whose exact text a resumed run compares, so these escapes must stay.
	data, err := json.Marshal(items, jsontext.EscapeForHTML(true), jsontext.EscapeForJS(true))
	return string(data), err == nil
}

var (
	// oneGroup matches 1,500 and 1.500, which are a fraction in one country and a whole number in the next.
	oneGroup = sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(`^[-+]?[1-9]\d{0,2}[.,]\d{3}$`) })
	// grouped captures a whole part whose thousands are set apart, and a fraction behind a different mark.
	grouped = sync.OnceValue(func() *regexp.Regexp {
		return regexp.MustCompile(`^([-+]?[1-9]\d{0,2})(?:((?:,\d{3})+)(\.\d+)?|((?:\.\d{3})+)(,\d+)?|((?:[ '’\x{a0}\x{202f}]\d{3})+)([.,]\d+)?)$`)
	})
)

// hasDecimalComma reports whether any cell in rows is a number with a decimal comma.
func hasDecimalComma(rows splitter) bool {
	number := regexp.MustCompile(`^[-+]?[\d.]+,\d+$`)
	for rows.next() {
		if slices.ContainsFunc(rows.cells, func(cell string) bool { return strings.Contains(cell, ",") && number.MatchString(cell) }) {
			return true
		}
	}
	return false
}

// Float returns the value as a finite number. It takes what spreadsheets write: a dollar sign, grouped thousands, a
// decimal comma, full-width digits. It refuses 1,500 as ambiguous, and 1.500 too in a file with decimal commas.
// A number in a sheet has its stored value, not a rounded one. The error names the field.
func (v Value) Float() (float64, error) {
	v = v.unformatted()
	text := v.digits()
	if oneGroup().MatchString(text) && (strings.Contains(text, ",") || (v.Cell() && v.decimalComma())) {
		return 0, v.ambiguous(text)
	}
	return v.parseNumber(text)
}

// Int is [Value.Float] for a whole number, where 12.0 is 12, 1,500 is 1500, and 1.500 is refused as ambiguous.
func (v Value) Int() (int, error) {
	v = v.unformatted()
	text := v.digits()
	if v.Kind != Number && strings.Contains(text, ".") && oneGroup().MatchString(text) {
		return 0, v.ambiguous(text)
	}
	n, err := v.parseNumber(text)
	switch {
	case err != nil:
		return 0, err
	case n != math.Trunc(n):
		return 0, fmt.Errorf("%s is %s, which is not a whole number", Quote(v.Name), Quote(v.text))
	case math.Abs(n) > min(1<<53, math.MaxInt):
		return 0, fmt.Errorf("%s is %s, which is too large", Quote(v.Name), Quote(v.text))
	}
	return int(n), nil
}

// Bool takes true, yes, y, t and 1, or false, no, n, f and 0, in any case. The error names the field.
func (v Value) Bool() (bool, error) {
	switch strings.ToLower(width.Fold.String(strings.TrimSpace(v.text))) {
	case "true", "yes", "y", "t", "1", "1.0":
		return true, nil
	case "false", "no", "n", "f", "0", "0.0":
		return false, nil
	}
	return false, fmt.Errorf("%s is %s, which is neither true nor false", Quote(v.Name), Quote(v.text))
}

// unformatted returns the number that a sheet's cell stores, or else v.
func (v Value) unformatted() Value {
	if v.stored == "" {
		return v
	}
	return Value{Name: v.Name, Kind: Number, text: v.stored}
}

func (v Value) digits() string {
	return strings.TrimSpace(strings.Trim(width.Fold.String(strings.TrimSpace(v.text)), "$"))
}

func (v Value) ambiguous(text string) error {
	return fmt.Errorf("%s is %s, whose mark could be a decimal point or set thousands apart\nhint: write %s or %s",
		Quote(v.Name), Quote(v.text), strings.NewReplacer(",", "", ".", "").Replace(text),
		strings.TrimSuffix(strings.TrimRight(strings.ReplaceAll(text, ",", "."), "0"), "."))
}

func (v Value) parseNumber(text string) (float64, error) {
	n, err := strconv.ParseFloat(text, 64)
	if err != nil {
		n, err = strconv.ParseFloat(strings.Replace(ungroup(text), ",", ".", 1), 64)
	}
	// ParseFloat also takes Go's hexadecimal and underscores, which in a table are typing errors.
	if err != nil || math.IsNaN(n) || math.IsInf(n, 0) || strings.ContainsAny(text, "xX_") {
		return 0, fmt.Errorf("%s is %s, which is not a number", Quote(v.Name), Quote(v.text))
	}
	return n, nil
}

func ungroup(text string) string {
	m := grouped().FindStringSubmatch(text)
	if m == nil {
		return text
	}
	thousands := strings.FieldsFunc(m[2]+m[4]+m[6], func(r rune) bool { return r < '0' || r > '9' })
	return m[1] + strings.Join(thousands, "") + m[3] + m[5] + m[7]
}
