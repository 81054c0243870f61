package table

import (
	"strings"
	"sync"

	"github.com/go-json-experiment/json/jsontext"
)

// A decoder reads JSON from a string. It is reused from row to row.
type decoder struct {
	jsontext.Decoder
	text strings.Reader
}

var decoders = sync.Pool{New: func() any { return new(decoder) }}

// Read hands over a little at a time, since the text runs to the end of the file and one row is wanted.
func (d *decoder) Read(p []byte) (int, error) { return d.text.Read(p[:min(len(p), 1024)]) }

// eachItem calls visit with each member of the JSON object, or item of the list, that text starts with, and with its
// bounds in text. It returns the length of the object or list, or else the first syntax error.
func eachItem(text string, visit func(item Value, from, to int)) (length int, err error) {
	d := decoders.Get().(*decoder)
	defer decoders.Put(d)
	d.text.Reset(text)
	defer d.text.Reset("") // or the pool would keep the file in memory
	d.Reset(d, jsontext.AllowDuplicateNames(true), jsontext.AllowInvalidUTF8(true))
	next := func() (raw string, err error) {
		from := d.InputOffset()
		if d.PeekKind() == '[' {
			err = d.SkipValue() // slower than ReadValue, but does not buffer the list, which may hold every row
		} else {
			_, err = d.ReadValue()
		}
		return strings.TrimLeft(text[from:d.InputOffset()], " \t\r\n,:"), err
	}

	open, err := d.ReadToken()
	for named := open.Kind() == '{'; err == nil && d.PeekKind() != '}' && d.PeekKind() != ']'; {
		var name, raw string
		if named {
			if name, err = next(); err != nil {
				break
			}
			name = unquote(name)
		}
		if raw, err = next(); err == nil {
			to := int(d.InputOffset())
			visit(jsonValue(name, raw), to-len(raw), to)
		}
	}
	if err == nil {
		_, err = d.ReadToken()
	}
	return int(d.InputOffset()), err
}

// jsonValue makes a Value of valid JSON.
func jsonValue(name, raw string) Value {
	v := Value{Name: name, Kind: Number, text: raw}
	switch raw[0] {
	case '"':
		v.Kind, v.text = String, unquote(raw)
	case 't', 'f':
		v.Kind = Bool
	case '[':
		v.Kind = List
	case '{':
		v.Kind = Object
	case 'n':
		v.Kind, v.text = Null, ""
	}
	return v
}

func unquote(raw string) string {
	if !strings.Contains(raw, `\`) {
		return raw[1 : len(raw)-1]
	}
	text, _ := jsontext.AppendUnquote(nil, raw) // half of a surrogate pair becomes U+FFFD
	return string(text)
}
