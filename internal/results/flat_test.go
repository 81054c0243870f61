package results

import (
	"fmt"
	"math"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"worthit/internal/analysis"
	"worthit/runner"
)

// loadTables saves each name and content in a new folder, and loads them in order.
func loadTables(t testing.TB, o Options, files ...string) (*analysis.Run, *Set, error) {
	t.Helper()
	dir := t.TempDir()
	var paths []string
	for file := range slices.Chunk(files, 2) {
		paths = append(paths, filepath.Join(dir, file[0]))
		if err := os.MkdirAll(filepath.Dir(filepath.Join(dir, file[0])), 0o700); err != nil {
			t.Fatal(err)
		}
		if err := os.WriteFile(filepath.Join(dir, file[0]), []byte(file[1]), 0o600); err != nil {
			t.Fatal(err)
		}
	}
	run := new(analysis.Run)
	set, err := Loader{Options: o}.Load(paths, run)
	if err == nil {
		t.Cleanup(func() { _ = set.Close() })
	}
	return run, set, err
}

// gridOf writes a run as "task: outcome outcome", round by round and arm by arm, with "." for a missing attempt.
func gridOf(run *analysis.Run) string {
	var lines []string
	for _, task := range run.Tasks {
		line := task.ID + ":"
		for _, row := range task.Rows {
			if line += " " + string(row.Outcome()); !row.Ran() {
				line += "."
			}
		}
		lines = append(lines, line)
	}
	return strings.Join(lines, "; ")
}

func TestATableIsReadAsPeopleSaveIt(t *testing.T) {
	const two = "q: correct wrong"
	for _, c := range []struct{ name, content, want string }{
		{"words", "task,arm,correct\nq,a,TRUE\nq,b,no\n", two},
		{"numbers", "task,arm,correct\nq,a,1.00\nq,b,0.0\n", two},
		{"pass and fail", "Task ID;ARM;Passed\r\nq ;a;Pass\r\nq;b ;FAIL\r\n", two},
		{"JSONL with keys in any order", `{"task":"q","arm":"a","correct":true}` + "\n" + `{"correct":0,"arm":"b","task":"q"}`, two},
		{"YAML", "- {task: q, arm: a, correct: yes}\n- {task: q, arm: b, correct: no}\n", two},
		{"a column named type", `{"type":"settings","task":"q","arm":"a","correct":true}` + "\n" + `{"task":"q","arm":"b","correct":false}`, two},
		{"only full marks are correct", "task,arm,score\nq,a,0.9999999999999999\nq,b,0.999\n", two},
		{"the best score need not be full marks", "task,arm,score\nq,a,0.8\nq,b,0.2\n", "q: wrong wrong"},
		{"percentages", "task,arm,score\nq,a,100%\nq,b,85 %\n", two},
		{"a score in words", "task,arm,score\nq,a,true\nq,b,fail\n", two},
		{"correct wins over a score", "task,arm,correct,score\nq,a,1,0.7\nq,b,0,1\n", two},
		{"an outcome alone", "task,arm,outcome\nq,a,Timed out\nq,b,no-answer\n", "q: timeout no_answer"},
		{"an outcome in place of a grade", "task,arm,correct,outcome\nq,a,1,ok\nq,b,NA,error\n", "q: correct error"},
		{"an error in the grade", "task,arm,correct\nq,a,1\nq,b,ERROR\n", "q: correct error"},
		{"repeats from 0, out of order", "task,arm,repeat,correct\nq,a,1,0\nq,a,0,1\n", two},
		{"seeds as repeats", "task,arm,repeat,correct\nq,a,42,1\nq,a,1234,0\nq,b,8,0\nq,b,7,1\n", "q: correct correct wrong wrong"},
		{"a round that one arm lacks", "task,arm,repeat,correct\nq,a,1,0\nq,a,2,1\nq,b,2,0\n", two + " wrong ."},
		{"one arm counts from 0", "task,arm,repeat,correct\nq,a,0,1\nq,a,1,0\nq,b,1,0\nq,b,2,1\n", two + " wrong correct"},
		{"one arm lacks round 0", "task,arm,repeat,correct\nq,a,0,0\nq,a,1,1\nq,b,1,0\n", two + " wrong ."},
		{"each task has its own repeats", "task,arm,epoch,correct\nq,a,70,1\nq,b,71,0\nr,a,72,1\nr,b,73,1\ns,a,74,0\ns,b,74,0\n", two + "; r: correct correct; s: wrong wrong"},
		{"pass is no grade", "task,arm,pass,score\nq,a,1,1\nq,b,1,0\n", two},
		{"a heading that asks", "Task,Arm,Correct?\nq,a,1\nq,b,0\n", two},
		{"Python's NaN", `{"task":"q","arm":"a","correct":true,"cost_usd":NaN}` + "\n" + `{"task":"q","arm":"b","correct":false}`, two},
		{"a question spaced in two ways", "task,arm,correct,question\nq,a,1,a  cat\nq,b,0,a cat \n", two},
		{"rows as repeats", "task,arm,correct\nq,a,1\nq,a,0\n", two},
		{"a missing attempt", "task,arm,correct\nq,a,1\nq,b,0\nr,b,1\n", two + "; r: . correct"},
		{"an accent saved in two ways", "task,arm,correct\nq,caf\u00e9,1\nr,cafe\u0301,0\n", "q: correct; r: wrong"},
		{"an escaped formula", "task,arm,correct\n'=1+1,a,1\n'tis,a,0\n", "=1+1: correct; 'tis: wrong"},
		{"a truth with a comma", "task,arm,correct,truth,latency_ms\nq,a,1,\"1,5\",52.113\nq,b,0,\"1,5\",7.5\n", two},
	} {
		if run, _, err := loadTables(t, Options{}, "r.txt", c.content); err != nil {
			t.Errorf("%s: %v", c.name, err)
		} else if got := gridOf(run); got != c.want {
			t.Errorf("%s: got %q, want %q", c.name, got, c.want)
		}
	}
}

