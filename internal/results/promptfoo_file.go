package results

import (
	"bytes"
	"errors"
	"fmt"
	"slices"
	"strconv"
	"strings"

	"github.com/go-json-experiment/json/jsontext"
)

// A promptfooRow is one test in one column, once. A column is a prompt with a provider.
type promptfooRow struct {
	PromptIdx     *int   `json:"promptIdx"`
	TestIdx       int    `json:"testIdx"` // new for each repeat
	RepeatGroupID string `json:"repeatGroupId"`
	RepeatIndex   int    `json:"repeatIndex"`
	Provider      struct {
		ID    string `json:"id"`
		Label string `json:"label"`
	} `json:"provider"`
	Prompt struct {
		Raw   logText `json:"raw"`
		Label logText `json:"label"`
	} `json:"prompt"`
	TestCase promptfooTest     `json:"testCase"`
	Response promptfooResponse `json:"response"`

	Success       *bool           `json:"success"`
	Score         *float64        `json:"score"`
	FailureReason int             `json:"failureReason"`
	Error         logText         `json:"error"` // also set when an assertion fails
	Grading       *promptfooGrade `json:"gradingResult"`
	Cost          float64         `json:"cost"`
	LatencyMS     *float64        `json:"latencyMs"`
}

// Values of failureReason. Files from before it existed have none.
const (
	promptfooAssertFailed = 1
	promptfooErrored      = 2
)

type promptfooTest struct {
	Description    logText              `json:"description"`
	Vars           logObject            `json:"vars"`
	Assert         []promptfooAssertion `json:"assert"`
	Options        logText              `json:"options"`
	ProviderOutput logText              `json:"providerOutput"`
}

type promptfooAssertion struct {
	Type      string               `json:"type"`
	Metric    string               `json:"metric"`
	Value     logText              `json:"value"`
	Threshold logText              `json:"threshold"`
	Weight    logText              `json:"weight"`
	Assert    []promptfooAssertion `json:"assert"` // of an assert-set
}

type promptfooGrade struct {
	Pass       bool                `json:"pass"`
	Score      float64             `json:"score"`
	Reason     logText             `json:"reason"`
	Assertion  *promptfooAssertion `json:"assertion"`
	Components []promptfooGrade    `json:"componentResults"`
	Metadata   logObject           `json:"metadata"`
}

type promptfooResponse struct {
	Output       logText        `json:"output"`
	Cached       bool           `json:"cached"`
	FinishReason logText        `json:"finishReason"`
	Usage        promptfooUsage `json:"tokenUsage"`
	Metadata     logObject      `json:"metadata"`
}

// status is that of the provider's HTTP response, or 0.
func (r *promptfooResponse) status() int {
	status, _ := strconv.Atoi(jsonText(objectOf(r.Metadata.get("http")).get("status")))
	return status
}

type promptfooUsage struct {
	Prompt     int `json:"prompt"`
	Completion int `json:"completion"`
	Cached     int `json:"cached"`
	Total      int `json:"total"`
	Details    struct {
		Reasoning  int `json:"reasoning"`
		CacheRead  int `json:"cacheReadInputTokens"`
		CacheWrite int `json:"cacheCreationInputTokens"`
	} `json:"completionDetails"`
}

type promptfooColumn struct {
	Provider string  `json:"provider"` // its label, or else its id
	Label    logText `json:"label"`
	Display  logText `json:"display"` // the label's earlier name
	Metrics  *struct {
		Passed int      `json:"testPassCount"`
		Failed int      `json:"testFailCount"`
		Errors int      `json:"testErrorCount"`
		Cost   *float64 `json:"cost"`
	} `json:"metrics"`
}

// A promptfooSummary is what a file has besides its rows. A JSONL file has none of it.
type promptfooSummary struct {
	columns []promptfooColumn
	stats   *struct {
		Passed int `json:"successes"`
		Failed int `json:"failures"`
		Errors int `json:"errors"`
	}
	config struct {
		Providers jsontext.Value `json:"providers"`
	}
	cut bool // the last line breaks off
}

func isPromptfoo(f *File) bool {
	return f.HasKeys("/evalId", "/results") || f.HasKeys("/results/version", "/results/results") ||
		f.HasKeys("/version", "/results/0/success") || f.HasKeys("/version", "/timestamp", "/prompts") ||
		isPromptfooLines(f) || isPromptfooNotJSON(f)
}

func isPromptfooLines(f *File) bool { return firstRowHas(f, "/promptIdx", "/testIdx", "/success") }

// isPromptfooNotJSON knows its YAML and its CSV.
func isPromptfooNotJSON(f *File) bool {
	header, _, _ := bytes.Cut(f.Head, []byte("\n"))
	return bytes.HasPrefix(header, []byte("evalId: ")) || bytes.Contains(header, []byte(",Status,Score,Named Scores,"))
}

