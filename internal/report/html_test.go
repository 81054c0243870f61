package report

import (
	"bufio"
	"errors"
	"fmt"
	"html"
	"io"
	"math"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"testing"
	"unicode/utf8"

	"github.com/google/go-cmp/cmp"

	"worthit/internal/analysis"
	"worthit/internal/plain"
	"worthit/runner"
	"worthit/tasks"
)

func TestPageSaysWhatOtherFormatsSay(t *testing.T) {
	places := regexp.MustCompile(` (?:c?[xy][12]?|width)="([^"]*)%"`)
	for shape, run := range pageShapes() {
		t.Run(shape, func(t *testing.T) {
			r := run.report(t)
			page := renderPage(t, r)
			if page != renderPage(t, run.report(t)) {
				t.Error("two pages of one run differ")
			}
			body, _ := splitPage(t, page)
			want := []string{about(r.Summary)}
			for _, f := range Lead(r.Summary) {
				want = append(append(want, f.Headline), strings.Split(f.Detail, "\n")...)
			}
			for _, sec := range longSections(r) {
				for _, p := range sec.Parts {
					want = append(append(want, p.Text, p.Command), slices.Concat(p.Rows...)...)
				}
			}
			text := html.UnescapeString(body)
			for _, words := range want {
				if !strings.Contains(text, plain.Line(strings.TrimPrefix(words, "- "))) {
					t.Errorf("the page lacks %q", words)
				}
			}
			for _, match := range places.FindAllStringSubmatch(body, -1) {
				if x, err := strconv.ParseFloat(match[1], 64); err != nil || !(x >= 0 && x <= 100) {
					t.Errorf("%s is outside its picture", match[0])
				}
			}
		})
	}
}

func TestPageLabels(t *testing.T) {
	for shape, want := range map[string][]string{
		"perfect":  nil,
		"plain":    {"A gate failed"},
		"budget":   {simulatedLabel, "Simulated"},
		"errors":   {"Not to be trusted"},
		"no_block": {"Not to be trusted", "Incomplete"},
	} {
		body, _ := splitPage(t, renderPage(t, pageShapes()[shape].report(t)))
		var got []string
		for _, match := range regexp.MustCompile(`class="label \w+">([^<]*)`).FindAllStringSubmatch(body, -1) {
			got = append(got, html.UnescapeString(match[1]))
		}
		if !slices.Equal(got, want) {
			t.Errorf("%s is labelled %q, want %q", shape, got, want)
		}
	}
}

func pageFigure(t *testing.T, s *analysis.Summary, id string) figure {
	t.Helper()
	all := figures(s)
	i := slices.IndexFunc(all, func(f figure) bool { return f.ID == id })
	if i < 0 {
		t.Fatalf("there is no figure %q", id)
	}
	return all[i]
}

// readAxis is the value that a reader would take from the ticks for a place.
func readAxis(t *testing.T, ticks []tick, at place) float64 {
	t.Helper()
	value := func(k tick) float64 {
		x, err := strconv.ParseFloat(strings.NewReplacer("$", "", "%", "", ",", "", " ms", "", " s", "e3").Replace(k.Label), 64)
		if err != nil {
			t.Fatal(err)
		}
		return x
	}
	a, b := ticks[0], ticks[len(ticks)-1]
	return value(a) + (value(b)-value(a))*float64((at-a.At)/(b.At-a.At))
}

