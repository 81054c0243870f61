package table

import (
	"bytes"
	"compress/gzip"
	"encoding/csv"
	"encoding/json"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"
	"golang.org/x/text/encoding"
	"golang.org/x/text/encoding/charmap"
	"golang.org/x/text/encoding/simplifiedchinese"
	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/encoding/unicode/utf32"
	"pgregory.net/rapid"
)

type result struct {
	rows    [][2]string
	lines   []int
	remarks string
	err     error
}

// read collects the fields "name" and "value", and refuses a row that has no value.
func read(name, text string) result {
	var r result
	o := Options{Need: [][]string{{"name"}, {"value"}}, Hint: "add a header", Notify: func(s string) { r.remarks += s + "\n" }}
	r.err = Read(name, strings.NewReader(text), o, func(row *Row) error {
		if row.Get("value").Blank() {
			return errors.New("no value\nhint: add one")
		}
		r.rows = append(r.rows, [2]string{row.Get("name").Text(), row.Get("value").Text()})
		r.lines = append(r.lines, row.Line)
		return nil
	})
	return r
}

func encode(t *testing.T, enc encoding.Encoding, text string) string {
	t.Helper()
	encoded, err := enc.NewEncoder().String(text)
	if err != nil {
		t.Fatal(err)
	}
	return encoded
}

func TestEveryShapeGivesTheSameRows(t *testing.T) {
	const a, b = `{"name": "café, \"noir\"", "value": 1.50}`, `{"name": "北京", "value": false}`
	const quoted = `"café, ""noir"""`
	want := [][2]string{{`café, "noir"`, "1.50"}, {"北京", "false"}}

	shapes := map[string]string{
		"jsonl":             a + "\n" + b + "\n",
		"jsonl with gaps":   "\n" + a + "\n  \n\n" + b,
		"jsonl with commas": a + ",\n" + b + ",\n",
		"joined files":      a + "\n\ufeff" + b,
		"comments":          "// rows\n" + a + "\n# more\n" + b,
		"array":             "[" + a + "," + b + "]",
		"pretty array":      "[\n  " + strings.ReplaceAll(a, `", "v`, "\",\n  \"v") + ",\n  " + b + ",\n]\n",
		"wrapped":           `{"name": "set", "tags": ["x"], "rows": [` + a + "," + b + "]}",
		"wrapped, two":      `{"authors": [{"who": "x"}], "rows": [` + a + "," + b + "]}",
		"keyed":             `{"one": ` + a + `, "two": ` + b + "}",
		"key case":          strings.NewReplacer("name", "Name ", "value", "VALUE").Replace(a + "\n" + b),
		"fenced":            "```json\n" + a + "\n" + b + "\n```\n",
		"csv":               "name,value\n" + quoted + ",1.50\n北京,false\n",
		"tsv":               "name\tvalue\ncafé, \"noir\"\t1.50\n北京\tfalse",
		"semicolons":        "Name;Value\n" + quoted + ";1.50\n北京;false\n",
		"sep line":          "sep=~\nname~value\n" + quoted + "~1.50\n北京~false\n",
		"title":             "[Draft] my rows, March\nExported,today\n,\nname,value\n" + quoted + ",1.50\n北京,false\n",
		"spaces":            "name , value\n " + quoted + " , 1.50\n北京, false \n",
		"empty cells":       ",name,value,\n0," + quoted + ",1.50,\n,,,\n1,北京,false,\n,,,\n",
		"undoubled quotes":  "name,value\n\"café, \"noir\"\",1.50\n北京,false\n",
		"escaped quotes":    "name,value\n\"café, \\\"noir\\\"\",1.50\n北京,false\n",
		"header twice":      "name,value\n" + quoted + ",1.50\n\ufeffname,value\n北京,false\n",
		"markdown":          "| name | value |\n|---|--:|\n| café, \"noir\" | 1.50 |\n| 北京 | false |\n",
	}
	saves := map[string]func(string) string{
		"plain":   func(s string) string { return s },
		"bom":     func(s string) string { return "\ufeff" + s },
		"crlf":    func(s string) string { return strings.ReplaceAll(s, "\n", "\r\n") },
		"cr":      func(s string) string { return strings.ReplaceAll(s, "\n", "\r") },
		"utf16le": func(s string) string { return encode(t, unicode.UTF16(unicode.LittleEndian, unicode.UseBOM), s) },
		"utf16be": func(s string) string { return encode(t, unicode.UTF16(unicode.BigEndian, unicode.UseBOM), s) },
		"gzip": func(s string) string {
			var b bytes.Buffer
			w := gzip.NewWriter(&b)
			fmt.Fprint(w, s)
			_ = w.Close()
			return b.String()
		},
	}
	for shape, text := range shapes {
		for save, apply := range saves {
			for _, name := range []string{"-", "rows.CSV", "rows.jsonl"} {
				got := read(name, apply(text))
				if diff := cmp.Diff(want, got.rows); got.err != nil || diff != "" {
					t.Errorf("%s, %s, as %s: %v\n%s", shape, save, name, got.err, diff)
				}
			}
		}
	}
}

