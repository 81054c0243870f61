package report

import (
	"fmt"
	"net/url"
	"slices"
	"strings"

	"worthit/internal/analysis"
	"worthit/internal/plain"
)

// armSettings says what an arm is, since its name may not.
func armSettings(s *analysis.Summary, a *analysis.Arm) string {
	var facts []string
	if a.Settings.Agent != "" {
		facts = append(facts, "agent "+plain.Abridge(a.Agent, legendColumns))
	}
	if own := ownVariables(s, a); own != nil {
		facts = append(facts, plain.Clip(strings.Join(own, " "), legendColumns))
	}
	if a.Model != "" {
		facts = append(facts, whole(a.Model))
	}
	switch {
	case a.Effort == "none":
		facts = append(facts, "thinking off")
	case a.Effort != "" && strings.Trim(a.Effort, "0123456789") == "":
		facts = append(facts, "thinking on, up to "+pageName(a.Effort)+" tokens")
	case a.Effort != "":
		facts = append(facts, "thinking on, at effort "+pageName(a.Effort))
	case slices.ContainsFunc(s.Arms, func(other *analysis.Arm) bool { return other.Effort != "" }):
		facts = append(facts, "thinking as the provider sets it")
	}
	if a.Notice.Mode != "" {
		facts = append(facts, pageName(string(a.Notice.Mode))+" notice")
	} else if s.Run.Notices {
		facts = append(facts, "no notice")
	}
	if a.Dropped != nil {
		facts = append(facts, droppedAfter(a))
	}
	if t := a.Settings.Temperature; t != nil {
		facts = append(facts, fmt.Sprint("temperature ", *t))
	}
	return strings.Join(facts, " · ")
}

func droppedAfter(a *analysis.Arm) string {
	return "dropped after " + plain.Count(a.Attempts, "attempt")
}

// wholeRunWords is an arm's accuracy in all of its run, where the comparison with a baseline covers less.
func wholeRunWords(s *analysis.Summary, a *analysis.Arm) string {
	if s.Baseline == nil {
		return ""
	}
	i := slices.IndexFunc(s.Baseline.Whole, func(whole *analysis.Arm) bool { return whole.Name == a.Name })
	if i < 0 || s.Baseline.Whole[i].Attempts <= a.Attempts {
		return ""
	}
	whole := s.Baseline.Whole[i]
	return fmt.Sprintf("%s (%s) in the whole run of %s", plain.Percent(*whole.Accuracy), outOf(whole.Correct, whole.Attempts), plain.Count(s.Baseline.Tasks, "task"))
}

// coverage says what the figures cover, where that is not every attempt that the grid shows.
func coverage(s *analysis.Summary) string {
	const cover = "The cards, the pictures and the details cover "
	if slices.ContainsFunc(s.Arms, func(a *analysis.Arm) bool { return wholeRunWords(s, a) != "" }) {
		return cover + "what both runs have: " + countOf(s.Baseline.Matched, s.Baseline.Tasks, "task") + ", in the rounds that they share. " +
			"A gate on one arm, such as accuracy, covers the whole of this run, and so do the grid and its filters."
	}
	if n := s.CountAttempts(func(row *analysis.Row) bool { return row.Ran() && !row.Counted }); n > 0 {
		return cover + "the attempts that can be compared. The grid also shows " + plain.Count(n, "attempt") + " that cannot."
	}
	return ""
}

// OneRound reports whether the page must say that an arm did better or worse on a task, and not that it helped or hurt.
func (p *page) OneRound() bool { return oneRound(p.Summary) }

// A link leads to some of the tasks in the grid.
type link struct{ Address, Text string }

// gateLinks lead from the gates that did not pass to the tasks behind them.
func gateLinks(s *analysis.Summary) (links []link) {
	for _, g := range s.Gates {
		to := func(filter, text string) link {
			return link{"#show=" + filter + "&arm=" + url.QueryEscape(armKey(g.Arm)), fmt.Sprintf(text, pageName(shortOf(s, g.Arm)))}
		}
		var next link
		switch {
		case g.Result == analysis.Pass || g.Value == nil:
			continue
		case (g.Kind == "accuracy" || g.Kind == "score") && g.Figures.Correct < g.Figures.Attempts:
			next = to("missed", "Show the tasks that %s missed")
		case (g.Kind == "not-worse" || g.Kind == "within" || g.Kind == "better") &&
			slices.ContainsFunc(s.Tasks, func(t *analysis.Task) bool { return t.Gain(g.Comparison) < 0 }):
			next = to("hurt", either(oneRound(s), "Show the tasks on which %s did worse", "Show the tasks that %s hurt"))
		default:
			continue
		}
		if !slices.Contains(links, next) {
			links = append(links, next)
		}
	}
	return links
}