func TestPagePicturesAreToScale(t *testing.T) {
	s := pageShapes()["budget"].report(t).Summary
	check := func(what string, ticks []tick, at place, want float64) {
		t.Helper()
		if got := readAxis(t, ticks, at); math.Abs(got-want) > 1e-6 {
			t.Errorf("%s is drawn at %v, want %v", what, got, want)
		}
	}
	f, c := pageFigure(t, s, "difference"), s.Comparisons[0]
	check("zero", f.Ticks, f.Marks[0].At, 0)
	check("the difference", f.Ticks, *f.Strips[0].Dot, 100**c.Difference)
	check("its low end", f.Ticks, f.Strips[0].Range.From, 100*c.Interval[0])
	check("its high end", f.Ticks, f.Strips[0].Range.To, 100*c.Interval[1])

	plot := newFrontier(s)
	for _, p := range plot.Points {
		a := s.Arms[slices.IndexFunc(s.Arms, func(a *analysis.Arm) bool { return a.Name == p.Name })]
		check("the cost", plot.Ticks, p.X, *a.CostPerThousand())
		check("the accuracy", plot.Levels, p.Y, 100**a.Accuracy)
		check("its top", plot.Levels, p.Interval.From, 100*a.AccuracyInterval[1])
	}

	f = pageFigure(t, s, "spend")
	check("the nudge", f.Ticks, f.Marks[0].At, 300)
	check("the ceiling", f.Ticks, f.Marks[1].At, 400)
	check("the median spend", f.Ticks, *f.Strips[1].Median, s.Arms[1].Budget.Spent.P50)

	f = pageFigure(t, s, "latency")
	check("the lower quartile", f.Ticks, f.Strips[1].Box.From, s.Arms[1].Latency.P25)
	check("p95", f.Ticks, f.Strips[1].Range.To, s.Arms[1].Latency.P95)

	bars := pageFigure(t, pageScored("ccwx cccc").report(t).Summary, "outcomes").Strips[0].Bars
	if want := []bar{{extent{0, 50}, "correct"}, {extent{50, 75}, "wrong"}, {extent{75, 100}, "unsubmitted"}}; !slices.Equal(bars, want) {
		t.Errorf("the outcomes are %v, want %v", bars, want)
	}
}

func TestPageNeverDrawsUnknownAsZero(t *testing.T) {
	shapes := pageShapes()
	for _, shape := range []string{"no_price", "no_usage", "free"} {
		if f := newFrontier(shapes[shape].report(t).Summary); f.Title != "Accuracy against latency" {
			t.Errorf("%s has the picture %q", shape, f.Title)
		}
	}
	r := shapes["no_usage"].report(t)
	if row := pageFigure(t, r.Summary, "tokens").Strips[1]; row.Value != "unknown" || row.Range != nil || row.Box != nil {
		t.Errorf("unknown tokens are drawn: %+v", row)
	}
	_, data := splitPage(t, renderPage(t, r))
	if facts := data.Blocks[0].Attempts[1].Facts; !strings.Contains(facts, "tokens unknown · cost unknown") {
		t.Errorf("an attempt without usage says %q", facts)
	}
	if newFrontier(shapes["errors"].report(t).Summary) != nil {
		t.Error("arms that never answered are plotted")
	}
}

func TestPageAxis(t *testing.T) {
	for _, c := range []struct {
		low, high, finest float64
		label             func(axis, float64) string
		want              string
	}{
		{-0.05, 0.44, 0.001, axis.points, "-20|0|+20|+40|+60"},
		{-0.004, 0.004, 0.001, axis.points, "-0.4|-0.2|0|+0.2|+0.4"},
		{0.4, 1, 0.001, axis.percent, "40%|60%|80%|100%"},
		{0, 0.00013, 1e-9, axis.usd, "$0|$0.00005|$0.00010|$0.00015"},
		{0, 1.2, 1e-9, axis.usd, "$0|$0.50|$1.00|$1.50"},
		{0, 140_000, 1, axis.millis, "0|50 s|100 s|150 s"},
		{0, 1200, 1, axis.millis, "0|0.5 s|1.0 s|1.5 s"},
		{0, 0, 1, axis.tokens, "0|1"},
		{0, 128_000, 1, axis.tokens, "0|50k|100k|150k"},
	} {
		var labels []string
		for _, k := range newAxis(c.low, c.high, c.finest).ticks(c.label) {
			labels = append(labels, k.Label)
		}
		if got := strings.Join(labels, "|"); got != c.want {
			t.Errorf("%v to %v has the ticks %s, want %s", c.low, c.high, got, c.want)
		}
	}
}

