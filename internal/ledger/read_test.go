package ledger

import (
	"bytes"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"reflect"
	"strings"
	"testing"

	"github.com/go-json-experiment/json/jsontext"
	"github.com/google/go-cmp/cmp"
	"github.com/google/go-cmp/cmp/cmpopts"

	"worthit/runner"
)

func fileText(t testing.TB, path string) string {
	t.Helper()
	text, err := os.ReadFile(path)
	if err != nil {
		t.Fatal(err)
	}
	return string(text)
}

// scanText reads text as a ledger, and checks that each record is found again at its span.
func scanText(t *testing.T, text string) (records []Record, torn *Torn, err error) {
	t.Helper()
	path := filepath.Join(t.TempDir(), "run.jsonl")
	if err := os.WriteFile(path, []byte(text), 0o666); err != nil {
		t.Fatal(err)
	}
	reader, err := Open(path)
	if err != nil {
		return nil, nil, err
	}
	err = reader.Scan(func(r Record) error {
		again, err := reader.At(r.Span)
		if again.Span = r.Span; err != nil || !reflect.DeepEqual(again, r) {
			t.Errorf("the record at %v reads back differently: %v", r.Span, err)
		}
		records = append(records, r)
		return nil
	})
	return records, reader.Torn, errors.Join(err, reader.Close())
}

// A field that was renamed or dropped would be missing from what is written back.
func TestFormat1ReadsWhole(t *testing.T) {
	for _, path := range []string{"testdata/format1.jsonl", "testdata/format1-tools.jsonl"} {
		text := fileText(t, path)
		records, torn, err := scanText(t, text)
		if err != nil || torn != nil {
			t.Fatal(torn, err)
		}
		var written bytes.Buffer
		for _, r := range records {
			if err := encode(&written, r); err != nil {
				t.Fatal(err)
			}
		}
		if diff := cmp.Diff(text, written.String()); diff != "" {
			t.Errorf("%s:\n%s", path, diff)
		}
	}
}

func TestHarmlessEditsAreRead(t *testing.T) {
	text := fileText(t, "testdata/format1.jsonl")
	want, _, _ := scanText(t, text)
	sorted := ""
	for line := range strings.Lines(text) {
		value := jsontext.Value(line)
		if err := value.Canonicalize(); err != nil {
			t.Fatal(err)
		}
		sorted += string(value) + "\n"
	}
	for name, edited := range map[string]string{
		"a byte-order mark": "\uFEFF" + text,
		"CRLF":              strings.ReplaceAll(text, "\n", "\r\n"),
		"blank lines":       strings.ReplaceAll(text, "\n", "\n \n"),
		"no last break":     strings.TrimSuffix(text, "\n"),
		"unknown fields":    strings.ReplaceAll(text, "}\n", `,"later":[1]}`+"\n"),
		"sorted keys":       sorted,
	} {
		got, torn, err := scanText(t, edited)
		if diff := cmp.Diff(want, got, cmpopts.IgnoreTypes(Span{})); diff != "" || torn != nil || err != nil {
			t.Errorf("%s: %v, %v\n%s", name, torn, err, diff)
		}
	}
}

func TestDamageNamesItsLine(t *testing.T) {
	text := fileText(t, "testdata/format1.jsonl")
	for _, c := range []struct{ old, new, want string }{
		{`{"type":"settings"`, `{"id":"a"`, ":1: not a worthit ledger"},
		{`"format":1`, `"format":2,"arms":"of another shape"`, ":1: format 2 is newer than this build supports (1)"},
		{`"format":1`, `"format":"one"`, `:1: the field "format" has a wrong value`},
		{`"format":1,`, ``, ":1: the settings name no format"},
		{`"repeats":2`, `"repeats":0`, ":1: the settings need"},
		{`"repeats":2`, `"repeats":2000000`, ":1: the run is over the limit"},
		{`"repeats":2`, `"repeats":2,"shard":{"index":3,"count":2}`, ":1: there is no shard 3/2"},
		{`"name":"high"`, `"name":"none"`, `:1: two arms are named "none"`},
		{`"type":"task"`, `"type":"job"`, `:2: unknown type of line "job"`},
		{`"id":"capital"`, "\x00\x00", ":3: the line is not valid JSON"},
		{`"status":"rejected"`, `"status":"rejectde"`, ":5: unknown status"},
		{`"cost_usd":0.0003`, `"cost_usd":-3`, ":6: a request has a negative cost"},
		{`"outcome":"correct"`, `"outcome":"right"`, `:7: unknown outcome "right"`},
		{`"reason":"failed"`, `"reason":"decided"`, "an early stop names no blocks"},
		{`"reason":"done"`, `"reason":"bored"`, `:36: unknown reason to stop "bored"`},
	} {
		if _, _, err := scanText(t, strings.Replace(text, c.old, c.new, 1)); err == nil || !strings.Contains(err.Error(), c.want) {
			t.Errorf("%s: got %v, want %s", c.new, err, c.want)
		}
	}
}

