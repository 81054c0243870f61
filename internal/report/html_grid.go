package report

import (
	"cmp"
	"fmt"
	"slices"

	"github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"

	"worthit/internal/analysis"
	"worthit/internal/plain"
	"worthit/runner"
)

// What one row of the grid shows at most. Its counts and filters cover all repeats.
const (
	gridRepeats = 40
	gridTags    = 50
	gridName    = 300 // bytes of an id or a tag
)

// gridData is what page.js reads. Tasks are known by their index in IDs.
type gridData struct {
	Arms     []gridArm   `json:"arms,omitempty"`
	Outcomes []string    `json:"outcomes,omitempty"` // in words: correct, wrong, the non-submitters, then three that are no result
	IDs      []string    `json:"ids,omitempty"`
	RowOf    []int       `json:"rowOf,omitempty"` // into Rows, which in a large run most tasks share
	Rows     []gridRow   `json:"rows,omitempty"`
	Tasks    []taskText  `json:"tasks,omitempty"`
	Blocks   []blockText `json:"blocks,omitempty"`

	Rubric string            `json:"rubric,omitempty"` // of the tasks that have none of their own
	Images map[string]string `json:"images,omitempty"` // thumbnails, as data URLs
}

type gridArm struct {
	Name     string `json:"name"`
	Key      string `json:"key"` // its name in an address, which is not shortened to look like another's
	Colour   string `json:"colour"`
	Compared bool   `json:"compared,omitzero"` // with a baseline, so that it can help or hurt
	Mode     string `json:"mode,omitempty"`    // of its notice
	Notice   string `json:"notice,omitempty"`  // that ends its system message
}

// A gridRow is all that the grid shows of a task but its id.
type gridRow struct {
	Tags     []string   `json:"tags,omitempty"`
	Arms     []gridCell `json:"arms"`
	Attempts int        `json:"attempts"`          // that ran
	Filters  []string   `json:"filters,omitempty"` // that let it through when no arm is chosen
}

// A gridCell is one arm's attempts at a task.
type gridCell struct {
	Outcomes  []int    `json:"outcomes,omitempty"`  // repeat by repeat, into gridData.Outcomes
	Uncounted []int    `json:"uncounted,omitempty"` // the repeats among those that ran, but are not compared
	Correct   string   `json:"correct,omitempty"`   // of the attempts that are compared
	Others    string   `json:"others,omitempty"`    // the same of the other attempts that have a result
	Flag      string   `json:"flag,omitempty"`      // helped or hurt
	Filters   []string `json:"filters,omitempty"`   // that let the task through when this arm is chosen
}

var gridOutcomes = slices.Concat(analysis.Outcomes, []runner.Outcome{runner.Ungraded, notRun, armDropped})

// These stand in for the outcome of an attempt that was never made.
const (
	notRun     runner.Outcome = "not run"
	armDropped runner.Outcome = "not run: arm dropped"
)

// outcomeIndex is into gridOutcomes.
func outcomeIndex(row *analysis.Row) int {
	if !row.Ran() && row.PastDrop() {
		return slices.Index(gridOutcomes, armDropped)
	}
	return slices.Index(gridOutcomes, cmp.Or(row.Outcome(), notRun))
}

// A grid fills gridData with what is most worth reading, until the room is gone.
type grid struct {
	Report
	data        gridData
	room        int // bytes
	thumbnailer thumbnailer

	attempts  int // that ran
	kept      int // attempts whose text is in
	shortened int // texts
}

// A listing is a task with its place in gridData.
type listing struct {
	*analysis.Task
	id         string
	row, index int // into Rows and IDs
}

