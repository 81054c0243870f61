package report

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"worthit/internal/analysis"
	"worthit/internal/plain"
	"worthit/prices"
	"worthit/runner"
)

// Message words a warning, for every format: what was seen, what follows from
// it, and what to do.
func (r Report) Message(w analysis.Warning) string {
	if text := importMessage(r.Summary, w); text != "" {
		return text
	}
	attempts, names := plain.Count(w.Count, "attempt"), plain.List(w.Names)
	override := ""
	if w.Fatal {
		override = "; --no-arm-check goes on regardless"
	}
	switch w.Code {
	case "thinking_not_off":
		return fmt.Sprintf("arm %s has thinking off, yet %s show reasoning, so the server ignored the switch; %s%s",
			w.Arm.Name, thinkers(w.Arm), r.SwitchCure(w.Arm.Provider, w.Arm.Model), override)
	case "thinking_not_on":
		return fmt.Sprintf("arm %s has thinking on, yet no reply shows reasoning and it did not clearly write more than %s "+
			"(%s tokens an attempt against %s); check that the model can think, and that --provider names this server%s",
			w.Arm.Name, w.Other.Name, plain.Round(*w.Arm.MeanOutput), plain.Round(*w.Other.MeanOutput), override)
	case "agent_bypassed":
		return fmt.Sprintf("in %s of arm %s the agent never asked %s through the proxy, so the arm's settings did not reach it and its cost is unknown; "+
			"have it read OPENAI_BASE_URL or ANTHROPIC_BASE_URL, or pass it {base_url}, and pass it {model}", countOf(w.Count, w.Total, "attempt"), w.Arm.Name, w.Arm.Model)
	case "many_errors":
		return fmt.Sprintf("arm %s had %s and %s in %s, which count as failures; --resume tries the errors again, "+
			"and a fresh run with a longer --timeout avoids the timeouts", w.Arm.Name, plain.Count(w.Arm.PlumbingErrors(), "error"),
			plain.Count(w.Arm.Outcomes[runner.Timeout], "timeout"), plain.Count(w.Arm.Attempts, "attempt"))
	case "rests_on_errors":
		return restsOnErrors(r.Summary, w)
	case "replies_lost":
		earned, doubt := "was correct in", "which may have raised its score"
		if byScore(r.Summary) {
			earned = "scored in"
		}
		if w.Fatal {
			doubt = "which could explain its lead over " + w.Other.Name
		}
		return fmt.Sprintf("arm %s %s %s only when asked again after a lost reply, %s, since long and wrong replies are lost most; "+
			"if a proxy cuts off slow requests, raise its limit or add --stream, and start a fresh run", w.Arm.Name, earned, countOf(w.Count, w.Total, "attempt"), doubt)
	case "model_errors":
		return fmt.Sprintf("%s of arm %s ended in errors of the model's own, such as a tool call that cannot be parsed or an overflowed context; "+
			"they count as failures, and --resume keeps them", attempts, w.Arm.Name)
	case "ungraded":
		if w.Cause == analysis.HalfRegraded {
			return w.Part.Path + " was cut short while its replies were being graded again, so it mixes two graders; resume it, or add --regrade"
		}
		if r.Summary.Run.Judge != "" {
			return "the judge gave no verdict on " + attempts + aside(w.Detail) + "; the replies are kept, and " +
				"`run --resume` or `report --judge` asks about them again, with this judge or another"
		}
		return "the grader failed on " + attempts + aside(w.Detail) + "; the replies are kept, and --resume grades them with no new call"
	case "cut_off":
		if w.Cause == analysis.Looping {
			return fmt.Sprintf("the server cut off %s of arm %s, where the model was repeating itself; more room would not help, "+
				"and a low --ceiling ends such a reply sooner", attempts, w.Arm.Name)
		}
		if w.Cause == analysis.AgentsCap {
			return fmt.Sprintf("the agent's own token cap, or the provider's, cut off the last reply in %s of arm %s, which lowers its accuracy; "+
				"raise it in the agent, since thinking counts toward it", attempts, w.Arm.Name)
		}
		cure := "set a higher one with --ceiling"
		if w.Arm.Budget != nil {
			cure = "that came short of --ceiling, so check the server's output and context limits"
		}
		return fmt.Sprintf("the provider's own token limit cut off %s of arm %s, which lowers its score; %s", attempts, w.Arm.Name, cure)
	case "answer_in_reasoning":
		return fmt.Sprintf("%s of arm %s ended with reasoning and an empty reply, and reasoning is never graded; if the answers are in it, "+
			"the server's reasoning parser does not fit the model or this effort, so correct that, or turn the parser off", attempts, w.Arm.Name)
	case "never_nudged":
		cure := "raise --reserve or lower --ceiling"
		if w.Cause == analysis.NearlyAllCut {
			cure = "raise --ceiling"
		} else if w.Arm.Budget.AtCeiling > 0 {
			cure = "one turn can leap from outside the reserve past the ceiling, so raise --reserve"
		}
		return "no attempt of arm " + w.Arm.Name + " ended a tool turn within --reserve of the ceiling, so it was told nothing; " + cure
	case "ceiling_cut_nobody":
		cure := "lower --ceiling, or use --ceiling auto"
		if w.Cause == analysis.MeasuredCeiling {
			cure = fmt.Sprintf("give a --ceiling below %d", w.Count)
		}
		return "the ceiling cut nobody, so a notice had nothing to prevent; " + cure
	case "usage_missing":
		if w.Fatal {
			return "the server reported no usage in " + attempts + ", so the ceiling could not be counted and the experiment is invalid"
		}
		return countOf(w.Count, w.Total, "request") + " have no reported usage, so the true tokens and cost may be higher"
	case "extended_after_look":
		if w.Cause == analysis.InBaseline {
			return "the baseline is a second look at a finished run, so statistical gates are inconclusive; record a fresh one"
		}
		what := "rounds were added after the run had finished"
		if w.Cause == analysis.LookedAgain {
			what = "attempts of a finished run were reused with more or fewer rounds or another early stop, here or in a ledger before this one"
		}
		return what + ". That is a second look at the data, " +
			"so p-values are too small and statistical gates are inconclusive; confirm in a fresh ledger"
	case "reused":
		return reusedWarning(w)
	case "no_price", "baseline_incomplete":
		if w.Earlier != nil {
			return "in the baseline, " + r.Message(*w.Earlier)
		}
		if w.Cause == analysis.ServiceTier {
			return noTierRate(w)
		}
		if w.Cause == analysis.NotPrinted {
			return fmt.Sprintf(`the agent printed no cost in %s of arm %s; have it print {"reply": ..., "cost_usd": ...}, or meter it by naming its --model`,
				countOf(w.Count, w.Total, "attempt"), w.Arm.Name)
		}
		return noRate(w)
	case "repeats_identical":
		seen := "many replies are copies of an earlier round's, as from a response cache or temperature 0"
		if w.Cause == analysis.SameAnswers {
			seen = "later rounds nearly always gave the same short answer as the first, as is usual for labels or at temperature 0"
		}
		return seen + ", so tests and intervals use the first round alone; add tasks, not rounds"
	case "bad_scores":
		effect := "so no score is shown, and accuracy is not affected"
		if w.Fatal {
			effect = "so --metric score has nothing to go by"
		}
		return "the grader gave " + attempts + " a score that is not a number from 0 to 1, " + effect + "; have it print a score in that range, " +
			"then grade the replies again, with no new call, by `worthit report LEDGER --regrade --grader-cmd COMMAND`"
	case "judge_contradicts":
		return fmt.Sprintf("the judge gave a score under 0.5 to %d of the %d replies that it called correct, so it may not be following the rubric; "+
			"check it on replies that you have labelled, with `worthit grade --judge`", w.Count, w.Total)
	case "one_price":
		return fmt.Sprintf("arms %s and %s ran at different service tiers, and one row of your price file priced both, so their costs leave out that difference; "+
			"give --prices FILE a row for each service_tier, on run or report", w.Other.Name, w.Arm.Name)
	case "lowest_effort":
		return fmt.Sprintf(`%s cannot stop thinking on this provider: %s is its lowest effort, which is not "off"`, w.Arm.Model, cmp.Or(w.Arm.Effort, w.Arm.Name))
	case "baseline_untrusted":
		switch w.Cause {
		case analysis.GraderFailed:
			if r.Summary.Run.Judge != "" {
				return "the judge gave no verdict on " + attempts + " of the baseline; report again with --judge, or with a stronger model for it"
			}
			return "today's grader failed on " + attempts + " of the baseline; mend it and report again"
		case analysis.OtherCheck:
			return "the two runs differ in --check or its scripts, and an agent's folder cannot be graded again; record a new baseline"
		case analysis.OneSimulated:
			return "one of the two runs is simulated and the other is not"
		}
		return "the baseline is not to be trusted: " + r.Message(*w.Earlier)
	case "baseline_lacks_arm":
		return "the baseline has no arm " + w.Arm.Name + ", so that arm is compared with nothing"
	}
	// The other codes have one wording each, and name no arm.
	return map[string]string{
		"shard_missing": "no ledger was given for shard " + names + "; name every shard's ledger",
		"incomplete":    "the figures leave out " + countOf(w.Count, w.Total, "block") + whyIncomplete(w),
		"no_scores":     "no grader gave a score, so accuracy decides in spite of --metric score; scores come from the json grader, --grader-cmd and a judge",
		"pilot_only":    "this is the pilot round alone; the experiment did not begin",
		"queued": fmt.Sprintf("%d requests at once shared a local server, so latency and --timeout include their waits for each other; "+
			"--concurrency 1 times each alone", w.Count),
		"ceiling_ignored": "the server went past the token cap that it was sent in " + attempts + ", and billed for it; " +
			"check that --provider names this server, since each reads the cap under its own name",
		"ceiling_cut_nearly_all": "the ceiling cut " + countOf(w.Count, w.Total, "attempt") + ", so hardly any could show what it can do; raise --ceiling",
		"list_price":             "the cost of " + names + " is its vendor's list price, and this endpoint may charge otherwise; override it with --prices FILE",
		"model_changed":          "the server answered for " + w.Detail + " as " + names + ", so the arms may not have met the same model; name a dated snapshot with --model",
		"baseline_mismatch": "the baseline has a result with the same question and truth for only " + countOf(w.Count, w.Total, "task") +
			"; record a new baseline on today's tasks",
		"not_interleaved": "the two runs were not interleaved, so a change at the provider between them, in speed above all, looks like a change of yours",
	}[w.Code]
}

