package provider

import (
	"bufio"
	"bytes"
	"errors"
	"strings"

	"github.com/tidwall/gjson"

	"worthit/internal/provider/wire"
)

// looksLikeEvents skips leading space, and tells events from JSON and HTML.
func looksLikeEvents(r *bufio.Reader) bool {
	for {
		next, _, err := r.ReadRune()
		if err != nil {
			return true // the event reader meets the error again, and reports it
		}
		if !strings.ContainsRune(" \t\r\n\uFEFF", next) {
			_ = r.UnreadRune()
			return !strings.ContainsRune("{[<", next)
		}
	}
}

// readEvents feeds server-sent events to a collector until the stream ends.
func readEvents(r *bufio.Reader, collector wire.Collector) (wire.End, error) {
	lines := bufio.NewScanner(r)
	lines.Buffer(nil, maxResponse+2)
	events := eventReader{collector: collector}
	for lines.Scan() {
		if last, err := events.take(lines.Bytes()); err != nil { // to go on would leave a hole in the reply
			return wire.Broken, err
		} else if last {
			return wire.Done, nil
		}
	}
	return events.end(lines.Err()), lines.Err()
}

// An eventReader passes an event on once its data is whole JSON, since some
// servers leave out the blank line after it.
type eventReader struct {
	collector wire.Collector
	data      []byte
}

// take reads the next line, and reports whether it ends the last event.
func (e *eventReader) take(line []byte) (last bool, err error) {
	name, value, _ := bytes.Cut(line, []byte(":"))
	first := len(e.data) == 0
	switch {
	case len(e.data) > maxResponse:
		line = nil
	case string(name) == "data" || string(name) == "error": // older llama-servers write "error:"
		e.data = append(append(e.data, value...), '\n')
		if !first {
			return false, nil // data over several lines is judged at the blank line
		}
	case first && bytes.HasPrefix(line, []byte(`{"error"`)):
		e.data = append(e.data, line...)
	case len(line) > 0 || first:
		return false, nil // a keep-alive, or the event's name
	}

	switch event := bytes.TrimSpace(e.data); {
	case string(event) == "[DONE]":
		return true, nil
	case wire.Valid(event):
		text := string(event)
		if string(name) == "error" {
			text = `{"error":` + text + `}`
		}
		last = e.collector.Add(gjson.Parse(text))
	case len(event) == 0:
	case len(line) > 0:
		return false, nil
	default:
		err = errors.New("an event of the stream is not JSON")
	}
	e.data = e.data[:0]
	return last, err
}

// end says how a stream stopped that had no last event, given the error of reading it.
func (e *eventReader) end(err error) wire.End {
	if err != nil || len(e.data) > 0 {
		return wire.Broken
	}
	return wire.Closed
}
