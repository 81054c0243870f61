package provider

import (
	"bytes"
	"context"
	"io"
	"maps"
	"net/http"
	"slices"
	"strings"
	"time"

	openai "github.com/sashabaranov/go-openai"
	"github.com/tidwall/gjson"
)

// An exchange is one call through go-openai, and the HTTP wrapper around it.
//
// The library encodes the conversation and builds the authorised request. It
// is shown no model, so its validators, which go by the model's name, never
// block a call; Do splices the arm's settings in. Do also keeps the response
// for our own decoder, since the library's drops reasoning, signatures, costs
// and error details, and reads a torn stream as a whole one.
type exchange struct {
	client   *Client
	request  Request
	started  time.Time
	response *http.Response
}

func (x *exchange) run(ctx context.Context) (Reply, *Error) {
	if err := x.call(ctx); err != nil {
		return Reply{}, transportError(err, x.client.url)
	}
	defer func() { _ = x.response.Body.Close() }()
	return x.read()
}

func (x *exchange) call(ctx context.Context) (err error) {
	c := x.client
	config := c.library
	config.HTTPClient = x
	library := openai.NewClientWithConfig(config)
	switch {
	case c.api == Responses && c.stream:
		_, err = library.CreateResponseStream(ctx, responsesRequest(x.request.Messages))
	case c.api == Responses:
		_, err = library.CreateResponse(ctx, responsesRequest(x.request.Messages))
	case c.stream:
		_, err = library.CreateChatCompletionStream(ctx, chatRequest(x.request.Messages))
	default:
		_, err = library.CreateChatCompletion(ctx, chatRequest(x.request.Messages))
	}
	return err
}

// Do implements [openai.HTTPDoer].
func (x *exchange) Do(req *http.Request) (*http.Response, error) {
	c := x.client
	var encoded strings.Builder
	if _, err := io.Copy(&encoded, req.Body); err != nil {
		return nil, err
	}
	body := x.patch(encoded.String())
	req.ContentLength = int64(len(body))
	req.Body = io.NopCloser(bytes.NewReader(body))
	req.GetBody = func() (io.ReadCloser, error) { return io.NopCloser(bytes.NewReader(body)), nil }
	req.URL.RawQuery = c.query
	maps.Copy(req.Header, c.header)
	for name, values := range x.request.Header {
		req.Header[http.CanonicalHeaderKey(name)] = values
	}
	if host := req.Header["Host"]; len(host) > 0 {
		req.Host = host[0]
	}

	x.started = time.Now()
	response, err := c.http.Do(req) // run closes the body
	if err != nil {
		return nil, err
	}
	x.response = response
	return &http.Response{StatusCode: http.StatusOK, Body: io.NopCloser(strings.NewReader("{}"))}, nil
}

// patch returns the real body: the arm's settings and tools around the
// conversation that the library encoded.
func (x *exchange) patch(encoded string) []byte {
	t := &x.client.body
	field := "messages"
	if x.client.api == Responses {
		field = "input"
	}
	conversation := gjson.Get(encoded, field)
	turns := conversation.Raw
	if x.client.api == Chat && slices.ContainsFunc(x.request.Messages, losesFields) {
		turns = restoreMessages(conversation, x.request.Messages)
	}
	b := make([]byte, 0, len(t.head)+len(t.tools)+len(turns)+128)
	b = append(t.appendSettings(b, x.request.MaxTokens), t.tools...)
	return append(object{{field, turns}}.appendTo(b), '}')
}
