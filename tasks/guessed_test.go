package tasks

import (
	"io"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"
)

func TestColumnsThatAreNoOptionsLoadAsInTheFirstRelease(t *testing.T) {
	const fits = `{"question": "Who?", "answer": "Ann", "candidates": ["Ann", "Bob"]}` + "\n"
	for text, warning := range map[string]string{
		"question,answer,response_1,response_2\nPeru?,Lima,Lima,Cusco\nChile?,Santiago,Lima,Quito": "",
		"question,answer,response_1,response_2\nPeru?,Lima,Lima,Cusco\nSum?,42,42,41":              "",
		"question,answer,answer1,answer2\nSum?,2,2,3\nPeru?,Lima,Cusco,Quito":                      "",
		"question,answer,answer1,answer2\nQ? (A) x (B) y,A,A,B\nR? (A) x (B) y,B,A,B":              "",
		"question,answer,ans1,ans2\nSum?,1,1,2\nProduct?,2,2,2":                                    "",
		"question,answer,answer1,answer2\nPeru?,Lima,Lima,Cusco\nSum?,42,41,42":                    "taken for earlier replies",
		"question,answer,response_a,response_b\nWhich is politer?,1,Thanks,Go":                     "taken for earlier replies",
		"question,answer,answer1,answer2\nQ?,1,x,y\nR?,2,x,y\nS?,two,x,y":                          "taken for earlier replies",
		"question,answer,option1,option2\nPeru?,Lima,Lima,Cusco\nChile?,Santiago,Lima,Quito":       `not see the columns "option1", "option2"`,
		"question,answer,alt1,alt2,alt3\nPeru?,Lima,,Lima City,City of Kings":                      `not see the columns "alt2", "alt3"`,

		fits + `{"question": "Sum?", "answer": 42, "candidates": ["Ann", "Bob"]}`:                   `not see the column "candidates"`,
		`{"question": "Sum?", "answer": 42, "candidates": [{"name": "Ann"}, {"name": "Bob"}]}`:      `not see the column "candidates"`,
		`{"question": "Where?", "answer": "Lima", "grader": "contains", "endings": ["sad", "odd"]}`: `not see the column "endings"`,
	} {
		list, remarks := mustRead(t, text, Options{})
		first, _ := mustRead(t, text, Options{FirstReleaseRules: true})
		got := warningsIn(remarks)
		if diff := cmp.Diff(first, list); diff != "" || !strings.Contains(got, warning) || (got == "") != (warning == "") || strings.Contains(remarks, "are sent as") {
			t.Errorf("%s: want the warning %q, got %s\n%s", text, warning, remarks, diff)
		}
		if piped, err := Read("-", struct{ io.Reader }{strings.NewReader(text)}, Options{}); err != nil || !cmp.Equal(list, piped) {
			t.Errorf("%s: from a pipe: %+v, %v", text, piped, err)
		}
	}
}

func TestTheRowThatFitsNoOptionIsNamed(t *testing.T) {
	_, remarks := mustRead(t, "question,option1,option2,answer\nQ?,x,y,x\nR?,x,y,z", Options{})
	if want := `t:3: no row gets options from "option1", "option2", since here the answer "z" is none of the 2 options`; !strings.Contains(remarks, want) {
		t.Errorf("got %s", remarks)
	}
}

func TestOptionsAreFoundBesideColumnsThatAreNone(t *testing.T) {
	for _, text := range []string{
		"question,Answer 1,Answer 2,Correct\nWhich?,saw,hammer,2",
		"question,response_1,response_2,option1,option2,answer\nWhich?,nail,pin,saw,hammer,hammer",
		`{"question": "Which?", "candidates": ["Ann", "Bob"], "option1": "saw", "option2": "hammer", "answer": "hammer"}`,
		"question,answer1,answer2,correct\nWhich?,saw,hammer,2" + strings.Repeat("\nQ?,x,y,1", replySample) + "\nR?,x,x,1",
	} {
		if list, _ := mustRead(t, text, Options{}); list[0].Question != "Which?\nOptions:\n(A) saw\n(B) hammer" || list[0].Answer[0] != "B" {
			t.Errorf("%s: got %+v", text, list[0])
		}
	}
}

func TestAMissingFileSaysHowToKeepTheColumnUnsent(t *testing.T) {
	const text = "question,answer,files\nWhere?,Lima,handbook.pdf"
	if _, err := Read("t", strings.NewReader(text), Options{}); err == nil || !strings.Contains(err.Error(), `if the column "files" is not meant to be sent, rename it`) {
		t.Errorf("got %v", err)
	}
	if _, remarks := mustRead(t, strings.Replace(text, "files", "source", 1), Options{}); remarks != "" {
		t.Errorf("after the hint: %s", remarks)
	}
}

func TestTheExamplesGetNoWarning(t *testing.T) {
	for file, promptFile := range map[string]string{"triage/tickets.xlsx": "", "extraction/tasks.jsonl": "extraction/extract.txt"} {
		var remarks string
		o := Options{Notify: func(remark string) { remarks += remark + "\n" }}
		if promptFile != "" {
			prompt, err := LoadPrompt("../examples/" + promptFile)
			if err != nil {
				t.Fatal(err)
			}
			o = o.ForPrompts(prompt)
		}
		if _, err := Load("../examples/"+file, o); err != nil || warningsIn(remarks) != "" || strings.Count(remarks, " sent") > 1 {
			t.Errorf("%s: %v\n%s", file, err, remarks)
		}
	}
}
