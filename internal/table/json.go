package table

import (
	"slices"
	"strings"

	"github.com/tidwall/gjson"
)

// maxDepth bounds the recursion of the validator. It is also the depth at which jsontext, which words our errors, stops.
const maxDepth = 10000

// startsAsJSON tells a JSON file from a CSV file whose first cell is "[Draft]" or "{name}".
func (f *file) startsAsJSON() bool {
	first := f.skipFiller(f.pos)
	if first == len(f.text) {
		return false
	}
	line := strings.TrimRight(f.text[first:lineEnd(f.text, first)], " \t,")
	if line == "{" || (line[0] == '{' && line[len(line)-1] == '}') {
		return true // if broken, it is better reported as such than read as CSV
	}
	second := f.skipFiller(first + 1)
	if second == len(f.text) {
		return f.text[first] == '{' || f.text[first] == '['
	}
	return slices.Contains([]string{`{"`, `{'`, `{}`, `[{`, `[]`, `[[`, `["`}, f.text[first:first+1]+f.text[second:second+1])
}

// skipFiller passes what may stand between rows: white space, commas, comments, and the byte-order marks of files
// that were joined.
func (f *file) skipFiller(pos int) int {
	for pos < len(f.text) {
		switch rest := f.text[pos:]; {
		case rest[0] == ' ' || rest[0] == '\n' || rest[0] == '\t' || rest[0] == ',':
			pos++
		case strings.HasPrefix(rest, byteOrderMark):
			pos += len(byteOrderMark)
		case rest[0] == '#' || strings.HasPrefix(rest, "//"):
			end := lineEnd(f.text, pos)
			if strings.Contains(f.text[pos:end], `{"`) {
				f.remark(f.lineAt(pos), "skipped the rows that are commented out, from this one on")
			}
			pos = end
		default:
			return pos
		}
	}
	return pos
}

func lineEnd(text string, pos int) int {
	if i := strings.IndexByte(text[pos:], '\n'); i >= 0 {
		return pos + i
	}
	return len(text)
}

// parseJSON reads a sequence of objects, however they are laid out over lines, and with or without brackets around.
func (f *file) parseJSON() {
	f.pos = f.skipFiller(f.pos)
	if strings.HasPrefix(f.text[f.pos:], "{") {
		if end := validEnd(f.text, f.pos); end >= 0 && f.skipFiller(end) == len(f.text) {
			f.parseLoneObject(f.pos, end)
			return
		}
	}

	bracket := -1 // the offset of the "[" that is open
	for !f.givenUp() {
		f.pos = f.skipFiller(f.pos)
		switch {
		case f.pos == len(f.text):
			if bracket >= 0 && f.bad == 0 {
				f.fail(bracket, "the list that starts here is never closed\nhint: the file may have been cut short")
			}
			return
		case bracket < 0 && f.opensRows():
			bracket = f.pos
			f.pos++
		case bracket >= 0 && f.text[f.pos] == ']':
			bracket = -1
			f.pos++
		default:
			f.parseJSONRow()
		}
	}
}

func (f *file) opensRows() bool {
	if f.text[f.pos] != '[' {
		return false
	}
	next := f.skipFiller(f.pos + 1)
	return next == len(f.text) || f.text[next] == '{' || f.text[next] == ']'
}

func (f *file) parseJSONRow() {
	start := f.pos
	if end := validEnd(f.text, start); end >= 0 {
		f.pos = end
		f.emitJSON(start, end)
		return
	}
	f.pos = f.nextRow(start)
	f.failSyntax(start, f.pos)
}

// nextRow finds where to go on after a broken row: the next line that opens an object and is indented no deeper.
func (f *file) nextRow(start int) int {
	indent := start - (strings.LastIndexByte(f.text[:start], '\n') + 1)
	for pos := lineEnd(f.text, start); pos < len(f.text); pos = lineEnd(f.text, pos+1) {
		line := f.text[pos+1 : lineEnd(f.text, pos+1)]
		if body := strings.TrimLeft(line, " \t"); strings.HasPrefix(body, "{") && len(line)-len(body) <= indent {
			return pos
		}
	}
	return len(f.text)
}

// emitJSON hands over text[start:end], which is valid JSON.
func (f *file) emitJSON(start, end int) {
	if f.text[start] != '{' {
		f.failNotObject(start, end)
		return
	}
	f.row.fields = Value{Kind: Object, text: f.text[start:end]}.appendItems(f.row.fields[:0])
	f.emit(start, end)
}

func (f *file) failNotObject(start, end int) {
	f.fail(start, "a row must be a JSON object, and this is %s\nhint: write each row as {\"field\": value, ...}", Quote(f.text[start:end]))
}

// parseLoneObject reads a file that is one object: a single row, a wrapper around a list of rows, or rows by name.
func (f *file) parseLoneObject(start, end int) {
	object := gjson.Result{Type: gjson.JSON, Raw: f.text[start:end], Index: start}
	var lists, fitting []member
	onlyObjects := true
	for key, value := range object.ForEach {
		onlyObjects = onlyObjects && value.IsObject()
		if !value.IsArray() {
			continue
		}
		if first := value.Get("0"); first.IsObject() {
			lists = append(lists, member{key.Str, value})
			if len(f.lacking(keysOf(first))) == 0 {
				fitting = append(fitting, member{key.Str, value})
			}
		}
	}
	lacking := len(f.lacking(keysOf(object)))
	unlikeRow := lacking == len(f.Need)
	if len(fitting) == 0 && unlikeRow {
		fitting = lists
	}

	switch {
	case lacking == 0 && len(f.Need) > 0:
		f.emitJSON(start, end)
	case len(fitting) > 1:
		f.fail(start, "this object holds several lists of rows: %s\nhint: save the one that you mean in a file of its own", QuoteAll(namesOf(fitting)))
	case len(fitting) == 1:
		if len(lists) > 1 {
			f.remark(f.lineAt(fitting[0].Index), "of the lists %s, only %s is read", QuoteAll(namesOf(lists)), Quote(fitting[0].name))
		}
		f.emitMembers(fitting[0].Result)
	case onlyObjects && unlikeRow:
		f.emitMembers(object)
	default:
		f.emitJSON(start, end)
	}
}

type member struct {
	name string
	gjson.Result
}

func (f *file) emitMembers(container gjson.Result) {
	for key, value := range container.ForEach {
		f.row.Key = key.Str
		f.emitJSON(value.Index, value.Index+len(value.Raw))
		if f.givenUp() {
			return
		}
	}
}

func namesOf(members []member) []string {
	names := make([]string, len(members))
	for i, m := range members {
		names[i] = m.name
	}
	return names
}

func keysOf(object gjson.Result) []string {
	var keys []string
	for key := range object.ForEach {
		keys = append(keys, key.Str)
	}
	return keys
}

// validEnd returns the end of the valid JSON object or list that starts at text[start], or -1.
func validEnd(text string, start int) int {
	if text[start] != '{' && text[start] != '[' {
		return -1
	}
	depth := 0
	for i := start; i < len(text) && depth <= maxDepth; i++ {
		switch text[i] {
		case '"':
			for i++; i < len(text) && text[i] != '"'; i++ {
				if text[i] == '\n' {
					return -1
				}
				if text[i] == '\\' {
					i++
				}
			}
		case '{', '[':
			depth++
		case '}', ']':
			if depth--; depth > 0 {
				continue
			}
			if gjson.Valid(text[start : i+1]) {
				return i + 1
			}
			return -1
		}
	}
	return -1
}
