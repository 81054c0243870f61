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
	Headline string
	Detail   string // a line for each sentence
	Tone     tone

	advice string // the sentence of Detail that says what to do, if there is one
}

// sentences makes a Detail of those that are not empty.
func sentences(all ...string) string {
	return strings.Join(slices.DeleteFunc(all, func(s string) bool { return s == "" }), "\n")
}

// Lead is the opening of every report: whether to believe the run, what was compared, what to do and how sure that is.
func Lead(s *analysis.Summary) []Finding {
	var findings []Finding
	if !s.Trusted {
		findings = append(findings, distrust(s))
	}
	switch {
	case s.Run.PilotOnly:
		return findings
	case s.Run.Blocks == 0 && s.Baseline != nil:
		return append(findings, Finding{Headline: "No task has a result in both runs, so there is no comparison."})
	case s.Run.Blocks == 0:
		return append(findings, Finding{Headline: "No task has a result in every arm, so there are no figures."})
	case len(s.Comparisons) == 0:
		findings = append(findings, oneArmFinding(s, s.Arms[0]))
	case len(s.Comparisons) == 1:
		findings = append(findings, verdict(s, s.Comparisons[0], advice(s, s.Comparisons[0])))
	default:
		findings = append(findings, manyArms(s)...)
	}
	if s.Trusted { // it comes before any advice, and stays with it in the recap
		first, against := &findings[0], accuracyDisagrees(s)
		first.Detail, first.advice = sentences(against, first.Detail), strings.TrimSpace(against+" "+first.advice)
	}
	last := &findings[len(findings)-1]
	last.Detail = sentences(last.Detail, tighterWords(s), meanCostWords(s), fewAttemptsWords(s), stoppedWords(s))
	return findings
}

// Recap is the opening cut down to its headlines and what to do, for the foot of a terminal.
func Recap(s *analysis.Summary) (text string) {
	for _, f := range Lead(s) {
		if s.Simulated {
			f.Headline = "Simulated: " + f.Headline
		}
		if text += plain.Wrap(f.Headline, "", ""); f.advice != "" {
			text += plain.Wrap(f.advice, "", "")
		}
	}
	return text
}

// distrustReasons are the fatal warnings that a few words can explain, with the most telling first.
var distrustReasons = [][2]string{
	{"rests_on_errors", "its result rests on errors"},
	{"pilot_only", "it ended during its pilot"},
	{"agent_bypassed", "the agent did not use the proxy"},
	{"many_errors", "too many attempts ended in errors"},
	{"thinking_not_off", "an arm thought with thinking off"},
	{"thinking_not_on", "an arm did not think with thinking on"},
	{"import_note", "its results cannot support a verdict"},
	{"ungraded", "some replies have no grade"},
	{"shard_missing", "a shard is missing"},
	{"incomplete", "it is incomplete"},
}

func distrust(s *analysis.Summary) Finding {
	var codes []string
	for _, w := range s.Warnings {
		if w.Fatal && !slices.Contains(codes, w.Code) {
			codes = append(codes, w.Code)
		}
	}
	headline := "This run is not to be trusted"
	if i := slices.IndexFunc(distrustReasons, func(r [2]string) bool { return slices.Contains(codes, r[0]) }); i >= 0 {
		headline += ": " + distrustReasons[i][1]
	}
	return Finding{headline + ".", "Decide nothing from it yet. See the warnings: " + plain.List(codes) + ".", bad, ""}
}

// oneArmFinding is the opening of a run with nothing to compare.
func oneArmFinding(s *analysis.Summary, a *analysis.Arm) Finding {
	subject, interval := name(a.Model), shares(*a.AccuracyInterval)
	switch {
	case a.Settings.Agent != "":
		subject = "Your agent"
	case a.Name != a.Model && a.Name != a.Effort && a.Name != "unset":
		subject = "Arm " + short(a)
	case a.Effort != "":
		subject = "With " + effortPhrase(a) + ", " + subject
	}
	if byScore(s) {
		interval = scoreRange(a)
	}
	return Finding{
		Headline: fmt.Sprintf("%s got %s on these tasks%s, with a %s of %s.", subject, result(s, qualities(s, a)[0]), basis(s), level(s), interval),
		Detail:   sentences(ownPrice(s, a), "With one arm there is nothing to compare."),
	}
}

