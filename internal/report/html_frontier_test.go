package report

import (
	"fmt"
	"math"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"
)

// crowdedPageRun has nine arms with long names at one point.
func crowdedPageRun() pageRun {
	var names []string
	for i := range 9 {
		names = append(names, fmt.Sprint("a-model-with-a-long-name-", i))
	}
	return pricedPageRun(names, slices.Repeat([]int{100}, 9), slices.Repeat([]float64{0.001}, 9))
}

func TestFrontierOfNineArms(t *testing.T) {
	f := newFrontier(ninePageRun().report(t).Summary)
	const want = "Accuracy against cost. The frontier, from the lowest cost: nano/none, nano/low, nano/high, mini/low, mini/high and large/high. " +
		"The pick is mini/high. The list below has every figure."
	if f.Summary != want || len(f.Steps) != 5 {
		t.Errorf("%d steps, and the words %q", len(f.Steps), f.Summary)
	}
	if top, foot := readAxis(t, f.Levels, f.Margin.From), readAxis(t, f.Levels, f.Margin.To); math.Abs(top-92) > 1e-6 || math.Abs(foot-84) > 1e-6 {
		t.Errorf("the margin runs from %v to %v, want 92 to 84", top, foot)
	}
	var notes []string
	for _, e := range f.Entries[4:] {
		notes = append(notes, e.Name+": "+e.Note)
	}
	if got := strings.Join(notes, ", "); got != "mini/low: undecided, large/none: ruled out, mini/high: the pick, large/low: qualifies, large/high: qualifies" {
		t.Error(got)
	}
}

func TestFrontierScales(t *testing.T) {
	for what, c := range map[string]struct {
		prices        []float64
		ticks, places string
	}{
		"close together":   {[]float64{1, 2, 3}, "$0 $1 $2 $3 $4", "25% 50% 75%"},
		"far apart":        {[]float64{0.01, 0.1, 10}, "$0.01 $0.10 $1 $10", "0% 33.33% 100%"},
		"one free":         {[]float64{0, 0.1, 10}, "$0 $0.10 $1 $10", "0% 20% 100%"},
		"free and one fee": {[]float64{0, 0, 3}, "$0 $1 $2 $3 $4", "0% 0% 75%"},
	} {
		x := expenseScale(c.prices, expense{label: axis.usd, finest: 1e-9})
		var ticks, places []string
		for _, k := range x.ticks {
			ticks = append(ticks, k.Label)
		}
		for _, price := range c.prices {
			places = append(places, x.at(price).String())
		}
		if strings.Join(ticks, " ") != c.ticks || strings.Join(places, " ") != c.places {
			t.Errorf("%s: the ticks are %v, and the arms at %v", what, ticks, places)
		}
	}
}

func TestFrontierListsAnArmOfUnknownCost(t *testing.T) {
	f := newFrontier(pricedPageRun([]string{"a", "b", "c"}, []int{90, 50, 70}, []float64{-1, 0, 0.01}).report(t).Summary)
	if last := f.Entries[2]; len(f.Points) != 2 || last.Name != "a" || !strings.HasSuffix(last.Value, "not drawn, since its cost is unknown") {
		t.Errorf("the points are %+v, and the list %+v", f.Points, f.Entries)
	}
}

func TestFrontierLabelsEveryPoint(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 2))
	for range 200 {
		points, spread := make([]point, 2+random.IntN(8)), place(random.IntN(101))
		for i := range points {
			x, y := 100-spread*place(random.Float64()), spread*place(random.Float64())
			points[i] = point{X: x, Y: y, Name: strings.Repeat("n", random.IntN(30)) + fmt.Sprint(i), Chosen: i == 0}
		}
		for _, l := range layOutLabels(points) {
			if len(l.Labels) != len(points) {
				t.Fatalf("the %s layout labels %d of %+v", l.Class, len(l.Labels), points)
			}
		}
	}
}

func TestFrontierKeyHoldsAtEqualCostAndForLatency(t *testing.T) {
	for axis, costs := range map[string][]float64{"cost": {0.01, 0.01}, "latency": {-1, -1}} {
		run := pricedPageRun([]string{"a", "b"}, []int{90, 50}, costs)
		want := swatch{"beaten", "another is as good or better, at the same " + axis + " or less"}
		if f := newFrontier(run.report(t).Summary); !slices.Contains(f.Key, want) {
			t.Errorf("the key is %v, want %v", f.Key, want)
		}
	}
}
