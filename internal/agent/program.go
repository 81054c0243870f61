// Package agent runs the user's own program as one attempt: in a fresh folder,
// behind a proxy on loopback. It follows the conversations that pass through the
// proxy, and leaves what is sent on, and what an attempt comes to, to package runner.
package agent

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io/fs"
	"math"
	"os"
	"path/filepath"
	"strings"
	"time"

	"worthit/internal/proc"
	"worthit/internal/secret"
)

// A Program is an agent's command and variables, with their placeholders still in.
type Program struct {
	Argv, Env []string
	Here      string // what {here} stands for
}

// ProxyVariables are those that lead an agent to the proxy, or would take it past.
var ProxyVariables = []string{
	"OPENAI_BASE_URL", "OPENAI_API_BASE", "OPENAI_API_KEY", "ANTHROPIC_BASE_URL", "ANTHROPIC_API_KEY", "ANTHROPIC_AUTH_TOKEN", "CLAUDE_CODE_OAUTH_TOKEN",
}

// Parse splits a command line into words, with quotes as in a shell and nothing else of one.
func Parse(commandLine string, env []string, here string) (p Program, err error) {
	if p.Argv, err = proc.Split("--agent", commandLine); err != nil {
		return p, err
	}
	for i, word := range p.Argv {
		if strings.Contains(word, "{prompt}") && proc.IsCode(p.Argv, i) {
			return p, errors.New("--agent would run {prompt} as code, and nothing in a task file is ever run\n" +
				`hint: read it from standard input, or pass it as an argument, as in sh -c 'my-agent "$1"' sh {prompt}`)
		}
	}
	p.Env = env
	p.Here, err = filepath.Abs(here)
	return p, err
}

// A Start is what one run of a program is given.
type Start struct {
	Folder  *Folder
	Prompt  string
	Model   string
	Access  *Access    // nil with no proxy
	Secrets secret.Set // behind a proxy, the program gets no variable that holds one
}

// An Exit is how a program ended.
type Exit struct {
	Status         proc.Status
	Stdout, Stderr string // the middle of a long output is left out, and all but the end of the errors
	At             time.Time
}

// Run runs the program until it or ctx ends. The error is that of ctx, or says why it could not start.
func (p Program) Run(ctx context.Context, s Start) (exit Exit, err error) {
	env, baseURL := os.Environ(), ""
	if s.Access != nil {
		env, baseURL = s.Access.environ(s.Secrets), s.Access.BaseURL()
	}
	fill := strings.NewReplacer("{prompt}", s.Prompt, "{model}", s.Model, "{base_url}", baseURL, "{here}", p.Here, "{tmp}", s.Folder.tmp()).Replace
	env = append(env, proc.FolderEnv(s.Folder.Path(), s.Folder.tmp())...)
	for _, entry := range p.Env {
		if value, set := os.LookupEnv(entry); set { // a bare name passes ours on
			env = append(env, entry+"="+value)
		} else if strings.Contains(entry, "=") {
			env = append(env, fill(entry))
		}
	}
	argv := make([]string, len(p.Argv))
	for i, word := range p.Argv {
		argv[i] = fill(word)
	}
	if argv[0], err = proc.Find(argv[0], s.Folder.Path()); err != nil {
		return exit, err
	}
	stdout, stderr := &proc.Buffer{Head: 256 << 10, Tail: 768 << 10}, &proc.Buffer{Tail: 8 << 10}
	exit.Status, err = proc.Run(ctx, proc.Spec{
		Argv: argv, Dir: s.Folder.Path(), Env: env, Stdin: []byte(s.Prompt + "\n"), Timeout: math.MaxInt64,
		Stdout: stdout, Stderr: stderr, Thorough: true, Ended: &exit.At,
	})
	exit.Stdout, exit.Stderr = s.Access.Redact(stdout.String()), s.Access.Redact(stderr.String())
	return exit, err
}

// A Folder is where one attempt works, beside a place for its temporary files.
type Folder struct{ root string }

// NewFolder makes an empty one. Remove it.
func NewFolder() (*Folder, error) {
	root, err := os.MkdirTemp("", "worthit-agent-")
	if err != nil {
		return nil, fmt.Errorf("cannot make a folder for the agent: %w\nhint: set TMPDIR to a folder with room", err)
	}
	f := &Folder{root}
	if f.root, err = filepath.Abs(root); cmp.Or(err, os.Mkdir(f.Path(), 0o700), os.Mkdir(f.tmp(), 0o700)) != nil {
		return nil, errors.Join(fmt.Errorf("cannot make a folder for the agent in %s\nhint: set TMPDIR to a folder with room", root), os.RemoveAll(root))
	}
	return f, nil
}

// Path is the folder that the agent runs in.
func (f *Folder) Path() string { return filepath.Join(f.root, "work") }

func (f *Folder) tmp() string { return filepath.Join(f.root, "tmp") }

// Remove deletes all that the attempt wrote, in folders that it made read-only too.
func (f *Folder) Remove() error {
	if os.RemoveAll(f.root) == nil {
		return nil
	}
	_ = filepath.WalkDir(f.root, func(path string, entry fs.DirEntry, _ error) error {
		if entry != nil && entry.IsDir() {
			_ = os.Chmod(path, 0o700) // removing it reports a failure
		}
		return nil
	})
	if err := os.RemoveAll(f.root); err != nil {
		return fmt.Errorf("cannot remove the agent's folder: %w\nhint: delete %s, and have the agent write its files as your own user", err, f.root)
	}
	return nil
}
