//go:build unix

package main

import (
	"errors"
	"fmt"
	"net"
	"os"
	"os/exec"
	"path/filepath"
	"strconv"
	"strings"

	"github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"
)

// onlyLoopback keeps promptfoo, which calls home even with telemetry off, from
// running where it could.
func onlyLoopback() {
	for _, i := range must(net.Interfaces()) {
		if i.Flags&net.FlagUp != 0 && i.Flags&net.FlagLoopback == 0 {
			check(errors.New("promptfoo calls home, so it runs only in a network namespace with nothing but loopback\nhint: see `go doc ./bench`"))
		}
	}
}

func (b *bench) promptfooCommand(args ...string) *exec.Cmd {
	cmd := exec.Command(b.promptfoo, args...)
	cmd.Env = []string{
		"PATH=" + os.Getenv("PATH"), "HOME=" + b.dir, "OPENAI_API_KEY=unused",
		"PROMPTFOO_DISABLE_TELEMETRY=1", "PROMPTFOO_DISABLE_UPDATE=1", "PROMPTFOO_DISABLE_SHARING=1",
	}
	return cmd
}

// runPromptfoo gives promptfoo the same requests and a check of each answer.
// The model is one that it knows, or it would drop the effort.
func (b *bench) runPromptfoo(l load) sample {
	var config strings.Builder
	prompt := must(json.Marshal([]message{{"system", system}, {"user", "{{question}}"}}))
	fmt.Fprintf(&config, "prompts: [%q]\nproviders:\n", prompt)
	for _, effort := range []string{"none", "high"} {
		fmt.Fprintf(&config, "  - {id: 'openai:chat:%s', label: %s, config: {apiBaseUrl: %q, reasoning_effort: %[2]s}}\n", model, effort, l.url)
	}
	config.WriteString("defaultTest: {assert: [{type: contains, value: 'Answer: 42'}]}\ntests:\n")
	for i := range l.tasks {
		fmt.Fprintf(&config, "  - vars: {question: %q}\n", question(i))
	}
	check(os.WriteFile(filepath.Join(b.dir, "promptfooconfig.yaml"), []byte(config.String()), 0o666))
	const someTestsFailed = 100
	s := b.measure(b.promptfooCommand("eval", "--no-cache", "--no-table", "--no-progress-bar",
		"--max-concurrency", strconv.Itoa(l.concurrency), "--output", "promptfoo.jsonl"), someTestsFailed)

	// The latency is the median that promptfoo recorded, if it got every reply.
	file := must(os.Open(filepath.Join(b.dir, "promptfoo.jsonl")))
	defer func() { check(errors.Join(file.Close(), os.Remove(file.Name()))) }()
	var latencies []float64
	for decoder := jsontext.NewDecoder(file); decoder.PeekKind() != 0; {
		var result struct {
			LatencyMS float64
			Response  struct{ Output string }
		}
		check(json.UnmarshalDecode(decoder, &result, anyCase))
		if result.Response.Output != "" {
			latencies = append(latencies, result.LatencyMS)
		}
	}
	if want := 2 * l.tasks; len(latencies) != want {
		check(fmt.Errorf("promptfoo got %d replies, not %d", len(latencies), want))
	}
	s.latency = median(latencies)
	return s
}
