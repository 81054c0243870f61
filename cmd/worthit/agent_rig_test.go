package main

import (
	"bytes"
	"context"
	"encoding/json"
	"fmt"
	"io"
	"net/http"
	"net/http/httptest"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/tidwall/gjson"

	"worthit/internal/testkit/fakeapi"
)

// A visit is one run of an agent, as the test that plays it sees it.
type visit struct {
	Args, Env   []string
	Dir, Prompt string

	t   *testing.T
	ctx context.Context // ends when the agent's process does
}

// An exit is how a test has its agent end.
type exit struct {
	Stdout, Stderr string
	Code           int
}

// playedAgent is the agent of these tests. It tells the test at the address in its
// first argument what it was given, and ends as the test says.
func playedAgent() {
	prompt, _ := io.ReadAll(os.Stdin)
	dir, _ := os.Getwd()
	given, _ := json.Marshal(visit{Args: os.Args[2:], Env: os.Environ(), Dir: dir, Prompt: string(prompt)})
	end := exit{Code: 99}
	if response, err := http.Post(os.Args[1], "", bytes.NewReader(given)); err == nil { //nolint:noctx,bodyclose // the process ends next
		_ = json.NewDecoder(response.Body).Decode(&end)
	}
	fmt.Print(end.Stdout)
	fmt.Fprint(os.Stderr, end.Stderr)
	os.Exit(end.Code)
}

// agentCommand returns a command whose every run is played by act.
func agentCommand(t *testing.T, act func(*visit) exit) string {
	server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		v := &visit{t: t, ctx: r.Context()}
		if body, err := io.ReadAll(r.Body); err == nil && json.Unmarshal(body, v) == nil {
			_ = json.NewEncoder(w).Encode(act(v))
		}
	}))
	t.Cleanup(server.Close)
	return "stand-in " + server.URL
}

const realKey = "sk-real-0123456789abcdefghij"

// An ownAgentRig is a runRig with a key, an agent, and a folder of its own for temporary files.
type ownAgentRig struct {
	*runRig
	agent, tmp string
}

func newOwnAgentRig(t *testing.T, tasks int, script fakeapi.Script, act func(*visit) exit) *ownAgentRig {
	tmp := t.TempDir()
	r := &ownAgentRig{newRunRig(t, tasks, script, "MY_KEY="+realKey, "TMPDIR="+tmp), agentCommand(t, act), tmp}
	t.Cleanup(func() {
		if left, _ := os.ReadDir(tmp); len(left) > 0 {
			t.Errorf("the run left %v behind", left)
		}
	})
	return r
}

func (r *ownAgentRig) args(flags string, more ...string) []string {
	return r.runRig.args("--api-key-env MY_KEY --repeats 1 "+flags, append(more, "--agent", r.agent)...)
}

func (r *ownAgentRig) run(flags string, more ...string) *result {
	r.t.Helper()
	return r.worthit(r.args(flags, more...)...)
}

// alone runs the agent with no model.
func (r *ownAgentRig) alone(flags string, more ...string) *result {
	r.t.Helper()
	return r.worthit(slices.Concat(strings.Fields("run --out run.jsonl --format json --repeats 1 "+flags), more, []string{"--agent", r.agent})...)
}

// attempt is the ledger's only attempt in an arm.
func (r *ownAgentRig) attempt(arm string) gjson.Result {
	r.t.Helper()
	found := slices.DeleteFunc(r.lines("attempt"), func(a gjson.Result) bool { return a.Get("arm").Str != arm })
	if len(found) != 1 {
		r.t.Fatalf("arm %s has %d attempts", arm, len(found))
	}
	return found[0]
}

func (v *visit) getenv(name string) (value string) {
	for _, entry := range v.Env {
		if rest, ok := strings.CutPrefix(entry, name+"="); ok {
			value = rest
		}
	}
	return value
}

// An answer is what the proxy sent back.
type answer struct {
	status int
	header http.Header
	body   string
	err    error
}

