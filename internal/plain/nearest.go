package plain

import (
	"strings"

	"github.com/agnivade/levenshtein"
)

// Nearest returns the choice that word most likely misspells, ignoring case:
// the one that is fewest edits away, and the first of several. It allows two
// edits, or fewer where two would change over half of either word.
func Nearest(word string, choices []string) (string, bool) {
	const maxEdits = 2
	best, fewest := "", maxEdits+1
	for _, choice := range choices {
		if len(word) > len(choice)+4*maxEdits { // a character has at most four bytes
			continue
		}
		edits := levenshtein.ComputeDistance(strings.ToLower(word), strings.ToLower(choice))
		if edits < fewest && edits <= min(len(word), len(choice))/2 {
			best, fewest = choice, edits
		}
	}
	return best, fewest <= maxEdits
}
