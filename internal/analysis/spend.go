package analysis

import (
	"slices"
	"strconv"
	"strings"

	"worthit/internal/ledger"
	"worthit/prices"
	"worthit/runner"
)

// Spend adds up what requests cost.
type Spend struct {
	USD       float64
	Priced    int
	Unpriced  int // with usage, but no rate
	Unmetered int // possibly billed, but with no usage to price
}

// Add counts a request. A rejected one costs nothing.
func (s *Spend) Add(r runner.Request) {
	switch {
	case r.Status == runner.Rejected:
	case r.CostUSD != nil:
		s.USD += *r.CostUSD
		s.Priced++
	case r.Usage != nil:
		s.Unpriced++
	default:
		s.Unmetered++
	}
}

// Total is nil when the cost is unknown, and a lower bound when atLeast is set.
func (s Spend) Total() (usd *float64, atLeast bool) {
	if s.Unpriced > 0 || s.Priced == 0 && s.Unmetered > 0 {
		return nil, false
	}
	return new(roundSum(s.USD)), s.Unmetered > 0
}

// compared is the total that may be set against another. A lower bound cannot show that an arm is cheaper, so
// a request with no usage costs the mean of the others. It is nil when the total is unknown, or too many have none.
func (s Spend) compared() *float64 {
	if usd, _ := s.Total(); usd == nil || tooMany(s.Unmetered, s.Priced+s.Unmetered) {
		return nil
	}
	return new(roundSum(s.USD + float64(s.Unmetered)*s.mean()))
}

// mean is the cost of a request that has a price.
func (s Spend) mean() float64 { return s.USD / float64(max(1, s.Priced)) }

// comparedCost is what an arm's attempt counts for in [Spend.compared].
func (s *Summary) comparedCost(block []Row, arm int) float64 {
	return block[arm].cost + float64(block[arm].unmetered)*s.Arms[arm].spend.mean()
}

// roundSum drops the last digits of a sum, which depend on the order of its terms.
func roundSum(x float64) float64 {
	x, _ = strconv.ParseFloat(strconv.FormatFloat(x, 'g', 12, 64), 64) // it reads what it wrote
	return x
}

// Billed is what a resumed spend cap needs to know of an arm's requests.
type Billed struct {
	Priced    bool    // some request was
	Peak      float64 // the cost of the costliest
	Uncharged int     // those that may have been billed, with no price and no charge to the cap

	// Tiers are the service tiers that have served the arm, with "" for the
	// standard one. UnpricedTiers are the others at which a request has no price.
	Tiers, UnpricedTiers []string
	AnyTier              bool // some request was priced with no regard to its tier

	noRate []string // the models with no rate that an agent has asked for, with "" for the arm's own
}

// unrated names the models that have usage and no price.
func (b *Billed) unrated(own string) []string {
	models := []string{own}
	if len(b.noRate) > 0 && b.noRate[0] != "" {
		models = nil
	}
	return append(models, slices.DeleteFunc(slices.Clone(b.noRate), func(name string) bool { return name == "" })...)
}

func (b *Billed) add(q *ledger.Request) {
	if q.Usage != nil {
		tier := q.Usage.ServiceTier
		if prices.IsStandardTier(tier) {
			tier = ""
		}
		b.Tiers, b.AnyTier = withName(b.Tiers, tier), b.AnyTier || q.AnyTier
		if tier != "" && q.CostUSD == nil {
			b.UnpricedTiers = withName(b.UnpricedTiers, tier)
		} else if q.CostUSD == nil {
			b.noRate = withName(b.noRate, q.AskedModel)
		}
	}
	switch {
	case q.Status == runner.Rejected:
	case q.CostUSD != nil:
		b.Priced, b.Peak = true, max(b.Peak, *q.CostUSD)
	case q.HeldUSD == 0:
		b.Uncharged++
	}
}

// stillHeld is what the spend cap charged for a request, unless it has been priced since.
func stillHeld(q *ledger.Request) float64 {
	if q.CostUSD != nil {
		return 0
	}
	return q.HeldUSD
}

// withName adds a name to a sorted set. A server may write anything, so the set is bounded.
func withName(names []string, name string) []string {
	if i, found := slices.BinarySearch(names, name); !found && len(names) < 8 {
		return slices.Insert(names, i, strings.Clone(name))
	}
	return names
}

// noteJudge sets the judge's spend apart.
func (s *Summary) noteJudge(r *Run) {
	if judge := s.settings.Judge; judge != nil {
		s.Run.Judge, s.Run.Rubric = judge.Model, judge.Rubric
	}
	s.Run.JudgeCalled, s.verdicts = r.Judge != Spend{}, r.verdicts
	s.judging = r.Judge
	s.judging.addSpend(r.reused.judge)
	if s.Run.Judge != "" || s.Run.JudgeCalled {
		s.JudgeUSD, s.JudgeAtLeast = r.Judge.Total()
	}
}

// judgingCost is what the judge would charge for so many more attempts, or nil if that is unknown.
// Where it has graded the replies twice, as after a change of rubric, one grading counts.
func (s *Summary) judgingCost(attempts int) *float64 {
	if s.Run.Judge == "" {
		return new(0.0)
	}
	usd, _ := s.judging.Total()
	return scale(usd, float64(attempts), float64(max(s.verdicts, s.CountAttempts((*Row).Ran))))
}
