package report

import (
	"fmt"
	"math"
	"slices"
	"strings"

	"worthit/internal/analysis"
	"worthit/internal/analysis/stat"
	"worthit/internal/plain"
)

const simulatedLabel = "SIMULATED: the demo model made up every reply, token count and price."

// A Finding is a headline and the sentences that back it.
type Finding struct {
	Headline, Detail string
	Tone             tone
}

// Lead is the verdict in plain words: whether to believe the run, then each
// comparison.
func Lead(s *analysis.Summary) []Finding {
	var findings []Finding
	if !s.Trusted {
		var codes []string
		for _, w := range s.Warnings {
			if w.Fatal && !slices.Contains(codes, w.Code) {
				codes = append(codes, w.Code)
			}
		}
		headline := "This run is not to be trusted."
		if slices.Contains(codes, "rests_on_errors") {
			headline = "This run is not to be trusted: its result rests on errors."
		}
		findings = append(findings, Finding{headline, "See the warnings: " + plain.List(codes) + ".", bad})
	}
	switch {
	case s.Run.PilotOnly:
		return findings
	case s.Run.Blocks == 0 && s.Baseline != nil:
		return append(findings, Finding{Headline: "No task has a result in both runs, so there is no comparison."})
	case s.Run.Blocks == 0:
		return append(findings, Finding{Headline: "No block is complete, so there is no result."})
	}
	for _, c := range s.Comparisons {
		f := verdict(s, c)
		if byScore(s) {
			f.Detail += byPasses(c)
		}
		if c.Verdict != nil && c.TimeMisleads() {
			f.Detail += " A few long attempts decide the time: a typical one takes " + plain.Times(c.LatencyRatio.Value) + " as long."
		}
		findings = append(findings, f)
	}
	if len(s.Comparisons) == 0 {
		findings = append(findings, Finding{Headline: alone(s, s.Arms[0]), Detail: "With one arm there is nothing to compare."})
	}
	if e := s.EarlyStop; e != nil {
		findings[len(findings)-1].Detail += " " + saving(e)
	}
	return findings
}

func alone(s *analysis.Summary, a *analysis.Arm) string {
	judged := ""
	if s.Run.Judge != "" {
		judged = ", as judged"
	}
	if byScore(s) {
		return fmt.Sprintf("%s has a mean score of %s on these tasks%s (%s %s).", name(a.Name), meanWords(*a.MeanScore), judged, level(s), scoreRange(a))
	}
	return fmt.Sprintf("%s solves %s of the attempts on these tasks%s (%s %s).", name(a.Name), plain.Percent(*a.Accuracy), judged, level(s), shares(*a.AccuracyInterval))
}

func saving(e *analysis.EarlyStop) string {
	share := plain.Percent(e.SavedShare)
	if e.SavedUSD != nil {
		share += ", about " + plain.USD(*e.SavedUSD)
	}
	return fmt.Sprintf("Stopping early saved %s (%s); a stopped estimate tends to overstate the difference.",
		plain.Count(e.SavedAttempts, "attempt"), share)
}

func verdict(s *analysis.Summary, c *analysis.Comparison) Finding {
	arm, base := name(c.Arm), name(c.Baseline)
	if c.Verdict == nil {
		return noVerdict(s, c)
	}
	if c.WithoutFaults != nil {
		faults := "errors and timeouts"
		if s.CountAttempts((*analysis.Row).Empty) > 0 {
			faults = "errors, timeouts and empty replies"
		}
		return Finding{
			fmt.Sprintf("The verdict on %s against %s rests on errors%s.", arm, base, basis(s)),
			fmt.Sprintf("With %s counted as failures, %s. Without them, %s. %s", faults, verdictWords(c), verdictWords(c.WithoutFaults), trade(s, c)), bad,
		}
	}
	f := Finding{Headline: fmt.Sprintf("No difference detected between %s and %s%s.", arm, base, basis(s)), Detail: trade(s, c)}
	if c.Is(analysis.NoDifference) {
		f.Detail += nearMiss(s, c) + " That does not show them equal" + couldMiss(s, c) + "."
		return f
	}
	f.Headline, f.Tone = fmt.Sprintf("%s is %s than %s on these tasks", arm, *c.Verdict, base), good
	if c.Is(analysis.Worse) {
		f.Tone = bad
	}
	if c.Likely {
		f.Headline += ", and likely on tasks like these"
	}
	f.Headline += basis(s) + "."
	if c.Borderline {
		f.Detail += " This is borderline: the test rejects, but the interval still holds zero."
	}
	return f
}

