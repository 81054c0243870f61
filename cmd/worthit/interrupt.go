package main

import (
	"context"
	"fmt"
	"os"
	"os/signal"
	"syscall"
	"time"
)

// interruptGrace is how long attempts in flight get after the first Ctrl-C.
const interruptGrace = 30 * time.Second

// interrupts turn Ctrl-C and SIGTERM into the stages of stopping.
type interrupts struct {
	stop    chan struct{}   // closed at the first: start nothing new
	abandon context.Context // ends when the grace is over, or at the second
	quit    context.Context // ends at the second: skip the report too
	close   func()
}

func watchInterrupts(say func(string)) *interrupts {
	signals := make(chan os.Signal, 2)
	signal.Notify(signals, os.Interrupt, syscall.SIGTERM)
	quit, quitNow := context.WithCancel(context.Background())
	abandon, abandonNow := context.WithCancel(quit)
	in := &interrupts{stop: make(chan struct{}), abandon: abandon, quit: quit, close: quitNow}
	go func() {
		defer signal.Stop(signals) // so that a third ends the process, whatever it is doing
		defer quitNow()
		select {
		case <-signals:
		case <-quit.Done():
			return
		}
		close(in.stop)
		say(fmt.Sprintf("interrupted: attempts in flight have %v to finish; interrupt again to quit now", interruptGrace))
		defer time.AfterFunc(interruptGrace, abandonNow).Stop()
		select {
		case <-signals:
		case <-quit.Done():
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
