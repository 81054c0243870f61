// Package gradercmd grades a reply, or the folder that an agent has left, with the user's own program.
package gradercmd

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"math"
	"os"
	"path/filepath"
	"strings"
	"time"

	"github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"

	"worthit/grading"
	"worthit/internal/plain"
	"worthit/internal/proc"
	"worthit/internal/secret"
	"worthit/runner"
	"worthit/tasks"
)

const (
	defaultTimeout = time.Minute
	maxStdout      = 1 << 20
	maxStderr      = 600 // bytes quoted in an error
	maxText        = 500 // characters kept of a reason or an extracted answer
)

// A Grader runs its program once for each reply. It is safe for concurrent use.
type Grader struct {
	// Shadowed are the words that name a file in the current folder, which is used, and another beside the config.
	Shadowed []string

	name    string
	argv    []string
	timeout time.Duration
	secrets secret.Set
}

// New splits commandLine into words, with quotes as in a shell and nothing
// else of one, and checks that the program exists. A timeout of 0 is a minute.
//
// A word that names no file in the current folder is looked for in dir, if that is not "".
//
// The program inherits the whole environment, since it may ask a model itself.
// The secrets are removed from what it prints.
func New(commandLine, dir string, timeout time.Duration, secrets secret.Set) (*Grader, error) {
	argv, err := proc.Split("grader command", commandLine)
	if errors.Is(err, proc.ErrEmpty) {
		return nil, fmt.Errorf("%w\nhint: name a program, as in --grader-cmd 'python3 grade.py'", err)
	} else if err != nil {
		return nil, err
	}
	g := &Grader{name: argv[0], argv: argv, timeout: cmp.Or(timeout, defaultTimeout), secrets: secrets}
	if dir != "" {
		g.lookIn(dir)
	}
	if g.argv[0], err = proc.Find(g.argv[0], ""); err != nil {
		return nil, fmt.Errorf("grader command: %w", err)
	}
	return g, nil
}

// lookIn puts the path of a file in dir for each word that names it. A file in the current folder
// wins, as does a program in PATH, since configs were written for those before dir was looked in.
func (g *Grader) lookIn(dir string) {
	for i, word := range g.argv {
		beside, _ := filepath.Abs(filepath.Join(dir, word))
		there, err := os.Stat(beside)
		if err != nil || !there.Mode().IsRegular() || filepath.IsAbs(word) {
			continue
		}
		if i == 0 && filepath.Base(word) == word {
			if _, err := proc.Find(word, ""); err != nil {
				g.argv[0], g.name = beside, "."+string(filepath.Separator)+word
			}
		} else if here, err := os.Stat(word); err != nil {
			g.argv[i] = beside
		} else if !os.SameFile(here, there) {
			g.Shadowed = append(g.Shadowed, word)
		}
	}
}

// Digest changes when a script that the command names is edited, and is "" if it names none.
func (g *Grader) Digest() string { return proc.Digest(g.argv, filepath.Base(g.name) != g.name) }

// lenient takes what a script is likely to print, and any reply.
var lenient = json.JoinOptions(jsontext.AllowInvalidUTF8(true), jsontext.AllowDuplicateNames(true), json.MatchCaseInsensitiveNames(true))

// Grade returns the program's verdict on an attempt, as a [runner.AttemptGrader].
// An error means that the reply is ungraded, not that it is wrong.
func (g *Grader) Grade(ctx context.Context, task tasks.Task, a *runner.Attempt, _ grading.Verdict) (grading.Verdict, error) {
	stdin, err := inputFor(task, a)
	if err != nil {
		return grading.Verdict{}, fmt.Errorf("grader %s: %w", g.name, err)
	}
	stdout, stderr := &proc.Buffer{Head: maxStdout}, &proc.Buffer{Tail: maxStderr}
	status, err := proc.Run(ctx, proc.Spec{
		Argv: g.argv, Stdin: append(stdin, '\n'), Timeout: g.timeout, Stdout: stdout, Stderr: stderr,
	})
	switch {
	case err != nil:
		return grading.Verdict{}, fmt.Errorf("grader %s: %w", g.name, err)
	case !status.OK():
		return grading.Verdict{}, g.failure(status.String(), stderr)
	case stdout.Clipped():
		return grading.Verdict{}, g.failure("printed more than 1 MiB", stderr)
	}
	return g.verdict(stdout.String(), stderr)
}

// verdict reads the program's standard output, which must be one object.
func (g *Grader) verdict(stdout string, stderr *proc.Buffer) (grading.Verdict, error) {
	var out struct {
		Correct   *bool          `json:"correct"`
		Reason    string         `json:"reason"`
		Score     jsontext.Value `json:"score"`
		Extracted jsontext.Value `json:"extracted"` // a number is as good as a string
	}
	if json.Unmarshal([]byte(strings.TrimPrefix(stdout, "\ufeff")), &out, lenient) != nil || out.Correct == nil {
		const want = `{"correct": true or false, "reason": "..."}`
		return grading.Verdict{}, g.failure(fmt.Sprintf("printed %q instead of %s", g.quote(stdout, 200), want), stderr)
	}
	var extracted string
	if out.Extracted != nil && json.Unmarshal(out.Extracted, &extracted, lenient) != nil {
		extracted = string(out.Extracted)
	}
	v := grading.Verdict{
		Correct:   *out.Correct,
		Reason:    cmp.Or(g.quote(out.Reason, maxText), "the grader command gave no reason"),
		Extracted: g.quote(extracted, maxText),
	}
	if out.Score != nil && out.Score.Kind() != 'n' {
		if v.Scored = true; json.Unmarshal(out.Score, &v.Score) != nil {
			v.Score = math.NaN() // which the runner refuses, as it does 7
		}
	}
	return v, nil
}

func (g *Grader) failure(cause string, stderr *proc.Buffer) error {
	if end := g.quote(stderr.String(), 2*maxStderr); end != "" {
		cause += fmt.Sprintf("; its standard error ends %q", end)
	}
	return fmt.Errorf("grader %s: %s", g.name, cause)
}

// quote makes the program's words fit to keep: no key, and at most n characters.
func (g *Grader) quote(s string, n int) string {
	return plain.CutChars(g.secrets.Redact(s), n)
}
