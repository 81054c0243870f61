package main

import (
	"fmt"
	"io"
	"os"
	"strings"
	"sync"
	"time"

	"golang.org/x/term"

	"worthit/internal/experiment"
	"worthit/internal/plain"
)

// A progress draws a bar on a terminal. Elsewhere it prints only remarks, among
// them why a run is being kept waiting.
type progress struct {
	w    io.Writer
	stop chan struct{}

	mu        sync.Mutex
	live      bool
	state     experiment.Progress
	started   time.Time
	lastFault time.Time
}

func isTerminal(w io.Writer) bool {
	f, ok := w.(*os.File)
	return ok && term.IsTerminal(int(f.Fd())) && os.Getenv("TERM") != "dumb"
}

func newProgress(w io.Writer) *progress {
	p := &progress{w: w, live: isTerminal(w), stop: make(chan struct{})}
	if p.live {
		go func() {
			for tick := time.Tick(100 * time.Millisecond); ; {
				select {
				case <-tick:
					p.draw()
				case <-p.stop:
					return
				}
			}
		}()
	}
	return p
}

func (p *progress) update(state experiment.Progress) {
	p.mu.Lock()
	defer p.mu.Unlock()
	if p.started.IsZero() || state.Pilot != p.state.Pilot {
		p.started = time.Now()
	}
	p.state = state
	if fault := state.Fault; fault != nil && time.Since(p.lastFault) > 30*time.Second {
		p.lastFault = time.Now()
		remark := "a request failed: " + plain.Clip(fault.Error, 200)
		if fault.RetryAfterMS > 0 {
			remark += "; the server asks for a wait of " + plain.Millis(fault.RetryAfterMS)
		}
		p.print(remark + "\n")
	}
}

func (p *progress) say(remark string) {
	p.mu.Lock()
	defer p.mu.Unlock()
	p.print(plain.Text(remark) + "\n")
}

// print writes over the bar. p.mu is held.
func (p *progress) print(text string) {
	if p.live {
		text = "\r\x1b[K" + text
	}
	fmt.Fprint(p.w, text)
}

func (p *progress) draw() {
	p.mu.Lock()
	defer p.mu.Unlock()
	if p.live && p.state.Total > 0 {
		p.print(bar(p.state, time.Since(p.started)))
	}
}

func bar(s experiment.Progress, elapsed time.Duration) string {
	const width = 20
	filled := width * s.Done / s.Total
	spent, _ := s.Spend.Total()
	line := fmt.Sprintf("[%s%s] %d/%d  spent %s", strings.Repeat("#", filled), strings.Repeat("-", width-filled),
		s.Done, s.Total, plain.Maybe(spent, plain.USD))
	if s.Done > 0 {
		left := time.Duration(float64(elapsed) / float64(s.Done) * float64(s.Total-s.Done))
		line += fmt.Sprintf("  %v left", left.Round(time.Second))
	}
	if s.Pilot {
		line = "pilot " + line
	}
	return line
}

func (p *progress) close() {
	close(p.stop)
	p.mu.Lock()
	defer p.mu.Unlock()
	p.print("\n")
	p.live = false
}
