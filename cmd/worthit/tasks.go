package main

import (
	"errors"
	"fmt"

	"worthit/internal/analysis"
	"worthit/internal/experiment"
	"worthit/internal/ledger"
	"worthit/internal/plain"
	"worthit/internal/report"
	"worthit/internal/table"
	"worthit/tasks"
)

const tasksHelp = `Check a task file, and print it as canonical JSONL. FILE may be - for standard
input, or a built-in set: starter, starter-zh or trail. With --prompt, the first
task's messages follow on standard error.

Usage: worthit tasks FILE [flags]

Examples:
  worthit tasks starter > tasks.jsonl
  worthit tasks tickets.xlsx --prompt triage.txt > /dev/null
  worthit tasks exam.csv --question-field Frage --answer-field Antwort
`

func addTaskFlags(fs *flagSet, o *tasks.Options) {
	fs.add("question-field", "NAME", "the field or column with the question", parseNonEmpty(&o.QuestionField))
	fs.add("answer-field", "NAME", "the field or column with the truth", parseNonEmpty(&o.AnswerField))
}

func (a *app) tasks(args []string) error {
	var sources tasks.Sources
	options := tasks.Options{Notify: a.notify, Found: func(s tasks.Sources) { sources = s }}
	fs := newFlagSet()
	addTaskFlags(fs, &options)
	var promptFiles []string
	fs.add("prompt", "FILE", "check the tasks against your own prompt, and show the first as it would be sent", appendTo(&promptFiles)).many = true
	fs.add("no-answers", "", "let tasks lack an answer, as they may under --judge or --grader-cmd", parseSwitch(&options.OwnGrader))
	files, err := a.parse(fs, args, tasksHelp)
	if err != nil {
		return err
	}
	if len(files) != 1 {
		return errors.New("tasks needs one file\nhint: try `worthit tasks starter`")
	}
	prompts := make([]tasks.Prompt, len(promptFiles))
	for i, file := range promptFiles {
		if prompts[i], err = tasks.LoadPrompt(file); err != nil {
			return fmt.Errorf("--prompt %w", err)
		}
	}
	all, err := tasks.Load(files[0], options.ForPrompts(prompts...))
	if errors.Is(err, tasks.ErrNeedsGrader) {
		err = fmt.Errorf("%w\nhint: if your tasks need no answers, add --no-answers", err)
	}
	for i := 0; err == nil && i < len(prompts); i++ {
		err = experiment.CheckPrompt(promptFiles[i], prompts[i], all, a.notify)
	}
	if err != nil {
		return err
	}
	if err := writeJSONLines(a.stdout, all); err != nil {
		return err
	}
	a.notify(plain.Count(len(all), "task") + sourceWords(sources, len(all)))
	if units := analysis.CountUnits(all); units < len(all) {
		a.notify("they count as " + plain.Int(units) + " for claims about other tasks: equal questions, and tasks of one group, count once")
	}
	for i, prompt := range prompts {
		first := all[0]
		first.History = prompt.Fill(first)
		first = *ledger.Record{Task: &first}.Redacted(a.secrets).Task
		if err := report.WriteRequest(a.stderr, fmt.Sprintf("%s, task %s", promptFiles[i], first.ID), first.History, first); err != nil {
			return err
		}
	}
	return nil
}

// sourceWords follow the number of tasks, and say where their answers and ids came from.
func sourceWords(s tasks.Sources, count int) (words string) {
	if s.Answers != nil {
		words = "; answers from " + table.QuoteAll(s.Answers)
	}
	if s.IDs != nil {
		words += "; ids from " + table.QuoteAll(s.IDs)
	}
	switch s.MadeUpIDs {
	case 0:
		return words
	case count:
		return words + `; ids made up (name a column "id")`
	}
	return words + "; " + plain.Count(s.MadeUpIDs, "missing id") + " made up"
}
