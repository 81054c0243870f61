package demo

import (
	"fmt"
	"path/filepath"
	"slices"
	"strconv"
	"strings"

	"github.com/go-json-experiment/json/jsontext"

	"worthit/grading"
	"worthit/internal/plain"
)

// CallsColumn holds the tool calls that solve a task. It is apart from the
// answer, so that no call reaches an agent's tools unless it was written for that.
const CallsColumn = "demo_calls"

// The names of tools that only look, in lower case, and of their parameter for a path.
var (
	listers   = []string{"list", "ls", "list_dir", "list_directory", "list_files"}
	readers   = []string{"read", "read_file", "view_file"}
	pathNames = []string{"path", "file_path", "dir_path", "filename"}
)

// mostReads bounds the files that the model reads before it starts work.
const mostReads = 3

// workForAgent plays a turn for the user's own agent, whose tools are real. The
// model looks around, makes the task's calls or all but the last of them, and looks
// again; told to wrap up, it may look no more. It reports false once that is done,
// if what is graded is the reply.
func (t *turn) workForAgent() (reply, bool) {
	looks, solution := t.looks(), t.solution()
	if t.urgency() >= wrapUp {
		looks = looks[:min(len(looks), t.urgentFrom)]
	}
	drawn := *t
	if t.urgency() > 0 && t.urgentFrom >= len(looks)+len(solution) { // too late to change how the work comes out
		drawn.noticeMode = ""
	}
	_, right := drawn.reason()
	solved, thoughtTurns := right && len(solution) > 0, max(1, len(solution))
	if !solved {
		solution = solution[:thoughtTurns-1]
	}
	calls := slices.Concat(looks, solution)
	if len(solution) > 0 && len(looks) > 0 && (t.urgency() < wrapUp || t.urgentFrom > len(calls)) {
		calls = append(calls, looks[len(looks)-1])
	}

	// An agent may shorten its history, so the turn's number counts too, and the work always ends.
	number, _ := strconv.Atoi(t.number)
	done := max(len(t.steps), number-1)
	var r reply
	switch {
	case done < len(calls):
		r = t.call(calls[done].Name, calls[done].Arguments)
	case !t.checked:
		return reply{}, false
	default:
		r = t.stepThinking(answerTokens, t.words.findings)
		if r.body = t.words.workLeft; solved {
			r.body = t.words.workDone
		}
	}
	if step := done - len(looks); step >= 0 && step < thoughtTurns { // these turns share the thinking that the task takes
		thinking, _ := t.reason()
		r.reasoning += thinking.reasoning / thoughtTurns
	}
	return r, true
}

// looks returns calls that change nothing: a listing of the folder, and a read of each file in it that the question names.
func (t *turn) looks() (calls []grading.Call) {
	add := func(names []string, path string) {
		for _, o := range t.tools {
			if name := pathParameter(o); name != "" && slices.Contains(names, strings.ToLower(o.Function.Name)) {
				arguments := object([]member{{name, quote(path)}})
				calls = append(calls, grading.Call{Name: o.Function.Name, Arguments: string(arguments)})
				return
			}
		}
	}
	add(listers, ".")
	var read []string
	for _, file := range paths(t.task.Question) {
		if filepath.IsLocal(file) && !slices.Contains(read, file) && len(read) < mostReads {
			read = append(read, file)
			add(readers, file)
		}
	}
	return calls
}

// pathParameter returns the name under which a tool takes a path, or "" if it has none or needs more than that.
func pathParameter(o tool) string {
	required := items(get(o.Function.Parameters, "required"))
	for _, name := range pathNames {
		needsMore := slices.ContainsFunc(required, func(v jsontext.Value) bool { return textOf(v) != name })
		if get(get(o.Function.Parameters, "properties"), name) != nil && !needsMore {
			return name
		}
	}
	return ""
}

// solution returns the task's calls, or notes why the model has none that this agent can run.
func (t *turn) solution() []grading.Call {
	text, _ := t.task.Column(CallsColumn)
	calls := readCalls(valueOf(text))
	missing := slices.IndexFunc(calls, func(c grading.Call) bool { return !t.offers(c.Name) })
	switch given := strings.TrimSpace(text) != ""; {
	case !given && !t.checked:
	case !given:
		t.stuck = "it has no column " + CallsColumn
	case len(calls) == 0 || slices.ContainsFunc(calls, func(c grading.Call) bool { return c.Name == "" }):
		t.stuck = "its " + CallsColumn + ` is not a list of {"name": ..., "arguments": ...}`
	case missing >= 0:
		t.stuck = fmt.Sprintf("the agent offers no tool %q, which its %s names", plain.Clip(calls[missing].Name, 40), CallsColumn)
	default:
		return calls
	}
	return nil
}

// noteWork remembers whether an agent's request let the model do the task. One
// that does outweighs the rest, since a request for a title or a summary has no tools.
func (s *Server) noteWork(t *turn) {
	s.mu.Lock()
	defer s.mu.Unlock()
	key := [2]string{t.task.ID, t.arm}
	if was, seen := s.stuck[key]; !seen || was != "" {
		s.stuck[key] = t.stuck
	}
}

// Remark says which tasks the model could not do for an agent so far, or is "".
func (s *Server) Remark() string {
	s.mu.Lock()
	defer s.mu.Unlock()
	count, first := 0, ""
	for _, task := range s.config.Plan.Tasks {
		for _, arm := range s.config.Plan.Arms {
			if why := s.stuck[[2]string{task.ID, arm.Name}]; why != "" {
				if count++; count == 1 {
					first = fmt.Sprintf("%q: %s", plain.Clip(task.ID, 40), why)
				}
				break
			}
		}
	}
	if count == 0 {
		return ""
	}
	return fmt.Sprintf("the demo model cannot do the work of %s, so there this rehearsal tests only that the agent, the proxy and the grading run "+
		"(task %s); see docs/reference/running.md#the-demo-model", plain.Count(count, "task"), first)
}
