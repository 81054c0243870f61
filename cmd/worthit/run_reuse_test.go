package main

import (
	"fmt"
	"os"
	"slices"
	"strings"
	"sync/atomic"
	"testing"
	"time"

	"github.com/tidwall/gjson"

	"worthit/internal/testkit/fakeapi"
)

const (
	intoOld  = "--out old.jsonl "
	reuseOld = "--reuse old.jsonl "
)

// pays runs, and checks how many requests that sent. It starts run.jsonl anew unless it resumes.
func (r *runRig) pays(calls int, flags string, more ...string) *result {
	r.t.Helper()
	if !strings.Contains(flags, "--resume") {
		_ = os.Remove(r.path("run.jsonl")) // there may be none
	}
	before := len(r.server.Requests())
	got := r.run(flags, more...)
	if sent := len(r.server.Requests()) - before; sent != calls {
		r.t.Errorf("%s %q sent %d requests, want %d: %s", flags, more, sent, calls, got.stderr)
	}
	return got
}

func reusedMessages(r *result) string { return r.json(`warnings.#(code=="reused")#.message`).String() }

func wantIn(t *testing.T, text string, parts ...string) {
	t.Helper()
	for _, part := range parts {
		if !strings.Contains(strings.Join(strings.Fields(text), " "), part) {
			t.Errorf("no %q in: %s", part, text)
		}
	}
}

// usedOnce checks that no two attempts in the ledgers have one reply. Each of the server's is worded otherwise.
func usedOnce(r *runRig, ledgers ...string) {
	r.t.Helper()
	seen := map[string]bool{}
	for _, name := range ledgers {
		for line := range strings.Lines(r.read(name)) {
			if reply := gjson.Get(line, "reply").Str; gjson.Get(line, "type").Str == "attempt" {
				if seen[reply] {
					r.t.Errorf("the reply %q is there twice", reply)
				}
				seen[reply] = true
			}
		}
	}
}

func TestAddedTasksCostOnlyThemselves(t *testing.T) {
	t.Parallel()
	r := newRunRig(t, 60, fakeapi.Stumble)
	r.pays(360, intoOld).exits(0).has("reused_usd", "null")
	old := r.read("old.jsonl")

	// Other ids, another order, and a column that nothing reads.
	lines := slices.Collect(strings.Lines(strings.ReplaceAll(fakeapi.Tasks(65), `{"id":"t`, `{"note":"x","id":"new`)))
	slices.Reverse(lines)
	r.write("tasks.jsonl", strings.Join(lines, ""))
	r.pays(0, reuseOld+"--dry-run").exits(0).has("calls", "30").has("reused_attempts", "360").has("arms.#.calls", "[15,15]")
	wantIn(t, r.pays(0, reuseOld+"--dry-run --format text").stdout, "make 30 calls", "would reuse 360 attempts")
	got := r.pays(30, reuseOld+"--max-cost 0.02 --seed 9 --require better").exits(0).says("reusing 360 of the 390 attempts").has(warningAt("reused"), "false")
	hasAbout(got, "spent_usd", 15*(noneUSD+highUSD))
	hasAbout(got, "reused_usd", 180*(noneUSD+highUSD))
	hasAbout(got, "arms.1.cost_usd", 195*highUSD)
	wantIn(t, reusedMessages(got), "360 of 390 attempts", "still interleaved")
	sameCounts(got, r.pays(390, "--out fresh.jsonl --resume"))
	usedOnce(r, "run.jsonl")
	wantSame(t, "the earlier ledger", r.read("old.jsonl"), old)
	if flags := r.lines("settings")[0].Get("flags").Raw; strings.Contains(flags, "reuse") {
		t.Errorf("a fresh run would reuse too: %s", flags)
	}

	if err := os.Remove(r.path("old.jsonl")); err != nil {
		t.Fatal(err)
	}
	sameCounts(r.pays(0, reuseOld+"--resume").exits(0), got)
	for format, want := range map[string]string{"text": "Reused: $0.076", "markdown": "0.076", "html": "Reused: $0.076", "junit": "Reused: $0.076", "csv": ",reply,reused"} {
		wantIn(t, r.worthit("report", "run.jsonl", "--format", format).exits(0).stdout, want)
	}
}

