package analysis

import (
	"maps"
	"slices"
)

// A Tag is the results of the tasks that carry it.
type Tag struct {
	Tag      string             `json:"tag"`
	Tasks    int                `json:"tasks"`
	Attempts int                `json:"attempts"` // in each arm
	Correct  map[string]int     `json:"correct"`
	Accuracy map[string]float64 `json:"accuracy"`
}

// Routing is the result of sending only some tags to the dearer arm of a
// comparison. A task goes by its first tag.
type Routing struct {
	Dearer  string   `json:"dearer"`
	Cheaper string   `json:"cheaper"`
	Tags    []string `json:"tags"` // on which the dearer arm won; "" stands for tasks without one
	Others  int      `json:"other_tags"`
	HeldOut string   `json:"held_out"` // "repeats", or "tasks" when there is only one repeat to go by

	// Each attempt is routed without a look at itself, so luck earns nothing.
	Accuracy float64  `json:"accuracy"`
	PassCost *float64 `json:"cost_per_pass_usd"`
}

func (s *Summary) byTag() {
	tags := map[string]*Tag{}
	for _, t := range s.Tasks {
		for i, name := range t.Tags {
			if t.Repeats == 0 || slices.Contains(t.Tags[:i], name) {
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

// route cross-fits the choice of tags: each fold is sent to the dearer arm only
// if that arm won the tag outright in the other folds.
func (s *Summary) route(c *Comparison) *Routing {
	cheap, dear := c.BaselineIndex, c.ArmIndex
	if c.ExtraCost != nil && *c.ExtraCost < 0 {
		cheap, dear = dear, cheap
	}
	r := &Routing{Dearer: s.Arms[dear].Name, Cheaper: s.Arms[cheap].Name, HeldOut: "repeats"}
	if s.Run.FirstOnly || s.Run.Blocks == s.Run.Tasks {
		r.HeldOut = "tasks"
	}
	type fold struct {
		tag    string
		number int
	}
	each := func(visit func(fold, []Row)) {
		for i, t := range s.Tasks {
			for repeat, block := range t.Blocks() {
				f := fold{number: repeat}
				if r.HeldOut == "tasks" {
					f.number = i
				}
				if len(t.Tags) > 0 {
					f.tag = t.Tags[0]
				}
				if block[0].Counted {
					visit(f, block)
				}
			}
		}
	}
	gain, foldGain := map[string]int{}, map[fold]int{}
	each(func(f fold, block []Row) {
		d := one(block[dear].Correct()) - one(block[cheap].Correct())
		gain[f.tag] += d
		if d != 0 {
			foldGain[f] += d
		}
	})
	if len(gain) < 2 {
		return nil
	}
	var correct, cost float64
	each(func(f fold, block []Row) {
		row := &block[cheap]
		if gain[f.tag]-foldGain[f] > 0 {
			row = &block[dear]
		}
		correct, cost = correct+float64(one(row.Correct())), cost+row.cost
	})
	r.Accuracy = correct / float64(s.Run.Blocks)
	if c.ExtraCost != nil {
		r.PassCost = scale(&cost, float64(s.Run.Tasks), float64(s.Run.Blocks))
	}
	for _, tag := range slices.Sorted(maps.Keys(gain)) {
		if gain[tag] > 0 {
			r.Tags = append(r.Tags, tag)
		}
	}
	r.Others = len(gain) - len(r.Tags)
	return r
}
