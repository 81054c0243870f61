package stat

import (
	"encoding/json"
	"fmt"
	"math"
	"os"
	"testing"
)

// vectors are reference values from scipy, statsmodels and R. The file's "meta"
// gives their origin and the tolerances.
type vectors struct {
	Fisher []struct {
		Table [4]int
		P     float64
	}
	Wilson []struct {
		X, Conf float64
		N       int
		Lo      float64 `json:"cc_lo"`
		Hi      float64 `json:"cc_hi"`
	}
	Stratified []taskVector
	SignFlip   []taskVector `json:"sign_flip"`
	Difference []taskVector `json:"difference_interval"`
	Holm       []struct{ P, Adjusted []float64 }
	Medians    []struct {
		Tokens   []int
		Censored []bool
		Median   *int
	} `json:"kaplan_meier"`
	EValues []struct {
		Tally
		LogE   float64 `json:"log_e"`
		Lo, Hi float64
	} `json:"e_value"`
}

type taskVector struct {
	Name             string
	Repeats, Tile, M int
	A, B             []int
	Conf, Lo, Hi     float64
	Exact            float64 `json:"p_exact"`
	Normal           float64 `json:"p_normal"`
	WideLo           float64 `json:"wide_lo"`
	WideHi           float64 `json:"wide_hi"`
}

func (v taskVector) pairs() []Pair {
	var pairs []Pair
	for range v.Tile {
		for i := range v.A {
			pairs = append(pairs, Pair{v.A[i], v.B[i], v.Repeats})
		}
	}
	return pairs
}

func (v taskVector) p() float64 {
	if v.M > 10_000 {
		return v.Normal
	}
	return v.Exact
}

func checkP(t *testing.T, name string, got, want float64) {
	t.Helper()
	if off := math.Abs(got - want); math.IsNaN(off) || off > 1e-7*want+1e-290 {
		t.Errorf("%s: p = %.13g, want %.13g", name, got, want)
	}
}

func checkValue(t *testing.T, name string, got, want float64) {
	t.Helper()
	if off := math.Abs(got - want); math.IsNaN(off) || off > 1e-9*max(1, math.Abs(want)) {
		t.Errorf("%s = %.13g, want %.13g", name, got, want)
	}
}

func checkInterval(t *testing.T, name string, got, want Interval) {
	t.Helper()
	checkValue(t, name+": lower end", got[0], want[0])
	checkValue(t, name+": upper end", got[1], want[1])
}

func TestVectors(t *testing.T) {
	data, err := os.ReadFile("testdata/vectors.json")
	if err != nil {
		t.Fatal(err)
	}
	var all vectors
	if err := json.Unmarshal(data, &all); err != nil {
		t.Fatal(err)
	}
	if min(len(all.Fisher), len(all.Wilson), len(all.Stratified), len(all.SignFlip),
		len(all.Difference), len(all.Holm), len(all.Medians), len(all.EValues)) == 0 {
		t.Fatal("a group of vectors is missing")
	}
	for _, v := range all.Fisher {
		checkP(t, fmt.Sprint("Fisher ", v.Table), Fisher(v.Table[0], v.Table[1], v.Table[2], v.Table[3]), v.P)
	}
	for _, v := range all.Wilson {
		checkInterval(t, fmt.Sprint("Wilson ", v), Wilson(v.X, v.N, 1-v.Conf), Interval{v.Lo, v.Hi})
	}
	for _, v := range all.Stratified {
		checkP(t, "Stratified "+v.Name, Stratified(v.pairs()), v.p())
	}
	for _, v := range all.SignFlip {
		checkP(t, "SignFlip "+v.Name, SignFlip(v.pairs()), v.p())
	}
	for _, v := range all.Difference {
		checkInterval(t, "Difference "+v.Name, Difference(v.pairs(), 1-v.Conf), Interval{v.Lo, v.Hi})
		checkInterval(t, "WideDifference "+v.Name, WideDifference(v.pairs(), 1-v.Conf), Interval{v.WideLo, v.WideHi})
	}
	for _, v := range all.Holm {
		got := Holm(v.P)
		for i, want := range v.Adjusted {
			checkP(t, fmt.Sprint("Holm ", v.P), got[i], want)
		}
	}
	for _, v := range all.Medians {
		got, ok := CensoredMedian(v.Tokens, v.Censored)
		if ok != (v.Median != nil) || ok && got != *v.Median {
			t.Errorf("CensoredMedian(%v, %v) = %d, %t", v.Tokens, v.Censored, got, ok)
		}
	}
	for _, v := range all.EValues {
		checkValue(t, fmt.Sprint("LogE ", v.Tally), v.Tally.LogE(0), v.LogE)
		checkInterval(t, fmt.Sprint("Interval ", v.Tally), v.Interval(100), Interval{v.Lo, v.Hi})
	}
}
