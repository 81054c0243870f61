package report

import (
	"fmt"
	"math"
	"slices"
	"strconv"

	"worthit/internal/analysis"
	"worthit/internal/plain"
)

// matrixLabels is the most labels that a confusion matrix gives a row or a column.
const matrixLabels = 16

// A matrix is the confusions of each arm, all over the same rows and columns.
type matrix struct {
	Columns []matrixColumn
	Arms    []armMatrix
	Caption string
}

// A label's column is headed by its number, since names would not fit.
type matrixColumn struct{ Head, Name string }

type armMatrix struct {
	Name, Colour string
	Rows         []matrixRow
}

type matrixRow struct {
	matrixColumn
	Cells []matrixCell
}

type matrixCell struct{ Count, Class, Title string }

// matrixNames are the labels that are a truth or an answer. Of too many, those of the commonest confusions stay.
func matrixNames(l *analysis.Labels) (shown []string, of int) {
	rank := map[string]int{}
	add := func(label string) {
		if rank[label] == 0 && label != l.Other {
			rank[label] = len(rank) + 1
		}
	}
	for _, c := range l.Confusions {
		add(c.Truth)
		add(c.Answer)
	}
	for _, r := range l.Recalls {
		add(r.Label)
	}
	return slices.DeleteFunc(slices.Clone(l.Names), func(label string) bool { return rank[label] == 0 || rank[label] > matrixLabels }), len(rank)
}

func newMatrix(s *analysis.Summary) *matrix {
	if s.Labels == nil {
		return nil
	}
	labels, of := matrixNames(s.Labels)
	m := &matrix{Caption: "A row is a truth, and a column is the answer with that number. A stronger colour is a larger share of the row. " +
		"? is any other wrong answer, and ! is a non-submitter."}
	if of > len(labels) {
		m.Caption += fmt.Sprintf(" These are the %d of %s with the commonest confusions. The JSON report has them all.", len(labels), plain.Count(of, "label"))
	}
	for i, label := range labels {
		m.Columns = append(m.Columns, matrixColumn{strconv.Itoa(i + 1), plain.Abridge(plain.Line(withoutMiddle(label, gridName)), 100)})
	}
	m.Columns = append(m.Columns, matrixColumn{"?", "another answer"}, matrixColumn{"!", "no answer"})
	for i, arm := range s.Arms {
		rows := make([]matrixRow, len(labels))
		for j, truth := range labels {
			rows[j] = m.row(j, labels, arm.Confusion[truth], s.Labels.NoAnswer)
		}
		m.Arms = append(m.Arms, armMatrix{pageName(short(arm)), armColour(i), rows})
	}
	return m
}

func (m *matrix) row(truth int, labels []string, answers map[string]int, noAnswer string) matrixRow {
	counts, total := make([]int, len(m.Columns)), 0
	for answer, n := range answers {
		column := slices.Index(labels, answer)
		if answer == noAnswer {
			column = len(labels) + 1
		} else if column < 0 {
			column = len(labels)
		}
		counts[column], total = counts[column]+n, total+n
	}
	row := matrixRow{m.Columns[truth], make([]matrixCell, len(counts))}
	for column, n := range counts {
		kind := "wrong"
		switch {
		case n == 0:
			continue
		case column == truth:
			kind = "correct"
		case column == len(labels)+1:
			kind = "unsubmitted"
		}
		row.Cells[column] = matrixCell{
			plain.Int(n), fmt.Sprintf("%s shade%.0f", kind, math.Ceil(4*float64(n)/float64(total))),
			fmt.Sprintf("%s → %s: %s", row.Name, m.Columns[column].Name, outOf(n, total)),
		}
	}
	return row
}
