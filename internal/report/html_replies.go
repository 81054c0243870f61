package report

import (
	"cmp"
	"slices"
	"sort"
	"strings"
	"unicode/utf8"

	"worthit/internal/analysis"
	"worthit/internal/plain"
	"worthit/runner"
	"worthit/tasks"
)

const (
	leastShare  = 6000 // bytes of text that an attempt or a task may have, however large the run
	leastText   = 160  // bytes of any one text among those
	maxTooLarge = 20   // blocks too large for the room left, before it counts as full
)

// taskText is a task as it was put, with its truth.
type taskText struct {
	Task     int             `json:"task"`
	ID       string          `json:"id,omitempty"` // where gridData.IDs has it without its middle
	History  []tasks.Message `json:"history,omitempty"`
	Question string          `json:"question"`
	Truth    []string        `json:"truth"`
	Grading  string          `json:"grading,omitempty"`
	Rubric   string          `json:"rubric,omitempty"`
	Tools    string          `json:"tools,omitempty"`
	Files    []fileText      `json:"files,omitempty"`
}

// blockText is one repeat of a task, with an attempt for each arm.
type blockText struct {
	Task     int           `json:"task"`
	Repeat   int           `json:"repeat"`
	Attempts []attemptText `json:"attempts"`
}

type attemptText struct {
	Outcome   int        `json:"outcome"` // into gridData.Outcomes
	Uncounted bool       `json:"uncounted,omitzero"`
	Facts     string     `json:"facts,omitempty"` // of every attempt that ran
	Extracted string     `json:"extracted,omitempty"`
	Reason    string     `json:"reason,omitempty"`
	Turns     []turnText `json:"turns,omitempty"`
	Calls     []string   `json:"calls,omitempty"` // that ended the attempt, and never ran
	Wrong     string     `json:"wrong,omitempty"` // the fields that are
	Reasoning string     `json:"reasoning,omitempty"`
	Reply     string     `json:"reply,omitempty"`
}

// A candidate is a block that might be quoted. The lowest come first.
type candidate struct {
	clean  int // 1 when nothing in it missed
	turn   int // among its task's blocks
	rank   int // of its task
	repeat int
}

// candidates orders blocks so that every task gets its most informative one before
// any gets a second, and every miss comes before the blocks that are all correct.
func (g *grid) candidates(listed []listing) []candidate {
	all := make([]candidate, 0, min(g.attempts, len(listed)*g.Summary.Run.Repeats))
	for rank, t := range listed {
		var split, missed, clean []int
		for repeat, block := range t.Blocks() {
			switch ran, n := analysis.Count(block, (*analysis.Row).Ran), analysis.Count(block, (*analysis.Row).Missed); {
			case ran == 0:
			case n == 0:
				clean = append(clean, repeat)
			case n < ran:
				split = append(split, repeat)
			default:
				missed = append(missed, repeat)
			}
		}
		for turn, repeat := range append(split, missed...) {
			all = append(all, candidate{0, turn, rank, repeat})
		}
		for turn, repeat := range clean {
			all = append(all, candidate{1, turn, rank, repeat})
		}
	}
	slices.SortFunc(all, func(a, b candidate) int { return cmp.Or(a.clean-b.clean, a.turn-b.turn, a.rank-b.rank) })
	return all
}

// quote reads whole blocks from the ledger, so that the arms can always be seen
// side by side, for as long as they fit.
func (g *grid) quote(listed []listing) error {
	share := g.share(listed)
	asked, tooLarge, arms := make([]bool, len(listed)), 0, len(g.Summary.Arms)
	for _, c := range g.candidates(listed) {
		t, q := listed[c.rank], quoter{Report: g.Report, share: share}
		rows := t.Rows[(c.repeat-1)*arms:][:arms]
		more, err := q.excerpt(t, c.repeat, rows, !asked[c.rank])
		if err != nil {
			return err
		}
		if size := len(scriptJSON(more)); size <= g.room {
			g.data.Tasks, g.data.Blocks, asked[c.rank] = append(g.data.Tasks, more.Tasks...), append(g.data.Blocks, more.Blocks...), true
			g.room, g.kept, g.shortened = g.room-size, g.kept+analysis.Count(rows, (*analysis.Row).Ran), g.shortened+q.shortened
			g.addThumbnails(q.files)
		} else if tooLarge++; tooLarge == maxTooLarge {
			break
		}
	}
	slices.SortFunc(g.data.Blocks, func(a, b blockText) int { return cmp.Or(a.Task-b.Task, a.Repeat-b.Repeat) })
	return nil
}

// share is the bytes of text that one attempt or task may have: any amount when
// the whole ledger would fit.
func (g *grid) share(listed []listing) int {
	var size int64
	for _, t := range listed {
		size += int64(t.Ref.Size)
		for i := range t.Rows {
			size += int64(t.Rows[i].Ref.Size)
		}
	}
	if size <= int64(g.room/2) {
		return g.room
	}
	return max(leastShare, g.room/2/max(1, g.attempts+len(listed)))
}

// A quoter reads texts and makes them fit to show.
type quoter struct {
	Report
	share     int // bytes for each attempt or task
	shortened int
	files     []tasks.File // of the task that it has read
}

