package results

import (
	"cmp"
	"errors"
	"fmt"
	"maps"
	"math"
	"slices"
	"strings"

	"worthit/internal/plain"
	"worthit/internal/table"
	"worthit/prices"
	"worthit/runner"
)

var promptfooReader = Reader{Tool: "promptfoo", Recognise: isPromptfoo, Read: readPromptfoo}

// A promptfooLog is what the first pass through a file finds. Rows come in any order, so tasks and repeats can be
// told only once all have been seen. The second pass hands them on, and so no reply stays in memory.
type promptfooLog struct {
	scorer  string
	scorers nameList
	columns map[int]*promptfooArm
	cells   map[promptfooPlace]*promptfooCell
	tests   map[int]promptfooTask // by testIdx

	reasons  map[string]bool // providers that count reasoning; promptfoo writes 0 for those that do not
	badScore bool            // a score is not from 0 to 1, which promptfoo allows

	added, graded, cached, unasserted, onlySlow, judgeFailed, otherScorer int
}

type promptfooArm struct {
	arm          Arm
	id, label    string // of the provider
	prompt       string
	rows, passed int
	cost         float64
}

type promptfooPlace struct{ testIdx, column int }

type promptfooCell struct {
	group  string // the same for the repeats of one test
	task   string
	repeat int // 0 where the file does not say
}

type promptfooTask struct {
	id, digest string
	errored    bool
}

func readPromptfoo(f *File, opts Options, sink Sink) error {
	log := promptfooLog{
		scorer: opts.Scorer, columns: map[int]*promptfooArm{}, cells: map[promptfooPlace]*promptfooCell{},
		tests: map[int]promptfooTask{}, reasons: map[string]bool{},
	}
	summary, err := eachPromptfooRow(f, log.survey)
	switch {
	case err != nil:
		return err
	case len(log.cells) == 0:
		return fmt.Errorf("%s: this file of promptfoo's holds no results that name their test and prompt\n"+
			"hint: promptfoo eval -o results.json writes one that does", f.Path)
	case opts.Scorer != "" && !log.scorers.seen[opts.Scorer]:
		return noSuchScorer(f, opts.Scorer, log.scorers.list)
	}
	log.describeArms(&summary)
	log.numberTasks()
	if _, err := eachPromptfooRow(f, func(row *promptfooRow) error { return log.add(row, sink) }); err != nil {
		return err
	}
	log.checkTotals(&summary, sink)
	log.note(sink)
	return nil
}

func (l *promptfooLog) survey(row *promptfooRow) error {
	if row.PromptIdx == nil || row.Success == nil || *row.PromptIdx < 0 {
		return errors.New("a result lacks promptIdx or success\nhint: give the file as promptfoo wrote it")
	}
	place := promptfooPlace{row.TestIdx, *row.PromptIdx}
	if l.cells[place] != nil {
		return fmt.Errorf("two results have testIdx %d and promptIdx %d\nhint: give each run as a file of its own", place.testIdx, place.column)
	}
	test := &row.TestCase
	differences := []string{string(test.Description), string(test.Options), string(test.ProviderOutput)}
	if len(test.Vars) == 0 { // PROMPTFOO_STRIP_TEST_VARS leaves them out
		differences = append(differences, string(row.Prompt.Raw))
	}
	cell := &promptfooCell{group: logDigest(differences...)}
	if row.RepeatGroupID != "" {
		cell.group, cell.repeat = row.RepeatGroupID, row.RepeatIndex+1
	}
	l.cells[place] = cell

	// An error may come before variables are read from their files, so a row without one describes its test best.
	if known, ok := l.tests[row.TestIdx]; !ok || known.errored {
		l.tests[row.TestIdx] = row.task()
	}
	for _, a := range test.assertions() {
		l.scorers.add(a.Metric)
		if a.Type != "assert-set" {
			l.scorers.add(a.Type)
		}
	}

	column := l.columns[place.column]
	if column == nil {
		column = &promptfooArm{id: row.Provider.ID, label: row.Provider.Label, prompt: string(row.Prompt.Label)}
		l.columns[place.column] = column
	}
	column.rows++
	column.cost += row.Cost
	if *row.Success {
		column.passed++
	}
	l.reasons[row.Provider.ID] = l.reasons[row.Provider.ID] || row.Response.Usage.Details.Reasoning > 0
	l.badScore = l.badScore || row.Score != nil && (*row.Score < 0 || *row.Score > 1)
	return nil
}

