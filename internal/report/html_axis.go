package report

import (
	"fmt"
	"math"
	"strconv"

	"worthit/internal/plain"
)

// A place is a percentage of a picture's width or height. The pictures have no
// viewBox, so they stretch to any screen while their text keeps its size.
type place float64

func (p place) String() string {
	return strconv.FormatFloat(math.Round(float64(p)*100)/100, 'f', -1, 64) + "%"
}

// An axis runs over a whole number of round steps.
type axis struct {
	first, last int // in steps
	step        float64
}

// newAxis covers low to high in at most five steps, none under finest.
func newAxis(low, high, finest float64) axis {
	for power := math.Floor(math.Log10(max(finest, (high-low)/10))); ; power++ {
		for _, digit := range []float64{1, 2, 5} {
			step := digit * math.Pow(10, power)
			const slack = 1e-9 // 0.6/0.2 is not quite 3
			a := axis{int(math.Floor(low/step + slack)), int(math.Ceil(high/step - slack)), step}
			if a.last = max(a.last, a.first+1); a.last-a.first <= 5 || math.IsInf(step, 0) {
				return a
			}
		}
	}
}

func (a axis) at(x float64) place {
	return place(100 * (x/a.step - float64(a.first)) / float64(a.last-a.first))
}

func (a axis) end() float64 { return float64(a.last) * a.step }

// A tick is a labelled place on an axis.
type tick struct {
	At            place
	Label, Anchor string
}

func (a axis) ticks(label func(axis, float64) string) []tick {
	var ticks []tick
	for i := a.first; i <= a.last; i++ {
		x := float64(i) * a.step
		ticks = append(ticks, tick{a.at(x), label(a, x), "middle"})
	}
	ticks[0].Anchor, ticks[len(ticks)-1].Anchor = "start", "end"
	return ticks
}

// exact shows x, a tick divided by unit, with just the decimals that the step needs.
func (a axis) exact(x, unit float64) string {
	decimals := int(math.Ceil(-math.Log10(a.step/unit) - 1e-9))
	if decimals <= 0 || x == 0 {
		return plain.Round(x / unit)
	}
	return fmt.Sprintf("%.*f", decimals, x/unit)
}

func (a axis) percent(share float64) string { return a.exact(share, 0.01) + "%" }

func (a axis) points(share float64) string {
	if share > 0 {
		return "+" + a.exact(share, 0.01)
	}
	return a.exact(share, 0.01)
}

func (a axis) tokens(n float64) string {
	if a.step >= 10_000 && n > 0 {
		return a.exact(n, 1000) + "k"
	}
	return a.exact(n, 1)
}

func (a axis) usd(x float64) string {
	if a.step >= 0.1 && a.step < 1 && x > 0 {
		return plain.USD(x)
	}
	return "$" + a.exact(x, 1)
}

func (a axis) millis(ms float64) string {
	switch {
	case ms == 0:
		return "0"
	case a.end() > 1000:
		return a.exact(ms, 1000) + " s"
	}
	return a.exact(ms, 1) + " ms"
}
