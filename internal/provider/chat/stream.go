package chat

import (
	"cmp"
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/go-json-experiment/json/jsontext"
	"github.com/tidwall/gjson"

	"worthit/internal/provider/wire"
)

// stream collects the chunks of a chat completion.
type stream struct {
	clock *wire.FirstToken

	model, tier, finish, usage, problem string // JSON, or ""

	message pieces
	calls   []*streamedCall
	details []*pieces
}

type streamedCall struct {
	index    int64
	fields   pieces
	function pieces
}

// Add implements [wire.Collector].
func (s *stream) Add(event gjson.Result) bool {
	if event.IsArray() { // Gemini wraps its errors in one
		event = event.Get("0")
	}
	wire.EachMember(event, func(name string, value gjson.Result) {
		switch name {
		case "model":
			if value.Str != "" {
				s.model = value.Raw
			}
		case "choices":
			wire.EachElement(value, func(choice gjson.Result) {
				if choice.Get("index").Int() == 0 {
					wire.EachMember(choice, s.addToChoice)
				}
			})
		case "x_groq":
			wire.EachMember(value, s.addReport)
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

// addReport takes usage, the tier and errors, which providers put in different places.
func (s *stream) addReport(name string, value gjson.Result) {
	switch {
	case name == "usage" && value.IsObject() && value.Raw != "{}":
		s.usage = value.Raw
	case name == "service_tier" && value.Str != "":
		s.tier = value.Raw
	case name == "error" && wire.IsProblem(value):
		s.problem = value.Raw
	}
}

func (s *stream) addToChoice(name string, value gjson.Result) {
	switch name {
	case "delta":
		wire.EachMember(value, s.addToMessage)
	case "finish_reason":
		if value.Str != "" {
			s.finish = value.Raw
		}
	default:
		s.addReport(name, value)
	}
}

func (s *stream) addToMessage(name string, value gjson.Result) {
	switch name {
	case "content":
		text, thinking := wire.ReadContent(value)
		if thinking != "" {
			s.message.extend("reasoning_content", thinking)
		}
		s.message.extend(name, text)
		s.clock.Text(text)
	case "reasoning_content", "reasoning", "refusal":
		s.message.add(name, value, true)
	case "reasoning_details":
		wire.EachElement(value, s.addDetail)
	case "tool_calls":
		wire.EachElement(value, s.addCall)
	default:
		s.message.add(name, value, false)
	}
}

// addCall takes a piece of a tool call. Pieces belong together by index, but
// Gemini numbers no call, so a new ID starts a new one too.
func (s *stream) addCall(piece gjson.Result) {
	s.clock.Mark()
	index, id := piece.Get("index").Int(), piece.Get("id")
	var call *streamedCall
	for _, earlier := range slices.Backward(s.calls[max(0, len(s.calls)-maxPieces):]) {
		if earlier.index == index {
			call = earlier
			break
		}
	}
	if call == nil || id.Str != "" && call.fields.get("id") != "" && call.fields.get("id") != id.Raw {
		call = &streamedCall{index: index, fields: pieces{fixed: wire.Object{"type": wire.JSON("function")}}, function: pieces{most: s.message.most}}
		call.function.extend("arguments", "")
		s.calls = append(s.calls, call)
	}
	wire.EachMember(piece, func(name string, value gjson.Result) {
		switch name {
		case "index":
		case "function":
			wire.EachMember(value, func(name string, value gjson.Result) {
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
func (s *stream) addDetail(piece gjson.Result) {
	kind := piece.Get("type")
	continues := len(s.details) > 0 && (kind.Str == "reasoning.text" || kind.Str == "reasoning.summary")
	if continues {
		last := s.details[len(s.details)-1]
		continues = last.get("type") == kind.Raw && last.get("index") == piece.Get("index").Raw && last.get("signature") == ""
	}
	if !continues {
		s.details = append(s.details, &pieces{most: s.message.most})
	}
	wire.EachMember(piece, func(name string, value gjson.Result) {
		s.details[len(s.details)-1].add(name, value, name == "text" || name == "summary")
	})
}

// Result counts a reply as whole on two signs of its end, since either can
// mislead: a gateway may write [DONE] after its upstream broke off, and the
// usage comes after the finish reason.
func (s *stream) Result(end wire.End) (string, bool) {
	message := s.message.object()
	message["role"] = wire.JSON("assistant")
	var details, calls []wire.Object
	for _, detail := range s.details {
		details = append(details, detail.object())
	}
	for _, call := range s.calls {
		fields := call.fields.object()
		fields["function"] = wire.JSON(call.function.object())
		calls = append(calls, fields)
	}
	if details != nil {
		message["reasoning_details"] = wire.JSON(details)
	}
	if calls != nil {
		message["tool_calls"] = wire.JSON(calls)
	}
	orNull := func(value string) string { return cmp.Or(value, "null") }
	body := fmt.Sprintf(`{"model":%s,"service_tier":%s,"choices":[{"message":%s,"finish_reason":%s}],"usage":%s,"error":%s}`,
		orNull(s.model), orNull(s.tier), []byte(wire.JSON(message)), orNull(s.finish), orNull(s.usage), orNull(s.problem))

	finished, counted := s.finish != "", s.usage != ""
	return body, s.problem != "" || finished && (counted || end != wire.Broken) || counted && end == wire.Done
}

// maxPieces bounds the searches that each piece of a stream causes, so that a
// server gone wrong cannot make them quadratic.
const maxPieces = 256

// pieces is a JSON object that arrives in pieces.
type pieces struct {
	fixed   wire.Object // the last value wins
	growing []*growingText
	most    int // bytes of each growing text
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
		if p.fixed == nil {
			p.fixed = wire.Object{}
		}
		p.fixed[name] = jsontext.Value(value.Raw)
	}
}

func (p *pieces) get(name string) string { return string(p.fixed[name]) }

func (p *pieces) extend(name, text string) {
	i := slices.IndexFunc(p.growing, func(g *growingText) bool { return g.name == name })
	if i < 0 {
		i, p.growing = len(p.growing), append(p.growing, &growingText{name: name})
	}
	if p.growing[i].text.Len() < p.most {
		p.growing[i].text.WriteString(text)
	}
}

func (p *pieces) object() wire.Object {
	o := wire.Object{}
	maps.Copy(o, p.fixed)
	for _, g := range p.growing {
		o[g.name] = wire.JSON(g.text.String())
	}
	return o
}
