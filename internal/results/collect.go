package results

import (
	"cmp"
	"errors"
	"fmt"
	"hash/maphash"
	"math"
	"slices"
	"strings"

	"worthit/internal/analysis"
	"worthit/internal/ledger"
	"worthit/internal/table"
	"worthit/runner"
)

// maxArms refuses a table whose arm column holds something else, such as an id, before it takes much time.
const maxArms = 100

var (
	errTooManyArms     = fmt.Errorf("there are over %d arms\nhint: an arm is one setting that was tested on every task, such as a model or a prompt", maxArms)
	errTooManyAttempts = errors.New("the results are over the limit of 10 million attempts, counting every task in every arm and round")
)

// A collector is the [Sink] of all the files of one report.
type collector struct {
	spool      *spool
	path, tool string // of the file being read
	remark     func(string)
	notes      []analysis.ImportNote
	sources    []*source // in the order that they were met
	byArm      map[*Arm]*source

	tasks    []taskEntry
	byID     map[string]int32
	attempts []attemptEntry

	// Only a table says these.
	simulated, fullMarks, reused, held bool
	blankScores                        int
}

// A source is an arm of one file.
type source struct {
	*Arm
	path, tool  string
	benchmark   string // that starts the ids of its tasks in the report
	index       int32
	arm         int     // among those of the report, once they are joined
	numbered    []int32 // by task, its attempts that came with no repeat
	hasReplies  bool
	otherScorer bool // it was found to go by another scorer than an earlier source

	repeatOffset               int32 // was added to each repeat, since a table may count from 0
	cacheApart, reasoningApart bool  // some row shows that input leaves out cached tokens, or output reasoning
}

type taskEntry struct {
	id            string
	span          ledger.Span
	digest, group uint64 // 0 for none
	source        int32  // that gave the digest, or else the first that had the task
	has           uint8  // as [described] gives it
}

type attemptEntry struct {
	span                       ledger.Span
	task, source, repeat, line int32
}

var digestSeed = maphash.MakeSeed()

// hashOf is 0 for no text.
func hashOf(text string) uint64 {
	if text == "" {
		return 0
	}
	return maphash.String(digestSeed, text) | 1
}

func (c *collector) Note(n Note) {
	if n.Level == Remark {
		c.remark(c.path + ": " + n.Text)
	} else {
		c.notes = append(c.notes, analysis.ImportNote{File: c.path, Text: n.Text, Fatal: n.Level == Fatal})
	}
}

func (c *collector) Add(r Record) error {
	if err := check(&r); err != nil {
		return err
	}
	from := c.byArm[r.Arm]
	if from == nil {
		from = &source{Arm: r.Arm, path: c.path, tool: c.tool, benchmark: c.benchmarkOf(&r), index: int32(len(c.sources))}
		c.sources, c.byArm[r.Arm] = append(c.sources, from), from
	}
	if from.benchmark != from.Benchmark {
		r.Task = from.benchmark + strings.TrimPrefix(r.Task, from.Benchmark)
	}
	task, err := c.addTask(&r, from)
	switch {
	case err != nil:
		return err
	case len(c.byArm) > maxArms:
		return errTooManyArms
	case len(c.attempts) == ledger.MaxAttempts || len(c.tasks)*len(c.byArm) > ledger.MaxAttempts:
		return errTooManyAttempts
	}
	if r.Repeat == 0 {
		from.numbered = append(from.numbered, make([]int32, max(0, int(task)+1-len(from.numbered)))...)
		from.numbered[task]++
		r.Repeat = int(from.numbered[task])
	}
	if u := r.Usage; u != nil { // some providers count these apart, and one row that shows it stands for the arm
		from.cacheApart = from.cacheApart || u.Input >= 0 && u.Cached > u.Input
		from.reasoningApart = from.reasoningApart || u.Output >= 0 && u.Reasoning != nil && *u.Reasoning > u.Output
	}
	from.hasReplies = from.hasReplies || r.Reply != ""
	p := c.spool.scratch
	p.putAttempt(&r)
	span, err := c.spool.write(p)
	c.attempts = append(c.attempts, attemptEntry{span, task, from.index, int32(r.Repeat), int32(r.Line)})
	return err
}