// task names a test by its variables and assertions. promptfoo's own ids are positions, which would pair the wrong
// tests of two files.
func (r *promptfooRow) task() promptfooTask {
	names, values := r.TestCase.variables()
	content := slices.Concat(names, values)
	for _, a := range r.TestCase.assertions() {
		content = append(content, a.Type, string(a.Value), string(a.Threshold))
	}
	digest := logDigest(content...)
	start := cmp.Or(plain.Clip(plain.Cut(strings.Join(values, " "), 200), 24), "test")
	return promptfooTask{id: start + " #" + digest[:6], digest: digest, errored: r.errored()}
}

// numberTasks gives each cell its task and repeat. Tests that are alike in content and yet not repeats of each other
// are numbered. Without promptfoo's repeat fields, tests that are alike in every way count as repeats.
func (l *promptfooLog) numberTasks() {
	type alike struct {
		column int
		id     string
	}
	type test struct {
		alike
		digest, group string
	}
	tests, numbers, repeats := map[alike]int{}, map[test]int{}, map[test]int{}
	groups := map[string]promptfooTask{}
	places := slices.SortedFunc(maps.Keys(l.cells), func(a, b promptfooPlace) int { return cmp.Compare(a.testIdx, b.testIdx) })
	for _, place := range places {
		if cell := l.cells[place]; cell.repeat > 0 {
			if known, ok := groups[cell.group]; !ok || known.errored {
				groups[cell.group] = l.tests[place.testIdx]
			}
		}
	}
	for _, place := range places {
		cell, task := l.cells[place], l.tests[place.testIdx]
		if cell.repeat > 0 {
			task = groups[cell.group]
			l.tests[place.testIdx] = task
		}
		key := test{alike{place.column, task.id}, task.digest, cell.group}
		if numbers[key] == 0 {
			tests[key.alike]++
			numbers[key] = tests[key.alike]
		}
		cell.task = task.id
		if numbers[key] > 1 {
			cell.task += fmt.Sprintf("-%d", numbers[key])
		}
		repeats[key]++
		cell.repeat = cmp.Or(cell.repeat, repeats[key])
	}
}

// describeArms makes an arm of each column. A provider's label names it where that is enough.
func (l *promptfooLog) describeArms(s *promptfooSummary) {
	settings := s.settingsOf()
	labels := map[string]int{}
	for _, c := range l.columns {
		labels[c.label]++
	}
	for i, c := range l.columns {
		if i < len(s.columns) {
			c.id = cmp.Or(c.id, s.columns[i].Provider)
			c.prompt = cmp.Or(c.prompt, string(s.columns[i].Label), string(s.columns[i].Display))
		}
		c.arm = Arm{Model: c.id, Order: i}
		if labels[c.label] == 1 {
			c.arm.Name = c.label
		}
		if c.label != "" {
			c.arm.Traits = []Trait{{"provider", c.label}}
		}
		if i < len(settings) {
			c.arm.Traits = withSettings(c.arm.Traits, settings[i])
		}
		c.arm.Traits = append(c.arm.Traits, Trait{"prompt", c.prompt})
	}
}

