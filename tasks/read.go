package tasks

import (
	"bytes"
	"cmp"
	"crypto/sha256"
	"encoding/base32"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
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
	// OwnGrader says that a program or a judge grades the replies, so that a task needs no answer.
	OwnGrader bool
	// GraderColumns are those that a grader is known to read, so that none is warned of as unseen by the model.
	GraderColumns []string
	// Instructed says that a system prompt or a schema tells the model what to do, so that the rows need not.
	Instructed bool
	// FirstReleaseRules reads the file as the first release did, as resuming one of its ledgers may need.
	FirstReleaseRules bool
	// Notify receives remarks on what was assumed or skipped, as "file:line: remark", and graver ones that
	// start with "warning: ". It may be nil.
	Notify func(string)
	// Found is told which fields were read, even if the file is then refused. It may be nil.
	Found func(Sources)

	// [Options.ForPrompts] sets the rest.
	prompts   []Prompt
	variables []string // the columns that the prompts send
	// promptOnly says that only those prompts are sent. A task then needs no question, and its Question is made of
	// the values of the variables, so that it stays the same task when a prompt is reworded.
	promptOnly bool
}

// ErrNeedsGrader is in the error for a file with a row that only [Options.OwnGrader] allows, such as one with no answer.
var ErrNeedsGrader = errors.New("a task needs a judge or a program to grade it")

// A needsGraderError keeps the words of the error that it holds.
type needsGraderError struct{ error }

func (e needsGraderError) Unwrap() []error { return []error{e.error, ErrNeedsGrader} }

// Read reads a task file from r. The name is for messages, where "-" stands for standard input.
// If r is nil, Read opens the file of that name.
// It returns at least one task, each with an id of its own, a question and, unless o.OwnGrader, an answer that its
// grader can use. The files of a task are looked for in the folder of that name.
func Read(name string, r io.Reader, o Options) ([]Task, error) {
	if o.FirstReleaseRules {
		o = o.ForPrompts()
	}
	rd := newReader(o, newFolder(name))
	defer rd.folder.close()
	if o.Found != nil {
		defer func() { o.Found(rd.sources) }()
	}
	if err := rd.readTable(name, r); err != nil && rd.needsGrader && !o.OwnGrader {
		return nil, needsGraderError{err}
	} else if err != nil {
		return nil, err
	}
	if err := cmp.Or(rd.checkVariables(), rd.checkFiles(), rd.resolveChoices()); err != nil {
		return nil, err
	}
	rd.shuffleOptions()
	rd.dropHeldLetters()
	rd.fillIDs()
	if !o.FirstReleaseRules {
		rd.listLabels()
		rd.report()
	}
	return rd.tasks, nil
}

// Load reads the task file at a path, standard input for "-", or else the embedded set of that name.
// A file wins over a set; a directory does not.
func Load(pathOrSetName string, o Options) ([]Task, error) {
	name := pathOrSetName
	info, err := os.Stat(name)
	if slices.Contains(Sets(), name) && (err != nil || info.IsDir()) {
		data, _ := embedded.ReadFile(name + ".jsonl") // every set has its file
		return Read(name, bytes.NewReader(data), o)
	}
	if name != "-" && errors.Is(err, fs.ErrNotExist) {
		return nil, fmt.Errorf("%s: %w\nhint: give the path of a task file, or a built-in set: %s", name, fs.ErrNotExist, strings.Join(Sets(), ", "))
	}
	return Read(name, nil, o)
}

// A reader collects the tasks of one file. Its methods report what is wrong with a row through [table.Row.Fail].
type reader struct {
	Options
	question, answer field
	folder           *folder
	roles            map[string]*role // by the column's name
	copies           map[string]int   // of each column's name in the current row
	shape            shape            // of the current row

	file        string // its name in messages
	stopped     error  // a fault of the whole file, after which no row is read
	needsGrader bool   // a row has failed that OwnGrader would allow

	tasks   []Task
	sources Sources
	idLines map[string]int // the line of each id

	// What the whole file decides.
	picks     []pick // truths that name an option
	marked    []markedTask
	truthAt   place
	severalAt int       // the first line with several right options
	filled    []filling // for each of the variables
	guesses
	findings
}

func newReader(o Options, f *folder) *reader {
	return &reader{
		Options:  o,
		question: newField("question", o.QuestionField, questionNames),
		answer:   newField("answer", o.AnswerField, answerNames),
		folder:   f,
		roles:    map[string]*role{},
		copies:   map[string]int{},
		idLines:  map[string]int{},
		filled:   make([]filling, len(o.variables)),
	}
}

// restart forgets the rows, and keeps only what is known of the guesses.
func (r *reader) restart() {
	list, numbered := r.list, r.numbered
	*r = *newReader(r.Options, r.folder)
	r.list, r.numbered = list, numbered
}

func (r *reader) addRow(row *table.Row) error {
	switch r.file = row.File(); {
	case r.stopped != nil || r.readAgain != nil:
	case r.FirstReleaseRules:
		r.add(row)
	default:
		r.eachRow(row, r.add)
	}
	return row.Err()
}