func TestOtherEncodingsAreRefused(t *testing.T) {
	for _, enc := range []encoding.Encoding{
		unicode.UTF16(unicode.LittleEndian, unicode.IgnoreBOM), unicode.UTF16(unicode.BigEndian, unicode.IgnoreBOM),
		utf32.UTF32(utf32.LittleEndian, utf32.UseBOM), utf32.UTF32(utf32.BigEndian, utf32.UseBOM),
		utf32.UTF32(utf32.LittleEndian, utf32.IgnoreBOM), utf32.UTF32(utf32.BigEndian, utf32.IgnoreBOM),
	} {
		for _, text := range []string{"name,value\na,1", "name,value\n北京,café", `{"name": "a", "value": 1}`} {
			err := read("f", encode(t, enc, text)).err
			if err == nil || !strings.HasPrefix(err.Error(), "f:1: byte 0x00") || !strings.Contains(err.Error(), "hint: save it as UTF-8") {
				t.Errorf("%q in %v: got %v", text, enc, err)
			}
		}
	}
}

func TestLineNumbers(t *testing.T) {
	for text, want := range map[string][]int{
		"\n{\"value\": 1}\n\n{\"value\":\n2}\n{\"value\": 3}":                {2, 4, 6},
		"\n{\"rows\": [\n{\"value\": 1},\n\n{\"value\": 2}\n]}":              {3, 5},
		"```\nTitle\nname,value\n\"two\nlines\",1\n\nb,2\n```":               {4, 7},
		"name,value\r\na,1\r\n\r\nb,2":                                       {2, 4},
		`{"name": "a", "value": 1, "examples": [{"name": "b", "value": 2}]}`: {1},
	} {
		if got := read("f", text); got.err != nil || !cmp.Equal(got.lines, want) {
			t.Errorf("%q: lines %v, %v; want %v", text, got.lines, got.err, want)
		}
	}
}

func TestStrayQuotesSwallowNoRow(t *testing.T) {
	for _, c := range []struct {
		text   string
		want   [][2]string
		remark string
	}{
		{"name,value\na 5\" pipe,1\na 6\" pipe,2", [][2]string{{`a 5" pipe`, "1"}, {`a 6" pipe`, "2"}}, ""},
		{"name\tvalue\n\"cat\" or \"dog\"\t1\n\"Hi\" he said\t2", [][2]string{{`"cat" or "dog"`, "1"}, {`"Hi" he said`, "2"}}, ""},
		{"name,value\n\"open,1\nb,2\n\"c\",3", [][2]string{{`"open`, "1"}, {"b", "2"}, {"c", "3"}}, "f:2: a cell opens a quote"},
		{"name,value\n\"open,\"1\"\nb,2", [][2]string{{`"open`, "1"}, {"b", "2"}}, "f:2: a cell opens a quote"},
		{"name,value\n\"open,1\nb,2\n5\",3", [][2]string{{"open,1\nb,2\n5", "3"}}, "f:2: quotes join this line and the next 2"},
		{"name,value\n\"Hi, Bob.\nWhy?\",3", [][2]string{{"Hi, Bob.\nWhy?", "3"}}, ""},
	} {
		got := read("f", c.text)
		if diff := cmp.Diff(c.want, got.rows); got.err != nil || diff != "" {
			t.Errorf("%q: %v\n%s", c.text, got.err, diff)
		}
		if !strings.HasPrefix(got.remarks, c.remark) || (c.remark == "") != (got.remarks == "") {
			t.Errorf("%q: remarks %q, want %q", c.text, got.remarks, c.remark)
		}
	}
}

