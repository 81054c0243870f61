package analysis

import (
	"math"

	"worthit/internal/analysis/stat"
)

// price gives each arm its monthly cost, and gathers each comparison's gains and costs for [Summary.holdPayoffs].
func (s *Summary) price(q Question) {
	if q.Volume > 0 {
		s.Run.Volume = &q.Volume
		for _, arm := range s.Arms {
			arm.MonthlyCost = scale(arm.Cost, float64(q.Volume), float64(arm.Attempts))
			arm.UncachedMonthly = scale(arm.UncachedCost, float64(q.Volume), float64(arm.Attempts))
		}
	}
	if q.Value > 0 {
		s.Run.Value = &q.Value
	}
	if q.Volume == 0 && q.Value == 0 {
		return
	}
	for _, c := range s.Comparisons {
		a, b := s.Arms[c.BaselineIndex], s.Arms[c.ArmIndex]
		switch c.Payoff = (&Payoff{}); {
		case s.EarlyStop != nil || c.Blocks < s.Run.Blocks:
			c.Payoff.Reason = StoppedEarly
		case s.Run.Units < 2:
			c.Payoff.Reason = TooFewTasks
		case costDoubt(a) != 0 || costDoubt(b) != 0:
			c.Payoff.Reason = UnknownCost
		default:
			if c.nets = []*stat.Net{s.net(c, true)}; a.CostAtLeast || b.CostAtLeast {
				c.nets = append(c.nets, s.net(c, false))
			}
		}
	}
}

// net gathers a comparison's gains and extra costs. A request with no usage is free, or with
// fill costs as much as the arm's others do on average.
func (s *Summary) net(c *Comparison, fill bool) *stat.Net {
	cost := func(block []Row, arm int) float64 {
		usd := block[arm].cost
		if fill {
			usd = s.comparedCost(block, arm)
		}
		if s.faultless {
			usd -= block[arm].lostCost
		}
		return usd
	}
	var net stat.Net
	for unit := range s.units() {
		var gain, attempts int
		var extra float64
		for _, t := range unit {
			var taskExtra float64
			tested := 0
			for _, block := range t.counted() {
				if taskExtra += cost(block, c.ArmIndex) - cost(block, c.BaselineIndex); tested == 0 || !s.Run.FirstOnly {
					gain, tested = gain+s.Run.Metric.credit(&block[c.ArmIndex])-s.Run.Metric.credit(&block[c.BaselineIndex]), tested+1
				}
			}
			extra, attempts = extra+taskExtra*float64(tested)/float64(t.Repeats), attempts+tested
		}
		net.Add(float64(gain)/stat.Full, extra, attempts)
	}
	return &net
}

// holdPayoffs works out the payoffs that the run bears out. Their intervals also hold those of sound,
// the summary without faults, so that neither an error nor a request with no usage can make an arm pay.
func (s *Summary) holdPayoffs(sound *Summary) {
	for i, c := range s.Comparisons {
		switch {
		case c.Payoff == nil:
		case !s.Trusted:
			c.Payoff.Reason = NotTrusted
		case c.Payoff.Reason != "":
		case sound == nil:
			s.payoff(c, c.nets)
		case sound.Comparisons[i].Payoff.Reason != "":
			c.Payoff.Reason = sound.Comparisons[i].Payoff.Reason
		default:
			s.payoff(c, append(c.nets, sound.Comparisons[i].nets...))
		}
		c.nets = nil
	}
}

// payoff takes its figures from the first of nets, and its intervals from them all.
func (s *Summary) payoff(c *Comparison, nets []*stat.Net) {
	gain, extra := nets[0].Means()
	// Gains and costs that cancel leave a rounding error, which must not decide the case.
	if math.Abs(gain) < 1e-12 {
		gain = 0
	}
	if *c.ExtraCost == 0 {
		extra = 0
	}
	c.Payoff.BreakEven = breakEven(gain, extra, nets)
	if s.Run.Value == nil {
		return
	}
	value := *s.Run.Value
	net, interval := value*gain-extra, curves(nets, alpha).At(value)
	c.Payoff.Net, c.Payoff.Verdict = estimate(net, &interval), new(Unclear)
	switch shared := curves(nets, alpha/float64(len(s.Comparisons))).At(value); {
	case shared[0] > 0:
		*c.Payoff.Verdict = Pays
	case shared[1] < 0:
		*c.Payoff.Verdict = Loses
	}
	if s.Run.Volume != nil {
		volume := float64(*s.Run.Volume)
		c.MonthlyNet = estimate(volume*net, &stat.Interval{volume * interval[0], volume * interval[1]})
	}
}

func curves(nets []*stat.Net, alpha float64) (all stat.NetCurves) {
	for _, net := range nets {
		all = append(all, net.Curve(alpha))
	}
	return all
}

func breakEven(gain, extra float64, nets []*stat.Net) *BreakEven {
	b := &BreakEven{Case: NeverPays}
	switch {
	case gain > 0 && extra > 0:
		b.Case, b.Value = PaysAbove, new(roundSum(extra/gain))
	case gain < 0 && extra < 0:
		b.Case, b.Value = PaysBelow, new(roundSum(extra/gain))
	case gain >= 0 && extra <= 0:
		b.Case = AlwaysPays
	}
	if span, ok := curves(nets, alpha).Zeros(); ok {
		if b.AtLeast = new(roundSum(span[0])); span[1] < math.Inf(1) {
			b.AtMost = new(roundSum(span[1]))
		}
	}
	return b
}
