package main

import (
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"sync/atomic"
	"testing"

	"worthit/internal/testkit/fakeapi"
)

func TestAgentIsMeteredInEachArm(t *testing.T) {
	t.Parallel()
	r := newOwnAgentRig(t, 4, fakeapi.Stumble, func(v *visit) exit {
		if all := fmt.Sprint(v.Env, v.Args); strings.Contains(all, realKey) {
			t.Errorf("the agent has the real key: %s", all)
		}
		if v.getenv("OPENAI_BASE_URL") != v.getenv("ANTHROPIC_BASE_URL")+"/v1" || v.getenv("OPENAI_API_KEY") != v.getenv("ANTHROPIC_API_KEY") {
			t.Errorf("the agent's variables are %v", v.Env)
		}
		end := askOnce(v)
		end.Stdout = "my key is " + v.getenv("OPENAI_API_KEY") + "\n" + end.Stdout
		return end
	})
	res := r.run("").exits(0).has("arms.0.correct", "2").has("arms.1.correct", "4")
	hasAbout(res, "spent_usd", 4*(noneUSD+highUSD))
	for _, q := range r.server.Requests() {
		if q.Header.Get("Authorization") != "Bearer "+realKey || q.System != "" || q.MaxTokens != 0 {
			t.Errorf("the server got %v %s", q.Header, q.Body)
		}
	}
	if ledger := r.read("run.jsonl"); strings.Contains(ledger, realKey) || strings.Contains(ledger, "sk-worthit-") {
		t.Error("the ledger holds a key or a token")
	}
	sameCounts(r.run("--resume").exits(0), res)
	r.called(8)
	r.worthit("budget", "run.jsonl").exits(0)
}

func TestAgentGetsItsPlaceholdersAsText(t *testing.T) {
	t.Parallel()
	const question = `Say "{model}" & $(ls); {{id}} {here}`
	var r *ownAgentRig
	r = newOwnAgentRig(t, 1, fakeapi.Solve, func(v *visit) exit {
		here, _ := filepath.EvalSymlinks(r.path("conf"))
		v.Args[3], _ = filepath.EvalSymlinks(v.Args[3])
		if want := []string{question, "m=" + armModel, v.getenv("OPENAI_BASE_URL"), here}; !slices.Equal(v.Args, want) || v.Prompt != question+"\n" {
			t.Errorf("the agent got %q and %q, want %q", v.Args, v.Prompt, want)
		}
		if info, err := os.Stat(v.getenv("HOME")); err != nil || !info.IsDir() || v.getenv("HOME") == v.Dir || v.getenv("SEARCH_API_KEY") == "" {
			t.Errorf("the agent's variables are %v", v.Env)
		}
		askOnce(v)
		return exit{Stdout: v.getenv("MODE")}
	})
	r.env = append(r.env, "SEARCH_API_KEY=search-0123456789")
	r.write("tasks.jsonl", fmt.Sprintf(`{"question":%q,"answer":"fast"}`, question))
	r.write("conf/run.yaml", fmt.Sprintf("agent: '%s {prompt} m={model} {base_url} {here}'\nenv: ['HOME={tmp}', SEARCH_API_KEY, MODE=slow]\n"+
		"arms:\n- {env: {MODE: slow}}\n- {env: {MODE: fast}}\n", r.agent))
	r.runRig.run("--config conf/run.yaml --repeats 1").exits(0).
		has("arms.#.name", `["MODE=slow","MODE=fast"]`).has("arms.#.correct", "[0,1]")
}

func TestAgentStartsInACopy(t *testing.T) {
	t.Parallel()
	r := newOwnAgentRig(t, 0, fakeapi.Solve, func(v *visit) exit {
		var names []string
		_ = filepath.WalkDir(v.Dir, func(path string, entry os.DirEntry, _ error) error {
			if name, _ := filepath.Rel(v.Dir, path); !entry.IsDir() {
				names = append(names, filepath.ToSlash(name))
				_ = os.WriteFile(path, []byte("spoilt"), 0o600)
			}
			return nil
		})
		_ = os.WriteFile(filepath.Join(v.Dir, "left"), nil, 0o600)
		askOnce(v)
		return exit{Stdout: strings.Join(names, " ")}
	})
	r.write("own/a.txt", "a")
	r.write("src/b.txt", "b")
	r.write(".env", "KEY="+realKey)
	r.write("tasks.jsonl", `{"id":"own","question":"List","dir":"own","answer":"a.txt","grader":"exact"}
{"id":"shared","question":"List","answer":"own/a.txt src/b.txt","grader":"exact"}`)
	r.run("--workspace . --efforts none --repeats 2").exits(0).has("arms.0.correct", "4").says("left out of the agent's folder", ".env", "tasks.jsonl")
	if got := r.read("own/a.txt"); got != "a" {
		t.Errorf("the original holds %q", got)
	}
	r.run("--workspace . --efforts none --repeats 2 --resume").exits(0)
	r.write("own/a.txt", "edited")
	r.run("--workspace . --efforts none --repeats 3 --resume").exits(2).says("the files that the agent starts with have changed")
}

