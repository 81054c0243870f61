package plain

import (
	"math"
	"os/exec"
	"slices"
	"strings"
	"testing"
	"unicode"
	"unicode/utf8"
)

func TestWording(t *testing.T) {
	for _, c := range [][2]string{
		{Int(0), "0"}, {Int(-999), "-999"}, {Int(1_002_003), "1,002,003"}, {Int(-1000), "-1,000"},
		{Int(math.MinInt64), "-9,223,372,036,854,775,808"}, {Round(999.5), "1,000"},
		{Count(1, "task"), "1 task"}, {Count(0, "task"), "0 tasks"},
		{Percent(0), "0%"}, {Percent(1), "100%"}, {Percent(0.0001), "<0.1%"}, {Percent(0.9999), ">99.9%"}, {Percent(2.0 / 3), "66.7%"},
		{Signed(0), "0.0"}, {Signed(-1e-17), "0.0"}, {Signed(-0.03), "-0.03"}, {Signed(0.004), "+0.004"}, {Signed(12.34), "+12.3"},
		{Points(0.2052), "21 points"}, {Points(0.07), "7 points"}, {Points(0.01), "1 point"}, {Points(0.0021), "0.3 points"},
		{Times(33.4), "33x"}, {Times(1.5), "1.50x"}, {Times(0.002), "0.002x"}, {Times(0), "0.00x"},
		{USD(0), "$0.00"}, {USD(12.5), "$12.50"}, {USD(0.00037), "$0.00037"}, {USD(-0.012), "-$0.012"},
		{USD(0.009996), "$0.010"}, {USD(0.0996), "$0.10"}, {USD(0.00994), "$0.0099"}, {Decimal(0.0096), "0.01"}, {P(0.00997), "0.010"},
		{Millis(0.44), "0.4 ms"}, {Millis(999.4), "999 ms"}, {Millis(999.6), "1.0 s"}, {Millis(600_000), "10 min"}, {Millis(9e6), "2.5 h"},
		{PValue(1), "p = 1.000"}, {PValue(0.00123), "p = 0.0012"}, {PValue(0), "p < 0.0001"},
		{Maybe(nil, USD), "unknown"}, {Maybe(new(3), Int), "3"},
		{List(nil), ""}, {List([]string{"a"}), "a"}, {List([]string{"a", "b", "c"}), "a, b and c"},
		{Text("a\x1b[2J\r\n\tb\u202e\u009b\r"), "a\\x1b[2J\n b\\u202e\\x9b\\x0d"}, {Line(" a \n\n b "), "a b"},
		{Clip("abcdef", 6), "abcdef"}, {Clip("abcdefg", 6), "abcde…"}, {Clip("一二三四", 6), "一二…"},
		{Tail("abcdefg", 6), "…cdefg"}, {Tail("一二三四", 6), "…三四"},
		{Abridge("abcdefgh", 8), "abcdefgh"}, {Abridge("mmlu/biology/0017", 8), "mml…0017"},
		{Wrap(strings.Repeat("x", 76)+" 8.3 s more", "", "  "), strings.Repeat("x", 76) + "\n  8.3 s more\n"},
		{Table("> ", "lr", [][]string{{"电费", "1"}, {"abc", "100"}}), "> 电费    1\n> abc   100\n"},
	} {
		if c[0] != c[1] {
			t.Errorf("got %q, want %q", c[0], c[1])
		}
	}
}

var awkward = []string{
	"", "plain", "it's", `"a" \ $HOME $(id) ` + "`id` * ~ ; !x", "two\nlines\n", "\ttab\r\n\x1b[31m\u202e", "--flag and --more",
	"答案：一百", strings.Repeat("长", 100), strings.Repeat("word ", 40), "e" + strings.Repeat("\u0301", 5000), strings.Repeat("👩‍👩‍👧❤️🇩🇪", 30),
}

