package analysis

import (
	"cmp"
	"hash/crc32"
	"slices"
	"strings"
	"unicode"
)

// Labels is how the tasks of each label were answered.
type Labels struct {
	Names           []string // the run's labels, whether or not a task has them
	Other, NoAnswer string   // the keys in [Arm.Confusion] for a wrong answer that is no other label, and for a non-submitter

	Recalls    []Recall    // of the labels that some analysed task has, in the order of Names
	Confusions []Confusion // the commonest first
}

// A Recall is how often the tasks with one label were answered right.
type Recall struct {
	Label    string
	Attempts int   // in each arm that was not dropped
	Correct  []int // by arm
	Made     []int // the attempts, by arm
}

// Share is the recall in an arm, or 0 if it was dropped before it met the label.
func (r Recall) Share(arm int) float64 { return float64(r.Correct[arm]) / float64(max(1, r.Made[arm])) }

// A Confusion is how often one wrong answer was given for one label.
type Confusion struct {
	Truth, Answer string
	Counts        []int // by arm
	total         int
}

// A labelKey finds the label that a text stands for. It is two checksums, since a run keeps one for each task.
type labelKey struct{ exact, loose uint32 }

func labelKeyOf(text string) labelKey {
	loose := strings.Map(func(r rune) rune {
		if unicode.IsSpace(r) || r == '_' || r == '-' {
			return -1
		}
		return unicode.ToLower(r)
	}, text)
	return labelKey{crc32.ChecksumIEEE([]byte(text)), crc32.ChecksumIEEE([]byte(loose))}
}

// labelFinder gives the label that a text is, or else the first that it is but for case and separators, or "".
func labelFinder(labels []string) func(labelKey) string {
	exact, loose := map[uint32]string{}, map[uint32]string{}
	for _, label := range slices.Backward(labels) {
		key := labelKeyOf(label)
		exact[key.exact], loose[key.loose] = label, label
	}
	delete(loose, 0) // the checksum of no text
	return func(key labelKey) string { return cmp.Or(exact[key.exact], loose[key.loose]) }
}

// unlike puts words in brackets until they are none of the labels.
func unlike(labels []string, words string) string {
	if words = "(" + words + ")"; slices.Contains(labels, words) {
		return unlike(labels, words)
	}
	return words
}

// byLabel fills in each arm's confusions. Just the passes are on the diagonal, and each row adds up to its attempts.
func (s *Summary) byLabel() {
	names := s.settings.Labels
	if len(names) == 0 {
		return
	}
	l, find := &Labels{Names: names, Other: unlike(names, "other"), NoAnswer: unlike(names, "no answer")}, labelFinder(names)
	counts := map[[2]string][]int{} // by truth and answer, and then by arm
	for _, t := range s.Analysed {
		truth := find(t.label)
		if truth == "" {
			continue
		}
		for _, block := range t.counted() {
			for arm := range block {
				if !block[arm].Counted {
					continue
				}
				cell := [2]string{truth, l.answerOf(&block[arm], truth, find)}
				if counts[cell] == nil {
					counts[cell] = make([]int, len(s.Arms))
				}
				counts[cell][arm]++
			}
		}
	}
	if len(counts) > 0 {
		s.Labels = l
		s.tabulate(counts)
	}
}

func (l *Labels) answerOf(row *Row, truth string, find func(labelKey) string) string {
	switch {
	case row.Correct():
		return truth
	case !row.Submitted():
		return l.NoAnswer
	}
	names, _ := row.detail.read()
	if given := find(labelKeyOf(names.label)); given != "" && given != truth {
		return given
	}
	return l.Other
}

func (s *Summary) tabulate(counts map[[2]string][]int) {
	l, attempts := s.Labels, map[string][]int{}
	for _, arm := range s.Arms {
		arm.Confusion = map[string]map[string]int{}
	}
	for cell, byArm := range counts {
		c := Confusion{Truth: cell[0], Answer: cell[1], Counts: byArm}
		if attempts[c.Truth] == nil {
			attempts[c.Truth] = make([]int, len(s.Arms))
		}
		for i, arm := range s.Arms {
			attempts[c.Truth][i] += byArm[i]
			if arm.Confusion[c.Truth] == nil {
				arm.Confusion[c.Truth] = map[string]int{}
			}
			if c.total += byArm[i]; byArm[i] > 0 {
				arm.Confusion[c.Truth][c.Answer] = byArm[i]
			}
		}
		if c.Answer != c.Truth && c.Answer != l.NoAnswer {
			l.Confusions = append(l.Confusions, c)
		}
	}
	slices.SortFunc(l.Confusions, func(a, b Confusion) int {
		return cmp.Or(b.total-a.total, cmp.Compare(a.Truth, b.Truth), cmp.Compare(a.Answer, b.Answer))
	})
	for _, label := range l.Names {
		if made := attempts[label]; made != nil {
			r := Recall{label, slices.Max(made), make([]int, len(s.Arms)), made}
			copy(r.Correct, counts[[2]string{label, label}])
			l.Recalls, attempts[label] = append(l.Recalls, r), nil
		}
	}
}
