package experiment

import (
	"context"
	"errors"
	"testing"
	"testing/synctest"
	"time"

	"worthit/internal/analysis"
	"worthit/prices"
	"worthit/runner"
)

// These reservations fill the cap exactly, so whether one more fits depends on
// the order in which they are added up. Either way the cap is not reached.
func TestCapIsNotReachedWhileMoneyIsOnlyReserved(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		plan := &runner.Plan{Arms: []runner.Arm{{Name: "a", Model: "gpt-5"}}}
		for range 200 {
			c := newSpendCap(1, plan, nil, &analysis.Run{Billed: []analysis.Billed{{Priced: true, Peak: 0.01}}})
			for i, usd := range []float64{0.1, 0.2, 0.3, 0.07, 0.11, 0.13, 0.07} {
				c.open[runner.Key{Repeat: i}] = &openAttempt{holds: []float64{usd}}
			}
			c.open[runner.Key{Arm: "a"}] = &openAttempt{}
			ctx, cancel := context.WithTimeout(t.Context(), time.Second)
			_, err := c.hold(ctx, runner.Key{Arm: "a"}, prices.Usage{})
			if cancel(); err != nil && !errors.Is(err, context.DeadlineExceeded) {
				t.Fatal(err)
			}
		}
	})
}
