package ledger

import (
	"crypto/sha256"
	"fmt"
	"maps"
	"net/http"
	"slices"
	"strings"

	"github.com/go-json-experiment/json/jsontext"

	"worthit/internal/cmdline"
	"worthit/internal/secret"
	"worthit/runner"
	"worthit/tasks"
)

// Redacted returns a copy of the settings without the secrets, and without the
// credentials in their own extra fields, addresses and command. Two that differ only in those are then equal.
func (s *Settings) Redacted(secrets secret.Set) *Settings {
	c := *s
	c.Arms = slices.Clone(s.Arms)
	secrets = secrets.WithKeysIn(s.GraderCmd, s.Check)
	for _, arm := range c.Arms {
		secrets = secrets.WithRequest("", nil, arm.Extra).WithKeysIn(arm.BaseURL, arm.Agent).WithKeysIn(arm.Env...)
	}
	if s.Judge != nil {
		secrets = secrets.WithRequest("", nil, s.Judge.Extra).WithKeysIn(s.Judge.BaseURL)
		c.Judge = &Judge{redactedArm(s.Judge.Arm, secrets), secrets.RedactKeys(s.Judge.Rubric)}
	}
	c.Flags, c.GraderCmd, c.Check = cmdline.Flags(s.Flags).Redacted(secrets), secrets.RedactKeys(s.GraderCmd), secrets.RedactKeys(s.Check)
	c.QuestionField, c.AnswerField = secrets.RedactKeys(s.QuestionField), secrets.RedactKeys(s.AnswerField)
	for i := range c.Arms {
		arm := &c.Arms[i]
		arm.Arm, arm.Prompt = redactedArm(arm.Arm, secrets), secrets.RedactKeys(arm.Prompt)
	}
	c.Labels = slices.Clone(c.Labels)
	for i, label := range c.Labels {
		c.Labels[i] = secrets.RedactKeys(label)
	}
	return &c
}

func redactedArm(arm runner.Arm, secrets secret.Set) runner.Arm {
	redact := secrets.RedactKeys
	arm.BaseURL, arm.System, arm.Notice.Text = redact(arm.BaseURL), redact(arm.System), redact(arm.Notice.Text)
	arm.Extra, arm.Tools, arm.Template = maps.Clone(arm.Extra), slices.Clone(arm.Tools), slices.Clone(arm.Template)
	for name, value := range arm.Extra {
		arm.Extra[name] = secrets.RedactJSON(name, value)
	}
	for i, tool := range arm.Tools {
		arm.Tools[i].Description, arm.Tools[i].Parameters = redact(tool.Description), redactedJSON(tool.Parameters, secrets)
	}
	for i, m := range arm.Template {
		arm.Template[i].Content = redact(m.Content)
	}
	arm.Schema, arm.Agent, arm.Env = redactedJSON(arm.Schema, secrets), redact(arm.Agent), slices.Clone(arm.Env)
	for i, entry := range arm.Env {
		arm.Env[i] = redact(entry)
	}
	return arm
}

// redactedJSON leaves a document with no key in it as it is, whatever its fields are called.
func redactedJSON(document []byte, secrets secret.Set) []byte {
	if !secrets.HasKey(string(document)) {
		return document
	}
	return secrets.RedactJSON("", document)
}

// Redacted returns the record without the keys, and leaves r as it is. What the
// runner records has none, but an earlier build's records may.
func (r Record) Redacted(secrets secret.Set) Record {
	switch {
	case r.Settings != nil:
		r.Settings = r.Settings.Redacted(secrets)
	case r.Stop != nil:
		r.Stop = new(*r.Stop)
		r.Stop.Message = secrets.RedactKeys(r.Stop.Message)
	case r.Task != nil && HasKey(r.Task, secrets):
		r.Task = redactedTask(*r.Task, secrets)
	case r.Request != nil && secrets.HasKey(r.Request.Error):
		r.Request = new(*r.Request)
		r.Request.Error = secrets.RedactKeys(r.Request.Error)
	case r.Attempt != nil:
		r.Attempt = redactedAttempt(r.Attempt, secrets)
	}
	return r
}

