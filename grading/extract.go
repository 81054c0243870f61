package grading

import (
	"strings"

	"github.com/tidwall/gjson"
)

// maxAnswer bounds the text that is read as a short answer, and with it all
// the work after extraction. A longer answer has to equal the truth as it is.
const maxAnswer = 2048

// gradeShort extracts the short answer from a reply and compares it.
func gradeShort(c Case, reply string, truths []truth, q *question) Verdict {
	last, hints := findMarkers(reply, c.Prefix, true)
	s := shortReply{reply, c.Answer, truths, q}
	var a attempt
	if last.kind != noMarker {
		a = s.afterPrefix(last, hints)
	} else {
		a = s.withoutPrefix(hints)
	}
	v := Verdict{Correct: a.match == equal, Extracted: a.text, Reason: a.reason, PrefixMissing: last.kind == noMarker}
	switch {
	case a.text == "" && !v.PrefixMissing:
		v.NoAnswer, v.Reason = true, "nothing after the prefix"
	case a.match == absent && v.PrefixMissing:
		v.NoAnswer, v.Reason = true, "no prefix, and no answer in the last line"
	}
	return v
}

type shortReply struct {
	reply    string
	answers  []string
	truths   []truth
	question *question
}

// An attempt is a piece of the reply and how it compares with the truth.
type attempt struct {
	text string
	finding
}

// try compares text, which is marked if the reply called it the answer.
func (s shortReply) try(text string, marked bool) attempt {
	if strings.HasSuffix(text, "**") && strings.Count(text, "**") == 1 {
		text = text[:len(text)-len("**")] // it opened before the prefix
	}
	if n := len(text); n > 2 && text[0] == '<' && text[n-1] == '>' && !strings.ContainsAny(text[1:n-1], "<>,") && !strings.Contains(s.answers[0], "<") {
		text = text[1 : n-1] // the brackets of a template, "Answer: <your answer>"
	}
	if text == "" {
		return attempt{}
	}
	for _, a := range s.answers {
		if text == a {
			return attempt{text, finding{equal, "same as the truth"}}
		}
	}
	if len(text) > maxAnswer {
		// Only whole words, or the first digits of a number would pass for it.
		text = strings.ToValidUTF8(text[:maxAnswer], "")
		if end := strings.LastIndexAny(text, " ，。"); end > 0 {
			text = text[:end]
		} else {
			return attempt{text, finding{differs, "too long for a short answer"}}
		}
	}
	return attempt{text, compare(s.truths, normalise(text), s.question, marked)}
}

// afterPrefix takes what follows the prefix, unless the reply goes on to give
// another answer.
func (s shortReply) afterPrefix(prefix marker, hints []marker) attempt {
	if prefix.kind == field {
		return s.try(fieldValue(s.reply[prefix.end:]), true)
	}
	for _, h := range hints {
		if !s.overrides(h, prefix) {
			continue
		}
		a := s.after(h)
		if a.match != absent {
			return a
		}
		if denied, ok := cutAny(a.text, "not "); ok && s.try(denied, true).match == equal {
			return attempt{a.text, finding{differs, "the truth is denied"}}
		}
	}
	return s.after(prefix)
}

// overrides reports whether a later phrase or box is a new answer, rather
// than a remark on the one after the prefix.
func (s shortReply) overrides(h, prefix marker) bool {
	lead := strings.ToLower(lineBefore(s.reply, h.start))
	between := s.reply[prefix.end:h.start]
	switch {
	case s.denied(h), containsAny(lead, "if ", "如果", "若"):
		return false
	case !strings.Contains(between, "\n") && !containsAny(lead, "wait", "actually", "correct answer"):
		return h.kind == box && len(between) < maxAnswer && hasClass(between, copula) && !hasClass(between, alternative)
	case h.kind == box:
		return true
	}
	if _, isText := s.truths[0].(*textTruth); isText {
		// Any words would pass for a new answer, so it takes a sign of one.
		return hasClass(lead, conclusion) || containsAny(lead, "final", "correct", "actual", "wait", "right", "最终", "正确")
	}
	// "The answer is found by adding 3" gives no value.
	text, _ := announced(s.reply[h.end:])
	text = normalise(clip(text, maxAnswer))
	letter, _ := optionLabel(text)
	cs := clauses(text)
	return h.kind == phrase && len(cs) > 0 && (letter != 0 || s.truths[0].whole(unwrap(cs[0].of(text))) != absent || hasClass(cs[0].of(text), negation))
}

// denied reports whether a marker stands in a clause such as "I don't think
// the answer is" or "suppose the answer is".
func (s shortReply) denied(m marker) bool {
	lead := normalise(lineBefore(s.reply, m.start) + "x")
	lead = lead[strings.LastIndexAny(lead, ",.;:")+1:]
	supposed := containsAny(" "+strings.ToLower(lead), " if the x", " suppose ", " whether ", " might think ")
	return supposed || hasClass(lead, negation) && !hasClass(lead, conclusion)
}

// withoutPrefix takes the last phrase or box that offers an answer, or else
// the last line.
func (s shortReply) withoutPrefix(hints []marker) attempt {
	for _, h := range hints {
		if s.denied(h) {
			continue
		}
		if a := s.after(h); a.match != absent {
			return a
		}
	}
	last := lastLine(s.reply)
	if endsOptionList(s.reply, last) {
		return attempt{text: last}
	}
	return s.try(last, false)
}

