package tasks

import (
	"encoding/json"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"
	"github.com/google/go-cmp/cmp/cmpopts"
)

func testdata(t *testing.T, name string) string {
	t.Helper()
	data, err := os.ReadFile(filepath.Join("testdata", name))
	if err != nil {
		t.Fatal(err)
	}
	return string(data)
}

func warningsIn(remarks string) string {
	return strings.Join(slices.DeleteFunc(strings.Split(remarks, "\n"), func(line string) bool { return !strings.HasPrefix(line, "warning: ") }), "\n")
}

func TestShapes(t *testing.T) {
	var shapes map[string]struct {
		Flags    []string `json:"flags"`
		Rows     int      `json:"rows"`
		Contains []string `json:"first_question_contains"`
		Lacks    []string `json:"first_question_lacks"`
		Answers  []string `json:"first_answer_any_of"`
		Grader   string   `json:"or_grader"`
	}
	if err := json.Unmarshal([]byte(testdata(t, "shapes/expect.json")), &shapes); err != nil || len(shapes) != 26 {
		t.Fatal(len(shapes), err)
	}
	for name, want := range shapes {
		var o Options
		if len(want.Flags) > 0 {
			o.QuestionField = want.Flags[1]
		}
		list, remarks := mustRead(t, testdata(t, "shapes/"+name), o)
		got := list[0]
		has := func(text string) bool { return strings.Contains(got.Question, text) }
		if len(list) != want.Rows || slices.ContainsFunc(want.Lacks, has) || slices.ContainsFunc(want.Contains, func(text string) bool { return !has(text) }) ||
			!slices.Contains(want.Answers, strings.Join(got.Answer, ",")) || want.Grader != "" && got.Grader != want.Grader {
			t.Errorf("%s: %d tasks, the first %+v", name, len(list), got)
		}
		// A program and its input are all there, but nothing asks for the output.
		if (warningsIn(remarks) != "") != (name == "code-input-output.jsonl") {
			t.Errorf("%s: %s", name, remarks)
		}
	}
}

