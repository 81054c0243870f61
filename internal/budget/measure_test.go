package budget

import (
	"fmt"
	"math/rand/v2"
	"os"
	"strings"
	"testing"
)

// uncappedRows close at 1,000, 2,000 and 4,000, and spend 5,000 on nothing.
const uncappedRows = "1000,,,no,1\n4000,,,no,2\n5000,,,no,0\n2000,,,no,1\n"

func TestWindowFigures(t *testing.T) {
	r := measured(t, write(t, header+uncappedRows+
		"900,3000,,no,1\n2300,3000,2000,no,1\n2600,3000,2100,no,0\n3000,3000,2000,yes,1\n3100,3000,,yes,0\n"))
	const figures = ".[ceiling,count,floor,median_closer,largest_closer,rollover_rate,nudged,honoured,wrap_up,tokens_per_close,censored,censored_median]"
	r.has("windows.0"+figures, "[null,4,1000,2000,4000,0,0,0,null,3000,false,2000]")
	r.has("windows.1"+figures, "[3000,5,900,2300,3000,0.4,3,2,400,3966.6666666666665,true,2600]")
	r.has("windows.0.ceilings.#.[ceiling,accuracy,tokens_per_close]", "[[1000,0.25,4000],[2000,0.5,3500],[4000,0.75,2750]]")
	r.has("windows.1.ceilings", "")
	r.has("prescription.[nudge_at,ceiling,reserve,wrap_up_assumed,flags]", `[4200,5000,800,false,"--notice nudge --ceiling 5000 --reserve 800"]`)
	r.has("[next_run,simulated,comparisons]", "[null,false,[]]")
}

func TestWindowsAreConsecutiveStretches(t *testing.T) {
	const head = "tokens,ceiling,nudge,killed,closed\n"
	r := measured(t,
		write(t, head+"1,100,80,no,1\n1,100,80,no,1\n1,100,90,no,1\n1,200,90,no,1\n1,100,80,no,1\n"),
		write(t, head+"1,100,80,no,1\n1,100,0.8,no,1\n1,100,0.80,no,1\n1,100,v2,no,1\n"))
	r.has("windows.#.[ceiling,nudge,count,nudge_label]", `[[100,80,2],[100,90,1],[200,90,1],[100,80,2],[100,null,2,"0.8"],[100,null,1,"v2"]]`)
}

func TestFindings(t *testing.T) {
	for name, c := range map[string]struct{ rows, want string }{
		"none":                         {uncappedRows + "2500,9000,,no,1\n", ""},
		"median from before the cap":   {uncappedRows + "1100,1900,1000,no,1\n500,1900,,no,1\n1900,1900,1000,yes,0\n", "nudge_below_median:2 all_kills_nudged:2"},
		"floor from after the cap":     {"900,900,,yes,0\n" + uncappedRows, "ceiling_below_floor:1 killed_without_nudge:1"},
		"ceiling at the floor":         {uncappedRows + "1000,1000,,yes,0\n", "killed_without_nudge:2"},
		"one kill came unwarned":       {uncappedRows + "3000,3000,2500,yes,0\n3000,3000,,yes,0\n", "killed_without_nudge:2"},
		"reserve of 1.5 wrap-ups":      {"2700,2800,2500,no,0\n", ""},
		"reserve just under":           {"2700,2799,2500,no,0\n", "thin_reserve:1"},
		"wrap-up hidden by the kills":  {"4000,,3000,no,0\n2550,3000,2500,no,0\n3000,3000,2500,yes,0\n", "all_kills_nudged:2 thin_reserve:2"},
		"own median for want of other": {"1500,3000,1000,no,1\n3000,3000,1000,yes,0\n", "nudge_below_median:1 all_kills_nudged:1 no_uncensored_window:0"},
		"floor from a looser cap":      {"1500,3000,,no,1\n3000,3000,,yes,0\n900,900,,yes,0\n", "killed_without_nudge:1 ceiling_below_floor:2 killed_without_nudge:2 no_uncensored_window:0"},
	} {
		t.Run(name, func(t *testing.T) { measured(t, write(t, header+c.rows)).notes("findings", c.want) })
	}
}