func TestAnAddedArmCostsOnlyItself(t *testing.T) {
	t.Parallel()
	r := newRunRig(t, 4, fakeapi.Stumble)
	r.pays(24, intoOld)
	r.write("arms.yaml", "arms:\n- {name: hard, effort: high}\n- {name: some, effort: low}\n- {name: quick, effort: none}\nreuse: old.jsonl\n")
	got := r.pays(12, "--config arms.yaml").exits(0).has("arms.#.correct", "[12,12,6]").says("arm some is new, so its 12 attempts will run")
	wantIn(t, reusedMessages(got), "some was not interleaved with hard", "speed")
	wantIn(t, r.lines("settings")[0].Get("flags").Raw, `"--reuse="`)
	r.pays(36, "--config arms.yaml --reuse=").exits(0)
	r.write("arms.yaml", "arms:\n- {name: none, effort: low}\n- {name: high, effort: high}\n")
	r.pays(12, reuseOld+"--config arms.yaml").says("arm none reuses 0 of its 12 attempts", `the effort was "none", and is now "low"`)
}

func TestWhatCouldChangeAReplyStopsReuse(t *testing.T) {
	t.Parallel()
	r := newRunRig(t, 2, fakeapi.Solve)
	const one = "--efforts high --repeats 1 "
	r.pays(2, one+intoOld)
	r.write("prompt.txt", "{{question}} Quickly.")
	r.write("schema.json", `{"type":"object","properties":{"answer":{"type":"string"}}}`)
	r.write("files/a.txt", "alpha")
	for flags, why := range map[string]string{
		"--model gpt-5.4": "the model was", "--api responses": "the API was", "--stream": "--stream was false", "--temperature 1": "the temperature was unset",
		`--extra {"top_p":0.5}`: "extra was unset", "--header X-Route:b": "the header X-Route", "--system Hurry.": "the system prompt was",
		"--prefix Result:": "the system prompt was", "--prompt prompt.txt --prefix Answer:": `the prompt for task "t1" differs`, "--schema schema.json": "the schema differs",
		"--ceiling 900": "--ceiling was unset", "--workspace files --api chat": "the tools differ",
		"--base-url " + strings.Replace(r.server.URL, "127.0.0.1", "localhost", 1): "the address was",
	} {
		r.pays(0, one+reuseOld+"--dry-run "+flags).exits(0).has("calls", "2").says("nothing can be reused", why)
	}
	r.write("same.txt", "{{question}}")
	for _, flags := range []string{"--seed 5", "--concurrency 1 --rpm 600", "--strict-prefix", "--max-turns 3", "--timeout 1h", "--prompt same.txt --prefix Answer:"} {
		r.pays(0, one+reuseOld+flags).exits(0).has("spent_usd", "0").has("arms.0.correct", "2")
	}
	r.write("tasks.jsonl", strings.ReplaceAll(fakeapi.Tasks(2), "What is", "Work out"))
	r.pays(0, one+reuseOld+"--dry-run").has("calls", "2").says("does not have the questions of 2 of the 2 tasks")
}

func TestReuseMindsFilesAndTools(t *testing.T) {
	t.Parallel()
	r := newRunRig(t, 2, fakeapi.Solve)
	r.write("files/a.txt", "alpha")
	r.write("look.sh", "echo one")
	r.write("tools.yaml", "tools:\n- {name: look, description: Looks., command: [sh, look.sh]}\n")
	const flags = "--efforts none --repeats 1 --workspace files --config tools.yaml "
	r.pays(2, flags+intoOld).exits(0)
	r.pays(0, flags+reuseOld).exits(0)
	r.pays(2, flags+reuseOld+"--max-turns 3").says("--max-turns was 20")
	r.write("look.sh", "echo two")
	r.write("files/a.txt", "beta")
	r.pays(2, flags+reuseOld).says("the scripts of the tools have changed", "--workspace differ")

	pdf := func(text string) { r.write("a.pdf", "%PDF-1.4\n"+text+"\n%%EOF\n") }
	r.write("tasks.jsonl", `{"id":"a","question":"Total?","answer":"1","files":["a.pdf"]}
{"id":"b","question":"Call.","answer":"[]","grader":"call","tools":[{"name":"f","parameters":{"type": "object"}}]}`)
	pdf("one")
	r.pays(2, "--efforts none --repeats 1 --out pdf.jsonl")
	r.pays(0, "--efforts none --repeats 1 --reuse pdf.jsonl")
	pdf("two")
	r.pays(1, "--efforts none --repeats 1 --reuse pdf.jsonl")
	r.write("tasks.jsonl", strings.Replace(r.read("tasks.jsonl"), `"f"`, `"g"`, 1))
	r.pays(2, "--efforts none --repeats 1 --reuse pdf.jsonl")
}

