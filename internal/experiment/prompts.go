package experiment

import (
	"encoding/json"
	"fmt"
	"regexp"
	"slices"
	"strings"

	"worthit/internal/provider"
	"worthit/internal/table"
	"worthit/tasks"
)

// givenArms are the arms as far as their prompts and schemas go.
func (s *Spec) givenArms() []ArmSpec {
	if len(s.Arms) > 0 {
		return s.Arms
	}
	arms := []ArmSpec{s.Base}
	for _, file := range s.Prompts[min(1, len(s.Prompts)):] {
		arm := s.Base
		arm.PromptFile = file
		arms = append(arms, arm)
	}
	return arms
}

// readPrompts reads the prompts and schemas, and tells the task reader which columns they send.
func (e *Experiment) readPrompts() (err error) {
	e.prompts, e.schemas = map[string]tasks.Prompt{}, map[string]json.RawMessage{}
	var all []tasks.Prompt
	for _, arm := range e.spec.givenArms() {
		if file := arm.PromptFile; file != "" && e.prompts[file] == nil {
			if e.prompts[file], err = tasks.LoadPrompt(file); err != nil {
				return fmt.Errorf("--prompt %w", err)
			}
		}
		if file := arm.SchemaFile; file != "" && e.schemas[file] == nil {
			if e.schemas[file], err = readSchema(file); err != nil {
				return fmt.Errorf("--schema %w", err)
			}
		}
		all = append(all, e.prompts[arm.PromptFile])
	}
	e.spec.TaskOptions = e.spec.TaskOptions.ForPrompts(all...)
	return nil
}

// variables are the columns that the arms' prompts send.
func (e *Experiment) variables() []string {
	var all tasks.Prompt
	for _, arm := range e.spec.givenArms() {
		all = append(all, e.prompts[arm.PromptFile]...)
	}
	return all.Variables()
}

func readSchema(file string) (json.RawMessage, error) {
	text, err := table.ReadText(file, tasks.MaxPromptBytes)
	if err != nil {
		return nil, err
	}
	schema, err := provider.ReadSchema([]byte(text))
	if err != nil {
		return nil, fmt.Errorf("%s: %w", file, err)
	}
	return schema, nil
}

// checkPrompts refuses a prompt that would ask every task the same, and warns of text that looks as if it were filled in.
func (e *Experiment) checkPrompts() error {
	seen := map[string]bool{}
	for _, arm := range e.spec.givenArms() {
		if names := columnsIn(e.plan.Tasks, arm.System, `\{+\s*([^{}\n]+?)\s*\}`); len(names) > 0 && !seen["--system "+arm.System] {
			e.spec.Notify(fmt.Sprintf("warning: --system is sent as it is written, and the column %s in it is not filled in; "+
				"to send that, put it in a --prompt file as {{%s}}", table.Quote(names[0]), names[0]))
		}
		if seen["--system "+arm.System] = true; arm.PromptFile != "" && !seen[arm.PromptFile] {
			if err := CheckPrompt(arm.PromptFile, e.prompts[arm.PromptFile], e.plan.Tasks, e.spec.Notify); err != nil {
				return err
			}
			seen[arm.PromptFile] = true
		}
	}
	return nil
}

// CheckPrompt refuses a prompt that would ask every task the same, and warns of other tools' templates in it.
func CheckPrompt(file string, prompt tasks.Prompt, all []tasks.Task, notify func(string)) error {
	var text strings.Builder
	for _, m := range prompt {
		text.WriteString(m.Content + "\n")
	}
	single := columnsIn(all, text.String(), `(?:^|[^{])\{([^{}\n]+)\}`)
	if len(prompt.Variables()) == 0 && slices.ContainsFunc(all, func(t tasks.Task) bool { return len(t.Files) == 0 }) {
		hint := "put a column's name in double braces where its value belongs; a system prompt goes in --system"
		if len(single) > 0 {
			hint = fmt.Sprintf("write {{%s}} for {%[1]s}", single[0])
		}
		return fmt.Errorf("--prompt %s has no {{column}}, so every task would be asked the same\nhint: %s", file, hint)
	}
	if len(single) > 0 {
		notify(fmt.Sprintf("warning: {%s} in %s is sent as it is written; to fill in that column, write {{%[1]s}}", single[0], file))
	}
	if logic := regexp.MustCompile(`\{%-?\s*(if|for|set|include|raw)\b`).FindString(text.String()); logic != "" {
		notify(fmt.Sprintf("warning: %s in %s is sent as it is written, since a prompt has no logic", table.Quote(logic), file))
	}
	return nil
}

// columnsIn returns the names that the pattern captures in text, and that are columns of the first task.
func columnsIn(all []tasks.Task, text, pattern string) (names []string) {
	for _, match := range regexp.MustCompile(pattern).FindAllStringSubmatch(text, -1) {
		if _, ok := all[0].Column(match[1]); ok {
			names = append(names, match[1])
		}
	}
	return names
}
