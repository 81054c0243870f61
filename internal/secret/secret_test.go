package secret

import (
	"slices"
	"strings"
	"testing"
)

func TestSecrets(t *testing.T) {
	for name, value := range map[string]string{
		"SOME_API_KEY": "made-up-key-1", "vendor_api_key": "k", "VENDOR_TOKEN": "made-up-key-2",
		"AUTH": "Bearer made-up-key-3", "COPY": "made-up-key-1", "KEPT": "x marks the spot",
		"own_token": "made-up-key-4",
	} {
		t.Setenv(name, value)
	}
	s := OfEnvironment([]string{"VENDOR_TOKEN", "own_token"}).With("made-up-key-3", "x", "")
	env := s.Environ()
	leaks := func(entry string) bool {
		return strings.Contains(entry, "made-up-key") || strings.HasPrefix(entry, "vendor_api_key=")
	}
	if slices.ContainsFunc(env, leaks) || !slices.Contains(env, "KEPT=x marks the spot") {
		t.Error("the environment holds a key, or lacks an ordinary variable")
	}
	if got := s.Redact("x made-up-key-2 made-up-key-3"); got != "x [redacted] [redacted]" {
		t.Errorf("got %q", got)
	}
}