func TestAnEarlierAttemptIsUsedOnce(t *testing.T) {
	t.Parallel()
	r := newRunRig(t, 2, fakeapi.Solve)
	r.pays(6, intoOld+"--efforts high")
	r.write("twins.yaml", "no_arm_check: true\narms:\n- {name: a, effort: high}\n- {name: b, effort: high}\n")
	r.pays(6, reuseOld+"--config twins.yaml").exits(0)
	usedOnce(r, "run.jsonl")

	r.pays(0, reuseOld+"--efforts high --out copy.jsonl")
	r.write("tasks.jsonl", fakeapi.Tasks(2)+strings.ReplaceAll(fakeapi.Tasks(1), `"t1"`, `"again"`)+strings.ReplaceAll(fakeapi.Tasks(1), `"t1"`, `"more"`))
	r.pays(6, reuseOld+reuseOld+"--reuse copy.jsonl --efforts high").exits(0)
	usedOnce(r, "run.jsonl")

	// The first task and its twins fall in different shards.
	r.pays(3, reuseOld+"--efforts high --shard 1/2 --out s1.jsonl").exits(0)
	r.pays(3, reuseOld+"--efforts high --shard 2/2 --out s2.jsonl").exits(0)
	usedOnce(r, "s1.jsonl", "s2.jsonl")
	joined := r.worthit("report", "s1.jsonl", "s2.jsonl", "--format", "json").exits(0)
	hasAbout(joined, "reused_usd", 6*highUSD)
	r.pays(6, "--reuse s2.jsonl --efforts high").exits(0)
	r.pays(0, "--reuse s2.jsonl --reuse s1.jsonl --efforts high").exits(0)
	usedOnce(r, "run.jsonl")
}

func TestReuseKeepsTheModelsFailuresAndGradesAnew(t *testing.T) {
	t.Parallel()
	var mended atomic.Bool
	r := newRunRig(t, 4, func(q *fakeapi.Request) fakeapi.Reply {
		reply := fakeapi.Stumble(q)
		if q.Task() == 1 && !mended.Load() {
			return busy(500)
		} else if q.Task() == 3 {
			reply.Finish = "length"
		}
		return reply
	})
	const one = "--efforts none --repeats 1 --retries 0 "
	r.pays(4, one+intoOld).has("arms.0.outcomes", `{"cut_off":1,"error":1,"wrong":2}`)
	mended.Store(true)
	r.write("tasks.jsonl", strings.Replace(fakeapi.Tasks(4), `"102"`, `"1020"`, 1))
	r.pays(1, one+reuseOld).has("arms.0.outcomes", `{"correct":2,"cut_off":1,"wrong":1}`)
	r.pays(1, one+reuseOld+"--grader-cmd", `sh -c 'echo "{\"correct\": true}"'`).has("arms.0.outcomes", `{"correct":3,"cut_off":1}`)
}

