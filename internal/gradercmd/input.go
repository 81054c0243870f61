package gradercmd

import (
	"slices"

	"github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"

	"worthit/runner"
	"worthit/tasks"
)

// input is what the program reads. Its lists are never null.
type input struct {
	ID       string             `json:"id"`
	Question string             `json:"question"`
	Answer   []string           `json:"answer"`
	Tags     []string           `json:"tags"`
	Reply    string             `json:"reply"`
	Rounds   []runner.ToolRound `json:"rounds"`
	Task     jsontext.Value     `json:"task"`
}

func inputFor(task tasks.Task, a *runner.Attempt) ([]byte, error) {
	whole, err := withColumns(task)
	if err != nil {
		return nil, err
	}
	rounds := slices.Clone(a.Rounds)
	for i := range rounds {
		rounds[i].Notice = "" // it would tell the grader the arm
	}
	return json.Marshal(input{task.ID, task.Question, task.Answer, task.Tags, a.Reply, rounds, whole}, lenient, jsontext.EscapeForJS(true))
}

// withColumns is the task's JSON, with each column also under its own name unless a field of the task has that.
// More columns follow, likewise.
func withColumns(task tasks.Task, more ...tasks.Column) (jsontext.Value, error) {
	whole, err := json.Marshal(task, lenient)
	if err != nil || len(task.Columns)+len(more) == 0 {
		return whole, err
	}
	var fields tasks.Columns
	if err := fields.UnmarshalJSON(whole); err != nil {
		return nil, err
	}
	for _, column := range slices.Concat(task.Columns, more) {
		if !slices.ContainsFunc(fields, func(f tasks.Column) bool { return f.Name == column.Name }) {
			fields = append(fields, column)
		}
	}
	return fields.MarshalJSON()
}