// send makes a request of the proxy. header is pairs of a name and a value.
func (v *visit) send(method, path, body string, header ...string) answer {
	request, err := http.NewRequestWithContext(v.ctx, method, v.getenv("ANTHROPIC_BASE_URL")+path, strings.NewReader(body))
	if err != nil {
		return answer{err: err}
	}
	request.Header.Set("Authorization", "Bearer "+v.getenv("OPENAI_API_KEY"))
	for pair := range slices.Chunk(header, 2) {
		request.Header.Set(pair[0], pair[1])
	}
	response, err := http.DefaultClient.Do(request)
	if err != nil {
		return answer{err: err}
	}
	defer func() { _ = response.Body.Close() }()
	text, err := io.ReadAll(response.Body)
	return answer{response.StatusCode, response.Header, string(text), err}
}

// chat sends messages to a model, with further fields that end in a comma.
func (v *visit) chat(model, fields string, messages ...string) answer {
	return v.send("POST", "/v1/chat/completions", fmt.Sprintf(`{"model":%q,%s"messages":[%s]}`, model, fields, strings.Join(messages, ",")))
}

func userSays(text string) string {
	return fmt.Sprintf(`{"role":"user","content":%q}`, strings.TrimSpace(text))
}

const (
	armModel  = "gpt-5.4-mini"
	withTools = `"tools":[{"type":"function","function":{"name":"look"}}],`
)

// askOnce is an agent that passes its prompt on, and prints the reply.
func askOnce(v *visit) exit {
	return exit{Stdout: gjson.Get(v.chat(armModel, "", userSays(v.Prompt)).body, "choices.0.message.content").Str + "\n"}
}

// loop is an agent that answers tool calls until there is none. It calls between, if set, before each later turn.
func loop(between func(v *visit)) func(*visit) exit {
	return func(v *visit) exit {
		history := []string{`{"role":"system","content":"You are an agent."}`, userSays(v.Prompt)}
		for {
			a := v.chat(armModel, withTools, history...)
			message := gjson.Get(a.body, "choices.0.message")
			if a.status != http.StatusOK {
				return exit{Stderr: a.body, Code: 1}
			} else if !message.Get("tool_calls").Exists() {
				return exit{Stdout: message.Get("content").Str}
			}
			history = append(history, message.Raw, fmt.Sprintf(`{"role":"tool","tool_call_id":%s,"content":"seen"}`, message.Get("tool_calls.0.id").Raw))
			if between != nil {
				between(v)
			}
		}
	}
}

// lookThenSolve calls a tool for 100 tokens in so many turns, and then answers. It keeps to the cap.
func lookThenSolve(turns int) fakeapi.Script {
	return func(q *fakeapi.Request) fakeapi.Reply {
		reply := fakeapi.Solve(q)
		if q.Get("tools").Exists() && q.Turn <= turns {
			reply = fakeapi.Reply{Calls: []fakeapi.Call{{Name: "look", Arguments: "{}"}}, Input: 100, Output: 100}
		}
		if q.MaxTokens > 0 && reply.Output > q.MaxTokens {
			reply.Output, reply.Finish = q.MaxTokens, "length"
		}
		return reply
	}
}

// is checks the value at a gjson path of a line or a body.
func is(t *testing.T, document, path, want string) {
	t.Helper()
	if got := valueAt(document, path); got != want {
		t.Errorf("%s is %s, want %s, in %.2000s", path, got, want, document)
	}
}

// needClient returns a PATH that starts with the folders in WORTHIT_TEST_CLIENTS, one of which
// must have the program. The user's own copy is never run, since it may be of any version.
func needClient(t *testing.T, program string) (path string) {
	t.Helper()
	folders := os.Getenv("WORTHIT_TEST_CLIENTS")
	for _, folder := range filepath.SplitList(folders) {
		if _, err := os.Stat(filepath.Join(folder, program)); err == nil {
			return "PATH=" + folders + string(filepath.ListSeparator) + os.Getenv("PATH")
		}
	}
	if os.Getenv("WORTHIT_TEST_REQUIRE_ALL") == "1" {
		t.Fatalf("no folder in WORTHIT_TEST_CLIENTS has %s, and WORTHIT_TEST_REQUIRE_ALL=1 forbids skipping", program)
	}
	t.Skipf("no folder in WORTHIT_TEST_CLIENTS has %s; .ci/run installs it", program)
	return ""
}