func newGrid(r Report, room int) (*grid, error) {
	g := &grid{Report: r, room: room, attempts: r.Summary.CountAttempts((*analysis.Row).Ran)}
	g.thumbnailer.tried, g.data.Images = map[string]bool{}, map[string]string{}
	g.data.Rubric = plain.Text(withoutMiddle(r.Summary.Run.Rubric, leastShare))
	g.room -= len(scriptJSON(g.data.Rubric))
	for i, a := range r.Summary.Arms {
		g.data.Arms = append(g.data.Arms, gridArm{
			Name: pageName(short(a)), Key: armKey(a.Name), Colour: armColour(i), Mode: plain.Line(string(a.Notice.Mode)),
			Notice:   plain.Text(withoutMiddle(openingNotice(a), leastShare)),
			Compared: slices.ContainsFunc(r.Summary.Comparisons, func(c *analysis.Comparison) bool { return c.ArmIndex == i }),
		})
	}
	g.room -= len(scriptJSON(gridData{Arms: g.data.Arms}))
	for _, outcome := range gridOutcomes {
		g.data.Outcomes = append(g.data.Outcomes, outcomeWords(outcome))
	}
	return g, g.quote(g.list(byInterest(r.Summary)))
}

func armKey(name string) string { return plain.Line(withoutMiddle(name, gridName)) }

// byInterest orders the indexes of the tasks. Those that were hurt, helped and
// missed alike take turns, so that many of one kind cannot crowd out another;
// within a kind the clearest come first. Tasks with no miss come last.
func byInterest(s *analysis.Summary) []int {
	type entry struct{ task, size int }
	var hurt, helped, missed []entry
	var rest []int
	for i, t := range s.Tasks {
		gain, loss := t.Extremes()
		switch n := analysis.Count(t.Rows, (*analysis.Row).Missed); {
		case loss > 0:
			hurt = append(hurt, entry{i, loss})
		case gain > 0:
			helped = append(helped, entry{i, gain})
		case n > 0:
			missed = append(missed, entry{i, n})
		default:
			rest = append(rest, i)
		}
	}
	kinds := [][]entry{hurt, helped, missed}
	for _, kind := range kinds {
		slices.SortFunc(kind, func(a, b entry) int { return cmp.Or(b.size-a.size, a.task-b.task) })
	}
	var order []int
	for turn := range max(len(hurt), len(helped), len(missed)) {
		for _, kind := range kinds {
			if turn < len(kind) {
				order = append(order, kind[turn].task)
			}
		}
	}
	return append(order, rest...)
}

// list gives tasks a row, in order, until they fill half the room. The rows
// stand in the order of the task file; the result keeps the order given.
func (g *grid) list(order []int) []listing {
	var listed []listing
	known, floor := map[string]int{}, g.room/2
	for _, i := range order {
		t := g.Summary.Tasks[i]
		id, row := plain.Line(withoutMiddle(t.ID, gridName)), newGridRow(g.Summary, t)
		quoted, encoded := scriptJSON(id), scriptJSON(row)
		n, seen := known[string(encoded)]
		size := 0
		if !seen {
			n, size = len(g.data.Rows), len(encoded)+1
		}
		if size += len(fmt.Sprint(n)) + len(quoted) + 2; g.room-size < floor {
			break
		}
		if !seen {
			known[string(encoded)], g.data.Rows = n, append(g.data.Rows, row)
		}
		listed, g.room = append(listed, listing{Task: t, id: id, row: n}), g.room-size
	}
	inFile := slices.Sorted(slices.Values(order[:len(listed)]))
	g.data.IDs, g.data.RowOf = make([]string, len(listed)), make([]int, len(listed))
	for rank := range listed {
		t := &listed[rank]
		t.index, _ = slices.BinarySearch(inFile, order[rank])
		g.data.IDs[t.index], g.data.RowOf[t.index] = t.id, t.row
	}
	return listed
}

// A resultCount is of the attempts that have a result.
type resultCount struct{ all, correct, unsubmitted int }

func (t *resultCount) add(row *analysis.Row) {
	t.all++
	if row.Correct() {
		t.correct++
	} else if !row.Submitted() {
		t.unsubmitted++
	}
}

func (t resultCount) words() string {
	if t.all == 0 {
		return ""
	}
	return outOf(t.correct, t.all)
}

// filters names those that keep a task with these attempts.
func (t resultCount) filters(helped, hurt bool) (names []string) {
	keep := func(name string, applies bool) {
		if applies {
			names = append(names, name)
		}
	}
	keep("helped", helped)
	keep("hurt", hurt)
	keep("unsubmitted", t.unsubmitted > 0)
	keep("missed", t.correct < t.all)
	keep("never", t.all > 0 && t.correct == 0)
	return names
}

