package plain

import (
	"regexp"
	"slices"
	"strconv"
	"strings"
)

// nameWord is a word of a name with the marks before it. A dot joins, as in a version.
var nameWord = regexp.MustCompile(`[-_/:=,+ ]*[^-_/:=,+ ]+|[-_/:=,+ ]+`)

const (
	nameMarks = "-_/:=,+ "
	mostWords = 30 // of a name that is shortened by its words, which takes time by their cube
)

// ShortNames fits each name in width columns. A longer one keeps the words that
// best tell it from the others, with an ellipsis where words are left out.
func ShortNames(names []string, width int) []string {
	lines, words, holders := make([]string, len(names)), make([][]string, len(names)), map[string]int{}
	for i, name := range names {
		lines[i] = Abridge(name, 300)
		words[i] = nameWord.FindAllString(lines[i], -1)
		seen := map[string]bool{}
		for _, word := range words[i] {
			if word = strings.TrimLeft(word, nameMarks); !seen[word] {
				seen[word] = true
				holders[word]++
			}
		}
	}
	worth := func(word string) float64 {
		word = strings.TrimLeft(word, nameMarks)
		rarity := float64(len(names)-holders[word]) / float64(len(names))
		switch {
		case strings.Trim(word, "0123456789") != "":
			return 0.01 + rarity
		case len(word) < 4:
			return 0.01 + rarity/4
		}
		return 0.005 // a date, which is kept only if nothing else tells the names apart
	}
	short := slices.Clone(lines)
	for i, line := range lines {
		if Clip(line, width) == line {
			continue
		}
		others := slices.Delete(slices.Clone(lines), i, i+1)
		if short[i] = bestWords(words[i], others, width, worth); short[i] == "" {
			short[i] = Abridge(line, width)
		}
	}
	alike := slices.Clone(short)
	for i, name := range alike {
		if name != names[i] && (slices.Index(alike, name) < i || slices.Contains(alike[i+1:], name)) {
			number := "#" + strconv.Itoa(i+1)
			short[i] = Abridge(name, width-len(number)) + number
		}
	}
	return short
}

// bestWords is the run of words, and of last words, that is worth most, fits, and can stand for no other name.
// It is empty if there is none.
func bestWords(words, others []string, width int, worth func(string) float64) (best string) {
	if len(words) > mostWords {
		return ""
	}
	sums := make([]float64, len(words)+1)
	for i, word := range words {
		sums[i+1] = sums[i] + worth(word)/(1+0.3*float64(i)) // a model is known by its first words
	}
	most := -1.0
	for from := range words {
		for to := from + 1; to <= len(words); to++ {
			for last := min(to+1, len(words)); last <= len(words); last++ {
				pieces := []string{strings.Join(words[from:to], "")}
				if from > 0 {
					pieces = []string{"", strings.TrimLeft(pieces[0], nameMarks)}
				}
				if to < len(words) {
					pieces = append(pieces, strings.Join(words[last:], ""))
				}
				score := sums[to] - sums[from] + sums[len(words)] - sums[last] - 0.03*float64(len(pieces))
				if last < len(words) { // a cut in the middle is harder to read
					score -= 0.25
				}
				if text := strings.Join(pieces, "…"); score > most+1e-9 && Clip(text, width) == text &&
					!slices.ContainsFunc(others, func(other string) bool { return standsFor(pieces, other) }) {
					best, most = text, score
				}
			}
		}
	}
	return best
}

// standsFor reports whether name is the pieces with anything between them.
func standsFor(pieces []string, name string) bool {
	rest, ok := strings.CutPrefix(name, pieces[0])
	for i := 1; ok && i < len(pieces)-1; i++ {
		_, rest, ok = strings.Cut(rest, pieces[i])
	}
	return ok && strings.HasSuffix(rest, pieces[len(pieces)-1])
}
