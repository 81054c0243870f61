package meter

import (
	"context"
	"testing"
	"testing/synctest"
	"time"

	"golang.org/x/time/rate"

	"worthit/internal/model"
)

// These tests run on synctest's clock, so their waits are exact and take no time.

// fill enters as many requests as the endpoint lets in, once any pause is over.
func fill(t *testing.T, e *endpoint) (entered int) {
	ctx, cancel := context.WithTimeout(t.Context(), time.Minute)
	defer cancel()
	for e.enter(ctx, nil) == nil {
		entered++
	}
	return entered
}

func TestWindowHalvesAndWidensAgain(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		e := newEndpoint(16, 5)
		limited := &model.Error{Kind: model.RateLimited}
		for _, step := range []struct {
			flying int
			end    error // of them all
		}{
			{16, limited}, {8, limited}, {4, &model.Error{Kind: model.Transient}}, {4, limited}, {2, limited}, {1, limited},
			{1, nil}, {1, nil}, {1, nil}, {1, nil}, {2, nil}, {2, nil}, {3, nil}, {3, nil}, {4, nil}, {5, nil}, {6, nil},
			{8, nil}, {10, nil}, {12, nil}, {15, nil}, {16, nil}, {16, nil},
		} {
			start := time.Now().Add(time.Nanosecond)
			if got := fill(t, e); got != step.flying {
				t.Fatalf("%d requests in flight, want %d", got, step.flying)
			}
			for range step.flying {
				e.leave(start, step.end)
			}
		}
	})
}

func TestOnlyAFaultThatCanPassPausesTheEndpoint(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		for kind, want := range map[model.Kind]time.Duration{
			model.RateLimited: time.Minute, model.Transient: time.Minute,
			model.Overflow: 0, model.Failed: 0, model.Filtered: 0, model.BadRequest: 0,
		} {
			e := newEndpoint(2, 5)
			fill(t, e)
			e.leave(time.Now(), &model.Error{Kind: kind, RetryAfter: time.Minute})
			e.leave(time.Now(), nil) // an answer does not end the wait
			start := time.Now()
			if err := e.enter(t.Context(), nil); err != nil || time.Since(start) != want {
				t.Errorf("%s: waited %v, want %v (%v)", kind, time.Since(start), want, err)
			}
		}
	})
}

func TestRequestsAfterAPauseStillKeepToRPM(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		e, rpm, start := newEndpoint(4, 5), rate.NewLimiter(1, 1), time.Now()
		sent := make(chan time.Duration)
		for range 4 {
			go func() {
				if e.enter(t.Context(), rpm) == nil {
					sent <- time.Since(start)
				}
			}()
		}
		<-sent
		e.leave(start, &model.Error{Kind: model.Transient, RetryAfter: 10 * time.Second})
		for _, want := range []time.Duration{10 * time.Second, 11 * time.Second, 12 * time.Second} {
			if got := <-sent; got != want {
				t.Errorf("sent at %v, want %v", got, want)
			}
		}
	})
}

func TestFiveMinutesOfRateLimitsAreHopeless(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		e, limited := newEndpoint(1, 5), &model.Error{Kind: model.RateLimited, RetryAfter: maxRetryAfter}
		for i, c := range []struct {
			end      error
			hopeless bool
		}{{limited, false}, {limited, false}, {limited, false}, {nil, false}, {limited, false}, {limited, false}, {limited, false}, {limited, true}} {
			if err := e.enter(t.Context(), nil); err != nil {
				t.Fatal(err)
			}
			time.Sleep(time.Second)
			e.leave(time.Now(), c.end)
			if err := e.waitTooLong(limited); (err != nil) != c.hopeless {
				t.Errorf("after request %d: %v", i+1, err)
			}
		}
	})
}

func TestFewRetriesKeepThePausesShort(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		e := newEndpoint(1, 2)
		for i := range 10 {
			if err := e.enter(t.Context(), nil); err != nil {
				t.Fatal(err)
			}
			e.leave(time.Now(), &model.Error{Kind: model.RateLimited})
			if most := 500 * time.Millisecond << min(i, 2); e.pause() < most/2 || e.pause() > most {
				t.Errorf("after 429 number %d the pause is %v, want up to %v", i+1, e.pause(), most)
			}
		}
	})
}

func TestBackoffDoublesWithJitter(t *testing.T) {
	for failures, most := range map[int]time.Duration{0: 500 * time.Millisecond, 1: time.Second, 5: 16 * time.Second, 6: maxBackoff, 1000: maxBackoff} {
		seen := map[time.Duration]bool{}
		for range 100 {
			wait := backoff(failures)
			if seen[wait] = true; wait < most/2 || wait > most {
				t.Fatalf("after %d failures the wait is %v", failures, wait)
			}
		}
		if len(seen) < 50 {
			t.Errorf("after %d failures there are only %d different waits", failures, len(seen))
		}
	}
}