func TestABadTableIsRefusedWithItsLine(t *testing.T) {
	manyArms, sparse := "task,arm,correct\n", "task,arm,repeat,correct\n"
	for i := range 1000 {
		manyArms, sparse = manyArms+fmt.Sprintf("q,arm%d,1\n", i), sparse+fmt.Sprintf("q%d,a,0,1\nq0,a,%d,1\n", i, i+1)
	}
	for content, want := range map[string]string{
		"task,arm,correct\nq,a,1\nq,b,\n":                              "r.csv:3: this row has no grade",
		"task,arm,score\nq,a,NaN\n":                                    "r.csv:2: this row has no grade",
		"task,arm,correct\nq,a,0.5\n":                                  "partial credit goes in a column named score",
		"task,arm,score\nq,a,1\nq,b,7\n":                               `r.csv:3: "score" is "7", and a score goes from 0 to 1`,
		"task,arm,score\nq,a,nan%\n":                                   "which is not a number",
		"task,arm,correct,outcome\nq,a,1,error\n":                      `r.csv:2: "correct" is "1", but the outcome is "error"`,
		"task,arm,correct,outcome\nq,a,1,great\n":                      `the outcome "great" is unknown`,
		"task,arm,outcome\nq,a,success\n":                              `the outcome "success" says only that the attempt came to an end`,
		"task,arm,correct,question\nq,a,1,cat\nq,b,1,dog\n":            `r.csv:3: task "q" is another question here`,
		"task,arm,correct,group\nq,a,1,x\nq,b,1,y\n":                   `r.csv:3: task "q" is in the group "y" here`,
		"task,arm,correct\nq,,1\n":                                     "r.csv:2: the arm is blank",
		"task,arm,repeat,correct\nq,a,1,1\nq,b,1,1\nq,a,1,0\n":         `r.csv:4: task "q" has the same repeat twice in arm "a", here and on line 2`,
		"task,arm,repeat,correct\nq,a,1,1\nq,a,,0\n":                   "line 2 has a repeat, and line 3 has none",
		"task,arm,repeat,correct\nq,a,,1\nq,a,1,0\n":                   "line 3 has a repeat, and line 2 has none",
		"task,arm,repeat,correct\nq,a,-1,1\n":                          "which is negative",
		"task,arm,correct,cost_usd\nq,a,1,-1\n":                        "which is negative",
		"task,arm,correct,cost_usd\nq,a,1,1e308\n":                     "too large",
		"task;arm;correct;latency_ms\nq;a;1;1.500\nq;b;1;7,5\n":        "the point in a number on line 2 may set thousands apart",
		"task;arm;correct;latency_ms\nq;b;1;7,5\nq;a;1;1.500\n":        "r.csv:3:",
		"task,arm,correct,Correct\nq,a,1,0\n":                          "occurs twice",
		"task,arm,correct\nq,a,1\nr,b,1\n":                             "no task has a result in every arm",
		"task,model,correct\nq,a,1\n":                                  "no column is named arm",
		"question,answer\n1+1,2\n":                                     "a task file is for `worthit run --tasks`",
		`{"question":"1+1","answer":"2"}`:                              "this looks like a task file",
		`{"format":1,"trusted":true,"arms":[{"name":"a"}],"tasks":[]}`: "this is a JSON report",
		manyArms: "r.csv:102: there are over 100 arms",
		sparse:   "2,000 attempts are too few for 1,000 tasks, 1 arm and 1,001 rounds",
	} {
		if _, _, err := loadTables(t, Options{}, "r.csv", content); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%.80q: got %v, want %q", content, err, want)
		}
	}
}