func TestCheckGradesTheFolder(t *testing.T) {
	t.Parallel()
	r := newOwnAgentRig(t, 0, fakeapi.Solve, func(v *visit) exit {
		if _, err := os.Stat(filepath.Join(v.Dir, "hidden.py")); err == nil {
			t.Error("the hidden test is in the agent's folder")
		}
		if _, err := os.Stat(filepath.Join(v.Dir, "easy")); err == nil {
			_ = os.WriteFile(filepath.Join(v.Dir, "fixed"), nil, 0o600)
		}
		askOnce(v)
		return exit{}
	})
	check := agentCommand(t, func(v *visit) exit {
		is(t, v.Prompt, "note", "a b; $(c)")
		if v.Args[1] != "a b; $(c)" || strings.Contains(fmt.Sprint(v.Env), realKey) {
			t.Errorf("the check got %q and %q", v.Args, v.Env)
		}
		if _, err := os.Stat(filepath.Join(v.Dir, "fixed")); err != nil {
			return exit{Stdout: "\x1b[31m1 failed\x1b[0m\r\n\n", Code: 1}
		}
		return exit{}
	}) + " {here}/{{dir}}/hidden.py {{note}}"
	for _, name := range []string{"a/easy", "a/hidden.py", "b/hard", "b/hidden.py"} {
		r.write(name, "text")
	}
	r.write("tasks.csv", "id,question,dir,note\na,Fix it,a,a b; $(c)\nb,Fix it,b,a b; $(c)\n")
	res := r.run("--tasks tasks.csv --check", check).exits(0).has("arms.#.correct", "[1,1]").has("arms.0.submitted", "2").has("warnings.#.code", `["list_price"]`)
	r.worthit("report", "run.jsonl", "--misses").exits(0).prints("the check failed (exit status 1): 1 failed")
	sameCounts(r.worthit("report", "run.jsonl", "--regrade", "--format", "json").exits(0), res)
	r.worthit("report", "run.jsonl", "--regrade", "--grader-cmd", "stand-in").exits(2).says("folders that are gone")
	r.run("--tasks tasks.csv --out same.jsonl --baseline run.jsonl --check", check).exits(0).has("baseline.matched_tasks", "2")
	r.write("b/hidden.py", "another test")
	r.run("--tasks tasks.csv --out new.jsonl --baseline run.jsonl --check", check).exits(3).says("the two runs differ in --check")
	r.run("--tasks tasks.csv --resume --check", check).exits(2).says("the scripts or columns of --check have changed")
}

func TestAgentWithNoProxy(t *testing.T) {
	t.Parallel()
	for name, c := range map[string]struct{ stdout, correct, spent, output, warning string }{
		"plain text":        {"101\n", "1", "null", "null", "false"},
		"with a cost":       {`{"reply": "101", "cost_usd": 0.25}`, "1", "0.25", "null", "(missing)"},
		"free":              {`{"reply": 101, "cost_usd": 0}`, "1", "0", "null", "(missing)"},
		"after a log":       {"working\r\n" + `{"reply": "7", "cost_usd": 1, "usage": {"input_tokens": 5, "output_tokens": 3}}` + "\r\n", "0", "1", "3", "(missing)"},
		"usage and no cost": {`{"reply": "101", "usage": {"prompt_tokens": 5, "completion_tokens": 4}}`, "1", "null", "4", "false"},
		"an untrue cost":    {`{"reply": "101", "cost_usd": -1}`, "1", "null", "null", "false"},
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			r := newOwnAgentRig(t, 1, fakeapi.Solve, func(v *visit) exit {
				if v.getenv("MY_KEY") != realKey || v.getenv("OPENAI_BASE_URL") != "" {
					t.Errorf("the agent's variables are %v", v.Env)
				}
				return exit{Stdout: c.stdout}
			})
			r.alone("").exits(0).has("arms.0.name", "agent").has("arms.0.correct", c.correct).has("spent_usd", c.spent).
				has("arms.0.mean_output_tokens", c.output).has(warningAt("no_price"), c.warning).has(warningAt("usage_missing"), "(missing)")
		})
	}
}

func TestCapHoldsAnAgentWithNoProxy(t *testing.T) {
	t.Parallel()
	r := newOwnAgentRig(t, 20, fakeapi.Solve, func(*visit) exit { return exit{Stdout: `{"reply": "1", "cost_usd": 1}`} })
	r.alone("--max-cost 5.5").exits(3).says("the spend cap is reached").has("spent_usd", "4")
	silent := newOwnAgentRig(t, 20, fakeapi.Solve, func(*visit) exit { return exit{Stdout: "1"} })
	silent.alone("--max-cost 5").exits(3).says("prints no cost, so --max-cost cannot be kept")
}

