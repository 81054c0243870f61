package provider

import (
	"slices"
	"strings"

	"github.com/tidwall/gjson"
)

// chatStream collects the chunks of a chat completion.
type chatStream struct {
	clock *firstToken

	model, finish, usage, problem string // JSON, or ""

	message pieces
	calls   []*streamedCall
	details []*pieces
}

type streamedCall struct {
	index    int64
	fields   pieces
	function pieces
}

func (s *chatStream) add(event gjson.Result) bool {
	if event.IsArray() { // Gemini wraps its errors in one
		event = event.Get("0")
	}
	eachMember(event, func(name string, value gjson.Result) {
		switch name {
		case "model":
			if value.Str != "" {
				s.model = value.Raw
			}
		case "choices":
			eachElement(value, func(choice gjson.Result) {
				if choice.Get("index").Int() == 0 {
					eachMember(choice, s.addToChoice)
				}
			})
		case "x_groq":
			eachMember(value, s.addReport)
		case "object", "type":
			if value.Str == "error" {
				s.problem = `{"error":` + event.Raw + `}`
			}
		default:
			s.addReport(name, value)
		}
	})
	return s.problem != ""
}

// addReport takes usage and errors, which providers put in different places.
func (s *chatStream) addReport(name string, value gjson.Result) {
	switch {
	case name == "usage" && value.IsObject() && value.Raw != "{}":
		s.usage = value.Raw
	case name == "error" && isProblem(value):
		s.problem = value.Raw
	}
}

func (s *chatStream) addToChoice(name string, value gjson.Result) {
	switch name {
	case "delta":
		eachMember(value, s.addToMessage)
	case "finish_reason":
		if value.Str != "" {
			s.finish = value.Raw
		}
	default:
		s.addReport(name, value)
	}
}

func (s *chatStream) addToMessage(name string, value gjson.Result) {
	switch name {
	case "content":
		text, thinking := readContent(value)
		if thinking != "" {
			s.message.extend("reasoning_content", thinking)
		}
		s.message.extend(name, text)
		s.clock.text(text)
	case "reasoning_content", "reasoning", "refusal":
		s.message.add(name, value, true)
	case "reasoning_details":
		eachElement(value, s.addDetail)
	case "tool_calls":
		eachElement(value, s.addCall)
	default:
		s.message.add(name, value, false)
	}
}

// addCall takes a piece of a tool call. Pieces belong together by index, but
// Gemini numbers no call, so a new ID starts a new one too.
func (s *chatStream) addCall(piece gjson.Result) {
	s.clock.mark()
	index, id := piece.Get("index").Int(), piece.Get("id")
	var call *streamedCall
	for _, earlier := range slices.Backward(s.calls[max(0, len(s.calls)-maxPieces):]) {
		if earlier.index == index {
			call = earlier
			break
		}
	}
	if call == nil || id.Str != "" && call.fields.fixed.get("id") != "" && call.fields.fixed.get("id") != id.Raw {
		call = &streamedCall{index: index, fields: pieces{fixed: object{{"type", `"function"`}}}}
		call.function.extend("arguments", "")
		s.calls = append(s.calls, call)
	}
	eachMember(piece, func(name string, value gjson.Result) {
		switch name {
		case "index":
		case "function":
			eachMember(value, func(name string, value gjson.Result) {
				if name == "arguments" {
					call.function.extend(name, value.String())
				} else {
					call.function.add(name, value, false)
				}
			})
		default:
			call.fields.add(name, value, false)
		}
	})
}

// addDetail takes a piece of OpenRouter's reasoning_details. A text arrives in
// pieces with its signature last, and is only valid joined up again.
func (s *chatStream) addDetail(piece gjson.Result) {
	kind := piece.Get("type")
	continues := len(s.details) > 0 && (kind.Str == "reasoning.text" || kind.Str == "reasoning.summary")
	if continues {
		last := s.details[len(s.details)-1].fixed
		continues = last.get("type") == kind.Raw && last.get("index") == piece.Get("index").Raw && last.get("signature") == ""
	}
	if !continues {
		s.details = append(s.details, &pieces{})
	}
	eachMember(piece, func(name string, value gjson.Result) {
		s.details[len(s.details)-1].add(name, value, name == "text" || name == "summary")
	})
}

// result counts a reply as whole on two signs of its end, since either can
// mislead: a gateway may write [DONE] after its upstream broke off, and the
// usage comes after the finish reason.
func (s *chatStream) result(end ending) (string, bool) {
	message := s.message.object()
	message.set("role", `"assistant"`)
	var details, calls []string
	for _, detail := range s.details {
		details = append(details, detail.object().String())
	}
	for _, call := range s.calls {
		calls = append(calls, append(call.fields.object(), member{"function", call.function.object().String()}).String())
	}
	if details != nil {
		message.set("reasoning_details", array(details))
	}
	if calls != nil {
		message.set("tool_calls", array(calls))
	}
	present := func(o object) string {
		return slices.DeleteFunc(o, func(m member) bool { return m.value == "" }).String()
	}
	choice := present(object{{"message", message.String()}, {"finish_reason", s.finish}})
	body := present(object{{"model", s.model}, {"choices", "[" + choice + "]"}, {"usage", s.usage}, {"error", s.problem}})

	finished, counted := s.finish != "", s.usage != ""
	return body, s.problem != "" || finished && (counted || end != broken) || counted && end == done
}

// maxPieces bounds the searches that each piece of a stream causes, so that a
// server gone wrong cannot make them quadratic.
const maxPieces = 256

// pieces is a JSON object that arrives in pieces.
type pieces struct {
	fixed   object // the last value wins
	growing []*growingText
}

type growingText struct {
	name string
	text strings.Builder
}

func (p *pieces) add(name string, value gjson.Result, grows bool) {
	switch {
	case value.Type == gjson.Null:
	case grows && value.Type == gjson.String:
		p.extend(name, value.Str)
	case value.Raw != `""` && len(p.fixed) < maxPieces:
		p.fixed.set(name, value.Raw)
	}
}

func (p *pieces) extend(name, text string) {
	i := slices.IndexFunc(p.growing, func(g *growingText) bool { return g.name == name })
	if i < 0 {
		i, p.growing = len(p.growing), append(p.growing, &growingText{name: name})
	}
	p.growing[i].text.WriteString(text)
}

func (p *pieces) object() object {
	o := slices.Clone(p.fixed)
	for _, g := range p.growing {
		o.set(g.name, quote(g.text.String()))
	}
	return o
}
