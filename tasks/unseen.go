package tasks

import (
	"fmt"
	"slices"
	"strings"
	"unicode"

	"worthit/internal/plain"
	"worthit/internal/table"
)

// findings are what the rows showed that the user should hear of once the whole file has loaded.
type findings struct {
	warnings    []string
	warned      []string // their formats
	columnNames []string
	notFiles    error // why the first "files" that names no image or PDF could not be read

	unseen    []unseenColumn
	sent      []string // the columns that make the first question
	mayRename bool     // a column named "context" would be sent, and the options would keep their letters
	bare      bool     // the first question does not say what to do
	truths    truthCounts
	replies   replyColumns
	sameTruth sameTruth
}

// An unseenColumn holds long text, lists or images that are not sent.
type unseenColumn struct {
	name           string
	rows, explains int
	media          bool
}

// warn keeps a warning about a row, unless an earlier row had one of the same format.
func (r *reader) warn(row *table.Row, format string, args ...any) {
	if !slices.Contains(r.warned, format) {
		r.warned = append(r.warned, format)
		r.warnings = append(r.warnings, fmt.Sprintf("%s:%d: %s", r.file, row.Line, fmt.Sprintf(format, args...)))
	}
}

// noteRow counts what the checks on the whole file need of a row.
func (r *reader) noteRow(row *table.Row, s *shape, t *Task, values []variableValue) {
	for i, v := range values {
		if s.canonical && isOneOf(r.variables[i], "answer") && !r.hasOtherTruth(t) || slices.Contains(t.Answer, v.text) {
			r.filled[i].isTruth++
		}
	}
	r.noteTruth(row, s, t)
	r.noteAsking(row, s, t)
	if len(r.tasks) == 0 {
		r.bare = s.bare && t.History == nil && row.Get("instruction").Blank()
		r.mayRename = s.lettered && !r.question.chosen() && row.Get("context").Kind == table.Missing
		r.warnOfHeading(row)
		r.warnOfSecondHeader(row, s)
	}
	if s.canonical && r.promptOnly {
		for _, c := range row.Get("columns").Items() {
			isTruth := slices.ContainsFunc(t.Answer, func(truth string) bool { return strings.HasSuffix(trim(c.Text()), truth) })
			s.parts = append(s.parts, part{Value: c, role: r.roleOf(c.Name), used: isTruth || isOneOf(c.Name, "files", "tools", "vars", "inputs")})
		}
	}
	var options []*part
	if r.promptOnly {
		if options = s.optionParts(); options != nil && options[0].mayBeReply() && (len(t.Answer) == 0 || !isPointer(t.Answer[0]) || strings.HasPrefix(options[0].family, "response")) {
			options = nil
		}
	}
	for i := range s.parts {
		p := &s.parts[i]
		isTruth := p.Name == s.truth.Name || r.answer.named(p.Name)
		if len(r.tasks) == 0 && p.used && !isTruth && (p.choices || p.Name == s.question.Name || t.shows(p.Value)) && !p.scores && !p.Blank() {
			r.sent = append(r.sent, p.Name)
		}
		if p.describes && !p.used && !isTruth && !p.explains && p.truth == noTruth {
			r.notePassages(p.Value, t, maxDepth)
		}
		if p.used || isTruth || p.Blank() || r.sends(p.Name) {
			continue
		}
		isOption := slices.Contains(options, p) || r.wasGuessed(p.Name) || p.choices && r.promptOnly || s.mayBeOption(p, t)
		if !isOption && (p.explains || p.describes || p.truth != noTruth || p.label || p.scores) {
			continue
		}
		isFiles := isOneOf(p.Name, "files")
		if media := namesMedia(p.Text()) && !isFiles; isOption || isFiles || media || (isLong(p.Unpack()) || (p.text || p.context) && isPhrase(p.Text())) && !t.shows(p.Value) {
			r.noteUnseen(p.Value, media)
		}
	}
}

// mayBeOption reports whether a column is one of several such as hyp1 and hyp2, and the truth may point at one of them.
func (s *shape) mayBeOption(p *part, t *Task) bool {
	if !p.counted || p.explains || p.mayBeReply() || p.describes || s.lettered || len(t.Answer) != 1 || t.shows(p.Value) {
		return false
	}
	stem, truth := p.Name[:len(p.Name)-1], t.Answer[0]
	inFamily := func(name string) bool { return name != "" && table.SameName(name[:len(name)-1], stem) }
	return (isPointer(truth) || inFamily(truth)) && slices.ContainsFunc(s.parts, func(other part) bool { return other.Name != p.Name && other.counted && inFamily(other.Name) })
}

