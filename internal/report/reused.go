package report

import (
	"fmt"
	"slices"

	"worthit/internal/analysis"
	"worthit/internal/plain"
)

// reusing says what the attempts of earlier runs would cost now, and is empty if nothing was taken from them.
func reusing(s *analysis.Summary) string {
	switch {
	case s.Reused == nil:
		return ""
	case s.ReusedUSD == nil:
		return " Reused: " + plain.Count(s.Reused.Attempts, "attempt") + " of unknown cost."
	}
	return " Reused: " + dollars(s.ReusedUSD, s.Reused.AtLeast) + " at today's rates."
}

// sharesAttempts reports whether an arm is compared with copies of its own attempts in the baseline.
func sharesAttempts(s *analysis.Summary, arm *analysis.Arm) bool {
	return slices.ContainsFunc(s.Warnings, func(w analysis.Warning) bool { return w.Cause == analysis.SharedAttempts && w.Arm == arm })
}

func reusedWarning(w analysis.Warning) string {
	attempts := countOf(w.Count, w.Total, "attempt")
	switch w.Cause {
	case analysis.SharedAttempts:
		return fmt.Sprintf("arm %s shares %s with the baseline, and a copy can show no change, so no gate on that comparison passes; "+
			"run it without --reuse", w.Arm.Name, attempts)
	case analysis.ArmsLeftOut:
		return "the attempts were first seen beside " + plain.Count(w.Count, "other arm") + ", so these p-values are too small if arms were kept or changed for their results; " +
			"the gates better and within allow for that"
	case analysis.TasksLeftOut:
		return "this run leaves out or changes " + plain.Count(w.Count, "task") + " of the earlier ones; if that was because of a result, confirm in a fresh ledger"
	case analysis.InBaseline:
		return "the baseline took " + attempts + " from earlier runs, the oldest begun on " + w.Detail
	}
	text := attempts + " came from earlier runs, the oldest begun on " + w.Detail
	switch {
	case len(w.Names) == 1:
		text += "; " + w.Names[0] + " was"
	case len(w.Names) > 1:
		text += "; " + plain.List(w.Names) + " were"
	case w.Other != nil:
		return text + "; the arms are still interleaved, so they compare fairly, but those latencies are not today's"
	default:
		return text + ", so those latencies are not today's"
	}
	return text + " not interleaved with " + w.Other.Name + ", so a change at the provider since then, in speed above all, looks like a difference between them"
}

// reusedEstimate says what a dry run has left out of its figures, and is empty if that is nothing.
func reusedEstimate(e *analysis.DryRun) string {
	var arms []string
	for _, a := range e.Arms {
		if a.Reused > 0 {
			arms = append(arms, plain.Int(a.Reused)+" in "+name(a.Name))
		}
	}
	if arms == nil {
		return ""
	}
	cost := " at no cost: "
	if e.Judge != nil && e.Judge.Calls > 0 {
		cost = ", and pay only for any new verdicts on them: "
	}
	return " It would reuse " + plain.Count(e.Reused, "attempt") + cost + plain.List(arms) + "."
}
