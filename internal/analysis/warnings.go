package analysis

import (
	"bytes"
	"cmp"
	"maps"
	"math"
	"slices"

	"worthit/internal/ledger"
	"worthit/runner"
)

// A Warning is something that could make the figures mislead. Its code says
// which of the other fields are set, and the report words it from them.
type Warning struct {
	Code  string
	Fatal bool  // it makes the run untrustworthy
	Cause Cause // where the code has more than one

	Arm, Other   *Arm     // the arm at fault, and one that it was measured against
	Count, Total int      // Count of Total attempts, requests, blocks or tasks; or a ceiling
	Names        []string // of models, shards or service tiers
	Detail       string   // the model that was asked for, or the grader's error
	Part         *Part    // the ledger whose run ended too soon
	Imported     bool     // it is about results from elsewhere
	Earlier      *Warning // the baseline's own warning, which this one passes on
}

// A Cause is why a warning was raised, or why a gate came out as it did.
type Cause int

// The zero Cause says that there is nothing to add.
const (
	NearlyAllCut    Cause = iota + 1 // by the ceiling
	MeasuredCeiling                  // by a pilot
	Looping                          // in half of the replies or more
	OwnServer
	InBaseline
	GraderFailed
	OneSimulated // of a run and its baseline
	Untrusted
	Extended // repeats were added after the run had finished
	NoBlock
	NoAnswer
	CouldMissDrop
	PastMargin
	CostUnknown
	UsageMissing
	FreeBaseline
	Undecided // when the run stopped early
	Sampled   // it stopped before it had tried every task
	HalfRegraded
	ServiceTier // has no rate
	NoScores
	BadScores
	SameAnswers     // that fresh draws may well give
	OtherCheck      // graded the baseline
	AgentsCap       // may be what cut its reply short
	NotPrinted      // by an agent with no proxy
	StoppedOnPasses // so there is no test on scores
	FewerRounds     // than another imported arm has
	FewerTasks      // than its baseline has
	SavedAsCSV      // from a report whose gates were held
	Unpaired        // many imported attempts are missing from some arm
	LatencyUnknown
	SharedAttempts // with the baseline
	LookedAgain    // at reused attempts, with other rounds or another early stop
	ArmsLeftOut    // of a result whose attempts were reused
	TasksLeftOut   // likewise
)

// tooMany reports whether n is over 5% of total: the share of an arm's attempts
// that may end in errors and timeouts or think with thinking off, and of its requests that may lack usage
// under a cost rule.
func tooMany(n, total int) bool { return 20*n > total }

// warned reports whether there is a warning with one of the codes.
func (s *Summary) warned(codes ...string) bool {
	return slices.ContainsFunc(s.Warnings, func(w Warning) bool { return slices.Contains(codes, w.Code) })
}

func (s *Summary) warn(w Warning) {
	w.Imported = s.Run.Imported != nil
	s.Warnings, s.Trusted = append(s.Warnings, w), s.Trusted && !w.Fatal
}

// check looks for all that could make the figures mislead, the most serious first.
func (s *Summary) check(r *Run) {
	s.checkBypassed()
	s.checkThinking(r)
	s.checkComplete(r)
	s.checkFaults(r)
	s.checkCeiling()
	s.checkCopies()
	if s.settings.Extended {
		s.warn(Warning{Code: "extended_after_look", Cause: LookedAgain.when(s.Reused != nil)})
	}
	s.checkReused(r)
	s.checkCost(r)
	for _, model := range slices.Sorted(maps.Keys(r.served)) {
		if names := r.served[model]; len(names) > 1 {
			s.warn(Warning{Code: "model_changed", Detail: model, Names: slices.Sorted(slices.Values(names))})
		}
	}
	for i, arm := range s.settings.Arms {
		if arm.Floor && !slices.ContainsFunc(s.settings.Arms[:i], func(a ledger.Arm) bool { return a.Floor && a.Model == arm.Model }) {
			s.warn(Warning{Code: "lowest_effort", Arm: s.Arms[i]})
		}
	}
}

// checkBypassed catches an agent that never asked the arm's model through the
// proxy. Nothing of the arm was applied to it, and what it cost is unknown.
func (s *Summary) checkBypassed() {
	for i, arm := range s.Arms {
		if s.settings.Arms[i].Agent == "" {
			continue
		}
		w := Warning{Code: "agent_bypassed", Fatal: true, Arm: arm}
		for _, t := range s.Tasks {
			for j := i; j < len(t.Rows); j += len(s.Arms) {
				w.Count, w.Total = w.Count+countIf(t.Rows[j].is(bypassed)), w.Total+countIf(t.Rows[j].Ran())
			}
		}
		if w.Count > 0 {
			s.warn(w)
		}
	}
}

