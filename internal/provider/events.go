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
// An event is passed on once its data is whole JSON, since some servers leave
// out the blank line after it.
func readEvents(r *bufio.Reader, events wire.Collector) (wire.End, error) {
	lines := bufio.NewScanner(r)
	lines.Buffer(nil, maxResponse+2)
	var data []byte
	for lines.Scan() {
		line := lines.Bytes()
		name, value, _ := bytes.Cut(line, []byte(":"))
		first := len(data) == 0
		switch {
		case string(name) == "data" || string(name) == "error": // older llama-servers write "error:"
			data = append(append(data, value...), '\n')
			if !first {
				continue // data over several lines is judged at the blank line
			}
		case first && bytes.HasPrefix(line, []byte(`{"error"`)):
			data = append(data, line...)
		case len(line) > 0 || first:
			continue // a keep-alive, or the event's name
		}

		switch event := bytes.TrimSpace(data); {
		case string(event) == "[DONE]":
			return wire.Done, nil
		case wire.Valid(event):
			text := string(event)
			if string(name) == "error" {
				text = `{"error":` + text + `}`
			}
			if events.Add(gjson.Parse(text)) {
				return wire.Done, nil
			}
			data = data[:0]
		case len(event) == 0:
			data = data[:0]
		case len(line) == 0: // to go on would leave a hole in the reply
			return wire.Broken, errors.New("an event of the stream is not JSON")
		}
	}
	if lines.Err() != nil || len(data) > 0 {
		return wire.Broken, lines.Err()
	}
	return wire.Closed, nil
}
