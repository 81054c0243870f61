package results

import (
	"cmp"
	"errors"
	"fmt"
	"io"
	"regexp"
	"slices"
	"strings"

	"golang.org/x/text/transform"
	"golang.org/x/text/unicode/norm"

	"worthit/internal/plain"
	"worthit/internal/table"
	"worthit/runner"
)

// A column is one that a flat table may have.
type column int

const (
	taskColumn column = iota
	armColumn
	correctColumn
	scoreColumn
	outcomeColumn
	repeatColumn
	groupColumn
	questionColumn
	truthColumn
	tagsColumn
	replyColumn
	extractedColumn
	reasonColumn
	modelColumn
	costColumn
	latencyColumn
	inputColumn
	cachedColumn
	outputColumn
	reasoningColumn
	errorColumn // only to warn of errors that are written as wrong answers

	// Only our own CSV report is expected to have these.
	countedColumn
	simulatedColumn
	modelFaultColumn
	stoppedColumn
	untrustedColumn
	reusedColumn
	heldColumn

	columns
)

// columnNames are the names of each column. Of several in one row, the first in this list is read.
var columnNames = [columns][]string{
	taskColumn: {"task", "task_id"}, armColumn: {"arm"},
	correctColumn: {"correct", "is_correct", "passed"}, scoreColumn: {"score"}, outcomeColumn: {"outcome"},
	repeatColumn: {"repeat", "round", "epoch"}, groupColumn: {"group"},
	questionColumn: {"question"}, truthColumn: {"truth"}, tagsColumn: {"tags"},
	replyColumn: {"reply"}, extractedColumn: {"extracted"}, reasonColumn: {"reason"}, modelColumn: {"model"},
	costColumn: {"cost_usd"}, latencyColumn: {"latency_ms"},
	inputColumn: {"input_tokens", "prompt_tokens"}, cachedColumn: {"cached_tokens"},
	outputColumn: {"output_tokens", "completion_tokens"}, reasoningColumn: {"reasoning_tokens"},
	countedColumn: {"counted"}, simulatedColumn: {"simulated"}, modelFaultColumn: {"model_fault"}, stoppedColumn: {"stopped_early"},
	untrustedColumn: {"untrusted"}, reusedColumn: {"reused"}, heldColumn: {"gates_held"}, errorColumn: {"error", "error_message", "exception"},
}

// ownColumns are those of our own CSV report that a report on it does not need. In another table, they are named as unread.
var ownColumns = []string{"prefix_missing", "turns", "nudged", "judge", "rubric", "rubric_columns", "answer", "grader", "tolerance", "calls"}

// unmarked drops what a sheet's headings add to a name, as in "Correct?" and "Cost (USD)".
var unmarked = strings.NewReplacer("?", "", "(", "", ")", "", "[", "", "]", "", "$", "usd")

// unitless are columns that are not read, since their names do not say in what unit they are.
var unitless = map[column][]string{costColumn: {"cost", "price"}, latencyColumn: {"latency", "duration", "latency_s", "seconds"}}

const tableHint = "report reads a ledger, a log of promptfoo, Inspect or lm-eval, or a table with the columns task, arm, " +
	"and correct or score; a task file is for `worthit run --tasks`"

// A flatReader reads one flat table, which has a row for each attempt.
type flatReader struct {
	sink   *collector
	scorer string
	arms   map[string]*Arm

	header []string        // the names of the last row's fields
	places [columns][]int  // where each column is among them
	cells  [columns]string // the row's values as text, trimmed
	values [columns]table.Value

	fault                               error  // of the whole file, which ends the reading
	numbered, bare                      int    // the first line that has a repeat, and the first that has none
	dotted, commas                      int    // the first line with a number such as 1.500, and the first with a decimal comma
	uncounted, wrongErrors, emptyPasses int    // rows
	untrusted                           string // the warnings that made its run so
	otherModel                          string // a note on the first arm whose rows name two models
	stopped, held                       bool
}

// jsonRows matches the start of a JSON table, in which Python writes NaN for a missing figure.
var jsonRows = regexp.MustCompile(`^[\s\[]*\{\s*"`)

func readTable(file *File, o Options, sink *collector) error {
	f := &flatReader{sink: sink, scorer: o.Scorer, arms: map[string]*Arm{}}
	options := table.Options{Need: [][]string{columnNames[taskColumn], columnNames[armColumn], f.gradeNames()}, Hint: tableHint, Notify: sink.remark}
	var text io.Reader // with nil, the table opens the file
	if jsonRows.Match(file.Head) {
		unpacked, err := file.Text()
		if err != nil {
			return err
		}
		text = transform.NewReader(unpacked, &nullForNaN{})
	}
	if o.Scorer != "" {
		options.Hint = "in a table, --scorer names the column that holds the grade"
	}
	err := table.Read(file.Path, text, options, func(row *table.Row) error {
		if f.fault == nil {
			return f.read(row)
		}
		return f.fault // until the table gives up
	})
	if err = cmp.Or(f.fault, err); err != nil {
		return err
	}
	f.note()
	return nil
}

