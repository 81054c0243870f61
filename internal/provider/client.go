// Package provider reaches real models: a catalogue of providers, the routing
// of a run to one of them, and one client for every API.
//
// [Resolve] turns what the user typed into a [Route]. [New] returns an arm's
// [Client], which sends what a wire encodes and classifies what goes wrong. The
// wires are the packages below this one.
package provider

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"maps"
	"net/http"
	"net/url"
	"slices"
	"strings"
	"time"

	"golang.org/x/net/http/httpguts"

	"worthit/internal/model"
	"worthit/internal/provider/wire"
)

// A Client is the [model.Model] of one arm at a provider.
type Client struct {
	setup    model.Setup
	dialect  Dialect
	api      api
	wire     wire.Wire
	facts    wire.Facts
	thinking thinkingSwitch
	settings settings
	timed    bool // the caller asked for a stream; some requests are streamed all the same

	files []model.File // of one request, in the copy that forRequest makes

	pool   *Pool
	base   *url.URL
	url    string // of the endpoint, with the query
	header http.Header
}

// New returns the client for one arm. It calls nothing, and refuses only what
// could never be sent: whether a model takes a setting is the server's to say.
// The pool may be nil if the client is only to describe its requests.
func New(setup model.Setup, pool *Pool) (*Client, error) {
	d, err := Lookup(cmp.Or(setup.Provider, "generic"))
	if err != nil {
		return nil, err
	}
	c := &Client{setup: setup, dialect: d, pool: pool, timed: setup.Stream}
	c.api, err = d.findAPI(cmp.Or(setup.API, d.unnamedAPI(setup)))
	switch {
	case err != nil:
		return nil, err
	case setup.Model == "":
		return nil, errors.New("no model is named")
	case !httpguts.ValidHeaderFieldValue(setup.APIKey):
		return nil, errors.New("the API key holds a line break or another control character\nhint: set the variable again, to the key alone")
	case setup.BaseURL == "" && d.BaseURL == "":
		return nil, fmt.Errorf("the provider %s has no address of its own\nhint: pass --base-url", d.Name)
	}
	base, err := parseBaseURL(cmp.Or(setup.BaseURL, d.BaseURL), "the base URL")
	if err != nil {
		return nil, err
	}
	c.setup.Stream = setup.Stream || d.streamOnly != "" && matches(d.streamOnly, setup.Model)
	if host, _ := owner(base); host.Name != d.Name {
		d.quirks.NoBearer = false // a proxy may check the key as it does on chat
	}
	d.quirks.LateSystem = matches(claudeLateSystem, setup.Model)
	c.wire, c.thinking = c.api.open(d.quirks), d.switchFor(setup.Model, c.api.name)
	c.facts, c.header = c.wire.Facts(), c.wire.Header(setup.APIKey, c.setup.Stream)
	if c.api.name == Chat && slices.Contains(d.servedAPIs(), Messages) && (d.nativeAPI == Messages || matches("claude", setup.Model)) {
		c.facts.OtherAPISigns, c.facts.OtherAPIHint = []string{"compatibility endpoint"}, "pass --api messages"
	}
	c.base, c.url = base, base.JoinPath(c.facts.Path).String()
	if err := d.checkBudget(c.thinking, setup.Model, setup.Effort); err != nil {
		return nil, err
	}
	if c.settings, err = newSettings(setup, c.thinking, c.facts); err != nil {
		return nil, err
	}
	if c.setup.Tools, err = checkTools(setup.Tools); err != nil {
		return nil, err
	}
	own, err := checkHeader(setup.Header)
	maps.Copy(c.header, own)
	return c, err
}

