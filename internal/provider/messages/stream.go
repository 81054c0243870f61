package messages

import (
	"strings"

	"github.com/go-json-experiment/json/jsontext"
	"github.com/tidwall/gjson"

	"worthit/internal/provider/wire"
)

// stream collects the events of a message.
type stream struct {
	clock   *wire.FirstToken
	most    int // bytes of each text
	message wire.Object
	usage   wire.Object
	blocks  []*block
	open    map[int64]*block // by the index that events give
	stopped bool             // the stop reason has come, and the final usage with it
}

// A block is a piece of content: its members as it began, and the text that
// has since been added to each.
type block struct {
	members wire.Object
	added   map[string]*strings.Builder
}

// Add implements [wire.Collector].
func (s *stream) Add(event gjson.Result) (last bool) {
	switch kind := event.Get("type").Str; kind {
	case "message_start":
		s.message = wire.ObjectOf(event.Get("message"))
		overwrite(s.usage, event.Get("message.usage"))
	case "content_block_start":
		start := event.Get("content_block")
		b := &block{wire.ObjectOf(start), map[string]*strings.Builder{}}
		s.blocks, s.open[event.Get("index").Int()] = append(s.blocks, b), b
		if start.Get("type").Str == "tool_use" {
			s.clock.Mark()
		}
		s.clock.Text(start.Get("text").Str)
	case "content_block_delta":
		b := s.open[event.Get("index").Int()]
		if b == nil { // to go on would leave a hole in the reply
			s.stopped = false
			return true
		}
		wire.EachMember(event.Get("delta"), func(name string, piece gjson.Result) { s.extend(b, name, piece.Str) })
	case "message_delta":
		overwrite(s.message, event.Get("delta"))
		overwrite(s.usage, event.Get("usage")) // the counts are totals so far
		s.stopped = s.stopped || event.Get("delta.stop_reason").Str != ""
	case "message_stop":
		return true
	default:
		if kind == "error" || wire.IsProblem(event.Get("error")) {
			s.message["error"] = jsontext.Value(event.Raw)
			return true
		}
	}
	return false
}

func (s *stream) extend(b *block, member, piece string) {
	switch member {
	case "text":
		s.clock.Text(piece)
	case "thinking", "signature", "partial_json":
	default:
		return
	}
	if b.added[member] == nil {
		b.added[member] = new(strings.Builder)
	}
	if b.added[member].Len() < s.most {
		b.added[member].WriteString(piece)
	}
}

func overwrite(o wire.Object, with gjson.Result) {
	wire.EachMember(with, func(name string, value gjson.Result) {
		if value.Type != gjson.Null {
			o[name] = jsontext.Value(value.Raw)
		}
	})
}

// Result implements [wire.Collector].
func (s *stream) Result(wire.End) (body string, whole bool) {
	var content []wire.Object
	for _, b := range s.blocks {
		content = append(content, b.whole())
	}
	s.message["content"] = wire.JSON(content)
	// The first event counts a token or two of output. To report that for a
	// stream that broke off would pass a part of its cost for the whole.
	delete(s.message, "usage")
	if s.stopped {
		s.message["usage"] = wire.JSON(s.usage)
	}
	return string(wire.JSON(s.message)), s.stopped || s.message["error"] != nil
}

func (b *block) whole() wire.Object {
	for member, added := range b.added {
		switch text := added.String(); {
		case member != "partial_json":
			b.members[member] = wire.JSON(gjson.ParseBytes(b.members[member]).Str + text)
		case wire.Valid([]byte(text)):
			b.members["input"] = jsontext.Value(text)
		case !wire.Blank(text): // cut short or garbled, which must not pass for a call with no arguments
			b.members["input"] = wire.JSON(text)
		}
	}
	return b.members
}
