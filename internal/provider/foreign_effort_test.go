package provider

import (
	"testing"

	"github.com/tidwall/gjson"

	"worthit/internal/model"
	"worthit/internal/provider/wire"
)

// The requests have the forms that Pi 1.11, Codex 0.177 and Claude Code 2.1 send.
func TestNoEffortOfAProgramsWinsOverTheArms(t *testing.T) {
	const (
		user       = `{"role":"user","content":"\"effort\""}`
		clearTools = `{"type":"clear_tool_uses_20250919"}`
		clears     = `"thinking":{"type":"adaptive"},"context_management":{"edits":[{"type":"clear_thinking_20251015","keep":"all"}`
		update     = `{"type":"configuration_update","reasoning":{"effort":"medium"}}`
		effortTurn = `{"role":"system","content":[],"output_config":{"effort":"medium"}}`
	)
	for _, c := range []struct{ api, effort, body, path, want string }{
		{Messages, "low", `{"messages":[` + user + `,` + effortTurn + `]}`, "messages", `[` + user + `]`},
		{Messages, "", `{"messages":[` + user + `,` + effortTurn + `]}`, "messages", `[` + user + `,` + effortTurn + `]`},
		{
			Messages, "none", `{"messages":[{"role":"system","content":"Today","output_config":{"effort":"medium"}}]}`,
			"messages", `[{"role":"system","content":"Today"}]`,
		},
		{
			Messages, "low", `{"messages":[{"role":"system","content":[],"output_config":{"effort":"medium","x":1}}]}`,
			"messages", `[{"role":"system","content":[],"output_config":{"x":1}}]`,
		},
		{Responses, "low", `{"input":[` + update + `,` + user + `,` + update + `]}`, "input", `[` + user + `]`},
		{Responses, "low", `{"input":"effort"}`, "input", `"effort"`},
		{Messages, "none", `{` + clears + `]}}`, "context_management", ""},
		{Messages, "none", `{` + clears + `,` + clearTools + `]}}`, "context_management.edits", `[` + clearTools + `]`},
		{Messages, "low", `{` + clears + `]}}`, "context_management.edits.#", "1"},
	} {
		setup := model.Setup{Provider: "anthropic", Model: "claude-sonnet-5", API: c.api, Effort: c.effort}
		if c.api == Responses {
			setup.Provider, setup.Model = "openai", "gpt-6-luna"
		}
		client, err := New(setup, nil)
		if err != nil {
			t.Fatal(err)
		}
		body, _, err := client.rewrite(model.Request{MaxTokens: 100, Relay: &model.Relay{Body: c.body}})
		if got := gjson.Get(body, c.path).Raw; err != nil || !gjson.Valid(body) || got != c.want {
			t.Errorf("at effort %q, %s became\n%s, %v, want %s in %s", c.effort, c.body, body, err, c.want, c.path)
		}
	}
}

func TestToolsAmongTheTurnsCount(t *testing.T) {
	const input = `"input":[{"type":"additional_tools","role":"developer","tools":[{"type":"function","name":"bash"}]},{"role":"user","content":"Hi"}]`
	body := `{"model":"m",` + input + `}`
	f, err := ReadForeign(Responses, body)
	if err != nil || !f.Tools {
		t.Errorf("tools: %v, %v", f.Tools, err)
	}
	if got := wire.Add(body, []wire.Addition{{Place: f.System, Text: "Be brief."}}); got != `{"model":"m",`+input+`,"instructions":"Be brief."}` {
		t.Errorf("with a notice in the system prompt: %s", got)
	}
}
