package analysis

import (
	"fmt"
	"hash/maphash"
	"math"
	"slices"
	"strings"

	"github.com/go-json-experiment/json/jsontext"

	"worthit/runner"
)

// Outcomes lists the outcomes of analysed attempts, submissions first.
var Outcomes = outcomes[1 : len(outcomes)-1]

// A row stores its outcome as an index into outcomes.
var outcomes = []runner.Outcome{
	"", runner.Correct, runner.Wrong, runner.NoAnswer, runner.CutOff,
	runner.Refused, runner.TurnLimit, runner.Timeout, runner.Error, runner.Ungraded,
}

var priceSources = []runner.PriceSource{runner.PricedByUser, runner.PricedByProvider, runner.PricedByTable, runner.PricedByAgent, PricedByFile}

// A Row is the figures of one attempt. It is small, since a run may have millions.
type Row struct {
	Ref       Ref
	LatencyMS float64 // NaN if an imported attempt has none
	cost      float64
	lostCost  float64 // the part of cost that went on replies which were lost and asked for again

	Input, Cached, Output, reasoning int32 // tokens; the first three may be UnknownTokens
	Spent, CrossedAt                 int32 // as in runner.Attempt
	firstInput, block                int32
	firstTokenMS, cacheSaving        float32
	lostMS                           float32 // the longest wait for a reply that was lost, in this session or an earlier one
	textID                           uint32  // equal for replies with the same text
	score                            uint32  // out of stat.Full
	detail                           detail

	Turns                           uint16 // answered requests
	lost, rejected                  uint16
	priced, unmetered, withoutUsage uint16
	outcome, sources                uint8
	Counted                         bool // in a complete block, and so in the statistics
	PrefixMissing, Nudged           bool
	marks                           mark
}

// A mark is something that is true of an attempt, or of one of its requests.
type mark uint16

const (
	thought mark = 1 << iota
	atLimit
	overCap
	looped // cut off by the provider while repeating itself
	reasoningUnknown
	answeredWithoutUsage
	modelFault
	onlyReasoned // the last reply ended by itself, with reasoning and no text
	short        // the reply is an answer with no free wording around it
	blank        // nothing in the last reply shows that a model wrote it: no text, reasoning or output tokens
	scored       // by a grader
	unseen       // a check graded it, and nothing of the agent's work is in the record
	bypassed     // by its agent, the proxy
	badScore     // the grader's score is no number from 0 to 1
	pastDrop     // its arm had been dropped before its block
)

func (r *Row) is(m mark) bool { return r.marks&m != 0 }

func (r *Row) markIf(condition bool, m mark) {
	if condition {
		r.marks |= m
	}
}

var copySeed = maphash.MakeSeed()

// NewRow takes the figures from an attempt.
func NewRow(a *runner.Attempt) Row {
	row := Row{
		LatencyMS: a.LatencyMS, firstTokenMS: float32(a.FirstTokenMS), block: clampInt32(a.Block),
		Spent: clampInt32(a.Spent), CrossedAt: clampInt32(a.CrossedAt), Nudged: a.Nudged,
	}
	row.markIf(a.Thought, thought)
	row.markIf(a.AtLimit, atLimit)
	row.markIf(a.ModelFault, modelFault)
	row.markIf(a.Bypassed, bypassed)
	row.markIf(a.Checked && len(a.Rounds) == 0, unseen)
	reply := replyOf(a)
	row.markIf(isShort(a) || a.Checked, short) // under a check, the reply need not show the work
	row.markIf(a.Outcome == runner.CutOff && !a.AtLimit && endsInLoop(a.Reasoning+a.Reply), looped)
	row.Grade(a)
	row.markIf(row.Graded() && strings.TrimSpace(reply) == "" && strings.TrimSpace(a.Reasoning) != "", onlyReasoned)
	var spend Spend
	requests := requestsOf(a)
	for i, q := range requests {
		spend.Add(q)
		row.addRequest(q)
		if q.Status == runner.Lost && q.CostUSD != nil && i < len(requests)-1 {
			row.lostCost += *q.CostUSD
		}
	}
	row.markIf(len(a.Requests) > 0 && !a.Checked && strings.TrimSpace(reply) == "" && isBlank(a), blank)
	row.cost, row.priced, row.unmetered = spend.USD, uint16(spend.Priced), uint16(spend.Unmetered)
	if a.Checked {
		for _, round := range a.Rounds {
			reply += fmt.Sprint(round.Text, round.Calls)
		}
	}
	row.textID = uint32(maphash.String(copySeed, reply))
	return row
}