func (l *promptfooLog) add(row *promptfooRow, sink Sink) error {
	var cell *promptfooCell
	if row.PromptIdx != nil && row.Success != nil {
		cell = l.cells[promptfooPlace{row.TestIdx, *row.PromptIdx}]
	}
	if cell == nil {
		return errors.New("the file changed while it was read\nhint: wait until promptfoo has finished")
	}
	assertions := row.TestCase.assertions()
	if l.scorer != "" && !slices.ContainsFunc(assertions, func(a promptfooAssertion) bool { return a.is(l.scorer) }) {
		l.otherScorer++
		return nil
	}
	column := l.columns[*row.PromptIdx]
	r := Record{
		Arm: &column.arm, Task: cell.task, Repeat: cell.repeat, Digest: l.tests[row.TestIdx].digest,
		Question: row.question(), Reply: string(row.Response.Output),
	}
	for _, a := range assertions {
		if slices.Contains([]string{"equals", "contains", "icontains"}, a.Type) && (l.scorer == "" || a.is(l.scorer)) {
			r.Truth = append(r.Truth, string(a.Value))
		}
	}
	l.grade(row, &r)
	l.measure(row, &r)
	l.added++
	return sink.Add(r)
}

// question is the test's variables, since the prompt differs between arms.
func (r *promptfooRow) question() string {
	names, values := r.TestCase.variables()
	if len(values) > 1 {
		for i, name := range names {
			values[i] = name + ": " + values[i]
		}
	}
	return cmp.Or(joinTexts(values), string(r.TestCase.Description), string(r.Prompt.Raw))
}

func (r *promptfooRow) errored() bool {
	return r.FailureReason == promptfooErrored || r.FailureReason != promptfooAssertFailed && !*r.Success && r.Grading == nil
}

// grade keeps promptfoo's grade, or with --scorer that of the chosen assertions.
func (l *promptfooLog) grade(row *promptfooRow, r *Record) {
	if row.errored() {
		r.Outcome, r.Reason = runner.Error, string(row.Error)
		return
	}
	l.graded++
	passed, score := *row.Success, row.Score
	var parts []promptfooGrade
	r.Reason = string(row.Error)
	if row.Grading != nil {
		parts, r.Reason = row.Grading.Components, string(row.Grading.Reason)
	}
	if l.scorer != "" {
		parts = slices.DeleteFunc(parts, func(g promptfooGrade) bool { return !g.Assertion.is(l.scorer) })
		if len(parts) == 0 {
			r.Outcome, r.Reason = runner.Ungraded, "promptfoo has no result for the assertion "+table.Quote(l.scorer)
			return
		}
		passed, score, r.Reason = true, new(0.0), ""
		for i := range parts {
			g := &parts[i]
			g.Pass = g.Pass && (g.Assertion.Weight != "0" || g.Score >= 1) // promptfoo passes any assertion with no weight
			*score += g.Score
			if !g.Pass {
				passed, r.Reason = false, string(g.Reason)
			}
		}
		*score /= float64(len(parts))
	}
	if score != nil && !l.badScore && *score >= 0 && *score <= 1 && (*score != 1 || !passed) && (*score != 0 || passed) {
		r.Score = score
	}

	// A set's own result only sums up those of its members, which are listed too.
	failed := slices.DeleteFunc(parts, func(g promptfooGrade) bool { return g.Pass || len(g.Components) > 0 })
	onlyFor := func(is func(promptfooGrade) bool) bool {
		return len(failed) > 0 && !slices.ContainsFunc(failed, func(g promptfooGrade) bool { return !is(g) })
	}
	r.Outcome = runner.Wrong
	switch {
	case passed:
		r.Outcome = runner.Correct
		if len(row.TestCase.Assert) == 0 && (row.Grading == nil || len(row.Grading.Components) == 0) {
			l.unasserted++
		}
	case onlyFor(func(g promptfooGrade) bool { return string(g.Metadata.get("graderError")) == "true" }):
		r.Outcome, r.Score, r.Reason = runner.Error, nil, "the judge failed: "+r.Reason
		l.judgeFailed++
	case l.scorer == "" && onlyFor(func(g promptfooGrade) bool { return g.Assertion.is("latency") || g.Assertion.is("cost") }):
		l.onlySlow++
	case r.Score != nil: // a non-submitter would lose its part marks
	case row.Response.FinishReason == "length":
		r.Outcome = runner.CutOff
	case row.Response.FinishReason == "content_filter":
		r.Outcome = runner.Refused
	}
}