func TestALongerTimeoutReusesNoArmThatMetTheOldOne(t *testing.T) {
	t.Parallel()
	var mended atomic.Bool
	r := newRunRig(t, 3, func(q *fakeapi.Request) fakeapi.Reply {
		if q.Task() == 1 && q.Effort == "high" && !mended.Load() {
			return hang(q)
		}
		return fakeapi.Solve(q)
	})
	r.pays(6, intoOld+"--repeats 1 --timeout 3s")
	mended.Store(true)
	r.pays(0, reuseOld+"--repeats 1 --timeout 3s").has("arms.1.outcomes.timeout", "1")
	r.pays(3, reuseOld+"--repeats 1").exits(0).says("arm high reuses 0", "--timeout was 3s")

	// The shard that met no timeout is made again with the one that did.
	mended.Store(false)
	r.pays(2, "--efforts high --repeats 1 --timeout 3s --shard 1/2 --out s1.jsonl")
	r.pays(1, "--efforts high --repeats 1 --timeout 3s --shard 2/2 --out s2.jsonl")
	mended.Store(true)
	r.pays(3, "--efforts high --repeats 1 --reuse s2.jsonl --reuse s1.jsonl").says("--timeout was 3s")
}

func TestReusedAttemptsHaveTodaysPrices(t *testing.T) {
	t.Parallel()
	r := newPricedRig(t, 2, fakeapi.Solve)
	r.pays(2, intoOld+"--efforts high --repeats 1 --prices prices.csv")
	got := r.pays(2, reuseOld+"--repeats 1").exits(0).has("arms.#.priced_by", `[["table"],["table"]]`)
	hasAbout(got, "reused_usd", 2*highUSD)
	r.pays(2, reuseOld+"--repeats 1 --out table.jsonl")
	r.pays(0, "--reuse table.jsonl --repeats 1 --prices prices.csv")
	hasAbout(r.worthit("report", "run.jsonl", "--format", "json"), "reused_usd", 2*(10+50)*1000e-6)
}

func TestReuseTakesTheJudgesVerdicts(t *testing.T) {
	t.Parallel()
	r := newEssayRig(t, withJudge(saying(essay), likesThorough))
	const flags = "--repeats 1 --prices prices.csv --judge referee --rubric rubric.txt "
	r.pays(12, flags+intoOld).exits(0)
	r.write("tasks.jsonl", strings.NewReplacer(`"id":"`, `"id":"new-`, "clouds", "drops").Replace(r.read("tasks.jsonl")))
	r.pays(0, flags+reuseOld+"--dry-run").has("judge.calls", "2").has("calls", "2")
	got := r.pays(2, flags+reuseOld).exits(0).has("arms.#.correct", "[0,3]")
	hasAbout(got, "spent_usd", 2*judgeUSD)
	hasAbout(got, "judge_usd", 2*judgeUSD)
	hasAbout(got, "reused_usd", 4*judgeUSD+3*(10+50)*100e-6)
	sameCounts(r.worthit("report", "run.jsonl", "--regrade", "--format", "json").exits(0), got)
	r.pays(0, flags+"--resume").exits(0)
	r.pays(0, flags+"--reuse run.jsonl --out third.jsonl --resume").exits(0)

	// Another judge is under the cap, and what it has not seen waits for a resume.
	r.run(flags + reuseOld + "--judge referee2 --max-cost 0.05 --out other.jsonl").exits(3)
	r.run(flags+reuseOld+"--judge referee2 --max-cost 5 --out other.jsonl --resume").exits(0).has("arms.#.correct", "[0,3]")
	r.judged(6, 6+2+6)
}

func TestMoreRoundsThanWereSeenAreASecondLook(t *testing.T) {
	t.Parallel()
	r := newRunRig(t, 8, fakeapi.Stumble)
	const look = "extended_after_look"
	r.pays(32, intoOld+"--repeats 2")
	r.pays(0, reuseOld+"--repeats 1").exits(0).says("seen at --repeats 2, and this run has 1").has(warningAt(look), "false")
	r.pays(0, reuseOld+"--repeats 1 --require not-worse").exits(4)
	r.pays(0, reuseOld+"--repeats 2 --require not-worse").exits(0).has(warningAt(look), "(missing)")
	r.pays(16, reuseOld+"--out three.jsonl --require better").exits(4).says("second look").has(warningAt(look), "false")
	r.pays(0, "--reuse three.jsonl").says("three.jsonl was a second look already").has(warningAt(look), "false")

	// A run that never finished has still been seen, in the one that it took its attempts from.
	r.pays(0, reuseOld+"--repeats 2 --out cut.jsonl")
	unstopped, _, _ := strings.Cut(r.read("cut.jsonl"), `{"type":"stop"`)
	r.write("cut.jsonl", unstopped)
	r.pays(16, "--reuse cut.jsonl").has(warningAt(look), "false")
	r.pays(16, "--out cut.jsonl --resume --repeats 3").has(warningAt(look), "false")

	cutAfterFirstAttempt(r.sandbox, "old.jsonl")
	torn := r.read("old.jsonl")
	r.pays(47, reuseOld).exits(0).has(warningAt(look), "(missing)")
	wantSame(t, "the earlier ledger", r.read("old.jsonl"), torn)
}

