package main

import (
	"cmp"
	"encoding/csv"
	goflag "flag"
	"fmt"
	"math"
	"math/rand/v2"
	"os"
	"strconv"
	"strings"
	"sync"
	"sync/atomic"
	"testing"
	"time"

	"gonum.org/v1/gonum/stat/distuv"

	"worthit/internal/testkit/fakeapi"
)

var (
	seeds  = goflag.Int("seeds", 8, "simulated runs for each kind of fault")
	passes = goflag.String("passes", "", "a CSV file to draw the simulated tasks from: a label, then each model's passes out of 3")
)

const simulatedTasks = 50

// A faultKind is what goes wrong in one arm of a simulated run.
type faultKind struct {
	name    string
	reply   fakeapi.Reply // in place of the model's
	billed  bool          // the model ran first
	hangs   bool
	cached  bool // the first reply to the request is served again
	lasts   bool // from some request on, until a resume
	allArms bool
	ofWrong bool // only wrong replies meet it, and five times as often
}

var faultKinds = []faultKind{
	{name: "429", reply: busy(429)},
	{name: "503", reply: busy(503)},
	{name: "504", reply: busy(504), billed: true},
	{name: "504 for wrong replies", reply: busy(504), billed: true, ofWrong: true},
	{name: "400", reply: fakeapi.Fail(400, "invalid_request_error", "blocked by the gateway")},
	{name: "empty response", reply: fakeapi.Reply{Fault: fakeapi.Empty}},
	{name: "empty reply with no usage"},
	{name: "dropped connection", reply: fakeapi.Reply{Fault: fakeapi.Drop}, billed: true},
	{name: "torn response", reply: fakeapi.Reply{Fault: fakeapi.Tear}, billed: true},
	{name: "hang", hangs: true, billed: true},
	{name: "cache in one arm", cached: true},
	{name: "cache in both arms", cached: true, allArms: true},
	{name: "one arm goes down", reply: busy(503), lasts: true},
	{name: "the server hangs for good", hangs: true, billed: true, lasts: true, allArms: true},
}

// A simulation is a server whose two arms are equally good, and one of which meets a fault.
type simulation struct {
	kind    faultKind
	seed    uint64
	chances []float64 // of a pass, by task
	effort  string    // of the arm that the fault is aimed at
	share   float64   // of its requests that meet the fault
	from    int       // the first request that meets a lasting one
	spread  int       // a reply has from 20 tokens to so many fewer
	mended  atomic.Bool
	cache   replyCache

	mu                sync.Mutex
	asked             map[string]uint64
	billed, delivered int // tokens
}

func newSimulation(kind faultKind, seed int, random *rand.Rand, chances []float64) *simulation {
	s := &simulation{
		kind: kind, seed: uint64(seed), chances: chances, asked: map[string]uint64{}, spread: 10,
		effort: []string{"none", "high"}[random.IntN(2)], from: 10 + random.IntN(6*simulatedTasks-10),
	}
	switch draw := random.Float64(); {
	case kind.cached:
		s.share = min(1, 0.1+1.2*draw)
	case draw < 0.75: // near the 5% of errors at which no run is trusted, where they can do the most harm
		s.share = 0.02 + 0.04*random.Float64()
	default:
		s.share = 0.3
	}
	return s
}

// draws are the same for the nth time that a task is asked in an arm, whatever the order of requests.
func (s *simulation) draws(q *fakeapi.Request) *rand.Rand {
	s.mu.Lock()
	defer s.mu.Unlock()
	key := q.Effort + q.Question
	s.asked[key]++
	var seed [32]byte
	copy(seed[:], fmt.Sprint(s.seed, q.Task(), s.asked[key], " ", q.Effort))
	return rand.New(rand.NewChaCha8(seed))
}

