package review

import (
	"errors"
	"fmt"
	"slices"
	"time"

	"worthit/internal/analysis"
	"worthit/internal/ledger"
	"worthit/internal/results"
	"worthit/internal/secret"
	"worthit/prices"
	"worthit/runner"
	"worthit/tasks"
)

// A Source is a ledger that a new run may take attempts from. It is only ever read.
type Source struct {
	Path     string
	Settings *ledger.Settings // nil if it ends before its first line does

	records  *Records
	verdicts map[string]ledger.Span     // the request line of each, by its digest
	journal  map[string]*ledger.Request // likewise, from the judge's journal
}

// OpenSource reads a ledger that may have been cut at any byte. judged says that its judge's verdicts may be asked for. Close the result.
func OpenSource(path string, secrets secret.Set, judged bool) (*Source, error) {
	if results.IsImport(path) {
		return nil, fmt.Errorf("%s is not a worthit ledger, and only a ledger records what was sent\nhint: name the file that a run wrote with --out", path)
	}
	r := &Records{secrets: secrets, tasks: map[analysis.Ref]tasks.Task{}, prose: map[string]bool{}}
	s := &Source{Path: path, records: r, verdicts: map[string]ledger.Span{}, journal: map[string]*ledger.Request{}}
	_, err := r.read(path)
	if err == nil && judged {
		for _, call := range ledger.ReadJournal(path) {
			if call.Verdict != nil {
				s.journal[call.Verdict.Of] = call
			}
		}
		_, err = Scan(path, func(record ledger.Record) error {
			if q := record.Request; q != nil && q.Verdict != nil {
				s.verdicts[q.Verdict.Of] = record.Span
			}
			return nil
		})
	}
	if err != nil {
		return nil, errors.Join(err, r.Close())
	}
	s.Settings = r.Run.Settings()
	return s, nil
}

// Close releases the file.
func (s *Source) Close() error { return s.records.Close() }

// SeenAt is as [ledger.Settings.SeenAt].
func (s *Source) SeenAt() int { return s.Settings.SeenAt(s.records.Run.Parts[0].Finished) }

// Began is when the first of the runs that made its attempts began.
func (s *Source) Began() time.Time { return s.records.Run.Began() }

// A Paid is an attempt in a source. The zero value is none.
type Paid struct {
	Source *Source
	task   int32 // into its tasks
	row    int32
}

func (p Paid) stored() (*analysis.Task, int) { return p.Source.records.Run.Tasks[p.task], int(p.row) }

// Read returns the attempt as the source has it, with its origin, and the task that it was graded on.
// Its requests are priced as a new run would price them, with own as the user's rates.
func (p Paid) Read(own *prices.Table) (*runner.Attempt, tasks.Task, error) {
	r, arms := p.Source.records, p.Source.Settings.Arms
	stored, i := p.stored()
	a, err := r.attempt(stored.Rows[i].Ref)
	if err != nil {
		return nil, tasks.Task{}, fmt.Errorf("%s: %w", p.Source.Path, err)
	}
	if a.Reused == nil {
		a.Reused = new(r.Run.OwnOrigin(stored, i))
	}
	for j := range a.Requests {
		priceAnew(&a.Requests[j], own, arms[i%len(arms)].Model)
	}
	var task tasks.Task
	if a.Redacted { // no other attempt keeps the verdict that it had
		task, err = r.task(stored.Ref)
	}
	return ledger.Record{Attempt: a}.Redacted(r.secrets).Attempt, task, err
}

// Verdict returns the judge's call that gave the verdict with that digest, priced as by [Paid.Read], or nil.
func (s *Source) Verdict(digest string, own *prices.Table) (*ledger.Request, error) {
	call := s.journal[digest]
	if span, stored := s.verdicts[digest]; stored {
		record, err := s.records.readers[0].At(span)
		if call = record.Request; call == nil || call.Verdict == nil {
			return nil, errors.Join(errChanged, err)
		}
	}
	if call == nil {
		return nil, nil
	}
	call = new(*call)
	call.Verdict = new(*call.Verdict)
	priceAnew(&call.Request, own, "")
	return call, nil
}

// priceAnew drops a cost that came from a price table, since an arm that is priced by an older one would not
// compare with the rest. What a provider or an agent reported stands, unless the user's rates win over it.
func priceAnew(q *runner.Request, own *prices.Table, model string) {
	if q.Usage != nil && q.Status != runner.Rejected && slices.Contains([]runner.PriceSource{"", runner.PricedByUser, runner.PricedByTable}, q.PricedBy) {
		q.CostUSD, q.PricedBy, q.CacheSavingUSD, q.AnyTier = nil, "", 0, false
		if q.Reprice(prices.Embedded(), model); q.CostUSD != nil {
			q.PricedBy = runner.PricedByTable
		}
	}
	if own != nil {
		q.Reprice(own, model)
	}
}
