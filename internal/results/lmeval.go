package results

import (
	"cmp"
	"errors"
	"fmt"
	"io/fs"
	"path/filepath"
	"slices"
	"strconv"
	"strings"

	"github.com/go-json-experiment/json/jsontext"

	"worthit/internal/plain"
	"worthit/internal/table"
)

var lmEvalReader = Reader{Tool: "lm-eval", Recognise: isLMEval, Read: readLMEval}

func isLMEval(f *File) bool {
	return firstRowHas(f, "/doc_id", "/filtered_resps") || isLMEvalSummary(f)
}

// An lmEvalRow is one document under one filter. Each of its metrics is a key of its own.
type lmEvalRow struct{ logObject }

// lmEvalKeys are the keys of a row that are not metrics.
var lmEvalKeys = []string{
	"doc_id", "doc", "target", "arguments", "resps", "filtered_resps", "filter", "metrics", "doc_hash", "prompt_hash", "target_hash",
}

func (r lmEvalRow) text(key string) string { return jsonText(r.get(key)) }

// metrics names the row's metrics, which older versions do not list.
func (r lmEvalRow) metrics() (names []string) {
	for _, name := range listOf(r.get("metrics")) {
		names = append(names, jsonText(name))
	}
	if names != nil {
		return names
	}
	for _, m := range r.logObject {
		if !slices.Contains(lmEvalKeys, m.name) {
			names = append(names, m.name)
		}
	}
	return names
}

// An lmEvalScorer is a metric under a filter.
type lmEvalScorer struct{ metric, filter string }

func (s lmEvalScorer) String() string { return s.metric + "," + s.filter }

// An lmEvalLog is one file of samples, which is one task of one run.
type lmEvalLog struct {
	file    *File
	task    string // "" if the file was renamed
	summary lmEvalSummary
}

func readLMEval(f *File, opts Options, sink Sink) error {
	if isLMEvalSummary(f) {
		return summaryGiven(f)
	}
	log, arm := lmEvalLog{file: f}, &Arm{}
	log.readSummary(arm, sink)
	scorer, err := log.chooseScorer(opts, sink)
	if err != nil {
		return err
	}
	arm.Scorer = scorer.String()

	var marks marks
	rows, sum, lists := 0, 0.0, false
	cut, err := log.each(func(row lmEvalRow, filter string) error {
		if filter != scorer.filter || row.get(scorer.metric) == nil {
			return nil
		}
		r := Record{Arm: arm, Task: row.text("doc_id"), Repeat: 1, Digest: row.text("doc_hash")}
		if log.task != "" {
			r.Task = log.task + "/" + r.Task
		}
		row.describe(&r)
		value, _ := lmEvalValue(row.get(scorer.metric))
		marks.grade(&r, value)
		rows, sum, lists = rows+1, sum+value, lists || row.get(scorer.metric).Kind() == '['
		return sink.Add(r)
	})
	if err != nil {
		return err
	}
	marks.note(sink, scorer.String())
	if cut {
		sink.Note(cutRowNote)
	}
	planned, theirs := log.summary.Counts[log.task].Effective, log.summary.mean(log.task, scorer)
	arm.Lacking = max(0, planned-rows)
	switch {
	case planned > 0 && rows != planned:
		sink.Note(Note{Caution, fmt.Sprintf("it holds %s, and lm-eval's own summary counts %s", plain.Count(rows, "task"), plain.Int(planned))})
	case theirs != nil && !lists && !sameMean(sum/float64(rows), *theirs): // lm-eval pools the elements of lists
		sink.Note(Note{Caution, fmt.Sprintf("the rows do not add up to lm-eval's own summary: their mean by %s is %s, and it has %s",
			table.Quote(scorer.String()), plain.Percent(sum/float64(rows)), plain.Percent(*theirs))})
	}
	return nil
}

// readSummary finds the task in the file's name, and the model in the summary beside it.
func (l *lmEvalLog) readSummary(arm *Arm, sink Sink) {
	const lacking = ", so the model is unknown and the totals are not checked"
	name := lmEvalSamplesName.FindStringSubmatch(filepath.Base(l.file.Path))
	if name == nil {
		sink.Note(Note{Remark, "its name is not lm-eval's samples_TASK_TIME.jsonl" + lacking})
		return
	}
	l.task, arm.Run = name[1], name[2]
	summary, err := readLMEvalSummary(l.file.Path, arm.Run)
	switch {
	case errors.Is(err, fs.ErrNotExist):
		sink.Note(Note{Remark, "no results_" + arm.Run + ".json is beside it" + lacking})
	case err != nil:
		sink.Note(Note{Caution, "the summary beside it cannot be read (" + plain.Cause(err) + ")" + lacking})
	default:
		l.summary = *summary
		summary.describeArm(arm)
	}
}

// each goes through the rows. Older versions do not name a row's filter, but write all documents under one filter and
// then all under the next.
func (l *lmEvalLog) each(visit func(row lmEvalRow, filter string) error) (cut bool, err error) {
	seen := map[string]int{}
	filters := l.summary.Configs[l.task].Filters
	return readLogRows(l.file, func(row *lmEvalRow) error {
		id, filter := row.text("doc_id"), row.text("filter")
		if id == "" {
			return errors.New("it has no doc_id\nhint: give the file as lm-eval wrote it")
		}
		if filter == "" {
			switch n := seen[id]; {
			case n < len(filters):
				filter = jsonText(filters[n].get("name"))
			case n == 0:
				filter = "none"
			default:
				filter = "filter" + strconv.Itoa(n+1)
			}
			seen[id]++
		}
		return visit(*row, filter)
	})
}

