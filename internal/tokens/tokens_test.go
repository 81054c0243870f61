package tokens

import (
	"math/rand/v2"
	"strings"
	"sync"
	"testing"
)

func TestCount(t *testing.T) {
	var wg sync.WaitGroup
	for text, want := range map[string]int{
		"":                             0,
		"hello world":                  2,
		"antidisestablishmentarianism": 6,
		"2 + 2 = 4":                    7,
		"お誕生日おめでとう":                    8, // 9 in cl100k
	} {
		wg.Go(func() {
			if got := Count(text); got != want {
				t.Errorf("Count(%q) = %d, want %d", text, got, want)
			}
		})
	}
	wg.Wait()
}

func TestPiecesAddUpToTheWhole(t *testing.T) {
	parts := []string{"the", " ", "  ", "\n", "\r\n", "Cat's", "12345", "答案", "。", "/", "é", "{\"a\":", "\t"}
	random := rand.New(rand.NewPCG(1, 2))
	for range 10 {
		var text strings.Builder
		for text.Len() < 5*maxPiece {
			text.WriteString(parts[random.IntN(len(parts))])
		}
		want, err := o200k().Count(text.String())
		if got := Count(text.String()); err != nil || got != want {
			t.Fatalf("in pieces %d, whole %d (%v)", got, want, err)
		}
	}
}

func TestUnbrokenText(t *testing.T) {
	for _, unit := range []string{"a", "A", " ", "中", "\x80", "7"} {
		text := strings.Repeat(unit, 4*maxPiece)
		want, err := o200k().Count(text)
		slack := 2 * (len(text)/maxPiece + 1)
		if got := Count(text); err != nil || got < want-slack || got > want+slack {
			t.Errorf("%q: in pieces %d, whole %d (%v)", unit, got, want, err)
		}
	}
}

func BenchmarkCount(b *testing.B) {
	for name, unit := range map[string]string{"prose": "The quick brown fox jumps. ", "letters": "A", "spaces": " "} {
		text := strings.Repeat(unit, 1<<20/len(unit))
		b.Run(name, func(b *testing.B) {
			b.SetBytes(int64(len(text)))
			for b.Loop() {
				Count(text)
			}
		})
	}
}
