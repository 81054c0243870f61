package runner

import (
	"cmp"
	"slices"
	"strconv"
	"strings"

	"worthit/tasks"
)

// Prompt returns the messages that open an attempt at task in arm. The first is
// the system message, if there is one.
func (p *Plan) Prompt(arm Arm, task tasks.Task) []tasks.Message {
	system := []string{arm.System}
	messages := make([]tasks.Message, 1, 2+len(task.History))
	if arm.Template != nil {
		own := arm.Template.Fill(task)
		if len(own) > 0 && own[0].Role == "system" {
			system, own = append(system, own[0].Content), own[1:]
		}
		messages = append(messages, own...)
	} else {
		for _, m := range task.History {
			// Many chat templates take one system message, and only at the start.
			if m.Role == "system" || m.Role == "developer" {
				system = append(system, m.Content)
			} else {
				messages = append(messages, m)
			}
		}
		messages = append(messages, tasks.Message{Role: "user", Content: task.Question})
	}
	if p.asksForLine(&arm, task) {
		system = append(system, p.instruction(task))
	}
	if arm.Notice.Mode.endsSystem() {
		system = append(system, p.noticeText(arm.Notice, 0))
	}
	if system = slices.DeleteFunc(system, func(s string) bool { return s == "" }); len(system) == 0 {
		return messages[1:]
	}
	messages[0] = tasks.Message{Role: "system", Content: strings.Join(system, "\n\n")}
	return messages
}

// asksForLine reports whether the prompt asks for an answer line. It does not where the user
// has said what a reply is like or has an agent, unless they give a prefix too, and never where the reply is no prose.
func (p *Plan) asksForLine(arm *Arm, task tasks.Task) bool {
	switch {
	case arm.Schema != nil, gradesCalls(task):
		return false
	case p.Prefix != "":
		return true
	}
	return arm.Template == nil && arm.Agent == "" && p.ReplyField == "" && (p.Prose == nil || !p.Prose(task))
}

// AsksForJSON reports whether an attempt at task in arm evidently asks for a reply in JSON.
func (p *Plan) AsksForJSON(arm Arm, task tasks.Task) bool {
	return arm.Schema != nil || arm.Extra["response_format"] != nil || p.mentions(arm, task, "json", `":`)
}

// AsksForPrefix reports whether an attempt at task in arm is told of the answer line, by the plan or by the user's own words.
func (p *Plan) AsksForPrefix(arm Arm, task tasks.Task) bool {
	return p.asksForLine(&arm, task) || p.mentions(arm, task, "answer:", "答案：", "答案:")
}

// mentions reports whether the prompt holds one of the texts, which are in small letters.
// The columns in the user's own prompt do not count, since they are data.
func (p *Plan) mentions(arm Arm, task tasks.Task, texts ...string) bool {
	if arm.Template != nil {
		task = tasks.Task{}
	}
	return slices.ContainsFunc(p.Prompt(arm, task), func(m tasks.Message) bool {
		content := strings.ToLower(m.Content)
		return slices.ContainsFunc(texts, func(text string) bool { return strings.Contains(content, text) })
	})
}

// gradesCalls reports whether the task's truth is the tool calls of the first reply.
func gradesCalls(task tasks.Task) bool { return task.Grader == "call" }

// instruction asks for the answer line. It neither invites nor forbids working
// in the reply, which would blur what the arms are meant to measure.
func (p *Plan) instruction(task tasks.Task) string {
	if task.Chinese() {
		return "请回答问题。回复的最后一行必须以“" + cmp.Or(p.Prefix, "答案：") + "”开头，后面只写最终答案。"
	}
	return `Answer the question. End your reply with a last line that starts with "` +
		cmp.Or(p.Prefix, "Answer:") + `" and holds only your final answer.`
}

// noticeText fills in a notice for an attempt that has spent so many tokens.
func (p *Plan) noticeText(n Notice, spent int) string {
	if p.Ceiling == 0 {
		return n.Text
	}
	return strings.NewReplacer(
		"{ceiling}", strconv.Itoa(p.Ceiling),
		"{left}", strconv.Itoa(p.Ceiling-spent),
	).Replace(n.Text)
}

// OfferedTools returns the tools that the model is told of in an attempt at task in arm.
func (p *Plan) OfferedTools(arm Arm, task tasks.Task) []tasks.Tool {
	if gradesCalls(task) && len(task.Tools) > 0 {
		return task.Tools
	}
	var offered []tasks.Tool
	for _, t := range arm.Tools {
		if t.Call != nil || gradesCalls(task) {
			offered = append(offered, tasks.Tool{Name: t.Name, Description: t.Description, Parameters: t.Parameters})
		}
	}
	return offered
}
