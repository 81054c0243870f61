package tasks

import (
	"regexp"
	"slices"
	"strings"
	"sync"
)

// A Prompt is the user's own messages, in which {{column}} stands for that column of a task.
type Prompt []Message

// variable leaves out braces around quotes and lines, which are JSON or code that the prompt shows.
var variable = sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(`\{\{[ \t]*([^{}"\s][^{}"\n]*?)[ \t]*\}\}`) })

// Variables returns the names in double braces, each once.
func (p Prompt) Variables() (names []string) {
	for _, m := range p {
		for _, match := range variable().FindAllStringSubmatch(m.Content, -1) {
			if !slices.Contains(names, match[1]) {
				names = append(names, match[1])
			}
		}
	}
	return names
}

// Fill puts the task's columns in place of the variables. A value is neither escaped nor filled in again, and a
// column that the task lacks is empty.
func (p Prompt) Fill(t Task) []Message {
	filled := slices.Clone(p)
	for i, m := range filled {
		filled[i].Content = variable().ReplaceAllStringFunc(m.Content, func(match string) string {
			text, _ := t.Column(strings.Trim(match, "{} \t"))
			return text
		})
	}
	return filled
}

// ForPrompts returns the options for reading tasks that are sent through these prompts. A nil one is the task's own question.
func (o Options) ForPrompts(prompts ...Prompt) Options {
	o.variables = slices.Concat(prompts...).Variables()
	o.promptOnly = len(prompts) > 0 && !slices.ContainsFunc(prompts, func(p Prompt) bool { return p == nil })
	o.prompts = prompts
	return o
}
