//go:build unix

package main

import (
	"bytes"
	"crypto/rand"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"syscall"
	"text/tabwriter"

	"github.com/go-json-experiment/json"
)

const agents = 16

// realisticKey is as long as one of OpenAI's, since the proxy looks for pieces of it in every stream.
func realisticKey() string {
	key := "sk-proj-"
	for range 6 {
		key += rand.Text()
	}
	return key
}

// runAsAgent does a job, given as JSON, and saves its timings.
func runAsAgent(given string) {
	var j job
	check(json.Unmarshal([]byte(given), &j))
	timings, file := j.work(), must(os.CreateTemp(j.Out, ""))
	check(errors.Join(json.MarshalWrite(file, timings), file.Close()))
	fmt.Println("Answer: 42")
}

// proxy measures what the proxy adds to an agent's requests, and its memory.
func (b *bench) proxy() {
	url, stop := b.startServer(0)
	defer stop()
	w := tabwriter.NewWriter(os.Stdout, 0, 0, 2, ' ', 0)
	fmt.Fprintf(w, "%d agents\thistory\tfirst token, direct\tadded (least to most)\twhole, direct\tadded (least to most)\tCPU added\n", agents)
	for i, a := range apis {
		for _, kb := range []int{4, 100} {
			fmt.Fprintf(w, "%s\t%d KB\t%s\n", a.name, kb, b.added(url, job{API: i, History: kb * 1000, Requests: 30, Tokens: 20, Paced: true}))
		}
	}
	fmt.Fprintf(w, "chat, server at 0 ms\t100 KB\t%s\n", b.added(url, job{History: 100_000, Requests: 60, Tokens: 20}))
	check(w.Flush())

	fmt.Fprintln(w, "\npeak memory\tstream of 1 MB\t50 MB\t500 MB")
	for i, a := range apis {
		fmt.Fprint(w, a.name)
		for _, size := range []int{1e6, 50e6, 500e6} {
			_, s := b.runAgents(url, 1, job{API: i, History: 4000, Requests: 1, Tokens: size / len(a.token), Proxied: true})
			fmt.Fprintf(w, "\t%.0f MB, %.1f s", s.memory, s.wall)
		}
		fmt.Fprintln(w)
	}
	check(w.Flush())
}

// added has the agents go straight to the server and through the proxy in turn, and returns the cells of a row.
func (b *bench) added(url string, j job) string {
	var first, whole, addedFirst, addedWhole, cpu []float64
	for range b.rounds {
		j.Proxied = false
		direct, alone := b.runAgents(url, agents, j)
		j.Proxied = true
		proxied, behind := b.runAgents(url, agents, j)
		cpu = append(cpu, 1000*(behind.cpu-alone.cpu)/float64(agents*(j.Requests+untimed)))
		first, addedFirst = append(first, direct.First), append(addedFirst, proxied.First-direct.First)
		whole, addedWhole = append(whole, direct.Whole), append(addedWhole, proxied.Whole-direct.Whole)
	}
	cells := func(direct, added []float64) string {
		return fmt.Sprintf("%.1f ms\t%+.1f ms (%+.1f to %+.1f)", median(direct), median(added), slices.Min(added), slices.Max(added))
	}
	return cells(first, addedFirst) + "\t" + cells(whole, addedWhole) + fmt.Sprintf("\t%.1f ms", median(cpu))
}

// runAgents has n agents do a job at once. It returns their medians, and what they took, with worthit if it ran them.
func (b *bench) runAgents(url string, n int, j job) (medians timing, s sample) {
	j.Out = must(os.MkdirTemp(b.dir, "timings"))
	given, env := string(must(json.Marshal(j))), append(os.Environ(), "BENCH_KEY="+realisticKey())
	var log bytes.Buffer
	if j.Proxied {
		b.writeTasks(n)
		check(os.RemoveAll(filepath.Join(b.dir, "run.jsonl")))
		// The reserve is the whole ceiling, so the nudge follows the first turn.
		config := fmt.Sprintf("arms: [{name: nudged, effort: none, notice: nudge, notice_text: %q}]\nceiling: 50000\nreserve: 50000\n", notice)
		check(os.WriteFile(filepath.Join(b.dir, "agent.yaml"), []byte(config), 0o600))
		cmd := exec.Command(b.worthit, "run", "--config", "agent.yaml", "--tasks", "tasks.jsonl", "--out", "run.jsonl", "--agent", shellWords(b.self, "agent", given),
			"--model", apis[j.API].model, "--base-url", url, "--api-key-env", "BENCH_KEY", "--max-cost", "1000", "--repeats", "1", "--concurrency", strconv.Itoa(n))
		cmd.Env, cmd.Stdout = env, &log
		s = b.measure(cmd)
	} else {
		var running []*exec.Cmd
		for range n {
			cmd := exec.Command(b.self, "agent", given)
			cmd.Env, cmd.Stderr = append(slices.Clip(env), "OPENAI_BASE_URL="+url, "OPENAI_API_KEY=none"), os.Stderr
			cmd.SysProcAttr = &syscall.SysProcAttr{Setsid: true} // as worthit starts them, since Linux may share the processor out by session
			check(cmd.Start())
			running = append(running, cmd)
		}
		var failed error
		for _, cmd := range running {
			failed = errors.Join(failed, cmd.Wait())
			s.cpu += (cmd.ProcessState.UserTime() + cmd.ProcessState.SystemTime()).Seconds()
		}
		check(failed)
	}
	var first, whole []float64
	for _, file := range must(os.ReadDir(j.Out)) {
		var timings []timing
		check(json.Unmarshal(must(os.ReadFile(filepath.Join(j.Out, file.Name()))), &timings))
		for _, t := range timings {
			first, whole = append(first, t.First), append(whole, t.Whole)
		}
	}
	if len(first) != n*j.Requests {
		check(fmt.Errorf("only %d of %d requests were timed\n%s", len(first), n*j.Requests, &log))
	}
	return timing{median(first), median(whole)}, s
}

// shellWords quotes words for --agent.
func shellWords(words ...string) (line string) {
	for _, word := range words {
		line += " '" + strings.ReplaceAll(word, "'", `'"'"'`) + "'"
	}
	return line[1:]
}
