package wire

import (
	"testing"
	"time"

	"pgregory.net/rapid"
)

// However the text is split, the clock stops with the piece that holds the first visible character.
func TestFirstTokenSkipsThinking(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		hidden := rapid.SampledFrom([]string{"", "\n ", "<think>let me see</think>\n\n", " <think></think>", "no opening tag</think> "}).Draw(t, "hidden")
		text := hidden + "4, or </b> 5"
		clock := FirstToken{Started: time.Now()}
		var at time.Duration
		for sent := 0; sent < len(text); {
			next := min(len(text), sent+rapid.IntRange(1, 12).Draw(t, "size"))
			clock.Text(text[sent:next])
			sent = next
			switch {
			case sent == len(hidden) && clock.Elapsed != 0, sent > len(hidden) && clock.Elapsed == 0, at != 0 && clock.Elapsed != at:
				t.Fatalf("after %q: %v", text[:sent], clock.Elapsed)
			case sent > len(hidden):
				at = clock.Elapsed
			}
		}
	})
}
