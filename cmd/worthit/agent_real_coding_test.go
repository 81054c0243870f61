//go:build linux && !race

package main

import (
	"encoding/json"
	"net"
	"os"
	"slices"
	"strings"
	"testing"

	"worthit/internal/testkit/fakeapi"
)

// A codingAgent is a real one, run by its recipe against a scripted server.
type codingAgent struct {
	program, recipe string // the recipe is what follows examples/recipes/
	model, api      string
	shell           func(command string) fakeapi.Call
	read, edit      fakeapi.Call // of greeting.txt
	background      fakeapi.Call // returns while fixAndWait is still running
}

func toolCall(name string, arguments map[string]any) fakeapi.Call {
	encoded, _ := json.Marshal(arguments) // they hold only plain values
	return fakeapi.Call{Name: name, Arguments: string(encoded)}
}

func shellTool(name, field string) func(string) fakeapi.Call {
	return func(command string) fakeapi.Call { return toolCall(name, map[string]any{field: command}) }
}

func pi(provider, model, api string) codingAgent {
	return codingAgent{
		program: "pi", recipe: "pi.sh " + provider + " {model}", model: model, api: api, shell: shellTool("bash", "command"),
		read: fakeapi.Call{Name: "read", Arguments: `{"path":"greeting.txt"}`},
		edit: fakeapi.Call{Name: "edit", Arguments: `{"path":"greeting.txt","edits":[{"oldText":"helo","newText":"hello"}]}`},

		background: toolCall("bash", map[string]any{"command": fixAndWait + " >/dev/null 2>&1 &"}),
	}
}

func TestRealPi(t *testing.T) {
	t.Parallel()
	onChat := pi("chat", "gpt-5.4-mini", "chat")
	t.Run("chat", onChat.checkAll)
	// For these models Pi sets an effort of its own among the turns.
	t.Run("responses", pi("openai", "gpt-6-luna", "responses").checkArms)
	t.Run("messages", pi("anthropic", "claude-opus-5-5", "messages").checkArms)
	t.Run("compaction", func(t *testing.T) {
		long := onChat.shell("seq 1 30000 | paste -s | fold -w 200")
		r := onChat.rig(t, func(q *fakeapi.Request) fakeapi.Reply {
			switch reply := callReply(long); {
			case !q.Get("tools").Exists():
				return fakeapi.Reply{Text: "The file has a typo.", Input: 1000, Output: 2000}
			case q.N == 3:
				reply.Input = 120_000 // near the end of the context
				return reply
			case q.N < 3:
				return reply
			}
			return doneReply
		})
		r.run("{ceiling: 20000, reserve: 15000, arms: [{name: nudge, notice: nudge}]}").exits(0)
		r.stores("nudge", "requests.#.[turn,side]", "[[1],[2],[3],[4,true],[4]]")
		for _, q := range r.server.Requests() {
			if strings.Contains(q.Body, "[Budget: only 12000 tokens") != (q.N == 5) {
				t.Errorf("the nudge belongs in request 5 alone, and request %d is %.300s", q.N, q.Body)
			}
		}
	})
}

// Codex and Claude Code are large, so only .ci/more-agents runs them.
func needNoNetwork(t *testing.T) {
	if os.Getenv("WORTHIT_TEST_MORE_AGENTS") != "1" {
		t.Skip("run .ci/more-agents")
	}
	links, err := net.Interfaces()
	if err != nil || slices.ContainsFunc(links, func(l net.Interface) bool { return l.Flags&(net.FlagUp|net.FlagLoopback) == net.FlagUp }) {
		t.Fatalf("this test needs a network namespace with only loopback, and has %v, %v", links, err)
	}
}

func TestRealCodex(t *testing.T) {
	needNoNetwork(t)
	shell := shellTool("exec_command", "cmd")
	codingAgent{
		program: "codex", recipe: "codex.sh {model} --sandbox workspace-write", model: "gpt-5.4-mini", api: "responses", shell: shell,
		read: shell("cat greeting.txt"),
		edit: shell("apply_patch <<'END'\n*** Begin Patch\n*** Update File: greeting.txt\n@@\n-helo\n+hello\n*** End Patch\nEND"),

		background: toolCall("exec_command", map[string]any{"cmd": fixAndWait, "yield_time_ms": 250}),
	}.checkAll(t)
}

func TestRealClaudeCode(t *testing.T) {
	needNoNetwork(t)
	claude := codingAgent{
		program: "claude", recipe: "claude.sh {model} --permission-mode acceptEdits --allowedTools Bash",
		model: "claude-opus-5-5", api: "messages", shell: shellTool("Bash", "command"),
		read: fakeapi.Call{Name: "Read", Arguments: `{"file_path":"greeting.txt"}`},
		edit: fakeapi.Call{Name: "Edit", Arguments: `{"file_path":"greeting.txt","old_string":"helo","new_string":"hello"}`},

		background: toolCall("Bash", map[string]any{"command": fixAndWait, "run_in_background": true}),
	}
	claude.checkAll(t)

	claude.model = "claude-sonnet-5"
	t.Run("thinking off", func(t *testing.T) {
		r := claude.rig(t, claude.fixes)
		r.run("efforts: [none, high]").exits(0).has("arms.#.correct", "[0,1]").has("arms.#.showed_reasoning", "[0,1]")
		for _, q := range r.server.Requests() {
			if strings.Contains(q.Body, "tokens left") {
				t.Fatalf("Claude Code counts down by itself: %s", q.Get("messages").Raw)
			}
		}
	})
	t.Run("a subagent in the background", func(t *testing.T) {
		begun := make(chan struct{})
		r := claude.rig(t, func(q *fakeapi.Request) fakeapi.Reply {
			switch helper := strings.Contains(q.Get("messages.0").Raw, "Wait a little"); {
			case helper && q.Turn == 1:
				close(begun)
				return callReply(claude.shell("sleep 1"))
			case q.Turn == 1:
				return callReply(fakeapi.Call{Name: "Agent", Arguments: `{"description":"wait","prompt":"Wait a little"}`})
			}
			q.Await(begun) // a model takes longer to answer than a subagent to start
			return doneReply
		})
		r.run("{ceiling: 50000, arms: [{name: countdown, notice: countdown}]}").exits(0)
		r.stores("countdown", "requests.#(side==true)#|#", "2")
		for _, q := range r.server.Requests() {
			if strings.Contains(q.Get("messages.0").Raw, "Wait a little") && strings.Contains(q.Body, "[Budget:") {
				t.Errorf("the subagent got a notice: %s", q.Get("messages").Raw)
			}
		}
	})
	t.Run("with no proxy", func(t *testing.T) {
		r := claude.rig(t, claude.fixes)
		r.env = append(r.env, "ANTHROPIC_BASE_URL="+strings.TrimSuffix(r.server.URL, "/v1"), "ANTHROPIC_API_KEY="+upstreamKey)
		agent := r.documented("claude-alone.sh --permission-mode acceptEdits --allowedTools Bash") + " --model claude-sonnet-5 --effort high"
		report := r.worthit(append(strings.Fields("run --workspace project --repeats 1 --format json --out run.jsonl"),
			"--check", "grep -qx hello greeting.txt", "--agent", agent)...).exits(0).has("arms.0.correct", "1").has("arms.0.output_tokens", "8000")
		r.stores(report.json("arms.0.name").Str, "[reply,requests.0.usage.input,requests.0.priced_by]", `["Done.",4000,"agent"]`)
		hasAbout(report, "spent_usd", 4*(400*2+600*0.2+2000*10)/1e6)
	})
}
