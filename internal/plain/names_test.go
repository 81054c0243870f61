package plain_test

import (
	"slices"
	"strings"
	"testing"

	"worthit/internal/plain"
)

func TestShortNames(t *testing.T) {
	for names, want := range map[string]string{
		"Llama-4-Maverick-17B-128E-Instruct-FP8 gpt-5.4-mini-2026-03-17": "Llama-4-Maverick-17B… gpt-5.4-mini-2026-03…",
		"low high": "low high",
		"claude-sonnet-4-5-20250929 claude-haiku-4-5-20251001 gpt-5":            "claude-sonnet-4-5… claude-haiku-4-5… gpt-5",
		"claude-sonnet-4-5-20250929/low claude-sonnet-4-5-20250929/high o3/low": "claude-sonnet-4-5…/low claude-sonnet-4…/high o3/low",
		"claude-3-5-sonnet-20240620 claude-3-5-sonnet-20241022":                 "…3-5-sonnet-20240620 …3-5-sonnet-20241022",
		"llama-v3p3-8b-instruct-turbo-free llama-v3p3-70b-instruct-turbo-free":  "llama-v3p3-8b… llama-v3p3-70b…",
	} {
		if got := strings.Join(plain.ShortNames(strings.Fields(names), 22), " "); got != want {
			t.Errorf("%s: got %s, want %s", names, got, want)
		}
	}
}

func FuzzShortNames(f *testing.F) {
	long := strings.Repeat("x", 40)
	f.Add(long+"a"+long, long+"b"+long)
	f.Add("a-long-name-of-a-model-2", "a-long-name-of-a-model-2-2")
	f.Add(strings.Repeat("长-", 50), "\x1b[2J"+long)
	f.Fuzz(func(t *testing.T, a, b string) {
		short := plain.ShortNames([]string{a, b}, 22)
		if a != b && short[0] == short[1] || slices.ContainsFunc(short, func(s string) bool { return plain.Width(s) > 22 }) {
			t.Errorf("%q and %q became %q", a, b, short)
		}
	})
}