func TestReuseAndTheEarlyStop(t *testing.T) {
	t.Parallel()
	r := newRunRig(t, 100, fakeapi.Stumble)
	const flags = "--concurrency 1 --repeats 1 "
	stopped := r.run(flags+intoOld+"--stop-early").exits(0).has("comparisons.0.stopped_early", "true")
	made := strings.Count(r.read("old.jsonl"), `{"type":"attempt"`)
	sameCounts(r.pays(0, flags+reuseOld+"--stop-early").exits(0).has(warningAt("extended_after_look"), "(missing)"), stopped)
	r.pays(200-made, flags+reuseOld+"--out whole.jsonl").exits(0).has("arms.#.attempts", "[100,100]").
		says("another rule for stopping").has(warningAt("extended_after_look"), "false")

	// Under another seed the stop goes by the new order, as a fresh run's does.
	sameCounts(r.pays(0, flags+"--reuse whole.jsonl --stop-early --seed 4"), r.run(flags+"--stop-early --seed 4 --out fresh.jsonl"))
}

func TestReuseKeepsWhatTheEarlierRunFoundOut(t *testing.T) {
	t.Parallel()
	r := newRunRig(t, 4, rejectsAllBut(fakeapi.Solve, "low", "high"))
	first := r.run(intoOld + "--ceiling auto --repeats 1").exits(0)
	r.write("tasks.jsonl", fakeapi.Tasks(5))
	r.pays(2, reuseOld+"--ceiling auto --repeats 1").exits(0).says("keeping the ceiling").
		has("run.ceiling", first.json("run.ceiling").Raw).has("arms.#.name", `["low","high"]`).has("run.ceiling_measured", "true")
	r.pays(0, "--resume").exits(0)

	// Another prompt needs a pilot of its own, which an uncapped run has already paid for.
	const other = "--efforts low,high --repeats 1 --system Hurry. "
	r.pays(10, other+"--out uncapped.jsonl")
	r.pays(0, other+reuseOld+"--ceiling auto --dry-run").has("arms.#.calls", "[5,5,5]")
	r.pays(10, other+reuseOld+"--reuse uncapped.jsonl --ceiling auto").exits(0).has("run.ceiling", first.json("run.ceiling").Raw)
}

func TestReuseCutAtAnyLineLosesAndDoublesNothing(t *testing.T) {
	t.Parallel()
	r := newRunRig(t, 2, fakeapi.Stumble)
	r.pays(8, intoOld+"--repeats 2")
	r.write("tasks.jsonl", strings.ReplaceAll(fakeapi.Tasks(2), `"id":"t`, `"id":"u`))
	const flags = reuseOld + "--repeats 2 --resume"
	want, whole := r.pays(0, flags).exits(0), r.read("run.jsonl")
	end := 0
	for line := range strings.Lines(whole) {
		r.write("run.jsonl", whole[:end+len(line)/2])
		if end += len(line); strings.Contains(line, `"attempt"`) {
			r.pays(0, "--resume").exits(2).says("give --reuse again")
		}
		got := r.pays(0, flags).exits(0)
		sameCounts(got, want)
		hasAbout(got, "reused_usd", 4*(noneUSD+highUSD))
		usedOnce(r, "run.jsonl")
	}
}

