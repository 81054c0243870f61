package provider

import (
	"bufio"
	"bytes"
	"cmp"
	"errors"
	"io"
	"net/http"
	"strings"
	"sync"
	"time"

	"github.com/tidwall/gjson"

	"worthit/internal/model"
	"worthit/internal/provider/wire"
)

const (
	maxResponse  = 32 << 20
	maxErrorBody = 256 << 10

	// drainTime bounds the wait for the end of a stream's body after its last
	// event. Reading to the end is what frees the connection for reuse.
	drainTime = 50 * time.Millisecond
)

func oversized(err error) bool {
	_, over := errors.AsType[*http.MaxBytesError](err)
	return over
}

var buffers = sync.Pool{New: func() any { return new(bytes.Buffer) }}

// read turns the response to a request, sent at start with this cap, into a reply.
func (c *Client) read(response *http.Response, start time.Time, maxTokens int) (model.Reply, *model.Error) {
	if response.StatusCode/100 != 2 {
		// The status says enough, so a body that stalls must not hold it up.
		timer := time.AfterFunc(5*time.Second, func() { _ = response.Body.Close() })
		defer timer.Stop()
		body, _ := io.ReadAll(io.LimitReader(response.Body, maxErrorBody))
		return c.rejection(response, body)
	}

	var reply model.Reply
	var failure *model.Error
	body := http.MaxBytesReader(nil, response.Body, maxResponse)
	switch {
	case response.ContentLength > maxResponse:
		failure = readError(&http.MaxBytesError{})
	case c.setup.Stream || isEvents(response):
		reply, failure = c.readStream(body, start, maxTokens)
	default:
		reply, failure = c.readWhole(body, maxTokens)
	}
	return accepted(response, reply, failure)
}

func isEvents(response *http.Response) bool {
	return strings.HasPrefix(response.Header.Get("Content-Type"), "text/event-stream")
}

// accepted adds what the headers of a successful response say to what came of its body.
func accepted(response *http.Response, reply model.Reply, failure *model.Error) (model.Reply, *model.Error) {
	if u := reply.Usage; u != nil && u.ServiceTier == "" {
		u.ServiceTier = response.Header.Get("X-Gemini-Service-Tier")
	}
	if failure != nil {
		failure.Status, failure.Accepted = response.StatusCode, true
		applyRetryHeaders(failure, response.Header, time.Now())
	}
	return reply, failure
}

func (c *Client) readWhole(r io.Reader, maxTokens int) (model.Reply, *model.Error) {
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
	case oversized(err):
		return model.Reply{}, readError(err)
	case wire.Valid(body): // even after a read error: a whole reply is paid for
		return c.decode(gjson.Parse(string(body)), maxTokens)
	case err != nil:
		return model.Reply{}, readError(err)
	case len(body) == 0:
		return model.Reply{}, &model.Error{Kind: model.Transient, Message: "the response is empty"}
	case body[0] == '{' || body[0] == '[':
		return model.Reply{}, &model.Error{Kind: model.Transient, Message: "the response is torn or malformed JSON"}
	}
	return model.Reply{}, &model.Error{Kind: model.Transient, Message: "the response is not JSON: " + pageText(string(body)), Hint: c.urlHint()}
}

func (c *Client) decode(body gjson.Result, maxTokens int) (model.Reply, *model.Error) {
	reply, err := c.wire.Decode(body, maxTokens)
	if problem, ok := errors.AsType[wire.Problem](err); ok {
		fault := c.classify(0, parseComplaint(problem.Body))
		if fault.Kind == model.Overflow && maxTokens > 0 && reply.Usage != nil && reply.Usage.Output >= maxTokens {
			fault.Kind = model.CutOff // the "token limit" that it reached is the cap that we sent
		}
		return reply, fault
	}
	if errors.Is(err, wire.ErrNoReply) {
		return reply, c.noReply(body)
	}
	fault, _ := errors.AsType[*model.Error](err)
	if fault == nil && isEmpty(reply, body) {
		fault = &model.Error{Kind: model.Transient, Message: "the response is empty: it has no text and no output tokens"}
	}
	reply.Finish = cmp.Or(reply.Finish, model.Stop)
	if reasoning, text, leaked := wire.SplitChannels(reply.Text); leaked {
		reply.Reasoning, reply.Text = cmp.Or(reasoning, reply.Reasoning), text
	}
	return reply, fault
}

