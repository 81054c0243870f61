package experiment

import (
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"worthit/internal/agent"
	"worthit/internal/ledger"
	"worthit/internal/proc"
	"worthit/internal/secret"
	"worthit/runner"
	"worthit/tasks"
)

// alone reports whether the arm is an agent with no model, and so with no proxy.
func (a *ArmSpec) alone() bool {
	return a.Agent != "" && a.Model == "" && a.Provider == "" && a.BaseURL == ""
}

func hasAgent(a runner.Arm) bool { return a.Agent != "" }

// setAgents checks each arm's agent, and gives the plan the folders and the check.
func (e *Experiment) setAgents() error {
	if !slices.ContainsFunc(e.plan.Arms, hasAgent) {
		switch {
		case e.spec.Check != "":
			return errors.New("--check grades the folder that an agent leaves, and there is no agent\nhint: add --agent COMMAND, or grade replies with --grader-cmd")
		case slices.ContainsFunc(e.plan.Arms, func(a runner.Arm) bool { return a.Env != nil }):
			return errors.New("--env sets an agent's variables, and there is no agent\nhint: add --agent COMMAND")
		}
		return nil
	}
	var err error
	if e.plan.Here, err = filepath.Abs(e.spec.Here); err != nil {
		return err
	}
	if i := slices.IndexFunc(e.plan.Tasks, gradesCalls); i >= 0 {
		return fmt.Errorf("task %q is graded by a model's tool calls, and an agent's reply is what it prints\nhint: grade it with --check", e.plan.Tasks[i].ID)
	}
	e.agentPaths, e.Settings.AgentFiles = map[string][]string{}, map[string]ledger.AgentFiles{}
	tests, err := e.setCheck()
	if err != nil {
		return err
	}
	first, err := e.setFolders(tests)
	for i := 0; err == nil && i < len(e.plan.Arms); i++ {
		if arm := e.plan.Arms[i]; hasAgent(arm) {
			if e.Settings.Arms[i].AgentDigest, err = e.checkAgent(arm, first); err != nil && len(e.spec.Arms) > 0 {
				err = fmt.Errorf("arm %s: %w", arm.Name, err)
			}
		}
	}
	return err
}

// checkAgent refuses an agent that could not work as the arm has it, and returns a digest of its scripts.
// folder is what it starts with at the first task.
func (e *Experiment) checkAgent(arm runner.Arm, folder *agent.Source) (digest string, err error) {
	program, err := agent.Parse(arm.Agent, arm.Env, e.plan.Here)
	if err != nil {
		return "", err
	}
	names := tasks.Prompt{{Content: arm.Agent}}.Variables()
	switch i := slices.IndexFunc(names, func(name string) bool { _, ok := e.plan.Tasks[0].Column(name); return ok }); {
	case i >= 0:
		return "", fmt.Errorf("--agent does not fill in {{%s}}\nhint: put it in a --prompt file; the agent reads that on standard input, or gets it as {prompt}", names[i])
	case secret.LacksKey(arm.Agent + " " + strings.Join(arm.Env, " ")):
		return "", keyLeftOut("--agent or --env")
	case arm.Schema != nil:
		return "", errors.New("an agent writes its own requests, so --schema cannot be sent\nhint: drop --schema; --reply-field grades a field of what it prints")
	case arm.Model != "":
		err = checkProxied(arm)
	}
	if err != nil {
		return "", err
	}
	words := e.withHere(program.Argv)
	if err := e.checkPaths("--agent", words, folder); err != nil {
		return "", err
	}
	byPath := filepath.IsAbs(words[0])
	words = slices.DeleteFunc(words, func(word string) bool { return !filepath.IsAbs(word) })
	if e.agentPaths[arm.Agent] = words; e.past != nil {
		e.warnOfEdits(arm, "this run began", e.stored().Started)
	}
	return proc.Digest(words, byPath), nil
}

