package review

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"worthit/internal/analysis"
)

// Why says what keeps an arm from taking more attempts, by the sources' arm that is most like it.
func (m *Match) Why(arm int) (string, error) {
	var best struct {
		source    *Source
		arm, rank int
		list      []string
	}
	for _, s := range m.sources {
		for oldArm, was := range s.Settings.Arms {
			list, err := m.differences(s, oldArm, arm)
			if err != nil {
				return "", err
			}
			rank := 2 * len(list)
			if was.Name != m.Settings.Arms[arm].Name {
				rank++
			}
			if best.source == nil || rank < best.rank {
				best.source, best.arm, best.rank, best.list = s, oldArm, rank, list
			}
		}
	}
	if best.source == nil {
		return "the earlier ledger is empty", nil
	}
	s := best.source
	against := fmt.Sprintf("against arm %s of %s, ", s.Settings.Arms[best.arm].Name, s.Path)
	if len(best.list) > 0 {
		return against + strings.Join(best.list, "; "), nil
	}
	stored := map[analysis.Fingerprint]*analysis.Task{}
	for _, t := range s.records.Run.Tasks {
		stored[t.Fingerprint()] = t
	}
	fresh := 0
	for i := range m.Tasks {
		if m.offered[i*len(m.Settings.Arms)+arm] {
			continue
		}
		fresh++
		task := m.task(i)
		old := cmp.Or(stored[analysis.FingerprintOf(task)], s.records.Run.Task(task.ID))
		if old == nil {
			continue
		}
		// An id alone may be a row's number, but a question changes with the columns that are sent.
		was, err := s.records.task(old.Ref)
		if err != nil || was.Question == task.Question || !slices.Equal(s.Settings.Variables(), m.Settings.Variables()) {
			return against + taskDifference(s.asker(), best.arm, was, m.today, arm, task), err
		}
	}
	if 2*fresh > len(m.Tasks) {
		return fmt.Sprintf("%s does not have the questions of %d of the %d tasks", s.Path, fresh, len(m.Tasks)), nil
	}
	return s.Path + " has no more attempts with these requests, apart from any errors", nil
}
