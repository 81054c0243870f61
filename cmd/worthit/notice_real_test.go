package main

import (
	"fmt"
	"testing"

	"worthit/internal/testkit/realserver"
)

func TestRealLlamaCeilingAndToolRound(t *testing.T) {
	url, key := realserver.Llama(t)
	rig := agentRig{sandbox: newSandbox(t, "LLAMA_KEY="+key)}
	rig.write("tasks.jsonl", `{"id":"sum","question":"What is 2 + 2?","answer":["4"]}`)
	rig.write("config.yaml", fmt.Sprintf(`
model: %s
provider: llamacpp
base_url: %s
api_key_env: LLAMA_KEY
efforts: high
temperature: 0
repeats: 1
concurrency: 1
format: json
extra: %s
tools:
  - name: weather
    description: Gives the weather.
    command: [cat]
    parameters: {type: object, properties: {city: {type: string, enum: [Oslo]}}, required: [city]}
`, realserver.Model, url, realserver.OneToolRound))

	// The model says the same every time, so the pilot's ceiling fits it to the token.
	fits := rig.worthit("run", "--config", "config.yaml", "--notice", "countdown", "--out", "run.jsonl").exits(0).
		has("arms.#.[correct,mean_turns]", "[[1,2],[1,2]]")
	ceiling, secondInput := fits.json("run.ceiling").Int(), map[string]int64{}
	var first int64
	for _, a := range rig.lines("run.jsonl", "attempt") {
		first = a.Get("requests.0.usage.output").Int()
		wantSame(t, "the call", a.Get("rounds.0.calls.0.[name,result]").Raw, `["weather","{\"city\":\"Oslo\"}\n"]`)
		wantSame(t, "caps and spend", a.Get("[requests.#.max_tokens,spent]").Raw, fmt.Sprintf("[[%d,%d],%d]", ceiling, ceiling-first, ceiling))
		secondInput[a.Get("arm").Str] = a.Get("requests.1.usage.input").Int()
	}
	if secondInput["countdown"] <= secondInput["control"] {
		t.Errorf("the server's template did not take the notice: input tokens %v", secondInput)
	}

	for where, c := range map[string]struct{ ceiling, rounds int64 }{"call": {first - 8, 0}, "answer": {first + 1, 1}} {
		rig.worthit("run", "--config", "config.yaml", "--notice", "nudge", "--ceiling", fmt.Sprint(c.ceiling), "--out", where+".jsonl").exits(0).
			has("arms.#.[outcomes,output_tokens]", fmt.Sprintf(`[[{"cut_off":1},%d],[{"cut_off":1},%[1]d]]`, c.ceiling)).
			has("arms.#.budget.[cut_by_ceiling,nudged]", fmt.Sprintf("[[1,0],[1,%d]]", c.rounds))
		for _, a := range rig.lines(where+".jsonl", "attempt") {
			wantSame(t, "tool turns after a cut in the "+where, a.Get("rounds.#").Int(), c.rounds)
		}
	}
}
