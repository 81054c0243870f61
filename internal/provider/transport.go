package provider

import (
	"crypto/tls"
	"errors"
	"fmt"
	"net"
	"net/http"
	"net/url"
	"strings"
	"time"

	"golang.org/x/net/http/httpguts"

	"worthit/internal/model"
)

// A Pool is the connections that a run's clients share. It is the [model.Source] of real models.
type Pool struct{ http http.Client }

// NewPool keeps a connection for each request in flight. It limits the time to
// connect; the rest is the context's to limit.
func NewPool(concurrency int) *Pool {
	return &Pool{http.Client{
		CheckRedirect: stayOnHost,
		Transport: &http.Transport{
			Proxy:               http.ProxyFromEnvironment,
			DialContext:         (&net.Dialer{Timeout: 15 * time.Second, KeepAlive: 30 * time.Second}).DialContext,
			TLSHandshakeTimeout: 15 * time.Second,
			MaxIdleConnsPerHost: max(concurrency, 2),
			IdleConnTimeout:     90 * time.Second,
			ForceAttemptHTTP2:   true,
			// Many requests share an HTTP/2 connection, and a thinking model is
			// silent for minutes: only a ping tells that from a dead one.
			HTTP2: &http.HTTP2Config{SendPingTimeout: time.Minute, PingTimeout: 30 * time.Second},
		},
	}}
}

// Open implements [model.Source].
func (p *Pool) Open(setup model.Setup) (model.Model, error) { return New(setup, p) }

// Close ends the idle connections.
func (p *Pool) Close() { p.http.CloseIdleConnections() }

// stayOnHost follows a redirect only if it repeats the request at the same
// scheme, host and port. net/http would hand the key to a subdomain or another
// port, and other headers and the prompt to anyone.
func stayOnHost(next *http.Request, via []*http.Request) error {
	first := via[0]
	if len(via) > 5 || next.Method != first.Method ||
		next.URL.Scheme != first.URL.Scheme || !strings.EqualFold(next.URL.Host, first.URL.Host) {
		return http.ErrUseLastResponse
	}
	return nil
}

// checkHeader returns the headers to set on every request. Its errors never
// quote a value, nor a malformed name, which may be a value in the wrong place.
func checkHeader(given http.Header) (http.Header, error) {
	header := http.Header{}
	for name, values := range given {
		if !httpguts.ValidHeaderFieldName(name) {
			return nil, errors.New("a header's name is empty, or holds a space or punctuation\nhint: write it as --header 'Name: value'")
		}
		switch name = http.CanonicalHeaderKey(name); name {
		case "Content-Length", "Transfer-Encoding", "Accept-Encoding":
			return nil, fmt.Errorf("the header %s is the HTTP client's to set\nhint: leave it out", name)
		}
		for _, value := range values {
			if !httpguts.ValidHeaderFieldValue(value) {
				return nil, fmt.Errorf("the value of the header %s holds a line break or another control character", name)
			}
			header.Add(name, value)
		}
	}
	if header["User-Agent"] == nil {
		header.Set("User-Agent", "worthit")
	}
	return header, nil
}

// transportError classifies a request that got no response.
func transportError(err error, endpoint string) *model.Error {
	if wrapped, ok := errors.AsType[*url.Error](err); ok {
		err = wrapped.Err
	}
	text := err.Error()
	e := &model.Error{Kind: model.Unreachable, Message: "cannot reach " + endpoint + ": " + text, Broken: true}
	op, isOp := errors.AsType[*net.OpError](err)
	_, untrusted := errors.AsType[*tls.CertificateVerificationError](err)
	switch {
	case untrusted:
		e.Kind, e.Hint = model.BadRequest, "check the address, or have this machine trust the server's certificate (on Linux, set SSL_CERT_FILE)"
	case errors.Is(err, http.ErrSchemeMismatch):
		e.Kind, e.Hint = model.BadRequest, "the server speaks plain HTTP: start the base URL with http://"
	case isOp && (op.Op == "dial" || op.Op == "proxyconnect"), strings.Contains(text, "TLS handshake timeout"):
		e.Hint = "check that the server is running, and that the base URL has its host and port"
	default:
		// These two mean that the server never took the request up.
		e.Accepted = !containsAny(text, "server closed idle connection", "REFUSED_STREAM")
		e.Kind, e.Message = model.Transient, "the connection dropped: "+text
	}
	return e
}

// readError classifies a body that could not be read to its end.
func readError(err error) *model.Error {
	if oversized(err) {
		return &model.Error{Kind: model.Oversized, Message: "the response is over the limit of 32 MiB"}
	}
	return &model.Error{Kind: model.Transient, Message: "the response broke off: " + err.Error(), Broken: true}
}

// redirectError reports a redirect that was not followed.
func redirectError(response *http.Response) *model.Error {
	e := &model.Error{Kind: model.BadRequest, Message: "the server redirects the request", Hint: "check the base URL"}
	if to, err := response.Location(); err == nil {
		e.Message += " to " + (&url.URL{Scheme: to.Scheme, Host: to.Host, Path: to.Path}).String()
		e.Hint = "keys and tasks go only to the address that you chose; if you trust the new one, pass it as --base-url"
	}
	return e
}
