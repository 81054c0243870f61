//go:build unix

package proc

import (
	"context"
	"errors"
	"io"
	"os"
	"path/filepath"
	"strings"
	"syscall"
	"testing"
	"time"
)

func sh(script string, args ...string) []string {
	return append([]string{"sh", "-c", script, "sh"}, args...)
}

func TestRun(t *testing.T) {
	for _, c := range []struct {
		name, stdin    string
		argv           []string
		status, output string
	}{
		{"streams keep their order", "in\n", sh("cat; echo err >&2; echo out"), "exit status 0", "in\nerr\nout\n"},
		{"no shell", "", []string{"echo", "$HOME", "*", "; a"}, "exit status 0", "$HOME * ; a\n"},
		{"failure", "", sh("exit 3"), "exit status 3", ""},
		{"signal", "", sh("kill -TERM $$"), "ended by signal: terminated", ""},
		{"unread input", strings.Repeat("x", 1<<20), sh("echo done"), "exit status 0", "done\n"},
	} {
		out := &Buffer{Head: 100}
		status, err := Run(t.Context(), Spec{Argv: c.argv, Stdin: []byte(c.stdin), Timeout: time.Minute, Stdout: out, Stderr: out})
		if err != nil || status.String() != c.status || out.String() != c.output || status.OK() != (c.status == "exit status 0") {
			t.Errorf("%s: got %q, %q, %v", c.name, status, out, err)
		}
	}
}

// witness returns a FIFO for a grandchild to hold open. The channel started
// closes when it does, and ended when no process holds it any more.
func witness(t *testing.T) (path string, started, ended chan struct{}) {
	path = filepath.Join(t.TempDir(), "fifo")
	if err := syscall.Mkfifo(path, 0o600); err != nil {
		t.Fatal(err)
	}
	started, ended = make(chan struct{}), make(chan struct{})
	go func() {
		if f, err := os.Open(path); err == nil {
			close(started)
			_, _ = io.Copy(io.Discard, f)
			_ = f.Close()
			close(ended)
		}
	}()
	return path, started, ended
}

func await(t *testing.T, ended chan struct{}) {
	t.Helper()
	select {
	case <-ended:
	case <-time.After(30 * time.Second):
		t.Fatal("the grandchild is still running")
	}
}

func TestTimeoutEndsTheGroup(t *testing.T) {
	t.Parallel()
	fifo, _, ended := witness(t)
	status, err := Run(t.Context(), Spec{Argv: sh(`trap '' TERM; sleep 60 3>"$1" & wait`, fifo), Timeout: time.Second, Stdout: &Buffer{}})
	if err != nil || status.OK() || status.String() != "timed out after 1s" {
		t.Fatalf("got %q, %v", status, err)
	}
	await(t, ended)
}

func TestCancellingEndsTheGroup(t *testing.T) {
	t.Parallel()
	fifo, started, ended := witness(t)
	ctx, cancel := context.WithCancel(t.Context())
	go func() { <-started; cancel() }()
	if _, err := Run(ctx, Spec{Argv: sh(`sleep 60 3>"$1" & wait`, fifo), Timeout: time.Hour, Stdout: &Buffer{}}); !errors.Is(err, context.Canceled) {
		t.Fatalf("got %v", err)
	}
	await(t, ended)
}

func TestGrandchildHoldsThePipes(t *testing.T) {
	t.Parallel()
	fifo, _, ended := witness(t)
	out := &Buffer{Head: 100}
	status, err := Run(t.Context(), Spec{Argv: sh(`exec 3>"$1"; sleep 60 & echo done`, fifo), Timeout: 20 * time.Second, Stdout: out})
	if err != nil || !status.OK() || out.String() != "done\n" {
		t.Fatalf("got %q, %q, %v", status, out, err)
	}
	await(t, ended)
}

func TestFind(t *testing.T) {
	dir := t.TempDir()
	for name, mode := range map[string]os.FileMode{"run.sh": 0o700, "plain.sh": 0o600} {
		if err := os.WriteFile(filepath.Join(dir, name), nil, mode); err != nil {
			t.Fatal(err)
		}
	}
	if got, err := Find("./run.sh", dir); err != nil || got != filepath.Join(dir, "run.sh") {
		t.Errorf("got %q, %v", got, err)
	}
	for program, want := range map[string]string{"run.sh": "not in PATH", "./plain.sh": "permission denied", "./gone": "no such file"} {
		if _, err := Find(program, dir); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("Find(%q): got %v, want %s", program, err, want)
		}
	}
}
