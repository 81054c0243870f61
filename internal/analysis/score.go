package analysis

import (
	"math"
	"slices"

	"worthit/internal/analysis/stat"
	"worthit/runner"
)

// A ScoreTest is a comparison of mean scores. After an early stop it has a difference alone,
// since the passes chose when to stop and no test on scores allows for that.
type ScoreTest struct {
	Overruled bool `json:"-"` // the test finds a difference, but the interval holds zero, so the verdict is that there is none

	Difference   float64        `json:"difference"`
	Interval     *stat.Interval `json:"interval"`
	WideInterval *stat.Interval `json:"wide_interval"` // for tasks like these
	P            *float64       `json:"p"`
	AdjustedP    *float64       `json:"adjusted_p,omitempty"` // by Holm, with two comparisons or more
	SignFlip     *float64       `json:"sign_flip_p"`
	Verdict      *Verdict       `json:"verdict"`

	partial bool // some score is between 0 and 1
	// The two intervals, at a level shared among the comparisons.
	shared, sharedWide stat.Interval
}

// An Effect is the difference that a verdict and the gates go by.
type Effect struct {
	Metric       Metric
	Difference   float64
	Interval     stat.Interval
	GateInterval stat.Interval // at a level shared among the comparisons
	P            *float64      // adjusted for the other comparisons; nil after an early stop
}

// scoreOf is the score of an attempt, out of [stat.Full]. A non-submitter has none, and a pass that was given no score has all.
func scoreOf(a *runner.Attempt) uint32 {
	switch {
	case a.Outcome != runner.Correct && a.Outcome != runner.Wrong:
		return 0
	case a.Score != nil:
		return uint32(math.Round(stat.Full * *a.Score))
	}
	return uint32(stat.Full * countIf(a.Outcome == runner.Correct))
}

// Score is what the attempt counts for in a mean score, from 0 to 1.
func (r *Row) Score() float64 { return float64(r.score) / stat.Full }

// Scored reports whether a grader gave the attempt a score, in a run whose scores can be used.
func (s *Summary) Scored(r *Row) bool { return s.Run.Scored && r.is(scored) }

// credit is what an attempt counts for by the metric, out of [stat.Full].
func (m Metric) credit(r *Row) int {
	if m == Score {
		return int(r.score)
	}
	return stat.Full * countIf(r.Correct())
}

// chooseMetric keeps to accuracy where no grader gave a score, since the two are then the same.
// One bad score spoils them all: a grader that gave a 7 may mean one out of ten by a 1.
// So does a blank among a table's scores, which is unknown.
func (s *Summary) chooseMetric(wanted Metric, imports ...*Import) {
	s.Run.Wanted, s.badScores = wanted, s.CountAttempts(func(r *Row) bool { return r.is(badScore) })
	some := s.CountAttempts(func(r *Row) bool { return r.is(scored) }) > 0
	for _, from := range imports {
		if some && from != nil {
			s.badScores += from.BlankScores
		}
	}
	if s.Run.Scored = s.badScores == 0 && some; s.Run.Scored {
		s.Run.Metric = wanted
	}
}

// checkScores says why there are no scores, if some were given or asked for. It also warns
// of a judge that passes replies which it scores low.
func (s *Summary) checkScores() {
	switch {
	case s.badScores > 0:
		s.warn(Warning{Code: "bad_scores", Fatal: s.Run.Wanted == Score, Count: s.badScores})
	case s.Run.Wanted != s.Run.Metric && s.Run.Blocks > 0:
		s.warn(Warning{Code: "no_scores"})
	}
	if s.Run.Judge == "" {
		return
	}
	low := s.CountAttempts(func(r *Row) bool { return r.Correct() && r.is(scored) && 2*int(r.score) < stat.Full })
	if passes := s.CountAttempts((*Row).Correct); low >= 3 && 4*low > passes {
		s.warn(Warning{Code: "judge_contradicts", Count: low, Total: passes})
	}
}

// scoresOf appends the scores of a task's attempts in an arm that tests and intervals may use.
func (s *Summary) scoresOf(scores []int, t *Task, arm int) []int {
	for _, block := range t.counted() {
		if scores = append(scores, int(block[arm].score)); s.Run.FirstOnly {
			break
		}
	}
	return scores
}

