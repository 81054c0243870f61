package tasks

import (
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"
)

func prompted(variables ...string) Options { return Options{variables: variables, promptOnly: true} }

func TestColumnsKeepTheRowAsWritten(t *testing.T) {
	const row = `{"ID": 7, "passage": "P", "Question": "Q?", "choices": ["x", "<y\u00e9>"], "answer": "x", "meta": {"n": 1.50}, "gone": null}`
	for _, o := range []Options{{}, {variables: []string{"passage"}}, prompted("question"), prompted("choices", "id", "question"), {FirstReleaseRules: true}} {
		list, _ := mustRead(t, row, o)
		for name, want := range map[string]string{
			"id": "7", "question": "Q?", "passage": "P", "choices": `["x","<yé>"]`, "choices.1": "<yé>", "answer": "x", "meta.n": "1.50", "gone": "",
		} {
			if got, ok := list[0].Column(name); got != want || !ok {
				t.Errorf("%+v: {{%s}} is %q, %v; want %q", o, name, got, ok, want)
			}
		}
	}
	for _, name := range Sets() {
		list, _ := Load(name, Options{})
		for _, task := range list {
			if task.Columns != nil {
				t.Errorf("%s: %s has the columns %v", name, task.ID, task.Columns)
			}
		}
	}
	if list, _ := mustRead(t, "ID,Question,Answer,tags\n1,Q,2,", Options{}); list[0].Columns != nil {
		t.Errorf("kept what the task holds: %v", list[0].Columns)
	}
}

func TestPromptTasks(t *testing.T) {
	const tickets = "Support tickets, March\n\nSubject,Body,Category\nMy card,It broke.,cards\n,Refund me.,billing\n"
	for _, c := range []struct {
		text             string
		o                Options
		question, answer string
		remark           string
	}{
		{tickets, prompted("body"), "It broke.", "cards", `the truth is read from "Category"`},
		{tickets, prompted("body", "subject"), "Subject: My card\nBody: It broke.", "cards", "t:5: {{subject}} is empty in 1 of 2 tasks"},
		{"text,expected_team,category\nHi,red,x", prompted("text"), "Hi", "red", `read from "expected_team"`},
		{"text,category,intent\nHi,x,greet", prompted("text", "category"), "text: Hi\ncategory: x", "greet", `read from "intent"`},
		{"text,label,priority\nHi,x,low", prompted("text"), "Hi", "x", `warning: t:2: the truth is read from "label", but "priority" could be meant`},
		{"Frage,Erwartet\nHi,x", Options{variables: []string{"frage"}, promptOnly: true, AnswerField: "erwartet"}, "Hi", "x", ""},
		{`{"system": "S", "context": "C", "question": "Q", "choices": ["x", "y"], "answer": "y"}`, prompted("question"), "Q", "y", "add to the --prompt file: {{choices}}"},
		{`{"question": "Q", "choices": ["x", "y"], "answer": 0}`, prompted("question", "choices.0"), "question: Q\nchoices.0: x", "0", "must ask for that number"},
		{`{"question": "Q", "choices": ["x", "y"], "answer": "y"}`, Options{variables: []string{"question"}}, "Q\nOptions:\n(A) x\n(B) y", "B", ""},
		{`{"vars": {"to": "fr", "text": "cat"}, "assert": [{"type": "equals", "value": "chat"}]}`, prompted("text", "to"), "text: cat\nto: fr", "chat", "assertions"},
		{`{"question": "Q", "answer": "R", "label": "good"}`, prompted("question", "answer"), "question: Q\nanswer: R", "good", `read from "label"`},
		{"text,copy,label\nHi,x,x", prompted("text", "copy"), "text: Hi\ncopy: x", "x", "warning: t: the prompt sends {{copy}}, which is the same as the truth"},
	} {
		list, remarks := mustRead(t, c.text, c.o)
		if got := list[0]; got.Question != c.question || !cmp.Equal(got.Answer, []string{c.answer}) || got.History != nil {
			t.Errorf("%s: got %+v", c.text, got)
		}
		if !strings.Contains(remarks, c.remark) || c.remark == "" && remarks != "" {
			t.Errorf("%s: remarks %q, want %q", c.text, remarks, c.remark)
		}
	}

	one, _ := mustRead(t, tickets, prompted("body", "subject"))
	other, _ := mustRead(t, tickets, prompted("Subject", "BODY", "body"))
	if diff := cmp.Diff(one, other); diff != "" || one[0].Tags != nil {
		t.Errorf("the prompt's order changed the tasks, or the truth is a tag: %v\n%s", one[0].Tags, diff)
	}
}

