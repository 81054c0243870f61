package main

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"slices"

	"worthit/internal/cmdline"
	"worthit/internal/config"
	"worthit/internal/experiment"
	"worthit/internal/ledger"
	"worthit/internal/plain"
	"worthit/internal/report"
)

const runHelp = `Run an experiment, write its ledger, and print the report. An arm is one set of
settings, and the first arm is the baseline. An attempt is one task in one arm,
once. The ledger is a file with every attempt, from which reports are made.

Usage: worthit run [flags]

Examples:
  worthit run --model demo                          # simulated; needs no key
  worthit run --model gpt-5.4-mini --tasks my.csv   # thinking off against on
  worthit run --model gpt-5.4-mini --tasks tickets.xlsx --prompt triage.txt
  worthit run --model demo --tasks trail --notice nudge
  worthit run --model demo --require better --save report.html

Exit status: 0 done, 1 a --require fails, 2 bad input and nothing was spent,
3 stopped or not to be trusted, 4 a --require is inconclusive, 130 interrupted.
`

func (a *app) run(args []string) error {
	o, e, err := a.prepare(args)
	if err != nil {
		return err
	}
	if err = errors.Join(o.output.gradeWith(o.spec.GraderCmd, o.spec.GraderDir, a.secrets), o.output.review.Check(e.Settings.Arms)); err == nil && o.spec.Resume {
		err = o.output.review.CheckOut(o.spec.Out)
	}
	if err == nil {
		err = e.Claim()
	}
	if err == nil {
		if !o.spec.DryRun {
			return a.runPaid(e, o)
		}
		err = a.dryRun(e, o.output.format)
	}
	return errors.Join(err, e.Close())
}

// prepare holds its remarks back until it is done. Standard error may be a file in the
// workspace, and one with only the first remarks would be taken for a file of the user's.
func (a *app) prepare(args []string) (*runOptions, *experiment.Experiment, error) {
	stderr, held := a.stderr, new(bytes.Buffer)
	a.stderr = held
	defer func() {
		a.stderr = stderr
		_, _ = held.WriteTo(stderr) // as with any remark, there is nowhere else to say it
	}()
	o, err := a.parseRun(args)
	if err != nil {
		return nil, nil, err
	}
	e, err := experiment.Prepare(o.spec)
	if refused, ok := errors.AsType[*experiment.OtherExperiment](err); ok && refused.Reusable > 0 {
		command := cmdline.Flags(slices.Concat(o.commandLine("out", "resume", "reuse"), refused.Flags, refused.Kept))
		offer := "this starts one that takes over " + plain.Count(refused.Reusable, "attempt") + ", and pays only for the rest"
		if len(refused.Kept) > 0 {
			offer += "; it keeps the ledger's " + plain.Command(refused.Kept...)
		}
		if refused.SecondLook {
			offer += "; it is a second look, so the gates not-worse, better and within cannot pass on it"
		}
		err = fmt.Errorf("%w\nhint: %s:\n  %s", err, offer, command.Redacted(a.secrets))
	}
	return o, e, err
}

func (a *app) parseRun(args []string) (*runOptions, error) {
	o := newRunOptions()
	rest, err := a.parse(o.flagSet, args, runHelp)
	if err != nil {
		return nil, err
	}
	if len(rest) > 0 {
		return nil, errors.New("run takes only flags, and one argument is not a flag's value\n" +
			"hint: name a task file with --tasks FILE, put quotes around a value with spaces, and turn a switch off with --switch=false")
	}
	s := &o.spec
	s.Version, s.Getenv, s.Notify, s.TaskOptions.Notify = buildVersion(), a.getenv, a.notify, a.notify
	if o.config != "" {
		if err := config.Apply(o.config, o, newRunOptions()); err != nil {
			return nil, err
		}
	}
	a.secrets = s.Secrets()
	if err := o.output.check(append(s.Inputs(), s.Out, o.config)...); err != nil {
		return nil, err
	}
	s.Flags, s.Plan.Prices, s.Hidden = cmdline.Flags(o.freshFlags()).Redacted(a.secrets), o.output.review.Prices, slices.Concat(s.Hidden, o.output.saves)
	o.output.review.Notify, o.output.review.Secrets, s.Review = a.notify, a.secrets, &o.output.review
	return o, nil
}

func (a *app) dryRun(e *experiment.Experiment, format string) error {
	estimate, err := e.Estimate(context.Background())
	if err != nil {
		return err
	}
	if format == "json" {
		return report.WriteJSON(a.stdout, estimate)
	}
	return report.WriteEstimate(a.stdout, estimate)
}

// runPaid is the part of a run that spends, so its errors are never "bad input".
func (a *app) runPaid(e *experiment.Experiment, o *runOptions) error {
	bar := newProgress(a.stderr)
	interrupts := watchInterrupts(bar.say, bar.readerGone, slices.ContainsFunc(e.Settings.Arms, func(arm ledger.Arm) bool { return arm.Agent != "" }))
	defer interrupts.close()
	say := func(remark string) { bar.say(a.printable(remark)) }
	say(e.Outline())
	end := e.Run(interrupts.abandon, experiment.Control{Stop: interrupts.stop, Progress: bar.update, Notify: say})
	bar.close()
	if err := e.Close(); end.Err == nil {
		end.Err = err
	}
	if errors.Is(end.Err, ledger.ErrOverwritten) {
		end.Ledger, end.Resumable = "", false
	}

	var outcome error
	if end.Ledger != "" && interrupts.quit.Err() == nil {
		outcome = a.reportRun(interrupts.quit, end, &o.output)
	}
	if _, explained := errors.AsType[status](outcome); outcome != nil && !explained {
		a.complain(outcome)
		outcome = statusUntrusted
	}
	if end.Err != nil {
		a.complain(end.Err)
		outcome = statusUntrusted
	}
	if end.Resumable {
		resume := cmdline.Flags(append(o.commandLine("out", "resume"), "--out", e.Out, "--resume"))
		fmt.Fprintf(a.stderr, "hint: to carry on, paying only for what is missing:\n  %s\n", plain.Text(resume.Redacted(a.secrets).String()))
	}
	if interrupts.happened() {
		return statusInterrupted
	}
	return outcome
}

func (a *app) reportRun(ctx context.Context, end experiment.Ending, out *output) error {
	result, err := out.review.Run(ctx, end.Ledger, end.Pilot)
	if err != nil {
		return err
	}
	return a.present(result, out)
}
