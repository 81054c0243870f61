package budget

import (
	"fmt"
	"math"

	"worthit/internal/analysis/stat"
	"worthit/internal/plain"
)

const alpha = 0.05

// looser returns the window that shows what a close costs without w's ceiling, or nil: one with no ceiling, and
// failing that one with a higher ceiling.
func (w *Window) looser() *Window {
	if w.Ceiling == nil {
		return nil
	}
	for _, ref := range []*Window{w.evidence.uncapped, w.evidence.uncensored, w.evidence.largest} {
		if ref != nil && (ref.Ceiling == nil || *ref.Ceiling > *w.Ceiling) && *ref.TokensPerClose > 0 {
			return ref
		}
	}
	return nil
}

// harm words the harm that w's ceiling did, and is empty if none shows.
func (w *Window) harm() string {
	switch ref := w.looser(); {
	case w.Ceiling == nil || w.Count == 0:
	case w.Closed == 0:
		return "there was no " + w.words().result + " under it"
	case ref != nil && *w.TokensPerClose > *ref.TokensPerClose:
		return "a " + w.words().result + " cost more under it"
	}
	return ""
}

// effect says what w's ceiling did to the tokens per close. It is nil when nothing can tell.
func (w *Window) effect() *Effect {
	ref := w.looser()
	if ref == nil || w.Count == 0 || w.tooManyLeftOut() {
		return nil
	}
	e, say := &Effect{Against: ref.Number}, w.words()
	under, without := fmt.Sprintf("Under window %d's ceiling of %s", w.Number, plain.Int(*w.Ceiling)), "no ceiling"
	if ref.Ceiling != nil {
		without = "a ceiling of " + plain.Int(*ref.Ceiling)
	}
	against := fmt.Sprintf("%s with %s in window %d", plain.Round(*ref.TokensPerClose), without, ref.Number)
	if w.Closed == 0 {
		e.Clear = stat.Rejects(stat.Fisher(0, w.Count, ref.Closers, ref.Count-ref.Closers), alpha)
		e.Message = fmt.Sprintf("%s, not one of %s %s. A %s cost %s.", under, plain.Count(w.Count, say.run), say.succeeded, say.result, against)
		return e
	}
	e.Ratio, e.Clear = new(*w.TokensPerClose / *ref.TokensPerClose), stat.YieldsDiffer(ref.yields(), w.yields(), alpha)
	change := "about the same"
	if percent := math.Round(100 * (*e.Ratio - 1)); percent > 0 {
		change = plain.Round(percent) + "% more"
	} else if percent < 0 {
		change = plain.Round(-percent) + "% less"
	}
	if !e.Clear && change != "about the same" {
		change += ", which could be chance"
	}
	closers := func(w *Window) string { return plain.Percent(float64(w.Closers) / float64(w.Count)) }
	e.Message = fmt.Sprintf("%s, a %s cost %s tokens, against %s: %s. %s of its %ss %s, against %s.",
		under, say.result, plain.Round(*w.TokensPerClose), against, change, closers(w), say.run, say.succeeded, closers(ref))
	return e
}

func (w *Window) yields() []stat.Yield {
	yields := make([]stat.Yield, len(w.runs))
	for i, r := range w.runs {
		yields[i] = stat.Yield{Spent: float64(r.tokens), Got: float64(r.closed)}
	}
	return yields
}
