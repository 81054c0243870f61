package stat

import "math"

// Net gathers what an arm gains and what it costs more, unit by unit, for the net gain on tasks like these.
// As in [WideDifference] there are two phantoms, one wholly won and one wholly lost, at the mean extra cost,
// and a unit weighs by its attempts. Its methods need two units. The zero value is ready to use.
type Net struct {
	gains, costs []float64
	attempts     float64
}

// Add takes a unit's totals over so many attempts in each arm: the right answers gained, and the extra cost.
func (n *Net) Add(gain, cost float64, attempts int) {
	n.gains, n.costs, n.attempts = append(n.gains, gain), append(n.costs, cost), n.attempts+float64(attempts)
}

// Means are the gain and the extra cost of one attempt.
func (n *Net) Means() (gain, cost float64) {
	size := n.attempts / float64(len(n.gains))
	return Mean(n.gains) / size, Mean(n.costs) / size
}

// A NetCurve is the interval of the net gain of one attempt, as a function of what a right answer is worth.
type NetCurve struct {
	gain, cost float64 // with the phantoms
	gg, gc, cc float64 // the square of the reach is gg·value² - 2·gc·value + cc
}

// Curve is the net gain's interval at every value.
func (n *Net) Curve(alpha float64) NetCurve {
	units := float64(len(n.gains))
	size := n.attempts / units
	gain, cost := n.Means()
	c := NetCurve{gain: gain * units / (units + 2), cost: cost}
	c.gg = (1-c.gain)*(1-c.gain) + (1+c.gain)*(1+c.gain)
	for i := range n.gains {
		g, extra := n.gains[i]/size-c.gain, n.costs[i]/size-cost
		c.gg, c.gc, c.cc = c.gg+g*g, c.gc+g*extra, c.cc+extra*extra
	}
	k := math.Pow(studentQuantile(alpha, units-1)/(units+2), 2)
	c.gg, c.gc, c.cc = k*c.gg, k*c.gc, k*c.cc
	return c
}

// NetCurves are one or more readings of the same run. Their interval is the smallest that holds that of each.
type NetCurves []NetCurve

// At is the interval where a right answer is worth value.
func (all NetCurves) At(value float64) Interval {
	interval := all[0].at(value)
	for _, c := range all[1:] {
		interval = interval.Hull(c.at(value))
	}
	return interval
}

// Zeros spans the values, from 0 up, whose interval holds zero. It reports false if there are none.
// Unlike all else here, its upper end may be infinite.
func (all NetCurves) Zeros() (Interval, bool) {
	span := Interval{math.Inf(1), 0}
	for _, c := range all {
		if zeros, ok := c.zeros(); ok {
			span = span.Hull(zeros)
		}
		// Readings that lie on either side of zero hold it between them.
		if c.cost*all[0].cost < 0 {
			span[0] = 0
		}
		if c.gain*all[0].gain < 0 {
			span[1] = math.Inf(1)
		}
	}
	return span, span[0] < math.Inf(1)
}

func (c NetCurve) at(value float64) Interval {
	net, reach := value*c.gain-c.cost, math.Sqrt(max(0, c.gg*value*value-2*c.gc*value+c.cc))
	return Interval{net - reach, net + reach}
}

func (c NetCurve) zeros() (Interval, bool) {
	// The interval holds zero where a·value² - 2b·value + d is at most 0.
	a, b, d := c.gain*c.gain-c.gg, c.gain*c.cost-c.gc, c.cost*c.cost-c.cc
	root := math.Sqrt(max(0, b*b-a*d))
	if d > 0 && (b*b < a*d || b+root <= 0) {
		return Interval{}, false
	}
	span := Interval{0, math.Inf(1)}
	if d > 0 {
		span[0] = d / (b + root)
	}
	if a > 0 {
		span[1] = (b + root) / a
	}
	return span, true
}