// newGridRow lets the filters see every attempt that has a result, compared or not, since a gate on one arm
// counts the tasks that a baseline lacks. An attempt that never ran, or was not graded, is no miss.
func newGridRow(s *analysis.Summary, t *analysis.Task) gridRow {
	row := gridRow{Arms: make([]gridCell, len(s.Arms)), Attempts: analysis.Count(t.Rows, (*analysis.Row).Ran)}
	for _, tag := range t.Tags[:min(len(t.Tags), gridTags)] {
		row.Tags = append(row.Tags, plain.Line(withoutMiddle(tag, gridName)))
	}
	var inAnyArm resultCount
	for arm := range row.Arms {
		cell := &row.Arms[arm]
		var all, compared, others resultCount
		for repeat, block := range t.Blocks() {
			attempt := &block[arm]
			if repeat <= gridRepeats {
				cell.Outcomes = append(cell.Outcomes, outcomeIndex(attempt))
				if attempt.Ran() && !attempt.Counted {
					cell.Uncounted = append(cell.Uncounted, repeat)
				}
			}
			if !attempt.Ran() || attempt.Outcome() == runner.Ungraded {
				continue
			}
			all.add(attempt)
			inAnyArm.add(attempt)
			if attempt.Counted {
				compared.add(attempt)
			} else {
				others.add(attempt)
			}
		}
		cell.Correct, cell.Others = compared.words(), others.words()
		if mean := t.MeanScore(arm); s.Run.Scored && compared.all > 0 && mean != nil {
			cell.Correct += " · " + twoPlaces(*mean)
		}
		gain := 0
		for _, c := range s.Comparisons {
			if c.ArmIndex == arm {
				cell.Flag, gain = taskFlag(t, c), t.Gain(c)
			}
		}
		cell.Filters = all.filters(gain > 0, gain < 0)
	}
	gain, loss := t.Extremes()
	row.Filters = inAnyArm.filters(gain > 0, loss > 0)
	return row
}

// leftOut says what the page lacks.
func (g *grid) leftOut() []string {
	var notes []string
	if listed, all := len(g.data.IDs), len(g.Summary.Tasks); listed < all {
		notes = append(notes, fmt.Sprintf("The grid and its filters cover %s of %s.", plain.Int(listed), plain.Count(all, "task")))
	}
	if g.kept < g.attempts {
		notes = append(notes, fmt.Sprintf("To stay under 10 MB, this page holds the replies of %s of %s, in %s. "+
			"Misses and tasks where the arms differ came first, so they are not a fair sample.",
			plain.Int(g.kept), plain.Count(g.attempts, "attempt"), plain.Count(len(g.data.Tasks), "task")))
	}
	if len(g.data.Tasks) < len(g.data.IDs) && g.kept < g.attempts {
		notes = append(notes, "Tasks without replies are listed last, and searched only by id and tag.")
	}
	if repeats := g.Summary.Run.Repeats; repeats > gridRepeats {
		notes = append(notes, fmt.Sprintf("A row draws the first %d of %s; its counts cover them all.", gridRepeats, plain.Count(repeats, "round")))
	}
	if shown, all := len(g.data.Images), len(g.thumbnailer.tried); shown < all {
		notes = append(notes, fmt.Sprintf("The page has thumbnails of %s, and the names of the rest: those are not found as they were sent, "+
			"cannot be read, have over 25 million pixels, or came after the room was used up.", countOf(shown, all, "image")))
	}
	if g.shortened > 0 {
		notes = append(notes, fmt.Sprintf("The middle is cut from %s, and marked.", plain.Count(g.shortened, "long text")))
	}
	return notes
}

var scriptOptions = json.JoinOptions(jsontext.EscapeForHTML(true), jsontext.EscapeForJS(true), jsontext.AllowInvalidUTF8(true),
	json.FormatNilSliceAsNull(true), json.Deterministic(true))

// scriptJSON is JSON with <, > and & escaped, so it cannot end a script element.
func scriptJSON[T string | gridRow | gridData](v T) []byte {
	text, _ := json.Marshal(&v, scriptOptions) // strings, whole numbers and lists always encode
	return text
}
