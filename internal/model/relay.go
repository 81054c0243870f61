package model

import (
	"context"
	"net/http"
	"time"
)

// A Relay is a request that another program wrote, in the API of the model's
// Setup, with the way back to that program.
//
// The events of a stream go back as they arrive. The last of them, and any
// response that is not a stream, wait for [Relay.Finish], so that the program
// cannot act on a reply before it has been counted.
type Relay struct {
	Body   string // valid JSON, unless Free is set
	Header http.Header
	Query  string

	// Free is the method and path of a request that costs nothing, such as "GET models". It is sent as it is.
	Free string

	// OwnCap says that the body keeps its token cap, which the request's MaxTokens then only repeats.
	OwnCap  bool
	Replies int // that the body asks for, if it says

	To      http.ResponseWriter
	Redact  func(string) string // takes the keys out of what goes back
	Sending func()              // is called as each try starts

	Held Held // by the latest try
}

// Held is the part of a response that the program has yet to get.
type Held struct {
	Status  int // 0 if no response came
	Header  http.Header
	Body    []byte
	Started bool // the status has gone back, so the request cannot be tried again
	Broken  bool // the body broke off
}

// Start sends the held status and headers, unless they have gone.
func (r *Relay) Start() {
	if r.Held.Started {
		return
	}
	r.Held.Started = true
	for name, values := range r.Held.Header {
		for _, value := range values {
			r.To.Header().Add(name, r.Redact(value))
		}
	}
	r.To.WriteHeader(r.Held.Status)
}

// Finish sends what is held. A body that broke off breaks off for the program too.
func (r *Relay) Finish() {
	r.Start()
	_, _ = r.To.Write([]byte(r.Redact(string(r.Held.Body)))) // the program may have gone
	control := http.NewResponseController(r.To)
	if r.Held.Broken {
		_ = control.Flush()
		_ = control.SetWriteDeadline(time.Unix(1, 0)) // so that the server cannot write the end of the body
	}
}

type askedKey struct{}

// WithAsked marks a call under ctx as one to another model than its arm's, as an
// agent may make. The context carries it so that the Go API need not name it.
func WithAsked(ctx context.Context, model string) context.Context {
	return context.WithValue(ctx, askedKey{}, model)
}

// Asked returns the model given to WithAsked, or "".
func Asked(ctx context.Context) string {
	model, _ := ctx.Value(askedKey{}).(string)
	return model
}
