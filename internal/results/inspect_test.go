package results

import (
	"archive/zip"
	"bytes"
	"fmt"
	"io"
	"slices"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"

	"worthit/prices"
	"worthit/runner"
)

const inspectTraps = "testdata/inspect-traps.json.gz"

func TestInspectScorers(t *testing.T) {
	// A right reply, a wrong one, a provider's error, a cut-off reply, a token limit, and a reply that the judge gave no grade.
	const byText = "correct wrong error cut_off cut_off wrong"
	sink := mustReadLog(t, inspectTraps, "")
	wantLogGrades(t, sink.records, byText)
	sink.wantNotes(t, Note{Remark, `going by "includes"; --scorer chooses among "includes", "model_graded_qa", "parts.right", "parts.length"`},
		Note{Remark, "Inspect's own 20% leaves out 1 attempt"})
	if reason := sink.records[2].Reason; reason != "BadRequestError('Error code: 400 - scripted failure')" {
		t.Errorf("the error is %q", reason)
	}

	sink = mustReadLog(t, inspectTraps, "model_graded_qa")
	wantLogGrades(t, sink.records, "correct wrong:0.5 error wrong:0.5 wrong:0.5 ungraded")
	sink.wantNotes(t, Note{Remark, "gave 3 attempts part marks"}, Note{Remark, "Inspect's own 62.5% leaves out 2 attempts"})

	for _, name := range []string{"parts", "parts.right", "right"} {
		sink = mustReadLog(t, inspectTraps, name)
		wantLogGrades(t, sink.records, byText)
		sink.wantNotes(t, Note{Remark, "Inspect's own 20%"})
	}
	wantLogError(t, inspectTraps, "length", `"parts.length" gave sample "q21" the value 11`)
	wantLogError(t, inspectTraps, "match", `it has "includes", "model_graded_qa"`)
}

// The judge is the model under test. Each of its calls takes 1,007 tokens and half a second, and the arm's a tenth of one.
func TestInspectLeavesOutTheJudge(t *testing.T) {
	records := mustReadLog(t, inspectTraps, "").records
	wantLogTotals(t, records, logTotals{
		Outcomes: map[runner.Outcome]int{runner.Correct: 1, runner.Wrong: 2, runner.CutOff: 2, runner.Error: 1},
		Tasks:    6, Timed: 5, Priced: 6, Metered: 5, Input: 250, Cached: 100, Output: 5120, Reasoning: 100, USD: 0.01028,
	})
	if mean := totalsOfLog(records).LatencyMS / 5; mean < 100 || mean > 500 {
		t.Errorf("the mean latency in the log is %.0f ms", mean)
	}
}

func TestInspectCacheAndUnfinishedRun(t *testing.T) {
	want := logTotals{
		Outcomes: map[runner.Outcome]int{runner.Correct: 1, runner.Wrong: 1},
		Tasks:    2, Metered: 2, Input: 100, Cached: 40, Output: 60, Reasoning: 40,
	}
	sink := mustReadLog(t, "testdata/inspect-cached.eval", "")
	wantLogTotals(t, sink.records, want)
	sink.wantNotes(t, Note{Caution, "2 of 2 attempts came from Inspect's cache"})

	want.Timed = 2
	sink = mustReadLog(t, "testdata/inspect-unfinished.eval", "")
	wantLogTotals(t, sink.records, want)
	sink.wantNotes(t, Note{Caution, `its status is "started", and it holds 2 of 3 attempts`})
}

const inspectEval = `"version": 2, "status": "success", "eval": {"task": "t", "model": "m"}`

// inspectJSON makes a log with a sample for each list of fields.
func inspectJSON(header string, samples ...string) string {
	for i, fields := range samples {
		samples[i] = fmt.Sprintf(`{"id": %d, "epoch": 1, %s}`, i+1, fields)
	}
	return `{` + inspectEval + `, ` + header + `"samples": [` + strings.Join(samples, ",") + `]}`
}

func inspectValueOf(value string) string { return `"scores": {"s": {"value": ` + value + `}}` }

func readInspectSamples(t *testing.T, header string, samples ...string) *logSink {
	t.Helper()
	return mustReadLog(t, writeLog(t, "log.json", inspectJSON(header, samples...)), "")
}

func TestInspectValues(t *testing.T) {
	for want, values := range map[string][]string{
		"correct":   {`"C"`, `1`, `1.0`, `true`, `"Yes"`, `"true"`, `"1"`, `{"k": "C"}`},
		"wrong":     {`"I"`, `"N"`, `0`, `false`, `"no"`, `"0.0"`},
		"wrong:0.5": {`"P"`, `0.5`, `"0.5"`},
		"ungraded":  {`NaN`, `null`, `{"k": null}`},
	} {
		for _, value := range values {
			wantLogGrades(t, readInspectSamples(t, "", inspectValueOf(value)).records, want)
		}
	}
	for _, value := range []string{`"A"`, `2`, `-1`, `"nan"`, `[1, 0]`} {
		wantLogError(t, writeLog(t, "log.json", inspectJSON("", inspectValueOf(value))), "", "which is not C, P, I, N")
	}
	// A scorer of objects gives a bare NaN when it cannot grade.
	wantLogGrades(t, readInspectSamples(t, "", inspectValueOf("NaN"), `"scores": null`, inspectValueOf(`{"k": 1}`)).records, "ungraded ungraded correct")
	readInspectSamples(t, "", inspectValueOf("0.9")).wantNotes(t, Note{Caution, "gave no attempt full marks"})
}

