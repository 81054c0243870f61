//go:build unix

package main

import (
	"cmp"
	"fmt"
	"os"
	"os/exec"
	"text/tabwriter"
	"time"
)

// A contender is a program to measure.
type contender struct {
	name    string
	run     func(load) (sample, error)
	version func() *exec.Cmd // shows its start-up time; nil for the bare loop
	rounds  int
}

func (b *bench) speed() error {
	const tasks = 1000
	all := []contender{
		{name: "bare loop", run: b.runBare, rounds: b.rounds},
		{name: "worthit", run: b.runAndRead, rounds: b.rounds, version: func() *exec.Cmd { return exec.Command(b.worthit, "--version") }},
	}
	if b.promptfoo != "" {
		if err := onlyLoopback(); err != nil {
			return err
		}
		version := func() *exec.Cmd { return b.promptfooCommand("--version") }
		all = append(all, contender{name: "promptfoo", run: b.runPromptfoo, rounds: 1, version: version})
	}
	if err := b.writeTasks(tasks); err != nil {
		return err
	}
	trial := func(who []contender, delay time.Duration, concurrency int) (results []sample, err error) {
		err = b.withServer(delay, func(url string) error {
			results, err = b.inTurn(who, func(c contender) (sample, error) { return c.run(load{url, tasks, 1, concurrency}) })
			return err
		})
		return results, err
	}
	instant, err1 := trial(all, 0, 64)
	slow, err2 := trial(all, 200*time.Millisecond, 64)
	wide, err3 := trial(all[:2], 200*time.Millisecond, 1000)
	startUps, err4 := b.inTurn(all[1:], func(c contender) (sample, error) { return b.measure(c.version()) })
	if err := cmp.Or(err1, err2, err3, err4); err != nil {
		return err
	}

	w := tabwriter.NewWriter(os.Stdout, 0, 0, 2, ' ', 0)
	fmt.Fprintln(w, "64 in flight\tCPU at 0 ms\twall at 200 ms\tmedian latency\tpeak memory\tstart-up")
	for i, c := range all {
		startUp := ""
		if i > 0 {
			startUp = fmt.Sprintf("%.0f ms", 1000*startUps[i-1].wall)
		}
		fmt.Fprintf(w, "%s\t%.3f s (%.2fx)\t%.2f s (%.3fx)\t%.1f ms\t%.0f MB\t%s\n", c.name,
			instant[i].cpu, instant[i].cpu/instant[0].cpu, slow[i].wall, slow[i].wall/slow[0].wall,
			slow[i].latency, max(instant[i].memory, slow[i].memory), startUp)
	}
	fmt.Fprintln(w, "1,000 in flight\t\t\t\t\t")
	for i, s := range wide {
		fmt.Fprintf(w, "%s\t\t%.2f s\t%.1f ms\t%.0f MB\t\n", all[i].name, s.wall, s.latency, s.memory)
	}
	return w.Flush()
}

// inTurn returns each contender's medians. It interleaves the contenders, so that a busy machine slows them alike.
func (b *bench) inTurn(all []contender, take func(contender) (sample, error)) (results []sample, err error) {
	samples := make([][]sample, len(all))
	for round := range b.rounds {
		for i, c := range all {
			if round >= c.rounds {
				continue
			}
			s, err := take(c)
			if err != nil {
				return nil, err
			}
			samples[i] = append(samples[i], s)
		}
	}
	for _, taken := range samples {
		results = append(results, medians(taken))
	}
	return results, nil
}