func TestReuseRefusesWhatItCannotRead(t *testing.T) {
	t.Parallel()
	r := newRunRig(t, 2, fakeapi.Solve)
	r.pays(12, intoOld)
	old := r.read("old.jsonl")
	r.pays(0, reuseOld+"--out ./old.jsonl --resume").exits(2).says("is only read")
	r.pays(0, "--reuse missing.jsonl").exits(2).says("--reuse", "missing.jsonl")
	r.write("old.csv", r.worthit("report", "old.jsonl", "--format", "csv").stdout)
	r.pays(0, "--reuse old.csv").exits(2).says("only a ledger records what was sent")
	r.pays(0, "--reuse tasks.jsonl").exits(2).says("not a worthit ledger")
	wantSame(t, "the earlier ledger", r.read("old.jsonl"), old)
	r.write("empty.jsonl", "")
	r.pays(12, "--reuse empty.jsonl").exits(0).says("nothing can be reused")
}

func TestARefusedResumeOffersReuse(t *testing.T) {
	t.Parallel()
	r := newRunRig(t, 4, fakeapi.Solve)
	r.pays(16, "--repeats 2 --efforts low,high --max-cost 1")
	r.write("tasks.jsonl", fakeapi.Tasks(5))
	refused := r.pays(0, "--resume").exits(2).says("takes over 16 attempts", "--max-cost 1")
	r.worthit(printedCommand(refused)...).exits(0).has("arms.#.attempts", "[10,10]").has(warningAt("extended_after_look"), "(missing)")
	r.called(20)
	if got := r.pays(0, "--resume --temperature 1").exits(2); strings.Contains(got.stderr, "--reuse") {
		t.Errorf("reuse is offered where it would not help: %s", got.stderr)
	}
}

func TestReuseTakesALedgerOfTheRelease(t *testing.T) {
	t.Parallel()
	r := newReleasedRig(t)
	// That release stored no digest of the workspace, so its files count as changed unless they are older than the run.
	r.write("notice.jsonl", strings.ReplaceAll(r.read("notice.jsonl"), gjson.Get(r.read("notice.jsonl"), "arms.0.base_url").Str, r.server.URL))
	r.worthit(strings.Fields(releasedNotice + " --reuse notice.jsonl --out x.jsonl --dry-run --base-url " + r.server.URL)...).says("did not record the files of --workspace")
	notes, _ := os.ReadDir(r.path("notes"))
	for _, note := range notes {
		if err := os.Chtimes(r.path("notes/"+note.Name()), time.Time{}, time.Unix(1e9, 0)); err != nil {
			t.Fatal(err)
		}
	}
	for name, flags := range map[string]string{"chat.jsonl": releasedChat, "notice.jsonl": releasedNotice} {
		r.write(name, strings.ReplaceAll(r.read(name), gjson.Get(r.read(name), "arms.0.base_url").Str, r.server.URL))
		got := r.worthit(strings.Fields(fmt.Sprintf("%s --base-url %s --reuse %s --out new-%[3]s", flags, r.server.URL, name))...).has("spent_usd", "0")
		sameCounts(got, r.worthit("report", name, "--format", "json"))
	}
	r.called(0)
}

func TestCopiesOfTheBaselinePassNoGate(t *testing.T) {
	t.Parallel()
	r := newRunRig(t, 4, fakeapi.Solve)
	r.pays(12, intoOld+"--efforts high")
	r.write("tasks.jsonl", fakeapi.Tasks(5))
	const gated = "--efforts high --require not-worse --require cost-ratio=2 --require accuracy=50 "
	got := r.pays(3, gated+reuseOld+"--baseline old.jsonl").exits(4).says("can show no change").has("gates.#.result", `["inconclusive","inconclusive","pass"]`)
	got.has("comparisons.0.verdict", "null")
	r.write("old.csv", r.worthit("report", "old.jsonl", "--format", "csv").stdout)
	r.worthit("report", "run.jsonl", "--baseline", "old.csv", "--require", "not-worse").exits(4)
	r.write("run.csv", r.worthit("report", "run.jsonl", "--format", "csv").stdout)
	for _, pair := range [][2]string{{"run.csv", "old.jsonl"}, {"old.jsonl", "run.csv"}, {"run.csv", "old.csv"}, {"old.csv", "run.jsonl"}} {
		r.worthit("report", pair[0], "--baseline", pair[1], "--require", "not-worse", "--require", "better", "--format", "json").exits(4).
			has("gates.#.result", `["inconclusive","inconclusive"]`)
	}
	wantIn(t, reusedMessages(got), "arm high shares 12 of 12 attempts with the baseline")
	r.worthit("report", "old.jsonl", "--baseline", "run.jsonl", "--require", "not-worse").exits(4).prints("No verdict", "share attempts through --reuse")

	// Two runs that took the same attempts share them too, and one that took none is only told of the baseline's.
	r.pays(3, gated+reuseOld+"--out sibling.jsonl --baseline run.jsonl --resume").exits(4)
	wantIn(t, reusedMessages(r.pays(15, gated+"--baseline sibling.jsonl").exits(0)), "the baseline took 12 of 15 attempts from earlier runs")
}

