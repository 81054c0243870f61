package results

import (
	"bufio"
	"encoding/binary"
	"errors"
	"fmt"
	"math"
	"os"

	"worthit/internal/ledger"
	"worthit/prices"
	"worthit/runner"
	"worthit/tasks"
)

// A spool keeps the tasks and attempts in a temporary file, so that memory does not grow with the replies.
// The files that they came from will not do: a row of a workbook or a member of an archive cannot be read again alone.
type spool struct {
	file    *os.File
	w       *bufio.Writer
	size    int64
	scratch packed
}

func newSpool() (*spool, error) {
	file, err := os.CreateTemp("", "worthit-results-")
	if err != nil {
		return nil, spoolError(err)
	}
	_ = os.Remove(file.Name()) // so that a kill leaves nothing behind; Windows refuses, and there close removes it
	return &spool{file: file, w: bufio.NewWriterSize(file, 256<<10)}, nil
}

func spoolError(err error) error {
	return fmt.Errorf("the replies cannot be kept in a temporary file: %w\nhint: set TMPDIR to a folder with room for them", err)
}

func (s *spool) close() error {
	err := s.file.Close()
	_ = os.Remove(s.file.Name())
	return err
}

func (s *spool) write(p packed) (ledger.Span, error) {
	if len(p) > math.MaxInt32 {
		return ledger.Span{}, errors.New("an attempt is over the limit of 2 GiB")
	}
	span := ledger.Span{Offset: s.size, Size: int32(len(p))}
	s.size, s.scratch = s.size+int64(len(p)), p[:0]
	if _, err := s.w.Write(p); err != nil {
		return span, spoolError(err)
	}
	return span, nil
}

func (s *spool) read(span ledger.Span) (packed, error) {
	p := make(packed, span.Size)
	if _, err := s.file.ReadAt(p, span.Offset); err != nil {
		return nil, spoolError(err)
	}
	return p, nil
}

// packed is values one after another. Only this package writes it, so reading it needs no checks.
type packed []byte

func (p *packed) putInt(n int) { *p = binary.AppendVarint(*p, int64(n)) }

func (p *packed) int() int {
	n, size := binary.Varint(*p)
	*p = (*p)[size:]
	return int(n)
}

func (p *packed) putBool(b bool) {
	if b {
		p.putInt(1)
	} else {
		p.putInt(0)
	}
}

func (p *packed) bool() bool { return p.int() == 1 }

func (p *packed) putText(texts ...string) {
	for _, text := range texts {
		p.putInt(len(text))
		*p = append(*p, text...)
	}
}

func (p *packed) text() string {
	size := p.int()
	text := string((*p)[:size])
	*p = (*p)[size:]
	return text
}

func (p *packed) putList(texts []string) {
	p.putInt(len(texts))
	p.putText(texts...)
}

func (p *packed) list() (texts []string) {
	for range p.int() {
		texts = append(texts, p.text())
	}
	return texts
}

func (p *packed) putNumber(x *float64) {
	if p.putBool(x != nil); x != nil {
		*p = binary.LittleEndian.AppendUint64(*p, math.Float64bits(*x))
	}
}

func (p *packed) number() *float64 {
	if !p.bool() {
		return nil
	}
	x := math.Float64frombits(binary.LittleEndian.Uint64(*p))
	*p = (*p)[8:]
	return &x
}

func (p *packed) putTask(r *Record) {
	p.putText(r.Task, r.Question, r.Group)
	p.putList(r.Truth)
	p.putList(r.Tags)
}

func (p *packed) task() tasks.Task {
	return tasks.Task{ID: p.text(), Question: p.text(), Group: p.text(), Answer: p.list(), Tags: p.list()}
}

func (p *packed) putAttempt(r *Record) {
	p.putText(string(r.Outcome), r.Reason, r.Extracted, r.Reply, r.Reasoning, r.Model)
	p.putBool(r.ModelFault)
	p.putBool(r.BadScore)
	p.putNumber(r.Score)
	p.putNumber(r.CostUSD)
	p.putNumber(r.LatencyMS)
	u := r.Usage
	if p.putBool(u != nil); u == nil {
		return
	}
	for _, n := range [...]int{u.Input, u.Cached, u.CacheWrite, u.CacheWriteHour, u.Output} {
		p.putInt(n)
	}
	if p.putBool(u.Reasoning != nil); u.Reasoning != nil {
		p.putInt(*u.Reasoning)
	}
}

func (p *packed) attempt() Record {
	r := Record{
		Outcome: runner.Outcome(p.text()), Reason: p.text(), Extracted: p.text(), Reply: p.text(), Reasoning: p.text(), Model: p.text(),
		ModelFault: p.bool(), BadScore: p.bool(), Score: p.number(), CostUSD: p.number(), LatencyMS: p.number(),
	}
	if p.bool() {
		r.Usage = &prices.Usage{Input: p.int(), Cached: p.int(), CacheWrite: p.int(), CacheWriteHour: p.int(), Output: p.int()}
		if p.bool() {
			r.Usage.Reasoning = new(p.int())
		}
	}
	return r
}