// eachPromptfooRow goes once through a file, which the command line wraps in an outer object and the Node API does not.
func eachPromptfooRow(f *File, visit func(*promptfooRow) error) (s promptfooSummary, err error) {
	if isPromptfooNotJSON(f) {
		return s, fmt.Errorf("%s: promptfoo's results are read only from its JSON or JSONL\n"+
			"hint: promptfoo export eval latest -o results.json writes those of its last run", f.Path)
	}
	if isPromptfooLines(f) {
		s.cut, err = readLogRows(f, visit)
		return s, err
	}
	indexed := false
	var member func(d *logDecoder, name string) error
	member = func(d *logDecoder, name string) error {
		switch {
		case name == "results" && d.PeekKind() == '[':
			return d.elements(func() error {
				var row promptfooRow
				if err := d.into(&row); err != nil || row.PromptIdx == nil && !indexed {
					return err
				}
				indexed = true
				return visit(&row)
			})
		case name == "results", name == "head", name == "table" && !indexed:
			return d.members(func(name string) error { return member(d, name) })
		case name == "body":
			return eachPromptfooCell(d, visit)
		case name == "prompts":
			return d.into(&s.columns)
		case name == "stats":
			return d.into(&s.stats)
		case name == "config":
			return d.into(&s.config)
		}
		return d.skip()
	}
	err = readLogObject(f, member)
	return s, err
}

// eachPromptfooCell reads the table of a version 2 file. Its rows under "results" name neither their test nor their
// column, so they cannot tell apart two providers with one id, or two tests with the same variables. The table can.
func eachPromptfooCell(d *logDecoder, visit func(*promptfooRow) error) error {
	testIdx := -1
	return d.elements(func() error {
		var line struct {
			Test    *promptfooTest `json:"test"`
			Outputs []*struct {
				Pass          *bool           `json:"pass"`
				Score         *float64        `json:"score"`
				FailureReason int             `json:"failureReason"`
				Text          logText         `json:"text"`
				Prompt        logText         `json:"prompt"`
				Grading       *promptfooGrade `json:"gradingResult"`
				Usage         promptfooUsage  `json:"tokenUsage"`
				Cost          float64         `json:"cost"`
				LatencyMS     *float64        `json:"latencyMs"`
			} `json:"outputs"`
		}
		if err := d.into(&line); err != nil {
			return err
		}
		if line.Test == nil {
			return errors.New("the promptfoo that wrote it was too old to record each result's test\nhint: run it again with a later version")
		}
		testIdx++
		for column, cell := range line.Outputs {
			if cell == nil {
				continue
			}
			row := promptfooRow{
				PromptIdx: &column, TestIdx: testIdx, TestCase: *line.Test, Success: cell.Pass, Score: cell.Score,
				FailureReason: cell.FailureReason, Grading: cell.Grading, Cost: cell.Cost, LatencyMS: cell.LatencyMS,
			}
			row.Prompt.Raw, row.Response.Usage = cell.Prompt, cell.Usage
			row.Response.Cached = cell.Usage.Total > 0 && cell.Usage.Cached == cell.Usage.Total
			// The text is the reply, with the reason before it if an assertion failed, or else the error.
			if cell.Grading != nil {
				row.Response.Output = logText(strings.TrimPrefix(string(cell.Text), string(cell.Grading.Reason)+"\n---\n"))
			} else {
				row.Error = cell.Text
			}
			if err := visit(&row); err != nil {
				return err
			}
		}
		return nil
	})
}

// variables are the test's own, in the order of their names. promptfoo adds others while it runs.
func (t *promptfooTest) variables() (names, values []string) {
	vars := slices.SortedFunc(slices.Values(t.Vars), func(a, b logMember) int { return strings.Compare(a.name, b.name) })
	for _, v := range vars {
		if !strings.HasPrefix(v.name, "__") && v.name != "_conversation" && v.name != "sessionId" {
			names, values = append(names, v.name), append(values, jsonText(v.value))
		}
	}
	return names, values
}

// assertions lists the test's assertions, with those inside sets.
func (t *promptfooTest) assertions() []promptfooAssertion {
	all := slices.Clone(t.Assert)
	for i := 0; i < len(all); i++ {
		all = append(all, all[i].Assert...)
	}
	return all
}

// is reports whether --scorer NAME means this assertion.
func (a *promptfooAssertion) is(name string) bool {
	return a != nil && (a.Metric == name || a.Type == name)
}

// settingsOf returns the config of each column's provider, or nil if the file's config does not list the providers
// one by one. Columns hold all the prompts of the first provider, then those of the next.
func (s *promptfooSummary) settingsOf() []logObject {
	providers := listOf(s.config.Providers)
	if len(providers) == 0 || len(s.columns)%len(providers) != 0 {
		return nil
	}
	each := len(s.columns) / len(providers)
	settings := make([]logObject, len(s.columns))
	for i, column := range s.columns {
		entry := providers[i/each]
		provider := objectOf(entry)
		id := jsonText(provider.get("id"))
		switch {
		case provider == nil:
			id = jsonText(entry)
		case len(provider) == 1 && id == "": // {ID: {config: ...}}
			id, provider = provider[0].name, objectOf(provider[0].value)
		}
		label := jsonText(provider.get("label"))
		if column.Provider != label && modelOf(column.Provider) != modelOf(id) || provider.get("prompts") != nil {
			return nil
		}
		settings[i] = objectOf(provider.get("config"))
	}
	return settings
}

// modelOf drops the start of a provider's id, which promptfoo may shorten: openai:chat:gpt-5 becomes openai:gpt-5.
func modelOf(id string) string { return id[strings.LastIndex(id, ":")+1:] }
