// Command mkgguf writes a tiny GGUF model that always gives the same answer,
// for trying worthit against a real llama-server or Ollama with no download.
package main

import (
	"flag"
	"fmt"
	"os"

	"worthit/internal/testkit/realserver"
)

func main() {
	out := flag.String("o", "tiny.gguf", "the file to write")
	four := flag.Float64("p", 0.75, "the chance of answering 4 rather than 5 at temperature 1")
	flag.Parse()
	if err := realserver.WriteModel(*out, *four); err != nil {
		fmt.Fprintln(os.Stderr, "error:", err)
		os.Exit(1)
	}
	fmt.Println("wrote", *out)
}
