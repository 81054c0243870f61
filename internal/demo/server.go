// Package demo is the simulated model: a chat completions server on loopback
// that is built from the tasks, so that a run can be tried with no key.
//
// It keeps no state. Every choice is drawn from the seed and from what names
// the request (task, repeat, arm, effort and turn), so neither order,
// concurrency nor sharding changes a reply. On a plain question it knows the
// truth and draws whether to give it. When the question names a file or a
// command, it knows only what the tools return.
package demo

import (
	"cmp"
	"context"
	"fmt"
	"io"
	"log"
	"net"
	"net/http"
	"net/url"
	"strconv"
	"strings"
	"time"

	"github.com/go-json-experiment/json"

	"worthit/internal/model"
	"worthit/internal/provider"
	"worthit/runner"
	"worthit/tasks"
)

const (
	maxRequest = 256 << 20

	// turnHeader names the task, arm, repeat and turn of a request, which decide its draws.
	turnHeader = "X-Worthit-Demo"
)

// Config describes the run that the model will serve.
type Config struct {
	Tasks  []tasks.Task
	Arms   []runner.Arm // for the wording of their notices
	Seed   uint64
	Prefix string  // as in runner.Plan
	Pace   float64 // scales the delays: 1 is normal, 0 none

	Concurrency int // connections to keep open
}

// A Server is a running simulated model, and the [model.Source] of a run on it.
type Server struct {
	url     string
	pool    *provider.Pool
	config  Config
	tasks   map[string]*tasks.Task
	notices map[string]notice // by arm
	http    *http.Server
}

// Start serves the model on a free loopback port until Close.
func Start(c Config) (*Server, error) {
	listener, err := net.Listen("tcp", "127.0.0.1:0")
	if err != nil {
		return nil, fmt.Errorf("cannot start the demo model: %w", err)
	}
	s := &Server{
		url: "http://" + listener.Addr().String() + "/v1", pool: provider.NewPool(c.Concurrency), config: c,
		tasks: make(map[string]*tasks.Task, len(c.Tasks)), notices: map[string]notice{},
	}
	for i, task := range c.Tasks {
		s.tasks[task.ID] = &c.Tasks[i]
	}
	for _, arm := range c.Arms {
		s.notices[arm.Name] = newNotice(arm.Notice)
	}
	s.http = &http.Server{Handler: http.HandlerFunc(s.serve), ErrorLog: log.New(io.Discard, "", 0)}
	go s.http.Serve(listener) //nolint:errcheck // clients see any failure
	return s, nil
}

// Close stops the server and drops the requests in flight.
func (s *Server) Close() {
	_ = s.http.Close()
	s.pool.Close()
}

// Open implements [model.Source], with the client that real providers get.
func (s *Server) Open(setup model.Setup) (model.Model, error) {
	setup.BaseURL = s.url
	opened, err := s.pool.Open(setup)
	return client{opened, setup.Name}, err
}

// A client adds turnHeader to each request.
type client struct {
	model.Model
	arm string
}

func (c client) Complete(ctx context.Context, r model.Request) (model.Reply, error) {
	turn := url.Values{"task": {r.Task}, "arm": {c.arm}, "repeat": {strconv.Itoa(r.Repeat)}, "turn": {strconv.Itoa(r.Turn)}}
	r.Header = http.Header{turnHeader: {turn.Encode()}}
	return c.Model.Complete(ctx, r)
}

func (s *Server) serve(w http.ResponseWriter, r *http.Request) {
	start := time.Now()
	if r.Method != http.MethodPost || r.URL.Path != "/v1/chat/completions" {
		refuse(w, apiError{Message: "The demo model speaks chat completions only; use --api chat."})
		return
	}
	var req request
	if err := json.UnmarshalRead(http.MaxBytesReader(w, r.Body, maxRequest), &req, jsonOptions); err != nil {
		refuse(w, apiError{Message: "The body is not a chat completions request: " + err.Error()})
		return
	}
	t, fault := s.newTurn(&req, r.Header.Get(turnHeader))
	if fault != nil {
		refuse(w, *fault)
		return
	}
	reply := t.play()
	reply.bill(&req)

	// Waits count from the start, so our own work hides inside them.
	perToken := t.roll("speed", t.number).spread(0.12) * float64(tokenTime)
	queue := t.roll("queue", t.number).spread(0.3) * float64(t.queueTime(reply.input-reply.cached))
	after := func(tokens int) bool {
		return waitUntil(r.Context(), start.Add(time.Duration(s.config.Pace*(queue+perToken*float64(tokens)))))
	}
	if req.Stream {
		reply.stream(w, req.StreamOptions.IncludeUsage, after)
	} else if after(reply.output) {
		reply.send(w)
	}
}

// newTurn works out what a request asks for, or why it is refused.
func (s *Server) newTurn(req *request, header string) (*turn, *apiError) {
	name := cmp.Or(req.Effort, defaultEffort)
	effort, ok := findEffort(name)
	if !ok {
		return nil, &apiError{
			Message: fmt.Sprintf("Unsupported value: 'reasoning_effort' does not support '%s' with this model. Supported values are: %s.", name, effortNames()),
			Param:   "reasoning_effort", Code: "unsupported_value",
		}
	}
	key, _ := url.ParseQuery(header) // a broken one names no task
	task := s.tasks[key.Get("task")]
	if task == nil {
		return nil, &apiError{Message: "The demo model answers only the tasks that it was started with, named in " + turnHeader + "."}
	}
	t := &turn{
		task: *task, words: english, effort: effort, tools: req.Tools, number: key.Get("turn"),
		nature: fmt.Sprintf("%d\x00%s", s.config.Seed, task.ID),
	}
	t.attempt = strings.Join([]string{t.nature, key.Get("repeat"), key.Get("arm"), name}, "\x00")
	if task.Chinese() {
		t.words = chinese
	}
	t.prefix = cmp.Or(s.config.Prefix, t.words.prefix)
	t.recall(req.Messages, s.notices[key.Get("arm")])
	return t, nil
}

// waitUntil reports whether the time came before the client left.
func waitUntil(ctx context.Context, when time.Time) bool {
	wait := time.Until(when)
	if wait <= 0 {
		return true
	}
	select {
	case <-time.After(wait):
		return true
	case <-ctx.Done():
		return false
	}
}
