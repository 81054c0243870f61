package tasks

import (
	"strings"
	"testing"
)

func TestTheTruthUnderOtherNamesAndWrappings(t *testing.T) {
	const metals = `{"question": "Which?", "choices": ["neon", "iron", "zinc"], `
	for _, c := range []struct{ text, right, wrong string }{
		{`{"question": "When?", "answer": "Sorry", "true_answer": "1987"}`, "1987", "Sorry"},
		{`{"question": "When?", "answer": "Sorry", "Reference Answers": ["1987"]}`, "1987", "Sorry"},
		{`{"input": "When?", "output": "Sorry", "expected_response": "1987"}`, "1987", "Sorry"},
		{`{"inputs": {"question": "When?"}, "outputs": {"answer": "Sorry"}, "reference_outputs": {"answer": "1987"}}`, "1987", "Sorry"},
		{`{"inputs": {"question": "When?"}, "outputs": "Sorry", "expectations": {"expected_response": "1987"}}`, "1987", "Sorry"},
		{`{"question": "When?", "answer": "1987", "expectations": "Brief"}`, "1987", "Brief"},
		{`{"question": "When?", "expected": {"value": "1987"}}`, "1987", "value"},
		{`{"question": "When?", "answers": [{"text": "1987", "start": 3, "end": 7}]}`, "1987", "3"},
		{`{"prompt": "Where?", "completion": [{"role": "assistant", "content": "Lima"}]}`, "Lima", "assistant"},
		{`{"question": "Where?", "Assert": [{"type": "equals", "value": "Lima"}]}`, "Lima", "equals"},
		{`{"question": "Where?", "expected": {"type": "icontains", "value": "Lima"}}`, "In Lima, I think", "Cusco"},
		{`{"query": "3 times 14?", "response": "30 + 12\nThe answer is: 42"}`, "42", "30"},
		{`{"query": "3 times 14?", "answer": "$\\boxed{42}$"}`, "42", "30"},
		{`{"question": "Which?", "choice1": "saw", "choice2": "hammer", "label": "choice2"}`, "hammer", "saw"},
		{`{"question": "Which?", "option_a_text": "saw", "option_b_text": "hammer", "answer": "B"}`, "hammer", "saw"},
		{`{"question": "Which?", "right_answer": "hammer", "wrong_answer_1": "saw"}`, "hammer", "saw"},
		{`{"question": "Which?", "answers": [{"text": "saw", "correct": false}, {"text": "hammer", "correct": true}]}`, "hammer", "saw"},
		{`{"question": "Which?", "choices": ["saw", "hammer", null], "answer": "B"}`, "hammer", "saw"},
		{`{"input": "Which?", "target_scores": {"hen": null, "saw": 0, "hammer": 1}}`, "hammer", "saw"},
		{metals + `"labels": [0, 1, 1]}`, "B, C", "A, B"},
		{metals + `"answer": [false, true, false]}`, "B", "A"},
		{metals + `"answer": [0, 1]}`, "A, B", "B"},
		{`{"question": "Which feelings?", "labels": ["joy", "love"]}`, "love, joy", "joy"},
	} {
		list, remarks := mustRead(t, c.text, Options{})
		if got := list[0]; !correct(got, "Answer: "+c.right) || correct(got, "Answer: "+c.wrong) || warningsIn(remarks) != "" {
			t.Errorf("%s: got %+v\n%s", c.text, got, remarks)
		}
	}
}

const tickets = "body,notes,team\nWhere is my card?,Sam chased the carrier on Monday.,cards\nI paid twice.,Sam refunded it on Friday.,billing"

// under returns the options for reading tasks under these prompts.
func under(texts ...string) Options {
	var prompts []Prompt
	for _, text := range texts {
		prompts = append(prompts, Prompt{{Role: "user", Content: text}})
	}
	return Options{}.ForPrompts(prompts...)
}

