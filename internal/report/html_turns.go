package report

import (
	"cmp"
	"maps"
	"slices"
	"strings"

	"worthit/internal/analysis"
	"worthit/internal/plain"
	"worthit/runner"
)

// A turnText is one request of an attempt, with the tools that its reply called.
type turnText struct {
	runner.ToolRound

	Number int      `json:"number"`
	Facts  string   `json:"facts,omitempty"`
	Failed []string `json:"failed,omitempty"` // the tries that got no reply
	Side   []string `json:"side,omitempty"`   // an agent's requests before it, outside its main conversation
	Last   bool     `json:"last,omitzero"`    // of those that have more than Side
}

func (t *turnText) texts() []*string {
	texts := []*string{&t.Facts, &t.Text, &t.Notice}
	for i := range t.Calls {
		texts = append(texts, &t.Calls[i].Name, &t.Calls[i].Arguments, &t.Calls[i].Result)
	}
	for i := range t.Failed {
		texts = append(texts, &t.Failed[i])
	}
	for i := range t.Side {
		texts = append(texts, &t.Side[i])
	}
	return texts
}

// turnsOf joins the requests of turn n with the nth tool turn. Either may be missing: a turn that was cut off has
// no tool turn. An attempt of one request and no tools has no turns to show.
func turnsOf(a *runner.Attempt) []turnText {
	if len(a.Requests) < 2 && len(a.Rounds) == 0 {
		return nil
	}
	byNumber := map[int]turnText{}
	for i, round := range a.Rounds {
		round.Calls = slices.Clone(round.Calls)
		for j := range round.Calls {
			if round.Calls[j].Name == runner.AgentMessage {
				round.Calls[j].Name = "" // which is how the script knows it
			}
		}
		byNumber[i+1] = turnText{ToolRound: round, Number: i + 1}
	}
	models := map[string]bool{}
	for _, q := range a.Requests {
		if !q.Side {
			models[q.Model] = true
		}
	}
	delete(models, "")
	for _, q := range a.Requests {
		turn := byNumber[q.Turn]
		switch turn.Number = q.Turn; {
		case q.Side && q.Status == runner.Answered:
			turn.Side = append(turn.Side, turnFacts(q, true))
		case q.Side:
			turn.Side = append(turn.Side, "failed: "+cmp.Or(q.Error, string(q.Status)))
		case q.Status == runner.Answered:
			turn.Facts = turnFacts(q, len(models) > 1)
		default:
			turn.Failed = append(turn.Failed, cmp.Or(q.Error, string(q.Status)))
		}
		byNumber[q.Turn] = turn
	}
	turns := slices.SortedFunc(maps.Values(byNumber), func(a, b turnText) int { return cmp.Compare(a.Number, b.Number) })
	for i, turn := range slices.Backward(turns) {
		if turn.Facts != "" || turn.Failed != nil || turn.Number <= len(a.Rounds) {
			turns[i].Last = true
			break
		}
	}
	return turns
}

func turnFacts(q runner.Request, withModel bool) string {
	var facts []string
	if model := cmp.Or(q.Model, q.AskedModel); withModel && model != "" {
		facts = append(facts, name(model))
	}
	tokens := "tokens " + plain.Unknown
	if u := q.Usage; u != nil {
		tokens = plain.Count(u.Input, "token") + " in, " + plain.Int(u.Output) + " out"
		if u.Reasoning != nil && *u.Reasoning > 0 {
			tokens += " (" + plain.Int(*u.Reasoning) + " reasoning)"
		}
	}
	facts = append(facts, tokens)
	if q.MaxTokens > 0 {
		facts = append(facts, plain.Int(q.MaxTokens)+" allowed")
	}
	return strings.Join(append(facts, plain.Millis(q.LatencyMS)), " · ")
}

// openingNotice is the notice that an arm gets before its first turn, as it was sent: the end of the system message.
func openingNotice(a *analysis.Arm) string {
	if a.Notice.Mode != runner.Upfront && a.Notice.Mode != runner.Placebo {
		return ""
	}
	const gap = "\n\n"
	paragraphs := strings.Split(cmp.Or(a.Settings.Prompt, a.Notice.Text), gap)
	return strings.Join(paragraphs[max(0, len(paragraphs)-1-strings.Count(a.Notice.Text, gap)):], gap)
}
