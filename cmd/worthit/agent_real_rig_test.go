//go:build linux && !race

package main

import (
	"fmt"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"syscall"
	"testing"
	"time"

	"worthit/internal/testkit/fakeapi"
)

const upstreamKey = "sk-upstream-0123456789abcdef"

var doneReply = fakeapi.Reply{Text: "Done.", Input: 1000, Cached: 600, Output: 2000}

func callReply(call fakeapi.Call) fakeapi.Reply {
	return fakeapi.Reply{Calls: []fakeapi.Call{call}, Input: 1000, Cached: 600, Output: 2000}
}

// effortIn is the effort that a server would go by: the last that the turns set, or else the request's.
func effortIn(q *fakeapi.Request) (effort string) {
	if q.Get("thinking.type").Str == "disabled" {
		return "none"
	}
	for _, path := range []string{"[reasoning_effort,reasoning.effort,output_config.effort]", "input.#.reasoning.effort", "messages.#.output_config.effort"} {
		for _, value := range q.Get(path).Array() {
			effort = value.Str
		}
	}
	return effort
}

// fixes takes four turns, and edits the file only at the effort high.
func (a codingAgent) fixes(q *fakeapi.Request) fakeapi.Reply {
	effort := effortIn(q)
	reply := doneReply
	if calls := []fakeapi.Call{a.read, a.read, a.shell("cat greeting.txt")}; q.Turn <= len(calls) {
		if effort == "high" {
			calls[1] = a.edit
		}
		reply = callReply(calls[q.Turn-1])
	}
	if effort != "none" {
		reply.Reasoning, reply.Reasoned = "Let me look.", map[string]int{"low": 100, "high": 1500}[effort]
	}
	return reply
}

// A codingRig has a project with a typo, a home, and a place for temporary files that must be empty in the end.
type codingRig struct {
	*runRig
	agent codingAgent
	tmp   string
}

func (a codingAgent) rig(t *testing.T, script fakeapi.Script) codingRig {
	tmp := t.TempDir()
	r := codingRig{&runRig{sandbox: newSandbox(t, needClient(t, a.program), "HOME="+t.TempDir(), "TMPDIR="+tmp, "KEY="+upstreamKey)}, a, tmp}
	switch a.api {
	case "chat":
		r.server = fakeapi.New(t, script)
	case "responses":
		r.server = fakeapi.NewResponses(t, script)
	default:
		r.server = fakeapi.NewClaude(t, fakeapi.ClaudeAdaptive, script)
	}
	r.write("tasks.jsonl", `{"id":"typo","question":"Fix the typo in greeting.txt."}`+"\n")
	r.write("project/greeting.txt", "helo\n")
	t.Cleanup(r.leftNothing)
	return r
}

// documented is the agent's command, which must be one that the manual gives.
func (r codingRig) documented(recipe string) string {
	r.t.Helper()
	if !strings.Contains(readRepo(r.t, "docs/guides/agent.md"), recipe) {
		r.t.Errorf("docs/guides/agent.md lacks %s", recipe)
	}
	return fmt.Sprintf("%q/%s", repoPath(r.t, "examples/recipes"), recipe)
}

func (r codingRig) begin(config string) *process {
	r.t.Helper()
	r.write("config.yaml", config)
	provider := "openai"
	if r.agent.api == "messages" {
		provider = "anthropic"
	}
	args := strings.Fields("run --config config.yaml --workspace project --repeats 1 --concurrency 1 --format json --out run.jsonl " +
		"--api-key-env KEY --provider " + provider + " --model " + r.agent.model + " --base-url " + r.server.URL)
	return r.start("worthit", append(args, "--check", "grep -qx hello greeting.txt", "--agent", r.documented(r.agent.recipe))...)
}

func (r codingRig) run(config string) *result {
	r.t.Helper()
	return r.begin(config).wait()
}

// running are the commands of the processes whose working folder is an attempt's, by their IDs.
func (r codingRig) running() map[int]string {
	commands := map[int]string{}
	links, _ := filepath.Glob("/proc/[0-9]*/cwd") // the pattern is valid
	for _, link := range links {
		if folder, _ := os.Readlink(link); strings.HasPrefix(folder, r.tmp+"/") { // a process that has ended has none
			command, _ := os.ReadFile(filepath.Join(filepath.Dir(link), "cmdline"))
			pid, _ := strconv.Atoi(filepath.Base(filepath.Dir(link)))
			commands[pid] = strings.TrimSpace(strings.ReplaceAll(string(command), "\x00", " "))
		}
	}
	return commands
}

const (
	longCommand = "sleep 300"
	fixAndWait  = "echo hello >greeting.txt; " + longCommand
)

func (r codingRig) awaitLongCommand() {
	r.t.Helper()
	r.until("the long command", func() bool {
		time.Sleep(50 * time.Millisecond) // reading /proc all the time would slow the agent down
		return slices.Contains(slices.Collect(maps.Values(r.running())), longCommand)
	})
}

