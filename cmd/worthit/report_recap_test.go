package main

import (
	"strings"
	"testing"

	"worthit/internal/testkit/fakerun"
)

func TestRecapEndsWithWhatExplainsTheExit(t *testing.T) {
	s := fakerun.Of("+ -", "+ +").Summary(t, "accuracy=80")
	const gate = "gate: FAIL accuracy=80 for b: 50% (1/2)\n"
	const verdict = "No difference detected: 50% correct with b, 100% with a.\nKeep a for now: b fails the gate accuracy=80.\n"
	for terminal, want := range map[bool]string{false: "\n" + gate, true: "\n" + verdict + gate} {
		var got strings.Builder
		if recap(&got, s, terminal); got.String() != want {
			t.Errorf("with terminal %v, got %q, want %q", terminal, got.String(), want)
		}
	}
}
