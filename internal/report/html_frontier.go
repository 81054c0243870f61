package report

import (
	"cmp"
	"fmt"
	"math"
	"slices"
	"strings"

	"worthit/internal/analysis"
	"worthit/internal/plain"
)

// A frontier is the picture of accuracy against cost. Its entries say in words all that it draws.
type frontier struct {
	Title, Summary, Caption string
	Ticks, Levels           []tick
	Points                  []point // of the arms that can be placed, cheapest first
	Steps                   []step
	Margin                  *extent // down from the best arm
	Layouts                 []labelLayout
	Entries                 []frontierEntry // of all arms, in the order of Points
	Key                     []swatch
}

type point struct {
	X, Y         place
	Interval     extent
	Name, Colour string
	Chosen       bool
	Beaten       bool // another arm did as well for less, or better for the same
}

// A step leads from one arm that nothing beats to the next.
type step struct{ X1, Y1, X2, Y2 place }

type frontierEntry struct {
	Number                    int
	Name, Colour, Value, Note string
	Chosen                    bool
}

// An expense is what the frontier has along its foot.
type expense struct {
	name, caption string
	of            func(*analysis.Arm) *float64
	words         func(*analysis.Arm) string
	label         func(axis, float64) string
	finest        float64
}

// expenseOf is cost, or latency where too few costs are known to compare, or where nothing was charged.
func expenseOf(s *analysis.Summary) expense {
	known, charged := 0, false
	for _, a := range s.Arms {
		if a.Cost != nil {
			known, charged = known+1, charged || *a.Cost > 0
		}
	}
	latency := expense{"latency", "Median latency, since nothing was charged", medianLatency, typicalLatency, axis.millis, 1}
	switch {
	case known < min(2, len(s.Arms)), !charged && known < len(s.Arms):
		latency.caption = "Median latency, since a cost is unknown"
	case charged:
		return expense{"cost", "Cost of 1,000 " + unit(s) + "s", (*analysis.Arm).CostPerThousand, thousandCost, axis.usd, 1e-9}
	}
	return latency
}

// newFrontier is nil when no arm can be placed.
func newFrontier(s *analysis.Summary) *frontier {
	q, e := qualityOf(s), expenseOf(s)
	var order []int
	var prices []float64
	low, high := 1.0, 0.0
	for i, a := range s.Arms {
		order = append(order, i)
		value, interval, _ := q.of(a)
		if e.of(a) != nil {
			low, high, prices = min(low, interval[0], value), max(high, interval[1], value), append(prices, *e.of(a))
		}
	}
	if len(prices) == 0 {
		return nil
	}
	slices.SortStableFunc(order, func(a, b int) int {
		return cmp.Compare(*cmp.Or(e.of(s.Arms[a]), new(math.Inf(1))), *cmp.Or(e.of(s.Arms[b]), new(math.Inf(1))))
	})

	// An earlier run's arms are no candidates, so the margin is from the best of those that are.
	var band []float64
	if p := s.Pick; p != nil && len(p.Standings) > 0 {
		best := 0.0
		for _, standing := range p.Standings {
			// A dropped arm's figure is of other attempts, and may be high by luck.
			if value, _, _ := q.of(standing.Figures); standing.Figures.Dropped == nil {
				best = max(best, value)
			}
		}
		band = []float64{best, max(0, best-p.Margin)}
		low, high = min(low, band[1]), max(high, best)
	}
	y := newAxis(low, high, 0.001)
	down := func(share float64) place { return 100 - y.at(share) }
	x := expenseScale(prices, e)
	f := &frontier{Title: q.name + " against " + e.name, Ticks: x.ticks, Levels: y.ticks(q.label)}
	for i := range f.Levels {
		f.Levels[i].At = 100 - f.Levels[i].At
	}
	if band != nil {
		f.Margin = &extent{down(band[0]), down(band[1])}
	}
	for n, i := range order {
		a := s.Arms[i]
		value, interval, words := q.of(a)
		entry := frontierEntry{Number: n + 1, Name: pageName(short(a)), Colour: armColour(i), Value: words + " at " + e.words(a)}
		note, noteTone := standingWords(s, a)
		entry.Note, entry.Chosen = note, noteTone == good
		if a.Dropped != nil {
			entry.Note = strings.TrimPrefix(entry.Note+", "+droppedAfter(a), ", ")
		}
		if at := e.of(a); at != nil {
			f.Points = append(f.Points, point{
				X: x.at(*at), Y: down(value), Interval: extent{down(interval[1]), down(interval[0])},
				Name: entry.Name, Colour: entry.Colour, Chosen: entry.Chosen,
			})
		} else {
			entry.Value = words + "; not drawn, since its " + e.name + " is unknown"
		}
		f.Entries = append(f.Entries, entry)
	}
	f.join()
	f.Layouts = layOutLabels(f.Points)
	f.describe(s, e, x.remark)
	return f
}