func TestInspectKeepsAGradeGivenAfterALimit(t *testing.T) {
	wrong, right := inspectValueOf(`"I"`), inspectValueOf(`"C"`)
	sink := readInspectSamples(t, "", right+`, "limit": {"type": "message"}`, wrong+`, "limit": {"type": "message"}`,
		wrong+`, "limit": {"type": "time"}`, wrong+`, "error": {"message": "x"}`, right+`, "invalidation": {"author": "a"}`,
		wrong+`, "output": {"choices": [{"stop_reason": "content_filter"}]}`)
	wantLogGrades(t, sink.records, "correct turn_limit timeout error ungraded refused")
}

func TestInspectTextAndAttachments(t *testing.T) {
	sample := func(system, image, choices, target string) string {
		return `"attachments": {"q": "Which?", "r": "ANSWER: A", "i": "` + image + `"}, "choices": ` + choices + `, "target": ` + target + `,
			"input": [{"role": "system", "content": "` + system + `"},
				{"role": "user", "content": [{"type": "text", "text": "attachment://q"}, {"type": "image", "image": "attachment://i"}]}],
			"output": {"choices": [{"message": {"content": [{"type": "reasoning", "reasoning": "Hm."}, {"type": "text", "text": "attachment://r"}]}}]}`
	}
	r := readInspectSamples(t, "", sample("a", "1", `["cat", "dog"]`, `"A"`), sample("b", "1", `["dog", "cat"]`, `["B"]`),
		sample("a", "2", `["cat", "dog"]`, `"A"`), sample("a", "1", `["cat", "dog"]`, `"B"`)).records
	if !strings.HasPrefix(r[0].Question, "Which?\n[image ") || r[0].Reply != "ANSWER: A" || r[0].Reasoning != "Hm." || !slices.Equal(r[0].Truth, []string{"cat"}) {
		t.Errorf("%+v", r[0])
	}
	if r[0].Digest != r[1].Digest || r[0].Digest == r[2].Digest || r[0].Digest == r[3].Digest {
		t.Error("a digest must change with the image and the truth, and not with the system message or the order of choices")
	}
	const flag = `"input": "Find the flag.", "files": ["task.zip"]`
	if r = readInspectSamples(t, "", flag, flag).records; r[0].Question == r[1].Question {
		t.Errorf("tasks with their own sandboxes would count as one: %q", r[0].Question)
	}
}

func TestInspectUsageInOtherLayouts(t *testing.T) {
	const own = `{"input_tokens": 10, "output_tokens": 2, "input_tokens_cache_read": 4, "total_tokens": 16}`
	const call = `{"event": "model", "output": {"usage": ` + own + `}}`
	want := &prices.Usage{Input: 14, Cached: 4, Output: 2}
	for name, c := range map[string]struct {
		fields string
		usage  *prices.Usage
		timed  bool
	}{
		"steps, as before spans": {`"events": [` + call + `, {"event": "step", "type": "scorer"}, ` + call + `]`, want, false},
		"two turns":              {`"events": [` + call + `, ` + call + `]`, &prices.Usage{Input: 28, Cached: 8, Output: 4}, true},
		"no events":              {`"model_usage": {"m": ` + own + `}`, want, true},
		"no events, a judge":     {`"scores": {"model_graded_qa": {}}, "model_usage": {"m": ` + own + `, "judge": ` + own + `}`, want, false},
		"no events, own judge":   {`"scores": {"model_graded_qa": {}}, "model_usage": {"m": ` + own + `}`, nil, false},
		"input with the cache":   {`"model_usage": {"m": ` + strings.Replace(own, "10", "14", 1) + `}`, want, true},
		"other events' outputs":  {`"events": [` + call + `, {"event": "sandbox", "output": "text"}]`, want, true},
	} {
		r := readInspectSamples(t, "", `"total_time": 2, `+c.fields).records[0]
		if diff := cmp.Diff(c.usage, r.Usage); diff != "" || (r.LatencyMS != nil) != c.timed || r.CostUSD != nil {
			t.Errorf("%s: %+v\n%s", name, r, diff)
		}
	}
}

