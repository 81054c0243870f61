package report

import (
	"fmt"
	"path/filepath"
	"slices"
	"strings"

	"worthit/internal/analysis"
	"worthit/internal/plain"
	"worthit/runner"
)

// aboutImport is the start of [about] for results from elsewhere, of which only the files and their size are known.
func aboutImport(s *analysis.Summary, tasks string) string {
	r := s.Run
	files := plain.Count(len(r.Ledgers), "file")
	if len(r.Ledgers) == 1 {
		files = plain.Abridge(filepath.Base(r.Ledgers[0]), 60)
	}
	if tools := slices.DeleteFunc(slices.Clone(r.Imported.Tools), func(tool string) bool { return tool == analysis.FlatTable }); len(tools) == len(r.Imported.Tools) {
		files += ", written by " + plain.List(tools)
	}
	models := ""
	if !slices.ContainsFunc(s.Arms, func(a *analysis.Arm) bool { return a.Model == "" }) {
		models = modelsWords(s) + " on "
	}
	text := fmt.Sprintf("Read from %s: %s%s, %s.", files, models, tasks, plain.Count(max(1, len(r.ByRepeat)), "round"))
	if by := pricing(s); by != "" {
		text += " Costs go" + by[len(","):] + "."
	}
	return text
}

// fullMarksNote gives the mean scores as shares of full marks, where those decided what is correct.
func fullMarksNote(s *analysis.Summary) []part {
	if s.Run.Imported == nil || !s.Run.Imported.FullMarks || !s.Run.Scored ||
		!slices.ContainsFunc(s.Arms, func(a *analysis.Arm) bool { return *a.MeanScore != *a.Accuracy }) {
		return nil
	}
	text := "Only full marks are correct."
	if len(s.Arms) <= 2 {
		var means []string
		for _, a := range s.Arms {
			means = append(means, plain.Percent(*a.MeanScore))
		}
		text += " On average, attempts got " + plain.List(means) + " of full marks."
	}
	if !byScore(s) {
		text += " With --metric score, partial marks count too."
	}
	return []part{paragraph(text, quiet)}
}

// importLegend says what the numbers in the names of imported arms stand for.
func importLegend(s *analysis.Summary) (parts []part) {
	if s.Run.Imported == nil {
		return nil
	}
	for _, line := range s.Run.Imported.Legend {
		parts = append(parts, paragraph(plain.Abridge(line, plain.Columns-len(indent)), neutral))
	}
	return parts
}

// hasImport reports whether the run or its baseline is from elsewhere.
func hasImport(s *analysis.Summary) bool {
	return s.Run.Imported != nil || s.Baseline != nil && s.Baseline.Imported != nil
}

// importCure is what to do about errors in results that worthit cannot resume.
const importCure = "make those attempts again where they were made"

// importMessage words the warnings whose cause or cure is another for results from elsewhere. It is empty for the rest.
func importMessage(s *analysis.Summary, w analysis.Warning) string {
	attempts := plain.Count(w.Count, "attempt")
	switch {
	case w.Code == "imported":
		return importedWords(s)
	case w.Code == "import_note":
		if rest, ofOne := strings.CutPrefix(w.Detail, "it "); ofOne && len(w.Names) > 1 {
			w.Detail = "each " + rest
		}
		return notedFiles(s, w.Names) + w.Detail
	case w.Code == "baseline_mismatch" && hasImport(s):
		return "the baseline has a result with the same id, question and truth for only " + countOf(w.Count, w.Total, "task") + "; give a baseline on the same tasks"
	case w.Code == "bad_scores" && hasImport(s):
		return "the score of " + attempts + " is blank or not a number from 0 to 1, so no score is used; give every answer its share of full marks"
	case !w.Imported || w.Earlier != nil:
		return ""
	}
	switch w.Code {
	case "incomplete":
		if w.Cause == analysis.FewerRounds {
			return fmt.Sprintf("arm %s has %s, and the figures use only the %s that every arm has", w.Arm.Name, plain.Count(w.Total, "round"), plain.Count(w.Count, "round"))
		}
		if w.Cause == analysis.FewerTasks {
			return fmt.Sprintf("these results lack %s of the baseline, such as task %s; if those attempts failed, that flatters them, "+
				"so list them as errors, or give a baseline on the same tasks", countOf(w.Count, w.Total, "task"), name(w.Detail))
		}
		if w.Detail == "" {
			return fmt.Sprintf("the figures leave out %s, which the log of %s planned and lacks; if those attempts failed or hung, that flatters the arm, "+
				"so finish its run", countOf(w.Count, w.Total, "block"), w.Arm.Name)
		}
		return fmt.Sprintf("the figures leave out %s that some arm lacks, such as task %s in %s; if those attempts failed, that flatters the arm, "+
			"so list them as errors", countOf(w.Count, w.Total, "block"), name(w.Detail), w.Arm.Name)
	case "ungraded":
		return "there is no grade for " + attempts + ", and an attempt with none counts as missing"
	case "many_errors":
		return fmt.Sprintf("arm %s had %s and %s in %s, which count as failures; %s", w.Arm.Name, plain.Count(w.Arm.PlumbingErrors(), "error"),
			plain.Count(w.Arm.Outcomes[runner.Timeout], "timeout"), plain.Count(w.Arm.Attempts, "attempt"), importCure)
	case "model_errors":
		return fmt.Sprintf("%s of arm %s ended in errors of the model's own, which count as failures", attempts, w.Arm.Name)
	case "cut_off":
		return fmt.Sprintf("a token limit cut off %s of arm %s, which count as failures", attempts, w.Arm.Name)
	case "repeats_identical":
		if w.Cause == analysis.SameAnswers {
			return "later rounds nearly always came out as the first did, as from a cache or at temperature 0, so tests and intervals use the first round alone; add tasks, not rounds"
		}
	case "no_scores":
		return "the results hold no scores, so accuracy decides in spite of --metric score"
	case "no_price":
		text := "there is no cost for " + countOf(w.Count, w.Total, "attempt") + ", so a cost is unknown or a lower bound"
		if w.Count == w.Total {
			text = "the results give no cost"
		}
		if w.Names != nil {
			text += "; --prices FILE works it out from the tokens, given a rate for " + few(w.Names, 3)
		}
		return text
	}
	return ""
}

