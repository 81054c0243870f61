package stat

import (
	"math"
	"math/rand/v2"
	"testing"
)

func randomNet(r *rand.Rand) (n Net) {
	lean, dearer, noise := r.Float64(), r.NormFloat64(), r.Float64()*float64(r.IntN(3))
	for range 2 + r.IntN(40) {
		gain := float64(r.IntN(4))
		if r.Float64() < lean {
			gain = -gain
		}
		n.Add(gain, 3*(dearer+noise*r.NormFloat64()), 3)
	}
	return n
}

func TestNetIsTheIntervalOverTasksAndTwoPhantoms(t *testing.T) {
	r := rand.New(rand.NewPCG(1, 2))
	for range 200 {
		n, value := randomNet(r), 5*r.Float64()
		_, cost := n.Means()
		g := []float64{value - cost, -value - cost}
		for i := range n.gains {
			g = append(g, (value*n.gains[i]-n.costs[i])/3)
		}
		mean, squares := Mean(g), 0.0
		for _, x := range g {
			squares += (x - mean) * (x - mean)
		}
		reach := studentQuantile(0.05, float64(len(g)-3)) * math.Sqrt(squares) / float64(len(g))
		if got := (NetCurves{n.Curve(0.05)}).At(value); math.Abs(got[0]-mean+reach)+math.Abs(got[1]-mean-reach) > 1e-9 {
			t.Fatalf("got %v, want %v ± %v", got, mean, reach)
		}
	}
}

func TestZerosSpanJustTheValuesWhoseIntervalHoldsZero(t *testing.T) {
	r := rand.New(rand.NewPCG(3, 4))
	kinds := map[string]int{}
	for range 2000 {
		var all NetCurves
		for range 1 + r.IntN(2) {
			n := randomNet(r)
			all = append(all, n.Curve(0.05))
		}
		holds := func(value float64) bool { i := all.At(value); return i[0] <= 1e-9*(1+value) && i[1] >= -1e-9*(1+value) }
		span, ok := all.Zeros()
		for value := 1e-4; value < 1e6; value *= 1.3 {
			if holds(value) && !(ok && span[0] <= value && value <= span[1]) {
				t.Fatalf("%v holds zero at %v, outside %v, %v", all, value, span, ok)
			}
		}
		switch {
		case !ok:
			kinds["none"]++
			continue
		case math.IsInf(span[1], 1):
			kinds["open"]++
		default:
			kinds["closed"]++
		}
		if !holds(span[0]) || !holds(min(span[1], 1e12)) {
			t.Fatalf("%v does not hold zero at the ends of %v", all, span)
		}
	}
	if len(kinds) < 3 {
		t.Errorf("only %v were drawn", kinds)
	}
}
