// Package fakeapi is a scripted chat-completions server on loopback, for tests.
// It records every request, and can fail in the ways that real servers do.
//
// A [Script] decides each reply. Most start from [Solve], which answers the
// sums that [Tasks] asks, and change what the test is about.
package fakeapi

import (
	"cmp"
	"context"
	"fmt"
	"io"
	"net/http"
	"net/http/httptest"
	"slices"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/tidwall/gjson"
)

// A Script answers a request. It is called concurrently, and may block.
type Script func(*Request) Reply

// A Request is what the server received.
type Request struct {
	N       int // in order of arrival, from 1
	Arrived time.Time
	Remote  string // the client's end of the connection
	Header  http.Header
	Body    string
	Context context.Context // ends when the client hangs up, or the test ends

	Model, Effort    string
	MaxTokens        int
	System, Question string // the system message, and the user's last
	Turn             int    // one more than the tool turns in the history
	Files            []File // in all the user's messages
}

// Get returns the part of the body at a gjson path.
func (r *Request) Get(path string) gjson.Result { return gjson.Get(r.Body, path) }

// Await blocks until gate is closed or the request is given up.
func (r *Request) Await(gate <-chan struct{}) {
	select {
	case <-gate:
	case <-r.Context.Done():
	}
}

// A Server runs until its test ends.
type Server struct {
	URL string // the base URL, ending in /v1

	script Script

	mu             sync.Mutex
	requests       []*Request
	inFlight, peak int
}

// New starts a server.
func New(t testing.TB, script Script) *Server {
	s := &Server{script: script}
	server := httptest.NewServer(http.HandlerFunc(s.serve))
	t.Cleanup(func() {
		server.CloseClientConnections()
		server.Close()
	})
	s.URL = server.URL + "/v1"
	return s
}

// Requests returns all that have arrived, in order.
func (s *Server) Requests() []*Request {
	s.mu.Lock()
	defer s.mu.Unlock()
	return slices.Clone(s.requests)
}

// Peak is the most requests that the script has had at one time.
func (s *Server) Peak() int {
	s.mu.Lock()
	defer s.mu.Unlock()
	return s.peak
}

func (s *Server) serve(w http.ResponseWriter, in *http.Request) {
	body, err := io.ReadAll(in.Body)
	if err != nil {
		return // the client was killed while it was sending
	}
	if in.URL.Path != "/v1/chat/completions" {
		http.NotFound(w, in)
		return
	}
	r := parse(in, string(body))
	s.mu.Lock()
	s.requests = append(s.requests, r)
	s.inFlight++
	r.N, r.Arrived, s.peak = len(s.requests), time.Now(), max(s.peak, s.inFlight)
	s.mu.Unlock()

	reply := s.script(r)
	select {
	case <-time.After(reply.Delay):
	case <-r.Context.Done():
	}
	s.mu.Lock()
	s.inFlight--
	s.mu.Unlock()
	reply.write(w, r)
}

func parse(in *http.Request, body string) *Request {
	r := &Request{Remote: in.RemoteAddr, Header: in.Header, Body: body, Context: in.Context(), Turn: 1}
	r.Model, r.Effort = r.Get("model").Str, r.Get("reasoning_effort").Str
	r.MaxTokens = int(cmp.Or(r.Get("max_completion_tokens").Int(), r.Get("max_tokens").Int()))
	for _, m := range r.Get("messages").Array() {
		switch role := m.Get("role").Str; {
		case role == "system" || role == "developer":
			r.System, _ = readContent(m.Get("content"))
		case role == "user":
			text, files := readContent(m.Get("content"))
			if !holdsResults(m) {
				r.Question, r.Files = text, append(r.Files, files...)
			}
		case m.Get("tool_calls").Exists():
			r.Turn++
		}
	}
	return r
}

const question = "What is %d + 100?"

// Tasks returns a JSONL file of n sums, with the ids t1 to tn.
func Tasks(n int) string {
	var b strings.Builder
	for i := 1; i <= n; i++ {
		fmt.Fprintf(&b, `{"id":"t%d","question":"`+question+`","answer":["%d"]}`+"\n", i, i, i+100)
	}
	return b.String()
}

// Task is the number of the sum that r asks, or 0 for any other question.
func (r *Request) Task() (n int) {
	_, _ = fmt.Sscanf(r.Question, question, &n) // n stays 0
	return n
}

// Solve answers a sum correctly, in words that differ between requests, for 100
// tokens in and 10 out. An effort other than none adds 40 tokens of reasoning.
func Solve(r *Request) Reply {
	reply := Reply{Text: fmt.Sprintf("Reply %d.\nAnswer: %d", r.N, r.Task()+100), Input: 100, Output: 10}
	if r.Effort != "" && r.Effort != "none" {
		reply.Reasoning, reply.Output, reply.Reasoned = "Let me add them.", 50, 40
	}
	return reply
}

// Stumble is [Solve], except that without reasoning it gets the even tasks wrong.
func Stumble(r *Request) Reply {
	reply := Solve(r)
	if reply.Reasoning == "" && r.Task()%2 == 0 {
		reply.Text += "0"
	}
	return reply
}
