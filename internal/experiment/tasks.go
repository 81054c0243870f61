package experiment

import (
	"bytes"
	"cmp"
	"crypto/sha256"
	"encoding/hex"
	"fmt"
	"slices"
	"time"

	"worthit/internal/demo"
	"worthit/internal/judge"
	"worthit/internal/ledger"
	"worthit/internal/plain"
	"worthit/internal/table"
	"worthit/runner"
	"worthit/tasks"
)

func (e *Experiment) loadTasks() error {
	spec := &e.spec
	spec.Tasks, spec.TaskOptions.OwnGrader = cmp.Or(spec.Tasks, defaultTasks()), spec.GraderCmd != "" || spec.Judge.Model != "" || spec.Check != ""
	rubric, err := spec.readRubric()
	if err != nil {
		return err
	}
	spec.TaskOptions.GraderColumns = append(tasks.Prompt{{Content: rubric}, {Content: spec.Check}}.Variables(), demo.CallsColumn)
	spec.TaskOptions.Instructed = !slices.ContainsFunc(spec.givenArms(), func(a ArmSpec) bool { return a.System == "" && a.SchemaFile == "" && a.Agent == "" })
	spec.TaskOptions.Found = func(s tasks.Sources) { e.answerFields = s.Answers }
	all, err := e.readTasks()
	if err != nil {
		return err
	}
	if slices.ContainsFunc(spec.givenArms(), func(a ArmSpec) bool { return a.Agent != "" }) {
		takeDirs(all)
	}
	// The labels are those of the whole file, so that --limit and --shard do not change how a reply is graded.
	var asked runner.Plan
	if spec.Judge.Model != "" {
		asked.Prose = judge.Prose(&ledger.Judge{Rubric: rubric})
	}
	for _, arm := range spec.givenArms() {
		asked.Arms = append(asked.Arms, runner.Arm{Template: e.prompts[arm.PromptFile]})
	}
	labels := asked.FindLabels(slices.Values(all))
	if all = spec.limited(all); spec.Shard.Count > len(all) {
		return fmt.Errorf("%s cannot fill %d shards\nhint: use fewer shards", plain.Count(len(all), "task"), spec.Shard.Count)
	}
	e.Settings = ledger.Settings{
		Format: ledger.Format, Version: spec.Version, Started: time.Now().UTC().Truncate(time.Second), Flags: spec.Flags,
		Source: spec.Tasks, Tasks: len(all), Digest: digest(all, e.variables()...), Shard: spec.Shard, Labels: labels,
		QuestionField: spec.TaskOptions.QuestionField, AnswerField: spec.TaskOptions.AnswerField,
	}
	e.plan.Tasks = all // until the arms are made, so that every shard words them alike
	return nil
}

func (s *Spec) limited(all []tasks.Task) []tasks.Task {
	if s.Limit > 0 && s.Limit < len(all) {
		return all[:s.Limit]
	}
	return all
}

func defaultTasks() string {
	if exists("tasks.jsonl") {
		return "tasks.jsonl"
	}
	return "starter"
}

// readTasks reads the task file by today's rules, or by those of the first release where only they give the tasks of the ledger being resumed.
func (e *Experiment) readTasks() ([]tasks.Task, error) {
	spec := &e.spec
	begun := e.begunWith().Digest
	if begun == "" && spec.piped == nil {
		return tasks.Load(spec.Tasks, spec.TaskOptions)
	}
	load := func(o tasks.Options) ([]tasks.Task, error) { return tasks.Load(spec.Tasks, o) }
	if spec.Tasks == "-" {
		if spec.piped == nil {
			var err error
			if spec.piped, err = table.ReadPipe("-"); err != nil {
				return nil, err
			}
		}
		load = func(o tasks.Options) ([]tasks.Task, error) { return tasks.Read("-", bytes.NewReader(spec.piped), o) }
	}
	matches := func(all []tasks.Task, err error) bool {
		return err == nil && digest(spec.limited(all), e.variables()...) == begun
	}
	var remarks []string
	today, first := spec.TaskOptions, spec.TaskOptions
	today.Notify, first.Notify, first.FirstReleaseRules = func(remark string) { remarks = append(remarks, remark) }, nil, true
	all, err := load(today)
	if !matches(all, err) {
		if old, err := load(first); matches(old, err) {
			spec.Notify(fmt.Sprintf("warning: this run goes on with the tasks as an earlier release read them, and %s is now read otherwise; "+
				"`worthit tasks` shows what a new ledger would ask", spec.Tasks))
			return old, nil
		}
	}
	for _, remark := range remarks {
		spec.Notify(remark)
	}
	return all, err
}

// digest is part of the ledger's format. It quotes in ASCII, since which other characters are printable changes
// with the version of Go. It covers what is sent and the truth: of the other columns, only the variables.
func digest(all []tasks.Task, variables ...string) string {
	type turn struct{ role, content string } // so that a new field of tasks.Message leaves the digest as it is
	hash := sha256.New()
	variables = slices.Sorted(slices.Values(variables))
	for _, t := range all {
		history := make([]turn, len(t.History))
		for i, m := range t.History {
			history[i] = turn{m.Role, m.Content}
		}
		fmt.Fprintf(hash, "%+q %+q %+q %+q %+q %+q %+q\n", t.ID, t.Question, t.Answer, t.Tags, t.Grader, t.Tolerance, history)
		for _, name := range variables {
			text, _ := t.Column(name)
			fmt.Fprintf(hash, "column %+q\n", text)
		}
		for _, file := range t.Files {
			fmt.Fprintf(hash, "file %+q %s\n", file.Name, file.SHA256)
		}
		for _, tool := range t.Tools {
			fmt.Fprintf(hash, "tool %+q %+q %+q\n", tool.Name, tool.Description, string(tool.Parameters))
		}
	}
	return hex.EncodeToString(hash.Sum(nil)[:16])
}
