package main

import (
	"bufio"
	"cmp"
	"errors"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"syscall"

	"worthit/internal/analysis"
	"worthit/internal/cmdline"
	"worthit/internal/experiment"
	"worthit/internal/plain"
	"worthit/internal/report"
	"worthit/internal/review"
	"worthit/prices"
)

// output holds the flags that `run` and `report` share.
type output struct {
	review     review.Options
	format     string
	saves      []string
	misses     bool
	details    bool
	pricesPath string
	typed      []given // on the command line of `report`
}

func (o *output) addFlags(fs *flagSet) {
	o.format, fs.group = formatNames[0], "Report"
	fs.add("format", "FORMAT", "for standard output: text (default), "+strings.Join(formatNames[1:], ", "), parseChoice(&o.format, formatNames...))
	save := fs.add("save", "FILE", "also write the report to FILE, in the format of its extension: "+strings.Join(extensions, " ")+"; may be repeated", appendTo(&o.saves))
	save.many, save.path = true, true
	fs.add("details", "", "the long report, with every figure", parseSwitch(&o.details))
	fs.add("require", "RULE", "a gate, which sets the exit status. Against the baseline: not-worse, better, within=POINTS or cost-ratio=X. "+
		"For every arm: accuracy=PERCENT, score=MEAN, round-cost=USD or p95=DURATION. ARM:RULE limits it to one arm; may be repeated", parseList(func(s string) error {
		rule, err := analysis.ParseRule(s)
		o.review.Rules = append(o.review.Rules, rule)
		return err
	})).many = true
	fs.add("metric", "WHAT", "the verdict and the gates go by accuracy or by the grader's score (default as in the ledger, or else accuracy)", func(s string) (err error) {
		o.review.Metric, err = analysis.ParseMetric(s)
		o.review.MetricGiven = s != ""
		return err
	})
	fs.add("baseline", "LEDGER", "compare each arm with the same arm of an earlier run", parseNonEmpty(&o.review.Baseline)).path = true
	fs.add("against", "ARM", "compare the other arms with this one (default the first)", parseNonEmpty(&o.review.Against))
	fs.add("margin", "POINTS", "the smallest difference that matters, where 90% to 85% is 5 points; the report names the cheapest arm within it of the best "+
		"(default 5, with three arms or more)", parsePoints(&o.review.Margin))
	fs.add("volume", "N", "attempts a month, such as 500k or 2M, for each arm's monthly cost; with tools or an agent, one attempt is several requests", parseVolume(&o.review.Volume))
	fs.add("value", "USD", "what a correct answer is worth over a wrong one, for each arm's net gain over the baseline", parseDollars(&o.review.Value))
	fs.add("prices", "FILE", "your own rates, as CSV or LiteLLM's JSON", parseNonEmpty(&o.pricesPath)).path = true
}

// formatNames and extensions are in the order of report.Formats.
var formatNames, extensions = func() (names, extensions []string) {
	for _, f := range report.Formats {
		names, extensions = append(names, f.Name), append(extensions, f.Extension)
	}
	return names, extensions
}()

// formatFor is the index of the format that a file's extension chooses, or -1.
func formatFor(path string) int {
	return slices.IndexFunc(extensions, func(e string) bool { return strings.EqualFold(e, filepath.Ext(path)) })
}

// check loads the prices, and makes sure that every report can be saved without
// harm to the files in inputs.
func (o *output) check(inputs ...string) (err error) {
	for _, path := range o.saves {
		if formatFor(path) < 0 {
			return fmt.Errorf("--save %s: the extension chooses the format\nhint: use one of %s", path, strings.Join(extensions, " "))
		}
		if slices.ContainsFunc(append(inputs, o.pricesPath, o.review.Baseline), func(input string) bool { return experiment.SameFile(path, input) }) {
			return fmt.Errorf("--save %s would overwrite a file that this command uses\nhint: choose another name", path)
		}
		if err := writable(path); err != nil {
			return fmt.Errorf("--save %s: %w", path, err)
		}
	}
	if o.pricesPath != "" {
		o.review.Prices, err = prices.Load(o.pricesPath)
	}
	return err
}

