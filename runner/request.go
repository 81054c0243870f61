package runner

import (
	"cmp"
	"encoding/json"
	"fmt"

	"worthit/internal/model"
	"worthit/internal/provider"
	"worthit/internal/secret"
	"worthit/tasks"
)

// A Preview is what every request of an arm holds besides its messages and tools.
type Preview struct {
	URL      string
	Settings json.RawMessage // the body, with no key in it
	Caveat   string          // how the server may not take the settings at their word, or ""
}

// Preview says what arm would send, or why it could send nothing. It makes no call.
func (p *Plan) Preview(arm Arm) (Preview, error) {
	client, err := provider.New(arm.setup(), nil)
	if err != nil {
		return Preview{}, err
	}
	url, body, err := client.Describe(cmp.Or(p.Ceiling, arm.MaxTokens))
	secrets := arm.withSecrets(p.secrets())
	return Preview{secrets.RedactKeys(url), secrets.RedactJSON("", body), client.Caveat()}, err
}

// RequestBody returns the whole first request of an attempt at task in arm, with no
// key in it, and a short note in place of each file's content. It makes no call.
func (p *Plan) RequestBody(arm Arm, task tasks.Task) (json.RawMessage, error) {
	client, err := provider.New(arm.setup(), nil)
	if err != nil {
		return nil, err
	}
	secrets := arm.withSecrets(p.secrets())
	request, err := p.opening(arm, task, secrets)
	if err != nil {
		return nil, err
	}
	request.MaxTokens = cmp.Or(p.Ceiling, arm.MaxTokens)
	body, err := client.Show(request)
	return secrets.RedactJSON("", body), err
}

// opening is the first request of an attempt, but for its token cap. The task's files go with the user's last message.
func (p *Plan) opening(arm Arm, task tasks.Task, secrets secret.Set) (model.Request, error) {
	prompt, last := p.Prompt(arm, task), 0
	request := model.Request{Task: task.ID, Messages: make([]model.Message, len(prompt))}
	for i, m := range prompt {
		request.Messages[i] = model.Message{Role: m.Role, Content: secrets.RedactKeys(m.Content)}
		if m.Role == "user" {
			last = i
		}
	}
	for _, file := range task.Files {
		data, err := file.Read()
		if err != nil {
			return request, fmt.Errorf("task %q: %w\nhint: put the file back as it was, and resume", task.ID, err)
		}
		request.Messages[last].Files = append(request.Messages[last].Files, model.File{Name: file.Name, Type: file.Type, Data: data})
	}
	if gradesCalls(task) {
		for _, t := range p.OfferedTools(arm, task) {
			request.Tools = append(request.Tools, redactTool(model.Tool(t), secrets))
		}
	}
	return request, nil
}

func redactTool(t model.Tool, secrets secret.Set) model.Tool {
	return model.Tool{Name: t.Name, Description: secrets.RedactKeys(t.Description), Parameters: []byte(secrets.RedactKeys(string(t.Parameters)))}
}