// noRate names the models whose cost is unknown.
func noRate(w analysis.Warning) string {
	names, several := plain.List(w.Names), len(w.Names) > 1
	switch {
	case w.Cause == analysis.OwnServer && several:
		return names + " run on your own server and have no rates, so compare the arms by time and tokens; --prices FILE gives them some"
	case w.Cause == analysis.OwnServer:
		return names + " runs on your own server and has no rate, so compare the arms by time and tokens; --prices FILE gives it one"
	case several:
		return "there is no rate for " + names + ", so their costs are unknown; give rates with --prices FILE, on run or report"
	}
	return "there is no rate for " + names + ", so its cost is unknown; give one with --prices FILE, on run or report"
}

// noTierRate says why the service tier of an arm leaves its cost unknown.
func noTierRate(w analysis.Warning) string {
	tiers := plain.Line(strings.Join(w.Names, ", "))
	cause := fmt.Sprintf("arm %s was served at the service tier %s, where %s has no rate", w.Arm.Name, tiers, w.Arm.Model)
	if asked, ok := strings.CutPrefix(tiers, prices.UnconfirmedPrefix); ok && len(w.Names) == 1 {
		cause = fmt.Sprintf("arm %s asked for the service tier %s, and responses do not say which tier served them", w.Arm.Name, asked)
	}
	return cause + ", so its cost is unknown; give --prices FILE a row with the service_tier " + tiers + ", on run or report"
}

