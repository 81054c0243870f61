package demo

import (
	"regexp/syntax"
	"slices"
	"strings"
	"time"
	"unicode"

	"github.com/go-json-experiment/json/jsontext"

	"worthit/grading"
)

// Shares of replies.
const (
	forgetsPrefix = 0.03 // of all
	givesUp       = 0.06 // of those that are not right
)

// The task's own grader picks among candidate replies, so that a draw of right
// or wrong holds under any method of grading.
func (t *turn) grade(reply string) grading.Verdict {
	c := t.grading
	c.Reply = reply
	return grading.Grade(c)
}

// answer returns a final text that is right or wrong, as drawn.
func (t *turn) answer(right bool, leads []string) string {
	switch {
	case t.prose:
		return t.essay(right)
	case right:
		text, _ := t.choose(leads, append(t.truths(), t.allowed()...), func(v grading.Verdict) bool { return v.Correct })
		return text
	case t.roll("gives up").chance(givesUp) && !t.writesJSON():
		return t.noAnswer(t.words.givingUp)
	}
	answers := slices.Concat(t.rivals(), t.wrongDocuments(), mistakes(t.truths()[0], t.task.Question, t.roll("mistake")),
		[]string{t.words.unknown, "0", "{}", "?"})
	text, found := t.choose(leads, answers, func(v grading.Verdict) bool { return !v.Correct && !v.NoAnswer })
	if !found {
		text, _ = t.choose(leads, answers, func(v grading.Verdict) bool { return !v.Correct })
	}
	return text
}

// rivals returns the labels that a reply may give, the likeliest mistake first. A label is
// mostly mistaken for the same other one, as with a real model.
func (t *turn) rivals() []string {
	labels := t.allowed()
	if labels == nil {
		labels = slices.Clone(t.grading.Labels)
	}
	d := t.roll("rival")
	if d.chance(0.7) {
		d = newDice(t.seed, t.truths()[0])
	}
	d.Shuffle(len(labels), func(i, j int) { labels[i], labels[j] = labels[j], labels[i] })
	return labels
}

// choose words the first of the answers that gets the wanted verdict, or else the first of all.
func (t *turn) choose(leads, answers []string, wanted func(grading.Verdict) bool) (text string, found bool) {
	lead := t.roll("lead").pick(leads)
	for _, answer := range answers {
		forms := t.forms(lead, answer)
		if !t.grading.PrefixNotAsked && t.roll("prefix").chance(forgetsPrefix) && !t.writesJSON() {
			forms = slices.Insert(forms, 0, lead+"\n\n"+answer)
		}
		for _, form := range forms {
			if wanted(t.grade(form)) {
				return form, true
			}
		}
	}
	return t.forms(lead, answers[0])[0], false
}

// forms returns the ways to give an answer as the request asks for it, the likeliest first.
func (t *turn) forms(lead, answer string) []string {
	switch {
	case t.writesJSON() && t.grading.PrefixNotAsked:
		return t.documents(answer)
	case t.writesJSON():
		return []string{t.compose("", t.documents(answer)[0])}
	case t.grading.PrefixNotAsked:
		return []string{answer}
	}
	return []string{t.compose(lead, answer), t.compose("", answer)}
}

// noAnswer gives the reason why there is no answer, and any answer line empty.
func (t *turn) noAnswer(reason string) string {
	if t.grading.PrefixNotAsked {
		return reason
	}
	return reason + "\n\n" + t.prefix
}

func (t *turn) compose(lead, answer string) string {
	line := t.prefix + " " + answer
	if strings.HasSuffix(t.prefix, "：") || strings.HasSuffix(t.prefix, " ") {
		line = t.prefix + answer
	}
	if lead == "" {
		return line
	}
	return lead + "\n\n" + line
}