// measure leaves unknown what promptfoo writes as 0 when it does not know it. A reply from its cache has no split of
// its tokens and may have the time of the look-up. Older versions kept its cost.
func (l *promptfooLog) measure(row *promptfooRow, r *Record) {
	if row.Cost > 0 || row.errored() && unbilled(row.Response.status()) && l.columns[*row.PromptIdx].cost > 0 {
		r.CostUSD = &row.Cost
	}
	if row.Response.Cached {
		l.cached++
		return
	}
	if !row.errored() {
		r.LatencyMS = row.LatencyMS
	}
	u := row.Response.Usage
	if u.Prompt+u.Completion == 0 {
		return
	}
	usage := prices.Usage{Input: u.Prompt, Cached: cmp.Or(u.Details.CacheRead, u.Cached), CacheWrite: u.Details.CacheWrite, Output: u.Completion}
	if l.reasons[row.Provider.ID] {
		usage.Reasoning = &u.Details.Reasoning
	}
	r.Usage = new(withWholeCounts(usage, u.Total))
}

// checkTotals compares the rows with promptfoo's own counts, and reports the first difference.
func (l *promptfooLog) checkTotals(s *promptfooSummary, sink Sink) {
	differ := func(format string, args ...any) {
		sink.Note(Note{Caution, "the rows do not add up to promptfoo's own summary: " + fmt.Sprintf(format, args...)})
	}
	if s.cut {
		sink.Note(cutRowNote)
	}
	for i, column := range s.columns {
		if m, ours := column.Metrics, l.columns[i]; m != nil && ours != nil {
			ours.arm.Lacking = max(0, m.Passed+m.Failed+m.Errors-ours.rows)
		}
	}
	for i, column := range s.columns {
		m, ours := column.Metrics, cmp.Or(l.columns[i], &promptfooArm{})
		switch {
		case m == nil:
		case ours.passed != m.Passed || ours.rows != m.Passed+m.Failed+m.Errors:
			differ("they have %d of %d correct for %s, and it has %d of %d",
				ours.passed, ours.rows, table.Quote(column.Provider), m.Passed, m.Passed+m.Failed+m.Errors)
			return
		case m.Cost != nil && math.Abs(ours.cost-*m.Cost) > *m.Cost/1000:
			differ("they cost %s for %s, and it has %s", plain.USD(ours.cost), table.Quote(column.Provider), plain.USD(*m.Cost))
			return
		}
	}
	passed := 0
	for _, c := range l.columns {
		passed += c.passed
	}
	if t := s.stats; t != nil && (passed != t.Passed || len(l.cells) != t.Passed+t.Failed+t.Errors) {
		differ("they have %d of %d correct, and it has %d of %d", passed, len(l.cells), t.Passed, t.Passed+t.Failed+t.Errors)
	}
}

func (l *promptfooLog) note(sink Sink) {
	warn := func(n int, text string) {
		if n > 0 {
			sink.Note(Note{Caution, fmt.Sprintf("%s of %s %s", plain.Int(n), plain.Count(l.added, "attempt"), text)})
		}
	}
	if l.unasserted > 0 && l.unasserted == l.graded {
		sink.Note(Note{Fatal, "no test has an assertion, so promptfoo counts any reply as correct; add assertions and run it again"})
	} else {
		warn(l.unasserted, "had no assertion, so promptfoo counts any reply as correct")
	}
	warn(l.onlySlow, "failed only on latency or cost, and count as wrong; --scorer chooses among the assertions "+table.QuoteAll(l.scorers.list))
	warn(l.judgeFailed, "failed only because promptfoo's judge did, and count as errors")
	warn(l.cached, "came from promptfoo's cache, so they are no new evidence, and their latency and tokens are unknown")
	if l.badScore {
		sink.Note(Note{Remark, "not all scores are from 0 to 1, so only correct or wrong is kept"})
	}
	if l.otherScorer > 0 {
		sink.Note(Note{Remark, fmt.Sprintf("left out %s whose test has no assertion %s", plain.Count(l.otherScorer, "attempt"), table.Quote(l.scorer))})
	}
}
