package review

import (
	"errors"
	"fmt"
	"io"
	"slices"

	"worthit/internal/ledger"
	"worthit/internal/results"
)

// Imported reports whether the files at paths hold results from elsewhere, and not ledgers. It refuses a mixture.
func Imported(paths ...string) (bool, error) {
	first := slices.IndexFunc(paths, results.IsImport)
	if first < 0 {
		return false, nil
	}
	for _, path := range paths {
		if results.IsImport(path) {
			continue
		}
		if outline, err := Scan(path, func(ledger.Record) error { return io.EOF }); outline == nil {
			return false, err
		}
		return false, fmt.Errorf("%s is a ledger and %s is not, and they cannot be arms of one report\n"+
			"hint: compare them with --baseline, or give the ledger's --format csv in its place", path, paths[first])
	}
	return true, nil
}

// ErrKeepsGrades refuses to grade imported results again.
var ErrKeepsGrades = errors.New("results from elsewhere keep their own grades, since their files do not say how each task was to be graded\n" +
	"hint: --scorer chooses among a file's grades, and `worthit grade` grades a table of replies and truths")

func (o Options) loadImported(paths []string) (_ *Records, err error) {
	r := &Records{secrets: o.Secrets}
	loader := results.Loader{Options: results.Options{Scorer: o.Scorer}, Prices: o.Prices, Secrets: o.Secrets, Notify: o.Notify}
	if r.imported, err = loader.Load(paths, &r.Run); err != nil {
		return nil, err
	}
	return r, nil
}

// checkImportedBaseline refuses a baseline that is one of the files.
func (r *Records) checkImportedBaseline(path string) error {
	if r.imported != nil && slices.ContainsFunc(r.Run.Import.Files, func(own string) bool { return results.Same(own, path) }) {
		return fmt.Errorf("--baseline %s is one of the files to report on, or a copy of it, so it can show no change\nhint: name the results of an earlier run", path)
	}
	return nil
}
