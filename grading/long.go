package grading

import (
	"fmt"
	"regexp"
	"strings"

	"github.com/agnivade/levenshtein"
)

// A block is what the graders of longer answers read: all that follows the
// last prefix, or the whole visible reply if there is none.
type block struct {
	text     string
	prefixed bool
	below    bool   // it starts on a line after the prefix
	reply    string // all that is visible
}

// A longGrader returns the part of a block that it graded, and its finding.
type longGrader func(block) attempt

func gradeLong(c Case, reply string, grade longGrader) Verdict {
	// A field named "answer" is part of a JSON answer, not its prefix.
	prefix, _ := findMarkers(reply, c.Prefix, c.Grader != "json")
	if line := reply[strings.LastIndexByte(reply[:prefix.start], '\n')+1 : prefix.start]; c.Grader == "json" &&
		(strings.Count(line, `"`)-strings.Count(line, `\"`))%2 == 1 {
		prefix = marker{} // it stands inside a JSON string
	}
	b := block{text: reply[prefix.end:], prefixed: prefix.kind != noMarker, reply: reply}
	if prefix.kind == field {
		if c.Grader == "contains" || c.Grader == "regex" {
			b.text = reply
		} else {
			b.text = fieldValue(b.text)
		}
	} else if lead := lineBefore(reply, prefix.start); strings.Count(lead+reply[prefix.start:prefix.end], "**")%2 == 1 {
		b.text = strings.Replace(b.text, "**", "", 1) // the end of the prefix's own emphasis
	}
	b.below = strings.HasPrefix(strings.TrimLeft(b.text, " \r"), "\n")
	if b.text = trimLine(b.text); b.text == "" {
		return Verdict{NoAnswer: true, PrefixMissing: !b.prefixed, Reason: "nothing after the prefix"}
	}
	a := grade(b)
	return Verdict{Correct: a.match == equal, NoAnswer: a.match == absent && !b.prefixed, Extracted: a.text, Reason: a.reason, PrefixMissing: !b.prefixed}
}

// readings returns the ways to delimit the answer in a block: all of it, its
// code fence, its paragraph and its line. After a prefix those are the first,
// and otherwise the last.
func (b block) readings() []string {
	text := strings.ReplaceAll(b.text, "\r\n", "\n")
	all := []string{text}
	if parts := strings.Split(b.near(text), "```"); len(parts) >= 3 {
		code := parts[len(parts)-2]
		if b.prefixed {
			code = parts[1]
		}
		if _, body, ok := strings.Cut(code, "\n"); ok {
			code = body
		}
		if !b.prefixed || strings.TrimSpace(parts[0]) == "" {
			return append(all, strings.TrimSpace(code))
		}
	}
	if !b.prefixed {
		paragraph := text[strings.LastIndex(text, "\n\n")+1:]
		return append(all, strings.TrimSpace(paragraph), lastLine(text))
	}
	paragraph, _, _ := strings.Cut(text, "\n\n")
	if b.below {
		return append(all, strings.TrimSpace(paragraph))
	}
	line, _ := nextLine(text)
	return append(all, strings.TrimSpace(paragraph), line)
}

// maxBlock bounds the text that is searched for a code fence, a set or JSON.
const maxBlock = 1 << 20

// near returns the part of a long text in which the answer is expected.
func (b block) near(text string) string {
	if b.prefixed {
		return text[:min(len(text), maxBlock)]
	}
	return text[max(0, len(text)-maxBlock):]
}

// undecorated removes Markdown emphasis or code marks around the whole of s.
func undecorated(s string) string {
	for _, mark := range [...]string{"**", "`"} {
		if len(s) > 2*len(mark) && strings.HasPrefix(s, mark) && strings.HasSuffix(s, mark) {
			s = s[len(mark) : len(s)-len(mark)]
		}
	}
	return s
}

// anyReading accepts a block if one of its readings passes a test.
func anyReading(test func(string) bool, accepted, rejected string) longGrader {
	return func(b block) attempt {
		readings := b.readings()
		for _, s := range readings {
			if test(s) || undecorated(s) != s && test(undecorated(s)) {
				return attempt{s, finding{equal, accepted}}
			}
		}
		return attempt{readings[len(readings)-1], finding{differs, rejected}}
	}
}

func exactGrader(answers []string) longGrader {
	return anyReading(func(s string) bool {
		for _, a := range answers {
			if s != "" && s == strings.TrimSpace(strings.ReplaceAll(a, "\r\n", "\n")) {
				return true
			}
		}
		return false
	}, "exactly the truth", "not exactly the truth")
}

func regexGrader(answers []string) (longGrader, error) {
	var patterns []*regexp.Regexp
	for _, a := range answers {
		re, err := regexp.Compile(a)
		if err != nil {
			return nil, fmt.Errorf("answer %q is not a regular expression: %s\nhint: the syntax is RE2, with no look-around or back-references",
				clip(a, 40), clip(strings.TrimPrefix(err.Error(), "error parsing regexp: "), 80))
		}
		if a != "" {
			patterns = append(patterns, re)
		}
	}
	return anyReading(func(s string) bool {
		for _, re := range patterns {
			if re.MatchString(s) {
				return true
			}
		}
		return false
	}, "matches the pattern", "does not match the pattern"), nil
}

func containsGrader(answers []string) longGrader {
	return func(b block) attempt {
		text := searchable(b.text)
		for _, a := range answers {
			if want := searchable(a); want != "" && containsWhole(text, want) {
				return attempt{b.text, finding{equal, "contains the truth"}}
			}
		}
		return attempt{b.text, finding{differs, "does not contain the truth"}}
	}
}

// searchable folds case, character width, bold marks and runs of white space.
func searchable(s string) string {
	var b strings.Builder
	for f := range strings.FieldsSeq(strings.ToLower(strings.ReplaceAll(foldForms(s), "**", ""))) {
		if b.Len() > 0 {
			b.WriteByte(' ')
		}
		b.WriteString(f)
	}
	return b.String()
}

// containsWhole is strings.Contains, except that 42 is not in 142, -42 or 42.5,
// and "valid" is not in "invalid".
func containsWhole(s, part string) bool {
	// continued reports whether a number goes on at s[i], in one direction.
	continued := func(i, step int) bool {
		c := byteAt(s, i)
		return isDigit(c) || (c == '.' || c == ',' && digitsAt(s[i+1:min(i+5, len(s))]) == 3) && isDigit(byteAt(s, i+step))
	}
	for from := 0; ; {
		i := strings.Index(s[from:], part)
		if i < 0 {
			return false
		}
		start, end := from+i, from+i+len(part)
		inNumber := isDigit(part[0]) && continued(start-1, -1) || isDigit(part[len(part)-1]) && continued(end, 1)
		signed := isDigit(part[0]) && byteAt(s, start-1) == '-' && !isAlnum(byteAt(s, start-2))
		if !inNumber && !signed && wholeWord(s, start, start) {
			return true
		}
		from = start + max(1, digitsAt(s[start:]))
	}
}

// methodHint suggests the method that name misspells, or lists them all.
func methodHint(name string) string {
	for _, m := range [...]string{"exact", "contains", "regex", "set", "json", "tolerance"} {
		if len(name) < 20 && levenshtein.ComputeDistance(strings.ToLower(name), m) <= min(2, len(m)/2) {
			return fmt.Sprintf("did you mean %q?", m)
		}
	}
	return "use exact, contains, regex, set, json or tolerance, or leave it out for a short answer"
}
