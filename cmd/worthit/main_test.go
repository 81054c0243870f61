package main

import (
	"bytes"
	"context"
	"errors"
	goflag "flag"
	"fmt"
	"net"
	"os"
	"os/exec"
	"path/filepath"
	"strconv"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/rogpeppe/go-internal/testscript"
	"github.com/tidwall/gjson"

	"worthit/internal/testkit/fakeapi"
)

var update = goflag.Bool("update", false, "rewrite golden files instead of comparing with them")

// TestMain puts this binary on PATH as worthit, and as an agent. In any role it resolves no
// host name and knows no proxy, so that no test can reach a provider.
func TestMain(m *testing.M) {
	net.DefaultResolver = &net.Resolver{PreferGo: true, Dial: func(context.Context, string, string) (net.Conn, error) {
		return nil, errors.New("tests stay on loopback")
	}}
	for _, name := range []string{"HTTP_PROXY", "HTTPS_PROXY", "http_proxy", "https_proxy"} {
		_ = os.Unsetenv(name) // it fails only for a malformed name
	}
	testscript.Main(m, map[string]func(){"worthit": main, "stand-in": playedAgent})
}

// noExitDelay spares each process the second that the race detector waits at exit.
const noExitDelay = "GORACE=atexit_sleep_ms=0"

// TestScripts runs testdata/script/*.txt, with no keys in the environment and
// these commands besides testscript's own:
//
//	exits CODE PROGRAM ARG...  run a program, which must exit with CODE
//	json FILE PATH WANT        the value at a gjson path of a file, or of stdout
//	serve [TASKS]              start fakeapi.Stumble at $URL, and write sums to tasks.jsonl
//	requests N                 so many have reached that server
//
// $REPO is the root of the repository. Quote a path with a #, which would start a comment.
func TestScripts(t *testing.T) {
	t.Parallel()
	repo, err := filepath.Abs("../..")
	if err != nil {
		t.Fatal(err)
	}
	servers := &scriptServers{t: t}
	testscript.Run(t, testscript.Params{
		Dir: "testdata/script", UpdateScripts: *update,
		Setup: func(env *testscript.Env) error {
			env.Vars = append(env.Vars, noExitDelay, "REPO="+repo)
			return nil
		},
		Cmds: map[string]func(*testscript.TestScript, bool, []string){
			"exits": scriptExits, "json": scriptJSON, "serve": servers.serve, "requests": servers.requests,
		},
	})
}

func scriptExits(ts *testscript.TestScript, negated bool, args []string) {
	if negated || len(args) < 2 {
		ts.Fatalf("usage: exits CODE PROGRAM ARG...")
	}
	code, err := exitCode(ts.Exec(args[1], args[2:]...))
	ts.Check(err)
	if strconv.Itoa(code) != args[0] {
		ts.Fatalf("exit code %d, want %s", code, args[0])
	}
}

func scriptJSON(ts *testscript.TestScript, negated bool, args []string) {
	if len(args) != 3 {
		ts.Fatalf("usage: json FILE PATH WANT")
	}
	if got := valueAt(ts.ReadFile(args[0]), args[1]); (got == args[2]) == negated {
		ts.Fatalf("%s is %s", args[1], got)
	}
}

type scriptServers struct {
	t     *testing.T
	byURL sync.Map
}

func (s *scriptServers) serve(ts *testscript.TestScript, _ bool, args []string) {
	server := fakeapi.New(s.t, fakeapi.Stumble)
	s.byURL.Store(server.URL, server)
	ts.Setenv("URL", server.URL)
	if len(args) > 0 {
		n, err := strconv.Atoi(args[0])
		ts.Check(err)
		ts.Check(os.WriteFile(ts.MkAbs("tasks.jsonl"), []byte(fakeapi.Tasks(n)), 0o666))
	}
}

func (s *scriptServers) requests(ts *testscript.TestScript, _ bool, args []string) {
	server, ok := s.byURL.Load(ts.Getenv("URL"))
	if !ok || len(args) != 1 {
		ts.Fatalf("usage: requests N, after serve")
	}
	if got := len(server.(*fakeapi.Server).Requests()); strconv.Itoa(got) != args[0] {
		ts.Fatalf("the server has had %d requests, want %s", got, args[0])
	}
}

// valueAt gives a string bare and any other value as compact JSON.
func valueAt(document, path string) string {
	switch v := gjson.Get(document, path); {
	case !v.Exists():
		return "(missing)"
	case v.Type == gjson.String:
		return v.Str
	default:
		return v.Get("@ugly").Raw
	}
}

