//go:build linux && !race

// Real clients take seconds to start, so their tests do not run again under the race detector.

package main

import (
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"worthit/internal/testkit/realserver"
)

func repoPath(t *testing.T, name string) string {
	t.Helper()
	path, err := filepath.Abs(filepath.Join(repoRoot, name))
	if err != nil {
		t.Fatal(err)
	}
	return path
}

// An sdkRun is a run of testdata/agents/sdk_agent.py, which llama-server has call its tool once and then answer.
type sdkRun struct {
	*result
	*runRig
	seen []string // the usage that each attempt's SDK gave: [input, cached, output] for each reply
}

func runSDK(t *testing.T, api, url, flags string, env ...string) sdkRun {
	t.Helper()
	r, folder := &runRig{sandbox: newSandbox(t, env...)}, t.TempDir()
	r.write("tasks.jsonl", tinyTasks)
	args := strings.Fields("run --limit 1 --repeats 1 --temperature 0 --concurrency 2 --format json --out run.jsonl --provider llamacpp " +
		"--api-key-env LLAMA_KEY --model " + realserver.Model + " --base-url " + url + " --extra " + realserver.OneToolRound + " " + flags)
	agent := fmt.Sprintf("python3 %q %s {model} %q", repoPath(t, "cmd/worthit/testdata/agents/sdk_agent.py"), api, folder)
	run := sdkRun{result: r.worthit(append(args, "--agent", agent)...).exits(0), runRig: r}
	files, _ := filepath.Glob(filepath.Join(folder, "*")) // the pattern is valid
	for _, file := range files {
		usage, err := os.ReadFile(file)
		if err != nil {
			t.Fatal(err)
		}
		run.seen = append(run.seen, "["+strings.Join(strings.Fields(string(usage)), ",")+"]")
	}
	return run
}

// stored is a part of each attempt in the ledger, by arm.
func (r *runRig) stored(path string) map[string]string {
	byArm := map[string]string{}
	for _, attempt := range r.lines("attempt") {
		byArm[attempt.Get("arm").Str] = valueAt(attempt.Raw, path)
	}
	return byArm
}

func (r *runRig) stores(arm, path, want string) {
	r.t.Helper()
	if got := r.stored(path)[arm]; got != want {
		r.t.Errorf("arm %s has %s = %s, want %s\n%s", arm, path, got, want, r.stored("@this")[arm])
	}
}

func TestRealSDKsOnRealLlamaServer(t *testing.T) {
	t.Parallel()
	path := needClient(t, "python3")
	url, key := realserver.Llama(t)
	for _, api := range []string{"chat", "responses", "messages"} {
		t.Run(api, func(t *testing.T) {
			r := runSDK(t, api, url, "", path, "LLAMA_KEY="+key)
			r.has("arms.#.name", `["none","high"]`).has("arms.#.correct", "[1,1]").has("arms.#.showed_reasoning", "[0,1]")
			for arm, usage := range r.stored("requests.#.usage.[input,cached,output]") {
				if !slices.Contains(r.seen, usage) {
					t.Errorf("arm %s: the ledger has the usage %s, and the SDK saw %s", arm, usage, r.seen)
				}
				r.stores(arm, "requests.#.turn", "[1,2]")
				r.stores(arm, "rounds.#.calls.#.[name,result]", `[[["add","4"]]]`)
			}
			if output := r.json("arms.#.output_tokens").Array(); output[0].Int() >= output[1].Int() {
				t.Errorf("output tokens without and with thinking: %v", output)
			}

			// This ceiling just fits the arm that does not think.
			ceiling := r.json("arms.0.output_tokens").Int() + 1
			r = runSDK(t, api, url, fmt.Sprint("--ceiling ", ceiling), path, "LLAMA_KEY="+key)
			r.has("arms.#.outcomes", `[{"correct":1},{"cut_off":1}]`).has("arms.1.output_tokens", fmt.Sprint(ceiling))
			r.stores("high", "at_limit", "true")
		})
	}
}
