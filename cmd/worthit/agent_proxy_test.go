package main

import (
	"fmt"
	"io"
	"net/http"
	"net/http/httptest"
	"slices"
	"strings"
	"sync"
	"sync/atomic"
	"testing"

	"github.com/tidwall/gjson"

	"worthit/internal/testkit/fakeapi"
)

func TestNudgeStaysInPlaceAndSkipsSideConversations(t *testing.T) {
	t.Parallel()
	r := newOwnAgentRig(t, 1, lookThenSolve(4), loop(func(v *visit) {
		v.chat(armModel, "", userSays("Give this a title: "+v.Prompt))
		v.chat("gpt-5-nano", `"max_tokens":77,`, userSays("Is this command safe?"))
	}))
	r.run("--notice nudge --notice-text Hurry:{left} --ceiling 1000 --reserve 800 --efforts low --concurrency 1").exits(0).has("arms.#.correct", "[1,1]")

	var caps, nudged []string
	for _, q := range r.server.Requests() {
		switch {
		case q.Model != armModel:
			if q.Effort != "" || q.MaxTokens != 77 {
				t.Errorf("a request to another model was changed: %s", q.Body)
			}
		case q.Effort != "low", !q.Get("tools").Exists() && strings.Contains(q.Body, "Hurry"):
			t.Errorf("the server got %s", q.Body)
		case q.Get("tools").Exists():
			caps = append(caps, fmt.Sprint(q.MaxTokens))
			if strings.Contains(q.Body, "Hurry") {
				nudged = append(nudged, q.Get(`messages.#(role=="tool")#.content`).Raw)
			}
		}
	}
	// A round is 100 tokens, and 60 more in side requests.
	if got, want := strings.Join(caps, " "), "1000 840 680 520 360 1000 840 680 520 360"; got != want {
		t.Errorf("the caps were %s, want %s", got, want)
	}
	if want := []string{`["seen","seen\n\nHurry:680"]`, `["seen","seen\n\nHurry:680","seen"]`, `["seen","seen\n\nHurry:680","seen","seen"]`}; !slices.Equal(nudged, want) {
		t.Errorf("the results were %s, want %s", nudged, want)
	}
	a := r.attempt("nudge").Raw
	is(t, a, "[spent,crossed_at,nudged]", "[690,320,true]")
	is(t, a, "rounds.#.notice", `["Hurry:680"]`)
	is(t, a, "rounds.#.calls.0.result", `["seen","seen","seen","seen"]`)
	is(t, a, "requests.#(side!=~true)#.turn", "[1,2,3,4,5]")
	is(t, a, "requests.#.asked", `["gpt-5-nano","gpt-5-nano","gpt-5-nano","gpt-5-nano"]`)
	is(t, r.attempt("control").Raw, "[crossed_at,nudged]", "[320]")
}

func TestLimitsEndAnAgent(t *testing.T) {
	t.Parallel()
	stubborn := func(v *visit) exit {
		loop(nil)(v)
		<-v.ctx.Done()
		return exit{}
	}
	passes := agentCommand(t, func(*visit) exit { return exit{} })
	for flags, want := range map[string]string{
		"--ceiling 250":               `["cut_off",250,3]`,
		"--ceiling 200":               `["cut_off",200,2]`,
		"--ceiling 300 --meter total": `["cut_off",400,2]`,
		"--max-turns 2":               `["turn_limit",200,2]`,
		"--timeout 6s":                `["timeout",310,4]`,
	} {
		t.Run(flags, func(t *testing.T) {
			t.Parallel()
			r := newOwnAgentRig(t, 1, lookThenSolve(3), stubborn)
			r.run("--efforts none "+flags, "--check", passes).has("arms.0.[attempts,submitted]", "[1,0]")
			is(t, r.attempt("none").Raw, "[outcome,spent,requests.#]", want)
		})
	}
}

