package budget

import (
	"cmp"
	"fmt"
	"math"

	"worthit/internal/plain"
	"worthit/runner"
)

const (
	// fewClosers is where the next closer tops all earlier ones over 5% of the time.
	fewClosers = 19
	// leastAssumedWrapUp is half the reserve that a run has by default.
	leastAssumedWrapUp = 250
)

// prescribe sets either the prescription or the run to make first.
func (r *Report) prescribe() {
	w := cmp.Or(
		r.latest(func(e *evidence) *Window { return e.uncensored }),
		r.latest(func(e *evidence) *Window { return e.fewKills }))
	if w == nil {
		r.NextRun = nextRun(r.Windows)
		return
	}

	// In whole numbers, since 1.05 times 100 is a little over 105 in floats.
	p := &Prescription{Window: w.Number, NudgeAt: (*w.LargestCloser*105 + 99) / 100}
	var basis string
	if measured := cmp.Or(w.evidence.wrapUp, r.anyWrapUp(w)); measured != nil {
		p.WrapUp, basis = *measured.WrapUp, fmt.Sprintf("measured in window %d", measured.Number)
	} else {
		p.WrapUp, basis = assumeWrapUp(w)
		p.WrapUpAssumed = true
	}
	p.Reserve = int(math.Ceil(2 * p.WrapUp))
	p.Ceiling = p.NudgeAt + p.Reserve
	p.Flags = fmt.Sprintf("--notice nudge --ceiling %d --reserve %d", p.Ceiling, p.Reserve)
	mark, caveat := "The nudge is", ""
	if w.noTools {
		p.Flags = fmt.Sprintf("--ceiling %d", p.Ceiling)
		mark, caveat = "A nudge would be", " This work has no tools, and so no tool turn for a nudge to follow."
	}
	switch {
	case w.unproxied:
		caveat = " This agent ran with no proxy, so the flag needs --model too; or set the limit in the agent itself."
	case w.noTools && w.ofAgent:
		caveat = " This agent never took a second turn, and so had no tool round for a nudge to follow."
	}
	if w.Meter == "total" {
		p.Flags += " --meter total"
	}
	arm := ""
	if w.Arm != "" {
		arm = " (arm " + w.Arm + ")"
	}
	kills := "where nothing was killed"
	if w.Ceiling == nil && w.Censored {
		kills = "which had no ceiling"
	} else if w.Censored {
		kills = "where few " + w.words().run + "s were killed"
	}
	p.Message = fmt.Sprintf("%s 5%% above %s, the largest %s in window %d%s, %s. "+
		"The ceiling adds twice the wrap-up, which is what is spent after a nudge: %s, %s.",
		mark, plain.Int(*w.LargestCloser), w.words().success, w.Number, arm, kills, plain.Round(p.WrapUp), basis) + caveat
	if cheaper := r.cheapestBelow(w, p.Ceiling); cheaper != nil {
		p.Message += fmt.Sprintf(" This leaves room to finish, and may not be the cheapest: a %s cost less under window %d's ceiling of %s.",
			w.words().result, cheaper.Number, plain.Int(*cheaper.Ceiling))
	}
	r.Prescription = p
	r.warnOfPrescription(w)
}

// latest returns the latest of the windows that pick takes from each workload, or nil.
func (r *Report) latest(pick func(*evidence) *Window) (w *Window) {
	for _, candidate := range r.Windows {
		if candidate == pick(candidate.evidence) && candidate.after(w) {
			w = candidate
		}
	}
	return w
}

// cheapestBelow returns the window of w's workload in which a lower ceiling made a close cheapest, if that beats w.
func (r *Report) cheapestBelow(w *Window, ceiling int) (cheapest *Window) {
	for _, other := range r.Windows {
		if other.evidence == w.evidence && other.Effect != nil && other.Closed > 0 && *other.Ceiling < ceiling &&
			*other.TokensPerClose < *cmp.Or(cheapest, w).TokensPerClose {
			cheapest = other
		}
	}
	return cheapest
}

// warnOfPrescription names what weakens a prescription from w.
func (r *Report) warnOfPrescription(w *Window) {
	if largest := w.evidence.largest; *largest.LargestCloser > r.Prescription.Ceiling {
		note(&r.Warnings, "larger_closer", w,
			"Window %d has a %s at %s, which this ceiling would have killed. Unless the work has changed, measure again with no ceiling and no nudge.",
			largest.Number, largest.words().success, plain.Int(*largest.LargestCloser))
	}
	if w.Ceiling != nil && w.Censored {
		note(&r.Warnings, "few_kills", w,
			"Window %d's ceiling killed %s of %s, whose need is unknown, so this one may kill as many. Measuring with no ceiling would show it.",
			w.Number, plain.Int(w.Killed), plain.Count(w.Count, w.words().run))
	}
	if w.Closers < fewClosers {
		note(&r.Warnings, "few_closers", w,
			"The advice rests on %s; the next has a 1 in %d chance of being larger than any so far.",
			plain.Count(w.Closers, w.words().success), w.Closers+1)
	}
	if w.Nudged > 0 || w.notice != "" && w.notice != runner.Nudge {
		note(&r.Warnings, "told_to_finish", w,
			"The %ss in window %d were nudged or given a notice, so left alone they may need more than the advice allows.", w.words().run, w.Number)
	}
}

// anyWrapUp returns a window of any workload that measured a wrap-up in the same
// kind of tokens as w, or nil.
func (r *Report) anyWrapUp(w *Window) *Window {
	var best *Window
	for _, other := range r.Windows {
		if other.Meter == w.Meter && other.simulated == w.simulated && other.wrapsUpBetter(best) {
			best = other
		}
	}
	return best
}

// assumeWrapUp stands in for a wrap-up that no window measured, and says how.
func assumeWrapUp(w *Window) (tokens float64, basis string) {
	const why = "assumed since no heeded nudge measured one: "
	if turn := median(w.lastTurns); turn != nil && *turn > 0 {
		return *turn, why + "it is the median last turn of the " + w.words().success + "s"
	}
	if tenth := math.Ceil(*w.MedianCloser / 10); tenth > leastAssumedWrapUp {
		return tenth, why + "it is a tenth of the median " + w.words().success
	}
	return leastAssumedWrapUp, why + "it is half the default reserve"
}

func nextRun(windows []*Window) *NextRun {
	next := &NextRun{Message: "Make 20 " + wordsFor(windows...).run + "s or more of the same work with no ceiling, or with one that is never reached, and measure again."}
	last := windows[len(windows)-1]
	for _, w := range windows {
		switch {
		case w.Censored:
			continue
		case w.lacksPrintedUsage() && w.tooManyLeftOut():
			return &NextRun{Message: fmt.Sprintf("Window %d left out too many attempts: %s.", w.Number, printUsage)}
		case w.tooManyLeftOut():
			next.Message = fmt.Sprintf("Window %d killed nothing, but left out too many attempts. Cure their cause, run again with no ceiling, and measure that.", w.Number)
		default:
			next.Message = fmt.Sprintf("Window %d killed nothing, but finished no work either. Run with no ceiling until some work is finished, and measure again.", w.Number)
		}
		last = w
	}
	switch {
	case last.pilot != "" && last.Censored:
		next.Message = "This run began with a pilot that had no ceiling, which shows what the work needs. Measure the two together."
		next.Command = plain.Command("worthit", "budget", last.pilot, last.path)
	case last.rerun != "":
		next.Command = last.rerun
	case last.fromLedger && last.Censored:
		next.Message += " With --ceiling auto, a run begins with such a round, in a ledger of its own."
	}
	return next
}
