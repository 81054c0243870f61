package proc

import (
	"fmt"
	"unicode/utf8"
)

// A Buffer keeps the first Head and the last Tail bytes of what is written to
// it. It never refuses a write, so a program that floods it runs to its end.
type Buffer struct {
	Head, Tail int

	head, tail []byte
	written    int64
}

// Write implements io.Writer.
func (b *Buffer) Write(p []byte) (int, error) {
	b.written += int64(len(p))
	n := min(len(p), b.Head-len(b.head))
	b.head = append(b.head, p[:n]...)
	b.tail = append(b.tail, lastBytes(p[n:], b.Tail)...)
	if len(b.tail) > 2*b.Tail {
		b.tail = append(b.tail[:0], lastBytes(b.tail, b.Tail)...)
	}
	return len(p), nil
}

// Clipped reports whether anything was dropped.
func (b *Buffer) Clipped() bool { return b.written > int64(b.Head+b.Tail) }

// String returns what was kept. A line in place of what was dropped says how
// much that was, and no character is split there.
func (b *Buffer) String() string {
	if !b.Clipped() {
		return string(b.head) + string(b.tail)
	}
	head, tail := b.head, lastBytes(b.tail, b.Tail)
	for range utf8.UTFMax - 1 {
		if r, size := utf8.DecodeLastRune(head); r == utf8.RuneError && size == 1 {
			head = head[:len(head)-1]
		}
		if len(tail) > 0 && !utf8.RuneStart(tail[0]) {
			tail = tail[1:]
		}
	}
	end := fmt.Sprintf("[%d bytes clipped]\n%s", b.written-int64(len(head)+len(tail)), tail)
	if len(head) == 0 {
		return end
	}
	return string(head) + "\n" + end
}

func lastBytes(p []byte, n int) []byte { return p[max(0, len(p)-n):] }
