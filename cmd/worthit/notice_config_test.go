package main

import (
	"cmp"
	"fmt"
	"os"
	"regexp"
	"slices"
	"strings"
	"testing"

	"worthit/internal/provider"
	"worthit/internal/testkit/fakeapi"
)

func TestConfigVersion1Runs(t *testing.T) {
	t.Parallel()
	fixture, err := os.ReadFile("../../internal/config/testdata/version1.yaml")
	if err != nil {
		t.Fatal(err)
	}
	rig := agentRig{newSandbox(t, "SHARED_KEY=shared-secret", "OWN_KEY=own-secret"), fakeapi.New(t, func(r *fakeapi.Request) fakeapi.Reply {
		if r.Turn == 1 {
			return fakeapi.Reply{Calls: []fakeapi.Call{{Name: "build", Arguments: `{"package":"a"}`}}, Input: 690, Output: 10}
		}
		return fakeapi.Reply{Text: fmt.Sprintf("Reply %d.\nFinal: %d", r.N, r.Task()+100), Input: 100, Output: 10}
	})}
	rig.write("project/config.yaml", strings.ReplaceAll(string(fixture), "http://127.0.0.1:9/v1", rig.server.URL))
	rig.write("project/tasks.jsonl", fakeapi.Tasks(3))
	rig.write("project/files/a.txt", "alpha")
	rig.worthit("run", "--config", "project/config.yaml").exits(0).
		has("run.[tasks,repeats,seed,concurrency,ceiling,meter,reserve]", `[2,2,10,1,900,"total",200]`).
		has("arms.#.[name,correct]", `[["control",4],["told",4],["elsewhere",4]]`).has("gates.#.rule", `["p95=10m","p95=10m","p95=10m"]`)
	for _, saved := range []string{"one.md", "one.csv"} {
		if !strings.Contains(rig.read("project/"+saved), "elsewhere") {
			t.Errorf("%s holds no report", saved)
		}
	}
	wantSame(t, "settings", rig.lines("project/runs/one.jsonl", "settings")[0].Get("[strict_prefix,max_turns,timeout_ms,no_arm_check,capped]").Raw,
		"[true,6,90000,true,true]")

	var got []string
	for _, r := range rig.server.Requests() {
		if r.Turn == 2 {
			got = append(got, fmt.Sprintf("%s %s%s %s %q %q", r.Header.Get("Authorization"), r.Header.Get("X-Team"), r.Header.Get("X-Own"),
				r.Get("[model,reasoning_effort,temperature,top_p,logit_bias,top_k,stream,tools.#.function.name]").Raw,
				regexp.MustCompile(`Answer the question.*"Final:".*`).ReplaceAllString(r.System, "ASK"), toolResults(r)[0]))
		}
	}
	slices.Sort(got)
	const digest = `status: ok (exit status 0)\nartifact: it\n[1 line of output clipped]`
	wantSame(t, "each arm's second request", slices.Compact(got), []string{
		`Bearer own-secret 1 ["gpt-5.4","high",1,0.9,{"50256":-100},40,true,["read","build"]] "Be quick.\n\nASK" "` + digest + `\n\n200 left."`,
		`Bearer shared-secret evals ["gpt-5.4-mini","low",0.2,0.9,{"50256":-100},["list","read","search","calc","build"]] "Be exact.\n请仔细计算。\n\n\nASK" "built it\n"`,
		`Bearer shared-secret evals ["gpt-5.4-mini","low",0.2,0.9,{"50256":-100},["read","build"]] "Be exact.\n请仔细计算。\n\n\nASK\n\nSpend 900 at most." "` + digest + `"`,
	})

	sent := len(rig.server.Requests())
	rig.worthit("run", "--config", "project/config.yaml").exits(0).says("resuming")
	wantSame(t, "requests after resuming", len(rig.server.Requests()), sent)
}