// notePassages finds whole texts in a column that usually only describes the task, such as "metadata" or "source".
func (r *reader) notePassages(v table.Value, t *Task, depth int) {
	const passageWords = 12
	isPassage := func(v table.Value) bool {
		return v.Kind == table.String && countWords(v.Text(), passageWords) == passageWords
	}
	name := lastName(v.Name)
	switch whole := unpack(v); {
	case whole.Kind == table.Object && depth > 0:
		for _, member := range whole.Items() {
			if role := r.roleOf(member.Name); !role.explains && role.truth == noTruth {
				member.Name = v.Name + "." + member.Name
				r.notePassages(member, t, depth-1)
			}
		}
	case r.roleOf(name).describes && !isOneOf(name, "source", "src", "meta", "metadata"), r.sends(v.Name), r.answer.named(v.Name), r.question.named(v.Name):
	case isPassage(whole) || slices.ContainsFunc(whole.Items(), func(item table.Value) bool { return isPassage(item) || slices.ContainsFunc(item.Items(), isPassage) }):
		if !t.shows(v) {
			r.noteUnseen(v, false)
		}
	}
}

// noteDeciding finds the columns that the truth depends on: where two tasks ask the same and have different truths,
// those that differ too. The first rows are enough to show them.
func (r *reader) noteDeciding() {
	first := map[string]*Task{}
	for i := range r.tasks[:min(len(r.tasks), 2000)] {
		t := &r.tasks[i]
		asked := fmt.Sprint(t.texts(), t.Files)
		before, seen := first[asked]
		if !seen {
			first[asked] = t
			continue
		}
		if slices.ContainsFunc(t.Answer, func(truth string) bool { return slices.Contains(before.Answer, truth) }) || len(t.Answer) == 0 {
			continue
		}
		for _, name := range r.deciding(before, t) {
			if !slices.ContainsFunc(r.unseen, func(u unseenColumn) bool { return overlaps(u.name, name) }) {
				r.unseen = append(r.unseen, unseenColumn{name: name})
			}
		}
	}
}

// deciding returns the columns in which two tasks differ. Tags and other descriptions count only if nothing else does.
func (r *reader) deciding(before, t *Task) (names []string) {
	var descriptions []string
	columns := t.Columns
	if !slices.ContainsFunc(columns, func(c Column) bool { return isOneOf(c.Name, tagNames...) }) {
		columns = append(slices.Clip(columns), Column{Name: "tags", Text: t.own("tags")})
	}
	for _, c := range columns {
		role, words := r.roleOf(c.Name), wordsOf(c.Name)
		isReply := isOneOf(c.Name, replyNames...)
		switch other, _ := before.Column(c.Name); {
		case other == c.Text, len(words) == 0, c.Name == r.truthAt.name, r.sends(c.Name), r.answer.named(c.Name), slices.Contains(t.Answer, clean(c.Text)):
		case isOneOf(c.Name, tagNames...):
			descriptions = append(descriptions, c.Name)
		case isOneOf(c.Name, ownNames...), role.index, role.scores, !isReply && (role.explains || role.truth != noTruth):
		case !role.describes:
			names = append(names, c.Name)
		case !isOneOf(words[len(words)-1], "id", "ids", "uuid", "split"):
			descriptions = append(descriptions, c.Name)
		}
	}
	if names == nil {
		return descriptions
	}
	return names
}

// warnOfSecondHeader points at a sheet whose columns are grouped under an upper header, which was taken for the real one.
func (r *reader) warnOfSecondHeader(row *table.Row, s *shape) {
	unnamed := slices.ContainsFunc(row.Values(), func(v table.Value) bool { return v.Name == "" && !v.Blank() })
	if unnamed && s.truth.Cell() && !slices.ContainsFunc(row.Values(), func(v table.Value) bool { return !couldNameColumn(v.Text()) }) {
		r.warn(row, "this row is read as a task, but looks like a second header; if it is, delete the row above it")
	}
}

// hasOtherTruth reports whether a canonical task's truth may have come from a column other than "answer".
func (r *reader) hasOtherTruth(t *Task) bool {
	return len(t.Answer) == 0 || slices.ContainsFunc(t.Columns, func(c Column) bool { return !r.sends(c.Name) && slices.Contains(t.Answer, clean(c.Text)) })
}

func (r *reader) noteUnseen(v table.Value, media bool) {
	at := slices.IndexFunc(r.unseen, func(c unseenColumn) bool { return c.name == v.Name })
	if at < 0 {
		if at = len(r.unseen); at == 100 {
			return
		}
		r.unseen = append(r.unseen, unseenColumn{name: v.Name, media: media})
	}
	c := &r.unseen[at]
	if c.rows++; c.rows <= explainSample {
		text := strings.ToLower(v.Text())
		if slices.ContainsFunc([]string{"answer is", "answer:", "\n#### ", boxed, "答案"}, func(mark string) bool { return strings.Contains(text, mark) }) {
			c.explains++
		}
	}
}

// explainSample is how many rows of a column are searched for signs that it works out the truth.
const explainSample = 200

