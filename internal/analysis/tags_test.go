package analysis_test

import (
	"strings"
	"testing"

	"worthit/internal/testkit/fakerun"
	"worthit/runner"
)

// tagged gives each run of so many tasks the next list of tags.
func tagged(r *fakerun.Run, each int, tags ...string) *fakerun.Run {
	for i := range r.Tasks {
		r.Tasks[i].Tags = strings.Fields(tags[i/each])
	}
	return r
}

func TestResultsByTag(t *testing.T) {
	expect(t, tagged(fakerun.Of("+- ++", "-- +-", "++ ++"), 1, "sums hard sums", "hard", "").Summary(t), `
		tags.#.tag ["hard","sums"]
		tags.0 {"tag":"hard","tasks":2,"attempts":4,"correct":{"a":1,"b":3},"accuracy":{"a":0.25,"b":0.75}}
		tags.1.attempts 2`)
}

func TestRouting(t *testing.T) {
	sharp := func() *fakerun.Run { return tagged(many(8, "--- +++", 8, "+++ +++"), 8, "hard x", "easy x") }
	expect(t, sharp().Summary(t), `
		comparisons.0.routing.tags ["hard"]
		comparisons.0.routing.held_out "repeats"
		comparisons.0.routing.accuracy 1
		comparisons.0.routing.cost_per_pass_usd 0.24
		comparisons.0.routing.saving 0.25
		comparisons.0.routing.advised true`)

	// Thinking on the easy tasks costs next to nothing, so there is nothing to save.
	run := sharp().Each("b", func(a *runner.Attempt) {
		if len(a.Task) > 2 || a.Task == "t9" {
			a.Requests[0].CostUSD = new(0.011)
		}
	})
	expect(t, run.Summary(t), "comparisons.0.routing.saving 0.032258\ncomparisons.0.routing.advised false")

	run = sharp().Each("", func(a *runner.Attempt) { a.Requests[0].CostUSD = nil })
	expect(t, run.Summary(t), `
		comparisons.0.routing.measure "time"
		comparisons.0.routing.cost_per_pass_usd null
		comparisons.0.routing.advised true`)

	// Gain and loss cancel in the verdict, and routing keeps the gain alone.
	expect(t, tagged(many(8, "- +", 8, "+ -"), 8, "hard", "").Summary(t), `
		comparisons.0.verdict "no_difference_detected"
		comparisons.0.routing.held_out "tasks"
		comparisons.0.routing.accuracy 1
		comparisons.0.routing.advised true`)

	// One lucky repeat picks the tag, and earns nothing for it.
	expect(t, tagged(fakerun.Of("--- +--", "+++ +++"), 1, "lucky", "easy").Summary(t), `
		comparisons.0.routing.tags ["lucky"]
		comparisons.0.routing.accuracy 0.5
		comparisons.0.routing.advised false`)

	run = tagged(many(8, "+++ ---", 8, "+++ +++"), 8, "hard", "easy").Each("a", func(a *runner.Attempt) { a.Requests[0].CostUSD = new(0.1) })
	expect(t, run.Summary(t), "comparisons.0.routing.dearer \"a\"\ncomparisons.0.routing.advised true")
}
