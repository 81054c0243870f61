// This is a caller of the released runner package, for .ci/api-check. It uses
// every field, method and constant of the types that are aliases of internal
// ones, which apidiff cannot look into. Never edit it to make it compile.
package api_test

import (
	"context"
	"encoding/json"
	"net/http"
	"testing"

	"worthit/prices"
	"worthit/runner"
	"worthit/tasks"
)

// are compiles only if every field has exactly the type T.
func are[T any](...*T) {}

func _(a runner.Arm, t runner.Tool, r runner.Request) {
	are[string](&a.Name, &a.Model, &a.Provider, &a.BaseURL, &a.API, &a.APIKey, &a.Effort, &a.System)
	are[bool](&a.Stream, &a.Accepted)
	are[http.Header](&a.Header)
	are[*float64](&a.Temperature)
	are[int](&a.MaxTokens)
	are[runner.Notice](&a.Notice)
	are[[]runner.Tool](&a.Tools)
	are[map[string]json.RawMessage](&a.Extra)

	are[runner.NoticeMode](&a.Notice.Mode)
	are[string](&a.Notice.Text)

	are[string](&t.Name, &t.Description, &t.Revision)
	are[json.RawMessage](&t.Parameters)
	are[func(context.Context, string) (string, error)](&t.Call)

	are[int](&r.Turn, &r.MaxTokens)
	are[runner.Status](&r.Status)
	are[string](&r.Error, &r.Model)
	are[float64](&r.RetryAfterMS, &r.LatencyMS, &r.CacheSavingUSD)
	are[bool](&r.OverCap)
	are[*prices.Usage](&r.Usage)
	are[*float64](&r.CostUSD)
	are[runner.PriceSource](&r.PricedBy)
	are[func(*prices.Table, string)](new(r.Reprice))
}

// A field that moves into an embedded struct can still be read, but not set in a literal.
var (
	_ = runner.Arm{
		Name: "", Model: "", Provider: "", BaseURL: "", API: "", Stream: false, APIKey: "", Header: nil, Effort: "", System: "",
		Temperature: nil, MaxTokens: 0, Notice: runner.Notice{Mode: "", Text: ""}, Tools: nil, Extra: nil, Accepted: false,
	}
	_ = runner.Tool{Name: "", Description: "", Parameters: nil, Revision: "", Call: nil}
	_ = runner.Request{
		Turn: 0, Status: "", Error: "", RetryAfterMS: 0, Model: "", MaxTokens: 0, OverCap: false, LatencyMS: 0,
		Usage: nil, CostUSD: nil, PricedBy: "", CacheSavingUSD: 0,
	}
)

// These stay comparable.
var (
	_ map[runner.Notice]bool
	_ map[runner.Request]bool
)

// The rest of the package takes these very types, and not others of the same name.
func _(p runner.Plan, a runner.Attempt, h runner.Hooks) {
	are[[]runner.Arm](&p.Arms)
	are[func(runner.Arm, tasks.Task) []tasks.Message](new(p.Prompt))
	are[[]runner.Request](&a.Requests)
	are[func(runner.Key, runner.Request) error](&h.Request)
}

func TestConstants(t *testing.T) {
	for got, want := range map[any]any{
		runner.Upfront:          runner.NoticeMode("upfront"),
		runner.Placebo:          runner.NoticeMode("placebo"),
		runner.Countdown:        runner.NoticeMode("countdown"),
		runner.Nudge:            runner.NoticeMode("nudge"),
		runner.Answered:         runner.Status("answered"),
		runner.Rejected:         runner.Status("rejected"),
		runner.Lost:             runner.Status("lost"),
		runner.PricedByUser:     runner.PriceSource("prices_file"),
		runner.PricedByProvider: runner.PriceSource("provider"),
		runner.PricedByTable:    runner.PriceSource("table"),
	} {
		if got != want {
			t.Errorf("got %T %[1]q, want %T %[2]q", got, want)
		}
	}
}
