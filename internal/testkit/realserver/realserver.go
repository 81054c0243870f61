// Package realserver starts a real llama-server or Ollama for a test, on a free
// loopback port, with a tiny model that it writes itself.
//
// The model ignores the question (see [WriteModel]), so these servers test the
// protocol: templates, token counts, cuts, streams and errors are their own work.
package realserver

import (
	"fmt"
	"net"
	"net/http"
	"os"
	"os/exec"
	"path/filepath"
	"strconv"
	"testing"
	"time"
)

// Model is the name under which both servers offer the model.
const Model = "tiny"

// OneToolRound holds the extra request fields that make llama-server, at
// temperature 0, call a tool once and then say "The answer is 4.". The bias is
// for the token <tool_call>. A free string argument comes back empty, and one
// with a single enum value comes back as that value.
const OneToolRound = `{"logit_bias":[[262,11]]}`

// Need returns the path of a program on PATH. Without it the test is skipped,
// or fails if WORTHIT_TEST_REQUIRE_ALL is 1, so that CI cannot pass by skipping.
func Need(t testing.TB, program string) string {
	t.Helper()
	path, err := exec.LookPath(program)
	switch {
	case err == nil:
	case os.Getenv("WORTHIT_TEST_REQUIRE_ALL") == "1":
		t.Fatalf("%s is not on PATH, and WORTHIT_TEST_REQUIRE_ALL=1 forbids skipping", program)
	default:
		t.Skipf("%s is not on PATH", program)
	}
	return path
}

// Llama starts llama-server, with two slots of 16,384 tokens, until the test ends.
func Llama(t testing.TB) (baseURL, key string) {
	t.Helper()
	program, dir := Need(t, "llama-server"), modelDir(t)
	key = "llama-test-key"
	address := Serve(t, "/health", func(port string) *exec.Cmd {
		return command(dir, program, "-m", "tiny.gguf", "-a", Model, "--host", "127.0.0.1", "--port", port,
			"-t", "1", "-np", "2", "-c", strconv.Itoa(2*contextSize), "--offline", "--no-ui", "--api-key", key)
	})
	return "http://" + address + "/v1", key
}

// The template has no tools, so Ollama rejects a request that offers any.
const modelfile = `FROM ./tiny.gguf
PARAMETER num_thread 1
PARAMETER num_ctx %d
PARAMETER repeat_penalty 1
TEMPLATE """{{- range .Messages }}<|im_start|>{{ .Role }}
{{ if .Thinking }}<think>{{ .Thinking }}</think>{{ end }}{{ .Content }}<|im_end|>
{{ end }}<|im_start|>assistant
<think>
{{ if and .IsThinkSet (not .Think) }}</think>

{{ end }}"""
`

// Ollama starts Ollama, with its cloud features off, until the test ends.
func Ollama(t testing.TB) (baseURL string) {
	t.Helper()
	program, dir := Need(t, "ollama"), modelDir(t)
	if err := os.WriteFile(filepath.Join(dir, "Modelfile"), fmt.Appendf(nil, modelfile, contextSize), 0o644); err != nil {
		t.Fatal(err)
	}
	ollama := func(address string, args ...string) *exec.Cmd {
		cmd := command(dir, program, args...)
		cmd.Env = append(cmd.Env, "OLLAMA_HOST="+address, "OLLAMA_NO_CLOUD=1")
		return cmd
	}
	address := Serve(t, "/api/version", func(port string) *exec.Cmd { return ollama("127.0.0.1:"+port, "serve") })
	if out, err := ollama(address, "create", Model, "-f", "Modelfile").CombinedOutput(); err != nil {
		t.Fatalf("ollama create: %v\n%s", err, out)
	}
	return "http://" + address + "/v1"
}

func modelDir(t testing.TB) string {
	t.Helper()
	dir := t.TempDir()
	if err := WriteModel(filepath.Join(dir, "tiny.gguf"), 0.75); err != nil {
		t.Fatal(err)
	}
	return dir
}

// command runs a program with dir as its home, and none of the user's settings
// for it, which would change what the tests see.
func command(dir, program string, args ...string) *exec.Cmd {
	cmd := exec.Command(program, args...)
	cmd.Dir = dir
	cmd.Env = []string{"HOME=" + dir, "USERPROFILE=" + dir}
	for _, name := range []string{"PATH", "LD_LIBRARY_PATH", "DYLD_LIBRARY_PATH", "SYSTEMROOT"} {
		if value, ok := os.LookupEnv(name); ok {
			cmd.Env = append(cmd.Env, name+"="+value)
		}
	}
	return cmd
}

// Serve starts a server and returns its address once the health path answers.
// Another process may take the port first, so an early exit is tried again.
func Serve(t testing.TB, health string, server func(port string) *exec.Cmd) string {
	t.Helper()
	for try := 1; ; try++ {
		port := freePort(t)
		cmd := server(port)
		log, err := os.CreateTemp(cmd.Dir, "log")
		if err != nil {
			t.Fatal(err)
		}
		cmd.Stdout, cmd.Stderr = log, log
		if err := cmd.Start(); err != nil {
			t.Fatal(err)
		}
		exited := make(chan struct{})
		go func() {
			_ = cmd.Wait()
			_ = log.Close()
			close(exited)
		}()
		t.Cleanup(func() { stop(cmd.Process, exited) })

		address := "127.0.0.1:" + port
		if becomesReady("http://"+address+health, exited) {
			return address
		}
		if try == 3 {
			out, _ := os.ReadFile(log.Name())
			t.Fatalf("%s did not start:\n%s", cmd.Path, out[max(0, len(out)-4000):])
		}
	}
}

func freePort(t testing.TB) string {
	t.Helper()
	l, err := net.Listen("tcp", "127.0.0.1:0")
	if err != nil {
		t.Fatal(err)
	}
	defer func() { _ = l.Close() }()
	return strconv.Itoa(l.Addr().(*net.TCPAddr).Port)
}

func becomesReady(url string, exited <-chan struct{}) bool {
	client := http.Client{Timeout: 5 * time.Second, Transport: &http.Transport{DisableKeepAlives: true}}
	for deadline := time.Now().Add(time.Minute); time.Now().Before(deadline); {
		select {
		case <-exited:
			return false
		case <-time.After(25 * time.Millisecond):
		}
		if response, err := client.Get(url); err == nil {
			_ = response.Body.Close()
			if response.StatusCode == http.StatusOK {
				return true
			}
		}
	}
	return false
}

// stop interrupts first, since only then does Ollama end the runner that it started.
func stop(process *os.Process, exited <-chan struct{}) {
	if process.Signal(os.Interrupt) == nil {
		select {
		case <-exited:
			return
		case <-time.After(10 * time.Second):
		}
	}
	_ = process.Kill()
	<-exited
}