// truths returns the texts that may pass for right, the likeliest first.
func (t *turn) truths() []string {
	var truths []string
	for _, answer := range t.task.Answer {
		switch t.task.Grader {
		case "regex":
			if pattern, err := syntax.Parse(answer, syntax.Perl); err == nil {
				answer = example(pattern.Simplify())
			}
		case "json":
			if document := jsontext.Value(answer); document.Compact() == nil {
				answer = string(document)
			}
		}
		truths = append(truths, answer)
	}
	return append(truths, strings.Join(truths, ", "))
}

// example returns a short text that a simplified pattern matches.
func example(re *syntax.Regexp) string {
	switch re.Op {
	case syntax.OpLiteral:
		if re.Flags&syntax.FoldCase != 0 {
			return strings.ToLower(string(re.Rune))
		}
		return string(re.Rune)
	case syntax.OpCharClass:
		for _, r := range "a1A -" {
			for bounds := range slices.Chunk(re.Rune, 2) {
				if bounds[0] <= r && r <= bounds[1] {
					return string(r)
				}
			}
		}
		return string(re.Rune[:min(1, len(re.Rune))])
	case syntax.OpAnyChar, syntax.OpAnyCharNotNL:
		return "-"
	case syntax.OpCapture, syntax.OpStar, syntax.OpPlus, syntax.OpAlternate:
		return example(re.Sub[0])
	case syntax.OpConcat:
		var text strings.Builder
		for _, sub := range re.Sub {
			text.WriteString(example(sub))
		}
		return text.String()
	}
	return ""
}

// kinds are answers that get mistaken for one another.
var kinds = []string{
	"yes no", "true false", "是 否", "A B C D", "(A) (B) (C) (D)",
	"Monday Tuesday Wednesday Thursday Friday Saturday Sunday",
	"星期一 星期二 星期三 星期四 星期五 星期六 星期日",
	"January February March April May June July August September October November December",
}

// mistakes returns answers that a model might give for truth, the most
// believable first. Some may turn out right.
func mistakes(truth, question string, d dice) []string {
	var near []string
	for _, kind := range kinds {
		if members := strings.Fields(kind); slices.ContainsFunc(members, func(m string) bool { return strings.EqualFold(m, truth) }) {
			near = members
		}
	}
	if near == nil && strings.Contains(question, truth) && isName(truth) {
		near = otherNames(question)
	}
	d.Shuffle(len(near), func(i, j int) { near[i], near[j] = near[j], near[i] })

	if date, err := time.Parse(time.DateOnly, truth); err == nil {
		near = append(near, date.AddDate(0, 0, 2*d.IntN(4)-3).Format(time.DateOnly))
	}
	runes := []rune(truth)
	// A slip in the last digit, or if the grader tolerates that, in the first.
	digit := func(r rune) bool { return '0' <= r && r <= '9' }
	for _, i := range []int{strings.LastIndexFunc(truth, digit), strings.IndexFunc(truth, digit)} {
		if i >= 0 {
			by := 1 + d.IntN(2)
			if truth[i] > '7' || truth[i] > '2' && d.chance(0.5) {
				by = -by
			}
			near = append(near, truth[:i]+string(rune(int(truth[i])+by))+truth[i+1:])
		}
	}
	if len(runes) > 3 {
		i := 1 + d.IntN(len(runes)-3)
		swapped := slices.Clone(runes)
		swapped[i], swapped[i+1] = swapped[i+1], swapped[i]
		near = append(near, string(swapped), string(slices.Delete(runes, i, i+1)))
	}
	return near
}

func isName(word string) bool {
	runes := []rune(word)
	return len(runes) > 2 && unicode.IsUpper(runes[0]) && unicode.IsLower(runes[1])
}

// otherNames returns the first capitalised words that start no sentence.
func otherNames(text string) []string {
	const enough = 8
	var names []string
	starts := true
	for word := range strings.FieldsSeq(text) {
		if name := strings.TrimRightFunc(word, unicode.IsPunct); !starts && isName(name) && len(names) < enough {
			names = append(names, name)
		}
		starts = strings.ContainsAny(word[len(word)-1:], ".?!:")
	}
	return names
}
