//go:build unix

package main

import (
	"bytes"
	"errors"
	"fmt"
	"io"
	"net/http"
	"sync/atomic"
	"time"

	"github.com/go-json-experiment/json"
	"golang.org/x/sync/errgroup"
)

type message struct {
	Role    string `json:"role"`
	Content string `json:"content"`
}

// bare is the least that a client can do: send each request, decode its reply,
// and print the median latency in milliseconds. Its arguments are the server's
// address, the number of requests and how many are in flight.
func bare(args []string) error {
	var requests, concurrency int
	if _, err := fmt.Sscan(args[1]+" "+args[2], &requests, &concurrency); err != nil {
		return err
	}
	client := &http.Client{Transport: &http.Transport{MaxIdleConnsPerHost: concurrency}}
	latencies := make([]float64, requests)
	var next atomic.Int64
	var workers errgroup.Group
	for range concurrency {
		workers.Go(func() (err error) {
			for i := int(next.Add(1)) - 1; i < requests && err == nil; i = int(next.Add(1)) - 1 {
				start := time.Now()
				err = send(client, args[0], i)
				latencies[i] = time.Since(start).Seconds() * 1000
			}
			return err
		})
	}
	err := workers.Wait()
	fmt.Println(median(latencies))
	return err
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