// Each case gives, for every arm, its provider, key variable and header.
func TestConfigKeysStayWithTheirVendor(t *testing.T) {
	t.Parallel()
	const (
		shared  = "api_key_env: KEY\nheader: {X-Secret: s}\n"
		byModel = "model: gpt-5.4-mini\n" + shared
		local   = "http://127.0.0.1:9/v1"
	)
	for _, c := range []struct{ config, flags, want string }{
		{byModel, "", "openai KEY s"},
		{byModel, "--model gpt-5.4", "openai KEY s"},
		{byModel, "--provider openai", "openai KEY s"},
		{byModel, "--base-url " + local, "generic KEY s"},
		{byModel, "--model claude-haiku-4-5", "anthropic"},
		{byModel, "--provider openrouter", "openrouter"},
		{byModel, "--base-url https://openrouter.ai/api/v1", "openrouter"},
		{byModel, "--provider openrouter --api-key-env OTHER", "openrouter OTHER"},
		{byModel + "provider: openrouter", "--model claude-haiku-4-5", "openrouter KEY s"},
		{byModel + "provider: openrouter", "--provider groq", "groq"},
		{byModel + "base_url: " + local, "--provider vllm", "vllm KEY s"},
		{byModel + "base_url: " + local, "--base-url https://api.openai.com/v1", "openai"},
		{byModel + "base_url: " + local, "--model demo", "demo"},
		{shared, "--model claude-haiku-4-5", "anthropic KEY s"},
		{byModel + "arms: [{name: a}, {model: gpt-5.4}, {model: claude-haiku-4-5}]", "", "openai KEY s, openai KEY s, anthropic"},
		{byModel + "arms: [{name: a, provider: groq}, {name: b, base_url: '" + local + "'}]", "", "groq, generic"},
		{byModel + "arms: [{name: a, provider: groq, api_key_env: OTHER}, {model: gpt-5.4}]", "--model demo", "demo, demo"},
	} {
		s := newSandbox(t)
		s.write("c.yaml", c.config)
		o, err := (&app{stderr: new(strings.Builder)}).parseRun(append([]string{"--config", s.path("c.yaml")}, strings.Fields(c.flags)...))
		if err != nil {
			t.Fatal(err)
		}
		arms := o.spec.Arms
		if arms == nil {
			arms = append(arms, o.spec.Base)
		}
		var got []string
		for _, arm := range arms {
			// The route names the provider even where a key is missing.
			choice := provider.Choice{Model: cmp.Or(arm.Model, "any"), Provider: arm.Provider, BaseURL: arm.BaseURL, KeyEnv: arm.KeyEnv}
			route, _ := provider.Resolve(choice, func(name string) string { return map[string]string{arm.KeyEnv: "set"}[name] })
			got = append(got, strings.TrimSpace(cmp.Or(route.Provider, arm.Provider)+" "+arm.KeyEnv+" "+arm.Header.Get("X-Secret")))
		}
		wantSame(t, c.config+" with "+c.flags, strings.Join(got, ", "), c.want)
	}
}

func TestArmElsewhereGetsNoSharedKey(t *testing.T) {
	t.Parallel()
	rig, other := newAgentRig(t, 2, fakeapi.Solve, "OPENAI_API_KEY=vendor-secret"), fakeapi.New(t, fakeapi.Solve)
	rig.write("c.yaml", fmt.Sprintf("provider: openai\nheader: {X-Token: header-secret}\narms: [{name: here}, {name: there, base_url: '%s'}]", other.URL))
	r := rig.run("--config", "c.yaml", "--api", "chat").exits(0).has("arms.#.correct", "[2,2]")
	credentials := func(r *fakeapi.Request) string { return r.Header.Get("Authorization") + r.Header.Get("X-Token") }
	wantSame(t, "here", credentials(rig.server.Requests()[0]), "Bearer vendor-secretheader-secret")
	wantSame(t, "there", credentials(other.Requests()[0]), "")
	if all := r.stdout + r.stderr + rig.read("run.jsonl"); strings.Contains(all, "-secret") {
		t.Errorf("a key was written:\n%s", all)
	}
}

func TestConfigPageNamesEveryArmKey(t *testing.T) {
	t.Parallel()
	page, err := os.ReadFile("../../docs/reference/config.md")
	if err != nil {
		t.Fatal(err)
	}
	for _, f := range armKeys(&newRunOptions().spec.Base).flags {
		if key := "`" + strings.ReplaceAll(f.name, "-", "_") + "`"; !strings.Contains(string(page), key) {
			t.Errorf("docs/reference/config.md lacks %s", key)
		}
	}
}

// calling makes the calls on its first turn, and answers on its second.
func calling(calls ...fakeapi.Call) fakeapi.Script {
	return func(r *fakeapi.Request) fakeapi.Reply {
		reply := spending(10, 10)(r)
		if r.Turn == 1 {
			reply.Calls = calls
		}
		return reply
	}
}

