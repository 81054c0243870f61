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
	"strings"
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

// measure runs a program in the bench's folder. ok lists further exit codes that are no failure.
func (b *bench) measure(cmd *exec.Cmd, ok ...int) (sample, error) {
	var stderr bytes.Buffer
	cmd.Dir, cmd.Stderr = b.dir, &stderr
	start := time.Now()
	if err := cmd.Run(); err != nil && !slices.Contains(ok, cmd.ProcessState.ExitCode()) {
		return sample{}, fmt.Errorf("%v: %w\n%s", cmd, err, &stderr)
	}
	state := cmd.ProcessState
	peak := float64(state.SysUsage().(*syscall.Rusage).Maxrss) * 1024
	if runtime.GOOS == "darwin" { // which counts bytes
		peak /= 1024
	}
	return sample{cpu: (state.UserTime() + state.SystemTime()).Seconds(), wall: time.Since(start).Seconds(), memory: peak / 1e6}, nil
}

// A load is a run's size, in two arms.
type load struct {
	url                         string
	tasks, repeats, concurrency int
}

// withServer calls use with the address of a server that answers after delay.
func (b *bench) withServer(delay time.Duration, use func(url string) error) error {
	server := exec.Command(b.self, "serve", delay.String())
	stdin, err := server.StdinPipe()
	if err != nil {
		return err
	}
	stdout, err := server.StdoutPipe()
	if err != nil {
		return err
	}
	if err := server.Start(); err != nil {
		return err
	}
	url, err := bufio.NewReader(stdout).ReadString('\n')
	if err == nil {
		err = use(strings.TrimSpace(url))
	}
	return errors.Join(err, stdin.Close(), server.Wait())
}

func (b *bench) writeTasks(n int) error {
	file, err := os.Create(filepath.Join(b.dir, "tasks.jsonl"))
	if err != nil {
		return err
	}
	w := bufio.NewWriter(file)
	for i := range n {
		fmt.Fprintf(w, `{"id":"task_%d","question":%q,"answer":"42"}`+"\n", i, question(i))
	}
	return errors.Join(w.Flush(), file.Close())
}

func (b *bench) runBare(l load) (sample, error) {
	var out bytes.Buffer
	cmd := exec.Command(b.self, "bare", l.url, strconv.Itoa(2*l.tasks*l.repeats), strconv.Itoa(l.concurrency))
	cmd.Stdout = &out
	s, err := b.measure(cmd)
	if err == nil {
		s.latency, err = strconv.ParseFloat(strings.TrimSpace(out.String()), 64)
	}
	return s, err
}

// runWorthit makes a whole run: it reads the tasks, writes run.jsonl and prints the text report.
func (b *bench) runWorthit(l load) (sample, error) {
	if err := os.RemoveAll(filepath.Join(b.dir, "run.jsonl")); err != nil {
		return sample{}, err
	}
	return b.measure(exec.Command(b.worthit, "run", "--model", model, "--base-url", l.url, "--out", "run.jsonl",
		"--repeats", strconv.Itoa(l.repeats), "--concurrency", strconv.Itoa(l.concurrency)))
}

// runAndRead is runWorthit, with the latency that the run reports.
func (b *bench) runAndRead(l load) (sample, error) {
	s, err := b.runWorthit(l)
	if err != nil {
		return s, err
	}
	out, err := exec.Command(b.worthit, "report", filepath.Join(b.dir, "run.jsonl"), "--format", "json").Output()
	if err != nil {
		return s, err
	}
	var report struct {
		Arms []struct {
			Latency struct{ P50 float64 } `json:"latency_ms"`
		}
	}
	err = json.Unmarshal(out, &report, anyCase)
	for _, arm := range report.Arms {
		s.latency = max(s.latency, arm.Latency.P50)
	}
	return s, err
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
