//go:build unix

package main

import (
	"bytes"
	"fmt"
	"io"
	"math/rand/v2"
	"net/http"
	"net/http/httptest"
	"os"
	"strings"
	"time"
)

// serve answers chat requests after a fixed delay, until its input is closed.
// It prints its address first. Its one argument is the delay.
func serve(args []string) error {
	delay, err := time.ParseDuration(args[0])
	if err != nil {
		return err
	}
	working := strings.Repeat(`Adding the two numbers digit by digit, with a carry.\n`, 19) // 1 KB
	server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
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
	_, err = io.Copy(io.Discard, os.Stdin)
	return err
}