// excerpt is what one repeat of a task adds to the data: its rows, and the task itself if it is new.
func (q *quoter) excerpt(t listing, repeat int, rows []analysis.Row, isNew bool) (more gridData, err error) {
	attempts := make([]attemptText, len(rows))
	for i := 0; i < len(rows) && err == nil; i++ {
		attempts[i], err = q.attempt(&rows[i])
	}
	more.Blocks = []blockText{{Task: t.index, Repeat: repeat, Attempts: attempts}}
	if isNew && err == nil {
		more.Tasks = make([]taskText, 1)
		more.Tasks[0], err = q.task(t)
	}
	return more, err
}

func (q *quoter) task(listed listing) (taskText, error) {
	t, err := q.Source.Task(listed.Ref)
	if err != nil {
		return taskText{}, err
	}
	text := taskText{Task: listed.index, History: slices.Clone(t.History), Question: t.Question, Truth: slices.Clone(t.Answer), Grading: t.Grader}
	if t.Tolerance != "" {
		text.Grading = strings.TrimSpace(t.Grader + " within " + t.Tolerance)
	}
	var tools []string
	for _, tool := range t.Tools {
		tools = append(tools, tool.Name)
	}
	text.Rubric, text.Tools, text.Files, q.files = t.Rubric, strings.Join(tools, ", "), make([]fileText, len(t.Files)), t.Files
	texts := []*string{&text.Question, &text.Grading, &text.Rubric, &text.Tools}
	if len(t.ID) > gridName {
		text.ID, texts = t.ID, append(texts, &text.ID)
	}
	for i, f := range t.Files {
		text.Files[i], texts = fileText{f.Name, imageKey(f)}, append(texts, &text.Files[i].Name)
	}
	for i := range text.Truth {
		texts = append(texts, &text.Truth[i])
	}
	for i := range text.History {
		texts = append(texts, &text.History[i].Role, &text.History[i].Content)
	}
	q.fit(texts)
	return text, nil
}

func (q *quoter) attempt(row *analysis.Row) (attemptText, error) {
	text := attemptText{Outcome: outcomeIndex(row), Uncounted: row.Ran() && !row.Counted}
	if !row.Ran() {
		return text, nil
	}
	a, err := q.Source.Attempt(row.Ref)
	if err != nil {
		return attemptText{}, err
	}
	text.Facts, text.Extracted, text.Reason = attemptFacts(q.Summary, row), a.Extracted, a.Reason
	text.Turns, text.Reasoning, text.Reply = turnsOf(a), a.Reasoning, a.Reply
	if row.Submitted() {
		text.Wrong = wrongFields(a)
	}
	texts := []*string{&text.Extracted, &text.Reason, &text.Reasoning, &text.Reply, &text.Wrong}
	if calls := analysis.FinalCalls(a); calls != nil {
		text.Reply, text.Turns, text.Calls = cmp.Or(a.Reply, a.Rounds[0].Text), nil, make([]string, len(calls))
		for i, call := range calls {
			text.Calls[i], texts = call.Name+" "+call.Arguments, append(texts, &text.Calls[i])
		}
	}
	for i := range text.Turns {
		texts = append(texts, text.Turns[i].texts()...)
	}
	q.fit(texts)
	return text, nil
}

func attemptFacts(s *analysis.Summary, row *analysis.Row) string {
	tokens := "tokens " + plain.Unknown
	if _, _, output := row.Tokens(); output != nil {
		tokens = plain.Count(*output, "output token")
	}
	latency := "latency " + plain.Unknown
	if ms := row.Latency(); ms != nil {
		latency = plain.Millis(*ms)
	}
	facts := []string{latency, tokens, "cost " + plain.Maybe(row.Cost(), plain.USD)}
	if row.Turns == 0 && row.Outcome() != runner.Timeout {
		facts = []string{"no request was answered"}
	}
	if s.Scored(row) {
		facts = slices.Insert(facts, 0, "score "+twoPlaces(row.Score()))
	}
	if row.Spent > 0 && s.Run.Ceiling != nil && row.Spent != row.Output {
		facts = append(facts, plain.Int(int(row.Spent))+" counted against the ceiling")
	}
	if row.Nudged {
		facts = append(facts, "nudged")
	}
	if row.PrefixMissing {
		facts = append(facts, "prefix missing")
	}
	return strings.Join(facts, " · ")
}

// fit shortens the longest texts until all fit the share, and spells out the
// characters that would hide or reorder what is read. Tabs stay: code has them.
func (q *quoter) fit(texts []*string) {
	limit := sort.Search(q.share+1, func(limit int) bool {
		size := 0
		for _, text := range texts {
			size += min(len(*text), limit+1)
		}
		return size > q.share
	})
	for _, text := range texts {
		short := withoutMiddle(*text, max(limit, leastText))
		if short != *text {
			q.shortened++
		}
		pieces := strings.Split(short, "\t")
		for i := range pieces {
			pieces[i] = plain.Text(pieces[i])
		}
		*text = strings.Join(pieces, "\t")
	}
}

// withoutMiddle keeps at most limit bytes of s. It drops the middle, since a
// reply ends in its answer.
func withoutMiddle(s string, limit int) string {
	head, middle, tail := plain.CutMiddle(s, limit)
	if middle == "" {
		return s
	}
	return head + "\n[… " + plain.Count(utf8.RuneCountInString(middle), "character") + " left out …]\n" + tail
}
