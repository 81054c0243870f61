package review

import (
	"cmp"
	"fmt"
	"io"
	"slices"
	"strings"

	"worthit/internal/ledger"
	"worthit/internal/plain"
)

// Scan visits every record of one ledger in order, and keeps none. The outline
// is nil if the file cannot be opened or does not start as a ledger does.
func Scan(path string, visit func(ledger.Record) error) (*ledger.Outline, error) {
	reader, err := ledger.Open(path)
	if err != nil {
		return nil, err
	}
	return &reader.Outline, cmp.Or(reader.Scan(visit), reader.Close())
}

// FirstSettings returns those that a ledger begins with, or nil if it cannot be read, which a report on it explains.
func FirstSettings(path string) (first *ledger.Settings) {
	_, _ = Scan(path, func(r ledger.Record) error {
		first = r.Settings
		return io.EOF // ends the scan
	})
	return first
}

// LastSettings returns those that are in force in a ledger, or nil if it cannot be read.
func LastSettings(path string) *ledger.Settings {
	outline, err := Scan(path, func(ledger.Record) error { return nil })
	if err != nil {
		return nil
	}
	return outline.Settings
}

// KeyVars names the variables that held the keys of the runs at paths. It skips
// what it cannot read, which a report on the same ledgers explains.
func KeyVars(paths ...string) (names []string) {
	for _, path := range paths {
		_, _ = Scan(path, func(r ledger.Record) error {
			if s := r.Settings; s != nil {
				names = append(names, keyVarsOf(s)...)
			}
			return nil
		})
	}
	return names
}

func keyVarsOf(s *ledger.Settings) []string {
	if i := slices.Index(s.Flags, "--api-key-env"); i >= 0 && i+1 < len(s.Flags) { // all that an older ledger has
		return append(slices.Clip(s.KeyVars), s.Flags[i+1])
	}
	return s.KeyVars
}

// graderKey is the setting that may differ between shards which are graded again.
const graderKey = "grader_cmd"

// Shards are the ledgers of one run. A run that was not split has one.
type Shards []*ledger.Outline

// checkShard refuses the settings of a ledger that does not belong with these.
// Settings with a key in ignore may differ.
func (shards Shards) checkShard(s *ledger.Settings, ignore ...string) error {
	for _, other := range shards {
		switch shard := other.Settings.Shard; {
		case s.Shard.Count == 0 || shard.Count == 0:
			return fmt.Errorf("this ledger and %s are not shards of one run\nhint: report them one at a time, or compare them with --baseline", other.Path)
		case s.Shard.Count != shard.Count:
			return fmt.Errorf("this is shard %v, of another split than %s, which is shard %v", s.Shard, other.Path, shard)
		}
		// Each is compared, since an older ledger lacks some of the settings.
		if differs := ledger.Differences(other.Settings, s, append(slices.Clip(ignore), ledger.WorkspaceKey, ledger.JudgeKey)...); len(differs) > 0 {
			return fmt.Errorf("this shard is of another experiment than %s:\n  %s", other.Path, strings.Join(differs, "\n  "))
		}
		if s.Shard == other.Settings.Shard {
			return fmt.Errorf("shard %v is doubled: it is also in %s\nhint: give each shard once", s.Shard, other.Path)
		}
	}
	return nil
}

// checkLatest compares what running and resuming can change, so the whole of l must have been read.
func (shards Shards) checkLatest(l *ledger.Outline, ignore ...string) error {
	first := shards[0]
	if was, is := first.Settings.GraderCmd, l.Settings.GraderCmd; was != is && !slices.Contains(ignore, graderKey) {
		return fmt.Errorf("the shards had different graders: --grader-cmd was %q in %s and %q in %s\n"+
			"hint: resume one with the other's command, or give `worthit report` --regrade and one --grader-cmd",
			plain.Clip(was, 200), first.Path, plain.Clip(is, 200), l.Path)
	}
	if first.Settings.Judge.Identity() != l.Settings.Judge.Identity() && !slices.Contains(ignore, ledger.JudgeKey) {
		return fmt.Errorf("the shards had different judges or rubrics: %s and %s\n"+
			"hint: resume one with the other's --judge and --rubric, or give those to `worthit report`", first.Path, l.Path)
	}
	for _, other := range shards {
		if l.Settings.GraderEdited(other.Settings) && !slices.Contains(ignore, graderKey) {
			return fmt.Errorf("the shards had different graders: the script of --grader-cmd was edited between %s and %s\n"+
				"hint: resume both with one version of it, or give `worthit report` --regrade and --grader-cmd", other.Path, l.Path)
		}
		// Shards that write in one folder each begin on what the others have left.
		if ledger.OtherWorkspace(other.Settings, l.Settings) && !other.Wrote && !l.Wrote && !slices.Contains(ignore, ledger.WorkspaceKey) {
			return fmt.Errorf("%s is of another experiment than %s:\n  %s", l.Path, other.Path, ledger.WorkspaceDiffers)
		}
	}
	if l.Settings.Repeats != first.Settings.Repeats {
		return fmt.Errorf("%s has %s and %s has %d\nhint: resume the shorter shard with the same --repeats",
			first.Path, plain.Count(first.Settings.Repeats, "round"), l.Path, l.Settings.Repeats)
	}
	return nil
}

// check refuses a ledger that a report would not join to these.
func (shards Shards) check(l *ledger.Outline) error {
	if err := shards.checkShard(l.Settings); err != nil {
		return fmt.Errorf("%s: %w", l.Path, err)
	}
	return shards.checkLatest(l)
}

// Runs are ledgers of any number of runs, sorted by run.
type Runs []Shards

// Add puts a ledger with the first run that it is a shard of, or else in a new
// one, and returns that run.
func (runs *Runs) Add(l *ledger.Outline) Shards {
	i := slices.IndexFunc(*runs, func(shards Shards) bool { return shards.check(l) == nil })
	if i < 0 {
		i, *runs = len(*runs), append(*runs, nil)
	}
	(*runs)[i] = append((*runs)[i], l)
	return (*runs)[i]
}

// Check refuses two runs that were evidently meant as one: they hold different
// shards of one split, and differ only in repeats or in settings with these keys.
func (runs Runs) Check(keys ...string) error {
	for i, later := range runs {
		for _, earlier := range runs[:i] {
			a, b := earlier[0].Settings, later[0].Settings
			overlap := slices.ContainsFunc(later, func(l *ledger.Outline) bool {
				return slices.ContainsFunc(earlier, func(e *ledger.Outline) bool { return e.Settings.Shard == l.Settings.Shard })
			})
			if a.Shard.Count == b.Shard.Count && !overlap && len(ledger.Differences(a, b, keys...)) == 0 {
				return earlier.check(later[0])
			}
		}
	}
	return nil
}
