// Command worthit tells you, on your own labelled tasks, whether a model
// setting is worth it: thinking on against off, or a budget notice against
// control. Run `worthit --help`, or see the manual under docs/.
package main

import (
	"errors"
	"fmt"
	"io"
	"os"
	"runtime/debug"
	"slices"
	"strings"

	"github.com/spf13/pflag"

	"worthit/internal/plain"
	"worthit/internal/provider"
	"worthit/internal/secret"
)

// version is set by the release build.
var version string

// A status is an exit code. As an error it has been explained already.
type status int

const (
	statusFailed       status = 1 // a --require fails
	statusBadInput     status = 2 // nothing was spent and no file changed
	statusUntrusted    status = 3
	statusInconclusive status = 4
	statusInterrupted  status = 130
)

func (s status) Error() string { return fmt.Sprintf("exit status %d", int(s)) }

// An app is the process's connection to the outside.
type app struct {
	stdout, stderr io.Writer
	getenv         func(string) string
	secrets        secret.Set // kept out of errors and remarks
}

type command struct {
	name, summary string
	run           func(*app, []string) error
}

var commands = []command{
	{"run", "run an experiment, write its ledger, print the report", (*app).run},
	{"report", "report on a ledger or another tool's results, with no new call", (*app).report},
	{"budget", "measure where a token ceiling and its nudge belong", (*app).budget},
	{"tasks", "check a task file, and print it as it was understood", (*app).tasks},
	{"grade", "grade replies that you already have", (*app).grade},
	{"prices", "show the rates in force, with their dates", (*app).prices},
}

func main() {
	paceCollector()
	a := &app{os.Stdout, os.Stderr, os.Getenv, provider.Secrets()}
	os.Exit(int(a.main(os.Args[1:])))
}

func (a *app) main(args []string) status {
	err := a.dispatch(args)
	if s, explained := errors.AsType[status](err); explained || err == nil || errors.Is(err, pflag.ErrHelp) {
		return s
	}
	a.complain(err)
	return statusBadInput
}

func (a *app) dispatch(args []string) error {
	if len(args) == 0 {
		usage(a.stderr)
		return statusBadInput
	}
	switch args[0] {
	case "--version", "version":
		fmt.Fprintln(a.stdout, "worthit", buildVersion())
		return nil
	case "--help", "--help-all", "-h", "help":
		if len(args) == 1 || strings.HasPrefix(args[1], "-") {
			usage(a.stdout)
			return nil
		}
		help := "--help"
		if slices.Contains(args, "--help-all") {
			help = "--help-all"
		}
		args = []string{args[1], help}
	}
	var names []string
	for _, c := range commands {
		names = append(names, c.name)
	}
	if i := slices.Index(names, args[0]); i >= 0 {
		return commands[i].run(a, args[1:])
	}
	if strings.HasPrefix(args[0], "-") {
		return fmt.Errorf("a command must come before %s\nhint: start with `worthit run`", strings.SplitN(args[0], "=", 2)[0])
	}
	return fmt.Errorf("unknown command %q\nhint: %s", args[0], suggest(args[0], names, "", "the commands are "+plain.List(names)))
}

func usage(w io.Writer) {
	fmt.Fprint(w, `worthit tells you, on your own labelled tasks, whether a model setting is worth
it: thinking on against off, or a budget notice against control.

Try it with no key, then on your own tasks:
  worthit run --model demo
  worthit run --model gpt-5.4-mini --tasks tasks.jsonl

Commands:
`)
	for _, c := range commands {
		fmt.Fprintf(w, "  %-7s %s\n", c.name, c.summary)
	}
	fmt.Fprint(w, "\n`worthit COMMAND --help` shows a command's usual flags, and --help-all all of\nthem. `worthit --version` prints the version.\n")
}

func buildVersion() string {
	if info, ok := debug.ReadBuildInfo(); ok && version == "" {
		return strings.Trim(info.Main.Version, "()")
	}
	return version
}

// complain prints an error, whose hints follow on lines of their own.
func (a *app) complain(err error) { a.notify("error: " + err.Error()) }

func (a *app) notify(remark string) { fmt.Fprintln(a.stderr, a.printable(remark)) }

// printable is text with no key in it, and nothing that a terminal would act on.
func (a *app) printable(text string) string { return plain.Text(a.secrets.RedactKeys(text)) }
