package wire

import (
	"cmp"
	"slices"
	"strings"

	"github.com/tidwall/gjson"
)

// A Transcript is the conversation in a request that another program wrote.
type Transcript struct {
	Entries  []Entry
	Previous string // the reply or the stored conversation that it goes on from, whose turns it does not repeat

	// System is where a text goes to end the system prompt. With SystemStays
	// it is among the turns, so a request with a Previous has it already.
	System       Place
	SystemStays  bool
	Instructions string // the system prompt, as JSON

	AddsTools bool   // some are offered among the turns
	Remark    string // a text that follows the results in the last turn, and is no entry
}

// The roles of an [Entry].
const (
	User      = "user"
	Assistant = "assistant"
	Tool      = "tool"
)

// An Entry is a turn of the user's or the assistant's, or one tool's result.
type Entry struct {
	Role   string
	CallID string // of a result

	// Its content is read only on demand, since a request repeats a long history of which little is needed.
	object           gjson.Result
	member, textType string
	end              Place // unless it is that of the content
}

// NewEntry returns the entry that an object holds in one of its members. A part
// of the type textType is added where that is a list with no text.
func NewEntry(role, callID string, object gjson.Result, member, textType string) Entry {
	return Entry{Role: role, CallID: callID, object: object, member: member, textType: textType}
}

// EndingAt returns the entry with another place for its end.
func (e Entry) EndingAt(end Place) Entry {
	e.end = end
	return e
}

// End is the place after its text.
func (e Entry) End() Place {
	if e.end != (Place{}) || !e.object.Exists() {
		return e.end
	}
	return EndOf(e.object, e.object.Get(e.member), e.member, e.textType)
}

// Text is the same whether the content is a string or a list of parts.
func (e Entry) Text() string {
	text, _ := ReadContent(e.object.Get(e.member))
	return text
}

// A Place is where text can be added to a body: so many bytes at an offset give
// way to the text, as the inside of a JSON string, between before and after.
type Place struct {
	at, drop      int
	before, after string
}

// EndOf is the end of content, which is the named member of an object, and may be missing.
func EndOf(object, content gjson.Result, member, textType string) Place {
	if content.IsArray() {
		var last gjson.Result
		EachElement(content, func(part gjson.Result) { last = part })
		text := last.Get("text")
		if text.Type != gjson.String {
			return Append(content, `{"type":"`+textType+`","text":"`, `"}`)
		}
		content = text
	}
	switch {
	case content.Raw == `""`:
		return Place{at: content.Index + 1}
	case content.Type == gjson.String:
		return Place{at: content.Index + len(content.Raw) - 1, before: `\n\n`}
	case content.Exists() && content.Type != gjson.Null: // a server that takes it reads it as text
		quoted := string(JSON(content.Raw))
		return Place{content.Index, len(content.Raw), quoted[:len(quoted)-1] + `\n\n`, `"`}
	case content.Exists():
		return Place{content.Index, len(content.Raw), `"`, `"`}
	}
	return Append(object, `"`+member+`":"`, `"`)
}

// Append is the place of a new last member or element of an object or a list.
func Append(within gjson.Result, before, after string) Place {
	raw := strings.TrimRight(within.Raw, " \t\r\n")
	if !Blank(raw[1 : len(raw)-1]) {
		before = "," + before
	}
	return Place{at: within.Index + len(raw) - 1, before: before, after: after}
}

// Prepend is the place of a new first element of a list that has some.
func Prepend(list gjson.Result, before, after string) Place {
	return Place{at: list.Index + 1, before: before, after: after + ","}
}

// After moves a place among the elements of a list to just behind one of them.
func (p Place) After(element gjson.Result) Place {
	p.at = element.Index + len(element.Raw)
	return p
}

// An Addition is a text and where it goes.
type Addition struct {
	Place Place
	Text  string
}

// Add returns the body with the texts in it, and every other byte as it was.
func Add(body string, additions []Addition) string {
	if len(additions) == 0 {
		return body
	}
	slices.SortStableFunc(additions, func(a, b Addition) int { return cmp.Compare(a.Place.at, b.Place.at) })
	var out strings.Builder
	out.Grow(len(body) + 256*len(additions))
	done := 0
	for _, a := range additions {
		if a.Place == (Place{}) || a.Place.at < done { // the body has no such place
			continue
		}
		quoted := JSON(a.Text)
		out.WriteString(body[done:a.Place.at])
		out.WriteString(a.Place.before + string(quoted[1:len(quoted)-1]) + a.Place.after)
		done = a.Place.at + a.Place.drop
	}
	out.WriteString(body[done:])
	return out.String()
}

// IsSystem reports whether a role is that of instructions.
func IsSystem(role string) bool { return role == "system" || role == "developer" }