func TestWhatIsSoundIsNotWarnedOf(t *testing.T) {
	const sentence = "It opened in the year after the old one on Oak Street burnt down."
	instructed := under("{{notes}} {{body}}")
	instructed.Instructed = true
	for _, c := range []struct {
		text string
		o    Options
	}{
		{tickets, instructed},
		{tickets, under("Reply cards or billing. {{notes}} {{body}}")},
		{"question,label\nIs it so,yes\nAnd this,no", under("{{question}}")},
		{"question,answer,response_1,response_2\nWhere?,Lima,Lima,Cusco", under("{{question}}")},
		{"input,output,label\nWhere?,Lima,reviewed\nWhen?,1987,reviewed", Options{AnswerField: "output"}},
		{text: "question,answer,solution\nWhat is 2+2?,4,2+2=4\nWhat is 1+3?,4,1+3=4"},
		{text: `{"question": "When?", "metadata": {"explanation": "` + sentence + `", "license": "` + sentence + `"}, "answer": 1987}`},
		{text: `{"question": "List all the people: Ann met Bob.", "expected": ["Ann", "Bob"], "grader": "set"}`},
		{text: `{"question": "List all the people: Ann met Bob.", "expected": ["Ann, Bob", "Bob and Ann"]}`},
		{text: `{"question": "Extract the city: I live in Lima.", "expected": ["Lima", "Lima, Peru"]}`},
		{text: `{"question": "Which metal gives all lamps their glow?", "answer": ["tungsten", "wolfram"]}`},
		{text: "prompts:\n- {question: Where is it, answer: Lima}"},
		{"prompts: ['Say {{word}}']\ntests:\n- {vars: {word: Hi}, assert: [{type: equals, value: Salut}]}", under("Say {{word}} in French")},
	} {
		if _, remarks := mustRead(t, c.text, c.o); warningsIn(remarks) != "" {
			t.Errorf("%s: %s", c.text, remarks)
		}
	}
}