func TestTheScorerNamesATablesColumn(t *testing.T) {
	const content = "task,arm,outcome,correct,style\nq,a,wrong,0,1\nq,b,correct,1,0.5\nq,c,error,0,\n"
	run, _, err := loadTables(t, Options{Scorer: "style"}, "r.csv", content)
	if err != nil || gridOf(run) != "q: correct wrong error" {
		t.Errorf("got %q and %v", gridOf(run), err)
	}
	if _, _, err := loadTables(t, Options{Scorer: "tone"}, "r.csv", content); err == nil || !strings.Contains(err.Error(), "no column is named tone") {
		t.Error(err)
	}
}

func TestATaskTakesWhatAnyOfItsRowsSays(t *testing.T) {
	run, set, err := loadTables(t, Options{}, "r.csv", "task,arm,correct,group,truth,tags,question\nq,a,1,,4,,\nr,a,0,,,,\nq,b,0,g,,x,why\nr,b,1,g,,,\n")
	if err != nil {
		t.Fatal(err)
	}
	task, err := set.Task(run.Tasks[0].Ref)
	if got := fmt.Sprintln(task.Group, task.Answer, task.Tags, task.Question); err != nil || got != "g [4] [x] why\n" {
		t.Errorf("got %q and %v", got, err)
	}
	if units := analysis.Summarise(run, analysis.Options{}).Run.Units; units != 1 || gridOf(run) != "q: correct wrong; r: wrong correct" {
		t.Errorf("got %d units and %q", units, gridOf(run))
	}
}

func TestArmsOfSeveralTables(t *testing.T) {
	const header = "task,arm,repeat,correct\n"
	for _, c := range []struct {
		files      []string
		arms, grid string
	}{
		{[]string{"x.csv", header + "q,b,1,1\n", "y.csv", header + "q,a,1,0\n"}, "b a", "q: correct wrong"},
		{[]string{"x.csv", header + "q,a,1,1\n", "y.csv", header + "r,a,1,0\n"}, "a", "q: correct; r: wrong"},
		{[]string{"x.csv", header + "q,a,1,1\n", "y.csv", header + "q,a,2,0\n"}, "a", "q: correct wrong"},
		{[]string{"x.csv", header + "q,a,1,1\n", "y.csv", header + "q,a,1,0\n"}, "a/x a/y", "q: correct wrong"},
		{[]string{"old/r.csv", header + "q,a,1,1\n", "new/r.csv", header + "q,a,1,0\n"}, "a/old a/new", "q: correct wrong"},
	} {
		run, _, err := loadTables(t, Options{}, c.files...)
		if err != nil {
			t.Fatal(err)
		}
		if arms := strings.Join(run.Settings().ArmNames(), " "); arms != c.arms || gridOf(run) != c.grid {
			t.Errorf("%q: got the arms %q and %q", c.files, arms, gridOf(run))
		}
	}
	if _, _, err := loadTables(t, Options{}, "x.csv", header+"q,a,1,1\n", "y.csv", header+"q,a,1,1\n"); err == nil || !strings.Contains(err.Error(), "or a copy of it") {
		t.Error(err)
	}
}

