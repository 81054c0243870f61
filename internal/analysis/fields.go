package analysis

import (
	"cmp"
	"maps"
	"slices"
)

// A Field is one field of the JSON truths. It is counted over the tasks whose truth has it.
type Field struct {
	Name            string
	Right, Attempts []int // by arm
}

// Share is that of an arm's attempts which have the field right, or nil if none has the field.
func (f *Field) Share(arm int) *float64 {
	return ratio(float64(f.Right[arm]), float64(f.Attempts[arm]))
}

// byField lists the fields by name.
func (s *Summary) byField() {
	fields := map[string]*Field{}
	for _, t := range s.Analysed {
		for _, block := range t.counted() {
			for arm := range block {
				if !block[arm].Counted {
					continue
				}
				names, right := block[arm].detail.read()
				for i, name := range names.fields {
					f := fields[name]
					if f == nil {
						f = &Field{name, make([]int, len(s.Arms)), make([]int, len(s.Arms))}
						fields[name] = f
					}
					f.Attempts[arm]++
					f.Right[arm] += int(right[i/8] >> (i % 8) & 1)
				}
			}
		}
	}
	s.Fields = slices.SortedFunc(maps.Values(fields), func(a, b *Field) int { return cmp.Compare(a.Name, b.Name) })
	for i, arm := range s.Arms {
		for _, f := range s.Fields {
			if share := f.Share(i); share != nil {
				if arm.Fields == nil {
					arm.Fields = map[string]float64{}
				}
				arm.Fields[f.Name] = *share
			}
		}
	}
}
