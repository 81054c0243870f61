package experiment

import (
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"time"

	"worthit/internal/ledger"
	"worthit/internal/plain"
	"worthit/internal/proc"
	"worthit/internal/tokens"
	"worthit/internal/tools"
	"worthit/runner"
	"worthit/tasks"
)

// addTools gives each arm the tools that it names, or else all of them. An agent has its own.
func (e *Experiment) addTools(specs []ArmSpec) error {
	if i := slices.IndexFunc(specs, func(a ArmSpec) bool { return a.Agent != "" && len(a.ToolNames) > 0 }); i >= 0 {
		return fmt.Errorf("arm %s has an agent, which brings its own tools\nhint: remove its key tools", specs[i].Name)
	}
	if !slices.ContainsFunc(specs, func(a ArmSpec) bool { return a.Agent == "" }) {
		if len(e.spec.Commands) > 0 {
			e.spec.Notify("the config's tools are not used, since an agent brings its own")
		}
		return nil
	}
	workspace, err := e.openWorkspace()
	if err != nil {
		return err
	}
	secrets := e.spec.Secrets()
	for i, spec := range specs {
		if spec.Agent != "" {
			continue
		}
		all := slices.Clone(workspace)
		var names []string
		for _, command := range e.spec.Commands {
			if len(command.Argv) == 0 && !slices.ContainsFunc(e.plan.Tasks, gradesCalls) {
				return fmt.Errorf("tool %q has no command, and no task is graded by its calls\n"+
					`hint: give it one, as in command: [sh, build.sh], or give the tasks "grader": "call"`, command.Name)
			}
			tool, err := command.Tool(spec.Digest, secrets)
			if err != nil {
				return err
			}
			all = append(all, tool)
		}
		for _, tool := range all {
			if slices.Contains(names, tool.Name) {
				return fmt.Errorf("two tools are named %q\nhint: rename the command; list, read, search and calc are the workspace's", tool.Name)
			}
			names = append(names, tool.Name)
		}
		for _, name := range spec.ToolNames {
			if !slices.Contains(names, name) {
				return fmt.Errorf("arm %s names the unknown tool %q\nhint: this run has %s: %s",
					spec.Name, name, plain.Count(len(names), "tool"), plain.List(names))
			}
		}
		e.plan.Arms[i].Tools = slices.DeleteFunc(all, func(t runner.Tool) bool {
			return spec.ToolNames != nil && !slices.Contains(spec.ToolNames, t.Name)
		})
	}
	e.Settings.ToolsDigest = toolsDigest(e.spec.Commands)
	return e.checkScripts()
}

// toolsDigest changes when a script that a command names is edited, and is "" if they name none.
func toolsDigest(commands []tools.Command) (digest string) {
	for _, command := range commands {
		words := slices.Clone(command.Argv)
		for i, word := range words {
			if !filepath.IsAbs(word) {
				words[i] = filepath.Join(command.Dir, word)
			}
		}
		digest += proc.Digest(words, len(words) > 0 && filepath.Base(command.Argv[0]) != command.Argv[0])
	}
	return digest
}

// checkScripts refuses a command whose script is missing. Among several it only
// warns, since another command may write that script.
func (e *Experiment) checkScripts() error {
	for _, command := range e.spec.Commands {
		switch script := command.MissingScript(); {
		case script == "":
		case len(e.spec.Commands) == 1:
			return fmt.Errorf("tool %q: there is no script %s\nhint: a command runs in the folder of its config", command.Name, script)
		default:
			e.spec.Notify(fmt.Sprintf("warning: tool %q has no script %s, and will fail unless another tool writes it", command.Name, script))
		}
	}
	return nil
}

// builtInWorkspace is the files of an embedded set of tasks, or nil.
func (e *Experiment) builtInWorkspace() fs.FS {
	info, _ := os.Stat(e.spec.Tasks) // a file wins over the embedded set of its name
	if files, ok := tasks.Workspace(e.spec.Tasks); ok && (info == nil || info.IsDir()) {
		return files
	}
	return nil
}

// hiddenFiles are those of the run that hold answers.
func (e *Experiment) hiddenFiles() []string {
	hidden := append(slices.Clone(e.spec.Hidden), e.spec.Tasks)
	if e.spec.Rubric != "" {
		hidden = append(hidden, e.spec.Rubric)
	}
	if e.spec.Tasks == "-" {
		hidden = append(hidden, os.Stdin.Name()) // it may be a file in the workspace
	}
	if e.Out != "" {
		hidden = append(hidden, e.Out, pilotPath(e.Out))
	}
	return hidden
}

