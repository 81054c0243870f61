package report

import (
	"cmp"
	"fmt"
	"math"
	"regexp"
	"slices"
	"strings"

	"worthit/internal/analysis"
	"worthit/internal/plain"
)

// largest picks the tasks to list: all of a short run's in their own order, or
// else those where size is furthest from zero. more says what that left out.
func largest(s *analysis.Summary, size func(*analysis.Task, *analysis.Comparison) float64) (shown []*analysis.Task, more string) {
	if s.Run.Tasks <= listed {
		return s.Analysed, ""
	}
	type sized struct {
		task *analysis.Task
		size float64
	}
	// Both directions get a place, so that many gains cannot hide the few losses.
	var ends [2][]sized
	for _, t := range s.Tasks {
		var most float64
		for _, c := range s.Comparisons {
			if x := size(t, c); math.Abs(x) > math.Abs(most) {
				most = x
			}
		}
		end := &ends[0]
		if most < 0 {
			end = &ends[1]
		}
		if most != 0 && (len(*end) < listed || math.Abs(most) > (*end)[listed-1].size) {
			*end = append(*end, sized{t, math.Abs(most)})
			slices.SortStableFunc(*end, func(a, b sized) int { return cmp.Compare(b.size, a.size) })
			*end = (*end)[:min(len(*end), listed)]
		}
	}
	for i, end := range ends {
		for _, entry := range end[:min(len(end), max(listed/2, listed-len(ends[1-i])))] {
			shown = append(shown, entry.task)
		}
	}
	if len(shown) == 0 {
		return nil, ""
	}
	return shown, fmt.Sprintf(" The list has %d of %s: those with the largest differences each way.", len(shown), plain.Count(s.Run.Tasks, "task"))
}

// generatedID matches the id that a task gets when its file gives it none.
var generatedID = regexp.MustCompile(`^t_[0-9a-v]{8}(_\d+)?$`)

// taskLabel is a task's id and, where that says nothing, the start of its question.
func taskLabel(source Source, t *analysis.Task) string {
	if generatedID.MatchString(t.ID) {
		if task, err := source.Task(t.Ref); err == nil {
			return plain.Clip(t.ID+" "+task.Question, 48)
		}
	}
	return name(t.ID)
}

// tasksTitle is how the page knows the section that its grid replaces.
func tasksTitle(s *analysis.Summary) string {
	if byScore(s) {
		return "Mean score by task"
	}
	return "Correct by task"
}

func tasksSection(r Report) section {
	s := r.Summary
	shown, more := largest(s, func(t *analysis.Task, c *analysis.Comparison) float64 { return float64(t.Gain(c)) })
	if len(shown) == 0 {
		return section{}
	}
	table := part{Rows: newArmTable(s).Rows, align: "l" + strings.Repeat("r", len(s.Arms)) + "l", tones: []tone{neutral}}
	table.Rows[0] = append(table.Rows[0], "")
	var flagged, proven bool
	for _, t := range shown {
		row := []string{taskLabel(r.Source, t)}
		for i := range s.Arms {
			row = append(row, taskResult(s, t, i))
		}
		flag, rowTone := flags(s, t)
		flagged, proven = flagged || flag != "", proven || strings.Contains(flag, "*")
		table.Rows, table.tones = append(table.Rows, append(row, flag)), append(table.tones, rowTone)
	}
	sec := section{Title: tasksTitle(s), Parts: []part{table}}
	if flagged {
		sec.Parts = append(sec.Parts, paragraph(flagsNote(s, proven)+more, quiet))
	}
	return sec
}

// oneRound reports whether no task has more than one result in an arm, which cannot show that the arm helped or hurt it.
func oneRound(s *analysis.Summary) bool { return s.Run.Blocks == s.Run.Tasks }

func flagsNote(s *analysis.Summary, proven bool) string {
	switch {
	case oneRound(s):
		return "With one attempt at each task, any of these may be luck."
	case proven:
		return "Any of these may be luck, but for the starred ones, which survive Holm's correction."
	}
	return "Any one of these may be luck."
}