func TestPrescription(t *testing.T) {
	const figures = "prescription.[window,nudge_at,ceiling,wrap_up_assumed]"
	t.Run("the latest uncensored window, capped or not", func(t *testing.T) {
		r := measured(t, write(t, header+uncappedRows+"100,9000,,no,1\n8000,8000,,yes,1\n"))
		r.has(figures, "[2,105,605,true]")
		r.notes("warnings", "larger_closer:2 few_closers:2")
		r.says("assumed")
	})
	t.Run("an assumed wrap-up grows with the work", func(t *testing.T) {
		r := measured(t, write(t, header+strings.Repeat("100001,,,no,1\n", 19)))
		r.has(figures, "[1,105002,125004,true]")
		r.notes("warnings", "")
	})
	t.Run("the longest wrap-up where kills hide some", func(t *testing.T) {
		r := measured(t, write(t, header+uncappedRows+
			"2700,3000,2000,no,1\n3000,3000,2000,yes,0\n2100,2200,2000,no,1\n2200,2200,2000,yes,0\n"))
		r.has(figures, "[1,4200,5600,false]")
	})
	t.Run("none from censored windows", func(t *testing.T) {
		r := measured(t, write(t, header+"500,900,,no,1\n900,900,,yes,0\n950,900,,yes,0\n"))
		r.has("[prescription,windows.0.censored_median,windows.0.censored_median_above]", "[null,null,950]")
		r.says("with no ceiling")
		r.says("> 950")
	})
	t.Run("none without a closer", func(t *testing.T) {
		r := measured(t, write(t, header+"500,,,no,0\n"))
		r.has("[prescription,findings,windows.0.floor,windows.0.tokens_per_close]", "[null,[],null,null]")
		r.says("finished no work")
	})
}

func TestArmsAreComparedUnderOneCeiling(t *testing.T) {
	rows := "arm," + header + strings.Repeat("told,50,100,,no,2\ncontrol,100,100,,yes,0\n", 4) +
		strings.Repeat("control,50,200,,no,1\ntold,50,200,,no,1\n", 2) + "other\x1b[2J,9,300,,no,1\n"
	r := measured(t, write(t, rows))
	r.has("windows.#.count", "[4,4,2,2,1]")
	r.has("comparisons.#.[baseline,baseline_window,arm_window]", `[["control",2,1],["control",3,4],["control",3,5]]`)
	r.says("Finished some work 0/4 (0%) 4/4 (100%) 0.029 Killed 4/4 (100%) 0/4 (0%) 0.029") // 2/70
	r.says("not interleaved")
	r.says("Windows 3 and 5 are compared although their ceilings differ")
}

func TestManyWindowsKeepTheTextShort(t *testing.T) {
	rows := header + uncappedRows
	for i := range 500 {
		rows += fmt.Sprintf("%d,%[1]d,,yes,0\n", 90_000_000_000+i)
	}
	r := measured(t, write(t, rows))
	r.has("windows.#", "501")
	r.says("12 of 501")
	r.says("Window 1, had it run")
}

func TestReplayMatchesRunningUnderTheCeiling(t *testing.T) {
	rng := rand.New(rand.NewPCG(1, 2))
	for range 200 {
		w := &Window{}
		for range 1 + rng.IntN(20) {
			w.runs = append(w.runs, run{tokens: 1 + rng.IntN(12), closed: rng.IntN(3)})
		}
		w.measure()
		for _, p := range w.Ceilings {
			capped := &Window{Ceiling: &p.Ceiling}
			for _, r := range w.runs {
				if r.tokens > p.Ceiling {
					r = run{tokens: p.Ceiling, killed: true}
				}
				capped.runs = append(capped.runs, r)
			}
			capped.measure()
			if want := (Replay{p.Ceiling, *ratio(capped.Closers, capped.Count), *capped.TokensPerClose}); p != want {
				t.Fatalf("%v: got %v, want %v", w.runs, p, want)
			}
		}
		if n := len(w.Ceilings); w.Closers > 0 && (n == 0 || w.Ceilings[0].Ceiling != *w.Floor || w.Ceilings[n-1].Ceiling != *w.LargestCloser) {
			t.Fatalf("%v: %v does not span the closers", w.runs, w.Ceilings)
		}
	}
}

func TestTheExampleHistory(t *testing.T) {
	want, err := os.ReadFile("testdata/history.txt")
	if err != nil {
		t.Fatal(err)
	}
	t.Chdir("../..")
	if text := measured(t, "examples/history.csv").text; strings.ReplaceAll(string(want), "\r", "") != text {
		t.Errorf("testdata/history.txt should be:\n%s", text)
	}
}