// chooseScorer takes the first metric and filter that --scorer allows and that grades each row from 0 to 1.
func (l *lmEvalLog) chooseScorer(opts Options, sink Sink) (lmEvalScorer, error) {
	var all []lmEvalScorer
	faults := map[lmEvalScorer]string{} // why each cannot be used, or ""
	_, err := l.each(func(row lmEvalRow, filter string) error {
		for _, metric := range row.metrics() {
			scorer, value := lmEvalScorer{metric, filter}, row.get(metric)
			fault, known := faults[scorer]
			if !known {
				all = append(all, scorer)
			}
			if _, ok := lmEvalValue(value); fault == "" && !ok {
				fault = fmt.Sprintf("is %s for doc_id %s, which is no grade from 0 to 1",
					plain.Clip(cmp.Or(jsonText(value), "missing"), 30), plain.Clip(row.text("doc_id"), 30))
			} else if fault == "" && string(l.summary.HigherIsBetter[l.task].get(metric)) == "false" {
				fault = "is a metric where lower is better"
			}
			faults[scorer] = fault
		}
		return nil
	})
	if err != nil {
		return lmEvalScorer{}, err
	}
	var usable []string
	var allowed []lmEvalScorer
	for _, s := range all {
		if faults[s] == "" {
			usable = append(usable, s.String())
		}
		if slices.Contains([]string{"", s.String(), s.metric, s.filter}, opts.Scorer) {
			allowed = append(allowed, s)
		}
	}
	if i := slices.IndexFunc(allowed, func(s lmEvalScorer) bool { return faults[s] == "" }); i >= 0 {
		noteScorer(sink, opts, allowed[i].String(), usable)
		return allowed[i], nil
	}
	switch {
	case len(all) == 0:
		return lmEvalScorer{}, fmt.Errorf("%s: its rows have no metric\nhint: run lm-eval without --predict_only", l.file.Path)
	case len(allowed) == 0:
		return lmEvalScorer{}, noSuchScorer(l.file, opts.Scorer, usable)
	}
	hint := "a paired test needs a metric that grades each document, such as acc or exact_match"
	if len(usable) > 0 {
		hint = "--scorer chooses among " + table.QuoteAll(usable)
	}
	return lmEvalScorer{}, fmt.Errorf("%s: %s %s\nhint: %s", l.file.Path, table.Quote(allowed[0].String()), faults[allowed[0]], hint)
}

// lmEvalValue reads a grade: a boolean, a number from 0 to 1, or the share that is true in a list of booleans. A list
// of numbers is no grade, since f1 and mcc store the true and the predicted class that way.
func lmEvalValue(v jsontext.Value) (value float64, ok bool) {
	if v.Kind() == '0' {
		value, err := strconv.ParseFloat(string(v), 64)
		return value, err == nil && value >= 0 && value <= 1
	}
	list := listOf(v)
	for _, element := range list {
		switch element.Kind() {
		case 't':
			value++
		case 'f':
		default:
			return 0, false
		}
	}
	return value / float64(max(len(list), 1)), len(list) > 0
}

// describe fills in the task and the reply. A multiple-choice document makes one request for each choice, and gets
// log-likelihoods in place of a reply.
func (r lmEvalRow) describe(record *Record) {
	record.Truth = []string{r.text("target")}
	var contexts, choices []string
	for _, request := range valuesOf(r.get("arguments")) {
		args := append(valuesOf(request), nil, nil)
		contexts = append(contexts, lmEvalPrompt(args[0]))
		if args[1].Kind() == '"' {
			choices = append(choices, strings.TrimSpace(jsonText(args[1])))
		}
	}
	replies := listOf(r.get("resps"))
	if len(choices) == 0 {
		record.Question = joinTexts(contexts)
		record.Reply, record.Extracted = firstText(r.get("resps")), firstText(r.get("filtered_resps"))
		return
	}
	if i, err := strconv.Atoi(record.Truth[0]); err == nil && i >= 0 && i < len(choices) && len(choices) > 1 && choices[0] != choices[1] {
		record.Truth[0] = choices[i]
	}
	var lines []string
	for i := range min(len(choices), len(replies)) {
		lines = append(lines, choices[i]+": log-likelihood "+firstText(replies[i]))
	}
	record.Question, record.Reply = joinTexts(append(slices.Compact(contexts), choices...)), joinTexts(lines)
}

// lmEvalPrompt is a request's text. A chat model's is a list that holds its messages as JSON, and gives the last one.
func lmEvalPrompt(v jsontext.Value) string {
	text := firstText(v)
	if messages := listOf(jsontext.Value(text)); v.Kind() == '[' && len(messages) > 0 {
		return cmp.Or(jsonText(objectOf(messages[len(messages)-1]).get("content")), text)
	}
	return text
}

// valuesOf lists the values of an object or a list. Older versions write lists where newer ones write objects.
func valuesOf(v jsontext.Value) (values []jsontext.Value) {
	if v.Kind() != '{' {
		return listOf(v)
	}
	for _, m := range objectOf(v) {
		values = append(values, m.value)
	}
	return values
}

// firstText is the first value in nested lists.
func firstText(v jsontext.Value) string {
	const deepest = 4
	for range deepest {
		if list := listOf(v); v.Kind() == '[' && len(list) > 0 {
			v = list[0]
		}
	}
	return jsonText(v)
}
