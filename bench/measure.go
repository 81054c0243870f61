//go:build unix

package main

import (
	"bufio"
	"bytes"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"runtime"
	"slices"
	"strconv"
	"syscall"
	"time"

	"github.com/go-json-experiment/json"
)

const (
	model  = "gpt-5.4-mini"
	system = `Answer the question. End your reply with a last line that starts with "Answer:" and holds only your final answer.`
)

// anyCase spares the structs that replies and reports decode into their tags.
var anyCase = json.MatchCaseInsensitiveNames(true)

func question(i int) string {
	return fmt.Sprintf("What is %d plus %d? Work it out carefully.", 42+i, -i)
}

type bench struct {
	self, worthit, promptfoo, dir string
	rounds                        int
}

// A sample is what one process took.
type sample struct {
	cpu, wall float64 // seconds
	memory    float64 // peak MB
	latency   float64 // the median that it reported, in ms
}

// execute runs a program to its end. ok lists further exit codes that are no failure.
func execute(cmd *exec.Cmd, ok ...int) {
	var stderr bytes.Buffer
	cmd.Stderr = &stderr
	if err := cmd.Run(); err != nil && !slices.Contains(ok, cmd.ProcessState.ExitCode()) {
		check(fmt.Errorf("%v: %w\n%s", cmd, err, &stderr))
	}
}

// measure executes a program in the bench's folder.
func (b *bench) measure(cmd *exec.Cmd, ok ...int) sample {
	cmd.Dir = b.dir
	start := time.Now()
	execute(cmd, ok...)
	state := cmd.ProcessState
	peak := float64(state.SysUsage().(*syscall.Rusage).Maxrss) * 1024
	if runtime.GOOS == "darwin" { // which counts bytes
		peak /= 1024
	}
	return sample{cpu: (state.UserTime() + state.SystemTime()).Seconds(), wall: time.Since(start).Seconds(), memory: peak / 1e6}
}

// A load is a run's size, in two arms.
type load struct {
	url                         string
	tasks, repeats, concurrency int
}

// startServer returns the address of a server that answers after delay, and a function to stop it.
func (b *bench) startServer(delay time.Duration) (url string, stop func()) {
	server := exec.Command(b.self, "serve", delay.String())
	stdin, stdout := must(server.StdinPipe()), must(server.StdoutPipe())
	check(server.Start())
	must(fmt.Fscanln(stdout, &url))
	return url, func() { check(errors.Join(stdin.Close(), server.Wait())) }
}

// writeTasks holds no whole file in memory, since on Linux a child's peak memory starts from ours.
func (b *bench) writeTasks(n int) {
	file := must(os.Create(filepath.Join(b.dir, "tasks.jsonl")))
	w := bufio.NewWriter(file)
	for i := range n {
		fmt.Fprintf(w, `{"id":"task_%d","question":%q,"answer":"42"}`+"\n", i, question(i))
	}
	check(errors.Join(w.Flush(), file.Close()))
}

func (b *bench) runBare(l load) sample {
	var out bytes.Buffer
	cmd := exec.Command(b.self, "bare", l.url, strconv.Itoa(2*l.tasks*l.repeats), strconv.Itoa(l.concurrency))
	cmd.Stdout = &out
	s := b.measure(cmd)
	must(fmt.Fscan(&out, &s.latency))
	return s
}

// runWorthit makes a whole run: it reads the tasks, writes run.jsonl and prints the text report.
func (b *bench) runWorthit(l load) sample {
	check(os.RemoveAll(filepath.Join(b.dir, "run.jsonl")))
	return b.measure(exec.Command(b.worthit, "run", "--model", model, "--base-url", l.url, "--out", "run.jsonl",
		"--repeats", strconv.Itoa(l.repeats), "--concurrency", strconv.Itoa(l.concurrency)))
}

// runAndRead is runWorthit, with the latency that the run reports.
func (b *bench) runAndRead(l load) sample {
	s := b.runWorthit(l)
	out := must(exec.Command(b.worthit, "report", filepath.Join(b.dir, "run.jsonl"), "--format", "json").Output())
	var report struct {
		Arms []struct {
			Latency struct{ P50 float64 } `json:"latency_ms"`
		}
	}
	check(json.Unmarshal(out, &report, anyCase))
	for _, arm := range report.Arms {
		s.latency = max(s.latency, arm.Latency.P50)
	}
	return s
}

func median(values []float64) float64 { return slices.Sorted(slices.Values(values))[len(values)/2] }

// medians returns the median of each figure.
func medians(samples []sample) sample {
	var cpu, wall, memory, latency []float64
	for _, s := range samples {
		cpu, wall, memory, latency = append(cpu, s.cpu), append(wall, s.wall), append(memory, s.memory), append(latency, s.latency)
	}
	return sample{median(cpu), median(wall), median(memory), median(latency)}
}