// addTask returns the index of the record's task, which it adds if it is new.
func (c *collector) addTask(r *Record, from *source) (int32, error) {
	i, known := c.byID[r.Task]
	if !known {
		p := c.spool.scratch
		p.putTask(r)
		span, err := c.spool.write(p)
		if err != nil {
			return 0, err
		}
		id := strings.Clone(r.Task) // it may be a slice of the whole file
		i, c.tasks = int32(len(c.tasks)), append(c.tasks, taskEntry{id: id, span: span, source: from.index, group: hashOf(r.Group), has: described(r)})
		c.byID[id] = i
	} else if err := c.describe(&c.tasks[i], r); err != nil {
		return 0, err
	}
	if first := c.sources[c.tasks[i].source]; !from.otherScorer && first.Scorer != from.Scorer && first.Scorer != "" && from.Scorer != "" {
		from.otherScorer = true
		c.Note(Note{Caution, fmt.Sprintf("its grades are by %s, and those of %s by %s, so the scorers may make the difference; --scorer chooses one for all",
			table.Quote(from.Scorer), first.path, table.Quote(first.Scorer))})
	}
	if r.Digest == "" || c.tasks[i].digest != 0 && c.sources[c.tasks[i].source].tool != from.tool { // each tool has its own digest
		return i, nil
	}
	switch task, digest := &c.tasks[i], hashOf(r.Digest); task.digest {
	case 0:
		task.digest, task.source = digest, from.index
	case digest:
	default:
		other := "an earlier attempt"
		if path := c.sources[task.source].path; path != c.path {
			other = path
		}
		hint := "compare runs on the same tasks, with the same ids"
		if c.tool == analysis.FlatTable {
			hint += "; if the column question holds each arm's own prompt, give it another name"
		}
		return 0, fmt.Errorf("task %s is another question here than in %s, so the two cannot be paired\nhint: %s", table.Quote(r.Task), other, hint)
	}
	return i, nil
}

// benchmarkOf is the name under which earlier files have the first record of an arm, or else the arm's own.
// One set of samples is often run under two names, to compare two prompts.
func (c *collector) benchmarkOf(r *Record) string {
	own := r.Arm.Benchmark
	if _, known := c.byID[r.Task]; known || own == "" {
		return own
	}
	for _, other := range c.sources {
		if i, known := c.byID[other.benchmark+strings.TrimPrefix(r.Task, own)]; known && c.tasks[i].digest == hashOf(r.Digest) {
			return other.benchmark
		}
	}
	return own
}

// described has a bit for each thing that a record says of its task.
func described(r *Record) (bits uint8) {
	for i, size := range [...]int{len(r.Question), len(r.Group), len(r.Truth), len(r.Tags)} {
		bits |= uint8(min(size, 1)) << i
	}
	return bits
}

// describe adds to a task what its earlier records left blank.
func (c *collector) describe(entry *taskEntry, r *Record) error {
	if r.Group != "" && entry.group != 0 && entry.group != hashOf(r.Group) {
		return fmt.Errorf("task %s is in the group %s here, and in another in an earlier row\nhint: a group is a family of tasks, so give each task one",
			table.Quote(r.Task), table.Quote(r.Group))
	}
	if described(r)&^entry.has == 0 {
		return nil
	}
	if err := c.spool.w.Flush(); err != nil {
		return spoolError(err)
	}
	stored, err := c.spool.read(entry.span)
	if err != nil {
		return err
	}
	old := stored.task()
	both := Record{Task: r.Task, Question: cmp.Or(old.Question, r.Question), Group: cmp.Or(old.Group, r.Group), Truth: old.Answer, Tags: old.Tags}
	if both.Truth == nil {
		both.Truth = r.Truth
	}
	if both.Tags == nil {
		both.Tags = r.Tags
	}
	p := c.spool.scratch
	p.putTask(&both)
	entry.group, entry.has = hashOf(both.Group), described(&both)
	entry.span, err = c.spool.write(p)
	return err
}

// check refuses a record that would turn into a wrong figure.
func check(r *Record) error {
	outside := func(x *float64, most float64) bool { return x != nil && (math.IsNaN(*x) || *x < 0 || *x > most) }
	const most = 1e12 // dollars or milliseconds, so that no sum overflows
	switch u := r.Usage; {
	case r.Arm == nil || r.Task == "":
		return errors.New("an attempt names no task or no arm")
	case r.Repeat < 0 || r.Repeat > math.MaxInt32:
		return fmt.Errorf("task %s has a repeat that is negative or too large", table.Quote(r.Task))
	case r.Outcome != runner.Ungraded && !slices.Contains(analysis.Outcomes, r.Outcome):
		return fmt.Errorf("task %s has the unknown outcome %s", table.Quote(r.Task), table.Quote(string(r.Outcome)))
	case outside(r.Score, 1):
		return fmt.Errorf("task %s has a score of %g, which is not from 0 to 1", table.Quote(r.Task), *r.Score)
	case outside(r.CostUSD, most), outside(r.LatencyMS, most):
		return fmt.Errorf("task %s has a cost or a latency that is negative or too large", table.Quote(r.Task))
	case u == nil:
	case min(u.Input, u.Cached, u.Output) < analysis.UnknownTokens || u.CacheWrite < 0 || u.Reasoning != nil && *u.Reasoning < 0,
		max(u.Input, u.Cached, u.Output) > math.MaxInt32:
		return fmt.Errorf("task %s has a token count that is negative or too large", table.Quote(r.Task))
	}
	return nil
}

// place says where an attempt is, for a message.
func (c *collector) place(a *attemptEntry) string {
	if a.line == 0 {
		return c.sources[a.source].path
	}
	return fmt.Sprintf("%s:%d", c.sources[a.source].path, a.line)
}
