package demo

import (
	"crypto/sha256"
	"encoding/binary"
	"math"
	"math/rand/v2"
	"slices"
	"strings"
	"time"

	"github.com/go-json-experiment/json/jsontext"
	"github.com/sashabaranov/go-openai"

	"worthit/grading"
	"worthit/runner"
	"worthit/tasks"
)

const (
	defaultEffort = "medium"

	// The model is far faster than a real one, so that a small run takes seconds.
	tokenTime     = 680 * time.Microsecond
	firstTurnTime = 65 * time.Millisecond
	laterTurnTime = 15 * time.Millisecond
	inputTime     = 4 * time.Microsecond // for each token that is not cached
)

// efforts scale how long the model thinks.
var efforts = map[string]float64{"none": 0, "minimal": 0.1, "low": 0.4, "medium": 1, "high": 1.8, "xhigh": 3}

const effortNames = "'none', 'minimal', 'low', 'medium', 'high', and 'xhigh'"

// dice make the draws for one purpose.
type dice struct{ *rand.Rand }

func newDice(keys ...string) dice {
	sum := sha256.Sum256([]byte(strings.Join(keys, "\x00")))
	return dice{rand.New(rand.NewPCG(binary.LittleEndian.Uint64(sum[:]), binary.LittleEndian.Uint64(sum[8:])))}
}

func (d dice) chance(p float64) bool             { return d.Float64() < p }
func (d dice) between(low, high float64) float64 { return low + (high-low)*d.Float64() }
func (d dice) pick(from []string) string         { return from[d.IntN(len(from))] }

// spread returns a log-normal factor whose median is 1.
func (d dice) spread(sigma float64) float64 { return math.Exp(sigma * d.NormFloat64()) }

// A turn is one request, as the model understands it.
type turn struct {
	task   tasks.Task
	arm    string
	words  *wording
	prefix string
	effort float64
	tools  []tool

	grading grading.Case   // how the reply will be graded, and so what form it should have
	schema  jsontext.Value // nil unless the request has a response_format
	prose   bool           // the whole reply is graded, by the rubric if there is one
	rubric  string

	// These key the draws: of the run, of the task's difficulty, of this attempt, and of this turn.
	seed, taskKey, attempt, number string

	steps []step // the tool calls so far

	forAgent bool   // the request is from the user's own agent
	checked  bool   // its folder is graded, and not its reply
	stuck    string // why the model cannot do the agent's work

	// What the latest notice in the request said.
	noticeMode   runner.NoticeMode // "" if there is none
	noticeTokens int               // what is left, else the ceiling; 0 if it gave no number
	urgentFrom   int               // the steps that it had made when it first heard that tokens are running out
}

// A step is a tool call with its result.
type step struct{ tool, arguments, result string }

// roll returns the attempt's dice for a purpose. They are the same at every
// turn, unless the turn's number is part of the purpose.
func (t *turn) roll(purpose ...string) dice {
	return newDice(t.attempt, strings.Join(purpose, "\x00"))
}

// recall reads the attempt's past from the request, and any notice in it.
func (t *turn) recall(messages []message, n notice) {
	calls := map[string]openai.FunctionCall{}
	for _, m := range messages {
		for _, call := range m.ToolCalls {
			calls[call.ID] = call.Function
		}
		calm := t.urgency() == 0
		content := t.takeNotice(n, m)
		if m.Role == "tool" {
			call := calls[m.ToolCallID]
			t.steps = append(t.steps, step{call.Name, call.Arguments, content})
		}
		if calm {
			t.urgentFrom = len(t.steps)
		}
	}
}

// queueTime is the wait before the first token.
func (t *turn) queueTime(uncached int) time.Duration {
	fixed := firstTurnTime
	if len(t.steps) > 0 {
		fixed = laterTurnTime
	}
	return fixed + time.Duration(uncached)*inputTime
}

// play returns the reply that the model would give if it had no cap.
func (t *turn) play() reply {
	gradesCalls := t.task.Grader == "call"
	work := t.useTools
	if t.forAgent {
		work = t.workForAgent
	}
	if !gradesCalls {
		if r, ok := work(); ok {
			return r
		}
	}
	r, right := t.reason()
	if !gradesCalls {
		r.body = t.answer(right, t.words.leads(t.effort > 0))
	} else if r.calls = t.chooseCalls(right); len(r.calls) == 0 {
		r.body = t.words.noCall
	}
	return r
}

// reason thinks the task through, and draws whether that comes out right.
func (t *turn) reason() (r reply, right bool) {
	d := t.difficulty()
	wanted := d.tokens * t.effort * t.roll("length").spread(0.3)
	share := t.restraint(wanted)
	return t.think(wanted*share, t.words.thoughts), t.roll("outcome").chance(d.unaided + (d.best-d.unaided)*depth(t.effort*share))
}

// think starts a reply with about so many tokens of reasoning. Any effort but
// none shows some.
func (t *turn) think(tokens float64, thoughts []string) reply {
	if t.effort == 0 {
		return reply{}
	}
	r := reply{reasoning: max(4, int(tokens))}
	r.thought = prefixOf(t.roll("thought", t.number).pick(thoughts), r.reasoning)
	return r
}

// depth is how much of the possible gain comes of thinking at a scale: from 0
// towards 1, with diminishing returns.
func depth(scale float64) float64 { return scale / (scale + 0.2) }

// A difficulty is what a task is like, in every arm and repeat.
type difficulty struct {
	unaided, best float64 // the chance of being right with no thinking, and with no end of it
	tokens        float64 // the median length of the reasoning at medium effort
}

func (t *turn) difficulty() difficulty {
	d := newDice(t.taskKey)
	switch {
	case slices.Contains(t.task.Tags, "scratchpad"):
		return difficulty{d.between(0.05, 0.45), d.between(0.96, 1), d.between(380, 760)}
	case slices.Contains(t.task.Tags, "lookup"):
		p := d.between(0.92, 1)
		return difficulty{p, p, d.between(60, 160)}
	}
	hard := d.Float64()
	return difficulty{0.97 - 0.8*hard, 0.99 - 0.1*hard, 80 + 600*hard}
}
