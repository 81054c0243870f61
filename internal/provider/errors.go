package provider

import (
	"cmp"
	"crypto/tls"
	"errors"
	"fmt"
	"net"
	"net/http"
	"net/url"
	"strconv"
	"strings"
	"time"
)

// Kind says what a failed try means for the run.
type Kind string

// These can pass, so the request is worth trying again.
const (
	Transient   Kind = "transient"
	RateLimited Kind = "rate_limited"
	Unreachable Kind = "unreachable" // no connection could be made
)

// These fail one attempt, and say nothing about the others.
const (
	Overflow  Kind = "overflow"  // the prompt is too long
	Filtered  Kind = "filtered"  // a content filter rejected it
	Oversized Kind = "oversized" // the response is over the limit
	Failed    Kind = "failed"    // the server says not to retry, or could not parse the model's tool call
)

// These would meet every request, so they stop the run.
const (
	BadKey       Kind = "bad_key"
	NoCredit     Kind = "no_credit" // or a daily quota is used up
	UnknownModel Kind = "unknown_model"
	BadEffort    Kind = "bad_effort"
	BadRequest   Kind = "bad_request" // any other rejection, a wrong URL among them
)

// Retryable reports whether the fault can pass.
func (k Kind) Retryable() bool { return k == Transient || k == RateLimited || k == Unreachable }

// Error is a failed try. Its strings hold no key.
type Error struct {
	Kind       Kind
	Status     int           // 0 when no response arrived
	Message    string        // the server's own words where it had any, on one bounded line
	Hint       string        // the cure, where the response alone shows it; not part of Error()
	Efforts    []string      // with BadEffort, those that the server says it takes, lowest first
	NoEffort   bool          // with BadEffort, it is the setting that is rejected, so no other level would do
	RetryAfter time.Duration // the wait that the server asked for, however long; 0 is none
	Accepted   bool          // it may have been billed: sent, and not refused with an error status

	torn bool // the connection failed, as it does when the context ends
}

func (e *Error) Error() string {
	if e.Status == 0 {
		return e.Message
	}
	return fmt.Sprintf("HTTP %d: %s", e.Status, e.Message)
}

// obey applies what the headers say about trying again.
func (e *Error) obey(header http.Header, now time.Time) {
	switch should := strings.ToLower(header.Get("X-Should-Retry")); {
	case should == "true" && !e.Kind.Retryable() && e.Kind != NoCredit && e.Kind != Oversized:
		e.Kind = Transient
	case should == "false" && e.Kind.Retryable() && e.Status/100 != 2:
		e.Kind = Failed
	}
	e.RetryAfter = cmp.Or(askedWait(header, now), e.RetryAfter)
	if e.RetryAfter == 0 && e.Kind == RateLimited && header.Get("Retry-After") == "" && header.Get("Retry-After-Ms") == "" {
		for _, limit := range []string{"Requests", "Tokens"} {
			if header.Get("X-Ratelimit-Remaining-"+limit) == "0" {
				// This is the time until the whole allowance is back, and some
				// of it is back sooner, so a long one is no reason to give up.
				reset, _ := time.ParseDuration(header.Get("X-Ratelimit-Reset-" + limit))
				e.RetryAfter = max(e.RetryAfter, min(reset, 10*time.Second))
			}
		}
	}
}

func askedWait(header http.Header, now time.Time) time.Duration {
	if wait, ok := parseWait(header.Get("Retry-After-Ms"), time.Millisecond); ok {
		return wait
	}
	after := header.Get("Retry-After")
	if wait, ok := parseWait(after, time.Second); ok {
		return wait
	}
	when, err := http.ParseTime(after)
	if err != nil {
		return 0
	}
	// The date is by the server's clock, which ours need not agree with.
	if sent, err := http.ParseTime(header.Get("Date")); err == nil && now.Sub(sent).Abs() > 2*time.Second {
		now = sent
	}
	return min(max(when.Sub(now), 0), longestWait)
}

// longestWait keeps an absurd wait from overflowing.
const longestWait = 365 * 24 * time.Hour

func parseWait(s string, unit time.Duration) (time.Duration, bool) {
	n, err := strconv.ParseFloat(strings.TrimSpace(s), 64)
	if err != nil || !(n >= 0) {
		return 0, false
	}
	return time.Duration(min(n*float64(unit), float64(longestWait))), true
}

// transportError classifies a request that got no response.
func transportError(err error, endpoint string) *Error {
	if wrapped, ok := errors.AsType[*url.Error](err); ok {
		err = wrapped.Err
	}
	text := err.Error()
	e := &Error{Kind: Unreachable, Message: "cannot reach " + endpoint + ": " + text, torn: true}
	op, isOp := errors.AsType[*net.OpError](err)
	_, untrusted := errors.AsType[*tls.CertificateVerificationError](err)
	switch {
	case untrusted:
		e.Kind, e.Hint = BadRequest, "check the address, or have this machine trust the server's certificate (on Linux, set SSL_CERT_FILE)"
	case errors.Is(err, http.ErrSchemeMismatch):
		e.Kind, e.Hint = BadRequest, "the server speaks plain HTTP: start the base URL with http://"
	case isOp && (op.Op == "dial" || op.Op == "proxyconnect"), strings.Contains(text, "TLS handshake timeout"):
		e.Hint = "check that the server is running, and that the base URL has its host and port"
	default:
		// These two mean that the server never took the request up.
		e.Accepted = !containsAny(text, "server closed idle connection", "REFUSED_STREAM")
		e.Kind, e.Message = Transient, "the connection dropped: "+text
	}
	return e
}

// readError classifies a body that could not be read to its end.
func readError(err error) *Error {
	if errors.Is(err, errOversized) {
		return &Error{Kind: Oversized, Message: err.Error()}
	}
	return &Error{Kind: Transient, Message: "the response broke off: " + err.Error(), torn: true}
}

// redirectError reports a redirect that was not followed.
func redirectError(response *http.Response) *Error {
	e := &Error{Kind: BadRequest, Message: "the server redirects the request", Hint: "check the base URL"}
	if to, err := response.Location(); err == nil {
		e.Message += " to " + (&url.URL{Scheme: to.Scheme, Host: to.Host, Path: to.Path}).String()
		e.Hint = "keys and tasks go only to the address that you chose; if you trust the new one, pass it as --base-url"
	}
	return e
}