func TestParallelRequestsShareTheCeilingAndTheCap(t *testing.T) {
	t.Parallel()
	r := newOwnAgentRig(t, 1, func(q *fakeapi.Request) fakeapi.Reply {
		return fakeapi.Reply{Text: "x", Input: 10, Output: q.MaxTokens, Finish: "length", Delay: 20e6}
	}, func(v *visit) exit {
		var all sync.WaitGroup
		for range 6 {
			all.Go(func() { v.chat(armModel, `"max_tokens":300,`, userSays(v.Prompt)) })
		}
		all.Wait()
		return exit{}
	})
	r.run("--efforts none --ceiling 1000 --max-cost 1")
	a := r.attempt("none").Raw
	is(t, a, "[outcome,spent]", `["cut_off",1000]`)
	is(t, a, "requests.#.max_tokens", "[300,300,300,100]")
}

func TestAgentsOwnCapThatCutsThinkingShortIsNamed(t *testing.T) {
	t.Parallel()
	r := newOwnAgentRig(t, 2, lookThenSolve(0), func(v *visit) exit {
		return exit{Stdout: gjson.Get(v.chat(armModel, `"max_tokens":20,`, userSays(v.Prompt)).body, "choices.0.message.content").Str}
	})
	r.run("").exits(0).has("arms.#.correct", "[2,0]").has("arms.1.outcomes.cut_off", "2").says("the agent's own token cap")
	// Work that passes its check stands, though the last words about it were cut.
	r.run("--out checked.jsonl --check", agentCommand(t, func(*visit) exit { return exit{} })).exits(0).has("arms.#.correct", "[2,2]")
}

func TestAgentGoesOnAtTheLowestEffort(t *testing.T) {
	t.Parallel()
	r := newOwnAgentRig(t, 4, func(q *fakeapi.Request) fakeapi.Reply {
		if q.Effort == "none" {
			return fakeapi.Fail(400, "unsupported_value", "Unsupported value: 'reasoning_effort' does not support 'none' with this model. Supported values are: 'low', 'medium', and 'high'.")
		}
		return fakeapi.Solve(q)
	}, askOnce)
	r.run("").exits(0).has("arms.#.name", `["low","high"]`).has("arms.#.correct", "[4,4]")
}

func TestCapStopsAnAgent(t *testing.T) {
	t.Parallel()
	r := newOwnAgentRig(t, 3, lookThenSolve(1000), loop(nil))
	if res := r.run("--efforts none --max-cost 0.01").exits(3).says("the spend cap is reached"); res.json("spent_usd").Num > 0.01 || len(r.lines("attempt")) > 0 {
		t.Errorf("the cap did not hold, or an attempt that it ended has an outcome: %v", res)
	}
	for model, want := range map[string]string{"gpt-5": "the spend cap is reached", "unheard-of": "there is no rate for unheard-of"} {
		r := newOwnAgentRig(t, 1, fakeapi.Solve, func(v *visit) exit {
			v.chat(model, `"max_tokens":120000,`, userSays("Title"))
			return askOnce(v)
		})
		r.run("--efforts none --max-cost 1").exits(3).says(want)
		r.called(0)
	}
}

func TestCapHoldsForRequestsMadeAtOnce(t *testing.T) {
	t.Parallel()
	twenty := func(v *visit) exit {
		var all sync.WaitGroup
		for range 20 {
			all.Go(func() { v.chat(armModel, `"stream":true,"max_tokens":1000,`, userSays(v.Prompt)) })
		}
		all.Wait()
		return exit{}
	}
	// The first reply is short, and so says little of what the others will cost.
	r := newOwnAgentRig(t, 1, func(q *fakeapi.Request) fakeapi.Reply {
		return fakeapi.Reply{Text: "x", Input: 10, Output: min(1000, 1+1000*(q.N-1)), Delay: 20e6}
	}, twenty)
	if res := r.run("--efforts none --max-cost 0.02").exits(3).says("the spend cap is reached"); res.json("spent_usd").Num > 0.02 {
		t.Errorf("the cap did not hold: %v", res)
	}
	torn := newOwnAgentRig(t, 1, func(*fakeapi.Request) fakeapi.Reply {
		return fakeapi.Reply{Text: "x", Fault: fakeapi.Tear, Delay: 20e6}
	}, twenty)
	torn.run("--efforts none --max-cost 1 --ceiling 50000")
	for _, request := range torn.lines("request") {
		is(t, request.Raw, "held_usd", torn.lines("request")[0].Get("held_usd").Raw)
	}
	torn.called(20)
}