// verdict words one comparison. toDo is the advice that goes with it, if any.
func verdict(s *analysis.Summary, c *analysis.Comparison, toDo string) Finding {
	p := pairOf(s, c)
	switch {
	case c.Verdict == nil:
		return noVerdict(s, c)
	case c.WithoutFaults != nil:
		return onErrors(s, c)
	case c.Is(analysis.NoDifference):
		sure, more := couldMiss(s, c.Effect.Interval, p.armWords, levelOf(s, c)), ""
		if c.GainUnder != nil {
			sure, more = gainUnderWords(c, p), sure
		}
		cost := price(s, p, capital(with(s))+p.armWords+", a")
		return Finding{Headline: noChange(s, p), Detail: sentences(cutShortWords(c, p), sure, toDo, cost, more, nearMiss(s, c), byAccuracy(s, c)), advice: toDo}
	}
	f := Finding{change(s, c, p), sentences(price(s, p, "A"), toDo, size(s, c), byAccuracy(s, c)), good, toDo}
	if c.Is(analysis.Worse) {
		f.Tone = bad
	}
	return f
}

// differing says what two arms differ in, where the words for them do not.
func differing(s *analysis.Summary, p pair) string {
	what := differIn([]*analysis.Arm{p.base, p.arm})
	if hasImport(s) { // its arms have no settings to compare
		return ""
	}
	if what == "" || what == "other settings" || s.Baseline == nil && (p.armWords != asNoun(short(p.arm)) && p.armWords != whole(p.arm.Name) || what == "model") {
		return ""
	}
	return " (which differs in " + what + ")"
}

// change is the headline of a difference that was detected.
func change(s *analysis.Summary, c *analysis.Comparison, p pair) string {
	q, better := qualities(s, p.base, p.arm), c.Is(analysis.Better)
	verb := either(better, "raised", "lowered")
	end := shared(s) + basis(s) + ", which is unlikely to be luck."
	if !s.Trusted {
		end = shared(s) + basis(s) + "."
	}
	subject := "Compared with " + p.baseWords + ", " + p.armWords + differing(s, p)
	switch {
	case c.Blocks < s.Run.Blocks || q[0] == q[1] || better != (s.Quality(p.arm) > s.Quality(p.base)): // the test used other attempts than the means did
		return fmt.Sprintf("%s %s %s by %s%s", subject, verb, measure(s), pointsWords(math.Abs(c.Effect.Difference)), end)
	case s.Baseline != nil: // time passed too, so nothing is named as the cause
		return fmt.Sprintf("%s %s from %s in %s to %s in %s%s%s", capital(measure(s)), either(better, "rose", "fell"), q[0], p.baseWords, q[1], p.armWords, differing(s, p), end)
	case s.Run.Imported != nil: // an arm's name may be any words, and says nothing of the other arm
	case p.armWords == "thinking", lacks(p.baseWords) && p.baseWords != noThinking && hasArticle(p.armWords):
		subject = capital(p.armWords)
	case p.baseWords == "thinking":
		subject = "Turning thinking off"
	case lacks(p.armWords):
		subject = "Compared with " + p.baseWords + ", using " + p.armWords
	}
	return fmt.Sprintf("%s %s %s from %s to %s%s", subject, verb, measure(s), q[0], q[1], end)
}

func hasArticle(phrase string) bool {
	first, _, more := strings.Cut(phrase, " ")
	return more && slices.Contains([]string{"the", "a", "an"}, first)
}

// shared says what a comparison with an earlier run covers, if that is less than the whole of this run.
func shared(s *analysis.Summary) string {
	switch b := s.Baseline; {
	case b == nil:
	case b.Matched < b.Tasks:
		return " on the " + plain.Count(b.Matched, "shared task")
	case slices.ContainsFunc(b.Whole, func(a *analysis.Arm) bool { return a.Attempts > s.Run.Blocks }):
		return " in the rounds that both runs have"
	}
	return ""
}

// with goes before the words for an arm: "with thinking", but "in this run".
func with(s *analysis.Summary) string {
	if s.Baseline != nil {
		return "in "
	}
	return "with "
}

