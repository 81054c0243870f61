package analysis

import (
	"worthit/internal/ledger"
	"worthit/internal/plain"
)

// NameColumns is the most that an arm's name can take if its row of a table is to fit a terminal.
const NameColumns = 22

func shortNames(arms []ledger.Arm) []string {
	names := make([]string, len(arms))
	for i, a := range arms {
		names[i] = a.Name
	}
	return plain.ShortNames(names, NameColumns)
}
