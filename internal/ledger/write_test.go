package ledger

import (
	"encoding/json"
	"errors"
	"io/fs"
	"os"
	"path/filepath"
	"strings"
	"sync"
	"testing"

	"worthit/runner"
)

func acquire(t *testing.T, path string, resume bool) *Writer {
	t.Helper()
	w, err := Acquire(path, resume)
	if err != nil {
		t.Fatal(err)
	}
	return w
}

func TestAppendedLinesAreWholeAndThereAtOnce(t *testing.T) {
	path := filepath.Join(t.TempDir(), "new", "run.jsonl")
	w := acquire(t, path, false)
	arm := runner.Arm{Name: "a", APIKey: "secret", Header: map[string][]string{"X": {"secret"}}, Extra: map[string]json.RawMessage{"x": []byte("[\n1]")}}
	if err := w.Append(Record{Settings: &Settings{Format: Format, Tasks: 1, Repeats: 1, Arms: []Arm{{Arm: arm}}}}); err != nil {
		t.Fatal(err)
	}
	var writers sync.WaitGroup
	for range 50 {
		writers.Go(func() {
			if err := w.Append(Record{Attempt: &runner.Attempt{Outcome: runner.Wrong, Reply: "a\n\x00\"\u2028\xff"}}); err != nil {
				t.Error(err)
			}
		})
	}
	writers.Wait()
	text := fileText(t, path) // before Close, as after a kill
	records, torn, err := scanText(t, text)
	if err := errors.Join(err, w.Close()); err != nil || torn != nil || len(records) != 51 || strings.Contains(text, "secret") {
		t.Fatalf("%v, %v\n%s", torn, err, text)
	}
	if got := records[50].Attempt.Reply; got != "a\n\x00\"\u2028\uFFFD" {
		t.Errorf("the reply is %q", got)
	}
}

func TestOneWriterAtATime(t *testing.T) {
	path := filepath.Join(t.TempDir(), "run.jsonl")
	first := acquire(t, path, true)
	if _, err := Acquire(path, true); err == nil || !strings.Contains(err.Error(), "another run is writing") {
		t.Errorf("a second writer got %v", err)
	}
	if err := errors.Join(first.Append(Record{Stop: &Stop{Reason: Done}}), first.Close()); err != nil {
		t.Fatal(err)
	}
	if _, err := Acquire(path, false); !errors.Is(err, fs.ErrExist) {
		t.Errorf("without resume: %v", err)
	}
	if err := acquire(t, path, true).Close(); err != nil || fileText(t, path) != `{"type":"stop","reason":"done"}`+"\n" {
		t.Errorf("%v: %q", err, fileText(t, path))
	}
}

func TestAnUnusedLedgerIsRemovedOnlyIfItWasNew(t *testing.T) {
	path := filepath.Join(t.TempDir(), "run.jsonl")
	if err := acquire(t, path, true).Close(); err != nil {
		t.Fatal(err)
	}
	if _, err := os.Stat(path); !errors.Is(err, fs.ErrNotExist) {
		t.Errorf("the new file: %v", err)
	}
	if err := os.WriteFile(path, nil, 0o666); err != nil {
		t.Fatal(err)
	}
	if err := acquire(t, path, true).Close(); err != nil || fileText(t, path) != "" {
		t.Error(err)
	}
}

func TestNothingIsWrittenAfterAFailure(t *testing.T) {
	path := filepath.Join(t.TempDir(), "run.jsonl")
	w := acquire(t, path, false)
	readOnly, err := os.Open(path)
	if err != nil {
		t.Fatal(err)
	}
	stop, good := Record{Stop: &Stop{Reason: Done}}, w.file
	w.file = readOnly
	failed := w.Append(stop)
	w.file = good
	if err := readOnly.Close(); err != nil {
		t.Fatal(err)
	}
	if failed == nil || w.Append(stop) == nil || w.Close() == nil || fileText(t, path) != "" {
		t.Errorf("after %v the file holds %q", failed, fileText(t, path))
	}
}