func (f *flatReader) gradeNames() []string {
	if f.scorer != "" {
		return []string{f.scorer}
	}
	return slices.Concat(columnNames[correctColumn], columnNames[scoreColumn], columnNames[outcomeColumn], []string{"correct?", "passed?"})
}

func (f *flatReader) note() {
	if f.stopped {
		f.sink.Note(Note{Fatal, "its run stopped early, on what it had seen, so the usual tests do not hold; report on that run's ledger"})
	}
	if f.untrusted != "" {
		f.sink.Note(Note{Fatal, "the report that it was saved from was not to be trusted (" + plain.Clip(f.untrusted, 80) + "); report on that one's own files"})
	}
	if f.held {
		f.sink.held = true
		f.sink.Note(Note{Caution, "the report that it was saved from warned of a second look, of reuse or of missing attempts, " +
			"so no gate passes here; put the gates on that one's own files"})
	}
	if f.wrongErrors > 0 {
		f.sink.Note(Note{Caution, "it has an error in " + plain.Count(f.wrongErrors, "row") + " of wrong answers; " +
			"if those attempts got no answer, write error in a column named outcome, so that no verdict rests on them"})
	}
	if f.emptyPasses > 0 {
		f.sink.Note(Note{Caution, "it has a score of 0 in " + plain.Count(f.emptyPasses, "row") + " of correct answers; check the columns, or choose one with --scorer"})
	}
	if f.otherModel != "" {
		f.sink.Note(Note{Caution, f.otherModel})
	}
	if f.uncounted > 0 {
		f.sink.Note(Note{Caution, "the figures leave out " + plain.Count(f.uncounted, "row") + " in which counted is false"})
	}
	for _, from := range f.sink.sources[len(f.sink.sources)-len(f.sink.byArm):] {
		from.repeatOffset = int32(min(f.numbered, 1))
		if from.cacheApart {
			f.sink.Note(Note{Caution, "arm " + table.Quote(from.Name) + " has more cached tokens than input in some row, so all its cached tokens are added to its input"})
		}
		if from.reasoningApart {
			f.sink.Note(Note{Caution, "arm " + table.Quote(from.Name) + " has more reasoning tokens than output in some row, so all its reasoning is added to its output"})
		}
	}
	for _, from := range f.sink.byArm {
		if slices.ContainsFunc(from.numbered, func(n int32) bool { return n > 1 }) {
			f.sink.Note(Note{Caution, "no column is named repeat, so the rows of one task and arm are read as its rounds, in order"})
			break
		}
	}
}

// look finds the columns among a row's fields. They are the last row's in all but JSON and YAML.
func (f *flatReader) look(row *table.Row) {
	fields := row.Values()
	if !slices.EqualFunc(fields, f.header, func(v table.Value, name string) bool { return v.Name == name }) {
		f.header = row.Names()
		for c, names := range columnNames {
			if f.scorer != "" && column(c) == correctColumn {
				names = nil
			} else if f.scorer != "" && column(c) == scoreColumn {
				names = []string{f.scorer}
			}
			f.places[c] = placesOf(f.header, names)
		}
		f.remarkOnColumns(row)
	}
	for c, at := range f.places {
		switch len(at) {
		case 0:
			f.values[c] = table.Value{}
		case 1:
			f.values[c] = fields[at[0]]
		default:
			f.values[c] = row.Get(fields[at[0]].Name) // which refuses two different values
		}
		f.cells[c] = strings.TrimSpace(f.values[c].Text())
	}
}

// remarkOnColumns names the columns that are not read, and those whose names might mean something else.
func (f *flatReader) remarkOnColumns(row *table.Row) {
	named := slices.Concat(f.places[:]...)
	for _, c := range []column{costColumn, latencyColumn} {
		if at := placesOf(f.header, unitless[c]); at != nil && f.places[c] == nil {
			named = append(named, at...)
			row.Remark("the column %s is not read; it would be under the name "+columnNames[c][0]+", in that unit", table.Quote(f.header[at[0]]))
		}
	}
	for _, c := range []column{correctColumn, repeatColumn} {
		if at := f.places[c]; at != nil && placesOf(f.header, columnNames[c][:1]) == nil {
			row.Remark("the column %s is read as "+columnNames[c][0], table.Quote(f.header[at[0]]))
		}
	}
	var unread []string
	for i, name := range f.header {
		if name != "" && !slices.Contains(named, i) && (f.places[countedColumn] == nil || !slices.Contains(ownColumns, name)) {
			unread = append(unread, name)
		}
	}
	if unread != nil {
		row.Remark("these columns are not read: %s", table.QuoteAll(unread))
	}
}