func redactedTask(t tasks.Task, secrets secret.Set) *tasks.Task {
	redact := secrets.RedactKeys
	t.Question, t.Rubric = redact(t.Question), redact(t.Rubric)
	t.Answer, t.History, t.Tools, t.Columns = slices.Clone(t.Answer), slices.Clone(t.History), slices.Clone(t.Tools), slices.Clone(t.Columns)
	for i, answer := range t.Answer {
		t.Answer[i] = redact(answer)
	}
	for i, m := range t.History {
		t.History[i].Content = redact(m.Content)
	}
	for i, tool := range t.Tools {
		t.Tools[i].Description, t.Tools[i].Parameters = redact(tool.Description), redactedJSON(tool.Parameters, secrets)
	}
	for i, column := range t.Columns {
		t.Columns[i].Name, t.Columns[i].Text = redact(column.Name), redact(column.Text)
		t.Columns[i].JSON = column.JSON && jsontext.Value(t.Columns[i].Text).IsValid(encoding) // a key may have been a number
	}
	return &t
}

func redactedAttempt(a *runner.Attempt, secrets secret.Set) *runner.Attempt {
	found := slices.ContainsFunc(slices.Collect(maps.Keys(a.Fields)), secrets.HasKey)
	if eachText(a, func(text *string) { found = found || secrets.HasKey(*text) }); !found {
		return a
	}
	c := *a
	c.Redacted = c.Redacted || secrets.HasKey(c.Extracted)
	c.Requests, c.Rounds = slices.Clone(c.Requests), slices.Clone(c.Rounds)
	for i := range c.Rounds {
		c.Rounds[i].Calls = slices.Clone(c.Rounds[i].Calls)
	}
	eachText(&c, func(text *string) { *text = secrets.RedactKeys(*text) })
	c.Fields = make(map[string]bool, len(a.Fields))
	for name, right := range a.Fields {
		c.Fields[secrets.RedactKeys(name)] = right
	}
	return &c
}

// HasSecret reports whether redaction would change an attempt's text.
func HasSecret(a *runner.Attempt, secrets secret.Set) (found bool) {
	eachText(a, func(text *string) { found = found || secrets.Redact(*text) != *text })
	return found
}

// eachText visits all that a model, a tool, a grader or a server wrote in an attempt.
func eachText(a *runner.Attempt, visit func(*string)) {
	for _, text := range []*string{&a.Reply, &a.Reasoning, &a.Extracted, &a.Reason, &a.Label} {
		visit(text)
	}
	for i := range a.Requests {
		visit(&a.Requests[i].Error)
	}
	for i := range a.Rounds {
		round := &a.Rounds[i]
		visit(&round.Text)
		visit(&round.Notice)
		for j := range round.Calls {
			visit(&round.Calls[j].Name)
			visit(&round.Calls[j].Arguments)
			visit(&round.Calls[j].Result)
		}
	}
}

// HasKey reports whether a task's text holds one of the keys.
func HasKey(t *tasks.Task, secrets secret.Set) bool {
	return secrets.HasKey(t.Question) || slices.ContainsFunc(t.Answer, secrets.HasKey) || secrets.HasKey(t.Rubric) ||
		slices.ContainsFunc(t.Columns, func(c tasks.Column) bool { return secrets.HasKey(c.Name) || secrets.HasKey(c.Text) }) ||
		slices.ContainsFunc(t.Tools, func(t tasks.Tool) bool { return secrets.HasKey(t.Description) || secrets.HasKey(string(t.Parameters)) }) ||
		slices.ContainsFunc(t.History, func(m tasks.Message) bool { return secrets.HasKey(m.Content) })
}

// HeaderDigests gives a digest for each header that is no credential. It has 24
// bits: enough to notice a change, and too few to single out a value that is hard to guess.
func HeaderDigests(header http.Header) map[string]string {
	digests := map[string]string{}
	for name, values := range header {
		if value := strings.Join(values, "\n"); !secret.IsCredential(name, value) {
			digests[name] = fmt.Sprintf("%.3x", sha256.Sum256([]byte(name+": "+secret.RedactHeader(name, value))))
		}
	}
	return digests
}