// warnOfEdits names the scripts beside an agent's own that were written since a run started. It may import
// them, or they may have nothing to do with it, so they cannot be a reason to refuse a resume or to reuse nothing.
func (e *Experiment) warnOfEdits(arm runner.Arm, since string, started time.Time) {
	const mostFiles = 5000
	var edited []string
	for _, script := range slices.DeleteFunc(slices.Clone(e.agentPaths[arm.Agent]), func(word string) bool { return !proc.NamesScript(word) }) {
		seen := 0
		_ = fs.WalkDir(os.DirFS(filepath.Dir(script)), ".", func(name string, entry fs.DirEntry, err error) error { // it returns no error
			if seen++; err != nil || seen > mostFiles {
				return fs.SkipAll
			}
			if info, err := entry.Info(); err == nil && filepath.Ext(name) == filepath.Ext(script) && name != filepath.Base(script) &&
				info.ModTime().After(started.Add(time.Second)) { // it is stored in whole seconds
				edited = append(edited, name)
			}
			return nil
		})
	}
	if len(edited) > 0 {
		e.spec.Notify(fmt.Sprintf("warning: written since %s: %s; if arm %s uses any of that, "+
			"the run would mix two agents, so start a new ledger that reuses nothing", since, someNames(edited), arm.Name))
	}
}

func (e *Experiment) withHere(words []string) (filled []string) {
	for _, word := range words {
		filled = append(filled, strings.ReplaceAll(word, "{here}", e.plan.Here))
	}
	return filled
}

// checkAlone refuses the settings that only the proxy could apply.
func (e *Experiment) checkAlone(arm runner.Arm) error {
	given := strings.Join(arm.Env, " ") + arm.Agent
	for _, setting := range []struct {
		name  string
		given bool
	}{
		{"an effort", arm.Effort != ""}, {"a notice", arm.Notice.Mode != ""}, {"--ceiling", e.spec.Plan.Ceiling != 0},
		{"--max-turns", e.spec.Plan.MaxTurns > 0 && len(e.spec.Arms) == 0},
		{"--temperature", arm.Temperature != nil}, {"--extra", arm.Extra != nil}, {"--header", arm.Header != nil},
		{"{model}", strings.Contains(given, "{model}")}, {"{base_url}", strings.Contains(given, "{base_url}")},
	} {
		if setting.given {
			return fmt.Errorf("%s needs the proxy, and an agent is behind that only with a model\nhint: add --model NAME, or drop it", setting.name)
		}
	}
	return nil
}

// checkProxied refuses what would take an agent past the proxy, or hand it the real key.
func checkProxied(arm runner.Arm) error {
	given := arm.Agent
	for _, entry := range arm.Env {
		name, value, set := strings.Cut(entry, "=")
		if slices.Contains(agent.ProxyVariables, strings.ToUpper(name)) {
			return fmt.Errorf("--env sets %s, which leads the agent to the proxy\nhint: name the real endpoint with --base-url, and its key with --api-key-env", name)
		}
		if !set {
			value = os.Getenv(name)
		}
		given += "\n" + value
	}
	if (secret.Set{}).With(arm.APIKey).HasKey(given) {
		return errors.New("--agent or --env would give the agent the real key\nhint: have it use the token in OPENAI_API_KEY or ANTHROPIC_API_KEY")
	}
	return nil
}

// checkPaths refuses a command whose program or script will not be found from a copy of folder.
func (e *Experiment) checkPaths(flag string, words []string, folder *agent.Source) error {
	for i, word := range words {
		_, missing := os.Stat(word)
		beside, _ := os.Stat(filepath.Join(e.plan.Here, word))
		switch byPath := filepath.Base(word) != word; {
		case i == 0 && (!byPath || filepath.IsAbs(word)):
			path, err := proc.Find(word, "")
			if err != nil && beside != nil && !byPath {
				return fmt.Errorf("%s: program %q is not in PATH\nhint: write {here}/%[2]s", flag, word)
			} else if err == nil && byPath {
				err = proc.CheckStart(path)
			}
			if err != nil {
				return fmt.Errorf("%s: %w", flag, err)
			}
		case i > 0 && (!proc.NamesScript(word) || strings.ContainsAny(word, " =") && missing != nil):
		case strings.HasPrefix(word, e.plan.Here) && missing != nil:
			return fmt.Errorf("%s: there is no file %s", flag, word)
		case !filepath.IsAbs(word) && beside != nil && !folder.Has(word):
			return fmt.Errorf("%s runs in a fresh folder, which has no %s\nhint: write {here}/%s", flag, word, filepath.ToSlash(filepath.Clean(word)))
		}
	}
	return nil
}