// notedFiles opens a note with the files that it is about, in no more words than tell them from the others.
func notedFiles(s *analysis.Summary, paths []string) string {
	all := slices.Clone(s.Run.Ledgers)
	if s.Baseline != nil {
		all = append(all, s.Baseline.Ledger)
	}
	if len(paths) > 1 && len(paths) == len(all) {
		return either(len(all) == 2, "both files: ", "all files: ")
	}
	names := slices.Clone(paths)
	for i, path := range paths {
		if !slices.ContainsFunc(all, func(other string) bool { return other != path && filepath.Base(other) == filepath.Base(path) }) {
			names[i] = filepath.Base(path)
		}
	}
	return few(names, 2) + ": "
}

func importedWords(s *analysis.Summary) string {
	switch {
	case s.Baseline != nil:
		return "tasks are paired by id, and each run keeps its own grades; the runs were not interleaved, " +
			"so a change of grader or at the provider, in speed above all, looks like a change of yours"
	case len(s.Arms) == 1:
		return "worthit did not make these attempts, and takes their grades as they are"
	}
	return "these arms were not interleaved by worthit, and keep their own grades; if they ran at different times, " +
		"a change at the provider, in speed above all, looks like a difference between them"
}

// unknownCostCure says how a report can come by costs that it lacks.
func unknownCostCure(s *analysis.Summary, cure string) string {
	if s.Run.Imported != nil && slices.ContainsFunc(s.Arms, func(a *analysis.Arm) bool {
		return (a.Cost == nil || a.CostAtLeast) && (a.Input == nil || a.Output == nil)
	}) {
		return "the results need costs, or token counts and --prices FILE"
	}
	return cure
}

// An importedArm is an arm in the JSON report, with null for what only a ledger records.
type importedArm struct {
	plainArm
	PrefixMissing *int `json:"prefix_missing"`
	Thought       *int `json:"showed_reasoning"`
	Requests      *int `json:"requests"`
	WithoutUsage  *int `json:"requests_without_usage"`
	FailedTries   *int `json:"failed_tries"`
}

// These are written as they are, and not converted again.
type (
	plainArm   analysis.Arm
	plainFacts analysis.Facts
)

// isImported reports whether the arm of that name is from elsewhere.
func isImported(s *analysis.Summary, arm string) bool {
	if s.Baseline != nil && strings.HasPrefix(arm, "baseline/") {
		return s.Baseline.Imported != nil
	}
	return s.Run.Imported != nil
}

func armJSON(s *analysis.Summary, a analysis.Arm) any {
	switch {
	case !isImported(s, a.Name):
		return plainArm(a)
	case a.Reasoning == nil && a.Thought == 0:
		return importedArm{plainArm: plainArm(a)}
	}
	return importedArm{plainArm: plainArm(a), Thought: &a.Thought}
}

func factsJSON(f analysis.Facts) any {
	if f.Imported == nil {
		return plainFacts(f)
	}
	return struct {
		plainFacts
		Seed        *int `json:"seed"`
		Concurrency *int `json:"concurrency"`
	}{plainFacts: plainFacts(f)}
}
