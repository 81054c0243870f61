package provider

import (
	"cmp"
	"errors"
	"slices"
	"strconv"
	"strings"

	"github.com/tidwall/gjson"
	"github.com/tidwall/sjson"

	"worthit/internal/model"
	"worthit/internal/provider/wire"
	"worthit/prices"
)

// A Foreign is what is known of a request that another program wrote.
type Foreign struct {
	wire.Transcript
	Model   string
	Cap     int // its own token cap; 0 for none
	Least   int // the lowest cap that leaves room for a thinking budget of its own; 0 without one
	Replies int // that it asks for, and pays for

	Tools   bool   // it offers some, and not just one that it forces as the form of the reply
	Offered string // their JSON
}

// APIAt returns the API whose requests go to this path below a base URL, or "".
func APIAt(path string) string {
	for _, a := range apis {
		if a.open(wire.Quirks{}).Facts().Path == path {
			return a.name
		}
	}
	return ""
}

// ReadForeign reads a request in one of [APIs]. It refuses one whose cost could not be known.
func ReadForeign(api, body string) (f Foreign, err error) {
	parsed := gjson.Parse(body)
	if !parsed.IsObject() || !wire.Valid([]byte(body)) {
		return f, errors.New("the body is not a JSON object")
	}
	seen, forced := map[string]bool{}, false
	wire.EachMember(parsed, func(name string, value gjson.Result) {
		switch {
		case seen[name]: // a server may read the one that we did not
			err = errors.New("the body has the field " + strconv.Quote(name) + " twice")
		case name == "model":
			f.Model = strings.Clone(value.Str)
		case slices.Contains(capFields, name):
			f.Cap = max(f.Cap, int(min(value.Int(), 1e9)))
		case name == "tools", name == "functions":
			f.Tools, f.Offered = f.Tools || value.Get("0").Exists(), cmp.Or(f.Offered, value.Raw)
		case name == "tool_choice":
			forced = value.Get("name").Exists() || value.Get("function.name").Exists()
		case name == "n", name == "best_of":
			f.Replies = max(f.Replies, int(min(value.Int(), 1<<10)))
		case name == "thinking" && value.Get("budget_tokens").Int() >= minBudget:
			f.Least = minBudget + 1
		case name == "background" && value.Bool():
			err = errors.New("a background response reports no usage, so it cannot be priced")
		}
		seen[name] = true
	})
	if f.Model == "" {
		err = cmp.Or(err, errors.New("the body names no model"))
	}
	f.Transcript = wireOf(api).Transcript(parsed)
	f.Tools = f.Tools && (!forced || gjson.Get(f.Offered, "1").Exists()) || f.AddsTools
	return f, err
}

// ReadUsage reads a usage object that a program prints, as OpenAI, Anthropic or a ledger would write it.
// It is nil if it cannot be true.
func ReadUsage(usage []byte) *prices.Usage {
	api := Chat
	switch parsed := gjson.ParseBytes(usage); {
	case parsed.Get("input").Exists():
		usage = []byte(parsed.Get(`{"input_tokens":input,"output_tokens":output,"cached_tokens":cached,"reasoning_tokens":reasoning}`).Raw)
	case parsed.Get("input_tokens").Exists() && parsed.Get("cache_*_input_tokens").Exists():
		api = Messages
	}
	reply, _ := wireOf(api).Decode(gjson.Parse(`{"usage":`+cmp.Or(string(usage), "null")+`}`), 0) // it is known to be no reply
	if reply.Usage != nil {
		reply.Usage.ServiceTier = "" // it is not priced by any rate
	}
	return reply.Usage
}

func wireOf(api string) wire.Wire { return apis[slices.Index(APIs(), api)].open(wire.Quirks{}) }

// RoomToThink returns a function that raises a program's own token cap where the
// setup's thinking budget would leave no room for an answer under it.
func RoomToThink(setup model.Setup) func(own int) int {
	d := dialect(cmp.Or(setup.Provider, "generic"))
	thinking := d.switchFor(setup.Model, setup.API)
	_, budget, _ := thinking.render(setup.Effort, d.facts(setup.API)) // opening the client reports it
	most := mostOutput(setup.Model)
	return func(own int) int {
		if own == 0 || own > budget || !thinking.budget.claude {
			return own
		}
		return min(own+budget, cmp.Or(most, own+budget))
	}
}

