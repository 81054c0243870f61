package main

import (
	"fmt"
	"io"
	"net/http"
	"net/http/httptest"
	"slices"
	"strings"
	"sync"
	"testing"

	"github.com/google/go-cmp/cmp"
	"github.com/tidwall/gjson"

	"worthit/internal/testkit/fakeapi"
)

const answerLineRequest = `Answer the question. End your reply with a last line that starts with "Answer:" and holds only your final answer.`

// An agentRig is a sandbox with sums in tasks.jsonl and a workspace in files,
// and the server that answers them.
type agentRig struct {
	*sandbox
	server *fakeapi.Server
}

func newAgentRig(t *testing.T, tasks int, script fakeapi.Script, env ...string) agentRig {
	rig := agentRig{newSandbox(t, env...), fakeapi.New(t, script)}
	rig.write("tasks.jsonl", fakeapi.Tasks(tasks))
	rig.write("files/a.txt", "alpha")
	return rig
}

func (r agentRig) args(flags ...string) []string {
	return append([]string{
		"run", "--model", "gpt-5.4-mini", "--base-url", r.server.URL, "--workspace", "files",
		"--repeats", "1", "--concurrency", "1", "--out", "run.jsonl", "--format", "json",
	}, flags...)
}

// run takes one attempt at a time, so that the requests of each are consecutive.
func (r agentRig) run(flags ...string) *result {
	r.t.Helper()
	return r.worthit(r.args(flags...)...)
}

// lines returns the bodies of a ledger's lines of one type.
func (r agentRig) lines(ledger, kind string) (lines []gjson.Result) {
	r.t.Helper()
	for line := range strings.Lines(r.read(ledger)) {
		if record := gjson.Parse(line); record.Get("type").Str == kind {
			lines = append(lines, record)
		}
	}
	return lines
}

// byArm returns each arm's record of its one attempt, and the requests that it sent.
func (r agentRig) byArm() (records map[string]gjson.Result, sent map[string][]*fakeapi.Request) {
	r.t.Helper()
	records, sent = map[string]gjson.Result{}, map[string][]*fakeapi.Request{}
	rest := r.server.Requests()
	for _, attempt := range r.lines("run.jsonl", "attempt") {
		arm, n := attempt.Get("arm").Str, attempt.Get("requests.#").Int()
		records[arm], sent[arm], rest = attempt, rest[:n], rest[n:]
	}
	if len(rest) > 0 {
		r.t.Fatalf("%d requests belong to no attempt", len(rest))
	}
	return records, sent
}

var readAlpha = fakeapi.Call{Name: "read", Arguments: `{"path":"a.txt"}`}

// spending reads a file on each turn but the last, and then answers. Turn i
// takes outputs[i-1] tokens, whatever its cap, and 100 times i of input.
func spending(outputs ...int) fakeapi.Script {
	return func(r *fakeapi.Request) fakeapi.Reply {
		reply := fakeapi.Reply{Calls: []fakeapi.Call{readAlpha}}
		if r.Turn == len(outputs) {
			reply = fakeapi.Solve(r)
		}
		reply.Input, reply.Output, reply.Reasoned = 100*r.Turn, outputs[r.Turn-1], 0
		return reply
	}
}

// capped cuts a script's replies at their cap, as a real server does.
func capped(script fakeapi.Script) fakeapi.Script {
	return func(r *fakeapi.Request) fakeapi.Reply {
		reply := script(r)
		if r.MaxTokens > 0 && reply.Output > r.MaxTokens {
			reply.Output, reply.Finish = r.MaxTokens, "length"
		}
		return reply
	}
}

func sentCaps(requests []*fakeapi.Request) (caps []int) {
	for _, r := range requests {
		caps = append(caps, r.MaxTokens)
	}
	return caps
}

func toolResults(r *fakeapi.Request) (results []string) {
	for _, content := range r.Get(`messages.#(role=="tool")#.content`).Array() {
		results = append(results, content.Str)
	}
	return results
}

func wantSame[T any](t *testing.T, what string, got, want T) {
	t.Helper()
	if diff := cmp.Diff(want, got); diff != "" {
		t.Errorf("%s (-want +got):\n%s", what, diff)
	}
}

