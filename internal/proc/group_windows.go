package proc

import (
	"os"
	"os/exec"
	"syscall"

	"golang.org/x/sys/windows"
)

// runGroup runs cmd in a job object. It kills the job when cmd ends, or when
// cmd is cancelled, and in that case then calls cancel.
func runGroup(cmd *exec.Cmd, _ bool, cancel func() error) error {
	job, err := windows.CreateJobObject(nil, nil)
	if err != nil {
		return os.NewSyscallError("CreateJobObject", err)
	}
	defer func() { _ = windows.CloseHandle(job) }()
	// Keeps Ctrl-C away from the program, so that pending work can finish.
	cmd.SysProcAttr = &syscall.SysProcAttr{CreationFlags: syscall.CREATE_NEW_PROCESS_GROUP}
	kill := func() { _ = windows.TerminateJobObject(job, 1) }
	cmd.Cancel = func() error {
		kill()
		return cancel()
	}
	if err := cmd.Start(); err != nil {
		return err
	}
	defer kill()
	// Joining fails when the program has already ended, which is no fault.
	_ = cmd.Process.WithHandle(func(process uintptr) {
		_ = windows.AssignProcessToJobObject(job, windows.Handle(process))
	})
	return cmd.Wait()
}
