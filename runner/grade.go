package runner

import (
	"context"
	"iter"
	"slices"
	"strings"

	"worthit/grading"
	"worthit/tasks"
)

// Grade judges the attempt's reply as the plan says, and sets its outcome,
// extracted answer, reason and score. It leaves the outcome of an attempt that never came to a
// final reply, such as one that was cut off, whatever its text holds. One that is
// Redacted keeps its verdict; if it has none it becomes an Error, to be asked again.
// One that is Checked keeps its verdict too, since its folder is gone.
func (p *Plan) Grade(ctx context.Context, task tasks.Task, a *Attempt) {
	if a.Checked {
		return
	}
	var arm Arm
	if i := slices.IndexFunc(p.Arms, func(arm Arm) bool { return arm.Name == a.Arm }); i >= 0 {
		arm = p.Arms[i]
	}
	c := p.GradingCase(arm, task)
	switch a.Outcome {
	case CutOff, Refused, TurnLimit, Timeout, Error:
		a.Fields = fieldsOf(c)
		return
	}
	if a.Redacted {
		if a.Outcome == Ungraded {
			a.Outcome, a.Reason = Error, "the grader failed, and the answer was redacted before it could be graded again"
		}
		return
	}
	if c.Reply = a.Reply; c.ReplyField != "" && !strings.Contains(grading.Visible(a.Reply), `":`) && !p.AsksForJSON(arm, task) {
		c.ReplyField = "" // an arm that asks for plain text may be compared with one that asks for JSON
	}
	if gradesCalls(task) && len(a.Rounds) > 0 {
		for _, call := range a.Rounds[0].Calls {
			c.Calls = append(c.Calls, grading.Call{Name: call.Name, Arguments: call.Arguments})
		}
	}
	verdict := builtIn(c)
	a.Extracted, a.PrefixMissing, a.Label, a.Score = verdict.Extracted, verdict.PrefixMissing, verdict.Label, nil
	if !p.StrictPrefix || !verdict.PrefixMissing {
		var err error
		if verdict, err = p.ownVerdict(ctx, task, a, verdict); err != nil {
			a.Outcome, a.Reason, a.Fields, a.BadScore = Ungraded, err.Error(), nil, false
			return
		}
	}
	if a.take(verdict); a.Outcome == NoAnswer {
		c.Reply = ""
	}
	a.Fields = fieldsOf(c)
}

// take sets the outcome, reason and score from a verdict.
func (a *Attempt) take(verdict grading.Verdict) {
	if a.Reason = verdict.Reason; verdict.Extracted != "" {
		a.Extracted = verdict.Extracted
	}
	if a.BadScore = verdict.Scored && !(verdict.Score >= 0 && verdict.Score <= 1); verdict.Scored && !a.BadScore {
		a.Score = &verdict.Score
	}
	switch {
	case verdict.Correct:
		a.Outcome = Correct
	case verdict.NoAnswer:
		a.Outcome = NoAnswer
	default:
		a.Outcome = Wrong
	}
}

// builtIn is the verdict of the built-in graders. With no answer to compare, they only look for the prefix.
func builtIn(c grading.Case) grading.Verdict {
	if len(c.Answer) > 0 {
		return grading.Grade(c)
	}
	c.Answer, c.Grader, c.Tolerance = []string{"any"}, "exact", ""
	if v := grading.Grade(c); v.PrefixMissing {
		return grading.Verdict{NoAnswer: c.StrictPrefix, PrefixMissing: true, Reason: "no prefix"}
	}
	return grading.Verdict{Reason: "no answer to compare with"}
}

// ownVerdict is that of the plan's own grader, or builtIn if it has none.
func (p *Plan) ownVerdict(ctx context.Context, task tasks.Task, a *Attempt, builtIn grading.Verdict) (grading.Verdict, error) {
	switch {
	case p.AttemptGrader != nil:
		return p.AttemptGrader(ctx, task, a, builtIn)
	case p.Grader != nil:
		return p.Grader(ctx, task, a.Reply)
	}
	return builtIn, nil
}

func fieldsOf(c grading.Case) map[string]bool {
	fields := grading.Fields(c)
	if len(fields) == 0 {
		return nil
	}
	right := make(map[string]bool, len(fields))
	for _, f := range fields {
		right[f.Name] = f.Correct
	}
	return right
}

// GradingCase is what the built-in graders know of an attempt at task in arm, but for its reply.
// Of the user's own prompt they get the instructions and the last question, without any worked examples.
func (p *Plan) GradingCase(arm Arm, task tasks.Task) grading.Case {
	c := grading.Case{
		Question: task.Question, Answer: task.Answer, Grader: task.Grader, Tolerance: task.Tolerance,
		Prefix: p.Prefix, StrictPrefix: p.StrictPrefix, Labels: p.Labels, ReplyField: p.ReplyField,
	}
	ownLine := p.StrictPrefix && arm.Schema == nil && p.AsksForPrefix(arm, task) // the user's own prompt asks for it
	c.PrefixNotAsked = !ownLine && !p.asksForLine(&arm, task)
	if arm.Template != nil {
		var system []string
		for _, m := range arm.Template.Fill(task) {
			switch m.Role {
			case "system":
				system = append(system, m.Content)
			case "user":
				c.Question = m.Content
			}
		}
		c.Question = strings.Join(append(system, c.Question), "\n\n")
	}
	return c
}

// FindLabels returns the labels that the tasks are answered with in any of the
// plan's arms, or nil if their truths are no small set. Tasks that are graded as prose do not count.
func (p *Plan) FindLabels(all iter.Seq[tasks.Task]) (labels []string) {
	for i, arm := range p.Arms {
		if slices.ContainsFunc(p.Arms[:i], func(other Arm) bool { return slices.Equal(other.Template, arm.Template) }) {
			continue
		}
		found := grading.Labels(func(yield func(grading.Case) bool) {
			for task := range all {
				if len(task.Answer) > 0 && (p.Prose == nil || !p.Prose(task)) && !yield(p.GradingCase(arm, task)) {
					return
				}
			}
		})
		// Prompts may spell one label in two ways, so the fullest list is taken whole.
		if len(found) > len(labels) {
			labels = found
		}
	}
	return labels
}