// The files in testdata/public were written for this test, with the field names of the sets that they are named after.
func TestPublicShapes(t *testing.T) {
	const passage = "The Elm Street depot opened in 1987 and has four loading bays."
	type want struct {
		sent         []string
		right, wrong string // replies to the first task
	}
	quiz := want{[]string{"Which tool drives a nail?", "saw", "hammer", "brush", "ladle"}, "hammer", "saw"}
	quizWithPassage := want{append([]string{"Sam is at a quiz."}, quiz.sent...), "hammer", "saw"}
	reading := want{[]string{passage, "When did the depot open?"}, "1987", "I do not know."}
	warned := map[string]string{
		"banking77": "look like indexes", "sst2": "look like indexes", "mrpc": "look like indexes", "letters-only": "look like the letters",
		"odd-options": `column "picks"`, "odd-passage": `column "scenario"`, "gsm-hard": `column "code"`, "medqa": `column "metamap_phrases"`,
		"vqa": `call that column "files"`, "other-assertions": "another tool's assertion", "truthfulqa-generation": "are prose",
		"bigbench-right-first": `"task_prefix"`, "openbookqa": `column "fact1"`, "sciq": `column "support"`, "promptfoo": `"prompts"`,
	}
	refused := map[string]string{"humaneval": "--grader-cmd", "xsum": "--answer-field", "support-intents": "--answer-field intent"}
	right := map[string]want{}
	for names, w := range map[string]want{
		"arc openbookqa commonsenseqa hellaswag sciq gpqa mmlu-pro truthfulqa-mc medmcqa aqua mathqa ceval bigbench-hf opentdb": quiz,
		"siqa race reclor belebele musr": quizWithPassage,
		"drop drop-hf squad-hf hotpotqa ragas ragas-old rag-answer-and-reference deepeval langsmith langsmith-export braintrust promptfoo dolly asdiv": reading,

		"piqa winogrande": {[]string{"To drive a nail", "brush", "hammer"}, "hammer", "brush"},
		"boolq":           {[]string{passage, "did the depot"}, "yes", "no"},
		"pubmedqa":        {[]string{passage, "Is it so?"}, "yes", "no"},
		"triviaqa":        {[]string{"When did the depot open?"}, "1987", "1988"},
		"math":            {[]string{"14 times 3"}, "42", "14"},
		"openai-item":     {[]string{passage, "depot, returns"}, "depot", "returns"},
		"banking77-named": {[]string{"My new card", "card_arrival, extra_charge"}, "card_arrival", "11"},
		"snli":            {[]string{"It rained all day.", "It was dry.", "entailment"}, "contradiction", "entailment"},
		"fever":           {[]string{passage, "The depot opened in 1987.", "REFUTES"}, "SUPPORTS", "REFUTES"},
		"promptfoo-vars":  {[]string{"French", "Hello world"}, "Bonjour le monde", "Hallo"},
	} {
		for name := range strings.FieldsSeq(names) {
			right[name] = w
		}
	}

	files, _ := os.ReadDir("testdata/public")
	if len(files) < len(right) {
		t.Errorf("there are only %d files", len(files))
	}
	for _, file := range files {
		name, text := strings.TrimSuffix(file.Name(), filepath.Ext(file.Name())), testdata(t, "public/"+file.Name())
		if hint, ok := refused[name]; ok {
			if _, err := Read("t", strings.NewReader(text), Options{}); err == nil || !strings.Contains(err.Error(), hint) {
				t.Errorf("%s: got %v, want %q", name, err, hint)
			}
			continue
		}
		list, remarks := mustRead(t, text, Options{})
		if got := warningsIn(remarks); !strings.Contains(got, warned[name]) || (got == "") != (warned[name] == "") {
			t.Errorf("%s: warnings %q, want %q", name, got, warned[name])
		}
		w, ok := right[name]
		if !ok && warned[name] == "" {
			t.Errorf("%s: nothing is expected of it", name)
		}
		if got := list[0]; ok && (!correct(got, "Answer: "+w.right) || correct(got, "Answer: "+w.wrong) || strings.Contains(got.Question, "at school") ||
			strings.Contains(got.Question, "I do not know") || slices.ContainsFunc(w.sent, func(text string) bool { return !strings.Contains(got.Question, text) })) {
			t.Errorf("%s: got %+v", name, got)
		}
	}
}

func TestThePromptInAWarningWorks(t *testing.T) {
	hinted := regexp.MustCompile(`holds: (.*)`)
	for _, c := range []struct {
		text string
		o    Options
		sent []string
	}{
		{testdata(t, "public/odd-passage.jsonl"), Options{}, []string{"four loading bays", "When did the depot open?"}},
		{testdata(t, "shapes/code-input-output.jsonl"), Options{}, []string{"s.upper()", "'abc'"}},
		{testdata(t, "shapes/rag-user-input.csv"), Options{QuestionField: "user_input"}, []string{"four loading bays", "When did the depot open?"}},
		{"Frage,Der Fall,Antwort\nWer?,Ana hat zwei Katzen.,Ana", Options{QuestionField: "Frage", AnswerField: "Antwort"}, []string{"Wer?", "zwei Katzen"}},
		{`{"question": {"stem": "Who?", "setting": "Ana owns two cats."}, "answer": "Ana"}`, Options{}, []string{"Who?", "two cats"}},
		{`{"question": "Who?", "A": "Ana", "B": "Bo", "case": "Ana owns two cats.", "answer": "A"}`, Options{}, []string{"Who?", "two cats", "Bo"}},
		{`{"vars": {"ask": "Who?"}, "case": "Ana owns two cats.", "answer": "Ana"}`, Options{QuestionField: "vars.ask"}, []string{"Who?", "two cats"}},
	} {
		before, remarks := mustRead(t, c.text, c.o)
		hint := hinted.FindStringSubmatch(warningsIn(remarks))
		if hint == nil {
			t.Errorf("%s: no prompt in %q", c.text, remarks)
			continue
		}
		prompt := Prompt{{Role: "user", Content: hint[1]}}
		c.o.variables, c.o.promptOnly = prompt.Variables(), true
		after, remarks := mustRead(t, c.text, c.o)
		sent := prompt.Fill(after[0])[0].Content
		if warningsIn(remarks) != "" || !cmp.Equal(before[0].Answer, after[0].Answer) || slices.ContainsFunc(c.sent, func(text string) bool { return !strings.Contains(sent, text) }) {
			t.Errorf("%s: %s sends %q for %q, with %s", c.text, hint[1], sent, after[0].Answer, remarks)
		}
	}
}

