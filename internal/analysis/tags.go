package analysis

import (
	"maps"
	"slices"

	"worthit/internal/analysis/stat"
)

// A Tag is the results of the tasks that carry it.
type Tag struct {
	Tag      string             `json:"tag"`
	Tasks    int                `json:"tasks"`
	Attempts int                `json:"attempts"` // in each arm that was not dropped
	Correct  map[string]int     `json:"correct"`
	Accuracy map[string]float64 `json:"accuracy"` // it lacks an arm that was dropped before it met the tag

	MeanScore map[string]float64 `json:"mean_score,omitempty"`
	Made      []int              `json:"-"` // the attempts, by arm
	scores    []int              // by arm, with stat.Full for a pass
}

func (s *Summary) byTag() {
	tags := map[string]*Tag{}
	for _, t := range s.Analysed {
		for i, name := range t.Tags {
			if slices.Contains(t.Tags[:i], name) {
				continue
			}
			if tags[name] == nil {
				tags[name] = &Tag{Tag: name, Correct: map[string]int{}, Accuracy: map[string]float64{}, Made: make([]int, len(s.Arms))}
				if s.Run.Scored {
					tags[name].MeanScore, tags[name].scores = map[string]float64{}, make([]int, len(s.Arms))
				}
			}
			tag := tags[name]
			tag.Tasks++
			tag.Attempts += t.Repeats
			for j, arm := range s.Arms {
				tag.Correct[arm.Name] += t.Correct(j)
				if tag.Made[j] += t.Attempts(j); tag.Made[j] == 0 {
					continue
				}
				tag.Accuracy[arm.Name] = float64(tag.Correct[arm.Name]) / float64(tag.Made[j])
				if s.Run.Scored {
					tag.scores[j] += t.credit(Score, j)
					tag.MeanScore[arm.Name] = float64(tag.scores[j]) / float64(stat.Full*tag.Made[j])
				}
			}
		}
	}
	for _, name := range slices.Sorted(maps.Keys(tags)) {
		s.Tags = append(s.Tags, *tags[name])
	}
	if len(tags) > 0 && s.Baseline == nil && s.Run.Metric == Accuracy {
		for _, c := range s.Comparisons {
			if c.Blocks == s.Run.Blocks {
				c.Routing = s.route(c)
			}
		}
	}
}
