package provider

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"net/http"
	"strings"

	openai "github.com/sashabaranov/go-openai"
)

// Client makes the requests of one arm. It is safe for concurrent use.
type Client struct {
	dialect Dialect
	api     string
	model   string
	effort  string
	caveat  string
	stream  bool
	hasKey  bool

	url     string // of the endpoint, with the query
	query   string
	library openai.ClientConfig
	http    http.Client
	header  http.Header
	body    template
	secrets secrets
}

// New returns the client for one arm. It calls nothing, and refuses only what
// could never be sent: whether a model takes a setting is the server's to say.
func New(cfg Config) (*Client, error) {
	d, err := Lookup(cfg.Provider)
	if err != nil {
		return nil, err
	}
	cfg.API = cmp.Or(cfg.API, Chat)
	switch {
	case cfg.API != Chat && cfg.API != Responses:
		return nil, fmt.Errorf("unknown API %q\nhint: pass --api chat or --api responses", cfg.API)
	case cfg.API == Responses && d.chatOnly:
		return nil, fmt.Errorf("%s has no Responses API\nhint: leave out --api", d.Title)
	case cfg.Model == "":
		return nil, errors.New("no model is named")
	case !validHeaderValue(cfg.Key):
		return nil, errors.New("the API key holds a line break or another control character\nhint: set the variable again, to the key alone")
	case cfg.BaseURL == "" && d.BaseURL == "":
		return nil, fmt.Errorf("the provider %s has no address of its own\nhint: pass --base-url", d.Name)
	}
	base, err := parseBaseURL(cmp.Or(cfg.BaseURL, d.BaseURL), "the base URL")
	if err != nil {
		return nil, err
	}
	s := d.switchFor(cfg.Model, cfg.API)
	c := &Client{
		dialect: d, api: cfg.API, model: cfg.Model, effort: cfg.Effort, caveat: s.caveat(cfg.Model, cfg.Effort),
		stream: cfg.Stream, hasKey: cfg.Key != "", query: base.RawQuery,
		library: openai.DefaultConfig(cfg.Key), secrets: newSecrets(cfg.Key, cfg.Header),
	}
	if c.body, err = newTemplate(cfg, d, s); err != nil {
		return nil, err
	}
	if c.header, err = checkHeader(cfg.Header); err != nil {
		return nil, err
	}

	endpoint := base.JoinPath("chat/completions")
	if c.api == Responses {
		endpoint = base.JoinPath("responses")
	}
	c.url = endpoint.String()
	base.RawQuery = "" // go-openai appends the path to the string
	c.library.BaseURL = base.String()

	if cfg.HTTP == nil {
		cfg.HTTP = NewHTTPClient(8)
	}
	c.http = *cfg.HTTP
	c.http.CheckRedirect = stayOnHost
	return c, nil
}

// Complete makes one try. Its error is an [*Error] or the context's. A failed
// try may have been billed: the reply then holds Usage, CostUSD and Model, as
// far as they arrived.
func (c *Client) Complete(ctx context.Context, r Request) (Reply, error) {
	if err := ctx.Err(); err != nil {
		return Reply{}, err
	}
	x := exchange{client: c, request: r}
	reply, failure := x.run(ctx)
	reply.Model = strings.Clone(clip(c.secrets.fromReply(reply.Model), 256)) // callers keep it longer than the body
	if failure != nil {
		billed := Reply{Model: reply.Model, Usage: reply.Usage, CostUSD: reply.CostUSD}
		if failure.torn && ctx.Err() != nil {
			return billed, ctx.Err()
		}
		failure.Message = oneLine(redact(failure.Message, c.secrets.all))
		failure.Hint = oneLine(c.Redact(failure.Hint))
		return billed, failure
	}

	reply.Thought = reply.Thought || !blank(reply.Reasoning) || hasThinkBlock(reply.Text)
	if u := reply.Usage; u != nil {
		if u.Reasoning != nil && *u.Reasoning == 0 && reply.Thought {
			u.Reasoning = nil // a server that does not count reasoning, and writes 0
		}
		reply.Thought = reply.Thought || u.Reasoning != nil && *u.Reasoning > 0
		// llama-server and Ollama call a response completed when the cap cut it.
		if c.api == Responses && !c.dialect.openAIModels && reply.Finish == Stop && u.Output > 0 && u.Output == c.Cap(r.MaxTokens) {
			reply.Finish = Length
		}
	}
	reply.Text = c.secrets.fromReply(reply.Text)
	reply.Reasoning = c.secrets.fromReply(reply.Reasoning)
	reply.Message.Role, reply.Message.Content = "assistant", reply.Text
	if reply.Finish != Stop {
		reply.ToolCalls = nil
	}
	for i := range reply.ToolCalls {
		call := &reply.ToolCalls[i]
		call.Name, call.Arguments = c.secrets.fromReply(call.Name), c.secrets.fromReply(call.Arguments)
	}
	return reply, nil
}

// Describe returns the endpoint, and the body that a request with this cap
// would have, without the conversation and the tools. Arms that describe
// themselves alike ask the server for the same thing.
func (c *Client) Describe(maxTokens int) (url string, settings json.RawMessage) {
	return c.url, json.RawMessage(c.secrets.fromReply(string(append(c.body.appendSettings(nil, maxTokens), '}'))))
}

// Cap returns the token cap that goes on the wire when maxTokens is asked for;
// 0 is none. It is higher where the server would reject so low a cap, and
// lower where the extra fields set one.
func (c *Client) Cap(maxTokens int) int { return c.body.cap(maxTokens) }

// Caveat returns a remark to print when the server may answer 200 without
// taking the arm's effort at its word, or "".
func (c *Client) Caveat() string { return c.caveat }

// Redact removes the key and the header values from s, as it does from replies.
// It spares what ordinary text may hold by chance: values under 8 characters,
// and a plain word in a header that is no credential.
func (c *Client) Redact(s string) string { return redact(s, c.secrets.inReply) }