// present saves and prints a report, and returns its exit status.
// Files come first, so that a closed pipe cannot keep them from being saved.
func (a *app) present(result *review.Result, o *output) error {
	s := result.Summary
	o.carryFlags(s)
	r := report.Report{Summary: s, Source: result, SwitchCure: experiment.SwitchCure, Prices: o.pricesPath, Scorer: o.review.Scorer, Misses: o.misses, Details: o.details}
	r.GradingFlags = o.gradingFlags()
	var errs []error
	for _, path := range o.saves {
		format := report.Formats[formatFor(path)]
		if err := replaceFile(path, func(w io.Writer) error { return format.Write(w, r) }); err != nil {
			errs = append(errs, fmt.Errorf("--save %s: %w", path, err))
		}
	}
	format := report.Formats[slices.Index(formatNames, o.format)]
	r.Colour = isTerminal(a.stdout) && a.getenv("NO_COLOR") == ""
	if err := format.Write(a.stdout, r); !errors.Is(err, syscall.EPIPE) { // a reader such as head has seen enough
		errs = append(errs, err)
	}
	errs = append(errs, result.Close())

	if o.format == "text" && sameStream(a.stdout, a.stderr) {
		recap(a.stderr, s, isTerminal(a.stderr))
	} else {
		for _, w := range s.Warnings {
			fmt.Fprintf(a.stderr, "warning: %s: %s\n", w.Code, plain.Line(r.Message(w)))
		}
		for _, g := range s.Gates {
			fmt.Fprintln(a.stderr, "gate:", report.LoneGateLine(s, g))
		}
	}
	return cmp.Or(errors.Join(errs...), statusOf(s))
}

// gradingFlags names the typed flags that say how the stored replies are graded again.
func (o *output) gradingFlags() (names []string) {
	for _, name := range []string{"regrade", "tasks", "question-field", "answer-field", "grader-cmd", "prefix", "strict-prefix", "reply-field", "judge", "rubric"} {
		if slices.ContainsFunc(o.typed, func(g given) bool { return g.name == name }) {
			names = append(names, "--"+name)
		}
	}
	return names
}

// carryFlags makes the commands that a report suggests ask what this report was asked, and not only what the run was.
func (o *output) carryFlags(s *analysis.Summary) {
	flags := cmdline.Flags(s.Run.Flags)
	if o.review.Margin == 0 && s.Pick != nil && s.Pick.Plan != nil && flags.Has("--margin") { // the plan may be for another than the run's
		flags = flags.With("--margin", fmt.Sprintf("%.10g", 100*s.Pick.Margin))
	}
	for _, g := range o.typed {
		switch g.name {
		case "against", "margin", "volume", "value", "metric":
			flags = flags.With("--"+g.name, g.value)
		}
	}
	if o.typed != nil && o.details && !flags.Has("--details") {
		flags = slices.Concat(flags, []string{"--details"})
	}
	s.Run.Flags = flags
}

// recap follows a text report, whose top may have scrolled away, with what explains
// the exit status, and for a person at a terminal with the verdict.
func recap(w io.Writer, s *analysis.Summary, terminal bool) {
	var lines strings.Builder
	if terminal {
		lines.WriteString(report.Recap(s))
	}
	for _, g := range s.Gates {
		if g.Result != analysis.Pass || s.Simulated {
			lines.WriteString(plain.Wrap(report.LoneGateLine(s, g), "gate: ", "  "))
		}
	}
	if lines.Len() > 0 {
		fmt.Fprint(w, "\n", lines.String())
	}
}

func writeJSONLines[T any](out io.Writer, rows []T) error {
	w := bufio.NewWriter(out)
	for _, row := range rows {
		if err := report.WriteJSONLine(w, row); err != nil {
			return err
		}
	}
	return w.Flush()
}

func statusOf(s *analysis.Summary) error {
	switch {
	case !s.Trusted:
		return statusUntrusted
	case s.Gated(analysis.Fail):
		return statusFailed
	case s.Gated(analysis.Inconclusive):
		return statusInconclusive
	}
	return nil
}

func sameStream(a, b io.Writer) bool {
	stat := func(w io.Writer) os.FileInfo {
		if f, ok := w.(*os.File); ok {
			info, _ := f.Stat() // nil is the same as nothing
			return info
		}
		return nil
	}
	return os.SameFile(stat(a), stat(b))
}
