package tasks

import (
	"bytes"
	"encoding/json"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"regexp"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"
	"github.com/google/go-cmp/cmp/cmpopts"
)

// mustRead also checks that what it read survives the canonical form.
func mustRead(t *testing.T, text string, o Options) (list []Task, remarks string) {
	t.Helper()
	o.Notify = func(remark string) { remarks += remark + "\n" }
	list, err := Read("t", strings.NewReader(text), o)
	if err != nil {
		t.Fatalf("%s: %v", text, err)
	}
	checkReadsBack(t, list, Options{variables: o.variables, promptOnly: o.promptOnly, OwnGrader: o.OwnGrader, FirstReleaseRules: o.FirstReleaseRules}, strings.Contains(remarks, "warning: "))
	return list, remarks
}

func checkReadsBack(t *testing.T, list []Task, o Options, warned bool) {
	t.Helper()
	var canonical bytes.Buffer
	for _, task := range list {
		if err := json.NewEncoder(&canonical).Encode(task); err != nil {
			t.Fatal(err)
		}
	}
	o.Notify = func(remark string) {
		if !warned && strings.HasPrefix(remark, "warning: ") {
			t.Errorf("the canonical form gets a new %s", remark)
		}
	}
	again, err := Read("canonical", &canonical, o)
	if diff := cmp.Diff(list, again); err != nil || diff != "" {
		t.Errorf("the canonical form reads back differently: %v\n%s", err, diff)
	}
}

func task(question string, answers ...string) Task { return Task{Question: question, Answer: answers} }

func (t Task) with(change func(*Task)) Task { change(&t); return t }

func (t Task) graded(grader string) Task { t.Grader = grader; return t }

