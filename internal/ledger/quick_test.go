package ledger

import (
	"bytes"
	"math/rand"
	"reflect"
	"strings"
	"testing"
	stdquick "testing/quick"

	"github.com/go-json-experiment/json"

	"worthit/prices"
	"worthit/runner"
	"worthit/tasks"
)

// agrees fails the test if q reads the line, and the library refuses it or reads another value.
func agrees[T any](t testing.TB, q quick[T], line []byte) (read bool) {
	t.Helper()
	before := bytes.Clone(line)
	got, want := q.read(line), new(T)
	if !bytes.Equal(line, before) {
		t.Fatalf("reading changed the line %q", before)
	}
	if err := json.Unmarshal(line, want, encoding); got != nil && (err != nil || !reflect.DeepEqual(got, want)) {
		t.Fatalf("%q\nread as %+v\nlibrary %+v, %v", line, got, want, err)
	}
	return got != nil
}

func allAgree(t testing.TB, line []byte) (read bool) {
	t.Helper()
	task, request, attempt := agrees(t, quickTask, line), agrees(t, quickRequest, line), agrees(t, quickAttempt, line)
	return task || request || attempt
}

// storedLines are the tasks, requests and attempts of the fixtures.
func storedLines(t testing.TB) (lines [][]byte) {
	text := fileText(t, "testdata/format1.jsonl") + fileText(t, "testdata/format1-tools.jsonl")
	for line := range bytes.Lines([]byte(text)) {
		if kind := typeOf(line); kind != "settings" && kind != "stop" {
			lines = append(lines, line)
		}
	}
	return lines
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

func TestOurOwnLinesAreReadQuickly(t *testing.T) {
	task := &tasks.Task{ID: "a", Answer: []string{"1", "one"}, Columns: tasks.Columns{{Name: "level", Text: "hard"}}}
	attempt := &runner.Attempt{Score: new(0.5), Fields: map[string]bool{"a": true, "b": false}, Reply: "\b\f\r\t/<\u2028"}
	for _, line := range append(append(storedLines(t), typicalLines(t)...), encoded(t, Record{Task: task}), encoded(t, Record{Attempt: attempt})) {
		if !allAgree(t, line) {
			t.Errorf("left to the library: %s", line)
		}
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
		value, _ := stdquick.Value(v.Type(), random)
		v.Set(value)
	}
}

func TestEveryFieldIsReadQuickly(t *testing.T) {
	random := rand.New(rand.NewSource(1))
	for range 50 {
		request, attempt := new(Request), new(runner.Attempt)
		randomise(reflect.ValueOf(request).Elem(), random)
		randomise(reflect.ValueOf(attempt).Elem(), random)
		for _, line := range [][]byte{encoded(t, Record{Request: request}), encoded(t, Record{Attempt: attempt})} {
			if !allAgree(t, line) {
				t.Fatalf("left to the library: %s", line)
			}
		}
	}
}

func TestQuickReadingMissesNoDamage(t *testing.T) {
	for _, line := range typicalLines(t) {
		line = bytes.Replace(line, []byte(`Adding the two numbers digit by digit, with a carry.\n`), nil, 18)
		for i := range line {
			allAgree(t, line[:i])
			allAgree(t, append(bytes.Clone(line[:i]), line[i+1:]...))
			for _, b := range []byte("\x00\x1f\xff \"\\,:{}[]0.-eu") {
				damaged := bytes.Clone(line)
				damaged[i] = b
				allAgree(t, damaged)
			}
		}
	}
}

func FuzzQuickAgreesWithLibrary(f *testing.F) {
	for _, line := range append(storedLines(f), typicalLines(f)...) {
		f.Add(line)
	}
	f.Add([]byte(`{"type":"attempt","score":0.5,"fields":{"a":true},"requests":[]}`))
	f.Add([]byte(`{"type":"task","tools":[{"name":"f","parameters":{"a":[1]}}],"columns":{"a":1}}`))
	f.Fuzz(func(t *testing.T, line []byte) { allAgree(t, line) })
}

func BenchmarkDecode(b *testing.B) {
	lines := typicalLines(b)
	b.Run("quick", func(b *testing.B) {
		for b.ReportAllocs(); b.Loop(); {
			if quickRequest.read(lines[0]) == nil || quickAttempt.read(lines[1]) == nil {
				b.Fatal("left to the library")
			}
		}
	})
	b.Run("library", func(b *testing.B) {
		for b.ReportAllocs(); b.Loop(); {
			if json.Unmarshal(lines[0], new(Request), encoding) != nil || json.Unmarshal(lines[1], new(runner.Attempt), encoding) != nil {
				b.Fatal("refused")
			}
		}
	})
}