func TestArmsAreNamedByWhatDiffers(t *testing.T) {
	of := func(path, model string, traits ...string) *arm {
		s := &source{Arm: &Arm{Model: model}, path: path}
		for trait := range slices.Chunk(traits, 2) {
			s.Traits = append(s.Traits, Trait{trait[0], trait[1]})
		}
		return &arm{sources: []*source{s}}
	}
	long := strings.Repeat("Think hard. ", 5)
	for want, arms := range map[string][]*arm{
		"big":                          {of("x", "lab/big", "seed", "1")},
		"x":                            {of("logs/x.json.gz", "")},
		"big small":                    {of("x", "lab/big", "seed", "1"), of("y", "lab/small", "seed", "2")},
		"one/big two/big":              {of("x", "one/big"), of("y", "two/big")},
		"effort=low effort=unset":      {of("x", "m", "seed", "1", "effort", "low"), of("y", "m", "seed", "1")},
		"m/effort=low m/effort=high n": {of("x", "m", "effort", "low"), of("y", "m", "effort", "high"), of("z", "n", "effort", "low")},
		"prompt1 prompt2":              {of("x", "m", "prompt", long), of("x", "m", "prompt", "Hi")},
		"monday tuesday":               {of("monday.eval", "m"), of("tuesday.eval", "m")},
		"m m#2":                        {of("x", "m"), of("x", "m")},
	} {
		nameArms(arms)
		var names []string
		for _, a := range arms {
			names = append(names, a.name)
		}
		if got := strings.Join(names, " "); got != want {
			t.Errorf("got %q, want %q", got, want)
		}
	}
}

// FuzzTable checks that a table is refused, or gives a run whose figures are sound and whose text can be read again.
func FuzzTable(f *testing.F) {
	f.Add("task,arm,repeat,correct,score,outcome,group,reply,cost_usd,latency_ms,output_tokens\nq,a,1,1,0.5,,g,hi,0.1,1.500,3\nq,b,1,,,error,g,,,,\n")
	f.Add("task;arm;score;input_tokens;counted\nq;a;85%;1,500;true\nq;b;0,5;;\nr;c;1;NA;false\n")
	f.Add(`[{"task":1,"arm":"a","correct":true,"truth":["x"],"tags":["t"]},{"task":1,"arm":"a","outcome":"ungraded"}]`)
	f.Fuzz(func(t *testing.T, content string) {
		run, set, err := loadTables(t, Options{}, "r", content)
		if err != nil {
			return
		}
		for _, a := range analysis.Summarise(run, analysis.Options{}).Arms {
			for _, x := range []*float64{a.Accuracy, a.MeanScore, a.Cost, a.MeanInput, a.MeanOutput} {
				if x != nil && (math.IsNaN(*x) || math.IsInf(*x, 0) || *x < 0) || a.Latency != nil && math.IsNaN(a.Latency.Mean) {
					t.Fatalf("a figure is unsound: %+v", a)
				}
			}
		}
		for _, task := range run.Tasks {
			if stored, err := set.Task(task.Ref); err != nil || stored.ID != task.ID {
				t.Fatalf("task %q came back as %q: %v", task.ID, stored.ID, err)
			}
			for _, row := range task.Rows {
				var a *runner.Attempt
				if !row.Ran() {
					continue
				}
				if a, err = set.Attempt(row.Ref); err != nil || a.Task != task.ID || a.Outcome != row.Outcome() {
					t.Fatalf("an attempt at %q came back as %+v: %v", task.ID, a, err)
				}
			}
		}
	})
}
