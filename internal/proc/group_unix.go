//go:build unix

package proc

import (
	"os"
	"os/exec"
	"syscall"
)

// A group is a program with all its descendants: here, a process group.
type group struct{ cmd *exec.Cmd }

func newGroup(cmd *exec.Cmd) (*group, error) {
	// A session of its own also has no terminal, so a password prompt fails
	// at once where a background group would be stopped until the timeout.
	cmd.SysProcAttr = &syscall.SysProcAttr{Setsid: true}
	return &group{cmd}, nil
}

func (g *group) start() error { return g.cmd.Start() }

func (g *group) kill() {
	if p := g.cmd.Process; p != nil {
		_ = syscall.Kill(-p.Pid, syscall.SIGKILL) // fails when none is left
	}
}

func (g *group) close() { g.kill() }

func signalOf(state *os.ProcessState) string {
	if status, ok := state.Sys().(syscall.WaitStatus); ok && status.Signaled() {
		return status.Signal().String()
	}
	return ""
}