func TestNoticeRequests(t *testing.T) {
	t.Parallel()
	type told struct {
		system string
		rounds [3]string
	}
	for name, c := range map[string]struct {
		flags []string
		arms  map[string]told
	}{
		"usual": {nil, map[string]told{
			"control": {},
			"upfront": {system: "You have a budget of 600 tokens for this task, reasoning included. If you go over it, nothing is submitted."},
			"placebo": {system: "Keep your reasoning and your reply brief."},
			"countdown": {rounds: [3]string{
				"[Budget: 401 of 600 tokens left. At zero, nothing is submitted.]",
				"[Budget: 400 of 600 tokens left. At zero, nothing is submitted.]",
				"[Budget: 250 of 600 tokens left. At zero, nothing is submitted.]",
			}},
			"nudge": {rounds: [3]string{1: "[Budget: only 400 tokens are left. Wrap up now and give your best final answer.]"}},
		}},
		"reworded": {[]string{
			"--notice-text", "upfront=Limit={ceiling}, in all.", "--notice-text", "placebo=Hurry.",
			"--notice-text", "countdown={left}/{ceiling}", "--notice-text", "nudge=只剩 {left}",
		}, map[string]told{
			"control": {}, "upfront": {system: "Limit=600, in all."}, "placebo": {system: "Hurry."},
			"countdown": {rounds: [3]string{"401/600", "400/600", "250/600"}}, "nudge": {rounds: [3]string{1: "只剩 400"}},
		}},
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			rig := newAgentRig(t, 1, func(r *fakeapi.Request) fakeapi.Reply {
				reply := spending(199, 1, 150, 50)(r)
				if r.Turn == 2 {
					reply.Calls = append(reply.Calls, fakeapi.Call{Name: "calc", Arguments: `{"expression":"6*7"}`})
				}
				return reply
			})
			rig.run(append(c.flags, "--notice", "upfront,countdown,nudge,placebo", "--ceiling", "600", "--reserve", "400",
				"--efforts", "low", "--system", "Be exact.")...).exits(0).
				has("arms.#.name", `["control","upfront","countdown","nudge","placebo"]`).has("arms.#.correct", "[1,1,1,1,1]")
			records, sent := rig.byArm()
			tools := sent["control"][0].Get("tools")
			wantSame(t, "tools", tools.Get("#.function.name").Raw, `["list","read","search","calc"]`)

			for arm, told := range c.arms {
				end := func(text, notice string) string { return strings.TrimSpace(text + "\n\n" + notice) }
				call := func(id, name, arguments string) string {
					return fmt.Sprintf(`{"function":{"arguments":%q,"name":%q},"id":"call_%s","index":%d,"type":"function"}`, arguments, name, id, id[2]-'1')
				}
				calls := func(calls ...string) string {
					return `{"content":"","role":"assistant","tool_calls":[` + strings.Join(calls, ",") + `]}`
				}
				result := func(id, text string) string {
					return fmt.Sprintf(`{"role":"tool","content":%q,"tool_call_id":"call_%s"}`, text, id)
				}
				history := []string{
					fmt.Sprintf(`{"role":"system","content":%q}`, end("Be exact.\n\n"+answerLineRequest, told.system)),
					`{"role":"user","content":"What is 1 + 100?"}`,
					calls(call("1_1", "read", readAlpha.Arguments)), result("1_1", end("alpha", told.rounds[0])),
					calls(call("2_1", "read", readAlpha.Arguments), call("2_2", "calc", `{"expression":"6*7"}`)),
					result("2_1", "alpha"), result("2_2", end("42", told.rounds[1])),
					calls(call("3_1", "read", readAlpha.Arguments)), result("3_1", end("alpha", told.rounds[2])),
				}
				// Each request is the one before it and more, capped at what is left.
				for turn, step := range []struct{ messages, left int }{{2, 600}, {4, 401}, {7, 400}, {9, 250}} {
					want := fmt.Sprintf(`{"model":"gpt-5.4-mini","reasoning_effort":"low","max_completion_tokens":%d,"tools":%s,"messages":[%s]}`,
						step.left, tools.Raw, strings.Join(history[:step.messages], ","))
					wantSame(t, fmt.Sprint(arm, " turn ", turn+1), gjson.Parse(sent[arm][turn].Body).Value(), gjson.Parse(want).Value())
				}
				// Every arm records the crossing, which is at "no more than" the reserve.
				wantSame(t, arm, records[arm].Get("[spent,crossed_at,requests.#]").Raw, "[400,200,4]")
				wantSame(t, arm+" nudged", records[arm].Get("nudged").Bool(), arm == "nudge")
			}
		})
	}
}