func TestWhatIsSkippedIsNamed(t *testing.T) {
	for text, want := range map[string]string{
		"My rows\nname,value\na,1":                                "f:2: this is the header; skipped what stands above it: \"My rows\"\n",
		"name,value\na,1\nname,value\nb,2\nname,value":            "f:3: skipped the repeats of the header, from this one on\n",
		"// {\"value\": 1}\n{\"value\": 2}\n// {\"value\": 3}":    "f:1: skipped the rows that are commented out, from this one on\n",
		`{"old": [{"x": 1}], "new": [{"name": "a", "value": 1}]}`: "f:1: of the lists \"old\", \"new\", only \"new\" is read\n",
	} {
		if got := read("f", text); got.err != nil || got.remarks != want {
			t.Errorf("%q: remarks %q, %v; want %q", text, got.remarks, got.err, want)
		}
	}
}

func TestErrorsNameLineAndCause(t *testing.T) {
	const ok = `{"name": "a", "value": 1}` + "\n"
	for _, c := range []struct{ text, want string }{
		{"", "f: the file is empty"},
		{"\ufeff \r\n", "f: the file is empty"},
		{"[]", "f: the file has no rows"},
		{"name,value\n,\n", "f: the file has no rows"},
		{ok + `{"name": "b"` + "\n" + ok, "f:2: broken JSON: the row ends before it is closed"},
		{ok + `{"name": "b` + "\n" + ok, "f:2: broken JSON: the row ends before it is closed"},
		{"[\n" + ok, "f:1: the list that starts here is never closed"},
		{ok + `{"value": 1,}`, "hint: remove the comma after the last item"},
		{ok + `{'value': 1}`, "hint: JSON takes straight double quotes"},
		{ok + `{"value": True}`, "hint: JSON has true, false and null"},
		{ok + `{"value": "\sqrt2"}`, `hint: write a backslash as \\`},
		{ok + `{"value": "a "b" c"}`, `hint: write a quote inside a string as \"`},
		{"{\"rows\": [\n  " + ok + "  {\"value\" 1}]}", "f:3: broken JSON"},
		{ok + "[1, 2]", "f:2: a row must be a JSON object"},
		{ok + "and so on\n" + ok, `f:2: a row must be a JSON object, and this is "and so on"`},
		{ok + `{"value": 1, "Value": 2}`, `f:2: the field "Value" occurs twice`},
		{ok + `{"value": ` + strings.Repeat("[", 1<<20), "f:2: broken JSON"},
		{`{"train": [` + ok + `], "test": [` + ok + `]}`, `several lists of rows: "train", "test"`},
		{"name,value\nwell, then,1", "f:2: this row has 3 cells, but the table has 2 columns"},
		{"Title\nname;amount\na;1", "f:2: no column is named value; this line has \"name\", \"amount\"\nhint: add a header"},
		{"name,value\na," + strings.Repeat("x", maxRowBytes), "f:2: this row is over the limit of 16 MiB"},
		{encode(t, charmap.Windows1252, "name,value\na,1\ncafé,2"), "f:3: byte 0xE9 is not UTF-8: the file is in a legacy encoding"},
		{encode(t, simplifiedchinese.GBK, "name,value\n北京,2"), "f:2: byte 0xB1 is not UTF-8"},
		{"name,value\n" + strings.Repeat("北京,1\n", 500) + "\xe5\x8c", "f:502: byte 0xE5 is not UTF-8"},
		{"\xff\xfea\x00b", "UTF-16 file ends in the middle of a character"},
		{"PK\x03\x04rest", "f: the workbook or zip file is damaged or cut short"},
		{"version https://git-lfs.github.com/spec/v1\n", "Git LFS pointer"},
		{"\x1f\x8b\x08", "f: the gzip file is damaged or cut short (unexpected EOF)"},
	} {
		if err := read("f", c.text).err; err == nil || !strings.Contains(err.Error(), c.want) {
			t.Errorf("%s: got %v, want %q", Quote(c.text), err, c.want)
		}
	}
}

func TestBadRowsAreReportedTogether(t *testing.T) {
	got := read("-", "{\"name\": 1}\n{\"value\": 1}\n{\"value\": \n{\"name\": 2}\n")
	want := "stdin:1: no value\nhint: add one\n" +
		"stdin:3: broken JSON: the row ends before it is closed\nhint: look for a missing quote or brace, or a file that was cut short\n" +
		"stdin:4: no value"
	if got.err == nil || got.err.Error() != want {
		t.Errorf("got %v\nwant %s", got.err, want)
	}
	for rows, want := range map[int]string{9: "f: and 1 more bad row", 20: "f: and 12 more bad rows", 5000: "f: and at least 92 more bad rows"} {
		if err := read("f", strings.Repeat("{}\n", rows)).err; err == nil || !strings.HasSuffix(err.Error(), want) {
			t.Errorf("%d bad rows: got %v, want %q", rows, err, want)
		}
	}
}

