package review

import (
	"crypto/sha256"
	"encoding/binary"
	"fmt"
	"slices"
	"strings"

	"github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"

	"worthit/internal/analysis"
	"worthit/internal/ledger"
	"worthit/internal/plain"
	"worthit/runner"
	"worthit/tasks"
)

// An asker is a run, as far as it words its requests. Today's and a stored one are both
// taken in their ledger form, so that one function says what either sends.
type asker struct {
	settings *ledger.Settings
	plan     runner.Plan
}

func newAsker(s *ledger.Settings, prose func(tasks.Task) bool) asker {
	plan := planOf(s)
	plan.Ceiling, plan.Prose = s.Ceiling, prose
	return asker{s, plan}
}

// A request is a digest of all that a task brings to an attempt, beyond the arm's settings.
type request [2]uint64

func (a asker) request(arm int, t tasks.Task) request {
	var data []byte
	add := func(parts ...string) {
		for _, part := range parts {
			data = append(binary.AppendUvarint(data, uint64(len(part))), part...)
		}
	}
	for _, m := range a.plan.Prompt(a.plan.Arms[arm], t) {
		add("message", m.Role, m.Content)
	}
	hasAgent := a.plan.Arms[arm].Agent != ""
	for _, file := range t.Files {
		if add("file", file.Type, file.SHA256); hasAgent || !strings.HasPrefix(file.Type, "image/") { // no API is sent an image's name
			add(file.Name)
		}
	}
	if t.Grader == "call" { // which offers tools, and runs none
		add("call")
		for _, tool := range t.Tools {
			schema := jsontext.Value(slices.Clone(tool.Parameters))
			_ = schema.Format() // as a ledger spaces it; what is no JSON stays as it is
			add("tool", tool.Name, tool.Description, string(schema))
		}
	}
	files := a.settings.AgentFilesOf(t.ID)
	if hasAgent {
		add("folder", files.Folder)
	}
	if a.settings.Check != "" { // it is given the whole task, and its verdict cannot be reached again
		t.ID = ""                                                                                        // which may be a row's number; where the check's words have it, files.Check does
		whole, _ := json.Marshal(t, jsontext.AllowInvalidUTF8(true), jsontext.AllowDuplicateNames(true)) // a ledger holds it so
		add("check", files.Check, string(whole))
	}
	sum := sha256.Sum256(data)
	return request{binary.BigEndian.Uint64(sum[:]), binary.BigEndian.Uint64(sum[8:])}
}

// taskDifference says why a task that both runs have is asked otherwise now.
func taskDifference(old asker, oldArm int, was tasks.Task, now asker, arm int, is tasks.Task) string {
	before, after := old.plan.Prompt(old.plan.Arms[oldArm], was), now.plan.Prompt(now.plan.Arms[arm], is)
	files, today := old.settings.AgentFilesOf(was.ID), now.settings.AgentFilesOf(is.ID)
	what := "the files or tools of task %q differ"
	switch {
	case systemOf(before) != systemOf(after):
		was, is := whereTheyPart(systemOf(before), systemOf(after))
		return fmt.Sprintf("the system prompt was %q, and is now %q", was, is)
	case !slices.Equal(before, after):
		what = "the prompt for task %q differs"
	case files.Folder != today.Folder:
		what = "the files that the agent starts with at task %q have changed"
	case files.Check != today.Check:
		what = "the words or scripts of --check at task %q have changed"
	case now.settings.Check != "":
		what = "task %q has changed, and --check reads all of it"
	}
	return fmt.Sprintf(what, is.ID)
}

// whereTheyPart cuts two texts down to a few words around their first difference.
func whereTheyPart(a, b string) (string, string) {
	const before, width = 20, 60
	x, y, same := []rune(a), []rune(b), 0
	for same < min(len(x), len(y)) && x[same] == y[same] {
		same++
	}
	if same > before {
		a, b = "…"+string(x[same-before:]), "…"+string(y[same-before:])
	}
	return plain.Cut(a, width), plain.Cut(b, width)
}

func systemOf(prompt []tasks.Message) string {
	if len(prompt) == 0 || prompt[0].Role != "system" {
		return ""
	}
	return prompt[0].Content
}

func (s *Source) asker() asker { return newAsker(s.Settings, s.records.Prose(nil)) }

// outlasts reports whether an arm of the source had another timeout, and an attempt that one of the two would end.
func (s *Source) outlasts(oldArm int, timeoutMS float64) bool {
	return s.Settings.TimeoutMS != timeoutMS && slices.ContainsFunc(s.records.Run.Tasks, func(t *analysis.Task) bool {
		for i := oldArm; i < len(t.Rows); i += len(s.Settings.Arms) {
			if t.Rows[i].Outcome() == runner.Timeout || t.Rows[i].LatencyMS > timeoutMS {
				return true
			}
		}
		return false
	})
}

// differences lists what keeps an arm of a source from standing for one of today's at any task.
func (m *Match) differences(s *Source, oldArm, arm int) ([]string, error) {
	now := m.Settings
	run, old := &s.records.Run, *s.Settings
	if stop := run.Parts[0].Stop; stop != nil && stop.Workspace != "" && stop.Workspace == now.Workspace {
		old.Workspace = now.Workspace // as its own commands left it
	}
	list := ledger.ReplyDifferences(&old, old.Arms[oldArm], now, now.Arms[arm], m.outlasted[arm])
	if len(list) > 0 || len(run.Tasks) == 0 || old.Shard.Index > 1 {
		return list, nil
	}
	// The source's requests are worded anew by this build, which is right only if its own worded them alike.
	first, err := s.records.task(run.Tasks[0].Ref)
	if a := s.asker(); err == nil && systemOf(a.plan.Prompt(a.plan.Arms[oldArm], first)) != old.Arms[oldArm].Prompt {
		list = append(list, "the release that wrote it worded the system prompt otherwise")
	}
	return list, err
}