func TestAgentThatBypassesTheProxy(t *testing.T) {
	t.Parallel()
	for reason, act := range map[string]func(*visit) exit{
		"no request of the agent's came through the proxy": func(*visit) exit { return exit{Stdout: "101"} },
		"asked for gpt-5, and never for gpt-5.4-mini": func(v *visit) exit {
			v.chat("gpt-5", "", userSays(v.Prompt))
			return exit{Stdout: "101"}
		},
		`"/v1/embeddings" cannot be priced`: func(v *visit) exit {
			v.send("POST", "/v1/embeddings", "{}")
			return exit{Stdout: "101"}
		},
	} {
		r := newOwnAgentRig(t, 20, fakeapi.Solve, act)
		res := r.run("--concurrency 1 --efforts high").exits(3).says(reason).has(warningAt("agent_bypassed"), "true").has("arms.0.correct", "0")
		if n := len(r.lines("attempt")); n != 3 || res.json("spent_usd").Raw != "null" && !res.json("spent_at_least").Bool() {
			t.Errorf("%d attempts were made, and the spend is not in doubt: %v", n, res)
		}
	}
}

func TestAgentThatFails(t *testing.T) {
	t.Parallel()
	var mended atomic.Bool
	r := newOwnAgentRig(t, 20, fakeapi.Solve, func(v *visit) exit {
		if !mended.Load() {
			return exit{Stderr: strings.Repeat("noise\n", 9999) + "No module named openai", Code: 1}
		}
		end := askOnce(v)
		if strings.Contains(v.Prompt, " 7 ") {
			end.Code = 3
		}
		return end
	})
	r.run("--concurrency 1 --efforts none").exits(3).says("3 attempts in a row", "exit status 1", "No module named openai", "--resume")
	mended.Store(true)
	// A crash after a reply is the agent's own, and is not paid for again.
	r.run("--efforts none --resume").exits(0).has("arms.0.correct", "19").has("arms.0.submitted", "19").has(warningAt("model_errors"), "false")
	r.run("--efforts none --resume").exits(0)
	r.called(20)
}

func TestAgentMistakesAreRefusedBeforeSpending(t *testing.T) {
	t.Parallel()
	r := newRunRig(t, 1, fakeapi.Solve, "MY_KEY="+realKey)
	r.write("agent.py", "")
	r.write("out.jsonl", `{"question":"q","answer":"a","dir":"../.."}`)
	r.write("none.jsonl", `{"question":"q","answer":"a","dir":"missing"}`)
	r.write("schema.json", `{"type":"object"}`)
	for _, c := range [][]string{
		{`program "no-such-agent" is not in PATH`, "--agent", "no-such-agent"},
		{"write {here}/agent.py", "--agent", "stand-in agent.py"},
		{"there is no file", "--agent", "stand-in {here}/agnet.py"},
		{"runs with no shell", "--agent", "stand-in | tee log"},
		{"would run {prompt} as code", "--agent", "sh -c 'stand-in {prompt}'"},
		{"does not fill in {{id}}", "--agent", "stand-in {{id}}"},
		{"there is no agent", "--check", "stand-in"},
		{"there is no agent", "--env", "A=b"},
		{"write it as NAME=VALUE", "--agent", "stand-in", "--env", "A B=c"},
		{"leads the agent to the proxy", "--agent", "stand-in", "--env", "OPENAI_BASE_URL=http://127.0.0.1:1"},
		{"would give the agent the real key", "--agent", "stand-in", "--api-key-env", "MY_KEY", "--env", "MY_KEY"},
		{"has no such column", "--agent", "stand-in", "--check", "stand-in {{test}}"},
		{"as code", "--agent", "stand-in", "--check", "sh -c 'echo {{question}}'"},
		{"as code", "--agent", "stand-in", "--check", "{{id}}"},
		{"write {here}/agent.py", "--agent", "stand-in", "--check", "stand-in agent.py"},
		{"--check decides alone", "--agent", "stand-in", "--check", "stand-in", "--judge", "gpt-5"},
		{"--check gives none", "--agent", "stand-in", "--check", "stand-in", "--metric", "score"},
		{"--schema cannot be sent", "--agent", "stand-in", "--schema", "schema.json"},
		{"is not inside the task file's folder", "--agent", "stand-in", "--tasks", "out.jsonl"},
		{`there is no folder "missing"`, "--agent", "stand-in", "--tasks", "none.jsonl"},
		{"would send the same requests", "--agent", "stand-in", "--agent", "stand-in"},
	} {
		r.run("", c[1:]...).exits(2).says(c[0])
	}
	for _, flags := range []string{"--efforts low,high", "--notice nudge", "--ceiling 100", "--temperature 0", "--max-turns 3", "--env M={model}"} {
		r.worthit(append([]string{"run", "--agent", "stand-in"}, strings.Fields(flags)...)...).exits(2).says("needs the proxy", "add --model")
	}
	r.run("--dry-run --agent stand-in").exits(0).has("cost_usd", "null").has("arms.0.agent", "stand-in")
	r.run("--tasks out.jsonl --dry-run").exits(0) // with no agent, the column means nothing
	r.called(0)
}
