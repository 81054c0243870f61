package results

import (
	"cmp"
	"errors"
	"fmt"
	"maps"
	"slices"

	"worthit/internal/analysis"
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
			keys[c.sources[a.source]] = append(list, key{a.task, a.repeat - c.sources[a.source].repeatOffset})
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
			if i := slices.IndexFunc(arms, func(a *arm) bool { return alike(a.first(), s) }); i >= 0 && s.tool == analysis.FlatTable {
				c.remark(fmt.Sprintf("%s: arm %s has the same tasks and rounds as in %s, so it is read as another arm; "+
					"for more rounds of one arm, give them other numbers in a column named repeat", s.path, table.Quote(s.Name), arms[i].first().path))
			}
			arms, taken = append(arms, &arm{}), append(taken, map[key]bool{})
		}
		arms[s.arm].sources = append(arms[s.arm].sources, s)
		for _, k := range keys[s] {
			taken[s.arm][k] = true
		}
	}
	return arms
}

// numberRounds turns the repeats into rounds from 1, and returns how many there are.
func (c *collector) numberRounds(arms int) (rounds int) {
	all, perTask := make([]*attemptEntry, len(c.attempts)), make([]int32, len(c.tasks))
	for i := range c.attempts {
		a := &c.attempts[i]
		all[i], a.repeat = a, a.repeat-c.sources[a.source].repeatOffset
		perTask[a.task]++
	}
	repeats, distinct := c.repeatsOf(all, arms), 0
	for _, numbers := range repeats {
		distinct += len(numbers)
	}
	if distinct <= 2*int(slices.Max(perTask)) {
		return c.number(all, repeats)
	}
	// Each task has numbers of its own, such as row numbers, seeds or times.
	slices.SortFunc(all, func(a, b *attemptEntry) int { return cmp.Compare(a.task, b.task) })
	for _, n := range perTask {
		rounds, all = max(rounds, c.number(all[:n], c.repeatsOf(all[:n], arms))), all[n:]
	}
	return rounds
}

// repeatsOf lists each arm's repeats, once each and in order.
func (c *collector) repeatsOf(attempts []*attemptEntry, arms int) [][]int32 {
	repeats := make([][]int32, arms)
	for _, a := range attempts {
		arm := c.sources[a.source].arm
		repeats[arm] = append(repeats[arm], a.repeat)
	}
	for arm := range repeats {
		slices.Sort(repeats[arm])
		repeats[arm] = slices.Compact(repeats[arm])
	}
	return repeats
}

// number pairs attempts by their repeats. An arm that counts from 0 is moved up by one, if more repeats then agree.
// Where none agree they are seeds, and are paired in order. The rounds that every arm has come first.
func (c *collector) number(attempts []*attemptEntry, repeats [][]int32) (rounds int) {
	type keyOf func(arm, index int) int32
	var key keyOf
	var holders map[int32]int // how many arms have each key
	most := 0
	for i, way := range []keyOf{
		func(arm, i int) int32 { return repeats[arm][i] },
		func(arm, i int) int32 { return repeats[arm][i] + 1 - min(1, repeats[arm][0]) },
		func(_, i int) int32 { return int32(i) },
	} {
		count, shared := map[int32]int{}, 0
		for arm := range repeats {
			for j := range repeats[arm] {
				if count[way(arm, j)]++; count[way(arm, j)] == len(repeats) {
					shared++
				}
			}
		}
		if most == 0 || i == 1 && shared > most {
			key, holders, most = way, count, shared
		}
	}
	order := slices.SortedFunc(maps.Keys(holders), func(a, b int32) int { return cmp.Or(holders[b]-holders[a], cmp.Compare(a, b)) })
	round := make(map[int32]int32, len(order))
	for i, k := range order {
		round[k] = int32(i + 1)
	}
	for _, a := range attempts {
		arm := c.sources[a.source].arm
		i, _ := slices.BinarySearch(repeats[arm], a.repeat)
		a.repeat = round[key(arm, i)]
	}
	return len(order)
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