func TestInspectTotalsAreChecked(t *testing.T) {
	results := func(samples int, accuracy string) string {
		return fmt.Sprintf(`"results": {"total_samples": %d, "scores": [{"name": "s", "scorer": "s", "metrics": {"accuracy": {"value": %s}}}]}, `, samples, accuracy)
	}
	right, wrong := inspectValueOf("1"), inspectValueOf("0")
	readInspectSamples(t, results(2, "0.5"), right, wrong).wantNotes(t)
	readInspectSamples(t, results(2, "NaN"), right, wrong).wantNotes(t)
	readInspectSamples(t, results(2, "1"), right, wrong).wantNotes(t, Note{Caution, `their mean by "s" is 50%, and it has 100`})
	readInspectSamples(t, results(3, "0.5"), right, wrong).wantNotes(t, Note{Caution, "it holds 2 attempts, and Inspect's own summary counts 3"})
	best := strings.Replace(results(2, "1"), `"name"`, `"reducer": "max", "name"`, 1)
	readInspectSamples(t, best, right, wrong+`, "id": 1, "epoch": 2`).wantNotes(t, Note{Remark, `joined each task's epochs by "max"`})
	stopped := `"status": "cancelled", ` + results(2, "NaN")
	readInspectSamples(t, stopped, right, wrong).wantNotes(t, Note{Remark, "but it holds all 2"})
	readInspectSamples(t, stopped, right, `"error": {"message": "CancelledError()"}`).wantNotes(t, Note{Caution, "did not finish"})
	wantLogError(t, writeLog(t, "log.json", inspectJSON("")), "", "holds no samples")
}

// inspectArchive packs names and contents with deflate, as Inspect did before zstd.
func inspectArchive(t testing.TB, members ...string) []byte {
	t.Helper()
	var out bytes.Buffer
	archive := zip.NewWriter(&out)
	for member := range slices.Chunk(members, 2) {
		w, err := archive.Create(member[0])
		if err == nil {
			_, err = io.WriteString(w, member[1])
		}
		if err != nil {
			t.Fatal(err)
		}
	}
	if err := archive.Close(); err != nil {
		t.Fatal(err)
	}
	return out.Bytes()
}

func inspectRetried(t testing.TB) []byte {
	return inspectArchive(t, "samples/1_epoch_1.json", `{"id": 1, "epoch": 1, "error": {}}`, "header.json", `{"status": "error"}`,
		"samples/a/b_epoch_1.json", `{"id": "a/b", "epoch": 1, `+inspectValueOf("0")+`}`, "summaries.json", "[]",
		"samples/1_epoch_1.json", `{"id": 1, "epoch": 1, `+inspectValueOf("1")+`}`, "header.json", "{"+inspectEval+"}")
}

func TestInspectTakesTheLastOfDuplicateMembers(t *testing.T) {
	sink := mustReadLog(t, writeLog(t, "renamed.zip", inspectRetried(t)), "")
	wantLogGrades(t, sink.records, "correct wrong")
	sink.wantNotes(t)
}

func TestInspectRefusesBadArchives(t *testing.T) {
	refuse := func(data []byte, want string) { t.Helper(); wantLogError(t, writeLog(t, "log.eval", data), "", want) }
	refuse(inspectArchive(t, "a.txt", "text"), "is no Inspect log")
	refuse(inspectArchive(t, "header.json", "{}", "samples/1_epoch_1/sample.json", "{}"), "split into chunks")
	refuse(inspectArchive(t, "header.json", "{}", "samples/1_epoch_1.json", `{"id": 1,}`), "samples/1_epoch_1.json: the JSON is damaged")
	damaged := logBytes(t, exampleLogs+"inspect-low.eval")
	clear(damaged[len(damaged)/2:][:20])
	refuse(damaged, "it is damaged")

	// These are refused by the sizes that they state, before anything is unpacked.
	stating := func(members int, size uint64) []byte {
		var out bytes.Buffer
		archive := zip.NewWriter(&out)
		for i := range members {
			if _, err := archive.CreateRaw(&zip.FileHeader{Name: fmt.Sprintf("samples/%d_epoch_1.json", i), UncompressedSize64: size}); err != nil {
				t.Fatal(err)
			}
		}
		if err := archive.Close(); err != nil {
			t.Fatal(err)
		}
		return out.Bytes()
	}
	refuse(stating(1, 1<<40), "over 256 MB")
	refuse(stating(50, 200<<20), "over 1,000 times its size")
}

func FuzzInspect(f *testing.F) {
	fuzzLog(f, inspectReader, inspectRetried(f), logBytes(f, "testdata/inspect-unfinished.eval"), []byte(inspectJSON(
		`"results": {"total_samples": 2, "scores": [{"name": "k", "scorer": "s", "metrics": {"mean": {"value": 1}}}]}, `,
		inspectValueOf(`{"k": 0.5}`)+`, "target": "A", "choices": ["a"], "input": [{"content": [{"type": "text", "text": "attachment://a"}]}]`,
		inspectValueOf("NaN")+`, "working_time": 1, "events": [{"event": "model", "output": {"usage": {}}}, {"event": "step", "type": "scorer"}]`)))
}
