// Package proc runs the user's own programs: a fixed argv with no shell, under
// a time limit, leaving no process behind.
package proc

import (
	"bytes"
	"context"
	"crypto/rand"
	"errors"
	"fmt"
	"io"
	"os/exec"
	"path/filepath"
	"slices"
	"strconv"
	"syscall"
	"time"
)

// pipeGrace is how long the children of an ended program may keep writing to
// its output, as the tee of a pipeline does.
const pipeGrace = time.Second

// Spec describes one run of a program.
type Spec struct {
	Argv    []string      // the program and its arguments; never empty
	Dir     string        // "" is the current directory
	Env     []string      // nil inherits ours
	Stdin   []byte        // the program need not read it
	Timeout time.Duration // above 0

	// Given the same writer for both, it gets the two streams in the order
	// that they were written. Nil discards.
	Stdout, Stderr io.Writer

	// Thorough is for a program that starts others apart from its group, as agents
	// and test runners do. It is asked to end a second before it is killed, so that it
	// can end those itself, and on Linux any that are left are found and killed. Env must be set.
	Thorough bool

	Ended *time.Time // if set, receives when the program itself ended
}

// Status says how a program ended.
type Status struct {
	Code     int           // -1 after a signal or a timeout
	Signal   string        // the signal that ended it, unless that was our timeout
	TimedOut time.Duration // the limit that it ran into, or 0
}

// OK reports whether the program ended by itself with status 0.
func (s Status) OK() bool { return s == Status{} }

// String returns a phrase such as "exit status 2".
func (s Status) String() string {
	switch {
	case s.TimedOut > 0:
		return "timed out after " + s.TimedOut.String()
	case s.Signal != "":
		return "ended by signal: " + s.Signal
	}
	return "exit status " + strconv.Itoa(s.Code)
}

// Find returns the absolute path of a program. A bare name is looked up in
// PATH, and any other relative path starts at dir.
func Find(program, dir string) (string, error) {
	bare := filepath.Base(program) == program
	name := program
	if !bare && !filepath.IsAbs(program) {
		var err error
		if name, err = filepath.Abs(filepath.Join(dir, program)); err != nil {
			return "", err
		}
	}
	path, err := exec.LookPath(name)
	switch {
	case err == nil:
		return filepath.Abs(path)
	case bare:
		return "", fmt.Errorf("program %q is not in PATH\nhint: give a script its path (./NAME) or its interpreter (sh NAME)", program)
	}
	for errors.Unwrap(err) != nil {
		err = errors.Unwrap(err)
	}
	return "", fmt.Errorf("cannot run %q: %w\nhint: it must be an executable file; or name its interpreter first (sh NAME)", program, err)
}

// Run runs a program to its end, then ends whatever it left running. A program
// that fails or times out is a Status; the error is for one that could not
// start, or is that of ctx.
func Run(ctx context.Context, s Spec) (Status, error) {
	limited, cancel := context.WithTimeout(ctx, s.Timeout)
	defer cancel()
	cmd := exec.CommandContext(limited, s.Argv[0], s.Argv[1:]...)
	cmd.Dir, cmd.Env = s.Dir, s.Env
	cmd.Stdin, cmd.Stdout, cmd.Stderr = bytes.NewReader(s.Stdin), s.Stdout, s.Stderr
	cmd.WaitDelay = pipeGrace

	if s.Thorough {
		mark := "WORTHIT_PROCESS=" + rand.Text()
		cmd.Env = append(slices.Clip(cmd.Env), mark)
		defer killLeftovers(mark)
	}

	killed := false // runGroup returns only after its callback has
	err := runGroup(cmd, s.Thorough, func() error {
		if killed = true; s.Thorough {
			return nil // it is killed once WaitDelay has passed
		}
		return cmd.Process.Kill() // it may have left its group
	})
	if s.Ended != nil {
		if *s.Ended = time.Now(); errors.Is(err, exec.ErrWaitDelay) {
			*s.Ended = s.Ended.Add(-pipeGrace)
		}
	}
	switch {
	case ctx.Err() != nil:
		return Status{}, ctx.Err()
	case killed, cmd.ProcessState == nil && limited.Err() != nil:
		return Status{Code: -1, TimedOut: s.Timeout}, nil
	case cmd.ProcessState == nil:
		return Status{}, err
	}
	if wait, ok := cmd.ProcessState.Sys().(syscall.WaitStatus); ok && wait.Signaled() {
		return Status{Code: -1, Signal: wait.Signal().String()}, nil
	}
	return Status{Code: cmd.ProcessState.ExitCode()}, nil
}
