package experiment

import (
	"cmp"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"time"
	"unicode"

	"worthit/internal/ledger"
)

// Claim takes the ledger for this run, creating it if need be. It is the last
// step that can fail with nothing spent. A dry run takes and creates nothing.
func (e *Experiment) Claim() (err error) {
	switch {
	case e.spec.DryRun && !e.spec.Resume && exists(e.Out):
		e.spec.Notify(e.Out + " exists, so a real run needs --resume or another --out")
	case !e.spec.DryRun && e.writer == nil:
		err = e.create()
	}
	if err == nil && e.needsPilot() {
		e.pilotRun, err = e.pilot()
		e.closers = append(e.closers, e.pilotRun)
	}
	return err
}

// create starts a ledger. Even under --resume it takes no file that has
// appeared since Prepare looked, whose records this run knows nothing of.
func (e *Experiment) create() (err error) {
	if e.Out == "" {
		// Runs that start together, as shards do, may choose one name.
		for err = os.ErrExist; errors.Is(err, os.ErrExist) && (e.Out == "" || exists(e.Out)); {
			e.Out = freshPath(cmp.Or(e.plan.Arms[0].Model, "agent"))
			e.writer, err = e.acquire(e.Out, false)
		}
		return err
	}
	if e.needsPilot() && !e.spec.Resume && exists(pilotPath(e.Out)) && !exists(e.Out) {
		return fmt.Errorf("%s: %w\nhint: add --resume to carry on from that pilot, or choose another --out", pilotPath(e.Out), os.ErrExist)
	}
	if e.writer, err = e.acquire(e.Out, false); e.spec.Resume && errors.Is(err, os.ErrExist) {
		return fmt.Errorf("another run has just started %s\nhint: wait for it, or choose another --out", e.Out)
	}
	return err
}

// acquire opens a ledger for writing, with the run's secrets to keep out of it.
func (e *Experiment) acquire(path string, resume bool) (*ledger.Writer, error) {
	w, err := ledger.Acquire(path, resume)
	if err == nil {
		w.Secrets = e.spec.Secrets()
	}
	return w, err
}

// keepLedger saves the ledger again if it has been deleted or replaced since it was claimed.
func (e *Experiment) keepLedger() error {
	kept, err := e.writer.Keep()
	if kept != e.writer {
		e.spec.Notify(fmt.Sprintf("%s was deleted or replaced during the run, and has been saved again as %s", e.Out, kept.Path()))
		e.writer, e.Out = kept, kept.Path()
	}
	return err
}

// freshPath names a ledger under results/ that does not exist yet.
func freshPath(model string) string {
	name := time.Now().Format("20060102-150405-") + strings.Map(func(r rune) rune {
		if unicode.IsLetter(r) || unicode.IsDigit(r) || r == '.' {
			return r
		}
		return '-'
	}, model[max(0, len(model)-60):])
	for n, suffix := 2, ""; ; n, suffix = n+1, fmt.Sprint("-", n) {
		if path := filepath.Join("results", name+suffix+".jsonl"); !exists(path) && !exists(pilotPath(path)) {
			return path
		}
	}
}

func exists(path string) bool {
	_, err := os.Lstat(path)
	return err == nil
}