func (s *Summary) compareScores(c *Comparison, family int) *ScoreTest {
	var scores stat.Scores
	var a, b []int
	units := make([]stat.Pair, 0, s.Run.Units)
	for unit := range s.units() {
		var all stat.Pair
		for _, t := range unit {
			a, b = s.scoresOf(a[:0], t, c.BaselineIndex), s.scoresOf(b[:0], t, c.ArmIndex)
			scores.Add(a, b)
			for i := range a {
				all = all.Plus(stat.Pair{A: a[i], B: b[i], Repeats: stat.Full})
			}
		}
		units = append(units, all)
	}
	t := &ScoreTest{Difference: scores.Mean(), partial: scores.Partial}
	if !c.Stopped {
		shared := s.alpha / float64(family+s.armsLeftOut)
		t.P, t.Interval, t.shared = new(scores.P()), new(scores.Interval(s.alpha)), scores.Interval(shared)
		t.SignFlip = new(stat.ScoreSignFlip(units))
		t.WideInterval, t.sharedWide = new(stat.WideDifference(units, s.alpha)), stat.WideDifference(units, shared)
	}
	return t
}

// decideScores gives the verdicts on scores, and puts them in the place of those on accuracy if they decide.
func (s *Summary) decideScores() {
	p, signFlip := slices.Repeat([]float64{1}, len(s.Comparisons)), slices.Repeat([]float64{1}, len(s.Comparisons))
	for i, c := range s.Comparisons {
		if c.Score != nil && c.Score.P != nil {
			p[i], signFlip[i] = *c.Score.P, *c.Score.SignFlip
		}
	}
	p, signFlip = stat.Holm(p), stat.Holm(signFlip)
	for i, c := range s.Comparisons {
		t := c.Score
		if t == nil {
			continue
		}
		effect := Effect{Metric: Score, Difference: t.Difference, Interval: stat.Interval{-1, 1}, GateInterval: stat.Interval{-1, 1}}
		var likely, borderline bool
		if t.P != nil {
			// Partial scores can differ in their spread alone, which the tests detect and the intervals do not.
			rejects := stat.Rejects(p[i], s.alpha)
			differs := rejects && (!t.partial || !holdsZero(t.shared))
			t.Overruled = rejects && !differs
			likely = differs && stat.Rejects(signFlip[i], s.alpha) && (!t.partial || !holdsZero(t.sharedWide))
			borderline = differs != rejects || differs == holdsZero(*t.Interval)
			t.Verdict, effect.Interval, effect.GateInterval, effect.P = verdictOf(differs, t.Difference), *t.Interval, t.shared, &p[i]
			if len(p) > 1 {
				t.AdjustedP = &p[i]
			}
		}
		if s.Run.Metric == Score {
			c.Effect, c.Verdict, c.Likely, c.Borderline = effect, t.Verdict, likely, borderline
		}
	}
}

// TestRejects reports whether the test behind the verdict rejects, allowing for the other comparisons.
func (s *Summary) TestRejects(c *Comparison) bool {
	return c.Effect.P != nil && stat.Rejects(*c.Effect.P, s.alpha)
}

func holdsZero(i stat.Interval) bool { return i[0] <= 0 && i[1] >= 0 }

func verdictOf(differs bool, difference float64) *Verdict {
	switch {
	case !differs:
		return new(NoDifference)
	case difference < 0:
		return new(Worse)
	}
	return new(Better)
}

// withhold takes away all that a comparison says of which arm is better.
func (c *Comparison) withhold() {
	c.Verdict, c.AccuracyVerdict, c.Likely, c.Borderline, c.CostPerExtra, c.Routing = nil, nil, false, false, nil, nil
	if c.Score != nil {
		c.Score.Verdict = nil
	}
}

// withholdUnsound takes away the verdict by the metric that does not decide, unless it stands in sound,
// the same comparison without the faults. Nothing rests on it, so the run is still trusted.
func (c *Comparison) withholdUnsound(sound *Comparison) {
	same := func(a, b *Verdict) bool { return a != nil && b != nil && *a == *b }
	switch {
	case c.Score == nil:
	case c.Effect.Metric == Score && !same(c.AccuracyVerdict, sound.AccuracyVerdict):
		c.AccuracyVerdict, c.CostPerExtra = nil, nil
	case c.Effect.Metric == Accuracy && (sound.Score == nil || !same(c.Score.Verdict, sound.Score.Verdict)):
		c.Score.Verdict = nil
	}
}