// checkThinking catches a thinking switch that the server ignored, which turns
// an A/B test into A/A. Such an arm gets no verdict.
func (s *Summary) checkThinking(r *Run) {
	flag := func(w Warning) {
		w.Fatal = !s.settings.NoArmCheck
		s.warn(w)
		for _, c := range s.Comparisons {
			if w.Fatal && (s.Arms[c.BaselineIndex] == w.Arm || s.Arms[c.ArmIndex] == w.Arm) {
				c.withhold()
			}
		}
	}
	for i, arm := range s.Arms {
		if arm.Effort == "none" {
			if r.Watch.StillThinking(arm.Name) || arm.thinksMuch() {
				flag(Warning{Code: "thinking_not_off", Arm: arm})
			}
			continue
		}
		j := s.withThinkingOff(i)
		if j < 0 || arm.Effort == "" || arm.Thought > 0 || arm.MeanOutput == nil || s.Arms[j].MeanOutput == nil {
			continue
		}
		// Hidden reasoning adds far more than a tenth to the output. So may a few
		// long replies, by chance, which is the likelier cause where none is hidden.
		if on, off := *arm.MeanOutput, *s.Arms[j].MeanOutput; s.Complete && (on <= 1.1*off || s.settings.Arms[i].Local && !s.usuallyLonger(i, j)) {
			flag(Warning{Code: "thinking_not_on", Arm: arm, Other: s.Arms[j]})
		}
	}
}

// withThinkingOff finds the arm that asks the same model with thinking off, or is -1.
// Another prompt or schema gets replies of another length, so it is no measure.
func (s *Summary) withThinkingOff(arm int) int {
	on, found := s.settings.Arms[arm], -1
	for i, off := range s.settings.Arms {
		switch {
		case off.Effort != "none" || off.Model != on.Model || off.Agent != on.Agent || !slices.Equal(off.Template, on.Template) || !bytes.Equal(off.Schema, on.Schema):
		case off.System == on.System:
			return i
		case found < 0:
			found = i
		}
	}
	return found
}

// thinksMuch reports whether the replies that show reasoning are over 5% of the
// arm's, or hold over a quarter of its output, as a few long ones can.
func (a *Arm) thinksMuch() bool {
	return a.Thought > 1 && (tooMany(a.Thought, a.Attempts) || a.ThoughtShare() > 0.25)
}

// ThoughtShare is the share of the arm's output that is in attempts which show reasoning, or 0 if unknown.
func (a *Arm) ThoughtShare() float64 {
	if a.Output == nil {
		return 0
	}
	return float64(a.thoughtOutput) / float64(max(1, *a.Output))
}

// usuallyLonger reports whether an arm wrote more than the other in more blocks
// than chance explains, by a sign test at about 1%.
func (s *Summary) usuallyLonger(arm, other int) bool {
	var lead, unequal float64
	for _, t := range s.Tasks {
		for _, block := range t.Blocks() {
			if block[arm].PastDrop() || block[other].PastDrop() {
				continue
			}
			sign := float64(cmp.Compare(block[arm].Output, block[other].Output))
			lead, unequal = lead+sign, unequal+sign*sign
		}
	}
	return lead > 2.33*math.Sqrt(unequal)
}

func (s *Summary) checkComplete(r *Run) {
	for _, part := range r.Parts {
		if part.Regrading {
			s.warn(Warning{Code: "ungraded", Fatal: true, Cause: HalfRegraded, Part: part})
		}
	}
	if s.Complete {
		return
	}
	if shards := s.settings.Shard.Count; s.Run.Shard == "" && len(r.Parts) < shards {
		var missing []string
		for i := 1; i <= shards; i++ {
			if !slices.ContainsFunc(r.Parts, func(p *Part) bool { return p.Settings.Shard.Index == i }) {
				missing = append(missing, ledger.Shard{Index: i, Count: shards}.String())
			}
		}
		s.warn(Warning{Code: "shard_missing", Fatal: true, Names: missing})
	}
	if ungraded := s.CountAttempts(func(r *Row) bool { return r.Outcome() == runner.Ungraded }); ungraded > 0 {
		s.warn(Warning{Code: "ungraded", Fatal: true, Count: ungraded, Detail: r.graderFault})
	}
	w := Warning{Code: "incomplete", Fatal: true, Count: s.Run.LeftOut, Total: s.Run.Blocks + s.Run.LeftOut}
	for _, part := range r.Parts {
		if stop := part.Stop; stop == nil || stop.Reason == ledger.Interrupted || stop.Reason == ledger.Failed {
			w.Part = part
		}
	}
	s.warn(w)
}

func (s *Summary) checkFaults(r *Run) {
	if r.concurrency > 1 && slices.ContainsFunc(s.settings.Arms, func(a ledger.Arm) bool { return a.Local }) {
		s.warn(Warning{Code: "queued", Count: r.concurrency})
	}
	for i, arm := range s.Arms {
		if tooMany(arm.PlumbingErrors()+arm.Outcomes[runner.Timeout], arm.Attempts) && !s.warned("agent_bypassed") {
			s.warn(Warning{Code: "many_errors", Fatal: true, Arm: arm})
		}
		if arm.ModelFaults > 0 {
			s.warn(Warning{Code: "model_errors", Arm: arm, Count: arm.ModelFaults})
		}
		if n := arm.onlyReasoned; n > 0 { // when most do, it is the server's doing
			s.warn(Warning{Code: "answer_in_reasoning", Fatal: n > 1 && 2*n > arm.Attempts, Arm: arm, Count: n})
		}
		cut := arm.Outcomes[runner.CutOff]
		if arm.Budget != nil {
			cut -= arm.Budget.AtCeiling
		}
		if cut > 0 {
			s.warn(Warning{Code: "cut_off", Arm: arm, Count: cut, Cause: cmp.Or(Looping.when(2*arm.looped >= cut), AgentsCap.when(s.settings.Arms[i].Agent != ""))})
		}
	}
}

