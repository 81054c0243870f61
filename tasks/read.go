package tasks

import (
	"crypto/sha256"
	"encoding/base32"
	"fmt"
	"io"
	"slices"
	"strconv"
	"strings"
	"unicode"

	"golang.org/x/text/unicode/norm"

	"worthit/internal/table"
)

// Options say how to read a task file. The zero value suits most files.
type Options struct {
	// QuestionField and AnswerField name the fields to read, in place of the usual names.
	// A dot reaches inside an object, as in "answers.text".
	QuestionField, AnswerField string
	// Notify receives remarks on what was assumed or skipped, as "file:line: remark". It may be nil.
	Notify func(string)
}

// Read reads a task file from r. The name is for messages, where "-" stands for standard input.
// It returns at least one task, each with an id of its own, a question and an answer that its grader can use.
func Read(name string, r io.Reader, o Options) ([]Task, error) {
	rd := newReader(name, o)
	return rd.finish(table.Read(name, r, rd.tableOptions(), rd.add))
}

// A reader collects the tasks of one file.
type reader struct {
	Options
	name             string
	question, answer field

	tasks   []Task
	idLines map[string]int // the line of each id
	picks   []pick         // truths that name an option; the whole file decides how
}

func newReader(name string, o Options) *reader {
	if name == "-" {
		name = "stdin"
	}
	return &reader{
		Options:  o,
		name:     name,
		question: newField(o.QuestionField, questionNames),
		answer:   newField(o.AnswerField, answerNames),
		idLines:  map[string]int{},
	}
}

func (r *reader) tableOptions() table.Options {
	o := table.Options{
		Need:   [][]string{r.question.names, r.answer.names},
		Hint:   "start the file with a header such as id,question,answer, or name the columns with --question-field and --answer-field",
		Notify: r.Notify,
	}
	if r.QuestionField == "" && r.AnswerField == "" {
		o.Headerless = guessColumns
	}
	return o
}

func (r *reader) add(row *table.Row) error {
	var t Task
	var err error
	if t.ID, err = r.readID(row); err != nil {
		return err
	}
	reply, err := r.readQuestion(row, &t)
	if err != nil {
		return err
	}
	truth, err := r.readAnswer(row, &t, reply)
	if err != nil {
		return err
	}
	if err := r.readChoices(row, &t, truth); err != nil {
		return err
	}
	if t.Tags, err = readTags(row); err != nil {
		return err
	}
	remarkOnAccidents(row, &t)
	if len(r.tasks) == cap(r.tasks) {
		r.tasks = slices.Grow(r.tasks, len(r.tasks)) // append grows by a quarter, and would copy a long file five times
	}
	r.tasks = append(r.tasks, t)
	return nil
}

func (r *reader) finish(err error) ([]Task, error) {
	if err == nil {
		err = r.resolveChoices()
	}
	if err != nil {
		return nil, err
	}
	r.fillIDs()
	return r.tasks, nil
}

func (r *reader) readID(row *table.Row) (string, error) {
	v := row.Get(idNames...)
	if !scalar(v) {
		return "", fmt.Errorf("%s must be text or a number", table.Quote(v.Name))
	}
	id := clean(v.Text())
	if id == "" {
		id = clean(row.Key)
	}
	if id == "" {
		return "", nil
	}
	if line, taken := r.idLines[id]; taken {
		return "", fmt.Errorf("duplicate id %s, first used on line %d\nhint: give each task an id of its own, or leave the ids out", table.Quote(id), line)
	}
	r.idLines[id] = row.Line
	return id, nil
}

// fillIDs names each task that has no id after what it asks, so that the id outlives a corrected answer and rows that
// are added, removed or moved.
func (r *reader) fillIDs() {
	copies := map[string]int{}
	var asked []byte
	for i := range r.tasks {
		t := &r.tasks[i]
		if t.ID != "" {
			continue
		}
		asked = append(asked[:0], t.Question...)
		for _, m := range t.History {
			asked = fmt.Appendf(asked, "\x00%s\x00%s", m.Role, m.Content)
		}
		sum := sha256.Sum256(asked)
		base := "t_" + strings.ToLower(base32.HexEncoding.EncodeToString(sum[:5]))
		for t.ID = base; r.idLines[t.ID] != 0; {
			copies[base]++
			t.ID = base + "_" + strconv.Itoa(copies[base]+1)
		}
		r.idLines[t.ID] = -1
	}
}

func readTags(row *table.Row) ([]string, error) {
	v := row.Get(tagNames...)
	if v.Kind == table.Object {
		if strings.EqualFold(v.Name, "tags") {
			return nil, fmt.Errorf("%s must be text or a list", table.Quote(v.Name))
		}
		return nil, nil
	}
	texts := v.Texts()
	if v.Unpack().Kind != table.List && strings.EqualFold(v.Name, "tags") {
		texts = strings.FieldsFunc(v.Text(), func(r rune) bool { return strings.ContainsRune(",;|，、", r) })
	}
	return cleanAll(texts), nil
}

func scalar(v table.Value) bool { return v.Kind != table.List && v.Kind != table.Object }

// clean removes the differences that nobody can see: surrounding space, and accents stored apart from their letters.
func clean(text string) string {
	return norm.NFC.String(trim(text))
}

// trim leaves a form feed at the start, where it is what JSON made of \frac and must not vanish unseen.
func trim(text string) string {
	text = strings.TrimRightFunc(text, unicode.IsSpace)
	return strings.TrimLeftFunc(text, func(r rune) bool { return r != '\f' && unicode.IsSpace(r) })
}

// cleanAll cleans texts in place and drops the blank ones.
func cleanAll(texts []string) []string {
	for i, text := range texts {
		texts[i] = clean(text)
	}
	if texts = slices.DeleteFunc(texts, func(text string) bool { return text == "" }); len(texts) == 0 {
		return nil
	}
	return texts
}