// thinkers says how many of an arm's replies showed reasoning. A run that stopped at the first may have no block to count.
func thinkers(a *analysis.Arm) string {
	if a.Thought < 2 || a.Thought == a.Attempts {
		return "its replies"
	}
	if share := a.ThoughtShare(); 20*a.Thought <= a.Attempts && share > 0 { // too few to matter, but for their length
		return fmt.Sprintf("%s, with %s of its output,", countOf(a.Thought, a.Attempts, "attempt"), plain.Percent(share))
	}
	return countOf(a.Thought, a.Attempts, "attempt")
}

// restsOnErrors names the results that change without the faults, and how to be rid of those.
func restsOnErrors(s *analysis.Summary, w analysis.Warning) string {
	var changes, cures []string
	for _, c := range s.Comparisons {
		if c.WithoutFaults != nil {
			changes = append(changes, verdictWords(s, c.WithoutFaults))
		}
	}
	for _, g := range s.Gates {
		if other := g.WithoutFaults; other != nil {
			changes = append(changes, fmt.Sprintf("%s for %s %s", g.Rule, g.Arm, resultWords[other.Result]))
		}
	}
	if s.CountAttempts((*analysis.Row).PlumbingError) > 0 {
		cures = append(cures, "--resume tries the errors again")
	}
	if s.CountAttempts(timedOut) > 0 {
		cures = append(cures, "a fresh run with a longer --timeout avoids the timeouts")
	}
	faults := "an error or a timeout"
	if s.CountAttempts((*analysis.Row).Empty) > 0 {
		faults, cures = "an error, a timeout or an empty reply", append(cures, "a gateway may be what sends replies with no text and no tokens")
	}
	var without []string
	if w.Count > 0 {
		without = append(without, fmt.Sprintf("the blocks that hold %s (%s of %s)", faults, plain.Int(w.Count), plain.Int(w.Total)))
	}
	if s.CountAttempts((*analysis.Row).PaidForLoss) > 0 {
		without, cures = append(without, "the cost of replies that were lost"), append(cures, "a fresh run may lose fewer replies")
	}
	if w.Imported {
		cures = []string{importCure}
	}
	if s.Baseline != nil {
		cures = append(cures, "the baseline's run may be the one to mend")
	}
	return fmt.Sprintf("the result changes without %s: %s; %s", plain.List(without), plain.List(changes), plain.List(cures))
}

