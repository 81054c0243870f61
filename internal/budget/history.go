package budget

import (
	"errors"
	"fmt"
	"strconv"
	"strings"

	"worthit/internal/table"
)

const historyHint = "a history has one row for each run, with the fields tokens, ceiling, nudged_at, killed and closed"

// mostTokens is far past any real run, and keeps sums and products in range.
const mostTokens = 100_000_000_000

// A setting is what a window holds constant.
type setting struct {
	ceiling, nudge int // 0 for none
	nudgeLabel     string
}

// A stretch is the rows of a history that a window holds. It is zero for a ledger.
type stretch struct {
	setting     setting
	first, last position
}

type position struct {
	file string
	line int
}

func (s *stretch) lines() string {
	switch {
	case s.first == s.last:
		return fmt.Sprintf("%s:%d", s.first.file, s.first.line)
	case s.first.file == s.last.file:
		return fmt.Sprintf("%s:%d-%d", s.first.file, s.first.line, s.last.line)
	}
	return fmt.Sprintf("%s:%d to %s:%d", s.first.file, s.first.line, s.last.file, s.last.line)
}

// readHistory adds another engine's runs. A window goes on from one file into
// the next, as it does when a log is rotated.
func (in *input) readHistory(path string) error {
	name := path
	if path == "-" {
		name = "stdin"
	}
	fields := map[string]bool{} // those that some row has
	capped, rows, total := false, 0, 0
	options := table.Options{Need: [][]string{{"tokens"}, {"closed"}}, Hint: historyHint, Notify: in.notify}
	err := table.ReadFile(path, options, func(row *table.Row) error {
		if rows > 1 && isTotal(row, total) {
			row.Remark("skipped a row of totals")
			return nil
		}
		r, s, err := parseRow(row)
		if err != nil {
			return err
		}
		for _, field := range []string{"ceiling", "nudged_at", "killed", "closed"} {
			fields[field] = fields[field] || row.Get(field).Kind != table.Missing
		}
		capped = capped || s.ceiling > 0
		rows++
		total += r.tokens
		in.extend(strings.TrimSpace(row.Get("arm").Text()), s, r, position{name, row.Line})
		return nil
	})
	if err != nil {
		return err
	}

	// A field that is named otherwise must not read as "nothing happened".
	switch {
	case !fields["closed"]:
		return fmt.Errorf("%s: no row has the field \"closed\"\nhint: %s", name, historyHint)
	case !fields["killed"] && (capped || !fields["ceiling"]):
		return fmt.Errorf("%s: no row has the field \"killed\"\nhint: %s", name, historyHint)
	}
	if !fields["ceiling"] {
		in.notify(name + `: no row has the field "ceiling", so every run counts as uncapped`)
	}
	if !fields["nudged_at"] && capped {
		in.notify(name + `: no row has the field "nudged_at", so no run counts as nudged`)
	}
	return nil
}

// extend adds a run to its arm's window, or starts one if the setting changed.
func (in *input) extend(arm string, s setting, r run, at position) {
	w := in.open[arm]
	if w == nil || w.setting != s {
		w = &Window{Arm: arm, Ceiling: positive(s.ceiling), Nudge: positive(s.nudge), NudgeLabel: s.nudgeLabel, stretch: stretch{setting: s, first: at}}
		in.open[arm], in.windows = w, append(in.windows, w)
	}
	in.place++
	r.place = in.place
	w.last, w.runs = at, append(w.runs, r)
}

// isTotal recognises a spreadsheet's row of sums, which would otherwise pass
// for one enormous uncapped run.
func isTotal(row *table.Row, total int) bool {
	if tokens, err := row.Get("tokens").Int(); err != nil || tokens != total {
		return false
	}
	for _, name := range row.Names() {
		switch strings.ToLower(strings.Trim(row.Get(name).Text(), " :")) {
		case "total", "totals", "grand total", "sum":
			return true
		}
	}
	return false
}

func parseRow(row *table.Row) (r run, s setting, err error) {
	tokens := row.Get("tokens")
	if absent(tokens) {
		return r, s, errors.New("tokens has no value\nhint: " + historyHint)
	}
	if r.tokens, err = count(tokens); err != nil {
		return r, s, err
	}
	if s.ceiling, err = optionalCount(row.Get("ceiling")); err != nil {
		return r, s, err
	}
	if r.nudgedAt, err = optionalCount(row.Get("nudged_at")); err != nil {
		return r, s, err
	}
	if r.nudgedAt > r.tokens {
		return r, s, fmt.Errorf("nudged_at is %d, past the run's %d tokens\nhint: nudged_at is the tokens spent when the nudge came, or empty", r.nudgedAt, r.tokens)
	}
	if killed := row.Get("killed"); !absent(killed) {
		if r.killed, err = killed.Bool(); err != nil {
			return r, s, err
		}
	}
	if !r.killed && s.ceiling > 0 && r.tokens > s.ceiling {
		row.Remark("the run went past its ceiling but is not marked killed; it and any like it count as not killed")
	}
	closed := row.Get("closed")
	switch yes, notBool := closed.Bool(); {
	case absent(closed):
		row.Remark("closed has no value; this run and any like it count as having finished no work")
	case notBool != nil:
		if r.closed, err = count(closed); err != nil {
			return r, s, err
		}
	case yes:
		r.closed = 1
	}

	// A setting may be any label, such as "v2" or 0.8. Only tokens are a place.
	nudge := row.Get("nudge")
	if s.nudge, err = optionalCount(nudge); err != nil || s.nudge == 1 {
		s.nudge, s.nudgeLabel = 0, strings.TrimSpace(nudge.Text())
		if share, err := nudge.Float(); err == nil {
			s.nudgeLabel = strconv.FormatFloat(share, 'f', -1, 64)
		}
	}
	return r, s, nil
}

// absent reports whether v is one of the ways in which people and their tools
// write that there is no value.
func absent(v table.Value) bool {
	switch strings.ToLower(strings.TrimSpace(v.Text())) {
	case "", "null", "nil", "<nil>", "none", "nan", "na", "<na>", "n/a", "#n/a", `\n`, "-", "–", "—":
		return true
	}
	return false
}

// optionalCount is count, with 0 for each way to say "none" or "no limit".
func optionalCount(v table.Value) (int, error) {
	switch strings.ToLower(strings.TrimSpace(v.Text())) {
	case "false", "f", "no", "n", "off", "never", "uncapped", "unlimited", "inf", "infinity", "∞":
		return 0, nil
	}
	if absent(v) {
		return 0, nil
	}
	n, err := count(v)
	if err != nil {
		return 0, fmt.Errorf("%w\nhint: %s is a number of tokens, or empty for none", err, v.Name)
	}
	return n, nil
}

func count(v table.Value) (int, error) {
	n, err := v.Int()
	switch {
	case err != nil:
		return 0, err
	case n < 0:
		return 0, fmt.Errorf("%s is %d, and cannot be negative", v.Name, n)
	case int64(n) > mostTokens:
		return 0, fmt.Errorf("%s is %d, past the limit of 100 billion", v.Name, n)
	}
	return n, nil
}

// positive is nil for the 0 that stands for "none".
func positive(n int) *int {
	if n <= 0 {
		return nil
	}
	return &n
}