func TestAShellReadsACommandBack(t *testing.T) {
	if _, err := exec.LookPath("sh"); err != nil {
		t.Skip("there is no sh")
	}
	command := Command(append([]string{"printf", `%s\0`}, awkward...)...)
	for _, shown := range []string{command, WrapCommand(command, "    ")} {
		out, err := exec.Command("sh", "-c", shown).Output()
		if got := strings.Split(string(out), "\x00"); err != nil || !slices.Equal(got[:len(got)-1], awkward) {
			t.Errorf("%v: read back %.500q", err, got)
		}
	}
}

func TestWrapCommandFits(t *testing.T) {
	args := slices.Repeat([]string{"--tasks", "some/folder/tasks.jsonl", "--stream", "a.jsonl", "b.jsonl"}, 9)
	for line := range strings.Lines(WrapCommand(Command(args...), "    ")) {
		if Width(line) > Columns || strings.HasSuffix(line, "--tasks \\\n") {
			t.Errorf("%q", line)
		}
	}
}

func FuzzLayout(f *testing.F) {
	for _, s := range append(awkward, "\xff\xc2", "1 s s s") {
		f.Add(s, uint8(20))
	}
	f.Fuzz(func(t *testing.T, s string, n uint8) {
		check := func(name, out string, width int) {
			inert := !strings.ContainsFunc(out, func(r rune) bool { return r != '\n' && unicode.IsControl(r) || unicode.Is(unicode.Bidi_Control, r) })
			for line := range strings.SplitSeq(out, "\n") {
				if !inert || !utf8.ValidString(out) || Width(line) > width {
					t.Fatalf("%s to %d columns: %q", name, width, line)
				}
			}
		}
		width := 8 + int(n)
		for name, cut := range map[string]func(string, int) string{"Clip": Clip, "Tail": Tail, "Abridge": Abridge} {
			if check(name, cut(s, width), width); len(cut(s, width)) > 2*columnBytes*width {
				t.Errorf("%s left %d bytes", name, len(cut(s, width)))
			}
		}
		wrapped := Wrap(s, "  ", "    ")
		check("Wrap", wrapped, Columns)
		check("Command", Command(s), math.MaxInt)
		if squeeze := func(s string) string { return strings.Join(strings.Fields(s), "") }; squeeze(wrapped) != squeeze(Text(s)) {
			t.Errorf("Wrap changed the text to %q", wrapped)
		}
	})
}

func TestNearest(t *testing.T) {
	choices := []string{"run", "report", "repeats", "max-cost", "model", "exact", "set", "json", "llamacpp", "anthropic"}
	for word, want := range map[string]string{
		"reprot": "report", "repeat": "repeats", "max-cots": "max-cost", "mdoel": "model", "exatc": "exact", "JSON": "json",
		"lamacpp": "llamacpp", "antropic": "anthropic", "sets": "set", "reporta": "report", "repeatt": "repeats",
		"": "", "x": "", "text": "", "frobnicate": "", strings.Repeat("run", 1000): "",
	} {
		if got, ok := Nearest(word, choices); got != want || ok != (want != "") {
			t.Errorf("Nearest(%.20q) = %q, %v; want %q", word, got, ok, want)
		}
	}
}

func TestCut(t *testing.T) {
	for n, want := range map[int]string{-1: "…", 0: "…", 1: "a…", 3: "a…", 4: "a世…", 8: "a世界\n"} {
		if got := Cut("a世界\n", n); got != want {
			t.Errorf("Cut to %d bytes = %q, want %q", n, got, want)
		}
	}
	for n, want := range map[int]string{0: "|a世界b|", 7: "a|世界|b", 8: "a世界b||"} {
		if head, middle, tail := CutMiddle("a世界b", n); head+"|"+middle+"|"+tail != want {
			t.Errorf("CutMiddle to %d bytes = %q, %q, %q; want %q", n, head, middle, tail, want)
		}
	}
}
