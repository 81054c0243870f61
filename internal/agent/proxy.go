package agent

import (
	"cmp"
	"context"
	"crypto/rand"
	"crypto/sha256"
	"errors"
	"fmt"
	"io"
	"log"
	"net"
	"net/http"
	"os"
	"slices"
	"strings"
	"sync"
	"time"

	"github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"

	"worthit/internal/provider"
	"worthit/internal/secret"
)

const maxRequest = 64 << 20

// free are the requests that cost nothing, and so go on unmetered, each with the API whose headers it needs.
var free = map[string]string{
	"GET models": provider.Chat, "POST messages/count_tokens": provider.Messages, "POST responses/input_tokens": provider.Responses,
}

// A Proxy takes the requests of a run's agents, on loopback.
type Proxy struct {
	server *http.Server
	origin string

	mu       sync.Mutex
	accesses map[[sha256.Size]byte]*Access // by a digest of the token, so that the time of a lookup tells nothing of it
}

// Listen starts a proxy on a free port. Close it.
func Listen() (*Proxy, error) {
	listener, err := net.Listen("tcp", "127.0.0.1:0")
	if err != nil {
		return nil, fmt.Errorf("cannot start the proxy for the agent: %w", err)
	}
	p := &Proxy{origin: "http://" + listener.Addr().String(), accesses: map[[sha256.Size]byte]*Access{}}
	p.server = &http.Server{Handler: http.HandlerFunc(p.serve), ReadHeaderTimeout: time.Minute, ErrorLog: log.New(io.Discard, "", 0)}
	go p.server.Serve(listener) //nolint:errcheck // agents see any failure
	return p, nil
}

// Close drops every connection.
func (p *Proxy) Close() { _ = p.server.Close() }

// A Request is one that an agent has sent with a live token, to a path that is passed on.
type Request struct {
	provider.Foreign // empty if Free is set

	API, Body string
	Free      string // as in model.Relay
	Header    http.Header
	Query     string

	To   http.ResponseWriter
	Gone context.Context // ends when the agent hangs up
}

// An Access is one attempt's way through the proxy.
type Access struct {
	proxy   *Proxy
	token   string
	handle  func(*Request)
	serving sync.WaitGroup
	refusal string // the last, under proxy.mu
}

// Open makes a token whose requests go to handle, which may be called concurrently.
func (p *Proxy) Open(handle func(*Request)) *Access {
	a := &Access{proxy: p, token: "sk-worthit-" + rand.Text(), handle: handle}
	p.mu.Lock()
	defer p.mu.Unlock()
	p.accesses[sha256.Sum256([]byte(a.token))] = a
	return a
}

// Close makes the token worthless, and waits for the requests that it has let in.
// It returns why the proxy last refused one of them, or "".
func (a *Access) Close() (refusal string) {
	a.proxy.mu.Lock()
	delete(a.proxy.accesses, sha256.Sum256([]byte(a.token)))
	a.proxy.mu.Unlock()
	a.serving.Wait()
	return a.refusal
}

// BaseURL is what an OpenAI client takes. Anthropic's add the /v1 themselves.
func (a *Access) BaseURL() string { return a.proxy.origin + "/v1" }

// Redact takes the token out of text. The access may be nil.
func (a *Access) Redact(text string) string {
	if a == nil {
		return text
	}
	return strings.ReplaceAll(text, a.token, secret.Mask)
}

// environ is our environment with the token in place of every key.
func (a *Access) environ(secrets secret.Set) []string {
	env := slices.DeleteFunc(secrets.Environ(), func(entry string) bool {
		name, _, _ := strings.Cut(entry, "=")
		return slices.Contains(ProxyVariables, strings.ToUpper(name))
	})
	direct := cmp.Or(os.Getenv("no_proxy"), os.Getenv("NO_PROXY")) // the hosts that are asked past any HTTP_PROXY
	if direct != "*" {
		direct = strings.TrimPrefix(direct+",127.0.0.1", ",")
	}
	return append(env, "OPENAI_BASE_URL="+a.BaseURL(), "OPENAI_API_BASE="+a.BaseURL(), "ANTHROPIC_BASE_URL="+a.proxy.origin,
		"OPENAI_API_KEY="+a.token, "ANTHROPIC_API_KEY="+a.token, "NO_PROXY="+direct, "no_proxy="+direct)
}

