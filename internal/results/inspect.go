package results

import (
	"cmp"
	"errors"
	"fmt"
	"slices"
	"strconv"
	"strings"

	"github.com/go-json-experiment/json/jsontext"

	"worthit/internal/plain"
	"worthit/internal/table"
	"worthit/runner"
)

var inspectReader = Reader{Tool: "Inspect", Recognise: isInspect, Read: readInspect}

// An inspectRun reads the samples of one log, which is one arm.
type inspectRun struct {
	*inspectFile
	arm     *Arm
	scorer  string // "" if no sample has a score
	scorers nameList

	marks
	samples, cached, errored int
	epochs                   map[logText][]float64 // the values of each task, to check Inspect's own mean
}

func readInspect(f *File, opts Options, sink Sink) error {
	open := openInspectJSON
	if isInspectArchive(f) {
		open = openInspectArchive
	}
	file, err := open(f)
	if err != nil {
		return err
	}
	run := inspectRun{inspectFile: file, arm: file.describeArm(), epochs: map[logText][]float64{}}
	if err := run.chooseScorer(opts.Scorer); err != nil {
		return err
	}
	if opts.Scorer != "" && run.scorer == "" {
		return noSuchScorer(f, opts.Scorer, run.scorers.list)
	}
	run.arm.Scorer = run.scorer
	if err := run.each(func(s *inspectSample) error { return run.add(s, sink) }); err != nil {
		return err
	}
	if run.samples == 0 {
		return fmt.Errorf("%s: this Inspect log holds no samples, and its status is %s\n"+
			"hint: a run that failed at its start has none, and nor has one with --no-log-samples", f.Path, table.Quote(run.Status))
	}
	if run.scorer != "" {
		noteScorer(sink, opts, run.scorer, run.scorers.list)
	}
	run.note(sink, run.scorer)
	run.checkTotals(sink)
	if run.cached > 0 {
		sink.Note(Note{Caution, fmt.Sprintf("%s of %s came from Inspect's cache, so they are no new evidence, and their latency is unknown",
			plain.Int(run.cached), plain.Count(run.samples, "attempt"))})
	}
	return nil
}

// describeArm lists what the user chose for the run. It leaves out a task's own defaults where the log tells them
// apart, so that the logs of one model on several tasks make one arm.
func (h *inspectHeader) describeArm() *Arm {
	e := &h.Eval
	generate, args := e.Generate, e.ArgsPassed
	if generate == nil {
		generate = h.Plan.Config
	}
	if args == nil {
		args = e.TaskArgs
	}
	traits := withSettings(withSettings(nil, generate), args)
	if e.Solver != "" {
		traits = append(traits, Trait{"solver", e.Solver})
	}
	return &Arm{Model: e.Model, Traits: withSettings(withSettings(traits, e.SolverArgs), e.ModelArgs)}
}

// An inspectScore is one value of a sample. A scorer whose value is an object gives one for each key, named SCORER.KEY.
type inspectScore struct {
	name, scorer, key string
	value             jsontext.Value
	whole             logObject
}

func (s *inspectSample) scores() (all []inspectScore) {
	for _, m := range s.Scores {
		whole := objectOf(m.value)
		value := whole.get("value")
		if value.Kind() != '{' {
			all = append(all, inspectScore{m.name, m.name, "", value, whole})
		}
		for _, part := range objectOf(value) {
			all = append(all, inspectScore{m.name + "." + part.name, m.name, part.name, part.value, whole})
		}
	}
	return all
}

// given is false for NaN, which is how a scorer says that it could not grade.
func (s inspectScore) given() bool { return s.value.Kind() != 0 && s.value.Kind() != 'n' }