// FinalCalls are the tool calls that ended an attempt, as in a task of the call grader. They never ran.
func FinalCalls(a *runner.Attempt) []runner.ToolCall {
	turns := 0
	for _, q := range a.Requests {
		turns += countIf(q.Status == runner.Answered)
	}
	// A reply that calls tools is otherwise followed by another, unless a limit or a fault comes first.
	ended := slices.Contains([]runner.Outcome{runner.Correct, runner.Wrong, runner.NoAnswer, runner.Ungraded}, a.Outcome)
	if !ended || a.Checked || turns != 1 || len(a.Rounds) != 1 || slices.ContainsFunc(a.Rounds[0].Calls, func(c runner.ToolCall) bool { return c.Result != "" }) {
		return nil
	}
	return a.Rounds[0].Calls
}

// replyOf is the last reply, with the calls that are part of it.
func replyOf(a *runner.Attempt) string {
	if len(a.Rounds) == 0 {
		return a.Reply
	}
	parts := []string{a.Reply}
	for _, call := range FinalCalls(a) {
		parts = append(parts, call.Name, call.Arguments)
	}
	return strings.Join(parts, " ")
}

// shortText is the most bytes of a line, or of a string in JSON, that two fresh draws may well word alike.
const shortText = 80

// isShort reports whether the reply, and the arguments of each call in it, are one short line or JSON with no long string.
func isShort(a *runner.Attempt) bool {
	return isShortText(a.Reply) && !slices.ContainsFunc(FinalCalls(a), func(c runner.ToolCall) bool { return !isShortText(c.Arguments) })
}

func isShortText(text string) bool {
	if len(text) <= shortText && !strings.Contains(strings.TrimSpace(text), "\n") {
		return true
	}
	text = strings.TrimSpace(strings.TrimPrefix(strings.Trim(text, "` \t\r\n"), "json"))
	if !strings.HasPrefix(text, "{") && !strings.HasPrefix(text, "[") {
		return false
	}
	for piece := range strings.SplitSeq(text, `"`) {
		if len(piece) > shortText {
			return false
		}
	}
	return jsontext.Value(text).IsValid()
}

// isBlank is for an attempt with no reply that lists its requests. OpenAI counts no output
// for some replies that its cap cut off, but it does count their input.
func isBlank(a *runner.Attempt) bool {
	last := a.Requests[len(a.Requests)-1]
	if last.Status != runner.Answered || strings.TrimSpace(a.Reasoning) != "" {
		return false
	}
	return last.Usage == nil || last.Usage.Output == 0 && a.Outcome != runner.CutOff
}

// requestsOf lists an attempt's requests. Every attempt has made one, so where
// its record has none, what it used and cost is unknown. So is what an agent spent past the proxy.
func requestsOf(a *runner.Attempt) []runner.Request {
	switch {
	case a.Bypassed || len(a.Requests) == 0 && a.Outcome == runner.Error:
		return append(slices.Clip(a.Requests), runner.Request{Turn: 1, Status: runner.Lost})
	case len(a.Requests) == 0:
		return []runner.Request{{Turn: 1, Status: runner.Answered}}
	}
	return a.Requests
}

var oneDigit = strings.NewReplacer("1", "0", "2", "0", "3", "0", "4", "0", "5", "0", "6", "0", "7", "0", "8", "0", "9", "0")

// endsInLoop reports whether the end of a text is a few phrases over and over.
// All digits count as one, since a loop often numbers its lines.
func endsInLoop(text string) bool {
	const tail, phrase = 2000, 12 // bytes
	text = oneDigit.Replace(text[max(0, len(text)-tail):])
	distinct := map[string]bool{}
	for i := phrase; i <= len(text); i++ {
		distinct[text[i-phrase:i]] = true
	}
	return len(text) > tail/4 && len(distinct) < len(text)/4
}

func (r *Row) addRequest(q runner.Request) {
	switch q.Status {
	case runner.Rejected:
		r.rejected++
		return
	case runner.Answered:
		r.Turns++
		r.markIf(q.Usage == nil, answeredWithoutUsage)
	default:
		r.lost, r.lostMS = r.lost+1, max(r.lostMS, float32(q.LatencyMS))
	}
	if i := slices.Index(priceSources, q.PricedBy); i >= 0 {
		r.sources |= 1 << i
	}
	u := q.Usage
	if u == nil {
		r.withoutUsage++
		return
	}
	if q.Turn == 1 && !q.Side {
		r.firstInput = clampInt32(u.Input)
	}
	r.Input, r.Cached = clampInt32(int(r.Input)+u.Input), clampInt32(int(r.Cached)+u.Cached)
	r.Output = clampInt32(int(r.Output) + u.Output)
	if u.Reasoning != nil {
		r.reasoning = clampInt32(int(r.reasoning) + *u.Reasoning)
	}
	r.markIf(u.Reasoning == nil, reasoningUnknown)
	r.cacheSaving += float32(q.CacheSavingUSD)
	r.markIf(q.OverCap, overCap)
}

