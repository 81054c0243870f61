package results

import (
	"bytes"
	"compress/gzip"
	"fmt"
	"io"
	"math"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"testing/iotest"

	"github.com/go-json-experiment/json"
	"github.com/google/go-cmp/cmp"
	"golang.org/x/text/transform"

	"worthit/prices"
	"worthit/runner"
)

const exampleLogs = "../../examples/results/"

// A logSink keeps all that a reader hands on.
type logSink struct {
	records []Record
	notes   []Note
}

func (s *logSink) Add(r Record) error { s.records = append(s.records, r); return nil }
func (s *logSink) Note(n Note)        { s.notes = append(s.notes, n) }

func tryLog(path, scorer string) (*logSink, error) {
	f, err := Open(path)
	if err != nil {
		return nil, err
	}
	defer func() { _ = f.Close() }()
	i := slices.IndexFunc(readers, func(r Reader) bool { return r.Recognise(f) })
	if i < 0 {
		return nil, fmt.Errorf("%s: no reader knows it", path)
	}
	sink := &logSink{}
	return sink, readers[i].Read(f, Options{Scorer: scorer}, sink)
}

func mustReadLog(t *testing.T, path, scorer string) *logSink {
	t.Helper()
	sink, err := tryLog(path, scorer)
	if err != nil {
		t.Fatal(err)
	}
	return sink
}

func wantLogError(t *testing.T, path, scorer, want string) {
	t.Helper()
	if _, err := tryLog(path, scorer); err == nil || !strings.HasPrefix(err.Error(), path) || !strings.Contains(err.Error(), want) {
		t.Errorf("got the error %v, want the path and %q", err, want)
	}
}

// logBytes is a log's content, unpacked.
func logBytes(t testing.TB, path string) []byte {
	t.Helper()
	data, err := os.ReadFile(path)
	if err == nil && strings.HasSuffix(path, ".gz") {
		var r io.Reader
		if r, err = gzip.NewReader(bytes.NewReader(data)); err == nil {
			data, err = io.ReadAll(r)
		}
	}
	if err != nil {
		t.Fatal(err)
	}
	return data
}

func writeLog[T string | []byte](t testing.TB, name string, data T) string {
	t.Helper()
	if !filepath.IsAbs(name) {
		name = filepath.Join(t.TempDir(), name)
	}
	if err := os.WriteFile(name, []byte(data), 0o600); err != nil {
		t.Fatal(err)
	}
	return name
}

// arms groups the records by arm, in the arms' order.
func (s *logSink) arms() (arms [][]Record) {
	for _, r := range s.records {
		i := slices.IndexFunc(arms, func(arm []Record) bool { return arm[0].Arm == r.Arm })
		if i < 0 {
			i, arms = len(arms), append(arms, nil)
		}
		arms[i] = append(arms[i], r)
	}
	slices.SortStableFunc(arms, func(a, b []Record) int { return a[0].Arm.Order - b[0].Arm.Order })
	return arms
}

// wantNotes checks that there are exactly these notes, each given by its level and part of its text.
func (s *logSink) wantNotes(t *testing.T, want ...Note) {
	t.Helper()
	if !slices.EqualFunc(s.notes, want, func(got, want Note) bool { return got.Level == want.Level && strings.Contains(got.Text, want.Text) }) {
		t.Errorf("notes:\n got %+v\nwant %+v", s.notes, want)
	}
}

// logTotals sums up records. Timed, Priced and Metered count those with a latency, a cost and tokens.
type logTotals struct {
	Outcomes                         map[runner.Outcome]int
	Tasks, Timed, Priced, Metered    int
	Input, Cached, Output, Reasoning int
	USD, LatencyMS                   float64
}

func totalsOfLog(records []Record) logTotals {
	sum, tasks := logTotals{Outcomes: map[runner.Outcome]int{}}, map[string]bool{}
	for _, r := range records {
		sum.Outcomes[r.Outcome]++
		tasks[r.Task] = true
		if r.LatencyMS != nil {
			sum.Timed, sum.LatencyMS = sum.Timed+1, sum.LatencyMS+*r.LatencyMS
		}
		if r.CostUSD != nil {
			sum.Priced, sum.USD = sum.Priced+1, sum.USD+*r.CostUSD
		}
		if u := r.Usage; u != nil {
			sum.Metered, sum.Input, sum.Cached, sum.Output = sum.Metered+1, sum.Input+u.Input, sum.Cached+u.Cached, sum.Output+u.Output
			if u.Reasoning != nil {
				sum.Reasoning += *u.Reasoning
			}
		}
	}
	sum.Tasks, sum.USD = len(tasks), math.Round(sum.USD*1e9)/1e9
	return sum
}