// chooseScorer reads samples until one has the score that was asked for, or else the log's main one.
func (r *inspectRun) chooseScorer(asked string) error {
	main, key := r.Results.Headline.Scorer, r.Results.Headline.Score
	if main == "" && len(r.Results.Scores) > 0 {
		main, key = r.Results.Scores[0].Scorer, r.Results.Scores[0].Name
	}
	if main == "" && len(r.Eval.Scorers) > 0 {
		name := r.Eval.Scorers[0].Name
		main = name[strings.LastIndex(name, "/")+1:] // samples leave out the package
	}
	wishes := []func(inspectScore) bool{
		func(s inspectScore) bool { return s.scorer == main && s.key == key },
		func(s inspectScore) bool { return s.scorer == main || main == "" },
	}
	if asked != "" {
		wishes = []func(inspectScore) bool{
			func(s inspectScore) bool { return s.name == asked },
			func(s inspectScore) bool { return s.scorer == asked || s.key == asked },
		}
	}
	found := errors.New("found")
	err := r.each(func(sample *inspectSample) error {
		scores := sample.scores()
		for _, s := range scores {
			if s.given() {
				r.scorers.add(s.name)
			}
		}
		for _, wish := range wishes {
			if i := slices.IndexFunc(scores, wish); i >= 0 && (scores[i].given() || scores[i].key != "") {
				r.scorer = scores[i].name
				return found
			}
		}
		return nil
	})
	if errors.Is(err, found) {
		return nil
	}
	if asked == "" && len(r.scorers.list) > 0 && !slices.ContainsFunc(r.Results.Scores, func(t inspectTotal) bool { return t.Scorer == main }) {
		r.scorer = r.scorers.list[0]
	}
	return err
}

// inspectValue follows Inspect's value_to_float, except that a value which it would count as 0 with a warning is not ok.
func inspectValue(v jsontext.Value) (value float64, ok bool) {
	text := jsonText(v)
	switch lower := strings.ToLower(text); {
	case text == "C" || lower == "yes" || lower == "true":
		return 1, true
	case text == "P":
		return 0.5, true
	case text == "I" || text == "N" || lower == "no" || lower == "false":
		return 0, true
	}
	value, err := strconv.ParseFloat(strings.TrimSpace(text), 64)
	return value, err == nil && value >= 0 && value <= 1
}

func (r *inspectRun) add(s *inspectSample, sink Sink) error {
	if s.ID == "" {
		return errors.New("a sample has no id\nhint: give the log as Inspect wrote it")
	}
	r.samples++
	record := Record{Arm: r.arm, Task: r.Eval.Task + "/" + string(s.ID), Repeat: s.Epoch}
	if s.describe(&record); r.samples == 1 && !s.sandboxed() {
		r.arm.Benchmark = r.Eval.Task
	}
	if err := r.gradeSample(s, &record); err != nil {
		return err
	}
	mayJudge := slices.ContainsFunc(s.Scores, func(m logMember) bool { return strings.Contains(m.name, "model_graded") })
	if s.measure(&record, r.Eval.Model, mayJudge) {
		r.cached++
	}
	if record.Usage == nil && s.rejected() && r.Stats.ModelUsage[r.Eval.Model].Cost != nil {
		record.CostUSD = new(0.0)
	}
	if s.Error != nil {
		r.errored++
	}
	return sink.Add(record)
}

// gradeSample keeps any marks that Inspect gave. A sample with none is named by what ended it.
func (r *inspectRun) gradeSample(s *inspectSample, record *Record) error {
	record.Outcome, record.Reason = runner.Ungraded, "Inspect gave it no score"
	scores := s.scores()
	for _, score := range scores {
		if score.given() {
			r.scorers.add(score.name)
		}
	}
	if i := slices.IndexFunc(scores, func(s inspectScore) bool { return s.name == r.scorer }); i >= 0 {
		score := scores[i]
		explanation := s.resolve(jsonText(score.whole.get("explanation")))
		record.Extracted = s.resolve(jsonText(score.whole.get("answer")))
		if score.given() {
			value, ok := inspectValue(score.value)
			if !ok {
				return fmt.Errorf("%s gave sample %s the value %s, which is not C, P, I, N, yes, no or a number from 0 to 1\n"+
					"hint: --scorer chooses among %s", table.Quote(r.scorer), table.Quote(string(s.ID)), plain.Clip(jsonText(score.value), 30), table.QuoteAll(r.scorers.list))
			}
			r.epochs[s.ID] = append(r.epochs[s.ID], value)
			r.grade(record, value)
			record.Reason = ""
		}
		if explanation != "" && explanation != record.Reply {
			record.Reason = explanation
		}
	}
	switch {
	case s.Invalidation != nil:
		record.Outcome, record.Score, record.Reason = runner.Ungraded, nil, "it is marked as invalid in the log"
	case record.Outcome == runner.Correct || record.Score != nil:
	case s.Error != nil:
		record.Outcome, record.Reason = runner.Error, s.fault()
	case record.Outcome == runner.Ungraded:
	case s.Limit != nil:
		record.Outcome = cmp.Or(inspectLimits[s.Limit.Type], runner.CutOff)
		record.Reason = "it reached Inspect's " + s.Limit.Type + " limit"
	case len(s.Output.Choices) > 0:
		record.Outcome = cmp.Or(inspectStops[s.Output.Choices[0].StopReason], runner.Wrong)
	}
	return nil
}

