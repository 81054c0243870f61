package main

import (
	"bytes"
	"cmp"
	"os"
	"slices"

	"worthit/internal/cmdline"
	"worthit/internal/ledger"
	"worthit/internal/plain"
	"worthit/internal/table"
	"worthit/tasks"
)

// loadFixed reads the file of corrected tasks as the run read its own, as far as that suits the file. run may be nil.
func loadFixed(path string, run *ledger.Settings, o tasks.Options) ([]tasks.Task, error) {
	if run == nil {
		return tasks.Load(path, o)
	}
	var prompts []tasks.Prompt
	for _, arm := range run.Arms {
		prompts = append(prompts, arm.Template)
	}
	o.OwnGrader = o.OwnGrader || run.Judge != nil || run.GraderCmd != "" || run.Check != ""
	load := func(o tasks.Options) ([]tasks.Task, error) { return tasks.Load(path, o) }
	if info, err := os.Stat(path); path == "-" || err == nil && info.Mode()&os.ModeNamedPipe != 0 {
		data, err := table.ReadPipe(path)
		if err != nil {
			return nil, err
		}
		load = func(o tasks.Options) ([]tasks.Task, error) { return tasks.Read(path, bytes.NewReader(data), o) }
	}
	return load(withFieldsOf(run, o.ForPrompts(prompts...), load))
}

// withFieldsOf adds the run's --question-field and --answer-field, each unless the user gave it or the file lacks that field.
func withFieldsOf(run *ledger.Settings, o tasks.Options, load func(tasks.Options) ([]tasks.Task, error)) tasks.Options {
	var question, answer string
	typed := cmdline.Flags(run.Flags) // an older ledger has them only there
	if o.QuestionField == "" {
		question = cmp.Or(run.QuestionField, typed.Value("--question-field"))
	}
	if o.AnswerField == "" {
		answer = cmp.Or(run.AnswerField, typed.Value("--answer-field"))
	}
	for _, fields := range slices.Compact([][2]string{{question, answer}, {"", answer}, {question, ""}}) {
		if fields == [2]string{} {
			continue
		}
		var found tasks.Sources
		o := o
		o.QuestionField, o.AnswerField = cmp.Or(fields[0], o.QuestionField), cmp.Or(fields[1], o.AnswerField)
		trial := o
		trial.Notify, trial.Found = nil, func(s tasks.Sources) { found = s }
		_, _ = load(trial) // the real reading reports any fault
		if (fields[0] == "" || found.HasQuestionField) && (fields[1] == "" || found.HasAnswerField) {
			for i, flag := range []string{"--question-field", "--answer-field"} {
				if fields[i] != "" {
					o.Notify("reading --tasks with " + plain.Line(plain.Command(flag, fields[i])) + ", as the run did")
				}
			}
			return o
		}
	}
	return o
}
