package proc

import (
	"os"
	"os/exec"
	"syscall"

	"golang.org/x/sys/windows"
)

// A group is a program with all its descendants: here, a job object.
type group struct {
	cmd *exec.Cmd
	job windows.Handle
}

func newGroup(cmd *exec.Cmd) (*group, error) {
	job, err := windows.CreateJobObject(nil, nil)
	if err != nil {
		return nil, os.NewSyscallError("CreateJobObject", err)
	}
	// Keeps Ctrl-C away from the program, so that pending work can finish.
	cmd.SysProcAttr = &syscall.SysProcAttr{CreationFlags: syscall.CREATE_NEW_PROCESS_GROUP}
	return &group{cmd, job}, nil
}

func (g *group) start() error {
	if err := g.cmd.Start(); err != nil {
		return err
	}
	// Joining fails when the program has already ended, which is no fault.
	_ = g.cmd.Process.WithHandle(func(process uintptr) {
		_ = windows.AssignProcessToJobObject(g.job, windows.Handle(process))
	})
	return nil
}

func (g *group) kill() { _ = windows.TerminateJobObject(g.job, 1) }

func (g *group) close() {
	g.kill()
	_ = windows.CloseHandle(g.job)
}

func signalOf(*os.ProcessState) string { return "" }
