package runner_test

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"log"
	"net/http"
	"net/http/httptest"
	"strings"

	"worthit/grading"
	"worthit/runner"
	"worthit/tasks"
)

// standIn serves a model that always gives the same reply to one effort. In a
// real program an arm names a Provider and has a Key instead.
func standIn(replies map[string]string) *httptest.Server {
	return httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		var request struct {
			Effort string `json:"reasoning_effort"`
		}
		if body, err := io.ReadAll(r.Body); err != nil || json.Unmarshal(body, &request) != nil {
			http.Error(w, "bad request", http.StatusBadRequest)
			return
		}
		fmt.Fprintf(w, `{"choices": [{"message": {"content": %q}, "finish_reason": "stop"}],
			"usage": {"prompt_tokens": 1000, "completion_tokens": 500}}`, replies[request.Effort])
	}))
}

// Thinking off against on, with the built-in grader.
func ExampleRun() {
	server := standIn(map[string]string{"none": "Answer: 2", "high": "s-t-r-a-w-b-e-r-r-y\nAnswer: 3"})
	defer server.Close()

	plan := runner.Plan{
		Tasks: []tasks.Task{{ID: "count_r", Question: "How many r's are in strawberry?", Answer: []string{"3"}}},
		Arms: []runner.Arm{
			{Name: "off", Model: "my-model", BaseURL: server.URL, Effort: "none"},
			{Name: "on", Model: "my-model", BaseURL: server.URL, Effort: "high"},
		},
		Repeats: 3, Concurrency: 4, Retries: 5,
	}
	correct := map[string]int{}
	err := runner.Run(context.Background(), plan, runner.Hooks{
		Attempt: func(a runner.Attempt) error {
			if a.Outcome == runner.Correct {
				correct[a.Arm]++
			}
			return nil
		},
	})
	if err != nil {
		log.Print(err)
	}
	fmt.Println("off:", correct["off"], "on:", correct["on"])
	// Output: off: 0 on: 3
}

// A grader written in Go can judge what no list of answers could.
func ExampleGrader() {
	server := standIn(map[string]string{"high": "Answer: rotator"})
	defer server.Close()

	palindrome := func(_ context.Context, _ tasks.Task, reply string) (grading.Verdict, error) {
		_, word, found := strings.Cut(reply, "Answer: ")
		if !found || word == "" {
			return grading.Verdict{NoAnswer: true, Reason: "no word"}, nil
		}
		for i := range len(word) {
			if word[i] != word[len(word)-1-i] {
				return grading.Verdict{Extracted: word, Reason: "reads differently backwards"}, nil
			}
		}
		return grading.Verdict{Correct: true, Extracted: word, Reason: "reads the same backwards"}, nil
	}
	plan := runner.Plan{
		Tasks:   []tasks.Task{{ID: "palindrome", Question: "Name an English palindrome."}},
		Arms:    []runner.Arm{{Name: "high", Model: "my-model", BaseURL: server.URL, Effort: "high"}},
		Repeats: 1, Grader: palindrome,
	}
	err := runner.Run(context.Background(), plan, runner.Hooks{
		Attempt: func(a runner.Attempt) error {
			fmt.Printf("%s: %s %s\n", a.Outcome, a.Extracted, a.Reason)
			return nil
		},
	})
	if err != nil {
		log.Print(err)
	}
	// Output: correct: rotator reads the same backwards
}

// An error from a hook ends the run, here once it has used 4,000 tokens.
func ExampleHooks() {
	server := standIn(map[string]string{"": "Answer: 4"})
	defer server.Close()

	plan := runner.Plan{
		Tasks:   []tasks.Task{{ID: "sum", Question: "What is 2 + 2?", Answer: []string{"4"}}},
		Arms:    []runner.Arm{{Name: "plain", Model: "my-model", BaseURL: server.URL}},
		Repeats: 100,
	}
	used := 0
	err := runner.Run(context.Background(), plan, runner.Hooks{
		Request: func(_ runner.Key, r runner.Request) error {
			if r.Usage != nil {
				used += r.Usage.Input + r.Usage.Output
			}
			if used >= 4000 {
				return errors.New("enough")
			}
			return nil
		},
	})
	fmt.Println(err, "at", used)
	// Output: enough at 4500
}
