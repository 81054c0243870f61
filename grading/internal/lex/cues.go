package lex

import (
	"cmp"
	_ "embed"
	"slices"
	"strconv"
	"strings"
	"sync"
)

// A Class is a set of parts that a word can play in an answer or a question.
type Class uint64

// The classes, in the order in which cues.txt explains them. A word may have several.
const (
	Prefix Class = 1 << iota
	Final
	Discarded
	Function
	Determiner
	Copula
	And
	Conclusion
	Contrast
	Explanation
	Condition
	Negation
	Alternative
	Guess
	Bound
	Trailing
	Operation
	Changes
	Range
	About
	Minus
	Percent
	Point
	Scale
	Cardinal
	Ordinal
	Fraction
	Times
	Numeral
	Yes
	No
	Loose
	Month
	Weekday
	Option
	Field
	Record
	Remark
	Title
	Short
	Compass
	Declines
	Retracts
	Reconsiders
	Corrects
	Checks
	SignOff
	AsksPercent
	AsksRate
	AsksUnit
	AsksVersion
	AsksID
	AsksPlace
	Where
	Site
	Ranks
	AsksAll
	AsksOrder
	AsksWork
	Accounts
	English
	Comma
	opensPhrase // is the start of a longer entry
)

//go:embed cues.txt
var table string

type cue struct {
	class Class
	value int64
}

var cues = sync.OnceValue(func() map[string]cue {
	m := make(map[string]cue, len(table)/8) // about its final size
	legend, _, _ := strings.Cut(table, "\n[")
	names := strings.Split(legend, "\n#   ")[1:]
	classes := func(list string) (c Class) {
		for name := range strings.FieldsSeq(list) {
			c |= 1 << slices.IndexFunc(names, func(line string) bool { return FirstField(line) == name })
		}
		return c
	}
	var language Class
	for line := range strings.Lines(table[len(legend):]) {
		if _, list, heading := strings.Cut(line, "]"); heading {
			language = classes(list)
			continue
		}
		list, entries, _ := strings.Cut(line, ":")
		class := classes(list) | language
		for entry := range strings.FieldsSeq(entries) {
			spellings, digits, _ := strings.Cut(strings.ReplaceAll(entry, "_", " "), "=")
			value, _ := strconv.ParseFloat(cmp.Or(digits, "0"), 64)
			for word := range strings.SplitSeq(spellings, "/") {
				m[word] = cue{m[word].class | class, max(m[word].value, int64(value))}
				for end := tokenEnd(word, 0); end < len(word); end = tokenEnd(word, end) {
					m[word[:end]] = cue{m[word[:end]].class | opensPhrase, m[word[:end]].value}
				}
			}
		}
	}
	return m
})

func lookUp(word string) cue { return cues()[strings.ToLower(word)] }

// Is reports whether a word has any of the classes c.
func Is(word string, c Class) bool { return lookUp(word).class&c != 0 }

// Value returns the number of a word, and whether it has any of the classes c.
func Value(word string, c Class) (int64, bool) {
	found := lookUp(word)
	return found.value, found.class&c != 0
}

// Prefixes lists the words that announce an answer under the first byte of each case.
var Prefixes = sync.OnceValue(func() *[256][]string {
	var under [256][]string
	for word, c := range cues() {
		if a, b := word[0], strings.ToUpper(word)[0]; c.class&Prefix != 0 {
			under[a], under[b] = append(under[a], word), append(under[b], word)
		}
	}
	return &under
})
