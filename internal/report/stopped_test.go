package report_test

import (
	"fmt"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"

	"worthit/internal/analysis"
	"worthit/internal/ledger"
	"worthit/internal/testkit/fakerun"
	"worthit/runner"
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
		"loss of up to 9.9 (95% bounds":                      futile(t),
		"tends to be high if a gain is found":                futile(t),
		"Dropping arms saved":                                withADrop(t),
		"from a stopped run tends to be high.":               withADrop(t),
		"only on the attempts made until then:":              withADrop(t),
	} {
		for _, format := range []string{"text", "markdown"} {
			if got := flat(render(t, format, of(t, run))); !strings.Contains(got, want) || strings.Contains(got, "equal") {
				t.Errorf("the %s report lacks %q, or says equal", format, want)
			}
		}
	}
}

func TestAReportSaysWhatItsFiguresRestOn(t *testing.T) {
	// The baseline was dropped after 20 blocks, and c did much better in the later ones.
	early := fakerun.Of(slices.Concat(times(15, "- + -"), times(5, "- + +"), times(80, ". + +"))...)
	early.Settings.StopEarly, early.Settings.StopMargin, early.Stop.Dropped = true, 0.05, []ledger.Drop{{Arm: "a", Blocks: 20}}
	silent := fakerun.Of(times(100, "+ +")...).Each("b", func(a *runner.Attempt) {
		if q := &a.Requests[0]; a.Block < 4 {
			q.CostUSD, q.Usage = nil, nil
		} else {
			q.CostUSD = new(0.0102)
		}
	})
	asked := func(margin float64, results ...[]string) *fakerun.Run {
		return fakerun.Of(slices.Concat(results...)...).Ask(analysis.Question{Margin: margin})
	}
	for _, c := range []struct {
		run       *fakerun.Run
		want, not string
	}{
		{early, "25% correct with c, 0% with a. These figures are from the 20 attempts that both made: a was dropped before", "85% correct"},
		{stoppedAt(t, 0.1, times(100, "- +")), "which is cheapest, rest on only", "reaches past"},
		{silent, "counts as an average one of its arm", "Use b"},
		{futile(t), "within 10 points of the best", "rest on only"},
		{asked(0.04, times(100, "+ +")), "reaches past your margin", "rest on only"},
		{asked(0.05, times(96, "+++ +++"), times(4, "ttt +++")), "fresh run with a longer --timeout", "--resume tries"},
		{asked(0.05, times(96, "+++ +++"), times(4, "eee +++")), "--resume tries the errors again", "longer --timeout"},
	} {
		if got := flat(long(t, of(t, c.run))); !strings.Contains(got, c.want) || strings.Contains(got, c.not) {
			t.Errorf("want %q and not %q in:\n%s", c.want, c.not, got)
		}
	}
}

func TestADroppedArmHasNoFigureForATagThatItNeverMet(t *testing.T) {
	if got := flat(long(t, of(t, withADrop(t)))); !strings.Contains(got, "(2 tasks) - 100% 100%") {
		t.Error(got)
	}
}
