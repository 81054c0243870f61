package tasks

import (
	"regexp"
	"slices"
	"strconv"
	"strings"
	"sync"
	"unicode"

	"worthit/internal/table"
)

// More names that fields go by. Options.FirstReleaseRules knows only those in fields.go.
var (
	moreQuestionNames = []string{"user_input", "question_text", "stem", "question_stem", "input_question", "user_query", "user_message", "user_prompt", "conversations"}
	// A text is what a task is about. Unlike a question, it does not say what to do.
	textNames = []string{
		"text", "sentence", "ctx", "goal", "premise", "hypothesis", "claim", "statement", "message", "utterance", "review",
		"comment", "content", "body", "description", "tweet", "email", "ticket", "document", "article", "文本", "内容",
	}
	headingNames     = []string{"title", "subject", "headline", "evidence"} // sent with a text, but not with a question
	moreContextNames = []string{"body", "contexts", "retrieved_contexts", "retrieval_context", "premise", "story", "narrative", "article", "paragraph", "document", "documents"}
	moreChoiceNames  = []string{"endings", "candidates", "alternatives", "answer_choices", "answer_options", "multiple_choice_targets"}
	scoreNames       = []string{"target_scores", "mc1_targets"}    // options that each say whether they are right
	inputNames       = []string{"vars", "inputs", "input", "item"} // objects that hold what a prompt is filled with

	// These win over "answer", which beside them is some system's reply.
	sureTruthNames = []string{"ground_truth", "ground_truths", "expected_answer", "expected_output", "correct_answer", "reference_answer", "gold_answer", "gt"}
	moreTruthNames = []string{
		"best_answer", "correct_answers", "golden_answers", "references", "answers_spans", "answer_index", "answer_idx", "answer_text",
		"final_decision", "output_answer", "correct", "cop", "assert", "assertions", "expectations", "outputs", "output_text",
	}
	truthMarks  = []string{"expected", "gold", "golden", "true", "correct", "truth", "target", "ideal", "gt", "desired"} // as in expected_team
	answerWords = []string{"answer", "answers", "output", "outputs", "response", "responses", "reply"}                   // behind a mark, these are sure too
	replyNames  = []string{"completion", "response"}
	labelNames  = []string{"label", "labels", "label_text", "label_name", "category", "class", "classification", "intent", "sentiment", "类别", "分类"}
	rarerLabels = []string{"topic", "queue", "team", "department", "priority", "severity", "urgency", "verdict", "decision", "emotion", "outcome"}

	// A column with one of these words in its name gives the truth away, or is another system's reply.
	explainingWords = []string{
		"answer", "answers", "solution", "solutions", "explanation", "explanations", "exp", "rationale", "reason", "reasoning", "cot",
		"justification", "analysis", "equation", "formula", "derivation", "proof", "steps", "decomposition", "supporting",
		"response", "responses", "reply", "output", "completion", "prediction", "predicted", "generation", "resolution",
		"incorrect", "wrong", "distractor", "distractors", "targets", "scores", "feedback", "revision", "revised",
		"rubric", "rubrics", "解析", "解释",
	}
	// A column whose name ends in one of these words describes the task, and is no part of it.
	describingWords = []string{
		"id", "ids", "uuid", "url", "urls", "link", "links", "source", "src", "license", "author", "date", "tags", "tag", "keywords", "topics",
		"categories", "type", "types", "skills", "domain", "subdomain", "split", "meta", "metadata", "citation", "group",
	}
)

// A tier says how surely a column's name marks it as the truth. The lowest tier in a row wins.
type tier uint8

const (
	noTruth     tier = iota
	sureTruth        // ground_truth
	usualTruth       // answer
	labelTruth       // label
	markedTruth      // expected_team
	outputTruth      // solution, output
	likelyTruth      // category, response
	rarerTruth       // priority
)

// A role is what a column's name says of it. One name can mean several things, and the rest of the row decides.
type role struct {
	question int // its place among the names of a question, from 1
	truth    tier
	order    int // its place in its tier. Two columns with the same place are a tie

	text, heading, context bool
	letter, inputs         bool // it is the text of a letter or a ticket; it may be an object of inputs
	choices, scores, wrong bool
	label, index           bool // its values are labels; they may be numbers that stand for labels
	explains, describes    bool

	family  string // "choice" for choice0 and choice_b
	place   int    // 0 and 2 for those
	counted bool   // its name ends in a digit, as an option's may
}

var (
	optionName = sync.OnceValue(func() *regexp.Regexp {
		return regexp.MustCompile(`^(choice|option|opt|op|answer|ans|mcanswer|sol|solution|ending|candidate|alternative|alt|response|选项|)([a-j]|\d\d?)(?:text)?$`)
	})
	wrongName = sync.OnceValue(func() *regexp.Regexp {
		return regexp.MustCompile(`^((incorrect|wrong|false)(answer|option|choice)?|distractor)(s|[a-j]|\d\d?)?$`)
	})
	pairName = sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(`^(sentence|sent|text|question)[12ab]$`) })
)