func TestRows(t *testing.T) {
	system := func(t *Task) { t.History = []Message{{"system", "Be brief."}} }
	for _, c := range []struct {
		text   string
		want   Task
		remark string
	}{
		{`{"question": " Q ", "answer": 0}`, task("Q", "0"), ""},
		{`{"Prompt": "Q", "Ideal": false}`, task("Q", "false"), ""},
		{`{"input": "Q", "target": [1.50, 12345678901234567890, "x", null]}`, task("Q", "1.50", "12345678901234567890", "x"), ""},
		{`{"problem": "cafe\u0301", "expected": "007"}`, task("café", "007"), ""},
		{"问题,答案\n几点？,三点", task("几点？", "三点"), ""},
		{"q,a\nQ,1", task("Q", "1"), ""},
		{"question,answer\nQ,\"['a', 'b']\"", task("Q", "a", "b"), ""},
		{"question,answer\n\"[1, 2]\",\"[2, 1]\"", task("[1, 2]", "[2, 1]"), ""},
		{"question,answer,tags\nQ,a|b,\"x, y\"", task("Q", "a|b").with(func(t *Task) { t.Tags = []string{"x", "y"} }), ""},
		{`{"question": "Q", "answer": 1, "category": "a, b"}`, task("Q", "1").with(func(t *Task) { t.Tags = []string{"a, b"} }), ""},

		{`{"question": "Q", "answer": "9 * 2 = 18\n#### 1,018"}`, task("Q", "1,018"), ""},
		{`{"question": "Q", "answer": ["#### Title"]}`, task("Q", "#### Title"), ""},
		{`{"question": "Q", "answer": "#####"}`, task("Q", "#####"), ""},
		{`{"problem": "Q", "solution": "So $\\boxed{\\frac{1}{2}}$."}`, task("Q", `\frac{1}{2}`), `last \boxed{}`},

		{`{"question": "Q", "answer": {"n": 1.50, "ok": true}}`, task("Q", `{"n":1.50,"ok":true}`).graded("json"), "json grader"},
		{`{"question": "Q", "answer": [{"n": 1}, {"n": 2}], "grader": "JSON"}`, task("Q", `{"n":1}`, `{"n":2}`).graded("json"), ""},
		{`{"question": "Q", "answer": ["a", "b"], "grader": "json"}`, task("Q", `["a","b"]`).graded("json"), ""},
		{"question,answer,grader\nQ,['ab'],regex", task("Q", "['ab']").graded("regex"), ""},
		{`{"question": "Q", "answer": 3, "tolerance": 0.010}`, task("Q", "3").with(func(t *Task) { t.Tolerance = "0.010" }), ""},
		{"question,answer,tolerance\nQ,3,1%", task("Q", "3").with(func(t *Task) { t.Tolerance = "1%" }), ""},

		{`{"input": [{"role": "system", "content": "Be brief."}, {"role": "user", "content": "Q"}], "ideal": 1}`, task("Q", "1").with(system), ""},
		{`{"input": [{"role": "user", "content": "Q"}, {"role": "developer", "content": "Be brief."}], "ideal": 1}`, task("Q", "1").with(system), ""},
		{`{"input": [{"role": "system", "content": "Q"}], "ideal": 1}`, task("Q", "1"), ""},
		{`{"messages": [{"role": "user", "content": [{"type": "text", "text": "Q"}]}, {"role": "assistant", "content": "1"}]}`, task("Q", "1"), "last message"},
		{
			`{"messages": [{"role": "user", "content": "A"}, {"role": "assistant", "content": "B"}, {"role": "user", "content": "Q"}], "answer": 1}`,
			task("Q", "1").with(func(t *Task) { t.History = []Message{{"user", "A"}, {"assistant", "B"}} }), "",
		},
		{`{"system": "Be brief.", "question": "Q", "answer": 1}`, task("Q", "1").with(system), "system message"},
		{`{"passage": "P", "question": "Q", "answer": true}`, task("P\n\nQ", "true"), `"passage" is sent in front`},
		{`{"instruction": "I", "input": "Q", "output": 1}`, task("I\n\nQ", "1"), `"instruction" is sent in front`},
		{`{"instruction": "I", "input": "", "output": 1}`, task("I", "1"), ""},

		{"What is 1,000 + 1?\t1001\n", task("What is 1,000 + 1?", "1001"), "no header"},
		{"Which letter is first?,A\n", task("Which letter is first?", "A"), "no header"},
		{"n1,What is 1+1?,2\n", task("What is 1+1?", "2"), "read as id, question, answer"},

		{`{"question": "Q", "answer": "a", "expected": "b"}`, task("Q", "a"), `warning: t:1: the truth is read from "answer", but "expected" could be meant`},
		{`{"question": "Q", "answer": "\frac{1}{2}"}`, task("Q", "\frac{1}{2}"), "U+000C"},
		{`{"question": "Q\u00a0?", "answer": 1}`, task("Q\u00a0?", "1"), "no-break"},
		{"question,answer\nQ,1.23457E+19", task("Q", "1.23457E+19"), "spreadsheet rounded"},
		{"question,answer\nQ,01/02/2024", task("Q", "01/02/2024"), "day or the month"},
		{`{"question": "Q", "answer": 3, "tolernce": 1}`, task("Q", "3"), `did you mean "tolerance"`},
	} {
		got, remarks := mustRead(t, c.text, Options{})
		if diff := cmp.Diff([]Task{c.want}, got, cmpopts.IgnoreFields(Task{}, "ID", "Columns")); diff != "" {
			t.Errorf("%s:\n%s", c.text, diff)
		}
		if !strings.Contains(remarks, c.remark) || (c.remark == "") != (remarks == "") {
			t.Errorf("%s: remarks %q, want %q", c.text, remarks, c.remark)
		}
	}
}

func TestChosenFields(t *testing.T) {
	for text, o := range map[string]Options{
		"Frage;Antwort\nQ;1": {QuestionField: "frage", AnswerField: "antwort"},
		`{"question": "Q", "context": "C", "answer": "no", "gold": 1}`:        {QuestionField: "question", AnswerField: "gold"},
		`{"vars": {"ask": "Q"}, "answers": {"text": ["1"], "start": [7]}}`:    {QuestionField: "vars.ask", AnswerField: "answers.text"},
		`{"data": [{"ask.text": "Q", "answer": 1}], "notes": [{"by": "me"}]}`: {QuestionField: "ask.text"},
	} {
		if got, _ := mustRead(t, text, o); got[0].Question != "Q" || !cmp.Equal(got[0].Answer, []string{"1"}) {
			t.Errorf("%s: got %+v", text, got)
		}
	}
}

