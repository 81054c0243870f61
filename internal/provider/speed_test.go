package provider

import (
	"bytes"
	"encoding/json"
	"io"
	"net/http"
	"runtime"
	"strings"
	"sync"
	"testing"

	"golang.org/x/sync/errgroup"

	"worthit/internal/model"
)

func TestConnectionsAreReused(t *testing.T) {
	inFlight := 1000
	if runtime.GOOS != "linux" {
		inFlight = 100 // the test server's listen queue is short there
	}
	for _, stream := range []bool{false, true} {
		var arrived sync.WaitGroup
		var mu sync.Mutex
		peers := map[string]bool{}
		cfg := serve(t, func(w http.ResponseWriter, r *http.Request) {
			mu.Lock()
			peers[r.RemoteAddr] = true
			mu.Unlock()
			arrived.Done()
			arrived.Wait() // so that all are in flight at once
			_, _ = io.WriteString(w, map[bool]string{false: okBody, true: wholeStream}[stream])
		}).config("openai")
		cfg.Stream = stream
		client := mustNew(t, cfg)
		for range 3 {
			arrived.Add(inFlight)
			var burst errgroup.Group
			for range inFlight {
				burst.Go(func() error {
					_, err := client.Complete(t.Context(), ask)
					return err
				})
			}
			if err := burst.Wait(); err != nil {
				t.Fatal(err)
			}
		}
		// A starved machine may make the transport give up on some; without reuse there would be three times as many.
		if len(peers) >= 2*inFlight {
			t.Errorf("stream=%v: three bursts of %d opened %d connections", stream, inFlight, len(peers))
		}
		client.pool.Close()
	}
}

var (
	benchMessages = []model.Message{
		{Role: "system", Content: "Work it out, and end with a line of the form\nAnswer: <your answer>"},
		{Role: "user", Content: strings.Repeat("What is 17 times 23? ", 10)},
	}
	benchBody = `{"id":"chatcmpl-1","object":"chat.completion","created":1,"model":"some-model","choices":[{"index":0,"message":{"role":"assistant","content":"` +
		strings.Repeat("It is worked out like so. ", 38) + `\nAnswer: 391"},"finish_reason":"stop"}],"usage":{` + fullUsage + `}}`
)

// The benchmarks answer from memory, so they show the client's own work: the
// sockets cost the same for Complete and for the bare loop.
func BenchmarkComplete(b *testing.B) {
	for _, c := range []struct{ name, body string }{
		{"plain", benchBody},
		{"stream of 200", strings.Repeat(events(partB), 200) + events(finishPart, usagePart, "[DONE]")},
	} {
		b.Run(c.name, func(b *testing.B) {
			client := canned(b, model.Setup{Stream: c.name != "plain"}, 200, c.body)
			b.ReportAllocs()
			for b.Loop() {
				if _, err := client.Complete(b.Context(), model.Request{Messages: benchMessages, MaxTokens: 600}); err != nil {
					b.Fatal(err)
				}
			}
		})
	}
}

func BenchmarkBareLoop(b *testing.B) {
	type message struct {
		Role    string `json:"role"`
		Content string `json:"content"`
	}
	type request struct {
		Model    string    `json:"model"`
		Effort   string    `json:"reasoning_effort"`
		Messages []message `json:"messages"`
	}
	client := http.Client{Transport: &cannedTransport{status: 200, body: benchBody}}
	b.ReportAllocs()
	for b.Loop() {
		body, _ := json.Marshal(request{"some-model", "high", []message{{"system", benchMessages[0].Content}, {"user", benchMessages[1].Content}}})
		response, err := client.Post("http://127.0.0.1:1/v1/chat/completions", "application/json", bytes.NewReader(body))
		if err != nil {
			b.Fatal(err)
		}
		var reply struct{ Choices []struct{ Message message } }
		if err := json.NewDecoder(response.Body).Decode(&reply); err != nil {
			b.Fatal(err)
		}
		_ = response.Body.Close()
	}
}
