package stat

import (
	"encoding/json"
	"math"
	"math/rand/v2"
	"os"
	"testing"
)

func outOfFull(scores []float64) (whole []int) {
	for _, x := range scores {
		whole = append(whole, int(math.Round(x*Full)))
	}
	return whole
}

func TestScoreVectors(t *testing.T) {
	var cases []struct {
		Name     string
		A, B     [][]float64
		D, V, P  float64
		Interval Interval
	}
	text, err := os.ReadFile("testdata/scores.json")
	if err != nil || json.Unmarshal(text, &cases) != nil || len(cases) == 0 {
		t.Fatal("no vectors: ", err)
	}
	for _, c := range cases {
		var s Scores
		for i := range c.A {
			s.Add(outOfFull(c.A[i]), outOfFull(c.B[i]))
		}
		i := s.Interval(0.05)
		if max(math.Abs(s.gain-c.D), math.Abs(s.variance-c.V), math.Abs(s.P()/c.P-1), math.Abs(i[0]-c.Interval[0]), math.Abs(i[1]-c.Interval[1])) > 1e-9 {
			t.Errorf("%s: D %v, V %v, p %v, %v", c.Name, s.gain, s.variance, s.P(), i)
		}
	}
}

func TestScoresOfPassOrFailAreFishersTest(t *testing.T) {
	r := rand.New(rand.NewPCG(1, 2))
	for _, tasks := range []int{0, 1, 2, 5, 16, 50, 200, 5000} {
		var s Scores
		pairs, sums := make([]Pair, tasks), make([]Pair, tasks)
		for i := range pairs {
			n := 1 + r.IntN(10)
			p, a, b := Pair{r.IntN(n + 1), r.IntN(n + 1), n}, make([]int, n), make([]int, n)
			for j := range n {
				a[j], b[j] = Full*min(1, max(0, p.A-j)), Full*min(1, max(0, p.B-j))
			}
			pairs[i], sums[i] = p, Pair{Full * p.A, Full * p.B, Full * n}
			s.Add(a, b)
		}
		got, want := s.Interval(0.05), Difference(pairs, 0.05)
		if max(math.Abs(s.P()-Stratified(pairs)), math.Abs(got[0]-want[0]), math.Abs(got[1]-want[1]), math.Abs(ScoreSignFlip(sums)-SignFlip(pairs))) > 1e-9 {
			t.Errorf("%d tasks: p %v and %v, intervals %v and %v", tasks, s.P(), Stratified(pairs), got, want)
		}
	}
}

// Past six repeats the test is approximate, so it is held against shuffling.
func TestScoresOfManyRepeatsAgreeWithShuffling(t *testing.T) {
	const tasks, repeats, shuffles = 8, 10, 20_000
	r := rand.New(rand.NewPCG(3, 4))
	var s Scores
	all := make([][]int, tasks)
	for i := range all {
		for j := range 2 * repeats {
			all[i] = append(all[i], Full/10*r.IntN(9+2*(j/repeats)))
		}
		s.Add(all[i][:repeats], all[i][repeats:])
	}
	var asFar float64
	for range shuffles {
		gain := 0
		for _, scores := range all {
			r.Shuffle(len(scores), func(i, j int) { scores[i], scores[j] = scores[j], scores[i] })
			for j := range repeats {
				gain += scores[repeats+j] - scores[j]
			}
		}
		if abs(gain) >= abs(s.sum) {
			asFar++
		}
	}
	if want := asFar / shuffles; want == 0 || math.Abs(s.P()-want) > 4*math.Sqrt(want*(1-want)/shuffles) {
		t.Errorf("p %v, and %v by shuffling", s.P(), want)
	}
}

// Rounded to hundredths, these scores would differ by 0.01, and the interval would leave out their true difference.
func TestTheIntervalIsOfTheExactScores(t *testing.T) {
	var s Scores
	for range 10_000 {
		s.Add(outOfFull([]float64{0.504}), outOfFull([]float64{0.505}))
	}
	if i := s.Interval(0.05); math.Abs(s.Mean()-0.001) > 1e-12 || i[0] > 0.001 || i[1] < 0.001 || i[1] > 0.002 {
		t.Errorf("got %v and %v", s.Mean(), i)
	}
}

func TestSignFlipOfHugeUnits(t *testing.T) {
	units := make([]Pair, 8)
	for i := range units {
		units[i].B = (6_000_001 + i) * (Full / 100)
	}
	if p := ScoreSignFlip(units); math.Abs(p-2.0/256) > 1e-12 {
		t.Errorf("p %v, want 2/256", p)
	}
}
