package results

import (
	"errors"
	"fmt"
	"maps"
	"slices"

	"worthit/internal/ledger"
	"worthit/internal/plain"
	"worthit/internal/table"
)

// An arm of the report is one source, or several that were joined.
type arm struct {
	sources []*source
	name    string
}

func (a *arm) first() *source { return a.sources[0] }

func alike(a, b *source) bool {
	if a.Name != "" || b.Name != "" {
		return a.Name == b.Name && a.path != b.path
	}
	return a.Model == b.Model && a.Run == b.Run && slices.Equal(a.Traits, b.Traits) && a.path != b.path
}

// joinArms makes the arms of the report from sources, which are in the order to show them.
func (c *collector) joinArms(sources []*source) (arms []*arm) {
	type key struct{ task, repeat int32 }
	keys := map[*source][]key{} // of those that are like another
	for _, s := range sources {
		if slices.ContainsFunc(sources, func(other *source) bool { return alike(s, other) }) {
			keys[s] = nil
		}
	}
	for _, a := range c.attempts {
		if list, needed := keys[c.sources[a.source]]; needed {
			keys[c.sources[a.source]] = append(list, key{a.task, a.repeat})
		}
	}
	var taken []map[key]bool // by arm
	for _, s := range sources {
		s.arm = len(arms)
		for i, a := range arms {
			if alike(a.first(), s) && !slices.ContainsFunc(keys[s], func(k key) bool { return taken[i][k] }) {
				s.arm = i
				break
			}
		}
		if s.arm == len(arms) {
			arms, taken = append(arms, &arm{}), append(taken, map[key]bool{})
		}
		arms[s.arm].sources = append(arms[s.arm].sources, s)
		for _, k := range keys[s] {
			taken[s.arm][k] = true
		}
	}
	return arms
}

// numberRounds turns the repeats of each arm into rounds from 1, whether they were counted from 0 or are seeds.
// It returns the most that an arm has.
func (c *collector) numberRounds(arms int) (rounds int) {
	numbers := make([]map[int32]int32, arms)
	for i := range numbers {
		numbers[i] = map[int32]int32{}
	}
	for _, a := range c.attempts {
		numbers[c.sources[a.source].arm][a.repeat] = 0
	}
	for _, number := range numbers {
		for i, repeat := range slices.Sorted(maps.Keys(number)) {
			number[repeat] = int32(i + 1)
		}
		rounds = max(rounds, len(number))
	}
	for i := range c.attempts {
		a := &c.attempts[i]
		a.repeat = numbers[c.sources[a.source].arm][a.repeat]
	}
	return rounds
}

// checkPairs refuses an attempt that is there twice, and arms that cannot be compared on any task.
func (c *collector) checkPairs(arms []*arm, rounds int) error {
	// Room is set aside for every task in every arm and round, so a few rows must not stand for very many.
	switch cells := float64(len(c.tasks)) * float64(len(arms)) * float64(rounds); {
	case cells > 200_000 && cells > 20*float64(len(c.attempts)):
		return fmt.Errorf("%s are too few for %s, %s and %s\nhint: give each task the same id in every arm, and number its repeats 1, 2, 3",
			plain.Count(len(c.attempts), "attempt"), plain.Count(len(c.tasks), "task"), plain.Count(len(arms), "arm"), plain.Count(rounds, "round"))
	case cells > ledger.MaxAttempts:
		return errTooManyAttempts
	}
	cells := make([]int32, len(c.tasks)*rounds*len(arms)) // each attempt's index, plus 1
	for i := range c.attempts {
		a := &c.attempts[i]
		arm := c.sources[a.source].arm
		cell := &cells[(int(a.task)*rounds+int(a.repeat)-1)*len(arms)+arm]
		if *cell > 0 {
			also := ""
			if first := &c.attempts[*cell-1]; first.line > 0 {
				also = fmt.Sprintf(", here and on line %d", first.line)
			}
			return fmt.Errorf("%s: task %s has the same repeat twice in arm %s%s\nhint: remove one of them, or give it another repeat",
				c.place(a), table.Quote(c.tasks[a.task].id), table.Quote(arms[arm].name), also)
		}
		*cell = int32(i + 1)
	}
	for block := range slices.Chunk(cells, len(arms)) {
		if !slices.Contains(block, 0) {
			return nil
		}
	}
	return c.unpaired(arms)
}

func (c *collector) unpaired(arms []*arm) error {
	text := "no task has a result in every arm, in the same round, so there is nothing to compare"
	for i, arm := range arms[:min(len(arms), 6)] {
		a := &c.attempts[slices.IndexFunc(c.attempts, func(a attemptEntry) bool { return c.sources[a.source].arm == i })]
		text += fmt.Sprintf("\n%s: arm %s starts with task %s", c.place(a), table.Quote(arm.name), table.Quote(c.tasks[a.task].id))
	}
	return errors.New(text + "\nhint: tasks are paired by their ids, so give results on the same tasks")
}
