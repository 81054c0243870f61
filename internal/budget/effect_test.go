package budget

import (
	"fmt"
	"math"
	"math/rand/v2"
	"os"
	"strings"
	"testing"
)

// dearRows close at 3,000 tokens each, with no ceiling.
const dearRows = "2000,,,no,1\n4000,,,no,1\n3500,,,no,1\n2500,,,no,1\n"

func TestCeilingBelowTheFloorIsFoundOnlyWhenItDidHarm(t *testing.T) {
	const closes, killed = "900,1000,,no,1\n", "1000,1000,,yes,0\n"
	for name, c := range map[string]struct {
		rows, effect, says string
		harm               bool
	}{
		"cheaper": {closes + killed, `[1,0.6333333333333333,false]`,
			"a finished task cost 1,900 tokens, against 3,000 with no ceiling in window 1: 37% less, which could be chance. 50% of its runs finished some work, against 100%.", false},
		"clearly cheaper": {strings.Repeat(closes, 9) + killed, `[1,0.337037037037037,true]`, "66% less. 90%", false},
		"the same":        {"1000,1000,,no,1\n" + killed + killed, `[1,1,false]`, "about the same. 33.3%", false},
		"costlier":        {closes + strings.Repeat(killed, 3), `[1,1.3,false]`, "30% more", true},
		"nothing closed":  {strings.Repeat(killed, 5), `[1,null,true]`, "not one of 5 runs finished some work", true},
	} {
		t.Run(name, func(t *testing.T) {
			r := measured(t, write(t, header+dearRows+c.rows))
			r.has("windows.0.effect", "null")
			r.has("windows.1.effect.[against,ratio,clear]", c.effect)
			r.says(c.says)
			if strings.Contains(r.json, "ceiling_below_floor") != c.harm {
				t.Errorf("harm should be %v:\n%s", c.harm, r.text)
			}
			if strings.Contains(r.json, "may not be the cheapest") != strings.Contains(name, "cheaper") {
				t.Errorf("the prescription should name a cheaper ceiling, and only that:\n%s", r.text)
			}
		})
	}
}

func TestEffectIsAgainstTheLoosestWindow(t *testing.T) {
	const high, low = "1500,9000,,no,1\n", "900,1000,,no,1\n1000,1000,,yes,0\n"
	measured(t, write(t, header+dearRows+high+low)).has("windows.#.effect.against", "[1,1]")
	r := measured(t, write(t, header+high+low))
	r.has("windows.#.effect.against", "[1]")
	r.says("against 1,500 with a ceiling of 9,000 in window 1")
	measured(t, write(t, header+low)).has("windows.0.effect", "null")
	measured(t, write(t, header+"0,,,no,1\n"+low)).has("windows.1.effect", "null") // no ratio to nothing
}

func TestStrayKillsDoNotWithholdAPrescription(t *testing.T) {
	const stray, capped = "100,,,yes,0\n", "4000,5000,,no,1\n"
	for name, c := range map[string]struct{ rows, nudgeAt, warnings string }{
		"one with no ceiling":       {dearRows + stray, "4200", "few_closers:1 killed_uncapped:1"},
		"5% with no ceiling":        {strings.Repeat(dearRows, 10) + stray + stray, "4200", "killed_uncapped:1"},
		"more with no ceiling":      {dearRows + stray + stray, "", "killed_uncapped:1"},
		"as many as closers":        {"2000,,,no,1\n" + stray, "", "killed_uncapped:1"},
		"5% at a ceiling":           {strings.Repeat(capped, 19) + "5000,5000,,yes,0\n", "4200", "few_kills:1"},
		"more at a ceiling":         {strings.Repeat(capped, 18) + "5000,5000,,yes,0\n", "", ""},
		"no ceiling is still first": {"3000,,,no,1\n" + strings.Repeat(capped, 19) + "5000,5000,,yes,0\n", "3150", "larger_closer:1 few_closers:1"},
	} {
		t.Run(name, func(t *testing.T) {
			r := measured(t, write(t, header+c.rows))
			r.has("prescription.nudge_at", c.nudgeAt)
			r.notes("warnings", c.warnings)
		})
	}
	r := measured(t, write(t, header+dearRows+"9000,,,yes,0\n"))
	r.has("windows.0.[killed,censored]", "[1,true]")
	r.says("One had spent 9,000 tokens, more than any successful run")
}

func TestEqualWindowsSeldomDifferClearly(t *testing.T) {
	const trials = 2000
	for _, sizes := range [][2]int{{7, 33}, {20, 20}, {100, 10}} {
		rng, differ := rand.New(rand.NewPCG(3, uint64(sizes[0]))), 0
		for range trials {
			windows := []*Window{{}, {Ceiling: new(1 << 30)}}
			for i, w := range windows {
				for range sizes[i] {
					w.runs = append(w.runs, run{tokens: int(1000 * math.Exp(0.7*rng.NormFloat64())), closed: min(1, rng.IntN(3))})
				}
			}
			if e := measure(windows).Windows[1].Effect; e != nil && e.Clear {
				differ++
			}
		}
		if differ > trials*6/100 {
			t.Errorf("%v runs: clear in %d of %d", sizes, differ, trials)
		}
		t.Logf("%v runs: %.1f%%", sizes, 100*float64(differ)/trials)
	}
}

func TestPublishedHistory(t *testing.T) {
	data, err := os.ReadFile("../../../shared/published/conductor-history.csv")
	if err != nil {
		t.Skip("no published history beside the repository")
	}
	for i, history := range []string{string(data), strings.Replace(string(data), ",,,true,", ",,,false,", 1)} {
		r := measured(t, write(t, history))
		r.has("[windows.0.killed,prescription.window]", fmt.Sprintf("[%d,1]", 1-i))
		r.has(`findings.#(code=="ceiling_below_floor")`, "")
		r.has("windows.1.effect.against", "1")
		r.says("36% less")
	}
}
