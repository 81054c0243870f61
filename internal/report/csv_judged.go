package report

import (
	"github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"

	"worthit/internal/analysis"
	"worthit/internal/judge"
	"worthit/runner"
	"worthit/tasks"
)

// judgedColumns hold what a judge was shown, under the names that `worthit grade` reads.
// A person can then label the replies in the file, and check the judge against those labels.
func judgedColumns(r Report) ([]extraColumn, error) {
	if r.Summary.Run.Judge == "" {
		return nil, nil
	}
	var answers, graders, tolerances, calls bool
	for _, entry := range r.Summary.Tasks {
		t, err := r.Source.Task(entry.Ref)
		if err != nil {
			return nil, err
		}
		answers, graders = answers || len(t.Answer) > 0, graders || t.Grader != ""
		tolerances, calls = tolerances || t.Tolerance != "", calls || t.Grader == "call"
	}
	var columns []extraColumn
	add := func(needed bool, name string, text func(tasks.Task, *runner.Attempt) string) {
		if needed {
			columns = append(columns, extraColumn{name, func(t tasks.Task, a *runner.Attempt, _ *analysis.Row) string { return inertCell(text(t, a)) }})
		}
	}
	add(true, "question", func(t tasks.Task, _ *runner.Attempt) string { return judge.Asked(t) })
	add(true, "rubric", func(t tasks.Task, _ *runner.Attempt) string { return t.Rubric })
	// Unlike the column truth, a list keeps several answers apart, and a spreadsheet does not take it for a date.
	add(answers, "answer", func(t tasks.Task, _ *runner.Attempt) string { return listCell(t.Answer) })
	add(graders, "grader", func(t tasks.Task, _ *runner.Attempt) string { return t.Grader })
	add(tolerances, "tolerance", func(t tasks.Task, _ *runner.Attempt) string { return t.Tolerance })
	add(calls, "calls", func(_ tasks.Task, a *runner.Attempt) string {
		var made []map[string]string
		for _, call := range analysis.FinalCalls(a) {
			made = append(made, map[string]string{"name": call.Name, "arguments": call.Arguments})
		}
		return listCell(made)
	})
	named := tasks.Prompt{{Content: r.Summary.Run.Rubric}}.Variables()
	add(len(named) > 0, "rubric_columns", func(t tasks.Task, _ *runner.Attempt) string {
		values := map[string]string{}
		for _, name := range named {
			values[name], _ = t.Column(name)
		}
		return jsonCell(values)
	})
	return columns, nil
}

func listCell[T any](list []T) string {
	if len(list) == 0 {
		return ""
	}
	return jsonCell(list)
}

func jsonCell(texts any) string {
	data, _ := json.Marshal(texts, json.Deterministic(true), jsontext.AllowInvalidUTF8(true)) // strings always have a JSON form
	return string(data)
}
