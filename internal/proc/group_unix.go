//go:build unix

package proc

import (
	"os/exec"
	"syscall"
)

// runGroup runs cmd in a process group. It kills the group when cmd ends, or
// when cmd is cancelled, and in that case then calls cancel. With gently, a
// cancelled group is only asked to end, until cmd has.
func runGroup(cmd *exec.Cmd, gently bool, cancel func() error) error {
	// A session of its own also has no terminal, so a password prompt fails
	// at once where a background group would be stopped until the timeout.
	cmd.SysProcAttr = &syscall.SysProcAttr{Setsid: true}
	kill := func() { _ = syscall.Kill(-cmd.Process.Pid, syscall.SIGKILL) } // fails when none is left
	cmd.Cancel = func() error {
		if gently {
			_ = syscall.Kill(-cmd.Process.Pid, syscall.SIGTERM)
		} else {
			kill()
		}
		return cancel()
	}
	if err := cmd.Start(); err != nil {
		return err
	}
	defer kill()
	return cmd.Wait()
}
