package responses

import (
	"cmp"
	"strings"

	"github.com/tidwall/gjson"

	"worthit/internal/provider/wire"
)

// Transcript implements [wire.Wire].
func (api) Transcript(body gjson.Result) (t wire.Transcript) {
	var input, instructions gjson.Result
	wire.EachMember(body, func(name string, value gjson.Result) {
		switch name {
		case "input":
			input = value
		case "instructions":
			instructions = value
		case "previous_response_id", "conversation":
			t.Previous = cmp.Or(t.Previous, value.Str, value.Get("id").Str)
		}
	})
	t.System, t.Instructions = wire.EndOf(body, instructions, "instructions", "input_text"), instructions.Raw
	if input.Type == gjson.String {
		t.Entries = []wire.Entry{wire.NewEntry(wire.User, "", body, "input", "")}
	}
	wire.EachElement(input, func(item gjson.Result) {
		switch role, kind := item.Get("role").Str, item.Get("type").Str; {
		case kind == "additional_tools": // it has a role, and yet is no message
			t.AddsTools = t.AddsTools || item.Get("tools.0").Exists()
		case wire.IsSystem(role):
			if t.Entries == nil && instructions.Str == "" {
				t.System, t.SystemStays, t.Instructions = wire.EndOf(item, item.Get("content"), "content", "input_text"), true, item.Get("content").Raw
			}
		case role == wire.User:
			t.Entries = append(t.Entries, wire.NewEntry(role, "", item, "content", "input_text"))
		case strings.HasSuffix(kind, "_output"):
			entry := wire.NewEntry(wire.Tool, item.Get("call_id").Str, item, "output", "input_text")
			// The output of a built-in tool may be a list or an object of a fixed form, with no room for text.
			if kind != "function_call_output" && kind != "custom_tool_call_output" && item.Get("output").Type != gjson.String {
				entry = entry.EndingAt(wire.Append(input, `{"role":"user","content":"`, `"}`).After(item))
			}
			t.Entries = append(t.Entries, entry)
		case role == wire.Assistant || kind == "reasoning" || kind == "item_reference" || strings.HasSuffix(kind, "_call"):
			t.Entries = append(t.Entries, wire.Entry{Role: wire.Assistant})
		}
	})
	return t
}