func (s *simulation) script(q *fakeapi.Request) fakeapi.Reply {
	random, reply := s.draws(q), fakeapi.Solve(q)
	wrong := random.Float64() >= s.chances[q.Task()-1]
	if wrong {
		reply.Text += "0"
	}
	reply.Output, reply.Reasoned = 20-random.IntN(s.spread+1), min(1, reply.Reasoned)
	struck := random.Float64() < s.share
	if s.kind.ofWrong {
		struck = wrong && random.Float64() < 5*s.share
	}
	if s.kind.lasts {
		struck = q.N >= s.from && !s.mended.Load()
	}
	struck = struck && (s.kind.allArms || q.Effort == s.effort)
	if s.kind.cached {
		if first, ok := s.cache.keep(q, reply); ok && struck {
			reply = first
		}
		struck = false
	}
	s.mu.Lock()
	if !struck {
		s.delivered += reply.Output
	}
	if !struck || s.kind.billed {
		s.billed += reply.Output
	}
	s.mu.Unlock()
	switch {
	case !struck:
		return reply
	case s.kind.hangs:
		return hang(q)
	}
	return s.kind.reply.RetryAfter(time.Millisecond)
}

// run runs the command and then resumes it, and checks that the ledger misses no request.
func (s *simulation) run(t *testing.T, flags string, resumes int) (results []*result) {
	r := newPricedRig(t, simulatedTasks, s.script)
	flags = fmt.Sprintf("--prices prices.csv --retries 0 --resume --seed %d %s", s.seed+1, flags)
	if s.kind.hangs {
		flags += " --timeout 250ms --concurrency 16"
	}
	for range 1 + resumes {
		got := r.run(flags)
		if !got.json("trusted").IsBool() {
			t.Fatalf("there is no report: %v", got)
		}
		results = append(results, got)
		s.mended.Store(true)
	}
	lines, recorded := r.lines("request"), 0
	for _, line := range lines {
		recorded += int(line.Get("usage.output").Int())
	}
	s.mu.Lock()
	defer s.mu.Unlock()
	// On a busy machine, a reply can come too late for the short timeout. Its line then has no usage.
	if received := len(r.server.Requests()); len(lines) < received || recorded != s.delivered && !s.kind.hangs {
		t.Errorf("the server had %d requests and delivered %d tokens, and the ledger has %d and %d: %v", received, s.delivered, len(lines), recorded, results[0])
	}
	return results
}

// A replyCache holds the first reply to each request.
type replyCache struct{ first sync.Map }

func (c *replyCache) keep(q *fakeapi.Request, reply fakeapi.Reply) (first fakeapi.Reply, seen bool) {
	kept, seen := c.first.LoadOrStore(q.Body, reply)
	return kept.(fakeapi.Reply), seen
}

// passCounts is each model's passes out of 3 on each task: from -passes, or else made up.
func passCounts(t *testing.T) (models [][]float64) {
	if *passes == "" {
		return [][]float64{{3, 3, 3, 3, 3, 3, 3, 3, 3, 3, 3, 3, 3, 3, 3, 3, 2, 1, 0, 0}}
	}
	text, err := os.ReadFile(*passes)
	if err != nil {
		t.Fatal(err)
	}
	rows, err := csv.NewReader(strings.NewReader(string(text))).ReadAll()
	if err != nil {
		t.Fatal(err)
	}
	models = make([][]float64, len(rows[0])-1)
	for _, row := range rows[1:] {
		for i, cell := range row[1:] {
			count, err := strconv.ParseFloat(cell, 64)
			if err != nil {
				t.Fatal(err)
			}
			models[i] = append(models[i], count)
		}
	}
	return models
}

// simulate calls each with a simulation for every kind of fault and seed, and then done for the kind.
// A task that a model got right k times out of 3 gets a chance from Beta(k + 0.2, 3.2 - k).
func simulate(t *testing.T, each func(t *testing.T, s *simulation, random *rand.Rand), done func(kind faultKind)) {
	models := passCounts(t)
	for k, kind := range faultKinds {
		t.Run(kind.name, func(t *testing.T) {
			t.Parallel()
			for seed := k * *seeds; seed < (k+1)**seeds; seed++ {
				random := rand.New(rand.NewPCG(uint64(seed), 1))
				model, chances := models[random.IntN(len(models))], make([]float64, simulatedTasks)
				for i := range chances {
					n := model[random.IntN(len(model))]
					chances[i] = distuv.Beta{Alpha: n + 0.2, Beta: 3 - n + 0.2, Src: random}.Rand()
				}
				t.Run(fmt.Sprint(seed), func(t *testing.T) { each(t, newSimulation(kind, seed, random, chances), random) })
			}
			done(kind)
		})
	}
}

