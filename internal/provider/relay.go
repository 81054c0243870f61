package provider

import (
	"bufio"
	"bytes"
	"cmp"
	"context"
	"io"
	"maps"
	"net/http"
	"slices"
	"strings"
	"time"

	"github.com/tidwall/gjson"

	"worthit/internal/model"
	"worthit/internal/provider/wire"
)

// keptText is how much of each text in a relayed stream is kept for the record.
const keptText = 64 << 10

// notPassed are the headers that belong to one connection, say who the sender
// is, or would lead the program to another address.
var notPassed = []string{
	"Connection", "Keep-Alive", "Proxy-Connection", "Proxy-Authenticate", "Proxy-Authorization", "Te", "Trailer", "Transfer-Encoding",
	"Upgrade", "Expect", "Host", "Content-Length", "Content-Encoding", "Accept-Encoding", "Alt-Svc", "Location",
	"Authorization", "X-Api-Key", "Api-Key", "Cookie", "Set-Cookie",
}

func passed(header http.Header) http.Header {
	kept := maps.Clone(header)
	maps.DeleteFunc(kept, func(name string, _ []string) bool { return slices.Contains(notPassed, name) })
	return kept
}

// relay makes one try at a program's request, and reads the reply as it goes back.
// httputil.ReverseProxy would not do: it can neither try again nor hold the last event back until it is counted.
// A stream passes in bounded memory, but a request, one event and a reply that is not streamed are each held whole.
func (c *Client) relay(ctx context.Context, r model.Request) (reply model.Reply, failure *model.Error) {
	relay := r.Relay
	relay.Held = model.Held{}
	relay.Sending()
	request, askedUsage, err := c.foreignRequest(ctx, r)
	if err != nil {
		return reply, cannotWrite(err)
	}
	response, err := c.pool.http.Do(request)
	if err != nil {
		return reply, transportError(err, c.url)
	}
	defer func() { _ = response.Body.Close() }()
	relay.Held.Status, relay.Held.Header = response.StatusCode, passed(response.Header)

	limit := c.settings.cap(r.MaxTokens)
	if response.StatusCode/100 == 2 && isEvents(response) {
		reply, failure = c.relayStream(ctx, response.Body, relay, limit, askedUsage)
		reply, failure = accepted(response, reply, failure)
	} else {
		var copied bytes.Buffer
		response.Body = struct {
			io.Reader
			io.Closer
		}{io.TeeReader(response.Body, &copied), response.Body}
		reply, failure = c.read(response, time.Now(), limit)
		relay.Held.Body, relay.Held.Broken = copied.Bytes(), failure != nil && (failure.Broken || failure.Kind == model.Oversized)
	}
	return reply, c.forProgram(failure, relay, &reply)
}

// forProgram leaves to the program the faults that it has seen already, or may
// know how to handle, such as a field that the server rejects.
func (c *Client) forProgram(failure *model.Error, relay *model.Relay, reply *model.Reply) *model.Error {
	switch {
	case failure == nil:
	case relay.Held.Status/100 == 2 && failure.Kind == model.Garbled && reply.Usage != nil, reply.Paused:
		return nil
	case relay.Held.Started && failure.Kind.Retryable(), failure.Kind == model.BadRequest && failure.Status/100 == 4,
		failure.Kind == model.BadEffort && c.setup.Effort == "",
		c.setup.Beside && (failure.Kind == model.UnknownModel || failure.Status == http.StatusForbidden):
		failure.Kind = model.Failed
	}
	return failure
}

// foreignRequest has the program's headers, with the arm's key and own headers over them.
func (c *Client) foreignRequest(ctx context.Context, r model.Request) (_ *http.Request, askedUsage bool, err error) {
	method, url, body := http.MethodPost, c.base.JoinPath(c.facts.Path), r.Relay.Body
	if own, path, free := strings.Cut(r.Relay.Free, " "); free {
		method, url = own, c.base.JoinPath(path)
	} else if body, askedUsage, err = c.rewrite(r); err != nil {
		return nil, false, err
	}
	url.RawQuery = strings.Trim(url.RawQuery+"&"+r.Relay.Query, "&")
	request, err := http.NewRequestWithContext(ctx, method, url.String(), strings.NewReader(body))
	if err != nil {
		return nil, false, err
	}
	request.Close = c.dialect.hangsUp
	maps.Copy(request.Header, c.header)
	maps.Copy(request.Header, passed(r.Relay.Header))
	for _, header := range []http.Header{c.setup.Header, r.Header} {
		for name, values := range header {
			if name = http.CanonicalHeaderKey(name); name == "Anthropic-Beta" { // a list, of which each needs its own part
				values = []string{strings.Join(slices.Concat(r.Relay.Header[name], values), ",")}
			}
			request.Header[name] = values
		}
	}
	request.Host = cmp.Or(request.Header.Get("Host"), request.Host)
	return request, askedUsage, nil
}

// relayStream passes each line on as it arrives, and holds back the last event.
// It reads to the end even if the program has gone, since the usage comes last.
func (c *Client) relayStream(ctx context.Context, stream io.ReadCloser, relay *model.Relay, maxTokens int, askedUsage bool) (model.Reply, *model.Error) {
	control := http.NewResponseController(relay.To)
	// A program that has stopped reading would block a write for ever.
	defer context.AfterFunc(ctx, func() { _ = control.SetWriteDeadline(time.Now()) })()
	lines := bufio.NewScanner(beforeRead{stream, func() {
		if relay.Held.Started {
			_ = control.Flush()
		}
	}})
	lines.Buffer(nil, maxResponse+2)
	lines.Split(scanWholeLines)

	events := eventReader{collector: c.wire.Collect(&wire.FirstToken{}, keptText)}
	done := false
	for lines.Scan() {
		line := lines.Bytes()
		if !done {
			// An event that is not JSON is the program's to judge.
			if done, _ = events.take(bytes.TrimRight(line, "\r\n")); done {
				defer time.AfterFunc(drainTime, func() { _ = stream.Close() }).Stop()
			}
		}
		switch {
		case askedUsage && onlyUsage(line): // a program that did not ask for it may expect a choice in every chunk
		case done:
			relay.Held.Body = append(relay.Held.Body, line...)
		default:
			relay.Start()
			_, _ = io.WriteString(relay.To, relay.Redact(string(line)))
		}
	}
	if done {
		return c.collected(events.collector, wire.Done, nil, maxTokens)
	}
	relay.Held.Broken = lines.Err() != nil
	return c.collected(events.collector, events.end(lines.Err()), lines.Err(), maxTokens)
}

func onlyUsage(line []byte) bool {
	data, _ := bytes.CutPrefix(line, []byte("data:"))
	return gjson.GetBytes(data, "usage").IsObject() && !gjson.GetBytes(data, "choices.0").Exists() && !gjson.GetBytes(data, "error").Exists()
}

// scanWholeLines is [bufio.ScanLines] with each line's end left on.
func scanWholeLines(data []byte, atEOF bool) (advance int, line []byte, err error) {
	if advance, _, err = bufio.ScanLines(data, atEOF); advance > 0 {
		line = data[:advance]
	}
	return advance, line, err
}

// A beforeRead calls a function before each read, which may have to wait.
type beforeRead struct {
	io.Reader
	call func()
}

func (r beforeRead) Read(p []byte) (int, error) {
	r.call()
	return r.Reader.Read(p)
}