func TestCeilingAccounting(t *testing.T) {
	t.Parallel()
	for name, c := range map[string]struct {
		script fakeapi.Script
		flags  string
		caps   []int
		record string // outcome, spent, whether the ceiling cut it, and tool turns run
	}{
		"an answer may use the last token": {spending(200, 400), "", []int{600, 400}, "correct 600 false 1"},
		"an answer past it is cut off":     {spending(200, 401), "", []int{600, 400}, "cut_off 601 true 1"},
		"a call may not use the last":      {spending(200, 400, 1), "", []int{600, 400}, "cut_off 600 true 1"},
		"a truncated call is not run":      {capped(spending(200, 900, 1)), "", []int{600, 400}, "cut_off 600 true 1"},
		"a truncated answer is not graded": {capped(spending(900)), "", []int{600}, "cut_off 600 true 0"},
		"total adds each turn's input":     {spending(50, 50, 50), "--meter total", []int{600, 450, 200}, "cut_off 750 true 2"},
		"total that fits":                  {spending(50, 50), "--meter total", []int{600, 450}, "correct 400 false 1"},
		"the last turn may answer":         {spending(1, 1, 1), "--max-turns 3", []int{600, 599, 598}, "correct 3 false 2"},
		"the last turn may not call":       {spending(1, 1, 1), "--max-turns 2", []int{600, 599}, "turn_limit 2 false 1"},
		"reasoning counts once": {func(r *fakeapi.Request) fakeapi.Reply {
			reply := spending(200, 100)(r)
			reply.Reasoned = 90
			return reply
		}, "", []int{600, 400}, "correct 300 false 1"},
		"a stream counts the same": {spending(200, 401), "--stream", []int{600, 400}, "cut_off 601 true 1"},
		"the provider's own limit": {func(r *fakeapi.Request) fakeapi.Reply {
			reply := spending(64, 1)(r)
			reply.Finish = "length"
			return reply
		}, "", []int{600}, "cut_off 64 false 0"},
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			rig := newAgentRig(t, 1, c.script)
			rig.run(append(strings.Fields(c.flags), "--notice", "countdown", "--ceiling", "600")...).exits(0)
			records, sent := rig.byArm()
			for _, arm := range []string{"control", "countdown"} {
				r := records[arm]
				wantSame(t, arm, fmt.Sprint(r.Get("outcome").Str, " ", r.Get("spent").Int(), r.Get("at_limit").Bool(), r.Get("rounds.#").Int()), c.record)
				wantSame(t, arm+"'s caps", sentCaps(sent[arm]), c.caps)
			}
		})
	}
}

func TestUpfrontNamesInputWhenItCounts(t *testing.T) {
	t.Parallel()
	rig := newAgentRig(t, 1, spending(10))
	rig.run("--notice", "upfront", "--ceiling", "600", "--meter", "total").exits(0).has("run.meter", "total")
	if _, sent := rig.byArm(); !strings.Contains(sent["upfront"][0].System, "each turn's input") {
		t.Errorf("the arm is told: %s", sent["upfront"][0].System)
	}
}

func TestRetriedTurnRepeatsItsRequest(t *testing.T) {
	t.Parallel()
	var seen sync.Map
	rig := newAgentRig(t, 1, func(r *fakeapi.Request) fakeapi.Reply {
		if _, again := seen.LoadOrStore(r.Body, true); !again && r.Turn == 2 {
			return fakeapi.Fail(429, "rate_limit_exceeded", "slow down").RetryAfter(1e6)
		}
		return spending(200, 10)(r)
	})
	rig.run("--notice", "nudge", "--ceiling", "600").exits(0).has("run.reserve", "500")
	records, sent := rig.byArm()
	wantSame(t, "the second try", sent["nudge"][2].Body, sent["nudge"][1].Body)
	wantSame(t, "nudges in it", strings.Count(sent["nudge"][2].Body, "Wrap up"), 1)
	wantSame(t, "spent", records["nudge"].Get("spent").Int(), 210)
}

