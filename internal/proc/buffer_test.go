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
