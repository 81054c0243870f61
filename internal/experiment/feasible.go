package experiment

import (
	"encoding/json"
	"errors"
	"fmt"
	"maps"
	"slices"
	"strings"

	"worthit/grading"
	"worthit/internal/analysis"
	"worthit/internal/plain"
	"worthit/internal/provider"
	"worthit/internal/table"
	"worthit/runner"
	"worthit/tasks"
)

func gradesCalls(t tasks.Task) bool { return t.Grader == "call" }

// checkReplies refuses settings under which no reply could be right.
func (e *Experiment) checkReplies() error {
	plan := &e.plan
	free := slices.ContainsFunc(plan.Arms, func(a runner.Arm) bool { return a.Schema == nil })
	switch {
	case !free && (plan.Prefix != "" || plan.StrictPrefix):
		return errors.New("a reply in a --schema has no answer line\nhint: drop --prefix and --strict-prefix, and name the field to grade with --reply-field")
	case plan.ReplyField != "" && plan.StrictPrefix:
		return errors.New("--reply-field grades a field of JSON, and --strict-prefix an answer line\nhint: drop one of them")
	}
	for _, arm := range plan.Arms {
		if missing, known := missingField(arm.Schema, plan.ReplyField); missing {
			return fmt.Errorf("--reply-field %s is not in the schema of arm %s\nhint: the fields there are %s", plan.ReplyField, arm.Name, table.QuoteAll(known))
		}
	}
	for _, arm := range plan.Arms {
		switch first := plan.Tasks[0]; {
		case hasAgent(arm):
		case plan.ReplyField != "" && !plan.AsksForJSON(arm, first):
			e.spec.Notify(fmt.Sprintf("warning: nothing asks arm %s for JSON, so a reply that has none is graded whole, and not by --reply-field; "+
				"add --schema FILE, or say so in a --prompt", arm.Name))
		case plan.StrictPrefix && !gradesCalls(first) && !plan.AsksForPrefix(arm, first):
			e.spec.Notify(fmt.Sprintf("warning: nothing asks arm %s for an answer line, so --strict-prefix does not hold there; --prefix TEXT asks for one", arm.Name))
		}
	}
	e.warnOfWholeAnswers()
	return nil
}

// warnOfWholeAnswers says so when --reply-field picks a field of the reply, and the answers are objects that have that field too.
func (e *Experiment) warnOfWholeAnswers() {
	field, count := e.plan.ReplyField, 0
	if field == "" || e.spec.GraderCmd != "" { // a command may pick the field itself
		return
	}
	for _, t := range e.plan.Tasks {
		if !gradesCalls(t) && slices.ContainsFunc(t.Answer, func(answer string) bool {
			_, has := tasks.Task{Columns: tasks.Columns{{Name: "truth", Text: answer, JSON: true}}}.Column("truth." + field)
			return has && strings.HasPrefix(answer, "{")
		}) {
			count++
		}
	}
	if count == 0 {
		return
	}
	column := "answer"
	if len(e.answerFields) > 0 {
		column = e.answerFields[0]
	}
	e.spec.Notify(fmt.Sprintf("warning: --reply-field grades only the reply's %s, but for %s the answer is a whole object with that field, "+
		"so a correct reply would count as wrong; add %s", table.Quote(field), plain.Count(count, "task"), plain.Command("--answer-field", plain.Line(column+"."+field))))
}

// checkScores refuses a run that is to go by scores, if no grader could give one.
func (e *Experiment) checkScores() error {
	if review := e.spec.Review; review.Metric != analysis.Score && !slices.ContainsFunc(review.Rules, analysis.Rule.OnScores) {
		return nil
	}
	if e.spec.Check != "" {
		return errors.New("this run is to go by scores, and --check gives none\nhint: go by accuracy, with --metric accuracy")
	}
	scored := func(t tasks.Task) bool {
		if e.judge != nil && e.judge.ByRubric(t) {
			return true
		}
		c := e.plan.GradingCase(e.plan.Arms[0], t)
		c.Reply = t.Answer[0]
		return grading.Grade(c).Scored
	}
	if e.spec.GraderCmd != "" || slices.ContainsFunc(e.plan.Tasks, scored) {
		return nil
	}
	return errors.New("this run is to go by scores, and no grader would give one\n" +
		"hint: scores come from JSON truths, --grader-cmd, and a --judge with a rubric; without them, go by accuracy, with --metric accuracy")
}

// checkCalls refuses a task of the call grader that has no tools, or whose truth calls one that no arm has.
func (e *Experiment) checkCalls() error {
	var names []string
	for _, arm := range e.plan.Arms {
		for _, tool := range arm.Tools {
			if !slices.Contains(names, tool.Name) {
				names = append(names, tool.Name)
			}
		}
	}
	for _, task := range e.plan.Tasks {
		if !gradesCalls(task) || len(task.Tools) > 0 {
			continue
		}
		if len(names) == 0 {
			return fmt.Errorf("task %q is graded by its tool calls, and has no tool to call\nhint: give it a column of tools, or list them in a --config", task.ID)
		}
		for _, truth := range task.Answer {
			calls := make([]struct{ Name string }, 1)
			if json.Unmarshal([]byte(truth), &calls[0]) != nil {
				_ = json.Unmarshal([]byte(truth), &calls) // the task reader has checked that it is a call or a list of them
			}
			for _, call := range calls {
				if !slices.Contains(names, call.Name) {
					return fmt.Errorf("the truth of task %q calls the unknown tool %s\nhint: the tools are %s", task.ID, table.Quote(call.Name), table.QuoteAll(names))
				}
			}
		}
	}
	return nil
}

// missingField reports whether a schema lists the fields at some step of a path, and the path's is not among them.
func missingField(schema json.RawMessage, path string) (missing bool, known []string) {
	var node struct {
		Schema     json.RawMessage            `json:"schema"` // of a wrapper
		Properties map[string]json.RawMessage `json:"properties"`
	}
	if path == "" || json.Unmarshal(schema, &node) != nil {
		return false, nil
	}
	if node.Properties == nil {
		return missingField(node.Schema, path)
	}
	first, rest, _ := strings.Cut(path, ".")
	for name, inner := range node.Properties {
		switch {
		case table.SameName(name, path):
			return false, nil
		case table.SameName(name, first):
			return missingField(inner, rest)
		}
		known = append(known, name)
	}
	slices.Sort(known)
	return true, known
}

// checkFiles refuses files that an arm's provider is known not to take.
func (e *Experiment) checkFiles() error {
	largest := map[string]tasks.File{} // by type
	for _, task := range e.plan.Tasks {
		for _, file := range task.Files {
			if file.Size >= largest[file.Type].Size {
				largest[file.Type] = file
			}
		}
	}
	kinds, said := slices.Sorted(maps.Keys(largest)), map[string]bool{"": true}
	for _, arm := range e.plan.Arms {
		if hasAgent(arm) { // it finds them in its folder
			continue
		}
		if caveat := provider.FileCaveat(arm.Provider, kinds); !said[caveat] {
			said[caveat] = true
			e.spec.Notify("warning: " + caveat)
		}
		for _, kind := range kinds {
			if err := provider.CheckFiles(arm.Provider, arm.API, []string{kind}, largest[kind].Size); err != nil {
				return fmt.Errorf("arm %s cannot be sent %s: %w", arm.Name, plain.Clip(largest[kind].Name, 200), err)
			}
		}
	}
	return nil
}