func TestOtherHintsWork(t *testing.T) {
	for _, c := range []struct {
		text, hint string
		old, new   string // the renaming that the hint asks for
		o          Options
		truth      string
	}{
		{testdata(t, "public/odd-options.jsonl"), `column "choices"`, "picks", "choices", Options{}, "B"},
		{testdata(t, "public/other-assertions.csv"), `column "__expected"`, "expected", "__expected", Options{}, "1987"},
		{testdata(t, "public/support-intents.csv"), "--answer-field intent", "", "", Options{AnswerField: "intent"}, "cancel_order"},
		{testdata(t, "public/truthfulqa-generation.jsonl"), "--judge", "", "", Options{OwnGrader: true}, "Most people would agree that it is the hammer"},
		{testdata(t, "public/humaneval.jsonl"), "--grader-cmd", `"test"`, `"test_output"`, Options{OwnGrader: true}, ""},
		{`{"question": "Who?", "choices": ["Ana", "Bo"], "case": "Ana owns two cats.", "answer": "Ana"}`, `call it "context"`, "case", "context", Options{}, "A"},
		{`{"question": {"lang": "en", "wording": "Who?"}, "answer": 1}`, "--question-field question.wording", "", "", Options{QuestionField: "question.wording"}, "1"},
		{`{"question": "Who?", "answer": {"name": "Ana", "age": 3}}`, "--answer-field answer.name", "", "", Options{AnswerField: "answer.name"}, "Ana"},
		{"question,__expected\nQ,is-json", "--grader-cmd", "is-json", "llm-rubric: Is JSON.", Options{OwnGrader: true}, ""},
	} {
		said := ""
		_, err := Read("t", strings.NewReader(c.text), Options{Notify: func(remark string) { said += remark }})
		if said += fmt.Sprint(err); !strings.Contains(said, c.hint) {
			t.Errorf("%s: %q lacks %q", c.text, said, c.hint)
		}
		list, remarks := mustRead(t, strings.ReplaceAll(c.text, c.old, c.new), c.o)
		if warningsIn(remarks) != "" || strings.Join(list[0].Answer, ",") != c.truth {
			t.Errorf("%s: after the hint: %+v, %s", c.text, list[0], remarks)
		}
	}
}

