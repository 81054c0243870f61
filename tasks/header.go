package tasks

import (
	"bytes"
	"io"
	"os"
	"slices"
	"strings"

	"worthit/internal/table"
)

const headerHint = "start the file with a header such as id,question,answer, or name the columns with --question-field and --answer-field"

// readTable hands every row to the reader. A header is looked for by the surest names first, so that a title or a
// row of data is not taken for it, and then by any name that we know.
func (r *reader) readTable(name string, in io.Reader) error {
	again, done := replay(name, in)
	defer done()
	var first error
	var header []string
	var remarks, firstRemarks []string // only those of the try that counts are passed on
	defer func() {
		for i := 0; r.Notify != nil && i < len(remarks); i++ {
			r.Notify(remarks[i])
		}
	}()
	for try, need := range r.needs() {
		from, ok := again()
		if !ok && first != nil {
			break
		}
		remarks = nil
		options := table.Options{Need: need, Hint: headerHint, Notify: func(remark string) { remarks = append(remarks, remark) }}
		options.Headerless = func(rows [][]string) []string {
			if header = rows[0]; try > 0 || !r.mayGuessColumns(header) {
				return nil
			}
			return guessColumns(rows)
		}
		err := table.Read(name, from, options, r.addRow)
		for r.readAgain != nil && r.stopped == nil {
			if from, ok = again(); !ok {
				return r.readAgain
			}
			r.restart()
			remarks = nil
			err = table.Read(name, from, options, r.addRow)
		}
		switch {
		case r.stopped != nil:
			return r.stopped
		case err == nil || !strings.HasSuffix(err.Error(), headerHint):
			return err
		case first == nil:
			first, firstRemarks = err, remarks
		}
	}
	remarks = firstRemarks
	if r.promptOnly && len(r.variables) > 0 && header != nil {
		return unknownVariable(name, r.variables[0], header)
	}
	return first
}

// mayGuessColumns reports whether a first row could be a task, in a file that has no header.
func (r *reader) mayGuessColumns(first []string) bool {
	if r.question.chosen() || r.answer.chosen() {
		return false
	}
	needsHeader := slices.ContainsFunc(r.variables, func(name string) bool { return !isOneOf(name, "id", "question", "A", "B", "C", "D") })
	unknown := func(cell string) bool {
		return len(cell) < 3 || strings.ContainsAny(cell, " ?.") || *roleOf(cell) == role{}
	}
	return r.FirstReleaseRules || !needsHeader && slices.ContainsFunc(first, unknown)
}

// needs returns the fields that mark a header, from the strictest demand to the loosest.
func (r *reader) needs() [][][]string {
	if r.FirstReleaseRules {
		return [][][]string{{r.question.names, r.answer.names}}
	}
	question, answer := r.question.names, r.answer.names
	anyQuestion, anyAnswer := question, answer
	if !r.question.chosen() {
		question = slices.Concat(question, []string{"vars"})
		anyQuestion = slices.Concat(question, moreQuestionNames, textNames, []string{"sentence1", "text_a", "question1"})
	}
	if !r.answer.chosen() {
		answer = slices.Concat(answer, []string{"assert"}, rubricNames)
		anyAnswer = slices.Concat(answer, sureTruthNames, moreTruthNames, scoreNames, labelNames, rarerLabels, replyNames)
	}
	if !r.promptOnly {
		return [][][]string{{question, answer}, {anyQuestion, anyAnswer}, {anyQuestion}, {slices.DeleteFunc(slices.Clone(anyAnswer), isPointer)}}
	}
	var all [][]string
	for _, name := range r.variables {
		root, _, _ := strings.Cut(name, ".")
		all = append(all, []string{name, root, "vars", "inputs", "columns"})
	}
	if all == nil {
		all = [][]string{{"files", "columns"}}
	}
	return [][][]string{append(slices.Clip(all), anyAnswer), all, {slices.Concat(append(all, slices.DeleteFunc(slices.Clone(anyAnswer), isPointer))...)}}
}

// replay returns a function that gives the input from its start each time, if it can. For a file on disk that is nil, which has
// [table.Read] open it again.
func replay(name string, in io.Reader) (again func() (io.Reader, bool), done func()) {
	done = func() {}
	if in == nil && name == "-" {
		in = os.Stdin
	} else if info, err := os.Stat(name); in == nil && err == nil && info.Mode()&os.ModeNamedPipe != 0 {
		if pipe, err := os.Open(name); err == nil {
			in, done = pipe, func() { _ = pipe.Close() }
		}
	}
	if in == nil {
		return func() (io.Reader, bool) { return nil, true }, done
	}
	if seeker, ok := in.(io.Seeker); ok {
		if start, err := seeker.Seek(0, io.SeekCurrent); err == nil {
			return func() (io.Reader, bool) {
				_, err := seeker.Seek(start, io.SeekStart)
				return in, err == nil
			}, done
		}
	}
	var seen recording
	return func() (io.Reader, bool) {
		return io.MultiReader(bytes.NewReader(seen.data), io.TeeReader(in, &seen)), !seen.dropped
	}, done
}

// maxRecorded bounds the second copy of a pipe's content. A longer one needs the usual names, or the flags.
const maxRecorded = 32 << 20

// A recording keeps what is written to it, unless that is too much.
type recording struct {
	data    []byte
	dropped bool
}

func (r *recording) Write(data []byte) (int, error) {
	if r.dropped = r.dropped || len(r.data)+len(data) > maxRecorded; r.dropped {
		r.data = nil
	} else {
		r.data = append(r.data, data...)
	}
	return len(data), nil
}