func noVerdict(s *analysis.Summary, c *analysis.Comparison) Finding {
	f := Finding{fmt.Sprintf("No verdict on %s against %s.", name(c.Arm), name(c.Baseline)), "The two arms evidently did not differ in thinking.", bad}
	switch a, b := s.Arms[c.BaselineIndex], s.Arms[c.ArmIndex]; {
	case byScore(s) && s.EarlyStop != nil:
		f.Headline = strings.TrimSuffix(f.Headline, ".") + basis(s) + "."
		f.Detail, f.Tone = "The passes decided when the run stopped, and the test on scores needs a run of a fixed size.", caution
	case a.Model != b.Model || a.Effort == b.Effort:
		f.Detail = "An arm evidently did not think as its effort says."
	}
	return f
}

// nearMiss says why a comparison with no verdict is borderline, if it is.
func nearMiss(s *analysis.Summary, c *analysis.Comparison) string {
	if !c.Borderline {
		return ""
	}
	text := " This is borderline: the interval leaves out zero, but the test does not reject"
	if s.TestRejects(c) {
		text = " This is borderline: the test rejects, but a verdict on scores also needs an interval that leaves out zero"
	}
	if c.Adjusted != nil {
		text += " once it allows for " + plain.Count(len(s.Comparisons), "comparison")
	}
	return text + "."
}

func couldMiss(s *analysis.Summary, c *analysis.Comparison) string {
	switch {
	case byScore(s):
		return ": the true difference may be anywhere in the interval"
	case s.EarlyStop != nil:
		return ": the run stopped as soon as its gates were decided"
	case *c.Detectable >= 1:
		return ": a run this small cannot be counted on to detect any difference"
	}
	return ": this run could miss a difference under " + plain.Points(*c.Detectable)
}

// trade says what a pass through the tasks gains and what it costs.
func trade(s *analysis.Summary, c *analysis.Comparison) string {
	if byScore(s) {
		return scoreTrade(s, c)
	}
	tasks := "these " + plain.Count(s.Run.PassTasks, "task")
	if s.Run.PassTasks == 1 {
		tasks = "this 1 task"
	}
	return fmt.Sprintf("Of %s, %s solves %s per pass (%s %s), for %s.",
		tasks, name(c.Arm), moreOr(*c.ExtraTasks, "fewer", "as many", plain.Decimal), level(s), span(*c.ExtraTasksInterval, 1), price(s, c))
}

// price is the time and the money that an arm adds to a pass.
func price(s *analysis.Summary, c *analysis.Comparison) string {
	seconds, dollars := "an unknown time", "an unknown cost"
	if c.ExtraSeconds != nil {
		seconds = moreOr(*c.ExtraSeconds*1000, "less", "the same time", plain.Millis)
	}
	if c.ExtraCost != nil {
		dollars = moreOr(*c.ExtraCost, "less", "the same cost", plain.USD)
		if s.Arms[c.ArmIndex].CostAtLeast || s.Arms[c.BaselineIndex].CostAtLeast {
			dollars = "about " + dollars
		}
	}
	return seconds + " and " + dollars
}

func moreOr(x float64, less, same string, format func(float64) string) string {
	switch {
	case format(math.Abs(x)) == format(0):
		return same
	case x < 0:
		return format(-x) + " " + less
	}
	return format(x) + " more"
}

