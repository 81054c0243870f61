package report

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"worthit/internal/analysis"
	"worthit/internal/plain"
)

// about says what was run.
func about(s *analysis.Summary) string {
	r := s.Run
	tasks := plain.Count(r.Planned, "task")
	if r.Tasks < r.Planned && s.Baseline == nil {
		tasks = plain.Int(r.Tasks) + " of " + tasks
	}
	facts := []string{fmt.Sprintf("%s on %s from %s", modelsWords(s), tasks, plain.Tail(r.Source, 40))}
	if r.Shard != "" {
		facts = append(facts, "shard "+r.Shard+" alone")
	}
	facts = append(facts, plain.Count(r.Repeats, "round"), fmt.Sprintf("concurrency %d", r.Concurrency))
	if s.Ended() {
		facts = append(facts, "stopped after "+plain.Count(r.Blocks+r.LeftOut, "block"))
	}
	if r.LeftOut > 0 {
		facts = append(facts, plain.Count(r.LeftOut, "incomplete block")+" left out")
	}
	text := strings.Join(facts, ", ") + ". Spent: " + dollars(s.SpentUSD, s.SpentAtLeast) + pricing(s) + "." + judging(s) + reusing(s)
	if r.Imported != nil {
		text = aboutImport(s, tasks)
	}
	if s.Ended() || r.LeftOut > 0 && r.Imported == nil || slices.ContainsFunc(s.Warnings, func(w analysis.Warning) bool {
		own := cmp.Or(w.Earlier, &w)
		return w.Code == "rests_on_errors" || own.Code == "incomplete" && own.Cause != analysis.FewerRounds
	}) {
		text += " A block is one task in one round, across all arms."
	}
	if r.Units < r.Tasks {
		text += fmt.Sprintf(" For claims about tasks like these, the %s count as %s: equal questions, and tasks of one group, count once.",
			plain.Count(r.Tasks, "task"), plain.Int(r.Units))
	}
	if b := s.Baseline; b != nil {
		text += fmt.Sprintf(" Compared with %s on %s, in the rounds that both have; the runs were not interleaved.",
			plain.Tail(b.Ledger, 60), countOf(b.Matched, b.Tasks, "task"))
	}
	return text
}

// judging says what the judge cost, and is empty if the run never had one.
func judging(s *analysis.Summary) string {
	judge := "The judge, " + name(s.Run.Judge) + ","
	switch {
	case s.Run.Judge == "" && !s.Run.JudgeCalled:
		return ""
	case s.Run.Judge == "":
		judge = "An earlier judge"
	}
	if s.JudgeUSD == nil {
		return " " + judge + " has an unknown cost, which is in no arm's."
	}
	return " " + judge + " cost " + dollars(s.JudgeUSD, s.JudgeAtLeast) + " of that, which is in no arm's cost."
}

// pricing says where the costs came from.
func pricing(s *analysis.Summary) string {
	words := map[string]string{"prices_file": "your --prices", "provider": "the provider's own figures", "table": "our price table", "agent": "the agent's own figures",
		string(analysis.PricedByFile): "the results' own figures"}
	var sources []string
	for _, a := range s.Arms {
		for _, source := range a.PricedBy {
			if (source != analysis.PricedByFile || s.Run.Imported != nil) && !slices.Contains(sources, words[string(source)]) {
				sources = append(sources, words[string(source)])
			}
		}
	}
	if len(sources) == 0 {
		return ""
	}
	return ", by " + plain.List(sources)
}
