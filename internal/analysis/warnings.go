package analysis

import (
	"cmp"
	"fmt"
	"maps"
	"slices"
	"strconv"

	"worthit/internal/ledger"
	"worthit/internal/plain"
	"worthit/internal/provider"
	"worthit/runner"
)

// tooMany reports whether n is over 5% of total: the share of an arm's attempts
// that may end in errors and timeouts, and of its requests that may lack usage
// under a cost rule.
func tooMany(n, total int) bool { return 20*n > total }

// warned reports whether there is a warning with one of the codes.
func (s *Summary) warned(codes ...string) bool {
	return slices.ContainsFunc(s.Warnings, func(w Warning) bool { return slices.Contains(codes, w.Code) })
}

func (s *Summary) warn(code, format string, args ...any) {
	s.Warnings = append(s.Warnings, Warning{Code: code, Message: fmt.Sprintf(format, args...)})
}

// distrust warns, and makes the run one not to be trusted.
func (s *Summary) distrust(code, format string, args ...any) {
	s.warn(code, format, args...)
	s.Warnings[len(s.Warnings)-1].Fatal, s.Trusted = true, false
}

// check looks for all that could make the figures mislead, the gravest first.
func (s *Summary) check(r *Run) {
	s.Trusted = true
	s.checkThinking(r)
	s.checkComplete(r)
	s.checkFaults()
	s.checkCeiling()
	s.checkCopies()
	s.checkExtended()
	s.checkCost()
	for _, model := range slices.Sorted(maps.Keys(r.served)) {
		if names := r.served[model]; len(names) > 1 {
			s.warn("model_changed", "the server answered for %s as %s, so the arms may not have met the same model; "+
				"name a dated snapshot with --model", model, plain.List(slices.Sorted(slices.Values(names))))
		}
	}
	for _, arm := range s.settings.Arms {
		if arm.Floor {
			s.warn("lowest_effort", `%s cannot stop thinking on this provider: %s is its lowest effort, which is not "off"`, arm.Model, arm.Name)
		}
	}
}

// checkThinking catches a thinking switch that the server ignored, which turns
// an A/B test into A/A.
func (s *Summary) checkThinking(r *Run) {
	flag := func(arm int, code, format string, args ...any) {
		if s.settings.NoArmCheck {
			s.warn(code, format, args...)
			return
		}
		s.distrust(code, format+"; --no-arm-check goes on regardless", args...)
		for _, c := range s.Comparisons {
			if c.BaselineIndex == arm || c.ArmIndex == arm {
				c.Verdict, c.Likely, c.Borderline, c.CostPerExtra, c.Routing = nil, false, false, nil, nil
			}
		}
	}
	for i, arm := range s.Arms {
		if arm.Effort == "none" {
			if r.Watch.StillThinking(arm.Name) || 2*arm.Thought > arm.Attempts {
				flag(i, "thinking_not_off", "arm %s has thinking off, yet its replies show reasoning, so the server ignored the switch; %s",
					arm.Name, provider.SwitchCure(arm.Provider))
			}
			continue
		}
		j := slices.IndexFunc(s.Arms, func(off *Arm) bool { return off.Effort == "none" && off.Model == arm.Model })
		if j < 0 || arm.Effort == "" || arm.Thought > 0 || arm.MeanOutput == nil || s.Arms[j].MeanOutput == nil {
			continue
		}
		// Two like arms differ a little by chance. Hidden reasoning adds far more.
		if on, off := *arm.MeanOutput, *s.Arms[j].MeanOutput; on <= 1.1*off && s.Complete {
			flag(i, "thinking_not_on", "arm %s has thinking on, yet no reply shows reasoning and it wrote no more than %s "+
				"(%s tokens an attempt against %s); check that the model can think, and that --provider names this server",
				arm.Name, s.Arms[j].Name, plain.Round(on), plain.Round(off))
		}
	}
}

func (s *Summary) checkComplete(r *Run) {
	if s.Complete {
		return
	}
	if shards := s.settings.Shard.Count; s.Run.Shard == "" && len(r.Parts) < shards {
		var missing []string
		for i := 1; i <= shards; i++ {
			if !slices.ContainsFunc(r.Parts, func(p *Part) bool { return p.Settings.Shard.Index == i }) {
				missing = append(missing, strconv.Itoa(i)+"/"+strconv.Itoa(shards))
			}
		}
		s.distrust("shard_missing", "no ledger was given for shard %s; name every shard's ledger", plain.List(missing))
	}
	if ungraded := s.rowsThat(func(r *Row) bool { return r.Outcome() == runner.Ungraded }); ungraded > 0 {
		cause := ""
		if r.graderFault != "" {
			cause = " (" + plain.Clip(r.graderFault, 300) + ")"
		}
		s.distrust("ungraded", "the grader failed on %s%s; the replies are kept, and --resume grades them with no new call",
			plain.Count(ungraded, "attempt"), cause)
	}
	why := ""
	for _, part := range r.Parts {
		switch stop := part.Stop; {
		case stop == nil:
			why = fmt.Sprintf(" (%s ends with no stop line: its run was killed or is still going)", part.Path)
		case stop.Reason == ledger.Interrupted || stop.Reason == ledger.Failed:
			why = fmt.Sprintf(" (%s)", plain.Clip(cmp.Or(stop.Message, string(stop.Reason)), 300))
		}
	}
	if why != "" && s.Run.Blocks > 0 {
		why += ". Slow blocks are the likeliest to be missing, so the figures may flatter the slower arm"
	}
	s.distrust("incomplete", "the figures leave out %s of %s%s", plain.Int(s.Run.LeftOut), plain.Count(s.Run.Blocks+s.Run.LeftOut, "block"), why)
}