// isEmpty reports whether nothing in a reply shows that a model ran. Some
// gateways answer so when their upstream fails, and some of those add "stop".
// That could be a model's own empty reply, unless the usage says that it read nothing.
func isEmpty(r model.Reply, body gjson.Result) bool {
	if !wire.Blank(r.Text) || !wire.Blank(r.Reasoning) || r.Thought || len(r.ToolCalls) > 0 {
		return false
	}
	if r.Usage == nil {
		return r.Finish == "" || r.Finish == model.Stop && cmp.Or(body.Get("usage.prompt_tokens").Raw, body.Get("usage.input_tokens").Raw) == "0"
	}
	return r.Finish == "" && r.Usage.Output == 0
}

func (c *Client) readStream(stream io.ReadCloser, start time.Time, maxTokens int) (model.Reply, *model.Error) {
	r := bufio.NewReader(stream)
	if !looksLikeEvents(r) { // some servers ignore "stream", or report errors without it
		return c.readWhole(r, maxTokens)
	}
	clock := &wire.FirstToken{Started: start}
	events := c.wire.Collect(clock, maxResponse)
	end, err := readEvents(r, events)
	if end == wire.Done {
		timer := time.AfterFunc(drainTime, func() { _ = stream.Close() })
		_, _ = io.Copy(io.Discard, r)
		timer.Stop()
	}
	reply, failure := c.collected(events, end, err, maxTokens)
	reply.FirstToken = clock.Elapsed
	return reply, failure
}

// collected decodes a stream that has ended, with err if it could not be read.
func (c *Client) collected(events wire.Collector, end wire.End, err error, maxTokens int) (model.Reply, *model.Error) {
	body, whole := events.Result(end)
	reply, failure := c.decode(gjson.Parse(body), maxTokens)
	switch {
	case oversized(err), !whole && err != nil:
		failure = readError(err)
	case !whole:
		failure = &model.Error{Kind: model.Transient, Message: "the stream ended before the reply did"}
	}
	return reply, failure
}

// mayHaveRun reports whether a rejection is about a reply that was cut off, or comes
// from a proxy that lost the model's answer or gave up waiting for it.
func mayHaveRun(e *model.Error) bool {
	switch e.Status {
	case http.StatusRequestTimeout, http.StatusBadGateway, http.StatusGatewayTimeout, 499, 520, 524: // nginx's, and Cloudflare's two
		return true
	}
	// Envoy answers 503 for every reset, and says if it never had a connection.
	_, reason, reset := strings.Cut(strings.ToLower(e.Message), "reset reason:")
	return reset && !containsAny(reason, "connection failure", "connection timeout", "overflow") || e.Kind == model.CutOff
}

// rejection reads a response whose status is not a success.
func (c *Client) rejection(response *http.Response, body []byte) (model.Reply, *model.Error) {
	var reply model.Reply
	var failure *model.Error
	switch {
	case response.StatusCode/100 == 3:
		failure = redirectError(response)
	case wire.Valid(body):
		parsed := gjson.ParseBytes(body)
		failure = c.classify(response.StatusCode, parseComplaint(parsed))
		billed, _ := c.wire.Decode(parsed, 0) // it is known to be no reply
		reply.Usage, reply.CostUSD = billed.Usage, billed.CostUSD
	default:
		failure = c.classify(response.StatusCode, complaint{message: pageText(string(body)), page: true})
	}
	failure.Status = response.StatusCode
	failure.Accepted = mayHaveRun(failure) || reply.Usage != nil || reply.CostUSD != nil && *reply.CostUSD > 0
	if failure.Message == "" {
		failure.Message = strings.ToLower(http.StatusText(response.StatusCode))
	}
	applyRetryHeaders(failure, response.Header, time.Now())
	return reply, failure
}