func TestChoices(t *testing.T) {
	want := task("Q?\nOptions:\n(A) red\n(B) green\n(C) blue", "B")
	const colours = `{"question": "Q?", "choices": ["red", "green", "blue"], "answer": %s}` + "\n"
	for _, text := range []string{
		fmt.Sprintf(colours, `"B"`),
		fmt.Sprintf(colours, `"(b)"`),
		fmt.Sprintf(colours, `"Green"`),
		fmt.Sprintf(colours, `"B. green"`),
		fmt.Sprintf(colours+colours, "1", "0"),
		fmt.Sprintf(colours+colours, `"2"`, `"3"`),
		fmt.Sprintf(colours+colours, `"B"`, `"red"`),
		`{"question": "Q?", "options": ["A. red", "B. green", "C. blue"], "answer": "B"}`,
		`{"question": "Q?", "options": {"C": "blue", "B": "green", "A": "red"}, "answer": "B"}`,
		`{"question": "Q?", "choices": {"text": ["red", "green", "blue"], "label": ["1", "2", "3"]}, "answerKey": "2"}`,
		`{"question": "Q?", "choices": [{"label": "A", "text": "red"}, {"label": "B", "text": "green"}, {"label": "C", "text": "blue"}], "answer": "B"}`,
		`{"question": "Q?\nOptions:\n(A) red\n(B) green\n(C) blue", "choices": ["red", "green", "blue"], "answer": "B"}`,
		"question,choices,answer\nQ?,\"['red', 'green', 'blue']\",B",
		"question,A,B,C,D,answer\nQ?,red,green,blue,,B",
		"question,Option A,Option B,Option C,answer\nQ?,red,green,blue,green",
	} {
		if got, _ := mustRead(t, text, Options{}); !cmp.Equal(want, got[0], cmpopts.IgnoreFields(Task{}, "ID", "Columns")) {
			t.Errorf("%s: got %+v", text, got[0])
		}
	}

	const digits = `{"question": "Q?", "choices": ["3", "1", "2", "8"], "answer": %s}` + "\n"
	for text, want := range map[string][]string{
		fmt.Sprintf(digits, `"2"`):           {"C"},
		fmt.Sprintf(digits+digits, "1", "8"): {"B"},
		fmt.Sprintf(digits+digits, "3", "0"): {"D"},
		"Q?,w,x,yes,z,C":                     {"C"},

		`{"question": "Q?", "choices": ["B", "A", "none"], "answer": "A"}` + "\n" + fmt.Sprintf(digits, `"D"`): {"A"},
	} {
		if got, _ := mustRead(t, text, Options{}); !cmp.Equal(got[0].Answer, want) {
			t.Errorf("%s: got %q, want %q", text, got[0].Answer, want)
		}
	}
}