func isOneOf(name string, names ...string) bool { return placeIn(name, names) > 0 }

// placeIn counts from 1, and is 0 for a name that is not there.
func placeIn(name string, names []string) int {
	return 1 + slices.IndexFunc(names, func(other string) bool { return table.SameName(name, other) })
}

func roleOf(name string) *role {
	words := wordsOf(name)
	if len(words) == 0 {
		return &role{}
	}
	key, last := strings.Join(words, ""), words[len(words)-1]
	r := &role{
		question:  placeIn(name, slices.Concat(questionNames, moreQuestionNames)),
		text:      isOneOf(name, textNames...) || pairName().MatchString(key) || isOneOf(last, "text", "body", "message"),
		letter:    isOneOf(last, "body", "message", "description", "email", "ticket", "content"),
		inputs:    isOneOf(name, inputNames...),
		heading:   isOneOf(name, headingNames...),
		context:   isOneOf(name, moreContextNames...) || len(words) > 1 && isOneOf(last, "passage", "context") && !isOneOf(words[0], "reference") && !slices.Contains(truthMarks, words[0]),
		choices:   isOneOf(name, choiceNames...) || isOneOf(name, moreChoiceNames...),
		scores:    isOneOf(name, scoreNames...),
		wrong:     wrongName().MatchString(key),
		label:     isOneOf(name, labelNames...) || isOneOf(last, labelNames...) || isOneOf(last, rarerLabels...),
		explains:  slices.ContainsFunc(words, func(word string) bool { return slices.Contains(explainingWords, word) }),
		describes: slices.Contains(describingWords, last) || slices.Contains(words, "canary") || slices.Contains(words, "difficulty"),
	}
	r.index = r.label || isOneOf(last, "index", "idx", "cop")
	r.counted = len(words) == 2 && len(last) == 1 && unicode.IsDigit(rune(last[0]))
	if m := optionName().FindStringSubmatch(key); m != nil {
		r.family = m[1] + "#"
		if n, err := strconv.Atoi(m[2]); err == nil {
			r.place = n
		} else {
			r.family, r.place = m[1], int(m[2][0]-'a')+1
		}
	}
	if !r.choices && !r.scores {
		r.truth, r.order = truthTier(name, words)
	}
	r.text = r.text && r.truth == noTruth && !r.explains
	return r
}

func truthTier(name string, words []string) (t tier, order int) {
	usual := slices.Concat(answerNames, moreTruthNames)
	marked := slices.Contains(truthMarks, words[0]) || isOneOf(words[len(words)-1], "truth", "gold", "expected") || strings.HasPrefix(strings.Join(words, ""), "groundtruth")
	switch {
	case isOneOf(name, sureTruthNames...):
		return sureTruth, placeIn(name, usual) + len(usual)*placeIn(name, sureTruthNames)
	case len(words) == 2 && slices.Contains(answerWords, words[1]) && (marked || isOneOf(words[0], "reference", "ref", "right")) && !isOneOf(name, usual...):
		return sureTruth, len(usual) * (len(sureTruthNames) + 2)
	case isOneOf(name, "label"):
		return labelTruth, 0
	case isOneOf(name, "solution", "output", "a", "correct", "references", "answer_index", "answer_idx", "answer_text"):
		return outputTruth, placeIn(name, usual)
	case isOneOf(name, usual...):
		return usualTruth, placeIn(name, usual)
	case isOneOf(name, "human_answer"), marked && !isOneOf(words[len(words)-1], "language", "lang", "audience", "context", "contexts", "passage", "evidence", "id", "date"):
		return markedTruth, 0
	case isOneOf(name, labelNames...) || isOneOf(name, replyNames...):
		return likelyTruth, 0
	case isOneOf(words[len(words)-1], "label", "category", "class", "intent") && !isOneOf(words[0], "predicted", "model", "activity"), isOneOf(name, rarerLabels...):
		return rarerTruth, 0
	}
	return noTruth, 0
}

// wordsOf splits answerKey2 into answer, key and 2.
func wordsOf(name string) []string {
	var spaced strings.Builder
	var before rune
	for _, r := range name {
		if unicode.IsUpper(r) && unicode.IsLower(before) || unicode.IsDigit(r) != unicode.IsDigit(before) {
			spaced.WriteByte(' ')
		}
		spaced.WriteRune(unicode.ToLower(r))
		before = r
	}
	return strings.FieldsFunc(spaced.String(), isBreak)
}
