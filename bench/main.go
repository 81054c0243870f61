//go:build unix

// Command bench measures worthit against a bare net/http loop that only sends
// and decodes, both talking to a local server in a process of its own.
//
//	go run ./bench                  # speed: 1,000 tasks in 2 arms, 64 at a time
//	go run ./bench -scale           # a million attempts with 1 KB replies
//	go run ./bench -proxy           # what the proxy adds to an agent's requests
//	go run ./bench -promptfoo PATH  # promptfoo beside them
//
// promptfoo needs Node.js 24. It calls home even with its telemetry off, so it is
// run only in a network namespace with nothing but loopback:
//
//	npm install --prefix /tmp/peer promptfoo@0.126.0
//	go build -o /tmp/peer/ ./bench ./cmd/worthit
//	unshare --net --map-root-user sh -c 'ip link set lo up && cd /tmp/peer && \
//	  ./bench -worthit $PWD/worthit -promptfoo $PWD/node_modules/.bin/promptfoo'
//
// For a profile of the proxy, `go test ./bench -bench Proxy` runs it in one process.
package main

import (
	"flag"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"strconv"
	"time"
)

func main() {
	defer func() {
		if cause := recover(); cause != nil {
			fmt.Fprintln(os.Stderr, "error:", cause)
			os.Exit(1)
		}
	}()
	scale := flag.Bool("scale", false, "measure large runs instead of speed")
	proxy := flag.Bool("proxy", false, "measure the proxy for agents instead")
	b := &bench{self: must(os.Executable())}
	flag.IntVar(&b.rounds, "rounds", 9, "turns that each program takes; medians are printed")
	flag.StringVar(&b.promptfoo, "promptfoo", "", "the promptfoo `program`, to measure it too")
	flag.StringVar(&b.worthit, "worthit", "", "the worthit `program` (default: build it)")
	flag.Parse()

	// The server, the bare loop and the agent are this program again, in other processes.
	switch flag.Arg(0) {
	case "serve":
		serve(must(time.ParseDuration(flag.Arg(1))))
		return
	case "agent":
		runAsAgent(flag.Arg(1))
		return
	case "bare":
		bare(flag.Arg(1), must(strconv.Atoi(flag.Arg(2))), must(strconv.Atoi(flag.Arg(3))))
		return
	}
	b.dir = must(os.MkdirTemp("", "worthit-bench"))
	defer func() { check(os.RemoveAll(b.dir)) }()
	if b.worthit == "" {
		b.worthit = filepath.Join(b.dir, "worthit")
		build := exec.Command("go", "build", "-trimpath", "-o", b.worthit, "worthit/cmd/worthit")
		build.Env = append(os.Environ(), "CGO_ENABLED=0")
		execute(build)
	}
	switch {
	case *scale:
		b.scale()
	case *proxy:
		b.proxy()
	default:
		b.speed()
	}
}

// check ends the benchmark on any failure, since no figure could be trusted after
// one. It panics so that the server and the folder are cleaned up; main prints the error.
func check(err error) {
	if err != nil {
		panic(err)
	}
}

func must[T any](value T, err error) T {
	check(err)
	return value
}