// ownEfforts are the fields in which a program may have set an effort of its own.
var ownEfforts = []string{
	"reasoning_effort", "reasoning.effort", "reasoning.max_tokens", "reasoning.enabled", "thinking.budget_tokens", "output_config.effort",
	"enable_thinking", "thinking_budget", "thinking_budget_tokens", "thinking_token_budget", "chat_template_kwargs.enable_thinking",
	"chat_template_kwargs.thinking", "chat_template_kwargs.reasoning_effort", "extra_body.google.thinking_config.thinking_budget",
	"extra_body.google.thinking_config.thinking_level",
}

// rewrite lays the arm's settings and the token cap over a program's request.
// It reports whether it also asked for usage that the program did not.
func (c *Client) rewrite(r model.Request) (body string, askedUsage bool, err error) {
	// The conversation is nearly all of a request, so it is set aside while the rest is edited.
	var large []string
	small := "{"
	for name, value := range gjson.Parse(r.Relay.Body).ForEach {
		if name.Str == c.facts.Messages && c.setup.Effort != "" {
			value.Raw = withoutTurnEfforts(c.api.name, value)
		}
		if name.Str == c.facts.Messages || name.Str == "tools" || name.Str == c.facts.System {
			large = append(large, ",", name.Raw, ":", value.Raw)
		} else {
			small += name.Raw + ":" + value.Raw + ","
		}
	}
	small = strings.TrimSuffix(small, ",") + "}"

	var fields []field
	if c.api.name == Chat && gjson.Get(small, "stream").Bool() && !gjson.Get(small, "stream_options.include_usage").Bool() {
		fields, askedUsage = append(fields, field{"stream_options", `{"include_usage":true}`}), true
	}
	if c.setup.Effort != "" {
		for _, path := range ownEfforts {
			fields = append(fields, field{path, remove})
		}
	}
	if fields = append(fields, c.foreignFields(r, small)...); len(fields) == 0 {
		return r.Relay.Body, false, nil
	}
	for _, f := range fields {
		if small, err = overlay(small, f); err != nil {
			return "", false, err
		}
	}
	// Anthropic rejects a thinking budget that is not under the cap, which we may have lowered.
	if limit := gjson.Get(small, oldCap).Int(); !r.Relay.OwnCap && limit > minBudget && gjson.Get(small, claudeBudget.path).Int() >= limit {
		if small, err = sjson.Set(small, claudeBudget.path, limit-1); err != nil {
			return "", false, err
		}
	}
	if c.setup.Effort != "" {
		if small, err = withoutThinkingEdits(small); err != nil {
			return "", false, err
		}
	}
	return strings.Join(slices.Concat([]string{small[:len(small)-1]}, large, []string{"}"}), ""), askedUsage, nil
}

// foreignFields are the arm's fields, with the token cap in the field that the
// program uses, unless the server is known to read another.
func (c *Client) foreignFields(r model.Request, own string) (fields []field) {
	s := c.settings
	s.streamAbove = 0
	if r.Relay.OwnCap && s.ownCap == 0 {
		return slices.DeleteFunc(s.fields(r.MaxTokens), func(f field) bool { return f.path == s.capField })
	}
	for _, name := range capFields {
		if gjson.Get(own, name).Int() > 0 && c.api.name == Chat && c.dialect.quirks.ChatCapField == "" && s.ownCap == 0 {
			s.capField = name
		}
		fields = append(fields, field{name, remove})
	}
	return append(fields, s.fields(r.MaxTokens)...)
}

// overlay sets a field in a JSON object. An object keeps the members that the
// field does not name, unless the field gives it another type, as "disabled" for thinking.
func overlay(object string, f field) (_ string, err error) {
	old, value := gjson.Get(object, strings.TrimPrefix(f.path, ":")), gjson.Parse(f.value)
	kind := value.Get("type")
	switch {
	case f.value == remove && !old.Exists():
		return object, nil
	case f.value == remove:
		return sjson.Delete(object, f.path)
	case old.IsObject() && value.IsObject() && (!kind.Exists() || kind.Raw == old.Get("type").Raw):
		merged := old.Raw
		for _, member := range members(f.value) {
			if merged, err = overlay(merged, member); err != nil {
				return "", err
			}
		}
		f.value = merged
	}
	return sjson.SetRaw(object, f.path, f.value)
}
