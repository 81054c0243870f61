package messages

import (
	"github.com/tidwall/gjson"

	"worthit/internal/provider/wire"
)

// Transcript implements [wire.Wire].
func (api) Transcript(body gjson.Result) wire.Transcript {
	system := body.Get("system")
	t := wire.Transcript{System: wire.EndOf(body, system, "system", "text"), Instructions: system.Raw}
	wire.EachElement(body.Get("messages"), func(m gjson.Result) {
		switch role := m.Get("role").Str; role {
		case wire.Assistant:
			t.Entries, t.Remark = append(t.Entries, wire.Entry{Role: role}), ""
		case wire.User:
			before := len(t.Entries)
			wire.EachElement(m.Get("content"), func(block gjson.Result) {
				if block.Get("type").Str == "tool_result" {
					t.Entries = append(t.Entries, wire.NewEntry(wire.Tool, block.Get("tool_use_id").Str, block, "content", "text"))
				} else if len(t.Entries) > before {
					t.Remark = block.Get("text").Str
				}
			})
			if len(t.Entries) == before {
				t.Entries = append(t.Entries, wire.NewEntry(role, "", m, "content", "text"))
			}
		}
	})
	return t
}
