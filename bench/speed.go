//go:build unix

package main

import (
	"fmt"
	"os"
	"os/exec"
	"text/tabwriter"
	"time"
)

// A contender is a program to measure.
type contender struct {
	name    string
	run     func(load) sample
	version func() *exec.Cmd // shows its start-up time; nil for the bare loop
	rounds  int
}

func (b *bench) speed() {
	const tasks = 1000
	all := []contender{
		{name: "bare loop", run: b.runBare, rounds: b.rounds},
		{name: "worthit", run: b.runAndRead, rounds: b.rounds, version: func() *exec.Cmd { return exec.Command(b.worthit, "--version") }},
	}
	if b.promptfoo != "" {
		onlyLoopback()
		version := func() *exec.Cmd { return b.promptfooCommand("--version") }
		all = append(all, contender{name: "promptfoo", run: b.runPromptfoo, rounds: 1, version: version})
	}
	b.writeTasks(tasks)
	trial := func(who []contender, delay time.Duration, concurrency int) []sample {
		url, stop := b.startServer(delay)
		defer stop()
		return b.inTurn(who, func(c contender) sample { return c.run(load{url, tasks, 1, concurrency}) })
	}
	instant := trial(all, 0, 64)
	slow := trial(all, 200*time.Millisecond, 64)
	wide := trial(all[:2], 200*time.Millisecond, 1000)
	startUps := b.inTurn(all[1:], func(c contender) sample { return b.measure(c.version()) })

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
	check(w.Flush())
}

// inTurn returns each contender's medians. It interleaves the contenders, so that a busy machine slows them alike.
func (b *bench) inTurn(all []contender, take func(contender) sample) (results []sample) {
	samples := make([][]sample, len(all))
	for round := range b.rounds {
		for i, c := range all {
			if round < c.rounds {
				samples[i] = append(samples[i], take(c))
			}
		}
	}
	for _, taken := range samples {
		results = append(results, medians(taken))
	}
	return results
}
