//go:build unix

package main

import (
	"fmt"
	"os"
	"os/exec"
	"text/tabwriter"
	"time"
)

// A contender is a program with its samples in each trial.
type contender struct {
	name    string
	run     func(load) (sample, error)
	version *exec.Cmd // its start-up; nil if it has none to speak of
	rounds  int

	instant, slow, wide, startUp []sample
}

func (b *bench) speed() error {
	const tasks = 1000
	all := []*contender{
		{name: "bare loop", run: b.runBare, rounds: b.rounds},
		{name: "worthit", run: b.runAndRead, rounds: b.rounds, version: exec.Command(b.worthit, "--version")},
	}
	if b.promptfoo != "" {
		if err := onlyLoopback(); err != nil {
			return err
		}
		all = append(all, &contender{name: "promptfoo", run: b.runPromptfoo, rounds: 1, version: b.promptfooCommand("--version")})
	}
	if err := b.writeTasks(tasks); err != nil {
		return err
	}
	trials := []struct {
		delay       time.Duration
		concurrency int
		who         []*contender
		into        func(*contender) *[]sample
	}{
		{0, 64, all, func(c *contender) *[]sample { return &c.instant }},
		{200 * time.Millisecond, 64, all, func(c *contender) *[]sample { return &c.slow }},
		{200 * time.Millisecond, 1000, all[:2], func(c *contender) *[]sample { return &c.wide }},
	}
	for _, t := range trials {
		err := b.withServer(t.delay, func(url string) error {
			return inTurn(t.who, b.rounds, t.into, func(c *contender) (sample, error) { return c.run(load{url, tasks, 1, t.concurrency}) })
		})
		if err != nil {
			return err
		}
	}
	err := inTurn(all[1:], b.rounds, func(c *contender) *[]sample { return &c.startUp }, func(c *contender) (sample, error) {
		return b.measure(&exec.Cmd{Path: c.version.Path, Args: c.version.Args, Env: c.version.Env})
	})
	if err != nil {
		return err
	}
	return printSpeed(all)
}

// inTurn interleaves the contenders, so that a busy spell slows them alike.
func inTurn(all []*contender, rounds int, into func(*contender) *[]sample, take func(*contender) (sample, error)) error {
	for round := range rounds {
		for _, c := range all {
			if round >= c.rounds {
				continue
			}
			s, err := take(c)
			if err != nil {
				return err
			}
			*into(c) = append(*into(c), s)
		}
	}
	return nil
}

func printSpeed(all []*contender) error {
	cpu, wall := func(s sample) float64 { return s.cpu }, func(s sample) float64 { return s.wall }
	memory, latency := func(s sample) float64 { return s.memory }, func(s sample) float64 { return s.latency }
	w := tabwriter.NewWriter(os.Stdout, 0, 0, 2, ' ', 0)
	fmt.Fprintln(w, "64 in flight\tCPU at 0 ms\twall at 200 ms\tmedian latency\tpeak memory\tstart-up")
	base := all[0]
	for _, c := range all {
		startUp := ""
		if c.startUp != nil {
			startUp = fmt.Sprintf("%.0f ms", 1000*median(c.startUp, wall))
		}
		fmt.Fprintf(w, "%s\t%.3f s (%.2fx)\t%.2f s (%.3fx)\t%.1f ms\t%.0f MB\t%s\n", c.name,
			median(c.instant, cpu), median(c.instant, cpu)/median(base.instant, cpu),
			median(c.slow, wall), median(c.slow, wall)/median(base.slow, wall),
			median(c.slow, latency), max(median(c.instant, memory), median(c.slow, memory)), startUp)
	}
	fmt.Fprintln(w, "1,000 in flight\t\t\t\t\t")
	for _, c := range all[:2] {
		fmt.Fprintf(w, "%s\t\t%.2f s\t%.1f ms\t%.0f MB\t\n", c.name, median(c.wide, wall), median(c.wide, latency), median(c.wide, memory))
	}
	return w.Flush()
}