// noChange is the headline of a comparison that detected nothing.
func noChange(s *analysis.Summary, p pair) string {
	q, other := qualities(s, p.arm, p.base), with(s)+p.baseWords
	if lacks(p.baseWords) && len(s.Arms) == 2 && !strings.HasSuffix(p.armWords, "effort") {
		other = "without"
	}
	return fmt.Sprintf("No difference detected%s: %s %s%s%s, %s %s.", shared(s)+basis(s), result(s, q[0]), with(s), p.armWords, differing(s, p), q[1], other)
}

// size is the interval of a difference that was detected, and whether it carries over to new tasks.
func size(s *analysis.Summary, c *analysis.Comparison) string {
	i, noun := c.Effect.Interval, "gain"
	if c.Is(analysis.Worse) {
		i, noun = stat.Interval{-i[1], -i[0]}, "loss"
	}
	text := fmt.Sprintf("On these tasks the %s is %s to %s (%s)", noun, inPoints(i[0]), pointsWords(i[1]), levelOf(s, c))
	switch {
	case c.Borderline:
		return text + ". This is borderline: the test finds a difference, but the interval still holds zero."
	case c.Likely && s.Trusted:
		return text + ".\nSome " + noun + " is likely on tasks like these."
	}
	return text + ".\nThe run does not show that it carries over to other tasks."
}

// couldMiss is the interval of a difference that was not detected. arm is the words for what would have made it.
func couldMiss(s *analysis.Summary, i stat.Interval, arm, level string) string {
	from := " from " + arm
	if s.Baseline != nil {
		from = ""
	}
	var missed string
	switch {
	case i[0] <= -1 && i[1] >= 1:
		return "The run could have missed a difference of any size."
	case i[0] >= 0:
		missed = "a gain of up to " + pointsWords(i[1]) + from
	case i[1] <= 0:
		missed = "a loss of up to " + pointsWords(-i[0]) + from
	default:
		missed = "a gain of up to " + pointsWords(i[1]) + from + ", or a loss of up to " + inPoints(-i[0])
	}
	return "The run could have missed " + missed + " (" + level + onThese + ")."
}

// nearMiss says why a comparison that detected nothing is borderline, if it is.
func nearMiss(s *analysis.Summary, c *analysis.Comparison) string {
	if !c.Borderline {
		return ""
	}
	text := "This is borderline: the interval leaves out zero, but the test finds no difference"
	if s.TestRejects(c) {
		text = "This is borderline: the test finds a difference, but a verdict on scores also needs an interval that leaves out zero"
	}
	if c.Adjusted != nil {
		text += " once it allows for " + plain.Count(len(s.Comparisons), "comparison")
	}
	return text + "."
}

func onErrors(s *analysis.Summary, c *analysis.Comparison) Finding {
	faults := "errors and timeouts"
	if s.CountAttempts((*analysis.Row).Empty) > 0 {
		faults = "errors, timeouts and empty replies"
	}
	return Finding{
		fmt.Sprintf("The verdict on %s rests on errors%s.", comparisonTitle(s, c), basis(s)),
		fmt.Sprintf("With %s counted as wrong, %s. Without them, %s.", faults, verdictWords(s, c), verdictWords(s, c.WithoutFaults)), bad, "",
	}
}

func noVerdict(s *analysis.Summary, c *analysis.Comparison) Finding {
	f := Finding{"No verdict on " + comparisonTitle(s, c) + ".", "The two arms evidently did not differ in thinking.", bad, ""}
	switch a, b := s.Arms[c.BaselineIndex], s.Arms[c.ArmIndex]; {
	case sharesAttempts(s, b):
		f.Detail, f.Tone = "The two runs share attempts through --reuse, and a copy can show no change.", caution
	case s.Run.Imported != nil:
		f.Detail = "The warning import_note says why."
	case byScore(s) && c.Stopped:
		f.Headline = "No verdict on " + comparisonTitle(s, c) + " by score" + basis(s) + "."
		f.Detail, f.Tone = "Accuracy decided when the run stopped, and the test on scores needs a run of a fixed size.", caution
	case a.Model != b.Model || a.Effort == b.Effort:
		f.Detail = "An arm evidently did not think as its effort says."
	}
	f.Detail = sentences(f.Detail, byAccuracy(s, c))
	return f
}
