package ledger

import (
	"bytes"
	"errors"
	"fmt"

	"github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"
)

// Opening is how every ledger starts.
const Opening = `{"type":"settings"`

// A reply may hold any bytes, and is kept whatever they are.
var encoding = json.JoinOptions(jsontext.AllowInvalidUTF8(true), jsontext.AllowDuplicateNames(true), json.Deterministic(true))

// errSyntax marks a line that is not whole JSON, as a torn one is not.
var errSyntax = errors.New("the line is not valid JSON")

// encode appends r to b as one line, with its type first.
func encode(b *bytes.Buffer, r Record) error {
	switch {
	case r.Settings != nil:
		return encodeAs(b, "settings", r.Settings)
	case r.Task != nil:
		return encodeAs(b, "task", r.Task)
	case r.Request != nil:
		return encodeAs(b, "request", r.Request)
	case r.Attempt != nil:
		return encodeAs(b, "attempt", r.Attempt)
	default:
		return encodeAs(b, "stop", r.Stop)
	}
}

func encodeAs[T any](b *bytes.Buffer, kind string, value *T) error {
	b.WriteString(`{"type":"` + kind + `"`)
	brace := b.Len()
	if err := json.MarshalWrite(b, value, encoding); err != nil {
		return err
	}
	b.Bytes()[brace] = ',' // the value's fields go on after the type
	return b.WriteByte('\n')
}

// A head is the fields of a line that say how to read the others.
type head struct {
	Type   string `json:"type"`
	Format int    `json:"format"`
}

func headOf(line []byte) (h head) {
	_ = json.Unmarshal(line, &h, encoding) // a damaged line gives the fields before the damage
	return h
}

// typeOf avoids parsing the line twice when it starts with its type, as ours do.
func typeOf(line []byte) string {
	rest, first := bytes.CutPrefix(line, []byte(`{"type":"`))
	if kind, _, closed := bytes.Cut(rest, []byte(`"`)); first && closed && bytes.IndexByte(kind, '\\') < 0 {
		return string(kind)
	}
	return headOf(line).Type
}

// decode parses one line. The record keeps no reference to it.
func decode(line []byte) (r Record, err error) {
	switch kind := typeOf(line); kind {
	case "settings":
		// A newer format may not even parse, so its number is read first.
		if format := headOf(line).Format; format > Format {
			return r, fmt.Errorf("format %d is newer than this build supports (%d)\nhint: upgrade worthit", format, Format)
		}
		if err = decodeAs(line, &r.Settings); err == nil {
			err = r.Settings.check()
		}
	case "task":
		err = decodeAs(line, &r.Task)
	case "request":
		if err = decodeAs(line, &r.Request); err == nil {
			err = checkRequest(&r.Request.Request)
		}
	case "attempt":
		if err = decodeAs(line, &r.Attempt); err == nil {
			err = checkAttempt(r.Attempt)
		}
	case "stop":
		if err = decodeAs(line, &r.Stop); err == nil {
			err = r.Stop.check()
		}
	default:
		err = fmt.Errorf("unknown type of line %q", kind)
	}
	if err != nil && !jsontext.Value(line).IsValid(encoding) {
		err = errSyntax
	}
	return r, err
}

func decodeAs[T any](line []byte, into **T) error {
	*into = new(T)
	err := json.Unmarshal(line, *into, encoding)
	if wrong, ok := errors.AsType[*json.SemanticError](err); ok && wrong.JSONPointer != "" {
		return fmt.Errorf("the field %q has a wrong value", wrong.JSONPointer[1:])
	}
	return err
}
