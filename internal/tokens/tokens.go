// Package tokens counts tokens offline with the o200k vocabulary. For a model
// with another vocabulary the count is an estimate.
package tokens

import (
	"sync"
	"unicode"
	"unicode/utf8"

	// The parent package would link the other vocabularies too.
	"github.com/tiktoken-go/tokenizer/codec"

	"worthit/internal/plain"
)

// maxPiece bounds what the tokenizer sees at once: its pattern backtracks, and
// it needs many times the size of its input in memory.
const maxPiece = 4096

var o200k = sync.OnceValue(codec.NewO200kBase)

// Count returns the number of tokens in s, in time linear in its length. Text
// that runs for kilobytes with no word ending in a space may be off by a token
// or two for every 4 KiB. Count is safe for concurrent use, and the first call
// loads the vocabulary.
func Count(s string) int {
	total := 0
	for s != "" {
		end := pieceEnd(s)
		// Only a strict mode or a match timeout can fail, and neither is set.
		n, _ := o200k().Count(s[:end])
		total += n
		s = s[end:]
	}
	return total
}

// pieceEnd returns where to cut s: if it can, where a letter or digit meets
// white space, since no token spans that place.
func pieceEnd(s string) int {
	if len(s) <= maxPiece {
		return len(s)
	}
	for i := maxPiece; i > 0; i-- {
		if s[i] != ' ' && s[i] != '\n' {
			continue
		}
		if r, _ := utf8.DecodeLastRuneInString(s[:i]); unicode.IsLetter(r) || unicode.IsDigit(r) {
			return i
		}
	}
	return plain.RuneStart(s, maxPiece)
}