func TestMalformedCallsGetErrors(t *testing.T) {
	t.Parallel()
	calls := []fakeapi.Call{
		{Name: "read", Arguments: `{"path": "a.t`}, {Name: "write", Arguments: `{}`}, {Name: "read", Arguments: `{"path": 7}`},
		{Name: "read"}, {Name: "read", Arguments: `["a.txt"]`}, {Name: "calc", Arguments: `{"expression":"1/0"}`}, readAlpha,
	}
	rig := newAgentRig(t, 1, calling(calls...))
	rig.run("--efforts", "unset").exits(0).has("arms.0.correct", "1")
	results := toolResults(rig.server.Requests()[1])
	for i, want := range []string{
		"error: the arguments are not valid JSON", `error: there is no tool named "write"`, `error: argument "path" has the wrong type`,
		"error: a required argument is missing", "error: the arguments are not one JSON object", "error: ", "alpha",
	} {
		if !strings.HasPrefix(results[i], want) {
			t.Errorf("%v gave %q, want %q", calls[i], results[i], want)
		}
	}
}

func TestAssistantTurnsGoBackWhole(t *testing.T) {
	t.Parallel()
	const message = `{"role":"assistant","content":null,"reasoning_content":"Look first.",` +
		`"reasoning_details":[{"type":"reasoning.encrypted","data":"c2VjcmV0","signature":"sig-1"}],` +
		`"tool_calls":[{"id":"c1","type":"function","function":{"name":"read","arguments":"{\"path\":\"a.txt\"}"},` +
		`"extra_content":{"google":{"thought_signature":"sig-2"}}}]}`
	const items = `{"type":"reasoning","id":"rs_1","summary":[],"encrypted_content":"sig-3"},` +
		`{"type":"function_call","id":"fc_1","call_id":"c1","name":"read","arguments":"{\"path\":\"a.txt\"}"}`
	const chatUsage, responsesUsage = `"usage":{"prompt_tokens":9,"completion_tokens":200}`, `"usage":{"input_tokens":9,"output_tokens":200}`
	for api, c := range map[string]struct{ turn, first, last string }{
		"chat": {
			message,
			`{"choices":[{"finish_reason":"tool_calls","message":` + message + `}],` + chatUsage + `}`,
			`{"choices":[{"finish_reason":"stop","message":{"role":"assistant","content":"Answer: 101"}}],` + chatUsage + `}`,
		},
		"responses": {
			items,
			`{"status":"completed","output":[` + items + `],` + responsesUsage + `}`,
			`{"status":"completed","output":[{"type":"message","role":"assistant","content":[{"type":"output_text","text":"Answer: 101"}]}],` + responsesUsage + `}`,
		},
	} {
		t.Run(api, func(t *testing.T) {
			t.Parallel()
			later := make(chan string, 8)
			server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
				body, _ := io.ReadAll(r.Body) // a short body fails the checks below
				reply := c.first
				if strings.Contains(string(body), "alpha") {
					reply = c.last
					later <- string(body)
				}
				w.Header().Set("Content-Type", "application/json")
				fmt.Fprint(w, reply)
			}))
			defer server.Close()
			rig := newAgentRig(t, 1, fakeapi.Solve)
			rig.run("--base-url", server.URL+"/v1", "--api", api, "--notice", "nudge", "--notice-text", "Only {left}.", "--ceiling", "600").
				exits(0).has("arms.#.correct", "[1,1]")
			bodies := []string{<-later, <-later}
			for _, body := range bodies {
				if !strings.Contains(body, c.turn) {
					t.Errorf("the turn did not come back as it was sent: %s", body)
				}
			}
			if !slices.ContainsFunc(bodies, func(body string) bool { return strings.Contains(body, `"alpha\n\nOnly 400."`) }) {
				t.Errorf("no nudge in %q", bodies)
			}
		})
	}
}