func TestWhoseFaultItIsWhenARequestFails(t *testing.T) {
	t.Parallel()
	script := func(q *fakeapi.Request) fakeapi.Reply {
		if q.Question == "fail" {
			return busy(503)
		}
		return lookThenSolve(1)(q)
	}
	for name, c := range map[string]struct {
		act  func(*visit) exit
		want string
	}{
		"it goes on with another model": {func(v *visit) exit {
			v.chat(armModel, withTools, userSays("fail"))
			v.chat("gpt-5", withTools, userSays(v.Prompt))
			return exit{Stdout: "101"}
		}, `["correct"]`},
		"only a title follows": {func(v *visit) exit {
			v.chat(armModel, withTools, userSays("fail"))
			askOnce(v)
			return exit{}
		}, `["error"]`},
		"it gets by without the request": {func(v *visit) exit {
			v.chat(armModel, withTools, userSays("fail"))
			return askOnce(v)
		}, `["correct"]`},
		"its last step fails, and it says sorry": {func(v *visit) exit {
			loop(nil)(v)
			v.chat(armModel, "", userSays("fail"))
			return exit{Stdout: "Sorry."}
		}, `["error"]`},
		"it gives up after a side request": {func(v *visit) exit {
			v.chat(armModel, withTools, userSays(v.Prompt))
			v.chat(armModel, "", userSays("fail"))
			return exit{Code: 1}
		}, `["error"]`},
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			r := newOwnAgentRig(t, 1, script, c.act)
			r.run("--efforts none --retries 0")
			is(t, r.attempt("none").Raw, "[outcome,model_fault]", c.want)
		})
	}
}

func TestProxyTakesOnlyLiveTokens(t *testing.T) {
	t.Parallel()
	var earlier atomic.Value
	earlier.Store(realKey)
	r := newOwnAgentRig(t, 2, fakeapi.Solve, func(v *visit) exit {
		body := fmt.Sprintf(`{"model":%q,"messages":[]}`, armModel)
		for want, answers := range map[int][]answer{
			401: {v.send("POST", "/v1/chat/completions", body, "Authorization", fmt.Sprint("Bearer ", earlier.Swap(v.getenv("OPENAI_API_KEY")))),
				v.send("POST", "/v1/chat/completions", body, "Authorization", "")},
			404: {v.send("POST", "/v1/files", body), v.send("GET", "/v1/chat/completions", ""), v.send("POST", "/v1/models/../files", body)},
			400: {v.send("POST", "/v1/chat/completions", "{"), v.send("POST", "/v1/chat/completions", "{}"), v.chat(armModel, `"model":"o1-pro",`),
				v.send("POST", "/v1/responses", `{"model":"m","background":true}`)},
			415: {v.send("POST", "/v1/responses", body, "Content-Encoding", "zstd")},
			426: {v.send("GET", "/v1/responses", "", "Upgrade", "websocket", "Connection", "Upgrade")},
		} {
			for i, a := range answers {
				if a.status != want || a.header.Get("X-Should-Retry") != "false" {
					t.Errorf("request %d got %d %s, want %d", i, a.status, a.body, want)
				}
			}
		}
		return askOnce(v)
	})
	r.run("--efforts none --concurrency 1").exits(0).has("arms.0.correct", "2")
	r.called(2)
}

