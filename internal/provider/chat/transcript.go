package chat

import (
	"github.com/tidwall/gjson"

	"worthit/internal/provider/wire"
)

// Transcript implements [wire.Wire].
func (api) Transcript(body gjson.Result) (t wire.Transcript) {
	messages := body.Get("messages")
	wire.EachElement(messages, func(m gjson.Result) {
		if t.System == (wire.Place{}) {
			t.System = wire.Prepend(messages, `{"role":"system","content":"`, `"}`)
		}
		switch role := m.Get("role").Str; {
		case wire.IsSystem(role) && t.Entries == nil:
			t.System, t.Instructions = wire.EndOf(m, m.Get("content"), "content", "text"), m.Raw
		case role == wire.Assistant:
			t.Entries = append(t.Entries, wire.Entry{Role: role})
		case role == wire.User:
			t.Entries = append(t.Entries, wire.NewEntry(role, "", m, "content", "text"))
		case role == wire.Tool || role == "function":
			t.Entries = append(t.Entries, wire.NewEntry(wire.Tool, m.Get("tool_call_id").Str, m, "content", "text"))
		}
	})
	return t
}
