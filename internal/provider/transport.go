package provider

import (
	"errors"
	"fmt"
	"net"
	"net/http"
	"strings"
	"time"
)

// NewHTTPClient returns a client that keeps a connection for each request in
// flight. It limits the time to connect; the rest is the context's to limit.
func NewHTTPClient(concurrency int) *http.Client {
	return &http.Client{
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
	}
}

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
		if name == "" || strings.ContainsFunc(name, func(r rune) bool {
			return r <= ' ' || r > '~' || strings.ContainsRune(`"(),/:;<=>?@[\]{}`, r)
		}) {
			return nil, errors.New("a header's name is empty, or holds a space or punctuation\nhint: write it as --header 'Name: value'")
		}
		switch name = http.CanonicalHeaderKey(name); name {
		case "Content-Length", "Transfer-Encoding", "Accept-Encoding":
			return nil, fmt.Errorf("the header %s is the HTTP client's to set\nhint: leave it out", name)
		}
		for _, value := range values {
			if !validHeaderValue(value) {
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

func validHeaderValue(s string) bool {
	return !strings.ContainsFunc(s, func(r rune) bool { return r < ' ' && r != '\t' || r == 0x7f })
}
