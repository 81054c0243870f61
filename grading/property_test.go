package grading

import (
	"fmt"
	"math/big"
	"math/rand/v2"
	"runtime"
	"runtime/debug"
	"slices"
	"strings"
	"testing"
)

func correct(reply, truth string) bool {
	return Grade(Case{Reply: reply, Answer: []string{truth}}).Correct
}

func grouped(digits string) string {
	for i := len(digits) - 3; i > 0; i -= 3 {
		digits = digits[:i] + "," + digits[i:]
	}
	return digits
}

// However an integer is dressed, it equals itself and none of its near misses.
func TestIntegersKeepTheirValue(t *testing.T) {
	rng := rand.New(rand.NewPCG(1, 1))
	dresses := []string{"Answer: %s", "**Answer:** %s.", `\boxed{%s}`, "答案：%s个。", "The total is %s apples.", `{"answer": "%s"}`, "Answer: $%s$", "Answer: x = %s.00"}
	for range 300 {
		digits := fmt.Sprint(1 + rng.IntN(9))
		for range rng.IntN(30) {
			digits += fmt.Sprint(rng.IntN(10))
		}
		n, _ := new(big.Int).SetString(digits, 10)
		reply := fmt.Sprintf(dresses[rng.IntN(len(dresses))], []string{digits, grouped(digits)}[rng.IntN(2)])
		if !correct(reply, digits) {
			t.Errorf("%q is not %s", reply, digits)
		}
		for _, miss := range []string{"-" + digits, digits + "0", "1" + digits, "0." + digits, n.Add(n, big.NewInt(1)).String()} {
			if correct(reply, miss) {
				t.Errorf("%q passes for %s", reply, miss)
			}
		}
	}
}

func TestFractionsCompareByValue(t *testing.T) {
	rng := rand.New(rand.NewPCG(2, 2))
	for range 500 {
		a, b, c, d := 1+rng.IntN(12), 1+rng.IntN(12), 1+rng.IntN(12), 1+rng.IntN(12)
		reply, truth := fmt.Sprintf(`Answer: \frac{%d}{%d}`, a, b), fmt.Sprintf("%d/%d", c, d)
		if got := correct(reply, truth); got != (a*d == b*c) {
			t.Errorf("%q against %s: correct = %v", reply, truth, got)
		}
	}
}

// inChinese spells 0 < n < 100,000,000.
func inChinese(n int) string {
	for _, u := range []struct {
		size int
		name string
	}{{10000, "万"}, {1000, "千"}, {100, "百"}, {10, "十"}} {
		switch high, low := n/u.size, n%u.size; {
		case high == 0:
		case low == 0:
			return inChinese(high) + u.name
		case low < u.size/10:
			return inChinese(high) + u.name + "零" + inChinese(low)
		default:
			return inChinese(high) + u.name + inChinese(low)
		}
	}
	return string([]rune("一二三四五六七八九")[n-1])
}

func TestChineseNumeralsRoundTrip(t *testing.T) {
	rng := rand.New(rand.NewPCG(3, 3))
	for range 1000 {
		n := 0
		for range rng.IntN(8) {
			n = 10*n + rng.IntN(2)*rng.IntN(10) // rich in zeros
		}
		n = max(1, 10*n+rng.IntN(10))
		if reply := "答案：" + inChinese(n); !correct(reply, fmt.Sprint(n)) || correct(reply, fmt.Sprint(n+1)) {
			t.Errorf("%q is not read as %d", reply, n)
		}
	}
}

func TestHiddenReasoningNeverCounts(t *testing.T) {
	cases := writtenCases(t)
	for i, c := range cases {
		draft := cases[(i+7)%len(cases)].Reply + "\nAnswer: " + c.Answer[0]
		if strings.Contains(draft, "<") {
			continue
		}
		want := Grade(c.Case)
		c.Reply = "<think>" + draft + "</think>" + c.Reply
		if got := Grade(c.Case); got.Correct != want.Correct || got.NoAnswer != want.NoAnswer {
			t.Errorf("%s: with a think block: %+v, without: %+v", c.place, got, want)
		}
	}
}

// Pieces of real answers, cut and joined at random, reach further into the
// parsers than a fuzzer does in the same time.
func TestSplicedRepliesGetAVerdict(t *testing.T) {
	rng := rand.New(rand.NewPCG(4, 4))
	cases := writtenCases(t)
	splice := func(s string) string {
		for range rng.IntN(3) {
			other := cases[rng.IntN(len(cases))].Reply + hostile[rng.IntN(len(hostile))]
			from, at := rng.IntN(len(other)), rng.IntN(len(s)+1)
			s = s[:at] + other[from:from+1+rng.IntN(len(other)-from)] + s[at+rng.IntN(len(s)-at+1):]
		}
		return s
	}
	for range 20000 {
		c := cases[rng.IntN(len(cases))].Case
		c.Reply, c.Question, c.Answer = splice(c.Reply), splice(c.Question), []string{splice(c.Answer[0])}
		if c.PrefixNotAsked = rng.IntN(3) == 0; c.PrefixNotAsked {
			c.Labels = []string{c.Answer[0], splice("billing")}
		}
		if v := Grade(c); v.Reason == "" || v.Correct && v.NoAnswer {
			t.Fatalf("%+v: %+v", c, v)
		}
	}
}

// hostile replies repeat something that a careless parser would choke on.
var hostile = []string{
	"{", "(", "[", `\boxed{`, `\frac{`, `1\frac{`, "10^", "9", "9!", "999!*", "9^999*", "-", "1,", "1, ", "1 ", "1=", "√", "$", "~~", "**", "<", "<think>", "</think>",
	"Answer:", "answer is ", "a ", "A) ", "or ", "- x\n", "\n", "```", `{"a":`, `"`, "一", "答案是", "1月", "9:15 ", "x^", "(x) ", "1 kg ", "\xff", "<eoa>", "±",
}

var hostileTruths = []Case{
	{Answer: []string{"42"}}, {Answer: []string{"Paris"}}, {Answer: []string{"(x^2, 1)"}}, {Answer: []string{"2026-10-23"}}, {Answer: []string{"no"}},
	{Answer: []string{"billing"}, Labels: []string{"billing", "a b"}, PrefixNotAsked: true},
	{Answer: []string{"B"}, Question: "Which?\nA) 1\nB) x^2\nC) Paris"},
	{Answer: []string{"a, 2"}, Grader: "set"}, {Answer: []string{`{"a": 1}`}, Grader: "json"},
	{Answer: []string{"99"}, Grader: "contains"}, {Answer: []string{"a"}, Grader: "exact"},
}

func TestHostileRepliesStaySmall(t *testing.T) {
	const size = 32 << 10
	// The race detector empties pools at random, so each match of a pattern allocates its buffers anew.
	build, _ := debug.ReadBuildInfo()
	pooled := !slices.Contains(build.Settings, debug.BuildSetting{Key: "-race", Value: "true"})
	for _, unit := range hostile {
		for _, c := range hostileTruths {
			c.Reply = "Answer: " + strings.Repeat(unit, size/len(unit))
			var before, after runtime.MemStats
			runtime.ReadMemStats(&before)
			v := Grade(c)
			runtime.ReadMemStats(&after)
			if used := after.TotalAlloc - before.TotalAlloc; pooled && used > 16<<20 || v.Correct {
				t.Errorf("%q against %q: allocated %d bytes, correct = %v", unit, c.Answer, used, v.Correct)
			}
		}
	}
}
