package grading

import "strings"

// A question is a task's question, read only as far as some rule needs it.
type question struct {
	text  string
	lower string
	seen  map[string]bool

	optionsRead bool
	optionTexts []string
}

// maxQuestion bounds how much of each end of a long question is read.
const maxQuestion = 8 << 10

func (q *question) normalised() string {
	if q.lower == "" && q.text != "" {
		s := q.text
		if len(s) > 2*maxQuestion {
			s = s[:maxQuestion] + " " + s[len(s)-maxQuestion:]
		}
		q.lower = strings.ToLower(strings.Join(strings.Fields(foldForms(s)), " "))
	}
	return q.lower
}

// says reports whether the question holds any of the lower-case phrases, each
// from the start of a word.
func (q *question) says(phrases ...string) bool {
	s := q.normalised()
	for _, p := range phrases {
		for from := 0; p != ""; {
			i := strings.Index(s[from:], p)
			if i < 0 {
				break
			}
			if from += i + 1; !isLetter(p[0]) || !isLetter(byteAt(s, from-2)) {
				return true
			}
		}
	}
	return false
}

// has reports whether the question holds a word, in some inflection.
func (q *question) has(w string) bool {
	if q.seen == nil {
		q.seen = map[string]bool{}
		for _, w := range words(q.normalised()) {
			q.seen[stem(w.text)] = true
		}
	}
	return q.seen[stem(w)]
}

// restatedIn counts the question's words before the verb of a clause such as
// "the capital is Oslo". It is 0 if there are other words, or no such verb.
func (q *question) restatedIn(clause string) (n int) {
	for _, w := range words(clause) {
		switch {
		case w.class&copula != 0:
			return n
		case w.class&function != 0:
		case q.has(w.text):
			n++
		default:
			return 0
		}
	}
	return 0
}

// asksWhichIs reports whether a sentence makes the comparison that the question
// asks for: "9.9 is larger than 9.11" for "which is larger".
func (q *question) asksWhichIs(sentence string) bool {
	_, comparison, _ := strings.Cut(sentence, " is ")
	how, _, ok := strings.Cut(comparison, " than ")
	return ok && q.says("which") && q.says("is "+how)
}

func stem(w string) string {
	for _, suffix := range [...]string{"ing", "est", "ed", "er", "es", "s", "e"} {
		if len(w) > len(suffix)+2 && strings.HasSuffix(w, suffix) {
			return w[:len(w)-len(suffix)]
		}
	}
	return w
}

// options returns the normalised texts of the options A, B, ... in a question.
func (q *question) options() []string {
	if q.optionsRead {
		return q.optionTexts
	}
	q.optionsRead = true
	s := q.text[max(0, len(q.text)-2*maxQuestion):]
	for _, first := range [...]byte{'A', 'a'} {
		// The last list wins, since worked examples come before the question.
		for end := len(s); len(q.optionTexts) < 2; {
			if end = strings.LastIndexByte(s[:end], first); end < 0 {
				break
			}
			if labelEnd(s, end) > 0 {
				q.optionTexts = optionsFrom(s, end)
				if len(q.optionTexts) < 2 && len(s)-end > maxAnswer {
					break
				}
			}
		}
	}
	if len(q.optionTexts) < 2 {
		q.optionTexts = nil
	}
	return q.optionTexts
}

// labelEnd returns the end of an option's label whose letter is s[i], or 0.
func labelEnd(s string, i int) int {
	if before := byteAt(s, i-1); before > ' ' && before != '(' && before < 0x80 {
		return 0
	}
	if rest, ok := cutAny(s[i+1:], ")", ". ", ":", "．", "、", "）"); ok {
		return len(s) - len(rest)
	}
	if byteAt(s, i+1) == '.' && !isLetter(byteAt(s, i+2)) {
		return i + 2
	}
	return 0
}

func optionsFrom(s string, at int) (texts []string) {
	for letter := s[at]; at >= 0; letter++ {
		from := labelEnd(s, at)
		to := from
		for to < len(s) && (s[to] != letter+1 || !isLetter(letter+1) || labelEnd(s, to) == 0) {
			to++
		}
		text, _, _ := strings.Cut(strings.TrimSpace(s[from:to]), "\n")
		texts = append(texts, normalise(clip(strings.TrimRight(text, "(（ "), maxAnswer)))
		if at = to; to == len(s) {
			break
		}
	}
	return texts
}

// withoutOptions returns the question without its options.
func (q *question) withoutOptions() string {
	if options := q.options(); len(options) > 0 {
		if i := strings.LastIndex(q.text, options[0]); i >= 0 {
			return q.text[:i]
		}
	}
	return q.text
}
