package results

import (
	"bufio"
	"cmp"
	"errors"
	"fmt"
	"io"
	"math"
	"slices"
	"strconv"
	"strings"

	"worthit/internal/analysis"
	"worthit/internal/ledger"
	"worthit/internal/secret"
	"worthit/prices"
	"worthit/runner"
	"worthit/tasks"
)

// A Loader says how to read the files of one report.
type Loader struct {
	Options
	Prices  *prices.Table // win over the files' own costs, where the tokens are known; may be nil
	Secrets secret.Set    // kept out of the arms' names and the notes
	Notify  func(string)  // takes remarks; may be nil
}

// A Set is the results of some files, with their text in a temporary file. Close it.
type Set struct {
	*collector
	arms   []*arm
	prices *prices.Table
}

// Load reads the files at paths into run, which must be empty. Their first arm is the baseline.
func (l Loader) Load(paths []string, run *analysis.Run) (_ *Set, err error) {
	c := &collector{byID: map[string]int32{}, remark: func(string) {}}
	if l.Notify != nil {
		c.remark = l.Notify
	}
	if c.spool, err = newSpool(); err != nil {
		return nil, err
	}
	s := &Set{collector: c, prices: l.Prices}
	defer func() {
		if err != nil {
			err = errors.Join(err, s.Close())
		}
	}()
	about := &analysis.Import{Files: paths}
	var sources []*source
	for i, path := range paths {
		if j := slices.IndexFunc(paths[:i], func(earlier string) bool { return Same(earlier, path) }); j >= 0 {
			return nil, fmt.Errorf("%s is the same file as %s, or a copy of it\nhint: give each file once", path, paths[j])
		}
		before := len(c.sources)
		if err := c.read(path, l.Options); err != nil {
			return nil, err
		}
		if len(c.sources) == before {
			return nil, fmt.Errorf("%s: the file holds no results", path)
		}
		if !slices.Contains(about.Tools, c.tool) {
			about.Tools = append(about.Tools, c.tool)
		}
		sources = append(sources, slices.SortedStableFunc(slices.Values(c.sources[before:]), func(a, b *source) int { return cmp.Compare(a.Order, b.Order) })...)
	}
	c.byID = nil
	if s.arms = c.joinArms(sources); len(s.arms) > maxArms {
		return nil, errTooManyArms
	}
	for _, from := range sources {
		from.redact(l.Secrets)
		if from.benchmark != "" && !slices.Contains(about.Benchmarks, from.benchmark) {
			about.Benchmarks = append(about.Benchmarks, from.benchmark)
		}
	}
	about.Legend = nameArms(s.arms)
	rounds := c.numberRounds(len(s.arms))
	if err := c.checkPairs(s.arms, rounds); err != nil {
		return nil, err
	}
	for _, note := range c.notes {
		note.Text = l.Secrets.RedactKeys(note.Text)
		about.Notes = append(about.Notes, note)
	}
	about.Reused, about.Held = c.reused, c.held
	about.FullMarks, about.BlankScores, about.Greedy = c.fullMarks, c.blankScores, !slices.ContainsFunc(sources, (*source).draws)
	settings := &ledger.Settings{Format: ledger.Format, Simulated: c.simulated, Source: paths[0], Tasks: len(c.tasks), Repeats: rounds}
	for _, a := range s.arms {
		settings.Arms = append(settings.Arms, ledger.Arm{Arm: runner.Arm{Name: a.name, Model: a.first().Model}})
		arm := analysis.ImportedArm{Scorer: l.Secrets.RedactKeys(a.first().Scorer)}
		for _, from := range a.sources {
			arm.Lacking += from.Lacking
		}
		about.Arms = append(about.Arms, arm)
	}
	if err := run.BeginImport(about, settings); err != nil {
		return nil, err
	}
	return s, s.fill(run, l.Secrets)
}

// read takes in one file.
func (c *collector) read(path string, o Options) (err error) {
	f, err := Open(path)
	if err != nil {
		return err
	}
	defer func() { err = cmp.Or(err, f.Close()) }()
	c.path, c.byArm = path, map[*Arm]*source{}
	switch reader, err := readerOf(f); {
	case err != nil:
		return err
	case reader.Read != nil:
		c.tool = reader.Tool
		return reader.Read(f, o, c)
	}
	c.tool = analysis.FlatTable
	return readTable(f, o, c)
}

func (s *source) redact(secrets secret.Set) {
	s.Name, s.Model, s.Traits = secrets.RedactKeys(s.Name), secrets.RedactKeys(s.Model), slices.Clone(s.Traits)
	for i := range s.Traits {
		s.Traits[i].Value = secrets.RedactKeys(s.Traits[i].Value)
	}
}

// draws reports whether the arm may give another reply when it is asked again. At temperature 0 it hardly does.
func (s *source) draws() bool {
	return !slices.ContainsFunc(s.Traits, func(t Trait) bool {
		value, err := strconv.ParseFloat(t.Value, 64)
		return t.Name == "temperature" && err == nil && value == 0
	})
}

