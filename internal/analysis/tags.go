package analysis

import (
	"cmp"
	"maps"
	"slices"

	"worthit/internal/analysis/stat"
)

// A Tag is the results of the tasks that carry it.
type Tag struct {
	Tag      string             `json:"tag"`
	Tasks    int                `json:"tasks"`
	Attempts int                `json:"attempts"` // in each arm
	Correct  map[string]int     `json:"correct"`
	Accuracy map[string]float64 `json:"accuracy"`
}

func (s *Summary) byTag() {
	tags := map[string]*Tag{}
	for _, t := range s.Analysed {
		for i, name := range t.Tags {
			if slices.Contains(t.Tags[:i], name) {
				continue
			}
			if tags[name] == nil {
				tags[name] = &Tag{Tag: name, Correct: map[string]int{}, Accuracy: map[string]float64{}}
			}
			tag := tags[name]
			tag.Tasks++
			tag.Attempts += t.Repeats
			for j, arm := range s.Arms {
				tag.Correct[arm.Name] += t.Correct(j)
				tag.Accuracy[arm.Name] = float64(tag.Correct[arm.Name]) / float64(tag.Attempts)
			}
		}
	}
	for _, name := range slices.Sorted(maps.Keys(tags)) {
		s.Tags = append(s.Tags, *tags[name])
	}
	if len(tags) > 0 && s.Baseline == nil {
		for _, c := range s.Comparisons {
			c.Routing = s.route(c)
		}
	}
}

// worthRouting is the least saving for which a router is worth maintaining.
const worthRouting = 0.15

// Routing is the result of sending only some tags to the costlier arm of a
// comparison. A task goes by its first tag.
type Routing struct {
	DearerArm *Arm     `json:"-"`
	Dearer    string   `json:"dearer"`
	Cheaper   string   `json:"cheaper"`
	Tags      []string `json:"tags"` // on which the costlier arm won; "" stands for tasks without one
	Others    int      `json:"other_tags"`
	HeldOut   string   `json:"held_out"` // "repeats", or "tasks" when there is only one repeat to go by

	// Each attempt is routed without a look at itself, so a lucky result cannot raise these.
	Accuracy float64  `json:"accuracy"`
	PassCost *float64 `json:"cost_per_pass_usd"`
	Saving   float64  `json:"saving"`  // the share of the costlier arm's cost, or of its time, that routing saves
	Measure  string   `json:"measure"` // "cost", or "time" when the cost is unknown or nothing

	// Keeps is set when the costlier arm has been shown to win somewhere and
	// routing keeps some of that gain, and Advised when the saving is also worth the trouble.
	Keeps   bool `json:"-"`
	Advised bool `json:"advised"`
}

// route cross-fits the choice of tags: each fold is sent to the costlier arm only
// if that arm won the tag outright in the other folds.
func (s *Summary) route(c *Comparison) *Routing {
	r := &Routing{HeldOut: "repeats", Measure: "cost"}
	if s.Run.FirstOnly || s.Run.Blocks == s.Run.Tasks {
		r.HeldOut = "tasks"
	}
	cheap, costly := c.BaselineIndex, c.ArmIndex
	expense, extra := func(row *Row) float64 { return row.cost }, c.ExtraCost
	if extra == nil || *s.Arms[cheap].Cost+*s.Arms[costly].Cost == 0 {
		r.Measure, expense, extra = "time", func(row *Row) float64 { return row.LatencyMS }, c.ExtraSeconds
	}
	if extra != nil && *extra < 0 {
		cheap, costly = costly, cheap
	}
	r.DearerArm, r.Dearer, r.Cheaper = s.Arms[costly], s.Arms[costly].Name, s.Arms[cheap].Name

	gains := s.gainsByTag(cheap, costly)
	if len(gains) < 2 {
		return nil
	}
	var correct int
	var cost, routed, unrouted float64
	for _, t := range s.Tasks {
		for repeat, block := range t.counted() {
			gain := gains[firstTag(t)]
			heldOut := gain.byRepeat[repeat-1]
			if r.HeldOut == "tasks" {
				heldOut = t.Correct(costly) - t.Correct(cheap)
			}
			row := &block[cheap]
			if gain.total > heldOut {
				row = &block[costly]
			}
			correct, cost = correct+countIf(row.Correct()), cost+row.cost
			routed, unrouted = routed+expense(row), unrouted+expense(&block[costly])
		}
	}
	r.Accuracy = float64(correct) / float64(s.Run.Blocks)
	if c.ExtraCost != nil {
		r.PassCost = scale(&cost, float64(s.Run.PassTasks), float64(s.Run.Blocks))
	}
	if unrouted > 0 {
		r.Saving = roundSum(1 - routed/unrouted)
	}
	for _, tag := range slices.Sorted(maps.Keys(gains)) {
		if gains[tag].total > 0 {
			r.Tags = append(r.Tags, tag)
		}
	}
	r.Others = len(gains) - len(r.Tags)
	wins := c.Is(Better) && costly == c.ArmIndex || c.Is(Worse) && costly == c.BaselineIndex
	r.Keeps = r.Others > 0 && correct > s.Arms[cheap].Correct && (wins || s.winsSomeTag(gains))
	r.Advised = r.Keeps && r.Saving >= worthRouting
	return r
}

// firstTag is "" for a task with no tag. No tag is itself empty.
func firstTag(t *Task) string { return cmp.Or(t.Tags...) }

// A tagGain is the costlier arm's passes less the cheaper one's, on one tag.
type tagGain struct {
	total    int
	byRepeat []int
	pairs    []stat.Pair // of the tasks that the test can learn from
}

func (s *Summary) gainsByTag(cheap, costly int) map[string]*tagGain {
	gains := map[string]*tagGain{}
	for _, t := range s.Analysed {
		gain := gains[firstTag(t)]
		if gain == nil {
			gain = &tagGain{byRepeat: make([]int, len(s.Run.ByRepeat))}
			gains[firstTag(t)] = gain
		}
		for repeat, block := range t.counted() {
			d := countIf(block[costly].Correct()) - countIf(block[cheap].Correct())
			gain.total += d
			gain.byRepeat[repeat-1] += d
		}
		if p := s.tested(t, cheap, costly, (*Row).Correct); p.A+p.B > 0 && p.A+p.B < 2*p.Repeats {
			gain.pairs = append(gain.pairs, p)
		}
	}
	return gains
}

// winsSomeTag reports whether the costlier arm's gain on some tag is significant,
// allowing for having looked at every tag in every comparison. It finds the
// gain that a loss on other tags hides from the verdict.
func (s *Summary) winsSomeTag(gains map[string]*tagGain) bool {
	level := s.alpha / float64(len(gains)*len(s.Comparisons))
	for _, gain := range gains {
		// A gain of one standard deviation is far from any level, and the exact test is slow.
		if gain.total > 0 && gain.total*gain.total >= len(gain.pairs) && stat.Rejects(stat.Stratified(gain.pairs), level) {
			return true
		}
	}
	return false
}