// enter finds the access of a request's token, and counts the request in.
func (p *Proxy) enter(header http.Header) *Access {
	p.mu.Lock()
	defer p.mu.Unlock()
	for _, name := range []string{"Authorization", "X-Api-Key", "Api-Key"} {
		value := header.Get(name)
		if a := p.accesses[sha256.Sum256([]byte(value[strings.LastIndex(value, " ")+1:]))]; a != nil {
			a.serving.Add(1)
			return a
		}
	}
	return nil
}

func (p *Proxy) serve(w http.ResponseWriter, r *http.Request) {
	a := p.enter(r.Header)
	if a == nil {
		Refuse(w, http.StatusUnauthorized, "the key is not that of a running attempt; send the one in OPENAI_API_KEY or ANTHROPIC_API_KEY")
		return
	}
	defer a.serving.Done()
	request, status, err := a.read(w, r)
	if err == nil {
		a.handle(request)
		return
	}
	Refuse(w, status, err.Error())
	p.mu.Lock()
	defer p.mu.Unlock()
	a.refusal = a.Redact(err.Error())
}

// read returns the request, or the status and the reason with which it is refused.
func (a *Access) read(w http.ResponseWriter, r *http.Request) (_ *Request, status int, err error) {
	path := r.URL.Path + "/"
	for strings.HasPrefix(path, "/v1/") { // an Anthropic client that is given {base_url} writes it twice
		path = path[len("/v1"):]
	}
	path = strings.Trim(path, "/")
	request := &Request{API: provider.APIAt(path), Header: r.Header, Query: r.URL.RawQuery, To: w, Gone: r.Context()}
	switch route := r.Method + " " + path; {
	case r.Header.Get("Upgrade") != "" && r.Method == http.MethodGet:
		return nil, http.StatusUpgradeRequired, errors.New("a WebSocket cannot be metered; use plain HTTP")
	case free[route] != "":
		request.API, request.Free = free[route], route
	case request.API == "" || r.Method != http.MethodPost:
		return nil, http.StatusNotFound, fmt.Errorf("%s %.100q cannot be priced; only chat completions, Responses and Messages are passed on", r.Method, r.URL.Path)
	}
	if encoding := r.Header.Get("Content-Encoding"); encoding != "" && encoding != "identity" {
		return nil, http.StatusUnsupportedMediaType, errors.New("a compressed request cannot be read; turn compression off")
	}
	for name, values := range r.Header {
		if slices.ContainsFunc(values, func(value string) bool { return strings.Contains(value, a.token) }) {
			delete(r.Header, name)
		}
	}
	var body strings.Builder
	body.Grow(int(max(0, min(r.ContentLength, maxRequest))))
	if _, err := io.Copy(&body, http.MaxBytesReader(w, r.Body, maxRequest)); err != nil {
		return nil, http.StatusRequestEntityTooLarge, fmt.Errorf("the request broke off, or is over the limit of %d MiB", maxRequest>>20)
	}
	if request.Body = body.String(); request.Free == "" {
		request.Foreign, err = provider.ReadForeign(request.API, request.Body)
	}
	return request, http.StatusBadRequest, err
}

// Refuse answers with an error that OpenAI's and Anthropic's clients both read, and do not try again.
func Refuse(w http.ResponseWriter, status int, message string) {
	type problem struct {
		Type    string `json:"type"`
		Message string `json:"message"`
	}
	w.Header().Set("Content-Type", "application/json")
	w.Header().Set("X-Should-Retry", "false")
	w.WriteHeader(status)
	_ = json.MarshalWrite(w, struct { // the agent may have gone
		Type  string  `json:"type"`
		Error problem `json:"error"`
	}{"error", problem{"invalid_request_error", "worthit: " + message}}, jsontext.AllowInvalidUTF8(true))
}