func TestBadFiles(t *testing.T) {
	const ok = `{"id": "a", "question": "Q", "answer": 1}` + "\n"
	for _, c := range []struct{ text, want string }{
		{"", "t: the file is empty"},
		{ok + `{"question": "Q", "answer": 1`, "t:2: broken JSON"},
		{`{question: "Q", answer: 1}`, "t:1: broken JSON"},
		{ok + "\n" + ok, `t:3: duplicate id "a", first used on line 1`},
		{`{"question": "Q", "anwser": 1}`, "t:1: no answer among the fields \"question\", \"anwser\"\nhint: call the field \"answer\", or name it with --answer-field"},
		{`{"question": "Q", "answer": null}`, `t:1: no answer: "answer" is empty`},
		{`{"question": "Q", "answer": [" "]}`, `t:1: no answer: "answer" is empty`},
		{`{"question": "Q", "A": "x", "B": "y"}`, "t:1: no answer among"},
		{`{"question": "", "answer": 1}`, `t:1: no question: "question" is empty`},
		{`{"question": [], "answer": 1}`, `t:1: no question`},
		{`{"question": {"lang": "en", "wording": "What?"}, "answer": 1}`, `--question-field question.wording`},
		{`{"question": ["Q", "R"], "answer": 1}`, `message 1 of "question" is not a chat message`},
		{`{"input": [{"role": "user", "content": [{"type": "image_url"}]}], "ideal": 1}`, "such as an image"},
		{`{"input": [{"role": "tool", "content": "x"}], "ideal": 1}`, `has the role "tool"`},
		{`{"input": [{"role": "user", "content": "Q"}, {"role": "assistant", "content": "So"}], "ideal": 1}`, "another truth"},
		{`{"question": "Q", "answer": [[1, 2]]}`, `set "grader": "json"`},
		{`{"id": [1], "question": "Q", "answer": 1}`, `"id" must be text or a number`},
		{"question,answer\nQ,#REF!", "t:2: the answer is the spreadsheet error #REF!"},
		{"Frage,Antwort\nWas ist 1+1?,2", "t:1: no column is named question or answer"},
		{"id,question\n1,What is it?", `t:2: no answer among the fields "id", "question"`},
		{"1,What is it?\n2,And this?", "t:1: no column is named question or answer"},
		{"What is 1+1?,2,easy", "--question-field"},
		{`{"question": "Q", "choices": ["x", "y"], "answer": "E"}`, `the answer "E" is none of the 2 options`},
		{`{"question": "Q", "choices": "x or y", "answer": "A"}`, `"choices" is not a list of options`},
		{
			`{"question": "Q", "choices": ["x", "y", "z"], "answer": 1}`,
			`t:1: the answer "1" is ambiguous, and no other row settles it: it could be option B (counting from 0) or option A (counting from 1)`,
		},
	} {
		if list, err := Read("t", strings.NewReader(c.text), Options{}); list != nil || err == nil || !strings.Contains(err.Error(), c.want) {
			t.Errorf("%s: got %v, want %q", c.text, err, c.want)
		}
	}
}

func TestMadeUpIDsAreStable(t *testing.T) {
	before, _ := mustRead(t, "question,answer\nQ,1\nR,2\nQ,1", Options{})
	after, _ := mustRead(t, `[{"input": "new", "target": 0}, {"input": "R", "target": "corrected"}]`, Options{})
	if before[1].ID != after[1].ID || before[2].ID != before[0].ID+"_2" {
		t.Errorf("before: %+v\nafter: %+v", before, after)
	}
	taken, _ := mustRead(t, "id,question,answer\n,Q,1\n"+before[0].ID+",S,1", Options{})
	if taken[0].ID == taken[1].ID {
		t.Errorf("a made-up id repeats a given one: %+v", taken)
	}
}

func TestLoad(t *testing.T) {
	t.Chdir(t.TempDir())
	if err := errors.Join(os.WriteFile("starter", []byte("question,answer\nQ,1"), 0o600), os.Mkdir("trail", 0o700)); err != nil {
		t.Fatal(err)
	}
	if list, err := Load("starter", Options{}); err != nil || len(list) != 1 {
		t.Errorf("a file did not win over the set: %d tasks, %v", len(list), err)
	}
	if _, err := Load("trail", Options{}); err != nil {
		t.Errorf("a directory hid the set: %v", err)
	}
	if _, err := Load("startr", Options{}); !errors.Is(err, fs.ErrNotExist) || !strings.Contains(err.Error(), "starter, starter-zh, trail") {
		t.Errorf("a missing file: %v", err)
	}
}

