package budget

import "cmp"

// evidence names the windows to take figures from, among those of one workload,
// since one model's token counts say nothing about another's. Any may be nil.
type evidence struct {
	uncensored *Window // the latest that killed nothing and closed something
	largest    *Window // the one that let the largest closer through
	wrapUp     *Window // the one with the best measure of a wrap-up
}

// gatherEvidence gives each window the evidence of its workload.
func gatherEvidence(windows []*Window) {
	byWorkload := map[string]*evidence{}
	for _, w := range windows {
		e := cmp.Or(byWorkload[w.workload], &evidence{})
		w.evidence, byWorkload[w.workload] = e, e
		if w.wrapsUpBetter(e.wrapUp) {
			e.wrapUp = w
		}
		if w.Closers == 0 || w.tooManyLeftOut() {
			continue
		}
		if !w.Censored && w.after(e.uncensored) {
			e.uncensored = w
		}
		if e.largest == nil || *w.LargestCloser >= *e.largest.LargestCloser {
			e.largest = w
		}
	}
}

// closersFor returns the window whose closers best show what w's work needs.
func (e *evidence) closersFor(w *Window) *Window {
	if w.Closers > 0 {
		return cmp.Or(e.uncensored, w)
	}
	return cmp.Or(e.uncensored, e.largest)
}

// wrapUpFor returns the window whose wrap-up w's reserve has to hold. A thin
// reserve lets only short wrap-ups through, so a longer one from an uncensored
// window counts for more than w's own.
func (e *evidence) wrapUpFor(w *Window) *Window {
	if w.WrapUp == nil || e.wrapUp != nil && !e.wrapUp.Censored && *e.wrapUp.WrapUp > *w.WrapUp {
		return e.wrapUp
	}
	return w
}

// wrapsUpBetter reports whether w measured a wrap-up, and one to prefer to that
// of other, which may be nil. Kills hide the long wrap-ups, so the best is from
// the latest uncensored window, and failing that the longest.
func (w *Window) wrapsUpBetter(other *Window) bool {
	switch {
	case w.WrapUp == nil || *w.WrapUp <= 0:
		return false
	case other != nil && other.Censored != w.Censored:
		return other.Censored
	case other != nil && other.Censored:
		return *w.WrapUp >= *other.WrapUp
	}
	return w.after(other)
}

// tooManyLeftOut reports whether over 5% of the attempts were left out.
// Long attempts time out and fail most, so what remains understates the spend.
func (w *Window) tooManyLeftOut() bool {
	return w.LeftOut*20 > w.Count+w.LeftOut
}

// after reports whether w ended later than other, which may be nil. Both closed
// something or hold a wrap-up. The arms of one run end together, and then the
// larger closer wins, since one ceiling has to fit them all.
func (w *Window) after(other *Window) bool {
	if other == nil {
		return true
	}
	if w.fromLedger && other.fromLedger && !w.started.Equal(other.started) {
		return w.started.After(other.started)
	}
	if a, b := w.runs[w.Count-1].place, other.runs[other.Count-1].place; a != b {
		return a > b
	}
	return w.Closers > 0 && (other.Closers == 0 || *w.LargestCloser > *other.LargestCloser)
}
