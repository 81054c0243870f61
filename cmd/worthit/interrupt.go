package main

import (
	"context"
	"fmt"
	"os"
	"os/signal"
	"sync"
	"syscall"
	"time"
)

// interruptGrace is how long attempts in flight get after the first Ctrl-C.
const interruptGrace = 30 * time.Second

// interrupts turn Ctrl-C and SIGTERM into the stages of stopping. Losing the
// terminal or the reader of standard error counts as the first, and never as the
// second: either can follow from one Ctrl-C.
type interrupts struct {
	stop    chan struct{}   // closed at the first: start nothing new
	abandon context.Context // ends when the grace is over, or at the second
	quit    context.Context // ends at the second: skip the report too
	close   func()
}

// tidyGrace is how long a run with agents gets after the second Ctrl-C to end them and delete their folders.
const tidyGrace = 5 * time.Second

func watchInterrupts(say func(string), readerGone <-chan struct{}, agents bool) *interrupts {
	signals, hangups := make(chan os.Signal, 2), make(chan os.Signal, 1)
	signal.Notify(signals, os.Interrupt, syscall.SIGTERM)
	if !signal.Ignored(syscall.SIGHUP) { // as it is under nohup
		signal.Notify(hangups, syscall.SIGHUP)
	}
	// Caught, SIGPIPE only makes the write fail. Ignored, it would stay ignored in the programs that we start.
	signal.Notify(make(chan os.Signal, 1), syscall.SIGPIPE)

	quit, quitNow := context.WithCancel(context.Background())
	abandon, abandonNow := context.WithCancel(quit)
	in := &interrupts{stop: make(chan struct{}), abandon: abandon, quit: quit, close: quitNow}
	stop := sync.OnceFunc(func() {
		close(in.stop)
		time.AfterFunc(interruptGrace, abandonNow)
		say(fmt.Sprintf("interrupted: attempts in flight have %v to finish; interrupt again to quit now", interruptGrace))
	})
	go func() {
		defer signal.Stop(signals) // so that a third ends the process, whatever it is doing
		if agents {
			defer time.Sleep(tidyGrace)
		}
		defer quitNow()
		for interrupted := false; ; stop() {
			select {
			case <-signals:
				if interrupted {
					return
				}
				interrupted = true
			case <-hangups:
			case <-readerGone:
				readerGone = nil
			case <-quit.Done():
				return
			}
		}
	}()
	return in
}

func (in *interrupts) happened() bool {
	select {
	case <-in.stop:
		return true
	default:
		return false
	}
}
