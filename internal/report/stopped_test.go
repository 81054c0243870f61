package report_test

import (
	"fmt"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"

	"worthit/internal/analysis"
	"worthit/internal/testkit/fakerun"
)

// stoppedAt plays a run with --stop-early and a margin. Each two tasks have a tag.
func stoppedAt(t testing.TB, margin float64, results ...[]string) *fakerun.Run {
	run := fakerun.Of(slices.Concat(results...)...)
	for i := range run.Tasks {
		run.Tasks[i].Tags = []string{fmt.Sprint("tag", i/2)}
	}
	return run.Ask(analysis.Question{Margin: margin}).StopEarly(t, rand.New(rand.NewPCG(1, 2)), 4)
}

func futile(t testing.TB) *fakerun.Run { return stoppedAt(t, 0.1, times(100, "++ ++")) }

func withADrop(t testing.TB) *fakerun.Run {
	return stoppedAt(t, 0.01, times(40, "-- ++ ++"), times(20, "++ ++ ++"))
}

func TestAnEarlyStopSaysWhatItShowed(t *testing.T) {
	for want, run := range map[string]*fakerun.Run{
		"Any gain from b is under 10 points on these tasks.": futile(t),
		"99%/95% bounds":                        futile(t),
		"tends to be high if a gain is found":   futile(t),
		"Dropping arms saved":                   withADrop(t),
		"from a stopped run tends to be high.":  withADrop(t),
		"only on the attempts made until then:": withADrop(t),
	} {
		for _, format := range []string{"text", "markdown"} {
			if got := flat(render(t, format, of(t, run))); !strings.Contains(got, want) || strings.Contains(got, "equal") {
				t.Errorf("the %s report lacks %q, or says equal", format, want)
			}
		}
	}
}

func TestADroppedArmHasNoFigureForATagThatItNeverMet(t *testing.T) {
	if got := flat(long(t, of(t, withADrop(t)))); !strings.Contains(got, "(2 tasks) - 100% 100%") {
		t.Error(got)
	}
}