func clampInt32(n int) int32 { return int32(max(0, min(n, math.MaxInt32))) }

// Grade takes over the verdict of an attempt, as after grading it again.
// Different rows may be graded at the same time.
func (r *Row) Grade(a *runner.Attempt) {
	r.outcome, r.PrefixMissing = uint8(slices.Index(outcomes, a.Outcome)), a.PrefixMissing
	r.score, r.detail, r.marks = scoreOf(a), newDetail(a), r.marks&^(scored|badScore)
	r.markIf(a.Score != nil, scored)
	r.markIf(a.BadScore, badScore)
}

// Outcome is empty for an attempt that never ran.
func (r *Row) Outcome() runner.Outcome { return outcomes[r.outcome] }

// Block is the attempt's place in the schedule.
func (r *Row) Block() int { return int(r.block) }

// Ran reports whether the attempt was made.
func (r *Row) Ran() bool { return r.outcome != 0 }

// Missed reports whether the attempt was made and did not pass.
func (r *Row) Missed() bool { return r.Ran() && !r.Correct() }

// Correct reports whether the attempt passed.
func (r *Row) Correct() bool { return r.Outcome() == runner.Correct }

// Submitted reports whether the attempt gave an answer, right or wrong.
func (r *Row) Submitted() bool { return r.Correct() || r.Outcome() == runner.Wrong }

// Graded reports whether a grader has given the reply a verdict.
func (r *Row) Graded() bool { return r.Submitted() || r.Outcome() == runner.NoAnswer }

// PlumbingError reports whether the attempt ended in an error that says nothing
// of the model, so that a resume makes it again.
func (r *Row) PlumbingError() bool { return r.Outcome() == runner.Error && !r.is(modelFault) }

// faulty reports whether the attempt's failure need not be the model's. A
// timeout may be a slow model or a server that hung.
func (r *Row) faulty() bool { return r.PlumbingError() || r.Outcome() == runner.Timeout || r.Empty() }

// Empty reports whether the attempt failed on a reply with no text and no output
// tokens. A model may write one, and so may a gateway whose upstream failed.
func (r *Row) Empty() bool {
	return r.is(blank) && (r.Outcome() == runner.NoAnswer || r.Outcome() == runner.Wrong || r.Outcome() == runner.CutOff)
}

// Cost is nil when it is unknown.
func (r *Row) Cost() *float64 {
	usd, _ := r.spend().Total()
	return usd
}

// Metered reports whether the row's token counts are known: some request
// reported usage, or none can have been billed.
func (r *Row) Metered() bool { return r.withoutUsage == 0 || r.hasUsage() }

// hasUsage reports whether the row belongs in a mean of tokens.
func (r *Row) hasUsage() bool { return r.withoutUsage < r.Turns+r.lost }

// Reasoning is the reasoning tokens within Output, or nil when they are unknown.
func (r *Row) Reasoning() *int {
	if r.is(reasoningUnknown) || !r.Metered() {
		return nil
	}
	return new(int(r.reasoning))
}

func (r *Row) spend() Spend {
	return Spend{USD: r.cost, Priced: int(r.priced), Unpriced: int(r.Turns + r.lost - r.priced - r.unmetered), Unmetered: int(r.unmetered)}
}

// settled reports whether the attempt has a result that statistics may use.
func (r *Row) settled() bool { return r.Ran() && r.Outcome() != runner.Ungraded }

// timed reports whether the latency says anything about the model. That of an
// attempt which ended in errors is only the part that got through.
func (r *Row) timed() bool {
	return r.Outcome() == runner.Timeout || r.Turns > 0 && r.Outcome() != runner.Error
}

// copies reports whether r repeats first's reply, and ended as that did.
// Some caches report no usage for a hit. The text then decides alone, unless it
// is so short that it may be the same by chance and came no sooner.
func (r *Row) copies(first *Row) bool {
	return r.textID == first.textID && r.outcome == first.outcome &&
		(r.Output == first.Output || r.is(answeredWithoutUsage) && (!r.is(short) || r.quicker(first)))
}

// quicker reports whether r came in under half of first's time. Under 2 ms, on loopback, latency is noise.
// So is that of an agent whose work is unseen, which may take any time to leave the same words.
func (r *Row) quicker(first *Row) bool {
	return !r.is(unseen) && 2*max(r.LatencyMS, 2) < first.LatencyMS
}

// bare reports whether the reply is an answer alone, with no reasoning, so that another draw may well be the same.
func (r *Row) bare() bool { return r.is(short) && !r.is(thought) }

// Count is the number of rows that match.
func Count(rows []Row, match func(*Row) bool) (n int) {
	for i := range rows {
		n += countIf(match(&rows[i]))
	}
	return n
}