func TestPublicTaskFiles(t *testing.T) {
	const dir = "../../shared/taskfiles/"
	if _, err := os.Stat(dir); err != nil {
		t.Skip("no shared task files")
	}
	for _, c := range []struct {
		file          string
		rows, history int
		first, truths string
	}{
		{"gsm8k-test.jsonl", 200, 0, "18", `^-?[\d,]+$`},
		{"mgsm_zh.tsv", 200, 0, "18", `^-?[\d,]+$`},
		{"bbh-penguins_in_a_table.json", 146, 0, "(E)", `^\([A-E]\)$`},
		{"evals-pattern_identification-samples.v0.jsonl", 200, 1, "bar", `^(foo|bar)$`},
	} {
		list, err := Load(dir+c.file, Options{Notify: func(remark string) {
			if warningsIn(remark) != "" {
				t.Error(remark)
			}
		}})
		if first, _ := Load(dir+c.file, Options{FirstReleaseRules: true}); !cmp.Equal(first, list) {
			t.Errorf("%s is not read as by the first release", c.file)
		}
		if err != nil || len(list) != c.rows || list[0].Answer[0] != c.first {
			t.Fatalf("%s: %d tasks, %v", c.file, len(list), err)
		}
		truth := regexp.MustCompile(c.truths)
		for _, task := range list {
			if len(task.Answer) != 1 || !truth.MatchString(task.Answer[0]) || len(task.History) != c.history || task.Chinese() != (c.file == "mgsm_zh.tsv") {
				t.Errorf("%s: %+v", c.file, task)
			}
		}
		checkReadsBack(t, list, Options{}, false)
	}
}

func TestChinese(t *testing.T) {
	for question, want := range map[string]bool{
		"北京有多少个区？":                      true,
		"strawberry 里有几个 r？":            true,
		"What does 你好 mean in English?": false,
		"東京都の人口は何人ですか？":                 false,
		"大韓民國의 수도는 어디입니까?":              false,
		"1 + 1 = ?": false,
		"日语里的「の」是什么意思？请用一句话简要回答这个问题。": true,
	} {
		if got := (Task{Question: question}).Chinese(); got != want {
			t.Errorf("%s: got %v", question, got)
		}
	}
}

func FuzzRead(f *testing.F) {
	for _, seed := range []string{
		`{"id": 1, "question": "Q", "answer": "x\n#### 2", "tags": "a,b", "tolerance": "1%"}`,
		`{"input": [{"role": "system", "content": "S"}, {"role": "user", "content": "Q"}], "ideal": {"a": [1]}}`,
		`{"question": "Q", "choices": ["A. x", "B. y"], "answer": ["B"], "grader": "set"}`,
		"question,A,B,answer,context\nQ,x,y,0,C\n", "What is it?\t1\n", `{"problem": "Q", "solution": "\\boxed{1}"}`,
	} {
		f.Add(seed)
	}
	samples, _ := filepath.Glob("testdata/*/*.*")
	for _, name := range samples {
		data, _ := os.ReadFile(name)
		f.Add(string(data))
	}
	f.Fuzz(func(t *testing.T, text string) {
		for _, o := range []Options{{}, {OwnGrader: true}, prompted("question"), prompted("question", "context"), {variables: []string{"id"}}} {
			if list, err := Read("t", strings.NewReader(text), o); err == nil {
				checkReadsBack(t, list, o, true)
			}
		}
	})
}

func BenchmarkRead(b *testing.B) {
	const question = "A shop sells %[1]d boxes of pens on Monday and twice as many on Tuesday. How many boxes does it sell on the two days together?"
	for _, format := range []struct{ name, header, row string }{
		{"jsonl", "", `{"id": "task_%[1]d", "question": "` + question + `", "answer": ["%[2]d"], "tags": ["sums"]}` + "\n"},
		{"columns", "", `{"id": "task_%[1]d", "question": "` + question + `", "answer": %[2]d, "level": 3, "source": "book", "explanation": "` + question + `", "lang": "en"}` + "\n"},
		{"csv", "id,question,answer,tags\n", "task_%[1]d," + question + ",%[2]d,sums\n"},
	} {
		for _, rows := range []int{1000, 500_000} {
			b.Run(fmt.Sprint(format.name, "/", rows), func(b *testing.B) {
				text := []byte(format.header)
				for i := range rows {
					text = fmt.Appendf(text, format.row, i, 3*i)
				}
				path := b.TempDir() + "/tasks." + format.name
				if err := os.WriteFile(path, text, 0o600); err != nil {
					b.Fatal(err)
				}
				b.SetBytes(int64(len(text)))
				b.ReportAllocs()
				for b.Loop() {
					if _, err := Load(path, Options{}); err != nil {
						b.Fatal(err)
					}
				}
			})
		}
	}
}