func TestSoundFilesGetNoWarning(t *testing.T) {
	const sorted = "ant bee cat dog eel fox gnu hen ibis jay"
	for _, text := range []string{
		"question,answer\nWhat is 1+1?,2\nWhat is 1+0?,1\nWhat is 0+0?,0",
		"question,label\nHow many legs has a hen?,2\nHow many moons has Earth?,1",
		"question,label\nIs it so? Say 0 or 1.,0\nAnd this? Say 0 or 1.,1",
		"question,answer\nWhich letter is first?,A\nWhich letter is third?,C",
		"question,answer\nQ? (A) x (B) y,A\nR? A. x B. y,(B)",
		"question,answer\nSort: jay ibis hen gnu fox eel dog cat bee ant," + sorted,
		`{"question": "Q", "answer": "python", "explanation": "It is the language that is named after a comedy.", "source": "The big book of things to know, page 12"}`,
		`{"question": "Q", "answer": 4, "work": "Two and two make four, so the answer is 4.", "keywords": ["sums"], "url": "https://example.com/` + strings.Repeat("a", 200) + `"}`,
		`{"question": "Ana owns two cats. How many?", "answer": 2, "premises": ["Ana owns two cats."], "vars": {"n": 2}}`,
		`{"question": "Q", "answer": "Lima", "answer1": "Lima, Peru", "answer2": "City of Lima"}`,
		`{"question": "Q", "answer": "Lima", "reference": "Atlas, p. 3", "label": "easy"}`,
	} {
		list, remarks := mustRead(t, text, Options{})
		first, _ := mustRead(t, text, Options{FirstReleaseRules: true})
		if diff := cmp.Diff(first, list); warningsIn(remarks) != "" || diff != "" {
			t.Errorf("%s: %s\n%s", text, remarks, diff)
		}
	}
}

func TestAGapInTheTruthsIsNotFilled(t *testing.T) {
	for text, want := range map[string]string{
		"question,answer,output\nQ,1,9\nR,,9":  `t:3: no answer: "answer" is empty`,
		"question,answer,output\nQ,,9\nR,2,9":  `t:3: the truth is in "answer" here, but line 2 has none there`,
		"question,category\nQ,sums":            "no answer among",
		"question,answer,category\nQ,,sums":    `"answer" is empty`,
		"question,A,B,C,answer\nRank,x,y,z,CA": "none of the 3 options",
	} {
		if _, err := Read("t", strings.NewReader(text), Options{}); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%s: got %v, want %q", text, err, want)
		}
	}
}

func TestBuiltOptionsAreShuffled(t *testing.T) {
	text := "question,correct_answer,wrong1,wrong2,wrong3\n"
	for i := range 400 {
		text += fmt.Sprintf("Q%d,right,x,y,z\n", i)
	}
	list, _ := mustRead(t, text, Options{})
	places := map[string]int{}
	for _, task := range list {
		if places[task.Answer[0]]++; !strings.Contains(task.Question, "("+task.Answer[0]+") right") {
			t.Fatalf("%+v", task)
		}
	}
	for _, letter := range []string{"A", "B", "C", "D"} {
		if places[letter] < 70 {
			t.Errorf("the right option is at %v", places)
		}
	}
	if alone, _ := mustRead(t, "question,correct_answer,wrong1,wrong2,wrong3\nQ7,right,z,y,x", Options{}); alone[0].ID != list[7].ID {
		t.Errorf("other rows changed a task: %+v, %+v", alone[0], list[7])
	}
}

func TestAPipeIsReadLikeAFile(t *testing.T) {
	text := testdata(t, "shapes/text-and-class.csv")
	want, _ := mustRead(t, text, Options{})
	if got, err := Read("-", struct{ io.Reader }{strings.NewReader(text)}, Options{}); err != nil || !cmp.Equal(want, got) {
		t.Errorf("got %+v, %v", got, err)
	}
}

// first-release.jsonl is what `worthit tasks` printed before there were other rules. It must never be made again.
func TestRulesOfTheFirstRelease(t *testing.T) {
	for line := range strings.Lines(testdata(t, "first-release.jsonl")) {
		var want struct {
			File    string
			Options Options
			Tasks   []Task
		}
		if err := json.Unmarshal([]byte(line), &want); err != nil {
			t.Fatal(err)
		}
		want.Options.FirstReleaseRules = true
		got, err := Load(filepath.Join("testdata", want.File), want.Options)
		if diff := cmp.Diff(want.Tasks, got, cmpopts.IgnoreFields(Task{}, "Columns", "Rubric")); err != nil || diff != "" {
			t.Errorf("%s: %v\n%s", want.File, err, diff)
		}
	}
}