func TestTornEnds(t *testing.T) {
	text := fileText(t, "testdata/format1.jsonl")
	for _, end := range []string{`{"type":"att`, `{"type":"stop","reason":"do` + "\n\n", "\x00\x00\x00", `{"type":"task","id":"` + "\xe4\xb8"} {
		records, torn, err := scanText(t, text+end)
		if err != nil || len(records) != 36 || torn == nil || *torn != (Torn{37, int64(len(text))}) {
			t.Errorf("%q: %d records, %v, %v", end, len(records), torn, err)
		}
	}
}

func TestLongLedgerIsReadInOrder(t *testing.T) {
	var text bytes.Buffer
	head, _, _ := strings.Cut(fileText(t, "testdata/format1.jsonl"), "\n")
	text.WriteString(head + "\n")
	reply := func(i int) string { // some longer than a batch
		if i%500 == 1 {
			return strings.Repeat("长\n", batchSize)
		}
		return strings.Repeat("x", i%700)
	}
	const n = 1500
	for i := range n {
		if err := encode(&text, Record{Attempt: &runner.Attempt{Key: runner.Key{Block: i}, Outcome: runner.Wrong, Reply: reply(i)}}); err != nil {
			t.Fatal(err)
		}
	}
	_, _, err := scanText(t, text.String()+"{\n{}\n")
	if want := fmt.Sprintf(":%d: ", n+2); err == nil || !strings.Contains(err.Error(), want) {
		t.Errorf("got %v, want line %s", err, want)
	}
	records, _, err := scanText(t, text.String())
	if err != nil || len(records) != n+1 {
		t.Fatal(len(records), err)
	}
	for i, r := range records[1:] {
		if r.Attempt.Block != i || r.Attempt.Reply != reply(i) {
			t.Fatalf("record %d is of block %d", i, r.Attempt.Block)
		}
	}
}

func TestManualHasEveryField(t *testing.T) {
	page := fileText(t, "../../docs/reference/ledger-format.md")
	var walk func(reflect.Type)
	walk = func(typ reflect.Type) {
		switch {
		case typ.Kind() == reflect.Pointer || typ.Kind() == reflect.Slice:
			walk(typ.Elem())
		case typ.Kind() == reflect.Struct && strings.HasPrefix(typ.PkgPath(), "worthit/"):
			for field := range typ.Fields() {
				name, _, _ := strings.Cut(field.Tag.Get("json"), ",")
				if name != "" && name != "-" && !strings.Contains(page, "`"+name+"`") {
					t.Errorf("docs/reference/ledger-format.md lacks `%s` of %s", name, typ)
				}
				walk(field.Type)
			}
		}
	}
	walk(reflect.TypeFor[Record]())
}

// FuzzScan checks that any bytes are read or refused, and that what is read can be written and read again.
func FuzzScan(f *testing.F) {
	lines := strings.SplitAfter(fileText(f, "testdata/format1.jsonl"), "\n")
	for _, line := range []string{lines[3], lines[4], lines[6], lines[35], lines[6][:99], "\uFEFF", "null\n"} {
		f.Add(lines[0] + line)
	}
	f.Fuzz(func(t *testing.T, text string) {
		records, torn, err := scanText(t, text)
		if err != nil {
			return
		}
		if torn != nil {
			if rest, still, err := scanText(t, text[:torn.Offset]); err != nil || still != nil || len(rest) != len(records) {
				t.Fatalf("without its torn end it has %d records of %d: %v, %v", len(rest), len(records), still, err)
			}
		}
		for _, r := range records {
			var line bytes.Buffer
			if err := encode(&line, r); err != nil {
				t.Fatal(err)
			}
			if _, err := decode(line.Bytes()); err != nil || bytes.Count(line.Bytes(), []byte("\n")) != 1 {
				t.Fatalf("%q: %v", line.String(), err)
			}
		}
	})
}