// rowWords is a row of the grid in short: each arm's counts, flag and filters, and then the filters of the whole row.
func rowWords(row gridRow) string {
	var arms []string
	for _, cell := range row.Arms {
		words := cell.Correct
		if cell.Others != "" {
			words += " +" + cell.Others
		}
		arms = append(arms, strings.Join(strings.Fields(fmt.Sprint(words, " ", cell.Flag, " ", cell.Filters)), " "))
	}
	return fmt.Sprint(strings.Join(arms, ", "), "; ", row.Filters)
}

func TestPageRows(t *testing.T) {
	_, data := splitPage(t, renderPage(t, pageScored("ww cc", "cc cx", "ww wx", "cc cc", "c? cw", "c- cc", "-- --").report(t)))
	want := []string{
		"0/2 [missed never], 2/2 helped [helped]; [helped missed]",
		"2/2 [], 1/2 hurt [hurt unsubmitted missed]; [hurt unsubmitted missed]",
		"0/2 [missed never], 0/2 [unsubmitted missed never]; [unsubmitted missed never]",
		"2/2 [], 2/2 []; []",
		"1/1 [], 1/1 +0/1 [missed]; [missed]",
		"1/1 [], 1/1 +1/1 []; []", // what never ran is no miss
		"[], []; []",
	}
	var got []string
	for _, row := range data.RowOf {
		got = append(got, rowWords(data.Rows[row]))
	}
	if diff := cmp.Diff(want, got); diff != "" {
		t.Error(diff)
	}
}

func TestPageDrawsTheNudgeOnlyWhereOneIsGiven(t *testing.T) {
	for mode, want := range map[runner.NoticeMode]bool{runner.Nudge: true, runner.Countdown: false, runner.Upfront: false} {
		if got := strings.Contains(renderPage(t, noticedPageRun(mode).report(t)), `class="mark nudge"`); got != want {
			t.Errorf("with the notice %s, the nudge is drawn: %v", mode, got)
		}
	}
}

func TestPageSaysWhatTheArmsAre(t *testing.T) {
	body, _ := splitPage(t, renderPage(t, thinkingPageRun().report(t)))
	for _, want := range []string{"model · thinking off", "model · thinking on, at effort high"} {
		if !strings.Contains(body, want) {
			t.Errorf("the page lacks %q", want)
		}
	}
}

func TestPageSaysAtItsTopThatItWasGradedAgain(t *testing.T) {
	r := pageScored("c w").report(t)
	r.Summary.Regrade = &analysis.Regrade{Changes: []analysis.Change{{Task: "task_0", Arm: "none", From: runner.Wrong, To: runner.Correct}}}
	if top, _, _ := strings.Cut(renderPage(t, r), "<h1>"); !strings.Contains(top, "Graded again: 1 outcome changed") {
		t.Error("nothing above the headline says so")
	}
}

func TestPageOpensWithTheChoice(t *testing.T) {
	opening, _, _ := strings.Cut(renderPage(t, ninePageRun().report(t)), `<section id="pictures"`)
	for _, want := range []string{"the pick", "$4,400", "In dollars"} { // 2M requests of mini/high at $0.0022
		if !strings.Contains(opening, want) {
			t.Errorf("the opening lacks %q", want)
		}
	}
}

func TestPageSaysWhyBetterFailed(t *testing.T) {
	for scores, want := range map[string]bool{"wc cc": true, "cccccccc wwwwwwww": false} {
		run := pageScored(scores, scores)
		run.rules = []string{"better"}
		if got := strings.Contains(renderPage(t, run.report(t)), "not significant"); got != want {
			t.Errorf("with %s, the page says that the difference is not significant: %v", scores, got)
		}
	}
}

