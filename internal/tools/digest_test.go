package tools

import (
	"fmt"
	"strings"
	"testing"

	"worthit/internal/proc"
)

func digestOf(t testing.TB, success, failure, output string, code, limit int) string {
	p, err := compilePatterns(success, failure)
	if err != nil {
		t.Fatal(err)
	}
	d := newDigest(p, limit)
	d.read(strings.NewReader(output))
	return d.result(proc.Status{Code: code})
}

func numbered(format string, from, to int) string {
	var text strings.Builder
	for i := from; i <= to; i++ {
		fmt.Fprintf(&text, format+"\n", i)
	}
	return text.String()
}

func TestDigest(t *testing.T) {
	const built = `built (?P<name>\w+)(?: v(?P<version>\d+))?( again)?`
	long := strings.Repeat("x", 2*maxLine)
	clipped := long[:maxExcerpt] + " [clipped]"
	for _, c := range []struct {
		name, success, failure, output string
		code                           int
		want                           string
	}{
		{"no patterns", "", "", "a\n", 0, "status: ok (exit status 0)\n[1 line of output clipped]"},
		{"each value once", built, "", "built a v1\r\nbuilt b v1\nnoise\nbuilt a again", 0,
			"status: ok (exit status 0)\nname: a\nversion: 1\nname: b\n[4 lines of output clipped]"},
		{"part of a line is no success", "ok|done", "", "not ok\nok so far\nundone\n", 0,
			"status: failed (exit status 0, but no line reports success)\nnot ok\nok so far\nundone"},
		{"failure overrides success", "ok", "FATAL", "ok\nat 3: FATAL x\nFATAL y\n", 0,
			"status: failed (exit status 0; a line reports failure: at 3: FATAL x)\nok\nat 3: FATAL x\nFATAL y"},
		{"only adjacent repeats fold", "", "", "a\na\nb\n" + strings.Repeat("a\n", 5000), 1,
			"status: failed (exit status 1)\na [2 times]\nb\na [5000 times]"},
		{"the tail is bounded", "", "^FATAL", "FATAL early\n" + numbered("%d", 1, 100), 0,
			"status: failed (exit status 0; a line reports failure: FATAL early)\n[81 earlier lines clipped]\n" + strings.TrimSpace(numbered("%d", 81, 100))},
		{"lines that start alike are no repeats", "", "", long[:500] + "a\n" + long[:500] + "b\n", 1,
			"status: failed (exit status 1)\n" + clipped + "\n" + clipped},
		{"failure deep in a huge line", "ok", "FATAL", long + "FATAL" + long + "\nok\n", 0,
			"status: failed (exit status 0; a line reports failure: " + clipped + ")\n" + clipped + "\nok"},
		{"a huge line has one start", "x*ok", "^FATAL", long + "FATAL\n" + long + "ok", 0,
			"status: failed (exit status 0, but no line reports success)\n" + clipped + "\n" + clipped},
	} {
		if got := digestOf(t, c.success, c.failure, c.output, c.code, maxResult); got != c.want {
			t.Errorf("%s:\ngot  %q\nwant %q", c.name, got, c.want)
		}
	}
}

func TestCapturesAreBounded(t *testing.T) {
	got := digestOf(t, `(?P<n>\d+)`, "", numbered("%d", 1, 1000), 0, 16)
	if want := "status: ok (exit status 0)\nn: 1\nn: 2\nn: 3\n[more values clipped]\n[1000 lines of output clipped]"; got != want {
		t.Errorf("got %q", got)
	}
}

func FuzzDigest(f *testing.F) {
	f.Add("built a\nFATAL\n\n\nbuilt b", 1, uint8(20))
	f.Fuzz(func(t *testing.T, output string, code int, limit uint8) {
		got := digestOf(t, `built (?P<name>.*)`, "FATAL", output, code, int(limit)+1)
		ok := strings.HasPrefix(got, "status: ok")
		if ok && (code != 0 || strings.Contains(output, "FATAL") || !strings.Contains(output, "built ")) {
			t.Errorf("a false success: %q", got)
		}
		if marks := 200; len(got) > int(limit)+maxExcerpt+marks {
			t.Errorf("%d bytes under a limit of %d", len(got), limit)
		}
	})
}

func BenchmarkDigest(b *testing.B) {
	output := numbered("[%d/100000] compiling src/unit.c", 1, 100000)
	b.SetBytes(int64(len(output)))
	for b.Loop() {
		digestOf(b, `built (?P<name>\S+)`, "^FATAL", output, 0, maxResult)
	}
}