func (s *Summary) checkFaults() {
	for _, arm := range s.Arms {
		errs, timeouts := arm.Outcomes[runner.Error], arm.Outcomes[runner.Timeout]
		if tooMany(errs+timeouts, arm.Attempts) {
			s.distrust("many_errors", "arm %s had %s and %s in %s, which count as failures; --resume tries the errors again, "+
				"and a fresh run with a longer --timeout avoids the timeouts",
				arm.Name, plain.Count(errs, "error"), plain.Count(timeouts, "timeout"), plain.Count(arm.Attempts, "attempt"))
		}
		cut, cure := arm.Outcomes[runner.CutOff], "set a higher one with --ceiling"
		if arm.Budget != nil {
			cut, cure = cut-arm.Budget.AtCeiling, "that came short of --ceiling, so check the server's output and context limits"
		}
		if cut > 0 {
			s.warn("cut_off", "the provider's own token limit cut off %s of arm %s, which lowers its score; %s",
				plain.Count(cut, "attempt"), arm.Name, cure)
		}
	}
}

func (s *Summary) checkCeiling() {
	if s.Run.Ceiling == nil {
		return
	}
	over, uncounted := s.rowsThat(func(r *Row) bool { return r.is(overCap) }), s.rowsThat(func(r *Row) bool { return r.is(unbacked) })
	var attempts, cut int
	for _, arm := range s.Arms {
		attempts, cut = attempts+arm.Attempts, cut+arm.Budget.AtCeiling
		if arm.neverNudged() {
			cure := "raise --reserve or lower --ceiling"
			if nearlyAll(arm.Budget.AtCeiling, arm.Attempts) {
				cure = "raise --ceiling"
			} else if arm.Budget.AtCeiling > 0 {
				cure = "one turn can leap from outside the reserve past the ceiling, so raise --reserve"
			}
			s.warn("never_nudged", "no attempt of arm %s ended a tool round within --reserve of the ceiling, "+
				"so it was told nothing; %s", arm.Name, cure)
		}
	}
	switch {
	case over > 0:
		s.distrust("ceiling_ignored", "the server went past the token cap that it was sent in %s, and billed for it; "+
			"check that --provider names this server, since each reads the cap under its own name", plain.Count(over, "attempt"))
	case uncounted > 0 && (s.Run.Notices || s.Run.Tools):
		s.distrust("usage_missing", "the server reported no usage in %s, so the ceiling could not be counted "+
			"and the experiment is invalid", plain.Count(uncounted, "attempt"))
	case attempts == 0:
	case cut == 0 && s.Run.Notices:
		cure := "lower --ceiling, or use --ceiling auto"
		if s.Run.CeilingMeasured {
			cure = "give a --ceiling below " + strconv.Itoa(*s.Run.Ceiling)
		}
		s.warn("ceiling_cut_nobody", "the ceiling cut nobody, so a notice had nothing to prevent; %s", cure)
	case nearlyAll(cut, attempts):
		s.warn("ceiling_cut_nearly_all", "the ceiling cut %s of %s, so hardly any could show what it can do; raise --ceiling",
			plain.Int(cut), plain.Count(attempts, "attempt"))
	}
}

// neverNudged reports whether the arm's nudge never fired, which leaves it a second control.
func (a *Arm) neverNudged() bool {
	return a.Notice.Mode == runner.Nudge && a.Attempts > 0 && a.Budget != nil && a.Budget.Nudged == 0
}

func nearlyAll(n, total int) bool { return 10*n >= 9*total }

func (s *Summary) checkCopies() {
	if s.Run.FirstOnly {
		s.warn("repeats_identical", "every repeat is a copy of the first, as from a response cache or temperature 0, "+
			"so tests and intervals use the first repeat alone; add tasks, not repeats")
	}
}

func (s *Summary) checkExtended() {
	if s.settings.Extended {
		s.warn("extended_after_look", "repeats were added after the run had finished. That is a second look at the data, "+
			"so p-values are too small and statistical gates are inconclusive; confirm in a fresh ledger")
	}
}

func (s *Summary) checkCost() {
	var unrated, listed []string
	var without, requests int
	for i, arm := range s.Arms {
		without, requests = without+arm.WithoutUsage, requests+arm.Requests
		if arm.spend.Unpriced > 0 && !slices.Contains(unrated, arm.Model) {
			unrated = append(unrated, arm.Model)
		}
		if s.settings.Arms[i].Gateway && slices.Contains(arm.PricedBy, runner.PricedByTable) && !slices.Contains(listed, arm.Model) {
			listed = append(listed, arm.Model)
		}
	}
	if without > 0 && !s.warned("usage_missing") {
		s.warn("usage_missing", "%s of %s came back without usage, so the true tokens and cost may be higher",
			plain.Int(without), plain.Count(requests, "request"))
	}
	if len(unrated) > 0 {
		s.warn("no_price", "there is no rate for %s, so its cost is unknown; give one with --prices FILE, on run or report",
			plain.List(unrated))
	}
	if len(listed) > 0 {
		s.warn("list_price", "the cost of %s is its vendor's list price, and this endpoint may charge otherwise; "+
			"override it with --prices FILE", plain.List(listed))
	}
}
