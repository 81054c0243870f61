// Package tasks reads and checks task files, and embeds the starter sets.
//
// A task file is JSONL, JSON, YAML, CSV, TSV, an xlsx workbook or Parquet, with the field names that public data sets use. [Read] and [Load]
// turn any of them into the same [Task] values, or return an error that lists the first several bad lines. No row is
// dropped: a file loads whole or not at all.
package tasks

import (
	"embed"
	"encoding/json"
	"io/fs"
	"unicode"
)

// A Message is one turn of a chat.
type Message struct {
	Role    string `json:"role"` // system, user or assistant
	Content string `json:"content"`
}

// A Task is a question with its accepted answers. Its JSON is the canonical form of a task, and reads back the same.
type Task struct {
	ID       string `json:"id"`
	Question string `json:"question"`
	// Answer holds the accepted answers, as written in the file.
	Answer []string `json:"answer"`
	Tags   []string `json:"tags,omitempty"`
	// Group names a family of tasks that are alike, such as the questions on one document. A claim about other tasks
	// counts the family once.
	Group string `json:"group,omitempty"`
	// Grader names a grading method; "" is the short-answer grader.
	Grader string `json:"grader,omitempty"`
	// Tolerance is absolute ("0.01") or relative ("1%").
	Tolerance string `json:"tolerance,omitempty"`
	// History holds the chat turns that come before the question.
	History []Message `json:"history,omitempty"`
	// Files are the images and PDFs that are sent with the question.
	Files []File `json:"files,omitempty"`
	// Rubric tells a judge what a good reply is like.
	Rubric string `json:"rubric,omitempty"`
	// Tools are those that the model may call in a task of the call grader.
	Tools []Tool `json:"tools,omitempty"`
	// Dir is the folder that an agent starts with, from the task file's own. A run with an agent takes it from the
	// column "dir", which the readers leave among the Columns.
	Dir string `json:"dir,omitempty"`
	// Columns holds the rest of the task's row. See [Task.Column].
	Columns Columns `json:"columns,omitempty"`
}

// A Tool is a function that a model is told of, and that is never run.
type Tool struct {
	Name        string          `json:"name"`
	Description string          `json:"description,omitempty"`
	Parameters  json.RawMessage `json:"parameters,omitempty"` // a JSON schema
}

// Chinese reports whether the question is in Chinese: it has more Han characters than words in other scripts, and is
// not Japanese or Korean. An English question that quotes some Chinese is therefore not, and a Chinese question
// about an English word is.
func (t Task) Chinese() bool {
	var han, neighbours, words int
	inWord := false
	for _, r := range t.Question {
		letter := false
		switch {
		case r <= unicode.MaxLatin1:
			letter = unicode.IsLetter(r)
		case unicode.Is(unicode.Han, r):
			han++
		case unicode.In(r, unicode.Hiragana, unicode.Katakana, unicode.Hangul):
			neighbours++
		default:
			letter = unicode.IsLetter(r)
		}
		if letter && !inWord {
			words++
		}
		inWord = letter
	}
	// Japanese and Korean prose is well over a fifth kana or hangul; Chinese only quotes them.
	return han > words && han > 4*neighbours
}

//go:embed starter.jsonl starter-zh.jsonl trail.jsonl trail
var embedded embed.FS

// Sets returns the names of the embedded task sets.
func Sets() []string { return []string{"starter", "starter-zh", "trail"} }

// Workspace returns the files that the tasks of an embedded set ask a model to read. Only "trail" has any.
func Workspace(setName string) (fs.FS, bool) {
	if setName != "trail" {
		return nil, false
	}
	files, err := fs.Sub(embedded, setName)
	return files, err == nil
}
