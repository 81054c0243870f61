package analysis

import (
	"cmp"
	"maps"
	"slices"

	"worthit/internal/analysis/stat"
)

const (
	worthRouting = 0.15 // the least saving for which a router is worth maintaining
	leastUnits   = 6    // of a tag that is routed; the sign-flip test can show nothing with fewer
)

// Routing is the result of sending only some tags to the costlier arm of a
// comparison. A task goes by its first tag.
type Routing struct {
	DearerArm *Arm     `json:"-"`
	Dearer    string   `json:"dearer"`
	Cheaper   string   `json:"cheaper"`
	Tags      []string `json:"tags"` // on which the costlier arm won; "" stands for tasks with no tag or a rare one
	Others    int      `json:"other_tags"`
	HeldOut   string   `json:"held_out"` // always "tasks"

	// Each unit is routed by the other units alone, as a new task would be.
	Accuracy float64  `json:"accuracy"`
	PassCost *float64 `json:"cost_per_pass_usd"`
	Saving   float64  `json:"saving"`  // the share of the costlier arm's cost, or of its time, that routing saves
	Measure  string   `json:"measure"` // "cost", or "time" when the cost is unknown or nothing

	// Keeps is set when the costlier arm has been shown to win somewhere, the tags have been shown to
	// differ, and routing keeps some of the gain. Advised is set when the saving is also worth the trouble.
	Keeps   bool `json:"-"`
	Advised bool `json:"advised"`
}

// route cross-fits the choice of tags: a unit's tasks are sent to the costlier arm
// only if that arm won their tag in the other units.
func (s *Summary) route(c *Comparison) *Routing {
	r := &Routing{HeldOut: "tasks", Measure: "cost"}
	cheap, costly := c.BaselineIndex, c.ArmIndex
	expense, extra := s.comparedCost, c.ExtraCost
	if extra == nil || *s.Arms[cheap].Cost+*s.Arms[costly].Cost == 0 {
		r.Measure, expense, extra = "time", func(block []Row, arm int) float64 { return block[arm].LatencyMS }, c.ExtraSeconds
	}
	if r.Measure == "time" && s.Arms[cheap].untimed+s.Arms[costly].untimed > 0 {
		return nil // neither arm is known to be the costlier
	}
	if extra != nil && *extra < 0 {
		cheap, costly = costly, cheap
	}
	r.DearerArm, r.Dearer, r.Cheaper = s.Arms[costly], s.Arms[costly].Name, s.Arms[cheap].Name

	gains := s.gainsByTag(cheap, costly)
	var common [][]stat.Pair
	for _, tag := range slices.Sorted(maps.Keys(gains)) {
		if gain := gains[tag]; len(gain.units) >= leastUnits {
			common = append(common, gain.units)
			if gain.total > 0 {
				r.Tags = append(r.Tags, tag)
			}
		}
	}
	if len(common) < 2 {
		return nil
	}
	var correct int
	var cost, routed, unrouted float64
	s.eachTagged(gains, func(t *Task, gain *tagGain, unit int) {
		arm, own := cheap, gain.units[unit]
		if len(gain.units) >= leastUnits && gain.total > own.B-own.A {
			arm = costly
		}
		for _, block := range t.counted() {
			correct, cost = correct+countIf(block[arm].Correct()), cost+s.comparedCost(block, arm)
			routed, unrouted = routed+expense(block, arm), unrouted+expense(block, costly)
		}
	})
	r.Accuracy = float64(correct) / float64(s.Run.Blocks)
	if c.ExtraCost != nil {
		r.PassCost = scale(&cost, float64(s.Run.PassTasks), float64(s.Run.Blocks))
	}
	if unrouted > 0 {
		r.Saving = roundSum(1 - routed/unrouted)
	}
	r.Others = len(common) - len(r.Tags)
	wins := c.Is(Better) && costly == c.ArmIndex || c.Is(Worse) && costly == c.BaselineIndex
	r.Keeps = r.Others > 0 && len(r.Tags) > 0 && correct > s.Arms[cheap].Correct &&
		stat.Rejects(stat.GainsDiffer(common), s.alpha) && (wins || s.winsSomeTag(common))
	r.Advised = r.Keeps && r.Saving >= worthRouting
	return r
}

// firstTag is "" for a task with no tag. No tag is itself empty.
func firstTag(t *Task) string { return cmp.Or(t.Tags...) }

// A tagGain is how the costlier arm (B) did against the cheaper one (A) on one tag.
type tagGain struct {
	total int         // B less A
	units []stat.Pair // each unit's tasks with the tag, added up

	met, lastMet int // for eachTagged: the tag's units so far, and which unit of the run the last was
}

// gainsByTag has the tags with enough units, and "" for all other tasks.
func (s *Summary) gainsByTag(cheap, costly int) map[string]*tagGain {
	gains := map[string]*tagGain{"": {}}
	for _, tag := range s.Tags {
		if tag.Tasks >= leastUnits {
			gains[tag.Tag] = &tagGain{}
		}
	}
	s.eachTagged(gains, func(*Task, *tagGain, int) {})
	maps.DeleteFunc(gains, func(tag string, gain *tagGain) bool { return tag != "" && gain.met < leastUnits })
	s.eachTagged(gains, func(t *Task, gain *tagGain, unit int) {
		if unit == len(gain.units) {
			gain.units = append(gain.units, stat.Pair{})
		}
		p := s.tested(t, cheap, costly, (*Row).Correct)
		gain.total, gain.units[unit] = gain.total+p.B-p.A, gain.units[unit].Plus(p)
	})
	return gains
}

// eachTagged visits each analysed task, with the entry for its tag and the place of its unit among that tag's units.
func (s *Summary) eachTagged(gains map[string]*tagGain, visit func(t *Task, gain *tagGain, unit int)) {
	for _, gain := range gains {
		gain.met, gain.lastMet = 0, 0
	}
	number := 0
	for unit := range s.units() {
		number++
		for _, t := range unit {
			gain := cmp.Or(gains[firstTag(t)], gains[""])
			if gain.lastMet != number {
				gain.met, gain.lastMet = gain.met+1, number
			}
			visit(t, gain, gain.met-1)
		}
	}
}

// winsSomeTag reports whether the costlier arm's gain on some tag is significant,
// allowing for having looked at every tag in every comparison. It finds the
// gain that a loss on other tags hides from the verdict.
func (s *Summary) winsSomeTag(tags [][]stat.Pair) bool {
	level := s.alpha / float64(len(tags)*len(s.Comparisons))
	return slices.ContainsFunc(tags, func(units []stat.Pair) bool {
		gain, squares := 0, 0
		for _, p := range units {
			gain, squares = gain+p.B-p.A, squares+(p.B-p.A)*(p.B-p.A)
		}
		// A gain of one standard deviation is far from any level, and the exact test is slow.
		return gain > 0 && gain*gain >= squares && stat.Rejects(stat.SignFlip(units), level)
	})
}
