package report

import (
	"math"
	"slices"
	"strconv"

	"worthit/internal/plain"
)

// Sizes in the plot, in pixels, as page.css has them. Labels are in a font of fixed width.
const (
	plotHeight  = 300
	labelHeight = 15
	labelColumn = 7.3
	dotRadius   = 7
	ringRadius  = 12 // around the chosen arm
)

// A labelLayout places the labels for a range of widths of the plot, which stretches with the screen.
// The style shows the one that fits.
type labelLayout struct {
	Class    string
	Labels   []pointLabel
	Numbered bool // the names did not fit, so the labels are the arms' numbers in the list

	widths [2]float64
}

// A pointLabel stands DX and DY pixels from its point, and ends there if DX is negative.
type pointLabel struct {
	point
	Text   string
	DX, DY int
}

// Far reports whether the label needs a line to its point.
func (l pointLabel) Far() bool { return math.Hypot(float64(l.DX), float64(l.DY)) > ringRadius+6 }

// A patch is a rectangle whose sides are so many pixels from a place along the plot.
type patch struct {
	x                        place
	left, right, top, bottom float64
}

func (p patch) sides(width float64) (left, right float64) {
	at := float64(p.x) / 100 * width
	return at + p.left, at + p.right
}

// meets reports whether two patches overlap at any width in a range. They move evenly
// with the width, so one that is to the left at both ends is so throughout.
func (p patch) meets(q patch, widths [2]float64) bool {
	before, after := true, true
	for _, width := range widths {
		pLeft, pRight := p.sides(width)
		qLeft, qRight := q.sides(width)
		before, after = before && pRight <= qLeft, after && qRight <= pLeft
	}
	return !before && !after && p.top < q.bottom && q.top < p.bottom
}

func pixelsDown(y place) float64 { return float64(y) / 100 * plotHeight }

func (p point) radius() float64 {
	if p.Chosen {
		return ringRadius
	}
	return dotRadius
}

func (p point) dot() patch {
	r, y := p.radius(), pixelsDown(p.Y)
	return patch{p.X, -r, r, y - r, y + r}
}

func (l pointLabel) patch() patch {
	width, left, y := labelColumn*float64(plain.Width(l.Text)), float64(l.DX), pixelsDown(l.Y)+float64(l.DY)
	if l.DX < 0 {
		left -= width
	}
	return patch{l.X, left - 2, left + width + 2, y - labelHeight/2.0, y + labelHeight/2.0}
}

// layOutLabels uses the longest names that fit and still tell the arms apart, or else numbers.
// If even those do not all fit, the rest of the arms have their colour and the list.
func layOutLabels(points []point) []labelLayout {
	layouts := []labelLayout{{Class: "narrow", widths: [2]float64{220, 480}}, {Class: "wide", widths: [2]float64{480, 1100}}}
	for i := range layouts {
		l := &layouts[i]
		l.Numbered = !slices.ContainsFunc([]int{32, 22, 15}, func(columns int) bool {
			texts := make([]string, len(points))
			for n, p := range points {
				texts[n] = plain.Abridge(p.Name, columns)
			}
			distinct := len(slices.Compact(slices.Sorted(slices.Values(texts)))) == len(texts)
			return distinct && l.place(points, texts, 2)
		})
		if l.Numbered {
			texts := make([]string, len(points))
			for n := range points {
				texts[n] = strconv.Itoa(n + 1)
			}
			l.place(points, texts, 10)
		}
	}
	return layouts
}

// place gives each label in turn the best free spot, at most so many lines from its point. It reports whether all found one.
func (l *labelLayout) place(points []point, texts []string, lines int) bool {
	var taken []patch
	for _, p := range points {
		taken = append(taken, p.dot())
	}
	l.Labels = nil
	for n, p := range points {
		best, least := pointLabel{}, math.Inf(1)
		for dy := -lines * labelHeight; dy <= lines*labelHeight; dy += labelHeight / 3 {
			near := int(p.radius()) + 3
			for _, dx := range []int{near, -near, near + 14, -near - 14, near + 28, -near - 28} {
				spot := pointLabel{p, texts[n], dx, dy}
				if cost := l.cost(spot, points, taken); cost < least {
					best, least = spot, cost
				}
			}
		}
		if best.Text != "" {
			l.Labels, taken = append(l.Labels, best), append(taken, best.patch())
		}
	}
	return len(l.Labels) == len(points)
}

// cost is infinite for a label that leaves the plot or covers a dot or a label. It grows with the
// distance from the point, and with each interval that the label covers.
func (l *labelLayout) cost(spot pointLabel, points []point, taken []patch) float64 {
	box := spot.patch()
	left, right := box.sides(l.widths[0])
	if left < 0 || right > l.widths[0]+dotRadius || box.top < -labelHeight || box.bottom > plotHeight ||
		slices.ContainsFunc(taken, func(other patch) bool { return box.meets(other, l.widths) }) {
		return math.Inf(1)
	}
	// The frontier rises to the right, so below on the right and above on the left are clear of it.
	cost := math.Hypot(float64(spot.DX), float64(spot.DY)-math.Copysign(labelHeight/3, float64(spot.DX)))
	for _, p := range points {
		if box.meets(patch{p.X, -1, 1, pixelsDown(p.Interval.From), pixelsDown(p.Interval.To)}, l.widths) {
			cost += 6
		}
	}
	return cost
}
