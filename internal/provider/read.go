package provider

import (
	"bufio"
	"bytes"
	"errors"
	"io"
	"net/http"
	"strings"
	"sync"
	"time"

	"github.com/tidwall/gjson"
)

const (
	maxResponse  = 32 << 20
	maxErrorBody = 256 << 10

	// drainTime bounds the wait for the end of a stream's body after its last
	// event. Reading to the end is what frees the connection for reuse.
	drainTime = 50 * time.Millisecond
)

var errOversized = errors.New("the response is over the limit of 32 MiB")

var buffers = sync.Pool{New: func() any { return new(bytes.Buffer) }}

// read turns the captured response into a reply.
func (x *exchange) read() (Reply, *Error) {
	c, response := x.client, x.response
	if response.StatusCode/100 != 2 {
		// The status is the news, so a body that stalls must not hold it up.
		timer := time.AfterFunc(5*time.Second, func() { _ = response.Body.Close() })
		defer timer.Stop()
		body, _ := io.ReadAll(io.LimitReader(response.Body, maxErrorBody))
		return c.rejection(response, body)
	}

	var reply Reply
	var failure *Error
	body := &limitedReader{r: response.Body, left: maxResponse}
	switch {
	case response.ContentLength > maxResponse:
		failure = readError(errOversized)
	case c.stream || strings.HasPrefix(response.Header.Get("Content-Type"), "text/event-stream"):
		reply, failure = x.readStream(bufio.NewReader(body))
	default:
		reply, failure = c.readWhole(body)
	}
	if failure != nil {
		failure.Status, failure.Accepted = response.StatusCode, true
		failure.obey(response.Header, time.Now())
	}
	return reply, failure
}

func (c *Client) readWhole(r io.Reader) (Reply, *Error) {
	buf := buffers.Get().(*bytes.Buffer)
	defer func() {
		if buf.Cap() <= 64<<10 {
			buf.Reset()
			buffers.Put(buf)
		}
	}()
	_, err := buf.ReadFrom(r)
	body := bytes.TrimSpace(bytes.TrimPrefix(buf.Bytes(), []byte("\uFEFF")))
	switch {
	case errors.Is(err, errOversized):
		return Reply{}, readError(err)
	case validJSON(body): // even after a read error: a whole reply is paid for
		return c.decode(gjson.Parse(string(body)))
	case err != nil:
		return Reply{}, readError(err)
	case len(body) == 0:
		return Reply{}, &Error{Kind: Transient, Message: "the response is empty"}
	case body[0] == '{' || body[0] == '[':
		return Reply{}, &Error{Kind: Transient, Message: "the response is torn or malformed JSON"}
	}
	return Reply{}, &Error{Kind: Transient, Message: "the response is not JSON: " + pageText(string(body)), Hint: c.urlHint()}
}

func (c *Client) decode(body gjson.Result) (Reply, *Error) {
	if c.api == Responses {
		return c.decodeResponse(body)
	}
	return c.decodeChat(body)
}

// A collector puts a streamed reply together, in the form of a plain one.
type collector interface {
	// add takes the next event, and reports whether it was the last.
	add(event gjson.Result) (last bool)
	// result returns the reply so far, and whether it is all there, given how
	// the stream ended.
	result(end ending) (body string, whole bool)
}

// An ending is how a stream stopped.
type ending int

const (
	broken ending = iota // in a read error, or in the middle of an event
	closed               // between events, with no last one
	done                 // with [DONE] or the API's own last event
)

func (x *exchange) readStream(r *bufio.Reader) (Reply, *Error) {
	c := x.client
	if !looksLikeEvents(r) { // some servers ignore "stream", or report errors without it
		return c.readWhole(r)
	}
	clock := &firstToken{started: x.started}
	var events collector = &chatStream{clock: clock}
	if c.api == Responses {
		events = &responseStream{clock: clock}
	}
	end, err := readEvents(r, events)
	if end == done {
		timer := time.AfterFunc(drainTime, func() { _ = x.response.Body.Close() })
		_, _ = io.Copy(io.Discard, r)
		timer.Stop()
	}
	body, whole := events.result(end)
	reply, failure := c.decode(gjson.Parse(body))
	switch {
	case errors.Is(err, errOversized), !whole && err != nil:
		failure = readError(err)
	case !whole:
		failure = &Error{Kind: Transient, Message: "the stream ended before the reply did"}
	}
	reply.FirstToken = clock.elapsed
	return reply, failure
}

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
func readEvents(r *bufio.Reader, events collector) (ending, error) {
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
			return done, nil
		case validJSON(event):
			text := string(event)
			if string(name) == "error" {
				text = `{"error":` + text + `}`
			}
			if events.add(gjson.Parse(text)) {
				return done, nil
			}
			data = data[:0]
		case len(event) == 0:
			data = data[:0]
		case len(line) == 0: // to go on would leave a hole in the reply
			return broken, errors.New("an event of the stream is not JSON")
		}
	}
	if lines.Err() != nil || len(data) > 0 {
		return broken, lines.Err()
	}
	return closed, nil
}

// limitedReader fails past its limit, and keeps returning its first error.
type limitedReader struct {
	r    io.Reader
	left int
	err  error
}

func (l *limitedReader) Read(p []byte) (n int, err error) {
	if l.err != nil {
		return 0, l.err
	}
	n, l.err = l.r.Read(p[:min(len(p), l.left+1)])
	if l.left -= n; l.left < 0 {
		l.err = errOversized
	}
	return n, l.err
}

// rejection reads a response whose status is not a success.
func (c *Client) rejection(response *http.Response, body []byte) (Reply, *Error) {
	var reply Reply
	var failure *Error
	switch {
	case response.StatusCode/100 == 3:
		failure = redirectError(response)
	case validJSON(body):
		parsed := gjson.ParseBytes(body)
		failure = c.classify(response.StatusCode, parseComplaint(parsed))
		c.account(&reply, parsed.Get("usage"))
	default:
		failure = c.classify(response.StatusCode, complaint{message: pageText(string(body)), page: true})
	}
	failure.Status = response.StatusCode
	if failure.Message == "" {
		failure.Message = strings.ToLower(http.StatusText(response.StatusCode))
	}
	failure.obey(response.Header, time.Now())
	return reply, failure
}
