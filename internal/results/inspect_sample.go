package results

import (
	"cmp"
	"slices"
	"strconv"
	"strings"

	"github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"

	"worthit/prices"
)

// An inspectSample is one task in one epoch.
type inspectSample struct {
	ID      logText        `json:"id"`
	Epoch   int            `json:"epoch"`
	Input   jsontext.Value `json:"input"` // text, or messages
	Choices []string       `json:"choices"`
	Target  jsontext.Value `json:"target"` // text, or a list of them
	Files   []string       `json:"files"`  // put in its sandbox
	Setup   string         `json:"setup"`
	Sandbox logText        `json:"sandbox"`
	Output  struct {
		Completion string `json:"completion"`
		Choices    []struct {
			Message struct {
				Content jsontext.Value `json:"content"`
			} `json:"message"`
			StopReason string `json:"stop_reason"`
		} `json:"choices"`
	} `json:"output"`
	Scores logObject `json:"scores"`
	Error  *struct {
		Message string `json:"message"`
	} `json:"error"`
	Limit *struct {
		Type string `json:"type"`
	} `json:"limit"`
	Invalidation *struct{}               `json:"invalidation"`
	Events       []inspectEvent          `json:"events"`
	ModelUsage   map[string]inspectUsage `json:"model_usage"`
	WorkingTime  *float64                `json:"working_time"`
	TotalTime    *float64                `json:"total_time"`
	Attachments  map[string]string       `json:"attachments"`
}

type inspectEvent struct {
	Event        string             `json:"event"`
	Type         logText            `json:"type"`
	Cache        logText            `json:"cache"`
	WorkingStart *float64           `json:"working_start"` // seconds of work since the sample began
	Output       inspectEventOutput `json:"output"`
}

type inspectEventOutput struct {
	Usage *inspectUsage `json:"usage"`
}

// UnmarshalJSONFrom passes over the output of other events than a model's, which is text for a sandbox's.
func (o *inspectEventOutput) UnmarshalJSONFrom(d *jsontext.Decoder) error {
	if d.PeekKind() != '{' {
		return d.SkipValue()
	}
	type fields inspectEventOutput
	return json.UnmarshalDecode(d, (*fields)(o))
}

type inspectUsage struct {
	Input      int      `json:"input_tokens"`
	Output     int      `json:"output_tokens"`
	Total      int      `json:"total_tokens"`
	CacheRead  int      `json:"input_tokens_cache_read"`
	CacheWrite int      `json:"input_tokens_cache_write"`
	Reasoning  *int     `json:"reasoning_tokens"`
	Cost       *float64 `json:"total_cost"`
}

// resolve gives the text that a long one was replaced by a reference to.
func (s *inspectSample) resolve(text string) string {
	if hash, ok := strings.CutPrefix(text, "attachment://"); ok {
		return cmp.Or(s.Attachments[hash], text)
	}
	return text
}

// content reads a message's content, which is text or a list of parts. An image or another file is shown by a digest,
// so that questions that differ only in it stay different.
func (s *inspectSample) content(v jsontext.Value) (text, reasoning string) {
	var texts, thoughts []string
	for _, element := range listOf(v) {
		part := objectOf(element)
		field := func(name string) string { return s.resolve(jsonText(part.get(name))) }
		switch kind := field("type"); {
		case part == nil:
			texts = append(texts, s.resolve(jsonText(element)))
		case kind == "text":
			texts = append(texts, field("text"))
		case kind == "reasoning" && field("redacted") == "true":
			thoughts = append(thoughts, field("summary"))
		case kind == "reasoning":
			thoughts = append(thoughts, field("reasoning"))
		default:
			texts = append(texts, "["+kind+" "+logDigest(field(kind))[:8]+"]")
		}
	}
	return joinTexts(texts), joinTexts(thoughts)
}

// describe fills in the task and the reply. The digest leaves out what two arms may well differ in: system messages,
// and the order of choices.
func (s *inspectSample) describe(r *Record) {
	var asked []string
	for _, element := range listOf(s.Input) {
		message := objectOf(element)
		if message != nil {
			element = message.get("content")
		}
		if jsonText(message.get("role")) != "system" {
			text, _ := s.content(element)
			asked = append(asked, text)
		}
	}
	r.Question = joinTexts(append(asked, slices.Sorted(slices.Values(s.Choices))...))
	for _, element := range listOf(s.Target) {
		target := s.resolve(jsonText(element))
		if len(target) == 1 && target[0] >= 'A' && int(target[0]-'A') < len(s.Choices) {
			target = s.Choices[target[0]-'A']
		}
		if target != "" {
			r.Truth = append(r.Truth, target)
		}
	}
	r.Digest = logDigest(append([]string{r.Question}, slices.Sorted(slices.Values(r.Truth))...)...)
	// Equal questions count as one task, but an agent's tasks often share their text and differ in the sandbox.
	if s.sandboxed() {
		r.Question += "\n[in the sandbox of sample " + string(s.ID) + "]"
	}

	if len(s.Output.Choices) > 0 {
		r.Reply, r.Reasoning = s.content(s.Output.Choices[0].Message.Content)
	}
	r.Reply = cmp.Or(s.resolve(s.Output.Completion), r.Reply)
}