func wantLogTotals(t *testing.T, records []Record, want logTotals) {
	t.Helper()
	got := totalsOfLog(records)
	got.LatencyMS = 0 // it differs each time that the logs are made
	if diff := cmp.Diff(want, got); diff != "" {
		t.Errorf("totals (-want +got):\n%s", diff)
	}
}

// gradesOfLog lists each record's outcome, with its score if it has one.
func gradesOfLog(records []Record) string {
	var grades []string
	for _, r := range records {
		grade := string(r.Outcome)
		if r.Score != nil {
			grade += fmt.Sprintf(":%.2g", *r.Score)
		}
		grades = append(grades, grade)
	}
	return strings.Join(grades, " ")
}

func wantLogGrades(t *testing.T, records []Record, want string) {
	t.Helper()
	if got := gradesOfLog(records); got != want {
		t.Errorf("grades:\n got %s\nwant %s", got, want)
	}
}

// The scripted server gave both tools the same replies, so they must come to the same totals: 50 tokens in, of which
// 20 are cached, and 30 or 330 out (10 more in the second round), at $0.25, $0.025 and $2 a million.
func TestBothToolsGiveTheScriptedTotals(t *testing.T) {
	want := []logTotals{
		{
			Outcomes: map[runner.Outcome]int{runner.Correct: 20, runner.Wrong: 20}, Tasks: 20, Timed: 40, Priced: 40, Metered: 40,
			Input: 2000, Cached: 800, Output: 1400, Reasoning: 1000, USD: 0.00312,
		},
		{
			Outcomes: map[runner.Outcome]int{runner.Correct: 37, runner.Wrong: 2, runner.Error: 1}, Tasks: 20, Timed: 39, Priced: 40, Metered: 39,
			Input: 1950, Cached: 780, Output: 13060, Reasoning: 12670, USD: 0.026432,
		},
	}
	promptfoo := mustReadLog(t, exampleLogs+"promptfoo.json", "")
	promptfoo.wantNotes(t)
	for i, effort := range []string{"low", "high"} {
		wantLogTotals(t, promptfoo.arms()[i], want[i])
		if name := promptfoo.arms()[i][0].Arm.Name; name != effort {
			t.Errorf("promptfoo's arm %d is named %q", i, name)
		}
		inspect := mustReadLog(t, exampleLogs+"inspect-"+effort+".eval", "")
		wantLogTotals(t, inspect.records, want[i])
		arm := Arm{Model: "openai/gpt-5-mini", Traits: []Trait{{"reasoning_effort", effort}, {"responses_api", "false"}}, Scorer: "includes", Benchmark: "products"}
		if diff := cmp.Diff(&arm, inspect.records[0].Arm); diff != "" {
			t.Error(diff)
		}
	}
}