// shows reports whether the model sees all the text of a value anyway.
func (t *Task) shows(v table.Value) bool {
	if whole := v.Unpack(); !scalar(whole) {
		return !slices.ContainsFunc(whole.Items(), func(item table.Value) bool { return !t.shows(item) })
	}
	text := clean(v.Text())
	return strings.Contains(t.Question, text) || slices.ContainsFunc(t.History, func(m Message) bool { return strings.Contains(m.Content, text) })
}

// isLong reports whether a value is a sentence or more, a list, or an object with one of those.
func isLong(v table.Value) bool {
	switch text := trim(v.Text()); v.Kind {
	case table.List:
		return len(v.Items()) > 0
	case table.Object:
		return slices.ContainsFunc(v.Items(), isLong)
	default:
		words := countWords(text, 7)
		return words == 7 || words >= 3 && (strings.ContainsAny(text[len(text)-1:], ".?!") || strings.HasSuffix(text, "。")) ||
			words >= 2 && strings.Contains(text, "\n") || len(text) > 120 && !isURL(text)
	}
}

// countWords counts up to a limit. In scripts that have no spaces, two characters count as a word.
func countWords(text string, limit int) int {
	halves, inWord := 0, false
	for _, r := range text {
		switch {
		case halves >= 2*limit:
			return limit
		case r > unicode.MaxLatin1 && unicode.In(r, unicode.Han, unicode.Hiragana, unicode.Katakana, unicode.Thai):
			halves, inWord = halves+1, false
		case unicode.IsSpace(r):
			inWord = false
		case !inWord && (unicode.IsLetter(r) || unicode.IsDigit(r)):
			halves, inWord = halves+2, true
		}
	}
	return min(halves/2, limit)
}

// report passes on what was found in the whole file.
func (r *reader) report() {
	if r.Notify == nil {
		return
	}
	if r.severalAt > 0 {
		r.Notify(fmt.Sprintf("%s:%d: several options are correct, so a reply must give them all; to accept any one, set the grader to \"exact\"", r.file, r.severalAt))
	}
	for i, f := range r.filled {
		if f.empty > 0 {
			r.Notify(fmt.Sprintf("%s:%d: %s is empty in %s of %s", r.file, f.emptyAt, braces(r.variables[i]), plain.Int(f.empty), plain.Count(len(r.tasks), "task")))
		}
		if f.isTruth == len(r.tasks) {
			r.warnings = append(r.warnings, fmt.Sprintf("%s: the prompt sends %s, which is the same as the truth in every row", r.file, braces(r.variables[i])))
		}
	}
	for _, g := range []guess{r.list, r.numbered} {
		if g.remark != "" {
			r.Notify(g.remark)
		}
	}
	r.noteDeciding()
	for _, warning := range slices.Concat(r.warnings, r.sameTruthWarnings(), r.unseenWarnings(), r.replyWarnings(), r.truthWarnings(), r.promptWarnings()) {
		r.Notify("warning: " + warning)
	}
}

func (r *reader) unseenWarnings() (warnings []string) {
	var names, template []string
	for _, c := range r.unseen {
		switch {
		case slices.ContainsFunc(r.GraderColumns, func(name string) bool { return overlaps(name, c.name) }):
		case c.media:
			warnings = append(warnings, fmt.Sprintf("%s: the model will not see the files named in %s; if the model should see them, call that column \"files\"", r.file, table.Quote(c.name)))
		case 2*c.explains <= min(c.rows, explainSample):
			names, template = append(names, c.name), append(template, braces(c.name))
		}
	}
	if names == nil {
		return warnings
	}
	columns, them := "the column ", "it"
	if len(names) > 1 {
		columns, them = "the columns ", "them"
	}
	if columns += table.QuoteAll(names); placeIn("files", names) > 0 {
		columns += " (" + onlyMedia + " as files)"
	}
	cure := "add to the --prompt file:"
	if len(r.variables) == 0 && !r.promptOnly {
		switch {
		case r.truths.bareLabels.rows > 0:
			cure = "use --prompt with a file that gives your instruction, lists the labels, and also holds:"
		case r.bare:
			cure = "use --prompt with a file that gives your instruction, and also holds:"
		default:
			cure = "use --prompt with a file that holds:"
		}
		if r.mayRename && len(names) == 1 && !strings.Contains(names[0], ".") {
			cure = "call it \"context\", or " + cure
		}
		if r.question.chosen() && !slices.ContainsFunc(r.sent, func(name string) bool { return overlaps(name, r.QuestionField) }) {
			template = append(template, braces(r.QuestionField))
		}
		template = append(template, r.sentVariables()...)
	}
	return append(warnings, fmt.Sprintf("%s: the model will not see %s; if the model should see %s, %s %s", r.file, columns, them, cure, strings.Join(template, " ")))
}
