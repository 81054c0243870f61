//go:build unix

package main

import (
	"os"
	"os/exec"
	"runtime"
	"strconv"
	"strings"
	"syscall"
	"testing"
)

// An agent that ignores SIGTERM, makes a folder read-only, and starts one process in its group and one outside it.
const untidyAgent = `trap '' TERM
mkdir -p locked/in && chmod 500 locked
sleep 300 >/dev/null 2>&1 &
echo $! >> "$1"
if [ "$(uname)" = Linux ]; then setsid sleep 300 >/dev/null 2>&1 & fi
echo $! $$ >> "$1"
[ "$2" = stay ] && wait
echo 101
`

func TestAgentLeavesNothingBehind(t *testing.T) {
	t.Parallel()
	for name, flags := range map[string]string{"at its end": "", "at the timeout": "--timeout 2s", "after Ctrl-C": ""} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			r := newOwnAgentRig(t, 1, nil, nil)
			r.write("agent.sh", untidyAgent)
			r.write("pids", "")
			command := "sh {here}/agent.sh {here}/pids"
			if name != "at its end" {
				command += " stay"
			}
			p := r.start("worthit", append([]string{"run", "--repeats", "1", "--agent", command}, strings.Fields(flags)...)...)
			r.until("the agent has started its processes", func() bool { return len(strings.Fields(r.read("pids"))) == 3 })
			if name == "after Ctrl-C" {
				_ = p.cmd.Process.Signal(os.Interrupt)
				r.until("it has seen the interrupt", func() bool { return strings.Contains(p.stderr.String(), "interrupt again") })
				_ = p.cmd.Process.Signal(os.Interrupt)
			}
			p.wait()
			for _, pid := range strings.Fields(r.read("pids")) {
				r.until("process "+pid+" has ended", func() bool { return !isAlive(pid) })
			}
		})
	}
}

// isAlive is false for a process that has ended, even if its parent has yet to collect it.
func isAlive(pid string) bool {
	if runtime.GOOS == "linux" {
		stat, err := os.ReadFile("/proc/" + pid + "/stat")
		return err == nil && !strings.Contains(string(stat), ") Z")
	}
	n, _ := strconv.Atoi(pid)
	return syscall.Kill(n, 0) == nil
}

func TestAgentsCopyOfARepository(t *testing.T) {
	t.Parallel()
	if _, err := exec.LookPath("git"); err != nil {
		t.Skip("git is not on PATH")
	}
	r := newOwnAgentRig(t, 0, nil, nil)
	r.env = append(r.env, "GIT_AUTHOR_NAME=a", "GIT_AUTHOR_EMAIL=a@example.com", "GIT_COMMITTER_NAME=a", "GIT_COMMITTER_EMAIL=a@example.com")
	r.start("sh", "-ec", `
		for name in plain once; do git init -q $name; echo x >$name/old_test.sh; echo true >$name/test.sh; git -C $name add old_test.sh; done
		git -C plain commit -qm first; git -C plain worktree add -q ../worktree; echo true >worktree/test.sh
		cd once; git add test.sh; git commit -qm first; git rm -q --cached test.sh; git commit -qm second`).wait().exits(0)
	r.write("tasks.csv", "id,question,dir\nplain,q,plain\nonce,q,once\nworktree,q,worktree\n")
	// The commit stands for one that the user makes during the run.
	r.write("agent.sh", `git -C "$1" commit -q --allow-empty -m later; if [ -e .git ]; then git log --format=%s; else ls; fi`)
	r.worthit("run", "--out", "run.jsonl", "--tasks", "tasks.csv", "--repeats", "2", "--concurrency", "1",
		"--agent", "sh {here}/agent.sh {here}/plain", "--check", "sh {here}/{{dir}}/test.sh").exits(0).says("once/.git", "worktree/.git")
	for _, a := range r.lines("attempt") {
		is(t, a.Raw, "reply", map[string]string{"plain": "first", "once": "old_test.sh", "worktree": "old_test.sh"}[a.Get("task").Str])
	}
}

func TestBrokenCheckIsCaughtEarly(t *testing.T) {
	t.Parallel()
	r := newOwnAgentRig(t, 20, nil, func(*visit) exit { return exit{} })
	r.write("check.sh", "#!/bin/sh\r\nexit 0\r\n")
	if err := os.Chmod(r.path("check.sh"), 0o700); err != nil {
		t.Fatal(err)
	}
	r.alone("--check {here}/check.sh").exits(2).says("Unix line ends")
	r.alone("--concurrency 1 --check", "sh -c 'mktemp; no-such-program'").exits(3).says("the first 3 checks could not run a program", "no-such-program")
	r.alone("--out other.jsonl --check false").exits(0).says("the first 10 checks have all failed")
}
