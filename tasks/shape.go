package tasks

import (
	"slices"
	"strings"

	"worthit/internal/table"
)

// A shape says where the pieces of a task are in a row. [reader.plainShape] goes by the rules of the first release,
// and [reader.reshape] corrects it by the later ones.
type shape struct {
	parts     []part
	canonical bool // the row is a task as `worthit tasks` prints it, with its columns in an object

	question table.Value
	front    []table.Value // more context, which is sent in front of the question
	lines    string        // the whole question, where several columns make it
	bare     bool          // the question is a text that does not say what to do

	truth          table.Value
	doubted        bool // the user has been warned that another column could be the truth
	truthRole      *role
	truths         []string // the accepted answers, where they are not the truth's own text
	grader, rubric string   // as another tool's assertion gives them

	choices  table.Value
	options  []option // where they are not in choices
	guess    *guess   // set where the columns that hold them may mean something else
	guessed  []string // those columns
	fromZero bool     // the columns that hold them are numbered from 0, and so is an index
	lettered bool     // the question got them, with our letters
	marked   bool     // the row says which options are right, so their order may give the truth away
}

// A part is a field of a row, or a member of an object that only wraps fields. A member's Name has its path.
type part struct {
	table.Value
	*role
	input bool // it stands in an object of inputs
	used  bool // the task holds it in some form
}

func (r *reader) plainShape(row *table.Row) *shape {
	s := &r.shape
	*s = shape{parts: s.parts[:0], canonical: isCanonical(row), truth: r.answer.get(row), truthRole: r.roleOf("")}
	if !r.answer.chosen() && strings.EqualFold(s.truth.Name, "a") && row.Get("q").Kind == table.Missing {
		s.truth = table.Value{} // the first option of a multiple-choice row
	}
	if r.promptOnly {
		return s
	}
	s.question, s.choices = r.question.get(row), row.Get(choiceNames...)
	if s.question.Blank() && !r.question.chosen() {
		// Instruction data sets leave "input" blank where the instruction is the whole question.
		if instruction := row.Get("instruction"); !instruction.Blank() {
			s.question = instruction
		}
	}
	return s
}

func (r *reader) reshape(row *table.Row, s *shape) {
	if s.canonical {
		return
	}
	r.findParts(row, s)
	if !r.promptOnly && !r.question.chosen() {
		r.findQuestion(s)
	}
	if !r.promptOnly {
		s.use(s.question.Name)
	}
	r.findTruth(row, s)
	r.findOptions(row, s)
	r.openTruth(row, s)
	if !r.promptOnly && !r.question.chosen() {
		s.findContext(row)
	}
}

func (r *reader) roleOf(name string) *role {
	found := r.roles[name]
	if found == nil {
		found = roleOf(name)
		r.roles[name] = found
	}
	return found
}

// findParts lists the row's fields, with the members of a question or of inputs in place of their object.
func (r *reader) findParts(row *table.Row, s *shape) {
	// In promptfoo's CSV, every other column is an input.
	flatInputs := slices.ContainsFunc(row.Values(), func(v table.Value) bool { return strings.HasPrefix(v.Name, "__expected") })
	for _, v := range row.Values() {
		role := r.roleOf(v.Name)
		whole := v
		opens := role.question > 0 || role.inputs || r.question.named(v.Name) && len(r.question.path) > 1 && !isOneOf(v.Name, r.QuestionField)
		if opens && r.spellsFields(v) {
			whole = v.Spelled()
		}
		if whole.Kind != table.Object || !opens {
			s.parts = append(s.parts, part{Value: v, role: role, input: flatInputs && !strings.HasPrefix(v.Name, "__") && !isOneOf(v.Name, idNames...) && !isOneOf(v.Name, ownNames[2:]...)})
			continue
		}
		members := whole.Items()
		for _, member := range members {
			p := part{Value: member, role: r.roleOf(member.Name), input: role.inputs}
			if !p.input && (len(members) == 1 || isOneOf(member.Name, "text")) {
				p.role = role // {"question": {"text": "..."}}
			}
			p.Name = v.Name + "." + member.Name
			s.parts = append(s.parts, p)
		}
	}
}

// spellsFields reports whether a cell spells an object of fields. Any other object in a cell may be the question itself.
func (r *reader) spellsFields(v table.Value) bool {
	if !v.Cell() || !strings.HasPrefix(v.Text(), "{") || !isObject(v.Spelled()) {
		return false
	}
	return isOneOf(v.Name, "vars", "inputs") || r.question.named(v.Name) && len(r.question.path) > 1 ||
		slices.ContainsFunc(v.Spelled().Items(), func(member table.Value) bool { return isOneOf(member.Name, "question", "stem", "query") })
}

// use notes that the task holds the field of this name or path.
func (s *shape) use(name string) {
	for i := range s.parts {
		if p := &s.parts[i]; p.Name == name {
			p.used = true
		}
	}
}

// findQuestion takes the first of the question's names that is not null, or else the row's texts.
func (r *reader) findQuestion(s *shape) {
	wrapped := s.question.Kind == table.Object || r.spellsFields(s.question)
	if !wrapped && s.question.Kind != table.Missing && s.question.Kind != table.Null {
		return
	}
	var best *part
	for i := range s.parts {
		if p := &s.parts[i]; p.question > 0 && !p.Blank() && (best == nil || p.question < best.question) {
			best = p
		}
	}
	if best != nil {
		s.question = best.Value
		return
	}
	hasInputs := slices.ContainsFunc(s.parts, func(p part) bool { return p.input })
	for _, p := range s.parts {
		if isText := p.text && !hasInputs || p.input && p.truth == noTruth && !p.describes; isText && (!s.bare || s.question.Blank()) && (wrapped || s.question.Kind != table.Null) {
			s.question, s.bare = p.Value, true
		}
	}
}