func (s *inspectSample) sandboxed() bool { return len(s.Files) > 0 || s.Setup != "" || s.Sandbox != "" }

// measure fills in what the solver used, and reports whether a reply came from Inspect's cache.
//
// A sample's model_usage and times include its judges, and a judge is by default the model under test. Its events
// tell them apart, since scoring comes last. Where there are none, mayJudge says whether a scorer asks a model.
func (s *inspectSample) measure(r *Record, model string, mayJudge bool) (cached bool) {
	scoring := slices.IndexFunc(s.Events, func(e inspectEvent) bool {
		return (e.Event == "span_begin" || e.Event == "step") && (e.Type == "scorers" || e.Type == "scorer")
	})
	var calls []*inspectUsage
	judged, compacted := false, false
	for i, e := range s.Events {
		switch {
		case e.Event == "compaction":
			compacted = true
		case e.Event != "model":
		case scoring >= 0 && i > scoring:
			judged = true
		case e.Output.Usage != nil:
			calls, cached = append(calls, e.Output.Usage), cached || e.Cache == "read"
		}
	}
	if len(s.Events) == 0 {
		judged = mayJudge
	}
	// Compacting a conversation can use tokens that no event shows.
	if len(s.Events) == 0 || compacted {
		calls = nil
		if u, ok := s.ModelUsage[model]; ok && (!judged || len(s.ModelUsage) > 1) {
			calls = []*inspectUsage{&u}
		}
	}
	r.Usage, r.CostUSD = sumInspectUsage(calls)

	seconds := cmp.Or(s.WorkingTime, s.TotalTime)
	if seconds != nil && scoring >= 0 {
		if start := s.Events[scoring].WorkingStart; start != nil && *start > 0 && *start <= *seconds+1 {
			seconds, judged = start, false
		}
	}
	if seconds != nil && !judged && !cached && s.Error == nil {
		r.LatencyMS = new(*seconds * 1000)
	}
	return cached
}

// sumInspectUsage adds up calls. The cost is unknown unless each has one.
func sumInspectUsage(calls []*inspectUsage) (*prices.Usage, *float64) {
	if len(calls) == 0 {
		return nil, nil
	}
	sum, cost := prices.Usage{}, new(0.0)
	for _, c := range calls {
		u := prices.Usage{Input: c.Input, Cached: c.CacheRead, CacheWrite: c.CacheWrite, Output: c.Output, Reasoning: c.Reasoning}
		u = withWholeCounts(u, cmp.Or(c.Total, c.Input+c.CacheRead+c.CacheWrite+c.Output))
		sum.Input += u.Input
		sum.Cached += u.Cached
		sum.CacheWrite += u.CacheWrite
		sum.Output += u.Output
		if u.Reasoning != nil {
			sum.Reasoning = new(*cmp.Or(sum.Reasoning, new(0)) + *u.Reasoning)
		}
		if c.Cost == nil || cost == nil {
			cost = nil
		} else {
			*cost += *c.Cost
		}
	}
	return &sum, cost
}

// rejected reports whether the sample ended when its provider turned a request away. OpenAI's and Anthropic's
// libraries word that alike.
func (s *inspectSample) rejected() bool {
	if s.Error == nil {
		return false
	}
	_, rest, _ := strings.Cut(s.fault(), "Error code: ")
	status, _ := strconv.Atoi(rest[:min(3, len(rest))])
	return unbilled(status)
}

// fault is the sample's error. Inspect puts the whole request before a provider's message, which is left out here.
func (s *inspectSample) fault() string {
	const gap = `\n\n` // as Python's repr writes it
	message := s.resolve(s.Error.Message)
	if at := strings.LastIndex(message, gap); at >= 0 && strings.Contains(message[:at], `\nRequest:\n`) {
		return strings.ReplaceAll(strings.TrimSuffix(message[at+len(gap):], "')"), `\'`, "'")
	}
	return message
}