func TestWorkspaceHidesTheAnswers(t *testing.T) {
	t.Parallel()
	calls := []fakeapi.Call{{Name: "list"}, {Name: "list", Arguments: `{"path":"results"}`}, {Name: "search", Arguments: `{"query":"101"}`}}
	hidden := []string{
		"tasks.jsonl", "./files/../tasks.jsonl", "symlink.txt", "hardlink.txt", "c.yaml", "report.json",
		"run.jsonl", "run.pilot.jsonl", "results/earlier.log", "results/earlier.pilot.log", "../outside.txt", "exit.txt",
	}
	outside := newSandbox(t)
	outside.write("outside.txt", "101")
	for _, path := range append(hidden, outside.path("outside.txt")) {
		calls = append(calls, fakeapi.Call{Name: "read", Arguments: fmt.Sprintf(`{"path":%q}`, path)})
	}
	rig := newAgentRig(t, 1, calling(append(calls, fakeapi.Call{Name: "read", Arguments: `{"path":"files/a.txt"}`})...))
	rig.write("c.yaml", "# 101\nnotice: upfront\nsave: report.json\n")
	for _, err := range []error{
		os.Symlink("tasks.jsonl", rig.path("symlink.txt")), os.Link(rig.path("tasks.jsonl"), rig.path("hardlink.txt")),
		os.Symlink(outside.path("outside.txt"), rig.path("exit.txt")),
	} {
		if err != nil {
			t.Fatal(err)
		}
	}
	rig.run("--config", "c.yaml", "--workspace", ".", "--out", "results/earlier.log").exits(0)
	rig.run("--config", "c.yaml", "--workspace", ".").exits(0)

	checked := 0
	for _, r := range rig.server.Requests() {
		if results := toolResults(r); r.Turn == 2 {
			checked++
			wantSame(t, "listings and search", results[:3], []string{"files/\nresults/\n", "[empty folder]", "[no match]"})
			for i, result := range results[3 : len(results)-1] {
				if !strings.HasPrefix(result, "error: ") {
					t.Errorf("%s was read: %.80s", calls[3+i].Arguments, result)
				}
			}
			wantSame(t, "an ordinary file", results[len(results)-1], "alpha")
		}
	}
	wantSame(t, "attempts checked, the pilots' included", checked, 6)
}

func TestCommandToolsFromAConfig(t *testing.T) {
	t.Parallel()
	rig := newAgentRig(t, 1, calling(
		fakeapi.Call{Name: "env"}, fakeapi.Call{Name: "echo", Arguments: `{"text":"$(touch x); a"}`}, fakeapi.Call{Name: "hang"},
		fakeapi.Call{Name: "fail"}, fakeapi.Call{Name: "flood"}, fakeapi.Call{Name: "echo"},
	), "GEMINI_API_KEY=gemini-secret", "PASS=short", "UNUSED=unused-secret", "COPY=has gemini-secret", "KEPT=kept")
	rig.write("project/fail.sh", "for i in 1 2 3; do echo retrying; done; echo built a; echo 'FATAL no disk' >&2")
	rig.write("project/c.yaml", `
api_key_env: UNUSED
tools:
  - {name: env, command: [sh, -c, 'echo "$GEMINI_API_KEY$PASS$UNUSED$COPY$KEPT"'], success: '(?P<seen>.*)'}
  - {name: echo, command: [cat], parameters: {type: object, required: [text]}}
  - {name: hang, command: [sh, -c, 'sleep 600 & wait'], timeout: 100ms}
  - {name: fail, command: [sh, fail.sh], success: 'built (?P<artifact>.*)', failure: ^FATAL}
  - {name: flood, command: [seq, 10000], max_output: 8}
arms:
  - {name: raw}
  - {name: digest, tool_output: digest}
`)
	rig.run("--config", "project/c.yaml", "--api-key-env", "PASS").exits(0).has("arms.#.correct", "[1,1]")
	_, sent := rig.byArm()
	wantSame(t, "the arms' first requests", sent["digest"][0].Body, sent["raw"][0].Body)
	const missing = `error: argument "text" is missing; the arguments must fit this schema: {"type":"object","required":["text"]}`
	wantSame(t, "raw", toolResults(sent["raw"][1]), []string{
		"kept\n", `{"text":"$(touch x); a"}` + "\n", "[timed out after 100ms, no output]",
		"retrying\nretrying\nretrying\nbuilt a\nFATAL no disk\n", "1\n2\n\n[48886 bytes clipped]\n000\n", missing,
	})
	wantSame(t, "digest", toolResults(sent["digest"][1]), []string{
		"status: ok (exit status 0)\nseen: kept\n[1 line of output clipped]", "status: ok (exit status 0)\n[1 line of output clipped]",
		"status: failed (timed out after 100ms)",
		"status: failed (exit status 0; a line reports failure: FATAL no disk)\nartifact: a\nretrying [3 times]\nbuilt a\nFATAL no disk",
		"status: ok (exit status 0)\n[10000 lines of output clipped]", missing,
	})
}

func TestTruncatedCallNeverRunsItsCommand(t *testing.T) {
	t.Parallel()
	rig := newAgentRig(t, 1, func(*fakeapi.Request) fakeapi.Reply {
		return fakeapi.Reply{Calls: []fakeapi.Call{{Name: "mark", Arguments: "{}"}}, Finish: "length", Input: 10, Output: 10}
	})
	rig.write("c.yaml", "tools: [{name: mark, command: [touch, ran]}]")
	rig.run("--config", "c.yaml", "--efforts", "unset").exits(0).has("arms.0.outcomes", `{"cut_off":1}`)
	if _, err := os.Stat(rig.path("ran")); err == nil {
		t.Error("the command ran")
	}
}
