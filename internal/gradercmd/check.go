package gradercmd

import (
	"cmp"
	"context"
	"fmt"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"time"

	"github.com/go-json-experiment/json/jsontext"

	"worthit/grading"
	"worthit/internal/plain"
	"worthit/internal/proc"
	"worthit/internal/secret"
	"worthit/tasks"
)

// A Check grades the folder that an agent has left, by a command's exit status. It is safe for concurrent use.
type Check struct {
	argv    []string // with {here} filled in
	here    string
	inWord  *regexp.Regexp // finds a path under here in a longer word
	timeout time.Duration
	secrets secret.Set
}

// NewCheck splits commandLine as [New] does. here is an absolute path. The
// command sees no key, since it runs what the agent wrote.
func NewCheck(commandLine, here string, timeout time.Duration, secrets secret.Set) (*Check, error) {
	argv, err := proc.Split("--check", commandLine)
	if err != nil {
		return nil, err
	}
	for i, word := range argv {
		argv[i] = strings.NewReplacer("{{here}}", "{{here}}", "{here}", here).Replace(word)
	}
	inWord := regexp.MustCompile(regexp.QuoteMeta(here) + `[/\\][^\s'";&|<>()]+`)
	return &Check{argv, here, inWord, cmp.Or(timeout, defaultTimeout), secrets}, nil
}

func asPrompt(word string) tasks.Prompt { return tasks.Prompt{{Content: word}} }

// Words is the command for a task. A value never becomes more than one word.
func (c *Check) Words(task tasks.Task) (words []string) {
	for _, word := range c.argv {
		words = append(words, asPrompt(word).Fill(task)[0].Content)
	}
	return words
}

// Files returns the files and folders under here that the command names for a task, such as its hidden tests.
func (c *Check) Files(task tasks.Task) (paths []string) {
	for _, word := range c.Words(task) {
		for _, path := range append(c.inWord.FindAllString(word, -1), word) {
			path, _, _ = strings.Cut(path, "::") // pytest names one test so
			if _, err := os.Stat(path); err == nil && filepath.IsAbs(path) && strings.HasPrefix(path, c.here) {
				paths = append(paths, filepath.Clean(path))
			}
		}
	}
	return slices.Compact(paths)
}

// harmless matches a value that does nothing where a shell or another interpreter reads it.
var harmless = regexp.MustCompile(`^[\pL\pN_ .,:/@%+=-]*$`)

// Fits refuses a task that lacks a column of the command, or whose text the command would run.
func (c *Check) Fits(task tasks.Task) error {
	for i, word := range c.argv {
		for _, name := range asPrompt(word).Variables() {
			switch value, ok := task.Column(name); {
			case !ok:
				return fmt.Errorf("--check uses {{%s}}, and task %q has no such column", name, task.ID)
			case i == 0 && !strings.HasPrefix(word, c.here), proc.IsCode(c.argv, i) && !harmless.MatchString(value):
				return fmt.Errorf("--check would run the {{%s}} of task %q as code, and nothing in a task file is ever run\n"+
					`hint: pass it as an argument, as in sh -c 'pytest "$1"' sh {{%[1]s}}`, name, task.ID)
			case strings.Contains(word, c.here) && slices.Contains(strings.FieldsFunc(value, func(r rune) bool { return r == '/' || r == '\\' }), ".."):
				return fmt.Errorf("the {{%s}} of task %q leads out of its folder\nhint: write it with no .. in it", name, task.ID)
			}
		}
	}
	return nil
}

// FoundNoProgram reports whether the reason of a verdict is the status with which a shell says that it cannot run a program.
func FoundNoProgram(reason string) bool {
	return strings.HasPrefix(reason, "the check failed (exit status 127)") || strings.HasPrefix(reason, "the check failed (exit status 126)")
}

// Grade runs the command in folder, as a [runner.Plan.Check]. One that runs
// out of time fails the attempt, since the agent's code may be what hangs.
func (c *Check) Grade(ctx context.Context, task tasks.Task, folder, reply string) (grading.Verdict, error) {
	stdin, err := withColumns(task, tasks.Column{Name: "reply", Text: reply})
	if err != nil {
		return grading.Verdict{}, err
	}
	_ = stdin.Compact(lenient, jsontext.EscapeForJS(true)) // it was just written as JSON
	argv, output := c.Words(task), &proc.Buffer{Tail: 8 << 10}
	if argv[0], err = proc.Find(argv[0], folder); err != nil {
		if filepath.IsLocal(c.argv[0]) && filepath.Base(c.argv[0]) != c.argv[0] { // it is the agent's to write, or to leave
			return grading.Verdict{Reason: "the folder has no program " + c.argv[0]}, nil
		}
		return grading.Verdict{}, err
	}
	tmp, err := os.MkdirTemp(filepath.Dir(folder), "check-") // beside the folder, and deleted with it
	if err != nil {
		return grading.Verdict{}, err
	}
	env := append(c.secrets.Environ(), proc.FolderEnv(folder, tmp)...)
	status, err := proc.Run(ctx, proc.Spec{
		Argv: argv, Dir: folder, Env: env, Stdin: append(stdin, '\n'), Timeout: c.timeout,
		Stdout: output, Stderr: output, Thorough: true,
	})
	if status.OK() {
		return grading.Verdict{Correct: true, Reason: "the check passed"}, err
	}
	reason := "the check failed (" + status.String() + ")"
	switch end := lastLines(c.secrets.Redact(strings.ReplaceAll(output.String(), folder, "."))); len(end) {
	case 0:
	case 1:
		reason += ": " + end[0]
	default:
		reason += ":\n" + strings.Join(end, "\n")
	}
	return grading.Verdict{Reason: reason}, err
}

// lastLines is the end of a check's output, without blank lines and colours.
func lastLines(output string) (lines []string) {
	const most, width = 15, 200
	for line := range strings.Lines(colour.ReplaceAllString(output, "")) {
		if line = strings.TrimRight(line, " \t\r\n"); line != "" {
			lines = append(lines, plain.Cut(line, width))
		}
	}
	return lines[max(0, len(lines)-most):]
}

var colour = regexp.MustCompile(`\x1b\[[\d;]*m`)