func TestReadFileErrors(t *testing.T) {
	dir := t.TempDir()
	huge := filepath.Join(dir, "huge.csv")
	if err := errors.Join(os.WriteFile(huge, nil, 0o600), os.Truncate(huge, maxFileBytes+1)); err != nil {
		t.Fatal(err)
	}
	accept := func(*Row) error { return nil }
	if err := ReadFile(huge, Options{}, accept); err == nil || err.Error() != huge+": the file is over the limit of 1 GiB" {
		t.Errorf("huge file: %v", err)
	}
	if err := ReadFile(filepath.Join(dir, "none"), Options{}, accept); !errors.Is(err, os.ErrNotExist) {
		t.Errorf("missing file: %v", err)
	}
	if err := ReadFile(dir, Options{}, accept); err == nil || !strings.HasPrefix(err.Error(), dir+": ") {
		t.Errorf("directory: %v", err)
	}
}

// Whatever the standard library writes must read back exactly.
func TestWrittenRowsReadBack(t *testing.T) {
	cell := rapid.StringMatching(`[a"',;{\[北]([a "',;\t\n\\|北]{0,8}[a"',;北])?`)
	rapid.Check(t, func(t *rapid.T) {
		var want [][2]string
		var sheet, lines bytes.Buffer
		w := csv.NewWriter(&sheet)
		w.Comma = rapid.SampledFrom([]rune{',', ';', '\t'}).Draw(t, "separator")
		w.UseCRLF = rapid.Bool().Draw(t, "crlf")
		_ = w.Write([]string{"name", "value"})
		for range rapid.IntRange(1, 5).Draw(t, "rows") {
			row := [2]string{cell.Draw(t, "name"), cell.Draw(t, "value")}
			want = append(want, row)
			_ = w.Write(row[:])
			_ = json.NewEncoder(&lines).Encode(map[string]string{"name": row[0], "value": row[1]})
		}
		w.Flush()
		for _, text := range []string{sheet.String(), lines.String()} {
			if got := read("-", text); got.err != nil || !cmp.Equal(got.rows, want) {
				t.Fatalf("%q: got %q, %v", text, got.rows, got.err)
			}
		}
	})
}

func FuzzRead(f *testing.F) {
	for _, seed := range []string{
		"name,value\n\"a \"b\" c\",\"['x', 'y']\"\n", "sep=;\nname;value\na;1.234,5", `{"rows": [{"name": "\u00e9", "value": [1, {}]}]}`,
		"[{\"value\": 1},\n// c\n{\"value\": }]", "\xff\xfen\x00", "```\n{\"a\": {\"value\": 1}}\n```", "a\t1\nb\t2",
	} {
		f.Add(seed)
	}
	f.Fuzz(func(t *testing.T, text string) {
		rows, line := 0, 1
		o := Options{Need: [][]string{{"name"}, {"value"}}, Notify: func(string) {}}
		o.Headerless = func([][]string) []string { return []string{"name", "value"} }
		err := Read("f", strings.NewReader(text), o, func(row *Row) error {
			if rows++; row.Line < line {
				t.Errorf("line %d after line %d", row.Line, line)
			}
			line = row.Line
			v := row.Get("value")
			_, _ = v.Float()
			_, _ = v.Int()
			if list := v.Unpack(); list.Kind >= List && !json.Valid([]byte(list.Text())) {
				t.Errorf("%q unpacks to invalid JSON", v.Text())
			}
			return nil
		})
		if err == nil && rows == 0 {
			t.Error("neither a row nor an error")
		}
		if err != nil && !strings.HasPrefix(err.Error(), "f:") {
			t.Errorf("the error does not name the file: %v", err)
		}
	})
}

func TestExpectedRows(t *testing.T) {
	for text, want := range map[string]int{
		strings.Repeat("{\"name\": 1}\n", 100):       100,
		"name\n" + strings.Repeat("\"a\nb\"\n", 100): 100,
	} {
		err := Read("rows", strings.NewReader(text), Options{Need: [][]string{{"name"}}}, func(row *Row) error {
			if got := row.Expected(); row.Number == 50 && got != want {
				t.Errorf("halfway through %.20q, %d rows are expected, and there are %d", text, got, want)
			}
			return nil
		})
		if err != nil {
			t.Fatal(err)
		}
	}
}
