package budget

import (
	"fmt"
	"slices"

	"worthit/internal/plain"
)

// leastWrapUps is how many median wrap-ups a reserve should hold.
const leastWrapUps = 1.5

// note adds a finding about w, or about all windows when w is nil.
func note(list *[]Finding, code string, w *Window, format string, args ...any) {
	f := Finding{Code: code, Message: fmt.Sprintf(format, args...)}
	if w != nil {
		f.Window = w.Number
	}
	*list = append(*list, f)
}

func (r *Report) find() {
	for _, w := range r.Windows {
		r.findMisplaced(w, w.evidence.closersFor(w))
		r.findKills(w)
		r.findThinReserve(w, w.evidence.wrapUpFor(w))
	}
	if !slices.ContainsFunc(r.Windows, func(w *Window) bool { return w.Count > 0 && !w.cutShort() }) {
		note(&r.Findings, "no_uncensored_window", nil,
			"No window ran without a kill, so nothing shows what the longest work needs, and the figures for finished work may be too low.")
	}
}

// findMisplaced checks w's ceiling and nudge against the closers of ref.
func (r *Report) findMisplaced(w, ref *Window) {
	if ref == nil {
		return
	}
	// A ceiling below the floor need do no harm: the work may go on in the next run, or be done in fewer tokens.
	if harm := w.harm(); harm != "" && *w.Ceiling < *ref.Floor {
		note(&r.Findings, "ceiling_below_floor", w,
			"Window %d's ceiling of %s is below the cheapest %s%s, at %s, and %s.",
			w.Number, plain.Int(*w.Ceiling), ref.words().success, elsewhere(w, ref), plain.Int(*ref.Floor), harm)
	}
	if w.nudgeAt != nil && *w.nudgeAt < *ref.MedianCloser {
		set := ""
		if w.Nudge != nil && *w.nudgeAt >= float64(*w.Nudge+1) {
			set = "is set for " + plain.Int(*w.Nudge) + " tokens, but "
			if w.fromLedger {
				set += "waits for the turn to end, and "
			}
		}
		note(&r.Findings, "nudge_below_median", w,
			"Window %d's nudge %stypically comes at %s tokens. That is below the median %s's %s%s, so it interrupts ordinary work.",
			w.Number, set, plain.Round(*w.nudgeAt), ref.words().success, plain.Round(*ref.MedianCloser), elsewhere(w, ref))
	}
}

func (r *Report) findKills(w *Window) {
	switch {
	case w.Killed == 0:
	case w.killedUnwarned == 0:
		note(&r.Findings, "all_kills_nudged", w,
			"In window %d, every killed %s (%s of %s) had been nudged: the nudge arrives, but is not heeded or leaves too little room.",
			w.Number, w.words().run, plain.Int(w.Killed), plain.Int(w.Count))
	case w.nudgeAt == nil:
		note(&r.Findings, "killed_without_nudge", w,
			"Window %d sent no nudges, and killed %s.", w.Number, plain.Count(w.killedUnwarned, w.words().run))
	default:
		note(&r.Findings, "killed_without_nudge", w,
			"In window %d, %s of %s had no nudge: one turn can leap from below the nudge to past the ceiling.",
			w.Number, plain.Int(w.killedUnwarned), plain.Count(w.Killed, "killed "+w.words().run))
	}
}

// findThinReserve checks the room after w's nudge against the wrap-up of ref.
func (r *Report) findThinReserve(w, ref *Window) {
	if ref == nil || w.Ceiling == nil || w.nudgeAt == nil {
		return
	}
	if room := max(0, float64(*w.Ceiling)-*w.nudgeAt); room < leastWrapUps**ref.WrapUp {
		note(&r.Findings, "thin_reserve", w,
			"Window %d leaves %s tokens after the nudge, under %g times the wrap-up of %s%s.",
			w.Number, plain.Round(room), leastWrapUps, plain.Round(*ref.WrapUp), elsewhere(w, ref))
	}
}

// elsewhere names the window that a figure is from, unless that is w itself.
func elsewhere(w, ref *Window) string {
	if w == ref {
		return ""
	}
	return fmt.Sprintf(" in window %d", ref.Number)
}

// warn adds what limits trust in the windows and the comparisons.
func (r *Report) warn() {
	for _, w := range r.Windows {
		if w.LeftOut > 0 {
			consequence := ""
			if w.tooManyLeftOut() {
				consequence = " That is over 5%, so no advice rests on it."
			}
			note(&r.Warnings, "left_out", w,
				"Window %d leaves out %s, whose spend or result is unknown (%s).%s",
				w.Number, plain.Count(w.LeftOut, "attempt"), w.leftOut, consequence)
		}
		if w.unfinished {
			note(&r.Warnings, "incomplete", w,
				"Window %d's run did not finish, and the attempts that were abandoned tend to be the long ones. Finish it with --resume.", w.Number)
		}
		if w.Stopped > 0 {
			note(&r.Warnings, "other_limit", w,
				"In window %d, the turn limit or the provider's own cap stopped %s, so the work may need more than its figures show.",
				w.Number, plain.Count(w.Stopped, "attempt"))
		}
		if w.Ceiling == nil && w.Censored {
			consequence := "That is too many to be accidents, so the window may hide what the longest work needs."
			if !w.cutShort() {
				consequence = "So few kills are taken for accidents, and the window is still used."
			}
			if most := w.largestKilled(); !w.cutShort() && most > *w.LargestCloser {
				consequence += " One had spent " + plain.Int(most) + " tokens, more than any " + w.words().success + ", so some work may need more."
			}
			note(&r.Warnings, "killed_uncapped", w,
				"Window %d has no ceiling, yet killed %s of %s. %s", w.Number, plain.Int(w.Killed), plain.Count(w.Count, w.words().run), consequence)
		}
	}
	if len(r.Comparisons) > 0 {
		note(&r.Warnings, "not_interleaved", nil,
			"The arms were not interleaved by worthit. Unless runs were assigned to them at random, a difference may come from the work or the date.")
	}
	for _, c := range r.Comparisons {
		if a, b := r.Windows[c.BaselineWindow-1], r.Windows[c.ArmWindow-1]; a.setting.ceiling != b.setting.ceiling {
			note(&r.Warnings, "different_ceilings", b,
				"Windows %d and %d are compared although their ceilings differ.", a.Number, b.Number)
		}
	}
}

func (w *Window) largestKilled() (tokens int) {
	for _, r := range w.runs {
		if r.killed {
			tokens = max(tokens, r.tokens)
		}
	}
	return tokens
}