// Real logs from the tools' own repositories, with the totals that each tool gave.
func TestPublicLogs(t *testing.T) {
	const dir = "../../../shared/logs/"
	data, err := os.ReadFile(dir + "expect.json")
	if err != nil {
		t.Skip("the public logs are not here")
	}
	type counts struct {
		Attempts int
		Passes   *int
	}
	var files map[string]struct {
		counts
		Epochs               int
		Task, Metric, Filter string
		RowsMatchSummary     bool
		RowsInFile           *counts
		Arms                 []struct {
			counts
			Provider, Prompt, Model, Scorer        string
			CostUSD, TotalLatencyMS, Accuracy      *float64
			TotalTokens, InputTokens, OutputTokens *int
		}
	}
	if err := json.Unmarshal(data, &files, json.MatchCaseInsensitiveNames(true)); err != nil || len(files) == 0 {
		t.Fatal(len(files), err)
	}
	for name, file := range files {
		t.Run(name, func(t *testing.T) {
			sink := mustReadLog(t, dir+name, "")
			noted := func(text string) bool {
				return slices.ContainsFunc(sink.notes, func(n Note) bool { return n.Level != Remark && strings.Contains(n.Text, text) })
			}
			same := func(what string, got, want any) {
				t.Helper()
				if fmt.Sprintf("%.6v", got) != fmt.Sprintf("%.6v", want) || what == "text" && got != want {
					t.Errorf("%s: got %v, want %v", what, got, want)
				}
			}
			count := func(records []Record, want counts) {
				t.Helper()
				if file.RowsInFile != nil {
					same("a warning with the summary's count", noted(fmt.Sprint("summary counts ", want.Attempts)), true)
					want = *file.RowsInFile
				}
				outcomes := totalsOfLog(records).Outcomes
				same("attempts", len(records), want.Attempts)
				if want.Passes == nil {
					same("ungraded", outcomes[runner.Ungraded], want.Attempts)
				} else {
					same("correct", outcomes[runner.Correct], *want.Passes)
					same("wrong", outcomes[runner.Wrong], want.Attempts-*want.Passes)
				}
			}
			count(sink.records, file.counts)
			same("a warning about the summary", noted("own summary"), !file.RowsMatchSummary)
			same("rounds", len(sink.records), max(file.Epochs, 1)*len(file.Arms)*totalsOfLog(sink.records).Tasks)
			if len(sink.arms()) != len(file.Arms) {
				t.Fatalf("%d arms, want %d", len(sink.arms()), len(file.Arms))
			}
			for i, want := range file.Arms {
				records := sink.arms()[i]
				arm, got := records[0].Arm, totalsOfLog(records)
				count(records, want.counts)
				same("text", arm.Model, want.Provider+want.Model)
				if want.Prompt != "" {
					same("text", arm.Traits[len(arm.Traits)-1], Trait{"prompt", want.Prompt})
				}
				if file.Metric != "" {
					same("text", arm.Scorer, file.Metric+","+file.Filter)
					same("text", records[0].Task, file.Task+"/16")
					summary, err := readLMEvalSummary(dir+name, arm.Run)
					if err != nil {
						t.Fatal(err)
					}
					same("the summary's correct", *summary.mean(file.Task, lmEvalScorer{file.Metric, file.Filter})*float64(want.Attempts), float64(*want.Passes))
				} else {
					same("text", arm.Scorer, want.Scorer)
				}
				if want.CostUSD != nil {
					same("cost", got.USD, *want.CostUSD)
				}
				if want.Accuracy != nil {
					same("accuracy", float64(got.Outcomes[runner.Correct])/float64(len(records)), *want.Accuracy)
				}
				if want.InputTokens != nil {
					same("tokens", [2]int{got.Input, got.Output}, [2]int{*want.InputTokens, *want.OutputTokens})
				}
				switch {
				case want.TotalTokens == nil:
				case strings.Contains(name, "cached"):
					same("records with a latency or tokens", got.Timed+got.Metered, 0)
					same("warnings", noted("8 of 8 attempts came from promptfoo's cache") && noted("no test has an assertion"), true)
				default:
					same("latency", got.LatencyMS, *want.TotalLatencyMS)
					same("tokens", got.Input+got.Output, *want.TotalTokens)
				}
			}
			for _, r := range sink.records {
				same("a reply and a question", r.Reply != "" && r.Question != "" && !strings.Contains(r.Reply+r.Question, "attachment://"), true)
			}
		})
	}
}

func TestNaNBecomesNullOutsideStrings(t *testing.T) {
	const in = `{"NaN": NaN, "a\\": [-Infinity, -1, Infinity], "b": "\"NaN -Infinity", "c":NaN}NaN`
	const want = `{"NaN": null, "a\\": [null, -1, null], "b": "\"NaN -Infinity", "c":null}null`
	long := strings.Repeat(in, 500)
	for _, r := range []io.Reader{strings.NewReader(long), iotest.OneByteReader(strings.NewReader(long))} {
		if got, err := io.ReadAll(transform.NewReader(r, &nullForNaN{})); err != nil || string(got) != strings.Repeat(want, 500) {
			t.Errorf("got %.200s, %v", got, err)
		}
	}
}