func exitCode(err error) (int, error) {
	if exit, ok := errors.AsType[*exec.ExitError](err); ok {
		return exit.ExitCode(), nil
	}
	return 0, err
}

// A sandbox is a temporary folder in which the real command runs, with no keys
// but those in env.
type sandbox struct {
	t   *testing.T
	dir string
	env []string // NAME=value
}

func newSandbox(t *testing.T, env ...string) *sandbox {
	for _, name := range []string{"PATH", "SYSTEMROOT", "TMPDIR", "TEMP", "GOCOVERDIR"} {
		if value, ok := os.LookupEnv(name); ok {
			env = append([]string{name + "=" + value}, env...)
		}
	}
	return &sandbox{t, t.TempDir(), append(env, noExitDelay)}
}

func (s *sandbox) path(name string) string { return filepath.Join(s.dir, name) }

func (s *sandbox) write(name, content string) {
	s.t.Helper()
	if err := errors.Join(os.MkdirAll(filepath.Dir(s.path(name)), 0o777), os.WriteFile(s.path(name), []byte(content), 0o666)); err != nil {
		s.t.Fatal(err)
	}
}

func (s *sandbox) read(name string) string {
	s.t.Helper()
	content, err := os.ReadFile(s.path(name))
	if err != nil {
		s.t.Fatal(err)
	}
	return string(content)
}

// worthit runs the command to its end.
func (s *sandbox) worthit(args ...string) *result {
	s.t.Helper()
	return s.start("worthit", args...).wait()
}

// A process is a program that has been started. It is killed when its test
// ends, or after two minutes.
type process struct {
	t              *testing.T
	cmd            *exec.Cmd
	stdout, stderr syncBuffer
}

func (s *sandbox) start(program string, args ...string) *process {
	s.t.Helper()
	ctx, cancel := context.WithTimeout(s.t.Context(), 2*time.Minute)
	s.t.Cleanup(cancel)
	p := &process{t: s.t, cmd: exec.CommandContext(ctx, program, args...)}
	p.cmd.Dir, p.cmd.Env, p.cmd.Stdout, p.cmd.Stderr = s.dir, s.env, &p.stdout, &p.stderr
	if err := p.cmd.Start(); err != nil {
		s.t.Fatal(err)
	}
	return p
}

func (p *process) wait() *result {
	p.t.Helper()
	code, err := exitCode(p.cmd.Wait())
	if err != nil {
		p.t.Fatal(err)
	}
	return &result{p.t, p.cmd.Args, code, p.stdout.String(), p.stderr.String()}
}

type syncBuffer struct {
	mu     sync.Mutex
	buffer bytes.Buffer
}

func (b *syncBuffer) Write(p []byte) (int, error) {
	b.mu.Lock()
	defer b.mu.Unlock()
	return b.buffer.Write(p)
}

func (b *syncBuffer) String() string {
	b.mu.Lock()
	defer b.mu.Unlock()
	return b.buffer.String()
}

// A result is how a command ended. Its checks return it, so that they chain.
type result struct {
	t              *testing.T
	args           []string
	code           int
	stdout, stderr string
}

func (r *result) String() string {
	return fmt.Sprintf("%s\n-- stderr --\n%s-- stdout --\n%.3000s", strings.Join(r.args, " "), r.stderr, r.stdout)
}

// exits ends the test unless the exit code was this one.
func (r *result) exits(code int) *result {
	r.t.Helper()
	if r.code != code {
		r.t.Fatalf("exit code %d, want %d: %v", r.code, code, r)
	}
	return r
}

// says checks that standard error holds each of the texts.
func (r *result) says(texts ...string) *result {
	r.t.Helper()
	for _, text := range texts {
		if !strings.Contains(r.stderr, text) {
			r.t.Errorf("standard error lacks %q: %v", text, r)
		}
	}
	return r
}

// json is the value at a gjson path of the report that --format json printed.
func (r *result) json(path string) gjson.Result { return gjson.Get(r.stdout, path) }

// has checks that value, written as for valueAt.
func (r *result) has(path, want string) *result {
	r.t.Helper()
	if got := valueAt(r.stdout, path); got != want {
		r.t.Errorf("%s is %s, want %s: %s\n%s", path, got, want, strings.Join(r.args, " "), r.stderr)
	}
	return r
}

// prints checks that standard output holds each of the texts.
func (r *result) prints(texts ...string) {
	r.t.Helper()
	for _, text := range texts {
		if !strings.Contains(r.stdout, text) {
			r.t.Errorf("standard output lacks %q: %v", text, r)
		}
	}
}
