package stat

import (
	"math"
	"math/rand/v2"
	"testing"
)

// The two one-sided processes are the halves of the two-sided one, which has reference values.
func TestOneSidedEvidenceIsHalfOfTheBets(t *testing.T) {
	r := rand.New(rand.NewPCG(1, 2))
	for range 500 {
		tally, delta := Tally{r.IntN(40), r.IntN(40), r.IntN(200)}, r.Float64()-0.5
		both := math.Exp(tally.LogE(delta))
		if both < 2 {
			continue
		}
		// The side that lost has a wealth from 0 to 1.
		shown := func(threshold float64) bool { return tally.Above(delta, threshold) != tally.Below(delta, threshold) }
		if !shown((2*both-1)*(1-1e-9)) || shown(2*both*(1+1e-9)) {
			t.Errorf("%+v at %v has the two-sided evidence %v", tally, delta, both)
		}
	}
}

func TestBoundsAreWhereTheEvidenceEnds(t *testing.T) {
	for _, tally := range []Tally{{0, 0, 60}, {9, 2, 80}, {13, 30, 57}} {
		b := tally.Bounds(20)
		if tally.Above(b[0], 20) || !tally.Above(b[0]-0.001, 20) || tally.Below(b[1], 20) || !tally.Below(b[1]+0.001, 20) {
			t.Errorf("%+v has the bounds %v", tally, b)
		}
	}
	if b := (Tally{}).Bounds(20); b != (Interval{-1, 1}) {
		t.Errorf("no pair gives %v", b)
	}
}
