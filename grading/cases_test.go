package grading

import (
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"
)

// A writtenCase is one reply in a file of testdata, whose README gives the format.
type writtenCase struct {
	Case
	place string
	want  byte
}

func writtenCases(t testing.TB) []writtenCase { return readCases(t, "testdata/*.txt") }

func readCases(t testing.TB, pattern string) (cases []writtenCase) {
	t.Helper()
	files, err := filepath.Glob(pattern)
	if err != nil || len(files) == 0 {
		t.Fatalf("no case files: %v", err)
	}
	for _, file := range files {
		data, err := os.ReadFile(file)
		if err != nil {
			t.Fatal(err)
		}
		var c Case
		for i, line := range strings.Split(strings.ReplaceAll(string(data), "\r\n", "\n"), "\n") {
			if line == "" {
				c = Case{}
				continue
			}
			text := strings.ReplaceAll(strings.TrimPrefix(line[1:], " "), "⏎", "\n")
			switch line[0] {
			case '#':
			case '?':
				c.Question = text
			case '=':
				c.Answer = strings.Split(text, " ‖ ")
			case '!':
				c.PrefixNotAsked = true
			case ':':
				c.Labels = strings.Split(text, " ‖ ")
			case '>':
				c.Prefix = text
			case '@':
				c.Grader, c.Tolerance, _ = strings.Cut(text, " ")
			case '+', '-', '0', '~':
				for reply := range strings.SplitSeq(text, " ‖ ") {
					c.Reply = strings.ReplaceAll(reply, "»", "Answer:")
					cases = append(cases, writtenCase{c, fmt.Sprintf("%s:%d", file, i+1), line[0]})
				}
			default:
				t.Fatalf("%s:%d: unknown kind of line", file, i+1)
			}
		}
	}
	return cases
}

func TestWrittenCases(t *testing.T) {
	cases := writtenCases(t)
	for _, c := range cases {
		if err := Check(c.Case); err != nil {
			t.Errorf("%s: %v", c.place, err)
		}
		v, got := Grade(c.Case), byte('-')
		if v.Correct {
			got = '+'
		} else if v.NoAnswer {
			got = '0'
		}
		if c.PrefixNotAsked && v.PrefixMissing {
			t.Errorf("%s: %q misses a prefix that was not asked for", c.place, c.Reply)
		}
		if got != c.want && (c.want != '~' || v.Correct) {
			t.Errorf("%s: %q against %q: got %c, want %c (%q: %s)", c.place, c.Reply, c.Answer, got, c.want, v.Extracted, v.Reason)
		}
	}
	t.Logf("%d cases", len(cases))
}