func TestTokenCountsAreMadeWhole(t *testing.T) {
	for name, c := range map[string]struct{ input, output, total int }{
		"both included": {100, 50, 150}, "cache apart": {70, 50, 150}, "reasoning apart": {100, 30, 150}, "both apart": {70, 30, 150},
		"no total": {100, 50, 0},
	} {
		got := withWholeCounts(prices.Usage{Input: c.input, Cached: 25, CacheWrite: 5, Output: c.output, Reasoning: new(20)}, c.total)
		if got.Input != 100 || got.Output != 50 {
			t.Errorf("%s: %+v", name, got)
		}
	}
}

func TestTraitsHoldNoCredential(t *testing.T) {
	got := withSettings(nil, objectOf([]byte(`{"api_key": "hunter2", "apiKey": "hunter2", "max_connections": 9, "max_tokens": 9, "seed": null,
		"headers": {"X-Team": "hunter2"}, "extra_body": {"access_token": "hunter2hunter2hunter2"},
		"url": "https://me:hunter2@example.com", "base_url": "https://example.com/v1?s=hunter2", "thinking": {"type": "enabled", "budget": 1024}}`)))
	want := []Trait{{"max_tokens", "9"}, {"base_url", "example.com/v1"}, {"thinking", `{"budget":1024,"type":"enabled"}`}}
	if diff := cmp.Diff(want, got); diff != "" {
		t.Error(diff)
	}
}

func TestALogThatIsCutShortSaysSo(t *testing.T) {
	for _, path := range []string{exampleLogs + "promptfoo.json", exampleLogs + "inspect-low.eval", "testdata/inspect-traps.json.gz"} {
		for _, data := range [][]byte{logBytes(t, path), logBytes(t, path)[:1000]} {
			for _, size := range []int{len(data) / 3, len(data) - 3} {
				wantLogError(t, writeLog(t, "log", data[:size]), "", "cut short")
			}
		}
	}
	packed, err := os.ReadFile("testdata/promptfoo-traps.json.gz")
	if err != nil {
		t.Fatal(err)
	}
	wantLogError(t, writeLog(t, "log.gz", packed[:len(packed)/2]), "", "cut short")
	twice := logBytes(t, "testdata/promptfoo-cached.json.gz")
	wantLogError(t, writeLog(t, "log", slices.Concat(twice, twice)), "", "more JSON follows")
}

func TestALogMayBeLargerThanItsLimitForOneRow(t *testing.T) {
	defer func(limit int64) { maxLogRow = limit }(maxLogRow)
	lmEval := lmEvalLogs(t, "samples_products")[0]
	for path, row := range map[string]int64{
		exampleLogs + "promptfoo.json": 60_000, exampleLogs + "inspect-low.eval": 20_000, "testdata/inspect-traps.json.gz": 50_000,
		"testdata/promptfoo-traps.jsonl.gz": 10_000, lmEval: 4000,
	} {
		maxLogRow = row
		mustReadLog(t, path, "")
	}
	maxLogRow = 4000
	long := strings.Repeat("x", 20_000)
	wantLogError(t, exampleLogs+"inspect-low.eval", "", "over 256 MB")
	wantLogError(t, writeLog(t, "log", `{"doc_id": 1, "filtered_resps": ["`+long+`"], "acc": 1}`), "", "over 256 MB")
	wantLogError(t, writeLog(t, "log", `{"evalId": "e", "results": {"results": [{"error": "`+long+`"}]}}`), "", "over 256 MB")
}

// fuzzLog checks that any bytes give an error that starts with the path, or records that a report can use.
func fuzzLog(f *testing.F, reader Reader, seeds ...[]byte) {
	for _, seed := range seeds {
		f.Add(seed, "")
	}
	f.Fuzz(func(t *testing.T, data []byte, scorer string) {
		file := &File{Path: "log", Raw: io.NewSectionReader(bytes.NewReader(data), 0, int64(len(data))), Head: data}
		reader.Recognise(file)
		sink := &logSink{}
		if err := reader.Read(file, Options{Scorer: scorer}, sink); err != nil && !strings.HasPrefix(err.Error(), file.Path) {
			t.Errorf("the error does not start with the path: %v", err)
		}
		for _, r := range sink.records {
			if r.Arm == nil || r.Task == "" || r.Outcome == "" || r.Score != nil && !(*r.Score >= 0 && *r.Score <= 1) {
				t.Errorf("%+v", r)
			}
		}
	})
}