// placesOf finds the fields that have the first of names which is in header.
func placesOf(header, names []string) (places []int) {
	for _, name := range names {
		for i, field := range header {
			if table.SameName(field, name) || table.SameName(unmarked.Replace(field), name) {
				places = append(places, i)
			}
		}
		if places != nil {
			break
		}
	}
	return places
}

func (f *flatReader) read(row *table.Row) error {
	if f.look(row); row.Number == 1 {
		if f.fault = f.checkFirst(row); f.fault != nil {
			return f.fault
		}
	}
	if f.text(countedColumn) != "" { // in our own CSV, group says which tasks count as one, and equal questions may have other files
		f.cells[questionColumn], f.values[questionColumn] = "", table.Value{}
	}
	r := Record{
		Task: f.name(row, taskColumn), Arm: f.arm(f.name(row, armColumn)), Repeat: f.repeat(row), Line: row.Line,
		Group: f.group(), Question: f.text(questionColumn), Truth: f.list(truthColumn), Tags: f.list(tagsColumn),
		Reply: f.text(replyColumn), Extracted: f.text(extractedColumn), Reason: f.text(reasonColumn), Model: unescape(f.known(modelColumn)),
		Usage: f.usage(row), CostUSD: f.amount(row, costColumn), LatencyMS: f.amount(row, latencyColumn), ModelFault: f.is(modelFaultColumn, true),
	}
	if row.Fail(f.grade(row, &r)); row.Err() != nil {
		return row.Err()
	}
	f.survey(&r)
	if r.Arm.Model == "" {
		r.Arm.Model = strings.Clone(r.Model)
	} else if r.Model != "" && r.Model != r.Arm.Model && f.otherModel == "" {
		f.otherModel = fmt.Sprintf("arm %s mixes the results of %s and %s; if those are to be compared, give each its own arm",
			table.Quote(r.Arm.Name), table.Quote(r.Arm.Model), table.Quote(r.Model))
	}
	f.sink.simulated, f.stopped = f.sink.simulated || f.is(simulatedColumn, true), f.stopped || f.is(stoppedColumn, true)
	f.sink.reused, f.held = f.sink.reused || f.is(reusedColumn, true), f.held || f.is(heldColumn, true)
	if f.is(countedColumn, false) && r.Outcome != runner.Ungraded {
		f.uncounted++
		return nil
	}
	err := f.sink.Add(r)
	if errors.Is(err, errTooManyArms) || errors.Is(err, errTooManyAttempts) {
		f.fault = fmt.Errorf("%s:%d: %w", row.File(), row.Line, err)
	}
	return err
}

// survey gives a record its digest, and keeps what its row shows of the table as a whole.
func (f *flatReader) survey(r *Record) {
	r.Digest = norm.NFC.String(strings.Join(strings.Fields(unescape(f.known(questionColumn))), " "))
	if (r.Outcome == runner.Correct || r.Outcome == runner.Wrong) && f.known(scoreColumn) == "" {
		f.sink.blankScores++
	}
	if r.Outcome == runner.Correct && r.Score != nil && *r.Score == 0 {
		f.emptyPasses++
	}
	if r.Outcome == runner.Wrong && f.known(errorColumn) != "" && !f.is(errorColumn, false) {
		f.wrongErrors++
	}
	f.untrusted = cmp.Or(f.untrusted, f.cells[untrustedColumn])
}

// checkFirst refuses a file whose first row shows that it is no table of results. The table has checked a header already.
func (f *flatReader) checkFirst(row *table.Row) error {
	switch hasArm := f.places[armColumn] != nil; {
	case !hasArm && placesOf(f.header, []string{"question", "prompt", "input", "messages"}) != nil && placesOf(f.header, f.gradeNames()) == nil:
		return fmt.Errorf("%s: this looks like a task file, and holds no results\nhint: run it with `worthit run --model MODEL --tasks %s`", row.File(), plain.Command(row.File()))
	case !hasArm || f.places[taskColumn] == nil:
		return fmt.Errorf("%s:%d: a row needs a task and an arm; this one has %s\nhint: %s", row.File(), row.Line, table.QuoteAll(f.header), tableHint)
	}
	return nil
}

func (f *flatReader) arm(name string) *Arm {
	if f.arms[name] == nil {
		name = strings.Clone(name) // it is a slice of the whole file
		f.arms[name] = &Arm{Name: name}
	}
	return f.arms[name]
}