func TestPageCountsNoMissForADroppedArm(t *testing.T) {
	r := droppedPageRun().report(t)
	_, data := splitPage(t, renderPage(t, r))
	row := data.Rows[data.RowOf[len(data.RowOf)-1]]
	if got := rowWords(row); got != "2/2 [], [], 2/2 []; []" || data.Outcomes[row.Arms[1].Outcomes[0]] != "not run: arm dropped" {
		t.Errorf("a task after the drop has the row %s, and the outcomes %v", got, row.Arms[1].Outcomes)
	}
	if note := newFrontier(r.Summary).Entries[1].Note; !strings.HasSuffix(note, "dropped after 20 attempts") {
		t.Errorf("the frontier says %q", note)
	}
}

func TestPageTurns(t *testing.T) {
	answered := func(turn int, model string) runner.Request {
		return runner.Request{Turn: turn, Status: runner.Answered, Model: model}
	}
	const facts = "tokens unknown · 0.0 ms"
	read := runner.ToolRound{Calls: []runner.ToolCall{{Name: "read"}}}
	for what, c := range map[string]struct {
		attempt runner.Attempt
		want    []turnText
	}{
		"one request": {runner.Attempt{Requests: []runner.Request{answered(1, "a")}}, nil},
		"two models and no tools": {
			runner.Attempt{Requests: []runner.Request{answered(1, "a"), answered(2, "b")}},
			[]turnText{{Number: 1, Facts: "a · " + facts}, {Number: 2, Facts: "b · " + facts, Last: true}},
		},
		"a turn that was never answered": {
			runner.Attempt{Rounds: []runner.ToolRound{read}, Requests: []runner.Request{answered(1, "a"), {Turn: 2, Status: runner.Lost, Error: "reset"}}},
			[]turnText{{ToolRound: read, Number: 1, Facts: facts}, {Number: 2, Failed: []string{"reset"}, Last: true}},
		},
		"tools and no requests": {runner.Attempt{Rounds: []runner.ToolRound{read}}, []turnText{{ToolRound: read, Number: 1, Last: true}}},
		"an agent's message, and its requests on the side": {
			runner.Attempt{
				Rounds: []runner.ToolRound{{Calls: []runner.ToolCall{{Name: runner.AgentMessage, Result: "Go on."}}}},
				Requests: []runner.Request{
					answered(1, "a"), {Turn: 1, Side: true, Status: runner.Answered, AskedModel: "small"}, {Turn: 2, Side: true, Status: runner.Lost},
				},
			},
			[]turnText{
				{ToolRound: runner.ToolRound{Calls: []runner.ToolCall{{Result: "Go on."}}}, Number: 1, Facts: facts, Side: []string{"small · " + facts}, Last: true},
				{Number: 2, Side: []string{"failed: lost"}},
			},
		},
	} {
		if diff := cmp.Diff(c.want, turnsOf(&c.attempt)); diff != "" {
			t.Errorf("%s: %s", what, diff)
		}
	}
}

func TestPageKeepsWhatIsWorthReading(t *testing.T) {
	// The few tasks of each rarer kind come last in the file.
	scores := slices.Concat(slices.Repeat([]string{"cc cc"}, 300), slices.Repeat([]string{"cw cc"}, 300), []string{"ww ww", "cc cw"})
	run := pageScored(scores...)
	run.editTask = func(_ int, t *tasks.Task) { t.ID += strings.Repeat("_", 40) }
	const room = 20_000
	g, err := newGrid(run.report(t), room)
	if err != nil {
		t.Fatal(err)
	}
	if encoded := scriptJSON(g.data); len(encoded) > room {
		t.Errorf("the data takes %d bytes of %d", len(encoded), room)
	}
	quoted := map[string]bool{}
	for _, b := range g.data.Blocks {
		quoted[strings.TrimRight(g.data.IDs[b.Task], "_")] = true
		if b.Attempts[0].Outcome == 0 && b.Attempts[1].Outcome == 0 {
			t.Errorf("a block of %s with no miss took the room of misses", g.data.IDs[b.Task])
		}
	}
	if !quoted["task_300"] || !quoted["task_600"] || !quoted["task_601"] {
		t.Errorf("want a task that was helped, the one that all missed and the one that was hurt; got %v", quoted)
	}
	notes := strings.Join(g.leftOut(), " ")
	for _, want := range []string{
		fmt.Sprintf("cover %d of 602 tasks", len(g.data.IDs)),
		fmt.Sprintf("replies of %d of 2,408 attempts, in %d tasks", 2*len(g.data.Blocks), len(quoted)),
	} {
		if !strings.Contains(notes, want) {
			t.Errorf("the notes lack %q: %s", want, notes)
		}
	}
}

