package report

import (
	"cmp"
	"fmt"
	"slices"

	"worthit/internal/analysis"
	"worthit/internal/plain"
)

// The most rows of a table by field or by label, and the most confusions that one arm adds to theirs.
const (
	listedShares     = 10
	listedConfusions = 3
)

// itemsToList picks the items to list: all of a short list in their own order, or else in turn the one
// on which the arms differ most and the one on which they do worst. share is nil where an arm has none.
func itemsToList[T any](items []T, arms int, share func(item T, arm int) *float64) []T {
	if len(items) <= listedShares {
		return items
	}
	lowest, gap, order := make([]float64, len(items)), make([]float64, len(items)), make([]int, len(items))
	for i, item := range items {
		low, high := 1.0, 0.0
		for arm := range arms {
			if x := share(item, arm); x != nil {
				low, high = min(low, *x), max(high, *x)
			}
		}
		lowest[i], gap[i], order[i] = low, high-low, i
	}
	slices.SortStableFunc(order, func(a, b int) int { return cmp.Or(cmp.Compare(gap[b], gap[a]), cmp.Compare(lowest[a], lowest[b])) })
	differing := 0
	for differing < listedShares/2 && gap[order[differing]] > 0 {
		differing++
	}
	slices.SortStableFunc(order[differing:], func(a, b int) int { return cmp.Compare(lowest[a], lowest[b]) })
	shown := make([]T, listedShares)
	for i := range shown {
		shown[i] = items[order[i]]
	}
	return shown
}

// shareSection is a table of a share in each arm, for the items that tell most.
func shareSection[T any](s *analysis.Summary, title, noun string, items []T, label func(T) string, share func(T, int) *float64) section {
	if len(items) == 0 {
		return section{}
	}
	table := newArmTable(s).part
	for _, item := range itemsToList(items, len(s.Arms), share) {
		row := []string{label(item)}
		for arm := range s.Arms {
			row = append(row, ifAny(share(item, arm), plain.Percent))
		}
		table.Rows = append(table.Rows, row)
	}
	sec := section{Title: title, Parts: []part{table}}
	if len(items) > listedShares {
		which := "those where the arms differ most, then the weakest"
		if len(s.Arms) == 1 {
			which = "the weakest"
		}
		sec.Parts = append(sec.Parts, paragraph(fmt.Sprintf("These are %d of %s: %s. The JSON report has them all.", listedShares, plain.Count(len(items), noun), which), quiet))
	}
	return sec
}

func fieldsSection(s *analysis.Summary) section {
	return shareSection(s, "Correct by field", "field", s.Fields, func(f *analysis.Field) string { return name(f.Name) }, (*analysis.Field).Share)
}

func recallSection(s *analysis.Summary) section {
	if s.Labels == nil {
		return section{}
	}
	return shareSection(s, "Recall by label", "label", s.Labels.Recalls,
		func(r analysis.Recall) string { return name(r.Label) + " (" + plain.Count(r.Attempts, "attempt") + ")" },
		func(r analysis.Recall, arm int) *float64 {
			if r.Made[arm] == 0 {
				return nil
			}
			return new(r.Share(arm))
		})
}

// confusionsSection lists each arm's commonest confusions, with their counts in every arm.
func confusionsSection(s *analysis.Summary) section {
	if s.Labels == nil || len(s.Labels.Confusions) == 0 {
		return section{}
	}
	all := s.Labels.Confusions
	chosen, order := make([]bool, len(all)), make([]int, len(all))
	for arm := range s.Arms {
		for i := range order {
			order[i] = i
		}
		slices.SortStableFunc(order, func(a, b int) int { return all[b].Counts[arm] - all[a].Counts[arm] })
		for _, i := range order[:min(len(order), listedConfusions)] {
			chosen[i] = chosen[i] || all[i].Counts[arm] > 0
		}
	}
	table := newArmTable(s).part
	table.Rows[0][0] = "truth → answer"
	for i, c := range all {
		if chosen[i] && len(table.Rows) <= listed {
			row := []string{plain.Abridge(c.Truth, 26) + " → " + plain.Abridge(c.Answer, 26)}
			for _, n := range c.Counts {
				row = append(row, plain.Int(n))
			}
			table.Rows = append(table.Rows, row)
		}
	}
	return section{Title: "Commonest confusions", Parts: []part{table}}
}
