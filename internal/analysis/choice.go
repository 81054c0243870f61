package analysis

import "worthit/internal/analysis/stat"

// DefaultMargin is the smallest difference that matters, as a share, where the user names none.
const DefaultMargin = 0.05

// A Question is what the user asks of a run beyond its verdicts. The zero value asks nothing.
type Question struct {
	Against string  // the arm that the others are compared with; "" for the first
	Margin  float64 // the smallest difference that matters, as a share; 0 if not given
	Volume  int     // requests a month; 0 if not given
	Value   float64 // what a right answer is worth over a wrong one, in USD; 0 if not given
}

// A Pick is the cheapest arm shown to be within Margin of the best, on these tasks and by the metric that decides.
// With a --baseline it is among the run's own arms.
type Pick struct {
	Arm    *string `json:"arm"` // nil when none can be named, and then Reason says why
	Margin float64 `json:"margin"`
	Reason Reason  `json:"reason,omitempty"`

	// These three are cheapest first, with unknown costs last. They are empty if the run cannot be believed or
	// has nothing to compare.
	Standings []Standing `json:"standings"`
	Undecided []string   `json:"undecided"` // cheaper than Arm; all that are undecided when none is named
	RuledOut  []string   `json:"ruled_out"`

	// The rest says what would settle it, when no arm is shown to be within Margin.
	SmallestMargin *float64 `json:"smallest_margin"`     // Nearest is within any margin above it
	Nearest        *string  `json:"smallest_margin_arm"` // nil with SmallestMargin
	Plan           *Plan    `json:"plan"`                // a fresh run with more repeats; nil where repeats cannot help
	TasksNeeded    *int     `json:"tasks_needed"`        // or this many tasks in all, at this run's repeats
}

// A Standing is how far one arm is from the best of the others.
type Standing struct {
	Arm     string        `json:"arm"`
	Figures *Arm          `json:"-"`
	Status  Status        `json:"status"`
	Lead    stat.Interval `json:"lead_interval"` // the arm less the best other one; below zero it is behind
}

// A Status is what has been shown of an arm's distance from the best.
type Status string

// An Open arm has been shown neither to be within the margin nor to be outside it.
const (
	WithinMargin Status = "within_margin"
	Open         Status = "undecided"
	RuledOut     Status = "ruled_out"
)

// A Reason is why a pick names no arm, or why a payoff has no figures.
type Reason string

// The empty Reason says that nothing stood in the way.
const (
	NoneQualifies Reason = "none_qualifies"  // pick: no arm is shown to be within the margin
	OneArm        Reason = "one_arm"         // pick: there is nothing to choose between
	RestsOnErrors Reason = "rests_on_errors" // pick: it is another without the blocks that hold a fault
	UnknownCost   Reason = "unknown_cost"    // an arm has no price, or over 5% of its requests no usage
	NotTrusted    Reason = "untrusted"       // the run has a fatal warning
	TooFewTasks   Reason = "too_few_tasks"   // a pick needs a complete block, and a payoff two units
	StoppedEarly  Reason = "stopped_early"   // for a pick, only when scores decide
)

// A Payoff is what an arm is worth against its baseline, on tasks like these and by the metric that decides.
type Payoff struct {
	Reason    Reason     `json:"reason,omitempty"`    // why all else is nil
	Net       *Estimate  `json:"net_per_request_usd"` // needs a value, as does Verdict
	Verdict   *Worth     `json:"verdict"`
	BreakEven *BreakEven `json:"break_even"`
}

// A Worth is the sign of a net gain, allowing for the other comparisons.
type Worth string

// Unclear does not say that the arms are worth the same.
const (
	Pays    Worth = "pays"
	Loses   Worth = "loses"
	Unclear Worth = "unclear"
)

// BreakEven is the value of a right answer at which an arm and its baseline are worth the same.
type BreakEven struct {
	Case  Trade    `json:"case"`
	Value *float64 `json:"value_usd"` // only for PaysAbove and PaysBelow

	// The 95% interval: it spans the values at which the net gain could be zero. AtMost alone is nil
	// when it has no upper end. Both are nil when the net gain has the same sign at every value.
	AtLeast *float64 `json:"at_least_usd"`
	AtMost  *float64 `json:"at_most_usd"`
}

// A Trade is how an arm's observed gain and extra cost stand to each other.
type Trade string

// These go by the observed means, so they say how the arm looks and not what has been shown.
const (
	PaysAbove  Trade = "pays_above"  // better and dearer
	PaysBelow  Trade = "pays_below"  // worse and cheaper
	AlwaysPays Trade = "always_pays" // no worse and no dearer
	NeverPays  Trade = "never_pays"  // no better and no cheaper
)
