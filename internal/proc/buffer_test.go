package proc

import (
	"fmt"
	"slices"
	"strings"
	"testing"
)

func TestBuffer(t *testing.T) {
	for _, c := range []struct {
		head, tail int
		text, want string
	}{
		{3, 3, "abcdef", "abcdef"},
		{3, 3, "abcdefg", "abc\n[1 bytes clipped]\nefg"},
		{0, 4, strings.Repeat("0123456789", 9), "[86 bytes clipped]\n6789"},
		{4, 0, "abcdefgh", "abcd\n[4 bytes clipped]\n"},
		{5, 5, "一二三四五", "一\n[9 bytes clipped]\n五"},
	} {
		for size := 1; size <= len(c.text); size++ {
			b := &Buffer{Head: c.head, Tail: c.tail}
			for piece := range slices.Chunk([]byte(c.text), size) {
				fmt.Fprintf(b, "%s", piece)
			}
			if got := b.String(); got != c.want || len(b.tail) > 2*c.tail {
				t.Errorf("%q in writes of %d: got %q, want %q", c.text, size, got, c.want)
			}
		}
	}
}

func TestSecrets(t *testing.T) {
	for name, value := range map[string]string{
		"SOME_API_KEY": "made-up-key-1", "vendor_api_key": "k", "VENDOR_TOKEN": "made-up-key-2",
		"AUTH": "Bearer made-up-key-3", "COPY": "made-up-key-1", "KEPT": "x marks the spot",
		"own_token": "made-up-key-4",
	} {
		t.Setenv(name, value)
	}
	s := FindSecrets([]string{"VENDOR_TOKEN", "own_token"}, []string{"made-up-key-3", "x", ""})
	env := s.Environ()
	leaks := func(entry string) bool {
		return strings.Contains(entry, "made-up-key") || strings.HasPrefix(entry, "vendor_api_key=")
	}
	if slices.ContainsFunc(env, leaks) || !slices.Contains(env, "KEPT=x marks the spot") {
		t.Error("the environment holds a key, or lacks an ordinary variable")
	}
	if got := s.Redact("x made-up-key-2 made-up-key-3"); got != "x [redacted] [redacted]" {
		t.Errorf("got %q", got)
	}
}
