// Package demo is the simulated model: a chat completions server on loopback
// that is built from the tasks, so that a run can be tried with no key.
//
// No reply depends on an earlier one. Every choice is drawn from the seed and from what names
// the request (task, repeat, arm, effort and turn), so neither order,
// concurrency nor sharding changes a reply. On a plain question it knows the
// truth and draws whether to give it. When the question names a file or a
// command, it knows only what the tools return. It reads no prompt and no image:
// those decide only the form of its reply, and what it is billed. For the user's
// own agent it makes only calls that look, and those that the task holds for it.
//
// Started as a judge, it grades replies by the words that they share with the rubric.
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
	"sync"
	"time"

	"github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"
	"github.com/sashabaranov/go-openai"

	"worthit/internal/model"
	"worthit/internal/provider"
	"worthit/internal/tokens"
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
	Plan   runner.Plan // its tasks, its seed, and how each arm's replies are graded
	Rubric string      // what the judge holds every reply to
	Pace   float64     // scales the delays: 1 is normal, 0 none
	Judge  bool        // it judges replies, and has no plan

	Concurrency int // connections to keep open
}

// A Server is a running simulated model, and the [model.Source] of a run on it.
type Server struct {
	url     string
	pool    *provider.Pool
	config  Config
	tasks   map[string]*tasks.Task
	arms    map[string]runner.Arm
	notices map[string]notice // by arm
	http    *http.Server

	mu    sync.Mutex
	stuck map[[2]string]string // by task and arm: why the model cannot do an agent's work, or ""
}

// Start serves the model on a free loopback port until Close.
func Start(c Config) (*Server, error) {
	listener, err := net.Listen("tcp", "127.0.0.1:0")
	if err != nil {
		return nil, fmt.Errorf("cannot start the demo model: %w", err)
	}
	s := &Server{
		url: "http://" + listener.Addr().String() + "/v1", pool: provider.NewPool(c.Concurrency), config: c,
		tasks: make(map[string]*tasks.Task, len(c.Plan.Tasks)), arms: map[string]runner.Arm{}, notices: map[string]notice{},
		stuck: map[[2]string]string{},
	}
	for i, task := range c.Plan.Tasks {
		s.tasks[task.ID] = &c.Plan.Tasks[i]
	}
	for _, arm := range c.Plan.Arms {
		s.arms[arm.Name], s.notices[arm.Name] = arm, newNotice(arm.Notice)
	}
	// Loaded by the first requests, the vocabulary would slow them, and their repeats would pass for a cache's copies.
	tokens.Count(modelName)
	s.http = &http.Server{Handler: http.MaxBytesHandler(http.HandlerFunc(s.serve), maxRequest), ErrorLog: log.New(io.Discard, "", 0)}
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
	if r.Method == http.MethodGet && r.URL.Path == "/v1/models" { // some agents ask before they start
		respond(w, http.StatusOK, jsontext.Value(`{"object":"list","data":[{"id":"`+modelName+`","object":"model","created":0,"owned_by":"worthit"}]}`))
		return
	}
	start := time.Now()
	var req request
	t, refusal := s.newTurn(r, &req)
	if refusal != nil { // as OpenAI answers a request that it will never take
		refusal.Type = "invalid_request_error"
		respond(w, http.StatusBadRequest, openai.ErrorResponse{Error: refusal})
		return
	}
	var reply reply
	if s.config.Judge {
		reply.body = judge(req.Messages)
	} else {
		reply = t.play()
	}
	if t.forAgent {
		s.noteWork(t)
	}
	reply.turn = t.number
	reply.bill(&req)

	// Waits count from the start, so our own work hides inside them.
	perToken := t.roll("speed", t.number).spread(0.12) * float64(tokenTime)
	queue := t.roll("queue", t.number).spread(0.3) * float64(t.queueTime(reply.input-reply.cached))
	wait := func(tokens int) {
		due := time.Duration(s.config.Pace * (queue + perToken*float64(tokens)))
		select {
		case <-time.After(due - time.Since(start)):
		case <-r.Context().Done(): // the client has left, and the rest is written to nobody
		}
	}
	if req.Stream {
		reply.stream(w, req.StreamOptions.IncludeUsage, wait)
	} else {
		wait(reply.output)
		reply.send(w)
	}
}

// newTurn decodes r into req and works out what it asks for, or why it is refused.
func (s *Server) newTurn(r *http.Request, req *request) (*turn, *openai.APIError) {
	if r.Method != http.MethodPost || r.URL.Path != "/v1/chat/completions" {
		return nil, &openai.APIError{Message: "The demo model speaks chat completions only; use --api chat."}
	}
	if err := json.UnmarshalRead(r.Body, req, jsonOptions); err != nil {
		return nil, &openai.APIError{Message: "The body is not a chat completions request: " + err.Error()}
	}
	name := cmp.Or(req.Effort, defaultEffort)
	effort, ok := efforts[name]
	if !ok {
		return nil, &openai.APIError{
			Message: fmt.Sprintf("Unsupported value: 'reasoning_effort' does not support '%s' with this model. Supported values are: %s.", name, effortNames),
			Param:   new("reasoning_effort"), Code: "unsupported_value",
		}
	}
	if s.config.Judge {
		return new(turn), nil
	}
	key, _ := url.ParseQuery(r.Header.Get(turnHeader)) // a broken one names no task
	task := s.tasks[key.Get("task")]
	if task == nil {
		return nil, &openai.APIError{Message: "The demo model answers only the tasks that it was started with, named in " + turnHeader + "."}
	}
	plan := &s.config.Plan
	t := &turn{
		task: *task, words: english, effort: effort, tools: req.Tools, number: key.Get("turn"),
		grading: plan.GradingCase(s.arms[key.Get("arm")], *task), schema: req.ResponseFormat.schema(),
		seed: fmt.Sprint(plan.Seed), taskKey: fmt.Sprintf("%d\x00%s", plan.Seed, task.ID),
	}
	t.arm = key.Get("arm")
	if t.forAgent, t.checked = s.arms[t.arm].Agent != "", plan.Check != nil; t.forAgent && textOf(req.ToolChoice) == "none" {
		t.tools = nil
	}
	if t.prose = len(task.Answer) == 0 || plan.Prose != nil && plan.Prose(*task); t.prose {
		t.rubric = tasks.Prompt{{Content: s.config.Rubric}}.Fill(*task)[0].Content + "\n" + task.Rubric
	}
	t.attempt = strings.Join([]string{t.taskKey, key.Get("repeat"), t.arm, name}, "\x00")
	if task.Chinese() {
		t.words = chinese
	}
	t.prefix = cmp.Or(plan.Prefix, t.words.prefix)
	t.grading.Prefix, t.grading.StrictPrefix = t.prefix, false // it may forget the prefix, whatever that costs
	t.recall(req.Messages, s.notices[t.arm])
	return t, nil
}
