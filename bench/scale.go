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
func (b *bench) scale() {
	fmt.Printf("%-16s %-7s %-22s %-22s %-22s %s\n", "tasks x repeats", "ledger", "run", "report", "as JSON", "as HTML")
	url, stop := b.startServer(0)
	defer stop()
	for _, l := range []load{{url, 10_000, 5, 64}, {url, 50_000, 1, 64}} {
		tenth := b.scaleRow(l, nil)
		l.tasks *= 10
		b.scaleRow(l, tenth)
	}
}

// scaleRow prints the samples of a run and its reports, each with its time as
// a multiple of that in smaller, which may be nil.
func (b *bench) scaleRow(l load, smaller []sample) []sample {
	b.writeTasks(l.tasks)
	row := []sample{b.runWorthit(l)}
	for _, format := range []string{"text", "json", "html"} {
		tries := make([]sample, 3)
		for i := range tries {
			tries[i] = b.measure(exec.Command(b.worthit, "report", "run.jsonl", "--format", format))
		}
		row = append(row, medians(tries))
	}
	ledger := must(os.Stat(filepath.Join(b.dir, "run.jsonl")))
	fmt.Printf("%-16s %.1f GB ", fmt.Sprint(l.tasks, " x ", l.repeats), float64(ledger.Size())/1e9)
	for i, s := range row {
		cell := fmt.Sprintf("%.1f s, %.0f MB", s.wall, s.memory)
		if smaller != nil {
			cell += fmt.Sprintf(" (%.1fx)", s.wall/smaller[i].wall)
		}
		fmt.Printf(" %-22s", cell)
	}
	fmt.Println()
	return row
}
