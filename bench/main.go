//go:build unix

// Command bench measures worthit against a bare net/http loop that only sends
// and decodes, both talking to a local server in a process of its own.
//
//	go run ./bench                  # speed: 1,000 tasks in 2 arms, 64 at a time
//	go run ./bench -scale           # a million attempts with 1 KB replies
//	go run ./bench -promptfoo PATH  # promptfoo beside them; see docs/performance.md
package main

import (
	"errors"
	"flag"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
)

func main() {
	if err := run(os.Args[1:]); err != nil {
		fmt.Fprintln(os.Stderr, "error:", err)
		os.Exit(1)
	}
}

func run(args []string) (err error) {
	// The server and the bare loop are this program again, in other processes.
	if len(args) > 0 && args[0] == "serve" {
		return serve(args[1:])
	}
	if len(args) > 0 && args[0] == "bare" {
		return bare(args[1:])
	}
	b := &bench{}
	scale := flag.Bool("scale", false, "measure large runs instead of speed")
	flag.IntVar(&b.rounds, "rounds", 9, "turns that each program takes; medians are printed")
	flag.StringVar(&b.promptfoo, "promptfoo", "", "the promptfoo `program`, to measure it too")
	flag.StringVar(&b.worthit, "worthit", "", "the worthit `program` (default: build it)")
	flag.Parse()

	if b.self, err = os.Executable(); err != nil {
		return err
	}
	if b.dir, err = os.MkdirTemp("", "worthit-bench"); err != nil {
		return err
	}
	defer func() { err = errors.Join(err, os.RemoveAll(b.dir)) }()
	if b.worthit == "" {
		b.worthit = filepath.Join(b.dir, "worthit")
		build := exec.Command("go", "build", "-trimpath", "-o", b.worthit, "worthit/cmd/worthit")
		build.Env = append(os.Environ(), "CGO_ENABLED=0")
		if out, err := build.CombinedOutput(); err != nil {
			return fmt.Errorf("%w: %s", err, out)
		}
	}
	if *scale {
		return b.scale()
	}
	return b.speed()
}