func TestPageCutsLongTextOnlyWhenItMust(t *testing.T) {
	for _, c := range []struct {
		size int
		cut  bool
	}{{600_000, false}, {12_000_000, true}} {
		run, reply := pageScored("w c", "c c"), "First "+strings.Repeat("思", c.size/3)+" Answer: 7"
		run.editAttempt = func(arm int, a *runner.Attempt) {
			if arm == 0 {
				a.Reply = reply
			}
		}
		body, data := splitPage(t, renderPage(t, run.report(t)))
		got := data.Blocks[0].Attempts[0].Reply
		if (got != reply) != c.cut || strings.Contains(got, "characters left out") != c.cut || strings.Contains(body, "cut from 2 long texts") != c.cut {
			t.Errorf("a reply of %d bytes became one of %d, or the page is silent on it", len(reply), len(got))
		}
		if !strings.HasPrefix(got, "First 思") || !strings.HasSuffix(got, "思 Answer: 7") || strings.ContainsRune(got, utf8.RuneError) {
			t.Errorf("a reply of %d bytes lost an end, or part of a character", len(reply))
		}
	}
}

// The run of 50,000 tasks is tested in the browser.
func TestPageStaysUnderItsLimit(t *testing.T) {
	unseen := largePageRun(3, 1, "x")
	unseen.editTask = func(_ int, t *tasks.Task) { t.ID += strings.Repeat("\u200b", 1<<20) }
	for shape, c := range map[string]struct {
		run  pageRun
		says string
	}{
		"many repeats of text that escaping inflates": {largePageRun(5, 10_000, "<&\x01\""), "of 100,000 attempts, in 5 tasks"},
		"ids of great length and no width":            {unseen, "characters left out"},
	} {
		if page := renderPage(t, c.run.report(t)); len(page) >= 10_000_000 || !strings.Contains(page, c.says) {
			t.Errorf("%s: the page has %d bytes, and should say %q", shape, len(page), c.says)
		}
	}
}

func TestPageHoldsNoMarkupOfTheRun(t *testing.T) {
	page := renderPage(t, hostilePageRun().report(t))
	for markup, want := range map[string]int{"<script": 2, "</script": 2, "</title": 3, "</noscript": 1, "<img": 0, "<!--": 0, "\x1b": 0, "\u202e": 0, "\x00": 0} {
		if got := strings.Count(page, markup); got != want {
			t.Errorf("the page has %q %d times, want %d", markup, got, want)
		}
	}
	if !utf8.ValidString(page) {
		t.Error("the page is not UTF-8")
	}
}

type lostReplies struct{ Source }

func (lostReplies) Attempt(analysis.Ref) (*runner.Attempt, error) { return nil, io.ErrUnexpectedEOF }

func TestPageReportsAnUnreadableLedger(t *testing.T) {
	r := pageScored("c w").report(t)
	r.Source = lostReplies{r.Source}
	if err := writeHTML(bufio.NewWriter(io.Discard), r); !errors.Is(err, io.ErrUnexpectedEOF) {
		t.Errorf("got %v", err)
	}
}