func TestNoUsageInvalidatesTheExperiment(t *testing.T) {
	t.Parallel()
	for _, ceiling := range []string{"600", "auto"} {
		rig := newAgentRig(t, 8, func(r *fakeapi.Request) fakeapi.Reply {
			reply := spending(10, 10, 10)(r)
			reply.Input = 0
			return reply
		})
		rig.run("--notice", "nudge", "--ceiling", ceiling).exits(3).says("usage_missing", "the experiment is invalid").has("trusted", "false")
		if n := len(rig.server.Requests()); n > 3 {
			t.Errorf("--ceiling %s: %d requests were paid for, which is more than one attempt", ceiling, n)
		}
	}
}

func TestServerThatIgnoresTheCapIsNotTrusted(t *testing.T) {
	t.Parallel()
	newAgentRig(t, 1, spending(900)).run("--notice", "upfront", "--ceiling", "600").exits(3).
		says("ceiling_ignored").has("arms.#.outcomes", `[{"cut_off":1},{"cut_off":1}]`)
}

// Eight tasks: two are short, four long ones are cut unless nudged, one ignores
// the nudge, and one leaps past the ceiling in its first turn.
func TestNoticeFigures(t *testing.T) {
	t.Parallel()
	rig := newAgentRig(t, 8, capped(func(r *fakeapi.Request) fakeapi.Reply {
		switch task := r.Task(); {
		case task <= 2:
			return spending(100, 50)(r)
		case task == 8:
			return spending(900, 1)(r)
		case task == 7 || !strings.Contains(r.Body, "Wrap up"):
			return spending(200, 250, 400, 1)(r)
		default:
			reply := spending(200, 250, 10*task)(r)
			if task > 4 {
				reply.Text = "Answer: 0"
			}
			return reply
		}
	}))
	report := rig.run("--notice", "nudge", "--ceiling", "600", "--reserve", "150").exits(0).
		has("run.[ceiling,ceiling_measured,meter,reserve]", `[600,false,"output",150]`).
		has("arms.#.[attempts,correct,submitted,mean_turns]", "[[8,2,2,2.5],[8,4,6,2.5]]").
		has("arms.#.budget.[cut_by_ceiling,crossed,nudged,honoured,wrap_up_tokens,cut_off_never_nudged]", "[[6,5,0,0,null,6],[2,5,5,4,45,1]]")
	// Fisher's exact p for 2/8 against 4/8, and for 2/8 against 6/8.
	for path, want := range map[string]float64{"fisher_p": 4872.0 / 8008, "submitted_fisher_p": 1698.0 / 12870} {
		wantSame(t, path, fmt.Sprintf("%.6f", report.json("comparisons.0."+path).Float()), fmt.Sprintf("%.6f", want))
	}
	text := strings.Join(strings.Fields(rig.worthit("report", "run.jsonl", "--details").exits(0).stdout), " ")
	for _, want := range []string{
		"submitted 25% (2/8) 75% (6/8)", "nudges sent 0 5", "nudges honoured 0 4", "never nudged 6 1", "Description only",
		"Wrap up now and give your best final answer.",
	} {
		if !strings.Contains(text, want) {
			t.Errorf("no %q in: %s", want, text)
		}
	}

	// budget reads the same ledger to the same counts.
	rig.worthit("budget", "run.jsonl", "--format", "json").exits(0).
		has("windows.#.[arm,count,floor,largest_closer,rollover_rate,nudged,honoured,wrap_up,tokens_per_close]",
			`[["control",8,150,150,0.75,0,0,null,1950],["nudge",8,150,490,0.25,5,4,45,870]]`).
		has("prescription", "null")
}

func TestCeilingThatTeachesNothing(t *testing.T) {
	t.Parallel()
	for ceiling, warnings := range map[string][]string{"5000": {"ceiling_cut_nobody", "never_nudged"}, "50": {"ceiling_cut_nearly_all"}} {
		newAgentRig(t, 2, capped(spending(100, 100))).run("--notice", "nudge", "--ceiling", ceiling).exits(0).says(warnings...)
	}
}