// fill goes through the spool from its start, where each task lies just before its first attempt,
// unless a later attempt added to it.
func (s *Set) fill(run *analysis.Run, secrets secret.Set) error {
	if err := s.spool.w.Flush(); err != nil {
		return spoolError(err)
	}
	r := bufio.NewReaderSize(io.NewSectionReader(s.spool.file, 0, s.spool.size), 256<<10)
	var buffer packed
	var at int64
	next := func(span ledger.Span) (packed, error) {
		size := int(span.Offset-at) + int(span.Size)
		buffer, at = slices.Grow(buffer[:0], size)[:size], at+int64(size)
		if _, err := io.ReadFull(r, buffer); err != nil {
			return nil, spoolError(err)
		}
		return buffer[size-int(span.Size):], nil
	}
	for i, entry := range s.attempts {
		if int(entry.task) == len(run.Tasks) {
			stored := &s.tasks[entry.task]
			read := next
			if stored.span.Offset > entry.span.Offset {
				read = s.spool.read
			}
			p, err := read(stored.span)
			if err != nil {
				return err
			}
			task := ledger.Record{Task: new(p.task())}.Redacted(secrets).Task
			task.ID = stored.id
			if err := run.AddImportedTask(*task, analysis.Ref{Offset: int64(entry.task), Size: stored.span.Size}, stored.digest); err != nil {
				return err
			}
		}
		p, err := next(entry.span)
		if err != nil {
			return err
		}
		from := s.sources[entry.source]
		run.AddImportedAttempt(run.Tasks[entry.task], from.arm, s.attemptOf(&entry, &p), analysis.Ref{Offset: int64(i), Size: entry.span.Size}, from.hasReplies)
	}
	return nil
}

// Close removes the temporary file.
func (s *Set) Close() error { return s.spool.close() }

// Task reads a task of the run that was loaded.
func (s *Set) Task(ref analysis.Ref) (tasks.Task, error) {
	p, err := s.spool.read(s.tasks[ref.Offset].span)
	if err != nil {
		return tasks.Task{}, err
	}
	return p.task(), nil
}

// Attempt reads an attempt of the run that was loaded. Its latency is NaN if it is unknown.
func (s *Set) Attempt(ref analysis.Ref) (*runner.Attempt, error) {
	entry := &s.attempts[ref.Offset]
	p, err := s.spool.read(entry.span)
	if err != nil {
		return nil, err
	}
	return s.attemptOf(entry, &p), nil
}

func (s *Set) attemptOf(entry *attemptEntry, p *packed) *runner.Attempt {
	r, from := p.attempt(), s.sources[entry.source]
	a := &runner.Attempt{
		Key:     runner.Key{Task: s.tasks[entry.task].id, Repeat: int(entry.repeat), Arm: s.arms[from.arm].name},
		Outcome: r.Outcome, Extracted: r.Extracted, Reason: r.Reason, Reply: r.Reply, Reasoning: r.Reasoning,
		BadScore: r.BadScore, ModelFault: r.ModelFault && r.Outcome == runner.Error, LatencyMS: math.NaN(),
		Thought:  r.Reasoning != "" || r.Usage != nil && r.Usage.Reasoning != nil && *r.Usage.Reasoning > 0,
		Requests: []runner.Request{s.requestOf(&r, from)},
	}
	if r.Outcome == runner.Correct || r.Outcome == runner.Wrong {
		a.Score = r.Score
	}
	if r.LatencyMS != nil {
		a.LatencyMS = *r.LatencyMS
	}
	return a
}

// requestOf is one request that stands for all that an attempt made.
func (s *Set) requestOf(r *Record, from *source) runner.Request {
	q := runner.Request{Turn: 1, Status: runner.Answered, Model: cmp.Or(r.Model, from.Model), Usage: r.Usage, CostUSD: r.CostUSD}
	if u := r.Usage; u != nil && from.cacheApart && u.Input >= 0 {
		u.Input = min(u.Input+max(0, u.Cached), math.MaxInt32)
	}
	if u := r.Usage; u != nil && from.reasoningApart && u.Output >= 0 && u.Reasoning != nil {
		u.Output = min(u.Output+min(*u.Reasoning, math.MaxInt32), math.MaxInt32)
	}
	used := r.Usage != nil && max(r.Usage.Input, r.Usage.Output) > 0 || r.CostUSD != nil && *r.CostUSD > 0
	if failed := r.Outcome == runner.Error || r.Outcome == runner.Timeout; failed && !used { // its zeros are in no mean
		if q.Status, q.Usage = runner.Lost, nil; q.CostUSD != nil {
			q.Status = runner.Rejected
		}
		return q
	}
	if q.CostUSD != nil {
		q.PricedBy = analysis.PricedByFile
	}
	if u := q.Usage; s.prices != nil && u != nil && min(u.Input, u.Output) >= 0 {
		priced := runner.Request{Status: runner.Answered, Model: r.Model, Usage: new(*u)}
		priced.Usage.Cached = max(0, u.Cached)
		if priced.Reprice(s.prices, s.listedName(cmp.Or(from.Model, from.Name))); priced.CostUSD != nil {
			q.CostUSD, q.PricedBy, q.CacheSavingUSD = priced.CostUSD, priced.PricedBy, priced.CacheSavingUSD
		}
	}
	return q
}

// listedName is a model's name in the user's prices, which may lack what a tool puts before it, as in "openai:chat:gpt-5".
func (s *Set) listedName(model string) string {
	for name, more := model, true; more; _, name, more = strings.Cut(name, ":") {
		if _, listed := s.prices.Lookup(name); listed {
			return name
		}
	}
	return model
}