func TestAMissingVariableIsEmpty(t *testing.T) {
	list, _ := mustRead(t, `{"question": "Q", "text": "T", "answer": 1}`+"\n"+`{"text": "U", "answer": 2}`, prompted("question", "text"))
	if got := (Prompt{{Content: "{{question}}|{{text}}"}}).Fill(list[1])[0].Content; got != "|U" {
		t.Errorf("got %q", got)
	}
}

func TestBadPrompts(t *testing.T) {
	const sheet = "body,note,label\nHi,,x\nHo,,y"
	nested := prompted("body", "meta")
	nested.AnswerField = "meta.team"
	for _, c := range []struct {
		text string
		o    Options
		want string
	}{
		{sheet, prompted("bdoy"), "the prompt has {{bdoy}}, but no column has that name\nhint: did you mean {{body}}? The columns are \"body\", \"note\", \"label\""},
		{"Frage,Team\nHi,x", prompted("fraeg"), "did you mean {{Frage}}?"},
		{"Frage,Farbe\nHi,x", prompted("zzz"), `the columns are "Frage", "Farbe"`},
		{"Frage,Farbe\nHi,x", prompted("frage"), `no answer among the fields "Frage", "Farbe"`},
		{sheet, prompted("body | upper"), "there is no template logic"},
		{sheet, prompted("#each items", "body"), "there is no template logic"},
		{"question,answer\nQ,1", Options{variables: []string{"qestion"}}, "did you mean {{question}}?"},
		{sheet, prompted("body", "note"), "{{note}} is empty in every row"},
		{sheet, prompted(), "the prompt has no variable"},
		{sheet, prompted("body", "Label"), `the prompt sends "label", which is the truth`},
		{"body,label,category\nHi,x,y", prompted("body", "label"), "hint: take it out of the prompt, or use --answer-field category"},
		{"body,category\nHi,x", prompted("body", "category"), `the prompt sends "category", which is the truth`},
		{`{"body": "Hi", "answer": {"team": "x"}}`, prompted("body", "answer.team"), "which is the truth"},
		{`{"body": "Hi", "meta": {"team": "x"}}`, nested, "which is the truth"},
		{`{"id": "1", "question": "Hi", "answer": ["x"], "columns": {"label": "x"}}`, prompted("label"), "which is the truth"},
		{`{"id": "1", "question": "Hi", "answer": ["x"], "columns": {"n": 1}}`, prompted("answer"), "which is the truth"},
		{"body,category,intent\nHi,x,y", prompted("body"), "t:2: \"category\" or \"intent\" could be the truth\nhint: choose, as in --answer-field category"},
		{"body,Expected team,Expected mood\nHi,x,y", prompted("body"), "--answer-field 'Expected team'"},
		{"body,body,label\nHi,Ho,x", prompted("body"), "occurs twice"},
	} {
		if _, err := Read("t", strings.NewReader(c.text), c.o); err == nil || !strings.Contains(err.Error(), c.want) {
			t.Errorf("%s with %v: got %v, want %q", c.text, c.o.variables, err, c.want)
		}
	}
}

func TestRubrics(t *testing.T) {
	for text, want := range map[string]string{
		`{"question": "Q", "rubric": " Be kind. "}`:            "Be kind.",
		`{"question": "Q", "rubric": ["Be kind.", "Say no."]}`: "Be kind.\nSay no.",
		"question,rubric\nQ,\"['Be kind.', 'Say no.']\"":       "Be kind.\nSay no.",
		"question,answer,rubric\nQ,,Be kind.":                  "Be kind.",
		"question,__expected\nQ,llm-rubric: Be kind.":          "Be kind.",
	} {
		if list, remarks := mustRead(t, text, Options{OwnGrader: true}); list[0].Rubric != want || list[0].Answer == nil || len(list[0].Answer) > 0 || remarks != "" {
			t.Errorf("%s: got %+v, %s", text, list[0], remarks)
		}
		if _, err := Read("t", strings.NewReader(text), Options{}); err == nil || !strings.Contains(err.Error(), "hint: add --judge MODEL") {
			t.Errorf("%s: with no judge: %v", text, err)
		}
	}
	for text, o := range map[string]Options{"question\nQ": {}, "id,question\n1,Q": {}, "Frage\nQ": prompted("frage")} {
		o.OwnGrader = true
		if list, _ := mustRead(t, text, o); list[0].Question != "Q" || len(list[0].Answer) > 0 {
			t.Errorf("%s: got %+v", text, list[0])
		}
	}
	if _, err := Read("t", strings.NewReader("question,gold\nQ,1"), Options{OwnGrader: true, AnswerField: "glod"}); err == nil {
		t.Error("a mistyped --answer-field passed for no answer")
	}
}