func TestAnAgentIsReusedUnderTheSameFolderAndCheck(t *testing.T) {
	t.Parallel()
	r := newOwnAgentRig(t, 0, fakeapi.Solve, askOnce)
	task := func(n int, dir string) string {
		r.write(dir+"/note.txt", dir)
		return strings.Replace(slices.Collect(strings.Lines(fakeapi.Tasks(n)))[n-1], "{", `{"dir":"`+dir+`",`, 1)
	}
	r.write("tasks.jsonl", task(1, "a")+task(2, "b"))
	r.write("check.sh", "test -f note.txt")
	pays := func(calls int, flags, check string) *result {
		t.Helper()
		return r.pays(calls, "--api-key-env MY_KEY --repeats 1 --efforts high "+flags, "--agent", r.agent, "--check", check)
	}
	const check = "sh {here}/check.sh"
	pays(2, intoOld, check).exits(0)
	r.write("tasks.jsonl", task(3, "c")+task(1, "a")+task(2, "b"))
	pays(1, reuseOld, check).exits(0).has("arms.0.correct", "3")
	r.write("b/note.txt", "edited")
	pays(2, reuseOld, check).says(`the files that the agent starts with at task "t2" have changed`)
	r.write("tasks.jsonl", strings.Replace(task(1, "a"), "101", "7", 1))
	pays(1, reuseOld, check).says("--check reads all of it")
	r.write("tasks.jsonl", strings.Replace(task(1, "a"), "{", `{"group":"strict",`, 1))
	pays(1, reuseOld, check).says("--check reads all of it")
	r.write("tasks.jsonl", task(1, "a"))
	pays(1, reuseOld, check+" more").says("--check was")
	r.write("check.sh", "false")
	pays(1, reuseOld, check).says("scripts of --check").has("arms.0.correct", "0")
}

func TestARedactedAnswerKeepsItsVerdictOnlyUnderTheSameTruth(t *testing.T) {
	t.Parallel()
	r := newRunRig(t, 0, saying(func(*fakeapi.Request) string { return "Answer: " + realKey }), "MY_KEY="+realKey)
	const flags = "--api-key-env MY_KEY --efforts none --repeats 1 "
	r.write("tasks.jsonl", `{"question":"Which key?","answer":"`+realKey+`"}`)
	r.pays(1, flags+intoOld).has("arms.0.correct", "1")
	r.pays(0, flags+reuseOld).has("arms.0.correct", "1")
	r.write("tasks.jsonl", `{"question":"Which key?","answer":"another"}`)
	r.pays(1, flags+reuseOld).has("arms.0.outcomes", `{"wrong":1}`).has("reused_usd", "null")
}

func TestReuseGoesOnWithChatWhereTheEarlierRunDid(t *testing.T) {
	t.Parallel()
	r := newClaudeRig(t, fakeapi.ClaudeByBudget, fakeapi.Stumble)
	address, refused := chatProxy(r, 404)
	flags := onClaude("claude-haiku-4-5") + " --base-url " + address + " "
	first := r.run(flags + intoOld).exits(0)
	tried := refused.Load()
	sameCounts(r.pays(0, flags+reuseOld).exits(0), first)
	wantSame(t, "requests to Messages", refused.Load(), tried)
}
