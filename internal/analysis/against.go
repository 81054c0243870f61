package analysis

import (
	"errors"
	"fmt"
	"slices"
	"strings"

	"worthit/internal/ledger"
	"worthit/internal/plain"
)

// Check refuses options that a run of these arms could not answer. earlier holds the arms
// of the --baseline ledger, if there is one.
func (o Options) Check(arms, earlier []ledger.Arm) error {
	names := (&ledger.Settings{Arms: arms}).ArmNames()
	switch {
	case o.Against == "":
	case earlier != nil:
		return errors.New("--against and --baseline both say what the arms are compared with\n" +
			"hint: keep --against for an arm of this run, or --baseline for the same arms of an earlier one")
	case !slices.Contains(names, o.Against):
		hint := "this run has " + armList(arms)
		if i := slices.Index(shortNames(arms), strings.ReplaceAll(o.Against, "...", "…")); i >= 0 {
			hint = "the report shortens long names, so give the whole one: --against " + plain.Command(names[i])
		} else if near, ok := plain.Nearest(o.Against, names); ok {
			hint = "did you mean " + near + "? This run has " + armList(arms)
		}
		return fmt.Errorf("--against: there is no arm %q\nhint: %s", o.Against, hint)
	}
	return o.checkRules(arms, earlier)
}

// base is the index of the arm that the others are compared with.
func (q Question) base(arms []ledger.Arm) int {
	return max(0, slices.IndexFunc(arms, func(a ledger.Arm) bool { return a.Name == q.Against }))
}

// pairs lists the comparisons, each as the indexes of its baseline and its arm.
func (q Question) pairs(arms []ledger.Arm) (pairs [][2]int) {
	base := q.base(arms)
	for arm := range arms {
		if arm != base {
			pairs = append(pairs, [2]int{base, arm})
		}
	}
	return pairs
}