func (e *Experiment) openWorkspace() ([]runner.Tool, error) {
	if e.spec.Workspace == "" {
		if files := e.builtInWorkspace(); files != nil {
			return tools.Workspace(files), nil
		}
		return nil, nil
	}
	folder, err := tools.Open(e.spec.Workspace, tools.Hidden{Paths: e.hiddenFiles(), Opening: ledger.Opening, Extension: ledger.TornSuffix})
	if err != nil {
		return nil, err
	}
	e.folder, e.closers = folder, append(e.closers, folder)
	survey, err := folder.Survey(time.Time{})
	if err != nil {
		return nil, fmt.Errorf("workspace: %w", err)
	}
	if e.Settings.Workspace = survey.Digest; len(survey.Private) > 0 {
		e.spec.Notify("hidden from the model, as credentials or worthit's own output: " + someNames(survey.Private))
	}
	return folder.Tools(), nil
}

// workspaceLeft is the digest of the workspace now, if the run has commands or a
// grader, which may have written in it. Without one, a resume needs the files as they began.
func (e *Experiment) workspaceLeft() string {
	if e.folder == nil || len(e.spec.Commands) == 0 && e.spec.GraderCmd == "" {
		return ""
	}
	survey, _ := e.folder.Survey(time.Time{}) // it has no digest after an error
	return survey.Digest
}

// resumeWorkspace accepts a workspace that is as the run's own commands left it.
// For any other that differs from the ledger's, it names the files that are likely to.
func (e *Experiment) resumeWorkspace() (newer []string) {
	old, now := e.stored(), &e.Settings
	if stop := e.past.Run.Parts[0].Stop; stop != nil && stop.Workspace != "" && stop.Workspace == now.Workspace {
		now.Workspace = old.Workspace
	}
	if e.folder == nil || old.Workspace == "" || old.Workspace == now.Workspace {
		return nil
	}
	survey, _ := e.folder.Survey(e.began())
	if len(survey.Newer) == 0 {
		return nil
	}
	return []string{"written in the workspace since the run began: " + someNames(survey.Newer)}
}

// someNames lists the first few files, and counts the rest.
func someNames(names []string) string {
	const most = 10
	var shown []string
	for _, name := range names[:min(most, len(names))] {
		shown = append(shown, plain.Tail(name, 60))
	}
	if len(names) > most {
		shown = append(shown, plain.Int(len(names)-most)+" more")
	}
	return plain.List(shown)
}

// maxToolFailures is how many attempts of an arm in a row may end for want of a tool.
const maxToolFailures = 5

// atLimit is how the system says that no file or process is left. A child that is
// handed a descriptor beyond the limit gets "bad file descriptor".
var atLimit = regexp.MustCompile("too many open files|bad file descriptor|temporarily unavailable")

// checkTools stops a run that would only pay for first turns, since its tools cannot run.
func (s *session) checkTools(a *runner.Attempt) error {
	switch {
	case a.Outcome == runner.Error && strings.Contains(a.Reason, runner.ErrToolUnavailable.Error()):
		if s.toolFailures == nil {
			s.toolFailures = map[string]int{}
		}
		s.toolFailures[a.Arm]++
	case len(a.Rounds) > 0:
		delete(s.toolFailures, a.Arm)
	}
	if s.toolFailures[a.Arm] < maxToolFailures {
		return nil
	}
	cure := "put right what the tool needs"
	if atLimit.MatchString(a.Reason) {
		cure = "lower --concurrency, or raise the limit with ulimit"
	}
	return fmt.Errorf("%d attempts in a row of arm %s ended with %s\nhint: %s, then resume", maxToolFailures, a.Arm, a.Reason, cure)
}

// toolList is equal for arms whose tools look and behave alike.
func toolList(arm runner.Arm) string {
	list := ""
	for _, t := range arm.Tools {
		list += fmt.Sprintf("%q %q %s %q\n", t.Name, t.Description, t.Parameters, t.Revision)
	}
	return list
}

// toolTokens estimates what tools add to every request.
func toolTokens(offered []tasks.Tool) int {
	n := 0
	for _, t := range offered {
		n += tokens.Count(toolText(t))
	}
	return n
}

func toolText(t tasks.Tool) string {
	return fmt.Sprintf(`{"name":%q,"description":%q,"parameters":%s}`, t.Name, t.Description, t.Parameters)
}