// about says what was run.
func about(s *analysis.Summary) string {
	var models []string
	for _, a := range s.Arms {
		if !slices.Contains(models, name(a.Model)) {
			models = append(models, name(a.Model))
		}
	}
	r := s.Run
	tasks := plain.Count(r.Planned, "task")
	if r.Tasks < r.Planned && s.Baseline == nil {
		tasks = plain.Int(r.Tasks) + " of " + tasks
	}
	facts := []string{fmt.Sprintf("%s on %s from %s", plain.Clip(plain.List(models), 200), tasks, plain.Tail(r.Source, 40))}
	if r.Shard != "" {
		facts = append(facts, "shard "+r.Shard+" alone")
	}
	facts = append(facts, plain.Count(r.Repeats, "repeat"), fmt.Sprintf("concurrency %d", r.Concurrency))
	if s.EarlyStop != nil {
		facts = append(facts, "stopped after "+plain.Count(r.Blocks+r.LeftOut, "block"))
	}
	if r.LeftOut > 0 {
		facts = append(facts, plain.Count(r.LeftOut, "incomplete block")+" left out")
	}
	text := strings.Join(facts, ", ") + ". Spent: " + dollars(s.SpentUSD, s.SpentAtLeast) + pricing(s) + "." + judging(s)
	if r.Units < r.Tasks {
		text += fmt.Sprintf(" For claims about tasks like these, the %s count as %s: equal questions, and tasks of one group, count once.",
			plain.Count(r.Tasks, "task"), plain.Int(r.Units))
	}
	if b := s.Baseline; b != nil {
		text += fmt.Sprintf(" Compared with %s on %s, in the repeats that both have; the runs were not interleaved.",
			plain.Tail(b.Ledger, 60), countOf(b.Matched, b.Tasks, "task"))
	}
	return text
}

// judging says what the judge cost, and is empty if the run never had one.
func judging(s *analysis.Summary) string {
	judge := "The judge, " + name(s.Run.Judge) + ","
	switch {
	case s.Run.Judge == "" && !s.Run.JudgeCalled:
		return ""
	case s.Run.Judge == "":
		judge = "An earlier judge"
	}
	if s.JudgeUSD == nil {
		return " " + judge + " has an unknown cost, which is in no arm's."
	}
	return " " + judge + " cost " + dollars(s.JudgeUSD, s.JudgeAtLeast) + " of that, which is in no arm's cost."
}

// pricing says where the costs came from.
func pricing(s *analysis.Summary) string {
	words := map[string]string{"prices_file": "your --prices", "provider": "the provider's own figures", "table": "our price table", "agent": "the agent's own figures"}
	var sources []string
	for _, a := range s.Arms {
		for _, source := range a.PricedBy {
			if !slices.Contains(sources, words[string(source)]) {
				sources = append(sources, words[string(source)])
			}
		}
	}
	if len(sources) == 0 {
		return ""
	}
	return ", by " + plain.List(sources)
}

// name bounds a name that the user chose.
func name(s string) string { return plain.Abridge(s, 32) }

// An interval is about the tasks that were run, or about others drawn in the same way.
const (
	onThese     = " on these tasks"
	onLikeThese = " on tasks like these"
)

func level(s *analysis.Summary) string { return plain.Percent(s.Run.Confidence) + " interval" }

// span is an interval, multiplied by a factor, with signs.
func span(i stat.Interval, factor float64) string {
	return plain.Signed(i[0]*factor) + " to " + plain.Signed(i[1]*factor)
}

func shares(i stat.Interval) string { return fmt.Sprintf("%.1f to %.1f%%", 100*i[0], 100*i[1]) }

func dollars(usd *float64, atLeast bool) string {
	if usd != nil && atLeast {
		return "at least " + plain.USD(*usd)
	}
	return plain.Maybe(usd, plain.USD)
}

func outOf(n, total int) string { return plain.Int(n) + "/" + plain.Int(total) }

func countOf(n, total int, noun string) string {
	return plain.Int(n) + " of " + plain.Count(total, noun)
}

func points(difference float64, interval string) string {
	return plain.Signed(difference) + " points (" + interval + ")"
}