// after grades what a marker announces.
func (s shortReply) after(m marker) attempt {
	var text, rest string
	if m.kind == box {
		text, rest = boxed(s.reply, m)
	} else {
		text, rest = announced(s.reply[m.end:])
	}
	if later, withdrawn := correction(text, rest); later != "" || withdrawn {
		if a := s.try(lastLine(later), false); a.match != absent {
			return a
		}
		if withdrawn {
			return attempt{text, finding{differs, "the answer was withdrawn"}}
		}
	}
	a := s.try(text, true)
	if a.match == absent && a.reason != declined && m.kind == label && rest != "" && len(words(a.text)) > 4 {
		// The prefix was a heading over the working.
		if end := s.try(lastLine(rest), false); end.match != absent {
			return end
		}
	}
	return a
}

// correction returns what follows a change of mind in an answer line or the
// text below it, and whether the answer was withdrawn outright.
func correction(line, below string) (later string, withdrawn bool) {
	next, _ := nextLine(below)
	next = strings.ToLower(strings.TrimLeft(clip(next, 80), "*_ "))
	opening, _, _ := strings.Cut(next, ". ")
	withdrawn = containsAny(clip(opening, 40), "that is wrong", "that's wrong", "that is incorrect",
		"that's incorrect", "that's not right", "i was wrong", "scratch that", "算错了")
	// Second thoughts end in the new answer, but a check ends in any number.
	_, reconsiders := cutAny(next, "wait", "but wait", "hmm", "oops", "sorry", "actually", "等等", "不对", "抱歉")
	if withdrawn || reconsiders && !containsAny(next, "check", "verif", "confirm", "验", "检查") &&
		hasClass(clip(lastLine(below), maxAnswer), copula|conclusion) {
		later = below
	}
	if len(line)+len(below) < len("no wait 1") {
		return later, withdrawn
	}
	text := clip(line, maxAnswer) + "\n" + clip(below, maxAnswer)
	lower := lowerASCII(text)
	for _, cue := range [...]string{"no wait", "no, wait", "wait, no", "wait, it", "correction:", "actually, it", "actually it", "i mean ", "i meant ", "更正", "不对，应"} {
		if i := strings.LastIndex(lower, cue); i > 0 {
			return strings.TrimLeft(text[i+len(cue):], ",.:： "), withdrawn
		}
	}
	return later, withdrawn
}

// announced returns the answer at the start of s: the rest of the line, or the
// next line where this one is empty or only leads in. A list is joined.
func announced(s string) (text, rest string) {
	line, rest, _ := strings.Cut(s, "\n")
	line = trimLine(line)
	if !isFiller(line) && !strings.HasSuffix(strings.TrimRight(line, "* "), ":") && !strings.HasSuffix(line, "：") {
		return joinMatrix(line, rest)
	}
	lead := line
	if line, rest = nextLine(rest); line == "" && !isFiller(lead) {
		return lead, ""
	}
	text, listed := cutBullet(line, hasNumberedList(line))
	for listed && len(text) < maxAnswer {
		line, more, _ := strings.Cut(rest, "\n")
		if line, listed = cutBullet(trimLine(line), true); listed {
			text, rest = text+", "+line, more
		}
	}
	return joinMatrix(text, rest)
}

// joinMatrix completes a LaTeX environment that opens in line.
func joinMatrix(line, rest string) (text, after string) {
	if strings.Contains(line, `\begin{`) && !strings.Contains(line, `\end{`) {
		if i := strings.Index(rest, `\end{`); i >= 0 && i < maxAnswer {
			end, after, _ := strings.Cut(rest[i:], "\n")
			return line + " " + rest[:i] + end, after
		}
	}
	return line, rest
}

// boxed returns the content of a box, with any rivals on its line.
func boxed(reply string, m marker) (text, rest string) {
	window := reply[m.end-1 : min(m.end+maxAnswer, len(reply))]
	n := closing(window)
	if n < 0 {
		return "", ""
	}
	text, rest = strings.TrimSpace(window[1:n]), reply[m.end+n:]
	if _, earlier, ok := strings.Cut(lineBefore(reply, m.start), `\boxed`); ok {
		if gap := earlier[strings.LastIndexByte(earlier, '}')+1:]; len(gap) < 16 && !strings.ContainsAny(gap, ".=") {
			text = `\boxed` + earlier + text
		}
	}
	line, _, _ := strings.Cut(rest, "\n")
	if _, ok := cutAny(strings.TrimLeft(line, `$\), `), "or ", "或", "million", "billion", "thousand"); ok {
		text += clip(line, maxAnswer)
	}
	return text, rest
}

// fieldValue returns the JSON value at the start of s, as text.
func fieldValue(s string) string {
	s = strings.TrimSpace(s)
	if s == "" {
		return ""
	}
	switch s[0] {
	case '"':
		quoted := gjson.Parse(s)
		if containsAny(quoted.Raw, `\f`, `\b`, `\s`) {
			// Models often leave LaTeX's backslashes unescaped.
			return strings.ReplaceAll(strings.Trim(quoted.Raw, `"`), `\\`, `\`)
		}
		return strings.TrimSpace(quoted.Str)
	case '\'':
		value, _, _ := strings.Cut(s[1:], "'")
		return value
	case '[':
		if n := closing(s); n > 0 {
			return strings.TrimSpace(strings.ReplaceAll(s[1:n], `"`, ""))
		}
	}
	if i := strings.IndexAny(s, "}\n\"'"); i >= 0 {
		s = s[:i]
	}
	if s = strings.TrimRight(s, ", \r"); s == "null" {
		return ""
	}
	return s
}