var resultWords = map[analysis.Result]string{analysis.Pass: "passes", analysis.Fail: "fails", analysis.Inconclusive: "is inconclusive"}

// verdictWords is a comparison's verdict as a clause.
func verdictWords(s *analysis.Summary, c *analysis.Comparison) string {
	return clause(shortOf(s, c.Arm), c.Verdict)
}

func clause(arm string, v *analysis.Verdict) string {
	switch arm = asNoun(name(arm)); {
	case v == nil:
		return "nothing is left to compare " + arm + " on"
	case *v == analysis.NoDifference:
		return "no difference is detected for " + arm
	}
	return fmt.Sprintf("%s is %s", arm, *v)
}

// aside puts what a grader or a server said in brackets, if it said anything.
func aside(text string) string {
	if text == "" {
		return ""
	}
	return " (" + plain.Clip(text, 300) + ")"
}

func whyIncomplete(w analysis.Warning) string {
	if w.Part == nil {
		return ""
	}
	why := " (" + w.Part.Path + " ends with no stop line: its run was killed or is still going)"
	if stop := w.Part.Stop; stop != nil {
		why = aside(cmp.Or(stop.Message, string(stop.Reason)))
	}
	if w.Count < w.Total {
		why += ". Slow blocks are the likeliest to be missing, so the figures may flatter the slower arm"
	}
	return why
}

// warningsSection lists the warnings. Unless it is long, it gives one that holds for several arms once.
func warningsSection(r Report, long bool) section {
	sec := section{Title: "Warnings", vital: true}
	tones := map[bool]tone{true: bad, false: caution}
	message := func(w analysis.Warning, arm *analysis.Arm) string {
		w.Arm, w.Other = renamed(w.Arm, arm), renamed(w.Other, w.Other)
		return plain.Clip(r.Message(w), 800)
	}
	for _, group := range warningGroups(r.Summary.Warnings, long) {
		first, same := group[0], true
		text := message(first, first.Arm)
		var others []string
		for _, w := range group[1:] {
			others, same = append(others, short(w.Arm)), same && message(w, first.Arm) == text
		}
		switch {
		case others == nil:
		case same:
			text += ". The same holds for " + few(others, 2)
		case len(others) == 1:
			sec.Parts = append(sec.Parts, paragraph(first.Code+": "+text, tones[first.Fatal]))
			text = message(group[1], group[1].Arm)
		default:
			text += ". --details has this warning for " + few(others, 2) + " too"
		}
		sec.Parts = append(sec.Parts, paragraph(first.Code+": "+text, tones[first.Fatal]))
	}
	return sec
}

// renamed is a copy of an arm with the short name of another, or of its own. It is nil for no arm.
func renamed(a, as *analysis.Arm) *analysis.Arm {
	if a == nil {
		return nil
	}
	c := *a
	c.Name = short(as)
	return &c
}

// warningGroups puts together the warnings that say one thing of different arms, unless each is to stand apart.
func warningGroups(all []analysis.Warning, apart bool) (groups [][]analysis.Warning) {
	for _, w := range all {
		i := slices.IndexFunc(groups, func(g []analysis.Warning) bool {
			return w.Arm != nil && g[0].Arm != nil && g[0].Arm != w.Arm && g[0].Code == w.Code && g[0].Cause == w.Cause && g[0].Fatal == w.Fatal
		})
		if apart || i < 0 {
			groups = append(groups, []analysis.Warning{w})
		} else {
			groups[i] = append(groups[i], w)
		}
	}
	return groups
}