// isFalse reports whether a trusted report on equal arms says that they differ.
func isFalse(report *result) bool {
	verdict, rule := report.json("comparisons.0.verdict").Str, report.json("gates.0.rule").Str
	gate := cmp.Or(map[string]string{"better": "pass"}[rule], "fail")
	return report.json("trusted").Bool() && (verdict == "better" || verdict == "worse" || report.json("gates.0.result").Str == gate)
}

// The arms are equal, so every verdict of better or worse is false, and so is a gate that says as much.
func TestSimulatedFaultsMakeNoVerdict(t *testing.T) {
	t.Parallel()
	type count struct{ runs, trusted, wrong int }
	var mu sync.Mutex
	counts := map[string]count{}
	report := func(name string) {
		mu.Lock()
		defer mu.Unlock()
		c := counts[name]
		runs := float64(c.runs)
		t.Logf("| %s | %d | %.1f | %.1f |", name, c.runs, 100*float64(c.trusted)/runs, 100*float64(c.wrong)/runs)
		if float64(c.wrong) > 0.05*runs+3*math.Sqrt(0.05*0.95*runs) || name == "all" && 4*c.trusted < c.runs {
			t.Errorf("%s: of %d runs, %d were trusted and %d gave a false verdict", name, c.runs, c.trusted, c.wrong)
		}
	}
	t.Cleanup(func() {
		for _, name := range []string{"with resumes", "with --stop-early", "with a gate", "with retries", "all"} {
			report(name)
		}
	})
	simulate(t, func(t *testing.T, s *simulation, random *rand.Rand) {
		flags, resumes, names := "", 0, []string{s.kind.name, "all"}
		if s.seed&1 != 0 {
			resumes, names = 2, append(names, "with resumes")
		}
		if s.seed&2 != 0 {
			flags, names = flags+" --stop-early", append(names, "with --stop-early")
		}
		if s.seed&4 != 0 {
			flags, names = flags+" --require "+[]string{"better", "not-worse", "within=5"}[random.IntN(3)], append(names, "with a gate")
		}
		if random.IntN(4) == 0 {
			flags, names = flags+" --retries 2", append(names, "with retries")
		}
		var trusted, wrong int // in any of the reports, since each could have been acted on
		for _, got := range s.run(t, flags, resumes) {
			if got.json("trusted").Bool() {
				trusted = 1
			}
			if isFalse(got) {
				wrong = 1
			}
		}
		mu.Lock()
		defer mu.Unlock()
		for _, name := range names {
			c := counts[name]
			counts[name] = count{c.runs + 1, c.trusted + trusted, c.wrong + wrong}
		}
	}, func(kind faultKind) { report(kind.name) })
}

// With no ceiling the cap holds while no reply costs over twice as much as another.
func TestSimulatedFaultsPassNoCap(t *testing.T) {
	t.Parallel()
	var mu sync.Mutex
	highest := map[string]float64{}
	simulate(t, func(t *testing.T, s *simulation, random *rand.Rand) {
		limit := 0.2 + random.Float64() // the whole run costs $3 or more
		flags := fmt.Sprintf("--max-cost %f", limit)
		if s.from = 2 + s.from/8; s.seed&1 != 0 {
			flags, s.spread = flags+" --ceiling 20", 18
		}
		if s.seed&2 != 0 {
			flags += " --concurrency 64"
		}
		if s.seed&4 != 0 {
			flags += " --stop-early"
		}
		results := s.run(t, flags, 2)
		s.mu.Lock()
		defer s.mu.Unlock()
		billed := float64(s.billed) / 1000
		if billed > limit {
			t.Errorf("the server billed $%v: %v", billed, results[2])
		}
		mu.Lock()
		defer mu.Unlock()
		highest[s.kind.name] = max(highest[s.kind.name], billed/limit)
	}, func(kind faultKind) {
		mu.Lock()
		defer mu.Unlock()
		t.Logf("%s: the highest bill is %.1f%% of its cap", kind.name, 100*highest[kind.name])
		if highest[kind.name] < 0.5 && !kind.hangs {
			t.Errorf("%s: no run came near its cap", kind.name)
		}
	})
}