var (
	inspectLimits = map[string]runner.Outcome{
		"time": runner.Timeout, "working": runner.Timeout, "message": runner.TurnLimit, "turn": runner.TurnLimit, "operator": runner.Error,
	}
	inspectStops = map[string]runner.Outcome{"max_tokens": runner.CutOff, "model_length": runner.CutOff, "content_filter": runner.Refused}
)

// checkTotals compares the samples with Inspect's own count and mean. That mean is over tasks, each the mean of its
// epochs, and leaves out samples with no score.
func (r *inspectRun) checkTotals(sink Sink) {
	epochs, _ := strconv.Atoi(jsonText(r.Eval.Config.get("epochs")))
	planned := cmp.Or(r.Results.TotalSamples, len(r.Eval.Dataset.SampleIDs)*max(epochs, 1))
	finished := r.Status == "success"
	r.arm.Lacking = max(0, planned-r.samples)
	switch {
	case !finished && (planned == 0 || r.samples == planned && r.errored > 0): // stopping a run makes errors of those in flight
		sink.Note(Note{Caution, fmt.Sprintf("the run did not finish: its status is %s", table.Quote(r.Status))})
	case !finished && r.samples != planned:
		sink.Note(Note{Caution, fmt.Sprintf("the run did not finish: its status is %s, and it holds %s of %s",
			table.Quote(r.Status), plain.Int(r.samples), plain.Count(planned, "attempt"))})
		return
	case !finished:
		sink.Note(Note{Remark, fmt.Sprintf("its status is %s, but it holds all %s", table.Quote(r.Status), plain.Count(planned, "attempt"))})
	case planned > 0 && r.samples != planned:
		sink.Note(Note{Caution, fmt.Sprintf("it holds %s, and Inspect's own summary counts %s", plain.Count(r.samples, "attempt"), plain.Int(planned))})
		return
	}

	mean, scored := 0.0, 0
	for _, values := range r.epochs {
		for _, value := range values {
			mean += value / float64(len(values)*len(r.epochs))
		}
		scored += len(values)
	}
	for _, t := range r.Results.Scores {
		if r.scorer != t.Scorer+"."+t.Name && (r.scorer != t.Scorer || t.Name != t.Scorer) {
			continue
		}
		theirs := cmp.Or(t.Metrics["accuracy"].Value, t.Metrics["mean"].Value, t.Metrics["inspect_ai/accuracy"].Value)
		// A log with one reducer names it only in its config.
		reducer := t.Reducer
		if all := listOf(r.Eval.Config.get("epochs_reducer")); reducer == "" && len(all) > 0 {
			reducer = jsonText(all[0])
		}
		switch {
		case theirs == nil || scored == 0:
		case reducer != "" && reducer != "mean":
			if scored > len(r.epochs) {
				sink.Note(Note{Remark, fmt.Sprintf("Inspect joined each task's epochs by %s; here each epoch is an attempt", table.Quote(reducer))})
			}
		case !sameMean(mean, *theirs):
			sink.Note(Note{Caution, fmt.Sprintf("the samples do not add up to Inspect's own summary: their mean by %s is %s, and it has %s",
				table.Quote(r.scorer), plain.Percent(mean), plain.Percent(*theirs))})
		case scored < r.samples:
			sink.Note(Note{Remark, fmt.Sprintf("Inspect's own %s leaves out %s with an error or no score; here an error counts as a failure, and no score as a missing attempt",
				plain.Percent(*theirs), plain.Count(r.samples-scored, "attempt"))})
		}
	}
}