// join marks the points that another beats, and draws steps through the rest.
func (f *frontier) join() {
	var last *point
	for i := range f.Points {
		p := &f.Points[i]
		p.Beaten = slices.ContainsFunc(f.Points, func(o point) bool { return o.X <= p.X && o.Y <= p.Y && (o.X < p.X || o.Y < p.Y) })
		if p.Beaten {
			continue
		}
		if last != nil {
			f.Steps = append(f.Steps, step{last.X, last.Y, p.X, p.Y})
		}
		last = p
	}
}

func (f *frontier) describe(s *analysis.Summary, e expense, scaleRemark string) {
	var unbeaten []string
	for _, p := range f.Points {
		if !p.Beaten {
			unbeaten = append(unbeaten, p.Name)
		}
	}
	f.Summary = f.Title + ". The frontier, from the lowest " + e.name + ": " + plain.List(unbeaten) + "."
	f.Caption = fmt.Sprintf("%s%s. Up and left is better; lines are %ss%s.", e.caption, scaleRemark, level(s), onThese)
	if slices.ContainsFunc(s.Arms, func(a *analysis.Arm) bool { return a.Dropped != nil }) {
		f.Caption += " A dropped arm has a 99% interval, on the attempts that it made."
	}
	if len(f.Steps) > 0 {
		f.Key = append(f.Key, swatch{"step", "the frontier, as measured"})
	}
	if len(unbeaten) < len(f.Points) {
		f.Key = append(f.Key, swatch{"beaten", "another is as good or better, at the same " + e.name + " or less"})
	}
	if i := slices.IndexFunc(f.Points, func(p point) bool { return p.Chosen }); i >= 0 {
		f.Key, f.Summary = append(f.Key, swatch{"chosen", "the pick"}), f.Summary+" The pick is "+f.Points[i].Name+"."
	}
	if f.Margin != nil {
		f.Key = append(f.Key, swatch{"margin", "the margin: " + plain.Points(s.Pick.Margin) + " below the best"})
		f.Caption += " A point inside the margin may be there by luck, and its arm is then undecided."
	}
	f.Summary += " The list below has every figure."
}

// A scale places expenses along the foot.
type scale struct {
	at     func(float64) place
	ticks  []tick
	remark string
}

// expenseScale is in powers of ten where an even scale would pile the cheaper arms on each other.
// Zero then has a place of its own, at the left.
func expenseScale(prices []float64, e expense) scale {
	const wide = 20 // times the cheapest
	paid := slices.DeleteFunc(slices.Clone(prices), func(x float64) bool { return x <= 0 })
	if len(prices) < 3 || len(paid) == 0 || slices.Max(paid) < wide*slices.Min(paid) {
		x := newAxis(0, 1.05*slices.Max(prices), e.finest)
		return scale{at: x.at, ticks: x.ticks(e.label)}
	}
	first, last := math.Floor(math.Log10(slices.Min(paid))), math.Log10(slices.Max(paid))
	last = min(math.Ceil(last), last+0.3) // room for a label, but not a whole power of ten
	s, left := scale{remark: ", on a logarithmic scale"}, 0.0
	if len(paid) < len(prices) {
		s.ticks, left = []tick{{0, e.label(axis{step: 1}, 0), "start"}}, 20
	}
	s.at = func(x float64) place {
		if x <= 0 {
			return 0
		}
		return place(left + (100-left)*(math.Log10(x)-first)/(last-first))
	}
	every := math.Ceil(math.Floor(last-first) / float64(4-len(s.ticks)))
	for power := first; power <= last; power += every {
		x := math.Pow(10, power)
		k := tick{s.at(x), e.label(axis{last: 1, step: x}, x), "middle"}
		if k.At < 1 {
			k.Anchor = "start"
		} else if k.At > 92 {
			k.Anchor = "end"
		}
		s.ticks = append(s.ticks, k)
	}
	return s
}
