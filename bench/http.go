//go:build unix

package main

import (
	"bytes"
	"errors"
	"fmt"
	"io"
	"math/rand/v2"
	"net/http"
	"net/http/httptest"
	"os"
	"strings"
	"sync/atomic"
	"time"

	"github.com/go-json-experiment/json"
	"golang.org/x/sync/errgroup"
)

// serve answers chat requests after a fixed delay, and an agent's with a stream,
// until its input is closed. It prints its address first.
func serve(delay time.Duration) {
	working := strings.Repeat(`Adding the two numbers digit by digit, with a carry.\n`, 19) // 1 KB
	server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		for _, a := range apis {
			if r.Header.Get(tokensHeader) != "" && strings.HasSuffix(r.URL.Path, a.path) {
				a.serveStream(w, r)
				return
			}
		}
		body, _ := io.ReadAll(r.Body) // a broken request gets the answer of the other arm
		reasoning, answer := 0, 42
		if bytes.Contains(body, []byte(`"high"`)) {
			reasoning = 100 + rand.IntN(400)
		}
		if rand.IntN(5) == 0 {
			answer = 43
		}
		time.Sleep(delay)
		w.Header().Set("Content-Type", "application/json")
		fmt.Fprintf(w, `{"id":"chatcmpl-1","object":"chat.completion","created":1,"model":"gpt-5.4-mini",`+
			`"choices":[{"index":0,"finish_reason":"stop","message":{"role":"assistant","content":"%sAnswer: %d"}}],`+
			`"usage":{"prompt_tokens":60,"completion_tokens":%d,"total_tokens":%d,"completion_tokens_details":{"reasoning_tokens":%d}}}`,
			working, answer, 250+reasoning, 310+reasoning, reasoning)
	}))
	fmt.Println(server.URL + "/v1")
	must(io.Copy(io.Discard, os.Stdin))
}

type message struct {
	Role    string `json:"role"`
	Content string `json:"content"`
}

// bare is the least that a client can do: send each request, decode its reply,
// and print the median latency in milliseconds.
func bare(url string, requests, concurrency int) {
	client := &http.Client{Transport: &http.Transport{MaxIdleConnsPerHost: concurrency}}
	latencies := make([]float64, requests)
	var next atomic.Int64
	var workers errgroup.Group
	for range concurrency {
		workers.Go(func() (err error) {
			for i := int(next.Add(1)) - 1; i < requests && err == nil; i = int(next.Add(1)) - 1 {
				start := time.Now()
				err = send(client, url, i)
				latencies[i] = time.Since(start).Seconds() * 1000
			}
			return err
		})
	}
	check(workers.Wait())
	fmt.Println(median(latencies))
}

func send(client *http.Client, base string, i int) error {
	body, err := json.Marshal(struct {
		Model    string    `json:"model"`
		Effort   string    `json:"reasoning_effort"`
		Messages []message `json:"messages"`
	}{model, []string{"none", "high"}[i%2], []message{{"system", system}, {"user", question(i / 2)}}})
	if err != nil {
		return err
	}
	response, err := client.Post(base+"/chat/completions", "application/json", bytes.NewReader(body))
	if err != nil {
		return err
	}
	var reply struct {
		Choices []struct{ Message message }
		Usage   struct {
			Input  int `json:"prompt_tokens"`
			Output int `json:"completion_tokens"`
		}
	}
	data, err := io.ReadAll(response.Body)
	return errors.Join(err, response.Body.Close(), json.Unmarshal(data, &reply, anyCase))
}
