package provider

import (
	"strings"

	"github.com/tidwall/gjson"
	"github.com/tidwall/sjson"

	"worthit/internal/provider/wire"
)

// turnEfforts are, for each API that has them, the turns that set an effort over the request's own.
var turnEfforts = map[string]struct{ key, kind, object string }{
	Messages:  {"role", "system", "output_config"},
	Responses: {"type", "configuration_update", "reasoning"},
}

// withoutTurnEfforts takes a program's efforts out of its list of turns, where they would win over the arm's.
// A turn that says nothing else goes too, since servers reject an empty one.
func withoutTurnEfforts(api string, turns gjson.Result) string {
	form, has := turnEfforts[api]
	if !has || !strings.Contains(turns.Raw, `"effort"`) {
		return turns.Raw
	}
	return editList(turns, func(turn gjson.Result) string {
		if turn.Get(form.key).Str != form.kind || !turn.Get(form.object+".effort").Exists() {
			return turn.Raw
		}
		path := form.object
		if len(turn.Get(path).Map()) > 1 {
			path += ".effort"
		}
		rest, _ := sjson.Delete(turn.Raw, path) // the path is there
		for name, value := range gjson.Parse(rest).ForEach {
			empty := value.Raw == `""` || value.IsArray() && !value.Get("0").Exists()
			if name.Str != form.key && name.Str != "id" && !empty {
				return rest
			}
		}
		return ""
	})
}

// withoutThinkingEdits drops the wish to clear old thinking from a request
// whose thinking the arm has turned off, since Anthropic rejects the two together.
func withoutThinkingEdits(body string) (string, error) {
	const path = "context_management.edits"
	edits := gjson.Get(body, path)
	if kind := gjson.Get(body, "thinking.type").Str; !edits.IsArray() || kind == "" || kind == "enabled" || kind == "adaptive" {
		return body, nil
	}
	kept := editList(edits, func(edit gjson.Result) string {
		if strings.HasPrefix(edit.Get("type").Str, "clear_thinking") {
			return ""
		}
		return edit.Raw
	})
	if kept == "[]" {
		return sjson.Delete(body, "context_management")
	}
	return sjson.SetRaw(body, path, kept)
}

// editList replaces each element of a JSON list by what edit returns, or drops it for "". Any other value stays as it is.
func editList(list gjson.Result, edit func(gjson.Result) string) string {
	if !list.IsArray() {
		return list.Raw
	}
	var kept []string
	wire.EachElement(list, func(element gjson.Result) {
		if edited := edit(element); edited != "" {
			kept = append(kept, edited)
		}
	})
	return "[" + strings.Join(kept, ",") + "]"
}
