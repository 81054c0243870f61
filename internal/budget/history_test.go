package budget

import (
	"fmt"
	"strings"
	"testing"
)

func TestHistoriesAsPeopleWriteThem(t *testing.T) {
	for name, content := range map[string]string{
		"CSV":         header + "1200,,,false,1\n800,0,0,0,0\n3000,3000,2500,true,0\n",
		"pandas":      "," + header + "0,1200.0,NaN,NaN,False,True\n1,800.0,inf,<NA>,False,False\n2,3000.0,3000.0,2500.0,True,False\n",
		"spreadsheet": "\uFEFFRun;Tokens;Ceiling;Nudged at;Killed;Closed\r\na;1 200;none;-;No;yes\r\nb;800;uncapped;n/a;;no\r\nc;3 000;3 000;2 500;Yes;0\r\nTotal;5 000;3 000;;;1\r\n",
		"JSONL": `{"tokens":1200,"ceiling":null,"nudged_at":null,"killed":false,"closed":1}
{"tokens":800}
{"tokens":"3,000","ceiling":3e3,"nudgedAt":2500,"killed":1,"closed":false,"note":{"a":[]}}`,
	} {
		t.Run(name, func(t *testing.T) {
			measured(t, write(t, content)).has("windows.#.[ceiling,count,closed,killed,nudged,tokens_per_close]",
				"[[null,2,1,0,0,2000],[3000,1,0,1,1,null]]")
		})
	}
}

func TestBadHistories(t *testing.T) {
	for content, want := range map[string]string{
		"":                                      "empty",
		header:                                  "no rows",
		"spent,closed\n1,1\n":                   "no column is named tokens",
		header + "1,,,no,1\n,,,no,1\n":          "history:3: tokens has no value",
		header + "-5,,,no,1\n":                  "history:2: tokens is -5",
		header + "1.5,,,no,1\n":                 "history:2: ",
		header + "1e15,,,no,1\n":                "history:2: ",
		header + "5,big,,no,1\n":                "hint: ceiling is a number of tokens",
		header + "5,9,6,no,1\n":                 "history:2: nudged_at is 6, past the run's 5 tokens",
		header + "5,9,,maybe,1\n":               "killed",
		header + "5,9,,no,-1\n":                 "history:2: closed is -1",
		`{"tokens":5,"killed":false,"done":1}`:  `no row has the field "closed"`,
		"tokens,ceiling,died,closed\n9,9,1,0\n": `no row has the field "killed"`,
	} {
		if _, err := Measure([]string{write(t, content)}, func(string) {}); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%q: got %v, want %q", content, err, want)
		}
	}
	if _, err := Measure(nil, func(string) {}); err == nil {
		t.Error("measured no files")
	}
}

func TestAssumptionsAreRemarkedOn(t *testing.T) {
	path := write(t, "tokens,ceiling,killed,closed\n12,10,,\n")
	r := measured(t, path, path)
	r.has("windows.#.count", "[1]")
	for _, remark := range []string{"not marked killed", "closed has no value", `no row has the field "nudged_at"`, "named twice"} {
		r.says(remark)
	}
	r = measured(t, write(t, "tokens,cap,killed,closed\n10,10,yes,0\n"))
	r.says(`no row has the field "ceiling"`)
	r.notes("warnings", "killed_uncapped:1")
}

func FuzzHistory(f *testing.F) {
	f.Add(header + uncappedRows + "2300,3000,2000,no,1\n3000,3000,2000,yes,1\n")
	f.Add("arm,nudge," + header + "a,0.8,0,,,no,1\nb,5,7,9,7,no,0\n,x,7,9,1,1,1\n")
	f.Add(`{"tokens":5,"ceiling":9,"killed":false,"closed":1,"arm":"中\u001b"}`)
	f.Fuzz(func(t *testing.T, content string) {
		report, err := Measure([]string{write(t, content)}, func(string) {})
		if err != nil {
			return
		}
		render(t, report)
		if p := report.Prescription; (p == nil) == (report.NextRun == nil) || p != nil && (p.Ceiling <= p.NudgeAt || report.Windows[p.Window-1].Censored) {
			t.Errorf("prescription %+v, next run %+v", p, report.NextRun)
		}
	})
}

func BenchmarkHistory(b *testing.B) {
	var rows strings.Builder
	rows.WriteString(header)
	for i := range 100_000 {
		fmt.Fprintf(&rows, "%d,%d,,false,%d\n", 1000+i*7919%50_000, i/25_000*100_000, i%2)
	}
	path := write(b, rows.String())
	for b.Loop() {
		if _, err := Measure([]string{path}, func(string) {}); err != nil {
			b.Fatal(err)
		}
	}
}