func TestWhatMayBeMisreadIsWarnedOf(t *testing.T) {
	const passage = "The Elm Street depot opened in 1987 and has four loading bays."
	for _, c := range []struct {
		text, warning string
		o             Options
	}{
		{text: "question,country,answer\nCapital?,Peru,Lima\nCapital?,Kenya,Nairobi", warning: "holds: {{country}} {{question}}"},
		{text: "question,response,label\nPolite?,Go away,no\nPolite?,Thanks,yes", warning: "holds: {{response}} {{question}}"},
		{text: "question,hyp1,hyp2,label\nWhy?,rain,sun,1", warning: `"hyp1", "hyp2"`},
		{text: "question,a1,a2,gold\nWhy?,rain,sun,a2", warning: `"a1", "a2"`},
		{text: "question,notes,answer\nWhen?," + passage + ",1987", warning: `column "notes"`},
		{text: "question,source,answer\nWhen?," + passage + ",1987", warning: `column "source"`},
		{text: `{"question": "When?", "metadata": {"context": "` + passage + `"}, "answer": 1987}`, warning: `column "metadata.context"`},
		{text: `{"question": "Sum?", "table": "a|b\n1|2", "answer": 3}`, warning: `column "table"`},
		{text: `{"doc": {"ask": "When?", "about": "` + passage + `"}, "answer": 1987}`, warning: `column "doc.about"`, o: Options{QuestionField: "doc.ask"}},
		{text: "question,answer,human_answer\nWhen?,Sorry,1987", warning: "--answer-field human_answer"},
		{text: "question,context,answer,reference\nWhen?,It was 1987.,Sorry,1987", warning: "--answer-field reference"},
		{text: `{"question": "When?", "outputs": {"answer": "1987", "why": "It says so."}}`, warning: "does not ask for one"},
		{text: "text,expected\nIt is $4,{'total': 4}", warning: "Python dict", o: prompted("text")},
		{text: `{"prompt": "Where?", "completion": " Lima END"}`, warning: "stop mark"},
		{text: "question,answers\nWhere?,Lima; City of Kings", warning: "several answers"},
		{text: "input,label\nMy card is late.,cards", warning: "do not say what to do"},
		{text: "Input,,Expected\nTicket,Body,Team\n1,Late,cards", warning: "second header"},
		{text: `{"question": "When?", "metadata": {"contract": "` + passage + `", "page": 3}, "answer": 1987}`, warning: "holds: {{metadata.contract}} {{question}}"},
		{text: `{"question": "When?", "source": {"doc": {"pages": ["` + passage + `"]}}, "answer": 1987}`, warning: `column "source.doc.pages"`},
		{text: "question,meta,answer\nWhen?,{'lease': '" + passage + "'},1987", warning: `column "meta.lease"`},
		{text: `{"question": "When?", "meta": {"n": 1, "lease": "` + passage + `"}, "answer": 1987}`, warning: "file: {{meta.lease}}", o: prompted("question", "meta.n")},
		{text: "question,subject,answer\nUrgent?,Server down,yes\nUrgent?,Lunch menu,no", warning: "holds: {{subject}} {{question}}"},
		{text: "question,tags,answer\nUrgent?,fire,yes\nUrgent?,lunch,no", warning: "holds: {{tags}} {{question}}"},
		{text: "row_id,question,date,answer\n1,Open?,2025-01-06,yes\n2,Open?,2025-01-05,no", warning: "holds: {{date}} {{question}}"},
		{text: "question,country,category,answer\nCapital?,Peru,south,Lima\nCapital?,Kenya,east,Nairobi", warning: "holds: {{country}} {{question}}"},
		{text: "input,output,label\nWhere?,Lima,reviewed\nWhen?,1987,reviewed", warning: `"reviewed" in every row, so "output" could be meant; to choose, use --answer-field output`},
		{text: `{"question": "List all the people named: Ann met Bob.", "expected": ["Ann", "Bob"]}`, warning: `"grader": "set"`},
		{text: `{"question": "Ann met Bob. Name every person.", "expected": ["Ann", "Bob"]}`, warning: `"grader": "set"`},
		{text: `{"text": "Ann met Bob.", "expected": ["Ann", "Bob"]}`, warning: `"grader": "set"`, o: under("Extract the names from {{text}}")},
		{text: "prompts: [file://p.txt]\ntests:\n- {vars: {word: Hi}, assert: [{type: equals, value: Salut}]}", warning: `not see "prompts"`},
		{text: "prompts: [{raw: 'Say {{word}}'}]\ntests:\n- {vars: {word: Hi}, assert: [{type: equals, value: Salut}]}", warning: `not see "prompts"`},
		{text: "defaultTest: {assert: [{type: is-json}]}\ntests:\n- {question: Where, answer: Lima}", warning: `in "defaultTest"`},
		{text: "passage: " + passage + "\nrows:\n- {question: When, answer: 1987}", warning: `not see "passage"`},
		{text: "- question: What is issue #12 about?\n  answer: login", warning: "is read as a comment"},
		{text: tickets, warning: `"notes"; if the model should see it, use --prompt with a file that gives your instruction, lists the labels, and also holds: {{notes}} {{body}}`},
		{text: tickets, warning: "nothing says what to do", o: under("{{notes}} {{body}}")},
		{text: tickets, warning: "nothing says what to do", o: under("Sort this: {{body}} {{notes}}", "Body: {{body}}")},
		{text: "n,body,team\n1,Late,cards\nTotal,,1", warning: "t:3: every column that the prompt sends is empty", o: prompted("body")},
	} {
		if _, remarks := mustRead(t, c.text, c.o); !strings.Contains(warningsIn(remarks), c.warning) {
			t.Errorf("%s: %q lacks %q", c.text, remarks, c.warning)
		}
	}
}
