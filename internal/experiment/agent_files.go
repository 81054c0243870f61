package experiment

import (
	"bytes"
	"crypto/sha256"
	"errors"
	"fmt"
	"io/fs"
	"maps"
	"os"
	"path"
	"path/filepath"
	"slices"
	"strings"

	"worthit/internal/agent"
	"worthit/internal/gradercmd"
	"worthit/internal/ledger"
	"worthit/internal/proc"
	"worthit/internal/tools"
	"worthit/runner"
	"worthit/tasks"
)

// takeDirs gives each task the folder that its column names. Without an agent, such a column may mean anything.
func takeDirs(all []tasks.Task) {
	for i := range all {
		if name, _ := all[i].Column("dir"); strings.TrimSpace(name) != "" {
			all[i].Dir = path.Clean(strings.ReplaceAll(strings.TrimSpace(name), `\`, "/"))
		}
	}
}

// setCheck gives the plan the check, if there is one, and returns the files that it names.
func (e *Experiment) setCheck() (named []string, err error) {
	spec := &e.spec
	switch i := slices.IndexFunc(e.plan.Arms, func(a runner.Arm) bool { return !hasAgent(a) }); {
	case spec.Check == "":
		return nil, nil
	case i >= 0:
		return nil, fmt.Errorf("arm %s has no agent, and so no folder for --check\nhint: give every arm an agent, or grade the replies", e.plan.Arms[i].Name)
	case spec.GraderCmd != "" || spec.Judge.Model != "" || e.plan.ReplyField != "" || e.plan.StrictPrefix:
		return nil, errors.New("--check decides alone, and the reply is not graded\nhint: drop --grader-cmd, --judge, --reply-field and --strict-prefix, or --check")
	}
	if e.check, err = gradercmd.NewCheck(spec.Check, e.plan.Here, e.plan.Timeout, spec.Secrets()); err != nil {
		return nil, err
	}
	digest, scripts := sha256.New(), map[string]string{}
	for _, task := range e.plan.Tasks {
		if err := e.check.Fits(task); err != nil {
			return nil, err
		}
		own := fmt.Sprintf("%+q\n", strings.ReplaceAll(strings.Join(e.check.Words(task), "\x00"), e.plan.Here, "{here}"))
		fmt.Fprint(digest, own)
		for _, top := range slices.DeleteFunc(e.check.Files(task), func(file string) bool { return file == e.plan.Here }) {
			if _, known := scripts[top]; !known {
				scripts[top] = scriptsUnder(top)
			}
			own += scripts[top]
		}
		e.Settings.AgentFiles[task.ID] = ledger.AgentFiles{Check: fmt.Sprintf("%.8x", sha256.Sum256([]byte(own)))}
	}
	named = slices.Sorted(maps.Keys(scripts))
	for _, top := range named {
		fmt.Fprint(digest, scripts[top])
	}
	e.plan.Check, e.Settings.Check, e.Settings.CheckDigest = e.check.Grade, spec.Check, fmt.Sprintf("%.8x", digest.Sum(nil))
	e.plan.Labels, e.Settings.Labels = nil, nil
	return named, nil
}

// scriptsUnder joins the digests of the scripts in a folder, or gives that of one script.
func scriptsUnder(top string) string {
	var digests strings.Builder
	_ = filepath.WalkDir(top, func(file string, _ fs.DirEntry, _ error) error { // what cannot be read does not count
		digests.WriteString(proc.Digest([]string{file}, true))
		return nil
	})
	return digests.String()
}

// setFolders finds what each task's agent starts with, less the files in tests. It returns that of the first task.
func (e *Experiment) setFolders(tests []string) (first *agent.Source, err error) {
	hide, digest, builtIn := e.hiddenFromAgents(tests), sha256.New(), e.builtInWorkspace()
	byTask, byDir := map[string]*agent.Source{}, map[string]*agent.Source{"": nil}
	var hidden, newer []string
	for _, task := range e.plan.Tasks {
		dir, err := e.dirOf(task)
		source, known := byDir[dir]
		if err == nil && !known {
			if source, err = agent.OpenSource(dir, hide); err == nil {
				byDir[dir] = source
				for _, name := range source.Newer(e.began()) {
					newer = append(newer, filepath.Join(dir, name))
				}
				for _, name := range source.Hidden {
					hidden = append(hidden, filepath.Join(dir, name))
				}
			}
		}
		if err == nil && e.check != nil {
			err = e.checkPaths("--check", e.check.Words(task), source)
		}
		if err != nil {
			return nil, fmt.Errorf("task %q: %w", task.ID, err)
		}
		files := e.Settings.AgentFiles[task.ID]
		if byTask[task.ID] = source; source != nil {
			fmt.Fprintf(digest, "%+q %s\n", task.ID, source.Digest)
			files.Folder = source.Digest
		} else if builtIn != nil {
			files.Folder = e.spec.Tasks
		}
		if files != (ledger.AgentFiles{}) {
			e.Settings.AgentFiles[task.ID] = files
		}
	}
	if len(hidden) > 0 {
		e.spec.Notify("left out of the agent's folder, since they hold answers, the check's files or a key, or lead to your own repository: " + someNames(hidden))
	}
	if len(byDir) > 1 {
		e.Settings.Folders = fmt.Sprintf("%.8x", digest.Sum(nil))
	}
	if e.past != nil && e.stored().Folders != e.Settings.Folders && len(newer) > 0 {
		e.spec.Notify("written in the agent's folders since the run began: " + someNames(newer))
	}
	e.plan.FillFolder = func(task tasks.Task, folder string) error {
		switch {
		case byTask[task.ID] != nil:
			return byTask[task.ID].CopyTo(folder)
		case builtIn != nil:
			return os.CopyFS(folder, builtIn)
		}
		return nil
	}
	return byTask[e.plan.Tasks[0].ID], nil
}

// dirOf is the path of a task's own folder, or else --workspace, which may be "".
func (e *Experiment) dirOf(task tasks.Task) (string, error) {
	name := task.Dir
	if name == "" {
		return e.spec.Workspace, nil
	}
	home := filepath.Dir(e.spec.Tasks)
	root, err := os.OpenRoot(home)
	if err != nil {
		return "", err
	}
	defer func() { _ = root.Close() }()
	local := filepath.FromSlash(name)
	switch _, err := root.Stat(local); {
	case errors.Is(err, fs.ErrNotExist) && filepath.IsLocal(local):
		return "", fmt.Errorf("there is no folder %q\nhint: the column dir starts from the task file's folder", name)
	case err != nil:
		return "", fmt.Errorf("the dir %q is not inside the task file's folder\nhint: copy it there, and give its name from there", name)
	}
	return filepath.Join(home, local), nil
}

// hiddenFromAgents tells the files that no agent may start with: the run's own, the tests, and with a proxy any that holds a key.
func (e *Experiment) hiddenFromAgents(tests []string) func(fs.FileInfo, []byte) bool {
	var hidden []fs.FileInfo
	for _, file := range slices.Concat(e.hiddenFiles(), tests) {
		if info, err := os.Stat(file); err == nil {
			hidden = append(hidden, info)
		}
	}
	var keys []string
	if slices.ContainsFunc(e.plan.Arms, func(a runner.Arm) bool { return a.BehindProxy() }) {
		keys = e.plan.Secrets
	}
	return func(info fs.FileInfo, head []byte) bool {
		if head == nil {
			return strings.HasSuffix(info.Name(), ".jsonl.lock") || strings.HasSuffix(info.Name(), ledger.TornSuffix) ||
				slices.ContainsFunc(hidden, func(other fs.FileInfo) bool { return os.SameFile(info, other) })
		}
		return tools.IsOutput(head) || slices.ContainsFunc(keys, func(key string) bool { return bytes.Contains(head, []byte(key)) })
	}
}
