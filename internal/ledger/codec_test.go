package ledger

import (
	"bytes"
	"math/rand"
	"reflect"
	"slices"
	"strings"
	"testing"
	"testing/quick"
	"unicode/utf8"

	"github.com/go-json-experiment/json"

	"worthit/prices"
	"worthit/runner"
	"worthit/tasks"
)

// agrees fails unless decoding a line gives what the library that encodes would read in it.
func agrees[T any](t testing.TB, line []byte) {
	t.Helper()
	want := new(T)
	wantErr := json.Unmarshal(line, want, encoding)
	got, err := decodeAs(line, func(*T) error { return nil })
	if err == nil && wantErr == nil && !reflect.DeepEqual(got, want) || (err == nil) != (wantErr == nil) {
		t.Fatalf("%q\ngot  %+v, %v\nwant %+v, %v", line, got, err, want, wantErr)
	}
}

// storedLines are those of the fixtures.
func storedLines(t testing.TB) [][]byte {
	text := fileText(t, "testdata/format1.jsonl") + fileText(t, "testdata/format1-tools.jsonl")
	return slices.Collect(bytes.Lines([]byte(text)))
}

func encoded(t testing.TB, r Record) []byte {
	t.Helper()
	var line bytes.Buffer
	if err := encode(&line, r); err != nil {
		t.Fatal(err)
	}
	return line.Bytes()
}

// typicalLines are those of one attempt with a reply of 1 KB.
func typicalLines(t testing.TB) [][]byte {
	key := runner.Key{Task: "task_910", Repeat: 1, Arm: "high", Block: 996}
	request := runner.Request{
		Turn: 1, Status: runner.Answered, Model: "gpt-5.4-mini", LatencyMS: 6.268, PricedBy: runner.PricedByTable,
		Usage: &prices.Usage{Input: 60, Output: 389, Reasoning: new(139)}, CostUSD: new(0.0017955), CacheSavingUSD: -2.5e-7,
	}
	return [][]byte{
		encoded(t, Record{Request: &Request{Key: key, Request: request}}),
		encoded(t, Record{Attempt: &runner.Attempt{
			Key: key, Outcome: runner.Correct, Extracted: "42", Reason: "same as the truth", LatencyMS: 6.268, Thought: true, Spent: 389,
			Requests: []runner.Request{request}, Reply: strings.Repeat("Adding the two numbers digit by digit, with a carry.\n", 19) + `"答案": \42\`,
		}}),
	}
}

// randomise gives a random value to every field, including those that are added later.
func randomise(v reflect.Value, random *rand.Rand) {
	switch v.Kind() {
	case reflect.Struct:
		for _, field := range v.Fields() {
			if field.CanSet() {
				randomise(field, random)
			}
		}
	case reflect.Pointer:
		v.Set(reflect.New(v.Type().Elem()))
		randomise(v.Elem(), random)
	case reflect.Slice:
		v.Set(reflect.MakeSlice(v.Type(), 2, 2))
		randomise(v.Index(0), random)
		randomise(v.Index(1), random)
	case reflect.Float64:
		v.SetFloat(random.NormFloat64() / float64(int(1)<<random.Intn(30)))
	case reflect.String:
		v.SetString(strings.Repeat("é\n\"\\", random.Intn(3)))
	default:
		value, _ := quick.Value(v.Type(), random)
		v.Set(value)
	}
}

func TestEveryFieldIsReadBack(t *testing.T) {
	random := rand.New(rand.NewSource(1))
	for range 50 {
		request, attempt, stop := new(Request), new(runner.Attempt), new(Stop)
		randomise(reflect.ValueOf(request).Elem(), random)
		randomise(reflect.ValueOf(attempt).Elem(), random)
		randomise(reflect.ValueOf(stop).Elem(), random)
		agrees[Request](t, encoded(t, Record{Request: request}))
		agrees[runner.Attempt](t, encoded(t, Record{Attempt: attempt}))
		agrees[Stop](t, encoded(t, Record{Stop: stop}))
	}
}

func TestDecodingMissesNoDamage(t *testing.T) {
	line := typicalLines(t)[1]
	for i := range line {
		agrees[runner.Attempt](t, line[:i])
		for _, b := range []byte("\x00\t \",-.0:9[\\]e{}\xff") {
			damaged := slices.Clone(line)
			damaged[i] = b
			agrees[runner.Attempt](t, damaged)
		}
	}
}

// FuzzDecode compares the two libraries on lines with no capitals, since only one ignores the case of a name.
func FuzzDecode(f *testing.F) {
	for _, line := range append(storedLines(f), typicalLines(f)...) {
		f.Add(line)
	}
	f.Fuzz(func(t *testing.T, line []byte) {
		if !utf8.Valid(line) {
			return
		}
		line = bytes.ToLower(line)
		agrees[Settings](t, line)
		agrees[tasks.Task](t, line)
		agrees[Request](t, line)
		agrees[runner.Attempt](t, line)
	})
}

func BenchmarkDecode(b *testing.B) {
	lines := typicalLines(b)
	for b.ReportAllocs(); b.Loop(); {
		for _, line := range lines {
			if _, err := decode(line); err != nil {
				b.Fatal(err)
			}
		}
	}
}