func (r codingRig) leftNothing() {
	for pid, command := range r.running() {
		r.t.Errorf("%q was still running; killing it: %v", command, syscall.Kill(pid, syscall.SIGKILL))
	}
	if files, err := os.ReadDir(r.tmp); err != nil || len(files) > 0 {
		r.t.Errorf("these temporary files are left: %v, %v", files, err)
	}
	if original := r.read("project/greeting.txt"); original != "helo\n" {
		r.t.Errorf("the original file is now %q", original)
	}
}

func (a codingAgent) checkAll(t *testing.T) {
	t.Run("arms", a.checkArms)
	t.Run("cut-off", a.checkCutOff)
	t.Run("interrupt", a.checkInterrupt)
}

// checkArms runs two arms of four turns, of which the second has a higher effort and a nudge after its second round.
func (a codingAgent) checkArms(t *testing.T) {
	r := a.rig(t, a.fixes)
	r.run("{ceiling: 9000, reserve: 5500, arms: [{name: low, effort: low}, {name: high, effort: high, notice: nudge}]}").exits(0).
		has("arms.#.outcomes", `[{"wrong":1},{"correct":1}]`)
	const nudge = `\n\n[Budget: only 5000 tokens are left. Wrap up now and give your best final answer.]`
	nudged := map[int]string{} // by turn, the entry that has it, and its place
	for _, q := range r.server.Requests() {
		effort := effortIn(q)
		if effort != "low" && effort != "high" || q.MaxTokens != 11000-2000*q.Turn || q.Header.Get("Authorization") != "Bearer "+upstreamKey {
			t.Errorf("turn %d has the effort %q, the cap %d and the headers %v", q.Turn, effort, q.MaxTokens, q.Header)
		}
		if got, want := strings.Count(q.Body, nudge), effort == "high" && q.Turn >= 3; got > 1 || got == 1 != want {
			t.Errorf("turn %d at effort %s has %d nudges", q.Turn, effort, got)
		}
		for i, entry := range q.Get("[messages,input].0").Array() {
			if before, _, found := strings.Cut(entry.Raw, nudge); found {
				nudged[q.Turn] = fmt.Sprint(i, before)
			}
		}
	}
	if nudged[3] == "" || nudged[3] != nudged[4] {
		t.Errorf("the nudge has moved, or what is before it has changed: %v", nudged)
	}
	r.called(8)
	for _, arm := range []string{"low", "high"} {
		r.stores(arm, "requests.#.[turn,side,usage.input,usage.cached,usage.output]", "[[1,1000,600,2000],[2,1000,600,2000],[3,1000,600,2000],[4,1000,600,2000]]")
		r.stores(arm, "[reply,checked]", `["Done.",true]`)
	}
	r.stores("high", "rounds.#.calls.0.name", fmt.Sprintf("[%q,%q,%q]", a.read.Name, a.edit.Name, a.shell("").Name))
	if result := r.stored("rounds.2.calls.0.result")["high"]; !strings.Contains(result, "hello") {
		t.Errorf("after the edit, the agent's shell printed %q", result)
	}
}

// checkCutOff reaches the ceiling with the file put right, and a command still running in the background.
func (a codingAgent) checkCutOff(t *testing.T) {
	running := make(chan struct{})
	r := a.rig(t, func(q *fakeapi.Request) fakeapi.Reply {
		if q.Turn == 1 {
			return callReply(a.background)
		}
		q.Await(running)
		return fakeapi.Reply{Text: "I have", Finish: map[bool]string{false: "length", true: "max_tokens"}[q.OnMessages()], Input: 1000, Output: q.MaxTokens}
	})
	p := r.begin("{ceiling: 3500, arms: [{name: high, effort: high}]}")
	r.awaitLongCommand()
	close(running)
	p.wait().exits(0).has("arms.0.outcomes", `{"cut_off":1}`)
	r.stores("high", "[at_limit,checked,spent,requests.#.max_tokens]", "[true,3500,[3500,1500]]")
	r.called(2)
}

// checkInterrupt presses Ctrl-C while the agent waits for a long command.
func (a codingAgent) checkInterrupt(t *testing.T) {
	r := a.rig(t, func(*fakeapi.Request) fakeapi.Reply {
		return callReply(a.shell("trap '' TERM; " + longCommand + "; true"))
	})
	p := r.begin("arms: [{name: high, effort: high}]")
	r.awaitLongCommand()
	for _, answer := range []string{"again", ""} { // the first lets running attempts finish
		if err := p.cmd.Process.Signal(os.Interrupt); err != nil {
			t.Fatal(err)
		}
		r.until("an answer to Ctrl-C", func() bool { return strings.Contains(p.stderr.String(), answer) })
	}
	p.wait().exits(130)
}