// taskFlag says whether c's arm helped or hurt a task, with a star if that is proven. One round cannot show either.
func taskFlag(t *analysis.Task, c *analysis.Comparison) (flag string) {
	up, down := "helped", "hurt"
	if t.Repeats == 1 {
		up, down = "did better", "did worse"
	}
	if gain := t.Gain(c); gain > 0 {
		flag = up
	} else if gain < 0 {
		flag = down
	}
	if c.Proven[t] {
		flag += "*"
	}
	return flag
}

// flags says which arms helped or hurt a task.
func flags(s *analysis.Summary, t *analysis.Task) (string, tone) {
	var words []string
	for _, c := range s.Comparisons {
		flag := taskFlag(t, c)
		if flag != "" && len(s.Comparisons) > 1 {
			words = append(words, asNoun(shortOf(s, c.Arm))+" "+flag)
		} else if flag != "" {
			words = append(words, flag)
		}
	}
	switch gain, loss := t.Extremes(); {
	case loss > 0:
		return strings.Join(words, ", "), bad
	case gain > 0:
		return strings.Join(words, ", "), good
	}
	return "", neutral
}

func tagsSection(s *analysis.Summary) section {
	// Tags of one task each, such as the subjects of emails, would repeat the table of tasks.
	if !slices.ContainsFunc(s.Tags, func(t analysis.Tag) bool { return t.Tasks > 1 }) || len(s.Tags) == 1 && s.Tags[0].Tasks == s.Run.Tasks {
		return section{}
	}
	tags := slices.SortedStableFunc(slices.Values(s.Tags), func(a, b analysis.Tag) int { return b.Tasks - a.Tasks })
	t, title := newArmTable(s), "Accuracy by tag"
	cell := func(tag analysis.Tag, arm string) string { return plain.Percent(tag.Accuracy[arm]) }
	if byScore(s) {
		title, cell = "Mean score by tag", func(tag analysis.Tag, arm string) string { return meanWords(tag.MeanScore[arm]) }
	}
	for _, tag := range tags[:min(len(tags), listed)] {
		t.row(fmt.Sprintf("%s (%s)", name(tag.Tag), plain.Count(tag.Tasks, "task")),
			func(a *analysis.Arm) string {
				if _, met := tag.Accuracy[a.Name]; !met {
					return "-" // it was dropped first
				}
				return cell(tag, a.Name)
			})
	}
	sec := section{Title: title, Parts: []part{t.part}}
	if len(tags) > listed {
		sec.Parts = append(sec.Parts, paragraph(fmt.Sprintf("These are the %d commonest of %s.", listed, plain.Count(len(tags), "tag")), quiet))
	}
	for _, c := range s.Comparisons {
		if r := c.Routing; r != nil && r.Keeps {
			sec.Parts = append(sec.Parts, paragraph(routing(s, r), neutral))
		}
	}
	return sec
}

func routing(s *analysis.Summary, r *analysis.Routing) string {
	tags := make([]string, len(r.Tags))
	for i, tag := range r.Tags {
		tags[i] = cmp.Or(name(tag), "tasks with no tag or a rare one")
	}
	result := func(accuracy float64, cost *float64) string {
		if cost == nil {
			return plain.Percent(accuracy)
		}
		return plain.Percent(accuracy) + " at " + plain.USD(*cost) + " a round"
	}
	gives := fmt.Sprintf("sending it %s, and the rest to %s, gives %s, against %s for everything", plain.Clip(plain.List(tags), 200),
		asNoun(shortOf(s, r.Cheaper)), result(r.Accuracy, r.PassCost), result(*r.DearerArm.Accuracy, r.DearerArm.PassCost))
	if !r.Advised {
		return fmt.Sprintf("Using %s only where it pays saves little %s: %s (cross-fitted).", asNoun(shortOf(s, r.Dearer)), r.Measure, gives)
	}
	return fmt.Sprintf("Use %s only where it pays: %s. That saves %.0f%% of the %s. "+
		"Each task was routed by the other tasks alone; confirm it on new ones.",
		whole(r.Dearer), gives, 100*r.Saving, r.Measure)
}
