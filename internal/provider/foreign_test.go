package provider

import (
	"testing"

	"worthit/internal/model"
)

func TestRewriteLaysTheArmOverARequest(t *testing.T) {
	for _, c := range []struct {
		setup      model.Setup
		own        int
		body, want string
	}{
		{ // the budget of high would leave no room under the agent's own cap
			model.Setup{Provider: "anthropic", Model: "claude-sonnet-4-5", API: Messages, Effort: "high"}, 1000,
			`{"max_tokens":1000,"messages":[]}`, `{"thinking":{"type":"enabled","budget_tokens":16384},"max_tokens":17384,"messages":[]}`,
		},
		{
			model.Setup{Provider: "anthropic", Model: "claude-opus-4-7", API: Messages, Effort: "low"}, 1000,
			`{"thinking":{"type":"adaptive","display":"summarized"},"output_config":{"format":{},"effort":"max"}}`,
			`{"thinking":{"type":"adaptive","display":"summarized"},"output_config":{"format":{},"effort":"low"},"max_tokens":1000}`,
		},
		{ // its own budget has to fit under the cap that we lowered
			model.Setup{Provider: "anthropic", Model: "claude-sonnet-4-5", API: Messages}, 1300,
			`{"thinking":{"type":"enabled","budget_tokens":2000},"max_tokens":9000}`, `{"thinking":{"type":"enabled","budget_tokens":1299},"max_tokens":1300}`,
		},
		{ // Ollama ignores max_completion_tokens
			model.Setup{Provider: "ollama", Model: "m", API: Chat}, 50, `{"max_completion_tokens":50,"reasoning_effort":"low"}`, `{"reasoning_effort":"low","max_tokens":50}`,
		},
		{
			model.Setup{Provider: "llamacpp", Model: "m", API: Chat, Effort: "none"}, 0,
			`{"reasoning_effort":"high","chat_template_kwargs":{"enable_thinking":true,"x":1}}`, `{"chat_template_kwargs":{"x":1,"enable_thinking":false}}`,
		},
	} {
		client, err := New(c.setup, nil)
		if err != nil {
			t.Fatal(err)
		}
		got, _, err := client.rewrite(model.Request{MaxTokens: RoomToThink(c.setup)(c.own), Relay: &model.Relay{Body: c.body}})
		if err != nil || got != c.want {
			t.Errorf("%s became\n%s, %v, want\n%s", c.body, got, err, c.want)
		}
	}
}