func TestProxyAndFaults(t *testing.T) {
	t.Parallel()
	t.Run("one that passes is tried again unseen", func(t *testing.T) {
		t.Parallel()
		r := newOwnAgentRig(t, 1, func(q *fakeapi.Request) fakeapi.Reply {
			if q.N == 1 {
				return busy(503)
			}
			return fakeapi.Solve(q)
		}, askOnce)
		r.run("--efforts none").exits(0).has("arms.0.correct", "1")
		is(t, r.attempt("none").Raw, "requests.#.status", `["rejected","answered"]`)
	})
	t.Run("one that stays is the plumbing's, whatever the agent's exit status", func(t *testing.T) {
		t.Parallel()
		var up atomic.Bool
		r := newOwnAgentRig(t, 1, func(q *fakeapi.Request) fakeapi.Reply {
			if !up.Load() {
				return busy(503)
			}
			return fakeapi.Solve(q)
		}, askOnce)
		r.run("--efforts none --retries 1").exits(3).has("arms.0.[attempts,submitted]", "[1,0]")
		up.Store(true)
		r.run("--efforts none --resume").exits(0).has("arms.0.correct", "1")
	})
	t.Run("a rejection is the agent's to handle, without the key in it", func(t *testing.T) {
		t.Parallel()
		r := newOwnAgentRig(t, 1, func(q *fakeapi.Request) fakeapi.Reply {
			if q.Get("odd").Exists() {
				return fakeapi.Fail(400, "", "Unknown parameter odd, sent with "+realKey)
			} else if q.Model != armModel {
				return fakeapi.Fail(404, "model_not_found", "The model does not exist")
			}
			return fakeapi.Solve(q)
		}, func(v *visit) exit {
			if a := v.chat(armModel, `"odd":1,`, userSays(v.Prompt)); a.status != 400 || !strings.Contains(a.body, "odd, sent with [redacted]") {
				t.Errorf("the agent got %v", a)
			}
			defer v.chat("small", "", userSays("Title"))
			return askOnce(v)
		})
		r.run("--efforts none").exits(0).has("arms.0.correct", "1")
	})
	t.Run("a bad key stops the run", func(t *testing.T) {
		t.Parallel()
		r := newOwnAgentRig(t, 9, func(*fakeapi.Request) fakeapi.Reply { return fakeapi.Fail(401, "invalid_api_key", "Incorrect API key") }, askOnce)
		r.run("--concurrency 1").exits(3).says("check the key in MY_KEY")
		r.called(1)
	})
	t.Run("a torn stream is not sent twice", func(t *testing.T) {
		t.Parallel()
		r := newOwnAgentRig(t, 1, func(q *fakeapi.Request) fakeapi.Reply {
			reply := fakeapi.Solve(q)
			reply.Fault = fakeapi.Tear
			return reply
		}, func(v *visit) exit { return exit{Stdout: v.chat(armModel, `"stream":true,`, userSays(v.Prompt)).body} })
		r.run("--efforts none").exits(3).has("spent_usd", "null")
		is(t, r.attempt("none").Raw, "[outcome,requests.#.status]", `["error",["lost"]]`)
	})
	t.Run("thinking that stays on stops the run", func(t *testing.T) {
		t.Parallel()
		r := newOwnAgentRig(t, 9, func(q *fakeapi.Request) fakeapi.Reply {
			q.Effort = "high"
			return fakeapi.Solve(q)
		}, askOnce)
		r.run("--concurrency 1").exits(3).says("thinking_not_off")
	})
}

func TestReplyThatTheAgentDidNotWaitForIsPriced(t *testing.T) {
	t.Parallel()
	arrived, ended := make(chan struct{}), make(chan struct{})
	r := newOwnAgentRig(t, 1, func(q *fakeapi.Request) fakeapi.Reply {
		close(arrived)
		q.Await(ended)
		return fakeapi.Solve(q)
	}, func(v *visit) exit {
		go func() {
			defer close(ended)
			v.chat(armModel, `"stream":true,`, userSays(v.Prompt))
		}()
		<-arrived
		return exit{Stdout: "101"}
	})
	hasAbout(r.run("--efforts none").exits(0).has("arms.0.correct", "1"), "spent_usd", noneUSD)
}

