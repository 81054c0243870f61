package results

import (
	"cmp"
	"errors"
	"fmt"
	"slices"
	"strings"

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

	// Only our own CSV report is expected to have these.
	countedColumn
	simulatedColumn
	modelFaultColumn
	stoppedColumn

	columns
)

// columnNames are the names of each column. Of several in one row, the first in this list is read.
var columnNames = [columns][]string{
	taskColumn: {"task", "task_id"}, armColumn: {"arm"},
	correctColumn: {"correct", "is_correct", "passed", "pass"}, scoreColumn: {"score"}, outcomeColumn: {"outcome"},
	repeatColumn: {"repeat", "round", "epoch"}, groupColumn: {"group"},
	questionColumn: {"question"}, truthColumn: {"truth"}, tagsColumn: {"tags"},
	replyColumn: {"reply"}, extractedColumn: {"extracted"}, reasonColumn: {"reason"}, modelColumn: {"model"},
	costColumn: {"cost_usd"}, latencyColumn: {"latency_ms"},
	inputColumn: {"input_tokens", "prompt_tokens"}, cachedColumn: {"cached_tokens"},
	outputColumn: {"output_tokens", "completion_tokens"}, reasoningColumn: {"reasoning_tokens"},
	countedColumn: {"counted"}, simulatedColumn: {"simulated"}, modelFaultColumn: {"model_fault"}, stoppedColumn: {"stopped_early"},
}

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

	fault          error // of the whole file, which ends the reading
	numbered, bare int   // the first line that has a repeat, and the first that has none
	dotted, commas int   // the first line with a number such as 1.500, and the first with a decimal comma
	uncounted      int
	otherModel     string // a note on the first arm whose rows name two models
	stopped        bool
}

func readTable(path string, o Options, sink *collector) error {
	f := &flatReader{sink: sink, scorer: o.Scorer, arms: map[string]*Arm{}}
	options := table.Options{Need: [][]string{columnNames[taskColumn], columnNames[armColumn], f.gradeNames()}, Hint: tableHint, Notify: sink.remark}
	if o.Scorer != "" {
		options.Hint = "in a table, --scorer names the column that holds the grade"
	}
	err := table.ReadFile(path, options, func(row *table.Row) error {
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
	return slices.Concat(columnNames[correctColumn], columnNames[scoreColumn], columnNames[outcomeColumn])
}

func (f *flatReader) note() {
	if f.stopped {
		f.sink.Note(Note{Fatal, "its run stopped early, on what it had seen, so the usual tests do not hold; report on that run's ledger"})
	}
	if f.otherModel != "" {
		f.sink.Note(Note{Caution, f.otherModel})
	}
	if f.uncounted > 0 {
		f.sink.Note(Note{Caution, "the figures leave out " + plain.Count(f.uncounted, "row") + " in which counted is false"})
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
		for _, c := range []column{costColumn, latencyColumn} {
			if at := placesOf(f.header, unitless[c]); at != nil && f.places[c] == nil {
				row.Remark("the column %s is not read; it would be under the name "+columnNames[c][0]+", in that unit", table.Quote(f.header[at[0]]))
			}
		}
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

// placesOf finds the fields that have the first of names which is in header.
func placesOf(header, names []string) (places []int) {
	for _, name := range names {
		for i, field := range header {
			if table.SameName(field, name) {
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
	r := Record{
		Task: f.name(row, taskColumn), Arm: f.arm(f.name(row, armColumn)), Repeat: f.repeat(row), Line: row.Line,
		Group: f.group(), Question: f.text(questionColumn), Truth: f.list(truthColumn), Tags: f.list(tagsColumn),
		Reply: f.text(replyColumn), Extracted: f.text(extractedColumn), Reason: f.text(reasonColumn), Model: unescape(f.known(modelColumn)),
		Usage: f.usage(row), CostUSD: f.amount(row, costColumn), LatencyMS: f.amount(row, latencyColumn), ModelFault: f.is(modelFaultColumn, true),
	}
	if row.Fail(f.grade(row, &r)); row.Err() != nil {
		return row.Err()
	}
	if r.Arm.Model == "" {
		r.Arm.Model = strings.Clone(r.Model)
	} else if r.Model != "" && r.Model != r.Arm.Model && f.otherModel == "" {
		f.otherModel = fmt.Sprintf("arm %s mixes the results of %s and %s; if those are to be compared, give each its own arm",
			table.Quote(r.Arm.Name), table.Quote(r.Arm.Model), table.Quote(r.Model))
	}
	f.sink.simulated, f.stopped = f.sink.simulated || f.is(simulatedColumn, true), f.stopped || f.is(stoppedColumn, true)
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
