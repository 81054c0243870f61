package agent

import (
	"io/fs"
	"os"
	"path/filepath"
	"runtime"
	"strings"
	"sync/atomic"
	"testing"
	"testing/synctest"
	"time"
)

func TestClockLeavesOutWaitingForUs(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		var expired atomic.Bool
		c := StartClock(10*time.Second, func() { expired.Store(true) })
		for _, s := range []struct {
			after         time.Duration
			open, sending int
			lost, want    time.Duration
		}{
			{1, 1, 0, 0, 1}, {60, 0, 1, 0, 1}, // in a queue
			{2, 0, -1, 2, 1}, {30, 0, 1, 0, 1}, // a try that failed, and the wait after it
			{1, 1, 0, 0, 2}, {3, -1, -1, 0, 5}, // a second request waits while the first is answered
			{50, -1, 0, 0, 5}, {4, 0, 0, 0, 9},
		} {
			time.Sleep(s.after * time.Second)
			if got := c.Change(s.open, s.sending, s.lost*time.Second); got != s.want*time.Second || expired.Load() {
				t.Fatalf("%v is used after %+v, and the time is up: %v", got, s, expired.Load())
			}
		}
		time.Sleep(time.Second + 1)
		if synctest.Wait(); !expired.Load() {
			t.Error("the time is not up")
		}
	})
}

func TestReadOutput(t *testing.T) {
	for stdout, want := range map[string]string{
		"\ufeffyes\r\n":    "yes",
		`{"reply": "yes"}`: "yes",
		"{\n\"reply\": {\"a\": 1},\n\"usage\": 3}": `{"a": 1}`,
		`{"reply": "yes", "label": "x"}`:           `{"reply": "yes", "label": "x"}`,
		`{"cost_usd": 1}`:                          `{"cost_usd": 1}`,
	} {
		if got := ReadOutput(stdout); got != (Output{Reply: want}) {
			t.Errorf("%q gives %+v, want %q", stdout, got, want)
		}
	}
	for usage, want := range map[string][2]int{
		`{"input_tokens": 100, "cache_read_input_tokens": 60, "output_tokens": 1}`:                 {160, 60},
		`{"input_tokens": 100, "input_tokens_details": {"cached_tokens": 60}, "output_tokens": 1}`: {100, 60},
		`{"input": 100, "cached": 60, "output": 1}`:                                                {100, 60},
	} {
		if got := ReadOutput(`{"reply": "", "usage": ` + usage + "}").Usage; got == nil || [2]int{got.Input, got.Cached} != want || got.Output != 1 {
			t.Errorf("%s gives %+v, want the input and cached tokens %v", usage, got, want)
		}
	}
}

func FuzzReadOutput(f *testing.F) {
	f.Add(`{"reply": "a", "cost_usd": 1e-3, "usage": {"input": 1, "output": 2}}`)
	f.Fuzz(func(t *testing.T, stdout string) {
		out := ReadOutput(stdout)
		if out.CostUSD != nil && *out.CostUSD < 0 || out.Usage != nil && min(out.Usage.Input, out.Usage.Output, out.Usage.Cached) < 0 {
			t.Errorf("%q gives %+v", stdout, out)
		}
	})
}

func TestCopyKeepsModesAndLinks(t *testing.T) {
	if runtime.GOOS == "windows" {
		t.Skip("links need a privilege")
	}
	dir, _ := filepath.EvalSymlinks(t.TempDir())
	script, to := filepath.Join(dir, "run.sh"), t.TempDir()
	for _, err := range []error{os.WriteFile(script, []byte("a"), 0o555), os.Symlink(script, filepath.Join(dir, "link")), os.Mkdir(filepath.Join(dir, "empty"), 0o700)} {
		if err != nil {
			t.Fatal(err)
		}
	}
	source, err := OpenSource(dir, func(fs.FileInfo, []byte) bool { return false })
	if err == nil {
		err = source.CopyTo(to)
	}
	if err != nil {
		t.Fatal(err)
	}
	target, _ := os.Readlink(filepath.Join(to, "link"))
	if info, err := os.Stat(filepath.Join(to, "run.sh")); err != nil || info.Mode()&0o700 != 0o700 || target != "run.sh" {
		t.Errorf("the copy has %v, %v, and a link to %s", info, err, target)
	}
	if err := os.Chtimes(script, time.Time{}, time.Unix(1, 0)); err != nil {
		t.Fatal(err)
	}
	if err := source.CopyTo(t.TempDir()); err == nil || !strings.Contains(err.Error(), "has changed since the run began") {
		t.Errorf("a copy of a changed folder gives %v", err)
	}
}