func (s *Summary) checkCeiling() {
	if s.Run.Ceiling == nil {
		return
	}
	over := s.CountAttempts(func(r *Row) bool { return r.is(overCap) })
	uncounted := s.CountAttempts(func(r *Row) bool { return r.is(answeredWithoutUsage) })
	var attempts, cut int
	for _, arm := range s.Arms {
		attempts, cut = attempts+arm.Attempts, cut+arm.Budget.AtCeiling
		if arm.neverNudged() {
			s.warn(Warning{Code: "never_nudged", Arm: arm, Cause: NearlyAllCut.when(nearlyAll(arm.Budget.AtCeiling, arm.Attempts))})
		}
	}
	switch {
	case over > 0:
		s.warn(Warning{Code: "ceiling_ignored", Fatal: true, Count: over})
	case uncounted > 0 && (s.Run.Notices || s.Run.Tools):
		s.warn(Warning{Code: "usage_missing", Fatal: true, Count: uncounted})
	case attempts == 0:
	case cut == 0 && s.Run.Notices:
		s.warn(Warning{Code: "ceiling_cut_nobody", Count: *s.Run.Ceiling, Cause: MeasuredCeiling.when(s.Run.CeilingMeasured)})
	case nearlyAll(cut, attempts):
		s.warn(Warning{Code: "ceiling_cut_nearly_all", Count: cut, Total: attempts})
	}
}

// when is c if the condition holds, and otherwise no cause.
func (c Cause) when(condition bool) Cause {
	if condition {
		return c
	}
	return 0
}

// neverNudged reports whether the arm's nudge never fired, which makes it a second control.
func (a *Arm) neverNudged() bool {
	return a.Notice.Mode == runner.Nudge && a.Attempts > 0 && a.Budget != nil && a.Budget.Nudged == 0
}

func nearlyAll(n, total int) bool { return 10*n >= 9*total }

func (s *Summary) checkCost(r *Run) {
	var unrated, listed []string
	var without, requests int
	hosted := false
	for i, arm := range s.Arms {
		if set := s.settings.Arms[i]; set.Agent != "" && !set.BehindProxy() { // its cost is what it prints, with or without usage
			if n := arm.spend.Unpriced + arm.spend.Unmetered; n > 0 {
				s.warn(Warning{Code: "no_price", Cause: NotPrinted, Arm: arm, Count: n, Total: arm.Attempts})
			}
			continue
		}
		if s.settings.Arms[i].Agent != "" && !r.Billed[i].Priced && r.Billed[i].Uncharged == 0 && arm.spend.Unpriced == 0 { // it never sent a request
			continue
		}
		without, requests = without+arm.WithoutUsage, requests+arm.Requests
		if tiers := r.Billed[i].UnpricedTiers; len(tiers) > 0 {
			s.warn(Warning{Code: "no_price", Cause: ServiceTier, Arm: arm, Names: tiers})
		} else if arm.spend.Unpriced > 0 {
			hosted = hosted || !s.settings.Arms[i].Local
			for _, model := range r.Billed[i].unrated(arm.Model) {
				if !slices.Contains(unrated, model) {
					unrated = append(unrated, model)
				}
			}
		}
		for j, other := range s.Arms[:i] {
			if a, b := r.Billed[i], r.Billed[j]; arm.Model == other.Model && (a.AnyTier || b.AnyTier) && len(a.Tiers) > 0 && len(b.Tiers) > 0 && !slices.Equal(a.Tiers, b.Tiers) {
				s.warn(Warning{Code: "one_price", Arm: arm, Other: other})
				break
			}
		}
		if s.settings.Arms[i].Gateway && slices.Contains(arm.PricedBy, runner.PricedByTable) && !slices.Contains(listed, arm.Model) {
			listed = append(listed, arm.Model)
		}
	}
	if judge := s.Run.Judge; judge != "" && r.Judge.Unpriced > 0 && !slices.Contains(unrated, judge) {
		local := slices.ContainsFunc(s.settings.Arms, func(a ledger.Arm) bool {
			return a.Local && a.Provider == s.settings.Judge.Provider && a.BaseURL == s.settings.Judge.BaseURL
		})
		unrated, hosted = append(unrated, judge), hosted || !local
	}
	if without > 0 && !s.warned("usage_missing", "agent_bypassed") {
		s.warn(Warning{Code: "usage_missing", Count: without, Total: requests})
	}
	if len(unrated) > 0 {
		s.warn(Warning{Code: "no_price", Names: unrated, Cause: OwnServer.when(!hosted)})
	}
	if len(listed) > 0 {
		s.warn(Warning{Code: "list_price", Names: listed})
	}
}