func TestEachAPIPassesThrough(t *testing.T) {
	t.Parallel()
	const usageChunk = `data: {"choices":[],"usage":{"prompt_tokens":100,"completion_tokens":10}}` + "\n"
	for _, c := range []struct{ name, flags, path, request, sent, stream, usage string }{
		{
			"chat", "--efforts none", "/v1/chat/completions",
			`{"model":"gpt-5.4-mini","new":{"n":12345678901234567890},"reasoning_effort":"high","max_tokens":900,"stream":true,"messages":[{"role":"user","content":"\u00e9","x":1}]}`,
			`{"model":"gpt-5.4-mini","new":{"n":12345678901234567890},"stream":true,"stream_options":{"include_usage":true},"reasoning_effort":"none","max_tokens":500,` +
				`"messages":[{"role":"user","content":"\u00e9","x":1}]}`,
			": hello\r\n\r\n" + `data: {"choices":[{"delta":{"content":"101","odd":1},"finish_reason":"stop"}]}` + "\n\n" + usageChunk + "\ndata: [DONE]\n\n", "[100,10]",
		},
		{
			"responses", "--efforts none", "/v1/responses",
			`{"model":"gpt-5.4-mini","input":"Hi","reasoning":{"effort":"high","summary":"auto"},"stream":true}`,
			`{"model":"gpt-5.4-mini","reasoning":{"summary":"auto","effort":"none"},"stream":true,"max_output_tokens":500,"input":"Hi"}`,
			"event: odd\n" + `data: {"type":"odd"}` + "\n\nevent: response.completed\n" +
				`data: {"type":"response.completed","response":{"output":[{"type":"message","content":"101"}],"usage":{"input_tokens":100,"output_tokens":10}}}` + "\n\n", "[100,10]",
		},
		{
			"messages", "--efforts none --model claude-sonnet-4-5 --provider anthropic", "/v1/messages?beta=true",
			`{"model":"claude-sonnet-4-5","max_tokens":99,"thinking":{"type":"enabled","budget_tokens":50,"display":"x"},"stream":true,"messages":[]}`,
			`{"model":"claude-sonnet-4-5","thinking":{"type":"disabled"},"stream":true,"max_tokens":99,"messages":[]}`,
			`data: {"type":"message_start","message":{"usage":{"input_tokens":40,"cache_read_input_tokens":60,"output_tokens":1}}}` + "\n\n" +
				`data: {"type":"content_block_start","index":0,"content_block":{"type":"text","text":"101"}}` + "\n\n" +
				`data: {"type":"message_delta","delta":{"stop_reason":"end_turn"},"usage":{"output_tokens":10}}` + "\n\n" + `data: {"type":"message_stop"}` + "\n\n", "[100,10]",
		},
	} {
		t.Run(c.name, func(t *testing.T) {
			t.Parallel()
			upstream := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, q *http.Request) {
				body, _ := io.ReadAll(q.Body)
				if q.URL.Path == "/v1/models" {
					fmt.Fprint(w, `{"data":[]}`)
					return
				}
				if string(body) != c.sent || q.URL.RequestURI() != c.path {
					t.Errorf("%s got\n%s, want\n%s", q.URL, body, c.sent)
				}
				if all := fmt.Sprint(q.Header); strings.Contains(all, "sk-worthit") || !strings.Contains(all, realKey) || q.Header.Get("Anthropic-Beta") != "its,ours" {
					t.Errorf("the headers are %s", all)
				}
				w.Header().Set("Content-Type", "text/event-stream")
				w.Header().Set("Request-Id", "for "+realKey)
				fmt.Fprint(w, c.stream)
			}))
			defer upstream.Close()
			r := newOwnAgentRig(t, 1, nil, func(v *visit) exit {
				if a := v.send("GET", "/v1/models", ""); a.body != `{"data":[]}` {
					t.Errorf("the list of models is %v", a)
				}
				a := v.send("POST", c.path, c.request, "Anthropic-Beta", "its", "X-Other", v.getenv("OPENAI_API_KEY"))
				if want := strings.Replace(c.stream, usageChunk, "", 1); a.body != want || a.err != nil || a.header.Get("Request-Id") != "for [redacted]" {
					t.Errorf("the agent got %v, want %q", a, want)
				}
				return exit{Stdout: "101"}
			})
			r.run(c.flags+" --ceiling 500 --header Anthropic-Beta:ours --base-url "+upstream.URL+"/v1").exits(0).has("arms.0.correct", "1")
			is(t, r.attempt("none").Raw, "requests.0.usage.[input,output]", c.usage)
			is(t, r.attempt("none").Raw, "requests.#", "1")
		})
	}
}
