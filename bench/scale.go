//go:build unix

package main

import (
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
)

// scale runs a tenth of a million attempts and a whole one, as many repeats of
// some tasks and as one repeat of many.
func (b *bench) scale() error {
	const row = "%8v %8v %9v  %9v %7v %7v  %9v %7v  %9v %7v\n"
	fmt.Printf(row, "tasks", "repeats", "attempts", "run", "", "ledger", "report", "", "as JSON", "")
	seconds := func(s sample) string { return fmt.Sprintf("%.1f s", s.wall) }
	memory := func(s sample) string { return fmt.Sprintf("%.0f MB", s.memory) }
	return b.withServer(0, func(url string) error {
		for _, l := range []load{{url, 10_000, 5, 64}, {url, 100_000, 5, 64}, {url, 50_000, 1, 64}, {url, 500_000, 1, 64}} {
			if err := b.writeTasks(l.tasks); err != nil {
				return err
			}
			run, err := b.runWorthit(l)
			if err != nil {
				return err
			}
			text, err := b.measure(exec.Command(b.worthit, "report", "run.jsonl"))
			if err != nil {
				return err
			}
			json, err := b.measure(exec.Command(b.worthit, "report", "run.jsonl", "--format", "json"))
			if err != nil {
				return err
			}
			ledger, err := os.Stat(filepath.Join(b.dir, "run.jsonl"))
			if err != nil {
				return err
			}
			fmt.Printf(row, l.tasks, l.repeats, 2*l.tasks*l.repeats, seconds(run), memory(run), fmt.Sprintf("%.1f GB", float64(ledger.Size())/1e9),
				seconds(text), memory(text), seconds(json), memory(json))
		}
		return nil
	})
}
