package tools

import (
	"bufio"
	"bytes"
	"errors"
	"fmt"
	"io"
	"regexp"
	"slices"
	"strings"

	"worthit/internal/plain"
	"worthit/internal/proc"
)

const (
	maxLine      = 1 << 20 // a longer line is never held whole, so it cannot be a success
	maxTailLines = 20
	maxTailBytes = 2048
)

// patterns test a command's output line by line. Either may be nil.
type patterns struct{ success, failure *regexp.Regexp }

func compilePatterns(success, failure string) (p patterns, err error) {
	compile := func(key, pattern string) (re *regexp.Regexp) {
		if pattern != "" && err == nil {
			if re, err = regexp.Compile(pattern); err != nil {
				err = fmt.Errorf("%s: %w\nhint: patterns are in RE2 syntax, with captures as (?P<name>...)", key, err)
			}
		}
		return re
	}
	if compile("success", success) != nil { // alone first: wrapped, "a)(b" would pass
		p.success = compile("success", `^(?:`+success+`)$`)
	}
	p.failure = compile("failure", failure)
	return p, err
}

// A digest reduces any amount of output, in bounded memory, to what a model
// needs of it: whether the command worked, its results, and if not, why.
type digest struct {
	patterns
	limit int // bytes of captures and tail together

	lines       int
	succeeded   bool
	failed      bool
	failingLine string // the first

	captures     []string // "name: value", in order of appearance
	seen         map[string]bool
	captureBytes int
	moreCaptures bool

	tail    []repeat
	last    []byte // the line before, to tell a repeat from a line that starts alike
	hasLast bool
}

// A repeat is a line, and how many times it came in a row.
type repeat struct {
	text  string
	times int
}

func newDigest(p patterns, limit int) *digest {
	return &digest{patterns: p, limit: limit, seen: map[string]bool{}}
}

// read takes in the output, to its end.
func (d *digest) read(output io.Reader) {
	r := bufio.NewReaderSize(output, maxLine)
	for {
		line, err := r.ReadSlice('\n')
		if errors.Is(err, bufio.ErrBufferFull) {
			d.addLong(bytes.Clone(line), r)
			continue
		}
		if len(line) > 0 {
			d.add(bytes.TrimSuffix(bytes.TrimSuffix(line, []byte("\n")), []byte("\r")))
		}
		if err != nil {
			return
		}
	}
}

func (d *digest) add(line []byte) {
	d.lines++
	if d.hasLast && bytes.Equal(line, d.last) {
		d.tail[len(d.tail)-1].times++
		return
	}
	d.last, d.hasLast = append(d.last[:0], line...), true
	d.keep(line)
	if d.failure != nil && !d.failed {
		if at := d.failure.FindIndex(line); at != nil {
			d.failed, d.failingLine = true, excerpt(string(line), at[0])
		}
	}
	if d.success == nil {
		return
	}
	for i, value := range d.success.FindSubmatch(line) {
		d.succeeded = true
		if name := d.success.SubexpNames()[i]; name != "" && len(value) > 0 {
			d.capture(name + ": " + string(value))
		}
	}
}

// addLong takes in a line that starts with start and goes on in r. The failure
// pattern reads it as it passes.
func (d *digest) addLong(start []byte, r *bufio.Reader) {
	d.lines++
	d.hasLast = false
	d.keep(start)
	rest := &restOfLine{r: r}
	if d.failure != nil && !d.failed && d.failure.MatchReader(bufio.NewReader(io.MultiReader(bytes.NewReader(start), rest))) {
		d.failed, d.failingLine = true, excerpt(string(start), 0)
	}
	_, _ = io.Copy(io.Discard, rest) // an error ends the caller's next read
}

// restOfLine reads up to the next newline, which it drops.
type restOfLine struct {
	r     *bufio.Reader
	ended bool
}

func (l *restOfLine) Read(p []byte) (n int, err error) {
	for ; n < len(p) && !l.ended; n++ {
		p[n], err = l.r.ReadByte()
		l.ended = err != nil || p[n] == '\n'
	}
	if l.ended {
		return max(n-1, 0), io.EOF
	}
	return n, nil
}

func (d *digest) keep(line []byte) {
	if len(d.tail) == maxTailLines {
		d.tail = slices.Delete(d.tail, 0, 1)
	}
	d.tail = append(d.tail, repeat{excerpt(string(line[:min(len(line), maxExcerpt+1)]), 0), 1})
}

func (d *digest) capture(entry string) {
	switch {
	case d.seen[entry]:
	case d.captureBytes+len(entry) >= d.limit:
		d.moreCaptures = true
	default:
		d.seen[entry] = true
		d.captures = append(d.captures, entry)
		d.captureBytes += len(entry) + 1
	}
}

// result returns the digest of a command that ended with this status.
func (d *digest) result(status proc.Status) string {
	ok, why := status.OK(), status.String()
	switch {
	case d.failed:
		ok, why = false, why+"; a line reports failure: "+d.failingLine
	case ok && d.success != nil && !d.succeeded:
		ok, why = false, why+", but no line reports success"
	}
	word, tail, room := "ok", []string(nil), d.limit
	if !ok {
		word, tail = "failed", d.lastLines()
		room -= len(strings.Join(tail, "\n")) // the tail says why, so it comes before captures
	} else if d.lines > 0 {
		tail = []string{"[" + count(d.lines, "line") + " of output clipped]"}
	}

	captures := d.captures
	for i, entry := range captures {
		if room -= len(entry) + 1; room < 0 {
			captures = captures[:i]
			break
		}
	}
	lines := append([]string{fmt.Sprintf("status: %s (%s)", word, why)}, captures...)
	if d.moreCaptures || len(captures) < len(d.captures) {
		lines = append(lines, "[more values clipped]")
	}
	return strings.Join(append(lines, tail...), "\n")
}

// lastLines returns as much of the end of the output as fits, under a line
// that says how much came before.
func (d *digest) lastLines() []string {
	var lines []string
	room, earlier := min(maxTailBytes, d.limit), d.lines
	for _, r := range slices.Backward(d.tail) {
		if len(r.text) > room {
			if len(lines) > 0 {
				break
			}
			r.text = r.text[:plain.RuneStart(r.text, room)] + " [clipped]"
		}
		if r.times > 1 {
			r.text += fmt.Sprintf(" [%d times]", r.times)
		}
		lines = append(lines, r.text)
		room -= len(r.text) + 1
		earlier -= r.times
	}
	if earlier > 0 {
		lines = append(lines, "["+count(earlier, "earlier line")+" clipped]")
	}
	slices.Reverse(lines)
	return lines
}