// Complete implements [model.Model].
func (c *Client) Complete(ctx context.Context, r model.Request) (model.Reply, error) {
	if err := ctx.Err(); err != nil {
		return model.Reply{}, err
	}
	c, err := c.forRequest(r)
	if err != nil {
		return model.Reply{}, cannotWrite(err)
	}
	reply, failure := c.send(ctx, r)
	if failure != nil {
		billed := model.Reply{Model: reply.Model, Usage: reply.Usage, CostUSD: reply.CostUSD}
		if failure.Broken && ctx.Err() != nil {
			return billed, ctx.Err()
		}
		if failure.Kind == model.BadEffort {
			failure.Efforts = c.thinking.offered(c.setup.Effort, failure)
		}
		return billed, failure
	}
	reply.Thought = reply.Thought || !wire.Blank(reply.Reasoning) || wire.HasThinkBlock(reply.Text)
	if u := reply.Usage; u != nil {
		if u.Reasoning != nil && *u.Reasoning == 0 && reply.Thought {
			u.Reasoning = nil // a server that does not count reasoning, and writes 0
		}
		reply.Thought = reply.Thought || u.Reasoning != nil && *u.Reasoning > 0
	}
	// A note comes right before its tool call, unless the reply is cut there. A
	// thinking block in a final answer still shows that the switch did not work.
	if (len(c.setup.Tools) > 0 || r.Relay != nil) && c.thinking.writesNotes(c.setup.Effort) && (len(reply.ToolCalls) > 0 || reply.Finish != model.Stop) {
		reply.Thought = false
	}
	if !c.timed {
		reply.FirstToken = 0
	}
	if reply.Finish != model.Stop {
		reply.ToolCalls = nil
	}
	return reply, nil
}

func cannotWrite(err error) *model.Error {
	return &model.Error{Kind: model.Failed, Message: "cannot write the request: " + err.Error()}
}

func (c *Client) send(ctx context.Context, r model.Request) (model.Reply, *model.Error) {
	if r.Relay != nil {
		return c.relay(ctx, r)
	}
	request, err := c.newRequest(ctx, r)
	if err != nil {
		return model.Reply{}, cannotWrite(err)
	}
	start := time.Now()
	response, err := c.pool.http.Do(request)
	if err != nil {
		return model.Reply{}, transportError(err, c.url)
	}
	defer func() { _ = response.Body.Close() }()
	return c.read(response, start, c.settings.cap(r.MaxTokens))
}

func (c *Client) newRequest(ctx context.Context, r model.Request) (*http.Request, error) {
	body, err := c.body(r)
	if err != nil {
		return nil, err
	}
	request, err := http.NewRequestWithContext(ctx, http.MethodPost, c.url, body.open())
	if err != nil {
		return nil, err
	}
	request.Close = c.dialect.hangsUp
	if request.GetBody == nil { // net/http sets both only for a body that is all in memory
		request.ContentLength = body.size()
		request.GetBody = func() (io.ReadCloser, error) { return io.NopCloser(body.open()), nil }
	}
	if request.Header = c.header; len(r.Header) > 0 { // net/http only reads it
		request.Header = maps.Clone(c.header)
	}
	for name, values := range r.Header {
		request.Header[http.CanonicalHeaderKey(name)] = values
	}
	request.Host = cmp.Or(request.Header.Get("Host"), request.Host)
	return request, nil
}

// Describe returns the endpoint, and the body that a request with this cap
// would have, without the conversation and the tools. Arms that describe
// themselves alike ask the server for the same thing.
func (c *Client) Describe(maxTokens int) (endpoint string, settings []byte, err error) {
	if settings, err = c.Show(model.Request{MaxTokens: maxTokens}); err == nil {
		settings, err = apply(settings, []field{{c.facts.Messages, remove}, {"tools", remove}})
	}
	return c.url, settings, err
}

// Cap implements [model.Model]. The cap is higher where the server would reject
// so low a one, and lower where the extra fields set one.
func (c *Client) Cap(maxTokens int) (tokens int, coversReasoning bool) {
	return c.settings.cap(maxTokens), !c.dialect.CapExcludesReasoning
}

// Caveat returns a remark to print when the server may not take the arm's
// effort or schema at its word, or "".
func (c *Client) Caveat() string {
	remarks := []string{c.thinking.caveat(c.setup.Model, c.setup.Effort), c.schemaCaveat()}
	return strings.Join(slices.DeleteFunc(remarks, wire.Blank), "; ")
}