// findContext adds what else the model needs to see. A passage goes in front of a question. Where there is no real
// question, each piece is sent under its name, since the names are all that tells a premise from a hypothesis.
func (s *shape) findContext(row *table.Row) {
	// Inputs beside a question that stands apart from them may be what it was made from.
	hasInputs := slices.ContainsFunc(s.parts, func(p part) bool {
		return p.input && (p.Name == s.question.Name || isOneOf(s.question.Name, "instruction"))
	})
	var pieces []table.Value
	named := s.bare
	for i := range s.parts {
		p := &s.parts[i]
		switch {
		case p.Name == s.question.Name:
			pieces = append(pieces, p.Value)
			continue
		case p.used || p.Blank() || p.explains:
			continue
		case hasInputs && isOneOf(p.Name, "description", "__description") && !p.input:
			p.used = true // of the test, for those who read its results
			continue
		case hasInputs && p.input && p.truth == noTruth && !p.describes:
			named = named || !p.context && !isOneOf(lastName(p.Name), contextNames...)
		case isOneOf(p.Name, "code", "program", "function", "script") && isOneOf(s.question.Name, "input") && isOneOf(s.truth.Name, "output"):
			named, s.bare = true, true // a program with its input; beside a real question, code is often the solution
		case p.context && isPhrase(p.Text()):
		case s.bare && !hasInputs && (p.text || p.heading && s.isHeading(p.Value)):
		default:
			continue
		}
		if p.used = true; !strings.Contains(s.question.Text(), p.Text()) {
			pieces = append(pieces, p.Value)
		}
	}
	if len(pieces) < 2 {
		if s.bare {
			row.Remark("no field is named as a question, so %s is sent; to choose, use --question-field or --prompt", table.Quote(s.question.Name))
		}
		return
	}
	if oneWord := !strings.ContainsFunc(s.question.Text(), func(r rune) bool { return r < 'a' || r > 'z' }); !named && !oneWord || !scalar(s.question) {
		s.front = slices.DeleteFunc(pieces, func(v table.Value) bool { return v.Name == s.question.Name })
		return
	}
	var names, lines []string
	for _, v := range pieces {
		names, lines = append(names, v.Name), append(lines, lastName(v.Name)+": "+strings.Join(cleanAll(v.Texts()), "\n"))
	}
	row.Remark("the fields %s are sent, each under its name; to word the question yourself, use --prompt", table.QuoteAll(names))
	s.lines = clean(strings.Join(lines, "\n"))
}

// isHeading tells the title of a text, or the subject of a letter, from the subject of an exam.
func (s *shape) isHeading(v table.Value) bool {
	return isPhrase(v.Text()) || isOneOf(v.Name, "title", "headline") || slices.ContainsFunc(s.parts, func(p part) bool { return p.letter })
}

func lastName(path string) string { return path[strings.LastIndexByte(path, '.')+1:] }

// isPhrase tells text from a code, a number or a file's name.
func isPhrase(text string) bool { return countWords(text, 3) >= 3 }

// eachRow calls read with the row or, where the row only holds a list of rows, with each of those. They get the
// fields that stand around them, such as the passage that several questions are about.
func (r *reader) eachRow(row *table.Row, read func(*table.Row)) {
	outer := row.Values()
	at := r.innerRows(outer, maxDepth)
	if at < 0 {
		read(row)
		return
	}
	key := row.Key
	row.Key = "" // it names the outer row, as an id among its fields does
	for _, item := range outer[at].Items() {
		if !isObject(item) {
			row.Failf("%s holds a row that is not an object", table.Quote(item.Name))
		}
		inner := item.Items()
		around := slices.DeleteFunc(slices.Clone(outer), func(v table.Value) bool {
			return v.Name == outer[at].Name || isOneOf(v.Name, idNames...) ||
				slices.ContainsFunc(inner, func(own table.Value) bool { return table.SameName(own.Name, v.Name) })
		})
		row.SetValues(append(around, inner...))
		r.eachRow(row, read)
	}
	row.Key = key
	row.SetValues(outer)
}

const maxDepth = 3

// innerRows returns the index of the one field that lists rows, or -1 if these fields are a row themselves.
func (r *reader) innerRows(fields []table.Value, depth int) int {
	found := -1
	if depth == 0 || slices.ContainsFunc(fields, r.asks) {
		return found
	}
	for i, v := range fields {
		if v.Kind != table.List || r.sends(v.Name) || r.roleOf(v.Name).question > 0 {
			continue
		}
		items := v.Items()
		if len(items) == 0 || !isObject(items[0]) {
			continue
		}
		first := items[0].Items()
		hasTruth := slices.ContainsFunc(first, func(v table.Value) bool { return r.roleOf(v.Name).truth != noTruth || r.answer.named(v.Name) })
		if hasTruth && slices.ContainsFunc(first, r.asks) || r.innerRows(first, depth-1) >= 0 {
			if found >= 0 {
				return -1
			}
			found = i
		}
	}
	return found
}

func (r *reader) asks(v table.Value) bool {
	if r.question.chosen() {
		return r.question.named(v.Name)
	}
	return r.roleOf(v.Name).question > 0 && !isOneOf(v.Name, "instruction")
}