// stop refuses the file for a fault that would be the same in every row.
func (r *reader) stop(row *table.Row, format string, args ...any) {
	r.stopped = cmp.Or(r.stopped, fmt.Errorf("%s:%d: %s", r.file, row.Line, fmt.Sprintf(format, args...)))
	row.Fail(r.stopped)
}

func (r *reader) add(row *table.Row) {
	r.noteChosenFields(row)
	t := Task{ID: r.readID(row)}
	values := r.readVariables(row)
	s := r.plainShape(row)
	if !r.FirstReleaseRules {
		r.reshape(row, s)
		t.Files = r.readFiles(row, s)
	}
	t.Rubric = cmp.Or(readRubric(row), s.rubric)
	reply := ""
	if r.promptOnly {
		t.Question = r.promptQuestion(row, values, t.Files)
	} else {
		reply = r.readQuestion(row, s, &t)
	}
	r.readAnswer(row, s, &t, reply)
	if r.promptOnly {
		r.requireAllListed(row, s, &t)
	} else {
		r.readChoices(row, s, &t)
	}
	r.checkGuess(row, s)
	if !r.FirstReleaseRules {
		r.requireAllLabels(row, s, &t)
	}
	t.Tags, t.Group = r.readTags(row, s), readGroup(row)
	t.Columns = r.keepColumns(row, s, &t)
	remarkOnAccidents(row, &t)
	if !r.FirstReleaseRules && row.Err() == nil {
		r.noteRow(row, s, &t, values)
	}
	if n := len(r.tasks); n == cap(r.tasks) {
		r.tasks = slices.Grow(r.tasks, roomFor(n, row.Expected()))
	}
	r.tasks = append(r.tasks, t)
}

// roomFor is how many more tasks to make room for. It aims at the expected number, since a long file's last copy and its
// spare room set a run's peak memory. Without one it doubles, since append would copy such a file five times.
func roomFor(have, expected int) int {
	if expected <= have {
		return have
	}
	return min(expected-have+have/8, 7*have) // the first rows may be the shortest
}

func (r *reader) readID(row *table.Row) string {
	v := row.Get(idNames...)
	id := cmp.Or(clean(v.Text()), clean(row.Key))
	switch line, taken := r.idLines[id]; {
	case !scalar(v):
		row.Failf("%s must be text or a number", table.Quote(v.Name))
	case taken:
		row.Failf("duplicate id %s, first used on line %d\nhint: give each task an id of its own, or leave the ids out", table.Quote(id), line)
	case id != "":
		r.idLines[id] = row.Line
		if !v.Blank() {
			noteSource(&r.sources.IDs, v.Name)
		}
	}
	return id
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
		r.sources.MadeUpIDs++
		asked = append(asked[:0], t.Question...)
		for _, m := range t.History {
			asked = fmt.Appendf(asked, "\x00%s\x00%s", m.Role, m.Content)
		}
		for _, f := range t.Files {
			asked = append(append(asked, 0), f.SHA256...)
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

// readTags reads the tags. Only a field named "tags" is split at commas, or refused for holding an object.
func (r *reader) readTags(row *table.Row, s *shape) []string {
	v := row.Get(tagNames...)
	switch plural := strings.EqualFold(v.Name, "tags"); {
	case !r.FirstReleaseRules && v.Name == s.truth.Name:
		// Advice by tag would need the truth to be known beforehand.
	case !r.FirstReleaseRules && isOneOf(v.Name, "subject") && (r.promptOnly || s.bare) && s.isHeading(v):
		// The subject of a letter, not of an exam.
	case v.Kind == table.Object && plural:
		row.Failf("%s must be text or a list", table.Quote(v.Name))
	case plural && v.Unpack().Kind != table.List:
		return cleanAll(strings.FieldsFunc(v.Text(), func(r rune) bool { return strings.ContainsRune(",;|，、", r) }))
	case v.Kind != table.Object:
		return cleanAll(v.Texts())
	}
	return nil
}

var rubricNames = []string{"rubric", "rubrics"}

// readRubric returns text, or a list of criteria one a line. Like a group, it never fails the row.
func readRubric(row *table.Row) string {
	for _, name := range rubricNames {
		if v, _ := row.Only(name); !v.Blank() {
			return strings.Join(cleanAll(v.Texts()), "\n")
		}
	}
	return ""
}

// readGroup never fails the row, since many data sets have a column of this name that means something else.
func readGroup(row *table.Row) string {
	v, ok := row.Only("group")
	switch {
	case !ok:
		row.Remark("%s occurs twice, with different values, so it is not used", table.Quote(v.Name))
	case v.Blank():
	case v.Kind == table.String || v.Kind == table.Number:
		return clean(v.Text())
	default:
		row.Remark("%s is not text or a number, so it is not used", table.Quote(v.Name))
	}
	return ""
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
